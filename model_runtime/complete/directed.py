"""Art direction: turns a count, a typed size or sliding doors into a box for each part."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold

from ..analysis.openings import measure_opening
from ..analysis.survey import survey
from ..errors import PartError
from ..geometry.boxes import OUTWARD, bounds, size
from ..geometry.transforms import Array, transform
from ..model.asset import Part
from ..model.kinds import DOOR, DRAWER
from ..model.request import Request
from ..parts.kinds.door import UPRIGHT
from ..parts.kinds.sliding import on_tracks
from .place import opening_for, place
from .propose import propose
from .task import Task

SIDE_NAMES = ("wide", "high", "deep")
AS_TYPED = 0.001  # metres: a part that is any farther from a typed size does not have it


def is_directed(request: Request) -> bool:
    """A box is the size and, with the side that it slides to, one sliding door."""
    wants_pair = request.door == "sliding" and not (request.box and request.hinge)
    return request.count > 1 or wants_pair or (any(request.size) and not request.box)


def in_box(task: Task, box: Array, **changes: object) -> Request:
    """The task's request, for a box of its frame."""
    site, request = task.setting.site, task.request
    low, high = transform(site.to_scene, box).tolist()
    mark = request.mark if task.kind.is_grip else site.mark_before(box)
    length = request.size[2] if task.kind is DRAWER else 0.0
    settled = {"mark": mark, "box": (tuple(low), tuple(high)), "mount": None, "count": 1, "size": (0.0, 0.0, length)}
    return replace(request, **settled | changes)  # type: ignore[arg-type]


def _whole(task: Task) -> Array:
    """The box that the pose model gives one part. Fronts that share an opening take up what one door would."""
    if task.request.count > 1:
        task = replace(task, request=replace(task.request, kind=DOOR.name, style=None))
    view = survey(task.setting.furniture, task.kind)
    proposals = propose(view, task.kind, task.models, task.request.seed)
    return next(place(proposals, view, task.with_setting(opening=opening_for(task, view, proposals[0])))).box


def _resized(box: Array, task: Task) -> Array:
    """With the typed sides. A smaller front goes to the mark, and a round grip stays round."""
    typed = np.array(task.request.size) / task.setting.site.scale * [1, 1, task.kind is not DRAWER]
    if task.kind.name == "knob" and not typed[:2].all():
        typed[:2] = typed[:2].max()
    sides = np.where(typed > 0, typed, size(box))
    play = (size(box) - sides).clip(0)[:2] / 2
    middle = box.mean(axis=0)[:2]
    middle = middle if task.kind.is_grip else np.zeros(2).clip(middle - play, middle + play)
    return np.column_stack([middle + OUTWARD * sides[:2] / 2, box[0, 2] + np.array([0, sides[2]])])


def _shares(box: Array, task: Task) -> list[Request]:
    """Drawers from the top down, or doors from the left, hinged so that they make pairs."""
    request, gap, axis = task.request, 2 * task.setting.clearance, int(task.kind is DRAWER)
    length = (size(box)[axis] + gap) / request.count - gap
    if length < task.kind.smallest[axis] and request.count > 1:
        raise PartError(f"The opening is too small for {request.count} {request.kind}s. Ask for fewer.")
    shares = []
    for number in range(request.count):
        share = box.copy()
        share[:, axis] = box[0, axis] + number * (length + gap) + np.array([0, length])
        is_paired = task.kind is DOOR and request.count > 1 and request.door != "lid"
        paired = "right" if number == request.count - 1 else UPRIGHT[number % 2]
        shares.append(in_box(task, share, hinge=request.hinge or (paired if is_paired else None)))
    return shares[::-1] if axis else shares


def directed(task: Task) -> tuple[Task, list[Manifold], list[Request]]:
    """The task with its opening, any tracks that the parts need, and a request with a box for each part."""
    setting = task.setting
    if task.request.door != "sliding":
        return task, [], _shares(_resized(_whole(task), task), task)
    if task.request.count > 2 or any(task.request.size) or task.request.mount:
        raise PartError("Sliding doors are a pair that fills its opening, so they take no count, size or mount.")
    opening = measure_opening(setting.furniture, np.zeros(2), survey(setting.furniture, DOOR).level)
    tracks, boxes = on_tracks(opening, setting.furniture, setting.clearance)
    doors = [in_box(task, box, hinge=side) for box, side in zip(boxes, UPRIGHT[::-1], strict=True)]
    return task.with_setting(opening=opening), tracks, doors


def as_typed(part: Part, request: Request) -> Part:
    """The part, with a fault for each typed side that it does not have. Shared fronts are held only to a depth."""
    sides = size(bounds(part.vertices @ part.frame[:3, :3])) / np.linalg.norm(part.frame[:3, 0])
    held = np.array(request.size) * [request.count == 1, request.count == 1, 1]
    faults = [
        f"has room to be only {side * 1000:.0f} mm {name}, not {typed * 1000:.0f}"
        for side, typed, name in zip(sides, held, SIDE_NAMES, strict=True)
        if typed and abs(side - typed) > AS_TYPED
    ]
    return replace(part, faults=(*part.faults, *faults))
