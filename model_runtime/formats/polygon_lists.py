"""Makes a mesh of the lists of polygons that most formats hold, leaving out what Blender does."""

from dataclasses import replace

import numpy as np

from ..geometry.polygons import triangulate
from ..geometry.transforms import Array
from ..model.limits import check_triangle_count
from ..model.material import Material
from ..model.mesh import Mesh
from .sources import Sources

Attribute = tuple[Array, Array]  # a table of values, and the row of it at each corner


def runs(starts: Array, lengths: Array, step: int = 1) -> Array:
    """`lengths` numbers from each of `starts`, `step` apart, in one array."""
    return np.repeat(starts - step * (lengths.cumsum() - lengths), lengths) + step * np.arange(lengths.sum())


def assembled(
    vertices: Array,
    corners: Array,
    sizes: Array,
    normals: Attribute | None,
    uv_maps: dict[str, Attribute],
    materials: tuple[Material | None, ...],
    material_indices: Array,
    sources: Sources,
) -> Mesh:
    """Without faces of under three corners, or vertices that no face uses."""
    whole = sizes > 2
    check_triangle_count(int((sizes - 2) @ whole))
    kept: Array | slice = slice(None)
    if not whole.all():
        sources.note("Faces with fewer than three corners were left out.")
        kept = np.repeat(whole, sizes)
        corners, sizes, material_indices = corners[kept], sizes[whole], material_indices[whole]
    if corners.min(initial=0) < 0 or corners.max(initial=-1) >= len(vertices):
        raise ValueError(f"a face uses a vertex that is not among its {len(vertices):,}")
    mesh = Mesh(vertices, corners, sizes, triangulate(vertices, corners, sizes)).without_loose_vertices()
    if any(materials):
        mesh = replace(mesh, materials=materials, material_indices=material_indices)
    mesh = replace(mesh, uv_maps={name: table.take(rows[kept], axis=0) for name, (table, rows) in uv_maps.items()})
    return mesh.with_normals(normals[0], normals[1][kept]) if normals else mesh
