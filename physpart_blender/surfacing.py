"""Makes a part's mesh look like its furniture: n-gons, smooth shading, materials, and UVs at the same density."""

from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Material, Mesh

from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.geometry.triangles import normals_and_areas
from ..model_runtime.model.answers import GLASS
from ..model_runtime.model.asset import Part
from .cabinet import Cabinet
from .materials import BlenderMaterials
from .meshes import values_of

SHARP = np.radians(35)
COPLANAR = np.radians(0.04)
GLASS_NAME = "PhysPart Glass"


def plain_material(name: str, colour: tuple[float, ...], inputs: dict[str, Any]) -> Material:
    """The file's material of that name, or a new one with these inputs to its shader."""
    material = bpy.data.materials.get(name)
    if material is None:
        material = bpy.data.materials.new(name)
        if material.node_tree is None:
            material.use_nodes = True
        shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        for socket, value in inputs.items():
            shader.inputs[socket].default_value = value
        material.diffuse_color, material.use_raytrace_refraction = colour, colour[3] < 1
    return material


def _glass() -> Material:
    return plain_material(GLASS_NAME, (0.75, 0.88, 0.92, 0.35), {"Transmission Weight": 1.0, "Roughness": 0.02})


def _material_of(cabinet: Cabinet, triangle: int) -> Material | None:
    if triangle == GLASS:
        return _glass()
    mesh = cabinet.asset.mesh
    if mesh.material_indices is None:
        return None
    material = mesh.materials[mesh.material_indices[mesh.triangle_polygons[triangle]]]
    return material and BlenderMaterials().get(material)


def _texel_density(cabinet: Cabinet, triangle: int) -> float | None:
    """UV units per world unit, over the faces of that triangle's object that share its material."""
    mesh = cabinet.asset.mesh
    if not mesh.uv_maps:
        return None
    slots = cabinet.owners if mesh.material_indices is None else mesh.material_indices[mesh.triangle_polygons]
    alike = (slots == slots[triangle]) & (cabinet.owners == cabinet.owners[triangle])
    uv = np.pad(next(iter(mesh.uv_maps.values()))[mesh.triangle_corners[alike]], ((0, 0), (0, 0), (0, 1)))
    return float(np.sqrt(normals_and_areas(uv)[1].sum() / normals_and_areas(cabinet.triangles[alike])[1].sum()))


def _unwrap(mesh: Mesh, to_front: Array, density: float) -> None:
    """Projects each face along the front's nearest axis, upright as on the furniture. Coplanar faces join up."""
    normals = values_of(mesh.polygon_normals, "vector", np.float32, 3) @ to_front.T
    axes = np.array([[2, 1], [0, 2], [0, 1]])[np.abs(normals).argmax(axis=1)]
    corners = (values_of(mesh.vertices, "co", np.float32, 3) @ to_front.T)[
        values_of(mesh.loops, "vertex_index", np.int32)
    ]
    uv = np.take_along_axis(corners, np.repeat(axes, values_of(mesh.polygons, "loop_total", np.int32), axis=0), axis=1)
    mesh.uv_layers.new(name="UVMap").uv.foreach_set("vector", (density * uv).astype(np.float32).ravel())


def part_mesh(name: str, part: Part, looks_like: Array, front: Array, to_local: Array, cabinet: Cabinet) -> Mesh:
    """`front` has the axes to project UVs along. `to_local` takes metres to the part's own frame, without shear."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(transform(to_local, part.vertices).tolist(), [], part.faces.tolist())
    donors, donor_of_face = np.unique(looks_like, return_inverse=True)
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
    axes = to_local[:3, :3] @ front[:3, :3]
    density = _texel_density(cabinet, donors.max()) or 1 / float(np.linalg.norm(to_local[:3, 0]))
    _unwrap(mesh, (axes / np.linalg.norm(axes, axis=0)).T, density)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=SHARP)
    return mesh
