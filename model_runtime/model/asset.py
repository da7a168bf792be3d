"""An articulated object as a tree of meshes and joints: what the generator, the rig and the exporters share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from ..geometry.transforms import Array, transform
from .joint import Joint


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
