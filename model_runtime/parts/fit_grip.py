"""Fit, for a handle or knob: stands it on the surface, and shapes each foot to the curve or slope beneath it."""

import numpy as np
from manifold3d import CrossSection, Manifold

from ..geometry.boxes import bounds, size
from ..geometry.solids import arrays_of, tidied
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..geometry.triangles import scatter
from ..model.placement import Placement

GAP = 0.00012  # between a sole and its surface: apart for any collision test, and too fine to see or print
LONGEST_FOOT = 0.03  # a surface any farther under a foot is not the one that it stands on
PLATE = 0.0035  # a backplate's thickness: just over the thinnest wall
WIDEST_PLATE = 0.045  # its radius; a larger hole is not one that a grip left
PLATE_LAP = 0.002  # how far a backplate lies over the edge of its hole
PLATE_STEP = 0.005  # a surface this far under the rest is still the hole
HOLE_DEPTH, HOLE_SHARE = 0.009, 0.15  # a foot stands over a hole if less than that share of it has a surface that near
LEAST_LANDED = 12  # points under a foot: twice the terms of the curve that is fitted to them
SMOOTH = 0.0005  # a surface that strays farther from a curve is a step or a moulding
FACET = 0.003  # the longest edge of a sole that is bent to a curve
DEEPEST_BASE = 0.001  # below the mark: over a hole, a grip still stands level with the panel
ABOVE = 0.002  # rays start this far over a grip
EXACT = 1e-6  # vertices this near a plane are on it


def _spots(foot: CrossSection) -> Array:
    """Points all over a footprint and all round its edge."""
    vertices, faces = arrays_of(Manifold.extrude(foot, 1e-5))
    inside = scatter(vertices[faces], 600, np.random.default_rng(0))
    return np.vstack([vertices, inside])[:, :2]


def _under(spots: Array, furniture: Surface, top: float) -> Array:
    return furniture.heights(spots[:, 0], spots[:, 1], top)


def _terms(spots: Array, box: Array) -> Array:
    x, y = ((spots[:, :2] - box.mean(axis=0)) / size(box)).T
    return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])


def _plate(foot: CrossSection, furniture: Surface, base: float, top: float) -> CrossSection | None:
    """The smallest round backplate that bridges a hole under a foot, if there is a hole."""
    spots = _spots(foot)
    if (_under(spots, furniture, top) > base - HOLE_DEPTH).mean() > HOLE_SHARE:
        return None
    centre, angles = spots.mean(axis=0), np.linspace(0, 2 * np.pi, 24)
    for radius in np.arange(np.ptp(spots, axis=0).max() / 2, WIDEST_PLATE, PLATE_LAP):
        rim = furniture.heights(centre[0] + radius * np.cos(angles), centre[1] + radius * np.sin(angles), top)
        if (rim > base - PLATE_STEP).all():
            return CrossSection.circle(radius + PLATE_LAP, 48).translate(tuple(centre))
    return None


def _shod(solid: Manifold, foot: CrossSection, furniture: Surface, base: float, top: float) -> Manifold:
    """Carries one foot's sole down to the surface under it."""
    spots = _spots(foot)
    heights = _under(spots, furniture, top)
    landed = heights > max(base - LONGEST_FOOT, heights.max() - 0.5 * np.ptp(spots, axis=0).max())
    if landed.sum() < LEAST_LANDED or heights[landed].min() > base - 1.5 * GAP:
        return solid
    box = np.reshape(foot.bounds(), (2, 2))
    terms, heights = _terms(spots[landed], box), heights[landed]
    shape = np.linalg.lstsq(terms, heights, rcond=1e-3)[0]
    if np.abs(terms @ shape - heights).max() > SMOOTH:  # rest on its crest
        shape = np.zeros(6)
    shape[0] += (heights - terms @ shape).max() + 1.25 * GAP

    def lowered(vertices: Array) -> Array:
        vertices = np.array(vertices)
        in_foot = (np.abs(vertices[:, :2] - box.mean(axis=0)) < size(box) / 2 + EXACT).all(axis=1)
        sole = in_foot & (vertices[:, 2] < base + EXACT)
        vertices[sole, 2] = np.minimum(_terms(vertices[sole], box) @ shape, base)
        return vertices

    is_curved = np.abs(shape[3:]).max() > GAP
    return (solid.refine_to_length(FACET) if is_curved else solid).warp_batch(lowered)


def fit_grip(solid: Manifold, placement: Placement, furniture: Surface, lift: float) -> tuple[Manifold, Placement]:
    """The grip on its surface, with its feet made longer by `lift`, and its placement moved with it."""
    vertices, faces = arrays_of(solid)
    if not len(faces):
        return solid, placement
    (_, _, sole), (_, _, top) = bounds(vertices)
    outline = np.vstack([vertices, scatter(vertices[faces], 2000, np.random.default_rng(0))])
    surface = max(_under(outline, furniture, top + ABOVE).max(), -DEEPEST_BASE) + GAP
    base = surface + lift
    solid = solid.translate((0, 0, base - sole))
    top += base - sole
    for foot in solid.slice(base + 1e-7).decompose():
        if plate := _plate(foot, furniture, surface, top):
            rest = _under(_spots(plate), furniture, top).max() + GAP
            solid = solid.trim_by_plane((0, 0, 1), rest + PLATE / 2) + Manifold.extrude(plate, PLATE).translate(
                (0, 0, rest)
            )
        elif not placement.turns:  # a dial's sole must stay square to its axis
            solid = _shod(solid, foot, furniture, base, top)
    return tidied(solid), placement.stretched(placement.box + np.array([0, 0, surface - placement.box[0, 2]]))
