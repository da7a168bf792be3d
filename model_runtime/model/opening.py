"""The hole that a drawer or door must close."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..geometry.transforms import Array

WIDEST_GAP = 0.005  # metres around a front that are a gap by design, and not the hole left bare
LEAST_CLOSED = 0.9  # of the hole; notches for hinges and rounded corners take the rest


@dataclass(frozen=True, eq=False)
class Opening:
    """In a slot's frame: x across, y up, z out of the furniture."""

    outline: Array  # (2, 2), the x and y of its walls; infinite on a side where nothing bounds it
    rim: float  # the z of the edges around it: what lies farther back stands in the hole
    depth: float  # from the rim to the back; infinite if there is none
    is_walled: bool  # both sides run back from the rim, as a carcass's do and a table's legs do not
    has_shelves: bool  # boards stand in it, set back from the rim
    room: Array  # as `outline`, out to the middle of each board that it shares with another opening; else infinite
    walls: tuple[int, ...]  # a triangle of each of its sides

    @property
    def size(self) -> Array:
        return self.outline[1] - self.outline[0]

    def within(self, box: Array) -> Self:
        """As much of it as lies behind a box."""
        return replace(self, outline=np.clip(self.outline, *box[:, :2]))

    def to_close(self, front: Array) -> Array:
        """The outline inside its gaps. On a side with no wall, it ends where the box `front` does."""
        outline = np.where(np.isfinite(self.outline), self.outline, front[:, :2])
        return np.sort(outline + np.array([[WIDEST_GAP], [-WIDEST_GAP]]), axis=0)
