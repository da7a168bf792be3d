"""Make Openable, and adding a front that it missed."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, FloatVectorProperty
from bpy.types import Context, Event, Object

from ..model_runtime.errors import PartError
from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.answers import counted
from ..model_runtime.model.asset import Asset
from ..model_runtime.model.proposed import SAME_FACING, ProposedPart
from ..model_runtime.model.request import Mark
from ..physpart_blender import cabinet as cabinets
from ..physpart_blender import opened, pointing, proposal, rig, selection, session
from ..physpart_blender.parts import all_or_nothing, select_only
from ..physpart_blender.proposal import Front, new_front
from ..physpart_blender.units import metres_per_unit, moved_mark, scaling
from .change import Replacing
from .job import Steps

NOTHING_FOUND = "Found no drawer, door or lid, so nothing was changed. If one was missed, click it with the eyedropper."


class _NothingFound(PartError):
    """No fault of the artist's or of a script's, so it is reported as a warning."""


class Furniture:
    """Static objects, or a copy that already opens, as sent to the worker. It holds no Blender data."""

    def __init__(self, context: Context, objects: set[Object], body: Object | None = None) -> None:
        self._uids, self._body = {obj.session_uid for obj in objects}, body and body.session_uid
        self._unit = metres_per_unit(context.scene)
        if body:
            self.source, self.fronts = opened.read_source(context, body), proposal.load(body).fronts
            self.to_own, self._deleted = np.linalg.inv(proposal.to_world(body)), opened.deleted_keys(body)
        else:
            opened.require_own(objects)
            self.source, self.fronts = opened.read_static(context, objects).asset, ()
            self.to_own, self._deleted = scaling(self._unit), set()
        self.built, self._was = self.source, self._state()

    @classmethod
    def of_copy(cls, context: Context, body: Object) -> "Furniture":
        return cls(context, opened.others_on(context, body), body)

    @classmethod
    def around(cls, context: Context, obj: Object) -> "Furniture":
        """The furniture that an object is of, taken with the rest of the selection if it is selected."""
        if body := proposal.body_of(obj):
            return cls.of_copy(context, body)
        chosen = [one for one in context.selected_objects if not proposal.body_of(one)] if obj.select_get() else []
        pieces, own = selection.pieces_of_furniture(context, [obj, *chosen]), cabinets.family(obj)
        return cls(context, next((piece for piece in pieces if piece & own), pieces[0]))

    def _found(self) -> tuple[set[Object], Object]:
        objects = bpy.context.view_layer.objects
        return {obj for obj in objects if obj and obj.session_uid in self._uids}, cabinets.by_uid(objects, self._body)

    def _state(self) -> object:
        bpy.context.view_layer.update()
        objects, body = self._found()
        return cabinets.fingerprint(bpy.context, objects), body and body.get(proposal.KEY)

    def build(self, fronts: Sequence[Front]) -> Generator[tuple[Any, ...], Asset, None]:
        """A front that fails its check is left in the body, with its fault, for the artist to correct."""
        self.fronts, self.built = proposal.in_reading_order([replace(one, fault="") for one in fronts]), self.source
        while trying := [front for front in self.fronts if not front.fault]:
            built = yield "build", self.source, [front.part for front in trying]
            faults = {
                front.key: " and ".join(fault for one in built.family(part) for fault in one.faults)
                for front, part in zip(trying, opened.cut_parts(self.source, built), strict=True)
                if front.key not in self._deleted
            }
            if not any(faults.values()):
                self.built = built
                return
            self.fronts = tuple(replace(front, fault=faults.get(front.key, front.fault)) for front in self.fronts)

    def require_unchanged(self) -> None:
        if self._state() != self._was:
            raise PartError("The furniture changed while PhysPart was working, so nothing was done. Try again.")

    def put(self, replace_edits: bool = False) -> Object:
        """Puts what was built into the scene, and returns its body."""
        context, (objects, body) = bpy.context, self._found()
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        if body:
            opened.rebuild(context, body, self.source, self.built, self.fronts, replace_edits)
            return body
        body = opened.add_copy(context, objects, self.source, self.built, self.fronts, self._unit)
        context.scene.physpart.cabinet = body
        return body


def report_on(pieces: Sequence[Furniture]) -> str:
    """What opens, and what does not."""
    opening: list[str] = [front.part.kind for piece in pieces for front in piece.fronts if not front.fault]
    stuck = [
        f"{front.part.kind.capitalize()} {number} {front.fault}, so it stays closed."
        for piece in pieces
        for number, front in enumerate(piece.fronts, 1)
        if front.fault
    ]
    session.current.failed = bool(stuck)
    listed = " and ".join(counted(opening).rsplit(", ", 1))
    total = f"{listed} now open{'s' * (len(opening) == 1)}." if opening else "Nothing opens."
    return " ".join([total, *stuck, *(note for piece in pieces for note in piece.built.notes)])


def choose(context: Context, body: Object, key: str) -> None:
    """Makes a front the one that the sidebar corrects."""
    session.current.front = key
    select_only(context, proposal.nodes(body).get(key, body))


def _covers(part: ProposedPart, other: ProposedPart) -> bool:
    """Whether the other's middle is on this one."""
    box = part.box[:, :2]
    middle = transform(np.linalg.inv(part.frame) @ other.frame, other.box.mean(axis=0))[:2]
    return bool(part.facing @ other.facing > SAME_FACING and ((box[0] < middle) & (middle < box[1])).all())


