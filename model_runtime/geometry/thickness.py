"""Wall thickness: measuring it, and making up for it in a copied part."""

import numpy as np
from manifold3d import Manifold

from .boxes import bounds
from .solids import arrays_of, solid_from
from .surface import Surface
from .transforms import Array
from .triangles import normals_and_areas

MIN_WALL = 0.003  # metres: thinner boards and flanges break
SMALLEST_WALL = 8e-6  # square metres, both sides together: anything less is an edge or a tip
HOPELESS = 0.0003  # a thinner wall is a sliver, and widening it tenfold would distort the part
START = 2e-5  # a ray starts this far under its own face, so as not to hit it
OPPOSED = -0.85  # the cosine between a wall's two sides; a blunter pair is a wedge
OVERSHOOT = 1.08  # widening one layer narrows those that were widened before
YIELDING = 3  # times the growth: the depth on each side that makes room for it, so that the rest stays as it was
MOST_WALLS = 24


def thinnest(surface: Surface) -> tuple[float, Array, Array]:
    """The thinnest wall's thickness, a point on one of its sides, and that side's normal."""
    (normals, areas), centres = normals_and_areas(surface.triangles), np.einsum("nij->nj", surface.triangles) / 3
    depths, behind = surface.cast(centres - START * normals, -normals)
    depths = np.where(np.einsum("ij,ij->i", normals, normals[behind]) < OPPOSED, START + depths, np.inf)
    order = depths.argsort()
    face = order[min(np.searchsorted(areas[order].cumsum(), SMALLEST_WALL), len(order) - 1)]
    return float(depths[face]), centres[face], normals[face]


def thinnest_wall(surface: Surface) -> float:
    return thinnest(surface)[0]


def thickened(solid: Manifold, wall: float = MIN_WALL) -> Manifold:
    """The solid with no wall under `wall`. The slice that holds a thin one is widened, and those beside it shrink."""
    vertices, faces = arrays_of(solid)
    for _ in range(MOST_WALLS if len(faces) else 0):
        depth, point, normal = thinnest(Surface(vertices[faces]))
        if not HOPELESS < depth < wall:
            break
        axis = np.abs(normal).argmax()
        low, high = bounds(vertices)[:, axis]
        start, end = np.clip(np.sort([point[axis], point[axis] - depth * normal[axis]]), low, high)
        growth = (end - start) * (OVERSHOOT * wall / depth - 1)
        stops = np.clip([start - YIELDING * growth, start, end, end + YIELDING * growth], low, high)
        layers = np.diff(stops)
        wider = layers[1] + growth
        layers *= max(np.ptp(stops) - wider, 0) / max(layers[0] + layers[2], 1e-9)
        layers[1] = wider
        vertices[:, axis] += np.interp(
            vertices[:, axis], stops, stops[0] + np.r_[0, layers.cumsum()] - stops, left=0, right=0
        )
    return solid_from(vertices, faces) if len(faces) else solid
