"""The rig: parent, then a joint, then the part, which its `open` property moves along or about local Z.

It needs no add-on and no scripts. Three things keep it exact whatever is done to the parent:

- Apply Transform empties an Empty's transform and bakes its children's into their meshes, but passes over a Volume.
  So a joint is a Volume with nothing in it.
- A constraint moves the part, so an open part has no transform of its own to apply.
- A hinge refuses its parent's scale. A second Volume, the frame, takes it and hands it to the part, which is
  therefore stretched first and turned afterwards.

A mesh that is shared, or whose material reads its coordinates, cannot be in its joint's frame. One more Volume, the
offset, places it.
"""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.joint import Joint

OPEN = "open"
JOINT = "physpart_joint"
KIND = "physpart_kind"
JOINT_NAME = "physpart_joint_name"
FRAME = "physpart_frame"
OFFSET = "physpart_offset"
LIMIT, STRETCH, FOLLOW, PLACE = "PhysPart Limit", "PhysPart Stretch", "PhysPart Follow", "PhysPart Place"
LEAST = f'constraints["{LIMIT}"].min_z'  # what `open` drives
CHANNELS = {"slide": "location", "hinge": "rotation_euler"}  # what it drove in 0.2.0


def is_part(obj: Object | None) -> bool:
    return bool(obj and obj.parent and JOINT in obj.parent and OFFSET not in obj)


def carrier_of(obj: Object) -> Object:
    """The rigged object that this one is, or is carried by; None if there is none."""
    while obj and not is_part(obj):
        obj = obj.parent
    return obj


def active_part(context: bpy.types.Context) -> Object:
    return carrier_of(context.object)


def moves(obj: Object | None) -> bool:
    return obj is not None and is_part(obj) and OPEN in obj and LIMIT in obj.constraints


def joint_objects(pivot: Object) -> list[Object]:
    """A joint's object and, for a hinge, its frame."""
    return [pivot, frame] if (frame := pivot.get(FRAME)) else [pivot]


def own_frame(body: Object) -> Object:
    """The frame that a described object was made in; the object itself if it has none, or only its original's."""
    frame = body.get(FRAME)
    return frame if frame and frame.parent == body else body


def offset_of(part: Object) -> Object:
    """The object that places the part's mesh on its joint; None if the mesh is in the joint's frame."""
    return getattr(part.constraints.get(PLACE), "target", None)


def _is_alone(part: Object) -> bool:
    """Whether it has a joint to itself, as a duplicate of only the part has not."""
    return is_part(part) and sum(map(is_part, part.parent.children)) == 1


def _own_closed(part: Object) -> Matrix:
    """A moving part's world matrix with its own joint closed, and the others as they are."""
    pivot, location, rotation = part.parent, part.location.copy(), part.rotation_euler.copy()
    (location if pivot[JOINT] == "slide" else rotation).z = 0
    matrix = pivot.matrix_world @ part.matrix_parent_inverse @ Matrix.LocRotScale(location, rotation, part.scale)
    frame = pivot.get(FRAME)
    matrix = matrix @ pivot.matrix_world.inverted_safe() @ frame.matrix_world if frame else matrix
    return matrix @ offset.matrix_local if (offset := offset_of(part)) else matrix


def closing(obj: Object) -> Array:
    """What takes the world near this object from how it stands to how it is when closed."""
    matrix = np.eye(4)
    while obj:
        if moves(obj) and (closed := _own_closed(obj)) != obj.matrix_world:
            matrix = np.array(closed) @ np.linalg.pinv(np.array(obj.matrix_world)) @ matrix
        obj = obj.parent
    return matrix


def closed_matrix(obj: Object) -> Array:
    """The object's world matrix with every part that carries it closed."""
    if moves(obj):
        return closing(obj.parent) @ np.array(_own_closed(obj))
    return closing(obj) @ np.array(obj.matrix_world)


def closed_frame(part: Object) -> Array:
    """The frame of the part's joint in the closed world, stretched as the furniture has been."""
    return closed_matrix(joint_objects(part.parent)[-1])


def limit_of(part: Object) -> float:
    return part.constraints[LIMIT].max_z if moves(part) else 0.0


def joint_of(part: Object) -> Joint:
    """The part's joint in the closed world, wherever its parent has been moved since."""
    frame, kind = closed_matrix(part.parent), part.parent[JOINT]
    scale = float(np.linalg.norm(frame[:3, 2]))
    handedness = np.sign(np.linalg.det(frame)) if kind == "hinge" else 1
    return Joint(
        kind, frame[:3, 3], handedness * frame[:3, 2] / scale, limit_of(part) * (scale if kind == "slide" else 1)
    )


