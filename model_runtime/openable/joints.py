"""How each front opens, going by the ranker's word, its grips and its neighbours."""

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.boxes import OUTWARD, overlapping, shared, size
from ..geometry.transforms import Array, transform
from ..model.kinds import SIDES, Side
from ..model.proposed import OpeningKind, ProposedPart
from .layout import TALLEST_DRAWER, knuckles
from .pictures import Picture
from .plates import Plate
from .ranker import MOTIONS
from .signs import ADJOINS

# Metres.
LOWEST_FLAP = 0.27
PLINTH, TALL = 0.17, 1.4
OVERLAP, PASSES = 0.008, 0.001  # sliding doors overlap by this much, and run this far into each other's track at most
TRACKS = (0.012, 0.07)  # between the faces of two sliding doors
TRACK = 0.025  # the least height of the rail between two rows of sliding doors
RACK = 0.4  # behind a front, in which shelves are looked for

MIDDLE = np.linspace(0.27, 0.76, 12)  # of a room, each way
WIRES = 0.1  # of the rays through a room, which even a wire rack stops
OFF_CENTRE = 0.3  # of half the front: a grip nearer the middle says nothing about a hinge
AT_EDGE = 0.45  # of half the front
MAIN_DOOR = 0.45  # of the furniture's height: an oven's door, however small the oven
OVEN_BAR = 0.6  # of its door's width
UPRIGHT = 0.8  # height over width, from which a front is no drawer
ALIGNED = 0.8  # of an edge, which a neighbour shares
CUSTOM = 2.5  # what the joiner's rules add to a motion's logit: the ranker overrules them only when it is sure
DRAWER, SIDE_DOOR, BOTTOM_FLAP, TOP_FLAP = range(len(MOTIONS))


@dataclass(frozen=True, eq=False)
class Front:
    """What is known of a front before its joint is."""

    plate: Plate
    box: Array  # as it was taken
    has_box: bool  # the artist modelled a drawer behind it

    def grip_place(self, pitch: float) -> Array:
        """Where it is held, from -1 to 1 across and up."""
        pulls, rectangle = self.plate.pulls, self.box[:, :2]
        middles = [grip.middle for grip in pulls if grip.is_like(pulls[0], pitch)] or [rectangle.mean(axis=0)]
        return (np.mean(middles, axis=0) - rectangle.mean(axis=0)) / size(rectangle) * 2


def _neighbour(front: Front, others: list[Front], side: Side) -> Front | None:
    axis, end = divmod(SIDES.index(side), 2)
    for other in others:
        longer = max(size(front.box)[1 - axis], size(other.box)[1 - axis])
        aligned = shared(front.box, other.box)[1 - axis] > ALIGNED * longer
        if other is not front and aligned and abs(other.box[1 - end, axis] - front.box[end, axis]) < 2 * ADJOINS:
            return other
    return None


def _slides_to(front: Front, others: list[Front], pitch: float) -> Side | None:
    """Towards a neighbour that it overlaps, as far as can be seen, and can pass."""
    for end, side in enumerate(SIDES[:2]):
        if other := _neighbour(front, others, side):
            across, _, through = shared(front.box, other.box)
            meets = (other.box[1 - end, 0] - front.box[end, 0]) * (2 * end - 1) < pitch
            is_staggered = meets and TRACKS[0] < abs(front.box[1, 2] - other.box[1, 2]) < TRACKS[1]
            if through <= PASSES and (across > OVERLAP or is_staggered):
                return side
    return None


def _hinge(front: Front, others: list[Front], picture: Picture) -> Side:
    """A door hinges at its knuckles, or away from its grip, or away from its twin or the controls beside it."""
    across = front.grip_place(picture.pitch)[0]
    for end in range(2):
        if knuckles(front.box[:, :2], list(front.plate.grips), end, picture.pitch) and across * (2 * end - 1) < AT_EDGE:
            return SIDES[end]
    if abs(across) > OFF_CENTRE / 2 and (front.plate.is_gripped or (abs(across) > 1 - OFF_CENTRE)):
        return SIDES[int(across < 0)]
    before, leaf = 0, _neighbour(front, others, "left")
    while leaf and before < len(others):
        before, leaf = before + 1, _neighbour(leaf, others, "left")
    if before or _neighbour(front, others, "right"):
        return SIDES[before % 2]
    off_centre = front.box[:, 0].mean() - picture.bounds[:, 0].mean()
    if abs(off_centre) > ADJOINS / 2:
        return SIDES[int(off_centre > 0)]
    # Washers hinge on the left; safes, and fridges with no handle, mostly on the right.
    is_right = front.plate.is_gripped or size(front.box)[2] > ADJOINS * UPRIGHT
    return "right" if is_right and not front.plate.is_round else "left"


