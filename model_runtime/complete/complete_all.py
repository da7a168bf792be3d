"""Complete All: every front in turn, and then their handles and knobs."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..analysis.furniture import UP, Furniture
from ..errors import PartError
from ..geometry.surface import Surface
from ..geometry.transforms import transform
from ..model.answers import Completed, Completion, Slot
from ..model.asset import Asset
from ..model.kinds import KINDS
from ..model.request import Mark, Request
from ..networks.models import Models
from .assembly import Assembly
from .pipeline import Progress
from .slots import find_slots, sides

ROUNDS = 3  # one leaf of a pair, or one drawer of a stack, can show where the next belongs
BEHIND_FRONT = 0.01  # where a floor is looked for: past the gap between a front and its rim


def _is_covered(mark: Mark, made: list[Completion]) -> bool:
    places = (transform(np.linalg.inv(front.box), np.array(mark.point))[:2] for front in made)
    return any(((place > 0) & (place < 1)).all() for place in places)


def _is_floorless(slot: Slot, furniture: Furniture) -> bool:
    """With nothing under it, a space that only opened up below a new drawer is a knee space."""
    inward = -BEHIND_FRONT * furniture.scale * np.array(slot.mark.normal)
    behind = transform(slot.box, np.array([0.5, 0.5, 0])) + inward
    return bool(np.isinf(Surface(furniture.triangles).cast(behind[None], -UP)[0][0]))


def _fill_boxes(assembly: Assembly, request: Request, boxes: list[Request]) -> None:
    facing = sides(assembly.furniture, assembly.models)[0][0]
    for box in sorted(boxes, key=lambda box: KINDS[box.kind].is_grip):
        assert box.box
        depths, is_grip = np.array(box.box) @ facing, KINDS[box.kind].is_grip
        point = np.mean(box.box, axis=0) + facing * np.ptp(depths) / (-2 if is_grip else 2)
        mark = Mark(tuple(point), tuple(facing))
        made = assembly.attempt(replace(request, kind=box.kind, box=box.box, mark=mark))
        under = (front.part.name for front in assembly.made if is_grip and _is_covered(mark, [front]))
        assembly.add(made, next(under, None))


def _fill_slots(assembly: Assembly, request: Request) -> None:
    for _ in range(ROUNDS):
        before = len(assembly.made)
        for slot in sorted(find_slots(assembly.whole(), assembly.models).slots, key=lambda slot: slot.kind == "door"):
            if not _is_covered(slot.mark, assembly.made) and not (before and _is_floorless(slot, assembly.furniture)):
                with suppress(PartError):  # a niche with no room for its likely part is left as it is
                    assembly.fill(replace(request, kind=slot.kind, mark=slot.mark))
        if len(assembly.made) == before:
            break


def complete_all(
    asset: Asset, request: Request, models: Models, boxes: list[Request], progress: Progress = lambda stage: None
) -> Completed:
    """Fills the `boxes`, each a kind and a box, or else every empty slot. `request` holds what they share."""
    assembly = Assembly(asset, models, progress)
    request = replace(request, grip=request.grip or "auto")
    if boxes:
        _fill_boxes(assembly, request, boxes)
    else:
        _fill_slots(assembly, request)
    if not assembly.made:
        raise PartError("No empty slot was found. Mark one and ask for a drawer or door, or give `boxes`.")
    if request.grip != "none" and not any(KINDS[box.kind].is_grip for box in boxes):
        assembly.add_grips(request)
    return assembly.checked()
