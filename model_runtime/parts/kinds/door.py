"""A door: it turns about one edge of its face. A wide opening gets a pair, or a flap if it is low."""

from dataclasses import replace

from ...geometry.boxes import size
from ...model.joint import Joint
from ...model.kinds import Side
from ...model.placement import WIDEST_TURN, Placement
from ...model.proposal import Proposal
from ...model.request import Request
from ..setting import Setting
from .front import ON_EVIDENCE, Front

WIDEST_LEAF = 0.68  # a wider door sags, and sweeps too much of the room
WIDEST_WHOLE = 0.9  # an appliance's door, or one whose hinge side was asked for, stays whole up to this
LOW = 0.5  # of its width, and in metres: a wide door that is lower than both is a flap
UPRIGHT: tuple[Side, ...] = ("left", "right")


class Door(Front):
    def offered_styles(self, proposal: Proposal) -> list[str]:
        offered = super().offered_styles(proposal)
        return offered[:1] if offered[0] == "round" else offered  # nothing else suits a round hole

    def matching(self, beside: str, likeliest: str) -> str:
        return likeliest if likeliest in ON_EVIDENCE else "slab" if beside in ON_EVIDENCE else beside

    def placements(self, placed: Placement, proposal: Proposal, request: Request, setting: Setting) -> list[Placement]:
        (door,) = super().placements(placed, proposal, request, setting)
        width, height, _ = size(door.box)
        is_flap = width > WIDEST_LEAF and height < LOW * min(width, 1)
        hinges = [side for side in proposal.hinges if not (is_flap and side in UPRIGHT)]
        return [replace(door, hinge=side) for side in ([request.hinge] if request.hinge else hinges[:2])]

    def leaves(self, placement: Placement, request: Request, clearance: float) -> list[Placement]:
        """A pair, hinged at the outer edges; or only the one whose hinge side was asked for."""
        box, widest = placement.box, WIDEST_WHOLE if request.hinge or placement.style == "appliance" else WIDEST_LEAF
        if request.box or placement.hinge not in UPRIGHT or placement.style == "round" or size(box)[0] < widest:
            return []
        pair = [replace(placement, box=box.copy(), hinge=side) for side in UPRIGHT]
        for end, leaf in enumerate(pair):
            leaf.box[1 - end, 0] = box[:, 0].mean() + (2 * end - 1) * clearance
        return [leaf for leaf in pair if request.hinge in (None, leaf.hinge)]

    def widest(self, joint: Joint) -> Joint:
        return replace(joint, limit=WIDEST_TURN)
