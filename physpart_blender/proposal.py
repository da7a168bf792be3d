"""What an openable copy remembers of its fronts, so that each can be shown and corrected later."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import uuid4

import numpy as np
from bpy.types import Context, Object

from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.proposed import SAME_FACING, ProposedPart
from ..model_runtime.service.messages import as_text, from_text
from . import rig, session

KEY = "physpart_proposal"  # on the copy's body
NODE = "physpart_front"  # on each part: its front's key, and for a grip also its number
FORMAT = 1
SAME_ROW = 0.02  # metres
COLOURS = 4, 1, 3, 5, 2, 6  # of the theme's collection colours, which have icons too
STUCK = 0  # the red one


@dataclass(frozen=True, eq=False)
class Front:
    key: str  # stays the same through corrections
    part: ProposedPart  # in metres, where the furniture stood when it was made openable
    fault: str = ""  # why it cannot open; it is then left in the body


@dataclass(frozen=True)
class Proposal:
    fronts: tuple[Front, ...]
    to_metres: Array  # from the body's own frame to that of the fronts
    token: str  # the hidden originals carry it too


def new_front(part: ProposedPart) -> Front:
    return Front(uuid4().hex[:8], part)


def in_reading_order(fronts: Sequence[Front]) -> tuple[Front, ...]:
    """Side by side, each from its top left."""

    def place(front: Front) -> tuple[float, ...]:
        part = front.part
        side = next(number for number, one in enumerate(fronts) if one.part.facing @ part.facing > SAME_FACING)
        axes = part.frame[:3, :2] / np.linalg.norm(part.frame[:3, 0])
        left, top = transform(part.frame, part.box[[0, 1, 1], [0, 1, 2]]) @ axes
        return side, -round(top / SAME_ROW), left

    return tuple(sorted(fronts, key=place))


def body_of(obj: Object | None) -> Object:
    """The openable copy that this is, or is a part of; None if there is none."""
    while obj and KEY not in obj:
        obj = obj.parent
    return obj


def store(body: Object, proposal: Proposal) -> None:
    fronts = [{"key": front.key, "part": as_text(front.part), "fault": front.fault} for front in proposal.fronts]
    body[KEY] = json.dumps(
        {"format": FORMAT, "fronts": fronts, "to_metres": proposal.to_metres.tolist(), "token": proposal.token}
    )


@lru_cache(4)  # the sidebar and the overlay ask on every redraw
def _parsed(text: str) -> Proposal:
    stored, fronts = json.loads(text), []
    for entry in stored["fronts"]:
        part = from_text(entry["part"])
        fronts.append(Front(entry["key"], replace(part, polygons=part.polygons.astype(int)), entry["fault"]))
    return Proposal(tuple(fronts), np.array(stored["to_metres"]), stored["token"])


def load(body: Object) -> Proposal:
    return _parsed(body[KEY])


def to_world(body: Object) -> Array:
    """From the frame of the fronts to where the copy now stands."""
    return rig.closed_matrix(rig.own_frame(body)) @ np.linalg.pinv(load(body).to_metres)


def nodes(body: Object) -> dict[str, Object]:
    """The parts that were made for the fronts, by key. A duplicate inherits a key, which the original keeps."""
    keyed = (obj for obj in body.children_recursive if NODE in obj and rig.is_part(obj) and body_of(obj) == body)
    return {obj[NODE]: obj for obj in sorted(keyed, key=lambda obj: obj.name, reverse=True)}


def chosen_index(context: Context) -> int | None:
    """The front of the active part or, with the body active, the one last chosen in the list."""
    body, part = body_of(context.object), rig.active_part(context)
    key = part[NODE].partition(".")[0] if part and NODE in part else session.current.front
    return next((index for index, front in enumerate(load(body).fronts) if front.key == key), None) if body else None


def colour_of(index: int, front: Front) -> int:
    return STUCK if front.fault else COLOURS[index % len(COLOURS)]
