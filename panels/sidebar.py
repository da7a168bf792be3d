"""Draws the sidebar."""

import textwrap
import time
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, UILayout

from ..model_runtime.model.kinds import CLEARANCE, KINDS
from ..operators.change import active_recipe
from ..physpart_blender import recipe, rig, session
from ..physpart_blender.following import follow_soon
from ..physpart_blender.thumbnails import AUTO
from ..physpart_blender.units import length_text, metres_per_unit, size_text

MOST_ROWS = 8  # a longer list of slots scrolls


class Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "PhysPart"
    bl_order = 2  # after the three that make things, and the active part's


def draw_running(row: UILayout) -> None:
    state = session.current
    row.label(text=(state.worker.stage or state.job) + "." * int(4 * time.monotonic() % 4), icon="TIME")
    row.operator("physpart.cancel", text="", icon="X")


def draw_main_button(layout: UILayout, panel: str, operator: str, icon: str, height: float = 1.6) -> UILayout | None:
    """Returns the button's row, for more buttons; or nothing, if the panel's job is running in its place."""
    state, row = session.current, layout.row(align=True)
    row.scale_y = height
    if state.job and state.panel == panel:
        draw_running(row)
        return None
    row.operator(operator, icon=icon)
    return row


def draw_report(layout: UILayout, context: Context, panel: str) -> None:
    state = session.current
    if not state.message or state.panel != panel:
        return
    column = layout.box().column(align=True)
    column.alert = state.failed
    letters = int(context.region.width / (context.preferences.system.ui_scale or 1) / 7.5)
    for line in textwrap.wrap(state.message, max(16, letters)):
        column.label(text=line)


def draw_styles(layout: UILayout, owner: bpy.types.bpy_struct, name: str) -> None:
    """The chosen style's picture, which opens the others', beside its name."""
    split = layout.split(factor=0.4, align=True)
    split.template_icon_view(owner, name, show_labels=True, scale=3, scale_popup=4.5)
    column = split.column(align=True)
    column.label(text=" Style")
    column.label(text=f" {getattr(owner, name).replace(AUTO, 'Automatic').title()}")


class SlotList(bpy.types.UIList):
    bl_idname = "PHYSPART_UL_slots"

    def draw_item(
        self, context: Context, layout: UILayout, data: Any, row: Any, icon: int, active: Any, name: str, index: int
    ) -> None:
        box = rig.closed_matrix(context.scene.physpart.cabinet) @ session.current.slots[index].box
        width, height = np.linalg.norm(box[:3, :2], axis=0)
        split = layout.split(factor=0.2, align=True)
        split.prop(row, "use", text=str(index + 1))
        split = split.split(factor=0.42, align=True)
        split.prop(row, "kind", text="")
        split.operator("physpart.use_slot", text=size_text(context.scene, width, height)).index = index

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        """Slots have no names to filter by."""


class CompletePanel(Panel):
    bl_idname = "PHYSPART_PT_complete"
    bl_label = "Complete Part"
    bl_order = 0

    def draw(self, context: Context) -> None:
        layout, settings, state = self.layout, context.scene.physpart, session.current
        follow_soon(context)
        layout.prop(settings, "cabinet")
        layout.row().prop(settings, "kind", expand=True)
        row = layout.row(align=True)
        row.operator("physpart.mark_slot", icon="CHECKMARK" if settings.has_mark else "EYEDROPPER")
        row.operator("physpart.find_slots", icon="VIEWZOOM")
        if settings.has_mark:
            row.operator("physpart.clear_mark", text="", icon="X")
        if state.slots and settings.cabinet:
            manager, rows = context.window_manager, min(len(state.slots), MOST_ROWS)
            layout.template_list(
                SlotList.bl_idname, "", manager, "physpart_slots", manager, "physpart_slot", rows=rows, maxrows=rows
            )
        if row := draw_main_button(layout, "complete", "physpart.complete_part", "MOD_BUILD"):
            beside = row.row(align=True)
            beside.ui_units_x = 2
            beside.operator("physpart.complete_all", text="All")
        draw_report(layout, context, "complete")
        if state.offer == "make_openable":
            layout.operator("physpart.make_openable", icon="CON_ROTLIMIT").at_mark = True
        if state.offer == "cut_cavity":
            layout.operator("physpart.cut_cavity", icon="MOD_BOOLEAN")


class OptionsPanel(Panel):
    bl_idname = "PHYSPART_PT_options"
    bl_parent_id = CompletePanel.bl_idname
    bl_label = "Options"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.physpart
        draw_styles(layout, settings, "style")
        layout.use_property_split, layout.use_property_decorate = True, False
        kind = KINDS[settings.kind.lower()]
        shared = "clearance", "seed", "detail", "match_siblings", "source"
        for name in (*kind.options, *["count"] * (not kind.is_grip), *shared):
            layout.prop(settings, name)
        column = layout.column(align=True)
        for index, side in enumerate(("Width", "Height", "Depth")):
            column.prop(settings, "size", index=index, text=side)


class OpeningPanel(Panel):
    bl_idname = "PHYSPART_PT_opening"
    bl_parent_id = CompletePanel.bl_idname
    bl_label = "From Measurements"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not KINDS[context.scene.physpart.kind.lower()].is_grip

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        for index, side in enumerate(("Width", "Height", "Depth")):
            column.prop(context.scene.physpart, "opening", index=index, text=side)
        self.layout.operator("physpart.from_measurements")


class PartPanel(Panel):
    bl_idname = "PHYSPART_PT_part"
    bl_label = "Part"
    bl_order = 1

    def _draw_changes(self, context: Context) -> None:
        request, _, report, _ = active_recipe(context)
        draw_styles(self.layout, context.window_manager, "physpart_style")
        self.layout.operator("physpart.next_variation", icon="FILE_REFRESH")
        column = self.layout.column(align=True)
        column.operator_context = "INVOKE_DEFAULT"
        if report["hinge"]:
            column.operator_menu_enum("physpart.set_hinge", "hinge", text=f"Hinge: {report['hinge']}")
        if not KINDS[request.kind].is_grip:
            column.operator_menu_enum("physpart.set_mount", "mount", text=f"Mount: {request.mount or 'automatic'}")
            clearance = length_text(context.scene, (request.clearance or CLEARANCE) / metres_per_unit(context.scene))
            column.operator(
                "physpart.set_clearance", text=f"Clearance: {clearance if request.clearance else 'automatic'}"
            )

    def draw(self, context: Context) -> None:
        layout, part = self.layout, rig.active_part(context)
        if part is None:
            layout.operator("physpart.rig_existing", icon="CON_ROTLIMIT")
        else:
            layout.label(text=context.object.name, icon="OBJECT_DATA")
            if rig.moves(part):
                row = layout.row(align=True)
                row.prop(part, f'["{rig.OPEN}"]', text="Open", slider=True)
                row.operator("physpart.preview", text="", icon="PLAY")
            if recipe.has_recipe(context.object):
                self._draw_changes(context)
            row = layout.row(align=True)
            row.operator("physpart.check_motion")
            row.operator("physpart.export_stl")
        row = layout.row(align=True)
        row.operator("physpart.remove_rig")
        row.operator("physpart.mark_asset")
        row = layout.row(align=True)
        row.operator("physpart.open_all").amount = 1
        row.operator("physpart.open_all", text="Close All").amount = 0
        row.operator("physpart.key_motion", text="", icon="KEY_HLT")
        if session.current.job and session.current.panel == "part":
            draw_running(layout.row(align=True))
        draw_report(layout, context, "part")


CLASSES = (SlotList, CompletePanel, OptionsPanel, OpeningPanel, PartPanel)
