"""Which way a part that came with its furniture looks out of it, and where one would mark its place."""

import numpy as np

from ..geometry.boxes import bounds
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..geometry.triangles import normals_and_areas
from ..model.asset import Part
from ..model.request import Mark
from .furniture import UP, Furniture

OFF_SURFACE = 1e-4  # metres: a ray that starts this far from a face does not hit it
BEFORE_FRONT = 0.02  # metres: a front's mark is in the air before it


def facing_of(part: Part, parts: list[Part], whole: Furniture) -> Array:
    """The direction in which a part looks out of its furniture."""
    joint, centre = part.joint, bounds(part.vertices).mean(axis=0)
    carrier = next((other for other in parts if other.name == part.parent and other.kind in ("drawer", "door")), None)
    if carrier:
        return facing_of(carrier, parts, whole)
    if joint.type == "slide" and part.kind != "door":
        return joint.axis
    if joint.type == "hinge" and part.kind == "knob":
        return np.copysign(1, joint.axis @ (centre - whole.bounds.mean(axis=0))) * joint.axis
    if joint.type != "fixed":
        normals, areas = normals_and_areas(part.triangles)
        broadest = np.linalg.eigh((normals.T * areas) @ normals)[1][:, -1]
        is_hinged = joint.type == "hinge"
        outward = np.cross(joint.axis, centre - joint.origin) if is_hinged else centre - whole.bounds.mean(axis=0)
        return np.copysign(1, broadest @ outward) * broadest
    # A fixed grip has its furniture close behind it, and nothing in front.
    facings = np.array([*whole.facings, UP])
    starts = centre + facings * ((part.vertices - centre) @ facings.T).max(axis=0)[:, None] + OFF_SURFACE * facings
    covered = np.isfinite(Surface(whole.triangles).cast(starts, facings)[0])
    beyond = (whole.triangles.reshape(-1, 3) @ facings.T).max(axis=0) - (starts * facings).sum(axis=1)
    return facings[(beyond + covered).argmin()]


def box_of_part(part: Part, parts: list[Part], whole: Furniture) -> tuple[Array, Array]:
    """A frame with x across, y up and z out of the furniture there, and the part's box in that frame."""
    frame = whole.frame(np.zeros(3), facing_of(part, parts, whole))
    return frame, bounds(transform(np.linalg.inv(frame), part.vertices))


def mark_for(part: Part, parts: list[Part], whole: Furniture) -> Mark:
    frame, box = box_of_part(part, parts, whole)
    point = [*box.mean(axis=0)[:2], box[0, 2] if part.kind in ("handle", "knob") else box[1, 2] + BEFORE_FRONT]
    return Mark(tuple(transform(frame, np.array(point))), tuple(frame[:3, 2] / whole.scale))
