"""The furniture around a part that is being made, and how closely the part must fit it."""

from dataclasses import dataclass
from functools import cached_property

from ..analysis.curvature import Bow
from ..analysis.furniture import Site
from ..analysis.mountings import without_shaft
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.fixing import Fixing
from ..model.opening import Opening
from .siblings.finder import Siblings


@dataclass(frozen=True)
class Setting:
    site: Site
    clearance: float  # per side, in the site's metres
    opening: Opening | None = None  # what a front must close, if it stands before a hole
    bow: Bow | None = None
    room: Array | None = None  # the outline that a front keeps within, where others are to be made around it
    fixing: Fixing | None = None  # what holds a grip, at the origin

    @cached_property
    def furniture(self) -> Surface:
        """What the part is made to fit: straightened, and with no shaft. The check looks at the site's own."""
        if self.fixing and self.fixing.is_shaft and self.fixing.is_modelled:
            return without_shaft(self.site.furniture, self.fixing)
        return self.bow.straightened(self.site.furniture) if self.bow else self.site.furniture

    @cached_property
    def siblings(self) -> Siblings:
        return Siblings(self.furniture)
