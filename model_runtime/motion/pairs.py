"""Two parts that each open freely while the other is closed may still meet when both are open."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from ..geometry.boxes import overlapping
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.joint import Joint
from .sweep import first_contact, swept_bounds

STOPS = (1.0, 0.5)  # how far open one part stands while the other makes its whole motion
LEAST_SHARED = 0.75  # of the motion that each needs alone; with less, they are better opened one at a time
HALVINGS = 7  # finds the angle at which two doors meet to half a degree


@dataclass(frozen=True, eq=False)
class Mover:
    triangles: Array  # a part with all that it carries
    joint: Joint

    @cached_property
    def reach(self) -> Array:
        return swept_bounds(self.triangles, self.joint)

    def up_to(self, limit: float) -> Self:
        return replace(self, joint=replace(self.joint, limit=limit)) if limit < self.joint.limit else self

    def meets(self, other: "Mover") -> bool:
        if not overlapping(self.reach, other.reach):
            return False
        for share in STOPS:
            for moving, standing in ((self, other), (other, self)):
                opened = transform(standing.joint.pose(share * standing.joint.limit), standing.triangles)
                if first_contact(moving.triangles, Surface(opened), moving.joint):
                    return True
        return False


def limits_together(pair: list[Mover], least: list[float]) -> list[float] | None:
    """The widest limits at which both can be open, given up evenly; None if those would be too narrow to be of use.

    `least` is the motion that each needs to count as opening.
    """

    def held_to(multiple: float) -> list[Mover]:
        return [mover.up_to(multiple * needed) for mover, needed in zip(pair, least, strict=True)]

    held = pair
    if Mover.meets(*pair):
        clear, meeting = LEAST_SHARED, max(mover.joint.limit / n for mover, n in zip(pair, least, strict=True))
        if Mover.meets(*held_to(clear)):
            return None
        for _ in range(HALVINGS):
            middle = (clear + meeting) / 2
            clear, meeting = (clear, middle) if Mover.meets(*held_to(middle)) else (middle, meeting)
        held = held_to(clear)
        for one in range(2):  # a drawer gains nothing by stopping early for the flap under it
            held[one] = held[one] if pair[one].meets(held[1 - one]) else pair[one]
    return [mover.joint.limit for mover in held]
