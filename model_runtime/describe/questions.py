"""A tree as the transformer reads it: in each round, every unfinished node is asked for its next child."""

import numpy as np

from ..geometry.transforms import Array
from .tree import DEPTH, SLOTS, Tree
from .vocabulary import CHILDREN, MOST_FRONTS

START, FIRST_CHILD, NEXT_CHILD, AFTER_KEPT = range(4)
# A question's columns: the node that it follows on from, counted from 1, and the rest as they are named.
AFTER, FORM, ROUND, DRAWERS_LEFT, DOORS_LEFT, PARENT, ANSWER = range(7)
MOST_LEFT = MOST_FRONTS


def node_arrays(tree: Tree) -> dict[str, Array]:
    """Row 0 is no node. `paths` lists each node, its parent and so on up to the root."""
    values, paths = np.zeros((len(tree) + 1, SLOTS), np.uint8), np.zeros((len(tree) + 1, DEPTH), np.uint8)
    for row, node in enumerate(tree, 1):
        values[row], paths[row] = node.values, [row, *paths[node.parent + 1, :-1]]
    return {"values": values, "paths": paths}


def questions(tree: Tree) -> Array:
    """All that were or would be asked in growing the tree. ANSWER is the node's row, or 0 where there is none yet."""
    asked = [[0, START, 0, 0, 0, 0, 0]]
    latest = {0: asked[0]}  # each parent's open question
    for row, node in enumerate(tree, 1):
        answered = latest[node.parent + 1]
        answered[ANSWER], now = row, answered[ROUND] + 1
        if node.parent >= 0:
            left = [max(had - used, 0) for had, used in zip(answered[DRAWERS_LEFT:PARENT], node.fronts, strict=True)]
            latest[node.parent + 1] = [row, AFTER_KEPT if node.kept else NEXT_CHILD, now, *left, node.parent + 1, 0]
            asked.append(latest[node.parent + 1])
        if node.label.role in CHILDREN:
            latest[row] = [row, FIRST_CHILD, now, *node.values[1:3], row, 0]
            asked.append(latest[row])
    return np.array(asked, np.uint8)
