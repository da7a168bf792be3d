"""Sorts the artist's selection into pieces of furniture, and reads the faces selected in Edit Mode."""

from collections.abc import Iterable

import bmesh
import numpy as np
from bpy.types import Context, Object
from mathutils.bvhtree import BVHTree

from ..model_runtime.errors import PartError
from ..model_runtime.geometry.boxes import OUTWARD, bounds, size
from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.mesh import Mesh
from . import cabinet as cabinets
from . import rig
from .units import metres_per_unit

# Metres.
PROTRUDES = 0.1  # how far a front with its handle stands out of the carcass
RESHAPED = 0.01  # how far a Bevel or a Subdivision modifier takes the surface from the faces that were modelled
SAME_DISTANCE = 5  # decimals to which two faces are equally near


def holder_of(obj: Object) -> Object:
    """The object itself or, for a rigged part and what it carries, the furniture that it hangs from."""
    while (part := rig.carrier_of(obj)) and part.parent.parent:
        obj = part.parent.parent
    return obj


def _is_within(box: Array, other: Array) -> bool:
    return bool((box[0] >= other[0]).all() and (box[1] <= other[1]).all())


def main_object(context: Context, objects: Iterable[Object]) -> Object:
    """The largest of the static objects or, if it is among them, its parent."""
    boxes, objects = cabinets.extents(context), set(objects)
    main = max(objects & set(boxes), key=lambda obj: (not rig.carrier_of(obj), size(boxes[obj]).prod(), obj.name))
    while main.parent in objects:
        main = main.parent
    return main


def _host(boxes: dict[Object, Array], box: Array, unit: float) -> Object:
    """The largest object, short of a room, that has the box in it or on its face; None if there is none."""
    hosts = (
        obj
        for obj, own in boxes.items()
        if _is_within(box, own + OUTWARD * PROTRUDES / unit) and size(own).max() * unit < cabinets.ROOM_SIZED
    )
    return max(hosts, key=lambda obj: size(boxes[obj]).prod(), default=None)


def furniture_around(context: Context, obj: Object) -> Object:
    """The carcass that an object is, or is a front, a handle or a shelf of; None for a light and the like."""
    boxes, found = cabinets.extents(context), holder_of(obj)
    if boxes.keys().isdisjoint(cabinets.family(found)):
        return None
    if found in boxes:
        found = holder_of(_host(boxes, boxes[found], metres_per_unit(context.scene)) or found)
    return found


def pieces_of_furniture(context: Context, chosen: Iterable[Object]) -> list[set[Object]]:
    """The objects and their children, grouped as they touch, with the fronts and handles that were not selected.

    Unlike a cabinet's members, a piece does not spread to the furniture beside it or to what stands on it.
    """
    boxes, unit = cabinets.extents(context), metres_per_unit(context.scene)
    reach = PROTRUDES / unit
    left = {obj for one in chosen for obj in cabinets.family(holder_of(one)) if obj in boxes}
    if not left:
        raise PartError("Select the furniture first: its meshes, or their parent.")
    pieces: list[set[Object]] = []
    free = set(boxes)
    while left:
        largest = max(left, key=lambda obj: (size(boxes[obj]).prod(), obj.name))
        if size(boxes[largest]).min() < reach:  # a front or a handle was clicked, and its carcass is meant
            left.add(largest := _host({obj: boxes[obj] for obj in free}, boxes[largest], unit) or largest)
        near = cabinets.members(context, largest) & free
        piece = near & left
        box = bounds(np.array([boxes[obj] for obj in piece]))
        piece |= {obj for obj in near | left if _is_within(boxes[obj], box + OUTWARD * reach)}
        pieces.append(cabinets.with_parts(context, piece))
        left, free = left - pieces[-1], free - pieces[-1]
    return pieces


def selected_faces(context: Context) -> Array:
    """The faces selected in Edit Mode, as triangles in the closed world."""
    triangles = [np.zeros((0, 3, 3))]
    for obj in context.objects_in_mode_unique_data:
        shape = bmesh.from_edit_mesh(obj.data)  # its loops last only as long as it is held
        loops = shape.calc_loop_triangles()
        points = np.reshape([loop.vert.co for three in loops if three[0].face.select for loop in three], (-1, 3, 3))
        matrix = rig.closed_matrix(obj)
        triangles.append(transform(matrix, points)[:, :: 1 if np.linalg.det(matrix) > 0 else -1])
    return np.concatenate(triangles)


def polygons_at(mesh: Mesh, triangles: Array) -> Array:
    """The polygons of a mesh that these triangles, in metres, stand for. Of two that touch, the one facing alike."""
    low, high = bounds(triangles) + OUTWARD * RESHAPED
    near = np.flatnonzero(((mesh.vertices >= low) & (mesh.vertices <= high)).all(axis=1)[mesh.faces].all(axis=1))
    points = mesh.triangles[near].reshape(-1, 3)
    tree = BVHTree.FromPolygons(points.tolist(), np.arange(len(points)).reshape(-1, 3).tolist(), all_triangles=True)
    normals, found = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), []
    for centre, normal in zip(triangles.mean(axis=1).tolist(), normals.tolist(), strict=True):
        if (distance := tree.find_nearest(centre, RESHAPED)[3]) is not None:
            hits = tree.find_nearest_range(centre, distance + 10**-SAME_DISTANCE)
            found.append(max(hits, key=lambda hit: hit[1].dot(normal))[2])
    return np.unique(mesh.triangle_polygons[near[found]])
