"""A carcass as a cabinetmaker joins it: sides, top, bottom, back, dividers and shelves, each with its edges eased."""

from itertools import product

import numpy as np
from manifold3d import Manifold

from ..geometry.boxes import BOX_CORNERS, OUTWARD, size
from ..geometry.transforms import Array

BEVEL = 0.001  # metres off each edge of a board
HOUSED = BEVEL / 2  # a board runs this far into those that it meets, so that they unite and a fine groove shows
SAME_LEVEL = 1e-7
UPRIGHT, LYING, BACK = (1, 2, 0), (0, 2, 1), (0, 1, 2)  # the order of the axes that a board is grown along


def bevelled(box: Array, bevel: float = BEVEL) -> Manifold:
    corners, inward = box[BOX_CORNERS, np.arange(3)], 1 - 2 * BOX_CORNERS
    cut = min(bevel, size(box).min() / 3) * inward * (1 - np.eye(3))[:, None]
    return Manifold.hull_points((corners + cut).reshape(-1, 3))


def _cells(low: Array, high: Array) -> tuple[slice, ...]:
    return tuple(map(slice, low, high))


def _beyond(span: Array, end: int, axis: int) -> tuple[slice, ...]:
    """The layer of cells next to one face of a span."""
    layer = span.copy()
    layer[:, axis] = span[end, axis] + end - 1 + np.arange(2)
    return _cells(*layer)


def _grown(solid: Array, seed: Array, axes: tuple[int, ...]) -> Array:
    span = np.array([seed, seed + 1])
    for axis, end in product(axes, (0, 1)):
        while solid[_beyond(span, end, axis)].all():
            span[end, axis] += 2 * end - 1
    return span


def boards_of(carcass: Array, cavities: list[Array]) -> Array:
    """The boxes, (n, 2, 3), that make up what the cavities leave of a carcass."""
    edges = np.clip(np.concatenate([carcass, *cavities]), *carcass)
    levels = [line[np.diff(line, prepend=-np.inf) > SAME_LEVEL] for line in np.sort(edges, axis=0).T]
    places = np.column_stack([np.searchsorted(line, at - SAME_LEVEL) for line, at in zip(levels, edges.T, strict=True)])
    (first, last), *hollows = places.reshape(-1, 2, 3) + 1  # an empty layer lies all round
    solid = np.zeros(last + 1, bool)
    solid[_cells(first, last)] = True
    for hollow in hollows:
        solid[_cells(*hollow)] = False

    def box(span: Array) -> Array:
        return np.column_stack([line[at - 1] for line, at in zip(levels, span.T, strict=True)])

    left, boards = solid.copy(), []

    def take(span: Array) -> None:
        meets = [[(solid & ~left)[_beyond(span, end, axis)].all() for axis in range(3)] for end in (0, 1)]
        boards.append(box(span) + OUTWARD * HOUSED * meets)
        left[_cells(*span)] = False

    (right, top, _), (middle, half, _) = last - 1, last // 2
    seeds = np.array([[1, 1, 1], [right, 1, 1], [middle, top, 1], [middle, 1, 1], [middle, half, 1]])
    for start, axes in zip(seeds, (UPRIGHT, UPRIGHT, LYING, LYING, BACK), strict=True):
        if left[tuple(start)]:
            take(_grown(left, start, axes))
    while left.any():
        seed = np.array(np.unravel_index(left.argmax(), left.shape))
        take(max((_grown(left, seed, axes) for axes in (UPRIGHT, LYING)), key=lambda span: size(box(span)).prod()))
    return np.array(boards)
