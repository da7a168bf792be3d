"""Builds one part: Complete Part, Describe and printing differ only in where its shape comes from."""

from manifold3d import Manifold

from ..geometry.surface import Surface
from ..model.asset import Part
from ..model.placement import Placement
from .check import check
from .fixings import aligned, as_shown
from .kinds import rules_for
from .kinds.rules import Shaper
from .setting import Setting


def fit_part(shaper: Shaper, placement: Placement, furniture: Surface, clearance: float) -> tuple[Manifold, Placement]:
    """The placement fitted to the furniture, and the solid that `shaper` makes for it, cut or stood to fit."""
    rules = rules_for(placement.kind, placement.door)
    placement = rules.fit_placement(placement, furniture, clearance)
    return rules.fit_solid(shaper(placement), placement, furniture, clearance)


def build_part(shaper: Shaper, placement: Placement, setting: Setting, fit: bool = True) -> Part:
    """The fitted and checked part, in the scene's frame, with its faults."""
    if setting.fixing:
        shape, placement = aligned(shaper(placement), placement, setting.fixing)
        solid, placement = fit_part(lambda _: shape, placement, setting.furniture, setting.clearance)
        solid = as_shown(solid, placement, setting.clearance)
    elif fit:
        solid, placement = fit_part(shaper, placement, setting.furniture, setting.clearance)
    else:
        solid = shaper(placement)
    if setting.bow:
        solid, placement = setting.bow.bent(solid, placement)
    return check(solid, placement, setting)
