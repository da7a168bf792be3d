"""The sidebar's panel for Make Openable, with the list of fronts and their corrections."""

import math

from bpy.types import Context, Object, UILayout

from ..model_runtime.model.kinds import SIDES
from ..model_runtime.model.proposed import SAME_FACING
from ..operators.fronts import KIND_CHOICES
from ..physpart_blender import proposal, rig
from ..physpart_blender.proposal import Front
from ..physpart_blender.units import length_text
from .sidebar import Panel, draw_main_button, draw_report

PER_ROW = 6  # buttons to merge with


def _icon(index: int, front: Front) -> str:
    return f"COLLECTION_COLOR_{proposal.colour_of(index, front) + 1:02}"


def _limit_text(context: Context, part: Object | None) -> str:
    if not rig.moves(part):
        return "Limit"
    joint = rig.joint_of(part)
    amount = f"{math.degrees(joint.limit):.0f}°" if joint.type == "hinge" else length_text(context.scene, joint.limit)
    return f"Limit: {amount}"


def _labelled(layout: UILayout, text: str) -> UILayout:
    split = layout.split(factor=0.22, align=True)
    split.label(text=text)
    return split


def _draw_corrections(layout: UILayout, context: Context, body: Object, index: int) -> None:
    fronts = proposal.load(body).fronts
    part, column = fronts[index].part, layout.box().column(align=True)
    grid = column.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    for name, label, _ in KIND_CHOICES:
        grid.operator("physpart.set_front_kind", text=label, depress=label.lower() == part.kind).kind = name
    column.separator()
    if part.kind != "drawer":
        row = _labelled(column, "Slides" if part.kind == "sliding door" else "Hinge").row(align=True)
        for side, arrow in zip(SIDES, ("LEFT", "RIGHT", "DOWN", "UP"), strict=True):
            button = row.column(align=True).operator(
                "physpart.set_front_side", text="", icon=f"TRIA_{arrow}_BAR", depress=side == part.side
            )
            button.side = side.upper()
    row = _labelled(column, "Split").row(align=True)
    for direction, icon in (("ACROSS", "SPLIT_VERTICAL"), ("UP", "SPLIT_HORIZONTAL")):
        row.column(align=True).operator("physpart.split_front", text="", icon=icon).direction = direction
    alike = [n for n, one in enumerate(fronts) if n != index and one.part.facing @ part.facing > SAME_FACING]
    if alike:
        grid = _labelled(column, "Merge").grid_flow(row_major=True, columns=PER_ROW, even_columns=True, align=True)
        for other in alike:
            grid.operator("physpart.merge_fronts", text=str(other + 1)).other = other
    column.separator()
    column.operator("physpart.set_front_limit", text=_limit_text(context, proposal.nodes(body).get(fronts[index].key)))


class OpenablePanel(Panel):
    bl_idname = "PHYSPART_PT_openable"
    bl_label = "Make Openable"
    bl_order = 0

    def draw(self, context: Context) -> None:
        layout, body = self.layout, proposal.body_of(context.object)
        if body is None:
            if row := draw_main_button(layout, "openable", "physpart.make_openable", "CON_ROTLIMIT"):
                row.operator("physpart.add_front", text="", icon="EYEDROPPER")
            draw_report(layout, context, "openable")
            return
        chosen, column = proposal.chosen_index(context), layout.column(align=True)
        for index, front in enumerate(proposal.load(body).fronts):
            row = column.row(align=True)
            text = f"{index + 1}  {front.part.kind.title()}" + " (stuck)" * bool(front.fault)
            row.operator(
                "physpart.choose_front", text=text, icon=_icon(index, front), depress=index == chosen
            ).index = index
            row.operator("physpart.drop_front", text="", icon="X").index = index
        if chosen is not None:
            _draw_corrections(layout, context, body, chosen)
        if row := draw_main_button(layout, "openable", "physpart.add_front", "EYEDROPPER", height=1):
            row.prop(context.scene.physpart, "show_fronts", text="", icon="OVERLAY")
        draw_report(layout, context, "openable")


CLASSES = (OpenablePanel,)
