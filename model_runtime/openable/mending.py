"""Mends the plates of a scan, which has lost the seams between fronts and gained terraces on bowed ones."""

from dataclasses import replace

import numpy as np

from ..geometry.boxes import shared, size
from .layout import divided, has_rows
from .pictures import Picture
from .plates import Plate, Side
from .seams import SPREAD, STEP

TERRACE = 2.0  # pixels: the highest step that a voxel leaves
SEVERAL = 1.5  # of its highest step, which a flight of terraces falls in all
WIDEST_GAIN = 0.7  # of a plate's width, on each side


def _over_terraces(plate: Plate, others: list[Plate], picture: Picture) -> Plate:
    """Widened down any flight of low steps beside it. One step alone is the edge of a front."""
    cells, rectangle = picture.cells(plate.rectangle), plate.rectangle.copy()
    profile = np.median(picture.depth[:, cells[0, 1] : cells[1, 1]], axis=1)
    for other in others:
        if other is not plate and shared(other.rectangle, rectangle)[1] > size(rectangle)[1] / 4:
            profile[slice(*picture.cells(other.rectangle)[:, 0])] = np.inf
    for end, way in enumerate((-1, 1)):
        start = cells[end, 0] - way * (SPREAD + 1)
        heights = profile[start::way].clip(max=picture.bounds[1, 2] + 1)
        falls = heights[:-2] - heights[2:]
        stop = int(np.argmax((falls > TERRACE * picture.pitch) | (falls < -STEP)))
        is_flight = heights[0] - heights[stop] > SEVERAL * falls[:stop].max(initial=STEP)
        if is_flight and SPREAD + 1 < stop < WIDEST_GAIN * size(cells)[0]:
            rectangle[end, 0] = picture.corner[0] + (start + way * (stop + 1) + end) * picture.pitch
    return replace(plate, rectangle=rectangle)


def mended(side: Side, plates: list[Plate]) -> list[Plate]:
    """They do not overlap. One with like grips above each other is several."""
    gripped = []
    for plate in (plate for plate in plates if plate.is_gripped and not plate.is_round):
        is_several = has_rows(list(plate.pulls), side.picture.pitch)
        gripped += side.plates_in(divided(plate.rectangle, list(plate.pulls), side.seams)) if is_several else [plate]
    widened = [_over_terraces(plate, gripped, side.picture) for plate in gripped]
    return side.apart([*widened, *(plate for plate in plates if plate.is_round or not plate.is_gripped)])
