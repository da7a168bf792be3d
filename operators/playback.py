"""Shows parts moving: a preview, keyframes, and everything at once."""

import math
import time

import bpy
from bpy.props import FloatProperty, IntProperty
from bpy.types import Context, Event, Object

from ..physpart_blender import rig
from ..physpart_blender.cabinet import by_uid
from ..physpart_blender.overlay import redraw

PREVIEW_SECONDS = 2.5
ACTION = "PhysPart Open"


class Preview(bpy.types.Operator):
    """Play the part opening and closing once"""

    bl_idname = "physpart.preview"
    bl_label = "Play"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return rig.moves(rig.active_part(context))

    def invoke(self, context: Context, event: Event) -> set[str]:
        part = rig.active_part(context)
        self._uid, self._before, self._began = part.session_uid, part[rig.OPEN], time.monotonic()
        self._timer = context.window_manager.event_timer_add(1 / 60, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        part, share = by_uid(bpy.data.objects, self._uid), (time.monotonic() - self._began) / PREVIEW_SECONDS
        # Any key or click ends it, so that no edit or save catches the part half way.
        over = share >= 1 or (event.value == "PRESS" and "MIDDLE" not in event.type and "WHEEL" not in event.type)
        if part:
            rig.set_open(part, self._before if over else math.sin(math.pi * share) ** 2)
        redraw()
        if over or not part:
            self.cancel(context)
            return {"FINISHED", "PASS_THROUGH"}
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)


def _selected_moving(context: Context) -> list[Object]:
    chosen = [obj for obj in (context.object, *context.selected_objects) if obj and obj.type != "VOLUME"]  # no joints
    parts = dict.fromkeys(map(rig.carrier_of, chosen))
    return [part for part in parts if rig.moves(part) and not part.library]


class KeyMotion(bpy.types.Operator):
    """Keyframe every selected part opening and closing, from the current frame"""

    bl_idname = "physpart.key_motion"
    bl_label = "Key Open and Close"
    bl_options = {"REGISTER", "UNDO"}
    frames: IntProperty(name="Frames", default=48, min=2)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(_selected_moving(context))

    def execute(self, context: Context) -> set[str]:
        for part in _selected_moving(context):
            animation = part.animation_data or part.animation_data_create()
            if animation.action is None and not animation.use_tweak_mode:
                # Blender's FBX exporter writes every action for every part, so the parts share one, each in a slot.
                animation.action = action = bpy.data.actions.get((ACTION, None)) or bpy.data.actions.new(ACTION)
                animation.action_slot = action.slots.new("OBJECT", part.name)
            for step, amount in enumerate((0, 1, 0)):
                rig.set_open(part, amount)
                part.keyframe_insert(f'["{rig.OPEN}"]', frame=context.scene.frame_current + step * self.frames // 2)
        return {"FINISHED"}


class OpenAll(bpy.types.Operator):
    """Move every rigged part in the scene"""

    bl_idname = "physpart.open_all"
    bl_label = "Open All"
    bl_options = {"REGISTER", "UNDO"}
    amount: FloatProperty(name="Open", default=1, min=0, max=1, subtype="FACTOR")

    def execute(self, context: Context) -> set[str]:
        for part in filter(rig.moves, context.view_layer.objects):
            if not part.library:
                rig.set_open(part, self.amount)
        redraw()
        return {"FINISHED"}


CLASSES = (Preview, KeyMotion, OpenAll)
