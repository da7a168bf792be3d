"""The part families: each fills a placement, lying down, with primitives."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from ...model_runtime.geometry.boxes import OUTWARD, size
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.model.kinds import FINGER_ROOM
from ...model_runtime.model.placement import Placement
from ...model_runtime.networks.lattice import groove_span
from .primitives import Block, Hood, Primitive, Tube, Turned

SUNK = 0.006  # feet run on into their panel, so that a grip's field has no sole: meshing cuts an exact one


def span(box: Array, axis: int, low: float | None = None, high: float | None = None) -> Array:
    """A copy of a box with one or both ends of an axis moved."""
    box = box.copy()
    box[:, axis] = box[0, axis] if low is None else low, box[1, axis] if high is None else high
    return box


def surround(outer: Array, inner: Array) -> list[Array]:
    """The four overlapping boxes that fill `outer` around the x and y extent of `inner`."""
    return [
        box for axis in range(2) for box in (span(outer, axis, high=inner[0, axis]), span(outer, axis, inner[1, axis]))
    ]


def _drawer(placement: Placement, rng: Generator) -> list[Primitive]:
    assert placement.pocket is not None
    front, (width, height, depth) = placement.box, size(placement.pocket)
    wall = min(rng.uniform(0.008, 0.015), 0.06 * min(width, depth) + 0.001)
    floor = min(rng.uniform(0.006, 0.011), 0.18 * height)
    share = rng.uniform(0.52, 0.7) if placement.style == "low" else rng.uniform(0.88, 1.0)
    body = span(placement.pocket, 1, high=placement.pocket[0, 1] + share * height)
    body[1, 2] = front[1, 2]
    boxes = [front, span(body, 1, high=body[0, 1] + floor)]
    groove = 0.0
    if placement.style == "grooved":
        groove = min(placement.runner.reach if placement.runner else 0.005, 0.1 * width)
        wall = groove + min(rng.uniform(0.006, 0.009), 0.1 * width)
        low, high = groove_span(placement)
        for side in (span(body, 0, high=body[0, 0] + wall), span(body, 0, body[1, 0] - wall)):
            boxes += [span(side, 1, high=low), span(side, 1, high)]
    core = body - OUTWARD * [groove, 0, 0]
    boxes += [span(core, 0, high=body[0, 0] + wall), span(core, 0, body[1, 0] - wall)]
    boxes.append(span(core, 2, high=body[0, 2] + min(wall, 0.015)))
    return [Block(box) for box in boxes]


def _slab(placement: Placement, rng: Generator) -> list[Primitive]:
    return [Block(placement.box)]


def _panelled(placement: Placement, rng: Generator) -> list[Primitive]:
    """Shaker, raised panel and glazed doors: a frame around something thinner."""
    box, (width, height, thickness) = placement.box, size(placement.box)
    stile = min(rng.uniform(0.045, 0.075), 0.19 * min(width, height))
    opening = box - OUTWARD * [stile, stile, 0]
    back, front = box[:, 2]
    if placement.style == "glazed":
        pane = max(0.0045, 0.22 * thickness)
        panel = span(box, 2, (back + front - pane) / 2, (back + front + pane) / 2)
    else:
        panel = span(box, 2, high=back + max(0.0045, thickness * rng.uniform(0.5, 0.72)))
    boxes = [*surround(box, opening), panel]
    if placement.style == "raised":
        moat = stile * rng.uniform(0.35, 0.5)
        boxes.append(opening - OUTWARD * [moat, moat, 0])
    return [Block(box) for box in boxes]


def _appliance(placement: Placement, rng: Generator) -> list[Primitive]:
    """A thick door: with a window if it is an oven's size, with a liner on its back if it is a fridge's."""
    box, (width, height, thickness) = placement.box, size(placement.box)
    if height > 0.7:
        skin = span(box, 2, box[0, 2] + thickness * rng.uniform(0.12, 0.22))
        return [Block(skin), Block(box - OUTWARD * [1, 1, 0] * rng.uniform(0.02, 0.035))]
    border = np.minimum(rng.uniform(0.05, 0.11), np.array([width, height, 0]) * rng.uniform(0.15, 0.24))
    glass = span(box, 2, high=box[1, 2] - thickness * rng.uniform(0.12, 0.25))
    return [Block(box) for box in (*surround(box, box - OUTWARD * border), glass)]


def _round(placement: Placement, rng: Generator) -> list[Primitive]:
    """A porthole: a disc that steps or swells towards its middle."""
    shoulder, boss = rng.uniform(0.55, 0.8), rng.uniform(0.55, 0.75)
    outline = [(0, 0), (1, 0), (1, shoulder - 0.2), (0.94, shoulder), (boss, shoulder), (boss - 0.12, 1), (0, 1)]
    return [turned(placement.box, np.array(outline))]


def turned(box: Array, outline: Array) -> Turned:
    """An outline whose radius and height each run to 1, fitted to a box."""
    return Turned(box.mean(axis=0), outline * [size(box)[0] / 2, size(box)[2]] + [0, box[0, 2]])


def _grip_thickness(placement: Placement, wanted: float) -> float:
    return min(wanted, size(placement.box)[2] - FINGER_ROOM - 0.002)


def _bar(placement: Placement, rng: Generator) -> list[Primitive]:
    (x0, _, base), (x1, _, top) = placement.box
    (length, width, proud), y = size(placement.box), placement.box[:, 1].mean()
    half = _grip_thickness(placement, width) / 2
    rail = Tube(np.array([[x0 - 0.02, top - half], [x1 + 0.02, top - half]]), y, half, width / 2, half, (x0, x1))
    post = max(0.003, half * rng.uniform(0.68, 0.85))
    overhang = min(rng.uniform(0.55, 1.3) * proud, rng.uniform(0.14, 0.2) * length)
    paths = (np.array([[x, base - SUNK], [x, top - half]]) for x in (x0 + overhang, x1 - overhang))
    return [rail, *(Tube(path, y, post, post, post) for path in paths)]


def _bent(placement: Placement, half: float, bend: float) -> Array:
    """The centre line of a U that fills the placement."""
    (x0, _, base), (x1, _, top) = placement.box
    angle = np.linspace(0, np.pi / 2, 12)
    corner = np.column_stack([x0 + half + bend * (1 - np.cos(angle)), top - half - bend * (1 - np.sin(angle))])
    left = np.vstack([[x0 + half, base - SUNK], corner])
    return np.vstack([left, left[::-1] * [-1, 1] + [x0 + x1, 0]])


def _d(placement: Placement, rng: Generator) -> list[Primitive]:
    box, (_, width, proud) = placement.box, size(placement.box)
    thickness = _grip_thickness(placement, width)
    if rng.random() < 0.45:
        legs = span(box, 2, box[0, 2] - SUNK)
        sides = span(legs, 0, high=box[0, 0] + thickness), span(legs, 0, box[1, 0] - thickness)
        return [Block(part) for part in (span(box, 2, box[1, 2] - thickness), *sides)]
    path = _bent(placement, thickness / 2, rng.uniform(0.3, 0.6) * proud)
    return [Tube(path, box[:, 1].mean(), thickness / 2, width / 2, thickness / 2)]


def _flat(placement: Placement, rng: Generator) -> list[Primitive]:
    _, width, proud = size(placement.box)
    half = proud * rng.uniform(0.085, 0.11)
    path = _bent(placement, half, rng.uniform(0.2, 0.4) * proud)
    return [Tube(path, placement.box[:, 1].mean(), half, width / 2, min(0.7 * half, width / 2))]


def _bow(placement: Placement, rng: Generator) -> list[Primitive]:
    (length, width, proud), (x, y, _), base = size(placement.box), placement.box.mean(axis=0), placement.box[0, 2]
    half = _grip_thickness(placement, width * rng.uniform(0.65, 0.9)) / 2
    angle, fullness = np.linspace(0, np.pi, 49), 2 / rng.uniform(1.8, 2.3)
    across = -np.sign(np.cos(angle)) * np.abs(np.cos(angle)) ** fullness
    arch = np.column_stack(
        [x + (length / 2 - half) * across, base + (proud - half) * np.abs(np.sin(angle)) ** fullness]
    )
    return [Tube(np.vstack([arch[0] - [0, SUNK], arch, arch[-1] - [0, SUNK]]), y, half, width / 2, half)]


def _cup(placement: Placement, rng: Generator) -> list[Primitive]:
    return [Hood(placement.box, rng.uniform(0.0048, 0.006))]


def ogee(start: tuple[float, float], end: tuple[float, float], skew: float) -> Array:
    """An S-curve between two points of an outline, upright at both."""
    share = np.linspace(0, 1, 13)[1:]
    swell = (1 - np.cos(np.pi * share**skew)) / 2
    return np.array(start) + np.column_stack([swell, share]) * np.subtract(end, start)


def _pull(placement: Placement, rng: Generator) -> list[Primitive]:
    """A foot, a neck and a head, from a flat button to a ball."""
    neck = rng.uniform(0.3, 0.52), rng.uniform(0.3, 0.42)
    widest = 1.0, rng.uniform(0.66, 0.82)
    foot = neck[0] if rng.random() < 0.15 else rng.uniform(0.6, 0.95), 0.1
    angle = np.linspace(0, np.pi / 2, 11)[1:]
    dome = np.column_stack(
        [np.cos(angle).round(9) ** rng.uniform(0.75, 1.2), widest[1] + (1 - widest[1]) * np.sin(angle)]
    )
    flanks = ogee(foot, neck, rng.uniform(0.75, 1.0)), ogee(neck, widest, rng.uniform(0.9, 1.35))
    return [turned(placement.box, np.vstack([[0, -0.3], [foot[0], -0.3], foot, *flanks, dome]))]


def _dial(placement: Placement, rng: Generator) -> list[Primitive]:
    """A drum with a softened edge, often with a bar across it to turn it by."""
    box, (width, _, proud) = placement.box, size(placement.box)
    ribbed = rng.random() < 0.35 and proud > 0.014
    top, taper, edge = rng.uniform(0.4, 0.6) if ribbed else 1.0, 1 - 0.16 * rng.random() ** 2, rng.uniform(0.04, 0.1)
    angle = np.linspace(0, np.pi / 2, 5)
    rim = np.column_stack([taper - edge * (1 - np.cos(angle)), top - edge * (1 - np.sin(angle))])
    drum = turned(box, np.vstack([[0, -0.3], [1, -0.3], [1, 0], rim, [0, top]]))
    if not ribbed:
        return [drum]
    half = np.array([max(0.0022, width * rng.uniform(0.08, 0.12)), width / 2 * (taper - edge) * 0.9, proud / 2])
    return [drum, Block(box.mean(axis=0) + OUTWARD * half)]


FAMILIES: dict[str, Callable[[Placement, Generator], list[Primitive]]] = {
    **dict.fromkeys(("plain", "grooved", "low"), _drawer),
    **dict.fromkeys(("shaker", "raised", "glazed"), _panelled),
    "slab": _slab,
    "appliance": _appliance,
    "round": _round,
    "bar": _bar,
    "d": _d,
    "bow": _bow,
    "cup": _cup,
    "flat": _flat,
    "turned": _pull,
    "dial": _dial,
}


def shape_for(placement: Placement, rng: Generator) -> list[Primitive]:
    return FAMILIES[placement.style](placement.lying, rng)
