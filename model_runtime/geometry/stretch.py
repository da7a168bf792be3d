"""Resizes a modelled part by lengthening only its plain spans, so that frames and mouldings keep their width."""

from collections.abc import Callable

import numpy as np
from manifold3d import Manifold

from .solids import arrays_of
from .transforms import Array

PLAIN_OF_WIDEST = 0.45  # a span without vertices is plain if it is this much of the widest: a panel, not a stile
PLAIN_OF_WHOLE = 0.1  # and this much of the part: a finely divided curve has no plain span
SHRINK_MARGIN = 1.1  # the plain spans must be longer than what is taken from them, or all spans shrink


def _stops(places: Array, low: float, high: float) -> tuple[Array, Array]:
    """Where the vertices lie along an axis, and where they go. The wide gaps between them take up the change."""
    places = np.unique(places)
    gaps, change = np.diff(places), high - low - np.ptp(places)
    give = np.where(gaps >= max(PLAIN_OF_WIDEST * gaps.max(), PLAIN_OF_WHOLE * np.ptp(places)), gaps, 0)
    if give.sum() <= max(-SHRINK_MARGIN * change, 0):
        give = gaps
    return places, low + np.r_[0, (gaps + change * give / give.sum()).cumsum()]


def stretching(solid: Manifold, box: Array) -> Callable[[Array], Array]:
    """The function that moves points of the solid so that it fills `box`."""
    vertices = arrays_of(solid)[0]
    stops = [_stops(vertices[:, axis], *box[:, axis]) for axis in range(3)]
    return lambda points: np.stack([np.interp(points[..., axis], *stops[axis]) for axis in range(3)], axis=-1)


def stretched(solid: Manifold, box: Array) -> Manifold:
    return solid.warp_batch(stretching(solid, box))
