"""Furniture that is none of the known objects: chairs, stools, benches, sofas and beds."""

import numpy as np
from numpy.random import Generator
from trimesh import creation

from ...model_runtime.geometry.transforms import Array
from ..furniture.draft import box, pick
from .jumble import SOLIDS

_BALL = creation.icosphere(2, 1.0).triangles
BLOCK, CUSHION = SOLIDS[0], 0.5 * np.sign(_BALL) * np.abs(_BALL) ** 0.3
POST = SOLIDS[2][..., [0, 2, 1]]
# The least and the most width, depth, height of the seat and of the back above it, and thickness of the seat.
SEATS = {
    "chair": ((0.38, 0.38, 0.42, 0.33, 0.02), (0.52, 0.5, 0.5, 0.65, 0.08)),
    "stool": ((0.28, 0.28, 0.6, 0.0, 0.03), (0.4, 0.4, 0.8, 0.25, 0.08)),
    "armchair": ((0.6, 0.6, 0.38, 0.35, 0.12), (0.9, 0.85, 0.48, 0.65, 0.35)),
    "bench": ((1.1, 0.4, 0.42, 0.3, 0.03), (1.8, 0.55, 0.48, 0.5, 0.06)),
    "sofa": ((1.4, 0.7, 0.38, 0.3, 0.2), (2.4, 0.95, 0.48, 0.5, 0.36)),
    "bed": ((0.9, 1.9, 0.4, 0.3, 0.25), (1.8, 2.1, 0.6, 0.7, 0.38)),
}


def _filling(shape: Array, place: Array) -> Array:
    return shape * (place[1] - place[0]) + place.mean(axis=0)


def _back(width: float, low: float, high: float, z: float, rng: Generator) -> list[Array]:
    """Two posts and a top rail, with upright slats or more rails between."""
    bar, shape = rng.uniform(0.02, 0.04), pick(rng, [BLOCK, POST])
    posts = np.linspace(-width / 2, width / 2 - bar, pick(rng, [2, 2 + round(width * rng.uniform(3, 10))]))
    rails = np.linspace(high, low, rng.integers(1, 5), endpoint=False)
    return [_filling(shape, box(x, x + bar, low, high, z, z + bar)) for x in posts] + [
        _filling(BLOCK, box(-width / 2, width / 2, y - rng.uniform(0.04, 0.12), y, z, z + 0.02)) for y in rails
    ]


def seat(rng: Generator) -> list[Array]:
    """The triangles of each of its solids."""
    name = pick(rng, list(SEATS), [8, 1.5, 3, 1, 2, 1.5])
    width, depth, height, back, thick = rng.uniform(*SEATS[name])
    x, z, leg, is_soft = width / 2, depth / 2, rng.uniform(0.02, 0.05), thick > 0.1 or rng.random() < 0.4
    shape = CUSHION if is_soft else POST if name == "stool" else BLOCK
    solids = [_filling(shape, box(-x, x, height - thick, height, -z, z))]
    legs, splay = pick(rng, [BLOCK, POST]), pick(rng, [0, rng.uniform(0, 0.25)])
    for a, b in ((a, b) for a in (leg - x, x - leg) for b in (leg - z, z - leg)):
        solids.append(_filling(legs, box(a - leg / 2, a + leg / 2, 0, height - thick / 2, b - leg / 2, b + leg / 2)))
        solids[-1] += splay * (height - thick - solids[-1][..., 1:2]) * np.sign([a, 0, b])
    if is_soft or rng.random() < 0.25:
        low = height - thick + (thick < 0.1) * rng.uniform(0, 0.4) * back
        behind = [_filling(shape, box(-x, x, low, height + back, -z, min(thick, 0.22) - z))]
    else:
        behind = _back(width, height, height + back, -z, rng)
    lean = rng.uniform(0, 0.25) * (name != "bed")
    solids += [solid - lean * (solid[..., 1:2] - height) * [0, 0, 1] for solid in behind]
    if name in ("armchair", "sofa") or (name == "chair" and rng.random() < 0.25):
        arm = max(0.6 * thick, 0.03)
        low = height - thick if thick > 0.1 else height + 0.18
        solids += [_filling(shape, box(a - arm / 2, a + arm / 2, low, height + 0.22, -z, z)) for a in (-x, x)]
    if name == "bed":
        solids.append(_filling(CUSHION, box(-0.8 * x, 0.8 * x, height, height + 0.12, 0.25 - z, 0.65 - z)))
    return solids
