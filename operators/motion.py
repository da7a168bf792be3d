"""Check Motion and Rig Existing Part: the joint and the check, for meshes that the artist made or edited."""

import math

import bpy
import numpy as np
from bpy.props import EnumProperty
from bpy.types import Context, Object

from ..model_runtime.errors import PartError
from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.answers import Contact
from ..model_runtime.model.joint import Joint
from ..physpart_blender import cabinet as cabinets
from ..physpart_blender import rig, session
from ..physpart_blender.parts import all_or_nothing, collection_for, furniture_of
from ..physpart_blender.properties import HINGES, choices, chosen
from ..physpart_blender.units import length_text, scaling
from .job import JobOperator, Snapshot, Steps


def _triangles(part: Object) -> Array:
    """The part with all that it carries."""
    triangles = cabinets.read(bpy.context, cabinets.family(part)).triangles
    if not len(triangles):
        raise PartError(f"{part.name} has no visible faces.")
    return triangles


def _show(part: Object, joint: Joint, contact: Contact | None, unit: float) -> str:
    """Reports a check, and draws the place of a hit. `joint` and `contact` are in metres."""

    def amount_text(amount: float) -> str:
        return (
            f"{math.degrees(amount):.1f}°" if joint.type == "hinge" else length_text(bpy.context.scene, amount / unit)
        )

    if contact is None:
        return f"{part.name} is clear" + (f" for all of its {amount_text(joint.limit)}." if joint.limit else ".")
    label = f"Hits at {amount_text(contact.amount)}" if contact.amount else "Collides when closed"
    session.current.hit, session.current.failed = (label, contact.point / unit), True
    return f"{part.name}: {label.lower()}."


class CheckMotion(JobOperator):
    """Check the part's whole motion against the furniture as both are now, and open it to where it would hit"""

    bl_idname = "physpart.check_motion"
    bl_label = "Check Motion"

    @classmethod
    def poll(cls, context: Context) -> bool:
        part = rig.active_part(context)
        return not session.current.job and part is not None and part.parent.parent is not None

    def steps(self) -> Steps:
        part = rig.active_part(bpy.context)
        snapshot = Snapshot(furniture_of(part), leaving_out=part)
        joint = rig.joint_of(part).moved(scaling(snapshot.unit))
        contact = yield "hit", snapshot.asset, _triangles(part) * snapshot.unit, joint
        part = snapshot.objects()[1]
        if contact and joint.limit:
            rig.set_open(part, contact.amount / joint.limit)
        return _show(part, joint, contact, snapshot.unit)


class RigExistingPart(JobOperator):
    """Give the active object, a door or drawer that you modelled, a joint and a check. Its mesh is not touched"""

    bl_idname = "physpart.rig_existing"
    bl_label = "Rig Existing Part"
    kind: EnumProperty(name="Kind", items=choices("drawer", "door"), options={"SKIP_SAVE"})
    hinge: EnumProperty(name="Hinge", items=HINGES, options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        part = context.object
        return (
            not session.current.job
            and context.mode == "OBJECT"
            and bool(part)
            and not part.library
            and not rig.active_part(context)
        )

    def steps(self) -> Steps:
        part = bpy.context.object
        owner = bpy.context.scene.physpart.cabinet or part.parent
        if owner is None or owner in cabinets.family(part):
            raise PartError("Choose the cabinet, then select the door or drawer as an object of its own.")
        snapshot = Snapshot(owner, leaving_out=part)
        triangles = _triangles(part) * snapshot.unit
        joint, contact = yield "joint", snapshot.asset, triangles, chosen(self.kind), chosen(self.hinge)
        owner, part = snapshot.objects()
        in_world = joint.moved(scaling(1 / snapshot.unit))
        with all_or_nothing():
            # An Empty carries the object, so that its own origin, scale and keys stay as the artist had them.
            carrier = bpy.data.objects.new(f"{part.name} Motion", None)
            carrier.empty_display_size = 0.1 * np.ptp(triangles, axis=(0, 1)).max() / snapshot.unit
            collection_for(bpy.context, part).objects.link(carrier)
            rig.rig(carrier, part.parent or owner, in_world, "drawer" if joint.type == "slide" else "door")
        rig.attach(part, carrier, rig.anchor_of(part))
        bpy.context.view_layer.update()
        return _show(part, joint, contact, snapshot.unit)


CLASSES = (CheckMotion, RigExistingPart)
