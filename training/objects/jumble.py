"""Things that are none of the known objects: simple solids stuck together, as in a creature, a toy or a machine."""

import numpy as np
from numpy.random import Generator
from trimesh import creation
from trimesh.transformations import random_rotation_matrix

from ...model_runtime.geometry.transforms import Array
from ..furniture.draft import pick

SOLIDS = (
    creation.box().triangles,
    creation.icosphere(2, 0.5).triangles,
    creation.cylinder(0.5, 1).triangles,
    creation.cone(0.5, 1).triangles - [0, 0, 0.5],
    creation.torus(0.4, 0.13).triangles,
)


def jumble(rng: Generator, most: int = 8) -> list[Array]:
    """The triangles of each solid. Each one sprouts from the surface of an earlier one."""
    count = rng.integers(1, most + 1)
    solids: list[Array] = []
    odds = (
        pick(rng, [[1, 1, 1, 1, 0.5], [0.1, 3, 1, 0.5, 0.2], [4, 0.2, 1, 0.2, 0.1]]) if count > 2 else [0, 1, 1, 1, 1]
    )
    mirror, square = np.roll([-1, 1, 1], pick(rng, [0, 2])), rng.random() < 0.5
    for number in range(count):
        sides = rng.uniform(0.12, 1, 3) ** pick(rng, [0.2, 1]) * (rng.uniform(0.4, 0.9) if number else 1)
        turn = np.roll(np.eye(3), rng.integers(3), 0) if square else random_rotation_matrix(rng.random(3))[:3, :3]
        solid = (pick(rng, SOLIDS, odds) * sides) @ turn
        if solids:
            solid += rng.dirichlet(np.ones(3)) @ pick(rng, list(pick(rng, solids)))
        solids += [solid, solid * mirror] if solids and rng.random() < 0.6 else [solid]
    return solids
