"""Stand-ins for furniture that has no model: boards around a measured opening, or a panel under a measured fixing."""

from dataclasses import replace

import numpy as np

from ..errors import PartError
from ..geometry.boxes import BOX_CORNERS, BOX_FACES, OUTWARD
from ..geometry.thickness import MIN_WALL
from ..geometry.transforms import Array, transform
from ..model.asset import Asset
from ..model.fixing import MM
from ..model.kinds import CLEARANCE, FINGER_ROOM, KINDS
from ..model.limits import check_part_size
from ..model.mesh import Mesh
from ..model.placement import TO_SCENE
from ..model.request import Mark, Request, Vector
from ..parts.fit_grip import GAP
from ..parts.fixings import box_on, least_size, usual_size

SIDES = ("width", "height", "depth")
SMALLEST_OPENING = (0.015, 0.01, 0.02)  # metres: printed walls would leave no room in a smaller drawer
USUAL_OPENING = {"drawer": (0.08, 0.04, 0.1), "door": (0.1, 0.1, 0.02)}  # a smaller one is made as a scale model
BOARDS = (0.009, 0.06, 0.018)  # the thinnest, the share of the opening's longest side, and the thickest
LAP = 0.6  # of a board: how far an overlay front lies over it
PANEL_MARGIN = 0.1  # around a grip
STYLES = {"handle": ("d", "bar", "bow", "flat")}  # by seed; a cup suits too few spacings to be offered unasked
LARGEST_GRIP = {"handle": (1.2, 0.06, 0.1), "knob": (0.15, 0.15, 0.1)}
CUP_CENTRES = (50, 160)  # millimetres: four fingers, and two hands


def _asset(boards: Array) -> Asset:
    return Asset.of_mesh(Mesh.of_triangles(boards[:, BOX_CORNERS, np.arange(3)][:, BOX_FACES].reshape(-1, 3, 3)))


def _carcass(width: float, height: float, depth: float, board: float) -> Asset:
    inner = np.array([[0, 0, 0], [width, depth, height]])
    outer = inner + board * np.array([[-1, 0, -1], [1, 1, 1]])
    boards = []
    for end, axis in ((0, 0), (1, 0), (0, 2), (1, 2), (1, 1)):
        boards.append(outer.copy())
        boards[-1][1 - end, axis] = inner[end, axis]
        outer[end, axis] = inner[end, axis]
    return _asset(np.array(boards))


def _require(key: str, sides: Array, least: Array, most: Array, why: str) -> None:
    for name, side, low, high in zip(SIDES, sides / MM, least / MM, most / MM, strict=True):
        if not low - 1e-6 <= side <= high + 1e-6:
            limit = f"at least {np.ceil(low):g}" if side < low else f"at most {high:g}"
            raise PartError(f"`{key}.{name}` is {side:.4g} mm, but {why} needs {limit} mm. Check `units` too.")


def for_opening(request: Request, sides: Vector) -> tuple[Asset, Request]:
    """The opening runs from the origin along +X, +Z and, inward, +Y. The front fills it or, as an overlay, laps it."""
    if KINDS[request.kind].is_grip:
        raise PartError("An opening takes a drawer or a door. Add `grip` for its handle or knob.")
    width, height, _ = sides
    _require("opening", np.array(sides), np.array(SMALLEST_OPENING), np.full(3, np.inf), f"a {request.kind}")
    check_part_size(request.kind, sides if request.kind == "drawer" else (width, height))
    scale = float(min(1, *np.divide(sides, USUAL_OPENING[request.kind])))
    board = float(np.clip(BOARDS[1] * max(sides) / scale, BOARDS[0], BOARDS[2])) * scale
    gap = request.clearance or CLEARANCE * scale
    lap, front = (LAP * board, -board) if request.mount == "overlay" else (-gap, 0.0)
    box = (-lap, front, -lap), (width + lap, front + board, height + lap)
    mark = Mark((width / 2, -2 * board, height / 2), (0, -1, 0))
    return _carcass(*sides, board), replace(request, mark=mark, box=box, match_siblings=False, scale=scale)


def _style(request: Request, has_length: bool) -> str:
    assert request.fixing
    if request.kind == "knob":
        return request.style or ("dial" if request.fixing.is_shaft else "turned")
    if has_length and request.style not in (None, "bar"):
        raise PartError(f"A {request.style} handle ends at its screws. Remove `size.width`, or ask for a bar.")
    if request.style == "cup" and not CUP_CENTRES[0] <= request.fixing.centres_mm <= CUP_CENTRES[1]:
        raise PartError("A cup needs `fixing.centres_mm` from {} to {}.".format(*CUP_CENTRES))
    return request.style or ("bar" if has_length else STYLES["handle"][request.seed % len(STYLES["handle"])])


def for_fixing(request: Request, sides: Vector = (0, 0, 0)) -> tuple[Asset, Request]:
    """The grip stands on y = 0 and faces -Y, its length along X. A width, height or depth of 0 is left open."""
    fixing, (width, height, depth) = request.fixing, sides
    assert fixing
    fixing.check(request.kind)
    if request.kind == "handle" and not fixing.centres_mm:
        raise PartError("`fixing.centres_mm` is missing: the distance between the middles of the two screw holes.")
    if request.kind == "knob":
        if width and height and width != height:
            raise PartError("A knob is round, so `size.height` must be the same as `size.width`, or left out.")
        width = height = width or height
    style = _style(request, bool(width))
    usual, least = (
        usual_size(fixing, style),
        least_size(fixing),
    )
    if request.kind == "knob":
        usual[2] *= min(width or np.inf, usual[0]) / usual[0]
    elif style != "cup":
        height = height or max(usual[1], least[1])
        usual[2] += height - usual[1]
        least[0] = fixing.centres_mm * MM + (height + 2 * MIN_WALL + 2 * MM) * (style == "bar")
        least[2] = height + FINGER_ROOM
    given = np.array([width, height, depth])
    wanted = np.where(given > 0, given, np.maximum(usual, least))
    _require("size", wanted, least, np.array(LARGEST_GRIP[request.kind]), f"a {request.kind} for {fixing.summary}")
    low, high = transform(TO_SCENE, box_on(fixing, wanted))
    half = wanted / 2 + PANEL_MARGIN
    panel = np.column_stack([OUTWARD * half[0], [GAP, GAP + BOARDS[2]], OUTWARD * half[1]])
    # There is no furniture to guide the shape by, and guidance would move the box that was asked for.
    request = replace(request, style=style, match_siblings=False, guidance=False, scale=1.0)
    return _asset(panel[None]), replace(request, mark=Mark((0, GAP, 0), (0, -1, 0)), box=(tuple(low), tuple(high)))
