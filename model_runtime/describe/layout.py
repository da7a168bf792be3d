"""From a tree's boxes to where each part stands, and to the cavities that a carcass gives up for them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..geometry.boxes import OUTWARD, size
from ..geometry.transforms import Array
from ..model.kinds import KINDS, PIECE, SIDES, Side
from ..model.placement import Placement
from .tree import AXIS, BOX, GRID, Tree, boxes_of_tree, children
from .vocabulary import CELLS, GRIPS

HINGES: dict[int, Side] = {10: "left", 7: "right", 6: "bottom", 9: "top"}  # by the AXIS slot
ROUND = ("tapered leg", "turned leg", "burner", "bottle", "wine bottle", "flask", "jar", "screw cap", "spout cap")
SHELF, SHELF_PITCH, SHELF_SETBACK = 0.016, 0.36, 0.02
BEYOND = 0.01  # a cutter runs this far out of its block


@dataclass(frozen=True)
class Layout:
    tree: Tree
    overall: Array
    clearance: float

    @cached_property
    def boxes(self) -> list[Array]:
        return boxes_of_tree(self.tree, self.overall)

    def having(self, *roles: str) -> list[int]:
        return [number for number, node in enumerate(self.tree) if node.label.role in roles]

    def hinge(self, number: int) -> Side:
        return HINGES.get(self.tree[number].values[AXIS], "left")

    def _edges(self, cell: int) -> Array:
        return np.array(self.tree[cell].values[BOX])[[[0, 3], [2, 1]]]

    def _walls(self, cell: int) -> Array:
        """How much of its carcass a cell leaves along each edge, (2, 3): a wall, or its half of a divider."""
        wall = self.tree[self.tree[cell].parent].label.wall
        return np.pad(np.where(self._edges(cell) % GRID == 0, wall, min(wall, 0.02) / 2), ((0, 0), (0, 1)))

    def front(self, cell: int) -> Array:
        node, margins = self.tree[cell], np.zeros((2, 3))
        if self.tree[node.parent].label.inset:
            margins = self._walls(cell)
            across, end = divmod(SIDES.index(self.hinge(cell)), 2)
            if node.label.role == "door" and across == 0 and self._edges(cell)[1 - end, 0] % GRID:
                margins[1 - end, 0] = 0  # it may meet another door there
        return self.boxes[cell] - OUTWARD * (margins + np.array([1, 1, 0]) * self.clearance)

    def twin(self, door: int) -> int | None:
        """The other leaf of a pair."""
        end, own = int(self.hinge(door) == "left"), self._edges(door)
        for other in children(self.tree, self.tree[door].parent):
            edges, hinges = self._edges(other), {self.hinge(door), self.hinge(other)}
            roles = {self.tree[one].label.role for one in (door, other)}
            meets = edges[1 - end, 0] == own[end, 0] and (edges == own)[:, 1].all()
            if meets and roles == {"door"} and hinges == {"left", "right"}:
                return other
        return None

    def room(self, cell: int) -> Array:
        """The cavity behind a cell. A pair of doors shares one."""
        carcass, twin = self.tree[cell].parent, self.twin(cell)
        rooms = [self.boxes[one] - OUTWARD * self._walls(one) for one in (cell, twin) if one is not None]
        room = np.array([np.min(rooms, axis=0)[0], np.max(rooms, axis=0)[1]])
        room[:, 2] = self.boxes[carcass][:, 2] + [self.tree[carcass].label.wall, BEYOND]
        return room

    def _shelved(self, cell: int) -> list[Array]:
        room = self.room(cell)
        count = 1 if self.tree[cell].label.role == "drawer" else max(1, round(size(room)[1] / SHELF_PITCH))
        levels = np.linspace(room[0, 1], room[1, 1] + SHELF, count + 1)
        spaces = [np.column_stack([room[:, 0], levels[n : n + 2] - [0, SHELF], room[:, 2]]) for n in range(count)]
        behind = self.boxes[cell][0 if self.tree[cell].label.style else 1, 2]
        return [*spaces, np.column_stack([room[:, :2], [behind - SHELF_SETBACK, room[1, 2]]])]

    def cavities(self, carcass: int) -> list[Array]:
        """Boxes to cut from it: a room behind each cell, a recess for each front, and a well under a lid."""
        cells = [child for child in children(self.tree, carcass) if self.tree[child].label.role in CELLS]
        cutters = [space for cell in cells for space in self._shelved(cell)]
        for cell in cells:
            if self.tree[cell].label.style:
                cutters.append(self.front(cell) + OUTWARD * (self.clearance + 1e-5))
                cutters[-1][1, 2] += BEYOND
        box, wall = self.boxes[carcass], self.tree[carcass].label.wall
        if self.having("lid"):
            well = box - OUTWARD * wall
            well[:, 1] = max([box[0, 1], *(self.boxes[cell][1, 1] for cell in cells)]) + wall, box[1, 1] + BEYOND
            cutters.append(well)
        return cutters

    def placement(self, number: int) -> Placement:
        node = self.tree[number]
        label, box = node.label, self.boxes[number]
        if label.role in GRIPS:
            host = self.front(node.parent) if self.tree[node.parent].label.role in CELLS else self.boxes[node.parent]
            return Placement(KINDS[label.role], label.style, node.box_in(host), turns=label.name == "dial")
        if label.role in CELLS:
            door = Placement(KINDS[label.role], label.style, self.front(number), hinge=self.hinge(number))
            if label.role == "door":
                return door
            pocket = self.room(number) - OUTWARD * (self.clearance + 0.001)
            pocket[1, 2] = box[0, 2]
            return replace(door, pocket=pocket, face=label.face)
        if label.style in ROUND:
            box = box.copy()
            box[:, ::2] = box.mean(axis=0)[::2] + OUTWARD * size(box)[::2].mean() / 2
        return Placement(PIECE, label.style, box, motion=node.joint_in(box))

    def offsets(self, number: int) -> Array:
        """Where a piece stands again, from its own box: nowhere, or in the other three corners."""
        x, _, z = -self.boxes[number].sum(axis=0)
        return np.array([[0, 0, 0], [x, 0, 0], [0, 0, z], [x, 0, z]])[: 4 if self.tree[number].label.mirrored else 1]
