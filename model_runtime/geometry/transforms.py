"""4x4 matrices, and applying them to points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
OUT = np.array([0.0, 0.0, 1.0])  # out of the furniture, in a slot's frame
STEEP = 0.9  # a unit vector with more z than this is too near the vertical to take "across" from it


def transform(matrix: Array, points: Array) -> Array:
    """Applies a 4x4 matrix to points of any shape (..., 3)."""
    moved = points.reshape(-1, 3) @ matrix[:3, :3].T
    moved += matrix[:3, 3]
    return moved.reshape(points.shape)


def cross(a: Array, b: Array) -> Array:
    """The cross product of (..., 3) arrays. It is faster than np.cross, which first handles other shapes."""
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def frame_facing(out: Array, origin: Array, across: Array | None = None) -> Array:
    """The matrix of a frame at `origin` whose z is `out`. Its x is `across`, which by default is level."""
    across = np.cross([0, 0, 1] if abs(out[2]) < STEEP else [0, 1, 0], out) if across is None else across
    across = across / np.linalg.norm(across)
    frame = np.eye(4)
    frame[:3] = np.column_stack([across, np.cross(out, across), out, origin])
    return frame
