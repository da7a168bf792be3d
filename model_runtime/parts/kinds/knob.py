"""A knob: round, and either a pull, which is fixed, or a dial, which turns."""

from dataclasses import replace

import numpy as np

from ...geometry.transforms import Array
from ...model.placement import Placement
from ...model.proposal import Proposal
from ...model.request import Request
from ..setting import Setting
from .grip import Grip

PROUD = 0.75  # of its width: most pulls stand out about this far, and the pose model proposes more
OVAL = 1.25  # lengths per width: a pull that is any less oblong was meant to be round


class Knob(Grip):
    has_one_style = True
    sizes = {
        "turned": ((0.016, 0.016, 0.014), (0.07, 0.06, 0.05)),
        "dial": ((0.016, 0.016, 0.01), (0.14, 0.14, 0.05)),
    }

    def style(self, proposal: Proposal, request: Request) -> str:
        likeliest = self.offered_styles(proposal)[0]
        return request.style or {"pull": "turned", "dial": "dial", None: likeliest}[request.knob]

    def size_alone(self, proposed: Placement) -> Array:
        sides = super().size_alone(proposed)
        return np.minimum(sides, [np.inf, np.inf, PROUD * sides[:2].max()])

    def suited_size(self, grip: Placement, wanted: Array) -> Array:
        *across, proud = super().suited_size(grip, wanted)
        is_oval = grip.style == "turned" and across[0] > OVAL * across[1]
        return np.array([*(across if is_oval else 2 * [max(across)]), proud])

    def placements(self, placed: Placement, proposal: Proposal, request: Request, setting: Setting) -> list[Placement]:
        return [replace(placed, turns=request.knob == "dial" if request.knob else placed.style == "dial")]
