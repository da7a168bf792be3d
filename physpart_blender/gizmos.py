"""The viewport's handles on the active part: a ring that opens it, and arrows that move its box's faces."""

import bpy
from bpy.types import Context
from mathutils import Matrix, Vector

from . import recipe, rig, session
from .handles import FACES, face_handle, grab_point


class PartGizmos(bpy.types.GizmoGroup):
    bl_idname = "PHYSPART_GGT_part"
    bl_label = "PhysPart"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        has_part = rig.active_part(context) is not None and context.object.select_get()
        return has_part and context.mode == "OBJECT" and not session.current.job

    def setup(self, context: Context) -> None:
        self.opener = self.gizmos.new("GIZMO_GT_move_3d")
        self.opener.draw_options = {"FILL", "ALIGN_VIEW"}
        self.opener.target_set_operator("physpart.drag_open")
        self.opener.scale_basis, self.opener.color = 0.16, (1.0, 0.6, 0.1)
        self.arrows = []
        for index in range(len(FACES)):
            arrow = self.gizmos.new("GIZMO_GT_arrow_3d")
            arrow.target_set_operator("physpart.drag_face").face = index
            arrow.draw_style, arrow.length, arrow.color = "BOX", 0.3, (0.3, 0.7, 1.0)
            self.arrows.append(arrow)
        for gizmo in self.gizmos:
            gizmo.alpha, gizmo.alpha_highlight, gizmo.color_highlight = 0.8, 1.0, (1.0, 1.0, 1.0)

    def draw_prepare(self, context: Context) -> None:
        part = rig.active_part(context)
        self.opener.hide = not rig.moves(part)
        if not self.opener.hide:
            self.opener.matrix_basis = Matrix.Translation(grab_point(part))
        made = recipe.load(part, 1.0) if recipe.has_recipe(context.object) and not part.get(rig.OPEN) else None
        for arrow, face in zip(self.arrows, FACES, strict=True):
            arrow.hide = made is None or made.request.kind == "knob"
            if made:
                point, outward = face_handle(made.box, *face)
                arrow.matrix_basis = Matrix.LocRotScale(point, Vector(outward).to_track_quat("Z", "Y"), None)


CLASSES = (PartGizmos,)
