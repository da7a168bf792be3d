"""What a prompt can state about a tree, whether a tree has it, and how the network is told."""

from collections.abc import Mapping

import numpy as np

from ..geometry.boxes import size
from ..geometry.transforms import Array
from ..model.kinds import HANDLE
from .layout import Layout
from .tree import GRID, OPENINGS, Node, children, length_step
from .vocabulary import FRONTS, Label

GRIP_NAMES = ("none", "knob", "handle", *HANDLE.styles)
FRONT_NAMES = ("slab", "shaker", "raised", "glazed")
FEATURES: dict[str, tuple[str, ...]] = {
    "drawer grip": GRIP_NAMES,
    "door grip": GRIP_NAMES,
    "drawer front": FRONT_NAMES,
    "door front": FRONT_NAMES,
    "opening": tuple(OPENINGS),
    "base": ("none", "plinth", "bracket", "legs", "square leg", "tapered leg", "turned leg"),
    "top": ("top", "worktop"),
    "open": ("none", "some"),
    "lie": ("over", "under", "beside", "between", "around"),  # of the drawers, to the doors
    "across": tuple(map(str, range(1, 11))),  # fronts in the lowest row of the commoner kind
}
SIZE_STEPS = 3  # of LENGTHS, in each row of a side: the network is told a size to a sixth
SIZE_ROWS = GRID // SIZE_STEPS + 1
_ROWS = [(name, value) for name, values in FEATURES.items() for value in values]
FEATURE_ROWS = 1 + 3 * SIZE_ROWS + len(_ROWS)
THINNEST_WORKTOP = 0.032


def feature_rows(stated: Mapping[str, str], sides: Array) -> Array:
    """The rows of the network's table for what is stated. Row 0 stands for saying nothing."""
    rows = [1 + n * SIZE_ROWS + length_step(side) // SIZE_STEPS if side else 0 for n, side in enumerate(sides)]
    rows += [1 + 3 * SIZE_ROWS + _ROWS.index((name, stated[name])) if name in stated else 0 for name in FEATURES]
    return np.array(rows, np.int16)


NOTHING_STATED = feature_rows({}, np.zeros(3))


def grip_names(label: Label) -> set[str]:
    return {"handle", label.style} if label.role == "handle" else {"knob" if label.role == "knob" else "none"}


def front_name(label: Label) -> str:
    return label.face or ("slab" if label.role == "drawer" else label.style)


def is_leg(label: Label) -> bool:
    return label.name.endswith(" leg")


def tops(layout: Layout) -> list[int]:
    """The pieces that lie over the whole object."""
    pieces = (n for n in layout.having("piece") if layout.tree[n].label.style in ("block", "moulded top"))
    return [n for n in pieces if layout.tree[n].edges[1, 1] == GRID and size(layout.tree[n].edges)[0] > GRID / 2]


def bases(layout: Layout) -> list[int]:
    """The legs, or the plinth, that the object stands on."""
    standing = [n for n in layout.having("piece") if layout.tree[n].edges[0, 1] == 0]
    return [n for n in standing if is_leg(layout.tree[n].label) or layout.tree[n].edges[1, 1] < GRID / 3]


def _base(layout: Layout) -> set[str]:
    for label in (layout.tree[n].label for n in bases(layout)):
        if is_leg(label):
            return {"legs", label.name}
        return {"bracket"} if label.style == "bracket base" else {"plinth"}
    return {"none"}


def _top(layout: Layout) -> set[str]:
    for number in tops(layout):
        is_thick = size(layout.boxes[number])[1] > THINNEST_WORKTOP and layout.tree[number].label.style == "block"
        return {"top", "worktop"} if is_thick or layout.tree[0].label.category == "table" else {"top"}
    return set()


def _lie(drawers: Array, doors: Array) -> set[str]:
    """From the middles of each kind of front, (n, 2), across and up."""
    (low, high), (door_low, door_high) = ((middles.min(axis=0), middles.max(axis=0)) for middles in (drawers, doors))
    stacked = low[1] > door_high[1] or high[1] < door_low[1]
    if stacked:
        return {"over" if low[1] > door_high[1] else "under"}
    if door_low[0] < low[0] and high[0] < door_high[0]:
        return {"between", "beside"}
    return {"around", "beside"} if low[0] < door_low[0] and door_high[0] < high[0] else {"beside"}


def _shared(sets: list[set[str]]) -> set[str]:
    return set.intersection(*sets)


def features_of(layout: Layout) -> dict[str, set[str]]:
    """Every statement that is true of a tree. A feature of parts that it lacks is left out."""
    tree, fronts = layout.tree, {role: layout.having(role) for role in FRONTS}
    found = {"base": _base(layout), "top": _top(layout)}
    pieces = [tree[n] for n in layout.having("piece")]
    has_shelf = tree[0].label.category == "table" and any(_is_low_shelf(piece) for piece in pieces)
    found["open"] = {"some" if layout.having("niche") or has_shelf else "none"}
    for role, numbers in fronts.items():
        if numbers:
            grips = ([grip_names(tree[n].label) for n in children(tree, front)] or [{"none"}] for front in numbers)
            found[f"{role} grip"] = _shared([names for on_one in grips for names in on_one])
            found[f"{role} front"] = _shared([{front_name(tree[n].label)} for n in numbers])
    if fronts["door"]:
        found["opening"] = _shared([{tree[n].opening} for n in fronts["door"]])
    middles = [np.array([layout.boxes[n][:, :2].mean(axis=0) for n in numbers]) for numbers in fronts.values()]
    if all(fronts.values()):
        found["lie"] = _lie(*middles)
    if len(most := max(middles, key=len)):
        found["across"] = {str(np.isclose(most[:, 1], most[:, 1].min()).sum())}
    return {name: true & set(FEATURES[name]) for name, true in found.items()}


def _is_low_shelf(piece: Node) -> bool:
    return piece.edges[0, 1] > 0 and piece.edges[1, 1] < GRID / 2
