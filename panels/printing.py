"""The sidebar's panel for printing."""

from bpy.types import Context

from .sidebar import Panel


class PrintPanel(Panel):
    bl_idname = "PHYSPART_PT_print"
    bl_label = "Print"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        for name in ("ratio", "printer", "clearance_mm", "wall_mm", "bed_mm", "all_parts", "cabinet", "lay_flat"):
            column.prop(context.scene.physpart.printing, name)
        row = self.layout.row(align=True)
        for name in ("STL", "3MF"):
            row.operator("physpart.export_print", text=name).format = name
        row.operator("physpart.export_test_piece", text="Test Piece")


CLASSES = (PrintPanel,)
