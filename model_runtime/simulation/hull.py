"""A convex hull, as simulators collide them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from manifold3d import Manifold
from trimesh.creation import icosphere

from ..geometry.boxes import bounds
from ..geometry.solids import arrays_of
from ..geometry.transforms import Array
from ..geometry.triangles import normals_and_areas

MOST_VERTICES = 64  # PhysX takes no more on a GPU
DIRECTIONS = np.array(icosphere(2).vertices)
SAME_NORMAL = 1e-3  # radians: faces that agree so well are one
CRUMB = 1e-10  # cubic metres: MuJoCo refuses a mesh of next to no volume
FILM = 5e-5  # metres of volume for each square metre of surface: qhull takes anything thinner for flat


@dataclass(frozen=True, eq=False)
class Hull:
    vertices: Array
    faces: Array

    @cached_property
    def box(self) -> Array:
        return bounds(self.vertices)

    @cached_property
    def normals(self) -> Array:
        """Outward, one for each flat face."""
        normals, areas = normals_and_areas(self.vertices[self.faces])
        normals = normals[areas > 0]
        distinct = {key.tobytes(): row for row, key in enumerate((normals / SAME_NORMAL).round().astype(int))}
        return normals[list(distinct.values())]

    def shifted(self, offset: Array) -> "Hull":
        return Hull(self.vertices + offset, self.faces)

    def beyond(self, normal: Array, level: float) -> "Hull | None":
        """What lies on the far side of a plane."""
        heights = self.vertices @ normal - level
        ends = np.stack([self.faces, self.faces[:, [1, 2, 0]]]).reshape(2, -1)
        tail, head = ends[:, (heights[ends[0]] > 0) & (heights[ends[1]] <= 0)]
        shares = (heights[tail] / (heights[tail] - heights[head]))[:, None]
        cut = self.vertices[tail] + shares * (self.vertices[head] - self.vertices[tail])
        return hull_of(np.concatenate([self.vertices[heights > 0], cut]))


def hull_of(points: Array) -> Hull | None:
    """None for points that hold no volume."""
    solid = Manifold.hull_points(points)
    return Hull(*arrays_of(solid)) if solid.volume() > max(CRUMB, FILM * solid.surface_area()) else None


def light_hull_of(points: Array) -> Hull | None:
    """With few enough vertices for any simulator: those that are outermost in the most directions."""
    if len(points) > MOST_VERTICES:
        centred = points - points.mean(axis=0)
        local = centred @ np.linalg.eigh(centred.T @ centred)[1]
        wins = np.bincount((DIRECTIONS @ (local / np.maximum(np.ptp(local, axis=0), FILM)).T).argmax(axis=1))
        points = points[np.argsort(-wins, kind="stable")[: min(MOST_VERTICES, np.count_nonzero(wins))]]
    return hull_of(points)
