"""Finds the handles and knobs that the furniture already has."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import OUTWARD, size
from ..geometry.components import Pieces
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.kinds import HANDLE, KNOB, Kind

RING = 16  # rays around a piece
BARELY_SUNK = 0.0025  # a sibling sunk no deeper is copied whole


def finger_room(handle: Surface, surface: float) -> float:
    """The most air between the level `surface` and the middle stretch of a handle."""
    length, width = np.eye(3)[size(handle.bounds)[:2].argsort()[::-1]] * size(handle.bounds)
    spots = handle.bounds.mean(axis=0) + np.array(
        [a * length + b * width for a in (-0.25, 0, 0.25) for b in (-0.35, 0, 0.35)]
    )
    spots[:, 2] = handle.bounds[0, 2] - 0.001
    room = spots[:, 2] + handle.cast(spots, np.array([0.0, 0.0, 1.0]))[0] - surface
    return float(room[np.isfinite(room)].max(initial=0))


@dataclass(frozen=True)
class Grip:
    kind: Kind
    members: Array
    box: Array  # from the surface that it stands on
    sunk: float  # how far it runs on below that

    @property
    def upright(self) -> bool:
        return self.kind is HANDLE and size(self.box)[1] > size(self.box)[0]


def _ground(furniture: Surface, boxes: Array) -> Array:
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
        if finger_room(Surface(pieces.furniture.triangles[pieces.triangles_of(members)]), box[0, 2]) > 0.003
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
