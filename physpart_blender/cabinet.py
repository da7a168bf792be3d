"""Finds the objects that make up a cabinet, and reads them as an Asset, as they are drawn and closed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import bpy
import numpy as np
from bpy.types import Context, Object

from ..model_runtime.errors import PartError
from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.asset import BODY, Asset, Part
from ..model_runtime.model.limits import check_triangle_count
from ..model_runtime.model.material import Material
from ..model_runtime.model.mesh import EMPTY, Mesh, joined
from ..model_runtime.model.names import unique_name
from . import originals, recipe, rig
from .drawn import Drawn, Link, drawn_meshes, hidden_with, revealed
from .memory import Memory, checksums
from .meshes import read_polygons, triangulated, vertices_and_corners
from .shaders import Descriptions
from .units import metres_per_unit, scaling

TOUCHING = 0.005  # metres
NEIGHBOURHOOD = 2.2  # metres from the cabinet
ROOM_SIZED = 3.2  # metres: a floor or a wall, unless the cabinet itself is as large


@dataclass(frozen=True)
class Cabinet:
    """An asset and the objects that it stands for: plain data, safe to hold while the artist deletes and undoes."""

    asset: Asset
    owners: Array  # for each triangle of the asset's mesh, the session_uid of its object
    unit: float  # metres for each of the scene's units

    @cached_property
    def triangles(self) -> Array:
        """In the scene's units."""
        return self.asset.mesh.triangles / self.unit


def by_uid(blocks: Iterable[bpy.types.ID], uid: int | None) -> bpy.types.ID:
    """The block with that session_uid; None if it has gone."""
    return next((block for block in blocks if block and block.session_uid == uid), None)


def family(obj: Object) -> set[Object]:
    return {obj, *obj.children_recursive}


def extents(context: Context) -> dict[Object, Array]:
    """The closed world box of every object that draws a mesh."""
    corners: dict[Object, list[Array]] = {}
    for drawn in drawn_meshes(context):
        if len(drawn.mesh.polygons):
            corners.setdefault(drawn.owner, []).append(transform(drawn.matrix, np.array(drawn.evaluated.bound_box)))
    return {
        owner: np.array([np.min(points, axis=(0, 1)), np.max(points, axis=(0, 1))]) for owner, points in corners.items()
    }


def members(context: Context, chosen: Object, others: Iterable[Object] = ()) -> set[Object]:
    """The objects, their children, and whatever of about their size touches them, and so on."""
    boxes, unit, found = extents(context), metres_per_unit(context.scene), set[Object]()
    if family(chosen).isdisjoint(boxes):
        raise PartError(f"{chosen.name} has no visible faces. Choose the furniture's mesh, or its parent.")
    for obj in (chosen, *others):
        found |= _touching(boxes, family(obj), unit)
    return with_parts(context, found)


def _touching(boxes: dict[Object, Array], own: set[Object], unit: float) -> set[Object]:
    objects = list(boxes)
    inside = np.array([obj in own for obj in objects], bool)
    if not inside.any():
        return set()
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


def with_parts(context: Context, objects: set[Object]) -> set[Object]:
    """The objects, and the rigged parts that hang from them or beside them, hidden or not."""
    holders = set(objects)
    for obj in objects:
        while (obj := obj.parent) and obj not in holders:
            holders.add(obj)
    found = set(objects)
    for part in filter(rig.is_part, context.scene.objects):
        holder = part.parent.parent
        while holder not in holders and (carrier := rig.carrier_of(holder)):
            holder = carrier.parent.parent
        if holder in holders:
            found |= {part, *hidden_with(part)}
    return found


def _filled(context: Context, objects: set[Object]) -> Iterator[Drawn]:
    return (drawn for drawn in drawn_meshes(context, objects) if len(drawn.mesh.polygons))


def _part(link: Link, to_metres: Array) -> Part:
    """With no mesh yet."""
    obj, matrix = link.part, to_metres if link.placed is None else to_metres @ link.placed
    joint_name = obj.parent.get(rig.JOINT_NAME) or None
    part = Part(obj.name, obj.parent[rig.KIND], "", EMPTY, rig.joint_of(obj), made="imported", joint_name=joint_name)
    part = replace(part, original=originals.load(obj))
    return (recipe.as_made(obj, part) if recipe.has_recipe(obj) else part).moved(matrix)


