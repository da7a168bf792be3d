"""Finds the doors and drawers that the furniture already has."""

from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import OUTWARD, overlapping, shared, size
from ..geometry.components import Pieces
from ..geometry.transforms import Array
from ..model.kinds import DOOR
from ..model.placement import Placement
from .grips import Grip

LEVEL = 0.03  # how far from the new front's plane a sibling's may be, unless it has a grip


@dataclass(frozen=True)
class Front:
    members: Array
    box: Array
    grips: list[Grip]


def _unlikeness(front: Front, target: Array) -> float:
    ratios = np.abs(np.log(size(front.box) / size(target))[:2]) if size(front.box)[2] else np.ones(2)
    distance = np.linalg.norm(front.box.mean(axis=0)[:2] - target.mean(axis=0)[:2])
    return float(ratios.sum() + 0.05 * distance + 3 * abs(front.box[1, 2] - target[1, 2]) - 0.3 * bool(front.grips))


def _is_faced(pieces: Pieces, front: Front) -> bool:
    """Whether the pieces fill their box as seen from outside, as a frame or a hidden board does not."""
    x, y = (front.box[0, axis] + size(front.box)[axis] * np.linspace(0.08, 0.92, 6) for axis in range(2))
    origins = np.array(np.meshgrid(x, y, front.box[1, 2] + 0.03)).reshape(3, -1).T
    distances, hit = pieces.furniture.cast(origins, np.array([0.0, 0.0, -1.0]))
    own = np.isin(pieces.labels[hit], np.concatenate([front.members, *(grip.members for grip in front.grips)]))
    return (own & (distances < 0.1)).mean() > 0.8


def _is_several(pieces: Pieces, front: Front) -> bool:
    """Whether this is a row or a stack of fronts that touch: two pieces each run right across a good part of it."""
    narrow, wide = np.sort(pieces.sizes[front.members, :2] / size(front.box)[:2], axis=1).T
    return ((wide > 0.95) & (narrow > 0.28) & (narrow < 0.7)).sum() > 1


def _not_grips(pieces: Pieces, grips: list[Grip]) -> Array:
    free = np.ones(len(pieces.boxes), bool)
    for grip in grips:
        free[grip.members] = False
    return free


def _seeds(pieces: Pieces, whole: Array, boards: Array) -> list[Array]:
    """What might be a front: one of the `whole` pieces, or `boards` that touch."""
    joined = [cluster for cluster in pieces.clusters(pieces.nearest(boards, 600), 0.0004) if len(cluster) > 1]
    return [*pieces.nearest(whole, 80)[:, None], *joined]


def _front_from(seed: Array, pieces: Pieces, grips: list[Grip]) -> Front | None:
    """The seed with its panes, mouldings and grips, if they make one front."""
    box = pieces.box_of(seed)
    around = np.column_stack([box[:, :2] + OUTWARD * 0.002, [box[1, 2] - 0.03, box[1, 2] + 0.012]])
    standing = (grip for grip in grips if overlapping(grip.box, around))
    own = [grip for grip in standing if shared(grip.box, box)[:2].prod() > 0.8 * size(grip.box)[:2].prod()]
    around[0, 2] = max(box[0, 2], box[1, 2] - 0.15) - 0.001
    inside = _not_grips(pieces, grips) & pieces.within(around) & (pieces.boxes[:, 1, 2] > around[0, 2] + 0.002)
    members = np.union1d(seed, np.flatnonzero(inside))
    front = Front(members, pieces.box_of(members), own)
    return front if len(own) <= 2 and not _is_several(pieces, front) and _is_faced(pieces, front) else None


def all_fronts(pieces: Pieces, grips: list[Grip]) -> list[Front]:
    """Every door and drawer that can be seen, and any fixed panel that looks like one."""
    free, whole = _not_grips(pieces, grips), size(pieces.furniture.bounds)
    thin = free & (pieces.sizes[:, 2] < 0.14)
    small = free & (pieces.sizes[:, :2].prod(axis=1) < 0.45 * whole[:2].prod())
    broad = (pieces.sizes[:, :2] > [0.12, 0.07]).all(axis=1)
    found = (
        _front_from(seed, pieces, grips)
        for seed in _seeds(pieces, (thin | small) & broad, thin & (pieces.sizes[:, 2] < 0.04))
    )
    fronts: list[Front] = []
    for front in sorted(filter(None, found), key=lambda front: -size(front.box)[:2].prod()):
        is_panel = any(np.isin(front.members, other.members).all() for other in fronts)
        if not is_panel and (size(front.box)[:2] > [0.12, 0.07]).all() and size(front.box)[0] < 1.25:
            fronts.append(front)
    return fronts


def find_fronts(pieces: Pieces, grips: list[Grip], target: Array) -> list[Front]:
    """Fronts that a part filling `target` could be made from, the most alike first."""
    free, off_level = _not_grips(pieces, grips), np.abs(pieces.boxes[:, 1, 2] - target[1, 2])
    boards = free & (off_level < LEVEL) & (pieces.sizes[:, 2] < size(target)[2] + 0.02)
    whole = free & (off_level < 0.15) & (pieces.sizes[:, :2] > 0.25 * size(target)[:2]).all(axis=1)
    fronts = []
    for seed in _seeds(pieces, whole, boards):
        box = pieces.box_of(seed)
        ratios = np.sort(np.abs(np.log(np.maximum(size(box), 1e-6) / size(target))[:2]))
        in_slot = shared(box, target)[:2].prod() > 0.15 * min(size(target)[:2].prod(), size(box)[:2].prod())
        lines_up = abs(box[1, 2] - target[1, 2]) < LEVEL and ratios[0] < 0.06 and ratios[1] < 0.7
        if (
            ratios[1] < 1.5
            and not in_slot
            and (front := _front_from(seed, pieces, grips))
            and (front.grips or lines_up)
        ):
            fronts.append(front)
    return sorted(fronts, key=lambda front: _unlikeness(front, target))


def is_other_hand(front: Front, placement: Placement) -> bool:
    """Whether the sibling hinges on the other side: away from its grip or, with none, away from the slot."""
    if placement.kind is not DOOR or placement.hinge not in ("left", "right"):
        return False
    towards_free_edge = (front.grips[0].box if front.grips else placement.box)[:, 0].mean() - front.box[:, 0].mean()
    return abs(towards_free_edge) > 0.02 and (towards_free_edge > 0) != (placement.hinge == "left")
