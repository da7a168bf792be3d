"""Whether a plate has a carcass behind it. The ranker knows only cabinets, and would open a sofa's back too."""

import numpy as np

from ..geometry.boxes import size
from .pictures import Picture, glance
from .plates import SURE, Plate

# Metres.
SHALLOWEST = 0.11  # of what a front closes: less is a window, a screen or a room's door
SEAT = (0.2, 0.62)  # above the floor
BACKREST = 0.15  # above a seat
CHAIR = 0.8  # the widest
WALL, DOORWAY = 0.26, 1.9  # the thickest wall of a room, and the lowest door in one
FLANK = 0.3  # behind a plate, over which its sides are looked at

CLOSED = 0.7  # of the rays that look for a wall or a roof
REACH = 0.45  # of the furniture behind a plate, over which its roof is looked for
HARD, LEVEL = 0.9999, 0.98  # the cosines by which a board, and any top at all, is level
LEVEL_SHARE = 0.33  # of a roof, which may carry burners or a sink
FLAT = (0.55, 0.8)  # the share of a front that stands upright, with a grip and without
BOARDED = 0.6  # of the flanks, which may carry posts or mouldings
UNDER_SEAT = 0.9  # the likelihood of a bench's drawer, which the folds of a sofa's cover do not reach
LID = 0.35  # of what is seen from above
TRUE_FLAT, SOFT = 0.999, 0.3  # a cosine, and the share of a cushioned thing's faces that are as square as that
SAMPLES = (np.arange(7) + 0.53) / 7


def _is_walled(plate: Plate) -> bool:
    """A drawer under a table may have little but the top above it."""
    walls = plate.walls > CLOSED
    return walls.sum() >= 4 or (plate.is_gripped and (walls.sum() >= 3 or (walls[3] and walls.sum() >= 2)))


def _is_roofed(plate: Plate, picture: Picture) -> bool:
    """Whether a top covers the space behind it, rather than a seat or nothing. With no grip, the top must be plain."""
    (left, bottom), (right, top) = plate.rectangle
    floor, ceiling = picture.bounds[:, 1]
    behind = plate.level - picture.bounds[0, 2]
    x, z = np.meshgrid(left + SAMPLES * (right - left), plate.level - SAMPLES * max(REACH * behind, SHALLOWEST))
    distances, hit = picture.cast(np.column_stack([x.ravel(), x.ravel() * 0 + ceiling + 1, z.ravel()]), -np.eye(3)[1])
    roof, is_bare = ceiling + 1 - distances, not (plate.is_gripped or plate.is_round)
    covers = roof > (top - picture.pitch * 3 if is_bare else (bottom + top) / 2)
    level = np.abs(picture.subject.surface.normals[hit, 2]) > (HARD if is_bare else LEVEL)
    height = np.median(roof)
    is_seat = SEAT[0] < height - floor < SEAT[1] and ceiling > height + BACKREST
    if is_seat and (is_bare or plate.likelihood < UNDER_SEAT or size(picture.bounds)[0] < CHAIR):
        return False
    return behind > SHALLOWEST and covers.mean() > CLOSED and (covers & level).mean() > LEVEL_SHARE


def _has_flat_flanks(plate: Plate, picture: Picture) -> bool:
    """Whether the sides behind it are boards, as those of a basin, a sack or a tablecloth are not."""
    subject, whole = picture.subject, picture.bounds
    room = np.column_stack([plate.rectangle, [max(whole[0, 2], plate.level - FLANK), plate.level]])
    hit = np.concatenate(
        [glance(subject.surface, picture.frame, room, 0, end, whole[end, 0] + 2 * end - 1)[1] for end in range(2)]
    )
    # A corner unit has diagonal walls, but so has a jar, which would show as a disc or a lid.
    ways = subject.furniture.facings if plate.is_round or picture.facing[2] > 0 else subject.facings
    squarest = np.abs(subject.surface.normals[hit] @ np.transpose(ways)).max(axis=1)
    return np.count_nonzero(squarest > LEVEL) > BOARDED * len(hit)


def _is_of_a_building(plate: Plate, picture: Picture) -> bool:
    """Whether it is a window or a room's door, whose frame is only as deep as a wall."""
    behind = plate.level - picture.bounds[0, 2]
    return behind < WALL and (plate.walls[4] < CLOSED or size(picture.bounds)[1] > DOORWAY)


def _flat_share(picture: Picture) -> float:
    hit = picture.hit[picture.seen]
    return np.count_nonzero(picture.squareness(hit) > TRUE_FLAT) / max(len(hit), 1)


def is_upholstered(walls: list[Picture], top: Picture) -> bool:
    """Whether hardly any of it is flat. A round table still has a flat top, and a scan's noise would hide that."""
    if top.subject.is_scan or _flat_share(top) > SOFT:
        return False
    return bool(np.mean([_flat_share(wall) for wall in walls]) < SOFT)


def is_housed(plate: Plate, picture: Picture) -> bool:
    if not plate.is_round and plate.upright < FLAT[not plate.is_gripped]:
        return False
    if picture.facing[2] > 0:
        is_broad = plate.area > LID * picture.seen.sum() * picture.pitch**2 and size(plate.rectangle).min() > SHALLOWEST
        return bool((plate.walls > CLOSED).all() and is_broad) and _has_flat_flanks(plate, picture)
    if _is_of_a_building(plate, picture) or not _is_walled(plate) or not _is_roofed(plate, picture):
        return False
    is_plain = plate.is_gripped and plate.likelihood > SURE and plate.upright > FLAT[1] and not plate.is_round
    return is_plain or _has_flat_flanks(plate, picture)
