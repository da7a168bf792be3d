"""Copies the existing door or drawer that suits a placement."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ...analysis.fronts import JOINED, LEVEL, OFF_CENTRE, Front, is_other_hand
from ...analysis.grips import TOUCHING
from ...analysis.interior import holds_things
from ...analysis.pocket import SMALLEST
from ...analysis.snap import SKIN, THICKEST_DIVIDER, WIDEST_GAP
from ...geometry.boxes import OUTWARD, shared, size
from ...geometry.components import Pieces
from ...geometry.solids import arrays_of
from ...geometry.surface import Surface
from ...geometry.thickness import MIN_WALL, thinnest_wall
from ...geometry.transforms import OUT, Array
from ...model.kinds import KNOB
from ...model.opening import Opening
from ...model.placement import Placement
from ..drawer_front import plate_back
from .match import Copy, Match

# Lengths are metres.
NEARLY = 0.015  # a sibling this close to the slot's size is not stretched
NEARLY_SHARE = 0.1  # of the slot's size: nor is one whose edges are this close to the slot's own
LONGEST_BOX = 0.9  # a drawer's, with its slides
SLIDE_OVERRUN = 0.05  # the most that they reach past its back
BOX_ATTACHED = 0.02  # a front with this much behind its plate was modelled in one piece with its box
FLIMSY = MIN_WALL / 3  # a box with thinner walls would be distorted by thickening them
TALLEST_DRAWER = 0.42  # a taller front with no box behind it is a door
DOOR_FITTINGS = 0.1  # the most that a sibling may be thicker than the door that is wanted
PLAIN_APPLIANCE = 3  # pieces: a door of more has a dispenser or a display, which the other door will not
MOST_BOX_PIECES, MOST_TRIED = 200, 3
UP = np.array([0.0, 1.0, 0.0])
LOOSELY_JOINED = 0.005  # a box may be left this far behind its front, where nobody sees the gap
SHAVING = 1e-5  # is cut off a plate's back as well, so that no skin of its box stays on it


def _without_carcass(pieces: Pieces, members: Array, behind: Array) -> Array | None:
    """Of the pieces behind a front, its box: the floor and sides that are met from inside, and all that they span.

    The dividers and runners that it touches are left out. A top that lies on those sides stays, and shows a carcass.
    """
    spots = np.array([[x, 0.5, 1] for x in (0.2, 0.8)]) * size(behind) + behind[0] - SMALLEST[2] / 2 * OUT
    to_floor, floors = pieces.furniture.cast(spots, -UP)
    if not np.isfinite(to_floor).all():
        return None
    spots[:, 1] += SMALLEST[1] / 2 - to_floor
    sides = pieces.furniture.cast(spots, np.array([[-1.0, 0, 0], [1, 0, 0]]))[1]
    met = pieces.labels[np.r_[floors, sides]]
    if (sides < 0).any() or not np.isin(met, members).all():
        return None
    span = pieces.box_of(met) + OUTWARD * [TOUCHING, TOUCHING, np.inf]
    to_top, tops = pieces.furniture.cast(spots, UP)
    lying = pieces.labels[tops[spots[:, 1] + to_top < span[1, 1] - TOUCHING + JOINED]]
    span[1, 1] = np.inf  # a metal box's back and railings rise above its sides
    return members[pieces.within(span)[members] | np.isin(members, lying)]


def _box_behind(pieces: Pieces, front: Front, back: float) -> tuple[Array, Surface] | None:
    """The pieces of a front and all that is joined to it, and their surface behind z = `back`, if a box could be."""
    behind = np.column_stack([front.box[:, :2] + OUTWARD * TOUCHING, [back - LONGEST_BOX, front.box[1, 2] + SKIN]])
    nearby = np.union1d(front.members, pieces.nearest(pieces.within(behind), MOST_BOX_PIECES))
    behind[1, 2] = back - SKIN
    for reach in (JOINED, LOOSELY_JOINED):
        members = np.concatenate([c for c in pieces.clusters(nearby, reach) if np.isin(c, front.members).any()])
        own = _without_carcass(pieces, members, behind)
        members = np.union1d(front.members, members if own is None else own)
        if pieces.box_of(members)[0, 2] < back - SMALLEST[2] and (own is not None or reach == JOINED):
            return members, Surface(pieces.surface_of(members).inside(behind))
    return None


def _drawer_box(pieces: Pieces, front: Front, back: float) -> tuple[Array | None, Copy | None]:
    """The room that a sibling drawer's box takes up, if it has one, and a copy, if it makes a sound one."""
    if not (found := _box_behind(pieces, front, back)):
        return None, None
    members, box = found
    room = box.bounds.copy()
    astern = room[0] + size(room) * np.array([[0.5, 0.4, 0]]) - SKIN * OUT
    to_back_wall = box.cast(astern, OUT)[0][0] - SKIN
    room[0, 2] += to_back_wall if to_back_wall < SLIDE_OVERRUN else 0
    if not (whole := Copy.of(pieces, members)):
        return room, None
    body = replace(whole, solid=whole.solid.trim_by_plane((0, 0, -1), SKIN - back))
    vertices, faces = arrays_of(body.solid)
    surface = Surface(vertices[faces])
    is_sound = len(faces) and holds_things(surface, room) and thinnest_wall(surface) > FLIMSY
    return room, body if is_sound else None


