"""Finds the objects that make up a cabinet, and reads them as they are drawn: modifiers, instances and all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Context, DepsgraphObjectInstance, Object

from ..model_runtime.errors import PartError
from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.limits import check_triangle_count
from .rig import closing
from .units import metres_per_unit

TOUCHING = 0.005  # metres
NEIGHBOURHOOD = 2.2  # metres from the cabinet
ROOM_SIZED = 3.2  # metres: a floor or a wall, unless the cabinet itself is as large


@dataclass(frozen=True)
class Batch:
    """One mesh's share of a cabinet's triangles."""

    owner: int  # the session_uid of the object that it belongs to, or is instanced by
    materials: list[int | None]  # each slot's, by session_uid
    slots: Array  # each triangle's material slot
    uv_areas: Array


@dataclass(frozen=True)
class Cabinet:
    """Plain data, which stays safe to hold while the artist deletes and undoes."""

    triangles: Array  # in the world, with every part closed
    batches: list[Batch]

    @property
    def owners(self) -> Array:
        """The session_uid of each triangle's object."""
        return np.repeat([batch.owner for batch in self.batches], [len(batch.slots) for batch in self.batches])

    def locate(self, triangle: int) -> tuple[Batch, int]:
        for batch in self.batches:
            if triangle < len(batch.slots):
                break
            triangle -= len(batch.slots)
        return batch, triangle


def plain_cabinet(owner: Object, triangles: Array) -> Cabinet:
    """For an object just made from these triangles, with no materials."""
    blank = np.zeros(len(triangles), int)
    return Cabinet(triangles, [Batch(owner.session_uid, [], blank, blank)])


def by_uid(blocks: Iterable[bpy.types.ID], uid: int | None) -> bpy.types.ID:
    """The block with that session_uid; None if it has gone."""
    return next((block for block in blocks if block and block.session_uid == uid), None)


def family(obj: Object) -> set[Object]:
    return {obj, *obj.children_recursive}


def _drawn_meshes(context: Context) -> Iterator[tuple[Object, DepsgraphObjectInstance]]:
    """Each evaluated mesh with its owner. Boolean cutters and the like, drawn as wire, are no furniture."""
    for instance in context.evaluated_depsgraph_get().object_instances:
        owner = (instance.parent if instance.is_instance else instance.object).original
        drawn = instance.object.display_type not in ("WIRE", "BOUNDS") or not instance.object.hide_render
        if instance.object.type == "MESH" and instance.show_self and drawn and owner.visible_get():
            yield owner, instance


def _mesh(instance: DepsgraphObjectInstance) -> bpy.types.Mesh:
    """In Edit Mode the evaluated data is only a wrapper, with no faces of its own."""
    obj = instance.object
    return obj.to_mesh() if obj.data.original.is_editmode or obj.original.mode == "EDIT" else obj.data


def extents(context: Context) -> dict[Object, Array]:
    """The closed world box of every object that draws a mesh."""
    corners: dict[Object, list[Array]] = {}
    for owner, instance in _drawn_meshes(context):
        if len(_mesh(instance).polygons):
            matrix = closing(owner) @ np.array(instance.matrix_world)
            corners.setdefault(owner, []).append(transform(matrix, np.array(instance.object.bound_box)))
    return {
        owner: np.array([np.min(points, axis=(0, 1)), np.max(points, axis=(0, 1))]) for owner, points in corners.items()
    }


def members(context: Context, chosen: Object) -> set[Object]:
    """The object, its children, and whatever of about its size touches them, and so on."""
    boxes, unit = extents(context), metres_per_unit(context.scene)
    objects, own = list(boxes), family(chosen)
    inside = np.array([obj in own for obj in objects], bool)
    if not inside.any():
        raise PartError(f"{chosen.name} has no visible faces. Choose the furniture's mesh, or its parent.")
    low, high = np.array(list(boxes.values())).transpose(1, 0, 2)
    start, end = low[inside].min(axis=0), high[inside].max(axis=0)
    longest = (end - start).max()
    eligible = (high - low).max(axis=1) <= min(5 * longest, max(ROOM_SIZED / unit, 1.5 * longest))
    eligible &= np.maximum(low - end, start - high).max(axis=1) < NEIGHBOURHOOD / unit
    reached = list(np.flatnonzero(inside))
    for index in reached:
        gaps = np.maximum(low - high[index], low[index] - high).max(axis=1)
        new = eligible & ~inside & (gaps < min(TOUCHING / unit, 0.01 * longest))
        inside |= new
        reached.extend(np.flatnonzero(new))
    return {objects[index] for index in reached}


def values_of(items: bpy.types.bpy_prop_collection, name: str, dtype: type, *shape: int) -> Array:
    values: Array = np.empty((len(items), *shape), dtype)
    items.foreach_get(name, values.reshape(-1))
    return values


def _uv_areas(mesh: bpy.types.Mesh) -> Array:
    if not mesh.uv_layers.active:
        return np.zeros(len(mesh.loop_triangles), np.float32)
    uv = values_of(mesh.uv_layers.active.uv, "vector", np.float32, 2)[
        values_of(mesh.loop_triangles, "loops", np.int32, 3)
    ]
    a, b = uv[:, 1] - uv[:, 0], uv[:, 2] - uv[:, 0]
    return np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2


def read(context: Context, objects: set[Object]) -> Cabinet:
    meshes = (_mesh(instance) for owner, instance in _drawn_meshes(context) if owner in objects)
    check_triangle_count(sum(len(mesh.loops) - 2 * len(mesh.polygons) for mesh in meshes))
    triangles, batches = [np.zeros((0, 3, 3))], []
    for owner, instance in _drawn_meshes(context):
        if owner not in objects:
            continue
        mesh = _mesh(instance)
        corners = values_of(mesh.vertices, "co", np.float32, 3).astype(float)
        corners = transform(closing(owner) @ np.array(instance.matrix_world), corners)
        triangles.append(corners.take(values_of(mesh.loop_triangles, "vertices", np.int32, 3), axis=0))
        materials = [slot.material and slot.material.original.session_uid for slot in instance.object.material_slots]
        polygons = values_of(mesh.loop_triangle_polygons, "value", np.int32)
        indices = mesh.attributes.get("material_index")  # far quicker to read than the polygons' own property
        slots = values_of(indices.data, "value", np.int32)[polygons] if indices else np.zeros_like(polygons)
        batches.append(Batch(owner.session_uid, materials, slots, _uv_areas(mesh)))
    return Cabinet(np.concatenate(triangles), batches)
