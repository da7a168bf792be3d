"""The list that Find Slots makes: each slot's kind, and whether Complete All fills it. It is never saved."""

import json
from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, Object

from ..model_runtime.model.answers import Slot
from . import session
from .pointing import moved_slot
from .properties import choices
from .rig import closed_matrix
from .units import metres_per_unit, scaling

SAME_SLOT = 0.01  # metres between the marks of a slot that has been found twice


def _redraw(row: "SlotRow", context: Context) -> None:
    if context.area:
        context.area.tag_redraw()


class SlotRow(bpy.types.PropertyGroup):
    use: BoolProperty(name="Fill", default=True, description="Have All fill this slot", update=_redraw)
    kind: EnumProperty(name="Kind", items=choices("drawer", "door", automatic=False), update=_redraw)


def keep_slots(context: Context, slots: Sequence[Slot], cabinet: Object, unit: float) -> None:
    """`slots` are in metres."""
    to_cabinet, rows = np.linalg.pinv(closed_matrix(cabinet)) @ scaling(1 / unit), context.window_manager.physpart_slots
    session.current.slots = tuple(moved_slot(slot, to_cabinet) for slot in slots)
    rows.clear()
    for slot in slots:
        rows.add().kind = slot.kind.upper()


def world_slots(context: Context) -> tuple[Slot, ...]:
    """With the kinds that the list now gives them."""
    cabinet, rows = context.scene.physpart.cabinet, context.window_manager.physpart_slots
    if not cabinet or not session.current.slots:
        return ()
    to_world, listed = closed_matrix(cabinet), zip(session.current.slots, rows, strict=False)
    return tuple(replace(moved_slot(slot, to_world), kind=row.kind.lower()) for slot, row in listed)


def choices_text(context: Context) -> str:
    """The list's ticks and kinds, in a form that an operator can keep for Adjust Last Operation."""
    unit, listed = (
        metres_per_unit(context.scene),
        zip(world_slots(context), context.window_manager.physpart_slots, strict=False),
    )
    return json.dumps([([unit * x for x in slot.mark.point], row.use, slot.kind) for slot, row in listed])


def as_chosen(slots: Sequence[Slot], text: str) -> list[Slot]:
    """The ticked ones, of the kinds chosen. A slot that was not listed counts as ticked."""
    listed, chosen = json.loads(text), []
    points = np.reshape([point for point, _, _ in listed], (-1, 3))
    for slot in slots:
        same = np.flatnonzero(np.linalg.norm(points - slot.mark.point, axis=1) < SAME_SLOT)
        _, use, kind = listed[same[0]] if len(same) else (None, True, slot.kind)
        chosen += [replace(slot, kind=kind)] * use
    return chosen


CLASSES = (SlotRow,)
