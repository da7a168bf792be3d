"""From a tree's boxes to where each part stands, and to the cavities that a carcass gives up for them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..geometry.boxes import OUTWARD, bounds, size
from ..geometry.transforms import Array
from ..model.kinds import KINDS, PIECE, SIDES, Side
from ..model.placement import OVERLAP, Placement
from .fittings import HANGING, SHELF_SETBACK, Fittings, divided, for_hanging, rail_in
from .tree import AXIS, GRID, Tree, boxes_of_tree, children
from .vocabulary import CASEWORK, CELLS, GRIPS

HINGES: dict[int, Side] = {10: "left", 7: "right", 6: "bottom", 9: "top", 3: "left", 0: "right"}  # by the AXIS slot
ROUND = ("tapered leg", "turned leg", "burner", "bottle", "wine bottle", "flask", "jar", "screw cap", "spout cap")
OPEN_SETBACK = 0.003  # of a shelf that shows
SPARE = 3e-5  # beyond the clearance, which the pieces' knitting takes up
TRACK_GAP = 0.004  # before and behind a sliding door
GRIP_REACH = 0.065  # how far in from its edge a sliding door's grip may end
BEYOND = 0.01  # a cutter runs this far out of its block


@dataclass(frozen=True)
class Layout:
    tree: Tree
    overall: Array
    clearance: float
    fittings: Fittings = field(default_factory=Fittings)
    even: bool = True  # False for the objects of release 0.2, whose fronts keep to the grid

    @cached_property
    def boxes(self) -> list[Array]:
        return boxes_of_tree(self.tree, self.overall, self.even)

    def having(self, *roles: str) -> list[int]:
        return [number for number, node in enumerate(self.tree) if node.label.role in roles]

    def hinge(self, number: int) -> Side:
        """Or the side that it slides to: sliding doors pass each other in pairs, and an odd one its neighbour."""
        if len(run := self.run(number)) > 1:
            return "left" if run.index(number) % 2 or number == run[-1] else "right"
        return HINGES.get(self.tree[number].values[AXIS], "left")

    @property
    def _gap(self) -> float:
        return self.clearance and self.clearance + SPARE

    def _cells(self, carcass: int) -> list[int]:
        return [child for child in children(self.tree, carcass) if self.tree[child].label.role in CELLS]

    def slides(self, number: int) -> bool:
        return self.tree[number].label.role == "door" and self.tree[number].opening == "sliding"

    @cached_property
    def _runs(self) -> dict[int, list[int]]:
        def meets(left: int, right: int) -> bool:
            one, other = self.tree[left], self.tree[right]
            return (
                one.parent == other.parent
                and (one.edges == other.edges)[:, 1].all()
                and one.edges[1, 0] == other.edges[0, 0]
            )

        runs: list[list[int]] = []
        for door in sorted(filter(self.slides, range(len(self.tree))), key=lambda door: self.tree[door].edges[0, 0]):
            if run := next((run for run in runs if meets(run[-1], door)), None):
                run.append(door)
            else:
                runs.append([door])
        for run in (run for run in runs if len(run) == 1):
            pairs = (pair for niche in self.having("niche") for pair in ([*run, niche], [niche, *run]))
            run[:] = next((pair for pair in pairs if meets(*pair)), run)
        return {cell: run for run in runs for cell in run}

    def run(self, cell: int) -> list[int]:
        """From the left, the sliding doors that share its tracks; or a lone one and the niche that it slides over."""
        return self._runs.get(cell, [cell])

    def _face(self, carcass: int) -> float:
        """The z at which its boards end."""
        overlaid = [n for n in self._cells(carcass) if self.tree[n].label.style and not self.slides(n)]
        if self.tree[carcass].label.inset or not overlaid or self.tree[0].label.category not in CASEWORK:
            return self.boxes[carcass][1, 2]
        return self.boxes[overlaid[0]][0, 2] - self._gap

    def _track(self, cell: int) -> int:
        """Counted from the front. Four doors meet in the middle on one track; an odd door has its own."""
        place, count = self.run(cell).index(cell), len(self.run(cell))
        return 2 if place == count - 1 and count % 2 else (0, 1, 1, 0)[place % 4]

    def _tracks(self, run: list[int]) -> Array:
        """The room that sliding doors move in."""
        room, face = bounds(np.array([self.room(cell) for cell in run])), self._face(self.tree[run[0]].parent)
        pitch = max(size(self.boxes[cell])[2] for cell in run if self.slides(cell)) + TRACK_GAP
        room[:, 2] = face - TRACK_GAP - pitch * (max(map(self._track, run)) + 1), face
        return room

    def _leaf(self, door: int) -> Array:
        run, leaf, track = self.run(door), self.boxes[door].copy(), self._track(door)
        room, place = self._tracks(run), run.index(door)
        for end, beside in enumerate((run[:place][-1:], run[place + 1 :][:1])):
            passes = beside and self._track(beside[0]) != track
            leaf[end, 0] += (2 * end - 1) * (OVERLAP / 2 if passes else -self._gap)
        leaf[:, :2] = np.clip(leaf, *(room - OUTWARD * self._gap))[:, :2]
        pitch = (size(room)[2] - TRACK_GAP) / (max(map(self._track, run)) + 1)
        leaf[:, 2] += room[1, 2] - TRACK_GAP - track * pitch - leaf[1, 2]
        return leaf

    def _walls(self, cell: int) -> Array:
        """How much of its carcass a cell leaves along each edge, (2, 3): a wall, or its half of a divider."""
        wall = self.tree[self.tree[cell].parent].label.wall
        return np.pad(np.where(self.tree[cell].edges % GRID == 0, wall, min(wall, 0.02) / 2), ((0, 0), (0, 1)))

    def front(self, cell: int) -> Array:
        if len(self.run(cell)) > 1:
            return self._leaf(cell)
        node, margins = self.tree[cell], np.zeros((2, 3))
        if self.tree[node.parent].label.inset:
            margins = self._walls(cell)
            across, end = divmod(SIDES.index(self.hinge(cell)), 2)
            if node.label.role == "door" and across == 0 and self.tree[cell].edges[1 - end, 0] % GRID:
                margins[1 - end, 0] = 0  # it may meet another door there
        return self.boxes[cell] - OUTWARD * (margins + np.array([1, 1, 0]) * self._gap)

    def twin(self, door: int) -> int | None:
        """The other leaf of a pair."""
        end, own = int(self.hinge(door) == "left"), self.tree[door].edges
        for other in children(self.tree, self.tree[door].parent):
            edges, hinges = self.tree[other].edges, {self.hinge(door), self.hinge(other)}
            roles = {self.tree[one].label.role for one in (door, other)}
            meets = edges[1 - end, 0] == own[end, 0] and (edges == own)[:, 1].all()
            if (
                meets
                and roles == {"door"}
                and not (self.slides(door) or self.slides(other))
                and hinges == {"left", "right"}
            ):
                return other
        return None

    def room(self, cell: int) -> Array:
        """The cavity behind a cell. A pair of doors shares one."""
        carcass, twin = self.tree[cell].parent, self.twin(cell)
        rooms = [self.boxes[one] - OUTWARD * self._walls(one) for one in (cell, twin) if one is not None]
        room = np.array([np.min(rooms, axis=0)[0], np.max(rooms, axis=0)[1]])
        room[:, 2] = self.boxes[carcass][:, 2] + [self.tree[carcass].label.wall, BEYOND]
        return room

    @cached_property
    def rooms(self) -> dict[int, Array]:
        """Those that can have shelves or a rail, by their first cell."""
        cells = self.having("door", "niche")
        return {cell: self.room(cell) for cell in cells if (self.twin(cell) or cell) >= cell}

    @cached_property
    def hanging(self) -> list[int]:
        """The cells whose rooms have a rail: the tallest, but for one that keeps its shelves if there are three."""
        heights = {cell: size(room)[1] for cell, room in self.rooms.items() if size(room)[1] > HANGING}
        tall = [cell for cell, height in heights.items() if height > 0.9 * max(heights.values())]
        is_shelved = len(tall) > 2 or (len(tall) > 1 and self.fittings.inner)
        return sorted(tall, key=lambda cell: -round(size(self.rooms[cell])[0], 2))[
            : len(tall) - bool(is_shelved)
        ] * bool(self.fittings.rail)

    def rails(self) -> list[Array]:
        return [rail_in(self.rooms[cell]) for cell in self.hanging]

    def spaces(self, cell: int) -> list[Array]:
        """What the shelves leave of a cell's room."""
        room, fittings, niches = self.rooms[cell], self.fittings, self.having("niche")
        if cell in self.hanging:
            return for_hanging(room)
        if cell not in niches:
            return divided(room, None if fittings.inner is None else fittings.inner + 1)
        shares = np.array_split(range(fittings.compartments or 0), len(niches))
        return divided(room, len(shares[niches.index(cell)]), fittings.cubbies)

    def cavities(self, carcass: int) -> list[Array]:
        """Boxes to cut from it: a room behind each cell, a recess for each front, and a well under a lid."""
        cells, cutters, face = self._cells(carcass), [], self._face(carcass)
        for cell in cells:
            role, behind = self.tree[cell].label.role, face
            if role != "niche" or face < self.boxes[carcass][1, 2]:
                recess = self.front(cell) + OUTWARD * self._gap
                if len(self.run(cell)) > 1:
                    recess = self._tracks(self.run(cell))
                elif role == "niche":
                    recess = np.column_stack([self.boxes[cell][:, :2], [face, face]])
                recess[1, 2], behind = self.boxes[carcass][1, 2] + BEYOND, recess[0, 2]
                cutters.append(recess)
            if role == "drawer":
                cutters.append(self.room(cell))
            elif cell in self.rooms:
                room, setback = self.rooms[cell], SHELF_SETBACK * (role == "door") or OPEN_SETBACK
                cutters += [*self.spaces(cell), np.column_stack([room[:, :2], [behind - setback, room[1, 2]]])]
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
            if self.slides(number):
                door = replace(door, door="sliding")
                travel = door.joint.limit - GRIP_REACH * bool(children(self.tree, number))
                return replace(door, motion=replace(door.joint, limit=travel))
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
