"""Place: turns proposals into placements, each with a style, a snapped box, and a pocket or a hinge."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..analysis.openings import measure_opening
from ..errors import PartError
from ..geometry.boxes import bounds
from ..geometry.transforms import Array, transform
from ..model.opening import Opening
from ..model.placement import Placement
from ..model.proposal import Proposal
from ..model.survey import Survey
from ..parts.fixings import box_for, style_for
from .task import Task

MOST_PROPOSALS = 3  # later ones have had hardly any of the votes


def _asked_box(task: Task) -> Array | None:
    box = task.request.box
    return None if box is None else bounds(transform(np.linalg.inv(task.setting.site.to_scene), np.array(box)))


def opening_for(task: Task, view: Survey, proposal: Proposal) -> Opening | None:
    """What the part must close: the opening at the mark, or as much of it as lies behind a box that the user gave."""
    opening = None if task.kind.is_grip else measure_opening(task.setting.furniture, np.zeros(2), view.level)
    if opening is None:
        return None
    asked = _asked_box(task)
    return task.rules.share_of(opening, proposal.box) if asked is None else opening.within(asked)


def _place(proposal: Proposal, view: Survey, task: Task) -> list[Placement]:
    rules, request, asked = task.rules, task.request, _asked_box(task)
    drawn = dict.fromkeys(filter(task.models.draws, task.kind.styles), 0.0)  # the pose model may not know them all
    beside = task.neighbour.style if task.neighbour else None
    proposal = replace(proposal, styles=drawn | proposal.styles, beside=beside)
    fixing = task.setting.fixing
    proposed = Placement(task.kind, style_for(fixing, request) or rules.style(proposal, request), proposal.box)
    asked = box_for(fixing, proposed.style) if asked is None else asked
    box = rules.snapped(proposed, request, view, task.setting) if asked is None else asked
    return rules.placements(replace(proposed, box=box), proposal, request, task.setting)


def place(proposals: list[Proposal], view: Survey, task: Task) -> Iterator[Placement]:
    """Placements to try, likeliest first. If no proposal leaves room for the part, raises the first one's reason."""
    refusals, offered = [], []
    for proposal in proposals[:MOST_PROPOSALS]:
        try:
            offered += (found := _place(proposal, view, task))
        except PartError as refusal:
            refusals.append(refusal)
        else:
            yield from found
    if not offered:
        raise refusals[0]
    yield offered[0]  # a second sample: the shape may have been at fault, and not the place
