"""Meshes any field by marching cubes, and irons out the ripples."""

import numpy as np
from manifold3d import Manifold
from scipy.ndimage import gaussian_filter, maximum_filter1d
from skimage.measure import marching_cubes
from trimesh import Trimesh
from trimesh.smoothing import filter_taubin

from ...geometry.boxes import size
from ...geometry.solids import solid_from
from ...geometry.transforms import Array
from ...networks.lattice import TRUNCATION, Ruler
from .field import Field

STRAIGHT = 0.12  # a field that changes less than this from node to node runs along the axis
SPARSEST = 0.15  # samples per node along such a straight run
SAMPLES_ACROSS, SAMPLES_OUT = 8, 20  # enough for a round bar, and for the bend from it to the foot
BLUR = (0.6, 1.2, 1.0)  # cells: takes out the decoder's ripple
OFF_ZERO = 0.01  # cells: a sample nearer the surface than this makes sliver triangles


def _stations(ruler: Ruler, spacing: float, density: Array | float = 1.0) -> Array:
    """Cells to sample at: the ruler's own, thinned where they are closer than `spacing` metres, and by `density`."""
    steps = np.r_[0, (np.minimum(np.diff(ruler.to_metres(ruler.nodes)) / spacing, 1) * density).cumsum()]
    return np.interp(np.linspace(0, steps[-1], int(steps[-1]) + 2), steps, ruler.nodes)


def _detail_along(values: Array) -> Array:
    """From each node along x to the next: 1 where the surface changes, and less where it runs straight."""
    change = (np.abs(np.diff(values, axis=0)) * (np.abs(values[1:] + values[:-1]) < 1)).max(axis=(1, 2))
    return maximum_filter1d(np.clip(change / STRAIGHT, SPARSEST, 1), 3)


def smooth_solid(field: Field) -> Manifold:
    spacing = min(size(field.box)[1] / SAMPLES_ACROSS, size(field.box)[2] / SAMPLES_OUT)
    blurred = Field(gaussian_filter(field.values, BLUR, mode="nearest"), field.lattice, field.box)
    along, *across = field.lattice
    stations = [
        _stations(along, spacing, _detail_along(blurred.values)),
        *(_stations(ruler, spacing) for ruler in across),
    ]
    values = np.pad(blurred.at_cells(*np.ix_(*stations)), 1, constant_values=TRUNCATION)
    if values.min() >= 0:
        return Manifold()
    # The bottom layer again, lower down: feet then stay straight until they are cut to their sole.
    values = np.insert(values, [1, 1], values[:, :, 1:2], axis=2)
    places, faces, _, _ = marching_cubes(np.where(np.abs(values) < OFF_ZERO, OFF_ZERO, values), 0)
    lines = [ruler.to_metres(cells) for ruler, cells in zip(field.lattice, stations, strict=True)]
    lines[2] = np.r_[lines[2][0] - spacing * np.array([2, 1]), lines[2]]
    lines = [np.r_[line[0] - spacing, line, line[-1] + spacing] for line in lines]
    ironed = filter_taubin(Trimesh(places, faces, process=False), nu=0.51, iterations=24).vertices
    vertices = np.column_stack([np.interp(ironed[:, axis], range(len(line)), line) for axis, line in enumerate(lines)])
    return solid_from(vertices, faces)
