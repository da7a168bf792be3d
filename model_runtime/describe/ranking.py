"""How far a grown tree is from being an object: the least faulty is built."""

from itertools import combinations

import numpy as np

from ..geometry.boxes import OUTWARD, overlapping, shared, size
from .features import features_of, is_leg
from .holds import SMALLEST_CELL
from .layout import Layout
from .prompt.brief import Brief
from .tree import children
from .vocabulary import CASEWORK, CELLS, FIXED, FRONTS

BROKEN = 10.0
WORDING = {
    "grip": '"{}" for the grips',
    "front": "{} fronts",
    "opening": "{} doors",
    "base": '"{}" for the base',
    "top": "a separate {}",
    "open": '"{}" for open shelves',
    "lie": "the drawers {} the doors",
    "across": "{} fronts across",
}
OBLONG_LEG = 2.0  # a leg is at most this much wider than deep, or deeper than wide
OFF_CENTRE = 0.1  # metres
NEEDS = {"box": "lid", "laptop": "lid", "bottle": "cap", "usb": "cap"}
UNMET = 3.0  # for each thing that is asked for and missing: worse than any blemish
LARGEST_FRONTS = {"drawer": (1.3, 0.5), "door": (1.25, 2.8)}


def _face_flaws(layout: Layout, carcass: int) -> float:
    """Cells should not overlap and, unless there are controls to make room for, should cover the face."""
    cells = [layout.boxes[n][:, :2] for n in children(layout.tree, carcass) if layout.tree[n].label.role in CELLS]
    if not cells:
        return 0.0
    area = size(layout.boxes[carcass])[:2].prod()
    overlap = sum(shared(a, b).prod() for a, b in combinations(cells, 2)) / area
    bare = 1 - sum(size(cell).prod() for cell in cells) / area
    is_casework = layout.tree[0].label.category in CASEWORK
    return BROKEN * (
        sum((size(cell) < SMALLEST_CELL).any() for cell in cells) + (overlap > 1e-9)
    ) + 5 * is_casework * max(bare, 0)


def _body_flaws(layout: Layout) -> float:
    """Its pieces should hang together, stand on the floor, have legs that are legs, and not run through a carcass."""
    fixed = layout.having(*FIXED)
    boxes = np.array([layout.boxes[n] for n in fixed]).reshape(-1, 2, 3)
    touching = overlapping(boxes[:, None], boxes[None] + OUTWARD * 1e-6)
    joined = len(fixed) and np.linalg.matrix_power(touching, len(fixed)).all()
    through = sum(
        shared(layout.boxes[a], layout.boxes[b]).prod() > 1e-9
        for a in layout.having("carcass")
        for b in fixed
        if a != b
    )
    plans = (size(layout.boxes[n])[::2] for n in fixed if is_leg(layout.tree[n].label))
    is_misshapen = any(plan.max() > OBLONG_LEG * plan.min() for plan in plans)
    return BROKEN * (not joined or is_misshapen or boxes[:, 0, 1].min() > 1e-9) + 2.0 * through


def _front_flaws(layout: Layout) -> float:
    """Fronts of a kind should come in few sizes and none too large, and a sliding door needs somewhere to go."""
    flaw = BROKEN * any(layout.slides(door) and len(layout.run(door)) < 2 for door in layout.having("door"))
    for role in FRONTS:
        sides = np.array([size(layout.boxes[n])[:2] for n in layout.having(role)]).reshape(-1, 2)
        kinds = sum(len(np.unique(lengths.round(4))) for lengths in sides.T)
        flaw += min(0.3 * max(kinds - 3, 0), 2.0) + 0.5 * bool((sides > LARGEST_FRONTS[role]).any())
    return flaw


def unmet(layout: Layout, brief: Brief) -> list[str]:
    """What the brief states and the tree lacks, each in a few words."""
    found, wanted, missing = features_of(layout), brief.fittings, []
    for name, value in brief.features.items():
        if name.endswith(("grip", "front")) and name not in found:  # there must be a front of either kind to have it
            is_met = any(other.endswith(name[-4:]) and brief.features.get(other) == value for other in found)
            is_met |= value == "none"
        elif name in brief.only_first:
            is_met = True  # the holds see to that
        else:
            is_met = value in found.get(name, {value} if name in ("lie", "across") else ())
        missing += [] if is_met else [WORDING.get(name.split()[-1], "{}").format(value)]
    if brief.drawers_at and "lie" in found:
        drawers, doors = (np.mean([layout.boxes[n][:, 0] for n in layout.having(role)]) for role in FRONTS)
        is_met = drawers < doors - OFF_CENTRE if brief.drawers_at == "left" else drawers > doors + OFF_CENTRE
        missing += [] if is_met else [f"the drawers on the {brief.drawers_at}"]
    if wanted.rail and not layout.hanging:
        missing.append("a hanging rail")
    if wanted.compartments and (niches := layout.having("niche")):
        has = sum(len(layout.spaces(niche)) for niche in niches if niche not in layout.hanging)
        missing += [f"{wanted.compartments} open compartments"] * (has != wanted.compartments)
    return list(dict.fromkeys(missing))


def flaws(layout: Layout) -> float:
    """0 for a tree like those that were learnt, and BROKEN or more for one that cannot be built as it stands."""
    tree = layout.tree
    if any((size(box) <= 0).any() for box in layout.boxes):
        return np.inf
    found = np.array([len(layout.having(role)) for role in ("drawer", "door")])
    needed = NEEDS.get(tree[0].label.category)
    off_plan = (found != tree[0].count).any() or len(layout.having("lid", "cap")) != bool(needed)
    grips = {len(children(tree, front)) > 0 for front in layout.having("drawer", "door")}
    return float(
        BROKEN * (off_plan or bool(needed and not layout.having(needed)))
        + _body_flaws(layout)
        + _front_flaws(layout)
        + sum(_face_flaws(layout, carcass) for carcass in layout.having("carcass"))
        + 0.5 * (len(grips) > 1)
    )
