"""Brings the rigs of 0.2.0, whose joints are Empties, up to date. Nothing moves, and no mesh is changed."""

import bpy
from bpy.types import Object

from . import objects, rig


def _is_old(pivot: Object) -> bool:
    """A joint that is linked, or that the artist has animated or constrained, is left to work as it did."""
    if pivot.type != "EMPTY" or rig.JOINT not in pivot or pivot.animation_data or pivot.constraints:
        return False
    return pivot.parent_type in ("OBJECT", "BONE") and not any(
        obj.library or obj.override_library for obj in (pivot, *pivot.children)
    )


def _swap(empty: Object) -> Object:
    name, hidden = empty.name, empty.hide_get()
    pivot = bpy.data.objects.new(name, bpy.data.volumes.new(name))
    placing = "parent", "parent_type", "parent_bone", "matrix_parent_inverse", "matrix_basis"
    for key in (*placing, "hide_viewport", "hide_render", "hide_select"):
        setattr(pivot, key, getattr(empty, key))
    pivot.id_properties_ensure().update(empty.id_properties_ensure())
    empty.user_remap(pivot)
    bpy.data.objects.remove(empty)
    pivot.name = name
    if hidden:
        pivot.hide_set(True)
    return pivot


@bpy.app.handlers.persistent
def upgrade_rigs(*_: object) -> None:
    for body in list(bpy.data.objects):
        if objects.TREE in body and rig.FRAME not in body and not (body.library or body.override_library):
            rig.give_frame(body)
    for pivot in map(_swap, list(filter(_is_old, bpy.data.objects))):
        for part in filter(rig.moves, pivot.children):
            if pivot[rig.JOINT] == "hinge":
                rig.keep_rigid(part)
            if (curve := rig.driver_of(part)) and curve.data_path != rig.LEAST:
                getattr(part, curve.data_path).z = 0
                curve.data_path, curve.array_index = rig.LEAST, 0
