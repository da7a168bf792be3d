"""Shares a carcass's face out among a given number of drawers, doors and open niches."""

from itertools import pairwise

import numpy as np

from ...model_runtime.describe.tree import GRID
from ...model_runtime.geometry.transforms import Array
from ..furniture.draft import pick
from .sketch import ALL, Cell, Sketch, Span

Block = tuple[str, list[int]]  # a role, and how many cells each of its rows has, from the top
Face = list[tuple[str, Cell, str]]  # each cell's role, place and joint
# The least and most width and height of each.
SIZES = {"drawer": (0.2, 0.085, 1.25, 0.42), "door": (0.22, 0.25, 0.72, 2.3), "niche": (0.2, 0.13, 2.5, 2.3)}
ROW_HEIGHTS = np.array([10, 12, 15, 20, 24, 30, 40, 60])


def _cut(span: Span, shares: list[int]) -> list[Span]:
    edges = span[0] + (span[1] - span[0]) * np.cumsum([0, *shares]) / sum(shares)
    return list(pairwise(edges.round().astype(int).tolist()))


def _rows(sketch: Sketch, role: str, count: int) -> list[int]:
    patterns = [[across] * (count // across) for across in range(1, 7) if count % across == 0]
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
    for count, (top, bottom) in zip(rows, _cut((y[1], y[0]), [1] * len(rows)), strict=True):
        for number, across in enumerate(_cut(x, [1] * count)):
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
    spans = _cut((GRID, 0), shares)
    return [cell for block, span in zip(blocks, spans, strict=True) for cell in _block(*block, ALL, span[::-1])]


def _side_by_side(blocks: list[Block]) -> Face:
    spans = _cut(ALL, [max(rows) for _, rows in blocks])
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


def _suits(face: Face, width: float, height: float, leeway: float) -> bool:
    for role, ((left, right), (bottom, top)), _ in face:
        across, up, (least_x, least_y, most_x, most_y) = width * (right - left), height * (top - bottom), SIZES[role]
        if not (least_x <= across / GRID <= most_x * leeway and least_y <= up / GRID <= most_y * leeway):
            return False
    return bool(face)


def lay_out(sketch: Sketch, drawers: int, doors: int, niches: int, sides: Array, leeway: float = 1.0) -> Face | None:
    """None if a few tries give no cells of likely sizes."""
    width, height = sides[:2]
    for _ in range(4):
        lie, groups = _groups(sketch, drawers, doors, niches)
        rows = {group: _rows(sketch, *group) for group in groups}
        blocks = [(group[0], rows[group]) for group in groups]
        face = _stacked(sketch, blocks, height) if lie in ("over", "under") else _side_by_side(blocks)
        if _suits(face, width, height, leeway):
            sketch.facts |= {"lie": lie, "blocks": blocks}
            return sorted(face, key=lambda cell: (-cell[1][1][1], cell[1][0][0]))
    return None


def furnish(sketch: Sketch, carcass: int, face: Face) -> None:
    door, size = sketch.look.door, sketch.size_of(carcass)
    drawer = f"{door if door in ('shaker', 'raised') else 'plain'} drawer"
    for role, cell, joint in face:
        if role == "niche":
            sketch.front("niche", carcass, cell)
        else:
            sketch.gripped(drawer if role == "drawer" else f"{door} door", carcass, cell, joint, size)
