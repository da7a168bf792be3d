"""A mesh as a modeller knows it: polygons, with normals and UV maps on their corners, and materials."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..geometry.boxes import boxes_of
from ..geometry.transforms import Array, transform
from ..geometry.triangles import distinct, indexed, normals_and_areas
from .material import Material

HEAVY = 5000  # triangles: a mesh with more is kept between clicks, and looked at only where that is needed
FIRST_UV_MAP = "UVMap"
EXTRA_MAP = "physpart "  # begins the names of UV maps that only carry Blender's attributes through the runtime


def uv_map_name(number: int) -> str:
    """As Blender names the UV maps of a file that does not."""
    return f"{FIRST_UV_MAP}.{number:03}" if number else FIRST_UV_MAP


@dataclass(frozen=True, eq=False)
class Mesh:
    """A polygon of n corners has exactly n - 2 triangles. Corners and triangles come in the order of their polygons."""

    vertices: Array  # (vertices, 3)
    corners: Array  # (corners,) the vertex at each
    sizes: Array  # (polygons,) how many corners each has
    triangle_corners: Array  # (triangles, 3)
    normals: Array | None = None  # (corners, 3); without them the polygons are flat
    uv_maps: dict[str, Array] = field(default_factory=dict)  # (corners, 2), with v upward as in Blender
    materials: tuple[Material | None, ...] = ()
    material_indices: Array | None = None  # (polygons,), if there are materials

    @classmethod
    def of_faces(cls, vertices: Array, faces: Array) -> Self:
        """From (n, 3) vertex numbers."""
        return cls(vertices, faces.reshape(-1), np.full(len(faces), 3), np.arange(faces.size).reshape(-1, 3))

    @classmethod
    def of_triangles(cls, triangles: Array) -> Self:
        """From (n, 3, 3) points, sharing those that are identical."""
        return cls.of_faces(*indexed(triangles))

    @cached_property
    def faces(self) -> Array:
        """The vertices of each triangle, (triangles, 3)."""
        return self.corners[self.triangle_corners]

    @cached_property
    def triangles(self) -> Array:
        return self.vertices.take(self.faces, axis=0)

    @cached_property
    def boxes(self) -> Array:
        """Around each triangle."""
        return boxes_of(self.triangles)

    @cached_property
    def _starts(self) -> Array:
        """Each polygon's first corner."""
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def triangle_polygons(self) -> Array:
        """The polygon that each triangle is of."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes - 2)

    @cached_property
    def triangle_slots(self) -> Array:
        """Each triangle's place in `materials`; 0 if there are none."""
        indices = self.material_indices
        return np.zeros(len(self.triangle_corners), int) if indices is None else indices[self.triangle_polygons]

    @property
    def centres(self) -> Array:
        """The mean of each polygon's corners."""
        return np.add.reduceat(self.vertices[self.corners], self._starts) / self.sizes[:, None]

    @property
    def polygon_normals(self) -> Array:
        normals, areas = normals_and_areas(self.triangles)
        return _unit(np.add.reduceat(normals * areas[:, None], (self.sizes - 2).cumsum() - (self.sizes - 2)))

    @property
    def corner_normals(self) -> Array:
        """`normals` or, without them, each polygon's own."""
        return np.repeat(self.polygon_normals, self.sizes, axis=0) if self.normals is None else self.normals

    def with_normals(self, table: Array, rows: Array) -> Self:
        """With a row of the table at each corner. Where that is no direction, the corner is flat."""
        table = _unit(np.nan_to_num(table))
        normals, missing = table.take(rows, axis=0), ~table.any(axis=1)[rows]
        if missing.any():
            normals[missing] = self.corner_normals[missing]
        return replace(self, normals=normals)

    def moved(self, matrix: Array) -> Self:
        """After any 4x4 matrix. A mirrored mesh still faces outward, as Blender draws it."""
        normals = None if self.normals is None else _unit(self.normals @ np.linalg.pinv(matrix[:3, :3]))
        mesh = replace(self, vertices=transform(matrix, self.vertices), normals=normals)
        return mesh.rewound() if np.linalg.det(matrix[:3, :3]) < 0 else mesh

    def shifted(self, offset: Array) -> Self:
        return replace(self, vertices=self.vertices + offset)

    def copies(self, matrices: Array) -> "Mesh":
        """One mesh of a copy at each of (n, 4, 4) matrices, the mirrored ones last."""
        if len(matrices) == 1:
            return self if np.array_equal(matrices[0], np.eye(4)) else self.moved(matrices[0])
        mirrored = np.linalg.det(matrices[:, :3, :3]) < 0
        return joined([self._tiled(matrices[~mirrored]), self._tiled(matrices[mirrored]).rewound()])

    def _tiled(self, matrices: Array) -> Self:
        count, linear, numbers = len(matrices), matrices[:, :3, :3], np.arange(len(matrices))[:, None]
        return replace(
            self,
            vertices=(self.vertices @ linear.transpose(0, 2, 1) + matrices[:, None, :3, 3]).reshape(-1, 3),
            corners=(self.corners + numbers * len(self.vertices)).reshape(-1),
            sizes=np.tile(self.sizes, count),
            triangle_corners=(self.triangle_corners.reshape(-1) + numbers * len(self.corners)).reshape(-1, 3),
            normals=None if self.normals is None else _unit((self.normals @ np.linalg.pinv(linear)).reshape(-1, 3)),
            uv_maps={name: np.tile(uv, (count, 1)) for name, uv in self.uv_maps.items()},
            material_indices=None if self.material_indices is None else np.tile(self.material_indices, count),
        )

    def rewound(self) -> Self:
        """With each polygon's corners in the opposite order."""
        ends = np.repeat(2 * self.sizes.cumsum() - self.sizes - 1, self.sizes)
        opposite = ends - np.arange(len(self.corners))
        return replace(self.with_corners(opposite), triangle_corners=opposite[self.triangle_corners[:, ::-1]])

    def subset(self, polygons: Array) -> Self:
        """The polygons that a mask chooses, and the vertices that they use."""
        return self.taken(np.flatnonzero(polygons))

    def taken(self, numbers: Array) -> Self:
        """The polygons of those numbers, and the vertices that they use."""
        sizes, starts = self.sizes[numbers], self._starts[numbers]
        moved_by = np.repeat(starts - (sizes.cumsum() - sizes), sizes - 2)
        return replace(
            self.with_corners(_runs(starts, sizes)).without_loose_vertices(),
            sizes=sizes,
            triangle_corners=self.triangle_corners[_runs(starts - 2 * numbers, sizes - 2)] - moved_by[:, None],
            material_indices=None if self.material_indices is None else self.material_indices[numbers],
        )

    def without_loose_vertices(self) -> Self:
        used = np.zeros(len(self.vertices), bool)
        used[self.corners] = True
        if used.all():
            return self
        return replace(self, vertices=self.vertices[used], corners=(used.cumsum() - 1)[self.corners])

    def without_extra_maps(self) -> Self:
        return replace(self, uv_maps={name: uv for name, uv in self.uv_maps.items() if not name.startswith(EXTRA_MAP)})

    def welded(self) -> Self:
        """With identical vertices shared."""
        vertices, places = distinct(self.vertices)
        return replace(self, vertices=vertices, corners=places[self.corners])

    def as_triangles(self) -> Self:
        """With each triangle a polygon of its own."""
        count, indices = len(self.triangle_corners), None if self.material_indices is None else self.triangle_slots
        return replace(
            self.with_corners(self.triangle_corners.reshape(-1)),
            sizes=np.full(count, 3),
            triangle_corners=np.arange(3 * count).reshape(-1, 3),
            material_indices=indices,
        )

    def with_corners(self, chosen: Array) -> Self:
        return replace(
            self,
            corners=self.corners[chosen],
            normals=None if self.normals is None else self.normals[chosen],
            uv_maps={name: uv[chosen] for name, uv in self.uv_maps.items()},
        )


