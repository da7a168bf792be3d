"""Cut Cavity: hollows a solid block for a drawer, with a modifier that can be taken off again."""

import bmesh
import bpy
import numpy as np
from bpy.types import Context
from mathutils import Matrix

from ..model_runtime.errors import PartError
from ..physpart_blender import session
from ..physpart_blender.cabinet import by_uid
from ..physpart_blender.parts import all_or_nothing, collection_for
from ..physpart_blender.pointing import kept_mark
from ..physpart_blender.rig import hang
from ..physpart_blender.units import moved_mark, scaling
from .job import JobOperator, Snapshot, Steps, chosen_cabinet

NAME = "PhysPart Cavity"


def _unit_cube() -> bpy.types.Mesh:
    cube, mesh = bmesh.new(), bpy.data.meshes.new(NAME)
    bmesh.ops.create_cube(cube, size=1, matrix=Matrix.Translation((0.5, 0.5, 0.5)))
    cube.to_mesh(mesh)
    cube.free()
    return mesh


class CutCavity(JobOperator):
    """Hollow out the furniture behind the mark with a Boolean modifier. Remove the modifier to have it back"""

    bl_idname = "physpart.cut_cavity"
    bl_label = "Cut Cavity"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not session.current.job and context.mode == "OBJECT" and kept_mark(context) is not None

    def steps(self) -> Steps:
        snapshot, mark = Snapshot(chosen_cabinet(bpy.context)), kept_mark(bpy.context)
        assert mark
        box, in_the_way = yield "cavity", snapshot.asset, moved_mark(mark, scaling(snapshot.unit))
        owner = snapshot.objects()[0]
        blocks = {by_uid(bpy.data.objects, uid) for uid in np.unique(snapshot.cabinet.owners[in_the_way])}
        if not blocks:
            raise PartError("There is nothing to cut behind the mark.")
        if any(block.type != "MESH" or block.library for block in blocks):
            raise PartError("A linked or instanced block cannot take a modifier. Make it local and real first.")
        with all_or_nothing():
            cutter = bpy.data.objects.new(NAME, _unit_cube())
            cutter.display_type, cutter.hide_render = "WIRE", True
            collection_for(bpy.context, owner).objects.link(cutter)
            hang(cutter, owner, scaling(1 / snapshot.unit) @ box)
        for block in blocks:
            modifier = block.modifiers.new(NAME, "BOOLEAN")
            modifier.object, modifier.solver, modifier.use_self, modifier.use_hole_tolerant = (
                cutter,
                "EXACT",
                True,
                True,
            )
        cutter.hide_set(True)
        return "Cut a cavity. Now press Complete Part."


CLASSES = (CutCavity,)
