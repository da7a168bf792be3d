"""Finds where a drawer's front ends and its box begins, and gives a box another front."""

import numpy as np
from manifold3d import Manifold

from ..geometry.boxes import size
from ..geometry.solids import arrays_of, box_of, tidied
from ..geometry.surface import RAY_START, Surface
from ..geometry.transforms import OUT
from ..model.placement import Placement

TENON = np.array([0, 0, 0.001])  # the box runs this far into the front, so that the two unite
THICKEST_PLATE = 0.07  # metres: a ray that starts this far behind the face starts inside the box
SHALLOWEST_DRAWER = 0.05  # anything shallower is a bare front
SHAVING = 1e-6  # is cut off the box as well, so that no skin of its old front stays on it
ON_CUT = 1e-4


def plate_back(drawer: Manifold) -> float:
    """The z at which a drawer's front plate ends and its box, if it has one, begins."""
    (vertices, faces), box = arrays_of(drawer), box_of(drawer)
    spots = box[0] + size(box) * np.array([[x, y, 0] for x in (0.3, 0.5, 0.7) for y in (0.4, 0.6)])
    has_box = size(box)[2] > SHALLOWEST_DRAWER
    spots[:, 2] = max(box[1, 2] - THICKEST_PLATE, box[:, 2].mean()) if has_box else box[0, 2] - RAY_START
    return float(np.median(spots[:, 2] + Surface(vertices[faces]).cast(spots, OUT)[0]))


def box_behind(drawer: Manifold, placement: Placement) -> Manifold:
    """The drawer without its front."""
    joint = placement.box[0, 2]
    box = drawer.trim_by_plane((0, 0, -1), SHAVING - joint)
    return box.warp_batch(lambda points: points + (points[:, 2:] > joint - ON_CUT) * TENON)


def with_front(drawer: Manifold, front: Manifold, placement: Placement) -> Manifold:
    """The drawer with this front in place of whatever it had."""
    return tidied(front + box_behind(drawer, placement))
