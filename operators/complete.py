"""The ways to make new parts, and the two operators that look after the worker."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy.props import StringProperty
from bpy.types import Context, Object

from ..model_runtime.errors import PartError
from ..model_runtime.model.answers import Completed, Slot, counted
from ..model_runtime.model.asset import Part
from ..model_runtime.model.fixing import MM
from ..model_runtime.model.kinds import CLEARANCE, KINDS, TRACK, KindName
from ..model_runtime.model.request import Request
from ..physpart_blender import recipe, session
from ..physpart_blender.assembly import add_asset
from ..physpart_blender.cabinet import by_uid
from ..physpart_blender.neighbours import making_way
from ..physpart_blender.parts import add_parts, all_or_nothing, select_only
from ..physpart_blender.pointing import kept_mark, rim_mark
from ..physpart_blender.preferences import warm_up
from ..physpart_blender.properties import Settings, chosen
from ..physpart_blender.slots import as_chosen, choices_text
from ..physpart_blender.source import read_source, remember
from ..physpart_blender.thumbnails import styles_of
from ..physpart_blender.units import metres_per_unit, moved_mark, scaling
from .adjust import Adjustable, mirror
from .job import JobOperator, Snapshot, Steps, chosen_cabinet
from .mark import slots_of_selection

MOST_SUMMARIES = 3  # more parts than this are only counted in the report


def refuse_faults(parts: Iterable[Part]) -> None:
    for part in parts:
        if part.faults:
            raise PartError(part.complaint)


def make_parts(
    snapshot: Snapshot, request: Request, slots: Sequence[Slot] | None = None, source: Object | None = None
) -> Steps:
    """Asks for parts and, if they passed the check, adds them: in place of the part left out, if one was."""
    asset, source_uid = snapshot.asset, source and source.session_uid
    request = replace(request, source=read_source(bpy.context, source))
    completed: Completed = yield ("complete", asset, request) if slots is None else ("all", asset, request, slots)
    refuse_faults(completed.parts)
    owner, replacing = snapshot.objects()
    with making_way(completed):
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        objects = add_parts(bpy.context, completed.made, owner, snapshot.cabinet, snapshot.unit, replacing)
    remember(by_uid(bpy.data.objects, source_uid), objects, completed.made)
    select_only(bpy.context, next(obj for obj in objects if recipe.has_recipe(obj)))
    summaries = [part.summary for part in completed.parts if part.kind != TRACK]
    if len(summaries) > MOST_SUMMARIES:
        summaries = [f"Added {counted([part.kind for part in completed.parts])}."]
    if linked := [obj.name for obj in objects if obj.data.users > 1]:
        summaries.append(f"Linked to a twin's mesh: {', '.join(linked)}.")
    return " ".join([*summaries, *completed.notes])


def _request(kind: KindName) -> Request:
    """What the sidebar's options ask of a part of this kind."""
    settings = bpy.context.scene.physpart
    return Request(
        kind,
        seed=settings.seed,
        style=settings.style_name if settings.style_name in styles_of(kind) else None,
        clearance=None if np.isclose(settings.clearance_metres, CLEARANCE) else settings.clearance_metres,
        match_siblings=settings.match_siblings,
        fixing=settings.hardware.for_runtime(kind) if KINDS[kind].is_grip and settings.hardware.at_mark else None,
        count=1 if KINDS[kind].is_grip else settings.count,
        detail=chosen(settings.detail),
        **{
            name: settings.grip.lower() if name == "grip" else chosen(getattr(settings, name))
            for name in KINDS[kind].options
        },
    )


