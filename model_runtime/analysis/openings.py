"""Measures the opening behind a point by rays, and how much of it a front leaves bare.

The rays run across the opening, not into it, so they meet walls of no thickness too.
"""

import numpy as np

from ..geometry.boxes import OUTWARD
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.opening import Opening

RECESS = 0.05  # a surface that is not this far behind the furniture's front is a face, and no hole
PROUD = 0.025  # neighbouring fronts stand up to this far before the carcass, and bound the opening too
SLICE = 0.002  # between the levels at which walls are looked for: no board is thinner
STEP = 0.002  # a wall that moves this much from one level to the next is another board
FLUSH = 0.004  # a board set back no more than this is part of the rim, and not a shelf
INSIDE = 0.1  # this far behind the rim is past any leg or face frame
SHELF_ROOM = 0.05  # a board nearer than this to the top or bottom is a rail, and not a shelf
BESIDE = 0.025  # a click on the edge of a board means the hole this near it
NEARBY = BESIDE * np.array([[0, 0], [0, 1], [0, -1], [1, 0], [-1, 0], [1, 1], [-1, -1]])
SPREAD = np.linspace(0.2, 0.8, 5)  # parallel rays, whose median is not misled by a hinge or a catch
OVER_DIVIDER = np.arange(0.004, 0.12, 0.004)  # where the next opening is sought: past two stiles, side by side
OVER_FRAME = np.arange(0, 0.1, SLICE)  # where the inner edge of a face frame is sought
NARROWEST = 0.02  # less is the chink between two units, and no opening
THICKEST_SHELF = 0.05  # a taller face that is set back from the rim is a neighbour's front
SAMPLES = (np.arange(20) + 0.5) / 20


def _walls(furniture: Surface, starts: Array, levels: Array, axis: int) -> Array:
    """Where rays along an axis, from each x and y at each level, first meet a wall, (2 ways, starts, levels)."""
    origins = np.empty((2, len(starts), len(levels), 3))
    origins[..., :2], origins[..., 2] = starts[:, None], levels
    ways = np.broadcast_to((OUTWARD * np.eye(3)[axis])[:, None, None], origins.shape)
    distances = furniture.cast(origins.reshape(-1, 3), ways.reshape(-1, 3))[0].reshape(origins.shape[:3])
    return origins[..., axis] + OUTWARD[..., None] * distances


def _nearest(walls: Array) -> Array:
    """The innermost wall each way, over the last axis."""
    return np.array([walls[0].max(axis=-1), walls[1].min(axis=-1)])


def _rim_level(furniture: Surface, start: Array, levels: Array) -> float | None:
    """The deepest level at which a board begins or ends on either side: behind it, the carcass's sides run on."""
    sides = np.nan_to_num(_walls(furniture, start[None], levels, 0)[:, 0], posinf=1e3, neginf=-1e3)
    steps = np.flatnonzero((np.abs(np.diff(sides)) > STEP).any(axis=0))
    return float(levels[steps[-1] + 1]) if len(steps) else None


def _fan(start: Array, outline: Array, axis: int) -> Array:
    """Starts for rays along an axis, spread over the outline."""
    starts = np.tile(start, (len(SPREAD), 1))
    starts[:, 1 - axis] = np.interp(SPREAD, [0, 1], outline[:, 1 - axis])
    return starts


def _past_shelves(furniture: Surface, starts: Array, rim: float, end: int) -> tuple[float, float]:
    """Going down or up, the first front that is set back from the rim, and the last board. Infinite for none."""
    way = 2 * end - 1
    ys = np.arange(starts[0, 1], furniture.bounds[end, 1] + way * SLICE, way * SLICE)
    is_solid = np.median(furniture.heights(starts[:, :1], ys, rim + PROUD), axis=0) > rim - RECESS
    begins, ends = np.flatnonzero(np.diff(np.r_[False, is_solid, False])).reshape(-1, 2).T
    fronts = begins[(ends - begins) * SLICE > THICKEST_SHELF]
    return ys[fronts[0]] if len(fronts) else way * np.inf, ys[begins[-1]] if len(begins) else way * np.inf


def _inside_sheets(furniture: Surface, start: Array, outline: Array, rim: float) -> Array:
    """The outline inside any face frame of no thickness, which rays across the opening pass by."""
    outline = outline.copy()
    for end, axis in np.argwhere(np.isfinite(outline)):
        across = outline[end, axis] - OUTWARD[end] * (OVER_FRAME + SLICE / 2)
        along = _fan(start, np.clip(outline, *furniture.bounds[:, :2]), axis)[:, 1 - axis, None]
        x, y = (along, across) if axis else (across, along)
        is_face = np.median(furniture.heights(x, y, rim + PROUD), axis=0) > rim - FLUSH
        outline[end, axis] -= OUTWARD[end, 0] * OVER_FRAME[is_face.argmin()]
    return outline