def limit_for(part: Object, joint: Joint) -> float:
    """The limit of a joint in the closed world, as `set_limit` takes it."""
    return joint.limit / (float(np.linalg.norm(closed_matrix(part.parent)[:3, 2])) if joint.type == "slide" else 1)


def joint_frame(joint: Joint) -> Array:
    frame = np.array(Vector(joint.axis).to_track_quat("Z", "Y").to_matrix().to_4x4())
    frame[:3, 3] = joint.origin
    return frame


def set_open(part: Object, amount: float) -> None:
    part[OPEN] = float(amount)
    part.update_tag()


def anchor_of(obj: Object) -> Array:
    """What takes the object's own transform to the closed world."""
    if obj.parent and obj.parent_type == "OBJECT":
        return closed_matrix(obj.parent) @ np.array(obj.matrix_parent_inverse)
    return closed_matrix(obj) @ np.linalg.pinv(np.array(obj.matrix_basis))


def attach(obj: Object, parent: Object, anchor: Array) -> None:
    """Parents an object so that `anchor_of` gives `anchor`. Its own transform, and any keys on it, are not touched."""
    obj.parent, obj.parent_type = parent, "OBJECT"
    if parent:
        obj.matrix_parent_inverse = Matrix((np.linalg.inv(closed_matrix(parent)) @ anchor).tolist())
    else:  # with no parent there is only its own transform to hold it
        obj.matrix_basis = Matrix(anchor.tolist()) @ obj.matrix_basis


def hang(obj: Object, parent: Object, world: Array) -> None:
    """Parents an object so that it stands at `world`, unsheared, when everything is closed."""
    attach(obj, parent, np.eye(4))
    obj.matrix_basis = Matrix(world.tolist())


def driver_of(part: Object) -> bpy.types.FCurve:
    """The one by which `open` moves the part; None if the artist has removed it."""
    drivers = part.animation_data and part.animation_data.drivers
    return (drivers.find(LEAST) or drivers.find(CHANNELS[part.parent[JOINT]], index=2)) if drivers else None


def set_limit(part: Object, limit: float) -> None:
    part.constraints[LIMIT].max_z = limit
    if curve := driver_of(part):
        curve.driver.expression = f"clamp(amount) * {limit:.9f}"


def _constrain(obj: Object, kind: str, name: str, **settings: Any) -> None:
    """Replaces the constraint of that name, and puts it ahead of the artist's own."""
    _release(obj, name)
    constraint = obj.constraints.new(kind)
    for key, value in (settings | {"name": name}).items():
        setattr(constraint, key, value)
    obj.constraints.move(len(obj.constraints) - 1, 0)


def _release(obj: Object, name: str) -> None:
    if name in obj.constraints:
        obj.constraints.remove(obj.constraints[name])


def new_marker(name: str, beside: Object) -> Object:
    """An object that draws nothing and that Apply Transform passes over, in the other's collections."""
    marker = bpy.data.objects.new(name, bpy.data.volumes.new(name))
    for collection in beside.users_collection:
        collection.objects.link(marker)
    return marker


def give_frame(body: Object) -> None:
    """Keeps the frame that the object was made in, which Apply Transform would take from the body."""
    body[FRAME] = new_marker(f"{body.name} Frame", body)
    body[FRAME].parent = body


def keep_rigid(part: Object) -> None:
    """Gives a hinge its frame, where the joint now stands."""
    pivot = part.parent
    frame = pivot.get(FRAME)
    if not frame or getattr(frame.constraints.get(FOLLOW), "target", None) != pivot:  # a duplicate's may be shared
        frame = pivot[FRAME] = new_marker(f"{part.name} Frame", pivot)
    frame.parent, frame.parent_type, frame.parent_bone = pivot.parent, pivot.parent_type, pivot.parent_bone
    frame.matrix_parent_inverse, frame.matrix_basis = pivot.matrix_parent_inverse, pivot.matrix_basis
    _constrain(frame, "COPY_LOCATION", FOLLOW, target=pivot)
    unscaled = {f"{use}{end}_{axis}": 1 for use in ("", "use_") for end in ("min", "max") for axis in "xyz"}
    _constrain(pivot, "LIMIT_SCALE", "PhysPart No Scale", **unscaled)
    _constrain(pivot, "LIMIT_ROTATION", "PhysPart No Shear")
    spaces = {"target_space": "CUSTOM", "space_object": pivot}
    _constrain(part, "COPY_TRANSFORMS", STRETCH, target=frame, mix_mode="AFTER_FULL", **spaces)
    if moves(part) and pivot[JOINT] == "hinge":
        part.constraints.move(part.constraints.find(LIMIT), 0)
        part.constraints[LIMIT].use_legacy_behavior = True  # or a dial would take the shorter way round, to its far end


