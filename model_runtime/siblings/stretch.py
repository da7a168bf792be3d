"""Resizes a modelled part by its plain stretches alone, so that frames and mouldings keep their width."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from manifold3d import Manifold

from ..articulation import Array, transform
from ..solids import arrays_of, box_of


def _stops(places: Array, low: float, high: float) -> tuple[Array, Array]:
    """Where the vertices lie along an axis, and where they go. The wide gaps between them take up the change."""
    places = np.unique(places)
    gaps, change = np.diff(places), high - low - np.ptp(places)
    give = np.where(gaps >= max(0.45 * gaps.max(), 0.1 * np.ptp(places)), gaps, 0)
    if give.sum() <= max(-1.1 * change, 0):
        give = gaps
    return places, low + np.r_[0, (gaps + change * give / give.sum()).cumsum()]


def _carrier(solid: Manifold, box: Array) -> Callable[[Array], Array]:
    vertices = arrays_of(solid)[0]
    stops = [_stops(vertices[:, axis], *box[:, axis]) for axis in range(3)]
    return lambda points: np.stack([np.interp(points[..., axis], *stops[axis]) for axis in range(3)], axis=-1)


def stretched(solid: Manifold, box: Array) -> Manifold:
    return solid.warp_batch(_carrier(solid, box))


@dataclass(frozen=True)
class Copy:
    """A sibling's solid, with the triangles it was made from, which move with it and lend it their materials."""

    solid: Manifold
    triangles: Array
    numbers: Array  # of those triangles in the furniture

    @property
    def box(self) -> Array:
        return box_of(self.solid)

    def moved(self, matrix: Array) -> Self:
        return replace(
            self, solid=self.solid.transform(np.array(matrix[:3])), triangles=transform(matrix, self.triangles)
        )

    def mirrored(self) -> Self:
        return self.moved(np.diag([-1.0, 1, 1, 1]))

    def stretched(self, box: Array) -> Self:
        carry = _carrier(self.solid, box)
        return replace(self, solid=self.solid.warp_batch(carry), triangles=carry(self.triangles))
