"""The sidebar's panel for simulation."""

from bpy.types import Context

from .sidebar import Panel


class SimulatePanel(Panel):
    bl_idname = "PHYSPART_PT_simulate"
    bl_label = "Simulate"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        self.layout.operator("physpart.import_urdf", icon="IMPORT")
        self.layout.operator("physpart.try_gripper")


CLASSES = (SimulatePanel,)
