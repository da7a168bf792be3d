"""Draws a whole object: what it is, how many drawers and doors it has, and then its tree."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ...model_runtime.describe.sizes import RANGES, SIDES
from ...model_runtime.describe.vocabulary import MOST_FRONTS
from . import casework, things
from .draft import pick, random_look, weighted
from .faces import MANY
from .sketch import Sketch

Counts = list[tuple[int, int]]


class Design(NamedTuple):
    build: Callable[[Sketch, str, float], bool]
    odds: float
    usual: Counts  # of drawers and doors, where nobody says
    possible: Counts


def _up_to(drawers: int, doors: int, least_doors: int = 0) -> Counts:
    """Any counts, the small ones more often."""
    return [
        (a, b)
        for a in range(drawers + 1)
        for b in range(least_doors, doors + 1)
        for _ in range((1 + (a < 5) + (a < 4)) * (1 + (b < 5) + (b < 3)) * (1 + 2 * (b == 0) + (a == 0)))
        if a + b <= MANY and not (b and a > 9)
    ]


ANY, NONE = _up_to(MANY, 6), [(0, 0)]
# Banks of drawers, of lockers, and of drawers with a few doors.
BANKS = [(n, 0) for n in range(MANY + 1, MOST_FRONTS + 1) for _ in range(4 + 3 * (n % 4 == 0 or n % 5 == 0))]
BANKS += [(0, n) for n in range(7, MOST_FRONTS + 1) for _ in range(1 + 3 * (n < 19))]
BANKS += [(a, b) for a in range(2, 31) for b in (2, 3, 4, 8) if a + b > MANY and (a % 2 == 0 or b == 2)]
DESIGNS = {
    "dresser": Design(casework.storage, 10, [(3, 0), (4, 0), (5, 0), (6, 0)], ANY + 3 * _up_to(10, 0)),
    "sideboard": Design(casework.storage, 9, [(2, 2), (3, 3), (3, 2), (0, 3), (0, 4)], ANY),
    "wardrobe": Design(
        casework.storage, 7, [(0, 2), (0, 2), (2, 2), (0, 3), (1, 2)], _up_to(6, 6, 1) + _up_to(6, 0)[::3]
    ),
    "nightstand": Design(casework.storage, 6, [(1, 0), (2, 0), (3, 0), (1, 1)], _up_to(4, 2)),
    "cabinet": Design(casework.storage, 15, [(0, 1), (0, 2), (1, 2), (2, 2), (1, 1)], ANY),
    "tv stand": Design(casework.storage, 5, [(2, 0), (0, 2), (1, 2), (2, 2)], _up_to(6, 4)),
    "file": Design(casework.storage, 3, [(2, 0), (3, 0), (4, 0)], 8 * _up_to(8, 0) + _up_to(4, 2)),
    "bookcase": Design(casework.storage, 3, NONE, _up_to(4, 4)),
    "table": Design(casework.table, 5, NONE, _up_to(4, 0) + [(5, 0), (6, 0)] * 3),
    "coffee table": Design(casework.table, 2, NONE, _up_to(4, 0)),
    "desk": Design(casework.desk, 11, [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0)], _up_to(9, 2) + _up_to(4, 4)[::8]),
    "microwave": Design(things.microwave, 2.5, [(0, 1)], [(0, 1)]),
    "oven": Design(things.oven, 3.5, [(0, 1)], [(0, 1), (0, 1), (1, 1), (1, 1), (0, 2), (1, 2), (2, 1)]),
    "dishwasher": Design(things.dishwasher, 2.2, [(0, 1)], [(0, 1)] * 7 + [(2, 0)]),
    "fridge": Design(
        things.fridge, 2, [(0, 1), (0, 2)], [(0, 1), (0, 2), (0, 2), (1, 2), (1, 1), (2, 2), (0, 3), (0, 4)]
    ),
    "safe": Design(things.safe, 2.5, [(0, 1)], [(0, 1)] * 4 + [(0, 2), (1, 1)]),
    "box": Design(things.box, 2.2, NONE, [(0, 0), (0, 0), (1, 0), (2, 0), (3, 0)]),
    "chest": Design(things.box, 1.5, NONE, [(0, 0), (0, 0), (0, 0), (1, 0), (2, 0)]),
    "laptop": Design(things.laptop, 2, NONE, NONE),
    "bottle": Design(things.bottle, 2.8, NONE, NONE),
    "usb stick": Design(things.usb_stick, 2, NONE, NONE),
}
APPLIANCES = ("microwave", "oven", "dishwasher", "fridge", "washer", "safe")
HAIRLINE = 0.0004  # between the fronts of a regular sketch, whose picture draws its own lines there
# Designs that Describe Object has no name for, and how common each design is among free sketches.
UNNAMED = {"wall unit": Design(casework.wall_unit, 0, NONE, NONE), "washer": Design(things.washer, 0, NONE, NONE)}
FREE_ODDS = {"nightstand": 7, "cabinet": 18, "sideboard": 11, "wardrobe": 8, "file": 4, "wall unit": 9, "desk": 12}
FREE_ODDS |= {"table": 8, "oven": 7, "microwave": 5, "dishwasher": 1, "fridge": 6, "washer": 3, "safe": 2}
TRIES, STRICT_TRIES = 40, 4  # with one draw of the counts; after the strict ones, the usual sizes are stretched


def _asking(rng: Generator, name: str, usual: bool) -> tuple[dict[str, Any], tuple[int, int]]:
    """What a caption may ask for beyond a design's usual range, and the counts to go with it."""
    design, asked = DESIGNS[name], dict[str, Any]()
    is_storage = name in casework.STORAGE
    if rng.random() < 0.4 and (is_storage or design.build in (casework.table, casework.desk)):
        least, middle, most = np.log(RANGES[name])
        sides = zip(SIDES, np.exp(rng.triangular(least, middle, most)), (0.75, 0.6, 0.45), strict=True)
        asked = {side: length for side, length, odds in sides if rng.random() < odds}
    counts = pick(rng, design.usual if usual else design.possible)
    if usual and asked:  # as many as suit the size
        shares = np.array([asked.get(side, RANGES[name][1][n]) / RANGES[name][1][n] for n, side in enumerate(SIDES)])
        more = np.array(counts) * [shares[0] ** 0.7 * shares[1], shares[0]] * rng.uniform(0.8, 1.25)
        counts = tuple(np.minimum(np.ceil(more - 0.4).clip(np.sign(counts)), (10, 6)).astype(int).tolist())
    if not usual and name in ("dresser", "cabinet", "sideboard", "file", "wardrobe") and rng.random() < 0.33:
        counts = pick(rng, BANKS)
    if is_storage and 0 < counts[1] <= 6 and rng.random() < 0.45:
        asked["opening"] = pick(rng, ["sliding", "lift-up", "drop-down"], [3, 2, 1.5])
    if is_storage and sum(counts) < MANY and rng.random() < 0.1:
        asked["open"] = "some"
    if is_storage and name != "wardrobe" and rng.random() < 0.1:
        asked["top"] = "worktop"
    return asked, counts