class _Opening(Replacing):
    bl_options = {"REGISTER", "UNDO"}
    panel = "openable"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not session.current.job and context.mode in ("OBJECT", "EDIT_MESH")

    def _add(self, furniture: Furniture, part: ProposedPart) -> Steps:
        for number, front in enumerate(furniture.fronts, 1):
            if _covers(front.part, part):
                raise PartError(f"That is {front.part.kind} {number} already. Correct it, or drop it first.")
        yield from furniture.build([*furniture.fronts, added := new_front(part)])
        furniture.require_unchanged()
        choose(bpy.context, furniture.put(self.replace_edits), added.key)
        return report_on([furniture])

    def add_at(self, furniture: Furniture, mark: Mark) -> Steps:
        """`mark` is in the closed world."""
        part = yield "propose at", furniture.source, moved_mark(mark, furniture.to_own)
        return (yield from self._add(furniture, part))

    def add_selected_faces(self) -> Steps:
        triangles: Array = selection.selected_faces(bpy.context)
        if not len(triangles):
            raise PartError("Select the faces of one drawer, door or lid first.")
        furniture = Furniture.around(bpy.context, bpy.context.object)
        polygons = selection.polygons_at(furniture.source.body.mesh, transform(furniture.to_own, triangles))
        if not len(polygons):
            raise PartError("These faces are not of the furniture as it was modelled. Select the faces of a front.")
        return (yield from self._add(furniture, (yield "propose for", furniture.source, polygons)))


class MakeOpenable(_Opening):
    """Make the selected furniture's drawers, doors and lids open, on a copy. In Edit Mode, only the selected front"""

    bl_idname = "physpart.make_openable"
    bl_label = "Make Openable"
    at_mark: BoolProperty(description="Open only the front at Complete Part's mark", options={"SKIP_SAVE", "HIDDEN"})

    def _fail(self, error: PartError) -> set[str]:
        if not isinstance(error, _NothingFound):
            return super()._fail(error)
        session.current.say(str(error))
        self.report({"WARNING"}, str(error))
        return {"CANCELLED"}

    def _at_mark(self) -> Steps:
        mark = pointing.kept_mark(bpy.context)
        if mark is None:
            raise PartError("Press Mark Slot and click the front first.")
        report = yield from self.add_at(Furniture.around(bpy.context, bpy.context.scene.physpart.cabinet), mark)
        bpy.context.scene.physpart.has_mark = False
        return report

    def steps(self) -> Steps:
        context = bpy.context
        if self.at_mark:
            return (yield from self._at_mark())
        if context.mode == "EDIT_MESH" and any(obj.data.total_face_sel for obj in context.objects_in_mode):
            return (yield from self.add_selected_faces())
        static = [obj for obj in context.selected_objects if not proposal.body_of(obj)]
        groups = selection.pieces_of_furniture(context, static) if static or not context.selected_objects else []
        groups = [own for group in groups if (own := {obj for obj in group if not proposal.body_of(obj)})]
        if not groups:
            raise PartError("This furniture opens already. To open more of it, press Add Front.")
        pieces = [Furniture(context, group) for group in groups]
        for piece in pieces:
            yield from piece.build([new_front(part) for part in (yield "propose", piece.source)])
        pieces = [piece for piece in pieces if piece.fronts]
        if not pieces:
            raise _NothingFound(NOTHING_FOUND)
        for piece in pieces:
            piece.require_unchanged()
        with all_or_nothing():
            bodies = [piece.put() for piece in pieces]
        choose(bpy.context, bodies[-1], "")
        return report_on(pieces)


class AddFront(_Opening):
    """Click a drawer, door or lid to make it open. In Edit Mode, the selected faces are the front"""

    bl_idname = "physpart.add_front"
    bl_label = "Add Front"
    point: FloatVectorProperty(description="On the closed front, in the world", options={"SKIP_SAVE", "HIDDEN"})
    normal: FloatVectorProperty(description="The way that the front faces", options={"SKIP_SAVE", "HIDDEN"})
    _picking = False

    def steps(self) -> Steps:
        context = bpy.context
        if not any(self.normal) and context.mode == "EDIT_MESH":
            return self.add_selected_faces()
        if not any(self.normal) or context.object is None:
            raise PartError("Select the furniture, and give the `point` and `normal` of its front.")
        return self.add_at(Furniture.around(context, context.object), Mark(tuple(self.point), tuple(self.normal)))

    def invoke(self, context: Context, event: Event) -> set[str]:
        if any(self.normal) or context.mode == "EDIT_MESH":
            return super().invoke(context, event)
        self._picking = True
        pointing.begin_picking(context, "Click a drawer, door or lid. Esc cancels.")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if self._picking:
            self._picking = False
            pointing.end_picking(context)
        else:
            super().cancel(context)

    def modal(self, context: Context, event: Event) -> set[str]:
        if not self._picking:
            return super().modal(context, event)
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        viewport = pointing.is_click(event) and pointing.viewport_under(context, event)
        if not viewport:
            return {"PASS_THROUGH"}
        surface = pointing.surface_along(context, *pointing.ray_through(*viewport))
        if surface is None:
            return {"RUNNING_MODAL"}
        self.cancel(context)
        obj, mark = surface[0], moved_mark(surface[1], rig.closing(surface[0]))
        if not obj.select_get():
            select_only(context, obj)
        context.view_layer.objects.active, self.point, self.normal = obj, mark.point, mark.normal
        return {"RUNNING_MODAL"} if self.start(context) else {"CANCELLED"}


CLASSES = (MakeOpenable, AddFront)
