"""What a user asks for. Lengths and points are in the scene's frame: metres, Z up."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from ..geometry.transforms import Array
from .fixing import Fixing
from .kinds import DoorType, KindName, Side
from .mesh import Mesh

MOST_SHARING = 24  # fronts in one opening: a plan chest has fewer
Vector = tuple[float, float, float]
Detail = Literal["low", "medium", "high"]


@dataclass(frozen=True)
class Mark:
    point: Vector
    normal: Vector  # out of the furniture


@dataclass(frozen=True, eq=False)
class Source:
    """A handle, knob or front that the user chose to have copied."""

    mesh: Mesh
    around: Array  # the triangles that it stands among, which show which way it faces; with none, it faces -Y


@dataclass(frozen=True)
class Request:
    kind: KindName
    mark: Mark | None = None
    seed: int = 0
    clearance: float | None = None  # per side; by default what suits the furniture's size
    hinge: Side | None = None
    knob: Literal["pull", "dial"] | None = None
    style: str | None = None
    mount: Literal["inset", "overlay"] | None = None
    box: tuple[Vector, Vector] | None = None  # two opposite corners of the front or the grip, in place of a proposal
    grip: Literal["auto", "handle", "knob", "none"] | None = None  # what a new drawer or door brings with it
    fixing: Fixing | None = None  # a grip's real hardware; by default, what the mesh shows at the mark
    scale: float | None = None  # of the furniture, against full size; by default, judged from its mesh
    door: DoorType | None = None  # by default, hinged
    count: int = 1  # of equal fronts that share the opening: drawers one above another, or doors side by side
    size: Vector = (0.0, 0.0, 0.0)  # width, height and depth, as typed; 0 leaves one open
    source: Source | None = None
    match_siblings: bool = True
    guidance: bool = True
    fit: bool = True
    detail: Detail | None = None  # how finely curves are divided; by default medium, or high for real hardware

    def shifted(self, way: Array) -> Self:
        """The same request at another place."""
        mark = self.mark and Mark(tuple((way + self.mark.point).tolist()), self.mark.normal)
        box: Any = self.box and tuple(tuple((way + corner).tolist()) for corner in self.box)
        return replace(self, mark=mark, box=box)


@dataclass(frozen=True)
class Wish:
    """A whole object, from a prompt or from the path of a picture."""

    prompt: str = ""
    image: str = ""
    size: Vector = (0.0, 0.0, 0.0)  # width, depth and height, without grips; 0 leaves one open
    seed: int = 0
    variety: float = 1.0
    encoders: str = ""  # a folder that holds them
    allow_download: bool = False
