"""How far a grown tree is from being an object: the least faulty is built."""

from itertools import combinations

import numpy as np

from ..geometry.boxes import OUTWARD, overlapping, shared, size
from .layout import Layout
from .tree import children
from .vocabulary import CELLS, FIXED

BROKEN = 10.0
NEEDS = {"box": "lid", "laptop": "lid", "bottle": "cap", "usb": "cap"}
SMALLEST_CELL = np.array([0.12, 0.07])


def _face_flaws(layout: Layout, carcass: int) -> float:
    """Cells should not overlap and, unless there are controls to make room for, should cover the face."""
    cells = [layout.boxes[n][:, :2] for n in children(layout.tree, carcass) if layout.tree[n].label.role in CELLS]
    if not cells:
        return 0.0
    area = size(layout.boxes[carcass])[:2].prod()
    overlap = sum(shared(a, b).prod() for a, b in combinations(cells, 2)) / area
    bare = 1 - sum(size(cell).prod() for cell in cells) / area
    is_casework = layout.tree[0].label.category in ("storage", "table")
    return BROKEN * (
        sum((size(cell) < SMALLEST_CELL).any() for cell in cells) + (overlap > 1e-9)
    ) + 5 * is_casework * max(bare, 0)


def _body_flaws(layout: Layout) -> float:
    """Its pieces should hang together, stand on the floor, and not run through a carcass."""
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
    return BROKEN * (not joined or boxes[:, 0, 1].min() > 1e-9) + 2.0 * through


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
        + sum(_face_flaws(layout, carcass) for carcass in layout.having("carcass"))
        + 0.5 * (len(grips) > 1)
    )
