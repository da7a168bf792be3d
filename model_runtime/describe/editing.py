"""An object's recipe, and what its kept parts require of the tree that is grown in its place."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.answers import counted
from ..model.asset import Part, descendants
from ..model.mesh import joined
from .grow import FREE, Given
from .layout import Layout
from .tree import CODE, LABEL, PLAN, Node, Tree, children
from .vocabulary import CELLS, FIXED, NUMBERS

FORMAT = 1


def recipe_of(layout: Layout, scale: float, names: dict[int, str], finishes: dict[str, str]) -> dict[str, Any]:
    nodes = [
        {"label": node.label.name, "values": node.values[1:], "parent": node.parent, "part": names.get(number)}
        for number, node in enumerate(layout.tree)
    ]
    looks = {"even": layout.even, "finishes": finishes}
    return {"format": FORMAT, "overall": layout.overall.tolist(), "scale": scale, "nodes": nodes} | looks


@dataclass(frozen=True)
class Earlier:
    tree: Tree
    overall: Array
    scale: float
    kept: dict[int, Part]  # by node
    gripped: set[int]  # the kept fronts that have their grips
    even: bool
    finishes: dict[str, str]

    @classmethod
    def of(cls, recipe: dict[str, Any], kept: list[Part]) -> "Earlier":
        if recipe["format"] != FORMAT:
            raise PartError(f"This object is of format {recipe['format']}: a later PhysPart made it.")
        tree = [Node((NUMBERS[node["label"]], *node["values"]), node["parent"]) for node in recipe["nodes"]]
        numbers = {node["part"]: number for number, node in enumerate(recipe["nodes"])}
        by_node = {numbers[part.name]: part for part in kept if part.name in numbers}
        for number, part in by_node.items():  # what was put on it later counts as part of it
            later = [one.mesh for one in descendants(part, kept) if one.name not in numbers and number]
            by_node[number] = replace(part, mesh=joined([part.mesh, *later]))
        gripped = {numbers[part.parent] for part in kept if part.parent and part.parent in numbers}
        looks = recipe.get("even", False), recipe.get("finishes", {})
        return cls(tree, np.array(recipe["overall"]), recipe["scale"], by_node, gripped, *looks)

    def agreeing(self, roots: list[Node]) -> Node:
        """The first of some roots, drawn for the new prompt, that has room for what is kept."""
        old, has_body = self.tree[0], 0 in self.kept
        least = old.count if has_body else sum((self.tree[number].count for number in self.kept), np.zeros(2, int))
        alike = [root for root in roots if root.label.category == old.label.category]
        if not alike:
            raise PartError(f"Parts of a {old.label.name} cannot be kept in a {roots[0].label.name}. Keep none.")
        for root in alike:
            if (root.count == least if has_body else root.count >= least).all():
                return root
        asked = counted(np.repeat(["drawer", "door"], alike[0].count).tolist())
        raise PartError(
            f"The kept body has cavities for other parts than {asked}. Stop keeping it, or change the prompt."
            if has_body
            else f"More parts are kept than the {asked} asked for. Keep fewer, or change the prompt."
        )

    def given(self, number: int = 0) -> Given:
        """The outline stays, so that kept parts have their places. A kept body holds every front to its cavity."""
        node, has_body = self.tree[number], 0 in self.kept
        values, role, below = np.array(node.values), node.label.role, children(self.tree, number)
        if number in self.kept and number:
            held = [self.given(child) for child in below if child in self.kept]
            return Given(node.values, tuple(held), number in self.gripped, role in CELLS and not has_body, number)
        if role == "body" or role in FIXED:
            if not has_body:
                values[PLAN], values[CODE] = FREE, FREE
            stay = [
                n for n in below if n in self.kept or role == "body" or (has_body and self.tree[n].label.role in CELLS)
            ]
            return Given(tuple(values), tuple(map(self.given, stay)), role == "body", source=number)
        values[LABEL], values[CODE] = FREE, FREE
        return Given(tuple(values), role=role)
