"""Tells whether furniture from a file lies on its back or its face, because the file has another axis up.

A box that opens upward has the very shape of a cabinet on its back, so an opening alone never decides it.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..geometry.boxes import bounds, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.mesh import Mesh
from .furniture import UP

GRID = 32  # rays along each edge of a side: enough to fall into a shallow drawer's slot
# As shares of the furniture's length along the line of sight:
TOUCHING = 0.004  # this near to a plane, a surface rests on it
DEEP = 0.3  # a hollow that could take a part
# As shares of a side:
OPENING = 0.03  # the least that is more than a gap between boards
FLAT = 0.6  # a top, a back or an underside
FOOTPRINTS = 0.3  # the most that feet or a plinth's rim cover
STANCE = 0.6  # the least that they span, both ways, which no handle does


@dataclass(frozen=True)
class Side:
    hollow: float  # the share of it that is deep, and walled all round
    flat: bool
    has_feet: bool


def _in_sight(mesh: Mesh, box: Array) -> Array:
    """The triangles that a ray along Y or Z can meet. On a dense mesh they are few, as most fit between the rays."""
    cells = ((mesh.vertices - box[0]) * (GRID / size(box)) + 0.5).astype(np.int8)
    a, b, c = (cells.take(column, axis=0) for column in mesh.faces.T)
    x, y, z = ((a != b) | (b != c)).T
    return mesh.vertices[mesh.faces[x & (y | z)]]


def _side(surface: Surface, box: Array, out: Array) -> Side:
    """The side that looks along `out`, which is an axis or its opposite."""
    steps, (first, second) = (np.arange(GRID) + 0.5) / GRID - 0.5, np.eye(3)[out == 0]
    shares = steps[:, None, None] * first + steps[:, None] * second + out
    starts = (box.mean(axis=0) + shares * size(box)).reshape(-1, 3)
    distances = surface.cast(starts, -out)[0].reshape(GRID, GRID)
    depths = np.minimum(distances / (size(box) @ abs(out)) - 0.5, 1)
    walls = [
        np.flip(np.minimum.accumulate(np.flip(depths, back), axis), back) for axis in (0, 1) for back in ((), axis)
    ]
    touching = depths < TOUCHING
    spans = [np.ptp(places) / GRID if len(places) else 0 for places in np.nonzero(touching)]
    return Side(
        float((depths - np.max(walls, axis=0) > DEEP).mean()),
        bool(touching.mean() > FLAT),
        bool(touching.mean() < FOOTPRINTS and min(spans) > STANCE),
    )


def posture(mesh: Mesh, other_up: Array) -> Literal["upright", "lying", "unclear"]:
    """Lying, if `other_up`, which is +Y or -Y, is plainly its top. Unclear, if it only opens above or below."""
    box = bounds(mesh.vertices)
    if not size(box).all():
        return "upright"
    # Most models are made standing on their origin's plane. These are the heights of its underside, either way up.
    height, other_height = ((box @ axis).min() / (size(box) @ abs(axis)) for axis in (UP, other_up))
    would_stand = abs(other_height) < TOUCHING
    if abs(height) < TOUCHING and not would_stand:
        return "upright"
    surface = Surface(_in_sight(mesh, box))
    top, bottom, other_top, other_bottom = (_side(surface, box, out) for out in (UP, -UP, other_up, -other_up))
    hollow = max(top.hollow, bottom.hollow)
    if would_stand and height < -TOUCHING:  # sunk through the floor, which the other way up it would rest on
        if max(hollow, other_top.hollow) > OPENING:
            lying = hollow > other_top.hollow
        else:  # a wall cabinet may have its origin in its back, and a lidded box in its side
            lying = other_bottom.hollow < OPENING and not (top.flat and bottom.flat)
        return "lying" if lying else "upright"
    # The origin says nothing, so the shape must: a cabinet's top at one side, and its only opening above or below.
    if hollow < OPENING or max(other_top.hollow, other_bottom.hollow) > hollow:
        return "upright"
    if bottom.hollow > top.hollow:
        lying = top.flat and (other_bottom.has_feet or size(box)[2] < size(box)[1])
    else:
        lying = bottom.flat and other_bottom.has_feet
    return "lying" if lying and other_top.flat and max(other_top.hollow, other_bottom.hollow) < OPENING else "unclear"
