"""What the transformer may choose from: whatever can be built, and agrees with the brief."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..geometry.boxes import size
from ..geometry.transforms import Array
from .features import front_name, grip_names, is_leg
from .prompt.brief import Brief
from .transformer import CHOICES
from .tree import AXIS, BOX, DOORS, DRAWERS, GRID, LABEL, OPENINGS, Node, Tree, overall_size
from .vocabulary import CASEWORK, CELLS, CHILDREN, END, FRONTS, GRIPS, LABELS, MOST_FRONTS, Label

SMALLEST_CELL = np.array([0.085, 0.06])
LEFT, TOP, RIGHT, BOTTOM = range(BOX.start, BOX.start + 4)
STEPS = np.arange(CHOICES)


def _labels(allowed: list[bool]) -> Array:
    return np.pad(allowed, (0, CHOICES - len(LABELS)))


@dataclass
class _Face:
    """What is still free of a carcass's face. Cells take it in reading order."""

    free: Array  # (GRID, GRID), across and up
    least: Array  # the GRIDths of the smallest cell

    @classmethod
    def of(cls, tree: Tree, carcass: int) -> "_Face":
        free = np.ones((GRID, GRID), bool)
        for (left, bottom), (right, top) in (n.edges for n in tree if n.parent == carcass and n.label.role in CELLS):
            free[left:right, bottom:top] = False
        sides = np.maximum(overall_size(tree)[:2] * size(tree[carcass].edges) / GRID, SMALLEST_CELL)
        return cls(free, np.ceil(GRID * SMALLEST_CELL / sides).astype(int))

    @cached_property
    def corner(self) -> tuple[int, int]:
        """The left and the top of the next cell."""
        down, left = divmod(int(self.free.T[::-1].argmax()), GRID)
        return left, GRID - down

    def _lengths(self, run: Array, axis: int) -> Array:
        """The lengths that leave, of a run of free places, nothing or enough for another cell."""
        room = int(np.append(run, False).argmin())
        return (room == STEPS) | ((self.least[axis] <= STEPS) & (room - self.least[axis] >= STEPS))

    def allowed(self, slot: int, values: Array, more: int) -> Array:
        """`more` fronts must find room after this one."""
        left, top = self.corner
        if slot in (LEFT, TOP):
            return np.equal(STEPS, left if slot == LEFT else top)
        if slot == RIGHT:
            return np.isin(STEPS, left + STEPS[self._lengths(self.free[left:, top - 1], 0)])
        heights = self._lengths(self.free[left : values[RIGHT], :top].all(axis=0)[::-1], 1)
        heights &= self.free.sum() - STEPS * (values[RIGHT] - left) >= more * self.least.prod()
        return np.isin(STEPS, top - STEPS[heights])


@dataclass(frozen=True)
class Holds:
    brief: Brief = field(default_factory=Brief)
    kinds: tuple[str, ...] = ()  # the labels that the body may have; any, if empty

    def feature(self, name: str, tree: Tree) -> str | None:
        """Its value for the next part, if it has one."""
        doors = sum(node.label.role == "door" for node in tree) if name in self.brief.only_first else 0
        return self.brief.implied.get(name) if doors < self.brief.only_first.get(name, MOST_FRONTS) else None

    def suits(self, label: Label, tree: Tree, parent: Node | None) -> bool:
        """Whether the brief has room for such a child."""
        features = self.brief.implied
        if parent is None:
            return not self.kinds or label.name in self.kinds
        is_casework = tree[0].label.category in CASEWORK
        if parent.label.role in FRONTS:
            grip = features.get(f"{parent.label.role} grip") or ("none" if parent.opening == "sliding" else None)
            return not grip or grip in grip_names(label) or label.role == "none"
        if label.role in FRONTS and is_casework:
            front, glazed = self.feature(name := f"{label.role} front", tree), label.style == "glazed"
            if name in self.brief.only_first and not front:
                return front_name(label) not in (features[name], "appliance")
            if front:
                return front_name(label) == front
            return label.style not in ("appliance", "louvred") and not (glazed and self.brief.finishes)
        if label.role == "niche":
            niches = sum(node.label.role == "niche" for node in tree)
            return features.get("open") != "none" and niches < (self.brief.fittings.compartments or MOST_FRONTS)
        if (base := features.get("base")) and is_casework and (is_leg(label) or label.style == "bracket base"):
            return base in (("legs", label.name) if is_leg(label) else ("bracket",))
        return not (is_casework and label.role in GRIPS)


