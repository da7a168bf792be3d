"""Fit, for a handle or knob: stands it on the surface, and shapes each foot to the curve or slope beneath it."""

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold

from ..geometry.boxes import bounds, size
from ..geometry.solids import arrays_of, box_of, tidied
from ..geometry.surface import Surface
from ..geometry.thickness import MIN_WALL, OVERSHOOT, thinnest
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
SOLE = 0.0001  # is trimmed off a copy's feet, so that they are flat
SOLE_FACING = 0.7  # a cosine: a face that looks within 45 degrees of straight at the panel is a sole
UNEVEN = 0.3  # of a grip's height: an end that stops any farther from the panel is no foot
STEEPEST = 0.5  # of a foot's width: what lies farther below its highest point is a hole or beyond an edge
NO_CURVE = 1e-3  # a term that the points decide less than this is left out, as under a very narrow foot
FOOT_SPOTS, BODY_SPOTS = 600, 2000  # rays: under a 20 mm foot they are a millimetre apart
EXACT = 1e-6  # vertices this near a plane are on it


def _spots(foot: CrossSection) -> Array:
    """Points all over a footprint, and close together round its edge, where it may cross a ridge."""
    vertices, faces = arrays_of(Manifold.extrude(foot, EXACT))
    spots = [scatter(vertices[faces], FOOT_SPOTS, np.random.default_rng(0))[:, :2], vertices[:, :2]]
    for outline in foot.to_polygons():
        loop = np.vstack([outline, outline[:1]])
        way = np.r_[0, np.linalg.norm(np.diff(loop, axis=0), axis=1).cumsum()]
        spots.append(np.column_stack([np.interp(np.linspace(0, way[-1], FOOT_SPOTS), way, side) for side in loop.T]))
    return np.vstack(spots)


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


def flat_footed(solid: Manifold) -> Manifold:
    """The grip with its soles flat and at one level, and with no thin toe or flange.

    They are uneven if it was shaped to a moulding, and thin where a curve or a rose was cut off at the panel.
    """
    (vertices, faces), box = arrays_of(solid), box_of(solid)
    surface, low, highest = Surface(vertices[faces]), box[0, 2], box[0, 2] + UNEVEN * size(box)[2]
    along = size(box)[:2].argmax()
    is_beyond = vertices[:, along] > box[:, along].mean()
    level = max(vertices[end, 2].min() for end in (is_beyond, ~is_beyond))
    bottoms, tops = surface.boxes[..., 2].T
    is_sole = (surface.normals[:, 2] < -SOLE_FACING) & (bottoms < level + SOLE) & (tops < highest)
    level = tops[is_sole].max(initial=level) if level < highest else low
    wall, point, _ = thinnest(surface)
    is_thin = wall < MIN_WALL and point[2] < level + MIN_WALL
    if level < low + SOLE and not is_thin:
        return solid
    soles = solid.slice(level + SOLE).offset(SOLE / 2, JoinType.Miter)
    shoes = Manifold.extrude(soles, max(level + 2 * SOLE - low, is_thin * OVERSHOOT * MIN_WALL))
    return tidied(solid.trim_by_plane((0, 0, 1), level + SOLE) + shoes.translate((0, 0, low)))


def _extension(foot: CrossSection, furniture: Surface, base: float, top: float) -> Manifold:
    """What carries one foot down from z = `base` to the surface under it; empty if it is there already."""
    spots = _spots(foot)
    heights = _under(spots, furniture, top)
    landed = heights > max(base - LONGEST_FOOT, heights.max() - STEEPEST * np.ptp(spots, axis=0).max())
    if landed.sum() < LEAST_LANDED or heights[landed].min() > base - SOLE - GAP:
        return Manifold()
    box = np.reshape(foot.bounds(), (2, 2))
    terms, heights = _terms(spots[landed], box), heights[landed]
    shape = np.linalg.lstsq(terms, heights, rcond=NO_CURVE)[0]
    if np.abs(terms @ shape - heights).max() > SMOOTH:  # rest on its crest
        shape = np.zeros(6)
    shape[0] += (heights - terms @ shape).max() + GAP

    def lowered(vertices: Array) -> Array:
        soles = np.minimum(_terms(vertices, box) @ shape, base)
        return np.column_stack([vertices[:, :2], np.where(vertices[:, 2] < SOLE / 2, soles, base + SOLE)])

    prism, is_curved = Manifold.extrude(foot, SOLE), np.abs(shape[3:]).max() > GAP
    return (prism.refine_to_length(FACET) if is_curved else prism).warp_batch(lowered)


def fit_grip(solid: Manifold, placement: Placement, furniture: Surface, lift: float) -> tuple[Manifold, Placement]:
    """The grip on its surface, with its feet made longer by `lift`, and its placement moved with it."""
    vertices, faces = arrays_of(solid)
    if not len(faces):
        return solid, placement
    (_, _, sole), (_, _, top) = bounds(vertices)
    feet = solid.slice(sole + EXACT).decompose()
    body = np.vstack([vertices, scatter(vertices[faces], BODY_SPOTS, np.random.default_rng(0))])
    outline = np.vstack([body[:, :2], *map(_spots, feet)])
    surface = max(_under(outline, furniture, top + ABOVE).max(), -DEEPEST_BASE) + GAP
    base = surface + lift
    solid = solid.translate((0, 0, base - sole))
    top += base - sole
    for foot in feet:
        if plate := _plate(foot, furniture, surface, top):
            rest = _under(_spots(plate), furniture, top).max() + GAP
            solid = solid.trim_by_plane((0, 0, 1), rest + PLATE / 2) + Manifold.extrude(plate, PLATE).translate(
                (0, 0, rest)
            )
        elif not placement.turns:  # a dial's sole must stay square to its axis
            solid += _extension(foot, furniture, base, top)
    return tidied(solid), placement.stretched(placement.box + np.array([0, 0, surface - placement.box[0, 2]]))
