"""Fills one bay of a carcass with a drawer, doors, shelves or controls, and gives the fronts their grips."""

from dataclasses import dataclass

import numpy as np

from ...model_runtime.geometry.boxes import OUTWARD, size
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.model.kinds import DOOR, DRAWER, HANDLE, KNOB, SIDES, Side
from ...model_runtime.model.placement import Placement, Runner
from .draft import Draft, box, pick
from .families import span


@dataclass(frozen=True)
class Bay:
    room: Array  # the clear space between the boards, up to the back of the front
    front: Array  # what a front here would fill


def _grip(draft: Draft, parent: int, x: float, y: float, length: float, upright: bool) -> None:
    style, (_, width, proud) = draft.look.grip, draft.look.grip_size
    assert style
    kind = KNOB if style == "turned" else HANDLE
    length = width if kind is KNOB else max(length, HANDLE.smallest[0])
    half = np.array([width, length] if upright else [length, width]) / 2
    base = draft.fittings[parent].placement.box[1, 2]
    draft.fit(
        Placement(kind, style, np.column_stack([np.array([x, y]) + OUTWARD * half, [base, base + proud]])), parent
    )


def _grips_across(draft: Draft, parent: int, near: int | None) -> None:
    """Horizontal grips, centred or near the bottom (0) or top (1) edge."""
    look, front = draft.look, draft.fittings[parent].placement.box
    (x, y, _), (width, height, _) = front.mean(axis=0), size(front)
    habit = np.random.default_rng(look.seed + 1)
    if look.grip is None or height < 0.05 or width < 0.12:
        return
    if near is not None:
        y = front[near, 1] + (1 - 2 * near) * min(habit.uniform(0.03, 0.08), height / 2)
    wide = look.door == "appliance" or (habit.random() < 0.12 and look.grip in ("bar", "d"))
    length = width * habit.uniform(0.6, 0.92) if wide else min(look.grip_size[0], 0.7 * width)
    for offset in (-0.27, 0.27) if width > 0.65 and not wide and habit.random() < 0.45 else (0,):
        _grip(draft, parent, x + offset * width, y, min(length, 0.4 * width) if offset else length, False)


def door(draft: Draft, front: Array, hinge: Side) -> None:
    look, (width, height, _) = draft.look, size(front)
    index = draft.fit(Placement(DOOR, look.door, front, hinge=hinge))
    across, end = divmod(SIDES.index(hinge), 2)
    if across == 1:
        _grips_across(draft, index, 1 - end)
    elif look.grip:
        habit = np.random.default_rng(look.seed + 1)
        upright = look.upright_on_doors and look.grip != "cup"
        length = height * habit.uniform(0.2, 0.75) if look.door == "appliance" else look.grip_size[0]
        length = min(length, 0.75 * (height if upright else width), 0.9)
        edge = habit.uniform(0.022, 0.06) + (0 if upright or look.grip == "turned" else length / 2)
        margin = min(height / 2, habit.uniform(0.03, 0.12) + (length / 2 if upright else 0))
        y = np.clip(habit.uniform(0.9, 1.15), front[0, 1] + margin, front[1, 1] - margin)
        y = pick(habit, [y, front[:, 1].mean(), front[0, 1] + margin], [6, 3, 1])
        _grip(draft, index, front[1 - end, 0] + (2 * end - 1) * edge, y, length, upright)
    if across == 0 and draft.chance(0.12):  # hinge plates, and now and then a pin where the door stands
        x, reach = front[end, 0], pick(draft.rng, [0.0, 0.008])
        for y in front[0, 1] + height * np.array([0.15, 0.85]):
            draft.add(box(x - 0.006, x + 0.006, y - 0.02, y + 0.02, front[0, 2] - 0.04, front[0, 2] + reach))


def doors(draft: Draft, bay: Bay, middle: float) -> None:
    """One door or a pair. A single door tends to hinge away from `middle`, the x of the furniture's centre."""
    rng, (width, height, _) = draft.rng, size(bay.front)
    x = bay.front[:, 0].mean()
    if width > 1.25 * height and draft.chance(0.6 if width < 1 else 0.2):
        door(draft, bay.front, "top" if bay.front[0, 1] > 1 or draft.chance(0.25) else "bottom")
    elif width > rng.uniform(0.52, 0.78):
        door(draft, span(bay.front, 0, high=x - draft.look.gap / 2), "left")
        door(draft, span(bay.front, 0, x + draft.look.gap / 2), "right")
    else:
        door(draft, bay.front, "left" if x - middle + rng.normal(0, 0.12) < 0 else "right")


