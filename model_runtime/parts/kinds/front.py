"""What drawers and doors share: each closes an opening."""

from dataclasses import replace

import numpy as np

from ...analysis.snap import FLUSH, snap_front
from ...errors import PartError
from ...geometry.boxes import OUTWARD, shared, size
from ...geometry.surface import Surface
from ...geometry.transforms import Array
from ...model.opening import LEAST_CLOSED, WIDEST_GAP, Opening
from ...model.placement import Placement
from ...model.proposal import Proposal
from ...model.request import Request
from ...model.survey import Survey
from ..fit import fit_box, notches
from ..mount import remounted
from ..setting import Setting
from .rules import Rules

PANELLED = ("shaker", "raised", "glazed", "louvred")
PANELLED_THICKNESS = 0.014  # a thinner frame leaves no panel worth the name
ON_EVIDENCE = ("round", "appliance", "grooved")  # styles that are never offered merely for variety
OFF_MARK = 0.03  # a front that ends farther than this from the mark is for another opening
WIDEST_LAP = 0.03  # no overlay front lies farther over its rim
MOST = 0.5  # a proposal that takes more than this of a gap is meant to fill it


def _closing(box: Array, opening: Opening, clearance: float) -> Array | None:
    """A box that leaves too much of the opening bare, grown over all of it; None for a box that does not."""
    hole, box = opening.to_close(box), box.copy()
    if shared(hole, box[:, :2]).prod() >= LEAST_CLOSED * size(hole).prod():
        return None
    short = OUTWARD * box[:, :2] < OUTWARD * hole
    laps = np.where(short | np.isinf(opening.outline), 0, OUTWARD * (box[:, :2] - opening.outline))
    box[:, :2] = np.where(short, opening.outline + OUTWARD * laps[::-1].clip(-clearance, WIDEST_LAP), box[:, :2])
    return box


def _leaving_room(box: Array, setting: Setting) -> Array:
    """A front that ends on a divider takes only half of it, and leaves the rest for the next opening's."""
    room, opening = setting.room, setting.opening
    if room is None:
        if opening is None:
            return box
        is_shared = np.isfinite(opening.outline + opening.room) & [True, False]  # a shelf may be covered whole
        half = np.subtract(opening.room, opening.outline, out=np.zeros((2, 2)), where=is_shared)
        ends_on_it = is_shared & (OUTWARD * (box[:, :2] - opening.room - half) < WIDEST_GAP)
        room = np.where(ends_on_it, opening.room, OUTWARD * np.inf)
    return np.column_stack([box[:, :2].clip(*(room - OUTWARD * setting.clearance)), box[:, 2]])


class Front(Rules):
    tallest = np.inf  # an opening any taller is shared with other fronts
    needs_floor = False  # for an opening to be its own

    def share_of(self, opening: Opening, proposed: Array) -> Opening | None:
        """All of a hole in a carcass. Between a table's legs, or in a tall bay, the size is the pose model's to say."""
        covered = shared(opening.outline, proposed[:, :2])
        if not covered.all():
            return None
        is_carcass = opening.is_walled and (np.isfinite(opening.size[1]) or not self.needs_floor)
        binding = np.isfinite(opening.size) & (is_carcass | (covered > MOST * opening.size))
        binding[1] &= opening.size[1] <= self.tallest
        return replace(opening, outline=np.where(binding, opening.outline, OUTWARD * np.inf))

    def offered_styles(self, proposal: Proposal) -> list[str]:
        likeliest, *others = super().offered_styles(proposal)
        return [likeliest, *(style for style in others if style not in ON_EVIDENCE)]

    def snapped(self, proposed: Placement, request: Request, view: Survey, setting: Setting) -> Array:
        def snap(box: Array) -> Array:
            return snap_front(box, proposed.kind, proposed.style, setting.furniture, view, setting.clearance)

        box = snap(proposed.box.copy())
        if setting.opening and (grown := _closing(box, setting.opening, setting.clearance)) is not None:
            box = snap(grown)
        if setting.opening and box[1, 2] < setting.opening.rim + FLUSH:  # inset, perhaps in a frame of no thickness
            box[:, :2] = box[:, :2].clip(*setting.opening.outline)
        if (box[:, :2] * OUTWARD < -OFF_MARK).any():
            raise PartError(f"No place for a {request.kind} was found at the mark. Mark the middle of the opening.")
        box = remounted(box, request.mount, setting.furniture, setting.clearance) if request.mount else box
        return _leaving_room(box, setting)

    def placements(self, placed: Placement, proposal: Proposal, request: Request, setting: Setting) -> list[Placement]:
        box = placed.box.copy()
        if (size(box)[:2] < placed.kind.smallest[:2]).any():
            raise PartError(f"The space at the mark is too small for a {request.kind}. Mark the middle of the opening.")
        if placed.style in PANELLED:
            box[1, 2] = max(box[1, 2], box[0, 2] + PANELLED_THICKNESS)
        return [replace(placed, box=box)]

    def fit_placement(self, placement: Placement, furniture: Surface, clearance: float) -> Placement:
        return fit_box(placement, furniture, clearance)

    def cutters(self, placement: Placement, furniture: Surface, clearance: float) -> list[Array]:
        return notches(placement, furniture, clearance)
