"""Measures the room for a drawer's box behind its front."""

from dataclasses import replace

import numpy as np

from ..errors import NO_ROOM, PartError
from ..geometry.boxes import OUTWARD, boxes_of, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.placement import Placement, Runner
from ..motion.obstacles import clear_of, intruding, slide_obstacles

LIP = 0.001  # the least that a front overhangs its box
DEEPEST = 0.7  # metres: the longest slides that are sold
SMALLEST = np.array([0.05, 0.018, 0.06])  # a smaller box holds nothing
LEAST_SHARE = 0.15  # of the front's area: a smaller pocket is a chink between other things
WALLS_WITHIN = 0.08  # of the front's outline: the carcass that says how deep the furniture is
BACK_PANEL = 0.01  # is allowed for where the furniture has none
ACROSS_BACK = np.array([0.25, 0.5, 0.75])  # of the front, each way: where the back wall is looked for
HUNG = 0.011  # a box on metal slides hangs this far clear of what is under it
HUNG_SHARE = 0.1  # of its height: the most that a shallow box gives up for that
BACK_ROOM = 0.03  # of the depth: a drawer closes on its front, not on the back panel
FLOOR_SHARE = 0.25  # of the room's height: the box rests on what starts below this, and passes under the rest
WIDTH_WORTH = 1.6  # width is given up sooner than height, since a box runs between slides and not over them

RAIL_BAND = np.array([0.27, 0.8])  # of the pocket's height: a groove needs wood above and below it
RAIL_REACH = (0.003, 0.014)  # less needs no groove, and more would cut through the box's side
RAIL_SHARE = 0.1  # of the pocket's width: the most that a rail reaches into a narrow drawer
TALLEST_RAIL = 0.032
SLIDE_ROOM = (0.009, 0.06)  # between a box and its wall: the trade's slides take 13 mm, and spacers more
ABOVE_SLIDES = 0.85  # of the pocket's height
SLIDE_SEARCH = np.array([0.006, 0, -0.06])  # just beside the pocket, and clear of the frame at each end


def _runner(pocket: Array, room: Array, obstacles: Array) -> tuple[Array, Runner] | None:
    """The wider pocket that a groove would allow, if all that narrows this one is a slim rail on each side."""
    low, high = pocket[0, 1] + size(pocket)[1] * RAIL_BAND
    midway = (obstacles[:, 0, 1] > low) & (obstacles[:, 1, 1] < high)
    wide = clear_of(np.column_stack([room[:, 0], pocket[:, 1:]]), obstacles[~midway])
    gains = (wide - pocket)[:, 0] * [-1, 1]
    is_slim = RAIL_REACH[0] <= gains.min() and gains.max() <= min(RAIL_REACH[1], RAIL_SHARE * size(wide)[0])
    if not is_slim or (wide != pocket)[:, 1:].any():
        return None
    rails = intruding(wide, obstacles)
    runner = Runner(rails[:, 0, 1].min(), rails[:, 1, 1].max(), gains.max())
    return (wide, runner) if runner.high - runner.low < TALLEST_RAIL else None


def _largest_clear(room: Array, obstacles: Array) -> Array:
    """The larger of two clear boxes in `room`: one that dodges each obstacle as it may, and one under the high ones."""
    hanging = obstacles.copy()
    hanging[obstacles[:, 0, 1] > room[0, 1] + FLOOR_SHARE * size(room)[1], 1, 1] = np.inf
    worth = size(room) * [WIDTH_WORTH, 1, 1]
    return max(
        (clear_of(room, tried, worth) for tried in (obstacles, hanging)), key=lambda box: size(box).clip(0).prod()
    )


def has_slides(pocket: Array, furniture: Surface) -> bool:
    """Whether something low on the side walls holds the pocket well off them."""
    high = pocket[0] + size(pocket) * [0.5, ABOVE_SLIDES, 0.5]
    spare = furniture.walls_around(high)[:, 0] - size(pocket)[0] / 2
    low = pocket + OUTWARD * SLIDE_SEARCH
    low[1, 1] = high[1]
    return bool(((spare > SLIDE_ROOM[0]) & (spare < SLIDE_ROOM[1])).all() and len(furniture.inside(low)))


def with_pocket(placement: Placement, furniture: Surface, clearance: float, lip: float = LIP) -> Placement:
    """A drawer's placement with the room for its box, and its runners if it has any. Raises if there is no room."""
    front = placement.box
    around = np.column_stack([front[:, :2] + OUTWARD * WALLS_WITHIN, [front[0, 2] - 2 * DEEPEST, front[0, 2]]])
    rear = boxes_of(furniture.near(around))[:, 0, 2].min(initial=front[0, 2])
    # Under a worktop that overhangs, or back to back with another unit, the back wall comes well before the rear.
    x, y = (front[0, :2] + size(front)[:2] * ACROSS_BACK[:, None]).T
    back = max(rear + BACK_PANEL, furniture.heights(x[None], y[:, None], front[0, 2]).min(), front[0, 2] - DEEPEST)
    room = np.column_stack([front[:, :2] - OUTWARD * lip, [back, front[0, 2]]])
    pocket = room
    if (size(room) > SMALLEST).all():
        obstacles = slide_obstacles(furniture, room, 0.0, clearance)
        pocket = _largest_clear(room, obstacles)
    if (size(pocket) < SMALLEST).any() or size(pocket)[:2].prod() < LEAST_SHARE * size(front)[:2].prod():
        raise PartError(NO_ROOM)
    pocket, runner = _runner(pocket, room, obstacles) or (pocket, None)
    if has_slides(pocket, furniture):
        pocket[0, 1] += min(HUNG, HUNG_SHARE * size(pocket)[1])
    pocket[0, 2] += BACK_ROOM * size(pocket)[2]
    pocket[0, 2] = max(pocket[0, 2], front[1, 2] - (placement.length or np.inf))
    return replace(placement, pocket=pocket, runner=runner)
