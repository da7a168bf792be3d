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
SQUARE = 0.999  # a cosine: a wall that leans under 3 degrees is a board, and stays flat as it is widened
MOST_WALLS = 24


def _walls(surface: Surface) -> Array:
    """The thickness of the wall under each face; infinite under a wedge.

    Where a tube was bent so tightly that it runs into itself, the faces that are buried in it bound no wall.
    """
    normals, centres = surface.normals, np.einsum("nij->nj", surface.triangles) / 3
    depths, behind = surface.cast(centres - START * normals, -normals)
    depths = np.where(np.einsum("ij,ij->i", normals, normals[behind]) < OPPOSED, START + depths, np.inf)
    thin = np.flatnonzero(depths < MIN_WALL)
    for way, start in ((normals[thin], START), (-normals[thin], START + depths[thin, None])) if len(thin) else ():
        beyond = surface.cast(centres[thin] + start * way, way)[1]
        depths[thin[(beyond >= 0) & (np.einsum("ij,ij->i", way, normals[beyond]) > 0)]] = np.inf
    return depths


def thinnest(surface: Surface) -> tuple[float, Array, Array]:
    """The thinnest wall's thickness, a point on one of its sides, and that side's normal."""
    depths, areas = _walls(surface), normals_and_areas(surface.triangles)[1]
    order = depths.argsort()
    face = order[min(np.searchsorted(areas[order].cumsum(), SMALLEST_WALL), len(order) - 1)]
    return float(depths[face]), surface.triangles[face].mean(axis=0), surface.normals[face]


def thinnest_wall(surface: Surface) -> float:
    return thinnest(surface)[0]


def _widened(vertices: Array, depth: float, point: Array, normal: Array, wall: float) -> Array:
    """The slice that holds a thin board is widened, and those beside it shrink."""
    axis = np.abs(normal).argmax()
    low, high = bounds(vertices)[:, axis]
    start, end = np.clip(np.sort([point[axis], point[axis] - depth * normal[axis]]), low, high)
    growth = (end - start) * (OVERSHOOT * wall / depth - 1)
    stops = np.clip([start - YIELDING * growth, start, end, end + YIELDING * growth], low, high)
    layers = np.diff(stops)
    wider = layers[1] + growth
    layers *= max(np.ptp(stops) - wider, 0) / max(layers[0] + layers[2], 1e-9)
    layers[1] = wider
    moves = np.interp(vertices[:, axis], stops, stops[0] + np.r_[0, layers.cumsum()] - stops, left=0, right=0)
    return vertices + moves[:, None] * np.eye(3)[axis]


def _swollen(vertices: Array, faces: Array, surface: Surface, wall: float) -> Array:
    """Both sides of every thin wall move out along their normals, so that a curved strap keeps its curve."""
    depths = _walls(surface)
    thin = np.flatnonzero(depths < wall)
    pushes = np.zeros_like(vertices)
    np.add.at(pushes, faces[thin], (surface.normals[thin] * (OVERSHOOT * wall - depths[thin, None]) / 2)[:, None])
    counts = np.bincount(faces[thin].ravel(), minlength=len(vertices))
    return np.clip(vertices + pushes / np.maximum(counts, 1)[:, None], *bounds(vertices))


def _mended(vertices: Array, faces: Array, wall: float, square: float) -> tuple[Array, float]:
    """New vertices, and the thinnest wall that is left. A wall with a cosine over `square` to an axis is a board."""
    for left in range(MOST_WALLS, -1, -1):
        surface = Surface(vertices[faces])
        depth, point, normal = thinnest(surface)
        if not (left and HOPELESS < depth < wall):
            break
        if np.abs(normal).max() > square:
            vertices = _widened(vertices, depth, point, normal, wall)
        else:
            vertices = _swollen(vertices, faces, surface, wall)
    return vertices, depth


def thickened(solid: Manifold, wall: float = MIN_WALL) -> Manifold:
    """The solid, of the same size, with no wall under `wall`."""
    if solid.is_empty():
        return solid
    vertices, faces = arrays_of(solid)
    mended, depth = _mended(vertices, faces, wall, SQUARE)
    # Small facets fold over as they swell, as on the rim of a rose, so then every wall is taken for a board.
    return solid_from(mended if depth >= wall else _mended(vertices, faces, wall, 0)[0], faces)
