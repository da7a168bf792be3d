"""The furniture around a part that is being made, and how closely the part must fit it."""

from dataclasses import dataclass
from functools import cached_property

from ..analysis.curvature import Bow
from ..analysis.furniture import Site
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.opening import Opening
from .siblings.finder import Siblings


@dataclass(frozen=True)
class Setting:
    site: Site
    clearance: float  # per side, in the site's metres
    opening: Opening | None = None  # what a front must close, if it stands before a hole
    bow: Bow | None = None
    room: Array | None = None  # the outline that a front keeps within, where others are to be made around it

    @cached_property
    def furniture(self) -> Surface:
        """What the part is made to fit: straightened, if it is bowed. The check looks at the site's own furniture."""
        return self.bow.straightened(self.site.furniture) if self.bow else self.site.furniture

    @cached_property
    def siblings(self) -> Siblings:
        return Siblings(self.furniture)
