"""A printed drawer's front: its label holder, its finger pull, and the dovetails on which it comes off to be printed.

All is in the piece's frame. Constants are millimetres on the print.
"""

from itertools import pairwise

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold

from ..errors import PartError
from ..geometry.boxes import OUTWARD, corners_of, size
from ..geometry.solids import block, box_of
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.print_settings import PrintSettings
from .piece import Interior

PULL = (45.0, 18.0)  # wide and deep: two fingers, to the first joint
PULL_SHARE = (0.5, 0.3)  # of the box, at most
SHALLOWEST_PULL = 4.0  # takes a fingernail
CARD = (76.0, 25.0)  # the largest: a shelf label
SMALLEST_CARD = (12.0, 6.0)
CARD_SHARE = 0.6  # of the front's width
HOLDER = 1.6  # how far it stands out, and so how far it laps the card
EMBEDDED = 0.05  # what is added runs this far into the front, so that the two unite
RAIL = (2.0, 1.5, 4.0)  # a dovetail's neck, the least depth that holds, and the most that is of use
KERF = 0.005  # is cut from each side of the joint, so that neither piece keeps a skin of the other
ON_EDGE = 0.01  # of a front's thickness: what is this near its back or its edge is on it
WIDEST_CORNER = 0.2  # of its width: dovetails any closer together would let it rock
HOLE_STEP = 0.5  # between the rays that look for a screw's hole
NEARLY = 0.9  # of a wall: rays any farther from a dovetail would graze the front's edge
LEAST_RAIL = 0.2  # of the box's height
RAIL_FLARE = 0.35  # of its depth, on each side


def finger_pull(front: Array, box: Array, inside: Array, grips: list[Array], settings: PrintSettings) -> Manifold:
    """The scoop to cut from the top edge, clear of any grip."""
    half, depth = np.minimum(settings.metres(1) * np.array(PULL), size(box)[:2] * PULL_SHARE) * [0.5, 1]
    bottom = max([min(front[1, 1], box[1, 1]) - depth, *(grip[1, 1] + settings.wall for grip in grips)])
    if front[1, 1] - bottom < settings.metres(SHALLOWEST_PULL):
        raise PartError(
            "The front is too low for `finger_pull`" + " as well as a grip." * bool(grips) + "." * (not grips)
        )
    scoop = CrossSection.circle(1, 48).scale((half, depth)).translate((box[:, 0].mean(), bottom + depth))
    outline = (scoop + scoop.translate((0, size(front)[1]))).hull()
    return outline.extrude(front[1, 2] - inside[1, 2] + 2 * settings.wall).translate(
        (0, 0, inside[1, 2] - settings.wall)
    )


def _frustum(outline: Array, low: float, high: float) -> Manifold:
    """Narrowing at 45 degrees from an outline's box at z = low."""
    ends = (outline, low), (outline - OUTWARD * (high - low), high)
    return Manifold.hull_points(np.vstack([np.insert(corners_of(box), 2, z, axis=1) for box, z in ends]))


def label_holder(front: Array, face: Surface, taken: list[Array], settings: PrintSettings) -> tuple[Manifold, Array]:
    """Three lips that a card drops behind, in the highest band of the front that is free, and the card's size.

    The lips lean at 45 degrees, so that they print with the front upright or flat.
    """
    millimetre, lip = settings.metres(1), np.sqrt(2) * settings.wall
    edges = np.sort([*front[:, 1], *(y for box in taken for y in box[:, 1].clip(*front[:, 1]))])
    bands = [band for band in pairwise(edges) if not any(b[0, 1] < np.mean(band) < b[1, 1] for b in taken)]
    low, high = max(bands, key=np.ptp, default=(0, 0))
    card = np.minimum(millimetre * np.array(CARD), [CARD_SHARE * size(front)[0], high - low - lip - 2 * settings.wall])
    if (card < millimetre * np.array(SMALLEST_CARD)).any():
        raise PartError("The front has no room for a `label` of {:g} x {:g} mm.".format(*SMALLEST_CARD))
    outline = np.array([front[:, 0].mean(), (low + high + lip) / 2]) + OUTWARD * card / 2
    outer = outline + OUTWARD * lip
    outer[1, 1] = outline[1, 1]  # it is open at the top
    x, y = np.vstack([corners_of(outline), corners_of(outer), outline.mean(axis=0)]).T
    levels = face.heights(x, y, front[1, 2] + 1)
    levels = levels[levels > front[0, 2]]  # past a rounded corner, a ray finds no front
    level, top = levels.max(), levels.max() + millimetre * HOLDER
    outer[1, 1] += top - level
    pad = block(np.column_stack([outer, [levels.min() - millimetre * EMBEDDED, level]]))
    holder = (pad + _frustum(outer, level, top)).hull().trim_by_plane((0, -1, 0), -outline[1, 1])
    slot = outline + np.array([[0, 0], [0, size(front)[1]]])
    return holder - _frustum(slot, level, top + millimetre * EMBEDDED), card / millimetre


