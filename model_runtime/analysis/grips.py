"""Finds the handles and knobs that the furniture already has."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import OUTWARD, size
from ..geometry.components import Pieces
from ..geometry.surface import RAY_START, Surface
from ..geometry.transforms import OUT, Array
from ..model.kinds import FINGERTIP_ROOM, HANDLE, KNOB, Kind

# Lengths are metres. A grip's width and length are the sides of its outline, and `proud` is how far it stands out.
KNOB_WIDTH = 0.009  # anything narrower is a screw or a lamp
KNOB_LENGTH = (0.055, 0.075)  # a knob of any outline may be as long as the first, and a stout one as the second
STOUT = 2.6  # lengths per width
WIDEST_DIAL = 0.15  # a washing machine's or a safe's; one over KNOB_LENGTH must be round
KNOB_PROUD = (0.006, 0.07)
ROUND = 0.6  # of the width: how far a round outline reaches from its middle, where a square's corner reaches 0.71
WIDEST_HANDLE = 0.09  # a fridge's
SHORTEST_HANDLE, LONGEST_HANDLE = 0.04, 1.4  # for two fingers, and for a whole door
SLENDER = 1.5  # lengths per width: a cup pull is the stoutest handle
OBLONG = 1.25  # lengths per width: anything squarer with air under it is a hollow dial
HANDLE_PROUD = (0.012, 0.12)
LEAST_AIR = 0.003  # under a handle: a moulding or a rail has none
MIDDLE = (-0.25, 0, 0.25)  # of a handle's length, from its centre: where fingers go
ACROSS = (-0.35, 0, 0.35)  # of its width: a cup pull has its air to one side
MOSTLY_UP = 0.7  # of the air under it: clears the frame of a recessed panel

TOUCHING = 0.002  # pieces this close belong together
FLOATS = 0.018  # artists leave a grip this far off its panel, or set it level with the frame around a recessed one
BARELY_SUNK = 0.0025  # a grip sunk no deeper is copied whole
RING = 16  # rays around a piece, which find the surface that it stands on
LEAST_GROUND = 6  # of those rays: beside a handle at its door's edge, over half meet nothing
RING_MARGIN = 0.004  # clears a chamfer or a fillet at its foot
SAME_GROUND = 0.012  # the relief of a panel's mouldings
SAME_SLOPE = 0.99  # a cosine: 8 degrees, which is more than a curved panel turns under one knob
IN_VIEW = 0.6  # a piece with anything nearer than this before it is inside the furniture
TALL = 0.4  # of the highest piece among those that touch: a lower one may be what the others stand on
RIGHT_ALONG = 0.95  # of the furniture's width or height
MOST_PIECES, MOST_GRIPS, MOST_IN_ROW = 1500, 200, 12  # bound the time that a scan takes


def _underside(grip: Surface, places: tuple[float, ...]) -> Array:
    """Points on its underside, across it at these shares of its length from its middle."""
    length, width = np.eye(3)[size(grip.bounds)[:2].argsort()[::-1]] * size(grip.bounds)
    spots = grip.bounds.mean(axis=0) + np.array([a * length + b * width for a in places for b in ACROSS])
    spots[:, 2] = grip.bounds[0, 2] - RAY_START
    spots[:, 2] += grip.cast(spots, OUT)[0]
    return spots[np.isfinite(spots[:, 2])]


def finger_room(handle: Surface, surface: float) -> float:
    """The most air between the level `surface` and the middle stretch of a handle."""
    return float((_underside(handle, MIDDLE)[:, 2] - surface).max(initial=0))


def is_round(grip: Surface) -> bool:
    """Whether its outline, seen from in front, is a circle or a polygon of six sides or more."""
    radii = np.linalg.norm(grip.triangles[..., :2] - grip.bounds.mean(axis=0)[:2], axis=2)
    return bool(radii.max() < ROUND * size(grip.bounds)[:2].min())


@dataclass(frozen=True, eq=False)
class Grip:
    kind: Kind
    members: Array  # its pieces
    box: Array  # from the surface that it stands on
    sunk: float  # how far it runs on below that
    normal: Array  # of that surface

    @property
    def upright(self) -> bool:
        return self.kind is HANDLE and size(self.box)[1] > size(self.box)[0]


def ground(furniture: Surface, boxes: Array) -> tuple[Array, Array]:
    """The level of the surface around each box, NaN if too little of the way round shares one, and its triangles."""
    around = boxes[:, :, :2] + OUTWARD * RING_MARGIN
    sides = around[:, 1:] - around[:, :1]
    round_trip = 2 * sides.sum(axis=2, keepdims=True)
    way = round_trip * (np.arange(RING)[:, None] + 0.5) / RING - sides[..., :1] * [0, 1]
    spots = around[:, :1] + np.clip(way, 0, sides) - np.clip(way - round_trip / 2, 0, sides)
    starts = np.broadcast_to(boxes[:, 1:, 2:] + RAY_START, (len(boxes), RING, 1))
    distances, hit = furniture.cast(np.concatenate([spots, starts], axis=2).reshape(-1, 3), -OUT)
    heights = starts[..., 0] - distances.reshape(-1, RING)
    is_near = distances.reshape(-1, RING) < RAY_START + HANDLE_PROUD[1]
    falling = -np.sort(np.where(is_near, -heights, np.inf), axis=1)
    level = falling[np.arange(len(boxes)), np.maximum(is_near.sum(axis=1) - 1, 0) // 2]
    agree = is_near & np.isclose(heights, level[:, None], rtol=0, atol=SAME_GROUND)
    return np.where(agree.sum(axis=1) >= LEAST_GROUND, level, np.nan), np.where(is_near, hit.reshape(-1, RING), -1)


def _slope(grip: Surface, furniture: Surface, hit: Array) -> Array:
    """The normal that nearly all of these triangles share, if the grip stands square to it; or else straight out."""
    normals = furniture.normals_at(hit[hit >= 0])
    normals = normals * np.sign(normals[:, 2:])
    alike = normals @ normals.T > SAME_SLOPE
    shared = normals[alike[alike.sum(axis=1).argmax()]]
    normal = shared.sum(axis=0) / np.linalg.norm(shared.sum(axis=0)) if len(shared) >= RING * 3 // 4 else OUT
    return normal if np.ptp(grip.triangles @ normal) < size(grip.bounds)[2] else OUT


def _is_bridge(grip: Surface, surface: float) -> bool:
    """Whether it stands on its ends, with air right across under its middle, as no knob does."""
    return bool((_underside(grip, (0,))[:, 2] > surface + LEAST_AIR).all()) and not is_round(grip)


def _can_be_held(grip: Surface, surface: float, furniture: Surface) -> bool:
    """Whether there is air under it that fingers can reach from one side. A hollow moulding is closed on both."""
    under, across = _underside(grip, MIDDLE), np.eye(3)[size(grip.bounds)[:2].argmin()]
    under = under[under[:, 2] > surface + LEAST_AIR]
    under[:, 2] = surface + MOSTLY_UP * (under[:, 2] - surface)
    reach = across @ size(grip.bounds) + FINGERTIP_ROOM
    return bool(len(under)) and any((furniture.cast(under, way)[0] > reach).any() for way in (across, -across))


def _classify(grip: Surface, box: Array, furniture: Surface) -> Kind | None:
    (width, length), proud = np.sort(size(box)[:2]), size(box)[2]
    stands_out = HANDLE_PROUD[0] < proud < HANDLE_PROUD[1] and width < WIDEST_HANDLE
    is_short = max(SHORTEST_HANDLE, OBLONG * width) < length < SLENDER * WIDEST_HANDLE
    if stands_out and is_short and _is_bridge(grip, box[0, 2]):
        return HANDLE
    is_small = length < np.clip(STOUT * width, *KNOB_LENGTH)
    is_dial = KNOB_LENGTH[1] <= length < WIDEST_DIAL and is_round(grip)
    if width > KNOB_WIDTH and (is_small or is_dial) and KNOB_PROUD[0] < proud < KNOB_PROUD[1]:
        return KNOB
    is_long = length > max(KNOB_LENGTH[0], SLENDER * width)
    return HANDLE if is_long and stands_out and _can_be_held(grip, box[0, 2], furniture) else None


def _grip_from(members: Array, pieces: Pieces) -> Grip | None:
    """Pieces that touch, with the posts and stems hidden under them, if they stand in view and make a grip."""
    box = pieces.box_of(members)
    under = box + OUTWARD * TOUCHING - [OUT * HANDLE_PROUD[1], [0, 0, 0]]
    reaches_up = pieces.boxes[:, 1, 2] > box[0, 2] - TOUCHING / 2
    members = np.union1d(members, np.flatnonzero(pieces.within(under) & reaches_up))
    box = pieces.box_of(members)
    (base,), (hit,) = ground(pieces.furniture, box[None])
    before = np.array([[*box.mean(axis=0)[:2], box[1, 2] + TOUCHING / 2]])
    if not box[0, 2] < base + FLOATS or pieces.furniture.cast(before, OUT)[0][0] < IN_VIEW:
        return None
    sunk = max(base - box[0, 2], 0)
    is_trim = sunk > box[1, 2] - base or (size(box) > RIGHT_ALONG * size(pieces.furniture.bounds))[:2].any()
    if is_trim and (hit < 0).any():
        return None  # it is mostly behind the panel or runs right along it, at its edge, as a hood or a rail does
    box[0, 2] += sunk * (sunk > BARELY_SUNK)
    kind = _classify(pieces.surface_of(members), box, pieces.furniture)
    return Grip(kind, members, box, sunk, _slope(pieces.surface_of(members), pieces.furniture, hit)) if kind else None


def _grips_among(members: Array, pieces: Pieces, proud: Array) -> list[Grip]:
    """The grip that these touching pieces make or, if a panel or trim is among them, those that the rest make."""
    if grip := _grip_from(members, pieces):
        return [grip]
    tall = members[proud[members] > max(KNOB_PROUD[0], TALL * proud[members].max())]
    clusters = pieces.clusters(tall, TOUCHING)[:MOST_IN_ROW] if 0 < len(tall) < len(members) else []
    return [grip for cluster in clusters if (grip := _grip_from(cluster, pieces))]


def find_grips(pieces: Pieces) -> list[Grip]:
    """Every handle and knob that can be seen along -z, and any button or lever that is shaped like a knob."""
    width, length = np.sort(pieces.sizes[:, :2], axis=1).T
    is_slim = (width < WIDEST_HANDLE) & (length < LONGEST_HANDLE)
    small = pieces.nearest((is_slim | (length < WIDEST_DIAL)) & (pieces.sizes[:, 2] < WIDEST_DIAL), MOST_PIECES)
    if not len(small):
        return []
    proud = np.zeros(len(pieces.boxes))
    proud[small] = pieces.boxes[small, 1, 2] - ground(pieces.furniture, pieces.boxes[small])[0]
    standing = small[(proud[small] > TOUCHING) & (proud[small] - pieces.sizes[small, 2] < HANDLE_PROUD[1])]
    clusters = [members for members in pieces.clusters(standing, TOUCHING) if proud[members].max() > KNOB_PROUD[0]]
    return [grip for members in clusters[:MOST_GRIPS] for grip in _grips_among(members, pieces, proud)]
