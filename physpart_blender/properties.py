"""The sidebar's settings, stored with the scene."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..model_runtime.model.kinds import CLEARANCE, KINDS, SIDES
from ..model_runtime.model.request import MOST_SHARING
from . import session
from .preferences import warm_up
from .print_properties import Hardware, Printing
from .simulating import Simulating
from .thumbnails import AUTO, place_of, style_choices, styles_of
from .units import metres_per_unit


def choices(*names: str, automatic: bool = True) -> list[tuple[str, str, str]]:
    """Enum items. Files store an item's position, so new names go at the end."""
    items = [(name.upper(), name.title(), "") for name in names]
    return [(AUTO, "Automatic", "Chosen from the furniture"), *items] if automatic else items


def chosen(value: str) -> Any:
    return None if value == AUTO else value.lower()


HINGES, MOUNTS, KNOBS = choices(*SIDES), choices("inset", "overlay"), choices("pull", "dial")
GRIPS = [("NONE", "None", ""), *choices("handle", "knob")]


def _cabinet_changed(settings: "Settings", context: bpy.types.Context) -> None:
    active = context.view_layer.objects.active
    settings.has_mark, settings.followed = False, active.name if active else ""
    session.current.forget()
    if settings.cabinet and session.current.device is None and not bpy.app.background:
        warm_up()


class Describing(bpy.types.PropertyGroup):
    source: EnumProperty(
        name="From", items=[("WORDS", "Words", "", "FONT_DATA", 0), ("PICTURE", "Picture", "", "IMAGE_DATA", 1)]
    )
    prompt: StringProperty(name="Prompt", description="Such as: a sideboard with two drawers over two doors")
    image: StringProperty(name="Picture", subtype="FILE_PATH", description="Of one object, seen from in front")
    size: FloatVectorProperty(
        name="Size",
        unit="LENGTH",
        min=0,
        description="Overall width, depth and height, without grips. 0 leaves one open",
    )
    variety: FloatProperty(name="Variety", default=1, min=0, max=2, description="0 always makes the likeliest object")
    seed: IntProperty(name="Seed", min=0)
    count: IntProperty(name="Variations", default=1, min=1, max=12, description="How many to make, side by side")


class Settings(bpy.types.PropertyGroup):
    cabinet: PointerProperty(
        type=bpy.types.Object,
        name="Cabinet",
        description="The furniture, with its children and the objects that touch it. It follows the selection",
        update=_cabinet_changed,
    )
    followed: StringProperty(description="The object that was active when the cabinet was last chosen")
    kind: EnumProperty(
        name="Kind", items=choices(*KINDS, automatic=False), update=lambda self, _: setattr(self, "kind_chosen", True)
    )
    kind_chosen: BoolProperty(description="The artist set the kind for this part, so a slot's likely kind does not")
    has_mark: BoolProperty()
    mark_point: FloatVectorProperty(description="In the cabinet's own coordinates, so that it follows the cabinet")
    mark_normal: FloatVectorProperty()
    door: EnumProperty(name="Opens As", items=choices("hinged", "sliding", "lid", automatic=False))
    count: IntProperty(
        name="Split Into", default=1, min=1, max=MOST_SHARING, description="How many equal fronts share the opening"
    )
    size: FloatVectorProperty(
        name="Size", unit="LENGTH", min=0, precision=4, description="Width, height and depth. 0 leaves one to PhysPart"
    )
    source: PointerProperty(
        type=bpy.types.Object,
        name="Use This One",
        description="A handle, knob or front from anywhere in the scene, to be copied",
        poll=lambda _, obj: obj.type == "MESH",
    )
    hinge: EnumProperty(name="Hinge", items=HINGES)
    mount: EnumProperty(name="Mount", items=MOUNTS)
    knob: EnumProperty(name="Action", items=KNOBS)
    grip: EnumProperty(name="Handle", items=GRIPS, default=AUTO, description="What a new drawer or door is opened by")
    style_name: StringProperty(description="By name, as a list's positions differ between kinds and releases")
    style: EnumProperty(
        name="Style",
        items=lambda self, _: style_choices(self.kind.lower()),
        get=lambda self: place_of(self.kind.lower(), self.style_name),
        set=lambda self, place: setattr(self, "style_name", ("", *styles_of(self.kind.lower()))[place]),
    )
    match_siblings: BoolProperty(name="Match Siblings", default=True, description="Reuse a part that the furniture has")
    detail: EnumProperty(
        name="Detail",
        items=choices("low", "medium", "high"),
        description="How finely a generated part's curves are divided. Automatic is Medium, or High for real hardware",
    )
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
    opening_metres: FloatVectorProperty(default=(0.4, 0.15, 0.45), min=0.01, max=3)
    opening: FloatVectorProperty(
        name="Opening",
        description="The opening's width, height and depth",
        unit="LENGTH",
        precision=4,
        get=lambda self: [side / metres_per_unit(self.id_data) for side in self.opening_metres],
        set=lambda self, sides: setattr(
            self, "opening_metres", [side * metres_per_unit(self.id_data) for side in sides]
        ),
    )
    show_fronts: BoolProperty(name="Show Fronts", default=True, description="Colour and number the fronts in the view")
    printing: PointerProperty(type=Printing)
    hardware: PointerProperty(type=Hardware)
    describing: PointerProperty(type=Describing)
    simulating: PointerProperty(type=Simulating)


CLASSES = (Simulating, Printing, Hardware, Describing, Settings)
