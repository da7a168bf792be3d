"""Find Slots: every place where a drawer or door is missing."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from .answers import Overview, Slot
from .articulation import Array
from .furniture import Furniture, Site
from .kinds import CLEARANCE, DOOR, DRAWER, KindName
from .networks.models import Models
from .propose import proposals, read
from .snap import snap_front
from .soup import OUTWARD, Soup, shared, size
from .survey import NOTHING, Survey, survey

MOST_LOOKS = 60
RECESS = 0.05


def _lack(site: Site, models: Models) -> float:
    """The log odds that this side of the furniture lacks a front."""
    view = survey(site.furniture, DOOR, marked=False)
    lacks = [read(view, kind, models).lacks[0] for kind in (DRAWER, DOOR)]
    return max(float(logits[1:].logsumexp(0) - logits[0]) for logits in lacks)


def _openings(view: Survey) -> Array:
    """The cells that lie well behind the surfaces on both sides of them, and under something."""
    nearest = view.depths[0]
    left, above = np.maximum.accumulate(nearest, axis=1), np.maximum.accumulate(nearest[::-1], axis=0)[::-1]
    right = np.maximum.accumulate(nearest[:, ::-1], axis=1)[:, ::-1]
    rim = np.minimum.reduce([left, right, above])
    return (rim > NOTHING) & (nearest < rim - RECESS)


def _slot_at(spot: Array, site: Site, models: Models) -> tuple[KindName | None, Array]:
    furniture = Soup(site.furniture.triangles - spot)
    view = survey(furniture, DOOR)
    reading = read(view, None, models)
    box = proposals(reading, view, DOOR, models, np.random.default_rng(0))[0].box
    nothing, drawer, door = reading.lacks[0, :3].softmax(0).tolist()
    if nothing > 0.5:
        return None, box + spot
    return "drawer" if drawer > door else "door", snap_front(box, DOOR, False, furniture, view, CLEARANCE) + spot


def _slots_on(site: Site, models: Models) -> list[Slot]:
    view = survey(site.furniture, DOOR, marked=False)
    x, y = np.meshgrid(*((edges[1:] + edges[:-1]) / 2 for edges in (view.columns, view.rows)))
    pitch = np.diff(view.rows).mean(), np.diff(view.columns).mean()
    unexplained = _openings(view)
    found: list[tuple[KindName, Array]] = []
    for _ in range(MOST_LOOKS):
        room = distance_transform_edt(np.pad(unexplained, 1), pitch)[1:-1, 1:-1]
        if room.max() < 0.018:
            break
        # A little off the very middle, which in a double cupboard is on neither leaf.
        cell = np.unravel_index(np.where(room >= 0.7 * room.max(), room - x, -np.inf).argmax(), room.shape)
        spot = np.array([x[cell], y[cell], view.level + 0.03])
        kind, box = _slot_at(spot, site, models)
        taken = sum(shared(box, other)[:2].prod() for _, other in found)
        is_new = kind and taken < 0.3 * size(box)[:2].prod() and (size(box)[:2] > DRAWER.smallest[:2]).all()
        for low, high in (spot + OUTWARD * 1.2 * room[cell], *([box + OUTWARD * 0.015] if is_new else [])):
            unexplained &= (x < low[0]) | (x > high[0]) | (y < low[1]) | (y > high[1])
        if kind and is_new:
            found.append((kind, box))
    found.sort(key=lambda slot: (round(slot[1][0, 0], 1), -slot[1][1, 1]))
    return [Slot(kind, site.mark_before(box), site.scene_box(box)) for kind, box in found]


def find_slots(furniture: Furniture, models: Models) -> Overview:
    lacks = [_lack(furniture.site(furniture.bounds.mean(axis=0), facing), models) for facing in furniture.facings]
    facings = np.array(furniture.facings)[np.argsort(lacks)[::-1]]
    return Overview(tuple(_slots_on(furniture.site(furniture.bounds.mean(axis=0), facings[0]), models)), facings)
