"""Thins two sets of boxes to those that may meet one of the other set, in time that grows as their sum."""

from itertools import product

import numpy as np

from .boxes import bounds_of_boxes, overlapping, size
from .transforms import Array

CELLS = 50_000  # in all: summing more takes longer than the pairs that they would spare
MOST_ALONG = 256
FEW = 1000  # boxes: thinning fewer by cells takes longer than it saves
PAST = np.array([[0], [1]])  # a box of cells ends one past its last cell


def _meet(cells: Array, others: Array, shape: tuple[int, ...]) -> Array:
    """Which boxes of cells share one with any of the others."""
    axes = np.arange(len(shape))

    def corners(boxes: Array) -> list[tuple[int, Array]]:
        ends = product((0, 1), repeat=len(shape))
        return [((-1) ** sum(end), np.ravel_multi_index(tuple(boxes.T[axes, end]), shape)) for end in ends]

    def summed(table: Array) -> Array:
        for axis in axes:
            table = table.cumsum(axis)
        return table

    steps = sum(sign * np.bincount(corner, minlength=np.prod(shape)) for sign, corner in corners(others))
    taken = summed(np.reshape(steps, shape)) > 0
    before = summed(np.roll(taken, 1, tuple(axes))).ravel()  # the last layer, which comes round, is empty
    return np.asarray(sum(sign * before[corner] for sign, corner in corners(cells))) != 0


def meeting(first: Array, second: Array) -> tuple[Array, Array]:
    """The numbers of the boxes in each set that overlap one in the other, and of some that only come near."""
    outlines = np.array([bounds_of_boxes(first), bounds_of_boxes(second)])
    region = np.array([outlines[:, 0].max(axis=0), outlines[:, 1].min(axis=0)])
    kept = [np.flatnonzero(overlapping(*pair)) for pair in ((first, outlines[1]), (second, outlines[0]))]
    if sum(map(len, kept)) <= FEW or not (size(region) > 0).all():
        return kept[0], kept[1]
    counts = (size(region) * (CELLS / size(region).prod()) ** (1 / len(region.T))).clip(1, MOST_ALONG).astype(int)
    ours, theirs = (
        ((boxes[numbers] - region[0]) * (counts / size(region))).clip(0, counts - 1).astype(int) + PAST
        for boxes, numbers in zip((first, second), kept, strict=True)
    )
    shape = tuple(counts + 1)
    return kept[0][_meet(ours, theirs, shape)], kept[1][_meet(theirs, ours, shape)]
