"""Wall thickness: measuring it, and making up for it in a copied part."""

import numpy as np
from manifold3d import Manifold

from .boxes import bounds
from .solids import arrays_of, solid_from
from .surface import Surface
from .transforms import Array
from .triangles import normals_and_areas

MIN_WALL = 0.003

SMALLEST_WALL = 8e-6  # square metres, both sides together: anything less is an edge or a tip
HOPELESS = 0.0003
START = 2e-5


def _thinnest(surface: Surface) -> tuple[float, Array, Array]:
    """The least depth of material under a face to one that backs it, with a point on that face and its normal."""
    (normals, areas), centres = normals_and_areas(surface.triangles), np.einsum("nij->nj", surface.triangles) / 3
    depths, behind = surface.cast(centres - START * normals, -normals)
    depths = np.where(np.einsum("ij,ij->i", normals, normals[behind]) < -0.85, START + depths, np.inf)
    order = depths.argsort()
    face = order[min(np.searchsorted(areas[order].cumsum(), SMALLEST_WALL), len(order) - 1)]
    return float(depths[face]), centres[face], normals[face]


def thinnest_wall(surface: Surface) -> float:
    return _thinnest(surface)[0]


def thickened(solid: Manifold, wall: float = MIN_WALL) -> Manifold:
    """Widens the layers that hold thin walls, at the cost of the rest: the size stays, and no surface is dented."""
    vertices, faces = arrays_of(solid)
    for _ in range(24 if len(faces) else 0):
        depth, point, normal = _thinnest(Surface(vertices[faces]))
        if not HOPELESS < depth < wall:
            break
        axis = np.abs(normal).argmax()
        low, high = bounds(vertices)[:, axis]
        stops = np.clip([low, *np.sort([point[axis], point[axis] - depth * normal[axis]]), high], low, high)
        layers = np.diff(stops)
        wider = layers[1] * 1.08 * wall / depth
        layers *= max(high - low - wider, 0) / max(layers[0] + layers[2], 1e-9)
        layers[1] = wider
        vertices[:, axis] = np.interp(vertices[:, axis], stops, low + np.r_[0, layers.cumsum()])
    return solid_from(vertices, faces) if len(faces) else solid
