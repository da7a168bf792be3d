"""Meshes any field by marching cubes, and irons out the ripples."""

import numpy as np
from manifold3d import Manifold
from scipy.ndimage import gaussian_filter
from skimage.measure import marching_cubes
from trimesh import Trimesh
from trimesh.smoothing import filter_taubin

from ..articulation import Array
from ..lattice import TRUNCATION, Ruler
from ..solids import solid_from
from ..soup import size
from .field import Field


def _stations(ruler: Ruler, spacing: float) -> Array:
    """Cells to sample at: the ruler's own, thinned where they are closer than `spacing` metres."""
    steps = np.r_[0, np.minimum(np.diff(ruler.to_metres(ruler.nodes)) / spacing, 1).cumsum()]
    return np.interp(np.linspace(0, steps[-1], int(steps[-1]) + 2), steps, ruler.nodes)


def smooth_solid(field: Field) -> Manifold:
    spacing = min(size(field.box)[1] / 9, size(field.box)[2] / 22)
    stations = [_stations(ruler, spacing) for ruler in field.lattice]
    blurred = Field(gaussian_filter(field.values, 0.7, mode="nearest"), field.lattice, field.box)
    values = np.pad(blurred.at_cells(*np.ix_(*stations)), 1, constant_values=TRUNCATION)
    if values.min() >= 0:
        return Manifold()
    # The bottom layer again, lower down: feet then stay straight until they are cut to their sole.
    values = np.insert(values, [1, 1], values[:, :, 1:2], axis=2)
    places, faces, _, _ = marching_cubes(np.where(np.abs(values) < 0.01, 0.01, values), 0)
    lines = [ruler.to_metres(cells) for ruler, cells in zip(field.lattice, stations, strict=True)]
    lines[2] = np.r_[lines[2][0] - spacing * np.array([2, 1]), lines[2]]
    lines = [np.r_[line[0] - spacing, line, line[-1] + spacing] for line in lines]
    ironed = filter_taubin(Trimesh(places, faces, process=False), nu=0.52, iterations=12).vertices
    vertices = np.column_stack([np.interp(ironed[:, axis], range(len(line)), line) for axis, line in enumerate(lines)])
    return solid_from(vertices, faces)
