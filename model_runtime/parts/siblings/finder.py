"""What the rest of the runtime asks about siblings."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...analysis.fronts import Front, all_fronts, find_fronts
from ...analysis.grips import Grip, find_grips
from ...geometry.boxes import size
from ...geometry.components import Pieces
from ...geometry.surface import Surface
from ...geometry.transforms import Array
from ...geometry.view import View
from ...model.opening import Opening
from ...model.placement import Placement
from .copy_front import copy_fronts
from .copy_grip import copy_grips, likest
from .match import Match


class Siblings:
    """The fronts and grips that the furniture already has, seen in a slot's frame."""

    def __init__(self, furniture: Surface) -> None:
        self._furniture = furniture

    @cached_property
    def _pieces(self) -> Pieces:
        furniture = self._furniture
        return furniture.pieces() if isinstance(furniture, View) else Pieces(furniture, unweld=True)

    @cached_property
    def grips(self) -> list[Grip]:
        return find_grips(self._pieces)

    def triangles_of(self, sibling: Front | Grip) -> Array:
        return self._pieces.triangles_of(sibling.members)

    def grip_size(self, placement: Placement) -> Array | None:
        """The length, width and projection of the grip that is most like a placement's."""
        box = self.likest_box(placement)
        return None if box is None else np.array([*np.sort(size(box)[:2])[::-1], size(box)[2]])

    def likest_box(self, placement: Placement) -> Array | None:
        """That of the grip or the front that is most like a placement's."""
        alike = likest(self._pieces, self.grips, placement) if placement.kind.is_grip else self.fronts(placement.box)
        return alike[0].box if alike else None

    def all_fronts(self) -> list[Front]:
        return all_fronts(self._pieces, self.grips)

    def fronts(self, target: Array) -> list[Front]:
        return find_fronts(self._pieces, self.grips, target)

    def matches(self, placement: Placement, keep_box: bool, opening: Opening | None) -> Iterator[Match]:
        """Ways to make the part from a sibling, the most faithful first."""
        if placement.kind.is_grip:
            yield from copy_grips(self._pieces, self.grips, placement, keep_box)
        elif placement.style != "round":
            yield from copy_fronts(self._pieces, self.fronts(placement.box), placement, keep_box, opening)
