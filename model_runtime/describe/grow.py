"""Grows trees in rounds: in each, every unfinished node emits one child or ends."""

from dataclasses import dataclass, field

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from ..geometry.transforms import Array
from ..networks.batching import collated
from .features import NOTHING_STATED
from .holds import Choice, Holds
from .questions import ANSWER, DRAWERS_LEFT, PARENT, ROUND, node_arrays, questions
from .transformer import CHOICES, LAYERS, ArticulationTransformer, Past
from .tree import CODE, LABEL, MOST_NODES, SLOTS, USED, Node, Tree
from .vocabulary import END, MOST_FRONTS

MOST_ROUNDS = MOST_FRONTS + 12
FREE = -1
# A choice is ruled out if it is this much less likely than the best. Counts are guessed only where they are open.
UNLIKELY = np.array([0.08, 0.3, 0.3, *[0.08] * (CODE.start - 3), *[0.01] * 4])


@dataclass(frozen=True)
class Given:
    """A node that must come: some or all of its values, and the children that it must begin with."""

    values: tuple[int, ...] = (FREE,) * SLOTS
    children: tuple["Given", ...] = ()
    closed: bool = False  # it gets no other children
    kept: bool = False
    source: int = -1  # its place in the tree that it comes from
    role: str = ""  # if its label is free


@dataclass(frozen=True)
class Condition:
    """What the network is told, and what its choices are held to."""

    memory: Tensor  # the prompt or the picture, (1, tokens, WIDTH)
    stated: Array = field(default_factory=NOTHING_STATED.copy)
    holds: Holds = field(default_factory=Holds)


@dataclass
class Growth:
    tree: Tree = field(default_factory=list)
    given: list[Given] = field(default_factory=list)  # for each node
    is_whole: bool = False

    def next_given(self, parent: int, root: Given) -> Given:
        if parent < 0:
            return root
        above, born = self.given[parent], sum(node.parent == parent for node in self.tree)
        if born < len(above.children):
            return above.children[born]
        return Given((END, *[0] * (SLOTS - 1))) if above.closed else Given()


def _choose(logits: Array, slot: int, variety: float, rng: np.random.Generator) -> Array:
    """Gumbel-softmax's choice, with `variety` as the temperature."""
    logits = np.where(logits < logits.max(axis=1, keepdims=True) + np.log(UNLIKELY[slot]), -np.inf, logits)
    return (logits + variety * rng.gumbel(size=logits.shape)).argmax(axis=1)


def _emit(
    network: ArticulationTransformer,
    states: Tensor,
    given: Array,
    choices: list[Choice],
    variety: float,
    rng: np.random.Generator,
) -> Array:
    """A node's values for each state, slot by slot."""
    values = np.zeros((len(states), SLOTS), np.int64)
    for slot in range(SLOTS):
        used = USED[values[:, LABEL], slot]
        values[:, slot] = given[:, slot] * used
        if len(free := np.flatnonzero(values[:, slot] == FREE)):
            logits = network.logits(states[free] + network.asked[slot], slot).cpu().numpy()
            for row, number in zip(logits, free, strict=True):
                allowed = choices[number].allowed(slot, values[number])
                if allowed is not None and allowed.any():
                    row[~allowed] = -np.inf
            values[free, slot] = _choose(logits, slot, variety, rng)
        states = states + network.chosen(torch.as_tensor(values[:, slot], device=states.device), slot)
    return values


class _Rounds:
    """Asks the network each round's new questions. It keeps what it made of the earlier ones."""

    def __init__(self, network: ArticulationTransformer, condition: Condition, count: int) -> None:
        self.network, self.memory, device = network, condition.memory, condition.memory.device
        self.stated = torch.as_tensor(condition.stated, device=device).long()[None]
        self.pasts: list[Past] = [[] for _ in range(LAYERS)]
        self.real = torch.zeros(count, 0, dtype=torch.bool, device=device)  # which earlier tokens are no padding

    def keep(self, rows: list[int]) -> None:
        if len(rows) < len(self.real):
            self.real, self.pasts = self.real[rows], [[known[rows] for known in past] for past in self.pasts]

    def ask(self, trees: list[Tree], asked: list[Array]) -> tuple[Tensor, Tensor]:
        arrays = (
            node_arrays(tree) | {"questions": rows, "real": np.ones(len(rows), bool)}
            for tree, rows in zip(trees, asked, strict=True)
        )
        batch = collated(list(arrays), self.memory.device)
        self.real = torch.cat([self.real, batch["real"].bool()], dim=1)
        values, paths, rows = (batch[name].long() for name in ("values", "paths", "questions"))
        tokens = self.network.tokens(values, paths, rows, self.stated)
        present = self.real.new_ones(1, self.memory.shape[1])
        return self.network(tokens, self.real[:, None], self.memory, present, self.pasts)


@torch.no_grad()
def root_odds(network: ArticulationTransformer, memory: Tensor) -> Array:
    """The probability of each label for the root."""
    state = _Rounds(network, Condition(memory), 1).ask([[]], [questions([])])[0][0]
    return softmax(network.logits(state + network.asked[LABEL], LABEL)[0, :CHOICES].cpu().numpy())


@torch.no_grad()
def grow(
    network: ArticulationTransformer,
    condition: Condition,
    root: Given,
    count: int,
    variety: float,
    rng: np.random.Generator,
) -> list[Growth]:
    """Those of `count` trees that end within the caps. They keep their order, or ties would go to the plainest."""
    growing = started = [Growth() for _ in range(count)]
    rounds = _Rounds(network, condition, count)
    for now in range(MOST_ROUNDS):
        every = (questions(growth.tree).astype(np.int64) for growth in growing)
        asked = [rows[(rows[:, ROUND] == now) & (rows[:, ANSWER] == 0)] for rows in every]
        for growth, rows in zip(growing, asked, strict=True):
            growth.is_whole = not len(rows)
        live = [n for n, growth in enumerate(growing) if len(asked[n]) and len(growth.tree) < MOST_NODES]
        if not live:
            break
        growing, asked = [growing[n] for n in live], [asked[n] for n in live]
        rounds.keep(live)
        states, attention = rounds.ask([growth.tree for growth in growing], asked)

        places = [(row, n) for row, rows in enumerate(asked) for n in range(len(rows))]
        parents = [int(asked[row][n, PARENT]) - 1 for row, n in places]
        given = [growing[row].next_given(parent, root) for (row, _), parent in zip(places, parents, strict=True)]
        choices = [
            Choice(condition.holds, growing[row].tree, parent, asked[row][n, DRAWERS_LEFT:PARENT], one.role)
            for (row, n), parent, one in zip(places, parents, given, strict=True)
        ]
        index = tuple(np.transpose(places))
        values = _emit(network, states[index], np.array([one.values for one in given]), choices, variety, rng)
        for (row, _), parent, one, numbers, weights in zip(
            places, parents, given, values.tolist(), attention[index].tolist(), strict=True
        ):
            if numbers[LABEL] != END:
                growing[row].tree.append(Node(tuple(numbers), parent, one.kept, tuple(weights)))
                growing[row].given.append(one)
    return [growth for growth in started if growth.is_whole]
