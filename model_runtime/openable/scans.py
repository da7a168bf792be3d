"""A scan has a million small triangles where a few would do. Rays are cast at a thinned copy of it."""

from functools import cached_property

import numpy as np

from ..geometry.boxes import CACHED, bounds, size
from ..geometry.components import components
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..geometry.triangles import normals_and_areas
from ..model.limits import check_triangle_count
from ..model.mesh import Mesh

SCAN_TRIANGLES = 50_000  # one skin with more than this was not modelled face by face
SCAN_SHARE = 0.8  # of the vertices, in that one skin
PATCH = 5  # edges across the flat patches that become one vertex
MOST_PATCHES = 100  # along the longest side
FLAT = np.cos(np.radians(10))  # between the faces around a vertex
OFF_PLANE = 0.02  # of a patch's width
MEASURED_EDGES = 2000


def _patches(mesh: Mesh, normals: Array) -> Array:
    """A number for each vertex, which those of one flat patch share. No vertex near a crease shares its number."""
    vertices, faces, box = mesh.vertices, mesh.faces, bounds(mesh.vertices)
    some = mesh.triangles[:: len(faces) // MEASURED_EDGES]
    width = max(PATCH * np.median(np.linalg.norm(some[:, 0] - some[:, 1], axis=1)), size(box).max() / MOST_PATCHES)
    one_face, creased = np.zeros(len(vertices), np.int32), np.zeros(len(vertices), bool)
    one_face[faces] = np.arange(len(faces), dtype=np.int32)[:, None]
    ways = normals.take(one_face, axis=0)
    for corner in faces.T:
        creased[corner[np.einsum("ij,ij->i", ways.take(corner, axis=0), normals) < FLAT]] = True
    # The two faces of a thin wall share a cell, so the way that a vertex looks is part of its patch's name.
    cells, looks = ((vertices - box[0]) / width).astype(int), np.hstack([ways, -ways]).argmax(axis=1)
    names = np.ravel_multi_index((*cells.T, looks), (*[MOST_PATCHES + 1] * 3, 6))
    one_vertex = np.zeros(names.max() + 1, np.int32)
    one_vertex[names] = np.arange(len(vertices))
    patches, rough = one_vertex[names], np.zeros(len(vertices), bool)
    heights = np.einsum("ij,ij->i", vertices - vertices.take(patches, axis=0), ways.take(patches, axis=0))
    rough[patches[np.abs(heights) > OFF_PLANE * width]] = True
    rough[patches[faces[creased[faces] @ np.ones(3, bool)]]] = True
    return np.where(rough[patches], np.arange(len(vertices)), patches)


class Thinned(Surface):
    """A dense mesh whose rays see each flat patch as one vertex. A hit still names one of the mesh's triangles."""

    def __init__(self, mesh: Mesh) -> None:
        super().__init__(mesh.triangles)
        patches = _patches(mesh, self.normals)
        counts = np.bincount(patches)
        self._counts, patches = counts[counts > 0], ((counts > 0).cumsum(dtype=np.int32) - 1)[patches]
        self._vertices = np.column_stack([np.bincount(patches, along) / self._counts for along in mesh.vertices.T])
        a, b, c = (faces := patches[mesh.faces]).T
        self.kept = np.flatnonzero((a != b) & (b != c) & (c != a))
        self._faces = faces[self.kept]

    @cached_property
    def normals(self) -> Array:
        runs = (self.triangles[start : start + CACHED] for start in range(0, self.count, CACHED))
        return np.concatenate([normals_and_areas(run)[0].astype(np.float32) for run in runs])

    @property
    def indexed(self) -> tuple[Array, Array]:
        return self._vertices, self._faces

    @cached_property
    def rough(self) -> Surface:
        """What is left of the `kept` triangles."""
        return Surface(self._vertices.take(self._faces, axis=0))

    @property
    def is_one_skin(self) -> bool:
        skins = components(np.vstack([self._faces[:, :2], self._faces[:, 1:]]), len(self._vertices))
        return np.bincount(skins, self._counts).max() > SCAN_SHARE * self._counts.sum()

    def cast(self, origins: Array, directions: Array) -> tuple[Array, Array]:
        distances, hit = super().cast(origins, directions)
        return distances, np.where(hit >= 0, self.kept[hit], -1)


def surface_of(mesh: Mesh) -> Surface:
    """Thinned, if the mesh is a scan."""
    check_triangle_count(len(mesh.faces))
    is_dense = len(mesh.faces) > SCAN_TRIANGLES and 0 < size(bounds(mesh.vertices)).max() < np.inf
    return thinned if is_dense and (thinned := Thinned(mesh)).is_one_skin else Surface(mesh.triangles)
