"""Bowed fronts: the furniture is straightened, the part is made flat, and then it is bent to match."""

from dataclasses import dataclass, replace

import numpy as np
from manifold3d import Manifold

from ..geometry.boxes import size
from ..geometry.solids import tidied
from ..geometry.surface import Surface
from ..geometry.transforms import OUT, Array
from ..model.placement import Placement

LEAST_BULGE = 0.002  # metres: a flat front hides less in its clearance
MOST_BULGE = 0.12  # the curve is not followed farther than this, since a parabola runs away beyond the slot
RIM_DEPTH = 0.1  # a surface farther than this from the front's level is not its rim
RIM_ROWS = np.array([-0.012, -0.004, 0.004, 0.012, 0.025])  # where the rim is sought, outward from the front's edge
FACETED = (0.0005, 0.3)  # a rim of flat facets may be this far off its curve, plus this share of its bulge
ALIKE = 0.5  # of the larger bulge: the most that the two rims differ by
FACETS = (12, 30)  # across and up: enough to look smooth
FADE = (0.2, 0.06)  # the bend begins and is whole this far behind the front, so a drawer's back stays flat


@dataclass(frozen=True)
class Bow:
    curve: np.poly1d  # how far out the front stands at each x, beyond where it does at the slot's middle
    level: float  # the z of the front's back
    facet: float  # the longest edge in a bent part

    def offsets(self, points: Array) -> Array:
        share = np.interp(points[..., 2], self.level - np.array(FADE), [0, 1])
        return (np.clip(self.curve(points[..., 0]), -MOST_BULGE, MOST_BULGE) * share)[..., None] * OUT

    def straightened(self, furniture: Surface) -> Surface:
        return Surface(furniture.triangles - self.offsets(furniture.triangles))

    def bent(self, solid: Manifold, placement: Placement) -> tuple[Manifold, Placement]:
        solid = solid.refine_to_length(self.facet).warp_batch(lambda points: points + self.offsets(points))
        return tidied(solid), replace(placement, box=placement.box + self.offsets(placement.joint.origin))


def _rim_curve(x: Array, y: Array, box: Array, furniture: Surface) -> Array | None:
    """The parabola that the surface follows along the first of these rows that is all rim."""
    for heights in furniture.heights(x[None], y[:, None], box[1, 2] + RIM_DEPTH):
        if (np.abs(heights - box[1, 2]) < RIM_DEPTH).all():
            curve = np.polyfit(x, heights, 2)
            bulge = abs(curve[0]) * np.ptp(x) ** 2 / 4
            if np.abs(np.polyval(curve, x) - heights).max() < FACETED[0] + FACETED[1] * bulge:
                return curve
    return None


def measure_bow(box: Array, furniture: Surface) -> Bow | None:
    """The bow of a front that fills `box`, if the rims above and below it bulge alike. A curved worktop is no bow."""
    x = box[0, 0] + size(box)[0] * np.linspace(0.08, 0.92, 15)
    below, above = (_rim_curve(x, box[end, 1] + (2 * end - 1) * RIM_ROWS, box, furniture) for end in range(2))
    if below is None or above is None:
        return None
    bulges = np.array([below[0], above[0]]) * size(box)[0] ** 2 / 4
    if np.abs(bulges).min() < LEAST_BULGE or abs(np.ptp(bulges)) > ALIKE * np.abs(bulges).max():
        return None
    curve = np.poly1d((below + above) / 2)
    return Bow(curve - curve(x.mean()), box[0, 2], (size(box)[:2] / FACETS).max())
