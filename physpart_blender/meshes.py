"""Between a Blender mesh and a Mesh: polygons, normals, UV maps and materials."""

from dataclasses import replace

import bpy
import numpy as np

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.material import Material
from ..model_runtime.model.mesh import EMPTY, Mesh
from .materials import BlenderMaterials

NORMALS = "physpart_normals"
ROUNDING = 1e-6  # of the largest value: what single precision loses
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


def read_polygons(data: bpy.types.Mesh, materials: tuple[Material | None, ...]) -> Mesh:
    """In its own coordinates, with no triangles yet. The UV map that is rendered comes first."""
    vertices, corners = vertices_and_corners(data)
    sizes = np.diff(values_of(data.polygons, "loop_start", np.int32), append=np.int32(len(corners)))
    slots = data.attributes.get("material_index")
    indices = values_of(slots.data, "value", np.int32) if slots else np.zeros_like(sizes)
    is_flat = data.normals_domain == "FACE"
    layers = sorted(data.uv_layers, key=lambda layer: not layer.active_render)
    return Mesh(
        vertices,
        corners,
        sizes,
        EMPTY.triangle_corners,
        None if is_flat else values_of(data.corner_normals, "vector", np.float32, 3),
        {layer.name: values_of(layer.uv, "vector", np.float32, 2) for layer in layers},
        *((materials, indices.clip(0, len(materials) - 1)) if any(materials) else ()),
    )


def triangulated(polygons: Mesh, data: bpy.types.Mesh) -> Mesh:
    """With Blender's triangles, in double precision, and without loose vertices."""
    triangles = values_of(data.loop_triangles, "loops", np.int32, 3)
    return replace(
        polygons, vertices=polygons.vertices.astype(float), triangle_corners=triangles
    ).without_loose_vertices()


def read_mesh(data: bpy.types.Mesh, materials: tuple[Material | None, ...]) -> Mesh:
    return triangulated(read_polygons(data, materials), data)


def _put(data: bpy.types.Mesh, name: str, kind: str, domain: str, values: Array) -> None:
    """Through an attribute, which is far quicker than the elements' own properties."""
    attribute = data.attributes.get(name) or data.attributes.new(name, kind, domain)
    dtype = {"INT": np.int32, "BOOLEAN": bool}.get(kind, np.float32)
    attribute.data.foreach_set("vector" if values.ndim > 1 else "value", values.astype(dtype).ravel())


def _creases(data: bpy.types.Mesh, normals: Array) -> Array:
    """Which edges have other normals on one side than on the other."""
    corners, edges = (values_of(data.attributes[f".corner_{of}"].data, "value", np.int32) for of in ("vert", "edge"))
    starts, following = values_of(data.polygons, "loop_start", np.int32), np.arange(1, len(corners) + 1)
    following[np.roll(starts, -1) - 1] = starts
    is_backward = corners > corners[following]
    ends = np.concatenate([2 * edges + is_backward, 2 * edges + ~is_backward])
    at_ends, shared = np.concatenate([normals, normals[following]]), np.zeros((2 * len(data.edges), 3), np.float32)
    shared[ends] = at_ends
    apart = shared[ends] - at_ends
    return np.bincount(ends[np.einsum("ij,ij->i", apart, apart) > SAME_NORMAL**2] // 2, minlength=len(data.edges)) > 0


def are_alike(mesh: Mesh, other: Mesh) -> bool:
    """Whether Blender would hold the same of both."""
    pairs = [(getattr(mesh, name), getattr(other, name)) for name in ("sizes", "corners", "material_indices")]
    if not all(np.array_equal(*pair) for pair in pairs) or mesh.vertices.shape != other.vertices.shape:
        return False
    if (mesh.materials, list(mesh.uv_maps)) != (other.materials, list(other.uv_maps)):
        return False
    pairs = [(mesh.vertices, other.vertices), (mesh.corner_normals, other.corner_normals)]
    pairs += zip(mesh.uv_maps.values(), other.uv_maps.values(), strict=True)
    return all(np.abs(one - two).max(initial=0) <= ROUNDING * np.abs(one).max(initial=0) for one, two in pairs)


def kept_normals(data: bpy.types.Mesh) -> Array | None:
    """Those of a mesh that has not been finished."""
    return values_of(data.attributes[NORMALS].data, "vector", np.float32, 3) if NORMALS in data.attributes else None


def finish(data: bpy.types.Mesh) -> None:
    """Drops broken polygons and shades the rest.

    Custom normals get in the way of editing, so they are set only where sharp edges alone would look different.
    """
    data.validate()
    if (normals := kept_normals(data)) is None:
        return
    data.attributes.remove(data.attributes[NORMALS])
    if len(normals):
        _put(data, "sharp_edge", "BOOLEAN", "EDGE", _creases(data, normals))
        data.update()
        if np.abs(values_of(data.corner_normals, "vector", np.float32, 3) - normals).max() > SAME_NORMAL:
            data.normals_split_custom_set(normals)


def build_mesh(name: str, mesh: Mesh, materials: BlenderMaterials, finished: bool = True) -> bpy.types.Mesh:
    """A new Blender mesh, with the coordinates as they are. Until it is finished, its polygons keep their numbers."""
    data = bpy.data.meshes.new(name)
    data.vertices.add(len(mesh.vertices))
    data.loops.add(len(mesh.corners))
    data.polygons.add(len(mesh.sizes))
    if len(mesh.sizes):
        _put(data, "position", "FLOAT_VECTOR", "POINT", mesh.vertices)
        _put(data, ".corner_vert", "INT", "CORNER", mesh.corners)
    data.polygons.foreach_set("loop_start", (mesh.sizes.cumsum() - mesh.sizes).astype(np.int32))
    data.update(calc_edges=True)
    for key, uv in mesh.uv_maps.items():
        _put(data, key, "FLOAT2", "CORNER", uv)
    if data.uv_layers:
        data.uv_layers[0].active = data.uv_layers[0].active_render = True
    if mesh.material_indices is not None:
        for material in mesh.materials:
            data.materials.append(material and materials.get(material))
        _put(data, "material_index", "INT", "FACE", mesh.material_indices)
    if mesh.normals is None:
        _put(data, "sharp_face", "BOOLEAN", "FACE", np.ones(len(mesh.sizes)))
    else:  # as an attribute, they follow their corners when broken polygons are dropped
        _put(data, NORMALS, "FLOAT_VECTOR", "CORNER", mesh.normals)
    if finished:
        finish(data)
    return data
