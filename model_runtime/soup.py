"""Triangle soups, (n, 3, 3), and axis-aligned boxes, (2, 3). Nothing here needs an inside or an outside.

Importing this needs only numpy, which is all that Blender's side and the networks can count on.
"""

from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any

import numpy as np

from .articulation import Array, cross

OUTWARD = np.array([[-1.0], [1.0]])  # box + OUTWARD * margin grows a box
ON_PLANE = 1e-8
BOX_CORNERS = np.array([[x, y, z] for z in (0, 1) for y in (0, 1) for x in (0, 1)])
BOX_QUADS = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])
BOX_FACES = BOX_QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def size(box: Array) -> Array:
    return box[1] - box[0]


def bounds(points: Array) -> Array:
    columns = points.reshape(-1, 3).T  # numpy reduces a long axis far faster than it does many short rows
    return np.array([[column.min() for column in columns], [column.max() for column in columns]])


def boxes_of(triangles: Array) -> Array:
    """Each triangle's box, (n, 2, 3)."""
    a, b, c = triangles.transpose(1, 0, 2)
    return np.stack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)], axis=1)


def overlapping(boxes: Array, box: Array) -> Array:
    """Which of the boxes reach into `box`."""
    axes = (
        (boxes[..., 0, axis] < box[..., 1, axis]) & (boxes[..., 1, axis] > box[..., 0, axis])
        for axis in range(box.shape[-1])
    )
    return reduce(np.logical_and, axes)


def shared(a: Array, b: Array) -> Array:
    """How much two boxes have in common along each axis."""
    return np.maximum(np.minimum(a[1], b[1]) - np.maximum(a[0], b[0]), 0)


def normals_and_areas(triangles: Array) -> tuple[Array, Array]:
    normals = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    length = np.sqrt(np.einsum("ij,ij->i", normals, normals))
    return normals / np.maximum(length, 1e-30)[:, None], length / 2


def _inner_side(triangles: Array, heights: Array) -> Array:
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
    quads = points[loses_one][:, [1, 2, 4, 4, 3, 1]].reshape(-1, 3, 3)
    return np.concatenate([triangles[count == 0], quads, points[~loses_one][:, [0, 3, 4]]])


def clip(triangles: Array, box: Array) -> Array:
    """The pieces of the triangles that lie inside the box."""
    triangles = triangles[overlapping(boxes_of(triangles), box)]
    for end, inward in enumerate((1, -1)):
        for axis in range(3):
            triangles = _inner_side(triangles, inward * (triangles[:, :, axis] - box[end, axis]))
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


class Soup:
    """Triangles with what is asked of them again and again: boxes, normals and rays."""

    def __init__(self, triangles: Array) -> None:
        self.triangles = triangles
        self.boxes = boxes_of(triangles)

    @cached_property
    def bounds(self) -> Array:
        return bounds(self.boxes)

    @cached_property
    def normals(self) -> Array:
        return normals_and_areas(self.triangles)[0]

    @cached_property
    def _scene(self) -> Any:
        from embreex.mesh_construction import TriangleMesh
        from embreex.rtcore_scene import EmbreeScene

        scene = EmbreeScene()
        TriangleMesh(scene, self.triangles.astype(np.float32))
        return scene

    def near(self, box: Array) -> Array:
        return self.triangles[overlapping(self.boxes, box)]

    def inside(self, box: Array) -> Array:
        return clip(self.near(box), box)

    def cast(self, origins: Array, directions: Array) -> tuple[Array, Array]:
        """Distance to the first hit of each unit ray (inf for a miss) and the triangle hit (-1)."""
        origins, directions = (np.array(a, np.float32, order="C") for a in np.broadcast_arrays(origins, directions))
        hits = self._scene.run(origins, directions, output=1)
        return np.where(hits["primID"] >= 0, hits["tfar"].astype(float), np.inf), hits["primID"]

    def walls_around(self, point: Array) -> Array:
        """The distances to the first surface along -x and -y, and along +x and +y, (2, 2)."""
        return self.cast(point, np.vstack([-np.eye(3)[:2], np.eye(3)[:2]]))[0].reshape(2, 2)

    def heights(self, x: Array, y: Array, start: float) -> Array:
        """The z of the first surface met going down from z = start at each (x, y); -inf where there is none."""
        x, y = np.broadcast_arrays(x, y)
        origins = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, start)])
        return start - self.cast(origins, np.array([0.0, 0.0, -1.0]))[0].reshape(x.shape)
