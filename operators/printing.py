"""Prints: the parts fitted again for the printer, and the test piece."""

import bpy
from bpy.props import EnumProperty

from ..model_runtime.errors import PartError
from ..physpart_blender import rig
from ..physpart_blender.assembly import gather
from .files import FileExport, furniture_of
from .job import Steps


class ExportPrint(FileExport):
    """Fit the parts again for the print's scale and clearance, add hinges, runners and fixings, and write them"""

    bl_idname = "physpart.export_print"
    bl_label = "Export for Print"
    format: EnumProperty(name="Format", items=[(name, name, "") for name in ("STL", "3MF")], options={"HIDDEN"})

    def steps(self) -> Steps:
        printing, active = bpy.context.scene.physpart.printing, rig.active_part(bpy.context)
        owner = furniture_of(bpy.context)
        if not printing.all_parts and active is None:
            raise PartError("Select the part to print, or tick All Parts.")
        only = [] if printing.all_parts else [active.name]
        lines = yield "export", gather(bpy.context, owner), self.path, printing.for_runtime(), only
        return " ".join(lines)


class ExportTestPiece(FileExport):
    """A peg and six holes, 0.1 to 0.6 mm a side: the first hole that the peg slides in gives your clearance"""

    bl_idname = "physpart.export_test_piece"
    bl_label = "Export Test Piece"
    format = "STL"

    def steps(self) -> Steps:
        yield "test piece", self.path
        return "Print it. Each notch by the tightest hole that the peg slides in is 0.1 mm of clearance."


CLASSES = (ExportPrint, ExportTestPiece)
