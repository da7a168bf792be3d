"""The copy that Make Openable builds. It keeps the static mesh that it came from, and is built again from that."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from uuid import uuid4

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ..model_runtime.errors import PartError
from ..model_runtime.geometry.boxes import bounds
from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.asset import Asset, Part
from ..model_runtime.model.mesh import joined
from . import cabinet as cabinets
from . import edits, proposal, remake, rig, shading
from .meshes import finish, kept_normals, read_mesh
from .objects import require_rigid
from .parts import all_or_nothing, collection_for, new_collection
from .proposal import NODE, Front, Proposal
from .selection import main_object
from .shaders import Descriptions
from .units import metres_per_unit, scaling

SOURCE = "physpart_static"  # on the body: the mesh of the furniture as it was, in the body's own frame
ORIGINAL = "physpart_original"  # on each hidden original: the copy's token, and whether it was hidden in renders
BUILT = "physpart_built"  # on the body and its parts: enough to tell whether a new build differs
SAME = 1e-5  # metres


def read_static(context: Context, objects: set[Object], with_pictures: bool = False) -> cabinets.Cabinet:
    """The furniture, with the grips that were added to its static fronts as part of its body."""
    cabinet = cabinets.read(context, objects, with_pictures=with_pictures, extra_maps=shading.extra_maps)
    asset, static = cabinet.asset, {cabinet.asset.body.name}
    for part in asset.parts[1:]:
        if part.parent in static and (part.joint.type == "fixed" or remake.is_grip(part.kind)):
            static.add(part.name)
    body = joined(part.mesh for part in asset.parts if part.name in static)
    moving = (replace(p, parent=None) if p.parent in static else p for p in asset.parts if p.name not in static)
    return replace(cabinet, asset=Asset.of_mesh(body, asset.body.name).with_parts(moving).with_notes(*asset.notes))


def others_on(context: Context, body: Object) -> set[Object]:
    """What hangs on a copy's body and is rigged, but was not made for its fronts."""
    own = set(proposal.nodes(body).values())
    parts = (obj for obj in body.children_recursive if rig.is_part(obj) and not rig.carrier_of(obj.parent.parent))
    return {obj for part in parts if part not in own for obj in cabinets.family(part)}


def read_source(context: Context, body: Object) -> Asset:
    """The furniture as it was before it opened, with any parts that it has been given apart from that."""
    to_world, data, materials = proposal.to_world(body), body[SOURCE], Descriptions(False)
    require_rigid(body, to_world, "Undo that, or press Remove Rig and make it openable as it is now.")
    mesh = read_mesh(data, tuple(one and materials.get(one) for one in data.materials))
    mesh = replace(mesh, normals=kept_normals(data), uv_maps=mesh.uv_maps | shading.colour_maps(data))
    to_own = np.linalg.inv(scaling(metres_per_unit(context.scene)) @ to_world)
    others = cabinets.read(context, others_on(context, body)).asset.moved(to_own)
    return others.with_parts([replace(others.body, mesh=mesh.moved(proposal.load(body).to_metres))])


def cut_parts(source: Asset, built: Asset) -> list[Part]:
    """The part for each front that was built, in the same order."""
    return [part for part in built.parts if part.parent == built.body.name and part.name not in source.by_name]


def _summary(part: Part) -> list[float]:
    corners = part.vertices[part.mesh.corners]
    return [len(corners), *corners.mean(axis=0), *bounds(corners).flat, *part.joint.origin, *part.joint.axis]


def _is_built(obj: Object | None, part: Part) -> bool:
    return obj is not None and np.allclose(json.loads(obj[BUILT]), _summary(part), rtol=0, atol=SAME)


def _by_key(source: Asset, built: Asset, fronts: Sequence[Front]) -> dict[str, Part]:
    parts = {}
    for front, part in zip((one for one in fronts if not one.fault), cut_parts(source, built), strict=True):
        parts[front.key] = part
        for number, grip in enumerate(built.family(part)[1:]):
            centred = replace(grip.joint, origin=bounds(grip.vertices).mean(axis=0))
            parts[f"{front.key}.{number}"] = replace(grip, joint=centred) if grip.joint.type == "fixed" else grip
    return parts


