"""Marking a slot: by a click, or from the list that Find Slots makes."""

from collections.abc import Generator
from concurrent.futures import Future
from typing import Any

import bpy
import numpy as np
from bpy.props import IntProperty
from bpy.types import Context, Event

from ..model_runtime.errors import PartError
from ..model_runtime.model.answers import Overview, counted
from ..model_runtime.model.kinds import KINDS
from ..physpart_blender import pointing, session
from ..physpart_blender.cabinet import family
from ..physpart_blender.following import follow_selection
from ..physpart_blender.kitchen import selected_units, unit_triangles
from ..physpart_blender.overlay import redraw
from ..physpart_blender.preferences import chosen_runtime
from ..physpart_blender.slots import keep_slots, world_slots
from ..physpart_blender.wording import in_sidebar_words
from .job import JobOperator, Snapshot, Steps, chosen_cabinet


def _adopt_cabinet(context: Context) -> bpy.types.Object:
    cabinet = chosen_cabinet(context)
    if context.scene.physpart.cabinet != cabinet:
        context.scene.physpart.cabinet = cabinet
    return cabinet


class MarkSlot(bpy.types.Operator):
    """Click the opening for a drawer or door, or the surface for a handle or knob"""

    bl_idname = "physpart.mark_slot"
    bl_label = "Mark Slot"
    bl_options = {"UNDO"}

    def invoke(self, context: Context, event: Event) -> set[str]:
        follow_selection(context)
        self._for_grip = KINDS[context.scene.physpart.kind.lower()].is_grip
        self._overview: Overview | None = None
        self._search: Future[Overview] | None = None
        self._ray: Any = None
        self._clicked = False
        try:
            self._snapshot = Snapshot(_adopt_cabinet(context))
            if not self._for_grip:
                asset, whole = self._snapshot.asset, [np.arange(len(self._snapshot.cabinet.owners))]
                self._search = session.current.worker.submit("slots", asset, whole, **chosen_runtime())
        except PartError as error:
            self.report({"ERROR"}, in_sidebar_words(str(error), False))
            return {"CANCELLED"}
        self._timer = context.window_manager.event_timer_add(0.05, window=context.window)
        context.window_manager.modal_handler_add(self)
        pointing.begin_picking(context, "Click to mark. Esc cancels.")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        session.current.highlight, session.current.slots = None, ()
        context.window_manager.event_timer_remove(self._timer)
        pointing.end_picking(context)
        redraw()

    def _look(self, context: Context) -> bool:
        """Lights up what is under the pointer and, after a click, marks it. Returns whether it did."""
        origin, direction = self._ray
        settings, surface = context.scene.physpart, pointing.surface_along(context, origin, direction)
        slot = (
            None
            if self._for_grip
            else pointing.slot_along(world_slots(context), origin, direction, surface[2] if surface else np.inf)
        )
        session.current.highlight = (
            ((settings.kind if settings.kind_chosen else slot.kind).title(), slot.box) if slot else None
        )
        redraw()
        if not self._clicked or not (self._for_grip or self._overview):
            return False
        self._clicked = False
        if slot:
            if not settings.kind_chosen:
                settings.kind, settings.kind_chosen = slot.kind.upper(), False
            pointing.keep_mark(context, slot.mark)
        elif surface and self._overview:
            triangles = self._snapshot.cabinet.triangles
            pointing.keep_mark(context, pointing.mark_before(self._overview, surface[1], direction, triangles))
        elif surface:
            pointing.keep_mark(context, surface[1], on=surface[0])
        return bool(slot or surface)

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type in ("ESC", "RIGHTMOUSE") or context.scene.physpart.cabinet is None:
            self.cancel(context)
            return {"CANCELLED"}
        changed = False
        if self._search and self._search.done():
            search, self._search, changed = self._search, None, True
            if error := search.exception():
                self.cancel(context)
                self.report({"ERROR"}, in_sidebar_words(str(error), False))
                return {"CANCELLED"}
            self._overview = search.result()
            keep_slots(context, self._overview.slots, context.scene.physpart.cabinet, self._snapshot.unit)
        click = pointing.is_click(event)
        viewport = (
            (click or event.type == "MOUSEMOVE") and not self._clicked and pointing.viewport_under(context, event)
        )
        if viewport:
            self._ray, self._clicked, changed = pointing.ray_through(*viewport), click, True
        if changed and self._ray and self._look(context):
            self.cancel(context)
            return {"FINISHED"}
        return {"RUNNING_MODAL"} if click and viewport else {"PASS_THROUGH"}


def slots_of_selection(cabinet: bpy.types.Object) -> Generator[tuple[Any, ...], Overview, tuple[Snapshot, Overview]]:
    """The selected units as they are now, and their empty slots."""
    units = selected_units(bpy.context, cabinet)
    snapshot = Snapshot(cabinet, others=units)
    members = [{obj.session_uid for obj in family(unit)} for unit in units]
    subject = [part.mesh for part in snapshot.asset.parts], members, chosen_runtime()
    if not (found := session.current.found) or found[0] != subject:  # meshes that have not changed are the same ones
        found = subject, (yield "slots", snapshot.asset, unit_triangles(snapshot.cabinet, units))
    session.current.found = found
    return snapshot, found[1]


class FindSlots(JobOperator):
    """List every empty slot of the cabinet, or of all the selected units"""

    bl_idname = "physpart.find_slots"
    bl_label = "Find Slots"

    def steps(self) -> Steps:
        snapshot, overview = yield from slots_of_selection(_adopt_cabinet(bpy.context))
        keep_slots(bpy.context, overview.slots, snapshot.objects()[0], snapshot.unit)
        return f"Found {counted(['empty slot'] * len(overview.slots))}." if overview.slots else "Found no empty slot."


class UseSlot(bpy.types.Operator):
    """Mark this slot"""

    bl_idname = "physpart.use_slot"
    bl_label = "Use Slot"
    bl_options = {"UNDO"}
    index: IntProperty(min=0)

    def execute(self, context: Context) -> set[str]:
        for slot in world_slots(context)[self.index : self.index + 1]:
            context.scene.physpart.kind = slot.kind.upper()
            pointing.keep_mark(context, slot.mark)
            redraw()
            return {"FINISHED"}
        return {"CANCELLED"}


class ClearMark(bpy.types.Operator):
    """Forget the mark, and let PhysPart choose the place"""

    bl_idname = "physpart.clear_mark"
    bl_label = "Clear Mark"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> set[str]:
        context.scene.physpart.has_mark = False
        redraw()
        return {"FINISHED"}


CLASSES = (MarkSlot, FindSlots, UseSlot, ClearMark)