def corner_of(front: Manifold) -> float:
    """How far in from its sides the lower edge begins, where it meets the box."""
    box = box_of(front)
    rings = front.slice(box[0, 2] + ON_EDGE * size(box)[2]).to_polygons()
    x, y = np.vstack(rings or [box[:, :2]]).T
    return float(min(x[y < y.min() + ON_EDGE * size(box)[2]].min() - box[0, 0], WIDEST_CORNER * size(box)[0]))


def rail_strips(box: Array, corner: float, settings: PrintSettings) -> Array:
    """From where to where in x each of the two dovetails may reach, (2, 2)."""
    width = settings.metres(max(RAIL[0], settings.printed.wall) + 2 * RAIL_FLARE * RAIL[2]) + 2 * settings.clearance
    return np.sort(box[:, :1] - OUTWARD * (corner + settings.wall + np.array([0, width])), axis=1)


def rail_room(settings: PrintSettings) -> float:
    """How much thicker than a wall a front must be where its dovetails are."""
    return settings.metres(RAIL[1]) + settings.clearance


def _across(strips: Array) -> Array:
    return np.linspace(strips[:, 0], strips[:, 1], 9).reshape(-1, 1)


def _under_holes(face: Surface, strips: Array, box: Array, settings: PrintSettings) -> float:
    """How high the dovetails may reach: to the top of the box, or to a screw's hole within a wall of them."""
    levels = np.arange(box[0, 1], box[1, 1], settings.metres(HOLE_STEP))[1:]
    across = _across(strips + OUTWARD.T * settings.wall * NEARLY)
    is_open = face.heights(across, levels, face.bounds[1, 2] + settings.wall) < box[1, 2]
    is_open &= levels > box[0, 1] + LEAST_RAIL * size(box)[1]
    return float(levels[is_open.any(axis=0)].min(initial=box[1, 1]))


def parted(drawer: Manifold, interior: Interior, face: Surface, settings: PrintSettings) -> tuple[Manifold, Manifold]:
    """The box with two upright dovetails on it, and the front, which slides down over them."""
    box = interior.box
    joint, gap, whole = box[1, 2], settings.clearance, box_of(drawer) + OUTWARD * settings.wall
    strips = rail_strips(box, interior.corner, settings)
    neck = settings.metres(max(RAIL[0], settings.printed.wall)) / 2
    top = _under_holes(face, strips, box, settings) - settings.wall - gap
    levels = np.arange(box[0, 1], top, settings.metres(HOLE_STEP))[1:]
    heights = face.heights(_across(strips), levels, whole[1, 2])
    depth = min(settings.metres(RAIL[2]), heights[heights > joint].min() - joint - gap - settings.wall)
    head = neck + RAIL_FLARE * depth
    tail = CrossSection.even_odd(
        [np.array([[-neck, -gap], [neck, -gap], [neck, 0], [head, depth], [-head, depth], [-neck, 0]])]
    )
    rails, slots = Manifold(), Manifold()
    for x in strips.mean(axis=1):
        rails += tail.extrude(top - box[0, 1]).rotate((90, 0, 0)).translate((x, top, joint))
        slots += (
            tail.offset(gap, JoinType.Miter).extrude(size(whole)[1]).rotate((90, 0, 0)).translate((x, top + gap, joint))
        )
    short, long = (
        block(np.column_stack([whole[:, :2], [whole[0, 2], joint + way * settings.metres(KERF)]])) for way in (-1, 1)
    )
    return drawer ^ (short + rails), drawer - long - slots
