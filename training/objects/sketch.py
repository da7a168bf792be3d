"""An object being laid out, and the facts about it that a caption may state."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from ...model_runtime.describe.tree import GRID, SLOTS, Node, Tree, boxes_of_tree, length_step, overall_size
from ...model_runtime.describe.vocabulary import NUMBERS
from ...model_runtime.geometry.boxes import size
from ...model_runtime.geometry.transforms import Array
from ..furniture.draft import Look, pick

Span = tuple[int, int]
Cell = tuple[Span, Span]  # across and up
ALL: Span = (0, GRID)
# Each joint's axis (x, y, z, -x, -y, -z to slide, and again to turn), pivot (three digits in base 3) and limit.
JOINTS = {
    "drawer": (2, 14, 27),
    "left": (10, 5, 37),
    "right": (7, 23, 37),
    "bottom": (6, 11, 30),
    "top": (9, 17, 30),
    "dial": (8, 12, 90),
    "lid": (9, 9, 35),
    "screen": (9, 9, 40),
    "lift": (1, 10, 60),
    "pull": (0, 4, 45),
}


def between(margin: int) -> Span:
    return margin, GRID - margin


@dataclass
class Sketch:
    rng: Generator
    look: Look
    drawers: int
    doors: int
    tree: Tree = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def add(self, label: str, parent: int, box: list[int], joint: str = "", plan: tuple[int, int] = (0, 0)) -> int:
        values = [NUMBERS[label], *plan, *box, *[0] * (6 - len(box)), *JOINTS.get(joint, ())]
        self.tree.append(Node((*map(int, values), *[0] * (SLOTS - len(values))), parent))
        return len(self.tree) - 1

    def body(self, name: str, sides: Array) -> None:
        self.add(name, -1, [length_step(side) for side in sides], plan=(self.drawers, self.doors))

    @property
    def size(self) -> Array:
        return overall_size(self.tree)

    def size_of(self, node: int) -> Array:
        return size(boxes_of_tree(self.tree[: node + 1], self.size)[node])

    def steps(self, metres: float, axis: int) -> int:
        """A length as GRIDths of the whole."""
        return max(1, round(GRID * metres / self.size[axis]))

    def piece(self, label: str, x: Span = ALL, y: Span = ALL, z: Span = ALL, **more: Any) -> int:
        return self.add(label, 0, [x[0], y[1], x[1], y[0], *z], **more)

    def legs(self, label: str, height: int, width: float, margin: Span = (0, 0)) -> tuple[int, int]:
        """Returns how far in they reach, across and from the front."""
        x, z = margin[0] + self.steps(width, 0), margin[1] + self.steps(width, 2)
        self.piece(label, (margin[0], x), (0, height), (GRID - z, GRID - margin[1]))
        return x, z

    def grip(self, label: str, parent: int, x: float, y: float, *sides: float) -> None:
        self.add(label, parent, [round(x), round(y), *map(length_step, sides)], "dial" if label == "dial" else "")

    def front(self, label: str, carcass: int, cell: Cell, joint: str = "") -> int:
        (left, right), (bottom, top) = cell
        thickness = [length_step(self.look.thickness)] if joint else []
        return self.add(label, carcass, [left, top, right, bottom, *thickness], joint)

    def gripped(self, label: str, carcass: int, cell: Cell, joint: str, face: Array) -> None:
        """A drawer or door on a carcass whose face has that size, with the grips that the look gives it."""
        front, look = self.front(label, carcass, cell, joint), self.look
        if look.grip is None:
            return
        (width, height), (length, thick, proud) = np.ptp(cell, axis=1) * face[:2] / GRID, look.grip_size
        name, habit = "knob" if look.grip == "turned" else f"{look.grip} handle", np.random.default_rng(look.seed)
        long = look.door == "appliance"
        if joint in ("left", "right"):
            upright = look.grip not in ("cup", "turned")
            length = min(0.4 * height if long else length, 0.6 * (height if upright else width))
            edge = GRID * (0.035 + (look.grip == "cup") * length / 2) / width
            y = 60 if not 0.45 < height < 1.1 or cell[1][0] >= 40 or long else pick(habit, [60, 90])
            sides = (thick, length) if upright else (length, thick)
            self.grip(name, front, GRID - edge if joint == "left" else edge, y, *sides, proud)
            return
        two = width > 0.62 and habit.random() < 0.5 and not long
        length = 0.75 * width if long else min(length, (0.3 if two else 0.6) * width)
        edge = GRID * 0.04 / height
        y = {"top": edge, "bottom": GRID - edge}.get(joint, 60)
        for x in (30, 90) if two else (60,):
            self.grip(name, front, x, y, length, thick, proud)