class _Builder:
    """Puts parts, which are in the frame of the fronts, on a copy."""

    def __init__(self, context: Context, body: Object, to_world: Array, shaded: shading.Pinning) -> None:
        self.body, self.to_world, self.shaded = body, to_world, shaded
        self.collection = collection_for(context, body)
        self.name = body.name.removesuffix(" Openable")

    def mesh(self, part: Part) -> bpy.types.Mesh:
        frame = rig.joint_frame(part.joint.moved(self.to_world)) if part.parent else rig.closed_matrix(self.body)
        name = f"{self.name} {part.kind.title()}" if part.parent else self.body.name
        return self.shaded.build(name, part.mesh.moved(np.linalg.inv(frame) @ self.to_world))

    def put(self, part: Part, mesh: bpy.types.Mesh, obj: Object | None, parent: Object | None) -> Object:
        joint = part.joint.moved(self.to_world)
        if obj is None:
            obj = bpy.data.objects.new(f"{self.name} {part.kind.title()}", mesh)
            self.collection.objects.link(obj)
            rig.rig(obj, parent, joint, part.kind)
            edits.record(obj)
        else:
            with remake.new_mesh(obj, mesh, np.zeros(3)):
                if parent:
                    rig.rig(obj, parent, joint, part.kind)
        obj[BUILT] = json.dumps(_summary(part))
        return obj


def _shorten_others(source: Asset, built: Asset, objects: dict[str, Object]) -> None:
    for part in source.parts[1:]:
        if rig.moves(obj := objects.get(part.name)) and (limit := built.by_name[part.name].joint.limit):
            rig.set_limit(obj, rig.limit_of(obj) * limit / part.joint.limit)


def _hide(originals: set[Object], token: str) -> None:
    for obj in originals:
        obj[ORIGINAL] = {"token": token, "hide_render": obj.hide_render}
        obj.hide_render = True
        obj.hide_set(True)


def require_own(objects: Iterable[Object]) -> None:
    if linked := next((obj for obj in objects if obj.library), None):
        raise PartError(f"{linked.name} is linked from another file, so it cannot be hidden. Make it local first.")


def add_copy(
    context: Context, objects: set[Object], source: Asset, built: Asset, fronts: Sequence[Front], unit: float
) -> Object:
    """Adds the built furniture, and hides the objects that it was read from. Their rigged parts go to the copy."""
    kept = {obj.name: obj for obj in objects if obj.name in source.by_name and rig.is_part(obj)}
    originals = objects - {obj for part in kept.values() for obj in cabinets.family(part)}
    main, shaded = main_object(context, originals) if originals else None, shading.Pinning()
    name = f"{main.name if main else 'Furniture'} Openable"
    with all_or_nothing():
        body = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        new_collection(name, collection_for(context, main) if main else context.scene.collection).objects.link(body)
        if main:
            body.rotation_mode, body.matrix_basis = main.rotation_mode, main.matrix_basis
            if main.parent:
                rig.attach(body, main.parent, rig.anchor_of(main))
        rig.give_frame(body)
        context.view_layer.update()
        to_metres = scaling(unit) @ rig.closed_matrix(body)
        body[SOURCE] = shaded.build(f"{name} Static", source.body.mesh.moved(np.linalg.inv(to_metres)), finished=False)
        builder = _Builder(context, body, scaling(1 / unit), shaded)
        empty, body.data = body.data, builder.mesh(built.body)
        bpy.data.meshes.remove(empty)
        body.data.name, body[BUILT] = name, json.dumps(_summary(built.body))
        edits.record(body)
        made = {built.body.name: body} | kept
        instanced = [("", built.by_name[part.name]) for part in source.parts[1:] if part.name not in kept]
        for key, part in (*instanced, *_by_key(source, built, fronts).items()):
            made[part.name] = builder.put(part, builder.mesh(part), None, made[part.parent or ""])
            if key:
                made[part.name][NODE] = key
    proposal.store(body, Proposal(proposal.in_reading_order(fronts), to_metres, token := uuid4().hex))
    for obj in (obj for part in kept.values() for obj in rig.joint_objects(part.parent) if obj.parent in originals):
        rig.attach(obj, body, rig.anchor_of(obj))
    _shorten_others(source, built, kept)
    _hide(originals, token)
    context.view_layer.update()
    return body


