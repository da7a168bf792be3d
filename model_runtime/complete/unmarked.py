"""The paper's setting: nothing says where the part goes, so its side and its place are proposed."""

import numpy as np

from ..analysis.furniture import UP, Furniture
from ..analysis.survey import survey
from ..geometry.transforms import transform
from ..model.answers import Slot
from ..model.kinds import Kind
from ..model.request import Mark
from ..networks.models import Models
from ..parts.siblings.finder import Siblings
from .missing_grip import missing_grip
from .propose import proposals, read
from .slots import ROUND_THE_CORNER, find_slots

PER_GRIP = 4.0  # log odds that each handle or knob on a side lends it, for the first two
FACING_MINUS_Y = 4.0  # and that Blender's convention does, to furniture that stands square to the axes
# These are metres, or count as so many metres from the proposed place.
OTHER_KIND = 0.4  # against a slot that seems to be for the other kind of front, or is on another side
OFF_MIDDLE = 0.2  # for a slot to one side: a bay that was left open by design is mostly in the middle
FARTHEST_SLOT = 0.5
WELL_INSIDE = 0.15, 0.85  # of a slot's width and height


def _nearest_in(slot: Slot, mark: Mark) -> Mark:
    share = transform(np.linalg.inv(slot.box), np.array(mark.point))[:2].clip(*WELL_INSIDE)
    return Mark(tuple(slot.box[:3, :2] @ (share - 0.5) + slot.mark.point), slot.mark.normal)


def _in_slot(mark: Mark, kind: Kind, furniture: Furniture, slots: tuple[Slot, ...]) -> Mark:
    """The proposed mark, moved into the likeliest slot. With none near, it stays: a door needs no opening."""

    def cost(slot: Slot) -> float:
        across = np.cross(UP, slot.mark.normal)
        off_middle = (slot.mark.point - furniture.bounds.mean(axis=0)) @ across
        way = np.subtract(_nearest_in(slot, mark).point, mark.point)
        is_odd_one = abs(off_middle) > np.linalg.norm(slot.box[:3, 0]) / 4
        is_other = slot.kind != kind.name or np.dot(slot.mark.normal, mark.normal) < ROUND_THE_CORNER
        return float(np.hypot(way @ across, way[2]) + OTHER_KIND * is_other - OFF_MIDDLE * is_odd_one)

    nearest = min(slots, key=cost, default=None)
    return _nearest_in(nearest, mark) if nearest and cost(nearest) < FARTHEST_SLOT else mark


def likely_mark(furniture: Furniture, kind: Kind, models: Models, rng: np.random.Generator) -> Mark:
    sites = [furniture.site(furniture.bounds.mean(axis=0), facing) for facing in furniture.facings]
    surveys = [survey(site.furniture, kind, marked=False) for site in sites]
    readings = [read(view, kind, models) for view in surveys]
    siblings = [Siblings(site.furniture) for site in sites]
    odds = np.array([float(reading.lacks[0, 1 + kind.index] - reading.lacks[0, 0]) for reading in readings])
    odds += [PER_GRIP * min(len(side.grips), 2) for side in siblings]
    odds[0] += FACING_MINUS_Y * np.isclose(furniture.facings[0][1], -1)
    side = int(odds.argmax())
    site, box = sites[side], proposals(readings[side], surveys[side], kind, models, rng)[0].box
    if not kind.is_grip:
        return _in_slot(site.mark_before(box), kind, furniture, find_slots(furniture, models).slots)
    proposed = np.array([*box.mean(axis=0)[:2], box[0, 2]])
    point = missing_grip(kind, site.furniture, siblings[side].all_fronts(), siblings[side].grips, proposed)
    return Mark(tuple(transform(site.to_scene, proposed if point is None else point)), site.normal)
