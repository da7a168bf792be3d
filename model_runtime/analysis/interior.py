"""Whether a drawer can hold anything."""

import numpy as np

from ..geometry.boxes import size
from ..geometry.surface import Surface
from ..geometry.transforms import Array

SPOTS = np.array([[x, 0.3, z] for x in (0.3, 0.5, 0.7) for z in (0.25, 0.5)])  # low down, well inside the walls
UP_DOWN_AND_AROUND = np.array([[0.0, 1, 0], [0, -1, 0], [1, 0, 0], [-1, 0, 0], [0, 0, -1]])
MOSTLY = 0.6  # of the spots; the others may fall on a divider


def holds_things(drawer: Surface, room: Array) -> bool:
    """Whether the lower part of the box `room` has a floor and walls about it, and is open above."""
    spots, rays = room[0] + size(room) * SPOTS, UP_DOWN_AND_AROUND
    met = np.isfinite(drawer.cast(np.repeat(spots, len(rays), axis=0), np.tile(rays, (len(spots), 1)))[0])
    return bool((met.reshape(len(spots), -1) == (rays[:, 1] < 1)).all(axis=1).mean() > MOSTLY)
