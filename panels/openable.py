"""The sidebar's panel for Make Openable, with the list of fronts and their corrections."""

import math

import numpy as np
from bpy.types import Context, Object, UILayout

from ..model_runtime.geometry.boxes import bounds, shared
from ..model_runtime.geometry.transforms import transform
from ..model_runtime.model.kinds import SIDES
from ..model_runtime.model.proposed import SAME_FACING, ProposedPart
from ..operators.fronts import KIND_CHOICES
from ..physpart_blender import proposal, rig
from ..physpart_blender.proposal import Front
from ..physpart_blender.units import length_text
from .sidebar import Panel, draw_main_button, draw_report

PER_ROW = 4  # buttons to merge with
WIDEST_RAIL = 0.1  # metres between two fronts that could be one


def _icon(index: int, front: Front) -> str:
    return f"COLLECTION_COLOR_{proposal.colour_of(index, front) + 1:02}"


def _limit_text(context: Context, part: Object | None) -> str:
    if not rig.moves(part):
        return "Limit"
    joint = rig.joint_of(part)
    amount = f"{math.degrees(joint.limit):.0f}°" if joint.type == "hinge" else length_text(context.scene, joint.limit)
    return f"Limit: {amount}"


def _adjoins(part: ProposedPart, other: ProposedPart) -> bool:
    """Whether they share an edge, and not only a corner."""
    overlap = shared(part.box, bounds(transform(np.linalg.inv(part.frame) @ other.frame, other.box)))[:2]
    return bool(part.facing @ other.facing > SAME_FACING and overlap.min() > -WIDEST_RAIL and overlap.max() > 0)


def _draw_corrections(layout: UILayout, context: Context, body: Object, index: int) -> None:
    fronts = proposal.load(body).fronts
    part, column = fronts[index].part, layout.box().column(align=True)
    grid = column.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    for name, label, _ in KIND_CHOICES:
        grid.operator("physpart.set_front_kind", text=label, depress=label.lower() == part.kind).kind = name
    if part.kind != "drawer":
        column.label(text="Slides To" if part.kind == "sliding door" else "Hinge")
        row = column.row(align=True)
        for side in SIDES:
            row.operator("physpart.set_front_side", text=side.title(), depress=side == part.side).side = side.upper()
    column.separator()
    row, obj = column.row(align=True), proposal.nodes(body).get(fronts[index].key)
    if rig.moves(obj):
        row.prop(obj, f'["{rig.OPEN}"]', text="Open", slider=True)
    row.operator("physpart.set_front_limit", text=_limit_text(context, obj))
    column.separator()
    row = column.row(align=True)
    for direction, icon in (("ACROSS", "SPLIT_VERTICAL"), ("UP", "SPLIT_HORIZONTAL")):
        row.operator("physpart.split_front", text="Split", icon=icon).direction = direction
    if beside := [number for number, one in enumerate(fronts) if number != index and _adjoins(part, one.part)]:
        split = column.split(factor=0.4, align=True)
        split.label(text="Merge With")
        grid = split.grid_flow(row_major=True, columns=PER_ROW, even_columns=True, align=True)
        for other in beside:
            grid.operator("physpart.merge_fronts", text=str(other + 1)).other = other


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
