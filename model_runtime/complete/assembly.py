"""Complete All: the paper's sequential completion. Every front in turn, and then their handles and knobs."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..analysis.furniture import UP, Furniture
from ..errors import PartError
from ..geometry.boxes import size
from ..geometry.surface import Surface
from ..geometry.transforms import transform
from ..model.answers import Completion, Slot
from ..model.asset import Asset
from ..model.kinds import DOOR, KINDS, SIDES
from ..model.mesh import Mesh
from ..model.names import unique_name
from ..model.request import Mark, Request
from ..motion.check import check_motion
from ..networks.models import Models
from .grip_layout import grip_spots
from .pipeline import Attempt, Progress, best_attempt, completion_of
from .slots import find_slots, sides
from .task import task_for

NEAR = 0.25
WIDEST_LEAF = 0.68
ROUNDS = 3  # one leaf of a pair, or one drawer of a stack, can show where the next belongs


class _Assembly:
    """The furniture with the parts made so far."""

    def __init__(self, furniture: Furniture, models: Models, progress: Progress) -> None:
        self.body, self.models, self.progress = furniture, models, progress
        self.made: list[Completion] = []
        self.fronts: dict[str, Attempt] = {}
        self._door_style: str | None = None

    def _around(self, mark: Mark | None) -> list[Completion]:
        """The parts that matter at a mark: all fronts, and of the grips, with their many triangles, only a few."""
        grips = [made for made in self.made if made.part.name not in self.fronts]
        near = [
            g for g in grips if not mark or np.linalg.norm(g.part.joint.origin - mark.point) < NEAR * self.body.scale
        ]
        names = {*self.fronts, *(made.part.name for made in grips[:1] + near)}
        return [made for made in self.made if made.part.name in names]

    def whole(self, mark: Mark | None = None) -> Furniture:
        return self.body.with_parts([made.part.triangles for made in self._around(mark)])

    def attempt(self, request: Request) -> Attempt:
        return best_attempt(task_for(self.whole(request.mark), request, self.models), self.progress)

    def attempt_in_style(self, request: Request) -> Attempt:
        """Where doors are not copied from one another, the first one's style is asked for again."""
        if request.kind != "door" or request.match_siblings:
            return self.attempt(request)
        made = self.attempt(replace(request, style=request.style or self._door_style))
        self._door_style = self._door_style or made.part.style
        return made

    def add(self, attempt: Attempt, parent: str | None = None) -> None:
        made = completion_of(attempt)
        name = unique_name(attempt.part.kind, {other.part.name for other in self.made})
        others = (other.looks_like for other in self._around(made.request.mark))
        look_of = np.concatenate([np.arange(len(self.body.triangles)), *others])
        looks = np.where(made.looks_like < 0, made.looks_like, look_of[made.looks_like])
        part = replace(made.part, name=name, parent=parent)
        self.made.append(replace(made, part=part, looks_like=looks, host=None if parent else made.host))
        if not attempt.task.kind.is_grip:
            self.fronts[name] = attempt

    def add_grips(self, request: Request) -> None:
        """Grips as the furniture's own are or, if it has none, as the first one made."""
        usual, style = None, None
        for name, front in self.fronts.items():
            task, box = front.task, front.placement.box
            if front.part.faults:
                continue
            own, spots = grip_spots(front.placement, task.siblings.fronts(box), task.furniture.bounds[0, 1])
            usual = usual or KINDS.get(request.grip or "", own).name
            for spot in spots:
                point = np.array([*spot, box[1, 2] + (task.bow.curve(spot[0]) if task.bow else 0)])
                mark = Mark(tuple(transform(task.site.to_scene, point)), task.site.normal)
                wanted = Request(
                    usual, mark, request.seed, knob="pull", style=style, match_siblings=request.match_siblings
                )
                grip = self.attempt(wanted)
                style = None if request.match_siblings else grip.part.style
                self.add(grip, name)

    def checked(self) -> list[Completion]:
        """Every front checked again, with what it carries, against all the rest."""
        body = Mesh.of_faces(self.body.triangles.reshape(-1, 3), np.arange(3 * len(self.body.triangles)).reshape(-1, 3))
        asset = Asset.of_mesh(body).with_parts(made.part for made in self.made)
        asset = check_motion(asset, [made.part.name for made in self.made]) if len(self.made) > 1 else asset
        return [replace(m, part=replace(asset.by_name[m.part.name], parent=m.part.parent)) for m in self.made]


