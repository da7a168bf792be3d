"""What the grips on a surface say about how many fronts it holds, and where these meet if no seam shows it."""

import numpy as np

from ..geometry.boxes import size
from ..geometry.transforms import Array
from .grips import Grip
from .seams import SMALLEST_FRONT, Seams

# Metres.
KNUCKLE = np.array([0.035, 0.14])  # the widest and the longest hinge
ON_EDGE = 0.012  # a hinge's middle is this near the door's edge
BESIDE = 0.13  # a lock is this near its handle
IN_LINE = 0.02  # grips whose middles are this near are in one row or column
LEAF = 0.62  # a tall front that is wider than this, with its grip in the middle, is two leaves
TALLEST_DRAWER = 0.45
WIDEST_DRAWER = (1.25, 0.85)  # with two knobs, and with two handles
NARROWEST = 0.13  # of the fronts that a surface is divided into

MINOR = 0.45  # of the longest grip: a shorter one with no twin is a lock or a badge
CENTRED = 0.08  # of a front's width
APART = 0.28  # of a drawer's width, between its two grips; the grips of two leaves are closer


def knuckles(rectangle: Array, grips: list[Grip], end: int, pitch: float) -> list[Grip]:
    """The hinges on the left (0) or right (1) edge, if it shows two or more."""
    found = [
        grip
        for grip in grips
        if abs(grip.middle[0] - rectangle[end, 0]) < ON_EDGE + pitch and (size(grip.box)[:2] < KNUCKLE + pitch).all()
        if size(grip.box)[2] > 0 and size(grip.box)[1] > size(grip.box)[0]
    ]
    return found if len(found) > 1 else []


def pulls(rectangle: Array, grips: list[Grip], pitch: float) -> list[Grip]:
    """Those of a surface's grips that open something, the longest first."""
    hinges = [grip for end in range(2) for grip in knuckles(rectangle, grips, end, pitch)]
    grips = sorted((g for g in grips if not g.is_control and g not in hinges), key=lambda grip: -grip.length)
    grips = [grip for grip in grips if grip.firm] or grips

    def is_minor(grip: Grip) -> bool:
        others = [other for other in grips if other is not grip]
        if any(grip.is_like(other, pitch) for other in others):
            return False
        near = any(
            o.length > grip.length and np.linalg.norm(o.middle - grip.middle) < BESIDE + o.length / 2 for o in others
        )
        return near or grip.length < MINOR * grips[0].length

    return [grip for grip in grips if not is_minor(grip)]


def _is_centred(rectangle: Array, grips: list[Grip]) -> bool:
    return abs(np.mean([grip.middle[0] for grip in grips]) - rectangle[:, 0].mean()) < CENTRED * size(rectangle)[0]


def _of_drawers(rectangle: Array, row: list[Grip]) -> bool:
    """Whether a row of grips is spread over a width as those of drawers are."""
    gaps = np.diff(np.sort([grip.middle[0] for grip in row]))
    spread = (gaps > 2 * APART * size(rectangle)[0] / len(row)).all()
    return _is_centred(rectangle, row) and spread and not any(grip.runs_along(1) for grip in row)


def _lines(grips: list[Grip], axis: int) -> list[list[Grip]]:
    """Columns (axis 0) from the left, or rows (1) from the bottom, between which a straight cut would pass."""
    lines: list[list[Grip]] = []
    for grip in sorted(grips, key=lambda grip: grip.box[0, axis]):
        if lines and grip.box[0, axis] < max(max(g.box[1, axis], g.middle[axis] + IN_LINE) for g in lines[-1]):
            lines[-1].append(grip)
        else:
            lines.append([grip])
    return lines


def has_rows(grips: list[Grip], pitch: float) -> bool:
    """Whether like pulls stand above each other, and further apart than the two posts of one handle."""
    return any(
        one.firm and one.is_like(other, pitch) and one.box[0, 1] - other.box[1, 1] > BESIDE
        for one in grips
        for other in grips
    )


