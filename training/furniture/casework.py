"""Furniture made of boards: cabinets, dressers, wardrobes, wall units, desks and tables."""

from dataclasses import replace

import numpy as np

from ...model_runtime.geometry.boxes import OUTWARD, size
from ...model_runtime.geometry.transforms import Array
from .carcass import Carcass, Joinery, random_joinery
from .draft import Draft, box, pick
from .families import span
from .primitives import Turned, box_triangles


def _legs(draft: Draft, under: Array, width: float) -> None:
    for x in (under[0, 0], under[1, 0] - width):
        for z in (under[0, 2], under[1, 2] - width):
            draft.add(box(x, x + width, under[0, 1], under[1, 1], z, z + width))


def _base(draft: Draft, outer: Array) -> None:
    """A plinth, legs or sides that run on to the floor."""
    rng, under = draft.rng, span(outer, 1, 0, outer[0, 1])
    kind = pick(rng, ["recessed", "flush", "legs", "sides"], [3, 3, 3, 1])
    if kind == "legs":
        _legs(draft, under - OUTWARD * [1, 0, 1] * pick(rng, [0, 0.03]), rng.uniform(0.025, 0.06))
    elif kind == "sides":
        draft.add(span(under, 0, high=under[0, 0] + 0.02), span(under, 0, under[1, 0] - 0.02))
    else:
        edge = -rng.uniform(0.01, 0.08) if kind == "recessed" else pick(rng, [0, 1, 1.6]) * draft.look.thickness
        draft.add(span(under, 2, high=under[1, 2] + edge))


def _top(draft: Draft, outer: Array) -> None:
    """A worktop, and what stands on it."""
    rng = draft.rng
    side, nose = pick(rng, [0, rng.uniform(0, 0.04)]), pick(rng, [0, 1, 1, 1]) * draft.look.thickness
    top = span(outer + OUTWARD * [side, 0, 0], 1, outer[1, 1], outer[1, 1] + rng.uniform(0.012, 0.05))
    top[1, 2] += nose + pick(rng, [0, rng.uniform(0, 0.04)], [1, 2])
    draft.add(top)
    if outer[1, 1] < 1.2 and draft.chance(0.3):  # an upstand, a mirror or a tap
        inset, low = size(top)[0] * pick(rng, [0, rng.uniform(0, 0.48)]), top[1, 1] + pick(rng, [0, 0.25], [3, 1])
        high = low + pick(rng, [0.08, rng.uniform(0.1, 1)])
        draft.add(box(top[0, 0] + inset, top[1, 0] - inset, low, high, top[0, 2], top[0, 2] + rng.uniform(0.02, 0.2)))
    if outer[1, 1] < 1.2 and draft.chance(0.1):  # a basin that hangs into the carcass
        radius = min(size(outer)[[0, 2]]) * rng.uniform(0.3, 0.48)
        bowl = Turned(np.zeros(2), np.array([[0, -0.16], [0.6 * radius, -0.14], [radius, -0.04], [radius, 0.04]]))
        draft.meshes.append(bowl.triangles()[..., [0, 2, 1]] + [outer[:, 0].mean(), outer[1, 1], outer[:, 2].mean()])


def _unit(draft: Draft, joinery: Joinery, outer: Array, standing: bool = True) -> None:
    carcass = Carcass(draft, joinery, outer)
    carcass.fill(carcass.shell(floor=draft.chance(0.93)))
    if standing and outer[0, 1] > 0:
        _base(draft, outer)


def cabinet(draft: Draft) -> None:
    """One carcass: a bedside table, a kitchen unit, a dresser, a sideboard, a wardrobe or a larder."""
    rng = draft.rng
    sizes = [
        ((0.2, 0.3, 0.2), (0.6, 0.65, 0.5)),
        ((0.3, 0.5, 0.28), (1.0, 0.85, 0.65)),
        ((0.7, 0.3, 0.35), (2.0, 1.1, 0.65)),
        ((0.7, 1.4, 0.33), (2.6, 2.15, 0.68)),
        ((0.3, 1.1, 0.3), (0.75, 2.15, 0.62)),
    ]
    width, height, depth = rng.uniform(*pick(rng, sizes, [2, 5, 3, 2.2, 1]))
    lift = pick(rng, [0, rng.uniform(0.03, 0.17)], [1, 2])
    outer = box(0, width, lift, lift + height, -depth, 0)
    _unit(draft, random_joinery(draft), outer)
    if draft.chance(0.65 if height < 1.2 else 0.3):
        _top(draft, outer)
    if width < 0.6 and draft.chance(0.16):  # a corner unit: wings come forward at 45 degrees
        wing = box_triangles(
            box(0, rng.uniform(0.15, 0.45), outer[0, 1], outer[1, 1], -0.25, pick(rng, [0, -0.2]))[None]
        )
        wing = wing @ np.array([[1, 0, 1], [0, np.sqrt(2), 0], [-1, 0, 1]]) / np.sqrt(2)
        draft.meshes += [wing + np.array([width, 0, 0]), wing * [-1, 1, 1]]


