"""A whole object as a tree of parts: what every reader gives, every feature changes and every writer takes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from ..geometry.transforms import Array
from .joint import Joint, fixed_joint
from .mesh import Mesh, joined
from .original import Original
from .placement import Placement
from .simulation_settings import SimulationSettings

BODY = "body"


@dataclass(frozen=True, eq=False)
class Part:
    """A part as it stands when closed, in the scene's frame."""

    name: str
    kind: str
    style: str
    mesh: Mesh
    joint: Joint = field(default_factory=fixed_joint)
    parent: str | None = None  # the part that carries it; none for a body, or before it is added to an asset
    faults: tuple[str, ...] = ()
    made: Literal["generated", "sibling", "imported", "cut"] = "generated"
    joint_name: str | None = None  # as an imported URDF had it
    placement: Placement | None = None  # what PhysPart made it to fill
    frame: Array = field(default_factory=lambda: np.eye(4))  # from the placement's frame to the scene's
    solid: Mesh | None = None  # a copy as one watertight piece, which the polygons of its twin need not be
    original: Original | None = None  # what its URDF said of it

    @property
    def vertices(self) -> Array:
        return self.mesh.vertices

    @property
    def faces(self) -> Array:
        return self.mesh.faces

    @property
    def triangles(self) -> Array:
        return self.mesh.triangles

    @property
    def as_solid(self) -> Self:
        """For a PLY, a print or a mass."""
        return replace(self, mesh=self.solid, solid=None) if self.solid else self

    @property
    def all_triangles(self) -> Array:
        """Of its mesh and its solid: neither may collide."""
        return np.concatenate([self.triangles, self.solid.triangles]) if self.solid else self.triangles

    @property
    def complaint(self) -> str:
        advice = "Correct it in Blender" if self.made == "cut" else "Try another seed, mark, hinge side or clearance"
        return f"The {self.kind} {' and '.join(self.faults)}. {advice}."

    @property
    def summary(self) -> str:
        how = "copied from a sibling" if self.made == "sibling" else f"generated ({self.style})"
        motion = f", turns {np.degrees(self.joint.limit):.0f}°" if self.joint.type == "hinge" else ""
        return f"{self.kind.title()} {how}{motion}."

    def moved(self, matrix: Array) -> Self:
        """After a rotation, translation and uniform scale."""
        mesh, solid = self.mesh.moved(matrix), self.solid and self.solid.moved(matrix)
        joint, original = self.joint.moved(matrix), self.original and self.original.moved(matrix)
        return replace(self, mesh=mesh, solid=solid, joint=joint, frame=matrix @ self.frame, original=original)

    def up_to(self, limit: float) -> Self:
        """With its motion ending there, unless it already ends sooner."""
        return replace(self, joint=replace(self.joint, limit=min(limit, self.joint.limit)))

    def as_json(self) -> dict[str, Any]:
        """Everything that a result lists but its files."""
        labels = {"name": self.name, "kind": self.kind, "style": self.style, "made": self.made, "parent": self.parent}
        return labels | {"joint": self.joint.as_json(), "faults": list(self.faults)}


@dataclass(frozen=True, eq=False)
class Asset:
    """In metres with Z up. The body comes first, each parent comes before its children, and no two share a name."""

    parts: tuple[Part, ...]
    notes: tuple[str, ...] = ()  # sentences about whatever was assumed, ignored, left out or changed on the way
    sources: tuple[Path, ...] = ()  # every file that its reader opened, or looked for and did not find
    simulation: SimulationSettings = field(default_factory=SimulationSettings)

    @classmethod
    def of_mesh(cls, mesh: Mesh, name: str = BODY) -> Self:
        """Furniture with no parts yet."""
        return cls((Part(name, BODY, "", mesh, made="imported"),))

    @property
    def body(self) -> Part:
        return self.parts[0]

    @cached_property
    def by_name(self) -> dict[str, Part]:
        return {part.name: part for part in self.parts}

    @cached_property
    def mesh(self) -> Mesh:
        """All its parts as one, closed."""
        return joined(part.mesh for part in self.parts)

    def family(self, part: Part) -> list[Part]:
        """The part, and then all that it carries."""
        return [part, *descendants(part, self.parts)]

    def poses(self, share: float) -> dict[str, Array]:
        """The matrix that moves each part when all are open by that share."""
        poses: dict[str, Array] = {}
        for part in self.parts:
            own = part.joint.pose(share * part.joint.limit)
            poses[part.name] = own if part.parent is None else poses[part.parent] @ own
        return poses

    def with_parts(self, parts: Iterable[Part]) -> Self:
        """Each part takes the place of the one of its name, or is added. One with no parent hangs from the body."""
        body = self.body.name
        changed = {p.name: replace(p, parent=body) if p.parent is None and p.name != body else p for p in parts}
        return replace(self, parts=tuple((self.by_name | changed).values()))

    def without_extra_maps(self) -> Self:
        return self.with_parts(replace(part, mesh=part.mesh.without_extra_maps()) for part in self.parts)

    def with_notes(self, *notes: str) -> Self:
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))

    def moved(self, matrix: Array) -> Self:
        return replace(self, parts=tuple(part.moved(matrix) for part in self.parts))


def triangles_of(parts: Iterable[Part]) -> Array:
    return np.concatenate([np.zeros((0, 3, 3)), *(part.all_triangles for part in parts)])


def descendants(part: Part, parts: Iterable[Part]) -> list[Part]:
    """All that a part carries, from parts that come after their parents."""
    family = {part.name: part}
    for other in parts:
        if other.parent in family:
            family[other.name] = other
    return list(family.values())[1:]
