"""Thick-walled things: ovens, microwaves, fridges, washing machines and safes."""

from dataclasses import replace

import numpy as np

from ...model_runtime.geometry.boxes import OUTWARD, size
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.model.kinds import DOOR, Side
from ...model_runtime.model.placement import Placement
from . import fronts
from .draft import Draft, box, pick
from .families import span, surround
from .primitives import Turned


def _chamber(draft: Draft, body: Array, walls: Array, solid: float) -> None:
    """Fills `body` around a cavity; `walls`, (2, 2), is the thickness at each end of x and y."""
    if draft.chance(solid):
        draft.add(body)
        return
    room = body - OUTWARD * np.pad(np.minimum(walls, 0.3 * size(body)[:2]), ((0, 0), (0, 1)))
    if draft.chance(0.4):  # a stepped mouth, for a seal or a door's liner
        mouth, step = room + (body - room) * draft.rng.uniform(0.2, 0.75), body[1, 2] - draft.rng.uniform(0.002, 0.035)
        draft.add(*surround(span(body, 2, step), mouth))
        body, room = span(body, 2, high=step), span(room, 2, high=step)
    draft.add(*surround(body, room), span(body, 2, high=body[0, 2] + 0.04))
    fronts.shelves(draft, fronts.Bay(room, room), draft.rng.uniform(0.01, 0.06))


def _hatch(draft: Draft, body: Array, hinge: Side, solid: float) -> None:
    """A chamber and its door, which covers the whole face or lies within a surround."""
    rng, thickness = draft.rng, draft.look.thickness
    front = span(body, 2, 0, thickness) - OUTWARD * [1, 1, 0] * draft.look.gap / 2
    walls = rng.uniform(0.015, pick(rng, [0.07, 0.13]), (2, 2))
    walls[1, 0] = walls[0, 0]
    if draft.chance(0.3):
        border = rng.uniform(0.012, 0.05)
        front -= OUTWARD * [border, border, 0]
        proud = span(body, 2, 0, thickness * pick(rng, [1, rng.uniform(0.3, 1.3)]))
        draft.add(*surround(proud, front + OUTWARD * 0.002))
        walls = border + pick(rng, [0.001, 0.5]) * walls
    elif draft.chance(0.2):  # a sill under the door
        draft.add(box(body[0, 0], body[1, 0], body[0, 1] - 0.012, body[0, 1], -0.05, thickness * rng.uniform(0.5, 1.2)))
    _chamber(draft, body, walls, solid)
    fronts.door(draft, front, hinge)


def _fascia(draft: Draft, body: Array, dials: bool) -> None:
    """A solid stretch of the appliance, with a panel before it."""
    draft.add(body)
    panel = span(body, 2, 0, draft.look.thickness * pick(draft.rng, [1, draft.rng.uniform(0, 1.2)], [3, 1]))
    if dials:
        fronts.controls(draft, panel)
    else:
        draft.add(panel)


def oven(draft: Draft) -> None:
    rng = draft.rng
    width, depth, y = rng.uniform(0.45, 0.9), rng.uniform(0.45, 0.65), pick(rng, [0, rng.uniform(0.015, 0.2)], [1, 3])
    if y:
        _fascia(draft, box(0, width, 0, y, -depth, 0), dials=False)
    for height in rng.uniform(0.3, 0.62, pick(rng, [1, 2], [5, 1])):
        _hatch(draft, box(0, width, y, y + height, -depth, 0), pick(rng, ["bottom", "left"], [12, 1]), 0.15)
        y += height
    top = y + rng.uniform(0.06, 0.15)
    _fascia(draft, box(0, width, y, top, -depth, 0), dials=True)
    if draft.chance(0.5):  # pan supports, or a splashback
        draft.add(box(0.03, width - 0.03, top, top + pick(rng, [0.025, 0.14]), -depth, -rng.uniform(0.05, 0.4)))


def microwave(draft: Draft) -> None:
    rng = draft.rng
    width, height, depth, panel = rng.uniform((0.28, 0.2, 0.28, 0.06), (0.5, 0.36, 0.46, 0.14))
    _hatch(draft, box(0, width, 0.012, height, -depth, 0), pick(rng, ["left", "bottom"], [3, 1]), 0.12)
    _fascia(draft, box(width, width + panel, 0.012, height, -depth, 0), dials=True)
    draft.add(*(box(x, x + 0.03, 0, 0.012, -depth, -0.02) for x in (0.02, width + panel - 0.05)))


