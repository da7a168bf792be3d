"""The sidebar's settings, stored with the scene."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, PointerProperty

from ..model_runtime.kinds import CLEARANCE, KINDS, SIDES
from . import session
from .preferences import warm_up
from .units import metres_per_unit

AUTO = "AUTO"


def choices(*names: str, automatic: bool = True) -> list[tuple[str, str, str]]:
    """Enum items. Files store an item's position, so new names go at the end."""
    items = [(name.upper(), name.title(), "") for name in names]
    return [(AUTO, "Automatic", "Chosen from the furniture"), *items] if automatic else items


def chosen(value: str) -> Any:
    return None if value == AUTO else value.lower()


HINGES, MOUNTS, KNOBS = choices(*SIDES), choices("inset", "overlay"), choices("pull", "dial")
GRIPS = [("NONE", "None", ""), *choices("handle", "knob")]


def _cabinet_changed(settings: "Settings", context: bpy.types.Context) -> None:
    settings.has_mark = False
    session.current.forget()
    if settings.cabinet and session.current.device is None and not bpy.app.background:
        warm_up()


class Settings(bpy.types.PropertyGroup):
    cabinet: PointerProperty(
        type=bpy.types.Object,
        name="Cabinet",
        description="The furniture. Its children and the objects that touch it count as part of it",
        update=_cabinet_changed,
    )
    kind: EnumProperty(
        name="Kind", items=choices(*KINDS, automatic=False), update=lambda self, _: setattr(self, "kind_chosen", True)
    )
    kind_chosen: BoolProperty(description="The artist set the kind for this part, so a slot's likely kind does not")
    has_mark: BoolProperty()
    mark_point: FloatVectorProperty(description="In the cabinet's own coordinates, so that it follows the cabinet")
    mark_normal: FloatVectorProperty()
    hinge: EnumProperty(name="Hinge", items=HINGES)
    mount: EnumProperty(name="Mount", items=MOUNTS)
    knob: EnumProperty(name="Action", items=KNOBS)
    grip: EnumProperty(name="Bring", items=GRIPS, description="A handle or knob for the new drawer or door")
    match_siblings: BoolProperty(name="Match Siblings", default=True, description="Reuse a part that the furniture has")
    seed: IntProperty(name="Seed", min=0)
    clearance_metres: FloatProperty(default=CLEARANCE, min=1e-5, max=0.01)
    clearance: FloatProperty(
        name="Clearance",
        description="The gap on each side of the part",
        subtype="DISTANCE",
        min=0,
        precision=4,
        step=0.01,
        get=lambda self: self.clearance_metres / metres_per_unit(self.id_data),
        set=lambda self, value: setattr(self, "clearance_metres", value * metres_per_unit(self.id_data)),
    )


CLASSES = (Settings,)
