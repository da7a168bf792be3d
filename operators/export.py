"""Export STL."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event
from bpy_extras.io_utils import ExportHelper

from ..physpart_blender import cabinet as cabinets
from ..physpart_blender import rig
from ..physpart_blender.stl import write_stl
from ..physpart_blender.units import metres_per_unit


class ExportStl(bpy.types.Operator, ExportHelper):
    """Write the active part, closed and just as it is, in millimetres"""

    bl_idname = "physpart.export_stl"
    bl_label = "Export STL"
    filename_ext = ".stl"
    filter_glob: StringProperty(default="*.stl", options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return rig.active_part(context) is not None and context.object.type == "MESH"

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.filepath = bpy.path.clean_name(context.object.name) + self.filename_ext
        return super().invoke(context, event)

    def execute(self, context: Context) -> set[str]:
        part = context.object
        triangles = cabinets.read(context, {part}).triangles
        if not len(triangles):
            self.report({"ERROR"}, f"{part.name} has no visible faces.")
            return {"CANCELLED"}
        # From its own corner: STL's single precision would blur a part that is far from the origin.
        triangles = (triangles - triangles.min(axis=(0, 1))) * 1000 * metres_per_unit(context.scene)
        try:
            write_stl(triangles, Path(bpy.path.abspath(self.filepath)))
        except OSError as error:
            self.report({"ERROR"}, f"Cannot write {self.filepath}: {error.strerror}")
            return {"CANCELLED"}
        self.report({"INFO"}, "Wrote {:.1f} x {:.1f} x {:.1f} mm".format(*triangles.max(axis=(0, 1))))
        return {"FINISHED"}


CLASSES = (ExportStl,)
