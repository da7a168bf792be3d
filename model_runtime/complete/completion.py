"""What Blender needs to know of a new part, beside the part itself."""

import numpy as np

from ..geometry.transforms import transform
from ..model.answers import Completion
from ..parts.materials import commonest_face, looks
from .pipeline import Attempt


def completion_of(attempt: Attempt) -> Completion:
    task, part, placement = attempt.task, attempt.part, attempt.placement
    beside = commonest_face(placement, task.setting.furniture)
    other_grip = task.setting.siblings.grip_look() if task.kind.is_grip else None
    triangles = transform(np.linalg.inv(task.setting.site.to_scene), part.triangles)
    look = looks(triangles, placement, attempt.candidate.copies, beside if other_grip is None else other_grip)
    hinge, host = placement.hinge if "hinge" in task.kind.options else None, beside if task.kind.is_grip else None
    return Completion(part, task.request, task.setting.site.scene_box(placement.box), hinge, look, host)
