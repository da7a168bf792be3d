"""A carcass: outer boards, divided again and again into bays. The backs of its fronts lie in one plane."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...model_runtime.geometry.boxes import size
from ...model_runtime.geometry.transforms import Array
from . import fronts
from .draft import Draft, pick
from .families import span
from .fronts import Bay


@dataclass(frozen=True)
class Joinery:
    """How a carcass is put together, and how its fronts meet it."""

    board: float  # thickness; 0 for single planes
    frame: float  # the width of a face frame; 0 for none
    covered: tuple[bool, bool, bool, bool]  # whether fronts lie over the sides, bottom, top and dividers
    overlap: float  # the most that a front lies over a board
    proud: float  # where uncovered boards end, from the back of the fronts
    setback: float  # where covered boards end
    dividers: str  # between rows: none, rail or panel
    solid: bool
    bare: bool  # drawers are fronts alone


def random_joinery(draft: Draft) -> Joinery:
    rng, thickness = draft.rng, draft.look.thickness
    board = pick(
        rng, [rng.uniform(0.014, 0.026), rng.uniform(0.005, 0.014), rng.uniform(0.026, 0.05), 0], [6, 1.5, 1, 1]
    )
    frame = rng.uniform(0.025, 0.07) if draft.chance(0.25) else 0.0
    mixed = (draft.chance(0.5), draft.chance(0.6), draft.chance(0.25), draft.chance(0.8))
    covered = pick(rng, [(True,) * 4, (False,) * 4, (True, True, False, True), mixed], [4, 2.2, 1, 2.5])
    overlap = rng.uniform(0.004, 0.016) if draft.chance(0.75 if frame else 0.2) else 1.0
    proud = thickness + pick(rng, [0, rng.uniform(0, 0.02), -rng.uniform(0, 0.6) * thickness], [5, 3, 1.2])
    setback = pick(rng, [0, rng.uniform(0, 0.003)])
    dividers = pick(rng, ["none", "rail", "panel"], [1, 3, 2] if frame else [5, 1.2, 2.5])
    solid = draft.chance(0.12) and covered[3]
    return Joinery(board, frame, covered, overlap, proud, setback, dividers, solid, solid or draft.chance(0.3))


@dataclass
class Carcass:
    draft: Draft
    joinery: Joinery
    outer: Array  # z runs from the back to the plane of the fronts' backs

    def _board(self, bay: Bay, axis: int, face: float, other_face: float, covered: bool, depth: float = np.inf) -> None:
        edge = self.outer[1, 2] + (-self.joinery.setback if covered else self.joinery.proud)
        self.draft.add(
            span(span(bay.room, axis, *sorted([face, other_face])), 2, max(bay.room[0, 2], edge - depth), edge)
        )

    def shell(self, floor: bool = True) -> Bay:
        """Builds the outer boards and returns the bay inside them."""
        draft, joinery, outer = self.draft, self.joinery, self.outer
        whole = Bay(outer, outer)
        room, front = outer.copy(), span(outer, 2, outer[1, 2], outer[1, 2] + draft.look.thickness)
        side, reveal = max(joinery.board, joinery.frame), pick(draft.rng, [0, draft.look.gap / 2, draft.look.gap])
        for axis, end, covered in ((0, 0, 0), (0, 1, 0), (1, 0, 1), (1, 1, 2)):
            inward, edge, over = 1 - 2 * end, outer[end, axis], joinery.covered[covered]
            if (axis, end) == (1, 0) and not floor:
                continue
            width = side + (draft.rng.uniform(0.02, 0.09) if axis and not over and draft.chance(0.25) else 0)
            if not (axis and draft.chance(0.12)):  # bottoms and tops are often only rails
                self._board(whole, axis, edge, edge + inward * joinery.board, over)
            self._board(whole, axis, edge, edge + inward * width, over, pick(draft.rng, [0.02, 0.06]))
            room[end, axis] += inward * width
            front[end, axis] += inward * (max(width - joinery.overlap, reveal) if over else width + draft.look.gap / 2)
        if joinery.solid:
            draft.add(span(outer, 2, high=outer[1, 2] - joinery.setback))
        elif draft.chance(0.85):
            room[0, 2] += pick(draft.rng, [joinery.board, 0.004, 0.04], [3, 3, 1])
            draft.add(span(outer, 2, high=room[0, 2]))
        return Bay(room, front)

    def split(self, bay: Bay, axis: int, shares: list[float], divider: str) -> list[Bay]:
        joinery, gap = self.joinery, self.draft.look.gap
        covered = joinery.covered[3] or divider == "none"
        half = 0.0 if divider == "none" else max(joinery.board, 0.7 * joinery.frame) / 2
        reveal = max(half - joinery.overlap, gap / 2) if covered else half + gap / 2
        cuts = bay.front[0, axis] + size(bay.front)[axis] * np.cumsum(shares)[:-1] / sum(shares)
        for cut in cuts if divider != "none" else ():
            self._board(bay, axis, cut - half, cut + half, covered, 0.04 if divider == "rail" else np.inf)

        def between(box: Array, margin: float) -> list[Array]:
            edges = [box[0, axis] - margin, *cuts, box[1, axis] + margin]
            return [span(box, axis, low + margin, high - margin) for low, high in pairwise(edges)]

        return list(map(Bay, between(bay.room, half), between(bay.front, reveal)))

    def columns(self, bay: Bay, count: int) -> list[Bay]:
        rng = self.draft.rng
        shares = [1.0] * count if self.draft.chance(0.6) else list(rng.uniform(1, 2, count))
        return self.split(bay, 0, shares, pick(rng, ["panel", "rail", "none"], [7, 1, 2]))

    def drawers(self, bay: Bay, count: int | None = None) -> None:
        rng, (width, height, _) = self.draft.rng, size(bay.front)
        count = count or max(1, round(height / pick(rng, [rng.uniform(0.11, 0.26), rng.uniform(0.26, 0.42)], [4, 1])))
        shares = pick(
            rng, [np.ones(count), np.linspace(rng.uniform(1.2, 3), 1, count), rng.uniform(1, 2.5, count)], [3, 2, 1]
        )
        for row in self.split(bay, 1, list(shares), self.joinery.dividers):
            for cell in self.columns(row, 2) if width > rng.uniform(0.6, 1.35) else [row]:
                fronts.drawer(self.draft, cell, self.joinery.bare)

    def cupboard(self, bay: Bay) -> None:
        fronts.shelves(self.draft, bay, pick(self.draft.rng, [self.joinery.setback, self.draft.rng.uniform(0, 0.05)]))
        fronts.doors(self.draft, bay, self.outer[:, 0].mean())

    def niche(self, bay: Bay) -> None:
        flush = -self.joinery.proud if not self.joinery.covered[3] else self.joinery.setback
        fronts.shelves(self.draft, bay, flush)
        self.draft.niches.append(bay.front)

    def fill(self, bay: Bay) -> None:
        """Lays a bay out as its size suggests."""
        draft, rng, (width, height, _) = self.draft, self.draft.rng, size(bay.front)
        if min(*size(bay.room), height) < 0.03:
            draft.add(bay.front)
        elif width > rng.uniform(0.75, 1.4):
            for column in self.columns(bay, max(2, round(width / rng.uniform(0.38, 0.85)))):
                self.fill(column)
        elif height > 1.05 and draft.chance(0.65):
            low = rng.uniform(0.2, min(0.9, height - 0.35)) if draft.chance(0.8) else height - rng.uniform(0.3, 0.5)
            for row in self.split(bay, 1, [low, height - low], pick(rng, ["panel", "none"], [4, 1])):
                self.fill(row)
        elif height > 1.05:
            pick(rng, [self.cupboard, self.niche], [8, 1])(bay)
        elif height < 0.3:
            pick(rng, [self.drawers, self.niche], [8, 1])(bay)
        elif draft.chance(0.35):
            top = min(rng.uniform(0.1, 0.22), 0.4 * height)
            below, above = self.split(bay, 1, [height - top, top], self.joinery.dividers)
            pick(rng, [self.cupboard, self.niche, self.drawers], [5, 2.5, 1])(below)
            pick(rng, [lambda b: self.drawers(b, 1), lambda b: draft.add(b.front), self.niche], [8, 1.2, 0.8])(above)
        else:
            pick(rng, [self.drawers, self.cupboard, self.niche, lambda b: self.drawers(b, 1)], [4, 5, 0.9, 0.35])(bay)
