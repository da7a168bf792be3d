"""An object's tree as it is laid out, and the facts about it that a caption may state.

A sketch keeps to the regular designs that Describe Object learns to make, unless it is `free`. Then it has the
proportions, layouts and clutter of the furniture that Complete Part must learn to read.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from ...model_runtime.describe.tree import GRID, SLOTS, Node, Tree, boxes_of_tree, length_step, overall_size
from ...model_runtime.describe.vocabulary import NUMBERS
from ...model_runtime.geometry.boxes import size
from ...model_runtime.geometry.transforms import Array
from .draft import Look, pick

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
    "slides left": (3, 14, 25),
    "slides right": (0, 14, 25),
    "dial": (8, 12, 90),
    "lid": (9, 9, 35),
    "screen": (9, 9, 40),
    "lift": (1, 10, 60),
    "pull": (0, 4, 45),
}
CUPBOARD_DOOR = (0.45, 1.1)  # the heights of door whose grip may stand near its top
PAIRED_GRIPS = 0.62  # a wider front may have two
LONGEST_GRIP = 0.9


def between(margin: int) -> Span:
    return margin, GRID - margin


@dataclass
class Sketch:
    rng: Generator
    look: Look
    drawers: int
    doors: int
    free: bool = False
    name: str = ""  # of its design
    extras: list[Array] = field(default_factory=list)  # triangles that no node stands for
    tree: Tree = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    asked: dict[str, Any] = field(default_factory=dict)  # what it has only because its caption says so

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def freely(self, probability: float) -> bool:
        """A chance that only a free sketch takes."""
        return self.free and self.chance(probability)

    def vary(self, regular: Any, low: Any, high: Any) -> Any:
        """The regular value, or in a free sketch any in that range."""
        return self.rng.uniform(low, high) if self.free else regular

    def add(self, label: str, parent: int, box: list[int], joint: str = "", plan: tuple[int, int] = (0, 0)) -> int:
        values = [NUMBERS[label], *plan, *box, *[0] * (6 - len(box)), *JOINTS.get(joint, ())]
        self.tree.append(Node((*map(int, values), *[0] * (SLOTS - len(values))), parent))
        return len(self.tree) - 1

    def body(self, name: str, sides: Array) -> None:
        self.name, label = name, name if name in NUMBERS else "unknown"
        self.add(label, -1, [length_step(side) for side in sides], plan=(self.drawers, self.doors))

    def recount(self) -> None:
        """Makes the plans of the body and its carcasses agree with the fronts that they were given."""
        counts = np.zeros((len(self.tree), 2), int)
        for number, node in reversed(list(enumerate(self.tree))):
            self.tree[number] = node = replace(
                node, values=(node.values[0], *counts[number].tolist(), *node.values[3:])
            )
            counts[node.parent] += node.count
        self.drawers, self.doors = self.tree[0].count.tolist()

    @property
    def size(self) -> Array:
        return overall_size(self.tree)

    def box_of(self, piece: int) -> Array:
        return self.tree[piece].box_in(boxes_of_tree(self.tree[:1], self.size)[0])

    def size_of(self, piece: int) -> Array:
        return size(self.box_of(piece))

    def steps(self, metres: float, axis: int) -> int:
        """A length as GRIDths of the whole."""
        return max(1, round(GRID * metres / self.size[axis]))

    def piece(self, label: str, x: Span = ALL, y: Span = ALL, z: Span = ALL, **more: Any) -> int:
        return self.add(label, 0, [x[0], y[1], x[1], y[0], *z], **more)

    def legs(self, label: str, height: int, width: float, margin: Span = (0, 0)) -> tuple[int, int]:
        """Returns how far in they reach, across and from the front."""
        x, z = margin[0] + self.steps(width, 0), margin[1] + self.steps(width, 2)
        if self.free:  # no deeper than it is wide, since a round leg takes the mean of the two
            z = margin[1] + max(1, int((x - margin[0]) * self.size[0] / self.size[2]))
        self.piece(label, (margin[0], x), (0, height), (GRID - z, GRID - margin[1]))
        return x, z

    def grip(self, label: str, parent: int, x: float, y: float, *sides: float) -> None:
        self.add(label, parent, [round(x), round(y), *map(length_step, sides)], "dial" if label == "dial" else "")

    def front(self, label: str, carcass: int, cell: Cell, joint: str = "") -> int:
        (left, right), (bottom, top) = cell
        thickness = [length_step(self.look.thickness)] if joint else []
        return self.add(label, carcass, [left, top, right, bottom, *thickness], joint)

    def gripped(self, label: str, carcass: int, cell: Cell, joint: str) -> None:
        """A drawer or door with the grips that the look gives it. One habit places them alike on every front."""
        front, look, box = self.front(label, carcass, cell, joint), self.look, self.box_of(carcass)
        if look.grip is None:
            return
        joint = joint.removeprefix("slides ")  # the grip is at the edge that it opens from, as on a hinged door
        (width, height), (length, thick, proud) = np.ptp(cell, axis=1) * size(box)[:2] / GRID, look.grip_size
        name = "knob" if look.grip == "turned" else f"{look.grip} handle"
        habit, long = replace(self, rng=np.random.default_rng(look.seed)), look.door == "appliance"
        if joint in ("left", "right"):
            upright = look.grip not in ("cup", "turned") and (look.upright_on_doors or not self.free)
            length = habit.vary(0.4, 0.2, 0.75) * height if long else length
            length = min(length, habit.vary(0.6, 0.6, 0.75) * (height if upright else width), LONGEST_GRIP)
            edge = GRID * (habit.vary(0.035, 0.028, 0.065) + (name != "knob" and not upright) * length / 2) / width
            is_low = CUPBOARD_DOOR[0] < height < CUPBOARD_DOOR[1] and cell[1][0] < GRID / 3 and not long
            y = pick(habit.rng, [60.0, 90.0]) if is_low and not self.free else 60
            if habit.freely(0.7):  # as near to hand height as it can be, or at the bottom
                margin = min(height / 2, habit.rng.uniform(0.03, 0.12) + upright * length / 2)
                hand = habit.rng.uniform(0.9, 1.15) * habit.chance(0.86) - box[0, 1] - size(box)[1] * cell[1][0] / GRID
                y = GRID * np.clip(hand, margin, height - margin) / height
            sides = (thick, length) if upright else (length, thick)
            self.grip(name, front, GRID - edge if joint == "left" else edge, y, *sides, proud)
            return
        two = habit.chance(0.5) and width > PAIRED_GRIPS
        long = long or (habit.freely(0.12) and look.grip in ("bar", "d"))
        length = habit.vary(0.75, 0.6, 0.92) * width if long else min(length, (0.3 if two else 0.6) * width)
        edge = GRID * min(habit.vary(0.04, 0.03, 0.08) / height, 0.5)
        y = {"top": edge, "bottom": GRID - edge}.get(joint, GRID - edge if habit.freely(0.3) else 60)
        for x in (30, 90) if two and not long else (60,):
            self.grip(name, front, x, y, length, thick, proud)
