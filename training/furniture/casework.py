"""Storage furniture, wall units, tables and desks. A builder returns whether the sketch's counts found room."""

import numpy as np

from ...model_runtime.describe.sizes import SIDES
from ...model_runtime.describe.tree import GRID
from ...model_runtime.geometry.transforms import Array
from .draft import box, pick
from .faces import cut, furnish, lay_out
from .primitives import Turned, box_triangles
from .sketch import ALL, Sketch, Span, between

LEGS = ("square leg", "tapered leg", "turned leg")
# The least and most width, height and depth, and how often it has open niches.
STORAGE = {
    "dresser": ((0.7, 0.7, 0.42), (1.6, 1.25, 0.52), 0.04),
    "sideboard": ((1.1, 0.7, 0.4), (2.0, 0.95, 0.5), 0.1),
    "wardrobe": ((0.8, 1.75, 0.52), (2.0, 2.2, 0.62), 0.04),
    "nightstand": ((0.4, 0.45, 0.35), (0.56, 0.68, 0.45), 0.3),
    "cabinet": ((0.45, 0.6, 0.33), (1.3, 1.6, 0.58), 0.12),
    "tv stand": ((1.1, 0.42, 0.38), (1.9, 0.62, 0.46), 0.55),
    "file": ((0.4, 0.6, 0.5), (0.52, 1.4, 0.62), 0.02),
    "bookcase": ((0.6, 1.2, 0.3), (1.2, 2.1, 0.4), 1.0),
}
FREE_SIDES = {
    "sideboard": ((0.7, 0.38, 0.37), (2.0, 1.2, 0.67)),
    "wardrobe": ((0.7, 1.45, 0.35), (2.6, 2.25, 0.7)),
    "nightstand": ((0.22, 0.36, 0.22), (0.62, 0.75, 0.52)),
    "cabinet": ((0.3, 0.58, 0.3), (1.0, 0.95, 0.67)),
    "file": ((0.3, 1.15, 0.32), (0.75, 2.25, 0.64)),
    "table": ((0.45, 0.42, 0.32), (1.6, 0.82, 0.77)),
    "desk": ((0.8, 0.7, 0.44), (2.0, 0.8, 0.77)),
}
WORKTOP_HEIGHT = 1.25  # nothing stands on a higher top
HIGH_LEGS = 1.4  # taller furniture stands on short feet
CORNER_UNIT = 0.6  # the widest carcass that stands across a corner
KITCHEN_UNIT = 1.0  # a lower carcass of a wall unit has a worktop
KNEE_ROOM = 0.45
WORKTOP = 0.042


def _carcass_label(sketch: Sketch) -> str:
    return pick(sketch.rng, ["carcass", "framed carcass"], [3.4 if sketch.free else 1, 1])


def _body(sketch: Sketch, name: str, low: tuple[float, ...], high: tuple[float, ...], leeway: float = 1) -> None:
    """Past the usual range by `leeway`, for counts that need more room or less."""
    stretch = np.array([leeway, leeway, 1])
    sides = np.exp(sketch.rng.uniform(np.log(low / stretch), np.log(high * stretch)))
    sketch.facts["shares"] = (sides - low) / np.subtract(high, low)
    asked = [sketch.asked.get(side, drawn) for side, drawn in zip(SIDES, sides.clip(0.3, (2.8, 2.3, 1)), strict=True)]
    sketch.body(name, sketch.vary(np.array(asked), *FREE_SIDES.get(name, (low, high))))


