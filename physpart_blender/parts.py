"""Puts completed parts into the scene, all of them or none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Collection, Context, Mesh, Object

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.answers import Completion
from ..model_runtime.model.asset import Part
from ..model_runtime.model.joint import Joint
from ..model_runtime.model.kinds import TRACK
from ..model_runtime.model.mesh import Mesh as Polygons
from . import edits, recipe, remake, rig
from .cabinet import Cabinet, by_uid
from .kitchen import unit_around
from .shading import Pinning
from .sharing import share_axes, share_mesh
from .units import scaling


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Removes whatever was added if the block fails."""
    stores = (
        bpy.data.objects,
        bpy.data.meshes,
        bpy.data.materials,
        bpy.data.images,
        bpy.data.volumes,
        bpy.data.collections,
    )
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


def new_collection(name: str, parent: Collection) -> Collection:
    collection = bpy.data.collections.new(name)
    parent.children.link(collection)
    return collection


def in_joint(part: Part, joint: Joint, to_world: Array) -> Polygons:
    """The part's mesh in the frame of its `joint`, which is in the world already."""
    return part.mesh.moved(np.linalg.inv(rig.joint_frame(joint)) @ to_world)


def new_part(context: Context, mesh: Mesh, owner: Object, parent: Object, joint: Joint, kind: str) -> Object:
    """A rigged object for a generated mesh, in the owner's collection."""
    obj = bpy.data.objects.new(f"{owner.name} {kind.title()}", mesh)
    collection_for(context, owner).objects.link(obj)
    rig.rig(obj, parent, joint, kind)
    edits.record(obj)
    return obj


def _face_shift(part: Object, box: Array) -> Array:
    """How far what hangs on a part moves to stay on it: with a grip's centre, or in and out with a front's face."""
    change = (box - recipe.load(part, 1.0).box)[:3]
    if remake.is_grip(part.parent[rig.KIND]):
        return change @ [0.5, 0.5, 0.5, 1]
    out = box[:3, 2] / np.linalg.norm(box[:3, 2])
    return out * (out @ change @ [0.5, 0.5, 1, 1])


def _is_customised(grip: Object) -> bool:
    """Whether the artist chose, shaped or placed it, so that a new one would not do in its stead."""
    return not recipe.load(grip, 1.0).brought or edits.is_reshaped(grip) or edits.is_moved(grip)


def add_parts(
    context: Context,
    completions: Sequence[Completion],
    owner: Object,
    cabinet: Cabinet,
    unit: float,
    replacing: Object | None = None,
) -> list[Object]:
    """Builds and rigs the parts on `owner`. The first takes the place of `replacing`, and the rest of its grips.

    A customised grip stays as it is. It goes to the new one's place only if the door now hangs from another side.
    """
    made: dict[str, Object] = {}
    to_world, (first, *others) = scaling(1 / unit), completions
    joints = [one.part.joint.moved(to_world) for one in completions]
    grips = [obj for pivot in (replacing.children if replacing else ()) for obj in pivot.children]
    grips = [obj for obj in grips if recipe.has_recipe(obj)]
    customised = set(filter(_is_customised, grips))
    old = remake.pair_up(grips, {one.part.name: one.part.moved(to_world) for one in others} if grips else {})
    old |= {first.part.name: replacing} if replacing else {}
    is_rehung = replacing and recipe.load(replacing, unit).report["hinge"] != first.hinge
    meshing, uids = Pinning(), set(np.unique(cabinet.owners).tolist())
    furniture = [obj for obj in bpy.data.objects if obj.session_uid in uids]
    with all_or_nothing():
        meshes = meshing.build_all(
            (f"{owner.name} {one.part.kind.title()}", in_joint(one.part, joint, to_world))
            for one, joint in zip(completions, joints, strict=True)
        )
        for completion, joint, mesh in zip(completions, joints, meshes, strict=True):
            part, obj = completion.part, old.get(completion.part.name)
            if obj in customised:
                bpy.data.meshes.remove(mesh)
                if is_rehung:
                    remake.move(obj, replacing, joint.origin - rig.joint_of(obj).origin)
                continue
            if obj:
                with remake.new_mesh(obj, mesh, _face_shift(obj, to_world @ completion.box)):
                    rig.rig(obj, obj.parent.parent, joint, part.kind)
                    share_axes(obj, furniture)
            else:
                host = completion.host is not None and by_uid(bpy.data.objects, cabinet.owners[completion.host])
                front = made.get(part.parent or "")
                holder = furniture_of(front) if front else unit_around(cabinet, completion.walls) or owner
                obj = new_part(context, mesh, holder, front or host or holder, joint, part.kind)
                share_axes(obj, furniture)
                edits.record(obj)
            if part.made == "sibling" and not edits.has_work(obj):
                share_mesh(obj, list(context.scene.objects) if completion.is_chosen else furniture)
            if part.kind != TRACK:
                recipe.store(obj, completion, to_world, brought=part.parent in made)
            made[part.name] = obj
    spare = [obj for obj in set(grips) - customised - set(old.values()) if not edits.has_work(obj)]
    remake.discard(
        {obj for grip in spare for obj in (grip, rig.offset_of(grip), *rig.joint_objects(grip.parent)) if obj},
        replacing,
    )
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
    while recipe.has_recipe(carrier):
        carrier = carrier.parent.parent
    return carrier
