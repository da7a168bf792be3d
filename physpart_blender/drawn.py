"""What Blender draws of the scene's objects, and where it stands when every rigged part is closed."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Context, DepsgraphObjectInstance, Object

from ..model_runtime.geometry.transforms import Array
from . import rig

SAME_PLACE = 4  # decimals to which two instances of one collection must agree to be one


@dataclass(frozen=True, eq=False)
class Link:
    """A rigged part where it is drawn: in the scene, or in one instance of its collection."""

    part: Object
    instancer: Object | None = None
    placed: Array | None = None  # from the collection's world to the scene's

    @property
    def key(self) -> tuple[object, ...]:
        return self.part, self.instancer, self.placed is None or tuple(self.placed.round(SAME_PLACE).flat)

    @property
    def above(self) -> "Link | None":
        """The part that carries this one."""
        if carrier := rig.carrier_of(self.part.parent.parent):
            return Link(carrier, self.instancer, self.placed)
        return link_of(self.instancer)


@dataclass(frozen=True)
class Drawn:
    """One evaluated mesh. It lasts only until the next is asked for."""

    owner: Object  # the object that it belongs to, or is instanced by
    evaluated: Object
    matrix: Array  # to the closed world
    link: Link | None

    @property
    def mesh(self) -> bpy.types.Mesh:
        """In Edit Mode the evaluated data is only a wrapper, with no faces of its own."""
        obj = self.evaluated
        return obj.to_mesh() if obj.data.original.is_editmode or obj.original.mode == "EDIT" else obj.data


def link_of(obj: Object | None) -> Link | None:
    carrier = rig.carrier_of(obj)
    return carrier and Link(carrier)


def _owner(instance: DepsgraphObjectInstance) -> Object:
    return (instance.parent if instance.is_instance else instance.object).original


def _is_furniture(obj: Object) -> bool:
    """Boolean cutters and the like, drawn as wire and never rendered, are not."""
    return obj.display_type not in ("WIRE", "BOUNDS") or not obj.hide_render or rig.is_part(obj.original)


def drawn_meshes(context: Context, among: set[Object] | None = None) -> Iterator[Drawn]:
    """Curves and text come as meshes too. A part in an instance keeps its joint if the joint is instanced with it."""
    depsgraph = context.evaluated_depsgraph_get()
    joints = {
        (_owner(one), one.object.original)
        for one in depsgraph.object_instances
        if one.is_instance and rig.JOINT in one.object
    }
    for instance in depsgraph.object_instances:
        owner, obj = _owner(instance), instance.object
        if obj.type != "MESH" or not (among is None or owner in among):
            continue
        if instance.show_self and _is_furniture(obj) and owner.visible_get():
            matrix, link = rig.closing(owner) @ np.array(instance.matrix_world), link_of(owner)
            carrier = rig.carrier_of(obj.original) if joints else None
            if carrier and (owner, carrier.parent) in joints:
                placed = matrix @ np.linalg.pinv(np.array(obj.original.matrix_world))
                matrix, link = placed @ rig.closed_matrix(obj.original), Link(carrier, owner, placed)
            yield Drawn(owner, obj, matrix, link)


def hidden_with(part: Object) -> set[Object]:
    """What a hidden part would show: itself, and what hangs on it but for cutters. Nothing, if it is in sight."""
    own = {obj for obj in (part, *part.children_recursive) if rig.carrier_of(obj) == part}
    shapes = {obj for obj in own if obj.type not in ("EMPTY", "VOLUME") or obj.instance_collection}
    if any(obj.visible_get() for obj in shapes & {part} or shapes):
        return set()
    return shapes - {modifier.object for obj in own for modifier in obj.modifiers if modifier.type == "BOOLEAN"}


@contextmanager
def revealed(context: Context, objects: Iterable[Object]) -> Iterator[None]:
    """Shows the hidden parts among the objects for a moment, since Blender evaluates only what it draws."""
    objects = set(objects)
    hidden = {obj for part in filter(rig.is_part, objects) for obj in hidden_with(part) if not obj.visible_get()}
    instanced = (obj for one in objects if one.instance_collection for obj in one.instance_collection.all_objects)
    disabled = {obj for obj in (*hidden, *filter(rig.is_part, instanced)) if obj.hide_viewport}
    with ExitStack() as undo:
        if hidden or disabled:
            undo.callback(context.view_layer.update)
        for obj in disabled:
            obj.hide_viewport = False
            undo.callback(setattr, obj, "hide_viewport", True)
        for obj in hidden - set(context.scene.collection.objects):  # its own collection may be hidden or excluded
            context.scene.collection.objects.link(obj)
            undo.callback(context.scene.collection.objects.unlink, obj)
        context.view_layer.update()
        for obj in [obj for obj in hidden if obj.hide_get()]:
            obj.hide_set(False)
            undo.callback(obj.hide_set, True)
        yield
