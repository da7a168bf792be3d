"""The warped grid that a part's signed distance lives on: its nodes crowd where walls and mouldings are."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import size
from ..geometry.transforms import Array
from ..model.placement import Placement

NODES = 48
FIRST, LAST = 1.5, 45.5  # the cells at which the part's box begins and ends
TRUNCATION = 2.0  # signed distances, in cells, stop growing here


@dataclass(frozen=True)
class Ruler:
    """A piecewise linear map between metres and cells. Cell -c reads the same node as c, which mirrors a shape."""

    metres: Array
    cells: Array

    def to_cells(self, metres: Array) -> Array:
        return np.interp(metres, self.metres, self.cells)

    def to_metres(self, cells: Array) -> Array:
        return np.interp(cells, self.cells, self.metres)

    @property
    def nodes(self) -> Array:
        """Every whole cell number on the ruler."""
        return np.arange(self.cells[0], self.cells[-1] + 1)


Lattice = tuple[Ruler, Ruler, Ruler]


def _ruler(*knots: tuple[float, float]) -> Ruler:
    """A ruler through (metres, cells) knots, with a margin beyond the first and the last."""
    metres, cells = np.array(knots).T
    pitch = np.diff(metres) / np.diff(cells)
    return Ruler(
        np.r_[metres[0] - FIRST * pitch[0], metres, metres[-1] + FIRST * pitch[-1]],
        np.r_[cells[0] - FIRST, cells, cells[-1] + FIRST],
    )


def _even(low: float, high: float) -> Ruler:
    return _ruler((low, FIRST), (high, LAST))


def groove_span(placement: Placement) -> tuple[float, float]:
    """The heights between which a drawer's sides can have a groove."""
    assert placement.pocket is not None
    if placement.runner:
        return placement.runner.low, placement.runner.high
    middle, half = placement.pocket[:, 1].mean(), min(0.009, 0.1 * size(placement.pocket)[1])
    return middle - half, middle + half


def _drawer(placement: Placement) -> Lattice:
    assert placement.pocket is not None
    (x0, y0, z0), (x1, y1, z1) = placement.box
    (left, bottom, back), (right, top, _) = placement.pocket
    side, floor, end = np.minimum([0.032, 0.02, 0.024], size(placement.pocket) * [0.3, 0.24, 0.3])
    low, high = groove_span(placement)
    return (
        _ruler((x0, FIRST), (left, 4.5), (left + side, 17.5), (right - side, 29.5), (right, 42.5), (x1, LAST)),
        _ruler((y0, FIRST), (bottom, 4.5), (bottom + floor, 13.5), (low, 22.5), (high, 26.5), (top, 42.5), (y1, LAST)),
        _ruler((back, FIRST), (back + end, 12.5), (z0 - end, 24.5), (z0, 35.5), (z1, LAST)),
    )


def _door(placement: Placement) -> Lattice:
    def framed(low: float, high: float) -> Ruler:
        band = min(0.128, 0.33 * (high - low))
        return _ruler((low, FIRST), (low + band, 17.5), (high - band, 29.5), (high, LAST))

    x, y, z = placement.box.T
    return framed(*x), framed(*y), _even(*z)


def _handle(placement: Placement) -> Lattice:
    (low, high), y, z = placement.box.T
    band = min(2 * size(placement.box)[2], 0.35 * (high - low))
    return _ruler((low, -LAST), (low + band, -13.5), (high - band, 13.5), (high, LAST)), _even(*y), _even(*z)


def _plain(placement: Placement) -> Lattice:
    x, y, z = placement.box.T
    return _even(*x), _even(*y), _even(*z)


def lattice_for(placement: Placement) -> Lattice:
    """The three rulers of a part, in the frame that its shape is made in."""
    return {"drawer": _drawer, "door": _door, "handle": _handle}.get(placement.kind.name, _plain)(placement.lying)
