"""Finds the handles and knobs that the furniture already has."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import OUTWARD, size
from ..geometry.components import Pieces
from ..geometry.surface import RAY_START, Surface
from ..geometry.transforms import OUT, Array
from ..model.kinds import HANDLE, KNOB, Kind

# Lengths are metres. A grip's width and length are the sides of its outline, and `proud` is how far it stands out.
KNOB_WIDTH = 0.009  # anything narrower is a screw or a lamp
KNOB_LENGTH = (0.055, 0.075)  # a knob of any outline may be as long as the first, and a stout one as the second
STOUT = 2.6  # lengths per width
WIDEST_DIAL = 0.15  # a washing machine's or a safe's; one over KNOB_LENGTH must be round
KNOB_PROUD = (0.006, 0.07)
ROUND = 0.6  # of the width: how far a round outline reaches from its middle, where a square's corner reaches 0.71
WIDEST_HANDLE = 0.08  # a fridge's
LONGEST_HANDLE = 1.4
SLENDER = 1.5  # lengths per width: a cup pull is the stoutest handle
HANDLE_PROUD = (0.012, 0.12)
LEAST_AIR = 0.003  # under a handle: a moulding or a rail has none

TOUCHING = 0.002  # pieces this close belong together
FLOATS = 0.006  # artists leave a grip this far off its panel, since nobody sees the gap
BARELY_SUNK = 0.0025  # a grip sunk no deeper is copied whole
RING = 16  # rays around a piece, which find the surface that it stands on
RING_MARGIN = 0.004  # clears a chamfer or a fillet at its foot
SAME_GROUND = 0.012  # the relief of a panel's mouldings
SAME_SLOPE = 0.99  # a cosine: 8 degrees, which is more than a curved panel turns under one knob
IN_VIEW = 0.6  # a piece with anything nearer than this before it is inside the furniture
MOST_PIECES, MOST_GRIPS = 1500, 200  # bound the time that a scan takes


def finger_room(handle: Surface, surface: float) -> float:
    """The most air between the level `surface` and the middle stretch of a handle."""
    length, width = np.eye(3)[size(handle.bounds)[:2].argsort()[::-1]] * size(handle.bounds)
    spots = handle.bounds.mean(axis=0) + np.array(
        [a * length + b * width for a in (-0.25, 0, 0.25) for b in (-0.35, 0, 0.35)]
    )
    spots[:, 2] = handle.bounds[0, 2] - RAY_START
    room = spots[:, 2] + handle.cast(spots, OUT)[0] - surface
    return float(room[np.isfinite(room)].max(initial=0))


def is_round(grip: Surface) -> bool:
    """Whether its outline, seen from in front, is a circle or a polygon of six sides or more."""
    radii = np.linalg.norm(grip.triangles[..., :2] - grip.bounds.mean(axis=0)[:2], axis=2)
    return bool(radii.max() < ROUND * size(grip.bounds)[:2].min())


@dataclass(frozen=True)
class Grip:
    kind: Kind
    members: Array  # its pieces
    box: Array  # from the surface that it stands on
    sunk: float  # how far it runs on below that
    normal: Array  # of that surface

    @property
    def upright(self) -> bool:
        return self.kind is HANDLE and size(self.box)[1] > size(self.box)[0]


def _ground(furniture: Surface, boxes: Array) -> tuple[Array, Array]:
    """The level of the surface around each box, NaN if most of the way round shares none, and the triangles hit."""
    around = boxes[:, :, :2] + OUTWARD * RING_MARGIN
    sides = around[:, 1:] - around[:, :1]
    round_trip = 2 * sides.sum(axis=2, keepdims=True)
    way = round_trip * (np.arange(RING)[:, None] + 0.5) / RING - sides[..., :1] * [0, 1]
    spots = around[:, :1] + np.clip(way, 0, sides) - np.clip(way - round_trip / 2, 0, sides)
    starts = np.broadcast_to(boxes[:, 1:, 2:] + RAY_START, (len(boxes), RING, 1))
    distances, hit = furniture.cast(np.concatenate([spots, starts], axis=2).reshape(-1, 3), -OUT)
    heights = starts[..., 0] - distances.reshape(-1, RING)
    level = np.sort(heights, axis=1)[:, RING // 2]
    agree = np.isfinite(heights) & np.isclose(heights, level[:, None], rtol=0, atol=SAME_GROUND)
    return np.where(agree.sum(axis=1) >= RING // 2, level, np.nan), hit.reshape(-1, RING)


def _slope(furniture: Surface, hit: Array) -> Array:
    """The normal that nearly all of these triangles share, or else straight out."""
    normals = furniture.normals[hit[hit >= 0]]
    normals = normals * np.sign(normals[:, 2:])
    alike = normals @ normals.T > SAME_SLOPE
    shared = normals[alike[alike.sum(axis=1).argmax()]]
    return shared.sum(axis=0) / np.linalg.norm(shared.sum(axis=0)) if len(shared) >= RING * 3 // 4 else OUT


def _classify(grip: Surface, box: Array) -> Kind | None:
    (width, length), proud = np.sort(size(box)[:2]), size(box)[2]
    is_small = length < np.clip(STOUT * width, *KNOB_LENGTH)
    is_dial = KNOB_LENGTH[1] <= length < WIDEST_DIAL and is_round(grip)
    if width > KNOB_WIDTH and (is_small or is_dial) and KNOB_PROUD[0] < proud < KNOB_PROUD[1]:
        return KNOB
    is_long = length > max(KNOB_LENGTH[0], SLENDER * width) and width < WIDEST_HANDLE
    stands_out = HANDLE_PROUD[0] < proud < HANDLE_PROUD[1]
    return HANDLE if is_long and stands_out and finger_room(grip, box[0, 2]) > LEAST_AIR else None


def _grip_from(members: Array, pieces: Pieces) -> Grip | None:
    """Pieces that touch, with the posts and stems hidden under them, if they stand in view and make a grip."""
    box = pieces.box_of(members)
    under = box + OUTWARD * TOUCHING - [OUT * HANDLE_PROUD[1], [0, 0, 0]]
    reaches_up = pieces.boxes[:, 1, 2] > box[0, 2] - TOUCHING / 2
    members = np.union1d(members, np.flatnonzero(pieces.within(under) & reaches_up))
    box = pieces.box_of(members)
    (base,), (hit,) = _ground(pieces.furniture, box[None])
    before = np.array([[*box.mean(axis=0)[:2], box[1, 2] + TOUCHING / 2]])
    if not box[0, 2] < base + FLOATS or pieces.furniture.cast(before, OUT)[0][0] < IN_VIEW:
        return None
    sunk = max(base - box[0, 2], 0)
    box[0, 2] += sunk * (sunk > BARELY_SUNK)
    kind = _classify(pieces.surface_of(members), box)
    return Grip(kind, members, box, sunk, _slope(pieces.furniture, hit)) if kind else None


def find_grips(pieces: Pieces) -> list[Grip]:
    """Every handle and knob that can be seen along -z, and any button or lever that is shaped like a knob."""
    width, length = np.sort(pieces.sizes[:, :2], axis=1).T
    is_slim = (width < WIDEST_HANDLE) & (length < LONGEST_HANDLE)
    small = pieces.nearest((is_slim | (length < WIDEST_DIAL)) & (pieces.sizes[:, 2] < WIDEST_DIAL), MOST_PIECES)
    if not len(small):
        return []
    boxes = pieces.boxes[small]
    ground = _ground(pieces.furniture, boxes)[0]
    standing = small[(boxes[:, 1, 2] > ground + TOUCHING) & (boxes[:, 0, 2] < ground + HANDLE_PROUD[1])]
    found = (_grip_from(members, pieces) for members in pieces.clusters(standing, TOUCHING)[:MOST_GRIPS])
    return [grip for grip in found if grip]
