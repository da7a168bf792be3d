"""PhysPart's entries in the Object and Add menus."""

import bpy
from bpy.types import Context, Menu

PARENTS = ("VIEW3D_MT_object", "VIEW3D_MT_add")


class PhysPartMenu(Menu):
    bl_idname = "PHYSPART_MT_main"
    bl_label = "PhysPart"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        layout.operator("physpart.complete_part", icon="MOD_BUILD")
        layout.operator("physpart.make_openable", icon="CON_ROTLIMIT")
        layout.operator("physpart.describe", text="Describe...", icon="MESH_CUBE").ask = True
        layout.separator()
        for name in ("mark_slot", "complete_all", "rig_existing", "remove_rig", "mark_asset"):
            layout.operator(f"physpart.{name}")


def _entry(menu: Menu, context: Context) -> None:
    menu.layout.separator()
    menu.layout.menu(PhysPartMenu.bl_idname, icon="MOD_BUILD")


def add_entries() -> None:
    for name in PARENTS:
        getattr(bpy.types, name).append(_entry)


def remove_entries() -> None:
    for name in PARENTS:
        getattr(bpy.types, name).remove(_entry)


CLASSES = (PhysPartMenu,)
