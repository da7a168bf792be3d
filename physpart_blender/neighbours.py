"""A new part can get in the way of parts that were checked before it came. Their limits are found again."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..model_runtime.errors import PartError
from ..model_runtime.model.answers import Completion, Contact
from . import rig
from .cabinet import Cabinet, by_uid, family
from .units import scaling

STOP_SHORT = 0.003  # of the whole motion
LEAST_LEFT = 0.72


def checks_for(cabinet: Cabinet, completions: list[Completion], unit: float) -> dict[int, tuple[Any, ...]]:
    """For each moving part in the cabinet, by session_uid: the obstacles, its triangles and its joint, in metres."""
    owners = cabinet.owners
    new, host = np.concatenate([made.part.triangles for made in completions]), completions[0].host
    checks = {}
    for part in filter(rig.moves, bpy.context.view_layer.objects):
        own = np.isin(owners, [obj.session_uid for obj in family(part)])
        if own.any() and not part.library:
            carries = host is not None and own[host]
            pair = (cabinet.triangles[~own] * unit, new) if carries else (new, cabinet.triangles[own] * unit)
            checks[part.session_uid] = *pair, rig.joint_of(part).moved(scaling(unit))
    return checks


def shares_left(checks: dict[int, tuple[Any, ...]], contacts: list[Contact | None]) -> dict[Object, float]:
    """How much of its motion each hindered part keeps. Refuses a new part that leaves another too little."""
    shares = {}
    for (uid, (_, _, joint)), contact in zip(checks.items(), contacts, strict=True):
        if contact and (part := by_uid(bpy.data.objects, uid)):
            shares[part] = contact.amount / joint.limit - STOP_SHORT
            if shares[part] < LEAST_LEFT:
                raise PartError(
                    f"That part would stop {part.name} at {max(shares[part], 0):.0%} open, so it was not added."
                )
    return shares