def _clutter(sketch: Sketch, x: Span, top: int) -> None:
    """What a free sketch may have on a worktop: an upstand, a mirror or a tap, and a basin that hangs through it."""
    rng, (width, height, depth) = sketch.rng, sketch.size * [x[1] - x[0], top, GRID] / GRID
    if height < WORKTOP_HEIGHT and sketch.freely(0.3):
        inset, low = (
            int((x[1] - x[0]) * pick(rng, [0, rng.uniform(0, 0.45)])),
            top + sketch.steps(0.25, 1) * sketch.chance(0.25),
        )
        high = low + sketch.steps(pick(rng, [0.08, rng.uniform(0.1, 1)]), 1)
        sketch.piece(
            "block piece", (x[0] + inset, x[1] - inset), (low, high), (0, sketch.steps(rng.uniform(0.02, 0.14), 2))
        )
    if height < WORKTOP_HEIGHT and sketch.freely(0.1):
        radius = min(width, depth) * rng.uniform(0.28, 0.38)
        bowl = Turned(np.zeros(2), np.array([[0, -0.18], [0.6 * radius, -0.16], [radius, -0.06], [radius, 0.02]]))
        middle = sketch.size[0] * (np.mean(x) / GRID - 0.5)
        sketch.extras.append(bowl.triangles()[..., [0, 2, 1]] + [middle, height, 0])


def _wings(sketch: Sketch, carcass: Array) -> None:
    """The neighbours of a corner unit, which come forward at 45 degrees."""
    wing = box(0, sketch.rng.uniform(0.15, 0.45), carcass[0, 1], carcass[1, 1], -0.25, pick(sketch.rng, [0, -0.2]))
    wing = box_triangles(wing[None]) @ np.array([[1, 0, 1], [0, np.sqrt(2), 0], [-1, 0, 1]]) / np.sqrt(2)
    wing += [carcass[1, 0], 0, carcass[1, 2] - sketch.look.thickness]
    sketch.extras += [wing, wing * [-1, 1, 1]]


