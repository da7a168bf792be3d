"""The sidebar's panels for printing, and for the hardware that a printed grip must fit."""

from bpy.types import Context, PropertyGroup, UILayout

from ..model_runtime.model.kinds import KINDS
from .sidebar import CompletePanel, Panel


def _draw_settings(layout: UILayout, group: PropertyGroup, *names: str) -> None:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    for name in names:
        column.prop(group, name)


class HardwarePanel(Panel):
    bl_idname = "PHYSPART_PT_hardware"
    bl_parent_id = CompletePanel.bl_idname
    bl_label = "From Measurements"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return KINDS[context.scene.physpart.kind.lower()].is_grip

    def draw(self, context: Context) -> None:
        hardware, kind = context.scene.physpart.hardware, context.scene.physpart.kind.lower()
        _draw_settings(self.layout, hardware, *hardware.keys_for(kind), "size_mm", "at_mark")
        self.layout.operator("physpart.from_measurements", text=f"{kind.title()} for Hardware")


class PrintPanel(Panel):
    bl_idname = "PHYSPART_PT_print"
    bl_label = "Print"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        sizes = ("ratio", "printer", "clearance_mm", "wall_mm", "bed_mm")
        switches = ("all_parts", "cabinet", "lay_flat", "split", "supports")
        _draw_settings(self.layout, context.scene.physpart.printing, *sizes, *switches)
        row = self.layout.row(align=True)
        for name in ("STL", "3MF"):
            row.operator("physpart.export_print", text=name).format = name
        row.operator("physpart.export_test_piece", text="Test Piece")


class DrawerPanel(Panel):
    bl_idname = "PHYSPART_PT_printed_drawer"
    bl_parent_id = PrintPanel.bl_idname
    bl_label = "Drawer"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        _draw_settings(
            self.layout, context.scene.physpart.printing, "light", "dividers", "label", "finger_pull", "stop"
        )


CLASSES = (HardwarePanel, PrintPanel, DrawerPanel)
