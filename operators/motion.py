"""Check Motion and Rig Existing Part: the joint and the check, for meshes that the artist made or edited."""

import math

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Object

from ..model_runtime.errors import PartError
from ..model_runtime.model.answers import Contact, Rigged, counted
from ..model_runtime.model.joint import Joint
from ..model_runtime.model.mesh import Mesh
from ..physpart_blender import cabinet as cabinets
from ..physpart_blender import opened, proposal, rig, session
from ..physpart_blender.existing import add_rig, remove_rig
from ..physpart_blender.parts import furniture_of, select_only
from ..physpart_blender.properties import HINGES, choices, chosen
from ..physpart_blender.selection import furniture_around
from ..physpart_blender.units import length_text, scaling
from .change import Replacing
from .fronts import KIND_CHOICES
from .job import JobOperator, Snapshot, Steps
from .openable import Furniture, report_on


def _mesh(part: Object) -> Mesh:
    """The part with all that it carries, in metres."""
    mesh = cabinets.read(bpy.context, cabinets.family(part)).asset.mesh
    if not len(mesh.sizes):
        raise PartError(f"{part.name} has no visible faces.")
    return mesh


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
    panel = "part"

    @classmethod
    def poll(cls, context: Context) -> bool:
        part = rig.active_part(context)
        return not session.current.job and part is not None and part.parent.parent is not None

    def steps(self) -> Steps:
        part = rig.active_part(bpy.context)
        snapshot = Snapshot(furniture_of(part), leaving_out=part)
        joint = rig.joint_of(part).moved(scaling(snapshot.unit))
        contact = yield "hit", snapshot.asset, _mesh(part).triangles, joint
        part = snapshot.objects()[1]
        if contact and joint.limit:
            rig.set_open(part, contact.amount / joint.limit)
        return _show(part, joint, contact, snapshot.unit)


class RigExistingPart(JobOperator):
    """Make the active object open: a door or drawer that you modelled, with its handles. Its mesh is not touched"""

    bl_idname = "physpart.rig_existing"
    bl_label = "Rig Existing Part"
    bl_options = {"REGISTER", "UNDO"}
    panel = "part"
    kind: EnumProperty(name="Kind", items=[*choices(), *KIND_CHOICES], options={"SKIP_SAVE"})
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
        owners = bpy.context.scene.physpart.cabinet, part.parent, furniture_around(bpy.context, part)
        owner = next((one for one in owners if one and one not in cabinets.family(part)), None)
        if owner is None:
            raise PartError("Select a door or drawer that is an object of its own, or else press Make Openable.")
        snapshot = Snapshot(owner, leaving_out=part)
        body = snapshot.asset.body.mesh
        sources = snapshot.cabinet.owners[(body.sizes - 2).cumsum() - 1]
        kind = chosen(self.kind.replace("_", " "))
        rigged: Rigged = yield "rig", snapshot.asset, sources, _mesh(part), kind, chosen(self.hinge)
        owner, part = snapshot.objects()
        bpy.context.scene.physpart.cabinet = add_rig(bpy.context, part, owner, rigged, snapshot.unit)
        hollowed = " The carcass was in its way, so it is hidden and a hollowed copy is shown." * bool(len(rigged.cut))
        return _show(part, rigged.joint, rigged.contact, snapshot.unit) + hollowed


class RemoveRig(Replacing):
    """Take the joint off the active part, or all off the furniture. An openable copy gives way to its original"""

    bl_idname = "physpart.remove_rig"
    bl_label = "Remove Rig"
    panel = "part"

    @staticmethod
    def _parts(obj: Object) -> list[Object]:
        """Those that are carried come first."""
        family = cabinets.family(rig.carrier_of(obj) or obj)
        return sorted(filter(rig.is_part, family), key=lambda part: len(part.children_recursive))

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        if session.current.job or context.mode != "OBJECT" or obj is None or obj.library:
            return False
        return bool(rig.carrier_of(obj) or proposal.KEY in obj or any(map(rig.is_part, obj.children_recursive)))

    def steps(self) -> Steps:
        context, obj = bpy.context, bpy.context.object
        if proposal.KEY in obj:
            context.scene.physpart.cabinet = left = opened.restore(context, obj, self.replace_edits)
            select_only(context, left)
            return f"{left.name} is static again."
        part, body = rig.carrier_of(obj), proposal.body_of(obj)
        key = next((key for key, one in proposal.nodes(body).items() if one == part), "") if body else ""
        if key:
            furniture = Furniture.of_copy(context, body)
            yield from furniture.build([one for one in furniture.fronts if one.key != key.partition(".")[0]])
            furniture.require_unchanged()
            select_only(bpy.context, furniture.put(self.replace_edits))
            return report_on([furniture])
        parts, is_removed = self._parts(obj), obj == part and obj.type == "EMPTY"
        for one in parts:
            left = remove_rig(one)
        if is_removed and left:
            select_only(context, left[0])
        return f"Removed {counted(['joint'] * len(parts))}."


CLASSES = (CheckMotion, RigExistingPart, RemoveRig)
