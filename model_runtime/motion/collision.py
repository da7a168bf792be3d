"""Whether two surfaces that stand still cross, and how far apart they are."""

import fcl
import numpy as np

from ..geometry.boxes import OUTWARD, bounds, boxes_of, size
from ..geometry.grid import meeting
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..geometry.triangles import normals_and_areas
from ..model.joint import Joint

TOUCH = 2e-5  # metres: overlap this shallow is two faces modelled against each other
SQUARE = 0.01  # the cosine within which two faces are at a right angle
HAIRLINE = 1e-9  # widens a box, so that a flat one still has something in it


def _collider(triangles: Array) -> fcl.CollisionObject:
    corners, model = triangles.reshape(-1, 3), fcl.BVHModel()
    model.beginModel(len(corners), len(triangles))
    model.addSubModel(np.asarray(corners), np.arange(len(corners)).reshape(-1, 3))
    model.endModel()
    return fcl.CollisionObject(model)


def _colliders(part: Array, furniture: Surface, reach: float) -> list[fcl.CollisionObject]:
    """Of the triangles of each that may come within `reach` of the other; none, if there are none."""
    near = furniture.near(bounds(part) + OUTWARD * reach)
    if len(near):
        ours, theirs = meeting(boxes_of(part) + OUTWARD * reach, boxes_of(near) + OUTWARD * HAIRLINE)
        part, near = part[ours], near[theirs]
    return [_collider(part), _collider(near)] if len(part) and len(near) else []


def gap(part: Array, furniture: Surface, reach: float) -> float:
    """The least distance between some triangles and the furniture: 0 if they cross. Beyond `reach` it may be inf."""
    if not (pair := _colliders(part, furniture, reach)):
        return np.inf
    return 0.0 if fcl.collide(*pair) else fcl.distance(*pair)


def crossing(part: Array, furniture: Surface) -> Array | None:
    """A point at which some triangles cross the furniture."""
    result = fcl.CollisionResult()
    if pair := _colliders(part, furniture, HAIRLINE):
        fcl.collide(*pair, fcl.CollisionRequest(enable_contact=True), result)
    return np.array(result.contacts[0].pos) if result.contacts else None


def easing(part: Array, joint: Joint) -> Array:
    """The matrix that draws triangles in all round by a hair and, if they slide, a hair open, so that none touch."""
    normals, areas = normals_and_areas(part)
    if not areas.any():
        return part
    first = normals[areas.argmax()]
    second = normals[(areas * (np.abs(normals @ first) < SQUARE)).argmax()]
    third = np.cross(first, second)
    third = third if third.any() else np.cross(first, np.eye(3)[np.abs(first).argmin()])
    third /= np.linalg.norm(third)
    axes = np.array([first, np.cross(third, first), third])
    box, matrix = bounds(part @ axes.T), np.eye(4)
    shrunk = TOUCH / np.maximum(size(box) / 2, 2 * TOUCH)
    matrix[:3, :3] -= axes.T * shrunk @ axes
    matrix[:3, 3] = box.mean(axis=0) * shrunk @ axes + 3 * TOUCH * joint.axis * (joint.type == "slide")
    return matrix
