"""One part in the making: what was asked, where, and with what."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..analysis.furniture import Furniture
from ..analysis.mark_frame import from_above, site_for
from ..geometry.transforms import Array
from ..model.kinds import CLEARANCE, KINDS, Kind
from ..model.placement import Placement
from ..model.request import Request
from ..networks.models import Models
from ..parts.kinds import Rules, rules_for
from ..parts.neighbour import Neighbour, read_neighbour
from ..parts.setting import Setting
from ..parts.siblings.chosen import Chosen
from .mounting import mounted
from .unmarked import likely_mark


@dataclass(frozen=True)
class Task:
    request: Request  # with a mark
    setting: Setting
    models: Models
    chosen: Chosen | None = None  # what to copy, in place of a twin
    neighbour: Neighbour | None = None

    @property
    def kind(self) -> Kind:
        return KINDS[self.request.kind]

    @property
    def rules(self) -> Rules:
        return rules_for(self.kind, self.request.door)

    def beside(self, box: Array) -> Self:
        """With the neighbour of a part that is proposed for that box."""
        return replace(self, neighbour=read_neighbour(Placement(self.kind, "", box), self.setting, self.models))

    def with_setting(self, **changes: Any) -> Self:
        return replace(self, setting=replace(self.setting, **changes))


def task_for(furniture: Furniture, request: Request, models: Models) -> Task:
    kind, furniture = KINDS[request.kind], furniture.at_scale(request.scale or furniture.scale)
    mark = from_above(furniture, request.mark) if request.door == "lid" else request.mark
    mark = mark or likely_mark(furniture, kind, models, np.random.default_rng(request.seed))
    site = site_for(furniture, kind, mark)
    site, fixing = mounted(furniture, site, kind, request) if kind.is_grip else (site, None)
    clearance = CLEARANCE if request.clearance is None else request.clearance / site.scale
    return Task(replace(request, mark=mark), Setting(site, clearance, fixing=fixing), models)
