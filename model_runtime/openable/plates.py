"""One side of the furniture, and the plates in it that the ranker takes for fronts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import PartError
from ..geometry.boxes import BOX_CORNERS, OUTWARD, bounds, overlapping, size
from ..geometry.transforms import Array, transform
from .grips import Grip, find_grips, grips_on
from .layout import pulls
from .outlines import DIVIDED, PIECE, ROUND, Outlines, find_outlines
from .pictures import INTO, Picture, Subject, cast, glance
from .ranker import ranked
from .seams import SPREAD, Seams
from .signs import AROUND, LEAST_ROOM, relations_of, signs_of, walls_behind

FAINTEST = 0.05  # a less likely outline is not worth a second look, unless it is marked
SURE = 0.7  # the likelihood that a front needs if it has no grip, or is not on the furniture's main side
FEW_RAYS = 3
SQUARE = np.cos(np.radians(17))  # a face that looks this squarely at the viewer is seen face on


@dataclass(frozen=True, eq=False)
class Plate:
    rectangle: Array
    level: float  # the z of most of it
    is_round: bool
    upright: float  # the share of it that looks at the viewer
    grips: tuple[Grip, ...]
    pulls: tuple[Grip, ...]  # those of its grips that open it, the longest first
    walls: Array  # how well the space behind it is closed: left, right, bottom, top and back
    likelihood: float  # that it is roughly a front
    score: float  # adds how likely its edges are to be right
    motions: Array  # the logits of the ranker's MOTIONS

    @property
    def is_gripped(self) -> bool:
        return bool(self.pulls) and self.pulls[0].firm

    @property
    def area(self) -> float:
        return float(size(self.rectangle).prod())

    def covers(self, point: Array) -> bool:
        return bool(((self.rectangle[0] <= point) & (point <= self.rectangle[1])).all())


class Side:
    def __init__(self, subject: Subject, facing: Array) -> None:
        self.subject, self.facing, self.is_top = subject, facing, facing[2] > 0

    @cached_property
    def picture(self) -> Picture:
        return Picture(self.subject, self.facing)

    def could_open(self) -> bool:
        """Whether a glance shows any flat face with a walled space behind it. It spares most sides of most things."""
        subject, frame = self.subject, self.subject.frame(self.facing)
        box = bounds(transform(np.linalg.inv(frame), subject.furniture.bounds[BOX_CORNERS, np.arange(3)]))
        points, hit = glance(subject.surface, frame, box, 2, 1, box[1, 2] + 1)
        points = points[np.abs(subject.surface.normals[hit] @ self.facing) > SQUARE] + LEAST_ROOM * INTO
        walled = [cast(subject.surface, frame, points, way)[1] >= 0 for way in AROUND] if len(points) else []
        return np.count_nonzero(np.sum(walled, axis=0) >= 3) > FEW_RAYS

    @cached_property
    def grips(self) -> list[Grip]:
        return find_grips(self.picture)

    @cached_property
    def seams(self) -> Seams:
        return Seams(self.picture)

    @cached_property
    def outlines(self) -> Outlines:
        return find_outlines(self.picture, self.seams, self.grips)

    def _ranked(self, outlines: Outlines, wanted: Array | bool = False) -> list[Plate]:
        """The plates of the outlines that are likely enough, or `wanted`, in their order."""
        if not len(outlines.cells):
            return []
        walls, plates = walls_behind(outlines), []
        signs = signs_of(outlines, self.seams, self.grips, walls)
        roughly, closely, motions = ranked(signs, relations_of(outlines.rectangles))
        for one in np.flatnonzero((roughly > FAINTEST) | wanted):
            rectangle, level = outlines.rectangles[one], float(outlines.levels[one])
            grips = grips_on(rectangle, level, self.grips)
            shape = rectangle, level, bool(outlines.sources[one] == ROUND), float(outlines.upright[one])
            held = tuple(grips), tuple(pulls(rectangle, grips, self.picture.pitch))
            plates.append(Plate(*shape, *held, walls[one], roughly[one], roughly[one] + closely[one], motions[one]))
        return plates

    @cached_property
    def plates(self) -> list[Plate]:
        """The best first. They overlap."""
        return sorted(self._ranked(self.outlines) if self.could_open() else [], key=lambda plate: -plate.score)

    def plate_at(self, point: Array) -> Plate | None:
        """The best under a point, however little it looks like a front."""
        low, high = self.outlines.rectangles.transpose(1, 0, 2)
        plates = self._ranked(self.outlines, ((low <= point) & (point <= high)).all(axis=1))
        return max((plate for plate in plates if plate.covers(point)), key=lambda plate: plate.score, default=None)

    def shows(self, triangles: Array) -> float:
        """How much of the masked triangles is seen face on, and near this side rather than through the furniture."""
        picture = self.picture
        seen = picture.seen & triangles[picture.hit]
        seen[seen.copy()] = picture.squareness(picture.hit[seen]) > SQUARE
        nearness = (picture.depth[seen] - picture.bounds[0, 2]) / max(size(picture.bounds)[2], picture.pitch)
        return float(nearness.sum() * picture.pitch**2) / (1 + self.is_top)

    def plate_of(self, triangles: Array) -> Plate:
        """The plate that the masked triangles make."""
        seen = self.picture.seen & triangles[self.picture.hit]
        if not seen.any():
            raise PartError("The selected faces cannot be seen from outside. Select a drawer, door or lid.")
        return self.plates_in([self.picture.metres(bounds(np.argwhere(seen)) + np.array([[0], [1]]))], PIECE)[0]

    def plates_in(self, rectangles: list[Array], source: int = DIVIDED) -> list[Plate]:
        """A plate for each rectangle, however little it looks like a front."""
        outlines = self.outlines.plus(np.array([self.picture.cells(one) for one in rectangles]), source)
        return self._ranked(outlines, np.arange(len(outlines.cells)) >= len(self.outlines.cells))[-len(rectangles) :]

    def apart(self, plates: list[Plate]) -> list[Plate]:
        """Each plate that overlaps none before it."""
        chosen: list[Plate] = []
        for plate in plates:
            margin = np.maximum((SPREAD + 1) * self.picture.pitch, size(plate.rectangle) / 12)
            inner = plate.rectangle - OUTWARD * np.minimum(margin, size(plate.rectangle) / 3)
            if not any(overlapping(inner, other.rectangle) for other in chosen):
                chosen.append(plate)
        return chosen
