"""A sibling, ready to be stretched to a fitted placement."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from manifold3d import Manifold

from ...analysis.pocket import BACK_ROOM
from ...geometry.boxes import size
from ...geometry.components import Pieces
from ...geometry.repair import solidify
from ...geometry.solids import box_of, tidied
from ...geometry.stretch import stretching
from ...geometry.thickness import thickened
from ...geometry.transforms import OUT, Array, transform
from ...model.mesh import Mesh
from ...model.placement import Placement
from ..drawer_front import with_front

SAME_SIZE = 0.004  # metres, or two clearances: so small a change is spread evenly, and the mesh can be shared
LOW_SIDED = 0.035  # a box that ends this far below its front's top keeps its height behind a taller front
LEAST_FILL = 0.4  # of the pocket, along each axis: a smaller box is not worth keeping the size of


@dataclass(frozen=True)
class Copy:
    """A sibling's solid, and how it has been moved, so that the sibling's own polygons can follow."""

    solid: Manifold
    numbers: Array  # of its triangles in the furniture
    matrix: Array = field(default_factory=lambda: np.eye(4))
    stretch: Callable[[Array], Array] | None = None  # comes after the matrix
    unstretched: Array | None = None  # its box before that
    original: Mesh | None = None  # its polygons, if they are not the furniture's
    found_in: Array | None = None  # from the frame that `matrix` starts in to the scene, if that is another slot's

    @classmethod
    def of(cls, pieces: Pieces, members: Array) -> Self | None:
        """A copy of these pieces of the furniture, if they make one solid."""
        solid, numbers = solidify(pieces, members), pieces.triangles_of(members)
        return solid and cls(solid, numbers)

    @property
    def box(self) -> Array:
        return box_of(self.solid)

    def moved(self, matrix: Array) -> Self:
        return replace(self, solid=self.solid.transform(np.array(matrix[:3])), matrix=matrix @ self.matrix)

    def mirrored(self) -> Self:
        return self.moved(np.diag([-1.0, 1, 1, 1]))

    def stretched(self, box: Array) -> Self:
        if np.allclose(size(box), size(self.box), rtol=0, atol=SAME_SIZE):
            matrix = np.diag([*size(box) / size(self.box), 1])
            matrix[:3, 3] = box[0] - transform(matrix, self.box[0])
            return self.moved(matrix)
        carry = stretching(self.solid, box)
        return replace(self, solid=self.solid.warp_batch(carry), stretch=carry, unstretched=self.box)


@dataclass(frozen=True)
class Match:
    placement: Placement
    face: Copy  # a grip, a door or a drawer's front
    room: Array | None = None  # what the sibling drawer's box takes up, if it has one
    body: Copy | None = None

    def _body_box(self, front: Array, pocket: Array) -> Array:
        """Where the drawer's box goes: placed behind `front` as the sibling's is, but inside the pocket."""
        if self.room is None:
            return pocket
        box: Array = front + self.room - self.face.box
        box[:, 2] = front[0, 2] - np.array([self.face.box[0, 2] - self.room[0, 2], 0])
        if self.face.box[1, 1] - self.room[1, 1] > LOW_SIDED:
            box[1, 1] = min(box[0, 1] + size(self.room)[1], front[1, 1] - LOW_SIDED)
        box = np.clip(box, pocket[0] - OUT * size(pocket) * BACK_ROOM, pocket[1])  # it may use the room at the back
        return np.where(size(box) < LEAST_FILL * size(pocket), pocket, box)

    def solid(self, placement: Placement, make_drawer: Callable[[Placement], Manifold]) -> tuple[Manifold, list[Copy]]:
        """One solid, and the copies that went into it. A sibling that is only a front gets a generated box."""
        face = self.face.stretched(placement.box)
        if placement.pocket is None:
            return tidied(thickened(face.solid)), [face]
        box = self._body_box(placement.box, placement.pocket)
        if self.body:
            body = self.body.stretched(box)
            return with_front(thickened(body.solid), thickened(face.solid), placement), [face, body]
        if self.room is not None and not placement.runner:
            placement = replace(placement, pocket=box, style="plain")
        return with_front(make_drawer(placement), thickened(face.solid), placement), [face]
