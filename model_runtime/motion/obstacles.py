"""Obstacles as boxes, (n, 2, 3), that a closed part must stay out of if its whole motion is to be clear."""

import numpy as np

from ..geometry.boxes import OUTWARD, boxes_of, overlapping, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..geometry.triangles import bisect
from ..model.kinds import SIDES
from ..model.placement import Placement
from .sweep import radial_range

SLACK = 0.98  # what was placed at exactly the clearance is no obstacle
BEHIND = -100.0  # metres: farther back than any furniture
PIECE = 0.06  # metres: a slanting triangle that is wider would get a box far larger than itself
TOUCHING = 1e-6  # metres: an obstacle that a box was just moved clear of still meets it by rounding


def _pieces(furniture: Surface, region: Array) -> Array:
    """The surface in a region, cut small enough that a box is a fair stand-in for each piece."""
    return bisect(furniture.inside(region), lambda extent: np.median(extent, axis=1) > PIECE)


def slide_obstacles(furniture: Surface, box: Array, travel: float, clearance: float) -> Array:
    """What a box would meet in moving `travel` along z, drawn back to behind it."""
    region = box + OUTWARD * SLACK * clearance
    region[1, 2] += travel
    obstacles = boxes_of(_pieces(furniture, region)) + OUTWARD * clearance
    obstacles[:, 0, 2] = BEHIND
    return obstacles


def swing_obstacles(furniture: Surface, door: Placement, clearance: float) -> Array:
    """What a door would meet in a quarter turn, carried back along its arc into the closed door."""
    across, end = divmod(SIDES.index(door.hinge), 2)
    pivot, inward, thickness = door.joint.origin, 1 - 2 * end, size(door.box)[2]
    radius = np.hypot(size(door.box)[across], thickness) + SLACK * clearance
    region = door.box + OUTWARD * SLACK * clearance
    region[:, across] = np.sort(pivot[across] + inward * np.array([0, radius]))
    region[:, 2] = door.box[0, 2], pivot[2] + radius
    pieces = _pieces(furniture, region)
    nearest, farthest = radial_range((pieces - pivot)[:, :, [across, 2]])
    obstacles = boxes_of(pieces)
    span = inward * np.column_stack([np.sqrt(np.maximum(nearest**2 - thickness**2, 0)), farthest])
    obstacles[:, :, across] = np.sort(pivot[across] + span, axis=1)
    obstacles[:, 0, 2] = BEHIND
    return obstacles[nearest < radius] + OUTWARD * clearance


def retreats(box: Array, obstacles: Array) -> Array:
    """How far each face of a box must move in to leave each obstacle, (n, 2, 3). The front never gives way."""
    moves = np.stack([obstacles[:, 1] - box[0], box[1] - obstacles[:, 0]], axis=1)
    moves[:, 1, 2] = np.inf
    return moves


def intruding(box: Array, obstacles: Array) -> Array:
    return obstacles[overlapping(obstacles, box - OUTWARD * TOUCHING)]


def clear_of(box: Array, obstacles: Array, worth: Array | None = None) -> Array:
    """Shrinks a box out of the obstacles, worst first. Losing `worth` on one axis is as bad as on another."""
    box, worth = box.copy(), size(box) if worth is None else worth
    while len(obstacles := intruding(box, obstacles)) and (size(box)[:2] > 0).all():
        moves = retreats(box, obstacles)
        costs = (moves / worth).reshape(len(obstacles), 6)
        worst = costs.min(axis=1).argmax()
        end, axis = divmod(int(costs[worst].argmin()), 3)
        box[end, axis] += (1 - 2 * end) * moves[worst, end, axis]
    return box
