"""Triangles that can be searched by box and by ray. Importing this needs only numpy."""

from functools import cached_property
from typing import Any

import numpy as np

from .boxes import bounds_of_boxes, boxes_of, overlapping
from .transforms import OUT, Array
from .triangles import clip, normals_and_areas

RAY_START = 0.01  # metres: a ray starts this far before what it must not miss
BLOCK, FEW_BLOCKS = 8192, 8  # a search of fewer triangles takes less time than choosing among them


class Surface:
    """Triangles, (n, 3, 3), with their boxes, normals and ray-casting scene, each worked out once."""

    def __init__(self, triangles: Array, boxes: Array | None = None) -> None:
        self.triangles, self.count = triangles, len(triangles)
        if boxes is not None:
            self.boxes = boxes

    @cached_property
    def boxes(self) -> Array:
        return boxes_of(self.triangles)

    @cached_property
    def bounds(self) -> Array:
        return bounds_of_boxes(self.boxes)

    @cached_property
    def _blocks(self) -> Array:
        """The box around each block of triangles. Those of one board or one unit mostly come together."""
        starts, (low, high) = np.arange(0, self.count, BLOCK), self.boxes.transpose(1, 0, 2)
        return np.stack([np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)], axis=1)

    @cached_property
    def normals(self) -> Array:
        return normals_and_areas(self.triangles)[0]

    @property
    def indexed(self) -> tuple[Array, Array]:
        """Vertices, which may repeat, and each triangle's three."""
        return self.triangles.reshape(-1, 3), np.arange(3 * self.count).reshape(-1, 3)

    @cached_property
    def _scene(self) -> Any:
        from embreex.mesh_construction import TriangleMesh
        from embreex.rtcore_scene import EmbreeScene

        scene = EmbreeScene()
        vertices, faces = self.indexed
        is_shared = len(vertices) < 2 * len(faces)  # it reads one number at a time, so give it the fewest
        TriangleMesh(scene, *((vertices, faces) if is_shared else (self.triangles,)))
        return scene

    def at(self, numbers: Array) -> "Surface":
        """Some of the triangles, by their numbers."""
        return Surface(self.triangles.take(numbers, axis=0))

    def boxes_at(self, numbers: Array) -> Array:
        return self.boxes.T.take(numbers, axis=2).T

    def normals_at(self, numbers: Array) -> Array:
        return self.normals.take(numbers, axis=0)

    def numbers_near(self, box: Array) -> Array:
        """The numbers of the triangles whose boxes reach into `box`."""
        if self.count < FEW_BLOCKS * BLOCK:
            return np.flatnonzero(overlapping(self.boxes, box))
        runs = BLOCK * np.flatnonzero(np.diff(overlapping(self._blocks, box), prepend=False, append=False))
        found = (start + np.flatnonzero(overlapping(self.boxes[start:end], box)) for start, end in runs.reshape(-1, 2))
        return np.concatenate([runs[:0], *found])

    def near(self, box: Array) -> Array:
        """The triangles whose boxes reach into `box`, uncut."""
        return self.at(self.numbers_near(box)).triangles

    def inside(self, box: Array) -> Array:
        """The triangles cut to `box`."""
        return clip(self.near(box), box)

    def cast(self, origins: Array, directions: Array) -> tuple[Array, Array]:
        """Distance to the first hit of each unit ray (inf for a miss) and the triangle hit (-1)."""
        rays = np.empty((2, *np.broadcast(origins, directions).shape), np.float32)
        rays[0], rays[1] = origins, directions
        hits = self._scene.run(*rays, output=1)
        return np.where(hits["primID"] >= 0, hits["tfar"].astype(float), np.inf), hits["primID"]

    def walls_around(self, point: Array) -> Array:
        """The distances to the first surface along -x and -y, and along +x and +y, (2, 2)."""
        return self.cast(point, np.vstack([-np.eye(3)[:2], np.eye(3)[:2]]))[0].reshape(2, 2)

    def heights(self, x: Array, y: Array, start: float) -> Array:
        """The z of the first surface met going down from z = start at each (x, y); -inf where there is none."""
        x, y = np.broadcast_arrays(x, y)
        origins = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, start)])
        return start - self.cast(origins, -OUT)[0].reshape(x.shape)
