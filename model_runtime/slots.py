"""Find Slots: every place where a drawer or door is missing."""

import numpy as np
from scipy.ndimage import distance_transform_edt, label

from .answers import Overview, Slot
from .articulation import Array
from .furniture import Furniture, Site
from .kinds import CLEARANCE, DOOR, DRAWER, KindName
from .networks.models import Models
from .propose import proposals, read
from .shadows import clear_of
from .snap import snap_front
from .soup import OUTWARD, Soup, overlapping, shared, size
from .survey import NOTHING, Survey, survey

MOST_LOOKS = 120
DRAWER_HIGH = 0.21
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


def _is_drawer_opening(furniture: Soup, point: Array) -> bool:
    """Whether boards at the very front frame an opening there, too low to be anything but a drawer's."""
    width, height = furniture.walls_around(point).sum(axis=0)
    return bool(height < min(DRAWER_HIGH, width) and np.isfinite(width))


def _slot_at(spot: Array, is_drawer: bool, site: Site, models: Models) -> tuple[KindName | None, Array]:
    furniture, kind = Soup(site.furniture.triangles - spot), DRAWER if is_drawer else DOOR
    view = survey(furniture, kind)
    reading = read(view, kind if is_drawer else None, models)
    box = proposals(reading, view, kind, models, np.random.default_rng(0))[0].box
    nothing, drawer, door = (0, 1, 0) if is_drawer else reading.lacks[0, :3].softmax(0).tolist()
    if nothing > 0.5:
        return None, box + spot
    return "drawer" if drawer > door else "door", snap_front(
        box, kind, kind.styles[0], furniture, view, CLEARANCE
    ) + spot


def _spots(view: Survey) -> list[Array]:
    """Places to look, spread over the openings, the roomiest first."""
    x, y = np.meshgrid(*((edges[1:] + edges[:-1]) / 2 for edges in (view.columns, view.rows)))
    pitch = np.diff(view.rows).mean(), np.diff(view.columns).mean()
    unexplained, spots = _openings(view), []
    for _ in range(MOST_LOOKS):
        room = distance_transform_edt(np.pad(unexplained, 1), pitch)[1:-1, 1:-1]
        if room.max() < 0.018:
            break
        # A little off the very middle, which in a double cupboard is on neither leaf.
        cell = np.unravel_index(np.where(room >= 0.7 * room.max(), room - x, -np.inf).argmax(), room.shape)
        spots.append(np.array([x[cell], y[cell], view.level + 0.03]))
        near = np.maximum(np.abs(x - x[cell]), np.abs(y - y[cell])) < max(1.5 * room[cell], 0.15)
        regions = label(unexplained & near)[0]
        unexplained &= regions != regions[cell]
    return spots


def _slots_on(site: Site, models: Models) -> list[Slot]:
    view = survey(site.furniture, DOOR, marked=False)
    found: list[tuple[KindName, Array]] = []
    spots = [
        (_is_drawer_opening(site.furniture, spot * [1, 1, 0] + [0, 0, view.level - 0.004]), spot)
        for spot in _spots(view)
    ]
    certain = 0  # how many of the first found are framed drawer openings

    def taken() -> Array:
        return np.array([np.column_stack([box[:, :2], [-9, 9]]) for _, box in found]).reshape(-1, 2, 3)

    for is_drawer, spot in sorted(spots, key=lambda entry: not entry[0]):
        if overlapping(taken(), spot + OUTWARD * 0.015).any():
            continue
        kind, box = _slot_at(spot, is_drawer, site, models)
        if kind == "door":  # what looked like a drawer's place was a space between this door's shelves
            found[certain:] = [
                (k, b) for k, b in found[certain:] if shared(b, box)[:2].prod() < 0.8 * size(b)[:2].prod()
            ]
        box = clear_of(box, taken(), np.array([*size(box)[:2], 1e-9]))
        if kind and (size(box)[:2] > DRAWER.smallest[:2]).all() and ((box - spot)[:, :2] * OUTWARD > 0).all():
            found.append((kind, box))
            certain += is_drawer
    found.sort(key=lambda slot: (round(slot[1][0, 0], 1), -slot[1][1, 1]))
    return [Slot(kind, site.mark_before(box), site.scene_box(box)) for kind, box in found]


def find_slots(furniture: Furniture, models: Models) -> Overview:
    lacks = [_lack(furniture.site(furniture.bounds.mean(axis=0), facing), models) for facing in furniture.facings]
    facings = np.array(furniture.facings)[np.argsort(lacks)[::-1]]
    return Overview(tuple(_slots_on(furniture.site(furniture.bounds.mean(axis=0), facings[0]), models)), facings)
