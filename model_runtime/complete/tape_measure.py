"""A stand-in for furniture that has no model: five boards around an opening that was measured with a tape."""

from dataclasses import replace

import numpy as np

from ..errors import PartError
from ..geometry.boxes import BOX_CORNERS, BOX_FACES
from ..geometry.transforms import Array
from ..model.kinds import CLEARANCE, KINDS
from ..model.limits import check_part_size
from ..model.request import Mark, Request


def _board(width: float, height: float, depth: float) -> float:
    return min(0.018, 0.06 * max(width, height, depth))


def carcass_around(width: float, height: float, depth: float) -> Array:
    """The opening runs from the origin along +X, +Z and, inward, +Y."""
    if min(width, height, depth) <= 0:
        raise PartError("The opening's width, height and depth must all be more than zero.")
    board, inner = _board(width, height, depth), np.array([[0, 0, 0], [width, depth, height]])
    outer = inner + board * np.array([[-1, 0, -1], [1, 1, 1]])
    boards = []
    for end, axis in ((0, 0), (1, 0), (0, 2), (1, 2), (1, 1)):
        boards.append(outer.copy())
        boards[-1][1 - end, axis] = inner[end, axis]
        outer[end, axis] = inner[end, axis]
    return np.array(boards)[:, BOX_CORNERS, np.arange(3)][:, BOX_FACES].reshape(-1, 3, 3)


def for_opening(request: Request, width: float, height: float, depth: float) -> Request:
    """The front fills the opening, or with `mount` overlay laps it."""
    if KINDS[request.kind].is_grip:
        raise PartError("An opening takes a drawer or a door. Add `grip` for its handle or knob.")
    check_part_size(request.kind, (width, height, depth) if request.kind == "drawer" else (width, height))
    board = _board(width, height, depth)
    lap, front = (0.6 * board, -board) if request.mount == "overlay" else (-(request.clearance or CLEARANCE), 0.0)
    box = (-lap, front, -lap), (width + lap, front + board, height + lap)
    return replace(request, mark=Mark((width / 2, -2 * board, height / 2), (0, -1, 0)), box=box, match_siblings=False)
