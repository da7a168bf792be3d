"""What the rest of the runtime asks about siblings."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from manifold3d import Manifold

from ..articulation import Array
from ..placement import Placement
from ..solids import tidied
from ..soup import Soup
from .fronts import Front, box_for_body, copy_front, find_fronts
from .grips import Grip, copy_grip, find_grips
from .pieces import Pieces
from .stretch import Copy

TENON = np.array([[0, 0, 0], [0, 0, 0.001]])  # a box runs this far into its front, so that the two unite


@dataclass(frozen=True)
class Match:
    placement: Placement
    face: Copy  # a grip, a door or a drawer's front
    body: Copy | None = None

    def copies(self, placement: Placement) -> list[Copy]:
        """The sibling's solids, stretched to a fitted placement."""
        face = self.face.stretched(placement.box)
        return [face, self.body.stretched(box_for_body(self.body, self.face, placement) + TENON)] if self.body else [face]


def joined(copies: list[Copy], generated: Manifold | None, placement: Placement) -> Manifold:
    """One solid of what was copied and what was generated. A copied front takes only a generated drawer's box."""
    if not copies:
        return generated
    solid = copies[0].solid
    if generated:
        return tidied(solid + generated.trim_by_plane((0, 0, -1), 1e-6 - placement.box[0, 2]).translate(tuple(TENON[1])))
    return tidied(solid + copies[1].solid) if copies[1:] else solid


class Siblings:
    def __init__(self, furniture: Soup) -> None:
        self._furniture = furniture

    @cached_property
    def _pieces(self) -> Pieces:
        return Pieces(self._furniture)

    @cached_property
    def grips(self) -> list[Grip]:
        return find_grips(self._pieces)

    def fronts(self, target: Array) -> list[Front]:
        return find_fronts(self._pieces, self.grips, target)

    def matches(self, placement: Placement, keep_box: bool) -> Iterator[Match]:
        """Ways to make the part from a sibling, the most faithful first."""
        if placement.kind.is_grip:
            if grip := copy_grip(self._pieces, self.grips, placement, keep_box):
                yield Match(*grip)
        elif placement.style != "round" and (front := copy_front(self._pieces, self.fronts(placement.box), placement, keep_box)):
            yield Match(*front)
            if front[2]:
                yield Match(*front[:2])
