"""Shares a carcass's face out among drawers, doors and open niches: as many as are asked for, or as suit its size."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...model_runtime.describe.tree import GRID
from ...model_runtime.geometry.boxes import size
from ...model_runtime.geometry.transforms import Array
from .draft import pick, weighted
from .sketch import ALL, Cell, Sketch, Span

Block = tuple[str, list[int]]  # a role, and how many cells each of its rows has, from the top
Face = list[tuple[str, Cell, str]]  # each cell's role, place and joint
# The least and most width and height of each.
SIZES = {"drawer": (0.2, 0.085, 1.25, 0.42), "door": (0.22, 0.25, 0.72, 2.3), "niche": (0.2, 0.13, 2.5, 2.3)}
FLAP_SIZES, SLIDING_SIZES = (0.3, 0.2, 1.2, 0.6), (0.3, 0.25, 1.15, 2.5)
MANY, NARROWEST_OF_MANY = 12, 0.11  # more drawers than this are small ones, as in an apothecary's chest
FLAPS = {"lift-up": "top", "drop-down": "bottom"}
ROW_HEIGHTS = np.array([10, 12, 15, 20, 24, 30, 40, 60])
LOW, TALL = 0.3, 1.05  # a lower bay has no room for a door, and a taller one is out of reach for drawers
FLAP = 1.25  # a door this many times wider than it is high may hinge at its top or bottom
WIDEST_FLAP = 1.0  # a wider bay mostly has a pair of doors
OVERHEAD = 1.0  # a flap above this height opens upward


def cut(span: Span, shares: Sequence[float]) -> list[Span]:
    edges = span[0] + (span[1] - span[0]) * np.cumsum([0, *shares]) / sum(shares)
    return list(pairwise(edges.round().astype(int).tolist()))


def _rows(sketch: Sketch, role: str, count: int) -> list[int]:
    patterns = [[across] * (count // across) for across in range(1, 7) if count % across == 0]
    if count > MANY or (role == "door" and count > 6):  # a grid, whose top row takes what is left over
        grids = ((across, *divmod(count, across)) for across in range(2, 9))
        whole = [[across] * down for across, down, rest in grids if not rest and 1 < down <= 10]
        ragged = [[top] + [n] * ((count - top) // n) for n in range(3, 8) for top in (n - 2, n - 1, n + 1)]
        return pick(sketch.rng, whole or [rows for rows in ragged if sum(rows) == count])
    if role == "door" and sketch.asked.get("opening") == "sliding":
        return [count]
    if role == "drawer":
        patterns += [
            [top] + [rest] * ((count - top) // rest)
            for top, rest in ((2, 1), (3, 2), (3, 1), (4, 2))
            if count > top and (count - top) % rest == 0
        ]
    elif role == "door":
        patterns += [[count]] * 2
    return pick(sketch.rng, patterns)


def _block(role: str, rows: list[int], x: Span, y: Span) -> Face:
    cells = []
    for count, (top, bottom) in zip(rows, cut((y[1], y[0]), [1] * len(rows)), strict=True):
        for number, across in enumerate(cut(x, [1] * count)):
            is_odd_one = number == count - 1 and count % 2
            side = "right" if (sum(across) > GRID if is_odd_one else number % 2) else "left"
            cells.append((role, (across, (bottom, top)), {"door": side, "drawer": "drawer", "niche": ""}[role]))
    return cells


def _stacked(sketch: Sketch, blocks: list[Block], height: float) -> Face:
    """Beside doors or niches, rows of drawers have a usual height and the others share the rest."""
    row = int(ROW_HEIGHTS[np.abs(ROW_HEIGHTS * height / GRID - sketch.rng.uniform(0.13, 0.24)).argmin()])
    others = sum(len(rows) for role, rows in blocks if role != "drawer")
    rest = GRID - row * sum(len(rows) for role, rows in blocks if role == "drawer")
    if others and rest <= 0:
        return []
    shares = [len(rows) * (row * max(others, 1) if role == "drawer" else rest) for role, rows in blocks]
    spans = cut((GRID, 0), shares)
    return [cell for block, span in zip(blocks, spans, strict=True) for cell in _block(*block, ALL, span[::-1])]


def _side_by_side(blocks: list[Block]) -> Face:
    spans = cut(ALL, [max(rows) for _, rows in blocks])
    return [cell for block, span in zip(blocks, spans, strict=True) for cell in _block(*block, span, ALL)]


def _groups(sketch: Sketch, drawers: int, doors: int, niches: int) -> tuple[str, list[tuple[str, int]]]:
    """How the groups lie, and their roles and counts from the top or the left."""
    rng = sketch.rng
    groups = [(role, count) for role, count in (("drawer", drawers), ("door", doors)) if count]
    lie = pick(rng, ["over", "under", "beside", "between"], [4, 2.2, 2.2, 3]) if len(groups) > 1 else "over"
    if lie == "under" or (lie != "over" and sketch.chance(0.5 if lie == "beside" else 0.8)):
        groups.reverse()
    if len(groups) == 1 and niches and groups[0][1] % 2 == 0 and sketch.chance(0.4):
        lie, groups, niches = "between", [groups[0], ("niche", niches)], 0
    if lie == "between" and groups[0][1] % 2 == 0:
        half = groups[0][0], groups[0][1] // 2
        groups = [half, groups[1], half]
    elif lie == "between":
        lie = "beside"
    if niches:
        groups.insert(pick(rng, [0, len(groups)]), ("niche", niches))
    return lie, groups


def _opened_as_asked(face: Face, opening: str) -> Face:
    """Sliding doors pass each other in pairs, and an odd one passes its neighbour. Empty if one has nowhere to go."""
    if opening in FLAPS:
        return [(role, cell, FLAPS[opening] if role == "door" else joint) for role, cell, joint in face]
    slid = []
    for role, (x, y), joint in face:
        row = sorted(other[0] for kind, other, _ in face if kind == "door" and other[1] == y)
        if role == "door":
            run = [span for span in row if span == x or any(span[n] == one[1 - n] for one in row for n in (0, 1))]
            niches = [other[0] for kind, other, _ in face if kind == "niche" and other[1] == y and {*other[0]} & {*x}]
            run = run if len(run) > 1 else sorted([x, *niches[:1]])
            if len(run) < 2:
                return []
            joint = "slides left" if run.index(x) % 2 or x == run[-1] else "slides right"
        slid.append((role, (x, y), joint))
    return slid


def _suits(face: Face, width: float, height: float, leeway: float) -> bool:
    for role, ((left, right), (bottom, top)), joint in face:
        sizes = FLAP_SIZES if joint in FLAPS.values() else SLIDING_SIZES if "slides" in joint else SIZES[role]
        across, up, (least_x, least_y, most_x, most_y) = width * (right - left), height * (top - bottom), sizes
        least_x = NARROWEST_OF_MANY if role == "drawer" and len(face) > MANY else least_x
        if not (least_x <= across / GRID <= most_x * leeway and least_y <= up / GRID <= most_y * leeway):
            return False
    return bool(face)


def _filling(sketch: Sketch, what: str, cell: Cell, box: Array) -> Face:
    """A bay as a stack of drawers, one drawer, a cupboard, a niche or a blank panel."""
    rng, (x, y), (width, height) = sketch.rng, cell, np.ptp(cell, axis=1) * size(box)[:2] / GRID
    if what == "drawers":
        count = max(1, round(height / pick(rng, [rng.uniform(0.11, 0.26), rng.uniform(0.26, 0.42)], [4, 1])))
        graded = np.linspace(rng.uniform(1.2, 3), 1, count)
        shares = pick(rng, [np.ones(count), graded, rng.uniform(1, 2.5, count)], [3, 2, 1])
        return [one for row in cut(y, list(shares)) for one in _filling(sketch, "drawer", (x, row), box)]
    if what == "drawer":
        return _block(what, [1 + (width > rng.uniform(0.6, 1.35))], x, y)
    if what != "door":
        return [("niche", cell, "")] * (what == "niche")
    if width > FLAP * height and sketch.chance(0.6 if width < WIDEST_FLAP else 0.2):
        is_overhead = box[0, 1] + size(box)[1] * y[0] / GRID > OVERHEAD
        return [(what, cell, "top" if is_overhead or sketch.chance(0.25) else "bottom")]
    if width > rng.uniform(0.52, 0.78):
        return _block(what, [2], x, y)
    off_centre = (np.mean(x) / GRID - 0.5) * size(box)[0] + rng.normal(0, 0.12)
    return [(what, cell, "left" if off_centre < 0 else "right")]


def _by_size(sketch: Sketch, cell: Cell, box: Array) -> Face:
    """Divides a wide or a tall bay again and again, and fills the others."""
    rng, (x, y), (width, height) = sketch.rng, cell, np.ptp(cell, axis=1) * size(box)[:2] / GRID

    def filled(rows: Span, **odds: float) -> Face:
        return _filling(sketch, weighted(rng, odds), (x, rows), box)

    if width > rng.uniform(0.75, 1.4):
        count = max(2, round(width / rng.uniform(0.38, 0.85)))
        columns = cut(x, [1] * count if sketch.chance(0.6) else list(rng.uniform(1, 2, count)))
        return [one for column in columns for one in _by_size(sketch, (column, y), box)]
    if height > TALL and sketch.chance(0.65):
        low = rng.uniform(0.2, min(0.9, height - 0.35)) if sketch.chance(0.8) else height - rng.uniform(0.3, 0.5)
        return [one for row in cut(y, [low, height - low]) for one in _by_size(sketch, (x, row), box)]
    if height > TALL:
        return filled(y, door=8, niche=1)
    if height < LOW:
        return filled(y, drawers=8, niche=0.8, blank=1.5 * (x != ALL))
    if sketch.chance(0.35):
        top = min(rng.uniform(0.1, 0.22), 0.4 * height)
        below, above = cut(y, [height - top, top])
        return filled(above, drawer=8, blank=1.2, niche=0.8) + filled(below, door=5, niche=2.5, drawers=1)
    return filled(y, drawers=4, door=5, niche=0.9, drawer=0.35)


def lay_out(sketch: Sketch, drawers: int, doors: int, niches: int, box: Array, leeway: float = 1.0) -> Face | None:
    """The face of a carcass with that box. None if a few tries give no cells of likely sizes."""
    width, height = size(box)[:2]
    if sketch.free:
        return _by_size(sketch, (ALL, ALL), box)
    for _ in range(4):
        lie, groups = _groups(sketch, drawers, doors, niches)
        rows = {group: _rows(sketch, *group) for group in groups}
        blocks = [(group[0], rows[group]) for group in groups]
        face = _stacked(sketch, blocks, height) if lie in ("over", "under") else _side_by_side(blocks)
        if "opening" in sketch.asked:
            face = _opened_as_asked(face, sketch.asked["opening"])
        if _suits(face, width, height, leeway):
            sketch.facts |= {"lie": lie, "blocks": blocks}
            return sorted(face, key=lambda cell: (-cell[1][1][1], cell[1][0][0]))
    return None


def furnish(sketch: Sketch, carcass: int, face: Face) -> None:
    door = sketch.look.door
    drawer = f"{door if door in ('shaker', 'raised') and not sketch.freely(0.4) else 'plain'} drawer"
    for role, cell, joint in face:
        if role == "niche":
            sketch.front("niche", carcass, cell)
        else:
            sketch.gripped(drawer if role == "drawer" else f"{door} door", carcass, cell, joint)
