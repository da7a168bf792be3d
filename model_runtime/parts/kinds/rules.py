"""What the stages ask of a kind of part. The answers here suit a lid or a cap, which is used as it comes."""

from collections.abc import Callable

from manifold3d import Manifold, OpType

from ...geometry.solids import block, tidied
from ...geometry.surface import Surface
from ...geometry.transforms import Array
from ...model.joint import Joint
from ...model.opening import Opening
from ...model.placement import Placement
from ...model.proposal import Proposal
from ...model.request import Request
from ...model.survey import Survey
from ..setting import Setting

HANGS_WITHIN = 0.003  # beyond the clearance: a part any farther from its furniture floats
PLAIN = ("slab", "plain", "low")  # styles that are offered once: a second would hardly differ
Shaper = Callable[[Placement], Manifold]


class Rules:
    name = ""  # what its parts are called, if not by their kind
    has_one_style = False  # so that only its shape and proportions vary from seed to seed

    def share_of(self, opening: Opening, proposed: Array) -> Opening | None:
        """As much of the opening at the mark as a part proposed at that box must close."""
        return None

    def style(self, proposal: Proposal, request: Request) -> str:
        """The neighbour's style or else the likeliest for seed 0, the next likeliest for seed 1, and so on."""
        offered = self.offered_styles(proposal)
        if proposal.beside:
            offered.sort(key=self.matching(proposal.beside, offered[0]).__ne__)
        again = [style for style in offered if style not in PLAIN] or offered
        return request.style or (offered[request.seed :] or [again[(request.seed - len(offered)) % len(again)]])[0]

    def matching(self, beside: str, likeliest: str) -> str:
        """The style that goes with a neighbour's."""
        return beside

    def offered_styles(self, proposal: Proposal) -> list[str]:
        return sorted(proposal.styles, key=lambda style: -proposal.styles[style])

    def snapped(self, proposed: Placement, request: Request, view: Survey, setting: Setting) -> Array:
        """The proposed box, which is good to a survey cell, moved to the surfaces measured beside it."""
        return proposed.box

    def placements(self, placed: Placement, proposal: Proposal, request: Request, setting: Setting) -> list[Placement]:
        """The ways to complete a placement that has its style and its box, likeliest first."""
        return [placed]

    def leaves(self, placement: Placement, request: Request, clearance: float) -> list[Placement]:
        """The narrower parts to make in place of one that is too wide; none if it is not."""
        return []

    def fit_placement(self, placement: Placement, furniture: Surface, clearance: float) -> Placement:
        """Moved and resized before the shape is made, so that the shape stays whole."""
        return placement

    def cutters(self, placement: Placement, furniture: Surface, clearance: float) -> list[Array]:
        """The boxes that the fit will cut from the shape."""
        return []

    def fit_solid(
        self, solid: Manifold, placement: Placement, furniture: Surface, clearance: float
    ) -> tuple[Manifold, Placement]:
        boxes = self.cutters(placement, furniture, clearance)
        return tidied(
            Manifold.batch_boolean([solid, *map(block, boxes)], OpType.Subtract)
        ) if boxes else solid, placement

    def reach(self, clearance: float) -> float:
        """How near its furniture the part must come."""
        return clearance + HANGS_WITHIN

    def widest(self, joint: Joint) -> Joint:
        """The motion that the part is given if nothing is in its way."""
        return joint

    def faults(self, part: Surface, placement: Placement, furniture: Surface) -> list[str]:
        """Those that only this kind can have."""
        return []
