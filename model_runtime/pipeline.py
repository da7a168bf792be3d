"""Complete Part: Figure 2 of the paper, a stage a line."""

from dataclasses import replace
from itertools import islice

import numpy as np

from .aim import likely_mark, site_for
from .articulation import Part
from .check import check
from .errors import PartError
from .fit import cut, fit_box
from .furniture import Furniture, Site
from .generate import generate
from .guide import Guide
from .kinds import KINDS
from .meshing import mesh
from .networks.models import Models
from .place import placements
from .placement import Placement
from .propose import proposals, read
from .request import Request
from .seat import seat
from .survey import point_cloud, survey

CLEARANCE = 0.0015
ATTEMPTS = 5


def _make(
    placement: Placement, site: Site, request: Request, clearance: float, models: Models, rng: np.random.Generator
) -> Part:
    furniture, is_grip = site.furniture, placement.kind.is_grip
    guide = Guide(placement, furniture, clearance, models, rng) if request.guidance else None
    shape = generate(placement, point_cloud(furniture, placement, rng), guide, models, rng)
    if request.fit and not is_grip:
        shape = replace(shape, placement=fit_box(shape.placement, furniture, clearance))
    solid, placement = mesh(shape), shape.placement
    if request.fit:
        solid, placement = seat(solid, placement, furniture) if is_grip else (cut(solid, placement, furniture, clearance), placement)
    return check(solid, placement, site, clearance)


def complete_part(furniture: Furniture, request: Request, models: Models) -> Part:
    """The first candidate that passes the check or, failing that, the one with the fewest faults."""
    kind, rng = KINDS[request.kind], np.random.default_rng(request.seed)
    site = site_for(furniture, kind, request.mark or likely_mark(furniture, kind, models, rng))
    clearance = CLEARANCE if request.clearance is None else request.clearance / site.scale
    view = survey(site.furniture, kind)
    boxes = proposals(read(view, kind, models), view, kind, models, rng)[:ATTEMPTS]

    failures, refusals = [], []
    for placement in islice(placements(boxes, request, site.furniture, view, clearance), ATTEMPTS):
        try:
            part = _make(placement, site, request, clearance, models, rng)
        except PartError as refusal:
            refusals.append(refusal)
            continue
        # Without the fit a run is an ablation, and trying again would hide what the stage left undone.
        if not part.faults or not request.fit:
            return part
        failures.append(part)
    if not failures:
        raise refusals[0]
    return min(failures, key=lambda part: len(part.faults))
