"""The articulation tree. A node is a row of small whole numbers, which stand for its box, joint and geometry code.

An object's frame has x across, y up and z out of its front, in metres at the size that it is made at.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from ..geometry.boxes import OUTWARD, size
from ..geometry.transforms import Array
from ..model.joint import Joint
from .vocabulary import CELLS, GRIPS, LABELS, MOST_FRONTS, Label

# A node's slots. DRAWERS and DOORS are its plan: how many it is going to carry.
LABEL, DRAWERS, DOORS = range(3)
PLAN, BOX, CODE = slice(1, 3), slice(3, 9), slice(12, 16)
AXIS, PIVOT, LIMIT = 9, 10, 11
SLOTS = 16
GRID = 120  # divides by 2 to 6, so equal fronts share a face exactly
MOST_NODES = 3 * MOST_FRONTS + 12  # two grips on each front, and the body's pieces
DEPTH = 4  # body, carcass, front, grip
LENGTHS = np.geomspace(0.005, 3.2, GRID + 1)
# Where each step lies if it is the nearest to a seventh, a ninth or an eleventh: so many fronts come out equal too.
_SHARES = np.concatenate([np.linspace(0, GRID, parts + 1) for parts in (7, 9, 11)])
EVEN = np.arange(GRID + 1.0)
EVEN[_SHARES.round().astype(int)] = _SHARES
DIRECTIONS = np.vstack([np.eye(3), -np.eye(3)])
OPENINGS = {"hinged": (10, 7), "lift-up": (9,), "drop-down": (6,), "sliding": (0, 3)}  # by the AXIS slot


def length_step(metres: float) -> int:
    return int(np.abs(np.log(LENGTHS / metres)).argmin())


def _used(label: Label) -> list[bool]:
    numbers = {"body": 3, "niche": 4, "none": 0}.get(label.role, 5 if label.role in (*CELLS, *GRIPS) else 6)
    moves = label.role in ("drawer", "door", "lid", "cap") or label.name == "dial"
    plans = label.role in ("body", "carcass")
    return [True, *2 * [plans], *(n < numbers for n in range(6)), *3 * [moves], *4 * [bool(label.style)]]


USED = np.array([_used(label) for label in LABELS])  # the slots that each label has; the others are 0


@dataclass(frozen=True)
class Node:
    """BOX holds, for a body: width, height and depth, as steps of LENGTHS. For a grip: its centre's x and y as
    GRIDths of its parent, then its three sizes. Else: left, top, right and bottom as GRIDths of its parent, then a
    front's thickness, or a piece's back and front.
    """

    values: tuple[int, ...]
    parent: int  # -1 for the root
    kept: bool = False  # given, where the others are generated
    attention: tuple[float, ...] = field(default=(), compare=False)  # to each token of the prompt

    @property
    def label(self) -> Label:
        return LABELS[self.values[LABEL]]

    @property
    def fronts(self) -> tuple[int, int]:
        """The drawers and doors that it is, or plans to carry."""
        role = self.label.role
        return self.values[DRAWERS] + (role == "drawer"), self.values[DOORS] + (role == "door")

    @property
    def count(self) -> Array:
        return np.array(self.fronts)

    @property
    def edges(self) -> Array:
        """A cell's or a piece's lower and upper edges, across and up, in GRIDths of its parent."""
        left, top, right, bottom = self.values[BOX][:4]
        return np.array([[left, bottom], [right, top]])

    @property
    def opening(self) -> str:
        """How a door opens."""
        return next((name for name, axes in OPENINGS.items() if self.values[AXIS] in axes), "hinged")

    def box_in(self, parent: Array, even: bool = False) -> Array:
        numbers, role = np.array(self.values[BOX]), self.label.role
        if role in GRIPS:
            centre, (*face, proud) = parent[0, :2] + size(parent)[:2] * numbers[:2] / GRID, LENGTHS[numbers[2:5]]
            return np.column_stack([centre + OUTWARD * face / 2, parent[1, 2] + np.array([0, proud])])
        steps = numbers[np.array([[0, 3, 4], [2, 1, 5]])]
        box = parent[0] + size(parent) * (EVEN[steps] if even and role in CELLS else steps) / GRID
        if role in CELLS:
            box[:, 2] = parent[1, 2] - LENGTHS[numbers[4]], parent[1, 2]
        return box

    def joint_in(self, box: Array) -> Joint:
        """A slide's limit counts the box's length along it in 30ths, and a hinge's is in steps of three degrees."""
        turns, direction = divmod(self.values[AXIS], len(DIRECTIONS))
        origin = box[0] + size(box) * np.array(np.unravel_index(self.values[PIVOT], (3, 3, 3))) / 2
        if not USED[self.values[LABEL], AXIS]:
            return Joint("fixed", box.mean(axis=0), DIRECTIONS[2])
        if turns:
            return Joint("hinge", origin, DIRECTIONS[direction], float(np.radians(3 * self.values[LIMIT])))
        return Joint("slide", origin, DIRECTIONS[direction], size(box)[direction % 3] * self.values[LIMIT] / 30)


Tree = list[Node]  # parents come before their children, and siblings in order


def overall_size(tree: Tree) -> Array:
    return LENGTHS[list(tree[0].values[BOX][:3])]


def boxes_of_tree(tree: Tree, overall: Array, even: bool = False) -> list[Array]:
    """The object stands on y = 0, centred in x and z."""
    boxes = [np.array([[-0.5, 0, -0.5], [0.5, 1, 0.5]]) * overall]
    for node in tree[1:]:
        boxes.append(node.box_in(boxes[node.parent], even))
    return boxes


def rearranged(tree: Tree, order: list[int]) -> Tree:
    """Those nodes, in that order."""
    return [replace(tree[old], parent=order.index(tree[old].parent) if old else -1) for old in order]


def children(tree: Tree, parent: int) -> list[int]:
    return [number for number, node in enumerate(tree) if node.parent == parent]