def complete(
    furniture: Furniture, request: Request, models: Models, progress: Progress = lambda stage: None
) -> list[Completion]:
    """One part, and then the grips that it was asked to bring."""
    assembly = _Assembly(furniture, models, progress)
    assembly.add(assembly.attempt(request))
    if request.grip not in (None, "none"):
        assembly.add_grips(request)
    return assembly.checked()


def _is_covered(mark: Mark, made: list[Completion]) -> bool:
    places = (transform(np.linalg.inv(front.box), np.array(mark.point))[:2] for front in made)
    return any(((place > 0) & (place < 1)).all() for place in places)


def _is_floorless(slot: Slot, furniture: Furniture) -> bool:
    """With nothing under it, a space that only opened up below a new drawer is a knee space."""
    behind = transform(slot.box, np.array([0.5, 0.5, 0])) - 0.01 * furniture.scale * np.array(slot.mark.normal)
    return bool(np.isinf(Surface(furniture.triangles).cast(behind[None], -UP)[0][0]))


def _leaves(made: Attempt) -> list[Request]:
    """The pair to hang in place of a door that is too wide for one hinge; none if it is not."""
    site, box = made.task.site, made.placement.box
    if made.task.kind is not DOOR or made.placement.hinge not in ("left", "right") or size(box)[0] < WIDEST_LEAF:
        return []
    leaves = []
    for end, side in enumerate(SIDES[:2]):
        leaf = box.copy()
        leaf[1 - end, 0] = box[:, 0].mean() + (2 * end - 1) * 0.75 * made.task.clearance
        low, high = transform(site.to_scene, leaf)
        leaves.append(
            replace(made.task.request, mark=site.mark_before(leaf), box=(tuple(low), tuple(high)), hinge=side)
        )
    return leaves


def _fill_boxes(assembly: _Assembly, request: Request, boxes: list[Request]) -> None:
    facing = sides(assembly.body, assembly.models)[0][0]
    for box in sorted(boxes, key=lambda box: KINDS[box.kind].is_grip):
        assert box.box
        depths, is_grip = np.array(box.box) @ facing, KINDS[box.kind].is_grip
        point = np.mean(box.box, axis=0) + facing * np.ptp(depths) / (-2 if is_grip else 2)
        mark = Mark(tuple(point), tuple(facing))
        made = assembly.attempt_in_style(replace(request, kind=box.kind, box=box.box, mark=mark))
        under = (front.part.name for front in assembly.made if is_grip and _is_covered(mark, [front]))
        assembly.add(made, next(under, None))


def _fill_slot(assembly: _Assembly, request: Request) -> None:
    with suppress(PartError):  # a niche with no room for its likely part is left as it is
        made = assembly.attempt_in_style(request)
        leaves = _leaves(made)
        for front in map(assembly.attempt_in_style, leaves) if leaves else [made]:
            assembly.add(front)


def _fill_slots(assembly: _Assembly, request: Request) -> None:
    for _ in range(ROUNDS):
        before = len(assembly.made)
        for slot in sorted(find_slots(assembly.whole(), assembly.models).slots, key=lambda slot: slot.kind == "door"):
            if not _is_covered(slot.mark, assembly.made) and not (before and _is_floorless(slot, assembly.body)):
                _fill_slot(assembly, replace(request, kind=slot.kind, mark=slot.mark))
        if len(assembly.made) == before:
            break


def complete_all(
    furniture: Furniture,
    request: Request,
    models: Models,
    boxes: list[Request],
    progress: Progress = lambda stage: None,
) -> list[Completion]:
    """Fills the `boxes`, each a kind and a box, or else every empty slot. `request` holds what they share."""
    assembly = _Assembly(furniture, models, progress)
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
