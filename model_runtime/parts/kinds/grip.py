"""What handles and knobs share: each stands on the surface at the mark."""

import numpy as np
from manifold3d import Manifold

from ...analysis.snap import snap_grip
from ...geometry.boxes import OUTWARD, size
from ...geometry.surface import Surface
from ...geometry.transforms import Array
from ...model.placement import Placement
from ...model.request import Request, Vector
from ...model.survey import Survey
from ..fit_grip import fit_grip
from ..setting import Setting
from .rules import Rules

SEATED = 0.0003  # a foot this near its surface stands on it
MOST_CHANGE = 1.3  # the factor by which a variation's length or projection may differ from the first grip's
PHASES = np.array([2.4, 2.4, 1.1])  # radians a seed: far from any simple ratio, so no two seeds give one proportion


class Grip(Rules):
    sizes: dict[str, tuple[Vector, Vector]]  # the least and most length, width and projection that suit each style

    def suited_size(self, grip: Placement, wanted: Array) -> Array:
        """A length, width and projection brought within what suits the grip's style, as its box's sides."""
        return np.clip(wanted, *self.sizes[grip.style])

    def at_mark(self, grip: Placement, sides: Array | None = None) -> Array:
        """A box that stands on the origin, with those sides or else with ones that suit the grip."""
        sides = self.suited_size(grip, size(grip.lying.box)) if sides is None else sides
        return np.column_stack([OUTWARD * sides[:2] / 2, [0, sides[2]]])

    def size_alone(self, proposed: Placement) -> Array:
        """Its length, width and projection on furniture with no other grip of its kind."""
        return size(proposed.lying.box)

    def wanted_size(self, proposed: Placement, request: Request, setting: Setting) -> Array:
        """Its neighbour's, if it has one. A variation has other proportions."""
        neighbours = setting.siblings.grip_size(proposed)
        change = MOST_CHANGE ** np.cos(request.seed * PHASES) if request.seed else 1
        return change * (self.size_alone(proposed) if neighbours is None else neighbours)

    def snapped(self, proposed: Placement, request: Request, view: Survey, setting: Setting) -> Array:
        sides = self.suited_size(proposed, self.wanted_size(proposed, request, setting))
        return snap_grip(proposed.box.mean(axis=0) + OUTWARD * sides / 2, setting.furniture)

    def fit_solid(
        self, solid: Manifold, placement: Placement, furniture: Surface, clearance: float
    ) -> tuple[Manifold, Placement]:
        return fit_grip(solid, placement, furniture, self.lift(solid))

    def lift(self, solid: Manifold) -> float:
        """How much longer its feet must be made."""
        return 0.0

    def reach(self, clearance: float) -> float:
        return SEATED