def _pulled_at_top(front: Front, others: list[Front], picture: Picture) -> list[int]:
    """How a front with its grip along the top may open. One of a stack may be a deep drawer or a second oven."""
    width, height, _ = size(front.box)
    below = _neighbour(front, others, "bottom")
    has_twin_below = below is not None and size(below.box)[1] > ALIGNED * height
    if height > MAIN_DOOR * size(picture.bounds)[1] and not _neighbour(front, others, "top") and not has_twin_below:
        return [BOTTOM_FLAP]
    if height < max(LOWEST_FLAP, width / 2):
        return []
    above = [
        o for o in others if shared(front.box, o.box)[0] > width / 3 and abs(o.box[0, 1] - front.box[1, 1]) < ADJOINS
    ]
    if not above and not (has_twin_below and height < TALLEST_DRAWER):
        return [BOTTOM_FLAP]
    could_be_oven = front.plate.pulls[0].length > OVEN_BAR * width and all(size(o.box)[1] > LOWEST_FLAP for o in above)
    return [BOTTOM_FLAP, DRAWER] if could_be_oven else []


def _has_shelf(front: Front, picture: Picture) -> bool:
    """Whether the artist put a shelf or a rack half way up behind it, where a drawer would run."""
    (left, bottom, back), (width, height, _) = front.box[0], size(front.box)
    x, z = np.meshgrid(left + MIDDLE * width, back - MIDDLE * min(RACK, back - picture.bounds[0, 2]))
    origins = np.column_stack([x.ravel(), np.full(x.size, bottom + MIDDLE[0] * height), z.ravel()])
    return height > LOWEST_FLAP and (picture.cast(origins, np.eye(3)[1])[0] < np.ptp(MIDDLE) * height).mean() > WIRES


def _is_freezer(front: Front, others: list[Front], picture: Picture) -> bool:
    """Whether it is at the foot of something tall with other fronts above. No oven is put there."""
    is_lowest = front.box[0, 1] < picture.bounds[0, 1] + PLINTH
    return is_lowest and size(picture.bounds)[1] > TALL and any(o.box[0, 1] > front.box[:, 1].mean() for o in others)


def _customary(front: Front, others: list[Front], picture: Picture) -> list[int]:
    """The motions that a joiner would read from its shape and its grip."""
    (width, height, _), place, pulls = size(front.box), front.grip_place(picture.pitch), front.plate.pulls
    if abs(place[0]) > OFF_CENTRE and height > width / (3 if height > LOWEST_FLAP else 2):
        return [SIDE_DOOR]
    if place[1] < -AT_EDGE and height > LOWEST_FLAP / 2:
        return [TOP_FLAP]
    if place[1] > AT_EDGE and (motions := _pulled_at_top(front, others, picture)):
        return motions
    is_bar = bool(pulls) and pulls[0].runs_along(0)
    stacked = _neighbour(front, others, "top") or _neighbour(front, others, "bottom")
    is_main = height > MAIN_DOOR * size(picture.bounds)[1] and len(others) <= 2 and not stacked and not is_bar
    is_low = height < TALLEST_DRAWER
    if (is_bar and (place[1] > AT_EDGE or is_low)) or (
        is_low and not is_main and (stacked or height < UPRIGHT * width)
    ):
        return [DRAWER]
    return [BOTTOM_FLAP if is_bar else SIDE_DOOR]


def _lid_hinge(front: Front, picture: Picture, latch: Array | None) -> Side:
    """Away from its grip or the latch below it, or else along the far one of its long edges."""
    (width, height, _), place = size(front.box), front.grip_place(picture.pitch)
    if np.abs(place).max() < OFF_CENTRE and latch is not None:
        place = (transform(np.linalg.inv(picture.frame), latch) - front.box.mean(axis=0))[:2] / [width, height] * 2
    axis = int(np.abs(place).argmax()) if np.abs(place).max() > OFF_CENTRE else int(width >= height)
    return SIDES[2 * axis + int(place[axis] < OFF_CENTRE)]


def motion_of(front: Front, others: list[Front], picture: Picture, latch: Array | None) -> tuple[OpeningKind, Side]:
    """The kind, and the hinged edge or the way that it slides. `others` are the fronts of its side."""
    if picture.facing[2] > 0:
        return "lid", _lid_hinge(front, picture, latch)
    if front.plate.is_round:
        return "door", _hinge(front, others, picture)
    if front.has_box and abs(front.grip_place(picture.pitch)[0]) < AT_EDGE:
        return "drawer", "left"
    logits = front.plate.motions.copy()
    logits[_customary(front, others, picture)] += CUSTOM
    if _has_shelf(front, picture):
        logits[DRAWER] = -np.inf
    motion = int(logits.argmax())
    if motion == BOTTOM_FLAP and _is_freezer(front, others, picture):
        motion = DRAWER
    if (side := _slides_to(front, others, picture.pitch)) and (motion != DRAWER or not front.plate.pulls):
        return "sliding door", side
    if motion == DRAWER:
        return "drawer", "left"
    return "door", _hinge(front, others, picture) if motion == SIDE_DOOR else SIDES[motion]


def whole_leaves(parts: list[ProposedPart]) -> list[ProposedPart]:
    """Panels that slide the same way, one right above the other, are one door: no track has room between them."""
    leaves: list[ProposedPart] = []
    for part in parts:
        for number, leaf in enumerate(leaves):
            is_alike = part.kind == leaf.kind == "sliding door" and part.side == leaf.side and part.frame is leaf.frame
            if is_alike and overlapping(part.box + OUTWARD * [-ADJOINS, TRACK, 0], leaf.box):
                leaves[number] = replace(leaf.merged(part), cut=True)
                break
        else:
            leaves.append(part)
    return leaves
