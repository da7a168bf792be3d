"""The one motion check: how far each part can really go, alone and with its neighbours open, and if that is enough."""

from collections.abc import Collection
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..geometry.boxes import overlapping
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.answers import Contact
from ..model.asset import Asset, Part, triangles_of
from ..model.joint import Joint
from .collision import crossing, easing
from .pairs import Mover, limits_together
from .sweep import first_contact, swept_bounds

LEAST_TURN = np.radians(85)  # a door that opens less is in the way of what it keeps
LEAST_TRAVEL = 0.65  # of a drawer's length: enough to reach its back
STOP_SHORT = 0.002  # of the motion, so that a part at its limit is not touching what stops it
NEEDS_ALL = ("knob", "cap", "piece")  # kinds that are useless with only some of their motion
MODELLED = ("imported", "cut")  # an artist's parts, which may lie right against their furniture


def least_motion(part: Part) -> float:
    """How far a part must move to count as opening."""
    joint = part.joint
    if part.kind in NEEDS_ALL or not len(part.faces):
        return joint.limit
    least = LEAST_TURN if joint.type == "hinge" else LEAST_TRAVEL * np.ptp(part.vertices @ joint.axis)
    return float(min(least, joint.limit))


def first_hit(triangles: Array, joint: Joint, furniture: Surface) -> Contact | None:
    """Where an artist's part first collides, at 0 if it does when closed. Merely touching does not count."""
    triangles = transform(easing(triangles, joint), triangles)
    point = crossing(triangles, furniture)
    return first_contact(triangles, furniture, joint) if point is None else Contact(0.0, point)


def opened_to(joint: Joint, amount: float) -> str:
    return f"{np.degrees(amount):.0f}°" if joint.type == "hinge" else f"{amount / joint.limit:.0%} open"


def stopped_at(part: Part, contact: Contact | None) -> Part:
    """The part with its limit just short of the contact; or with a fault, if that would leave it too little motion."""
    if contact is None:
        return part
    free = contact.amount - STOP_SHORT * part.joint.limit
    if free >= least_motion(part) > 0:
        return part.up_to(free)
    where = f"at {opened_to(part.joint, contact.amount)}" if contact.amount else "when closed"
    return replace(part, faults=(*part.faults, f"hits the furniture {where}"))


class _Check:
    """An asset's parts, whose limits shorten and whose faults grow as the check goes on."""

    def __init__(self, asset: Asset, new: Collection[str]) -> None:
        self.asset, self.new, self.parts = asset, new, dict(asset.by_name)
        self.surfaces = {
            part.name: Surface(part.all_triangles) if part.solid else Surface(part.triangles, part.mesh.boxes)
            for part in asset.parts
            if len(part.faces)
        }

    def family(self, name: str) -> list[str]:
        """The part and all that it carries, as far as they have faces."""
        return [part.name for part in self.asset.family(self.parts[name]) if part.name in self.surfaces]

    def contact(self, name: str, moving: list[str], fixed: list[str]) -> Contact | None:
        """Of some of what a part's joint moves, with some of what it does not."""
        part, triangles = self.parts[name], triangles_of(self.parts[one] for one in moving)
        if not moving or not fixed:
            return None
        reach = swept_bounds(triangles, part.joint)
        near = [self.surfaces[one].near(reach) for one in fixed if overlapping(self.surfaces[one].bounds, reach)]
        if not near:
            return None
        furniture = Surface(np.concatenate(near))
        if name in self.new and part.made in MODELLED:
            return first_hit(triangles, part.joint, furniture)
        return first_contact(triangles, furniture, part.joint)

    def alone(self, name: str) -> None:
        """A new part is checked against everything. An old one is checked only where a new part could hinder it."""
        family = self.family(name)
        rest = [other for other in self.surfaces if other not in family]
        if name in self.new:
            self.parts[name] = stopped_at(self.parts[name], self.contact(name, family, rest))
            return
        for added in (added for added in self.new if added in self.surfaces):
            contact = self.contact(name, [added], rest) if added in family else self.contact(name, family, [added])
            stopped, hindrance = stopped_at(self.parts[name], contact), self.parts[added]
            if contact and stopped.faults:
                fault = f"would stop {name} at {opened_to(stopped.joint, contact.amount)}"
                self.parts[added] = replace(hindrance, faults=(*hindrance.faults, fault))
            else:
                self.parts[name] = stopped

    def together(self, names: list[str]) -> list[str]:
        """Shortens the limits of parts that would meet when open. Returns a note for each pair that must meet."""
        families, notes = {name: set(self.family(name)) for name in names}, []
        movers = {
            name: Mover(triangles_of(self.parts[one] for one in sorted(family)), self.parts[name].joint)
            for name, family in families.items()
            if family
        }
        for pair in combinations(movers, 2):
            first, second = (families[name] for name in pair)
            if not first.isdisjoint(second) or (first.isdisjoint(self.new) and second.isdisjoint(self.new)):
                continue
            limits = limits_together([movers[name] for name in pair], [least_motion(self.parts[n]) for n in pair])
            if limits is None:
                notes.append(f"{pair[0]} and {pair[1]} open into the same space, so they open one at a time.")
            for name, limit in zip(pair, limits or (), strict=False):
                movers[name] = movers[name].up_to(limit)
                self.parts[name] = self.parts[name].up_to(limit)
        return notes


def check_motion(asset: Asset, new: Collection[str]) -> Asset:
    """The asset with every limit as far as its part can go now that the `new` parts are there, and with their faults.

    A new part that leaves an old one too little motion takes the fault. Old parts are trusted among themselves.
    """
    check = _Check(asset, new)
    moving = [part.name for part in asset.parts if part.joint.type != "fixed" and not part.faults]
    for name in moving:
        check.alone(name)
    notes = check.together([name for name in moving if not check.parts[name].faults])
    for name in moving:
        before, limit = asset.by_name[name].joint, check.parts[name].joint.limit
        if name not in new and limit < before.limit:
            notes.append(f"{name} now stops at {opened_to(before, limit)}, clear of what was added.")
    return asset.with_parts(check.parts.values()).with_notes(*notes)
