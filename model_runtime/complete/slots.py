"""Find Slots: every place where a drawer or door is missing."""

from contextlib import suppress

import numpy as np
from scipy.ndimage import distance_transform_edt, label

from ..analysis.furniture import Furniture, Site
from ..analysis.pocket import has_slides, with_pocket
from ..analysis.snap import snap_front
from ..analysis.survey import survey
from ..errors import PartError
from ..geometry.boxes import OUTWARD, overlapping, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.answers import Overview, Slot
from ..model.kinds import CLEARANCE, DOOR, DRAWER, Kind
from ..model.placement import Placement
from ..model.survey import NOTHING, Survey
from ..motion.obstacles import clear_of
from ..networks.models import Models
from .propose import propose, read

MOST_LOOKS = 120
DRAWER_HIGH = 0.21
SURE = 2.0  # log odds
RECESS = 0.05


def _lack(view: Survey, models: Models) -> float:
    """The log odds that this side of the furniture lacks a front."""
    lacks = [read(view, kind, models).lacks[0] for kind in (DRAWER, DOOR)]
    return max(float(logits[1:].logsumexp(0) - logits[0]) for logits in lacks)


def _openings(view: Survey) -> Array:
    """The cells that lie well behind the surfaces on both sides of them, and under something."""
    nearest = view.depths[0]
    left, above = np.maximum.accumulate(nearest, axis=1), np.maximum.accumulate(nearest[::-1], axis=0)[::-1]
    right = np.maximum.accumulate(nearest[:, ::-1], axis=1)[:, ::-1]
    rim = np.minimum.reduce([left, right, above])
    return (rim > NOTHING) & (nearest < rim - RECESS)


def _framed_kind(furniture: Surface, point: Array) -> Kind | None:
    """What an opening plainly is, if boards at the very front frame it: too low for a door, or shelved behind."""
    width, height = furniture.walls_around(point).sum(axis=0)
    if not np.isfinite(width + height):
        return None
    if furniture.walls_around(point - [0, 0, 0.1])[:, 1].sum() < 0.7 * height:
        return DOOR
    return DRAWER if height < min(DRAWER_HIGH, width, 0.55 * size(furniture.bounds)[1]) else None


def _is_enclosed(box: Array, furniture: Surface) -> bool:
    """Whether there is a carcass behind a front, and not the air under a mirror, between rails or for the knees."""
    centre, half = box.mean(axis=0), size(box)[:2] / 2
    depths = (centre[2], box[0, 2] - 0.012, box[0, 2] - 0.1)
    spare = np.array([furniture.walls_around(np.array([*centre[:2], z])) - half for z in depths])
    below, above = spare[:, :, 1].min(axis=0)
    has_sides = np.isfinite(spare[1:, :, 0]).all() and spare[:, :, 0].min() < 0.08
    return bool(has_sides and above < 0.08 and (below < 1.3 or size(box)[1] < DRAWER_HIGH))


def _takes_drawer(box: Array, furniture: Surface) -> bool:
    """Whether slides are waiting in a low opening."""
    with suppress(PartError):
        pocket = with_pocket(Placement(DRAWER, "plain", box), furniture, CLEARANCE).pocket
        return pocket is not None and size(box)[1] < 0.45 and has_slides(pocket, furniture)
    return False


def _likely_kind(furniture: Surface, models: Models) -> Kind | None:
    lacks = read(survey(furniture, DOOR), None, models).lacks[0]
    nothing, drawer, door = lacks[[0, 1 + DRAWER.index, 1 + DOOR.index]].softmax(0).tolist()
    return None if nothing > 0.5 else DRAWER if drawer > door else DOOR


def _slot_at(spot: Array, framed: Kind | None, site: Site, models: Models) -> tuple[Kind, Array] | None:
    furniture = Surface(site.furniture.triangles - spot)
    if (kind := framed or _likely_kind(furniture, models)) is None:
        return None
    view = survey(furniture, kind)
    box = propose(view, kind, models)[0].box
    box = snap_front(box, kind, kind.styles[0], furniture, view, CLEARANCE)
    if not _is_enclosed(box, furniture):
        return None
    return DRAWER if not framed and _takes_drawer(box, furniture) else kind, box + spot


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


def _slots_on(site: Site, view: Survey, models: Models) -> list[Slot]:
    found: list[tuple[Kind, Array]] = []
    rim = np.array([0, 0, view.level - 0.004])
    spots = [(_framed_kind(site.furniture, spot * [1, 1, 0] + rim), spot) for spot in _spots(view)]
    for framed, spot in sorted(spots, key=lambda entry: (DRAWER, DOOR, None).index(entry[0])):
        taken = np.array([np.column_stack([box[:, :2], [-9, 9]]) for _, box in found]).reshape(-1, 2, 3)
        if overlapping(taken, spot + OUTWARD * 0.015).any() or not (slot := _slot_at(spot, framed, site, models)):
            continue
        kind, box = slot
        box = clear_of(box, taken, np.array([*size(box)[:2], 1e-9]))
        if (size(box)[:2] > DRAWER.smallest[:2]).all() and ((box - spot)[:, :2] * OUTWARD > 0).all():
            found.append((kind, box))
    found.sort(key=lambda slot: (round(slot[1][0, 0], 1), -slot[1][1, 1]))
    return [Slot(kind.name, site.mark_before(box), site.scene_box(box)) for kind, box in found]


def sides(furniture: Furniture, models: Models) -> list[tuple[Array, Survey, float]]:
    """Each side's facing, its survey and the log odds that it lacks a front, the likeliest first."""
    facings, middle = furniture.facings + furniture.diagonals, furniture.bounds.mean(axis=0)
    views = [survey(furniture.site(middle, facing).furniture, DOOR, marked=False) for facing in facings]
    lacks = [_lack(view, models) for view in views]
    return [(facings[side], views[side], lacks[side]) for side in np.argsort(lacks)[::-1]]


def find_slots(furniture: Furniture, models: Models) -> Overview:
    """On the side that most lacks a front, and on any other that is nearly as sure to."""
    best, *others = sides(furniture, models)
    slots: list[Slot] = []
    for facing, view, _ in (best, *(side for side in others if side[2] > max(SURE, best[2] - SURE))):
        found = _slots_on(furniture.site(furniture.bounds.mean(axis=0), facing), view, models)
        slots += [slot for slot in found if not any(_seen_askew(slot, other) for other in slots)]
    return Overview(tuple(slots), np.array([facing for facing, _, _ in (best, *others)]))


def _seen_askew(slot: Slot, other: Slot) -> bool:
    """Whether this is the other slot again, from the next side round."""
    apart = np.linalg.norm(np.subtract(slot.mark.point, other.mark.point))
    return bool(apart < 0.5 * np.linalg.norm(other.box[:3, 0]) and np.dot(slot.mark.normal, other.mark.normal) > 0.5)
