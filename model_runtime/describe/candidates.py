"""From what was read to the trees that are worth building, the best first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..geometry.boxes import bounds, size
from ..geometry.transforms import Array
from ..model.kinds import CLEARANCE
from ..model.placement import TO_SCENE
from ..model.request import Wish
from .editing import Earlier
from .features import feature_rows
from .grow import FREE, Condition, Given, Growth, grow
from .holds import Holds
from .layout import Layout
from .prompt.lengths import sides_of
from .ranking import BROKEN, UNMET, flaws, unmet
from .reading import Reading
from .sizes import RANGES, SIDES, leaned, proportioned, scaled
from .transformer import ArticulationTransformer
from .tree import BOX, LABEL, PLAN, SLOTS, Node, length_step, overall_size
from .vocabulary import FIXED, NUMBERS, Label

DRAWS, TREES, BUILDS = 16, 3, 2  # each draw grows some trees, and builds the best of them
STRICT_DRAWS = 8  # after these, an object may lack a feature, and a word such as "small" counts for less
LEANING_SPREAD = 0.05  # of a side that such a word sets, from seed to seed
# With more drawers or doors than these, a kind is made as another.
OUTGROWN = {
    "nightstand": (4, 2, "cabinet"),
    "tv stand": (6, 4, "sideboard"),
    "bookcase": (4, 4, "cabinet"),
    "table": (6, 0, "desk"),
    "coffee table": (4, 0, "tv stand"),
}


@dataclass(frozen=True)
class Candidate:
    growth: Growth
    layout: Layout
    scale: float  # scene metres for each of the object's
    notes: tuple[str, ...] = ()

    @property
    def to_scene(self) -> Array:
        return TO_SCENE @ np.diag([*3 * [self.scale], 1])


def _filling(layout: Layout, sides: Array) -> Layout:
    """Stretched so that the object, and not only its root's box, has the sides that are not 0."""
    pieces = layout.having(*FIXED, "lid", "cap")
    boxes = [layout.placement(number).box + offset for number in pieces for offset in layout.offsets(number)]
    filled = np.maximum(size(bounds(np.array(boxes))) / layout.overall, 0.5) if boxes else 1
    return replace(layout, overall=np.where(sides > 0, sides / filled, layout.overall))


