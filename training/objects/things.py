"""Appliances, safes, boxes, laptops, bottles and USB sticks, at the size that each is made at."""

from dataclasses import replace

import numpy as np

from ...model_runtime.describe.tree import GRID
from ..furniture.draft import pick
from .sketch import ALL, Sketch, Span, between


def _rows(span: Span, count: int) -> list[Span]:
    """From the top down."""
    edges = np.linspace(span[1], span[0], count + 1).round().astype(int).tolist()
    return list(zip(edges[1:], edges, strict=False))


def _housing(sketch: Sketch, y: Span, front: int = GRID, label: str = "housing") -> int:
    return sketch.piece(label, y=y, z=(0, front), plan=(sketch.drawers, sketch.doors))


def _drawers(sketch: Sketch, carcass: int, span: Span) -> None:
    for row in _rows(span, sketch.drawers):
        sketch.gripped("plain drawer", carcass, (ALL, row), "drawer", sketch.size_of(carcass))


def microwave(sketch: Sketch, name: str, leeway: float) -> bool:
    rng = sketch.rng
    sketch.body(name, rng.uniform((0.45, 0.27, 0.33), (0.6, 0.36, 0.44)))
    keyed, edge = sketch.chance(0.55), pick(rng, [88, 92])
    housing = _housing(sketch, (4, GRID), 116 if keyed else GRID)
    sketch.legs("square leg", 4, 0.035, (5, 10))
    if keyed:
        sketch.piece("keypad piece", (edge + 2, 118), (8, 116), (116, GRID))
    hinge = sketch.facts["hinge"] = pick(rng, ["left", "bottom"], [6, 1])
    sketch.gripped("appliance door", housing, ((0, edge), ALL), hinge, sketch.size_of(housing))
    for y in () if keyed else (84, 36):
        sketch.grip("dial", housing, (edge + GRID) // 2, y, 0.05, 0.05, 0.02)
    sketch.facts["dials"] = 2 * (not keyed)
    return True


def oven(sketch: Sketch, name: str, leeway: float) -> bool:
    rng = sketch.rng
    hob = sketch.chance(0.75)
    abreast = sketch.doors == 2 and hob and sketch.chance(0.6)
    height = 0.9 if hob else 0.15 + 0.47 * sketch.doors + 0.15 * sketch.drawers
    sketch.body(name, np.array([0.95 if abreast else rng.uniform(0.55, 0.76), height, 0.6]) * rng.uniform(0.95, 1.05))
    housing = _housing(sketch, (6, 117) if hob else ALL)
    if hob:
        sketch.piece("block piece", y=(0, 6), z=(0, 110))
        sketch.piece("burner", (18, 18 + sketch.steps(0.17, 0)), (117, GRID), (70, 104))
    low, face = 22 * sketch.drawers, sketch.size_of(housing)
    pair = [((0, 60), (low, 100)), ((60, GRID), (low, 100))]
    for cell in pair if abreast else [(ALL, row) for row in _rows((low, 100), sketch.doors)]:
        sketch.gripped("appliance door", housing, cell, "bottom", face)
    _drawers(sketch, housing, (0, low))
    dials = sketch.facts["dials"] = pick(rng, [4, 5] if hob else [2, 3])
    for x in np.linspace(0, GRID, dials + 2)[1:-1]:
        sketch.grip("dial", housing, x, 110, 0.042, 0.042, 0.022)
    sketch.facts["hob"] = hob
    return True


def dishwasher(sketch: Sketch, name: str, leeway: float) -> bool:
    sketch.body(name, np.array([pick(sketch.rng, [0.6, 0.46], [3, 1]), 0.85, 0.6]) * sketch.rng.uniform(0.96, 1.04))
    housing = _housing(sketch, (12, 117), 118)
    sketch.piece("block piece", y=(117, GRID))
    sketch.piece("block piece", y=(0, 12), z=(0, 106))
    sketch.piece("buttons piece", between(2), (104, 116), (118, GRID))
    if sketch.doors:
        sketch.gripped("slab door", housing, (ALL, (0, 103)), "bottom", sketch.size_of(housing))
    _drawers(sketch, housing, (0, 103))
    return True


def fridge(sketch: Sketch, name: str, leeway: float) -> bool:
    rng, doors = sketch.rng, sketch.doors
    abreast = doors > 2 or (doors == 2 and sketch.chance(0.4 + 0.5 * bool(sketch.drawers)))
    small = doors == 1 and not sketch.drawers and sketch.chance(0.4)
    sketch.body(name, np.array([0.9 if abreast else 0.6, 0.85 if small else 1.8, 0.64]) * rng.uniform(0.94, 1.06))
    sketch.look = replace(sketch.look, thickness=0.045)
    housing, low = _housing(sketch, (4, GRID)), 24 * sketch.drawers
    sketch.piece("block piece", y=(0, 4), z=(0, 108))
    split = pick(rng, [48, 84]) if not low and not abreast else (low + GRID) // 2 - 12
    rows = [(low, GRID)] if doors == 1 + abreast else [(split, GRID), (low, split)]
    cells = [(x, y) for y in rows for x in ([(0, 60), (60, GRID)] if abreast else [ALL])]
    for x, y in [*cells[:2], (ALL, rows[1])] if doors == 3 else cells:
        sketch.gripped("slab door", housing, (x, y), "left" if x == (0, 60) else "right", sketch.size_of(housing))
    _drawers(sketch, housing, (0, low))
    return True


def safe(sketch: Sketch, name: str, leeway: float) -> bool:
    rng = sketch.rng
    height = rng.uniform(0.38, 0.8) + 0.35 * (sketch.doors - 1) + 0.18 * sketch.drawers
    sketch.body(name, np.array([rng.uniform(0.4, 0.6), height, rng.uniform(0.38, 0.52)]))
    sketch.look, lift = replace(sketch.look, thickness=0.035), sketch.steps(0.03, 1) * sketch.chance(0.75)
    strongbox = _housing(sketch, (lift, GRID), label="strongbox")
    if lift:
        sketch.legs("square leg", lift, 0.06, (4, 4))
    hinge, low = pick(rng, ["left", "right"]), 30 * sketch.drawers
    for row in _rows((low, GRID), sketch.doors):
        door = sketch.front("slab door", strongbox, (ALL, row), hinge)
        sketch.grip("dial", door, 60, 68, 0.095, 0.095, 0.035)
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
