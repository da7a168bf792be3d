"""Finds every opening in one side of the furniture: a picture of its depths says where to measure."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import distance_transform_edt, label, minimum_filter

from ..geometry.boxes import OUTWARD
from ..geometry.surface import RAY_START, Surface
from ..geometry.transforms import Array
from ..model.opening import Opening
from .openings import RECESS, SLICE, measure_opening

PITCH = 0.012  # metres between rays: three fit across the lowest drawer
LEAST_ROOM = 1.5 * PITCH  # from the middle of a recess to its edge; less is a gap or a groove
LOOKED_AT = 0.06  # the least distance around a spot that one look accounts for
STEP_OUT = 0.02  # a wall that steps farther aside has ended, and what is met there belongs to something else
DEEPEST_LOOK = 0.35  # behind the furniture's foremost edge: past any worktop, and as far as a wall unit stands back
ALONG_ROWS = [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
MOST_LOOKS = 1000  # a wall of pigeonholes has fewer; a wire basket or a plant could go on for ever


def _mouth(furniture: Surface, spot: Array, back: float, front: float) -> float | None:
    """How far forward the walls on both sides of a spot come, from those that stand at `back`."""
    levels = np.arange(back, front, SLICE)
    origins = np.column_stack([np.tile(spot, (len(levels), 1)), levels])
    ends = []
    for way in OUTWARD * np.eye(3)[0]:
        farthest, end = np.inf, None
        for level, away in zip(levels, furniture.cast(origins, way)[0], strict=True):
            if away < farthest + STEP_OUT:
                farthest, end = away if end is None else max(farthest, away), float(level)
        if end is None:
            return None
        ends.append(end)
    return min(ends)


def _within(x: Array, y: Array, outline: Array) -> tuple[Array, Array]:
    return (y >= outline[0, 1]) & (y <= outline[1, 1]), (x >= outline[0, 0]) & (x <= outline[1, 0])


def recesses(furniture: Surface) -> Iterator[tuple[Array, Opening]]:
    """Each opening that is seen along -z, the roomiest first, with the x and y of a spot inside it."""
    (left, bottom, rear), (right, top, front) = furniture.bounds
    x, y = np.arange(left + PITCH / 2, right, PITCH), np.arange(bottom + PITCH / 2, top, PITCH)
    if not (len(x) and len(y)):
        return
    depths = furniture.heights(x[None], y[:, None], front + RAY_START)
    above = np.maximum.accumulate(depths[::-1], axis=0)[::-1]
    is_under = np.isfinite(above)
    above[depths >= above - RECESS] = front  # the picture misses a top that is thinner than its pitch
    is_edge = depths > minimum_filter(depths, 3) + RECESS
    unexplained = is_under & ~is_edge & (depths < above - RECESS)
    room = distance_transform_edt(np.pad(unexplained, 1), PITCH)[1:-1, 1:-1]
    for _ in range(MOST_LOOKS):
        row, column = np.unravel_index(room.argmax(), room.shape)
        if room[row, column] < LEAST_ROOM:
            return
        spot = np.array([x[column], y[row]])
        back = max(depths[row, column] + SLICE, above[row, column] - DEEPEST_LOOK, rear)
        level = _mouth(furniture, spot, back, front + SLICE)
        opening = None if level is None else measure_opening(furniture, spot, level)
        room[np.ix_(*_within(x, y, spot + OUTWARD * max(room[row, column], LOOKED_AT * (opening is None))))] = 0
        if opening and (opening.size > 0).all():
            yield spot, opening
            rows, columns = _within(x, y, opening.outline)
            runs = label((depths < opening.rim - RECESS) & rows[:, None] & columns, ALONG_ROWS)[0]
            room[(runs == runs[:, [column]]) & (runs > 0)] = 0
