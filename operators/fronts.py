"""Corrects one front of an openable copy, and builds again whatever that changes."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Event

from ..model_runtime.errors import PartError
from ..model_runtime.model.kinds import SIDES
from ..model_runtime.model.proposed import OPENING_KINDS, ProposedPart
from ..physpart_blender import proposal, rig, session
from ..physpart_blender.overlay import redraw
from ..physpart_blender.properties import choices
from ..physpart_blender.proposal import Front, new_front
from .change import Replacing
from .job import Steps
from .openable import Furniture, choose, report_on

KIND_CHOICES = [(kind.upper().replace(" ", "_"), kind.title(), "") for kind in OPENING_KINDS]
CHOSEN = -1


def _number() -> IntProperty:
    return IntProperty(
        description="The front's place in the list, from 0. By default, that of the active part",
        default=CHOSEN,
        min=CHOSEN,
        options={"SKIP_SAVE", "HIDDEN"},
    )


def _index(context: Context, index: int) -> int:
    found = proposal.chosen_index(context) if index == CHOSEN else index
    if found is None or found >= len(proposal.load(proposal.body_of(context.object)).fronts):
        raise PartError("Choose a drawer, door or lid in the list first.")
    return found


class ChooseFront(bpy.types.Operator):
    """Select this front, to correct it"""

    bl_idname = "physpart.choose_front"
    bl_label = "Choose Front"
    bl_options = {"UNDO", "INTERNAL"}
    index: IntProperty(min=0)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT" and proposal.body_of(context.object) is not None

    def execute(self, context: Context) -> set[str]:
        body = proposal.body_of(context.object)
        for front in proposal.load(body).fronts[self.index : self.index + 1]:
            choose(context, body, front.key)
        redraw()
        return {"FINISHED"}


class Correction(Replacing):
    bl_options = {"REGISTER", "UNDO"}
    panel = "openable"
    index: _number()

    def corrected(self, fronts: list[Front], index: int, furniture: Furniture) -> None:
        """Changes the list in place."""
        fronts[index] = replace(fronts[index], part=self.changed(fronts[index].part))

    def changed(self, part: ProposedPart) -> ProposedPart:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        body = proposal.body_of(context.object)
        return not session.current.job and context.mode == "OBJECT" and body is not None and not body.library

    def steps(self) -> Steps:
        index = _index(bpy.context, self.index)
        furniture = Furniture.of_copy(bpy.context, proposal.body_of(bpy.context.object))
        fronts = list(furniture.fronts)
        key = fronts[index].key
        self.corrected(fronts, index, furniture)
        yield from furniture.build(fronts)
        furniture.require_unchanged()
        choose(bpy.context, furniture.put(self.replace_edits), key)
        return report_on([furniture])


class SetFrontKind(Correction):
    """Make this front open in another way"""

    bl_idname = "physpart.set_front_kind"
    bl_label = "Change Kind"
    kind: EnumProperty(name="Kind", items=KIND_CHOICES)

    def changed(self, part: ProposedPart) -> ProposedPart:
        return replace(part, kind=self.kind.lower().replace("_", " "), limit=None)


class SetFrontSide(Correction):
    """Hinge this front on another edge, or slide it another way"""

    bl_idname = "physpart.set_front_side"
    bl_label = "Change Side"
    side: EnumProperty(name="Side", items=choices(*SIDES, automatic=False))

    def changed(self, part: ProposedPart) -> ProposedPart:
        return replace(part, side=self.side.lower(), limit=None)


class SetFrontLimit(Correction):
    """Set how far this front opens. It still stops before it would hit anything"""

    bl_idname = "physpart.set_front_limit"
    bl_label = "Change Limit"
    angle: FloatProperty(name="Angle", subtype="ANGLE", min=0, max=np.pi, description="0 is automatic")
    distance: FloatProperty(name="Distance", subtype="DISTANCE", min=0, description="0 is automatic")
    turns: BoolProperty(options={"HIDDEN"})

    def corrected(self, fronts: list[Front], index: int, furniture: Furniture) -> None:
        part = fronts[index].part
        self.turns = part.joint.type == "hinge"
        limit = self.angle if self.turns else self.distance * float(np.linalg.norm(furniture.to_own[:3, 0]))
        fronts[index] = replace(fronts[index], part=replace(part, limit=limit or None))

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "angle" if self.turns else "distance")

    def invoke(self, context: Context, event: Event) -> set[str]:
        index = proposal.chosen_index(context) if self.index == CHOSEN else None
        if index is None or any(self.properties.is_property_set(name, ghost=False) for name in ("angle", "distance")):
            return super().invoke(context, event)
        body = proposal.body_of(context.object)
        front = proposal.load(body).fronts[index]
        part = proposal.nodes(body).get(front.key)
        joint = rig.joint_of(part) if part else front.part.joint.moved(proposal.to_world(body))
        self.turns, self._asking = joint.type == "hinge", True
        setattr(self, "angle" if self.turns else "distance", joint.limit)
        return context.window_manager.invoke_props_dialog(self)


class SplitFront(Correction):
    """Make two fronts of this one"""

    bl_idname = "physpart.split_front"
    bl_label = "Split Front"
    direction: EnumProperty(name="Into", items=[("ACROSS", "Left and Right", ""), ("UP", "Upper and Lower", "")])
    share: FloatProperty(
        name="At", subtype="FACTOR", default=0.5, min=0.05, max=0.95, description="From the left, or from the bottom"
    )

    def corrected(self, fronts: list[Front], index: int, furniture: Furniture) -> None:
        first, second = fronts[index].part.split(furniture.source.body.mesh, int(self.direction == "UP"), self.share)
        fronts[index : index + 1] = replace(fronts[index], part=first), new_front(second)


class MergeFronts(Correction):
    """Make one front of these two, which moves as the chosen one does"""

    bl_idname = "physpart.merge_fronts"
    bl_label = "Merge Fronts"
    other: IntProperty(min=0, description="The other's place in the list, from 0", options={"HIDDEN"})

    def corrected(self, fronts: list[Front], index: int, furniture: Furniture) -> None:
        if self.other == index or self.other >= len(fronts):
            raise PartError("Choose another front to merge this one with.")
        fronts[index] = replace(fronts[index], part=fronts[index].part.merged(fronts[self.other].part))
        del fronts[self.other]


class DropFront(Correction):
    """Leave this front closed, as a piece of the body"""

    bl_idname = "physpart.drop_front"
    bl_label = "Drop Front"

    def corrected(self, fronts: list[Front], index: int, furniture: Furniture) -> None:
        del fronts[index]


CLASSES = (ChooseFront, SetFrontKind, SetFrontSide, SetFrontLimit, SplitFront, MergeFronts, DropFront)
