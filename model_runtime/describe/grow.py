"""Grows trees in rounds: in each, every unfinished node emits one child or ends."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from ..geometry.transforms import Array
from ..networks.batching import collated
from .questions import ANSWER, DRAWERS_LEFT, PARENT, ROUND, node_arrays, questions
from .transformer import CHOICES, ArticulationTransformer
from .tree import CODE, LABEL, SLOTS, USED, Node, Tree
from .vocabulary import CHILDREN, END, LABELS

MOST_ROUNDS, MOST_NODES = 20, 72
FREE = -1
# A choice is ruled out if it is this much less likely than the best. Counts are guessed only where they are open.
UNLIKELY = np.array([0.08, 0.3, 0.3, *[0.08] * (CODE.start - 3), *[0.01] * 4])
ROLES = np.array([label.role for label in LABELS] + [""] * (CHOICES - len(LABELS)))


@dataclass(frozen=True)
class Given:
    """A node that must come: some or all of its values, and the children that it must begin with."""

    values: tuple[int, ...] = (FREE,) * SLOTS
    children: tuple["Given", ...] = ()
    closed: bool = False  # it gets no other children
    kept: bool = False
    source: int = -1  # its place in the tree that it comes from
    role: str = ""  # if its label is free


@dataclass
class Growth:
    tree: Tree = field(default_factory=list)
    given: list[Given] = field(default_factory=list)  # for each node
    ended: set[int] = field(default_factory=set)

    def next_given(self, parent: int, root: Given) -> Given:
        if parent < 0:
            return root
        above, born = self.given[parent], sum(node.parent == parent for node in self.tree)
        if born < len(above.children):
            return above.children[born]
        return Given((END, *[0] * (SLOTS - 1))) if above.closed else Given()


def _allowed_labels(parent_role: str, left: Array, role: str) -> Array:
    """What can hang from the parent. A carcass keeps to its own plan: it neither exceeds it nor ends short of it."""
    allowed = np.isin(ROLES, [role] if role else CHILDREN[parent_role])  # type: ignore[index]
    allowed[END] = parent_role != "none" and not role
    if parent_role == "carcass" and not role:
        allowed &= ~np.isin(ROLES, np.array(["drawer", "door"])[left == 0])
        allowed[END] = not left.any()
    return allowed


def _choose(logits: Array, slot: int, variety: float, rng: np.random.Generator) -> Array:
    """Gumbel-softmax's choice, with `variety` as the temperature."""
    logits = np.where(logits < logits.max(axis=1, keepdims=True) + np.log(UNLIKELY[slot]), -np.inf, logits)
    return (logits + variety * rng.gumbel(size=logits.shape)).argmax(axis=1)


def _emit(
    network: ArticulationTransformer,
    states: Tensor,
    given: Array,
    labels: Array,
    variety: float,
    rng: np.random.Generator,
) -> Array:
    """A node's values for each state, slot by slot."""
    values = np.zeros((len(states), SLOTS), np.int64)
    for slot in range(SLOTS):
        used = USED[values[:, LABEL], slot]
        if (used & (given[:, slot] == FREE)).any():
            read = network.slot_states(states, torch.as_tensor(values, device=states.device))[slot]
            logits = network.logits(read, slot).cpu().numpy()
            values[:, slot] = _choose(
                np.where(labels, logits, -np.inf) if slot == LABEL else logits, slot, variety, rng
            )
        values[:, slot] = np.where(given[:, slot] == FREE, values[:, slot], given[:, slot]) * used
    return values


def _ask(
    network: ArticulationTransformer, memory: Tensor, trees: list[Tree], asked: list[Array]
) -> tuple[Tensor, Tensor]:
    batch = collated(
        [node_arrays(tree) | {"questions": rows} for tree, rows in zip(trees, asked, strict=True)], memory.device
    )
    for row, rows in enumerate(asked):
        batch["questions"][row, len(rows) :, ROUND] = MOST_ROUNDS + 1
    everything = torch.ones(1, memory.shape[1], dtype=torch.bool, device=memory.device)
    return network(*(batch[name].long() for name in ("values", "paths", "questions")), memory, everything)


@torch.no_grad()
def root_odds(network: ArticulationTransformer, memory: Tensor) -> Array:
    """The probability of each label for the root."""
    state = _ask(network, memory, [[]], [questions([])])[0][0]
    return network.logits(state + network.asked[LABEL], LABEL).softmax(dim=1)[0].cpu().numpy()


@torch.no_grad()
def grow(
    network: ArticulationTransformer, memory: Tensor, root: Given, count: int, variety: float, rng: np.random.Generator
) -> list[Growth]:
    """Those of `count` trees that end within the caps. `memory` is the prompt or the picture, (1, tokens, WIDTH)."""
    growing, done = [Growth() for _ in range(count)], []
    for _ in range(MOST_ROUNDS):
        asked = [questions(growth.tree).astype(np.int64) for growth in growing]
        waiting = [
            [n for n in np.flatnonzero(rows[:, ANSWER] == 0) if rows[n, PARENT] - 1 not in growth.ended]
            for growth, rows in zip(growing, asked, strict=True)
        ]
        done += [growth for growth, open_ones in zip(growing, waiting, strict=True) if not open_ones]
        live = [n for n, growth in enumerate(growing) if waiting[n] and len(growth.tree) < MOST_NODES]
        if not live:
            break
        growing, asked, waiting = ([column[n] for n in live] for column in (growing, asked, waiting))  # type: ignore[assignment]
        states, attention = _ask(network, memory, [growth.tree for growth in growing], asked)

        places = [(row, n) for row, open_ones in enumerate(waiting) for n in open_ones]
        parents = [int(asked[row][n, PARENT]) - 1 for row, n in places]
        given = [growing[row].next_given(parent, root) for (row, _), parent in zip(places, parents, strict=True)]
        labels = [
            _allowed_labels(
                growing[row].tree[parent].label.role if parent >= 0 else "none",
                asked[row][n, DRAWERS_LEFT:PARENT],
                one.role,
            )
            for (row, n), parent, one in zip(places, parents, given, strict=True)
        ]
        index = tuple(np.transpose(places))
        values = _emit(network, states[index], np.array([one.values for one in given]), np.array(labels), variety, rng)
        for (row, _), parent, one, numbers, weights in zip(
            places, parents, given, values.tolist(), attention[index].tolist(), strict=True
        ):
            if numbers[LABEL] == END:
                growing[row].ended.add(parent)
            else:
                growing[row].tree.append(Node(tuple(numbers), parent, one.kept, tuple(weights)))
                growing[row].given.append(one)
    return done
