"""The sidebar's panels for Describe Object."""

from bpy.types import Context

from ..operators.describe import draw_wish
from ..physpart_blender import objects, rig
from .sidebar import Panel, draw_main_button, draw_report

MOST_WORDS = 12
EXAMPLE = "a dresser with six drawers"


class DescribePanel(Panel):
    bl_idname = "PHYSPART_PT_describe"
    bl_label = "Describe"
    bl_order = 0

    def draw(self, context: Context) -> None:
        layout, asked = self.layout, context.scene.physpart.describing
        row = layout.row(align=True)
        row.prop(asked, "prompt" if asked.source == "WORDS" else "image", text="", placeholder=EXAMPLE)
        row.prop(asked, "source", expand=True, icon_only=True)
        draw_main_button(layout, "describe", "physpart.describe", "MESH_CUBE")
        draw_report(layout, context, "describe")


class DescribeOptionsPanel(Panel):
    bl_idname = "PHYSPART_PT_describe_options"
    bl_parent_id = DescribePanel.bl_idname
    bl_label = "Options"
    bl_order = 0
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        draw_wish(self.layout, context.scene.physpart.describing)


class EditPanel(Panel):
    bl_idname = "PHYSPART_PT_edit"
    bl_parent_id = DescribePanel.bl_idname
    bl_label = "Edit"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return objects.body_of(context.object) is not None

    def draw(self, context: Context) -> None:
        body, part = objects.body_of(context.object), rig.active_part(context)
        column = self.layout.column(align=True)
        column.prop(body, "physpart_keep", text="Keep the Body")
        if part:
            column.prop(rig.carrier_of(part.parent.parent) or part, "physpart_keep", text="Keep This Part")
        column = self.layout.column(align=True)
        column.operator("physpart.regenerate")
        column.operator("physpart.regenerate", text="Next Variation", icon="FILE_REFRESH").vary = True
        shares = objects.stored(body)["attention"].get((part or body).get(objects.NODE), [])
        strongest = sorted(sorted(range(len(shares)), key=lambda word: -shares[word][1])[:MOST_WORDS])
        column = self.layout.column(align=True)
        if shares:
            column.label(text="It attended to:")
        for word, share in (shares[number] for number in strongest):
            column.progress(factor=share, text=f"{word}  {share:.0%}")


CLASSES = (DescribePanel, DescribeOptionsPanel, EditPanel)
