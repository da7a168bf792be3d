"""Find Slots: every opening that lacks a drawer or a door."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..analysis.furniture import Furniture, Site
from ..analysis.openings import INSIDE
from ..analysis.pocket import DEEPEST, has_slides, with_pocket
from ..analysis.recesses import recesses
from ..analysis.snap import BOARD
from ..analysis.survey import survey
from ..errors import PartError
from ..geometry.boxes import OUTWARD, bounds, shared, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.answers import Overview, Slot
from ..model.asset import Asset
from ..model.kinds import CLEARANCE, DOOR, DRAWER, Kind
from ..model.opening import Opening
from ..model.placement import Placement
from ..model.survey import Survey
from ..networks.models import Models
from ..parts.kinds.drawer import Drawer
from .propose import propose, read

SURE = 2.0  # log odds that a side lacks a front
SHALLOWEST = 0.12  # metres, and
LEAST_DEPTH = 0.25  # the share of the furniture's depth: less is a niche in a face, as a fridge's dispenser is
DRAWER_HIGH = 0.21  # no door is as low as this
FLAT = 0.35  # of its width: nor as low as this
LOW_SHARE = 0.5  # of the furniture's height: an opening that takes more is a small oven's or a safe's
HOUSED_WITHIN = 0.1  # metres from an opening's side to its carcass's: past any face frame
WIDEST_DRAWER = 1.3
SMALLEST = np.array([0.05, 0.033])  # an organiser's drawer is larger; less is a gap beside another part
SLIT = 0.05  # a lower hole with no pocket of its own is a gap between rails, or a hand hole in a front
HAND_HOLE = 0.15  # the widest
UNDER_TOP = 0.08  # a hung drawer's front comes this near what it hangs from, and this near a side
MOSTLY = 0.5  # of a slot: if another has as much of it, they are one
FRONTS_WITHIN = 0.03  # of a unit: its fronts may be objects of their own
ROUND_THE_CORNER = 0.5  # the least cosine between two sides from which one opening can be seen


def _lack(view: Survey, models: Models) -> float:
    """The log odds that this side of the furniture lacks a front."""
    lacks = [read(view, kind, models).lacks[0] for kind in (DRAWER, DOOR)]
    return max(float(logits[1:].logsumexp(0) - logits[0]) for logits in lacks)


def _around(spot: Array, furniture: Surface) -> Surface:
    """As much of the furniture as the pose model sees from a spot, with that spot at the origin."""
    return Surface(furniture.near(spot + OUTWARD * [*DOOR.reach, np.inf]) - spot)


def _likely_kind(near: Surface, models: Models) -> Kind | None:
    lacks = read(survey(near, DOOR), None, models).lacks[0]
    nothing, drawer, door = lacks[[0, 1 + DRAWER.index, 1 + DOOR.index]].softmax(0).tolist()
    return None if nothing > drawer + door else DRAWER if drawer > door else DOOR


def _has_slides(box: Array, furniture: Surface) -> bool:
    with suppress(PartError):
        pocket = with_pocket(Placement(DRAWER, "plain", box), furniture, CLEARANCE).pocket
        return pocket is not None and has_slides(pocket, furniture)
    return False


def _kind_for(box: Array, opening: Opening, furniture: Surface, models: Models) -> Kind:
    """The pose model decides only what the opening's size and its fittings leave in doubt."""
    width, height = opening.size
    if opening.has_shelves or height > Drawer.tallest or width > WIDEST_DRAWER:
        return DOOR
    is_low = height < max(min(DRAWER_HIGH, width), FLAT * width)
    if height < LOW_SHARE * size(furniture.bounds)[1] and (is_low or _has_slides(box, furniture)):
        return DRAWER
    return _likely_kind(_around(box.mean(axis=0), furniture), models) or DOOR


def _is_housed(box: Array, furniture: Surface) -> bool:
    """Whether there is a carcass behind a box, and not the air under a mirror, or between legs or rungs."""
    (width, height, _), x, z = size(box), box[:, 0].mean(), box[0, 2] - INSIDE
    spots = np.array([(x, box[1, 1] - down, z) for down in (DRAWER.smallest[1], height / 2)])
    sides = (furniture.walls_around(spot)[:, 0] for spot in spots)
    if height < SLIT and width < HAND_HOLE:  # the drawer behind a hand hole is far wider than it
        return any(pair.sum() < width + SLIT for pair in sides)
    return any(np.isfinite(pair).all() and pair.min() < min(width / 2 + HOUSED_WITHIN, width) for pair in sides)


def _floorless(box: Array, furniture: Surface, models: Models) -> tuple[Kind, Array] | None:
    """With nothing under it, it may be a knee space: the pose model says if a front is missing, and how high it is."""
    spot = np.array([box[:, 0].mean(), box[1, 1] - DRAWER.smallest[1], box[1, 2]])
    near = _around(spot, furniture)
    if (kind := _likely_kind(near, models)) is None:
        return None
    front = propose(survey(near, kind), kind, models)[0].box + spot
    if abs(front - box)[1, 1] > UNDER_TOP or abs(front - box)[:, 0].min() > UNDER_TOP:
        return None
    return kind, np.column_stack([front[:, :2].clip(*box[:, :2]), box[:, 2]])


