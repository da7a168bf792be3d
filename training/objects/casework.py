"""Storage furniture, tables and desks. A builder returns whether the sketch's counts found room."""

import numpy as np

from ...model_runtime.describe.tree import GRID
from ..furniture.draft import pick
from .faces import furnish, lay_out
from .sketch import Sketch, between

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


def _carcass_label(sketch: Sketch) -> str:
    return pick(sketch.rng, ["carcass", "framed carcass"])


def _sides(sketch: Sketch, low: tuple[float, ...], high: tuple[float, ...], leeway: float) -> np.ndarray:
    """Past the usual range by `leeway`, for counts that need more room or less."""
    stretch = np.array([leeway, leeway, 1])
    sides = np.exp(sketch.rng.uniform(np.log(low / stretch), np.log(high * stretch)))
    sketch.facts["shares"] = (sides - low) / np.subtract(high, low)
    return sides.clip(0.3, (2.8, 2.3, 1))


def storage(sketch: Sketch, name: str, leeway: float) -> bool:
    rng, (low, high, open_odds) = sketch.rng, STORAGE[name]
    sketch.body(name, _sides(sketch, low, high, leeway))
    is_open = sketch.chance(open_odds) or not sketch.drawers + sketch.doors
    niches = pick(rng, [1, 2, 3, 4], [6, 2, 1, 0.3 + 2 * (name == "bookcase")]) * is_open
    base = pick(rng, ["none", "plinth", "bracket base piece", *LEGS], [1.5, 3, 1.5, 1.5, 2, 0.7])
    top = pick(rng, ["none", "block piece", "moulded top piece"], [2, 2, 1])
    lift = 0 if base == "none" else sketch.steps(0.14 if base in LEGS and sketch.size[1] < 1.4 else 0.08, 1)
    roof = GRID - (top != "none") * sketch.steps(0.028, 1)
    x, z = (sketch.steps(0.015, axis) * (top != "none") for axis in (0, 2))
    counts = sketch.drawers, sketch.doors
    carcass = sketch.piece(_carcass_label(sketch), between(x), (lift, roof), (0, GRID - z), plan=counts)
    face = lay_out(sketch, *counts, niches, sketch.size_of(carcass), leeway)
    if face is None:
        return False
    if top != "none":
        sketch.piece(top, y=(roof, GRID))
    if base in LEGS:
        sketch.legs(base, lift, 0.048, (x + 2, z + 4))
    elif base != "none":
        recess = 10 * (base == "plinth")
        sketch.piece(base.replace("plinth", "block piece"), between(x), (0, lift), (0, GRID - z - recess))
    furnish(sketch, carcass, face)
    sketch.facts |= {"niches": niches, "base": base}
    return True


def _top(sketch: Sketch) -> int:
    under = GRID - sketch.steps(0.03, 1)
    sketch.piece(pick(sketch.rng, ["block piece", "moulded top piece"], [4, 1]), y=(under, GRID))
    return under


def _filled(sketch: Sketch, carcass: int, leeway: float) -> bool:
    drawers, doors = sketch.tree[carcass].count
    face = lay_out(sketch, drawers, doors, 0, sketch.size_of(carcass), leeway) if drawers + doors else []
    furnish(sketch, carcass, face or [])
    return face is not None


def _on_legs(sketch: Sketch, leeway: float) -> bool:
    """A top on four legs, with an apron that holds the drawers."""
    under, legs = _top(sketch), pick(sketch.rng, LEGS, [2, 2, 1])
    margin = sketch.steps(0.03, 0), sketch.steps(0.03, 2)
    x, _ = sketch.legs(legs, under, 0.055, margin)
    rows = 1 if sketch.drawers < 4 or (sketch.drawers == 4 and sketch.chance(0.5)) else 2
    drop = sketch.steps(0.13 * rows if sketch.drawers else 0.07, 1)
    plan = sketch.drawers, 0
    apron = sketch.piece(_carcass_label(sketch), between(x), (under - drop, under), between(margin[1] + 1), plan=plan)
    if sketch.tree[0].label.name != "desk" and sketch.chance(0.2):
        low = sketch.steps(0.12, 1)
        sketch.piece("block piece", between(x - 2), (low, low + GRID - under), between(margin[1] + 2))
        sketch.facts["niches"] = 1
    sketch.facts |= {"base": legs}
    return _filled(sketch, apron, leeway)


def table(sketch: Sketch, name: str, leeway: float) -> bool:
    sizes = ((0.8, 0.38, 0.48), (1.3, 0.5, 0.7)) if name == "coffee table" else ((0.6, 0.7, 0.38), (1.8, 0.8, 0.9))
    sketch.body(name, _sides(sketch, *sizes, 1))
    return _on_legs(sketch, leeway)


def desk(sketch: Sketch, name: str, leeway: float) -> bool:
    rng, drawers, doors = sketch.rng, sketch.drawers, sketch.doors
    sketch.body(name, _sides(sketch, (1.0, 0.72, 0.55), (1.8, 0.79, 0.75), 1))
    if not doors and sketch.chance((0.6, 0.7, 0.45, 0.12, 0)[min(drawers, 4)]):
        return _on_legs(sketch, leeway)
    middle = min(pick(rng, [0, 1, 2], [6, 3, 0.4]), drawers)
    rest = drawers - middle
    if doors > 1 or (rest + doors > 1 and sketch.chance(0.3 + 0.15 * rest)):
        left = (pick(rng, [0, rest // 2], [3, 1]), 1) if doors == 1 else (rest // 2, doors // 2)
    else:
        left = 0, 0
    plans = [left, (rest - left[0], doors - left[1])][:: pick(rng, [1, -1])]
    under, width, board = _top(sketch), sketch.steps(0.4, 0), sketch.steps(0.03, 0)
    label, depth, carcasses = _carcass_label(sketch), (0, GRID - 3), []
    inner = [1 + (width if sum(plan) else board) for plan in plans]
    if (GRID - sum(inner)) * sketch.size[0] / GRID < 0.45:
        return False
    for plan, x in zip(plans, ((1, inner[0]), (GRID - inner[1], GRID - 1)), strict=True):
        carcasses.append(sketch.piece(label if sum(plan) else "block piece", x, (0, under), depth, plan=plan))
    knees = inner[0], GRID - inner[1]
    if middle:
        carcasses.append(sketch.piece(label, knees, (under - 18, under), depth, plan=(middle, 0)))
    else:
        sketch.piece("block piece", knees, (60, under), (0, 4))
    filled = all(_filled(sketch, carcass, leeway) for carcass in carcasses)
    sketch.facts |= {"lie": "desk", "pedestals": plans, "middle": middle}
    return filled
