"""Turns proposals into placements: a style, a box snapped to the furniture, a pocket or a hinge."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..analysis.pocket import has_slides, with_pocket
from ..analysis.snap import onto_panel, snap_front, snap_grip
from ..errors import PartError
from ..geometry.boxes import OUTWARD, bounds, size
from ..geometry.transforms import Array, transform
from ..model.kinds import DRAWER, KNOB
from ..model.placement import Placement
from ..model.survey import Survey
from ..parts.grip_sizes import suited_size
from .mount import remounted
from .propose import Proposal
from .task import Task

PANELLED = ("shaker", "raised", "glazed")
PANELLED_THICKNESS = 0.014  # a thinner frame leaves no panel worth the name
FRAMED_HEIGHT = 0.09  # the lowest drawer front that is offered a frame
TALL_DRAWER = 0.36
OFF_MARK = 0.03
MOST_PROPOSALS = 3
ON_EVIDENCE = ("round", "appliance", "grooved")  # never offered merely for variety


def _style(proposal: Proposal, task: Task) -> str:
    """The likeliest style for seed 0, the next likeliest for seed 1, and so on."""
    kind, request = task.kind, task.request
    ranked = sorted(proposal.styles, key=lambda style: -proposal.styles[style])
    if request.style:
        return request.style
    if kind is KNOB:
        return {"pull": "turned", "dial": "dial", None: ranked[0]}[request.knob]
    width, height, _ = size(proposal.box)
    offered = [style for style in ranked if style not in ON_EVIDENCE or style == ranked[0]]
    offered = [style for style in offered if style != "cup" or width > height]
    offered[1:1] = filter(task.models.pose.knows, kind.faces) if height > FRAMED_HEIGHT else ()
    return offered[0] if offered[0] == "round" else offered[request.seed % len(offered)]


def _grip_box(proposed: Placement, task: Task) -> Array:
    """As large as its neighbour, if it has one, and within what suits its style."""
    if not task.snaps:
        half = suited_size(proposed, size(proposed.lying.box)) / 2
        return np.array([0, 0, proposed.box[0, 2] + half[2]]) + OUTWARD * half
    neighbours = task.siblings.grip_size(proposed)
    wanted = size(proposed.lying.box) if neighbours is None else neighbours
    if proposed.kind is KNOB and task.request.seed:  # a knob has one style, so variations differ in proportion too
        wanted = wanted * 1.3 ** np.cos(task.request.seed * np.array([2.4, 2.4, 1.1]))
    box = snap_grip(proposed.box.mean(axis=0) + OUTWARD * suited_size(proposed, wanted) / 2, task.furniture)
    return box if proposed.kind is KNOB else onto_panel(box, task.furniture)


def _front_box(proposed: Placement, survey: Survey, task: Task) -> Array:
    box = proposed.box.copy()
    if task.snaps:
        box = snap_front(box, task.kind, proposed.style, task.furniture, survey, task.clearance)
    if (box[:, :2] * OUTWARD < -OFF_MARK).any():
        raise PartError(f"No place for a {task.kind.name} was found at the mark. Mark the middle of the opening.")
    return remounted(box, task.request.mount, task.furniture, task.clearance) if task.request.mount else box


def _drawer(placement: Placement, proposal: Proposal, task: Task) -> Placement:
    drawer = with_pocket(placement, task.furniture, task.clearance)
    face = drawer.style if drawer.style in DRAWER.faces else None
    if face or (not task.request.style and (drawer.runner or drawer.style == "grooved")):
        ungrooved = max(("plain", "low"), key=lambda style: proposal.styles[style])
        return replace(drawer, style="grooved" if drawer.runner else ungrooved, face=face)
    assert drawer.pocket is not None
    # Low sides go with metal slides, or with a front too tall to reach over.
    is_wooden = size(drawer.pocket)[1] < TALL_DRAWER and not has_slides(drawer.pocket, task.furniture)
    return replace(drawer, style="plain") if is_wooden and not (task.request.style or task.request.seed) else drawer


def _place(proposal: Proposal, survey: Survey, task: Task) -> list[Placement]:
    kind, request = task.kind, task.request
    placement = Placement(kind, _style(proposal, task), proposal.box)
    if request.box:
        box = bounds(transform(np.linalg.inv(task.site.to_scene), np.array(request.box)))
    else:
        box = _grip_box(placement, task) if kind.is_grip else _front_box(placement, survey, task)
    if kind.is_grip:
        turns = request.knob == "dial" if request.knob else placement.style == "dial"
        return [replace(placement, box=box, turns=turns)]
    if (size(box)[:2] < kind.smallest[:2]).any():
        raise PartError(f"The space at the mark is too small for a {kind.name}. Mark the middle of the opening.")
    if placement.style in PANELLED:
        box[1, 2] = max(box[1, 2], box[0, 2] + PANELLED_THICKNESS)
    if kind is DRAWER:
        return [_drawer(replace(placement, box=box), proposal, task)]
    return [
        replace(placement, box=box, hinge=side) for side in ([request.hinge] if request.hinge else proposal.hinges[:2])
    ]


def placements(proposals: list[Proposal], survey: Survey, task: Task) -> Iterator[Placement]:
    """Placements to try, likeliest first. If no proposal leaves room for the part, raises the first one's reason."""
    refusals, offered = [], []
    for proposal in proposals[:MOST_PROPOSALS]:
        try:
            offered += (found := _place(proposal, survey, task))
        except PartError as refusal:
            refusals.append(refusal)
        else:
            yield from found
    if not offered:
        raise refusals[0]
    yield offered[0]  # a second sample: the shape may have been at fault, and not the place