def _slot(opening: Opening, site: Site, models: Models) -> Slot | None:
    furniture, behind = site.furniture, opening.rim - site.furniture.bounds[0, 2]
    (left, bottom), (right, top) = opening.outline
    is_deep = min(opening.depth, behind) > max(SHALLOWEST, LEAST_DEPTH * min(behind, DEEPEST))
    if not (np.isfinite([left, right, top]).all() and is_deep and (opening.size > SMALLEST).all()):
        return None
    box = np.column_stack([opening.outline.clip(*furniture.bounds[:, :2]), opening.rim + np.array([0, BOARD])])
    is_backed = np.isfinite(opening.depth)
    is_framed = is_backed and np.isfinite(bottom) and size(box)[1] > SLIT
    if not is_framed and not _is_housed(box, furniture):
        return None
    if np.isinf(bottom) and is_backed and size(box)[1] < DRAWER_HIGH:  # too low for knees: the ground is its floor
        opening = replace(opening, outline=box[:, :2])
    if np.isfinite(opening.size[1]):
        kind = _kind_for(box, opening, furniture, models)
    elif found := _floorless(box, furniture, models):
        kind, box = found
    else:
        return None
    width, height, _ = size(box)
    if (height < DRAWER_HIGH and width > WIDEST_DRAWER) or (height < SLIT and not is_backed):
        return None
    middle = box.mean(axis=0)
    shifted = {"outline": opening.outline - middle[:2], "room": opening.room - middle[:2], "rim": -BOARD / 2}
    return Slot(kind.name, site.mark_before(box), site.scene_box(box), replace(opening, **shifted))


def _is_same(slot: Slot, other: Slot) -> bool:
    """Whether this is the other slot again: measured from another spot, or seen from the next side round."""
    if slot.mark.normal != other.mark.normal:
        apart, widths = np.subtract(slot.mark.point, other.mark.point)[:2], [slot.box[:3, 0], other.box[:3, 0]]
        is_near = np.linalg.norm(apart) < np.linalg.norm(widths, axis=1).mean()
        return bool(is_near and np.dot(slot.mark.normal, other.mark.normal) > ROUND_THE_CORNER)
    corners = transform(np.linalg.inv(other.box) @ slot.box, np.array([[0.0, 0, 0], [1, 1, 0]]))
    covered = np.sort(corners[:, :2], axis=0)
    return bool(shared(covered, np.array([[0, 0], [1, 1]])).prod() > MOSTLY * min(size(covered).prod(), 1))


def slots_facing(furniture: Furniture, facing: Array, models: Models) -> list[Slot]:
    """From left to right, and each column from the top down."""
    site = furniture.site(furniture.bounds.mean(axis=0), facing)
    found: list[tuple[tuple[float, float], Slot]] = []
    for _, opening in recesses(site.furniture):
        if (slot := _slot(opening, site, models)) and not any(_is_same(slot, other) for _, other in found):
            found.append(((round(opening.outline[0, 0], 1), -opening.outline[1, 1]), slot))
    return [slot for _, slot in sorted(found, key=lambda entry: entry[0])]


def sides(furniture: Furniture, models: Models) -> list[tuple[Array, float]]:
    """Each side's facing and the log odds that it lacks a front, the likeliest first."""
    facings, middle = furniture.facings + furniture.diagonals, furniture.bounds.mean(axis=0)
    lacks = [_lack(survey(furniture.site(middle, facing).furniture, DOOR, marked=False), models) for facing in facings]
    return [(facings[side], lacks[side]) for side in np.argsort(lacks)[::-1]]


def find_slots(furniture: Furniture, models: Models) -> Overview:
    """On the side that most lacks a front, and on any other that surely does and has openings of its own."""
    ranked, slots = sides(furniture, models), list[Slot]()
    for place, (facing, lack) in enumerate(ranked):
        if place and lack < SURE:
            break
        found = [slot for slot in slots_facing(furniture, facing, models) if not any(_is_same(slot, s) for s in slots)]
        if slots:  # a hole right through, and the space under a top, are the first side's
            found = [slot for slot in found if np.isfinite(slot.opening.depth + slot.opening.size[1])]
            found = found if lack > ranked[0][1] - SURE else []
        # A space with no floor is taken for a knee space, unless nothing else explains why the side looks bare.
        floored = [slot for slot in found if np.isfinite(slot.opening.size[1])]
        slots += floored or (found if lack > 0 else [])
    return Overview(tuple(slots), np.array([facing for facing, _ in ranked]))


def _of_unit(slot: Slot, near: Array, unit: Array, furniture: Furniture) -> Slot:
    """A slot that was found among the triangles `near`, with no room to lap what stands beside its unit."""
    middle = transform(slot.box, np.full(3, 0.5))
    to_slot = np.linalg.inv(furniture.frame(middle, np.array(slot.mark.normal)))
    sides = bounds(transform(to_slot, furniture.triangles[unit]))[:, 0]
    room = np.column_stack([slot.opening.room[:, 0].clip(*sides), slot.opening.room[:, 1]])
    return replace(slot, opening=replace(slot.opening, room=room, walls=tuple(near[[*slot.opening.walls]].tolist())))


def find_slots_in(asset: Asset, units: Sequence[Array], models: Models) -> Overview:
    """The slots of some of the furniture: each unit is the numbers of its triangles, and may face its own way."""
    if len(units) == 1 and len(units[0]) == sum(len(part.mesh.triangle_corners) for part in asset.parts):
        return find_slots(Furniture.of(asset), models)
    whole, overviews = Surface(asset.mesh.triangles, asset.mesh.boxes), []
    for unit in units:
        near = whole.numbers_near(whole.at(unit).bounds + OUTWARD * FRONTS_WITHIN)
        furniture, own = Furniture(whole.at(near).triangles), np.flatnonzero(np.isin(near, unit, kind="table"))
        found = find_slots(furniture, models)
        slots = (slot for slot in found.slots if np.isin(slot.opening.walls, own).any())
        overviews.append(replace(found, slots=tuple(_of_unit(slot, near, own, furniture) for slot in slots)))
    return Overview(tuple(slot for found in overviews for slot in found.slots), overviews[0].facings)