def wall_unit(draft: Draft) -> None:
    """Carcasses of several heights side by side, some with a shallower one above."""
    rng, joinery, x = draft.rng, random_joinery(draft), 0.0
    lift, depth, low, high = pick(rng, [0, 0.08]), rng.uniform(0.33, 0.6), rng.uniform(0.4, 0.9), rng.uniform(1.4, 2.1)
    for _ in range(rng.integers(2, 5)):
        width, height = rng.uniform(0.3, 1.1), pick(rng, [low, high, rng.uniform(0.4, 1.5)], [3, 2, 1])
        outer = box(x, x + width, lift, height, -depth, pick(rng, [0, rng.uniform(-0.12, 0.12)], [3, 1]))
        _unit(draft, joinery, outer)
        if height < 1:
            _top(draft, outer)
            if draft.chance(0.35):
                above = box(x, x + width, min(height + pick(rng, [0.05, 0.5]), high - 0.3), high, -depth, -0.4 * depth)
                _unit(draft, joinery, above, standing=False)
        x += width


def _apron(draft: Draft, joinery: Joinery, outer: Array) -> None:
    """A row of drawers under a top, mostly with nothing beneath them."""
    carcass = Carcass(draft, replace(joinery, solid=False, covered=(draft.chance(0.25), True, False, False)), outer)
    bay = carcass.shell(floor=draft.chance(0.35) and size(outer)[1] > 0.13 + 2 * joinery.frame)
    count = max(1, round(size(outer)[0] / draft.rng.uniform(0.35, 0.9)))
    for column in carcass.columns(bay, count):
        if count > 1 and draft.chance(0.25):
            draft.add(column.front)
        else:
            carcass.drawers(column, 1)


def _chests_on(draft: Draft, joinery: Joinery, top: Array) -> None:
    """Now and then, small chests at the back of a desk or a dressing table."""
    if draft.chance(0.8):
        return
    width, height, depth = draft.rng.uniform((0.17, 0.09, 0.4), (0.35, 0.22, 0.7)) * [1, 1, size(top)[2]]
    for x in (top[0, 0], top[1, 0] - width)[: 1 + (size(top)[0] > 2.2 * width)]:
        chest = box(x, x + width, top[1, 1] + 0.03, top[1, 1] + 0.03 + height, top[0, 2], top[0, 2] + depth)
        _unit(draft, replace(joinery, frame=0.0, board=0.012), chest, standing=False)


def table(draft: Draft) -> None:
    rng = draft.rng
    width, height, depth = rng.uniform((0.35, 0.4, 0.3), (1.5, 0.8, 0.75))
    outer = box(0, width, height - rng.uniform(0.08, 0.2), height, -depth, 0)
    _apron(draft, replace(random_joinery(draft), frame=0.0), outer)
    leg = rng.uniform(0.03, 0.06)
    stand = box(-leg, width + leg, 0, height, -depth, draft.look.thickness + pick(rng, [0, 0.006]))
    _legs(draft, stand, leg)
    if draft.chance(0.35):
        draft.add(span(stand, 1, 0.12, 0.14))
    _top(draft, stand)
    _chests_on(draft, random_joinery(draft), stand)


def desk(draft: Draft) -> None:
    rng, joinery = draft.rng, random_joinery(draft)
    pedestal, knees, height, depth = rng.uniform((0.28, 0.45, 0.68, 0.42), (0.55, 1.0, 0.76, 0.75))
    hung = draft.chance(0.3)
    lift = height - rng.uniform(0.2, 0.48) if hung else pick(rng, [0, rng.uniform(0.03, 0.15)])
    sides = pick(rng, [(True, False), (False, True), (True, True)])
    for x, built, end in zip((-pedestal, knees), sides, (-0.022, knees), strict=True):
        if built:
            _unit(draft, joinery, box(x, x + pedestal, lift, height, -depth, 0), standing=not hung)
        else:
            draft.add(box(end, end + 0.022, 0, height, -depth, 0))
    whole = box(-pedestal if sides[0] else -0.022, knees + (pedestal if sides[1] else 0.022), 0, height, -depth, 0)
    if hung:
        draft.add(span(whole, 0, whole[0, 0] - 0.02, whole[0, 0]), span(whole, 0, whole[1, 0], whole[1, 0] + 0.02))
    if draft.chance(0.3):
        _apron(draft, replace(joinery, frame=0.0), box(0, knees, height - rng.uniform(0.08, 0.14), height, -depth, 0))
    elif draft.chance(0.4):
        draft.add(box(0, knees, height - 0.12, height - 0.1, -0.7 * depth, 0))
    if draft.chance(0.5):
        draft.add(box(0, knees, rng.uniform(0.1, 0.5), height, -depth, 0.02 - depth))
    _top(draft, whole)
    _chests_on(draft, joinery, whole)