def storage(sketch: Sketch, name: str, leeway: float) -> bool:
    rng, (low, high, open_odds) = sketch.rng, STORAGE[name]
    _body(sketch, name, low, high, leeway)
    is_open = sketch.chance(open_odds) or not sketch.drawers + sketch.doors or "open" in sketch.asked
    niches = pick(rng, [1, 2, 3, 4], [6, 2, 1, 0.3 + 2 * (name == "bookcase")]) * is_open
    base = pick(
        rng,
        ["none", "plinth", "bracket base piece", *LEGS],
        [5, 6, 1, 2.5, 1, 0.5] if sketch.free else [1.5, 3, 1.5, 1.5, 2, 0.7],
    )
    top = pick(rng, ["none", "block piece", "moulded top piece"], [2, 2, 1])
    top = "block piece" if "top" in sketch.asked else top
    lift = sketch.vary(
        0.14 if base in LEGS and sketch.size[1] < HIGH_LEGS else 0.08, 0.03, min(0.17, sketch.size[1] / 4)
    )
    lift = (base != "none") * sketch.steps(lift, 1)
    roof = GRID - (top != "none") * sketch.steps(
        sketch.vary(WORKTOP if "top" in sketch.asked else 0.028, 0.012, 0.05), 1
    )
    x, z = (
        sketch.steps(sketch.vary(0.015, 0, 0.04), axis) * (top != "none" and not sketch.freely(0.45)) for axis in (0, 2)
    )
    counts = sketch.drawers, sketch.doors
    carcass = sketch.piece(_carcass_label(sketch), between(x), (lift, roof), (0, GRID - z), plan=counts)
    face = lay_out(sketch, *counts, niches, sketch.box_of(carcass), leeway)
    if face is None:
        return False
    behind = z + sketch.steps(sketch.look.thickness, 2)  # where the fronts' backs are
    if top != "none":
        sketch.piece(top, y=(roof, GRID), z=(0, GRID - behind * sketch.freely(0.2)))
        _clutter(sketch, ALL, GRID)
    if base == "square leg" and sketch.freely(0.3):  # sides that run on to the floor
        sketch.piece(base, (x, x + sketch.steps(0.02, 0)), (0, lift), (GRID // 2, GRID - behind))
    elif base in LEGS:
        sketch.legs(base, lift, sketch.vary(0.048, 0.025, 0.06), (x + sketch.vary(2, 0, 6), z + sketch.vary(4, 0, 12)))
    elif base != "none":
        recess = sketch.vary(10, behind - z, 25) * (base == "plinth")
        recess = pick(rng, [behind - z, 0, -2]) if sketch.freely(0.5) else recess
        sketch.piece(base.replace("plinth", "block piece"), between(x), (0, lift), (0, GRID - z - recess))
    furnish(sketch, carcass, face)
    if sketch.size[0] < CORNER_UNIT and sketch.freely(0.16):
        _wings(sketch, sketch.box_of(carcass))
    sketch.facts |= {"niches": niches, "base": base}
    return True


def _top(sketch: Sketch) -> int:
    """A table's or a desk's, with what stands on it. Returns the height of its underside."""
    under = GRID - sketch.steps(sketch.vary(0.03, 0.012, 0.05), 1)
    sketch.piece(pick(sketch.rng, ["block piece", "moulded top piece"], [4, 1]), y=(under, GRID))
    if sketch.freely(0.2):  # small chests at its back
        sides = sketch.rng.uniform((0.17, 0.09), (0.35, 0.22))
        width, height, depth = *map(sketch.steps, sides, (0, 1)), int(sketch.rng.integers(55, 85))
        for x in [(0, width), (GRID - width, GRID)][: 1 + (2 * width < GRID)]:
            _filled(sketch, sketch.piece("carcass", x, (GRID, GRID + height), (0, depth)), 1)
    else:
        _clutter(sketch, ALL, GRID)
    return under


def _filled(sketch: Sketch, carcass: int, leeway: float) -> bool:
    drawers, doors = sketch.tree[carcass].count
    has_fronts = drawers + doors or (sketch.free and sketch.tree[carcass].label.role == "carcass")
    face = lay_out(sketch, drawers, doors, 0, sketch.box_of(carcass), leeway) if has_fronts else []
    furnish(sketch, carcass, face or [])
    return face is not None


def _on_legs(sketch: Sketch, leeway: float) -> bool:
    """A top on four legs, with an apron that holds the drawers."""
    under, legs = _top(sketch), pick(sketch.rng, LEGS, [2, 2, 1])
    margin = sketch.steps(sketch.vary(0.03, 0, 0.04), 0), sketch.steps(sketch.vary(0.03, 0, 0.04), 2)
    x, _ = sketch.legs(legs, under, sketch.vary(0.055, 0.03, 0.06), margin)
    rows = 1 if sketch.drawers < 4 or (sketch.drawers == 4 and sketch.chance(0.5)) else 2
    drop = sketch.steps(sketch.vary(0.13 * rows if sketch.drawers else 0.07, 0.07, 0.2), 1)
    plan = sketch.drawers, 0
    apron = sketch.piece(_carcass_label(sketch), between(x), (under - drop, under), between(margin[1] + 1), plan=plan)
    if sketch.tree[0].label.name != "desk" and sketch.chance(0.35 if sketch.free else 0.2):
        low = sketch.steps(0.12, 1)
        sketch.piece("block piece", between(x - 2), (low, low + GRID - under), between(margin[1] + 2))
        sketch.facts["niches"] = 1
    sketch.facts |= {"base": legs}
    return _filled(sketch, apron, leeway)


def table(sketch: Sketch, name: str, leeway: float) -> bool:
    sizes = ((0.8, 0.38, 0.48), (1.3, 0.5, 0.7)) if name == "coffee table" else ((0.6, 0.7, 0.38), (1.8, 0.8, 0.9))
    _body(sketch, name, *sizes)
    return _on_legs(sketch, leeway)


def desk(sketch: Sketch, name: str, leeway: float) -> bool:
    rng, drawers, doors = sketch.rng, sketch.drawers, sketch.doors
    _body(sketch, name, (1.0, 0.72, 0.55), (1.8, 0.79, 0.75))
    if not doors and sketch.chance((0.6, 0.7, 0.45, 0.12, 0)[min(drawers, 4)]):
        return _on_legs(sketch, leeway)
    middle = min(pick(rng, [0, 1, 2], [6, 3, 0.4]), drawers)
    rest = drawers - middle
    if doors > 1 or (rest + doors > 1 and sketch.chance(0.3 + 0.15 * rest)):
        left = (pick(rng, [0, rest // 2], [3, 1]), 1) if doors == 1 else (rest // 2, doors // 2)
    else:
        left = 0, 0
    plans = [left, (rest - left[0], doors - left[1])][:: pick(rng, [1, -1])]
    under, width, board = _top(sketch), sketch.steps(sketch.vary(0.4, 0.28, 0.55), 0), sketch.steps(0.03, 0)
    label, depth, carcasses = _carcass_label(sketch), (0, GRID - 3), []
    inner = [1 + (width if sum(plan) else board) for plan in plans]
    if (GRID - sum(inner)) * sketch.size[0] / GRID < KNEE_ROOM:
        return False
    hung = sketch.freely(0.3)  # its pedestals, between two end panels
    lift = under - sketch.steps(rng.uniform(0.26, 0.48), 1) if hung else sketch.freely(0.5) * sketch.vary(0, 5, 24)
    for plan, x in zip(plans, ((1, inner[0]), (GRID - inner[1], GRID - 1)), strict=True):
        y = lift if sum(plan) else 0, under
        carcasses.append(sketch.piece(label if sum(plan) else "block piece", x, y, depth, plan=plan))
        if y[0] and not hung:
            sketch.piece("block piece", x, (0, lift), (0, sketch.vary(0, 102, 118)))
    if hung:
        sketch.piece("square leg", (-1, 1), (0, under), (GRID // 2, depth[1]))
    knees = inner[0], GRID - inner[1]
    if middle:
        carcasses.append(sketch.piece(label, knees, (under - sketch.vary(18, 13, 22), under), depth, plan=(middle, 0)))
    elif sketch.freely(0.3):  # a shelf for a keyboard
        sketch.piece("block piece", knees, (under - 19, under - 16), (36, depth[1]))
    if sketch.chance(0.5) if sketch.free else not middle:
        sketch.piece("block piece", knees, (sketch.vary(60, 16, 80), under), (0, 4))
    filled = all(_filled(sketch, carcass, leeway) for carcass in carcasses)
    sketch.facts |= {"lie": "desk", "pedestals": plans, "middle": middle}
    return filled


def wall_unit(sketch: Sketch, name: str, leeway: float) -> bool:
    """Carcasses of several heights side by side, some with a shallower one above."""
    rng, label = sketch.rng, _carcass_label(sketch)
    widths, (low, high, depth) = (
        rng.uniform(0.3, 1.1, rng.integers(2, 5)),
        rng.uniform((0.4, 1.5, 0.4), (0.9, 2.1, 0.68)),
    )
    sketch.body(name, np.array([widths.sum(), high, depth]))
    lift, worktop = pick(rng, [0, sketch.steps(0.08, 1)]), sketch.steps(rng.uniform(0.012, 0.05), 1)
    for x in cut(ALL, list(widths)):
        height = pick(rng, [low, high, rng.uniform(0.4, 1.4)], [3, 2, 1])
        top, front = sketch.steps(height, 1), pick(rng, [108, rng.integers(84, GRID)], [3, 1])
        _filled(sketch, sketch.piece(label, x, (lift, top), (0, front)), leeway)
        if lift:
            sketch.piece("block piece", x, (0, lift), (0, front - rng.integers(18)))
        if height < KITCHEN_UNIT:  # its worktop ends at its sides, where a taller neighbour's doors begin
            sketch.piece("block piece", x, (top, top + worktop), (0, front + rng.integers(-4, 9)))
            if sketch.chance(0.35):
                above = min(top + worktop + sketch.steps(pick(rng, [0.02, 0.5]), 1), GRID - sketch.steps(0.3, 1))
                _filled(sketch, sketch.piece(label, x, (above, GRID), (0, 66)), leeway)
            else:
                _clutter(sketch, x, top + worktop)
    return True
