"""The add-on's preferences: which Python runs the networks, with which weights, and on what."""

import bpy

from ..model_runtime.errors import PartError, explain
from . import session

ADDON = __package__.rpartition(".")[0]


def chosen_path(name: str) -> str:
    addon = bpy.context.preferences.addons.get(ADDON)
    return bpy.path.abspath(getattr(addon.preferences, name)) if addon and addon.preferences else ""


def chosen_runtime() -> dict[str, str]:
    return {name: chosen_path(name) for name in ("python", "weights")}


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
        for name in ("python", "weights", "encoders"):
            self.layout.prop(self, name)
        row = self.layout.row()
        row.label(text=f"Device: {device_text()}")
        row.operator("physpart.restart_worker")


CLASSES = (Preferences,)
