"""Chooses the fronts: the best plates of each side that do not overlap, on the sides where fronts are likely."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..errors import PartError
from ..geometry.boxes import OUTWARD, bounds, overlapping, shared, size
from ..geometry.transforms import Array, transform
from .grips import Grip, find_grips, grips_on
from .interiors import MOSTLY, grid
from .layout import divided, pulls
from .pictures import Picture, Subject, window
from .plates import SQUARE, Plate, ranked_plates
from .seams import SPREAD, Seams

SURE, SURE_ELSEWHERE, SURE_BARE = 1.6, 3.8, 2.4  # the least score with a grip, on a second side, and with no grip
LEAST_ROOM = 0.09  # metres behind a front: less is a picture, a screen or a room's door
NARROWEST_DOOR = 0.19  # metres: a narrower upright plate with a knob is a control panel
LEAST_BARE = np.array([0.2, 0.1])  # metres: a smaller plate with no grip is a plinth or a filler
TWIN = 0.06  # the share by which two fronts of one size may seem to differ
COVERS = 0.3  # of a side, which its fronts cover if none has a grip
AROUND = np.array([[-1.0, 0, 0], [1, 0, 0], [0, -1, 0], [0, 1, 0], [0, 0, -1]])


class Side:
    """One side's picture, with what is found in it."""

    def __init__(self, subject: Subject, facing: Array) -> None:
        self.picture = Picture(subject, facing)
        self.is_top = facing[2] > 0

    @cached_property
    def grips(self) -> list[Grip]:
        return find_grips(self.picture)

    @cached_property
    def seams(self) -> Seams:
        return Seams(self.picture)

    @cached_property
    def plates(self) -> list[Plate]:
        return ranked_plates(self.picture, self.seams, self.grips)

    def pulls(self, plate: Plate) -> list[Grip]:
        return pulls(plate.rectangle, list(plate.grips), self.picture.pitch)

    def plate_over(self, rectangle: Array, like: Plate) -> Plate:
        """Another rectangle of the same surface."""
        level = float(np.median(self.picture.depth[window(self.picture.cells(rectangle))]))
        return replace(like, rectangle=rectangle, level=level, grips=tuple(grips_on(rectangle, level, self.grips)))

    def shows(self, triangles: Array) -> float:
        """How much of the masked triangles is seen face on, and near this side rather than through the furniture."""
        picture = self.picture
        seen = picture.seen & triangles[picture.hit] & (picture.square > SQUARE)
        nearness = (picture.depth[seen] - picture.bounds[0, 2]) / max(size(picture.bounds)[2], picture.pitch)
        return float(nearness.sum() * picture.pitch**2) / (1 + self.is_top)

    def plate_of(self, triangles: Array) -> Plate:
        """The plate that the masked triangles make."""
        seen = self.picture.seen & triangles[self.picture.hit]
        if not seen.any():
            raise PartError("The selected faces cannot be seen from outside. Select a drawer, door or lid.")
        cells = bounds(np.argwhere(seen)) + np.array([[0], [1]])
        rectangle, level = self.picture.metres(cells), float(np.median(self.picture.depth[seen]))
        return Plate(rectangle, level, tuple(grips_on(rectangle, level, self.grips)))

    def divided(self, plate: Plate) -> list[Plate]:
        """A plate, or the fronts that its grips show it to be. One loose piece is one front."""
        pieces = self.picture.piece[window(self.picture.cells(plate.rectangle))]
        is_whole = plate.is_round or (
            plate.is_loose
            and len(self.pulls(plate)) < 3
            and np.bincount(pieces.ravel() + 1).max() > 0.7 * pieces.size
            and not any(g.runs_along(1) for g in self.pulls(plate)[1:])
        )
        rectangles = [plate.rectangle] if is_whole else divided(plate.rectangle, self.pulls(plate), self.seams)
        return [plate] if len(rectangles) == 1 else [self.plate_over(one, plate) for one in rectangles]

    def walls_behind(self, plate: Plate) -> int:
        """On how many of its five other sides the space behind a plate is closed."""
        origins = grid(plate.rectangle, plate.level - LEAST_ROOM, 3)
        return sum(np.isfinite(self.picture.cast(origins, way)[0]).mean() > MOSTLY for way in AROUND)

    def apart(self, plates: list[Plate]) -> list[Plate]:
        """Each plate that overlaps none before it."""
        chosen: list[Plate] = []
        for plate in plates:
            inner = plate.rectangle - OUTWARD * np.maximum(
                (SPREAD + 1) * self.picture.pitch, size(plate.rectangle) / 12
            )
            if not any(overlapping(inner, other.rectangle) for other in chosen):
                chosen.append(plate)
        return chosen

    def _could_open(self, plate: Plate) -> bool:
        (width, height), held = size(plate.rectangle), self.pulls(plate)
        if (
            height > width < NARROWEST_DOOR
            and not any(grip.runs_along(1) for grip in held)
            and width < size(self.picture.bounds)[0] / 2
        ):
            return False
        return self.walls_behind(plate) >= (3 if held and held[0].firm else 4)

    @cached_property
    def gripped(self) -> list[Plate]:
        """The fronts that have a grip, and any without that are the twins of those."""
        sure = [p for p in self.plates if p.score > SURE and (self.pulls(p) or p.is_round) and self._could_open(p)]
        fronts = [front for plate in self.apart(sure) for front in self.divided(plate)]
        twins = [
            plate
            for plate in self.plates
            if not plate.grips and plate.is_loose and any(are_twins(plate, front) for front in fronts)
        ]
        return self.apart(fronts + twins)

    @cached_property
    def bare(self) -> list[Plate]:
        """The fronts, if this is furniture with no grips."""
        plates = [p for p in self.plates if p.score > SURE_BARE and (size(p.rectangle) > LEAST_BARE).all()]
        return [plate for plate in self.apart(plates) if self.walls_behind(plate) == len(AROUND)]

    def weight(self, plates: list[Plate]) -> float:
        """How much some plates speak for this being the furniture's front."""
        firm = [1.0 if p.is_round or any(grip.firm for grip in self.pulls(p)) else 1 / 3 for p in plates]
        return sum(f * p.score * np.sqrt(size(p.rectangle).prod()) for f, p in zip(firm, plates, strict=True))

    def scene_box(self, plate: Plate) -> Array:
        box = np.column_stack([plate.rectangle, [plate.level - LEAST_ROOM, plate.level]])
        return bounds(transform(self.picture.frame, box))


