"""Export, URDF import and the gripper's trial: whole objects, through the worker."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Object, OperatorProperties

from ..physpart_blender import rig, session
from ..physpart_blender.assembly import add_asset, gather
from ..physpart_blender.cabinet import family
from ..physpart_blender.parts import select_only
from .job import JobOperator, Steps, chosen_cabinet

USES = {
    "USD": "for Isaac Sim, as an articulation with drives, masses and collision shapes",
    "URDF": "for ROS and PyBullet, with joints, masses and collision shapes",
    "MJCF": "for MuJoCo, with joints, masses and collision shapes",
    "GLB": "for a game engine or the web, with an action for each part and one for all",
    "FBX": "for Unity or Unreal, with an action for each part and one for all",
    "OBJ": "for any modeller, closed and with no joints",
}


def furniture_of(context: Context) -> Object:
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


class FileExport(FileJob):
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})


class ExportObject(FileExport):
    """Write the cabinet and its parts, with their looks"""

    bl_idname = "physpart.export_simulation"  # as scripts have always called it
    bl_label = "Export Object"
    format: EnumProperty(name="Format", items=[(name, name, use) for name, use in USES.items()], options={"HIDDEN"})

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        return f"Write the cabinet and its parts {USES[properties.format]}"

    def steps(self) -> Steps:
        owner = furniture_of(bpy.context)
        return " ".join((yield "export", gather(bpy.context, owner, with_pictures=True), self.path, None, []))


class ImportUrdf(FileJob):
    """Bring in a URDF object, rigged as PhysPart's own parts are"""

    bl_idname = "physpart.import_urdf"
    bl_label = "Import URDF"
    bl_options = {"UNDO"}
    format = "URDF"
    filter_glob: StringProperty(default="*.urdf;*.xacro", options={"HIDDEN"})

    @property
    def suffix(self) -> str:
        return ".xacro" if self.filepath.lower().endswith(".xacro") else ".urdf"

    def steps(self) -> Steps:
        asset = yield "urdf", self.path, bpy.context.scene.physpart.simulating.for_runtime()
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
        trials = yield "gripper", gather(bpy.context, furniture_of(bpy.context))
        stuck = [f"{trial['part']} stopped at {max(trial['share'], 0):.0%}." for trial in trials if not trial["opened"]]
        session.current.failed = bool(stuck)
        return " ".join([f"Opened {len(trials) - len(stuck)} of {len(trials)}.", *stuck])


CLASSES = (ExportObject, ImportUrdf, TryGripper)
