"""A drawer: a front, and an open box that slides in the pocket behind it."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold

from ...analysis.interior import holds_things
from ...analysis.pocket import has_slides, with_pocket
from ...analysis.snap import THICKEST_DIVIDER
from ...geometry.boxes import OUTWARD, bounds, size
from ...geometry.solids import box_of
from ...geometry.surface import Surface
from ...geometry.transforms import Array
from ...model.kinds import DOOR, DRAWER
from ...model.opening import Opening
from ...model.placement import Placement
from ...model.proposal import Proposal
from ...model.request import Request
from ...model.survey import Survey
from ..drawer_front import with_front
from ..setting import Setting
from .front import MOST, PANELLED, Front
from .rules import Shaper

FRAMED_HEIGHT = 0.09  # the lowest front that has room for a frame and a panel
HIGH_SIDED = 0.36  # the sides of a taller box would be too high to reach over
LOWEST_BAY = 0.28  # a lower opening has no room for a drawer and a bay under it
HIGH_UP = 0.22  # of an opening, from its top: nobody clicks there who means all of it
CENTRED = 0.17  # of a front's height: people click this near the middle of the one that they mean
LOWEST_TIER, TALLEST_PULL_OUT = 0.14, 0.85  # in a stack of drawers; and a base unit's bin or larder
BEHIND_FRONT = np.array([1, 1, -0.002])  # grows a pocket to take in its box, and none of the front


def with_face(drawer: Manifold, placement: Placement, shaper: Shaper) -> Manifold:
    """A drawer whose front is to look like a door gets that door, from `shaper`, in place of its plain plate."""
    if placement.face is None:
        return drawer
    return with_front(drawer, shaper(Placement(DOOR, placement.face, placement.box)), placement)


def _off_centre(span: Array) -> float:
    """How far the mark is from the middle of a span, as a share of it."""
    return float(abs(span.mean()) / np.ptp(span))


def _tier(bay: Array, proposed: Array) -> Array:
    """The bottom and top of what a drawer must close of a bay that could hold several; infinite if it is as proposed.

    Otherwise it is one of the fewest equal drawers of which one has the mark near its middle.
    """
    height = np.ptp(bay)
    if height < TALLEST_PULL_OUT and _off_centre(bay) < CENTRED and np.ptp(proposed) > MOST * height:
        return bay
    if _off_centre(proposed) < CENTRED:
        return OUTWARD[:, 0] * np.inf
    steps = height / np.arange(np.ceil(height / Drawer.tallest), height / LOWEST_TIER)
    tiers = bay[0] + steps[:, None] * (np.floor(-bay[0] / steps)[:, None] + [0, 1])
    return min(tiers, key=lambda tier: max(_off_centre(tier), CENTRED))


class Drawer(Front):
    tallest = 0.42  # a file drawer's front
    needs_floor = True  # without one, it may hang in a knee space that is far wider

    def share_of(self, opening: Opening, proposed: Array) -> Opening | None:
        """A tall opening is for a stack of drawers or, if the mark is high up, for one over an open bay."""
        share, height, span = super().share_of(opening, proposed), opening.size[1], opening.outline[:, 1]
        if not share or not (height > self.tallest or (height > LOWEST_BAY and span[1] < HIGH_UP * height)):
            return share
        is_clear = np.isfinite(height) and opening.is_walled and not opening.has_shelves
        tier = _tier(span, proposed[:, 1]) if is_clear else OUTWARD[:, 0] * np.inf
        return replace(share, outline=np.column_stack([share.outline[:, 0], tier]))

    def snapped(self, proposed: Placement, request: Request, view: Survey, setting: Setting) -> Array:
        """A front that was proposed for two openings, one over the other, keeps to the one with the mark."""
        box = super().snapped(proposed, request, view, setting)
        if setting.opening and _off_centre(box[:, 1]) > CENTRED:
            room = setting.opening.room[:, 1] - OUTWARD[:, 0] * setting.clearance
            box[:, 1] = np.where(OUTWARD[:, 0] * (box[:, 1] - room) > THICKEST_DIVIDER, room, box[:, 1])
        return box

    def offered_styles(self, proposal: Proposal) -> list[str]:
        likeliest, *others = super().offered_styles(proposal)
        return [likeliest, *(proposal.faces if size(proposal.box)[1] > FRAMED_HEIGHT else ()), *others]

    def matching(self, beside: str, likeliest: str) -> str:
        return beside if beside in DRAWER.faces else "shaker" if beside in PANELLED else likeliest

    def placements(self, placed: Placement, proposal: Proposal, request: Request, setting: Setting) -> list[Placement]:
        """The pocket is measured, and what is in it decides the style of the box."""
        (drawer,) = super().placements(placed, proposal, request, setting)
        drawer = replace(drawer, length=request.size[2] / setting.site.scale)
        drawer = with_pocket(drawer, setting.furniture, setting.clearance)
        face = drawer.style if drawer.style in DRAWER.faces else None
        if face or (not request.style and (drawer.runner or drawer.style == "grooved")):
            ungrooved = max(("plain", "low"), key=lambda style: proposal.styles[style])
            return [replace(drawer, style="grooved" if drawer.runner else ungrooved, face=face)]
        assert drawer.pocket is not None
        is_wooden = size(drawer.pocket)[1] < HIGH_SIDED and not has_slides(drawer.pocket, setting.furniture)
        return [replace(drawer, style="plain") if is_wooden and not (request.style or request.seed) else drawer]

    def fit_placement(self, placement: Placement, furniture: Surface, clearance: float) -> Placement:
        return with_pocket(super().fit_placement(placement, furniture, clearance), furniture, clearance)

    def fit_solid(
        self, solid: Manifold, placement: Placement, furniture: Surface, clearance: float
    ) -> tuple[Manifold, Placement]:
        """A copied box may be shorter than its pocket, and must not slide farther than its own length."""
        solid, placement = super().fit_solid(solid, placement, furniture, clearance)
        assert placement.pocket is not None
        back = np.clip(box_of(solid)[0, 2], *placement.pocket[:, 2])
        return solid, replace(placement, pocket=np.maximum(placement.pocket, [-np.inf, -np.inf, back]))

    def cutters(self, placement: Placement, furniture: Surface, clearance: float) -> list[Array]:
        """Notches, and a groove around each runner."""
        boxes, runner = super().cutters(placement, furniture, clearance), placement.runner
        if runner and placement.pocket is not None:
            back, front = placement.pocket[:, 2]
            for x in placement.pocket[:, 0]:
                boxes.append(
                    np.array([[x - runner.reach, runner.low, back - 1], [x + runner.reach, runner.high, front]])
                )
        return boxes

    def faults(self, part: Surface, placement: Placement, furniture: Surface) -> list[str]:
        assert placement.pocket is not None
        box = bounds(part.inside(placement.pocket + OUTWARD * BEHIND_FRONT))
        return [] if holds_things(part, box) else ["is not an open box with a floor"]
