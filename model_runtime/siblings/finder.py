"""What the rest of the runtime asks about siblings."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..articulation import Array
from ..placement import Placement
from ..soup import Soup, size
from .fronts import Front, all_fronts, copy_front, find_fronts
from .grips import Grip, copy_grip, find_grips, likest
from .match import Match
from .pieces import Pieces


class Siblings:
    def __init__(self, furniture: Soup) -> None:
        self._furniture = furniture

    @cached_property
    def _pieces(self) -> Pieces:
        return Pieces(self._furniture)

    @cached_property
    def grips(self) -> list[Grip]:
        return find_grips(self._pieces)

    def grip_look(self) -> int | None:
        """A triangle of the nearest handle or knob."""
        nearest = min(self.grips, key=lambda grip: np.linalg.norm(grip.box.mean(axis=0)), default=None)
        return None if nearest is None else int(self._pieces.triangles_of(nearest.members)[0])

    def grip_size(self, placement: Placement) -> Array | None:
        """The length, width and projection of the grip that is most like a placement's."""
        grip = likest(self.grips, placement)
        return None if grip is None else np.array([*np.sort(size(grip.box)[:2])[::-1], size(grip.box)[2]])

    def all_fronts(self) -> list[Front]:
        return all_fronts(self._pieces, self.grips)

    def fronts(self, target: Array) -> list[Front]:
        return find_fronts(self._pieces, self.grips, target)

    def matches(self, placement: Placement, keep_box: bool) -> Iterator[Match]:
        """Ways to make the part from a sibling, the most faithful first."""
        if placement.kind.is_grip:
            match = copy_grip(self._pieces, self.grips, placement, keep_box)
        else:
            fronts = [] if placement.style == "round" else self.fronts(placement.box)
            match = copy_front(self._pieces, fronts, placement, keep_box)
        if match:
            yield match
            if match.body:
                yield replace(match, body=None)
