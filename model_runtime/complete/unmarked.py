"""The paper's setting: nothing says where the part goes, so its side and its place are proposed."""

import numpy as np

from ..analysis.fronts import Front
from ..analysis.furniture import Furniture, Site
from ..analysis.survey import survey
from ..geometry.boxes import shared, size
from ..geometry.transforms import Array, transform
from ..model.kinds import DOOR, DRAWER, Kind
from ..model.placement import Placement
from ..model.proposal import Proposal
from ..model.request import Mark
from ..networks.models import Models
from ..parts.siblings.finder import Siblings
from .grip_layout import grip_spots
from .propose import proposals, read

PER_GRIP = 4.0  # log odds that each handle or knob on a side lends it, for the first two
FACING_MINUS_Y = 4.0  # and that Blender's convention does, to furniture that stands square to the axes


def _as_placement(front: Front, fronts: list[Front], middle: float) -> Placement:
    """An upright front is a door, which opens towards its twin or else towards the furniture's middle."""
    width, height, _ = size(front.box)
    x = front.box[:, 0].mean()
    in_row = [other.box[:, 0].mean() for other in fronts if np.abs(other.box - front.box)[:, 1].max() < 0.02]
    twin = next((other for other in in_row if 0.5 * width < abs(other - x) < 1.2 * width), middle)
    return Placement(
        DOOR if height > max(0.42, 0.7 * width) else DRAWER, "", front.box, hinge="left" if twin >= x else "right"
    )


def _on_bare_front(proposal: Proposal, site: Site, siblings: Siblings) -> Array | None:
    """The proposed grip snapped to a front that lacks one: by preference a front whose like has one."""
    fronts = siblings.all_fronts()

    level = np.median([front.box[1, 2] for front in fronts if front.grips] or proposal.box[:1, 2])

    def unlikelihood(front: Front) -> float:
        centre = proposal.box.mean(axis=0)
        has_like = any(other.grips and abs(size(other.box)[0] - size(front.box)[0]) < 0.02 for other in fronts)
        is_strip = (
            size(front.box)[1] < 0.2 * size(front.box)[0] and front.box[0, 1] < site.furniture.bounds[0, 1] + 0.02
        )
        distance = np.linalg.norm(np.clip(centre, *front.box) - centre) + 5 * abs(front.box[1, 2] - level)
        return float(distance - 0.8 * has_like + 2 * is_strip - size(front.box)[:2].min())

    bare = min((front for front in fronts if not front.grips), key=unlikelihood, default=None)
    if bare is None:
        return None
    models = sorted(
        fronts,
        key=lambda other: np.abs(size(other.box) - size(bare.box))[:2].sum() - 0.2 * shared(other.box, bare.box)[1],
    )
    placement = _as_placement(bare, fronts, site.furniture.bounds[:, 0].mean())
    return np.array([*grip_spots(placement, models, site.furniture.bounds[0, 1])[1][0], bare.box[1, 2]])


def likely_mark(furniture: Furniture, kind: Kind, models: Models, rng: np.random.Generator) -> Mark:
    sites = [furniture.site(furniture.bounds.mean(axis=0), facing) for facing in furniture.facings]
    surveys = [survey(site.furniture, kind, marked=False) for site in sites]
    readings = [read(view, kind, models) for view in surveys]
    siblings = [Siblings(site.furniture) for site in sites]
    odds = np.array([float(reading.lacks[0, 1 + kind.index] - reading.lacks[0, 0]) for reading in readings])
    odds += [PER_GRIP * min(len(side.grips), 2) for side in siblings]
    odds[0] += FACING_MINUS_Y * (furniture.facings[0][1] < -0.9999)
    side = int(odds.argmax())
    site, proposal = sites[side], proposals(readings[side], surveys[side], kind, models, rng)[0]
    if not kind.is_grip:
        return site.mark_before(proposal.box)
    point = None if proposal.styles.get("dial", 0) > 0.5 else _on_bare_front(proposal, site, siblings[side])
    point = np.array([*proposal.box.mean(axis=0)[:2], proposal.box[0, 2]]) if point is None else point
    return Mark(tuple(transform(site.to_scene, point)), site.normal)
