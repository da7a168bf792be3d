"""An articulated object as a tree of meshes and joints: what the generator, the rig and the exporters share."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def transform(matrix: Array, points: Array) -> Array:
    """Applies a 4x4 matrix to points of any shape (..., 3)."""
    moved = points.reshape(-1, 3) @ matrix[:3, :3].T
    moved += matrix[:3, 3]
    return moved.reshape(points.shape)


def cross(a: Array, b: Array) -> Array:
    """As np.cross, which spends most of its time on preparing for other cases."""
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def indexed(triangles: Array) -> tuple[Array, Array]:
    """A soup as vertices and faces, with identical corners shared."""
    vertices, faces = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    return vertices, faces.reshape(-1, 3)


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
        """The same joint after a rotation, translation and uniform scale."""
        axis = matrix[:3, :3] @ self.axis
        scale = float(np.linalg.norm(axis))
        limit = self.limit * scale if self.type == "slide" else self.limit
        return replace(self, origin=transform(matrix, self.origin), axis=axis / scale, limit=limit)

    def as_json(self) -> dict[str, Any]:
        return {"type": self.type, "origin": self.origin.tolist(), "axis": self.axis.tolist(), "range": [0, self.limit]}


@dataclass(frozen=True)
class Part:
    """A closed part. `parent` is another part's name, or None for the furniture's body."""

    name: str
    kind: str
    style: str
    vertices: Array
    faces: Array
    joint: Joint
    parent: str | None = None
    faults: tuple[str, ...] = ()
    made: Literal["generated", "sibling", "imported"] = "generated"
    joint_name: str | None = None  # as an imported URDF had it

    @property
    def triangles(self) -> Array:
        return self.vertices[self.faces]

    @property
    def complaint(self) -> str:
        return f"The {self.kind} {' and '.join(self.faults)}. Try another seed, mark, hinge side or clearance."

    @property
    def summary(self) -> str:
        how = "copied from a sibling" if self.made == "sibling" else f"generated ({self.style})"
        motion = f", turns {np.degrees(self.joint.limit):.0f}°" if self.joint.type == "hinge" else ""
        return f"{self.kind.title()} {how}{motion}."

    def moved(self, matrix: Array) -> Self:
        return replace(self, vertices=transform(matrix, self.vertices), joint=self.joint.moved(matrix))

    def as_json(self) -> dict[str, Any]:
        """Everything but the mesh."""
        labels = {"name": self.name, "kind": self.kind, "style": self.style, "made": self.made, "parent": self.parent}
        return labels | {"joint": self.joint.as_json(), "faults": list(self.faults)}


def fixed_joint() -> Joint:
    return Joint("fixed", np.zeros(3), np.array([0.0, 0.0, 1.0]))


def descendants(part: Part, parts: Iterable[Part]) -> list[Part]:
    parts = list(parts)
    return [one for child in parts if child.parent == part.name for one in (child, *descendants(child, parts))]


def posed(part: Part, parts: Sequence[Part], share: float) -> Array:
    """The matrix that moves a part when it, and all that carries it, is open by that share."""
    parent = next((other for other in parts if other.name == part.parent), None)
    return (posed(parent, parts, share) if parent else np.eye(4)) @ part.joint.pose(share * part.joint.limit)


def on_body(parts: Sequence[Part]) -> list[Part]:
    """All but the first, which is their body, as parts of furniture: what hangs from it has no parent."""
    return [replace(part, parent=None) if part.parent == parts[0].name else part for part in parts[1:]]


def unique_name(name: str, taken: Container[str]) -> str:
    return next(new for number in count(1) if (new := name if number == 1 else f"{name}-{number}") not in taken)


def file_stem(name: str) -> str:
    """A name with nothing left in it that a path or a file system could take for more than text."""
    return re.sub(r"[^\w-]+", "_", name.lower(), flags=re.ASCII)[:60].strip("_") or "part"
