"""Random choices, boxes, and the house style that all the parts of one piece of furniture share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from ...model_runtime.geometry.transforms import Array

T = TypeVar("T")
THINNEST_FRAMED = 0.013  # a thinner door has no room for a raised panel or glass


def pick(rng: Generator, options: Sequence[T], weights: Sequence[float] | None = None) -> T:
    odds = np.cumsum(weights or [1] * len(options))
    return options[int(np.searchsorted(odds, rng.random() * odds[-1]))]


def weighted(rng: Generator, odds: Mapping[T, float]) -> T:
    return pick(rng, list(odds), list(odds.values()))


def box(x0: float, x1: float, y0: float, y1: float, z0: float, z1: float) -> Array:
    return np.array([[x0, y0, z0], [x1, y1, z1]], float)


@dataclass(frozen=True)
class Look:
    """What stays the same across one piece of furniture."""

    thickness: float  # of fronts
    gap: float  # between a front and its neighbour
    door: str
    grip: str | None  # a handle's or knob's style
    grip_size: Array  # lying down
    upright_on_doors: bool
    slides: str  # none, wood or metal
    seed: int  # one seed for every part's details makes siblings alike


def random_look(rng: Generator, appliance: bool) -> Look:
    thickness = pick(rng, [rng.uniform(0.015, 0.022), rng.uniform(0.008, 0.015), rng.uniform(0.02, 0.03)], [6, 2.5, 1])
    door = pick(
        rng, ["slab", "shaker", "raised", "glazed"], [6, 2, 1.2, 0.8] if thickness > THINNEST_FRAMED else [12, 1, 0, 0]
    )
    grip = pick(rng, ["bar", "d", "bow", "cup", "flat", "turned", None], [3, 2.5, 2.5, 0.8, 1, 6, 1])
    length, width, proud = rng.lognormal(np.log(0.155), 0.3), rng.uniform(0.009, 0.016), rng.uniform(0.027, 0.04)
    if appliance:
        door, grip = "appliance", pick(rng, ["bar", "d", "bow", "flat", None], [3, 2, 2, 1, 1])
        thickness, width, proud = rng.uniform(0.02, 0.05), rng.uniform(0.012, 0.028), rng.uniform(0.035, 0.06)
    if grip == "turned":
        length = width = rng.uniform(0.022, 0.042)
        proud = width * rng.uniform(0.7, 0.98)
    elif grip == "cup":
        length, width, proud = rng.uniform(0.08, 0.12), rng.uniform(0.028, 0.038), rng.uniform(0.027, 0.031)
    elif grip == "flat":
        width = rng.uniform(0.014, 0.026)
    elif grip == "bar":
        length, proud = length * 1.25, proud * rng.uniform(1, 1.3)
    gap = pick(rng, [rng.uniform(0.001, 0.005), rng.uniform(0.005, 0.012), 0.0002], [7, 1.5, 1.5])
    slides = pick(rng, ["none", "wood", "metal"], [6, 2, 2])
    grip_size = np.array([length, width, proud])
    return Look(thickness, gap, door, grip, grip_size, rng.random() < 0.8, slides, int(rng.integers(2**31)))