def fronts_among(rectangle: Array, grips: list[Grip], pitch: float) -> int:
    """How many fronts a surface's pulls suggest."""
    (width, height), first = size(rectangle), grips[0]
    if len(grips) == 1:
        is_pair = width > LEAF and height > TALLEST_DRAWER and _is_centred(rectangle, grips) and not first.runs_along(0)
        return 1 + (is_pair and size(first.box)[0] < BESIDE)
    if len(grips) == 2 and first.is_like(grips[1], pitch) and len(_lines(grips, 1)) == 1 and height < TALLEST_DRAWER:
        return 1 if _of_drawers(rectangle, grips) and width < WIDEST_DRAWER[first.runs_along(0)] else 2
    return len(grips)


def _gaps(lines: list[list[Grip]], axis: int) -> Array:
    """The stretches between rows or columns, (n, 2)."""
    spans = np.array([[min(g.box[0, axis] for g in line), max(g.box[1, axis] for g in line)] for line in lines])
    return spans.ravel()[1:-1].reshape(-1, 2)


def _seam_between(rectangle: Array, grips: list[Grip], seams: Seams) -> tuple[int, float] | None:
    """The plainest line that runs right across between the grips."""
    picture, best, found = seams.picture, 0.0, None
    for axis in range(2):
        places, gaps = picture.corner[axis] + seams.lines[axis] * picture.pitch, _gaps(_lines(grips, axis), axis)
        between = (places[:, None] > gaps[:, 0] - picture.pitch) & (places[:, None] < gaps[:, 1] + picture.pitch)
        roomy = np.abs(places[:, None] - rectangle[:, axis]).min(axis=1) > SMALLEST_FRONT[axis]
        strength = seams.crossing(picture.cells(rectangle)[None], axis)[0, 0] * between.any(axis=1) * roomy
        if strength.max(initial=0) > best:
            best, found = strength.max(), (axis, places[strength.argmax()])
    return found


def _likeliest_cut(rectangle: Array, grips: list[Grip]) -> tuple[int, float] | None:
    """Where a joiner would have parted them: evenly if that suits, and otherwise with grips in the drawers' middles."""
    columns, rows = _lines(grips, 0), _lines(grips, 1)
    if len(grips) == 1:
        return 0, grips[0].middle[0]
    by_rows = len(rows) > 1 and (len(columns) == 1 or any(_of_drawers(rectangle, rows[end]) for end in (0, -1)))
    axis, lines = (1, rows) if by_rows else (0, columns)
    if len(lines) == 1:
        return None
    (low, high), gaps = rectangle[:, axis], _gaps(lines, axis)
    even = np.linspace(low, high, len(lines) + 1)[1:-1]
    of_drawers = [_of_drawers(rectangle, line) if by_rows else len(line) > 1 or line[0].runs_along(0) for line in lines]
    middles = [np.mean([grip.middle[axis] for grip in line]) for line in lines]
    if ((even > gaps[:, 0] - IN_LINE) & (even < gaps[:, 1] + IN_LINE)).all() and (
        not by_rows or (np.ptp(np.diff(middles)) < IN_LINE and len(lines) > 2)
    ):
        return axis, float(even[0].clip(*gaps[0]))
    for end, edge in ((-1, high), (0, low)):
        if of_drawers[end] and gaps[end, 0] < 2 * middles[end] - edge < gaps[end, 1]:
            return axis, 2 * middles[end] - edge
    if ((even > gaps[:, 0]) & (even < gaps[:, 1])).all() and (not by_rows or all(of_drawers)):
        return axis, even[0]
    return axis, gaps[np.diff(gaps).argmin()].mean()


def divided(rectangle: Array, grips: list[Grip], seams: Seams) -> list[Array]:
    """The rectangle of each front on a surface with these pulls."""
    if not grips or fronts_among(rectangle, grips, seams.picture.pitch) == 1:
        return [rectangle]
    cut = _seam_between(rectangle, grips, seams) or _likeliest_cut(rectangle, grips)
    if cut is None or np.abs(rectangle[:, cut[0]] - cut[1]).min() < (NARROWEST, SMALLEST_FRONT[1])[cut[0]]:
        return [rectangle]
    (axis, at), found = cut, []
    for end in range(2):
        half = rectangle.copy()
        half[1 - end, axis] = at
        found += divided(half, [g for g in grips if len(grips) > 1 and (g.middle[axis] > at) == end], seams)
    return found
