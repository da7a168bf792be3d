"""Makes the active part again with one thing changed."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context, Event

from ..model_runtime.model.kinds import CLEARANCE, KINDS
from ..model_runtime.model.request import Request
from ..physpart_blender import recipe, session
from ..physpart_blender.parts import furniture_of
from ..physpart_blender.properties import HINGES, MOUNTS, choices, chosen
from ..physpart_blender.units import metres_per_unit
from .complete import make_parts
from .job import JobOperator, Snapshot, Steps

STYLE_CHOICES = {name: choices(*kind.styles, *kind.faces) for name, kind in KINDS.items()}


def active_recipe(context: Context) -> recipe.Recipe:
    return recipe.load(context.object, metres_per_unit(context.scene))


class Remake(JobOperator):
    def changes(self, request: Request) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not session.current.job and context.mode == "OBJECT" and recipe.has_recipe(context.object)

    def steps(self) -> Steps:
        part, request = bpy.context.object, active_recipe(bpy.context).request
        return make_parts(Snapshot(furniture_of(part), leaving_out=part), replace(request, **self.changes(request)))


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
    hinge: EnumProperty(items=HINGES)

    def changes(self, request: Request) -> dict[str, Any]:
        return {"hinge": chosen(self.hinge)}


class SetMount(Remake):
    """Set the front within its opening, or lay it over the rim"""

    bl_idname = "physpart.set_mount"
    bl_label = "Mount"
    mount: EnumProperty(items=MOUNTS)

    def changes(self, request: Request) -> dict[str, Any]:
        return {"mount": chosen(self.mount), "box": None}


def _styles(self: bpy.types.Operator, context: Context | None) -> list[tuple[str, str, str]]:
    has_part = context is not None and recipe.has_recipe(context.object)
    return STYLE_CHOICES[active_recipe(context).request.kind] if has_part else []


class SetStyle(Remake):
    """Generate the part in another style"""

    bl_idname = "physpart.set_style"
    bl_label = "Style"
    style: EnumProperty(items=_styles)

    def changes(self, request: Request) -> dict[str, Any]:
        return {"style": chosen(self.style)}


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


CLASSES = (NextVariation, SetHinge, SetMount, SetStyle, SetClearance)
