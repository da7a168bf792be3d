"""The sidebar's panel for exporting the whole object."""

from bpy.types import Context

from .sidebar import Panel

ROWS = {
    "Game engines and modellers": {"GLB": "glTF", "FBX": "FBX", "OBJ": "OBJ"},
    "Simulators": {"USD": "USD", "URDF": "URDF", "MJCF": "MJCF"},
}


class ExportPanel(Panel):
    bl_idname = "PHYSPART_PT_export"
    bl_label = "Export"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        for heading, formats in ROWS.items():
            self.layout.label(text=heading)
            row = self.layout.row(align=True)
            for name, text in formats.items():
                row.operator("physpart.export_simulation", text=text).format = name


CLASSES = (ExportPanel,)