@dataclass
class Search:
    reading: Reading
    wish: Wish
    network: ArticulationTransformer
    rng: np.random.Generator
    earlier: Earlier | None = None

    def _grow(self, given: Given, sides: Array, count: int, variety: float) -> list[Growth]:
        brief = self.reading.brief
        kinds = (brief.noun.kind,) if brief.noun and brief.is_subject else ()
        if kinds and kinds[0] in OUTGROWN:
            (drawers, doors, larger), asked = OUTGROWN[kinds[0]], brief.least | brief.counts
            kinds = (larger,) if asked.get("drawer", 0) > drawers or asked.get("door", 0) > doors else kinds
        condition = Condition(self.reading.memory, feature_rows(brief.implied, sides), Holds(brief, kinds))
        return grow(self.network, condition, given, count, variety, self.rng)

    def _roots(self, values: Array, sides: Array, count: int = 1) -> list[Node]:
        """A picture leaves nothing of the root open; nor does a prompt leave one count open when it gives the other."""
        variety = 0 if self.wish.image or self.reading.brief.counts else self.wish.variety
        return [root.tree[0] for root in self._grow(Given(tuple(values), closed=True), sides, count, variety)]

    @cached_property
    def label(self) -> Label:
        return self._roots(np.full(SLOTS, FREE), np.zeros(3))[0].label

    @cached_property
    def _stated(self) -> tuple[Array, list[str]]:
        """The sides that are asked for, in the scene's metres, and notes on how they were read."""
        brief, option = self.reading.brief, np.array(self.wish.size)[[0, 2, 1]]
        usual = np.multiply(RANGES[self.label.name][1], brief.noun.leanings if brief.noun else 1)
        said, notes = sides_of(brief.lengths, usual)
        differs = (option > 0) & (said > 0) & ~np.isclose(option, said, rtol=0.01)
        notes += [f"The {side} is the Size setting's, not the prompt's." for side in np.array(SIDES)[differs]]
        return np.where(option > 0, option, said), notes

    def _sides(self, draw: int) -> tuple[Array, float]:
        """Those that are set, at the size that the object is made at, and its scale."""
        brief, stated = self.reading.brief, self._stated[0]
        sides, scale = scaled(self.label, stated)
        if brief.proportion and draw < STRICT_DRAWS:
            sides = proportioned(self.label, sides, brief.proportion)
        leanings = np.multiply(brief.leanings, brief.noun.leanings if brief.noun else 1)
        leanings **= min(1, (DRAWS - 1 - draw) / (DRAWS - STRICT_DRAWS))
        spread = np.exp(LEANING_SPREAD * min(self.wish.variety, 1) * self.rng.uniform(-1, 1, 3))
        soft = leaned(self.label, leanings) * spread
        if scale != 1:  # a model, or a small thing, keeps its proportions
            return (sides, scale) if stated.any() or not soft.any() else scaled(self.label, soft)
        return np.where(sides > 0, sides, soft), scale

    def _givens(self) -> Iterator[tuple[Given, Array, float]]:
        """The counts are drawn once, so that ranking and failed builds cannot favour easier ones."""
        values = np.full(SLOTS, FREE)
        if earlier := self.earlier:
            first, given = earlier.agreeing(self._roots(values, earlier.overall, 32)), earlier.given()
            given = replace(given, values=(given.values[LABEL], *first.values[PLAN], *given.values[PLAN.stop :]))
            yield from DRAWS * [(given, earlier.overall, earlier.scale)]
            return
        values[LABEL] = NUMBERS[self.label.name]
        for draw in range(DRAWS):
            sides, scale = self._sides(draw)
            if draw in (0, STRICT_DRAWS):
                values[PLAN] = FREE
                root = self._roots(values, sides)[0]
                values[PLAN] = root.values[PLAN]
            steps = root.values[BOX][:3] if self.wish.image and draw < STRICT_DRAWS else 3 * [FREE]
            values[BOX][:3] = [length_step(side) if side else step for side, step in zip(sides, steps, strict=True)]
            yield Given(tuple(values)), sides, scale

    def _candidate(self, growth: Growth, sides: Array, scale: float) -> Candidate:
        brief, earlier = self.reading.brief, self.earlier
        hangs = (
            brief.fittings.rail if brief.fittings.rail is not None else bool(brief.noun and brief.noun.hangs_clothes)
        )
        overall = np.where(sides > 0, sides, overall_size(growth.tree))
        layout = Layout(
            growth.tree, overall, CLEARANCE, replace(brief.fittings, rail=hangs), not earlier or earlier.even
        )
        if earlier:
            has_size = brief.lengths or any(self.wish.size)
            return Candidate(growth, layout, scale, ("The size stays while parts are kept.",) * bool(has_size))
        return Candidate(growth, _filling(layout, sides), scale, tuple(self._stated[1]))

    def _restyled(self, candidate: Candidate) -> Candidate:
        if not self.reading.brief.louvred:
            return candidate
        tree = [
            replace(node, values=(NUMBERS["louvred door"], *node.values[1:]))
            if node.label.name == "shaker door"
            else node
            for node in candidate.layout.tree
        ]
        return replace(candidate, layout=replace(candidate.layout, tree=tree))

    def draws(self, trees: int = TREES) -> Iterator[list[Candidate]]:
        for given, sides, scale in self._givens():
            yield [self._candidate(one, sides, scale) for one in self._grow(given, sides, trees, self.wish.variety)]

    def candidates(self) -> Iterator[Candidate]:
        """Those that have all that is asked for; and at last the others, each with a note on what it lacks."""
        lacking: list[tuple[float, int, Candidate]] = []
        for drawn in self.draws():
            sound: list[tuple[float, int, Candidate]] = []
            for one in drawn:
                if (flaw := flaws(one.layout)) >= BROKEN:
                    continue
                if missing := unmet(one.layout, self.reading.brief):
                    note = f"This {one.layout.tree[0].label.name} could not have {' or '.join(missing)}."
                    lacking.append((flaw + UNMET * len(missing), len(lacking), replace(one, notes=(*one.notes, note))))
                else:
                    sound.append((flaw, len(sound), one))
            yield from (self._restyled(one) for *_, one in sorted(sound)[:BUILDS])
        yield from (self._restyled(one) for *_, one in sorted(lacking)[:STRICT_DRAWS])
