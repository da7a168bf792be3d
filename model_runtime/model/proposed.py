"""What Make Openable proposes, for the artist to correct before anything is built."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from ..errors import PartError
from ..geometry.boxes import bounds, corners_of, size
from ..geometry.transforms import Array, transform
from .joint import Joint
from .kinds import SIDES, Side
from .mesh import Mesh
from .placement import WIDEST_TURN

OpeningKind = Literal["drawer", "door", "sliding door", "lid"]
OPENING_KINDS: tuple[OpeningKind, ...] = ("drawer", "door", "sliding door", "lid")
USUAL_PULL = 0.3  # metres: shown for a drawer until its box is built
SLIDE = 0.85  # of a sliding door's width, which leaves its grip in reach
SAME_FACING = 0.999  # the cosine between two fronts that look the same way


@dataclass(frozen=True, eq=False)
class ProposedPart:
    """A front that could open. Change `kind`, `side` or `limit` with dataclasses.replace. A flap is a door."""

    kind: OpeningKind
    side: Side  # the hinged edge, or the way that a sliding door goes; a drawer ignores it
    frame: Array  # 4x4 into the scene's frame, from x across, y up and z out, in metres at full size
    outline: Array  # (corners, 2), convex and anticlockwise
    back: float  # the z of the plate's back
    face: float  # the z of its face, without grips
    polygons: Array  # the numbers of the body's polygons that it takes, grips included
    grips: tuple[Array, ...] = ()  # the numbers of each grip's polygons
    cut: bool = False  # it is no loose piece, so it also takes what lies within its outline of any other polygon
    limit: float | None = None  # radians, or metres in the scene; by default as far as suits it
    pivot: float = 0.0  # how far before its face a hinge's line is; building moves it if the door would stick

    @property
    def facing(self) -> Array:
        return self.frame[:3, 2] / np.linalg.norm(self.frame[:3, 2])

    @property
    def box(self) -> Array:
        """The plate, in `frame`."""
        return np.column_stack([bounds(self.outline), [self.back, self.face]])

    @property
    def local_joint(self) -> Joint:
        """In `frame`, with the usual limit."""
        across, end = divmod(SIDES.index(self.side), 2)
        origin, out = np.array([*self.box.mean(axis=0)[:2], self.face]), np.array([0.0, 0.0, 1.0])
        towards = np.eye(3)[across] * (2 * end - 1)
        if self.kind == "drawer":
            return Joint("slide", origin, out, USUAL_PULL)
        if self.kind == "sliding door":
            return Joint("slide", origin, towards, SLIDE * size(self.box)[across])
        # About its front edge, a door stays within its own outline on the hinge side for a whole quarter turn.
        origin[[across, 2]] = self.box[end, across], self.face + self.pivot
        is_flap = self.kind == "door" and across == 1
        return Joint("hinge", origin, np.cross(out, towards), np.pi / 2 if is_flap else WIDEST_TURN)

    @property
    def joint(self) -> Joint:
        """The motion asked for, in the scene's frame. Building may shorten it."""
        joint = self.local_joint.moved(self.frame)
        return joint if self.limit is None else replace(joint, limit=self.limit)

    def merged(self, other: Self) -> Self:
        """One part in place of two, which moves as this one does."""
        if self.facing @ other.facing < SAME_FACING:
            raise PartError("These parts face different ways, so they cannot be merged.")
        box = bounds(np.array([self.box, transform(np.linalg.inv(self.frame) @ other.frame, other.box)]))
        return replace(
            self,
            outline=corners_of(box),
            back=box[0, 2],
            face=box[1, 2],
            polygons=np.union1d(self.polygons, other.polygons),
            grips=(*self.grips, *other.grips),
            cut=self.cut or other.cut,
        )

    def split(self, mesh: Mesh, axis: int, share: float = 0.5) -> tuple[Self, Self]:
        """Two parts, side by side (axis 0) or one above the other (1). `mesh` is the body's. Leaves hinge apart."""
        at = self.box[0, axis] + share * size(self.box)[axis]
        along = transform(np.linalg.inv(self.frame), mesh.vertices)[mesh.corners, axis]
        starts = mesh.sizes.cumsum() - mesh.sizes
        within = np.maximum.reduceat(along, starts) <= at, np.minimum.reduceat(along, starts) > at
        halves = []
        for end, inside in enumerate(within):
            box = self.box
            box[1 - end, axis] = at
            halves.append(
                replace(
                    self,
                    side=SIDES[end] if axis == 0 and self.kind == "door" else self.side,
                    outline=corners_of(box),
                    polygons=self.polygons[inside[self.polygons]],
                    grips=tuple(grip for grip in self.grips if inside[grip].all()),
                    cut=True,
                )
            )
        return halves[0], halves[1]
