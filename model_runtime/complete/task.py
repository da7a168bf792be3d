"""One part in the making: what was asked, where, and with what."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..analysis.curvature import Bow
from ..analysis.furniture import Furniture, Site
from ..analysis.mark_frame import site_for
from ..geometry.surface import Surface
from ..model.kinds import CLEARANCE, KINDS, Kind
from ..model.request import Request
from ..networks.models import Models
from ..parts.siblings.finder import Siblings
from .unmarked import likely_mark


@dataclass(frozen=True)
class Task:
    site: Site
    request: Request  # with a mark
    models: Models
    rng: np.random.Generator
    bow: Bow | None = None
    snaps: bool = True  # off, the box stays as the network proposed it: for the paper's tables

    @property
    def kind(self) -> Kind:
        return KINDS[self.request.kind]

    @property
    def clearance(self) -> float:
        return CLEARANCE if self.request.clearance is None else self.request.clearance / self.site.scale

    @cached_property
    def furniture(self) -> Surface:
        """What the part is made to fit. The check looks at the site's own furniture."""
        return self.bow.straightened(self.site.furniture) if self.bow else self.site.furniture

    @cached_property
    def siblings(self) -> Siblings:
        return Siblings(self.furniture)


def task_for(furniture: Furniture, request: Request, models: Models) -> Task:
    kind = KINDS[request.kind]
    # The search has its own random numbers, so that its mark, given back, makes the same part.
    mark = request.mark or likely_mark(furniture, kind, models, np.random.default_rng(request.seed))
    return Task(
        site_for(furniture, kind, mark), replace(request, mark=mark), models, np.random.default_rng(request.seed)
    )
