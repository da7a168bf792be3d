"""The motion check and the joint for a part that an artist modelled: any triangles, touching its furniture or not."""

from dataclasses import replace

import numpy as np

from ..geometry.boxes import bounds, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..geometry.triangles import normals_and_areas
from ..model.answers import Contact
from ..model.joint import Joint
from ..model.kinds import DOOR, DRAWER, SIDES, Side
from ..model.placement import Placement
from ..motion.check import DOOR_WIDEST, STOP_SHORT
from ..motion.collision import crossing
from ..motion.sweep import first_contact
from .furniture import Furniture

TOUCH = 2e-5  # overlap this shallow is two faces modelled against each other


def _eased(part: Array, joint: Joint) -> Array:
    """The part drawn in all round by a hair and, if it slides, a hair open: touching is not colliding."""
    normals, areas = normals_and_areas(part)
    first = normals[areas.argmax()]
    second = normals[(areas * (np.abs(normals @ first) < 0.01)).argmax()]
    third = np.cross(first, second)
    third = third if third.any() else np.cross(first, np.eye(3)[np.abs(first).argmin()])
    third /= np.linalg.norm(third)
    axes = np.array([first, np.cross(third, first), third])
    local = part @ axes.T
    middle, half = bounds(local).mean(axis=0), np.maximum(size(bounds(local)) / 2, 2 * TOUCH)
    eased = (middle + (local - middle) * (1 - TOUCH / half)) @ axes
    return eased + 3 * TOUCH * joint.axis * (joint.type == "slide")


def _hit(furniture: Surface, part: Array, joint: Joint) -> Contact | None:
    eased = _eased(part, joint)
    point = crossing(eased, furniture)
    return first_contact(eased, furniture, joint) if point is None else Contact(0.0, point)


def first_hit(furniture: Array, part: Array, joint: Joint) -> Contact | None:
    return _hit(Surface(furniture), part, joint)


def _plate(part: Array) -> Array:
    """A door's box without its handle: z ends at the foremost of its broad faces."""
    box, (normals, areas) = bounds(part), normals_and_areas(part)
    facing = np.abs(normals[:, 2]) > 0.9
    if facing.any():
        heights = part[facing, :, 2].mean(axis=1)
        order = heights.argsort()[::-1]
        box[1, 2] = heights[order][
            min(np.searchsorted(areas[facing][order].cumsum(), 0.15 * size(box)[:2].prod()), len(order) - 1)
        ]
    return box


def _likely_sides(part: Array, plate: Array, furniture: Surface) -> list[Side]:
    """Away from the handle or, with none, away from the furniture's middle; sideways before up or down."""
    proud = part[part[..., 2] > plate[1, 2] + 0.008]
    if len(proud):
        free = (bounds(proud).mean(axis=0) - plate.mean(axis=0))[:2] / size(plate)[:2] * [1.5, 1]
    else:
        free = np.array([np.copysign(1, furniture.bounds[:, 0].mean() - plate[:, 0].mean()), 0.1])
    return [SIDES[index] for index in np.argsort([-free[0], free[0], -free[1], free[1]], kind="stable")]


def joint_for(furniture: Furniture, part: Array, kind: str | None, hinge: Side | None) -> tuple[Joint, Contact | None]:
    """A joint limited to the part's free motion; or, if it cannot open far enough, the usual one and what stops it."""

    def exposure(facing: Array) -> float:
        """How much of the part can be seen from a side, as a door's face or a drawer's front can."""
        site = furniture.site(bounds(part).mean(axis=0), facing)
        box = bounds(transform(np.linalg.inv(site.to_scene), part))
        x, y = np.linspace(box[0, :2], box[1, :2], 12)[1:-1].T
        covered = site.furniture.heights(x[None], y[:, None], site.furniture.bounds[1, 2] + 1) > box[1, 2]
        outermost = (box[1, 2] - site.furniture.bounds[0, 2]) / size(site.furniture.bounds)[2]
        return float((~covered).mean() * size(box)[:2].prod() ** 0.5 * outermost)

    site = furniture.site(bounds(part).mean(axis=0), max(furniture.facings, key=exposure))
    part = transform(np.linalg.inv(site.to_scene), part)
    plate = _plate(part)
    if kind == "drawer" or (kind is None and hinge is None and size(plate)[2] > max(0.14, 0.3 * size(plate)[:2].min())):
        joints = [Placement(DRAWER, "plain", plate).joint]
    else:
        sides = [hinge] if hinge else _likely_sides(part, plate, site.furniture)[:2]
        joints = [replace(Placement(DOOR, "slab", plate, hinge=side).joint, limit=DOOR_WIDEST) for side in sides]
    contacts = [_hit(site.furniture, part, joint) for joint in joints]
    for joint, contact in zip(joints, contacts, strict=True):
        if contact is None or contact.amount > 0.72 * joint.limit:
            free = contact.amount - STOP_SHORT[joint.type] if contact else joint.limit
            return replace(joint, limit=free).moved(site.to_scene), None
    assert contacts[0]
    amount = contacts[0].amount * (site.scale if joints[0].type == "slide" else 1)
    return joints[0].moved(site.to_scene), Contact(amount, transform(site.to_scene, contacts[0].point))
