"""Where a handle or knob is missing: old screw holes, a front without one, a gap in a row and symmetry all vote."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from ..analysis.fronts import OFF_CENTRE, Front
from ..analysis.grips import HANDLE_PROUD, Grip
from ..analysis.mountings import OFF_SQUARE, screw_holes
from ..geometry.boxes import OUTWARD, overlapping, shared, size
from ..geometry.surface import RAY_START, Surface
from ..geometry.transforms import Array
from ..model.fixing import CENTRES, MM
from ..model.kinds import DOOR, DRAWER, HANDLE, KNOB, Kind, Side
from ..model.placement import Placement
from ..parts.kinds.door import WIDEST_LEAF
from ..parts.kinds.drawer import Drawer
from .grip_layout import floor_under, grip_spots, is_side_hung

# What each clue counts for. A place with less than ENOUGH is left to the pose model.
HOLES, TWIN_FRONT, GAP_IN_ROW, OTHER_HALF, SYMMETRY, BARE_FRONT, ROW_GOES_ON = 10.0, 3.0, 2.5, 1.5, 1.5, 1.3, 1.05
ENOUGH = 1.0
UNLIKELY_FRONT = 0.3  # what is left of a bare front's vote if it is a strip, or stands off the others' level
PER_METRE_OFF = 0.3  # from the pose model's place: it decides between clues that are equally good

ALIGNED = 0.015  # metres: edges and grips that were meant to line up do so to within this
SAME_LEVEL = 0.02
PAIRED = 0.08  # two doors with no more than this between them are a pair
UPRIGHT = 0.7  # heights per width: a taller front, over a drawer's tallest, is a door
STRIP = 0.2  # heights per width: a lower front with no twin is a plinth or a rail
LOWEST_OVEN = 0.2  # a lower front near dials is their panel, or a drawer
LOWEST_DOOR = 0.3
CONTROLS = 0.13  # the tallest control panel
WHOLE_FACE = 0.75  # of the furniture's height: a front that takes more is no drawer
FITTING = 0.2  # of the longest handle: a shorter one is a dispenser's lever or the like
MOST_CLUES = 24  # grips, or holes: rows are sought among all their pairs


class Vote(NamedTuple):
    spot: Array  # x and y, and the level at which a surface is expected
    weight: float


def _foot(grip: Grip) -> Array:
    return np.array([*grip.box.mean(axis=0)[:2], grip.box[0, 2]])


def _by_holes(kind: Kind, furniture: Surface) -> Iterator[Vote]:
    """A handle left two holes, level or plumb, and a knob left one with no other near it."""
    centres = [hole.centre for hole in screw_holes(furniture)]
    if len(centres) > MOST_CLUES:
        return
    reach, paired = np.array(CENTRES) * MM, set[int]()
    for (one, a), (other, b) in sorted(
        combinations(enumerate(centres), 2), key=lambda pair: np.ptp([at for _, at in pair], axis=0).sum()
    ):
        across, along = np.sort(np.abs(a - b)[:2])
        if reach[0] <= along <= reach[1] and across < OFF_SQUARE * along and paired.isdisjoint((one, other)):
            paired |= {one, other}
            yield from [Vote((a + b) / 2, HOLES)] if kind is HANDLE else []
    if kind is KNOB:
        yield from (Vote(at, BARE_FRONT if one in paired else HOLES) for one, at in enumerate(centres))


def _side(front: Front, grip: Grip) -> float:
    """How far a grip is to the right of a front's middle."""
    return float(_foot(grip)[0] - front.box[:, 0].mean())


def kind_of(front: Front) -> Kind:
    width, height, _ = size(front.box)
    return DOOR if height > min(max(Drawer.tallest, UPRIGHT * width), width / UPRIGHT) else DRAWER


def _opens_towards(front: Front, fronts: list[Front], otherwise: float) -> float:
    """The x that a door opens towards: the other of its pair, or the grip of a door over or under it."""
    x, towards = front.box[:, 0].mean(), None
    for other in (other for other in fronts if other is not front):
        in_column, in_row = np.abs(other.box - front.box)[:, :2].max(axis=0) < ALIGNED
        there = other.box[:, 0].mean()
        if in_row and abs(there - x) < (size(front.box) + size(other.box))[0] / 2 + PAIRED:
            if any(_side(other, grip) * (x - there) > 0 for grip in other.grips):
                return there
            towards = there if towards is None and not other.grips else towards
        elif in_column and len(other.grips) == 1 and abs(_side(other, other.grips[0])) > OFF_CENTRE:
            towards = _foot(other.grips[0])[0]
    return otherwise if towards is None else towards


