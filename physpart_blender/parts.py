"""Puts completed parts into the scene, all of them or none."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Collection, Context, Object

from ..model_runtime.model.answers import Completion
from . import recipe
from .cabinet import Cabinet, by_uid
from .rig import closed_matrix, hang, joint_frame, rig
from .surfacing import part_mesh
from .units import scaling


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Removes whatever was added if the block fails."""
    stores = bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.images
    before = {block for store in stores for block in store}
    try:
        yield
    except BaseException:
        bpy.data.batch_remove({block for store in stores for block in store} - before)
        raise


def collection_for(context: Context, cabinet: Object) -> Collection:
    shown = {context.scene.collection, *context.scene.collection.children_recursive}
    usable = (c for c in cabinet.users_collection if c in shown and not c.library and not c.override_library)
    return next(usable, context.scene.collection)


def brought_grips(part: Object) -> set[Object]:
    """The objects of the grips that came with a part."""
    grips = (child for joint in part.children for child in joint.children if recipe.has_recipe(child))
    return {obj for grip in grips if recipe.load(grip, 1.0).brought for obj in (grip, grip.parent)}


def discard(objects: set[Object]) -> None:
    meshes = {obj.data for obj in objects if obj.data and obj.data.users == 1}
    bpy.data.batch_remove(objects | meshes)


def _refit(part: Object, mesh: bpy.types.Mesh, completion: Completion, unit: float) -> None:
    """Gives a part a new mesh and joint. What the artist hung on it stays where it was on its face."""
    discard(brought_grips(part))
    old_box, new_box = recipe.load(part, unit).box, scaling(1 / unit) @ completion.box
    out = new_box[:3, 2] / np.linalg.norm(new_box[:3, 2])
    shift = np.eye(4)
    shift[:3, 3] = out * (out @ ((new_box - old_box) @ [0.5, 0.5, 1, 1])[:3])
    carried = {child: shift @ closed_matrix(child) for child in part.children}
    old, part.data = part.data, mesh
    if not old.users:
        bpy.data.meshes.remove(old)
    rig(part, part.parent.parent, completion.part.joint.moved(scaling(1 / unit)), completion.part.kind)
    for child, world in carried.items():
        hang(child, part, world)


def add_parts(
    context: Context,
    completions: list[Completion],
    owner: Object,
    cabinet: Cabinet,
    unit: float,
    replacing: Object | None = None,
) -> list[Object]:
    """Builds and rigs the parts on `owner`. The first takes the place of `replacing`, keeping its name and keys."""
    made: dict[str, Object] = {}
    joints = [completion.part.joint.moved(scaling(1 / unit)) for completion in completions]
    names = [f"{owner.name} {completion.part.kind.title()}" for completion in completions]
    with all_or_nothing():
        meshes = [
            part_mesh(
                name, one.part, one.looks_like, one.box, np.linalg.inv(joint_frame(joint)) @ scaling(1 / unit), cabinet
            )
            for name, one, joint in zip(names, completions, joints, strict=True)
        ]
        for completion, joint, name, mesh in zip(completions, joints, names, meshes, strict=True):
            if replacing and not made:
                obj = replacing
                _refit(obj, mesh, completion, unit)
            else:
                host = completion.host is not None and by_uid(bpy.data.objects, cabinet.owners[completion.host])
                obj = bpy.data.objects.new(name, mesh)
                collection_for(context, owner).objects.link(obj)
                rig(
                    obj,
                    made[completion.part.parent] if completion.part.parent else host or owner,
                    joint,
                    completion.part.kind,
                )
            recipe.store(obj, completion, scaling(1 / unit), brought=completion.part.parent is not None)
            made[completion.part.name] = obj
    context.view_layer.update()
    return list(made.values())


def select_only(context: Context, obj: Object) -> None:
    for other in context.selected_objects:
        other.select_set(False)
    if obj.visible_get():
        obj.select_set(True)
        context.view_layer.objects.active = obj


def furniture_of(part: Object) -> Object:
    """The object that a part's rig hangs from, past any other parts that carry it."""
    carrier = part.parent.parent
    return furniture_of(carrier) if carrier and recipe.has_recipe(carrier) else carrier