def are_twins(plate: Plate, other: Plate) -> bool:
    sizes = size(plate.rectangle), size(other.rectangle)
    return bool(
        (np.abs(sizes[0] - sizes[1]) < TWIN * sizes[1]).all() and abs(plate.level - other.level) < LEAST_ROOM / 2
    )


def _mirrored(plate: Plate, opposite: Side) -> bool:
    """Whether the far side has the same plate, as a crate or the two ends of a cabinet have."""
    across = plate.rectangle[::-1, 0] * -1
    mirror = np.column_stack([across, plate.rectangle[:, 1]])
    area = size(mirror).prod()
    return any(
        shared(mirror, p.rectangle).prod() > (1 - 2 * TWIN) * max(area, size(p.rectangle).prod())
        for p in opposite.plates
    )


def _without_grips(walls: list[Side]) -> list[tuple[Side, Plate]]:
    """The plates of the one side that is made of them and has no like."""
    found = []
    for side, opposite in zip(walls, walls[2:] + walls[:2], strict=True):
        plates = [plate for plate in side.bare if not _mirrored(plate, opposite)]
        covered = sum(size(plate.rectangle).prod() for plate in plates) / (
            side.picture.seen.sum() * side.picture.pitch**2
        )
        if covered > COVERS:
            found.append([(side, plate) for plate in plates])
    return max(found, key=lambda fronts: fronts[0][0].weight([plate for _, plate in fronts]), default=[])


def find_fronts(subject: Subject) -> list[tuple[Side, Plate]]:
    *walls, top = (Side(subject, facing) for facing in subject.facings)
    main, *others = sorted(walls, key=lambda side: -side.weight(side.gripped))
    fronts = [(main, plate) for plate in main.gripped]
    known = [grip for plate in main.gripped for grip in main.pulls(plate)]
    for side in others:
        for plate in side.gripped:
            held = [grip for grip in side.pulls(plate) if grip.firm]
            alike = any(grip.is_like(other, side.picture.pitch) for grip in held for other in known)
            free = not any(
                overlapping(side.scene_box(plate), one.scene_box(other)) for one, other in fronts if one is not side
            )
            if free and alike and plate.score > SURE_ELSEWHERE - 1.5 * subject.is_scan:
                fronts.append((side, plate))
    lids = (
        [
            (top, p)
            for p in top.gripped
            if len(top.pulls(p)) == 1 and top.pulls(p)[0].firm and top.walls_behind(p) == len(AROUND)
        ]
        if not fronts
        else []
    )
    return fronts or lids or _without_grips(walls[:4])
