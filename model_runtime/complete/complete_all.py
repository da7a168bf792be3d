"""Complete All: every front in turn, and then their handles and knobs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..errors import PartError
from ..geometry.transforms import Array, transform
from ..model.answers import Completed, Completion, Slot
from ..model.asset import Asset
from ..model.kinds import KINDS
from ..model.limits import LARGEST, LARGEST_SCENE
from ..model.request import Mark, Request
from ..networks.models import Models
from .assembly import Assembly
from .pipeline import Progress
from .slots import find_slots, sides, slots_facing

ROUNDS = 3  # a table's apron may take that many drawers, and each shows where the next belongs
EQUAL = 0.001  # metres: openings that differ by less get equal parts
SAME_DEPTH = 0.01
FILLED = 0.75  # of an opening's width: fronts that take less may leave a slot beside them


def _is_covered(mark: Mark, made: Completion) -> bool:
    """Whether a mark is on a new front: within its outline, and nearer to it than half its width."""
    *across, out = transform(np.linalg.inv(made.box), np.array(mark.point))
    width, _, thickness = np.linalg.norm(made.box[:3, :3], axis=0)
    return all(0 < share < 1 for share in across) and abs(out) * thickness < width / 2


def _facing(box: Request, assembly: Assembly) -> Array:
    """A front faces across its thickness, away from the furniture; a grip, as the front under it does."""
    corners, furniture = np.array(box.box), assembly.furniture
    if not KINDS[box.kind].is_grip:
        outward = [way for way in furniture.facings if way @ (corners - furniture.bounds).sum(axis=0) > 0]
        return min(outward or furniture.facings, key=lambda way: float(np.ptp(corners @ way)))
    fronts = [made for made in assembly.made if made.part.name in assembly.fronts]
    nearest = min(fronts, key=lambda made: np.linalg.norm(_middle(made.box) - corners.mean(axis=0)), default=None)
    mark = nearest.request.mark if nearest else None
    return np.array(mark.normal) if mark else sides(furniture, assembly.models)[0][0]


def _middle(box: Array) -> Array:
    return transform(box, np.full(3, 0.5))


def _fill_boxes(assembly: Assembly, request: Request, boxes: list[Request]) -> None:
    for box in sorted(boxes, key=lambda box: KINDS[box.kind].is_grip):
        assert box.box
        facing = _facing(box, assembly)
        depths, is_grip = np.array(box.box) @ facing, KINDS[box.kind].is_grip
        point = np.mean(box.box, axis=0) + facing * np.ptp(depths) / (-2 if is_grip else 2)
        mark = Mark(tuple(point), tuple(facing))
        made = assembly.attempt(replace(request, kind=box.kind, box=box.box, mark=mark))
        under = (front.part.name for front in assembly.made if is_grip and _is_covered(mark, front))
        assembly.add(made, next(under, None))


def _are_equal(slot: Slot, other: Slot) -> bool:
    return (
        slot.kind == other.kind
        and np.allclose(slot.box[:3, :3], other.box[:3, :3], rtol=0, atol=EQUAL)
        and bool(np.isclose(slot.opening.depth, other.opening.depth, rtol=0, atol=SAME_DEPTH))
    )


def _fill_equal(assembly: Assembly, request: Request, slots: list[Slot]) -> None:
    """One part is made to suit the tightest of these equal slots, and is repeated in the others."""
    rooms = np.array([slot.opening.room for slot in slots])
    room, model, names = np.array([rooms[:, 0].max(axis=0), rooms[:, 1].min(axis=0)]), slots[0], list[str]()
    for slot in slots:
        if any(_is_covered(slot.mark, made) for made in assembly.made):
            continue
        with suppress(PartError):  # a niche with no room for its likely part is left as it is
            for name in names:
                assembly.repeat(name, np.subtract(slot.mark.point, model.mark.point))
            if not names:
                model, names = slot, assembly.fill(replace(request, kind=slot.kind, mark=slot.mark), room)


def _left_over(assembly: Assembly, slots: Sequence[Slot]) -> list[Slot]:
    """What remains beside the new fronts, in openings with no floor, where the pose model chose their widths."""
    wide = [
        slot
        for slot in slots
        if np.linalg.norm(slot.box[:3, 0]) < FILLED * slot.opening.size[0] * assembly.furniture.scale
    ]
    facings = {slot.mark.normal for slot in wide}
    found = (slot for way in facings for slot in slots_facing(assembly.whole(), np.array(way), assembly.models))
    rows = [(old.box[2, 3], old.box[2, 3] + old.box[2, 1]) for old in wide]
    return [slot for slot in found if any(low < slot.mark.point[2] < high for low, high in rows)]


def _fill_slots(assembly: Assembly, request: Request, slots: Sequence[Slot]) -> None:
    for _ in range(ROUNDS):
        waiting = sorted(slots, key=lambda slot: slot.kind == "door")
        while waiting:
            first = waiting[0]
            _fill_equal(assembly, request, [slot for slot in waiting if _are_equal(slot, first)])
            waiting = [slot for slot in waiting if not _are_equal(slot, first)]
        slots = _left_over(assembly, slots)


def complete_all(
    asset: Asset,
    request: Request,
    models: Models,
    boxes: list[Request],
    progress: Progress = lambda stage: None,
    slots: Sequence[Slot] | None = None,
) -> Completed:
    """Fills the `boxes`, or the `slots`, or else every empty slot. `request` holds what they share."""
    assembly = Assembly(asset, models, progress, LARGEST if slots is None else LARGEST_SCENE)
    request = assembly.choose(replace(request, grip=request.grip or "auto"))
    if boxes:
        _fill_boxes(assembly, request, boxes)
    else:
        _fill_slots(assembly, request, find_slots(assembly.furniture, models).slots if slots is None else slots)
    if not assembly.made:
        raise PartError("No empty slot was found. Mark one and ask for a drawer or door, or give `boxes`.")
    if request.grip != "none" and not any(KINDS[box.kind].is_grip for box in boxes):
        assembly.add_grips(request)
    return assembly.checked()
