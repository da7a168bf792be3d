"""A room for a pictured object to stand in: a floor of boards or tiles, walls, and things on it and beside it."""

import numpy as np
from numpy.random import Generator

from ...model_runtime.geometry.boxes import bounds, size
from ...model_runtime.geometry.transforms import Array
from ..furniture.draft import box, pick
from ..furniture.primitives import box_triangles
from .jumble import jumble

FAR = 6.0  # the floor and the walls reach this many times the object's size


def _ornament(foot: Array, height: float, rng: Generator) -> Array:
    triangles = np.concatenate(jumble(rng, 3))
    low, high = bounds(triangles)
    return (triangles - [(low[0] + high[0]) / 2, low[1], high[2]]) * height / (high - low).max() + foot


def _joints(floor: Array, rng: Generator) -> Array:
    """The lines between boards or tiles, which must not be counted as those between drawers."""
    pitch = size(floor)[0] * rng.uniform(0.01, 0.04)
    lines = []
    for axis in pick(rng, [(0,), (2,), (0, 2)]):
        for start in np.arange(floor[0, axis], floor[1, axis], pitch):
            lines.append(floor + np.array([0, 1e-3, 0]))
            lines[-1][:, axis] = start, start + 0.03 * pitch
    return box_triangles(np.array(lines))


def room_around(subject: Array, rng: Generator) -> list[Array]:
    """The triangles of each thing that has a colour of its own. Nothing stands before the subject's box."""
    (left, ground, back), (right, top, front) = subject
    span = size(subject).max()
    far, wall = FAR * span, back - span * pick(rng, [0.01, rng.uniform(0.1, 1)], [2, 1])
    floor = box(-far, far, ground - 0.1, ground, wall, far)
    boxes = [floor, box(-far, far, ground, far, wall - 0.1, wall)]
    if rng.random() < 0.6:  # a skirting board
        boxes.append(box(-far, far, ground, ground + span * rng.uniform(0.04, 0.15), wall, wall + 0.009 * span))
    for x, y, width, height in span * rng.uniform((-1.5, 0.2, 0.15, 0.15), (1, 1.5, 0.8, 0.7), (rng.integers(4), 4)):
        boxes.append(box(x, x + width, ground + y, ground + y + height, wall, wall + 0.008 * span))  # pictures
    things = [box_triangles(one[None]) for one in boxes]
    things += [_joints(floor, rng)] if rng.random() < 0.5 else []
    for x in (left - 0.45 * span, right + 0.45 * span):
        if rng.random() < 0.3:
            things.append(_ornament(np.array([x, ground, (back + front) / 2]), span * rng.uniform(0.3, 0.8), rng))
    for x in rng.uniform(0.7 * left, 0.7 * right, pick(rng, [0, 1, 2], [3, 1, 1])):
        things.append(_ornament(np.array([x, top, (back + 2 * front) / 3]), span * rng.uniform(0.1, 0.3), rng))
    return things
