"""Resizes a modelled part by its plain stretches alone, so that frames and mouldings keep their width."""

from collections.abc import Callable

import numpy as np
from manifold3d import Manifold

from .solids import arrays_of
from .transforms import Array


def _stops(places: Array, low: float, high: float) -> tuple[Array, Array]:
    """Where the vertices lie along an axis, and where they go. The wide gaps between them take up the change."""
    places = np.unique(places)
    gaps, change = np.diff(places), high - low - np.ptp(places)
    give = np.where(gaps >= max(0.45 * gaps.max(), 0.1 * np.ptp(places)), gaps, 0)
    if give.sum() <= max(-1.1 * change, 0):
        give = gaps
    return places, low + np.r_[0, (gaps + change * give / give.sum()).cumsum()]


def stretching(solid: Manifold, box: Array) -> Callable[[Array], Array]:
    vertices = arrays_of(solid)[0]
    stops = [_stops(vertices[:, axis], *box[:, axis]) for axis in range(3)]
    return lambda points: np.stack([np.interp(points[..., axis], *stops[axis]) for axis in range(3)], axis=-1)


def stretched(solid: Manifold, box: Array) -> Manifold:
    return solid.warp_batch(stretching(solid, box))
