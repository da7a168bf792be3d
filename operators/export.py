"""Export STL."""

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ..model_runtime.errors import PartError
from ..physpart_blender import cabinet as cabinets
from ..physpart_blender import rig, session
from .files import FileJob
from .job import Steps


class ExportStl(FileJob):
    """Write the active part, closed and just as it is, in millimetres"""

    bl_idname = "physpart.export_stl"
    bl_label = "Export STL"
    format = "STL"
    filter_glob: StringProperty(default="*.stl", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not session.current.job and rig.active_part(context) is not None and context.object.type == "MESH"

    def steps(self) -> Steps:
        part = bpy.context.object
        asset = cabinets.read(bpy.context, {part}).asset
        if not len(asset.mesh.sizes):
            raise PartError(f"{part.name} has no visible faces.")
        return (yield "stl", asset, self.path)


CLASSES = (ExportStl,)