@dataclass
class Choice:
    """The choices for the next child of one node."""

    holds: Holds
    tree: Tree
    parent: int
    left: Array  # the drawers and doors that the parent has yet to carry
    role: str  # if that is given

    @cached_property
    def _above(self) -> Node | None:
        return self.tree[self.parent] if self.parent >= 0 else None

    @cached_property
    def _face(self) -> _Face | None:
        is_tiled = self._above and self._above.label.role == "carcass" and self.tree[0].label.category in CASEWORK
        return _Face.of(self.tree, self.parent) if is_tiled else None

    @property
    def _slides_alone(self) -> bool:
        """A lone sliding door must leave a niche to slide over."""
        return self.holds.brief.features.get("opening") == "sliding" and self.tree[0].values[DOORS] == 1

    def _labels(self) -> Array:
        """A carcass keeps to its own plan: it neither exceeds it nor ends short of it."""
        above, roles = self._above, {self.role}
        if not self.role:
            roles = {*CHILDREN[above.label.role if above else "none"]}
        may_end = above is not None and not self.role
        if above and above.label.role == "carcass" and not self.role:
            is_full = self._face and not self._face.free.any()
            roles -= set(CELLS) if is_full else {role for role, left in zip(FRONTS, self.left, strict=True) if not left}
            may_end = bool(is_full or not (self.left.any() or self._slides_alone))
        if above and (grip := self.holds.brief.implied.get(f"{above.label.role} grip")):
            may_end = grip == "none" or any(node.parent == self.parent for node in self.tree)
        allowed = _labels([one.role in roles and self.holds.suits(one, self.tree, above) for one in LABELS])
        allowed[END] = may_end
        return allowed

    def _count(self, slot: int, values: Array) -> Array:
        brief, role = self.holds.brief, FRONTS[slot - DRAWERS]
        if role in brief.counts:
            return np.equal(STEPS, brief.counts[role])
        others = values[DRAWERS] if slot == DOORS else brief.counts.get("door", brief.least.get("door", 0))
        return (brief.least.get(role, 0) <= STEPS) & (MOST_FRONTS - others >= STEPS)

    def _plan(self, slot: int) -> Array:
        """No more than the body has left; and all of that for the one carcass of a piece of storage furniture."""
        left = self.left[slot - DRAWERS]
        return left >= STEPS if self.tree[0].label.name == "desk" else left == STEPS

    def allowed(self, slot: int, values: Array) -> Array | None:
        """For a slot, given those before it. None allows all."""
        if slot == LABEL:
            return self._labels()
        role = LABELS[values[LABEL]].role
        if slot in (DRAWERS, DOORS):
            return self._count(slot, values) if role == "body" else self._plan(slot)
        if role in CELLS and LEFT <= slot <= BOTTOM and self._face:
            allowed = self._face.allowed(slot, values, self.left.sum() - (role in FRONTS))
            is_halved = role == "door" and slot == RIGHT and self._slides_alone
            return allowed & (values[LEFT] + GRID // 2 >= STEPS) if is_halved else allowed
        if role == "door" and slot == AXIS:
            opening, is_casework = self.holds.feature("opening", self.tree), self.tree[0].label.category in CASEWORK
            ways = [opening] if opening else ["hinged"] if is_casework else ["hinged", "drop-down"]
            return np.isin(STEPS, [axis for way in ways for axis in OPENINGS[way]])
        return None
