"""The rig: parent, then a joint Empty, then the part, which its `open` property drives along or about local Z.

It needs no add-on and no scripts, and is exact under a scaled or mirrored parent.
"""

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
LIMIT = "PhysPart Limit"
CHANNELS = {"slide": "location", "hinge": "rotation_euler"}


def is_part(obj: Object | None) -> bool:
    return bool(obj and obj.parent and JOINT in obj.parent)


def carrier_of(obj: Object) -> Object:
    """The rigged object that this one is, or is carried by; None if there is none."""
    while obj and not is_part(obj):
        obj = obj.parent
    return obj


def active_part(context: bpy.types.Context) -> Object:
    return carrier_of(context.object)


def moves(obj: Object | None) -> bool:
    return obj is not None and is_part(obj) and OPEN in obj and LIMIT in obj.constraints


def closed_matrix(obj: Object) -> Array:
    """The object's world matrix with every part that carries it closed."""
    if obj.parent is None:
        return np.array(obj.matrix_world)
    if moves(obj):
        location, rotation = obj.location.copy(), obj.rotation_euler.copy()
        (location if obj.parent[JOINT] == "slide" else rotation).z = 0
        return closed_matrix(obj.parent) @ np.array(
            obj.matrix_parent_inverse @ Matrix.LocRotScale(location, rotation, obj.scale)
        )
    return closing(obj.parent) @ np.array(obj.matrix_world)


def closing(obj: Object) -> Array:
    """What takes the world near this object from how it stands to how it is when closed."""
    if moves(obj):
        return closed_matrix(obj) @ np.linalg.pinv(np.array(obj.matrix_world))
    return closing(obj.parent) if obj.parent else np.eye(4)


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


def joint_frame(joint: Joint) -> Array:
    frame = np.array(Vector(joint.axis).to_track_quat("Z", "Y").to_matrix().to_4x4())
    frame[:3, 3] = joint.origin
    return frame


def set_open(part: Object, amount: float) -> None:
    part[OPEN] = float(amount)
    part.update_tag()


def hang(obj: Object, parent: Object, world: Array) -> None:
    """Parents an object so that it stands at `world`, unsheared, when everything is closed."""
    obj.parent = parent
    obj.matrix_parent_inverse = Matrix(np.linalg.inv(closed_matrix(parent)).tolist())
    obj.matrix_basis = Matrix(world.tolist())


def set_limit(part: Object, limit: float) -> None:
    part.constraints[LIMIT].max_z = limit
    if curve := part.animation_data.drivers.find(CHANNELS[part.parent[JOINT]], index=2):
        curve.driver.expression = f"clamp(amount) * {limit:.9f}"


def _drive(part: Object, joint: Joint) -> None:
    for channel in CHANNELS.values():
        part.driver_remove(channel)
    if LIMIT in part.constraints:
        part.constraints.remove(part.constraints[LIMIT])
    part.rotation_mode, part.matrix_basis = "XYZ", Matrix()
    part.lock_location = part.lock_rotation = part.lock_scale = (True,) * 3
    if joint.type == "fixed":
        part.pop(OPEN, None)
        return
    part[OPEN] = float(part.get(OPEN, 0.0))
    part.id_properties_ui(OPEN).update(min=0.0, max=1.0, subtype="FACTOR", description="0 is closed, 1 is fully open")
    limit = part.constraints.new("LIMIT_LOCATION" if joint.type == "slide" else "LIMIT_ROTATION")
    limit.name, limit.owner_space = LIMIT, "LOCAL"
    if joint.type == "slide":
        limit.use_min_z = limit.use_max_z = True
    else:
        limit.use_limit_z = True
    curve = part.driver_add(CHANNELS[joint.type], 2)
    curve.keyframe_points.clear()
    variable = curve.driver.variables.new()
    variable.name, variable.targets[0].id, variable.targets[0].data_path = "amount", part, f'["{OPEN}"]'
    set_limit(part, joint.limit)


def rig(part: Object, parent: Object, joint: Joint, kind: str) -> None:
    """Gives a part a joint, or a new one. Its local frame becomes `joint_frame(joint)`."""
    empty = part.parent if is_part(part) and len(part.parent.children) == 1 else None
    if empty is None:
        empty = bpy.data.objects.new(f"{part.name} Joint", None)
        part.users_collection[0].objects.link(empty)
    empty[JOINT], empty[KIND] = joint.type, kind
    empty.empty_display_type, empty.empty_display_size = "SINGLE_ARROW", 0.1 * max(part.dimensions)
    hang(empty, parent, joint_frame(joint))
    part.parent, part.matrix_parent_inverse = empty, Matrix()
    _drive(part, joint)
    bpy.context.view_layer.update()
