"""Shadows: boxes, (n, 2, 3), that a closed part must stay out of if its whole motion is to be clear."""

import numpy as np

from .articulation import Array
from .kinds import SIDES
from .placement import Placement
from .soup import OUTWARD, Soup, bisect, boxes_of, overlapping, size
from .sweep import radial_range

SLACK = 0.98  # what was placed at exactly the clearance casts no shadow
BEHIND = -100.0


def _pieces(furniture: Soup, region: Array) -> Array:
    """The surface in a region, cut small enough that a box is a fair stand-in for each piece."""
    return bisect(furniture.inside(region), lambda extent: np.median(extent, axis=1) > 0.06)


def slide_shadows(furniture: Soup, box: Array, travel: float, clearance: float) -> Array:
    """What a box would meet in moving `travel` along z, drawn back to behind it."""
    region = box + OUTWARD * SLACK * clearance
    region[1, 2] += travel
    shadows = boxes_of(_pieces(furniture, region)) + OUTWARD * clearance
    shadows[:, 0, 2] = BEHIND
    return shadows


def swing_shadows(furniture: Soup, door: Placement, clearance: float) -> Array:
    """What a door would meet in a quarter turn, carried back along its arc into the closed door."""
    across, end = divmod(SIDES.index(door.hinge), 2)
    pivot, inward, thickness = door.joint.origin, 1 - 2 * end, size(door.box)[2]
    radius = np.hypot(size(door.box)[across], thickness) + SLACK * clearance
    region = door.box + OUTWARD * SLACK * clearance
    region[:, across] = np.sort(pivot[across] + inward * np.array([0, radius]))
    region[:, 2] = door.box[0, 2], pivot[2] + radius
    pieces = _pieces(furniture, region)
    nearest, farthest = radial_range((pieces - pivot)[:, :, [across, 2]])
    shadows = boxes_of(pieces)
    span = inward * np.column_stack([np.sqrt(np.maximum(nearest**2 - thickness**2, 0)), farthest])
    shadows[:, :, across] = np.sort(pivot[across] + span, axis=1)
    shadows[:, 0, 2] = BEHIND
    return shadows[nearest < radius] + OUTWARD * clearance


def retreats(box: Array, shadows: Array) -> Array:
    """How far each face of a box must move in to leave each shadow, (n, 2, 3). The front never gives way."""
    moves = np.stack([shadows[:, 1] - box[0], box[1] - shadows[:, 0]], axis=1)
    moves[:, 1, 2] = np.inf
    return moves


def intruding(box: Array, shadows: Array) -> Array:
    return shadows[overlapping(shadows, box - OUTWARD * 1e-6)]


def clear_of(box: Array, shadows: Array, worth: Array | None = None) -> Array:
    """Shrinks a box out of the shadows, worst first. Losing `worth` on one axis is as bad as on another."""
    box, worth = box.copy(), size(box) if worth is None else worth
    while len(shadows := intruding(box, shadows)) and (size(box)[:2] > 0).all():
        moves = retreats(box, shadows)
        costs = (moves / worth).reshape(len(shadows), 6)
        worst = costs.min(axis=1).argmax()
        end, axis = divmod(int(costs[worst].argmin()), 3)
        box[end, axis] += (1 - 2 * end) * moves[worst, end, axis]
    return box
