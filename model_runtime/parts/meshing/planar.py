"""Meshes a field whose surface is all planes square to the axes: exactly flat, with sharp edges."""

import numpy as np
from manifold3d import Manifold, OpType

from ...geometry.solids import block
from ...geometry.transforms import Array
from ...networks.lattice import Ruler
from .field import Field

MOST_PLANES, MOST_KEYED_PLANES = 10, 28  # a keyboard has two for every key
ON_PLANE = 0.3  # cells: the decoder's ripple on a flat face
PLANES_APART = 0.8  # cells: the lattice cannot hold two planes that are closer
FEWEST_CROSSINGS = 20  # fewer at one level are noise
MOSTLY_PLANAR = 0.85  # of the crossings: the rest lie on edges, which the decoder rounds


def _planes(values: Array, ruler: Ruler, most: int) -> tuple[Array, float]:
    """Where the surface has planes square to the first axis, in cells, and the share of its crossings on them."""
    values, layer = np.ascontiguousarray(values), values[0].size
    inside = (values < 0).ravel()
    crosses = np.flatnonzero(inside[:-layer] != inside[layer:])
    before, after = values.take(crosses), values.take(crosses + layer)
    left = crossings = np.sort(ruler.cells[0] + crosses // layer + before / (before - after))
    planes: list[float] = []
    while len(left) and len(planes) < most:
        ends = np.searchsorted(left, left + ON_PLANE)
        densest = (ends - np.arange(len(left))).argmax()
        if ends[densest] - densest < FEWEST_CROSSINGS:
            break
        plane = left[(densest + ends[densest]) // 2]
        knot = ruler.cells[np.abs(ruler.cells - plane).argmin()]
        planes.append(knot if abs(knot - plane) < ON_PLANE else plane)
        left = left[np.abs(left - plane) > PLANES_APART]
    if not planes:
        return np.array([]), 0.0
    if (values[0] < 0).any():  # a foot, which runs off the lattice
        planes.append(ruler.cells[0])
    return np.unique(planes), (np.abs(crossings - np.c_[planes]).min(axis=0) < ON_PLANE).mean()


def planar_solid(field: Field, keyed: bool = False) -> Manifold | None:
    """The field as a union of blocks, or None if it has curved or sloping faces."""
    most = MOST_KEYED_PLANES if keyed else MOST_PLANES
    found = [_planes(np.moveaxis(field.values, axis, 0), ruler, most) for axis, ruler in enumerate(field.lattice)]
    if any(len(planes) < 2 or explained < MOSTLY_PLANAR for planes, explained in found):
        return None
    planes = [planes for planes, _ in found]
    filled = field.at_cells(*np.ix_(*((cells[1:] + cells[:-1]) / 2 for cells in planes))) < 0
    x, y, z = (ruler.to_metres(cells) for ruler, cells in zip(field.lattice, planes, strict=True))
    runs = np.diff(np.pad(filled, ((0, 0), (0, 0), (1, 1))).astype(int), axis=2)
    blocks = [
        np.array([[x[i], y[j], z[start]], [x[i + 1], y[j + 1], z[stop]]])
        for (i, j, start), (_, _, stop) in zip(np.argwhere(runs > 0), np.argwhere(runs < 0), strict=True)
    ]
    return Manifold.batch_boolean([block(box) for box in blocks], OpType.Add)
