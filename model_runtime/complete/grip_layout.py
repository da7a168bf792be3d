"""Where a new front's handles or knobs go: as its neighbours' do or, with none, where a cabinetmaker would put one."""

import numpy as np

from ..analysis.fronts import Front, is_other_hand
from ..geometry.boxes import shared, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.kinds import DOOR, HANDLE, SIDES, Kind
from ..model.placement import Placement

# Lengths are metres.
HAND_HEIGHT = 1.0
FROM_EDGE, FROM_END = 0.04, 0.11  # of a grip's middle: from the edge that opens, and the least from top or bottom
WALL_UNIT = 0.4, 1.0  # a cupboard less deep and less high than this, with a door to its very bottom, hangs on a wall
HUNG_AT = 1.4
CENTRED = 0.08  # of a front's size: a grip this near its middle was meant to be there
NEAR_EDGE = 0.2  # a grip farther from an edge was placed by proportion
IN_ROW = 0.02
SIDE_GRIP = 0.1  # of a front's width: a grip farther off its middle is a side-hung door's
ONE_GRIP = 0.7  # of the width of a front with two grips: a narrower one needs only one


def floor_under(front: Array, furniture: Surface) -> float:
    """The y of the floor: the furniture's bottom or, if it is a wall unit, well below that."""
    (_, height, depth), bottom = size(furniture.bounds), furniture.bounds[0, 1]
    is_hung = depth < WALL_UNIT[0] and height < WALL_UNIT[1] and front[0, 1] < bottom + IN_ROW
    return float(bottom - HUNG_AT * is_hung)


def _carried(at: float, old: Array, new: Array) -> float:
    """Keeps the distance from an edge that is near, and otherwise the proportion."""
    share = (at - old[0]) / (old[1] - old[0])
    end = min(max(round(share), 0), 1)
    near_edge = abs(share - 0.5) > CENTRED and abs(at - old[end]) < min(NEAR_EDGE, (new[1] - new[0]) / 2)
    return float(new[end] + at - old[end] if near_edge else new[0] + share * (new[1] - new[0]))


def _as_neighbour(front: Front, placement: Placement, floor: float) -> list[Array]:
    spots = []
    for grip in front.grips:
        x, y, _ = grip.box.mean(axis=0)
        x = front.box[:, 0].sum() - x if is_other_hand(front, placement) else x
        in_row = (np.abs(front.box - placement.box)[:, 1] < IN_ROW).all()
        y = y if in_row else _carried(y, front.box[:, 1], placement.box[:, 1])
        if placement.kind is DOOR and not shared(front.box, placement.box)[1] and placement.hinge in SIDES[:2]:
            y = min(y, placement.box[:, 1].sum() - y, key=lambda y: abs(y - floor - HAND_HEIGHT))
        elif placement.kind is DOOR and placement.hinge == "bottom" and not in_row:
            y = max(y, _by_custom(placement, floor)[1] - FROM_EDGE / 2)  # a drawer's grip may be in its middle
        spots.append(np.array([_carried(x, front.box[:, 0], placement.box[:, 0]), y]))
    return spots


def _by_custom(placement: Placement, floor: float) -> Array:
    spot = placement.box.mean(axis=0)[:2]
    if placement.kind is DOOR:
        across, end = divmod(SIDES.index(placement.hinge), 2)
        margin = min(FROM_END, size(placement.box)[1] / 2)
        if across == 0 and placement.style != "round":
            spot[1] = np.clip(floor + HAND_HEIGHT, placement.box[0, 1] + margin, placement.box[1, 1] - margin)
        spot[across] = placement.box[1 - end, across] + (2 * end - 1) * FROM_EDGE
    return spot


def is_side_hung(front: Front) -> bool:
    """Whether its grips are by its side."""
    offset = np.mean([grip.box[:, 0].mean() for grip in front.grips]) - front.box[:, 0].mean()
    return bool(abs(offset) > SIDE_GRIP * size(front.box)[0])


def _suits(front: Front, placement: Placement) -> bool:
    """A side-hung door takes after fronts with a grip by their side; anything else, after those with centred grips."""
    return is_side_hung(front) == (placement.kind is DOOR and placement.hinge in ("left", "right"))


def grip_spots(placement: Placement, fronts: list[Front], floor: float) -> tuple[Kind, list[Array]]:
    """The kind of grip that the furniture has, and the x and y of each for the new front."""
    with_grips = [front for front in fronts if 0 < len(front.grips) <= 2]
    model = next((front for front in with_grips if _suits(front, placement)), None)
    if model:
        narrow = size(placement.box)[0] < ONE_GRIP * size(model.box)[0] and len(model.grips) > 1
        spots = _as_neighbour(model, placement, floor)
        return model.grips[0].kind, [np.mean(spots, axis=0)] if narrow else spots
    return with_grips[0].grips[0].kind if with_grips else HANDLE, [_by_custom(placement, floor)]
