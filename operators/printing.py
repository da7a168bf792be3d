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
    """A peg with six holes, and six bores for your hardware: the tightest that fits gives your clearance"""

    bl_idname = "physpart.export_test_piece"
    bl_label = "Export Test Piece"
    format = "STL"

    def steps(self) -> Steps:
        hardware = bpy.context.scene.physpart.hardware
        kind = "handle" if bpy.context.scene.physpart.kind == "HANDLE" else "knob"
        is_set = hardware.type != "screws" or hardware.hold != "tapped" or kind == "handle"
        yield "test piece", self.path, hardware.for_runtime(kind) if is_set else None
        return "Print it. A notch is 0.1 mm of clearance on the bar of square holes, and 0.05 mm on the bar of bores."


CLASSES = (ExportPrint, ExportTestPiece)
