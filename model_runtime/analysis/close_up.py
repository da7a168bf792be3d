"""A close-up of a neighbouring front or grip: an ordered cloud of points along a few lines, which shows a bevel."""

from typing import Any

import numpy as np

from ..geometry.boxes import size
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.kinds import HANDLE, KNOB, Kind
from ..model.placement import QUARTER_TURN
from ..model.survey import LINES, SAMPLES

# The curve model was trained on close-ups made with these numbers, so a change to any needs new weights.
BAND, CORNER = 0.17, 0.04  # metres in from a front's edge, and from its corner
DEEPEST, THICKEST = 0.03, 0.02  # beyond these, a front's relief and its walls are all alike
START = 0.0003  # before the face, so that rays pass under its grips
OUTSIDE = 0.02  # of a grip's box
EVEN = (np.arange(SAMPLES) + 0.5) / SAMPLES
CROWDED = EVEN * (0.15 + 0.85 * EVEN)  # at the start, where the detail is


def _front(furniture: Surface, box: Array) -> Array:
    (width, height, _), face = size(box), box[1, 2]
    across, up = (np.minimum(CROWDED * BAND / side, 0.5) for side in (width, height))
    diagonal = np.minimum(CROWDED * CORNER / size(box)[:2, None], 0.5)
    scans: list[Any] = [(x, y) for x in (across, 1 - across) for y in (0.29, 0.43, 0.62)]
    scans += [(0.46, 1 - up), (0.27, 1 - up), (0.4, up), (0.37, EVEN), (EVEN, 0.43), diagonal]
    spots = box[0, :2] + size(box)[:2] * np.array([np.column_stack(np.broadcast_arrays(*scan)) for scan in scans])
    depths = np.minimum(face - furniture.heights(spots[..., 0], spots[..., 1], face + START), DEEPEST)
    under = np.column_stack([spots[1], face - depths[1] - START])
    walls = np.minimum(furniture.cast(under, np.array([0.0, 0.0, -1.0]))[0] / THICKEST, 1)
    relief = np.vstack([np.median(depths[:6], axis=0), depths[6:]])
    return np.vstack([np.sqrt(np.maximum(relief - relief[:6].min(), 0) / DEEPEST), walls])


def _grip_rays(kind: Kind) -> tuple[Array, Array]:
    """Where each ray starts in the unit cube, and where it would leave."""
    before, turn = 1 + OUTSIDE, np.pi * EVEN
    rays: list[Any]
    if kind is HANDLE:
        along = CROWDED / 2
        rays = [((along, 0.5, before), (0, 0, -1)), ((along, 0.45, OUTSIDE), (0, 0, 1))]
        rays += [((along, before, level), (0, -1, 0)) for level in (0.06, 0.45, 0.88)]
        rays += [((0.48, EVEN, before), (0, 0, -1)), ((-OUTSIDE, 0.5, EVEN), (1, 0, 0))]
        rays += [((0.48, before, EVEN), (0, -1, 0))]
    else:
        x, y = np.cos(turn), np.sin(turn)
        rays = [((before, 0.51, EVEN), (-1, 0, 0)), ((0.51, before, EVEN), (0, -1, 0))]
        rays += [((before, before, EVEN), (-1, -1, 0)), ((EVEN, 0.5, before), (0, 0, -1))]
        rays += [((0.5, EVEN, before), (0, 0, -1))]
        rays += [((0.5 + 0.28 * (x * x - y * y), 0.5 + 0.56 * x * y, before), (0, 0, -1))]
        rays += [((0.5 + 0.52 * x, 0.5 + 0.52 * y, level), (-x, -y, 0)) for level in (0.35, 0.75)]
    starts, ways = (np.array([np.broadcast_arrays(*ray[end], EVEN)[:3] for ray in rays], float) for end in range(2))
    return starts.transpose(0, 2, 1).reshape(-1, 3), ways.transpose(0, 2, 1).reshape(-1, 3)


GRIP_RAYS = {kind.name: _grip_rays(kind) for kind in (HANDLE, KNOB)}


def close_up(furniture: Surface, kind: Kind, box: Array) -> Array:
    """How far each ray goes, (LINES, SAMPLES) in 0..1, into the box of a front or of a grip of that kind."""
    if not kind.is_grip:
        return _front(furniture, box)
    turn = QUARTER_TURN[:3, :3] if kind is HANDLE and size(box)[1] > size(box)[0] else np.eye(3)
    starts, ways = GRIP_RAYS[kind.name]
    starts, ways = box.mean(axis=0) + (starts - 0.5) @ turn.T * size(box), ways @ turn.T * size(box)
    lengths = np.linalg.norm(ways, axis=1)
    return np.minimum(furniture.cast(starts, ways / lengths[:, None])[0] / lengths, 1).reshape(LINES, SAMPLES)
