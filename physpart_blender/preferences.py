"""The add-on's preferences: which Python runs the networks, and on what."""

import bpy

from ..model_runtime.errors import PartError, explain
from . import session

ADDON = __package__.rpartition(".")[0]


def chosen_python() -> str:
    addon = bpy.context.preferences.addons.get(ADDON)
    return bpy.path.abspath(addon.preferences.python) if addon and addon.preferences else ""


def warm_up() -> None:
    """Starts the worker ahead of its first job, and learns its device."""
    state = session.current
    try:
        state.device = state.worker.submit("device", python=chosen_python())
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

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "python")
        row = self.layout.row()
        row.label(text=f"Device: {device_text()}")
        row.operator("physpart.restart_worker")


CLASSES = (Preferences,)
