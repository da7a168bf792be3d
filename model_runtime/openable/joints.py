"""How each front opens, going by its shape, its grips and its neighbours."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import shared, size
from ..geometry.transforms import Array
from ..model.kinds import SIDES, Side
from ..model.proposed import OpeningKind
from .grips import Grip
from .layout import TALLEST_DRAWER, knuckles, pulls
from .pictures import Picture

# Metres.
ADJOINS = 0.05  # the widest rail or gap between neighbours
LOWEST_FLAP = 0.27
OVERLAP, PASSES = 0.008, 0.001  # sliding doors overlap by this much, and run this far into each other's track at most

OFF_CENTRE = 0.3  # of half the front: a grip nearer the middle says nothing about a hinge
AT_EDGE = 0.45  # of half the front
MAIN_DOOR = 0.45  # of the furniture's height: an oven's door, however small the oven
UPRIGHT = 0.8  # height over width, from which a front is no drawer
ALIGNED = 0.8  # of an edge, which a neighbour shares


@dataclass(frozen=True, eq=False)
class Front:
    """What is known of a front before its joint is."""

    box: Array  # its plate
    grips: tuple[Grip, ...]
    has_box: bool  # the artist modelled a drawer behind it


def _neighbour(front: Front, others: list[Front], side: Side) -> Front | None:
    axis, end = divmod(SIDES.index(side), 2)
    for other in others:
        longer = max(size(front.box)[1 - axis], size(other.box)[1 - axis])
        aligned = shared(front.box, other.box)[1 - axis] > ALIGNED * longer
        if other is not front and aligned and abs(other.box[1 - end, axis] - front.box[end, axis]) < 2 * ADJOINS:
            return other
    return None


def _slides_to(front: Front, others: list[Front]) -> Side | None:
    """Towards a neighbour that it overlaps and can pass."""
    for side in SIDES[:2]:
        if other := _neighbour(front, others, side):
            across, _, through = shared(front.box, other.box)
            if across > OVERLAP and through <= PASSES:
                return side
    return None


def _unmarked_hinge(front: Front, others: list[Front], picture: Picture) -> Side:
    """With no grip to go by: leaves pair off from the left, and a door alone hinges on the furniture's nearer end."""
    before, leaf = 0, front
    while before < len(others) and (leaf := _neighbour(leaf, others, "left")):  # type: ignore[assignment]
        before += 1
    if before or _neighbour(front, others, "right"):
        return SIDES[before % 2]
    off_centre = front.box[:, 0].mean() - picture.bounds[:, 0].mean()
    is_safe = bool(front.grips) and abs(off_centre) < ADJOINS / 2  # most safes hinge on the right
    return "right" if is_safe or off_centre > ADJOINS / 2 else "left"


def _is_flap(front: Front, others: list[Front], picture: Picture) -> bool:
    """Whether a front with its grip along the top drops open. Deep drawers have drawers or doors right above them."""
    width, height, _ = size(front.box)
    if height > MAIN_DOOR * size(picture.bounds)[1] and not _neighbour(front, others, "top"):
        below = _neighbour(front, others, "bottom")
        return not below or size(below.box)[1] < ALIGNED * height
    above = [
        o for o in others if shared(front.box, o.box)[0] > width / 3 and abs(o.box[0, 1] - front.box[1, 1]) < ADJOINS
    ]
    below = _neighbour(front, others, "bottom")
    stacked = above or (below and size(below.box)[1] > ALIGNED * height and height < TALLEST_DRAWER)
    return height > LOWEST_FLAP and height > width / 2 and not stacked


def motion_of(front: Front, others: list[Front], picture: Picture) -> tuple[OpeningKind, Side]:
    """The kind, and the hinged edge or the way that it slides. `others` are the fronts of its side."""
    rectangle, (width, height, _) = front.box[:, :2], size(front.box)
    held = pulls(rectangle, list(front.grips), picture.pitch)
    held = [grip for grip in held if grip.is_like(held[0], picture.pitch)]
    place = (
        (np.mean([grip.middle for grip in held], axis=0) - rectangle.mean(axis=0)) / size(rectangle) * 2
        if held
        else np.zeros(2)
    )
    if picture.facing[2] > 0:
        axis = int(np.abs(place).argmax()) if np.abs(place).max() > OFF_CENTRE else int(width >= height)
        return "lid", SIDES[2 * axis + int(place[axis] < OFF_CENTRE)]
    if front.has_box and abs(place[0]) < AT_EDGE:
        return "drawer", "left"
    if side := _slides_to(front, others):
        return "sliding door", side
    for end in range(2):
        if knuckles(rectangle, list(front.grips), end, picture.pitch) and place[0] * (2 * end - 1) < OFF_CENTRE:
            return "door", SIDES[end]
    if abs(place[0]) > OFF_CENTRE and (height > width / 3):
        return "door", SIDES[int(place[0] < 0)]
    is_bar = bool(held) and held[0].runs_along(0)
    if place[1] < -AT_EDGE and height > LOWEST_FLAP / 2:
        return "door", "top"
    if place[1] > AT_EDGE and _is_flap(front, others, picture):
        return "door", "bottom"
    stacked = _neighbour(front, others, "top") or _neighbour(front, others, "bottom")
    is_main = height > MAIN_DOOR * size(picture.bounds)[1] and len(others) <= 2 and not stacked and not is_bar
    if (is_bar and (place[1] > AT_EDGE or height < TALLEST_DRAWER)) or (
        height < TALLEST_DRAWER and not is_main and (stacked or height < UPRIGHT * width)
    ):
        return "drawer", "left"
    if is_bar:
        return "door", "bottom"
    return "door", _unmarked_hinge(front, others, picture)
