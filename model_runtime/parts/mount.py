"""Turns an inset front into an overlay one, or the other way about."""

import numpy as np

from ..geometry.boxes import OUTWARD, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..motion.obstacles import clear_of, slide_obstacles

LAP = 0.01  # how far an overlay front lies over its rim: half a board
JUST_INSIDE, JUST_OUTSIDE = 0.002, 0.003  # where the rim is looked for, from a front's edge and from its gap
RESTING = 0.004  # beyond the clearance, a rim this near a front's back is what it lies over
NEAR_FACE = 0.04  # a surface no farther than this from a front's face is its rim
RIM_WIDTH = 0.08  # what reaches farther into a front is a shelf
ONLY_SIDES = np.array([1, 1, 1e-9])  # for `clear_of`: the front must not move in depth


def _rim(box: Array, margin: float, furniture: Surface) -> Array:
    """The surface's level along each side of the box, `margin` outside it."""
    (left, bottom), (right, top) = box[:, :2] + OUTWARD * margin
    x, y = (np.linspace(box[0, axis], box[1, axis], 9)[1:-1] for axis in range(2))
    sides = (left, y), (right, y), (x, bottom), (x, top)
    return np.array([np.median(furniture.heights(*side, box[1, 2] + NEAR_FACE)) for side in sides])


def remounted(box: Array, mount: str, furniture: Surface, clearance: float) -> Array:
    thickness, under = size(box)[2], _rim(box, -JUST_INSIDE, furniture)
    lies_over = under[under > box[0, 2] - clearance - RESTING]
    if mount == "inset" and len(lies_over):
        rim = lies_over.max()
        sunk = np.column_stack([box[:, :2], [rim - thickness, rim]])
        # Only the sides give way: a shelf in the way is the fit's to deal with.
        obstacles = slide_obstacles(furniture, sunk, 0.0, clearance)
        at_edge = (np.minimum(obstacles[:, 1] - sunk[0], sunk[1] - obstacles[:, 0])[:, :2] < RIM_WIDTH).any(axis=1)
        return clear_of(sunk, obstacles[at_edge], ONLY_SIDES)
    beside = _rim(box, clearance + JUST_OUTSIDE, furniture)
    beside = beside[np.abs(beside - box[1, 2]) < NEAR_FACE]
    if mount == "overlay" and not len(lies_over) and len(beside):
        back = np.median(beside) + clearance
        return np.column_stack([box[:, :2] + OUTWARD * LAP, [back, back + thickness]])
    return box
