"""Finds the doors and drawers that the furniture already has."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import OUTWARD, overlapping, shared, size
from ..geometry.components import Pieces
from ..geometry.transforms import OUT, Array
from ..model.placement import Placement
from .grips import TOUCHING, Grip

# Lengths are metres.
LEVEL = 0.03  # how far from the new front's plane a sibling's may be, unless it has a grip
THICKEST = 0.15  # a fridge's or a safe's door
THICKEST_BOARD = 0.04  # of those that a front is framed from
SMALLEST = np.array([0.12, 0.07])  # a smaller board with nothing to say otherwise is a plaque or a block
WIDEST = 1.25  # and a wider one is a back or a plinth
DEEP_SHARE = 0.45  # of the furniture's face: a deep piece that is smaller may be a whole drawer, and not the carcass
JOINED = 0.0004  # boards this close are one front: the gaps between fronts are wider
MOULDING = 0.012  # the most that trim stands out of a front
RECESS = 0.07  # and that a panel or a window lies behind its face
MOSTLY = 0.8  # of a front's outline that its own pieces fill, and of a grip's that lies on its front
RIGHT_ACROSS = 0.95  # of a front's width or height
ONE_OF_SEVERAL = (0.28, 0.7)  # of the other way: less is a stile or a rail, and more is the panel
TILED = 0.9  # of a group of fronts, that they cover: the gaps and any stile take the rest
OFF_CENTRE = 0.02  # a grip this far from the middle tells which edge opens
MOST_BOARDS, MOST_WHOLE = 600, 80  # bound the time that a scan takes

# Sizes are compared as the logarithm of their ratio.
SAME_SIZE, NEAR_SIZE, FARTHEST_SIZE = 0.06, 0.7, 1.5  # 6%, twice, and four and a half times
IN_SLOT = 0.15  # a piece that shares this much area with the slot is behind it, not beside it
PER_METRE_AWAY, PER_METRE_OFF_LEVEL, WITHOUT_GRIP = 0.05, 3, 0.3  # what else counts against a sibling, on that scale
PER_PIECE = 0.01  # a front of dozens of pieces is a control panel
SHEET = 2  # a front of no thickness is a last resort, whatever its size


@dataclass(frozen=True)
class Front:
    members: Array  # its pieces, without its grips
    box: Array
    grips: list[Grip]


def _size_ratios(box: Array, target: Array) -> Array:
    """How unlike two boxes are in width and in height, the lesser first."""
    return np.sort(np.abs(np.log(np.maximum(size(box), JOINED) / size(target))[:2]))


def _unlikeness(front: Front, target: Array) -> float:
    return float(
        (_size_ratios(front.box, target).sum() if size(front.box)[2] else SHEET)
        + PER_METRE_AWAY * np.linalg.norm(front.box.mean(axis=0)[:2] - target.mean(axis=0)[:2])
        + PER_METRE_OFF_LEVEL * abs(front.box[1, 2] - target[1, 2])
        + PER_PIECE * len(front.members)
        + WITHOUT_GRIP * (not front.grips)
    )


def _is_faced(pieces: Pieces, front: Front) -> bool:
    """Whether the pieces fill their box as seen from outside, as a frame or a hidden board does not."""
    x, y = (front.box[0, axis] + size(front.box)[axis] * np.linspace(0.08, 0.92, 6) for axis in range(2))
    origins = np.array(np.meshgrid(x, y, front.box[1, 2] + LEVEL)).reshape(3, -1).T
    distances, hit = pieces.furniture.cast(origins, -OUT)
    own = np.isin(pieces.labels[hit], np.concatenate([front.members, *(grip.members for grip in front.grips)]))
    return (own & (distances < LEVEL + RECESS)).mean() > MOSTLY


def _is_several(pieces: Pieces, front: Front) -> bool:
    """Whether this is a row or a stack of fronts that touch: two pieces each run right across a good part of it."""
    narrow, wide = np.sort(pieces.sizes[front.members, :2] / size(front.box)[:2], axis=1).T
    return ((wide > RIGHT_ACROSS) & (narrow > ONE_OF_SEVERAL[0]) & (narrow < ONE_OF_SEVERAL[1])).sum() > 1


def _not_grips(pieces: Pieces, grips: list[Grip]) -> Array:
    """A mask of the pieces that belong to no grip."""
    free = np.ones(len(pieces.boxes), bool)
    for grip in grips:
        free[grip.members] = False
    return free


def _without_rails(pieces: Pieces, boards: Array) -> Array:
    """Boards that touch, less those of the carcass: they lie behind the broadest, and reach out past the rest."""
    broadest = boards[pieces.sizes[boards, :2].prod(axis=1).argmax()]
    behind = pieces.boxes[boards, 1, 2] < pieces.boxes[broadest, 0, 2] + JOINED
    behind &= boards != broadest
    outline = pieces.box_of(boards[~behind]) + OUTWARD * [TOUCHING, TOUCHING, np.inf]
    return boards[pieces.within(outline)[boards]]


def _seeds(pieces: Pieces, whole: Array, boards: Array) -> list[Array]:
    """What might be a front: one piece of the mask `whole`, or several of the mask `boards` that touch."""
    clusters = pieces.clusters(pieces.nearest(boards, MOST_BOARDS), JOINED)
    joined = [_without_rails(pieces, cluster) for cluster in clusters if len(cluster) > 1]
    return [*pieces.nearest(whole, MOST_WHOLE)[:, None], *(seed for seed in joined if len(seed) > 1)]


def _front_from(seed: Array, pieces: Pieces, grips: list[Grip]) -> Front | None:
    """The seed with its panes, mouldings and grips, if they make one front."""
    box = pieces.box_of(seed)
    around = np.column_stack([box[:, :2] + OUTWARD * TOUCHING, [box[1, 2] - LEVEL, box[1, 2] + MOULDING]])
    standing = (grip for grip in grips if overlapping(grip.box, around))
    own = [grip for grip in standing if shared(grip.box, box)[:2].prod() > MOSTLY * size(grip.box)[:2].prod()]
    around[0, 2] = max(box[0, 2], box[1, 2] - THICKEST) - TOUCHING / 2
    inside = _not_grips(pieces, grips) & pieces.within(around) & (pieces.boxes[:, 1, 2] > around[0, 2] + TOUCHING)
    members = np.union1d(seed, np.flatnonzero(inside))
    front = Front(members, pieces.box_of(members), own)
    return front if len(own) <= 2 and not _is_several(pieces, front) and _is_faced(pieces, front) else None


def _is_tiled(front: Front, fronts: list[Front]) -> bool:
    """Whether it is only a group of smaller fronts that touch."""
    tiles = {
        other.box[:, :2].round(3).tobytes(): size(other.box)[:2].prod()
        for other in fronts
        if np.isin(other.members, front.members).all() and abs(other.box - front.box)[1, 2] < TOUCHING
    }
    area = size(front.box)[:2].prod()
    return sum(tile for tile in tiles.values() if tile < MOSTLY * area) > TILED * area


def all_fronts(pieces: Pieces, grips: list[Grip]) -> list[Front]:
    """Every door and drawer that can be seen, and any fixed panel that looks like one."""
    free, face, depths = _not_grips(pieces, grips), size(pieces.furniture.bounds)[:2].prod(), pieces.sizes[:, 2]
    is_part = (depths < THICKEST) | (pieces.sizes[:, :2].prod(axis=1) < DEEP_SHARE * face)
    whole = free & is_part & (pieces.sizes[:, :2] > SMALLEST).all(axis=1)
    found = (_front_from(seed, pieces, grips) for seed in _seeds(pieces, whole, free & (depths < THICKEST_BOARD)))
    sizable = [front for front in found if front and (size(front.box)[:2] > SMALLEST).all()]
    fronts: list[Front] = []
    for front in sorted(sizable, key=lambda front: -size(front.box)[:2].prod()):
        is_panel = any(np.isin(front.members, other.members).all() for other in fronts)
        if not (is_panel or _is_tiled(front, sizable)) and size(front.box)[0] < WIDEST:
            fronts.append(front)
    return fronts


def find_fronts(pieces: Pieces, grips: list[Grip], target: Array) -> list[Front]:
    """Fronts that a part filling `target` could be made from, the most alike first."""
    free, off_level = _not_grips(pieces, grips), np.abs(pieces.boxes[:, 1, 2] - target[1, 2])
    boards = free & (off_level < LEVEL) & (pieces.sizes[:, 2] < size(target)[2] + THICKEST_BOARD / 2)
    whole = free & (off_level < THICKEST) & (pieces.sizes[:, :2] > size(target)[:2] / 4).all(axis=1)
    fronts = {}
    for seed in _seeds(pieces, whole, boards):
        box = pieces.box_of(seed)
        least, most = _size_ratios(box, target)
        in_slot = shared(box, target)[:2].prod() > IN_SLOT * min(size(target)[:2].prod(), size(box)[:2].prod())
        if most >= FARTHEST_SIZE or in_slot or not (front := _front_from(seed, pieces, grips)):
            continue
        # With no grip to show that it opens, a board must match the slot in level, and in width or height.
        lines_up = abs(box[1, 2] - target[1, 2]) < LEVEL and least < SAME_SIZE and most < NEAR_SIZE
        if front.grips or lines_up:
            fronts[front.members.tobytes()] = front  # several seeds can grow into one front
    return sorted(fronts.values(), key=lambda front: _unlikeness(front, target))


def is_other_hand(front: Front, placement: Placement) -> bool:
    """Whether the sibling hinges on the other side: away from its grip or, with none, away from the slot."""
    if placement.joint.type != "hinge" or placement.hinge not in ("left", "right"):
        return False
    towards_free_edge = (front.grips[0].box if front.grips else placement.box)[:, 0].mean() - front.box[:, 0].mean()
    return abs(towards_free_edge) > OFF_CENTRE and (towards_free_edge > 0) != (placement.hinge == "left")
