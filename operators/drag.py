"""What the gizmos do: swing or slide the part, and move a face of its box."""

from typing import Any

import bpy
import numpy as np
from bpy.props import FloatProperty, IntProperty
from bpy.types import Context, Event
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils.geometry import intersect_line_line

from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.request import Request
from ..physpart_blender import rig, session
from ..physpart_blender.handles import FACES, PATH_STEPS, face_handle, opening_path, with_face_moved
from ..physpart_blender.overlay import redraw
from ..physpart_blender.pointing import ray_through
from ..physpart_blender.units import length_text, metres_per_unit
from .change import Remake, active_recipe


def _pointer(event: Event) -> tuple[int, int]:
    return event.mouse_region_x, event.mouse_region_y


def _released(event: Event) -> bool:
    return event.type == "LEFTMOUSE" and event.value == "RELEASE"


class DragOpen(bpy.types.Operator):
    """Drag the part open or closed"""

    bl_idname = "physpart.drag_open"
    bl_label = "Open Part"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return rig.moves(rig.active_part(context))

    def invoke(self, context: Context, event: Event) -> set[str]:
        self._part = rig.active_part(context)
        self._before, path = self._part[rig.OPEN], opening_path(self._part)
        self._path = np.array(
            [location_3d_to_region_2d(context.region, context.region_data, p, default=(1e9, 1e9)) for p in path]
        )
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type in ("ESC", "RIGHTMOUSE"):
            rig.set_open(self._part, self._before)
            return {"CANCELLED"}
        if event.type == "MOUSEMOVE":
            rig.set_open(self._part, np.linalg.norm(self._path - _pointer(event), axis=1).argmin() / PATH_STEPS)
            redraw()
        return {"FINISHED"} if _released(event) else {"RUNNING_MODAL"}


class DragFace(Remake):
    """Drag this side of the part's box; the part is made again to fill it"""

    bl_idname = "physpart.drag_face"
    bl_label = "Resize Part"
    face: IntProperty(min=0, max=len(FACES) - 1, description="Left, right, bottom or top", options={"HIDDEN"})
    distance: FloatProperty(name="Distance", subtype="DISTANCE", description="Outward", options={"SKIP_SAVE"})

    def _box(self, context: Context) -> Array:
        return with_face_moved(active_recipe(context).box, *FACES[self.face], self.distance)

    def changes(self, request: Request) -> dict[str, Any]:
        corners = transform(self._box(bpy.context), np.array([[0.0] * 3, [1.0] * 3])) * metres_per_unit(
            bpy.context.scene
        )
        return {"box": tuple(map(tuple, corners.tolist()))}

    def _along(self, context: Context, event: Event) -> float:
        point, outward = face_handle(active_recipe(context).box, *FACES[self.face])
        origin, direction = ray_through(context.region, _pointer(event))
        nearest = intersect_line_line(point, point + outward, origin, origin + direction)
        return float((np.array(nearest[0]) - point) @ outward) if nearest else 0.0

    def invoke(self, context: Context, event: Event) -> set[str]:
        self._grabbed_at: float | None = None
        if self.distance:  # dragged already, and now confirmed
            return super().invoke(context, event)
        self._grabbed_at = self._along(context, event)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if self._grabbed_at is None:
            return super().modal(context, event)
        redraw()
        if event.type == "MOUSEMOVE":
            self.distance = self._along(context, event) - self._grabbed_at
            box = self._box(context)
            session.current.highlight = (
                length_text(context.scene, float(np.linalg.norm(box[:3, FACES[self.face][0]]))),
                box,
            )
        elif event.type in ("ESC", "RIGHTMOUSE") or _released(event):
            self._grabbed_at = None
            if not (_released(event) and self.distance and self.start(context)):
                session.current.highlight = None
                return {"CANCELLED"}
        return {"RUNNING_MODAL"}


CLASSES = (DragOpen, DragFace)
