"""What goes into the rooms behind doors and into open niches: shelves, dividers and a hanging rail."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import size
from ..geometry.transforms import Array

SHELF, SHELF_PITCH, SHELF_SETBACK = 0.016, 0.36, 0.02
LOWEST_SPACE = 0.07  # between two shelves
HANGING = 0.6  # the lowest room for a rail: a child's shirt
HAT_SHELF, UNDER_HAT_SHELF = 0.3, 1.45  # a room has a shelf over its rail if that leaves the length of a coat
RAIL_RADIUS, RAIL_DROP = 0.0125, 0.06


@dataclass(frozen=True)
class Fittings:
    """None leaves a thing to custom."""

    rail: bool | None = None
    compartments: int | None = None  # in all the open niches together
    cubbies: bool = False  # those are about square, where shelves run right across
    inner: int | None = None  # shelves in each room behind doors


def _cuts(low: float, high: float, count: int) -> Array:
    """The spaces between evenly set boards, (count, 2)."""
    levels = np.linspace(low, high + SHELF, count + 1)
    return np.column_stack([levels[:-1], levels[1:] - SHELF])


def divided(room: Array, count: int | None, cubbies: bool = False) -> list[Array]:
    """So many spaces in a room, or as many as have the height; by default, as many as suit it."""
    width, height, _ = size(room)
    most = max(1, int((height + SHELF) / (LOWEST_SPACE + SHELF)))
    count = count or max(1, round(height / SHELF_PITCH))
    across = [n for n in range(1, count + 1) if count % n == 0 and count <= n * most and width / n > LOWEST_SPACE]
    if not across:
        return divided(room, most)
    columns = min(across, key=lambda n: abs(np.log(width * count / (height * n * n))) if cubbies else n)
    return [
        np.column_stack([x, y, room[:, 2]])
        for x in _cuts(room[0, 0], room[1, 0], columns)
        for y in _cuts(room[0, 1], room[1, 1], count // columns)
    ]


def for_hanging(room: Array) -> list[Array]:
    """The space that clothes hang in, and any over it."""
    if size(room)[1] < UNDER_HAT_SHELF + HAT_SHELF:
        return [room]
    under, over = room.copy(), room.copy()
    under[1, 1], over[0, 1] = room[1, 1] - HAT_SHELF - SHELF, room[1, 1] - HAT_SHELF
    return [under, over]


def rail_in(room: Array) -> Array:
    """Its box, from side to side."""
    middle = np.array([for_hanging(room)[0][1, 1] - RAIL_DROP, room[:, 2].mean() - SHELF_SETBACK])
    return np.column_stack([room[:, 0], [middle - RAIL_RADIUS, middle + RAIL_RADIUS]])
