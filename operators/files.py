"""Prints, simulator files, URDF import and the gripper's trial: whole objects, through the worker."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Object

from ..model_runtime.errors import PartError
from ..physpart_blender import rig, session
from ..physpart_blender.assembly import add_asset, gather
from ..physpart_blender.cabinet import family
from ..physpart_blender.parts import select_only
from .job import JobOperator, Steps, chosen_cabinet


def _owner(context: Context) -> Object:
    """The furniture of the active part or, with none active, the chosen cabinet."""
    owner = rig.active_part(context)
    while rig.is_part(owner) and owner.parent.parent:
        owner = rig.carrier_of(owner.parent.parent) or owner.parent.parent
    chosen = context.scene.physpart.cabinet
    return chosen_cabinet(context) if owner is None or (chosen and owner in family(chosen)) else owner


class FileJob(JobOperator):
    """Asks for a file, and then runs as any job does."""

    bl_options: set[str] = set()
    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})

    @property
    def suffix(self) -> str:
        return f".{self.format.lower()}".replace("mjcf", "xml")

    @property
    def path(self) -> str:
        return str(Path(bpy.path.abspath(self.filepath)).absolute())

    def check(self, context: Context) -> bool:
        """Keeps the extension right while the browser is open, so that its overwrite warning is about the real file."""
        before, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, self.suffix)
        return before != self.filepath

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.filepath:
            return super().invoke(context, event)
        self._asking = True
        self.filepath = bpy.path.clean_name(context.object.name if context.object else "object") + self.suffix
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        self.check(context)
        return super().execute(context)


class _Export(FileJob):
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})


class ExportPrint(_Export):
    """Fit the parts again for the print's scale and clearance, add hinges, runners and fixings, and write them"""

    bl_idname = "physpart.export_print"
    bl_label = "Export for Print"
    format: EnumProperty(name="Format", items=[(name, name, "") for name in ("STL", "3MF")], options={"HIDDEN"})

    def steps(self) -> Steps:
        printing, owner, active = bpy.context.scene.physpart.printing, _owner(bpy.context), rig.active_part(bpy.context)
        if not printing.all_parts and active is None:
            raise PartError("Select the part to print, or tick All Parts.")
        only = [] if printing.all_parts else [active.name]
        lines = yield "export", gather(bpy.context, owner), self.path, printing.for_runtime(), only
        return " ".join(lines)


class ExportTestPiece(_Export):
    """A peg and six holes, 0.1 to 0.6 mm a side: the first hole that the peg slides in gives your clearance"""

    bl_idname = "physpart.export_test_piece"
    bl_label = "Export Test Piece"
    format = "STL"

    def steps(self) -> Steps:
        yield "test piece", self.path
        return "Print it. Each notch by the tightest hole that the peg slides in is 0.1 mm of clearance."


class ExportSimulation(_Export):
    """Write the cabinet and its parts with their joints"""

    bl_idname = "physpart.export_simulation"
    bl_label = "Export for Simulation"
    format: EnumProperty(
        name="Format", items=[(name, name, "") for name in ("URDF", "MJCF", "GLB")], options={"HIDDEN"}
    )

    def steps(self) -> Steps:
        owner = _owner(bpy.context)
        return " ".join((yield "export", gather(bpy.context, owner, with_pictures=True), self.path, None, []))


class ImportUrdf(FileJob):
    """Bring in a URDF object, rigged as PhysPart's own parts are"""

    bl_idname = "physpart.import_urdf"
    bl_label = "Import URDF"
    bl_options = {"UNDO"}
    format = "URDF"
    filter_glob: StringProperty(default="*.urdf", options={"HIDDEN"})

    def steps(self) -> Steps:
        asset = yield "urdf", self.path
        bpy.context.scene.physpart.cabinet = owner = add_asset(bpy.context, asset)[0]
        select_only(bpy.context, owner)
        moving = sum(part.joint.type != "fixed" for part in asset.parts)
        return " ".join([f"Imported {owner.name}, with {moving} moving parts.", *asset.notes])


class TryGripper(JobOperator):
    """Let a simulated gripper open each part by its handle or knob. The worker's Python needs MuJoCo"""

    bl_idname = "physpart.try_gripper"
    bl_label = "Try with Gripper"
    bl_options: set[str] = set()

    def steps(self) -> Steps:
        trials = yield "gripper", gather(bpy.context, _owner(bpy.context))
        stuck = [f"{trial['part']} stopped at {max(trial['share'], 0):.0%}." for trial in trials if not trial["opened"]]
        session.current.failed = bool(stuck)
        return " ".join([f"Opened {len(trials) - len(stuck)} of {len(trials)}.", *stuck])


CLASSES = (ExportPrint, ExportTestPiece, ExportSimulation, ImportUrdf, TryGripper)
