"""The base of every operator that needs the worker: it waits without freezing, and is one undo step."""

from collections.abc import Generator, Iterable
from concurrent.futures import Future
from typing import Any

import bpy
from bpy.types import Context, Event, Object

from ..model_runtime.errors import NO_ROOM, FrontExists, PartError
from ..physpart_blender import cabinet as cabinets
from ..physpart_blender import session
from ..physpart_blender.following import follow_selection
from ..physpart_blender.overlay import redraw
from ..physpart_blender.preferences import chosen_runtime, warm_up
from ..physpart_blender.shading import colours_of
from ..physpart_blender.wording import in_sidebar_words

OFFERS = {NO_ROOM: "cut_cavity"}
Steps = Generator[tuple[Any, ...], Any, str]


def chosen_cabinet(context: Context) -> Object:
    cabinet = context.scene.physpart.cabinet or context.object
    if cabinet is None or cabinet.name not in context.view_layer.objects:
        raise PartError("Select the furniture first.")
    return cabinet


class Snapshot:
    """The furniture as it was sent to the worker. It holds no Blender data, which an undo would free."""

    def __init__(self, owner: Object, leaving_out: Object | None = None, others: Iterable[Object] = ()) -> None:
        self._uids = owner.session_uid, leaving_out and leaving_out.session_uid
        self._others = [other.session_uid for other in others]
        objects = self._members(owner, leaving_out)
        self.cabinet = cabinets.read(
            bpy.context, objects, owner.name, extra_maps=colours_of, memory=session.current.memory
        )
        self.asset, self.unit = self.cabinet.asset, self.cabinet.unit
        self._fingerprint = cabinets.fingerprint(bpy.context, objects)

    def _members(self, owner: Object, leaving_out: Object | None) -> set[Object]:
        others = [obj for obj in bpy.context.view_layer.objects if obj.session_uid in self._others]
        return cabinets.members(bpy.context, owner, others) - (cabinets.family(leaving_out) if leaving_out else set())

    def objects(self) -> tuple[Object, Any]:
        """The owner and the object left out, provided that the furniture is still as it was."""
        bpy.context.view_layer.update()
        owner, left_out = (cabinets.by_uid(bpy.context.view_layer.objects, uid) for uid in self._uids)
        if owner is None or (self._uids[1] and left_out is None):
            raise PartError("The furniture was removed while PhysPart was working, so nothing was added.")
        if cabinets.fingerprint(bpy.context, self._members(owner, left_out)) != self._fingerprint:
            raise PartError("The furniture changed while PhysPart was working, so nothing was added. Try again.")
        return owner, left_out


class JobOperator(bpy.types.Operator):
    """`steps` yields tasks for the worker and receives the answers, then changes the scene and returns a report."""

    bl_options = {"UNDO"}
    panel = "complete"
    _asking = _finished = False

    def steps(self) -> Steps:
        raise NotImplementedError

    def prepare(self, context: Context) -> None:
        """Runs before the steps."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not session.current.job

    def _fail(self, error: PartError) -> set[str]:
        message = in_sidebar_words(str(error), bpy.context.scene.physpart.has_mark)
        session.current.say(message, failed=True)
        session.current.offer = "make_openable" if isinstance(error, FrontExists) else OFFERS.get(str(error), "")
        self.report({"ERROR"}, message)
        return {"CANCELLED"}

    def _advance(self, first: bool = False) -> set[str]:
        """Runs the steps as far as their next task, or their end."""
        state = session.current
        try:
            if first:
                state.hit, state.cancelled, state.panel = None, False, self.panel
                state.say("")
                self.prepare(bpy.context)
                self._steps = self.steps()
            task = self._steps.send(None if first else self._answer.result())
            if state.device is None:
                warm_up()
            self._answer: Future[Any] = state.worker.submit(*task, **chosen_runtime())
        except PartError as error:
            return self._fail(error)
        except StopIteration as end:
            state.message, self._finished = in_sidebar_words(end.value, False), True
            self.report({"WARNING" if state.failed else "INFO"}, state.message)
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[str]:
        if self._asking:  # a dialog's button cannot wait for the worker, so a second run of the operator does
            answers = {name: getattr(self, name) for name in self.properties.keys()}  # noqa: SIM118 - not a dict
            getattr(bpy.ops.physpart, self.bl_idname.rpartition("_OT_")[2])("INVOKE_DEFAULT", True, **answers)
            return {"CANCELLED"}
        if self.options.is_repeat:  # following the selection is no undo step, so the undo has taken it back
            follow_selection(context)
        outcome = self._advance(first=True)
        while "RUNNING_MODAL" in outcome:
            outcome = self._advance()
        return outcome

    def _wait(self, context: Context, outcome: set[str]) -> set[str]:
        if "RUNNING_MODAL" in outcome:
            session.current.job = self.bl_label
            self._timer = context.window_manager.event_timer_add(0.02, window=context.window)
        return outcome

    def start(self, context: Context) -> bool:
        follow_selection(context)
        return "RUNNING_MODAL" in self._wait(context, self._advance(first=True))

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not self.start(context):
            return {"FINISHED"} if self._finished else {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _stop_waiting(self, context: Context) -> None:
        session.current.job, session.current.highlight = "", None
        context.window_manager.event_timer_remove(self._timer)
        redraw()

    def modal(self, context: Context, event: Event) -> set[str]:
        if session.current.cancelled or (event.type == "ESC" and event.value == "PRESS"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if not self._answer.done():
            for region in context.area.regions if context.area else ():
                if region.type == "UI":
                    region.tag_redraw()
            return {"PASS_THROUGH"}
        self._stop_waiting(context)
        return self._wait(context, self._advance())

    def cancel(self, context: Context) -> None:
        """Also called by Blender when another file is loaded."""
        if session.current.job:
            self._stop_waiting(context)
            if not self._answer.done():
                session.current.worker.stop()
                warm_up()