def sketch_of(
    rng: Generator, usual: bool = False, name: str | None = None, free: bool = False, asking: bool = False
) -> Sketch:
    """With `usual`, its counts are those that people expect when they name no number.

    With `asking`, it may have what people get only by asking: an unusual size, many fronts, sliding doors.
    """
    name = name or weighted(rng, FREE_ODDS if free else {name: design.odds for name, design in DESIGNS.items()})
    design, look = DESIGNS.get(name) or UNNAMED[name], random_look(rng, name in APPLIANCES)
    if not free:
        look = replace(look, gap=HAIRLINE)
    if not free and name in APPLIANCES:
        look = replace(look, thickness=0.03, grip=look.grip or "bar", grip_size=np.array([0.3, 0.018, 0.045]))
    elif not free:
        look = replace(look, thickness=0.019, door=pick(rng, ["slab", "shaker", "raised", "glazed"], [5, 2, 1, 1]))
    for tries in count():
        if tries % TRIES == 0:
            pool = design.usual if usual else design.possible
            asked, counts = _asking(rng, name, usual) if asking else ({}, pick(rng, pool))
        sketch = Sketch(rng, look, *counts, free, asked=asked)
        if design.build(sketch, name, 1 + 0.03 * max(tries % TRIES - STRICT_TRIES, 0)):
            break
    if free:
        sketch.recount()
    return sketch
