"""Makes the active part again with one thing changed."""

import json
import textwrap
from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event

from ..model_runtime.errors import PartError
from ..model_runtime.model.kinds import CLEARANCE
from ..model_runtime.model.request import Request
from ..physpart_blender import edits, recipe, session
from ..physpart_blender.parts import furniture_of
from ..physpart_blender.properties import HINGES, MOUNTS, chosen
from ..physpart_blender.source import source_of
from ..physpart_blender.thumbnails import place_of, style_choices
from ..physpart_blender.units import metres_per_unit
from .complete import make_parts
from .job import JobOperator, Snapshot, Steps

DIALOG_LETTERS = 48


def active_recipe(context: Context) -> recipe.Recipe:
    return recipe.load(context.object, metres_per_unit(context.scene))


class ConfirmReplace(bpy.types.Operator):
    """Make the part again although that loses your changes to it"""

    bl_idname = "physpart.confirm_replace"
    bl_label = "Replace Your Changes?"
    bl_options = {"INTERNAL"}
    loss: StringProperty()
    operator: StringProperty()
    settings: StringProperty(description="The operator's, as JSON")

    def invoke(self, context: Context, event: Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Replace")

    def draw(self, context: Context) -> None:
        for line in textwrap.wrap(self.loss, DIALOG_LETTERS):
            self.layout.label(text=line)

    def execute(self, context: Context) -> set[str]:
        again = getattr(bpy.ops.physpart, self.operator)
        again("INVOKE_DEFAULT", True, **json.loads(self.settings) | {"replace_edits": True})
        return {"FINISHED"}


class Replacing(JobOperator):
    """Where the job would lose the artist's work, the sidebar asks and a script is refused."""

    replace_edits: BoolProperty(description="Go on even if changes to a mesh are lost", options={"SKIP_SAVE", "HIDDEN"})
    _can_ask = False

    def start(self, context: Context) -> bool:
        self._can_ask = True
        return super().start(context)

    def _fail(self, error: PartError) -> set[str]:
        if not isinstance(error, edits.EditsError):
            return super()._fail(error)
        if not self._can_ask:
            return super()._fail(PartError(f"{error} Pass replace_edits=True to replace them."))
        settings = json.dumps({name: getattr(self, name) for name in self.properties.keys()})  # noqa: SIM118
        operator = self.bl_idname.rpartition("_OT_")[2]
        bpy.ops.physpart.confirm_replace("INVOKE_DEFAULT", loss=str(error), operator=operator, settings=settings)
        return {"CANCELLED"}


class Remake(Replacing):
    bl_options = {"REGISTER", "UNDO"}
    panel = "part"

    def changes(self, request: Request) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not session.current.job and context.mode == "OBJECT" and recipe.has_recipe(context.object)

    def steps(self) -> Steps:
        part, request = bpy.context.object, active_recipe(bpy.context).request
        if not self.replace_edits and edits.is_reshaped(part):
            edits.refuse_loss([part])
        request = replace(request, **self.changes(request))
        return make_parts(Snapshot(furniture_of(part), leaving_out=part), request, source=source_of(part, request))


class NextVariation(Remake):
    """Replace the part with a different one for the same place"""

    bl_idname = "physpart.next_variation"
    bl_label = "Next Variation"

    def changes(self, request: Request) -> dict[str, Any]:
        report = active_recipe(bpy.context).report
        was_copy = report["made"] == "sibling"
        return {"seed": request.seed + (not was_copy), "style": None, "match_siblings": False}


class SetHinge(Remake):
    """Hang the door from another side"""

    bl_idname = "physpart.set_hinge"
    bl_label = "Hinge"
    hinge: EnumProperty(name="Hinge", items=HINGES)

    def changes(self, request: Request) -> dict[str, Any]:
        return {"hinge": chosen(self.hinge)}


class SetMount(Remake):
    """Set the front within its opening, or lay it over the rim"""

    bl_idname = "physpart.set_mount"
    bl_label = "Mount"
    mount: EnumProperty(name="Mount", items=MOUNTS)

    def changes(self, request: Request) -> dict[str, Any]:
        return {"mount": chosen(self.mount), "box": None}


def _styles(self: bpy.types.bpy_struct, context: Context | None) -> list[Any]:
    has_part = context is not None and recipe.has_recipe(context.object)
    return style_choices(active_recipe(context).request.kind) if has_part else []


class SetStyle(Remake):
    """Generate the part in another style"""

    bl_idname = "physpart.set_style"
    bl_label = "Style"
    style: EnumProperty(name="Style", items=_styles)

    def changes(self, request: Request) -> dict[str, Any]:
        return {"style": chosen(self.style)}


def _style_now(manager: bpy.types.WindowManager) -> int:
    made = active_recipe(bpy.context) if recipe.has_recipe(bpy.context.object) else None
    return place_of(made.request.kind, made.request.style or made.report["style"]) if made else 0


def _restyle(manager: bpy.types.WindowManager, place: int) -> None:
    """Thumbnails can only set a property. The operator starts once their pop-up has closed."""
    style, where = _styles(manager, bpy.context)[place][0], {"window": bpy.context.window, "area": bpy.context.area}

    def start() -> None:
        with bpy.context.temp_override(**where), suppress(RuntimeError):  # the sidebar shows what went wrong
            bpy.ops.physpart.set_style("INVOKE_DEFAULT", True, style=style)

    bpy.app.timers.register(start)


PART_STYLE = EnumProperty(name="Style", description="The active part's", items=_styles, get=_style_now, set=_restyle)


class SetClearance(Remake):
    """Change the gap on each side of the part"""

    bl_idname = "physpart.set_clearance"
    bl_label = "Clearance"
    clearance: FloatProperty(name="Clearance", subtype="DISTANCE", min=1e-5, precision=4, step=0.01)

    def changes(self, request: Request) -> dict[str, Any]:
        return {"clearance": self.clearance * metres_per_unit(bpy.context.scene)}

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.properties.is_property_set("clearance", ghost=False):
            return super().invoke(context, event)
        self.clearance = (active_recipe(context).request.clearance or CLEARANCE) / metres_per_unit(context.scene)
        self._asking = True
        return context.window_manager.invoke_props_dialog(self)


CLASSES = (ConfirmReplace, NextVariation, SetHinge, SetMount, SetStyle, SetClearance)