class _Tree:
    """The parts of a cabinet as they are met, each after the one that carries it."""

    def __init__(self, objects: set[Object], to_metres: Array) -> None:
        self.objects, self.to_metres = objects, to_metres
        self.parts: dict[object, Part] = {}
        for obj in sorted(filter(rig.is_part, objects), key=lambda obj: obj.name):
            self.name_of(Link(obj))

    def name_of(self, link: Link | None) -> str | None:
        if link is None:
            return None
        if link.key not in self.parts:
            above = link.above
            while above and not above.instancer and above.part not in self.objects:
                above = above.above
            parent, part = self.name_of(above), _part(link, self.to_metres)
            # A duplicate inherits an imported joint's name, which only one of them can keep.
            is_taken = part.joint_name in {other.joint_name for other in self.parts.values()}
            name = unique_name(part.name, {other.name for other in self.parts.values()})
            self.parts[link.key] = replace(
                part, name=name, parent=parent, joint_name=None if is_taken else part.joint_name
            )
        return self.parts[link.key].name


def _placed(polygons: Mesh, data: bpy.types.Mesh, matrix: Array, memory: Memory) -> Mesh:
    arrays = polygons.vertices, polygons.corners, polygons.sizes, polygons.normals, polygons.material_indices, matrix
    key = (
        checksums(*arrays, *polygons.uv_maps.values()),
        *polygons.uv_maps,
        polygons.materials,
    )
    return memory.get(key, lambda: triangulated(polygons, data).moved(matrix))


def read(
    context: Context,
    objects: set[Object],
    name: str = BODY,
    with_pictures: bool = False,
    extra_maps: Callable[[Drawn], dict[str, Array]] = lambda drawn: {},
    memory: Memory | None = None,
) -> Cabinet:
    """The objects as a body of that name and its rigged parts, each under its object's name."""
    unit, materials = metres_per_unit(context.scene), Descriptions(with_pictures)
    pieces: dict[str | None, list[tuple[int, Mesh]]] = {None: []}
    memory = memory or Memory()
    memory.begin_read()

    @cache
    def described(material: bpy.types.Material) -> Material:
        found = materials.get(material)
        return found if with_pictures else memory.get(repr(found), lambda: found)

    def mesh_of(name: str | None) -> Mesh:
        meshes = tuple(mesh for _, mesh in pieces.get(name, ()))
        return memory.get(meshes, lambda: joined(meshes))

    with revealed(context, objects):
        check_triangle_count(sum(len(one.mesh.loops) - 2 * len(one.mesh.polygons) for one in _filled(context, objects)))
        tree = _Tree(objects, scaling(unit))
        for drawn in _filled(context, objects):
            extras, data = extra_maps(drawn), drawn.mesh
            slots = (slot.material and described(slot.material.original) for slot in drawn.evaluated.material_slots)
            polygons = read_polygons(data, tuple(slots))
            polygons = replace(polygons, uv_maps=polygons.uv_maps | extras)
            mesh = _placed(polygons, data, scaling(unit) @ drawn.matrix, memory)
            pieces.setdefault(tree.name_of(drawn.link), []).append((drawn.owner.session_uid, mesh))
    parts = [replace(part, mesh=mesh_of(part.name)) for part in tree.parts.values()]
    names = [part.name for part in parts]
    asset = Asset.of_mesh(mesh_of(None), unique_name(name, set(names))).with_parts(parts)
    if root := originals.root_among(objects, name):
        asset = asset.with_parts([replace(asset.body, original=root.moved(scaling(unit)))])
    owners = [np.full(len(mesh.triangle_corners), uid) for key in (None, *names) for uid, mesh in pieces.get(key, ())]
    return Cabinet(asset.with_notes(*materials.notes), np.concatenate([np.zeros(0, int), *owners]), unit)


def fingerprint(context: Context, objects: set[Object]) -> list[object]:
    """Equal for as long as the objects' shapes, places and joints are. It takes a small share of a read's time."""
    found: list[object] = [metres_per_unit(context.scene)]
    with revealed(context, objects):
        for drawn in _filled(context, objects):
            shape = checksums(*vertices_and_corners(drawn.mesh))
            joint = drawn.link and rig.joint_of(drawn.link.part).as_json()
            found.append((drawn.owner.session_uid, drawn.matrix.tolist(), shape, joint))
    return sorted(found, key=repr)
