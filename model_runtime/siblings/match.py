"""A sibling, ready to be stretched to a fitted placement."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from manifold3d import Manifold

from ..articulation import Array
from ..drawers import with_front
from ..placement import Placement
from ..solids import tidied
from ..soup import size
from ..walls import thickened
from .stretch import Copy

LOW_SIDED = 0.035  # a box that ends this far below its front's top keeps its height behind a taller front


@dataclass(frozen=True)
class Match:
    placement: Placement
    face: Copy  # a grip, a door or a drawer's front
    room: Array | None = None  # what the sibling drawer's box takes up, if it has one
    body: Copy | None = None

    def _body_box(self, front: Array, pocket: Array) -> Array:
        """As deep as the sibling's box and as far within the front, but inside the pocket."""
        if self.room is None:
            return pocket
        box: Array = front + self.room - self.face.box
        box[:, 2] = front[0, 2] - np.array([self.face.box[0, 2] - self.room[0, 2], 0])
        if self.face.box[1, 1] - self.room[1, 1] > LOW_SIDED:
            box[1, 1] = min(box[0, 1] + size(self.room)[1], front[1, 1] - LOW_SIDED)
        box = np.clip(box, *pocket)
        return np.where(size(box) < 0.4 * size(pocket), pocket, box)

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
