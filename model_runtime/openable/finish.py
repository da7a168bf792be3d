"""Gives new faces the look of the furniture's own."""

from dataclasses import replace

import numpy as np

from ..geometry.polygons import triangulate
from ..geometry.transforms import Array, transform
from ..geometry.triangles import distinct, normals_and_areas
from ..model.material import Material
from ..model.mesh import EMPTY, Mesh

TILED = 0.6  # of a picture, both ways: a material that spans less is a patch of an atlas, with other things beside it
MOST_MEASURED = 200_000  # triangles: some of a scan's tell as much as all


def is_glass(material: Material | None) -> bool:
    return material is not None and material.colour[3] < 1


def main_triangle(mesh: Mesh) -> int:
    """The largest triangle of the opaque material that covers most."""
    step = len(mesh.faces) // MOST_MEASURED + 1
    areas, slots = normals_and_areas(mesh.triangles[::step])[1], mesh.triangle_slots[::step]
    opaque = np.array([not is_glass(material) for material in mesh.materials or [None]])
    covered = np.bincount(slots, areas, len(opaque)) * (opaque + 1e-6)
    return step * int((areas * (slots == covered.argmax())).argmax())


def _uvs(flat: Array, triangle: Array, uv: Array) -> Array:
    """For corners laid flat, in metres: the texture at the scale that it has on a triangle, whose own UVs are `uv`."""
    if (np.ptp(uv, axis=0) < TILED).any():
        # The middle of the triangle is the only part of the picture that is known to be right.
        shares = (flat - flat.min(axis=0)) / np.maximum(np.ptp(flat, axis=0), 1e-9) / 2
        return uv[0] + shares @ (uv[1:] - uv[0])
    areas = normals_and_areas(np.array([np.pad(uv, ((0, 0), (0, 1))), triangle]))[1]
    return flat * np.sqrt(areas[0] / areas[1])


def finished(polygons: list[Array], frame: Array, like: Mesh, triangle: int) -> Mesh:
    """Polygons of a frame as a mesh in the scene, with the material and the texture of one triangle of `like`."""
    if not polygons:
        return EMPTY
    sizes, points = np.array([len(polygon) for polygon in polygons]), np.concatenate(polygons)
    vertices, corners = distinct(transform(frame, points))
    mesh = Mesh(vertices, corners, sizes, triangulate(vertices, corners, sizes))
    if like.material_indices is not None:
        material = like.materials[like.material_indices[like.triangle_polygons[triangle]]]
        mesh = replace(mesh, materials=(material,), material_indices=np.zeros(len(sizes), int))
    across = np.array([[2, 1], [0, 2], [0, 1]])[np.abs(mesh.corner_normals @ frame[:3, :3]).argmax(axis=1)]
    flat = np.take_along_axis(points, across, axis=1) * np.linalg.norm(frame[:3, 0])
    own = like.triangle_corners[triangle]
    return replace(
        mesh, uv_maps={name: _uvs(flat, like.triangles[triangle], uv[own]) for name, uv in like.uv_maps.items()}
    )