def _is_under_controls(front: Front, fronts: list[Front]) -> bool:
    """Whether a bare strip runs along its top, as an oven's or a dishwasher's panel does."""
    return any(
        not other.grips
        and size(other.box)[1] < CONTROLS
        and np.abs(other.box - front.box)[:, 0].max() < ALIGNED
        and abs(other.box[0, 1] - front.box[1, 1]) < 2 * ALIGNED
        for other in fronts
    )


def _as_placement(front: Front, fronts: list[Front], dials: Array, proposed: Array, whole: Array) -> Placement:
    """How a front opens. Under dials it is an oven's flap, as it is beside several; beside one, a microwave's door.

    Otherwise it opens as a front of its own size does, or as a side-hung door of its width does.
    """
    (width, height, _), x, middle = size(front.box), front.box[:, 0].mean(), whole[:, 0].mean()
    beside = dials[(dials[:, 1] > front.box[0, 1]) & (dials[:, 1] < front.box[1, 1])]
    if height > LOWEST_OVEN and (len(dials) or _is_under_controls(front, fronts)):
        hinge: Side = "bottom" if len(beside) != 1 else "left" if beside[0, 0] > x else "right"
        return Placement(DOOR, "", front.box, hinge=hinge)
    kind = DOOR if height > WHOLE_FACE * size(whole)[1] else kind_of(front)
    as_wide = [one for one in fronts if one is not front and one.grips and abs(size(one.box)[0] - width) < ALIGNED]
    if twin := next((other for other in as_wide if abs(size(other.box)[1] - height) < ALIGNED), None):
        kind = DOOR if is_side_hung(twin) else DRAWER
    elif height > LOWEST_DOOR and as_wide and all(map(is_side_hung, as_wide)):
        kind = DOOR
    towards = _opens_towards(front, fronts, proposed[0] if abs(x - middle) < ALIGNED else middle)
    return Placement(kind, "", front.box, hinge="left" if towards >= x else "right")


def _takes_another(front: Front) -> bool:
    """Whether it is bare, or a drawer, or a pair of doors that were drawn as one."""
    return all(
        (abs(_side(front, grip)) < PAIRED and size(front.box)[0] > WIDEST_LEAF)
        or (kind_of(front) is DRAWER and not grip.upright)
        for grip in front.grips
    )


def in_view(fronts: list[Front], furniture: Surface) -> list[Front]:
    """Without back panels and the like, and without a face that only holds other fronts."""
    middles = np.array([front.box.mean(axis=0) for front in fronts]).reshape(-1, 3)
    heights = furniture.heights(middles[:, 0], middles[:, 1], furniture.bounds[1, 2] + RAY_START)
    seen = [front for front, height in zip(fronts, heights, strict=True) if height - front.box[1, 2] < HANDLE_PROUD[1]]
    areas = [size(front.box)[:2].prod() for front in seen]
    return [
        front
        for front, own in zip(seen, areas, strict=True)
        if sum(
            shared(front.box, other.box)[:2].prod() > area / 2
            for other, area in zip(seen, areas, strict=True)
            if area < own
        )
        < 2
    ]


def _by_fronts(kind: Kind, fronts: list[Front], dials: Array, proposed: Array, furniture: Surface) -> Iterator[Vote]:
    """A front should have the grips that its likest neighbour has, and a drawer should have them evenly."""
    gripped = [front for front in fronts if any(grip.kind is kind for grip in front.grips)]
    level = np.median([front.box[1, 2] for front in gripped or fronts[:1]] or 0)
    for front in fronts:
        width, height, _ = size(front.box)
        placement = _as_placement(front, fronts, dials, proposed, furniture.bounds)
        others = sorted(
            (other for other in gripped if other is not front),
            key=lambda other: (
                np.abs(size(other.box) - size(front.box))[:2].sum()
                - ALIGNED * (shared(other.box, front.box)[:2] > 0).sum()
                - ALIGNED * len(other.grips)
            ),
        )
        has_twin = bool(others) and (np.abs(size(others[0].box) - size(front.box))[:2] < ALIGNED).all()
        if not front.grips or (has_twin and len(others[0].grips) > len(front.grips)):
            is_strip = height < STRIP * width and not has_twin
            doubt = UNLIKELY_FRONT if is_strip or abs(front.box[1, 2] - level) > SAME_LEVEL else 1
            weight = doubt * (TWIN_FRONT if has_twin else BARE_FRONT) + min(width, height) / 10
            for x, y in grip_spots(placement, others, floor_under(front.box, furniture))[1]:
                z = furniture.heights(x, y, front.box[1, 2] + RAY_START).clip(*front.box[:, 2])  # it may be bowed
                yield Vote(np.array([x, y, z]), weight)
        if len(front.grips) == 1 and front.grips[0].kind is kind and _takes_another(front):
            x, y, z = _foot(front.grips[0])
            yield Vote(np.array([front.box[:, 0].sum() - x, y, z]), OTHER_HALF)


