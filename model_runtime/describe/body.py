"""An object's body: its carcasses, hollowed behind their fronts, its pieces and its rails, as one solid."""

from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold, OpType

from ..geometry.boxes import OUTWARD, size
from ..geometry.solids import block, box_of, grown, scaled_to, tidied
from ..geometry.transforms import Array
from .boards import BEVEL, HOUSED, bevelled, boards_of
from .features import is_leg
from .layout import Layout
from .shapes import Shaper
from .vocabulary import FIXED, JOINED

KNIT = 1e-5  # pieces are grown by this, so that they unite
HOUSING_BEVEL, PIECE_BEVEL = 0.003, 1.5 * BEVEL
TENON = 0.004  # a leg runs this far into what it carries, past any moulding
RAIL_SIDES = 16


@dataclass(frozen=True)
class Member:
    """A board, a piece or a rail."""

    node: int | None  # None for a rail
    box: Array
    solid: Manifold


def _carcass(layout: Layout, shaper: Shaper, number: int) -> list[Member]:
    node, box, cavities = layout.tree[number], layout.boxes[number], layout.cavities(number)
    if cavities and layout.tree[0].label.category in JOINED:
        return [Member(number, board, bevelled(board + OUTWARD * KNIT)) for board in boards_of(box, cavities)]
    bevel = BEVEL if layout.tree[0].label.category in JOINED else HOUSING_BEVEL
    solid = grown(shaper.solid(layout.placement(number), node) ^ bevelled(box, bevel), KNIT)
    return [Member(number, box, Manifold.batch_boolean([solid, *map(block, cavities)], OpType.Subtract))]


def _piece(layout: Layout, shaper: Shaper, number: int) -> list[Member]:
    placement = layout.placement(number)
    solid = shaper.solid(placement, layout.tree[number])
    solid = grown(solid ^ bevelled(placement.box, PIECE_BEVEL) if placement.style == "block" else solid, KNIT)
    if is_leg(layout.tree[number].label):  # a turned top is not quite flat
        solid = scaled_to(solid, box_of(solid) + np.array([[0, 0, 0], [0, TENON, 0]]))
    return [Member(number, placement.box + offset, solid.translate(tuple(offset))) for offset in layout.offsets(number)]


def _rail(box: Array) -> Member:
    rod = Manifold.cylinder(size(box)[0] + 2 * HOUSED, size(box)[1] / 2, -1, RAIL_SIDES, True)
    return Member(None, box, rod.rotate((0, 90, 0)).translate(tuple(np.mean(box, axis=0))))


def members_of(layout: Layout, shaper: Shaper) -> list[Member]:
    makers = {"carcass": _carcass, "piece": _piece}
    made = (makers[layout.tree[number].label.role](layout, shaper, number) for number in layout.having(*FIXED))
    return [*(member for members in made for member in members), *map(_rail, layout.rails())]


def united(members: list[Member]) -> Manifold:
    return tidied(Manifold.batch_boolean([member.solid for member in members], OpType.Add))
