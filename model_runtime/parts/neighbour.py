"""The front or grip that a new one takes after, as the curve model reads it."""

from dataclasses import dataclass

from torch import Tensor

from ..analysis.close_up import close_up
from ..model.kinds import DOOR, STYLES
from ..model.placement import Placement
from ..networks.curve_model import close_up_arrays
from ..networks.models import Models
from .setting import Setting


@dataclass(frozen=True)
class Neighbour:
    style: str  # for any front, a door's
    seen: Tensor  # what it adds to the curve model's condition


def read_neighbour(proposed: Placement, setting: Setting, models: Models) -> Neighbour | None:
    """None if the furniture has no such part, or if these weights draw that kind as a field."""
    kind = proposed.kind
    styles = [style for style in (kind if kind.is_grip else DOOR).styles if models.draws(style)]
    if not (styles and any(map(models.knows_curves, kind.styles))):
        return None
    box = setting.siblings.likest_box(proposed)
    if box is None:
        return None
    (reading,) = models.close_ups(close_up_arrays(close_up(setting.furniture, kind, box), kind, box))
    odds = reading["kin"].tolist()
    return Neighbour(max(styles, key=lambda style: odds[STYLES.index(style)]), reading["seen"])
