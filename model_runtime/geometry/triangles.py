"""Loose triangles, (n, 3, 3): measuring, cutting and sampling them. Nothing here needs an inside or an outside."""

from collections.abc import Callable

import numpy as np

from .boxes import boxes_of, overlapping
from .transforms import Array, cross

ON_PLANE = 1e-8


def distinct(points: Array) -> tuple[Array, Array]:
    """The distinct rows in rising order, and where each row is among them. np.unique takes many times as long."""
    ranks = np.zeros(len(points), np.int64)
    for column in points.T:
        values, places = np.unique(column, return_inverse=True)
        if (int(ranks.max(initial=0)) + 1) * len(values) > np.iinfo(np.int64).max:
            ranks = np.unique(ranks, return_inverse=True)[1]
        ranks = ranks * len(values) + places
    kept, places = np.unique(ranks, return_inverse=True)
    examples = np.empty(len(kept), np.int64)
    examples[places] = np.arange(len(points))
    return points[examples], places


def indexed(triangles: Array) -> tuple[Array, Array]:
    """Loose triangles as vertices and faces, with identical corners shared."""
    vertices, faces = distinct(triangles.reshape(-1, 3))
    return vertices, faces.reshape(-1, 3)


def normals_and_areas(triangles: Array) -> tuple[Array, Array]:
    normals = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    length = np.sqrt(np.einsum("ij,ij->i", normals, normals))
    return normals / np.maximum(length, 1e-30)[:, None], length / 2


def inner_side(triangles: Array, heights: Array) -> Array:
    """What lies above a plane, given each corner's height. trimesh's takes five times as long on a few triangles."""
    below = heights < -ON_PLANE
    if not below.any():
        return triangles
    count = below.view(np.uint8) @ np.ones(3, np.uint8)
    cut = np.flatnonzero((count > 0) & (heights > ON_PLANE).any(axis=1))
    loses_one = count[cut] == 1
    # Each is turned so that it begins at the corner that is alone on its side.
    corners = (below[cut] == loses_one[:, None]).argmax(axis=1)[:, None] + np.arange(3)
    turned, levels = triangles[cut[:, None], corners % 3], heights[cut[:, None], corners % 3, None]
    shares = (levels[:, :1] / (levels[:, :1] - levels[:, 1:])).clip(0, 1)
    points = np.concatenate([turned, turned[:, :1] + shares * (turned[:, 1:] - turned[:, :1])], axis=1)
    quads = points[loses_one][:, [1, 2, 4, 4, 3, 1]].reshape(-1, *triangles.shape[1:])
    return np.concatenate([triangles[count == 0], quads, points[~loses_one][:, [0, 3, 4]]])


def clip(triangles: Array, box: Array) -> Array:
    """The pieces of the triangles that lie inside the box."""
    triangles = triangles[overlapping(boxes_of(triangles), box)]
    for end, inward in enumerate((1, -1)):
        for axis in range(3):
            triangles = inner_side(triangles, inward * (triangles[:, :, axis] - box[end, axis]))
    return triangles


def bisect(triangles: Array, too_big: Callable[[Array], Array], weights: tuple[float, ...] = (1, 1, 1)) -> Array:
    """Halves triangles at their longest edge, measured with `weights`, until `too_big` refuses no box's size."""
    done = [triangles[:0]]
    while len(triangles):
        boxes = boxes_of(triangles)
        split = too_big(boxes[:, 1] - boxes[:, 0])
        done.append(triangles[~split])
        triangles = triangles[split]
        longest = (((np.roll(triangles, -1, axis=1) - triangles) * weights) ** 2).sum(axis=2).argmax(axis=1)
        a, b, c = (triangles[np.arange(len(triangles)), (longest + turn) % 3] for turn in range(3))
        middle = (a + b) / 2
        triangles = np.concatenate([np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)])
    return np.concatenate(done)


def scatter(triangles: Array, count: int, rng: np.random.Generator) -> Array:
    """Points spread evenly over the surface; none if there is no surface."""
    area = normals_and_areas(triangles)[1].cumsum()
    if not len(area) or area[-1] == 0:
        return np.zeros((0, 3))
    chosen = np.searchsorted(area, (np.arange(count) + rng.random(count)) / count * area[-1])
    return np.einsum("ni,nij->nj", rng.dirichlet(np.ones(3), count), triangles.take(chosen, axis=0))
