"""How a part was made, kept on its object so that it can be made again with one thing changed."""

import json
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.answers import Completion
from ..model_runtime.model.asset import Part
from ..model_runtime.model.fixing import Fixing
from ..model_runtime.model.request import Mark, Request
from ..model_runtime.service.messages import as_text, from_text
from .rig import closed_frame, is_part
from .units import moved_mark, scaling

KEY = "physpart"
FORMAT = 1


class Recipe(NamedTuple):
    request: Request  # in metres
    box: Array  # in the closed world
    report: dict[str, str | None]  # style, hinge, made and faults, as they came out
    brought: bool  # a grip that came with its front, and is made anew with it


def _moved(request: Request, matrix: Array) -> Request:
    corners: Any = request.box and tuple(map(tuple, transform(matrix, np.array(request.box)).tolist()))
    return replace(request, mark=request.mark and moved_mark(request.mark, matrix), box=corners)


def has_recipe(obj: Object | None) -> bool:
    return obj is not None and is_part(obj) and KEY in obj and obj.parent.parent is not None


def store(obj: Object, completion: Completion, to_world: Array, brought: bool) -> None:
    """Places are kept in the joint's frame, so they follow the furniture."""
    part, to_joint = completion.part, np.linalg.inv(closed_frame(obj)) @ to_world
    report = {"style": part.style, "hinge": completion.hinge, "made": part.made, "faults": " and ".join(part.faults)}
    stored = {
        "format": FORMAT,
        "request": asdict(_moved(completion.request, to_joint)),
        "box": (to_joint @ completion.box).tolist(),
        "report": report,
        "brought": brought,
    }
    if part.placement:
        stored |= {"placement": as_text(part.placement), "frame": (to_joint @ part.frame).tolist()}
    obj[KEY] = json.dumps(stored)


def as_made(obj: Object, part: Part) -> Part:
    """The object's part, in the closed world, with how it was made and, if that was kept, what it was made to fill."""
    stored = json.loads(obj[KEY])
    part = replace(part, style=stored["report"]["style"], made=stored["report"]["made"])
    if "placement" not in stored:
        return part
    return replace(part, placement=from_text(stored["placement"]), frame=closed_frame(obj) @ stored["frame"])


def load(obj: Object, unit: float) -> Recipe:
    """As the part stands now: on furniture that has been mirrored, its sides have changed places."""
    stored, to_world = json.loads(obj[KEY]), closed_frame(obj)
    asked, report, box = stored["request"], stored["report"], to_world @ stored["box"]
    if np.linalg.det(to_world) < 0:
        upside_down = box[2, 1] < -np.linalg.norm(box[:2, 1])
        axis, (one, other) = (1, ("top", "bottom")) if upside_down else (0, ("left", "right"))
        box[:, 3] += box[:, axis]
        box[:, axis] *= -1
        for record in (asked, report):
            record["hinge"] = {one: other, other: one}.get(record["hinge"], record["hinge"])
    fixing = asked.get("fixing") and Fixing(**asked["fixing"] | {"collar_mm": tuple(asked["fixing"]["collar_mm"])})
    request = Request(**asked | {"mark": Mark(**asked["mark"]), "fixing": fixing})
    return Recipe(_moved(request, scaling(unit) @ to_world), box, report, stored["brought"])
