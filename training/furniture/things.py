"""Appliances, safes, boxes, laptops, bottles and USB sticks, at the size that each is made at."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...model_runtime.describe.tree import GRID
from .draft import pick
from .sketch import ALL, Cell, Sketch, Span, between


def _rows(span: Span, count: int) -> list[Span]:
    """From the top down."""
    edges = np.linspace(span[1], span[0], count + 1).round().astype(int).tolist()
    return list(zip(edges[1:], edges, strict=False))


def _housing(sketch: Sketch, y: Span, front: int = GRID, label: str = "housing") -> int:
    if sketch.name in ("oven", "microwave") and sketch.freely(0.3):
        label = "strongbox"  # its doors lie within a surround
    return sketch.piece(label, y=y, z=(0, front), plan=(sketch.drawers, sketch.doors))


def _drawers(sketch: Sketch, carcass: int, span: Span) -> None:
    for row in _rows(span, sketch.drawers):
        sketch.gripped("plain drawer", carcass, (ALL, row), "drawer")


def _dials(sketch: Sketch, housing: int, panel: Cell, places: Any, width: float = 0, proud: float = 0) -> None:
    """At those places or, in a free sketch, any row or column that fits the panel."""
    if sketch.free:
        rng, extent = sketch.rng, np.ptp(panel, axis=1) * sketch.size_of(housing)[:2] / GRID
        along, width = extent.argmax(), min(rng.uniform(0.028, 0.058), 0.65 * extent.min())
        count = min(rng.integers(1, 7), int(extent[along] / width / 1.5))
        stretch = pick(rng, [(0.05, 0.95), (0.45, 0.95), (0.05, 0.6)], [1, count < 3, count < 3])
        places, proud = np.tile(np.mean(panel, axis=1), (count, 1)), max(0.01, width * rng.uniform(0.25, 0.7))
        places[:, along] = np.interp(np.linspace(*stretch, 2 * count + 1)[1::2], (0, 1), panel[along])
    for x, y in places:
        sketch.grip("dial", housing, x, y, width, width, proud)
    sketch.facts["dials"] = len(places)


def microwave(sketch: Sketch, name: str, leeway: float) -> bool:
    rng = sketch.rng
    sketch.body(name, rng.uniform((0.45, 0.27, 0.33), (0.6, 0.36, 0.44)) * sketch.vary(1, 0.78, (1.05,) * 3))
    keyed, edge = sketch.chance(0.25 if sketch.free else 0.55), int(sketch.vary(pick(rng, [88, 92]), 86, 102))
    housing = _housing(sketch, (4, GRID), 116 if keyed else GRID)
    sketch.legs("square leg", 4, 0.035, (5, 10))
    if keyed:
        sketch.piece("keypad piece", (edge + 2, 118), (8, 116), (116, GRID))
    hinge = sketch.facts["hinge"] = pick(rng, ["left", "bottom"], [3 if sketch.free else 6, 1])
    sketch.gripped("appliance door", housing, ((0, edge), ALL), hinge)
    if not keyed:
        _dials(sketch, housing, ((edge, GRID), ALL), [((edge + GRID) // 2, y) for y in (84, 36)], 0.05, 0.02)
    return True


def oven(sketch: Sketch, name: str, leeway: float) -> bool:
    rng = sketch.rng
    hob = sketch.chance(0.75)
    abreast = sketch.doors == 2 and hob and sketch.chance(0.6)
    height = 0.9 if hob else 0.15 + 0.47 * sketch.doors + 0.15 * sketch.drawers
    sides = np.array([0.95 if abreast else rng.uniform(0.55, 0.76), height, 0.6]) * rng.uniform(0.95, 1.05)
    sketch.body(name, sides * sketch.vary(1, 0.8, (1.2, 1.08, 1.1)))
    housing = _housing(sketch, (6, 117) if hob else ALL)
    if hob:
        sketch.piece("block piece", y=(0, 6), z=(0, 110))
        sketch.piece("burner", (18, 18 + sketch.steps(0.17, 0)), (117, GRID), (70, 104))
    if sketch.freely(0.3):  # a splashback
        sketch.piece("block piece", between(4), (117, 138), (0, rng.integers(8, 70)))
    low, high = 22 * sketch.drawers or int(sketch.freely(0.6) * sketch.vary(0, 5, 26)), int(sketch.vary(100, 97, 110))
    pair = [((0, 60), (low, high)), ((60, GRID), (low, high))]
    for cell in pair if abreast else [(ALL, row) for row in _rows((low, high), sketch.doors)]:
        sketch.gripped("appliance door", housing, cell, "left" if sketch.freely(0.08) else "bottom")
    _drawers(sketch, housing, (0, low))
    across = np.linspace(0, GRID, pick(rng, [4, 5] if hob else [2, 3]) + 2)[1:-1]
    _dials(sketch, housing, (ALL, (high, GRID)), [(x, 110) for x in across], 0.042, 0.022)
    sketch.facts["hob"] = hob
    return True


def dishwasher(sketch: Sketch, name: str, leeway: float) -> bool:
    sketch.body(name, np.array([pick(sketch.rng, [0.6, 0.46], [3, 1]), 0.85, 0.6]) * sketch.rng.uniform(0.96, 1.04))
    housing = _housing(sketch, (12, 117), 118)
    sketch.piece("block piece", y=(117, GRID))
    sketch.piece("block piece", y=(0, 12), z=(0, 106))
    sketch.piece("buttons piece", between(2), (104, 116), (118, GRID))
    if sketch.doors:
        sketch.gripped("slab door", housing, (ALL, (0, 103)), "bottom")
    _drawers(sketch, housing, (0, 103))
    return True


def fridge(sketch: Sketch, name: str, leeway: float) -> bool:
    rng, doors = sketch.rng, sketch.doors
    abreast = doors > 2 or (doors == 2 and sketch.chance(0.4 + 0.5 * bool(sketch.drawers)))
    small = doors == 1 and not sketch.drawers and sketch.chance(0.4)
    sides = np.array([0.9 if abreast else 0.6, 0.85 if small else 1.8, 0.64]) * rng.uniform(0.94, 1.06)
    sketch.body(name, sides * sketch.vary(1, (0.85, 0.75, 0.85), (1.18, 1.08, 1.35)))
    sketch.look = replace(sketch.look, thickness=sketch.vary(0.045, 0.03, 0.13))
    housing, low = _housing(sketch, (4, GRID)), 24 * sketch.drawers
    sketch.piece("block piece", y=(0, 4), z=(0, sketch.vary(108, 98, GRID)))
    split = pick(rng, [48, 84]) if not low and not abreast else (low + GRID) // 2 - 12
    split, top = split + int(sketch.vary(0, -12, 8)), GRID - 4 * sketch.freely(0.3)
    rows = [(low, top)] if doors == 1 + abreast else [(split, top), (low, split)]
    label = "appliance door" if sketch.free else "slab door"
    single = "bottom" if abreast and sketch.free else "left" if sketch.freely(0.5) else "right"
    cells = [(x, y) for y in rows for x in ([(0, 60), (60, GRID)] if abreast else [ALL])]
    for x, y in [*cells[:2], (ALL, rows[1])] if doors == 3 else cells:
        sketch.gripped(label, housing, (x, y), single if x == ALL else "right" if x[0] else "left")
    _drawers(sketch, housing, (0, low))
    return True


def washer(sketch: Sketch, name: str, leeway: float) -> bool:
    sketch.body(name, sketch.rng.uniform((0.55, 0.78, 0.48), (0.7, 0.98, 0.68)))
    sketch.look, high = replace(sketch.look, door="round"), int(sketch.rng.integers(100, 109))
    housing = _housing(sketch, ALL)
    sketch.front("appliance door", housing, (ALL, (0, high)), pick(sketch.rng, ["left", "right"], [3, 1]))
    _dials(sketch, housing, (ALL, (high, GRID)), [])
    return True


def safe(sketch: Sketch, name: str, leeway: float) -> bool:
    rng = sketch.rng
    height = rng.uniform(0.38, 0.8) + 0.35 * (sketch.doors - 1) + 0.18 * sketch.drawers
    sketch.body(
        name, np.array([rng.uniform(0.4, 0.6), height, rng.uniform(0.38, 0.52)]) * sketch.vary(1, 0.55, (1.05,) * 3)
    )
    sketch.look, lift = (
        replace(sketch.look, thickness=sketch.vary(0.035, 0.02, 0.05)),
        sketch.steps(0.03, 1) * sketch.chance(0.75),
    )
    strongbox = _housing(sketch, (lift, GRID), label="strongbox")
    if lift:
        sketch.legs("square leg", lift, 0.06, (4, 4))
    hinge, low = pick(rng, ["left", "right"]), 30 * sketch.drawers
    for row in _rows((low, GRID), sketch.doors):
        if sketch.freely(0.6):
            sketch.gripped("slab door", strongbox, (ALL, row), hinge)
            continue
        door, dial = (
            sketch.front("slab door", strongbox, (ALL, row), hinge),
            sketch.vary(0.095, 0.03, sketch.size[0] / 5),
        )
        sketch.grip("dial", door, 60, 68, dial, dial, min(0.035, dial / 2))
        sketch.grip("d handle", door, 104 if hinge == "left" else 16, 60, 0.018, 0.13, 0.045)
    _drawers(sketch, strongbox, (0, low))
    return True


def box(sketch: Sketch, name: str, leeway: float) -> bool:
    rng, is_chest = sketch.rng, name == "chest"
    sides = (
        rng.uniform((0.7, 0.42, 0.4), (1.1, 0.58, 0.52)) if is_chest else rng.uniform((0.4, 0.2, 0.3), (0.75, 0.4, 0.5))
    )
    sketch.body(name, sides + np.array([0, 0.08 * sketch.drawers, 0]))
    lid = sketch.facts["lid"] = pick(rng, ["flat lid", "panel lid", "domed lid"], [2, 2, 0.5 + 2 * is_chest])
    rim, margin = {"flat lid": 110, "panel lid": 102, "domed lid": 80}[lid], 2 * (lid != "domed lid")
    lift = 10 * sketch.chance(0.2 + 0.5 * is_chest)
    carcass = sketch.piece("carcass", between(margin), (lift, rim), (0, GRID - margin), plan=(sketch.drawers, 0))
    if lift:
        sketch.piece("bracket base piece", y=(0, lift))
    sketch.piece(lid, y=(rim, GRID), joint="lid")
    _drawers(sketch, carcass, (0, (0, 48, 76, 90)[sketch.drawers]))
    if not sketch.drawers and sketch.chance(0.6):  # a catch
        sketch.grip("knob", carcass, 60, 98, 0.04, 0.04, 0.03)
    return True


def laptop(sketch: Sketch, name: str, leeway: float) -> bool:
    sketch.body(name, np.array([0.68, sketch.rng.uniform(0.036, 0.05), 0.47]) * sketch.rng.uniform(0.85, 1.15))
    seam = pick(sketch.rng, [72, 78])
    sketch.piece("keyboard piece", y=(0, seam))
    sketch.piece("screen", y=(seam, GRID), joint="screen")
    return True


def bottle(sketch: Sketch, name: str, leeway: float) -> bool:
    rng = sketch.rng
    style = sketch.facts["bottle"] = pick(rng, ["bottle", "wine bottle", "flask", "jar"], [4, 1.5, 1.5, 1.5])
    width, height, margin = {"bottle": (0.29, 0.9, 31), "wine bottle": (0.3, 1.2, 34), "flask": (0.3, 0.95, 18)}.get(
        style, (0.36, 0.5, 4)
    )
    sketch.body(name, np.array([width, height * rng.uniform(0.88, 1.12), width]) * rng.uniform(0.9, 1.15))
    spout = sketch.facts["spout"] = style in ("bottle", "flask") and sketch.chance(0.2)
    mouth, skirt = (110, 101) if spout else (116, 101 if style == "jar" else 107)
    sketch.piece(f"{style} piece", y=(0, mouth))
    sketch.piece("spout cap" if spout else "screw cap", between(margin), (skirt, GRID), between(margin), joint="lift")
    return True


def usb_stick(sketch: Sketch, name: str, leeway: float) -> bool:
    sketch.body(name, sketch.rng.uniform((0.66, 0.1, 0.21), (0.86, 0.125, 0.25)))
    end = pick(sketch.rng, [80, 84, 88])
    sketch.piece("stick piece", (0, end))
    sketch.piece("plug piece", (end, end + 24), between(30), between(22))
    sketch.piece("square cap", (end, GRID), joint="pull")
    return True
