"""Tells a drawer's box from its front, and joins it to another."""

import numpy as np
from manifold3d import Manifold

from ..geometry.boxes import size
from ..geometry.solids import arrays_of, box_of, tidied
from ..geometry.surface import Surface
from ..model.placement import Placement

TENON = np.array([0, 0, 0.001])  # the box runs this far into the front, so that the two unite


def plate_back(drawer: Manifold) -> float:
    """The z at which a drawer's front plate ends and its box, if it has one, begins."""
    (vertices, faces), box = arrays_of(drawer), box_of(drawer)
    spots = box[0] + size(box) * np.array([[x, y, 0] for x in (0.3, 0.5, 0.7) for y in (0.4, 0.6)])
    spots[:, 2] = max(box[1, 2] - 0.07, box[:, 2].mean()) if size(box)[2] > 0.05 else box[0, 2] - 0.01
    return float(np.median(spots[:, 2] + Surface(vertices[faces]).cast(spots, np.array([0.0, 0.0, 1.0]))[0]))


def with_front(drawer: Manifold, front: Manifold, placement: Placement) -> Manifold:
    """The drawer with this front in place of whatever it had."""
    joint = placement.box[0, 2]
    box = drawer.trim_by_plane((0, 0, -1), 1e-6 - joint)
    return tidied(front + box.warp_batch(lambda points: points + (points[:, 2:] > joint - 1e-4) * TENON))
