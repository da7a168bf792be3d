"""A lid: a door on the top of a chest or a box. It lies over the rim, and is hinged along a long side."""

from dataclasses import replace

from ...geometry.boxes import size
from ...geometry.transforms import Array
from ...model.opening import Opening
from ...model.placement import Placement
from ...model.proposal import Proposal
from ...model.request import Request
from ...model.survey import Survey
from ..setting import Setting
from .door import Door

OBLONG = 1.2  # a box that runs back farther than this many widths is standing end on


class Lid(Door):
    name = "lid"

    def share_of(self, opening: Opening, proposed: Array) -> Opening | None:
        return opening

    def snapped(self, proposed: Placement, request: Request, view: Survey, setting: Setting) -> Array:
        return super().snapped(proposed, replace(request, mount=request.mount or "overlay"), view, setting)

    def placements(self, placed: Placement, proposal: Proposal, request: Request, setting: Setting) -> list[Placement]:
        width, depth, _ = size(placed.box)
        hinge = request.hinge or ("left" if depth > OBLONG * width else "top")  # seen from above, the top is the back
        return super().placements(replace(placed, door="lid"), proposal, replace(request, hinge=hinge), setting)

    def leaves(self, placement: Placement, request: Request, clearance: float) -> list[Placement]:
        return []
