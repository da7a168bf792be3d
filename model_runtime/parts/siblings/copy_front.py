"""Copies the existing door or drawer that suits a placement."""

from dataclasses import replace

import numpy as np

from ...analysis.fronts import LEVEL, Front, is_other_hand
from ...analysis.interior import holds_things
from ...geometry.boxes import OUTWARD, size
from ...geometry.components import Pieces
from ...geometry.repair import solidify
from ...geometry.solids import arrays_of
from ...geometry.surface import Surface
from ...geometry.thickness import MIN_WALL, thinnest_wall
from ...geometry.transforms import Array
from ...geometry.triangles import clip
from ...model.kinds import DOOR, KNOB
from ...model.placement import Placement
from ..drawer_front import plate_back
from .match import Copy, Match

NEARLY = 0.015  # a sibling this close to the slot's size is not stretched


def _copy(pieces: Pieces, members: Array) -> Copy | None:
    solid, numbers = solidify(pieces, members), pieces.triangles_of(members)
    return solid and Copy(solid, pieces.furniture.triangles[numbers], numbers)


def _drawer_box(pieces: Pieces, front: Front, back: float) -> tuple[Array | None, Copy | None]:
    """The room that a sibling drawer's box takes up, if it has one, and a copy, if it makes a sound one."""
    behind = np.column_stack([front.box[:, :2] + OUTWARD * 0.002, [back - 0.9, front.box[1, 2] + 0.001]])
    nearby = np.union1d(front.members, pieces.nearest(pieces.within(behind), 200))
    members = np.concatenate([c for c in pieces.clusters(nearby, 0.0004) if np.isin(c, front.members).any()])
    if pieces.box_of(members)[0, 2] > back - 0.06:
        return None, None
    behind[1, 2] = back - 0.001
    own = Surface(clip(pieces.furniture.triangles[pieces.triangles_of(members)], behind))
    room = own.bounds.copy()
    astern = room[0] + size(room) * np.array([[0.5, 0.4, 0]]) - [0, 0, 0.001]
    to_back_wall = own.cast(astern, np.array([0.0, 0.0, 1.0]))[0][0] - 0.001
    room[0, 2] += to_back_wall if to_back_wall < 0.05 else 0  # its slides may reach farther
    if whole := _copy(pieces, members):
        body = replace(whole, solid=whole.solid.trim_by_plane((0, 0, -1), -behind[1, 2]))
        vertices, faces = arrays_of(body.solid)
        if (
            len(faces)
            and holds_things(surface := Surface(vertices[faces]), room)
            and thinnest_wall(surface) > MIN_WALL / 3
        ):
            return room, body
    return room, None


def _matched_box(target: Array, sibling: Array) -> Array:
    """The slot's box, taking the sibling's size where that nearly fits, and its place where they line up."""
    box = target.copy()
    for axis in range(2):
        length, wanted = size(sibling)[axis], size(target)[axis]
        if np.abs(sibling - target)[:, axis].max() < max(NEARLY, 0.1 * wanted) and abs(length - wanted) < max(
            NEARLY, 0.1 * wanted
        ):
            box[:, axis] = sibling[:, axis]
        elif 0 < wanted - length < NEARLY:
            box[:, axis] = target[:, axis].mean() + np.array([-length, length]) / 2
    if abs(sibling[1, 2] - target[1, 2]) < LEVEL:
        box[:, 2] = sibling[:, 2]
    else:
        box[1, 2] = box[0, 2] + size(sibling)[2]
    return box


def copy_front(pieces: Pieces, fronts: list[Front], placement: Placement, keep_box: bool) -> Match | None:
    for front in fronts[:3]:
        if placement.kind is DOOR and size(front.box)[2] > size(placement.box)[2] + 0.1:
            continue
        if placement.style == "appliance" and (
            len(front.members) > 3 or any(grip.kind is KNOB for grip in front.grips)
        ):
            continue  # a control panel, or a door with a dispenser or a display
        plate, room, body = _copy(pieces, front.members), None, None
        if plate is None:
            continue
        if placement.kind is not DOOR:
            back = plate_back(plate.solid)
            if not plate.box[0, 2] - 0.001 < back < plate.box[1, 2] - 0.003:
                continue
            if back > plate.box[0, 2] + 0.02:
                plate = replace(plate, solid=plate.solid.trim_by_plane((0, 0, 1), back + 1e-5))
            room, body = _drawer_box(pieces, front, plate.box[0, 2])
        box = placement.box if keep_box else _matched_box(placement.box, plate.box)
        plate = plate.mirrored() if is_other_hand(front, placement) else plate
        return Match(replace(placement, box=box), plate, room, body)
    return None
