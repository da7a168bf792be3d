"""Where a new front's handles or knobs go: as its neighbours' do or, with none, where a cabinetmaker would put one."""

import numpy as np

from ..analysis.fronts import Front, is_other_hand
from ..geometry.boxes import size
from ..geometry.transforms import Array
from ..model.kinds import DOOR, HANDLE, SIDES, Kind
from ..model.placement import Placement

HAND_HEIGHT = 1.0
FROM_EDGE = 0.04


def _carried(at: float, old: Array, new: Array) -> float:
    """Keeps the distance from an edge that is near, and otherwise the proportion."""
    share = (at - old[0]) / (old[1] - old[0])
    end = round(share)
    near_edge = abs(share - 0.5) > 0.08 and abs(at - old[end]) < min(0.2, 0.5 * (new[1] - new[0]))
    return float(new[end] + at - old[end] if near_edge else new[0] + share * (new[1] - new[0]))


def _as_neighbour(front: Front, placement: Placement) -> list[Array]:
    spots = []
    for grip in front.grips:
        x, y, _ = grip.box.mean(axis=0)
        x = front.box[:, 0].sum() - x if is_other_hand(front, placement) else x
        in_row = (np.abs(front.box - placement.box)[:, 1] < 0.02).all()
        y = y if in_row else _carried(y, front.box[:, 1], placement.box[:, 1])
        spots.append(np.array([_carried(x, front.box[:, 0], placement.box[:, 0]), y]))
    return spots


def _by_custom(placement: Placement, floor: float) -> Array:
    spot = placement.box.mean(axis=0)[:2]
    if placement.kind is DOOR:
        across, end = divmod(SIDES.index(placement.hinge), 2)
        margin = min(0.13, size(placement.box)[1] / 2)
        if across == 0 and placement.style != "round":
            spot[1] = np.clip(floor + HAND_HEIGHT, placement.box[0, 1] + margin, placement.box[1, 1] - margin)
        spot[across] = placement.box[1 - end, across] + (2 * end - 1) * FROM_EDGE
    return spot


def _suits(front: Front, placement: Placement) -> bool:
    """A side-hung door takes after fronts with a grip by their side; anything else, after those with centred grips."""
    offset = np.mean([grip.box[:, 0].mean() for grip in front.grips]) - front.box[:, 0].mean()
    return (abs(offset) > 0.1 * size(front.box)[0]) == (placement.kind is DOOR and placement.hinge in ("left", "right"))


def grip_spots(placement: Placement, fronts: list[Front], floor: float) -> tuple[Kind, list[Array]]:
    """The kind of grip that the furniture has, and the x and y of each for the new front."""
    with_grips = [front for front in fronts if 0 < len(front.grips) <= 2]
    model = next((front for front in with_grips if _suits(front, placement)), None)
    if model:
        narrow = size(placement.box)[0] < 0.7 * size(model.box)[0] and len(model.grips) > 1
        spots = _as_neighbour(model, placement)
        return model.grips[0].kind, [np.mean(spots, axis=0)] if narrow else spots
    return with_grips[0].grips[0].kind if with_grips else HANDLE, [_by_custom(placement, floor)]
