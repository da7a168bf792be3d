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
DEEPEST = 0.7
SMALLEST = np.array([0.05, 0.018, 0.06])
HUNG = 0.011  # a box on metal slides hangs this far clear of what is under it
BACK_ROOM = 0.03  # of the depth: a drawer closes on its front, not on the back panel


def _runner(pocket: Array, room: Array, obstacles: Array) -> tuple[Array, Runner] | None:
    """The wider pocket that a groove would allow, if all that narrows this one is a slim rail on each side."""
    low, high = pocket[0, 1] + size(pocket)[1] * np.array([0.27, 0.8])
    midway = (obstacles[:, 0, 1] > low) & (obstacles[:, 1, 1] < high)
    wide = clear_of(np.column_stack([room[:, 0], pocket[:, 1:]]), obstacles[~midway])
    gains = (wide - pocket)[:, 0] * [-1, 1]
    if gains.min() < 0.003 or gains.max() > min(0.014, 0.1 * size(wide)[0]) or (wide != pocket)[:, 1:].any():
        return None
    rails = intruding(wide, obstacles)
    runner = Runner(rails[:, 0, 1].min(), rails[:, 1, 1].max(), gains.max())
    return (wide, runner) if runner.high - runner.low < 0.032 else None


def _largest_clear(room: Array, obstacles: Array) -> Array:
    """Clearing goes one obstacle at a time and can choose badly, so it is also made to pass under the high ones."""
    hanging = obstacles.copy()
    hanging[obstacles[:, 0, 1] > room[0, 1] + 0.25 * size(room)[1], 1, 1] = np.inf
    worth = size(room) * [1.6, 1, 1]  # a box runs between slides, not over them
    return max(
        (clear_of(room, tried, worth) for tried in (obstacles, hanging)), key=lambda box: size(box).clip(0).prod()
    )


def has_slides(pocket: Array, furniture: Surface) -> bool:
    """Whether something low on the side walls holds the pocket well off them."""
    high = pocket[0] + size(pocket) * [0.5, 0.85, 0.5]
    spare = furniture.walls_around(high)[:, 0] - size(pocket)[0] / 2
    low = pocket + OUTWARD * [0.006, 0, -0.06]
    low[1, 1] = high[1]
    return bool(((spare > 0.009) & (spare < 0.06)).all() and len(furniture.inside(low)))


def with_pocket(placement: Placement, furniture: Surface, clearance: float, lip: float = LIP) -> Placement:
    front = placement.box
    around = np.column_stack([front[:, :2] + OUTWARD * 0.08, [front[0, 2] - 2 * DEEPEST, front[0, 2]]])
    rear = boxes_of(furniture.near(around))[:, 0, 2].min(initial=front[0, 2])
    room = np.column_stack([front[:, :2] - OUTWARD * lip, [max(rear + 0.01, front[0, 2] - DEEPEST), front[0, 2]]])
    pocket = room
    if (size(room) > SMALLEST).all():
        obstacles = slide_obstacles(furniture, room, 0.0, clearance)
        pocket = _largest_clear(room, obstacles)
    if (size(pocket) < SMALLEST).any() or size(pocket)[:2].prod() < 0.15 * size(front)[:2].prod():
        raise PartError(NO_ROOM)
    pocket, runner = _runner(pocket, room, obstacles) or (pocket, None)
    if has_slides(pocket, furniture):
        pocket[0, 1] += min(HUNG, 0.1 * size(pocket)[1])
    pocket[0, 2] += BACK_ROOM * size(pocket)[2]
    return replace(placement, pocket=pocket, runner=runner)
