"""Whole objects in the scene: adding one, reading what is kept of it, and putting new parts in place of the rest."""

import json
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object

from ..model_runtime.errors import PartError
from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.answers import Described
from ..model_runtime.model.asset import Part
from . import edits, recipe, remake, rig
from .cabinet import family, read
from .materials import BlenderMaterials
from .meshes import build_mesh
from .parts import all_or_nothing, in_joint, new_collection, new_part
from .shading import Pinning
from .units import metres_per_unit, scaling

TREE, NODE = "physpart_object", "physpart_node"


def body_of(obj: Object | None) -> Object:
    """The described object that this is a part of; None if there is none."""
    while obj and TREE not in obj:
        obj = obj.parent
    return obj


def stored(body: Object) -> dict[str, Any]:
    return json.loads(body[TREE])


def _parts_on(body: Object) -> list[Object]:
    return [obj for obj in body.children_recursive if rig.is_part(obj)]


def is_kept(obj: Object) -> bool:
    """A front and its grips are kept together."""
    front = rig.carrier_of(obj.parent.parent) or obj if rig.is_part(obj) else None
    return any(one.physpart_keep for one in ((front, *_parts_on(front)) if front else (obj,)))


def _nodes(body: Object) -> dict[str, Object]:
    """Its parts by the names in its tree. A duplicate inherits a name, which the original keeps."""
    named = sorted((obj for obj in _parts_on(body) if NODE in obj), key=lambda obj: obj.name, reverse=True)
    return {obj[NODE]: obj for obj in (*named, body)}


def require_rigid(body: Object, matrix: Array, advice: str) -> None:
    """Refuses a matrix that does more than move, turn and scale evenly."""
    squares = matrix[:3, :3].T @ matrix[:3, :3]
    if np.linalg.det(matrix) <= 0 or not np.allclose(squares / squares[0, 0], np.eye(3), atol=1e-4):
        raise PartError(f"{body.name} is mirrored or unevenly scaled. {advice}")


def _to_world(body: Object) -> Array:
    """From the metres that the object was made in."""
    matrix = rig.closed_matrix(rig.own_frame(body))
    require_rigid(body, matrix, "Undo or clear that scale, and give it a Size instead.")
    return matrix @ scaling(1 / stored(body)["unit"])


def kept_parts(context: Context, body: Object) -> list[Part]:
    """As they are now, in the object's own frame and under the names in its tree."""
    nodes, to_own = _nodes(body), np.linalg.inv(scaling(metres_per_unit(context.scene)) @ _to_world(body))
    for obj in _parts_on(body):
        carrier = rig.carrier_of(obj.parent.parent)
        if obj not in nodes.values() and not (carrier and (is_kept(obj) or recipe.has_recipe(obj))):
            raise PartError(f"{obj.name} was added to {body.name} later. Delete it or clear its joint's parent first.")
    whole, *parts = read(context, family(body), body.name).asset.parts
    names = {obj.name: name for name, obj in nodes.items()}
    kept = [part for part in parts if is_kept(bpy.data.objects[part.name])]
    kept += [whole] * body.physpart_keep
    if hidden := [part.name for part in kept if not len(part.faces)]:
        raise PartError(f"{hidden[0]} is kept but has no visible faces. Show it, or stop keeping it.")
    return [
        replace(part, name=names.get(part.name, f"later {part.name}"), parent=names.get(part.parent or "")).moved(
            to_own
        )
        for part in kept
    ]


def _add_parts(context: Context, described: Described, nodes: dict[str, Object], old: dict[str, Object]) -> None:
    """Those that are not among the `nodes` yet, each in the `old` object for it, if there is one."""
    body = nodes[described.asset.body.name]
    parts, to_world = [part for part in described.asset.parts if part.name not in nodes], _to_world(body)
    joints = [part.joint.moved(to_world) for part in parts]
    meshes = Pinning().build_all(
        (f"{body.name} {part.kind.title()}", in_joint(part, joint, to_world))
        for part, joint in zip(parts, joints, strict=True)
    )
    for part, joint, mesh in zip(parts, joints, meshes, strict=True):
        obj, parent = old.get(part.name), nodes[part.parent or ""]
        if obj and remake.is_grip(part.kind) and edits.is_reshaped(obj):
            bpy.data.meshes.remove(mesh)
            remake.move(obj, parent, joint.origin - rig.joint_of(obj).origin)
        else:
            if obj:
                with remake.new_mesh(obj, mesh, remake.centre_of_part(part.moved(to_world)) - remake.centre_of(obj)):
                    rig.rig(obj, parent, joint, part.kind)
                obj.pop(recipe.KEY, None)
            else:
                obj = new_part(context, mesh, body, parent, joint, part.kind)
            if part.name in described.remakes:
                recipe.store(obj, described.remakes[part.name], to_world, brought=False)
        nodes[part.name], obj[NODE] = obj, part.name


def _remember(body: Object, described: Described, unit: float) -> None:
    body[TREE] = json.dumps({"recipe": described.recipe, "attention": described.attention, "unit": unit})
    body[NODE] = described.asset.body.name


def add_object(context: Context, described: Described) -> Object:
    """At the world's origin."""
    unit, root = metres_per_unit(context.scene), described.asset.body
    with all_or_nothing():
        name = root.style.title()
        body = bpy.data.objects.new(name, build_mesh(name, root.mesh.moved(scaling(1 / unit)), BlenderMaterials()))
        new_collection(body.name, context.scene.collection).objects.link(body)
        rig.give_frame(body)
        edits.record(body)
        _remember(body, described, unit)
        _add_parts(context, described, {root.name: body}, {})
    return body


def replace_unkept(context: Context, body: Object, described: Described, replace_edits: bool = False) -> None:
    """The kept parts are not touched. The others' objects go to the nearest new parts of their kind, or are deleted.

    Raises EditsError, having changed nothing, if that would lose the artist's work, unless `replace_edits`.
    """
    root, to_world = described.asset.body, _to_world(body)
    unkept = [part for part in _parts_on(body) if not is_kept(part)]
    nodes = {name: obj for name, obj in _nodes(body).items() if obj not in unkept}
    old = remake.pair_up(unkept, {p.name: p.moved(to_world) for p in described.asset.parts if p.name not in nodes})
    spare = set(unkept) - set(old.values())
    if not replace_edits:
        remade = [obj for obj in old.values() if not remake.is_grip(obj.parent[rig.KIND])]
        remade += [body] * (not body.physpart_keep)
        edits.refuse_loss([*filter(edits.is_reshaped, remade), *filter(edits.has_work, spare)])
    with all_or_nothing():
        to_body = np.linalg.inv(rig.closed_matrix(body)) @ to_world
        mesh = None if body.physpart_keep else build_mesh(body.name, root.mesh.moved(to_body), BlenderMaterials())
        _add_parts(context, described, nodes, old)
    if mesh:
        with remake.new_mesh(body, mesh, np.zeros(3)):
            pass
    pivots = (
        obj
        for obj in body.children_recursive
        if rig.JOINT in obj and spare.issuperset(filter(rig.is_part, obj.children))
    )
    spare |= set(filter(None, map(rig.offset_of, spare)))
    remake.discard(spare | {obj for pivot in pivots for obj in rig.joint_objects(pivot)}, body)
    _remember(body, described, stored(body)["unit"])
    context.view_layer.update()
