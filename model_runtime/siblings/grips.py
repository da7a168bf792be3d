"""Finds the handles and knobs that the furniture already has, and copies the one that suits a placement."""

from dataclasses import dataclass, replace

import numpy as np

from ..articulation import Array
from ..check import finger_room
from ..kinds import HANDLE, KNOB, Kind
from ..placement import QUARTER_TURN, Placement
from ..snap import onto_panel, snap_grip
from ..soup import OUTWARD, Soup, size
from .match import Match
from .pieces import Pieces
from .solidify import solidify
from .stretch import Copy

RING = 16  # rays around a piece
BARELY_SUNK = 0.0025  # a sibling sunk no deeper is copied whole
BUTTON = 0.013  # no wider than this, it is nothing to copy
FARTHEST = 2.5


@dataclass(frozen=True)
class Grip:
    kind: Kind
    members: Array
    box: Array  # from the surface that it stands on
    sunk: float  # how far it runs on below that

    @property
    def upright(self) -> bool:
        return self.kind is HANDLE and size(self.box)[1] > size(self.box)[0]


def _ground(furniture: Soup, boxes: Array) -> Array:
    """The level of the surface around each box; NaN where most of the way round has none in common."""
    around = boxes[:, :, :2] + OUTWARD * 0.004
    sides = around[:, 1:] - around[:, :1]
    round_trip = 2 * sides.sum(axis=2, keepdims=True)
    way = round_trip * (np.arange(RING)[:, None] + 0.5) / RING - sides[..., :1] * [0, 1]
    spots = around[:, :1] + np.clip(way, 0, sides) - np.clip(way - round_trip / 2, 0, sides)
    starts = np.broadcast_to(boxes[:, 1:, 2:] + 0.015, (len(boxes), RING, 1))
    distances = furniture.cast(np.concatenate([spots, starts], axis=2).reshape(-1, 3), np.array([0.0, 0.0, -1.0]))[0]
    heights = np.maximum(starts[..., 0] - distances.reshape(-1, RING), -9)
    level = np.sort(heights, axis=1)[:, RING // 2]
    return np.where((np.abs(heights - level[:, None]) < 0.012).sum(axis=1) >= RING // 2, level, np.nan)


def _classify(pieces: Pieces, members: Array, box: Array) -> Kind | None:
    (width, length), proud = np.sort(size(box)[:2]), size(box)[2]
    if width > 0.009 and length < np.clip(2.6 * width, 0.055, 0.075) and 0.006 < proud < 0.07:
        return KNOB
    if not (length > max(0.055, 2 * width) and width < 0.06 and 0.012 < proud < 0.12):
        return None
    # A handle, unlike a moulding or a rail, has air under it.
    return (
        HANDLE
        if finger_room(Soup(pieces.furniture.triangles[pieces.triangles_of(members)]), box[0, 2]) > 0.003
        else None
    )


def find_grips(pieces: Pieces) -> list[Grip]:
    sizes = pieces.sizes
    small = pieces.nearest((sizes[:, :2].min(axis=1) < 0.08) & (sizes[:, 2] < 0.15) & (sizes.max(axis=1) < 1.4), 1500)
    if not len(small):
        return []
    boxes = pieces.boxes[small]
    ground = _ground(pieces.furniture, boxes)
    standing = small[(boxes[:, 1, 2] > ground + 0.002) & (boxes[:, 0, 2] < ground + 0.11)]
    grips = []
    for members in pieces.clusters(standing, 0.001)[:200]:
        # Posts and stems are hidden under what they carry.
        box = pieces.box_of(members)
        under = np.column_stack([box[:, :2] + OUTWARD * 0.002, [box[0, 2] - 0.09, box[1, 2] + 0.002]])
        members = np.union1d(
            members, np.flatnonzero(pieces.within(under) & (pieces.boxes[:, 1, 2] > box[0, 2] - 0.001))
        )
        box = pieces.box_of(members)
        base = _ground(pieces.furniture, box[None])[0]
        in_view = (
            pieces.furniture.cast(np.array([[*box.mean(axis=0)[:2], box[1, 2] + 1e-4]]), np.array([0.0, 0.0, 1.0]))[0][
                0
            ]
            > 0.6
        )
        if in_view and box[0, 2] < base + 0.006:
            sunk = max(base - box[0, 2], 0)
            box[0, 2] += sunk * (sunk > BARELY_SUNK)
            if kind := _classify(pieces, members, box):
                grips.append(Grip(kind, members, box, sunk))
    return grips


def _in_line(grip: Grip) -> Array:
    """Whether the mark is in the grip's column, and in its row."""
    return np.abs(grip.box.mean(axis=0)[:2]) < size(grip.box)[:2] / 2 + 0.004


def _unlikeness(grip: Grip, placement: Placement) -> float:
    lengths = size(grip.box)[:2].max() / size(placement.box)[:2].max()
    distance = np.linalg.norm(grip.box.mean(axis=0))
    return float(
        distance
        + 0.8 * (grip.upright != placement.upright)
        - 0.4 * _in_line(grip).any()
        + 0.15 * abs(np.log(lengths))
        + 40 * grip.sunk
    )


def likest(grips: list[Grip], placement: Placement) -> Grip | None:
    alike = (grip for grip in grips if grip.kind is placement.kind and size(grip.box)[:2].max() > BUTTON)
    near = [grip for grip in alike if _unlikeness(grip, placement) < FARTHEST and not _in_line(grip).all()]
    return min(near, key=lambda grip: _unlikeness(grip, placement), default=None)


def copy_grip(pieces: Pieces, grips: list[Grip], placement: Placement, keep_box: bool) -> Match | None:
    grip = likest(grips, placement)
    if grip is None or not (solid := solidify(pieces, grip.members)):
        return None
    numbers = pieces.triangles_of(grip.members)
    copy = Copy(solid.trim_by_plane((0, 0, 1), grip.box[0, 2] + 0.0001), pieces.furniture.triangles[numbers], numbers)
    in_line = _in_line(grip)
    if grip.upright != placement.upright:
        copy, in_line = copy.moved(QUARTER_TURN), np.zeros(2, bool)
    elif grip.upright and not in_line[0]:
        copy = copy.mirrored()
    if keep_box:
        return Match(placement, copy)
    box = snap_grip(placement.box.mean(axis=0) + OUTWARD * size(copy.box) / 2, pieces.furniture)
    box[:, :2] = np.where(in_line, grip.box.mean(axis=0)[:2] + OUTWARD * size(copy.box)[:2] / 2, box[:, :2])
    return Match(replace(placement, box=onto_panel(box, pieces.furniture) if grip.kind is HANDLE else box), copy)
