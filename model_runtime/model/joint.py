"""How a part moves."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from ..geometry.transforms import Array, cross, transform


@dataclass(frozen=True)
class Joint:
    """Closed at 0. Moving along or about `axis` by up to `limit` (metres or radians) opens the part."""

    type: Literal["slide", "hinge", "fixed"]
    origin: Array
    axis: Array
    limit: float = 0.0

    def pose(self, amount: float | Array) -> Array:
        """The 4x4 matrix that moves the closed part by `amount`, or a stack of them for many amounts."""
        matrix, amount = np.tile(np.eye(4), (*np.shape(amount), 1, 1)), np.asarray(amount)[..., None]
        if self.type == "slide":
            matrix[..., :3, 3] = self.axis * amount
        elif self.type == "hinge":
            turn, amount = cross(np.eye(3), self.axis), amount[..., None]
            matrix[..., :3, :3] += np.sin(amount) * turn + (1 - np.cos(amount)) * (turn @ turn)
            matrix[..., :3, 3] = self.origin - matrix[..., :3, :3] @ self.origin
        return matrix

    def moved(self, matrix: Array) -> Self:
        """The same joint after a rotation, translation, uniform scale or mirroring, which reverses a turn."""
        axis = matrix[:3, :3] @ self.axis * (np.sign(np.linalg.det(matrix)) if self.type == "hinge" else 1)
        scale = float(np.linalg.norm(axis))
        limit = self.limit * scale if self.type == "slide" else self.limit
        return replace(self, origin=transform(matrix, self.origin), axis=axis / scale, limit=limit)

    def as_json(self) -> dict[str, Any]:
        return {"type": self.type, "origin": self.origin.tolist(), "axis": self.axis.tolist(), "range": [0, self.limit]}


def fixed_joint() -> Joint:
    return Joint("fixed", np.zeros(3), np.array([0.0, 0.0, 1.0]))
