"""Scenes in which one shape can stand in many places, as one mesh that is counted before it is built."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..geometry.transforms import Array
from ..model.limits import check_triangle_count
from ..model.mesh import Mesh, joined

Node = Any  # whatever hashable thing a format has for one


@dataclass(frozen=True)
class Stored:
    """A mesh in its file's own axes and units, and what those are."""

    mesh: Mesh
    up: str
    unit: float = 1.0  # in metres
    is_stated: bool = True  # by the file, rather than usual for its format


def flattened(
    root: Hashable,
    children: Callable[[Node], Iterable[tuple[Node, Array]]],
    triangle_count: Callable[[Node], int],
    shape: Callable[[Node], Mesh],
) -> Mesh:
    """`children` gives a node's, each with its 4x4 matrix. The other two tell of the node's own shape alone."""
    below, own = cache(lambda node: list(children(node))), cache(triangle_count)
    entered: set[Node] = set()
    children_first: list[Node] = []

    @cache
    def total(node: Node) -> int:
        if node in entered:
            raise ValueError("one of its objects contains itself")
        entered.add(node)
        count = own(node) + sum(total(child) for child, _ in below(node))
        children_first.append(node)
        return count

    check_triangle_count(total(root))
    places, meshes = defaultdict(list, {root: [np.eye(4)[None]]}), []
    for node in filter(total, reversed(children_first)):
        matrices = np.concatenate(places.pop(node))
        meshes += [shape(node).copies(matrices)] if own(node) else []
        for child, matrix in below(node):
            places[child] += [matrices @ matrix] if total(child) else []
    return joined(reversed(meshes))
