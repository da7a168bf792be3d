"""The joint for a part that an artist modelled: any triangles, touching its furniture or not."""

from dataclasses import replace

import numpy as np

from ..geometry.boxes import bounds, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..geometry.triangles import normals_and_areas
from ..model.answers import Contact
from ..model.asset import Part
from ..model.joint import Joint
from ..model.kinds import DOOR, DRAWER, SIDES, Side
from ..model.mesh import Mesh
from ..model.placement import WIDEST_TURN, Placement
from ..motion.check import first_hit, stopped_at
from .furniture import Furniture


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
        joints = [replace(Placement(DOOR, "slab", plate, hinge=side).joint, limit=WIDEST_TURN) for side in sides]
    contacts = [first_hit(part, joint, site.furniture) for joint in joints]
    for joint, contact in zip(joints, contacts, strict=True):
        stopped = stopped_at(Part("", "", "", Mesh.of_triangles(part), joint), contact)
        if not stopped.faults:
            return stopped.joint.moved(site.to_scene), None
    assert contacts[0]
    amount = contacts[0].amount * (site.scale if joints[0].type == "slide" else 1)
    return joints[0].moved(site.to_scene), Contact(amount, transform(site.to_scene, contacts[0].point))