def shelves(draft: Draft, bay: Bay, setback: float) -> None:
    rng, room = draft.rng, bay.room
    count = int(size(room)[1] / rng.uniform(0.2, 0.55)) if draft.chance(0.75) else 0
    thickness = rng.uniform(0.005, 0.024)
    for y in np.linspace(room[0, 1], room[1, 1], count + 2)[1:-1] + rng.normal(0, 0.015, count):
        draft.add(span(span(room, 1, y, y + thickness), 2, high=room[1, 2] - setback))
    if draft.chance(0.15) and size(room)[1] > 0.4:  # a sink's bowl, an apron or an inner drawer, across the top
        top, inset = room[1, 1] - pick(rng, [0, rng.uniform(0, 0.15)], [2, 1]), size(room)[0] * rng.uniform(0, 0.12)
        across = span(room - OUTWARD * [inset, 0, 0], 1, top - rng.uniform(0.08, 0.22), top)
        draft.add(span(across, 2, high=room[1, 2] - setback - rng.uniform(0.002, 0.07)))
    if draft.chance(0.15):  # a pipe, or stored things
        centre = room[0] + size(room) * rng.random(3)
        draft.add(np.clip(centre + OUTWARD * size(room) * rng.uniform(0.05, 0.4, 3), room[0], room[1] - [0, 0, 0.02]))


def drawer(draft: Draft, bay: Bay, bare: bool) -> None:
    look, front, room = draft.look, bay.front, bay.room
    habit = np.random.default_rng(look.seed + 2)
    pocket = np.array([np.maximum(room[0], front[0]), np.minimum(room[1], front[1])]) - OUTWARD * 0.002
    pocket[:, 2] = max(room[0, 2] + habit.uniform(0.005, 0.05), front[0, 2] - 0.68), front[0, 2]
    width, height, depth = size(pocket)
    if min(width, depth) < 0.08 or height < 0.03:
        draft.add(front)
        return
    if height > 0.5 and draft.chance(0.5):  # a pull-out that hides an inner drawer
        pocket[1, 1] -= habit.uniform(0.3, 0.5) * height
        inner = span(pocket, 1, pocket[1, 1] + 0.01, pocket[1, 1] + habit.uniform(0.08, 0.16))
        draft.add(span(inner, 2, high=front[0, 2] - habit.uniform(0.005, 0.05)))
        height = size(pocket)[1]
    style, runner = (
        "low"
        if height > (habit.uniform(0.15, 0.3) if look.slides == "metal" else habit.uniform(0.3, 0.5))
        else "plain",
        None,
    )
    if look.slides != "none" and height > 0.07:
        wooden = look.slides == "wood"
        reach = habit.uniform(0.005, 0.011) if wooden else habit.uniform(0.01, 0.028)
        low = pocket[0, 1] + height * (habit.uniform(0.32, 0.55) if wooden else habit.uniform(0, 0.3))
        high = low + min(habit.uniform(0.01, 0.02) if wooden else habit.uniform(0.02, 0.045), 0.22 * height)
        rails = span(span(room, 1, low, high), 2, high=front[0, 2] - habit.uniform(0.002, 0.03))
        draft.add(span(rails, 0, high=pocket[0, 0] + reach), span(rails, 0, pocket[1, 0] - reach))
        if wooden:
            style, runner = "grooved", Runner(low - 0.001, high + 0.001, reach + 0.001)
        else:
            pocket -= OUTWARD * [reach + 0.001, 0, 0]
    index = draft.fit(Placement(DRAWER, style, front, pocket, runner), bare=bare)
    _grips_across(draft, index, 1 if habit.random() < 0.3 else None)


def controls(draft: Draft, panel: Array) -> None:
    """A fixed panel with a row or a column of dials, and perhaps a display."""
    rng, extent = draft.rng, size(panel)
    draft.add(panel)
    along = int(extent[1] > extent[0])
    width = min(rng.uniform(0.028, 0.058), 0.75 * extent[1 - along])
    proud = max(0.01, width * rng.uniform(0.25, 0.7))
    count = min(rng.integers(1, 7), int(extent[along] / width / 1.5))
    first, last = pick(rng, [(0.0, 1.0), (0.45, 1.0), (0.0, 0.6)] if count < 3 else [(0.0, 1.0)])
    for share in np.linspace(first, last, 2 * count + 1)[1::2] if width > KNOB.smallest[0] else ():
        centre = np.array([*panel.mean(axis=0)[:2], panel[1, 2] + proud / 2])
        centre[along] = panel[0, along] + share * extent[along]
        if draft.chance(0.1):
            draft.add(centre - [0, 0, proud / 2] + OUTWARD * [0.6 * width, 0.3 * width, 0.002])
        else:
            draft.fit(Placement(KNOB, "dial", centre + OUTWARD * [width / 2, width / 2, proud / 2], turns=True))