def image_of(box: Array, furniture: Surface) -> Array:
    """A box as it is mirrored in the furniture's middle."""
    return np.column_stack([furniture.bounds[:, 0].sum() - box[::-1, 0], box[:, 1:]])


def _host(spot: Array, fronts: list[Front]) -> Front | None:
    return next((front for front in fronts if overlapping(front.box[:, :2], np.array([spot[:2], spot[:2]]))), None)


def _by_symmetry(grips: list[Grip], fronts: list[Front], furniture: Surface) -> Iterator[Vote]:
    """A grip has a mirror image where its front has one, or where neither is on a front."""
    for foot in map(_foot, grips[:MOST_CLUES]):
        image = np.array([furniture.bounds[:, 0].sum() - foot[0], *foot[1:]])
        own, other = _host(foot, fronts), _host(image, fronts)
        if not (own or other):
            yield Vote(image, SYMMETRY)
        elif (
            own and other and np.abs(image_of(own.box, furniture) - other.box).max() < ALIGNED and _takes_another(other)
        ):
            yield Vote(image, SYMMETRY + TWIN_FRONT * (not other.grips))


def _by_rows(grips: list[Grip]) -> Iterator[Vote]:
    """The grips of a row or a column are evenly spaced."""
    feet = np.array([_foot(grip) for grip in grips[:MOST_CLUES]]).reshape(-1, 3)
    for along, foot in ((along, foot) for along in range(2) for foot in feet):
        row = feet[np.abs(feet - foot)[:, 1 - along] < ALIGNED]
        row = row[row[:, along].argsort()]
        steps = np.diff(row[:, along])
        for one, other in permutations(range(len(row)), 2):
            if abs(one - other) == 1 and (row[one] == foot).all():
                is_double = (np.abs(2 * steps - steps[min(one, other)]) < 2 * ALIGNED).any()
                yield Vote((row[one] + row[other]) / 2, (GAP_IN_ROW if is_double else ROW_GOES_ON * (not along)) / 2)
                yield Vote(2 * row[one] - row[other], ROW_GOES_ON)


def missing_grip(
    kind: Kind, furniture: Surface, fronts: list[Front], grips: list[Grip], proposed: Array
) -> Array | None:
    """The point of the surface that has the most votes and no grip yet; None if the clues are too few."""
    longest = max((size(grip.box)[:2].max() for grip in grips if grip.kind is HANDLE), default=0)
    pulls = [grip for grip in grips if grip.kind is KNOB or size(grip.box)[:2].max() > FITTING * longest]
    fronts = in_view([replace(one, grips=[grip for grip in one.grips if grip in pulls]) for one in fronts], furniture)
    loose = [_foot(grip) for grip in grips if grip.kind is KNOB and not _host(_foot(grip), fronts)]
    like = [grip for grip in pulls if grip.kind is kind]
    votes = [
        *_by_holes(kind, furniture),
        *_by_fronts(kind, fronts, np.reshape(loose if kind is HANDLE else [], (-1, 3)), proposed, furniture),
        *_by_symmetry(like, fronts, furniture),
        *_by_rows(like),
    ]
    if not votes:
        return None
    spots, weights = np.array([vote.spot for vote in votes]), np.array([vote.weight for vote in votes])
    boxes = np.array([grip.box[:, :2] for grip in grips]).reshape(-1, 2, 2)
    is_free = [not overlapping(boxes, spot[:2] + OUTWARD * ALIGNED).any() for spot in spots]
    around = spots[:, None, :2] + ALIGNED * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    levels = np.median(furniture.heights(around[..., 0], around[..., 1], furniture.bounds[1, 2] + RAY_START), axis=1)
    weights *= is_free & (np.abs(levels - spots[:, 2]) < SAME_LEVEL)
    totals = (np.abs(spots[:, None, :2] - spots[:, :2]).max(axis=2) < ALIGNED) @ weights * (weights > 0)
    cost = PER_METRE_OFF * np.linalg.norm(spots[:, :2] - proposed[:2], axis=1)
    best = (totals + weights / 10 - cost).argmax()  # among votes that agree, the weightiest gives the place
    return np.array([*spots[best, :2], levels[best]]) if totals[best] >= ENOUGH else None
