"""Rigs an object that the artist modelled without touching its mesh, and takes rigs off again."""

import bpy
import numpy as np
from bpy.types import Context, Object

from ..model_runtime.model.answers import Rigged
from ..model_runtime.model.mesh import Mesh
from . import edits, recipe, remake, rig
from .cabinet import by_uid
from .materials import BlenderMaterials
from .meshes import build_mesh
from .opened import require_own
from .parts import all_or_nothing, collection_for
from .selection import main_object
from .units import scaling

HOLLOWED = "physpart_hollowed"  # on the copy of a carcass that had to be cut


def _inside(context: Context, name: str, mesh: Mesh, beside: Object, parent: Object) -> Object:
    """An object for a mesh that is in the closed world."""
    local = mesh.moved(np.linalg.inv(rig.closed_matrix(parent)))
    obj = bpy.data.objects.new(name, build_mesh(name, local, BlenderMaterials()))
    collection_for(context, beside).objects.link(obj)
    obj.parent = parent
    return obj


def _stand_in(copy: Object, cut: list[Object], main: Object) -> None:
    """The copy takes the place of the objects that were cut. They are hidden, unless they were such copies."""
    children = {child: rig.anchor_of(child) for obj in cut for child in obj.children if child not in (copy, *cut)}
    copy.parent, copy.matrix_parent_inverse = main.parent, main.matrix_parent_inverse
    copy.rotation_mode, copy.matrix_basis, copy[HOLLOWED] = main.rotation_mode, main.matrix_basis, True
    bpy.context.view_layer.update()
    for child, anchor in children.items():
        rig.attach(child, copy, anchor)
    for obj in cut:
        obj.hide_render = True
        obj.hide_set(True)
    name = main.name if HOLLOWED in main else copy.name
    remake.discard({obj for obj in cut if HOLLOWED in obj and not obj.modifiers}, copy)
    copy.name = name


def add_rig(context: Context, part: Object, owner: Object, rigged: Rigged, unit: float) -> Object:
    """An Empty carries the object, so that its origin, scale and keys stay as they are. Returns the cabinet."""
    along, cut = ([by_uid(bpy.data.objects, uid) for uid in uids] for uids in (rigged.along, rigged.cut))
    require_own([*along, *cut])
    to_world, main = scaling(1 / unit), main_object(context, cut) if cut else owner
    with all_or_nothing():
        carrier = bpy.data.objects.new(f"{part.name} Motion", None)
        carrier.empty_display_size = 0.1 * max(part.dimensions)
        collection_for(context, part).objects.link(carrier)
        parent = part.parent if part.parent and part.parent not in along else owner
        rig.rig(carrier, parent, rigged.joint.moved(to_world), rigged.kind)
        if len(rigged.added.sizes):
            _inside(context, f"{part.name} Inside", rigged.added.moved(to_world), part, carrier)
        if len(rigged.carcass.sizes):
            name = f"{main.name} {'Hollowed' if cut else 'Inside'}"
            carcass = _inside(context, name, rigged.carcass.moved(to_world), main, main)
    rig.attach(part, carrier, rig.anchor_of(part))
    for obj in (obj for obj in along if obj.parent not in along):
        rig.attach(obj, part, rig.anchor_of(obj))
    if cut and len(rigged.carcass.sizes):
        owner = carcass if owner in cut else owner
        _stand_in(carcass, cut, main)
    context.view_layer.update()
    return owner


def remove_rig(part: Object) -> list[Object]:
    """Leaves the part closed, on what its joint hung from. Returns it or, for an Empty, what that carried."""
    pivot, holder = part.parent, part.parent.parent
    is_carrier = part.type == "EMPTY" and not part.instance_collection
    left = list(part.children) if is_carrier else [part]
    anchors = {obj: rig.anchor_of(obj) for obj in left}
    if not is_carrier:
        anchors[part] = rig.closed_matrix(part) @ np.linalg.pinv(np.array(part.matrix_basis))
        rig.unrig(part)
        for key in (recipe.KEY, edits.KEY):
            part.pop(key, None)
    for obj, anchor in anchors.items():
        rig.attach(obj, holder, anchor)
    spare = {part} if is_carrier else set()
    remake.discard(spare | (set(rig.joint_objects(pivot)) if set(pivot.children) <= spare else set()), holder)
    bpy.context.view_layer.update()
    return left
