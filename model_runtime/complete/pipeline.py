"""Complete Part: Figure 2 of the paper, a stage a line."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, repeat

import numpy as np
from manifold3d import Manifold

from ..analysis.curvature import measure_bow
from ..analysis.survey import point_cloud, survey
from ..errors import PartError
from ..geometry.boxes import OUTWARD, size
from ..geometry.transforms import transform
from ..geometry.triangles import scatter
from ..model.answers import Completion
from ..model.asset import Part
from ..model.kinds import DOOR, KNOB
from ..model.placement import Placement
from ..motion.sweep import swept_bounds
from ..parts.check import check
from ..parts.drawer_front import with_front
from ..parts.fit import cut, cutters, fit_box
from ..parts.fit_grip import fit_grip
from ..parts.generate import Order, Shape, generate, order_for
from ..parts.guide import NEAR, SURFACE_POINTS, guide_arrays
from ..parts.materials import commonest_face, looks
from ..parts.meshing import mesh
from ..parts.siblings.match import Copy, Match
from .place import placements
from .propose import proposals, read
from .task import Task

LEAST_KEPT = 0.8  # of a front's area: if the fit takes more, the next candidate may cover the opening better
Progress = Callable[[str], None]
Candidate = tuple[Task, Placement, Match | None]


@dataclass(frozen=True)
class Attempt:
    task: Task
    part: Part
    placement: Placement
    copies: list[Copy]


def _candidates(task: Task) -> Iterator[Candidate]:
    """The likeliest placement is tried as a sibling's copy before it is generated, and bowed before it is flat."""
    request = task.request
    view = survey(task.furniture, task.kind)
    boxes = proposals(read(view, task.kind, task.models), view, task.kind, task.models, task.rng)
    if not (task.kind.is_grip or task.bow) and (bow := measure_bow(boxes[0].box, task.furniture)):
        with suppress(PartError):
            yield from islice(_candidates(replace(task, bow=bow)), 4)
    for number, placement in enumerate(placements(boxes, view, task)):
        if number == 0 and request.match_siblings and not request.style:
            for match in task.siblings.matches(placement, keep_box=bool(request.box or request.mount)):
                yield task, match.placement, match
        yield task, placement, None


def _order(task: Task, placement: Placement, number: int, guided: bool = False) -> Order:
    """Each candidate has its own random numbers, so that a batch makes what one at a time would."""
    furniture, rng = task.furniture, np.random.default_rng([task.request.seed, number])
    surface, notches = np.zeros((0, 3)), []
    if guided:
        reach = swept_bounds(placement.envelope, placement.joint) + OUTWARD * NEAR
        surface = scatter(furniture.inside(reach), SURFACE_POINTS, np.random.default_rng(number))
        notches = cutters(placement, furniture, task.clearance) if task.request.fit and not task.kind.is_grip else []
    guide = guide_arrays(placement, surface, task.clearance, np.random.default_rng(number), notches)
    # A knob has only its shape to vary, so its first is the most typical, as other kinds' first is the likeliest style.
    is_typical = placement.kind is KNOB and not (task.request.seed or number)
    return order_for(placement, point_cloud(furniture, placement, rng), guide, None if is_typical else rng)


def _unguided(task: Task, placement: Placement) -> Manifold:
    return mesh(generate([_order(task, placement, 0)], task.models)[0])


def _sampled(first_task: Task) -> Iterator[tuple[Task, Placement, Match | Shape]]:
    """The first candidate mostly passes, so it goes alone. The rest go through the networks in batches."""
    candidates, guided = enumerate(_candidates(first_task)), first_task.request.guidance
    for count in chain([1], repeat(first_task.models.at_once)):
        group: list[tuple[int, Candidate]] = []
        try:
            group.extend(islice(candidates, count))
        finally:  # a refusal comes after the candidates that came before it
            orders = [_order(task, placement, n, guided) for n, (task, placement, match) in group if not match]
            shapes = iter(generate(orders, first_task.models))
            yield from ((task, placement, match or next(shapes)) for _, (task, placement, match) in group)
        if not group:
            return


def _fitted(task: Task, placement: Placement) -> Placement:
    resizes = task.request.fit and not task.kind.is_grip
    return fit_box(placement, task.furniture, task.clearance) if resizes else placement


def _generated(task: Task, shape: Shape) -> tuple[Manifold, Placement, list[Copy]]:
    placement = _fitted(task, shape.placement)
    solid = mesh(replace(shape, placement=placement))
    if placement.face:
        solid = with_front(solid, _unguided(task, Placement(DOOR, placement.face, placement.box)), placement)
    return solid, placement, []


def _copied(task: Task, match: Match) -> tuple[Manifold, Placement, list[Copy]]:
    placement = _fitted(task, match.placement)
    solid, copies = match.solid(placement, partial(_unguided, task))
    return solid, placement, copies


def _attempt(task: Task, source: Match | Shape) -> Attempt:
    solid, placement, copies = _copied(task, source) if isinstance(source, Match) else _generated(task, source)
    if task.request.fit and task.kind.is_grip:
        solid, placement = fit_grip(solid, placement, task.furniture)
    elif task.request.fit:
        solid = cut(solid, placement, task.furniture, task.clearance)
    solid, as_built = task.bow.bent(solid, placement) if task.bow else (solid, placement)
    part = check(solid, as_built, task.site, task.clearance)
    return Attempt(task, replace(part, made="sibling", style="copy") if copies else part, placement, copies)


def best_attempt(first_task: Task, progress: Progress) -> Attempt:
    """The first candidate that passes the check or, failing that, the one with the fewest faults."""
    failures, refusals = [], []
    progress("Finding the slot")
    for task, placement, source in _sampled(first_task):
        progress("Copying a sibling" if isinstance(source, Match) else "Generating")
        try:
            attempt = _attempt(task, source)
        except PartError as refusal:
            refusals.append(refusal)
            continue
        kept = size(attempt.placement.box)[:2].prod() / size(placement.box)[:2].prod()
        # Without the fit a run is an ablation, and trying again would hide what that stage leaves undone.
        if (not attempt.part.faults and kept > LEAST_KEPT) or not task.request.fit:
            return attempt
        failures.append(((len(attempt.part.faults), -kept), attempt))
    if not failures:
        raise refusals[0]
    return min(failures, key=lambda failure: failure[0])[1]


def completion_of(attempt: Attempt) -> Completion:
    task, part, placement = attempt.task, attempt.part, attempt.placement
    beside = commonest_face(placement, task.furniture)
    other_grip = task.siblings.grip_look() if task.kind.is_grip else None
    triangles = transform(np.linalg.inv(task.site.to_scene), part.triangles)
    look = looks(triangles, placement, attempt.copies, beside if other_grip is None else other_grip)
    hinge, host = placement.hinge if task.kind is DOOR else None, beside if task.kind.is_grip else None
    return Completion(part, task.request, task.site.scene_box(placement.box), hinge, look, host)
