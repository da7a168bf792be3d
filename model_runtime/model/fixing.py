"""The real hardware that holds a handle or knob. Its sizes are millimetres, as it is sold and measured."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from ..errors import PartError

MM = 0.001
FixingType = Literal["screws", "d-shaft", "double-d", "splined", "square", "round"]
Hold = Literal["tapped", "insert", "nut"]
FLATTED = ("d-shaft", "double-d")
CENTRES = (16.0, 1000.0)  # two screw heads side by side, and the longest appliance pulls
SHAFTS = (2.0, 20.0)  # a trimmer's, and a stopcock's
DEPTHS = (3.0, 60.0)  # less holds no knob, and more is no knob
LEAST_FLAT = {"d-shaft": 0.5, "double-d": 0.25}  # of the diameter: a deeper flat leaves no such shaft
TEETH = (6, 48)
SHAFT_KEYS = ("diameter_mm", "depth_mm", "pointer_deg")
KEYS = {  # what a user can say of each type
    "screws": ("centres_mm", "thread", "hold"),
    **dict.fromkeys(FLATTED, ("diameter_mm", "flat_mm", "depth_mm", "pointer_deg")),
    "splined": (*SHAFT_KEYS, "teeth"),
    "square": SHAFT_KEYS,
    "round": SHAFT_KEYS,
}


class Thread(NamedTuple):
    major: float
    tap_drill: float
    head: float  # of a pan or truss head
    nut: tuple[float, float]  # across its flats, and thick
    insert: tuple[float, float, float]  # the hole for a common heat-set one, its knurl's diameter, and its length


THREADS = {
    "M3": Thread(3.0, 2.5, 6.0, (5.5, 2.4), (4.0, 4.6, 5.7)),
    "M4": Thread(4.0, 3.3, 9.0, (7.0, 3.2), (5.6, 6.3, 8.1)),
    "M5": Thread(5.0, 4.2, 10.0, (8.0, 4.7), (6.4, 7.1, 9.5)),
    "8-32": Thread(4.17, 3.45, 10.0, (8.73, 3.3), (5.6, 6.3, 8.1)),
}


def _require(key: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise PartError(f"`fixing.{key}` must be from {low:g} to {high:g}" + f", not {value:g}." * bool(value))


@dataclass(frozen=True)
class Fixing:
    type: FixingType = "screws"
    centres_mm: float = 0.0  # between a handle's two screws; 0 leaves it to the furniture, and a knob has one screw
    thread: str = "M4"
    hold: Hold = "tapped"
    diameter_mm: float = 0.0  # of a shaft; a square one's side
    flat_mm: float = 0.0  # from the flat to the far side
    depth_mm: float = 0.0
    teeth: int = 18
    pointer_deg: float = 0.0  # clockwise from the flat, seen from in front
    # The rest is read off a mesh.
    is_modelled: bool = False
    bearing_deg: float = 0.0  # clockwise from straight up to the flat, or from level to the line of the screws
    collar_mm: tuple[float, float] = (0.0, 0.0)  # the diameter and height of what is round or wider at a shaft's root

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        """From a user's keys, of which none may be for another type."""
        if stray := given.keys() - {"type", *KEYS[given["type"]]}:
            raise PartError(f"`fixing.{min(stray)}` is not for `fixing.type` {given['type']}.")
        return cls(**given)

    @property
    def is_shaft(self) -> bool:
        return self.type != "screws"

    @property
    def summary(self) -> str:
        if self.is_shaft:
            flat = f", {self.flat_mm:.3g} mm at the flat" * (self.type in FLATTED)
            name = self.type if self.type == "d-shaft" else f"{self.type} shaft"
            return f"a {self.diameter_mm:.3g} mm {name}{flat}, {self.depth_mm:.3g} mm deep"
        held = {"tapped": "", "insert": ", in heat-set inserts", "nut": ", in nuts"}[self.hold]
        screws = (
            f"{self.thread} screws {self.centres_mm:.4g} mm apart" if self.centres_mm else f"one {self.thread} screw"
        )
        return screws + held

    def check(self, kind: str) -> None:
        """Refuses sizes that no hardware has, by the key at fault."""
        if not self.is_shaft:
            if self.centres_mm and kind == "knob":
                raise PartError("A knob takes one screw. Remove `fixing.centres_mm`, or ask for a handle.")
            if self.centres_mm:
                _require("centres_mm", self.centres_mm, *CENTRES)
            return
        if kind != "knob":
            raise PartError(f"A {kind} is held by screws, so `fixing.type` cannot be {self.type}.")
        _require("diameter_mm", self.diameter_mm, *SHAFTS)
        _require("depth_mm", self.depth_mm, *DEPTHS)
        _require("teeth", self.teeth, *TEETH)
        if self.type in FLATTED and not LEAST_FLAT[self.type] * self.diameter_mm <= self.flat_mm < self.diameter_mm:
            raise PartError(
                f"`fixing.flat_mm`, from the flat to the far side, must be at least "
                f"{LEAST_FLAT[self.type] * self.diameter_mm:g} and less than the diameter, {self.diameter_mm:g}."
            )
