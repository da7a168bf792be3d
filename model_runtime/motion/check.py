"""How far a part can really move, and whether that is far enough."""

from dataclasses import replace

import numpy as np

from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.asset import Part, descendants
from ..model.joint import Joint
from .sweep import first_contact

DOOR_WIDEST, DOOR_LEAST = np.radians([110, 85])
DRAWER_LEAST = 0.65  # of its depth
STOP_SHORT = {"hinge": np.radians(0.2), "slide": 0.001}


def limited(triangles: Array, joint: Joint, least: float, furniture: Surface) -> tuple[Joint, list[str]]:
    """The joint, limited to where the part can really go; or a fault, if that is short of `least`."""
    contact = first_contact(triangles, furniture, joint)
    if contact is None:
        return joint, []
    free = contact.amount - STOP_SHORT[joint.type]
    if free >= least:
        return replace(joint, limit=free), []
    where = (
        f"{np.degrees(contact.amount):.0f}°" if joint.type == "hinge" else f"{contact.amount / joint.limit:.0%} open"
    )
    return joint, [f"hits the furniture at {where}"]


def least_motion(part: Part) -> float:
    """For a part in the slot's frame."""
    least = {"door": DOOR_LEAST, "lid": DOOR_LEAST, "drawer": DRAWER_LEAST * np.ptp(part.vertices[:, 2])}
    return least.get(part.kind, part.joint.limit)


def apart_when_open(parts: list[Part]) -> list[Part]:
    """Two doors that would meet past a right angle both stop at one."""

    def whole(door: Part) -> Array:
        return np.concatenate([part.triangles for part in (door, *descendants(door, parts))])

    doors = [part for part in parts if part.kind == "door" and not part.faults]
    opened = {door.name: Surface(transform(door.joint.pose(door.joint.limit), whole(door))) for door in doors}
    meeting = {
        name
        for door in doors
        for other in doors
        if other is not door and first_contact(whole(door), opened[other.name], door.joint)
        for name in (door.name, other.name)
    }
    return [
        replace(p, joint=replace(p.joint, limit=min(p.joint.limit, np.pi / 2))) if p.name in meeting else p
        for p in parts
    ]