def place_mesh(part: Object, matrix: Array) -> None:
    """Moves the part's mesh by `matrix`, in its own frame, while its own transform stays empty."""
    if offset := offset_of(part):
        offset.matrix_parent_inverse = offset.matrix_parent_inverse @ Matrix(matrix.tolist())
        bpy.context.view_layer.update()
        return
    offset = new_marker(f"{part.name} Offset", part)
    offset[OFFSET], offset.parent, offset.matrix_parent_inverse = True, part.parent, Matrix(matrix.tolist())
    spaces = {"target_space": "CUSTOM", "space_object": part.parent}
    _constrain(part, "COPY_TRANSFORMS", PLACE, target=offset, mix_mode="AFTER_FULL", **spaces)
    part.constraints.move(0, sum(name in part.constraints for name in (LIMIT, STRETCH)))
    bpy.context.view_layer.update()


def _drive(part: Object, limit: float) -> None:
    """Has `open` raise the lower end of the part's Limit constraint, which pushes the part along."""
    part[OPEN] = float(part.get(OPEN, 0.0))
    part.id_properties_ui(OPEN).update(min=0.0, max=1.0, subtype="FACTOR", description="0 is closed, 1 is fully open")
    if part.parent[JOINT] == "slide":
        _constrain(part, "LIMIT_LOCATION", LIMIT, owner_space="LOCAL", use_min_z=True, use_max_z=True)
    else:
        _constrain(part, "LIMIT_ROTATION", LIMIT, owner_space="LOCAL", use_limit_z=True)
    curve = part.driver_add(LEAST)
    curve.keyframe_points.clear()
    variable = curve.driver.variables.new()
    variable.name, variable.targets[0].id, variable.targets[0].data_path = "amount", part, f'["{OPEN}"]'
    set_limit(part, limit)


def _twist(frame: Array, parent: Object) -> Array:
    """The least turn about Z that lines the frame up with the parent's axes, so that their scale does not shear it."""
    x, y, _ = np.linalg.inv(frame[:3, :3]) @ np.array(parent.matrix_world.to_3x3().normalized())
    axis = np.hypot(x, y).argmax()
    angle = (np.arctan2(y[axis], x[axis]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    return np.array(Matrix.Rotation(angle, 4, "Z"))


def _stop_driving(part: Object) -> None:
    if moves(part) and (curve := driver_of(part)):
        part.animation_data.drivers.remove(curve)
    if (offset := offset_of(part)) and _is_alone(part) and offset.parent == part.parent:
        bpy.data.batch_remove([offset, offset.data])
    for name in (LIMIT, STRETCH, PLACE):
        _release(part, name)


def unrig(part: Object) -> None:
    """Takes off what `rig` put on the part itself."""
    _stop_driving(part)
    part.pop(OPEN, None)
    part.lock_location = part.lock_rotation = part.lock_scale = (False,) * 3


def rig(part: Object, parent: Object, joint: Joint, kind: str) -> None:
    """Gives a part a joint, or a new one. Its mesh is expected in `joint_frame(joint)`, and is turned with its axes."""
    _stop_driving(part)
    pivot = part.parent if _is_alone(part) else new_marker(f"{part.name} Joint", part)
    pivot[JOINT], pivot[KIND] = joint.type, kind
    frame = joint_frame(joint)
    twist = _twist(frame, parent)
    if part.data:
        part.data.transform(Matrix(twist.T.tolist()), shape_keys=True)
    hang(pivot, parent, frame @ twist)
    part.parent, part.matrix_parent_inverse = pivot, Matrix()
    part.rotation_mode, part.matrix_basis = "XYZ", Matrix()
    part.lock_location = part.lock_rotation = part.lock_scale = (True,) * 3
    if joint.type == "fixed":
        part.pop(OPEN, None)
    else:
        _drive(part, joint.limit)
    if joint.type == "hinge" or pivot.get(FRAME):
        keep_rigid(part)
    bpy.context.view_layer.update()