def fridge(draft: Draft) -> None:
    rng = draft.rng
    draft.look = replace(draft.look, thickness=rng.uniform(0.03, 0.13))
    width, depth, y = rng.uniform(0.5, 0.95), rng.uniform(0.5, 0.8), pick(rng, [0.005, rng.uniform(0.02, 0.12)])
    draft.add(box(0, width, 0, y, -depth, pick(rng, [0, -0.03, draft.look.thickness], [3, 1, 1])))
    tall, short = rng.uniform(0.75, 1.25), rng.uniform(0.3, 0.8)
    hinge: Side = pick(rng, ["left", "right"])
    solid = float(draft.chance(0.55))
    for height in pick(rng, [[tall], [tall, short], [short, tall], [rng.uniform(1.4, 1.8)]]):
        body = box(0, width, y, y + height, -depth, 0)
        if width > 0.75 and height > 0.74:
            middle = width * pick(rng, [0.5, rng.uniform(0.38, 0.5)])
            _chamber(draft, body, np.full((2, 2), 0.05), solid)
            front = span(body, 2, 0, draft.look.thickness) - OUTWARD * [0, 0.003, 0]
            fronts.door(draft, span(front, 0, high=middle - 0.003), "left")
            fronts.door(draft, span(front, 0, middle + 0.003), "right")
        else:
            _chamber(draft, body, np.full((2, 2), rng.uniform(0.03, 0.08)), solid)
            front = span(body, 2, 0, draft.look.thickness) - OUTWARD * [0, 0.003, 0]
            fronts.door(draft, front, "bottom" if width > 0.75 else hinge)
        y += height
    if draft.chance(0.3):
        _fascia(draft, box(0, width, y, y + rng.uniform(0.02, 0.08), -depth, 0), dials=False)


def washer(draft: Draft) -> None:
    rng = draft.rng
    width, height, depth, radius = rng.uniform((0.55, 0.68, 0.45, 0.12), (0.7, 0.85, 0.65, 0.19))
    body, centre = box(0, width, 0, height, -depth, 0), np.array([width / 2, height * rng.uniform(0.5, 0.62), 0])
    rim = radius + rng.uniform(0.015, 0.06)
    seat = -rng.uniform(0, 0.02) if draft.chance(0.4) else 0.0
    drum = -rng.uniform(0.03, 0.4)
    bore = np.array([[0, drum], [radius, drum], [radius, seat], [rim + 0.003, seat], [rim + 0.003, 0], [width, 0]])
    face = Turned(centre, bore).triangles()
    face = face[
        (np.linalg.norm(face[..., :2] - centre[:2], axis=2) > 0).all(axis=1) | (face[..., 2] == drum).all(axis=1)
    ]
    draft.meshes.append(np.clip(face, *body))
    draft.add(*surround(body, body - OUTWARD * 0.01), span(body, 2, high=0.01 - depth))
    draft.add(span(body, 1, 0, centre[1] - rim - 0.01), span(body, 1, centre[1] + rim + 0.01))
    front = span(centre + OUTWARD * [rim, rim, 0], 2, seat, seat + draft.look.thickness)
    draft.fit(Placement(DOOR, "round", front, hinge=pick(rng, ["left", "right"], [3, 1])))
    draft.look = replace(draft.look, thickness=rng.uniform(0.001, 0.02))
    _fascia(draft, box(0, width, height, height + rng.uniform(0.08, 0.15), -depth, 0), dials=True)


def safe(draft: Draft) -> None:
    rng = draft.rng
    width, height, depth = rng.uniform((0.2, 0.25, 0.2), (0.6, 0.9, 0.55))
    draft.look = replace(draft.look, door="slab")
    body, wall = box(0, width, 0, height, -depth, 0), min(rng.uniform(0.005, 0.07), 0.15 * width)
    _chamber(draft, body, np.full((2, 2), wall), 0)
    front = span(body - OUTWARD * (wall + 0.002), 2, -draft.look.thickness, 0)
    fronts.door(draft, front, pick(rng, ["left", "right"]))
