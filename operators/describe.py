"""Describe Object: makes a whole object, or makes again what is not kept of one."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.props import BoolProperty
from bpy.types import Context, Event, UILayout

from ..model_runtime.errors import PartError
from ..model_runtime.model.answers import Described
from ..model_runtime.model.request import Wish
from ..physpart_blender import objects, session
from ..physpart_blender.parts import all_or_nothing, select_only
from ..physpart_blender.preferences import chosen_path
from ..physpart_blender.properties import Describing
from ..physpart_blender.units import metres_per_unit
from .adjust import Adjustable, mirror
from .change import Replacing
from .complete import refuse_faults
from .job import Snapshot, Steps


def _wish() -> Wish:
    asked = bpy.context.scene.physpart.describing
    if asked.source == "PICTURE" and not asked.image:
        raise PartError("Choose a picture first.")
    image = bpy.path.abspath(asked.image) if asked.source == "PICTURE" else ""
    size = tuple(side * metres_per_unit(bpy.context.scene) for side in asked.size)
    return Wish(asked.prompt, image, size, asked.seed, asked.variety, chosen_path("encoders"), bpy.app.online_access)


def draw_wish(layout: UILayout, asked: Describing) -> None:
    """The settings beside the prompt: the sidebar's, or the operator's own."""
    column = layout.column(align=True)
    for index, side in enumerate(("Width", "Depth", "Height")):
        column.prop(asked, "size", index=index, text=side if asked.size[index] else f"Any {side}")
    column = layout.column(align=True)
    for name in ("variety", "seed", "count"):
        column.prop(asked, name)


class DescribeObject(Adjustable):
    """Make a whole rigged object, at the 3D cursor, from the prompt or the picture"""

    bl_idname = "physpart.describe"
    bl_label = "Make Object"
    bl_options = {"REGISTER", "UNDO"}
    bl_property = "prompt"
    panel = "describe"
    prompt: mirror(Describing, "prompt")
    size: mirror(Describing, "size")
    variety: mirror(Describing, "variety")
    seed: mirror(Describing, "seed")
    count: mirror(Describing, "count")
    ask: BoolProperty(description="Ask for the prompt first", options={"SKIP_SAVE", "HIDDEN"})

    def settings(self, context: Context) -> Describing:
        return context.scene.physpart.describing

    def draw(self, context: Context) -> None:
        if self.settings(context).source == "WORDS":
            self.layout.prop(self, "prompt", text="")
        draw_wish(self.layout, self)

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not self.ask:
            return super().invoke(context, event)
        self.ask, self._asking, self.settings(context).source = False, True, "WORDS"
        self.prepare(context)
        return context.window_manager.invoke_props_dialog(self, width=420, title="Describe", confirm_text=self.bl_label)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not session.current.job and context.mode == "OBJECT"

    def steps(self) -> Steps:
        wish, made = _wish(), list[Described]()
        for number in range(bpy.context.scene.physpart.describing.count):
            made.append((yield "describe", replace(wish, seed=wish.seed + number)))
            refuse_faults(made[-1].asset.parts)
        with all_or_nothing():
            bodies = [objects.add_object(bpy.context, described) for described in made]
        pitch = 1.5 * max(np.ptp(one.asset.body.vertices[:, 0]) for one in made) / metres_per_unit(bpy.context.scene)
        for number, body in enumerate(bodies):
            body.location = np.add(bpy.context.scene.cursor.location, (number * pitch, 0, 0))
        bpy.context.view_layer.update()
        bpy.context.scene.physpart.cabinet = bodies[0]
        select_only(bpy.context, bodies[0])
        notes = dict.fromkeys(note for one in made for note in one.asset.notes)
        return made[0].summary if len(made) == 1 else " ".join([f"Made {len(made)} variations.", *notes])


class Regenerate(Replacing):
    """Make all that is not kept of the active object again, from the prompt or the picture as it is now"""

    bl_idname = "physpart.regenerate"
    bl_label = "Generate the Rest"
    panel = "describe"
    vary: BoolProperty(description="Go on to the next seed", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        body = objects.body_of(context.object)
        return DescribeObject.poll(context) and body is not None and not body.library

    def steps(self) -> Steps:
        body, wish = objects.body_of(bpy.context.object), _wish()
        wish, snapshot = replace(wish, seed=wish.seed + self.vary), Snapshot(body)
        kept = objects.kept_parts(bpy.context, body)
        described: Described = yield "describe", wish, objects.stored(body)["recipe"], kept
        refuse_faults(described.asset.parts)
        body = snapshot.objects()[0]
        if [part.name for part in objects.kept_parts(bpy.context, body)] != [part.name for part in kept]:
            raise PartError("What is kept changed while PhysPart was working, so nothing was replaced. Try again.")
        objects.replace_unkept(bpy.context, body, described, self.replace_edits)
        bpy.context.scene.physpart.describing.seed = wish.seed
        select_only(bpy.context, body)
        return described.summary


CLASSES = (DescribeObject, Regenerate)
