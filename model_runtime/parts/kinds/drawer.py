"""A drawer: a front, and an open box that slides in the pocket behind it."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold

from ...analysis.interior import holds_things
from ...analysis.pocket import has_slides, with_pocket
from ...geometry.boxes import OUTWARD, bounds, size
from ...geometry.solids import box_of
from ...geometry.surface import Surface
from ...geometry.transforms import Array
from ...model.kinds import DOOR, DRAWER
from ...model.opening import Opening
from ...model.placement import Placement
from ...model.proposal import Proposal
from ...model.request import Request
from ..drawer_front import with_front
from ..setting import Setting
from .front import PANELLED, Front
from .rules import Shaper

FRAMED_HEIGHT = 0.09  # the lowest front that has room for a frame and a panel
HIGH_SIDED = 0.36  # the sides of a taller box would be too high to reach over
LOWEST_BAY = 0.28  # a lower opening has no room for a drawer and a bay under it
HIGH_UP = 0.22  # of an opening, from its top: nobody clicks there who means all of it
BEHIND_FRONT = np.array([1, 1, -0.002])  # grows a pocket to take in its box, and none of the front


def with_face(drawer: Manifold, placement: Placement, shaper: Shaper) -> Manifold:
    """A drawer whose front is to look like a door gets that door, from `shaper`, in place of its plain plate."""
    if placement.face is None:
        return drawer
    return with_front(drawer, shaper(Placement(DOOR, placement.face, placement.box)), placement)


class Drawer(Front):
    tallest = 0.42  # a file drawer's front
    needs_floor = True  # without one, it may hang in a knee space that is far wider

    def share_of(self, opening: Opening, proposed: Array) -> Opening | None:
        """A mark high up in a tall opening is for a drawer over an open bay, and that need not be filled."""
        share, (height, top) = super().share_of(opening, proposed), (opening.size[1], opening.outline[1, 1])
        if share and height > LOWEST_BAY and top < HIGH_UP * height:
            return replace(share, outline=np.column_stack([share.outline[:, 0], OUTWARD * np.inf]))
        return share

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
