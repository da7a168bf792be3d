"""Complete Part, and the two operators that look after the worker."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Context, Object

from ..model_runtime.answers import Completion
from ..model_runtime.errors import PartError
from ..model_runtime.kinds import CLEARANCE, KINDS
from ..model_runtime.request import Request
from ..physpart_blender import rig, session
from ..physpart_blender.neighbours import checks_for, shares_left
from ..physpart_blender.parts import add_parts, select_only
from ..physpart_blender.pointing import kept_mark, rim_mark
from ..physpart_blender.preferences import warm_up
from ..physpart_blender.properties import chosen
from ..physpart_blender.units import moved_mark, scaling
from .job import JobOperator, Snapshot, Steps, chosen_cabinet


def make_parts(snapshot: Snapshot, request: Request) -> Steps:
    """Asks for parts and, if they passed the check, adds them: in place of the part left out, if one was."""
    completions: list[Completion] = yield "complete", snapshot.metres, request
    for completion in completions:
        if completion.part.faults:
            raise PartError(completion.part.complaint)
    checks = checks_for(snapshot.cabinet, completions, snapshot.unit)
    hindered = shares_left(checks, (yield "hits", list(checks.values()))) if checks else {}
    owner, replacing = snapshot.objects()
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    objects: list[Object] = add_parts(
        bpy.context, completions, request, owner, snapshot.cabinet, snapshot.unit, replacing
    )
    for part, share in hindered.items():
        rig.set_limit(part, share * rig.limit_of(part))
    select_only(bpy.context, objects[0])
    return " ".join(completion.part.summary for completion in completions)


class CompletePart(JobOperator):
    """Make a checked, rigged part at the mark. In Edit Mode, the selected rim is the mark"""

    bl_idname = "physpart.complete_part"
    bl_label = "Complete Part"

    def steps(self) -> Steps:
        context, settings = bpy.context, bpy.context.scene.physpart
        snapshot, kind = Snapshot(chosen_cabinet(context)), KINDS[settings.kind.lower()]
        corners = snapshot.cabinet.triangles.reshape(-1, 3)
        in_edit_mode = context.mode == "EDIT_MESH" and any(o.data.total_vert_sel for o in context.objects_in_mode)
        mark = (
            rim_mark(context, (corners.min(axis=0) + corners.max(axis=0)) / 2) if in_edit_mode else kept_mark(context)
        )
        request = Request(
            kind.name,
            mark and moved_mark(mark, scaling(snapshot.unit)),
            settings.seed,
            None if np.isclose(settings.clearance_metres, CLEARANCE) else settings.clearance_metres,
            hinge=chosen(settings.hinge) if kind.name == "door" else None,
            knob=chosen(settings.knob) if kind.name == "knob" else None,
            match_siblings=settings.match_siblings,
        )
        if not kind.is_grip:
            request = replace(
                request, mount=chosen(settings.mount), grip=None if settings.grip == "NONE" else settings.grip.lower()
            )
        report = yield from make_parts(snapshot, request)
        settings = bpy.context.scene.physpart  # an undo may have replaced it meanwhile
        settings.has_mark, settings.kind_chosen, session.current.slots = False, False, ()
        return report


class CancelJob(bpy.types.Operator):
    """Stop the running job"""

    bl_idname = "physpart.cancel"
    bl_label = "Cancel"

    def execute(self, context: Context) -> set[str]:
        session.current.cancelled = True
        return {"FINISHED"}


class RestartWorker(bpy.types.Operator):
    """Start the process that runs the networks afresh, and see which device it uses"""

    bl_idname = "physpart.restart_worker"
    bl_label = "Restart Worker"

    def execute(self, context: Context) -> set[str]:
        session.current.worker.stop()
        warm_up()
        return {"FINISHED"}


CLASSES = (CompletePart, CancelJob, RestartWorker)
