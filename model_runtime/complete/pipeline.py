"""Complete Part: Figure 2 of the paper, a stage a line."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from ..analysis.curvature import measure_bow
from ..analysis.survey import survey
from ..errors import PartError
from ..geometry.boxes import size
from ..model.asset import Part
from ..model.placement import Placement
from ..parts.build import build_part
from ..parts.siblings.match import Match
from .candidates import Candidate, as_chosen, copied, generated
from .place import opening_for, place
from .propose import propose
from .task import Task

LEAST_KEPT = 0.8  # of a front's area: if the fit takes more, the next candidate may suit the place better
BOWED_TRIES = 4  # before a flat part is tried on furniture that seems to be bowed
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Attempt:
    candidate: Candidate
    part: Part

    @property
    def task(self) -> Task:
        return self.candidate.task

    @property
    def placement(self) -> Placement:
        """As fitted, and before it was bent to a bow."""
        placement, bow = self.part.placement, self.task.setting.bow
        assert placement
        return (
            replace(placement, box=placement.box - [0, 0, bow.curve(placement.joint.origin[0])]) if bow else placement
        )

    @property
    def kept(self) -> float:
        """The share of its face that the fit left it."""
        return float(size(self.placement.box)[:2].prod() / size(self.candidate.placement.box)[:2].prod())


def candidates(task: Task) -> Iterator[Candidate]:
    """From the furniture and the mark to shapes in their places, likeliest first. Each is made only when asked for."""
    view = survey(task.setting.furniture, task.kind)  # the object, as a cloud of points
    proposals = propose(view, task.kind, task.models, task.request.seed)  # pose diffusion, ranked by energy
    if not (task.kind.is_grip or task.setting.bow) and (bow := measure_bow(proposals[0].box, task.setting.furniture)):
        with suppress(PartError):
            yield from islice(candidates(task.with_setting(bow=bow)), BOWED_TRIES)
    task = task.with_setting(opening=opening_for(task, view, proposals[0]))  # the hole that a front must close
    task = task.beside(proposals[0].box)  # a close-up of the part that the new one takes after
    placements = place(proposals, view, task)  # snapped to what was measured
    likeliest = next(placements)
    if task.chosen:
        yield from as_chosen(task, task.chosen, chain([likeliest], placements))  # the part that the user picked
        return
    yield from copied(task, likeliest)  # a twin, if the furniture has one
    yield from generated(task, chain([likeliest], placements))  # latent diffusion, guided by contact and collision


def complete_part(task: Task, progress: Progress, like: Candidate | None = None) -> Attempt:
    """The first candidate that passes the check or, failing that, the one with the fewest faults.

    `like` is what was made for an equal place, and is tried first.
    """
    failures, refusals = [], []
    progress("Finding the slot")
    for candidate in chain([like.again(task)] if like else [], candidates(task)):
        progress("Copying a sibling" if isinstance(candidate.source, Match) else "Generating")
        try:  # mesh, fit and check
            part = build_part(candidate.solid, candidate.placement, candidate.task.setting, task.request.fit)
        except PartError as refusal:
            refusals.append(refusal)
            continue
        attempt = Attempt(candidate, replace(part, made="sibling", style="copy") if candidate.copies else part)
        # Without the fit a run is an ablation, and trying again would hide what that stage leaves undone.
        if (not part.faults and attempt.kept > LEAST_KEPT) or not task.request.fit:
            return attempt
        failures.append(attempt)
    if not failures:
        raise refusals[0]
    return min(failures, key=lambda attempt: (len(attempt.part.faults), -attempt.kept))
