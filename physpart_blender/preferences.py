"""The add-on's preferences: which Python runs the networks, with which weights, and on what."""

import bpy

from ..model_runtime.errors import PartError, explain
from . import session

ADDON = __package__.rpartition(".")[0]


def _chosen(name: str) -> str:
    """A preference, or "" if the add-on is not enabled. batch.py imports this package under another name."""
    addons = bpy.context.preferences.addons
    addon = addons.get(ADDON) or next((one for one in addons if one.module.endswith(".physpart")), None)
    return getattr(addon.preferences, name, "") if addon else ""


def chosen_path(name: str) -> str:
    return bpy.path.abspath(_chosen(name))


def chosen_runtime() -> dict[str, str]:
    """The options of a worker's task."""
    device = _chosen("device").lower() or "auto"
    return {"python": chosen_path("python"), "weights": chosen_path("weights"), "device": device}


def warm_up() -> None:
    """Starts the worker ahead of its first job, and learns its device."""
    state = session.current
    try:
        state.device = state.worker.submit("device", **chosen_runtime())
    except PartError as error:
        state.device = None
        state.say(str(error), failed=True)


def device_text() -> str:
    device = session.current.device
    if device is None or not device.done():
        return "starting" if device else "not started"
    error = device.exception()
    return explain(error) if error else device.result()


class Preferences(bpy.types.AddonPreferences):
    bl_idname = ADDON

    python: bpy.props.StringProperty(
        name="Python",
        subtype="FILE_PATH",
        description="Another Python with PhysPart's requirements, such as one with CUDA torch. Empty uses Blender's",
        update=lambda self, context: warm_up(),
    )
    device: bpy.props.EnumProperty(
        name="Device",
        items=(
            ("AUTO", "Automatic", "CUDA if it works, else the CPU"),
            ("CPU", "CPU", "Leave the GPU alone"),
            ("CUDA", "CUDA", "Fail if the GPU cannot be used"),
        ),
        update=lambda self, context: warm_up(),
    )
    weights: bpy.props.StringProperty(
        name="Weights",
        subtype="DIR_PATH",
        description="A folder that `physpart train` wrote, for Complete Part. Empty uses the add-on's own",
        update=lambda self, context: warm_up(),
    )
    encoders: bpy.props.StringProperty(
        name="Encoders",
        subtype="DIR_PATH",
        description="A folder that holds t5-small and dinov2-small. Empty downloads them once, if online access is on",
    )

    def draw(self, context: bpy.types.Context) -> None:
        for name in ("python", "device", "weights", "encoders"):
            self.layout.prop(self, name)
        row = self.layout.row()
        row.label(text=f"In use: {device_text()}")
        row.operator("physpart.restart_worker")


CLASSES = (Preferences,)
