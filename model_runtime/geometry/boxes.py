"""Axis-aligned boxes, each a (2, 3) array of its lowest and its highest corner."""

from functools import reduce

import numpy as np

from .transforms import Array

OUTWARD = np.array([[-1.0], [1.0]])  # box + OUTWARD * margin grows a box
BOX_CORNERS = np.array([[x, y, z] for z in (0, 1) for y in (0, 1) for x in (0, 1)])
BOX_QUADS = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])
BOX_FACES = BOX_QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
SAME_END = np.eye(2)[:, None]
CACHED = 8192  # triangles that the processor's cache holds


def size(box: Array) -> Array:
    return box[1] - box[0]


def bounds(points: Array) -> Array:
    columns = points.reshape(-1, points.shape[-1]).T  # numpy reduces a long axis far faster than many short rows
    return np.array([[column.min() for column in columns], [column.max() for column in columns]])


def corners_of(box: Array) -> Array:
    """The four corners of a box seen along z, anticlockwise, (4, 2)."""
    return box[[[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]]


def boxes_of(triangles: Array) -> Array:
    """Each triangle's box, (n, 2, 3). Each of its six numbers lies in a run of memory, which is quick to search."""
    boxes = np.empty((triangles.shape[-1], 2, len(triangles)))
    for start in range(0, len(triangles), CACHED):
        (a, b, c), (low, high) = triangles[start : start + CACHED].transpose(1, 2, 0), boxes.transpose(1, 0, 2)
        np.minimum(np.minimum(a, b, order="C"), c, out=low[:, start : start + CACHED])
        np.maximum(np.maximum(a, b, order="C"), c, out=high[:, start : start + CACHED])
    return boxes.T


def bounds_of_boxes(boxes: Array) -> Array:
    low, high = boxes.T.transpose(1, 0, 2)
    return np.array([low.min(axis=1), high.max(axis=1)])


def carried(matrix: Array, boxes: Array) -> Array:
    """The boxes around boxes, (..., 2, 3), after a 4x4 matrix. They are exact if it turns by right angles."""
    linear = matrix[:3, None, :3, None]
    moved = (linear * np.where(linear > 0, SAME_END, 1 - SAME_END)).reshape(6, 6) @ boxes.T.reshape(6, -1)
    moved += np.repeat(matrix[:3, 3], 2)[:, None]
    return moved.reshape(boxes.T.shape).T


def overlapping(boxes: Array, box: Array) -> Array:
    """Which of the boxes reach into `box`."""
    axes = (
        (boxes[..., 0, axis] < box[..., 1, axis]) & (boxes[..., 1, axis] > box[..., 0, axis])
        for axis in range(box.shape[-1])
    )
    return reduce(np.logical_and, axes)


def shared(a: Array, b: Array) -> Array:
    """The length of two boxes' overlap along each axis."""
    return np.maximum(np.minimum(a[1], b[1]) - np.maximum(a[0], b[0]), 0)
