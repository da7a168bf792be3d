"""A quick look at a mark, which spares Complete Part the search for fronts wherever it is given a hole."""

import numpy as np

from ..analysis.furniture import Furniture
from ..geometry.surface import RAY_START
from ..geometry.transforms import frame_facing
from ..model.request import Mark

# Metres.
REACH = 0.14  # a mark stands at most this far before the front that it means
BEFORE = 0.1  # a mark may be on a grip, or behind one
AROUND = np.linspace(-0.028, 0.028, 7)  # several rays: some slip through a seam, or meet the edge of a shelf
SUNK = 0.07  # what lies this far behind the furniture on both sides of it is the back of a hole
ACROSS = np.linspace(RAY_START, 1, 400)


def is_on_a_face(furniture: Furniture, mark: Mark) -> bool:
    """Whether there is a surface right behind a mark that is not the back of a hole."""
    normal = np.array(mark.normal)
    surface = furniture.moved(np.linalg.inv(frame_facing(normal / np.linalg.norm(normal), np.array(mark.point))))
    level = np.median(surface.heights(AROUND, AROUND[:, None], BEFORE))
    if level < -REACH:
        return False
    return not all(surface.heights(way * ACROSS, 0 * ACROSS, BEFORE).max() > level + SUNK for way in (-1, 1))
