"""Joins a drawer's box to a front that was made apart from it."""

import numpy as np
from manifold3d import Manifold

from .placement import Placement
from .solids import tidied

TENON = np.array([0, 0, 0.001])  # the box runs this far into the front, so that the two unite


def with_front(drawer: Manifold, front: Manifold, placement: Placement) -> Manifold:
    """The drawer with this front in place of whatever it had."""
    joint = placement.box[0, 2]
    box = drawer.trim_by_plane((0, 0, -1), 1e-6 - joint)
    return tidied(front + box.warp_batch(lambda points: points + (points[:, 2:] > joint - 1e-4) * TENON))
