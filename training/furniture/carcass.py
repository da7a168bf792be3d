"""Joins the boards of a sketch's carcass around its cells, and places the fronts. Their backs lie in one plane."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from ...model_runtime.describe.layout import Layout
from ...model_runtime.describe.tree import GRID, children
from ...model_runtime.describe.vocabulary import CELLS
from ...model_runtime.geometry.boxes import size
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.model.kinds import DOOR, PIECE, SIDES, DoorType
from ...model_runtime.model.placement import Placement
from . import interiors
from .draft import pick
from .families import span
from .interiors import Bay
from .sketch import Sketch

WIDEST_MEMBER = 0.3  # of the smallest cell beside it, so that every drawer keeps a pocket
APRON_HEIGHT = 0.25  # a lower carcass under a table's top is an apron
FLOORED_APRON = 0.13  # a lower apron has no room for a floor
SOLID_ODDS = {"fridge": 0.55, "oven": 0.15, "microwave": 0.12, "dishwasher": 0.3}  # of a housing with no chamber
ALL_COVERED, INSET = (True,) * 4, (False,) * 4


@dataclass(frozen=True)
class Joinery:
    """How a carcass is put together, and how its fronts meet it."""

    board: float  # thickness; 0 for single planes
    covered: tuple[bool, ...]  # whether fronts lie over the sides, bottom, top and dividers
    proud: float  # where uncovered boards end, from the back of the fronts
    fascia: float  # where the panel ends that closes a part of the face with no cell
    frame: float = 0.0  # the width of a face frame
    overlap: float = np.inf  # the most that a front lies over a board
    setback: float = 0.0  # where covered boards end
    dividers: tuple[str, str] = ("panel", "panel")  # between columns and between rows: none, rail or panel
    floor: bool = True
    solid: bool = False
    bare: bool = False  # drawers are fronts alone


def _cabinet_joinery(plain: Joinery, rng: Generator) -> Joinery:
    boards = [rng.uniform(0.014, 0.026), rng.uniform(0.005, 0.014), rng.uniform(0.026, 0.05), 0]
    frame = pick(rng, [0, rng.uniform(0.025, 0.07)], [3, 1])
    mixed = tuple(rng.random(4) < (0.5, 0.6, 0.25, 0.8))
    covered = pick(rng, [ALL_COVERED, (True, True, False, True), mixed], [4, 1, 2.5]) if plain.covered[0] else INSET
    solid = rng.random() < 0.12 and covered[3]
    return Joinery(
        pick(rng, boards, [6, 1.5, 1, 1]),
        covered,
        plain.proud + pick(rng, [0, rng.uniform(0, 0.02), -rng.uniform(0, 0.6) * plain.proud], [5, 3, 1.2]),
        plain.fascia,
        frame,
        rng.uniform(0.004, 0.016) if rng.random() < (0.75 if frame else 0.2) else np.inf,
        pick(rng, [0, rng.uniform(0, 0.003)]),
        (
            pick(rng, ["none", "rail", "panel"], [2, 1, 7]),
            pick(rng, ["none", "rail", "panel"], [1, 3, 2] if frame else [5, 1.2, 2.5]),
        ),
        rng.random() < 0.93,
        solid,
        solid or rng.random() < 0.3,
    )


def _housing_joinery(plain: Joinery, category: str, has_dials: bool, rng: Generator) -> Joinery:
    level = plain.proud * pick(rng, [1, rng.uniform(0.1, 1.25)], [3, has_dials])
    solid = rng.random() < SOLID_ODDS.get(category, 0)
    housing = replace(plain, board=rng.uniform(0.005, 0.06), fascia=level, solid=solid, bare=solid)
    if not plain.covered[0]:
        return replace(housing, proud=level)
    return replace(housing, covered=(True, rng.random() < 0.8, True, True))  # now and then a sill


class Carcass:
    """After construction, `boards` and `meshes` are the carcass, and `placements` has one for each of its cells."""

    def __init__(self, sketch: Sketch, layout: Layout, number: int, rng: Generator) -> None:
        self.sketch, self.layout, self.rng, self.number = sketch, layout, rng, number
        self.boards: list[Array] = []
        self.meshes: list[Array] = []
        self.placements: dict[int, Placement] = {}
        tree, whole = sketch.tree, layout.boxes[number]
        cells = [child for child in children(tree, number) if tree[child].label.role in CELLS]
        self.edges = {cell: tree[cell].edges for cell in cells}
        smallest = np.min([size(layout.boxes[node]) for node in (number, *cells)], axis=0)
        self.widest = WIDEST_MEMBER * smallest[:2]
        self.outer = span(whole, 2, high=whole[1, 2] - sketch.look.thickness)
        self.is_housing = tree[0].label.category not in ("storage", "table", "box") and sketch.name != "wall unit"
        self.joinery = self._joinery()
        self._divide(self._shell(), np.array([[0, 0], [GRID, GRID]]), self._paired(cells))
        self.boards = [board for board in self.boards if (size(board) >= 0).all()]

    @property
    def face(self) -> Array:
        """Its box, up to the panel that its own dials stand on."""
        return span(self.outer, 2, high=self.outer[1, 2] + self.joinery.fascia)

    def _joinery(self) -> Joinery:
        """Describe Object's own way, unless the sketch is free. The carcasses of one object are made alike."""
        sketch, rng = self.sketch, np.random.default_rng(self.sketch.look.seed + 1)
        label, category = sketch.tree[self.number].label, sketch.tree[0].label.category
        plain = Joinery(label.wall, INSET if label.inset else ALL_COVERED, sketch.look.thickness, sketch.look.thickness)
        if not sketch.free:
            return plain
        if self.is_housing:
            return _housing_joinery(plain, category, bool(sketch.facts.get("dials")), rng)
        joinery, height = _cabinet_joinery(plain, rng), size(self.outer)[1]
        if category == "table" and height < APRON_HEIGHT and self.outer[1, 1] < sketch.size[1]:
            covered, floor = (rng.random() < 0.25, True, False, False), rng.random() < 0.35 and height > FLOORED_APRON
            return replace(joinery, covered=covered, floor=floor, frame=0.0, solid=False)
        return joinery

    def _paired(self, cells: list[int]) -> list[list[int]]:
        """The cells of each bay: one, or the two leaves of a pair of doors."""
        bays = {tuple(sorted({cell, self.layout.twin(cell) or cell})): None for cell in cells}
        return [sorted(bay, key=lambda cell: self.edges[cell][0, 0]) for bay in bays]

    def _board(self, room: Array, axis: int, faces: list[float], covered: bool, depth: float = np.inf) -> None:
        edge = self.outer[1, 2] + (-self.joinery.setback if covered else self.joinery.proud)
        self.boards.append(span(span(room, axis, *sorted(faces)), 2, max(room[0, 2], edge - depth), edge))

    def _shell(self) -> Bay:
        """Builds the outer boards and returns the bay inside them."""
        rng, joinery, outer, free, gap = self.rng, self.joinery, self.outer, self.sketch.free, self.sketch.look.gap
        room, front = outer.copy(), span(outer, 2, outer[1, 2], outer[1, 2] + self.sketch.look.thickness)
        reveal, is_loose = pick(rng, [0, gap / 2, gap]), free and not self.is_housing
        sides = (0, 0, 0, True), (0, 1, 0, True), (1, 0, 1, joinery.floor), (1, 1, 2, not self.layout.having("lid"))
        for axis, end, covered, _ in (side for side in sides if side[3]):
            inward, edge, over = 1 - 2 * end, outer[end, axis], joinery.covered[covered]
            extra = rng.uniform(0.02, 0.09) if is_loose and axis and not over and rng.random() < 0.25 else 0
            board, width = np.minimum([joinery.board, max(joinery.board, joinery.frame) + extra], self.widest[axis])
            is_rail = is_loose and axis and rng.random() < 0.12  # bottoms and tops are often only rails
            if not is_rail:
                self._board(outer, axis, [edge, edge + inward * board], over)
            if is_rail or width > board:
                self._board(outer, axis, [edge, edge + inward * width], over, pick(rng, [0.02, 0.06]))
            room[end, axis] += inward * width
            front[end, axis] += inward * (max(width - joinery.overlap, reveal) if over else width + gap / 2)
        if joinery.solid:
            self.boards.append(span(outer, 2, high=outer[1, 2] - joinery.setback))
        elif not is_loose or rng.random() < 0.85:
            back = pick(rng, [joinery.board, 0.004, 0.04], [3, 3 * free, free])
            room[0, 2] += min(back, WIDEST_MEMBER * size(outer)[2])
            self.boards.append(span(outer, 2, high=room[0, 2]))
        return Bay(room, front)

    def _split(self, bay: Bay, axis: int, shares: Array, divider: str) -> list[Bay]:
        joinery, gap = self.joinery, self.sketch.look.gap
        covered = joinery.covered[3] or divider == "none"
        half = 0.0 if divider == "none" else min(max(joinery.board, 0.7 * joinery.frame), self.widest[axis]) / 2
        reveal = max(half - joinery.overlap, gap / 2) if covered else half + gap / 2
        cuts = bay.front[0, axis] + size(bay.front)[axis] * np.cumsum(shares)[:-1] / sum(shares)
        for cut in cuts if divider != "none" else ():
            self._board(bay.room, axis, [cut - half, cut + half], covered, 0.04 if divider == "rail" else np.inf)

        def between(box: Array, margin: float) -> list[Array]:
            edges = [box[0, axis] - margin, *cuts, box[1, axis] + margin]
            return [span(box, axis, low + margin, high - margin) for low, high in pairwise(edges)]

        return list(map(Bay, between(bay.room, half), between(bay.front, reveal)))

    def _divide(self, bay: Bay, area: Array, groups: list[list[int]]) -> None:
        """Splits the bay wherever a line runs right across its area, (2, 2) GRIDths, between the groups of cells."""
        spans = np.array([[self.edges[group[0]][0], self.edges[group[-1]][1]] for group in groups]).reshape(-1, 2, 2)
        for axis in self.rng.permutation(2):
            low, high = spans[..., axis].T
            lines = [
                line for line in np.unique([*area[:, axis], *low, *high]) if not ((low < line) & (line < high)).any()
            ]
            if len(lines) > 2:
                shares, roles = np.diff(lines), {self.sketch.tree[group[0]].label.role for group in groups}
                divider = self.joinery.dividers[axis if "drawer" in roles else 0]
                bays = self._split(bay, axis, shares if np.ptp(shares) > 1 else shares**0, divider)  # undo rounding
                for part, (start, end) in zip(bays, pairwise(lines), strict=True):
                    within = [group for group, edge in zip(groups, low, strict=True) if start <= edge < end]
                    self._divide(part, span(area, axis, start, end), within)
                return
        if groups:
            self._fill(bay, *groups)
        else:
            self.boards.append(span(bay.front, 2, high=self.face[1, 2]))
            self.boards += [bay.room] * self.is_housing

    def _fill(self, bay: Bay, cells: list[int]) -> None:
        rng, sketch, joinery, label = self.rng, self.sketch, self.joinery, self.sketch.tree[cells[0]].label
        if label.role == "drawer":
            drawer, boards = interiors.drawer(bay, sketch.look, sketch.free)
            self.placements[cells[0]] = replace(drawer, face=label.face)
            self.boards += boards
            return
        if sketch.look.door == "round":
            door, face = interiors.porthole(bay, rng)
            self.placements[cells[0]] = Placement(DOOR, "round", door, hinge=self.layout.hinge(cells[0]))
            self.meshes.append(face)
            return
        if label.role == "niche":
            self.placements[cells[0]] = Placement(PIECE, "", bay.front)
            setback = joinery.setback if joinery.covered[3] else -joinery.proud
        else:
            self._hang(bay, cells)
            setback = pick(rng, [joinery.setback, rng.uniform(0, 0.06)], [not self.is_housing, 1])
        self.boards += (
            interiors.any_shelves(bay.room, setback, rng) if sketch.free else interiors.even_shelves(bay.room)
        )
        if sketch.free and self.is_housing and sketch.name != "safe":
            self.boards += interiors.liner(bay.room, rng)

    def _hang(self, bay: Bay, doors: list[int]) -> None:
        shares = np.array([size(self.edges[door])[0] for door in doors])
        leaves = self._split(bay, 0, shares if np.ptp(shares) > 1 else shares**0, "none")
        for door, leaf in zip(doors, leaves, strict=True):
            hinge = self.layout.hinge(door)
            node = self.sketch.tree[door]
            way: DoorType | None = "sliding" if node.opening == "sliding" else None
            self.placements[door] = Placement(DOOR, node.label.style, leaf.front, hinge=hinge, door=way)
            if self.sketch.free and hinge in SIDES[:2] and self.rng.random() < 0.12:
                self.boards += interiors.hinge_plates(leaf.front, SIDES.index(hinge), self.rng)
