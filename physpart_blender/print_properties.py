"""The sidebar's settings for prints and for real hardware. Lengths are millimetres, whatever the scene's units."""

import math

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty, IntVectorProperty

from ..model_runtime.model.fixing import KEYS, TEETH, THREADS, Fixing
from ..model_runtime.model.print_settings import PRINTERS, PrintSettings

USUAL = PRINTERS["fdm"]
# Files store an item's position, so new ones go at the end.
TYPES = [(name, name.title(), "") for name in KEYS]
HOLDS = [
    ("tapped", "Tapped", "The screw cuts its own thread"),
    ("insert", "Insert", "A heat-set brass insert"),
    ("nut", "Nut", "A nut slides into a slot"),
]


def _printer_changed(printing: "Printing", context: bpy.types.Context) -> None:
    printing.clearance_mm, printing.wall_mm, _ = PRINTERS[printing.printer.lower()]


class Printing(bpy.types.PropertyGroup):
    ratio: FloatProperty(name="Scale 1:", default=1, min=0.01, max=100, description="5 prints at a fifth of the size")
    printer: EnumProperty(name="Printer", items=[("FDM", "FDM", ""), ("RESIN", "Resin", "")], update=_printer_changed)
    clearance_mm: FloatProperty(name="Clearance mm", default=USUAL.clearance, min=0.02, max=10, description="Per side")
    wall_mm: FloatProperty(name="Wall mm", default=USUAL.wall, min=0.2, max=20, description="The thinnest")
    bed_mm: FloatVectorProperty(name="Bed mm", default=PrintSettings.bed_mm, min=20, precision=0)
    all_parts: BoolProperty(name="All Parts", description="Every part of the cabinet, and not only the active one")
    cabinet: BoolProperty(name="Cabinet Too", description="It comes anyway if hinges, runners or pegs change it")
    lay_flat: BoolProperty(name="Lay Flat", default=True)
    split: BoolProperty(name="Split", default=True, description="Dovetail together what does not print in one piece")
    supports: BoolProperty(name="Supports", description="You will print with supports, so overhangs are no fault")
    light: BoolProperty(
        name="Walls by Size",
        default=True,
        description="While Wall is at its usual value, a full-size drawer's walls are 1.2 to 2.4 mm, to suit its size",
    )
    dividers: IntVectorProperty(
        name="Dividers", size=2, min=0, max=30, description="From front to back, and from side to side"
    )
    label: BoolProperty(name="Label Holder")
    finger_pull: BoolProperty(name="Finger Pull", description="A scoop in the front's top edge")
    stop: BoolProperty(name="Stop", description="A tab on the back, and a catch to glue above the opening")

    def for_runtime(self) -> PrintSettings:
        is_usual = self.light and math.isclose(self.wall_mm, PRINTERS[self.printer.lower()].wall, rel_tol=1e-6)
        switches = ("cabinet", "lay_flat", "split", "supports", "label", "finger_pull", "stop")
        return PrintSettings(
            1 / self.ratio,
            self.printer.lower(),
            self.clearance_mm,
            None if is_usual else self.wall_mm,
            tuple(self.bed_mm),
            dividers=tuple(self.dividers),
            **{name: getattr(self, name) for name in switches},
        )


class Hardware(bpy.types.PropertyGroup):
    type: EnumProperty(name="Held By", items=TYPES)
    centres_mm: FloatProperty(name="Centres mm", default=96, min=0, description="Between the screws; 3.5 in is 88.9")
    thread: EnumProperty(name="Thread", items=[(name, name, "") for name in THREADS], default="M4")
    hold: EnumProperty(name="Hold", items=HOLDS)
    diameter_mm: FloatProperty(name="Shaft mm", default=6, min=0, description="Its diameter, or a square one's side")
    flat_mm: FloatProperty(name="Flat mm", default=4.5, min=0, description="From the flat to the far side")
    depth_mm: FloatProperty(name="Depth mm", default=12, min=0, description="How far the shaft goes into the knob")
    teeth: IntProperty(name="Teeth", default=Fixing.teeth, min=TEETH[0], max=TEETH[1])
    pointer_deg: FloatProperty(name="Pointer °", min=-360, max=360, description="Clockwise from the flat")
    size_mm: FloatVectorProperty(name="Size mm", min=0, description="Width, height and depth. 0 leaves one open")
    at_mark: BoolProperty(name="Use at Mark", description="Complete Part uses this, and not what the mesh shows")

    def keys_for(self, kind: str) -> list[str]:
        """The settings that matter to a kind of grip."""
        if kind == "handle":
            return list(KEYS["screws"])
        return ["type", *(key for key in KEYS[self.type] if key != "centres_mm")]

    def for_runtime(self, kind: str) -> Fixing:
        return Fixing(**{key: getattr(self, key) for key in self.keys_for(kind)})
