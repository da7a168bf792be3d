"""Where in the world a part can be grabbed: along its path, and on the faces of its box."""

import numpy as np
from bpy.types import Object

from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.joint import Joint
from .rig import JOINT, OPEN, closed_matrix, limit_of

PATH_STEPS = 64
FACES = ((0, 0), (0, 1), (1, 0), (1, 1))  # axis and end of the box's left, right, bottom and top


def opening_path(part: Object) -> Array:
    """The points that the part's farthest edge passes through, from closed to open."""
    to_joint = np.linalg.pinv(closed_matrix(part.parent))
    meshes = [part] if part.data else [obj for obj in part.children_recursive if obj.type == "MESH"] or [part]
    corners = np.array([transform(to_joint @ closed_matrix(mesh), np.array(mesh.bound_box)) for mesh in meshes])
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    grab = (low + high) / 2
    if part.parent[JOINT] == "slide":
        grab[2] = high[2]
    else:
        farthest = np.where(high > -low, high, low)
        axis = np.abs(farthest[:2]).argmax()
        grab[axis] = farthest[axis]
    joint = Joint(part.parent[JOINT], np.zeros(3), np.array([0.0, 0.0, 1.0]))
    local = np.array([transform(joint.pose(amount), grab) for amount in np.linspace(0, limit_of(part), PATH_STEPS + 1)])
    return transform(np.array(part.parent.matrix_world), local)


def grab_point(part: Object) -> Array:
    return opening_path(part)[round(min(max(part[OPEN], 0), 1) * PATH_STEPS)]


def face_handle(box: Array, axis: int, end: int) -> tuple[Array, Array]:
    """A point on a face of a box, off centre to stay clear of the opening handle, and the face's outward direction."""
    place = np.array([0.25, 0.25, 1.0])
    place[axis] = end
    return transform(box, place), box[:3, axis] / np.linalg.norm(box[:3, axis]) * (2 * end - 1)


def with_face_moved(box: Array, axis: int, end: int, distance: float) -> Array:
    """The box with one face pushed outward, keeping at least a tenth of its size."""
    growth = max(distance / float(np.linalg.norm(box[:3, axis])), -0.9)
    change = np.eye(4)
    change[axis, axis], change[axis, 3] = 1 + growth, 0 if end else -growth
    return box @ change