def _room(furniture: Surface, start: Array, outline: Array, rim: float) -> Array:
    """The middle of each board around the outline that has another opening beyond it."""
    room = OUTWARD * np.full((2, 2), np.inf)
    for end, axis in np.argwhere(np.isfinite(outline)):
        way, spots = OUTWARD[end] * np.eye(3)[axis], np.tile([*start, rim - FLUSH], (len(OVER_DIVIDER), 1))
        spots[:, axis] = outline[end, axis] + OUTWARD[end] * OVER_DIVIDER
        ahead, back = furniture.cast(spots, way)[0], furniture.cast(spots, -way)[0]
        is_hole = furniture.heights(spots[:, 0], spots[:, 1], rim + PROUD) < rim - RECESS
        if len(beyond := np.flatnonzero(is_hole & np.isfinite(ahead + back) & (ahead > NARROWEST))):
            room[end, axis] = outline[end, axis] + way[axis] * (OVER_DIVIDER - back)[beyond[0]] / 2
    return room


def walls_at(furniture: Surface, point: Array, rim: float) -> tuple[int, ...]:
    """The triangles on each side of an x and y, behind any neighbour's front."""
    walls = furniture.cast(np.array([*point, rim - RECESS]), OUTWARD * np.eye(3)[0])[1]
    return tuple(walls[walls >= 0].tolist())


def measure_opening(furniture: Surface, point: Array, level: float) -> Opening | None:
    """The opening at an x and y, in furniture whose front is at about z = `level`. None if there is a face there."""
    spots = point + NEARBY
    behind = furniture.heights(spots[:, 0], spots[:, 1], level + PROUD)
    if not (is_open := behind < level - RECESS).any():
        return None
    start, levels = spots[is_open.argmax()], np.arange(level + PROUD + SLICE / 2, level - RECESS, -SLICE)
    if (rim := _rim_level(furniture, start, levels)) is None:
        return None
    levels = levels[levels > rim - FLUSH]
    rough = np.column_stack([_nearest(_walls(furniture, start[None], levels, axis))[:, 0] for axis in range(2)])
    fans = [_fan(start, np.clip(rough, *furniture.bounds[:, :2]), axis) for axis in range(2)]
    # Under a table's apron the sides are the legs, far apart, so the rays between the mark and the top count as well.
    high = _fan(start, np.array([start, rough[1].clip(*furniture.bounds[:, :2])]), 0)
    sides, high_sides, ends = (
        np.median(_nearest(_walls(furniture, fan, levels, axis)), axis=1)
        for fan, axis in ((fans[0], 0), (high, 0), (fans[1], 1))
    )
    outline = np.column_stack(
        [np.where(OUTWARD[:, 0] * sides > OUTWARD[:, 0] * high_sides + BESIDE, high_sides, sides), ends]
    )
    for end, way in enumerate(OUTWARD[:, 0]):
        front, board = _past_shelves(furniture, fans[1], rim, end)
        wall = outline[end, 1] if np.isfinite(outline[end, 1]) else board
        outline[end, 1] = front if way * (wall - front) > 2 * SLICE else wall
    outline = _inside_sheets(furniture, start, outline, rim)
    sides, boards = (_walls(furniture, fans[axis], np.array([rim - INSIDE]), axis)[..., 0] for axis in range(2))
    ends = outline[:, 1:].clip(*furniture.bounds[:, 1])
    has_shelves = (OUTWARD * boards + SHELF_ROOM < OUTWARD * ends).any(axis=0).mean() > 0.5
    return Opening(
        outline,
        rim,
        float(rim - behind[is_open.argmax()]),
        bool(np.isfinite(sides).all()),
        bool(has_shelves),
        _room(furniture, start, outline, rim),
        walls_at(furniture, start, rim),
    )


def closed_share(opening: Opening, front: Surface, furniture: Surface) -> float:
    """How much of the opening a front covers. Rounded corners and whatever is level with the rim need no covering."""
    low, high = opening.to_close(front.bounds)
    x, y = (low + SAMPLES[:, None] * (high - low)).T
    is_hole = furniture.heights(x[None], y[:, None], opening.rim + PROUD) < opening.rim - FLUSH
    is_covered = np.isfinite(front.heights(x[None], y[:, None], front.bounds[1, 2] + PROUD))
    return float(is_covered[is_hole].mean()) if is_hole.any() else 1.0
