"""The paper's setting: nothing says where the part goes, so its side and its place are proposed."""

import numpy as np

from ..analysis.fronts import Front
from ..analysis.furniture import UP, Furniture, Site
from ..analysis.openings import RECESS
from ..analysis.survey import survey
from ..geometry.boxes import shared, size
from ..geometry.surface import RAY_START
from ..geometry.transforms import transform
from ..model.answers import Slot
from ..model.kinds import DOOR, Kind
from ..model.request import Mark
from ..networks.models import Models
from ..parts.siblings.finder import Siblings
from .missing_grip import image_of, in_view, kind_of, missing_grip
from .propose import proposals, read
from .slots import ROUND_THE_CORNER, find_slots

PER_GRIP = 4.0  # log odds that each handle or knob on a side lends it, for the first two
FACING_MINUS_Y = 4.0  # and that Blender's convention does, to furniture that stands square to the axes
# These are metres, or count as so many metres from the proposed place.
OTHER_KIND = 0.4  # against a slot that seems to be for the other kind of front, or is on another side
OFF_MIDDLE = 0.2  # for a slot to one side: a bay that was left open by design is mostly in the middle
TWINNED, MIRRORED = 0.5, 2.0  # for a slot of the size of a front that is there, and for one opposite such a front
FARTHEST_SLOT = 0.5
LAPS = 0.05  # the most that a front differs in size from its opening
BESIDE = 0.06  # a mark before a front is this near one before its opening
STANDS_OFF = 0.002  # the least, for a front on a block
WELL_INSIDE = 0.15, 0.85  # of a slot's width and height


def _nearest_in(slot: Slot, mark: Mark) -> Mark:
    share = transform(np.linalg.inv(slot.box), np.array(mark.point))[:2].clip(*WELL_INSIDE)
    return Mark(tuple(slot.box[:3, :2] @ (share - 0.5) + slot.mark.point), slot.mark.normal)


def _bare_images(fronts: list[Front], site: Site) -> list[tuple[Mark, bool]]:
    """Where a front's mirror image is missing, and whether the face of a block is there instead."""
    images = []
    for front in fronts:
        box = image_of(front.box, site.furniture)
        x, y = (box[0, :2] + size(box)[:2] * np.array([[0.05], [0.5], [0.95]])).T
        heights = site.furniture.heights(x[None], y[:, None], site.furniture.bounds[1, 2] + RAY_START)
        if not shared(box, front.box)[0] and np.median(heights) < box[1, 2] - STANDS_OFF:
            images.append((site.mark_before(box), bool(heights.min() > box[0, 2] - RECESS)))
    return images


def _in_slot(mark: Mark, kind: Kind, furniture: Furniture, site: Site, fronts: list[Front], models: Models) -> Mark:
    """The proposed mark, moved into the likeliest slot. With none, it goes opposite a door, or stays.

    `fronts` are those of the same kind that the furniture has, as seen from the site.
    """
    slots, images = find_slots(furniture, models).slots, _bare_images(fronts, site)
    sizes = np.reshape([size(front.box)[:2] * site.scale for front in fronts], (-1, 2))

    def cost(slot: Slot) -> float:
        is_image = any(np.linalg.norm(np.subtract(_nearest_in(slot, at).point, at.point)) < BESIDE for at, _ in images)
        has_twin = (np.abs(sizes - np.linalg.norm(slot.box[:3, :2], axis=0)) < LAPS).all(axis=1).any()
        across = np.cross(UP, slot.mark.normal)
        off_middle = (slot.mark.point - furniture.bounds.mean(axis=0)) @ across
        way = np.subtract(_nearest_in(slot, mark).point, mark.point)
        is_odd_one = abs(off_middle) > np.linalg.norm(slot.box[:3, 0]) / 4
        is_other = slot.kind != kind.name or np.dot(slot.mark.normal, mark.normal) < ROUND_THE_CORNER
        clues = OFF_MIDDLE * is_odd_one + TWINNED * has_twin + MIRRORED * is_image
        return float(np.hypot(way @ across, way[2]) + OTHER_KIND * is_other - clues)

    nearest = min(slots, key=cost, default=None)
    if nearest and (cost(nearest) < FARTHEST_SLOT or nearest.kind == kind.name):
        return _nearest_in(nearest, mark)
    return next((image for image, is_block in images if is_block and kind is DOOR), mark)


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
    fronts = siblings[side].all_fronts()
    if not kind.is_grip:
        alike = [front for front in in_view(fronts, site.furniture) if front.grips and kind_of(front) is kind]
        return _in_slot(site.mark_before(box), kind, furniture, site, alike, models)
    proposed = np.array([*box.mean(axis=0)[:2], box[0, 2]])
    point = missing_grip(kind, site.furniture, fronts, siblings[side].grips, proposed)
    return Mark(tuple(transform(site.to_scene, proposed if point is None else point)), site.normal)