EMPTY = Mesh.of_faces(np.zeros((0, 3)), np.zeros((0, 3), int))


def _runs(starts: Array, lengths: Array) -> Array:
    """Runs of consecutive numbers, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), np.finfo(np.float32).tiny)[:, None]


def joined(meshes: Iterable[Mesh]) -> Mesh:
    """One mesh with all their polygons, in order. UV maps are matched by name, and shared materials stay shared."""
    meshes = [mesh for mesh in meshes if len(mesh.sizes)]
    if len(meshes) < 2:
        return meshes[0] if meshes else EMPTY
    first_vertices, first_corners = np.cumsum([(0, 0), *((len(m.vertices), len(m.corners)) for m in meshes[:-1])], 0).T
    slots = dict.fromkeys(material for mesh in meshes for material in mesh.materials or [None])
    numbers = {material: number for number, material in enumerate(slots)}

    def indices(mesh: Mesh) -> Array:
        if mesh.material_indices is None:
            return np.full(len(mesh.sizes), numbers[None])
        return np.array([numbers[material] for material in mesh.materials])[mesh.material_indices]

    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.corners + first for mesh, first in zip(meshes, first_vertices, strict=True)]),
        np.concatenate([mesh.sizes for mesh in meshes]),
        np.concatenate([mesh.triangle_corners + first for mesh, first in zip(meshes, first_corners, strict=True)]),
        np.concatenate([m.corner_normals for m in meshes]) if any(m.normals is not None for m in meshes) else None,
        {
            name: np.concatenate([mesh.uv_maps.get(name, np.zeros((len(mesh.corners), 2))) for mesh in meshes])
            for name in dict.fromkeys(name for mesh in meshes for name in mesh.uv_maps)
        },
        tuple(slots) if any(slots) else (),
        np.concatenate([indices(mesh) for mesh in meshes]) if any(slots) else None,
    )
