"""Between a Blender mesh and a Mesh: polygons, normals, UV maps and materials."""

import bpy
import numpy as np

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.material import Material
from ..model_runtime.model.mesh import Mesh
from .materials import BlenderMaterials

NORMALS = "physpart_normals"
SAME_NORMAL = 0.002  # Blender itself keeps custom normals only about as finely


def values_of(items: bpy.types.bpy_prop_collection, name: str, dtype: type, *shape: int) -> Array:
    values: Array = np.empty((len(items), *shape), dtype)
    items.foreach_get(name, values.reshape(-1))
    return values


def vertices_and_corners(data: bpy.types.Mesh) -> tuple[Array, Array]:
    """From its attributes, which are far quicker to read than its elements' own properties."""
    return (
        values_of(data.attributes["position"].data, "vector", np.float32, 3),
        values_of(data.attributes[".corner_vert"].data, "value", np.int32),
    )


def read_mesh(data: bpy.types.Mesh, materials: tuple[Material | None, ...]) -> Mesh:
    """In its own coordinates, without loose vertices. The UV map that is rendered comes first."""
    vertices, corners = vertices_and_corners(data)
    sizes = np.diff(values_of(data.polygons, "loop_start", np.int32), append=np.int32(len(corners)))
    slots = data.attributes.get("material_index")
    indices = values_of(slots.data, "value", np.int32) if slots else np.zeros_like(sizes)
    is_flat = data.normals_domain == "FACE"
    layers = sorted(data.uv_layers, key=lambda layer: not layer.active_render)
    mesh = Mesh(
        vertices.astype(float),
        corners,
        sizes,
        values_of(data.loop_triangles, "loops", np.int32, 3),
        None if is_flat else values_of(data.corner_normals, "vector", np.float32, 3),
        {layer.name: values_of(layer.uv, "vector", np.float32, 2) for layer in layers},
        *((materials, indices.clip(0, len(materials) - 1)) if any(materials) else ()),
    )
    return mesh if np.bincount(corners, minlength=len(vertices)).all() else mesh.subset(np.ones(len(sizes), bool))


def _set_normals(data: bpy.types.Mesh) -> None:
    """Custom normals get in the way of editing, so they stay only where sharp edges alone would look different."""
    normals = values_of(data.attributes[NORMALS].data, "vector", np.float32, 3)
    data.attributes.remove(data.attributes[NORMALS])
    data.shade_smooth()
    data.normals_split_custom_set(normals)
    if custom := data.attributes.get("custom_normal"):
        data.attributes.remove(custom)
        data.update()
        if not np.allclose(values_of(data.corner_normals, "vector", np.float32, 3), normals, atol=SAME_NORMAL):
            data.normals_split_custom_set(normals)


def build_mesh(name: str, mesh: Mesh, materials: BlenderMaterials, validate: bool = True) -> bpy.types.Mesh:
    """A new Blender mesh, with the coordinates as they are. Validating drops broken polygons, so it renumbers."""
    data = bpy.data.meshes.new(name)
    for items, key, values in (
        (data.vertices, "co", mesh.vertices.astype(np.float32)),
        (data.loops, "vertex_index", mesh.corners.astype(np.int32)),
        (data.polygons, "loop_start", (mesh.sizes.cumsum() - mesh.sizes).astype(np.int32)),
    ):
        items.add(len(values))
        items.foreach_set(key, values.ravel())
    data.update(calc_edges=True)
    data.shade_flat()
    for key, uv in mesh.uv_maps.items():
        data.attributes.new(key, "FLOAT2", "CORNER").data.foreach_set("vector", uv.astype(np.float32).ravel())
    if data.uv_layers:
        data.uv_layers[0].active = data.uv_layers[0].active_render = True
    if mesh.material_indices is not None:
        for material in mesh.materials:
            data.materials.append(material and materials.get(material))
        data.polygons.foreach_set("material_index", mesh.material_indices.astype(np.int32))
    if mesh.normals is not None:  # as an attribute, they follow their corners when broken polygons are dropped
        normals = mesh.normals.astype(np.float32).ravel()
        data.attributes.new(NORMALS, "FLOAT_VECTOR", "CORNER").data.foreach_set("vector", normals)
    if validate:
        data.validate()
    if mesh.normals is not None:
        _set_normals(data)
    return data