def deleted_keys(body: Object) -> set[str]:
    """The fronts whose parts the artist has deleted."""
    return {front.key for front in proposal.load(body).fronts if not front.fault} - set(proposal.nodes(body))


def rebuild(
    context: Context, body: Object, source: Asset, built: Asset, fronts: Sequence[Front], replace_edits: bool
) -> None:
    """Gives new meshes to what has changed. Raises EditsError, having changed nothing, if work would be lost."""
    old, deleted = proposal.nodes(body) | {"": body}, deleted_keys(body)
    parts = {"": built.body} | _by_key(source, built, fronts)
    parts = {key: part for key, part in parts.items() if key.partition(".")[0] not in deleted}
    changed = [key for key, part in parts.items() if not _is_built(old.get(key), part)]
    spare = {obj for key, obj in old.items() if key not in parts}
    if not replace_edits:
        remade = (old[key] for key in changed if key in old)
        edits.refuse_loss([*filter(edits.is_reshaped, remade), *filter(edits.has_work, spare)])
    builder = _Builder(context, body, proposal.to_world(body), shading.Pinning())
    made: dict[str | None, Object] = {}
    with all_or_nothing():
        meshes = {key: builder.mesh(parts[key]) for key in changed}
    for key, part in parts.items():
        obj = builder.put(part, meshes[key], old.get(key), made.get(part.parent)) if key in meshes else old[key]
        made[part.name] = obj
        if key:
            obj[NODE] = key
        if rig.moves(obj):
            rig.set_limit(obj, rig.limit_for(obj, part.joint.moved(builder.to_world)))
    remake.discard(spare | {one for obj in spare for one in rig.joint_objects(obj.parent)}, body)
    _shorten_others(source, built, {obj.name: obj for obj in others_on(context, body)})
    proposal.store(body, replace(proposal.load(body), fronts=tuple(fronts)))
    context.view_layer.update()


def _originals(context: Context, body: Object) -> set[Object]:
    """Nothing, if a duplicate of the copy still stands in for them."""
    token = proposal.load(body).token
    if any(obj != body and proposal.KEY in obj and proposal.load(obj).token == token for obj in context.scene.objects):
        return set()
    return {obj for obj in context.view_layer.objects if ORIGINAL in obj and obj[ORIGINAL]["token"] == token}


def restore(context: Context, body: Object, replace_edits: bool) -> Object:
    """Deletes a copy and shows its originals. If they have gone, the copy turns static. Returns what is left."""
    own = set(proposal.nodes(body).values())
    if not replace_edits:
        edits.refuse_loss(filter(edits.has_work, (body, *own)))
    own |= {one for obj in own for one in rig.joint_objects(obj.parent)}
    originals, source, frame = _originals(context, body), body[SOURCE], rig.own_frame(body)
    collections = set(body.users_collection) - {context.scene.collection}
    for obj in originals:
        obj.hide_render = bool(obj.pop(ORIGINAL)["hide_render"])
        obj.hide_set(False)
    context.view_layer.update()
    if originals & set(cabinets.extents(context)):
        heir = main_object(context, originals)
        # What else hangs on the copy goes back with it to where the original stands.
        placed = rig.closed_matrix(heir) @ np.linalg.pinv(rig.closed_matrix(frame))
        for obj in [child for one in (body, *own) for child in one.children if child not in own | {frame}]:
            rig.attach(obj, heir, placed @ rig.anchor_of(obj))
        own.add(body)
    else:
        heir, opened, body.data = body, body.data, source.copy()
        to_body = np.linalg.pinv(rig.closed_matrix(body)) @ rig.closed_matrix(frame)
        finish(body.data)
        body.data.transform(Matrix(to_body.tolist()))
        if np.linalg.det(to_body) < 0:
            body.data.flip_normals()
        for key in (proposal.KEY, SOURCE, BUILT, edits.KEY, rig.FRAME):
            body.pop(key, None)
        bpy.data.batch_remove([opened] * (not opened.users))
    remake.discard(own | ({frame} - {body}), heir)
    unused = [one for one in collections if not one.all_objects and not one.children]
    bpy.data.batch_remove(unused + [source] * (not source.users))
    bpy.data.batch_remove([one for one in bpy.data.materials if shading.PINNED in one and not one.users])
    context.view_layer.update()
    return heir
