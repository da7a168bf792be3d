"""The sidebar's panel for simulation."""

from bpy.types import Context

from .sidebar import Panel


class SimulatePanel(Panel):
    bl_idname = "PHYSPART_PT_simulate"
    bl_label = "Simulate"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        settings, column = context.scene.physpart.simulating, self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        column.prop(settings, "density")
        row = column.row(heading="Friction")
        row.prop(settings, "has_friction", text="")
        (value := row.row()).prop(settings, "friction", text="")
        value.active = settings.has_friction
        metres = ["real_metres"] if settings.real_side != "NONE" else []
        for name in ("joint_friction", "real_side", *metres, "new_collisions", "ros_package"):
            column.prop(settings, name)
        self.layout.operator("physpart.import_urdf", icon="IMPORT")
        self.layout.operator("physpart.try_gripper")


CLASSES = (SimulatePanel,)