class CompletePart(Adjustable):
    """Make a checked, rigged part at the mark. In Edit Mode, the selected rim is the mark"""

    bl_idname = "physpart.complete_part"
    bl_label = "Complete Part"
    bl_options = {"REGISTER", "UNDO"}
    kind: mirror(Settings, "kind")
    style: mirror(Settings, "style")
    door: mirror(Settings, "door")
    hinge: mirror(Settings, "hinge")
    mount: mirror(Settings, "mount")
    grip: mirror(Settings, "grip")
    knob: mirror(Settings, "knob")
    clearance: mirror(Settings, "clearance")
    seed: mirror(Settings, "seed")
    match_siblings: mirror(Settings, "match_siblings")

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name in ("kind", "style", *KINDS[self.kind.lower()].options, "clearance", "seed", "match_siblings"):
            self.layout.prop(self, name)

    def steps(self) -> Steps:
        context, settings = bpy.context, bpy.context.scene.physpart
        snapshot, kind = Snapshot(chosen_cabinet(context)), KINDS[settings.kind.lower()]
        corners = snapshot.asset.body.vertices / snapshot.unit
        in_edit_mode = context.mode == "EDIT_MESH" and any(o.data.total_vert_sel for o in context.objects_in_mode)
        mark = (
            rim_mark(context, (corners.min(axis=0) + corners.max(axis=0)) / 2) if in_edit_mode else kept_mark(context)
        )
        request = replace(_request(kind.name), mark=mark and moved_mark(mark, scaling(snapshot.unit)))
        request = replace(request, size=tuple(side * snapshot.unit for side in settings.size))
        report = yield from make_parts(snapshot, request, source=settings.source)
        settings = bpy.context.scene.physpart  # an undo may have replaced it meanwhile
        settings.has_mark, settings.kind_chosen, session.current.slots = False, False, ()
        return report


class CompleteAll(Adjustable):
    """Fill the empty slots of the cabinet or the selected units, but for any that you unticked after Find Slots"""

    bl_idname = "physpart.complete_all"
    bl_label = "Complete All"
    bl_options = {"REGISTER", "UNDO"}
    mount: mirror(Settings, "mount")
    grip: mirror(Settings, "grip")
    clearance: mirror(Settings, "clearance")
    seed: mirror(Settings, "seed")
    match_siblings: mirror(Settings, "match_siblings")
    listed: StringProperty(description="What was chosen in Find Slots' list", options={"SKIP_SAVE", "HIDDEN"})

    def steps(self) -> Steps:
        request = replace(_request("door"), door=None, count=1, hinge=None)
        self.listed = self.listed or choices_text(bpy.context)
        snapshot, overview = yield from slots_of_selection(chosen_cabinet(bpy.context))
        if not overview.slots:
            raise PartError("No empty slot was found. Select the units to fill, or use Mark Slot and Complete Part.")
        if not (slots := as_chosen(overview.slots, self.listed)):
            raise PartError("No slot is ticked. Tick those to fill.")
        report = yield from make_parts(snapshot, request, slots, bpy.context.scene.physpart.source)
        session.current.slots = ()
        return report


class FromMeasurements(JobOperator):
    """Make a part for an opening or for hardware that you measured, with plain boards to stand for the furniture"""

    bl_idname = "physpart.from_measurements"
    bl_label = "Part for Opening"

    def steps(self) -> Steps:
        settings, unit = bpy.context.scene.physpart, metres_per_unit(bpy.context.scene)
        request, is_grip = _request(settings.kind.lower()), KINDS[settings.kind.lower()].is_grip
        if is_grip:
            request = replace(request, fixing=settings.hardware.for_runtime(request.kind))
            carcass, request = yield "fixing", request, tuple(side * MM for side in settings.hardware.size_mm)
        else:
            carcass, request = yield "opening", request, tuple(settings.opening_metres)
        completed: Completed = yield "complete", carcass, request
        refuse_faults(completed.parts)
        with all_or_nothing():
            owner, cabinet = add_asset(bpy.context, carcass, "Panel" if is_grip else "Opening")
            parts = add_parts(bpy.context, completed.made, owner, cabinet, unit)
        owner.location = bpy.context.scene.cursor.location
        bpy.context.scene.physpart.cabinet = owner
        select_only(bpy.context, parts[0])
        return completed.parts[0].summary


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


CLASSES = (CompletePart, CompleteAll, FromMeasurements, CancelJob, RestartWorker)
