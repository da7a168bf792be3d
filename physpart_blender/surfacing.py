"""Makes a part's mesh look like its furniture: n-gons, smooth shading, materials, and UVs at the same density."""

import bmesh
import bpy
import numpy as np
from bpy.types import Material, Mesh

from ..model_runtime.answers import GLASS, Completion
from ..model_runtime.articulation import Array, transform
from .cabinet import Cabinet, by_uid, values_of

SHARP = np.radians(35)
COPLANAR = np.radians(0.04)
GLASS_NAME = "PhysPart Glass"


def _glass() -> Material:
    material = bpy.data.materials.get(GLASS_NAME)
    if material is None:
        material = bpy.data.materials.new(GLASS_NAME)
        if material.node_tree is None:
            material.use_nodes = True
        shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        shader.inputs["Transmission Weight"].default_value, shader.inputs["Roughness"].default_value = 1.0, 0.02
        material.diffuse_color, material.use_raytrace_refraction = (0.75, 0.88, 0.92, 0.35), True
    return material


def _material_of(cabinet: Cabinet, triangle: int) -> Material | None:
    if triangle == GLASS:
        return _glass()
    batch, index = cabinet.locate(triangle)
    slot = min(batch.slots[index], len(batch.materials) - 1)
    return by_uid(bpy.data.materials, batch.materials[slot]) if batch.materials else None


def _texel_density(cabinet: Cabinet, triangle: int) -> float | None:
    """UV units per world unit, over the faces of that triangle's mesh that share its material."""
    batch, index = cabinet.locate(triangle)
    alike = np.flatnonzero(batch.slots == batch.slots[index])
    a, b, c = cabinet.triangles[alike + triangle - index].transpose(1, 0, 2)
    density = np.sqrt(batch.uv_areas[alike].sum() / (np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2))
    return float(density) or None


def _unwrap(mesh: Mesh, to_front: Array, density: float) -> None:
    """Projects each face along the front's nearest axis, upright as on the furniture. Coplanar faces join up."""
    normals = values_of(mesh.polygon_normals, "vector", np.float32, 3) @ to_front.T
    axes = np.array([[2, 1], [0, 2], [0, 1]])[np.abs(normals).argmax(axis=1)]
    corners = (values_of(mesh.vertices, "co", np.float32, 3) @ to_front.T)[
        values_of(mesh.loops, "vertex_index", np.int32)
    ]
    uv = np.take_along_axis(corners, np.repeat(axes, values_of(mesh.polygons, "loop_total", np.int32), axis=0), axis=1)
    mesh.uv_layers.new(name="UVMap").uv.foreach_set("vector", (density * uv).astype(np.float32).ravel())


def part_mesh(name: str, completion: Completion, to_local: Array, cabinet: Cabinet) -> Mesh:
    """`to_local` takes the completion's metres to the part's own frame, without shear."""
    part, mesh = completion.part, bpy.data.meshes.new(name)
    mesh.from_pydata(transform(to_local, part.vertices).tolist(), [], part.faces.tolist())
    donors, donor_of_face = np.unique(completion.looks_like, return_inverse=True)
    materials = [_material_of(cabinet, donor) for donor in donors.tolist()]
    slots = list(dict.fromkeys(materials))
    for material in slots if any(slots) else ():
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", np.array([slots.index(m) for m in materials], np.int32)[donor_of_face])

    shape = bmesh.new()
    shape.from_mesh(mesh)
    bmesh.ops.dissolve_limit(shape, angle_limit=COPLANAR, edges=shape.edges[:], delimit={"MATERIAL"})
    shape.to_mesh(mesh)
    shape.free()
    axes = to_local[:3, :3] @ completion.box[:3, :3]
    density = _texel_density(cabinet, donors.max()) or 1 / float(np.linalg.norm(to_local[:3, 0]))
    _unwrap(mesh, (axes / np.linalg.norm(axes, axis=0)).T, density)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=SHARP)
    return mesh