def _is_drawer(pieces: Pieces, front: Front, target: Array) -> bool:
    """Whether a front has a box behind it or, with none, is low, wide and gripped evenly, and not `target`'s size."""
    found = _box_behind(pieces, front, max(front.box[0, 2], front.box[1, 2] - LEVEL))
    if found and len(found[1].triangles) and holds_things(found[1], found[1].bounds):
        return True
    width, height, _ = size(front.box)
    middle = np.mean([grip.box[:, 0] for grip in front.grips] or front.box[:, 0])
    is_same_size = np.abs(size(front.box) - size(target))[:2].max() < NEARLY  # a row of flaps looks like drawers
    return (
        height < min(width, TALLEST_DRAWER) and abs(middle - front.box[:, 0].mean()) < OFF_CENTRE and not is_same_size
    )


def _suits(pieces: Pieces, front: Front, placement: Placement) -> bool:
    """A drawer can take any front's look, but a door takes only a door's."""
    if placement.pocket is not None:
        return True
    has_controls = len(np.unique(pieces.shells[front.members])) > PLAIN_APPLIANCE
    has_controls |= any(grip.kind is KNOB for grip in front.grips)
    if placement.style == "appliance" and has_controls:
        return False
    is_too_deep = size(front.box)[2] > size(placement.box)[2] + DOOR_FITTINGS
    return not (is_too_deep or _is_drawer(pieces, front, placement.box))


def _is_between(target: Array, fronts: list[Front], axis: int) -> bool:
    """Whether the slot has another front next to it on both sides along an axis."""
    beside = np.array([front.box[::-1, axis] for front in fronts if shared(front.box, target)[1 - axis] > 0])
    return bool((np.abs(beside.reshape(-1, 2) - target[:, axis]) < WIDEST_GAP).any(axis=0).all())


def _matched_box(target: Array, sibling: Array, fronts: list[Front], whole: Array) -> Array:
    """The slot's box, taking the sibling's size where that nearly fits.

    It takes its place too where they line up, or mirror each other in the furniture's box, `whole`.
    """
    box = target.copy()
    for axis in range(2):
        length, wanted = size(sibling)[axis], size(target)[axis]
        near = max(NEARLY, NEARLY_SHARE * wanted)
        # Between two fronts, the slot takes in the gaps on both sides, whose width only the sibling's size tells.
        spare = 2 * WIDEST_GAP if _is_between(target, fronts, axis) else NEARLY
        places = [sibling[:, axis], whole[:, 0].sum() - sibling[::-1, 0]][: 2 - axis]
        fitting = [place for place in places if np.abs(place - target[:, axis]).max() < near]
        if fitting and abs(length - wanted) < near:
            box[:, axis] = fitting[0]
        elif 0 < wanted - length < spare:
            box[:, axis] = target[:, axis].mean() + np.array([-length, length]) / 2
    if abs(sibling[1, 2] - target[1, 2]) < LEVEL:
        box[:, 2] = sibling[:, 2]
    else:
        box[1, 2] = box[0, 2] + size(sibling)[2]
    return box


def _next_in_line(target: Array, sibling: Array, opening: Opening | None) -> Array:
    """The slot with its sibling's height, if nothing under it says how high it is and they are in a row or stack."""
    is_open_below = opening is None or np.isinf(opening.outline[0, 1])
    under = sibling[0, 1] - target[1, 1]
    in_row, in_stack = abs(sibling[1, 1] - target[1, 1]) < NEARLY, abs(under) < THICKEST_DIVIDER
    bottom = target[1, 1] - size(sibling)[1]
    is_as_wide = abs(size(sibling)[0] - size(target)[0]) < NEARLY
    box = target.copy()
    if is_open_below and (in_row or (in_stack and is_as_wide)) and bottom < 0:
        box[0, 1] = bottom
    return box


def copy_fronts(
    pieces: Pieces, fronts: list[Front], placement: Placement, keep_box: bool, opening: Opening | None
) -> Iterator[Match]:
    """The likest front that makes a sound copy: with its own box, if it is a drawer, and then with a generated one."""
    for front in islice((front for front in fronts if _suits(pieces, front, placement)), MOST_TRIED):
        plate, room, body = Copy.of(pieces, front.members), None, None
        if plate is None:
            continue
        if placement.pocket is not None:
            back = plate_back(plate.solid)
            if not plate.box[0, 2] - SKIN < back < plate.box[1, 2] - SKIN:
                continue
            if back > plate.box[0, 2] + BOX_ATTACHED:
                plate = replace(plate, solid=plate.solid.trim_by_plane((0, 0, 1), back + SHAVING))
            room, body = _drawer_box(pieces, front, plate.box[0, 2])
        box = placement.box
        if not keep_box:
            box = _next_in_line(box, plate.box, opening) if room is not None else box
            box = _matched_box(box, plate.box, fronts, pieces.furniture.bounds)
        plate = plate.mirrored() if is_other_hand(front, placement) else plate
        if body:
            yield Match(replace(placement, box=box), plate, room, body)
        yield Match(replace(placement, box=box), plate, room)
        return
