"""Chooses the fronts: the likeliest plates that do not overlap, on the sides where fronts make sense."""

import numpy as np

from ..geometry.boxes import bounds, overlapping, shared, size
from ..geometry.transforms import Array, transform
from .grips import Grip
from .housing import is_housed, is_upholstered
from .mending import mended
from .plates import SURE, Plate, Side
from .signs import LEAST_ROOM, TWIN

LIKELY = 0.4  # the ranker's word for a front on the furniture's main side
PANEL = 0.2  # metres: the highest strip of controls
HIGH_UP = 0.55  # of a chest's height, from where its latch may be
ELSEWHERE = 0.4  # what a plate with no grip counts for when sides are compared
DECORATED = 1.5  # and what a side gains by having grips or dials, even if they are on no plate

Found = list[tuple[Side, Plate]]


def _is_bar(grip: Grip) -> bool:
    return grip.firm and grip.runs_along(0)


def _is_control_panel(plate: Plate) -> bool:
    """Whether it is a strip with a row of dials and no bar to pull."""
    dials = sum(grip.is_control and grip.firm for grip in plate.grips)
    return dials > 2 and size(plate.rectangle)[1] < PANEL and not any(map(_is_bar, plate.pulls))


def fronts_on(side: Side) -> list[Plate]:
    """The fronts of a side, if it is the main one."""
    plates = [plate for plate in side.plates if plate.likelihood > LIKELY / 2 and not _is_control_panel(plate)]
    plates = [plate for plate in plates if is_housed(plate, side.picture)]
    # Little but a washer or a dryer has a large disc on it, and the rest of its face is panels and controls.
    discs = [plate for plate in plates if plate.is_round]
    plates = side.apart(discs or [plate for plate in plates if plate.likelihood > LIKELY])
    if any(plate.is_gripped for plate in plates):  # then what has no grip is mostly a rail or a filler
        plates = [plate for plate in plates if plate.pulls or plate.is_round or plate.likelihood > SURE]
    return mended(side, plates) if side.subject.is_scan else plates


def _weight(side: Side, plates: list[Plate]) -> float:
    """How much some plates speak for theirs being the furniture's main side."""
    if not plates:
        return 0
    weights = (p.score * np.sqrt(p.area) * (1 if p.is_gripped or p.is_round else ELSEWHERE) for p in plates)
    return sum(weights) * (DECORATED if any(grip.firm for grip in side.grips) else 1)


def _scene_box(side: Side, plate: Plate) -> Array:
    box = np.column_stack([plate.rectangle, [plate.level - LEAST_ROOM, plate.level]])
    return bounds(transform(side.picture.frame, box))


def _is_mirrored(plate: Plate, side: Side, sides: list[Side]) -> bool:
    """Whether the far side has the same plate, as a crate or the two ends of a cabinet have."""
    mirror = np.column_stack([-plate.rectangle[::-1, 0], plate.rectangle[:, 1]])
    return any(
        shared(mirror, other.rectangle).prod() > (1 - 2 * TWIN) * max(plate.area, other.area)
        and other.likelihood > plate.likelihood / 2
        for far in sides
        if np.allclose(far.facing, -side.facing)
        for other in far.plates
    )


def _on_walls(walls: list[Side]) -> Found:
    """The main side's, and any elsewhere whose grips are like those."""
    found = {}
    for side in walls:
        plates = fronts_on(side)
        if not any(plate.is_gripped or plate.is_round for plate in plates):
            plates = [plate for plate in plates if not _is_mirrored(plate, side, walls)]
            plates = plates if any(plate.likelihood > SURE for plate in plates) else []
        found[side] = plates
    main, *others = sorted(walls, key=lambda side: -_weight(side, found[side]))
    fronts = [(main, plate) for plate in found[main]]
    known = [grip for plate in found[main] for grip in plate.pulls]
    for side in others:
        taken = [_scene_box(*front) for front in fronts]
        for plate in (plate for plate in found[side] if plate.is_gripped and plate.likelihood > SURE):
            is_alike = any(plate.pulls[0].is_like(grip, side.picture.pitch) for grip in known)
            if is_alike and not any(overlapping(_scene_box(side, plate), box) for box in taken):
                fronts.append((side, plate))
    return fronts


def latch_of(sides: list[Side]) -> Array | None:
    """Where in the scene a grip stands high up in the middle of a wall, as on a chest. The longest is taken."""
    found = []
    for side in sides[:4]:
        whole = side.picture.bounds
        for grip in (grip for grip in side.grips if not grip.is_control):
            across, up = (grip.middle - whole[0, :2]) / size(whole)[:2]
            if abs(across - 1 / 2) < TWIN and up > HIGH_UP:
                found.append((size(whole)[0] + grip.length, transform(side.picture.frame, grip.box.mean(axis=0))))
    return max(found, key=lambda latch: latch[0])[1] if found else None


def _lids(top: Side, walls: list[Side]) -> Found:
    """From above a lid is like any top, so it needs a grip or a latch."""
    plates = [plate for plate in fronts_on(top) if plate.likelihood > SURE]
    return [(top, plate) for plate in plates if len(plate.pulls) == 1 or latch_of(walls) is not None]


def find_fronts(sides: list[Side]) -> Found:
    """Each side's from the top left. The last side is the top."""
    *walls, top = sides
    fronts = _on_walls(walls) or _lids(top, walls)
    if fronts and is_upholstered([side.picture for side in walls[:4]], top.picture):
        return []
    order = [side for side, _ in fronts]

    def place(front: tuple[Side, Plate]) -> tuple[float, ...]:
        side, plate = front
        return order.index(side), -round(plate.rectangle[1, 1] / LEAST_ROOM), plate.rectangle[0, 0]

    return sorted(fronts, key=place)
