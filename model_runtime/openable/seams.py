"""Straight lines in a picture where one front could end and another begin, and the rectangles that they enclose."""

import numpy as np
from scipy import ndimage

from ..geometry.boxes import size
from ..geometry.transforms import Array
from .pictures import Picture

# How surely each of these parts two pixels, from 0 to 1.
LOOSE, CREASE, SILHOUETTE, MESH_EDGE = 1.0, 0.8, 0.6, 0.3
FAINT = 0.25  # anything less is no line
SMALLEST_FRONT = np.array([0.1, 0.035])  # metres across and up
LONG_EDGE = 8  # pixels: the edges of smaller triangles line up by chance
SPREAD = 2  # pixels: lines this close, as a bevel's are, count as one
MOST_LINES = 44  # each way; the rectangles tried are the fourth power of this
ENCLOSES, CROSSES = 0.78, 0.92  # how much of a side, and of a seam right across, must be there


def _strength(picture: Picture, axis: int) -> Array:
    """For each pixel, how surely it is parted from the one before it on an axis, which comes first in the result."""

    def changes(image: Array) -> Array:
        return image != np.roll(image, 1, axis)

    step = np.abs(picture.depth - np.roll(picture.depth, 1, axis))
    strength = np.minimum(step / picture.pitch, 1) * CREASE
    subject = picture.subject
    if not subject.is_scan:
        long = np.diff(picture.triangle_boxes[:, :, 1 - axis])[picture.hit, 0] > LONG_EDGE * picture.pitch
        strength = np.maximum(strength, MESH_EDGE * (changes(picture.hit) & long & np.roll(long, 1, axis)))
        strength[changes(subject.patches[picture.hit])] = CREASE
        if subject.mesh.material_indices is not None:
            strength[changes(subject.mesh.material_indices[subject.mesh.triangle_polygons[picture.hit]])] = CREASE
        strength[changes(picture.piece)] = LOOSE
    strength[changes(picture.seen)] = SILHOUETTE
    return np.moveaxis(strength, axis, 0)


class Seams:
    """`lines[0]` are the x of the upright lines, in cells, and `lines[1]` the y of the level ones."""

    def __init__(self, picture: Picture) -> None:
        self.picture, self.lines, self._sums = picture, [], []
        self.parted = np.zeros(picture.depth.shape, bool)
        for axis in range(2):
            strength = _strength(picture, axis)
            self.parted |= np.moveaxis(strength, 0, axis) > MESH_EDGE
            shortest = max(3, int(SMALLEST_FRONT[1] / picture.pitch))
            straight = ndimage.minimum_filter1d(strength, shortest, axis=1)
            lengths = (straight * (straight > FAINT)).sum(axis=1)
            lines: list[int] = []
            for line in np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]:
                if len(lines) < MOST_LINES and all(abs(line - other) > SPREAD for other in lines):
                    lines.append(line)
            self.lines.append(np.sort(np.array(lines, int)))
            spread = ndimage.maximum_filter1d(strength, 2 * SPREAD + 1, axis=0)[self.lines[axis]]
            self._sums.append(np.pad(np.stack([spread, spread > FAINT]).cumsum(axis=2), ((0, 0), (0, 0), (1, 0))))

    def along(self, axis: int, start: Array, stop: Array) -> Array:
        """Each line's mean strength between two cells, and how much of that stretch it covers: (2, lines, ...)."""
        return (self._sums[axis][:, :, stop] - self._sums[axis][:, :, start]) / np.maximum(stop - start, 1)

    def rectangles(self) -> tuple[Array, Array]:
        """The cells of all that lines enclose, (n, 2, 2), and the strength of their sides, (n, 4)."""
        xs, ys = self.lines
        upright, level = self.along(0, ys[:, None], ys[None]), self.along(1, xs[:, None], xs[None])
        least = SMALLEST_FRONT / self.picture.pitch
        tall = (upright[1] > ENCLOSES) & (ys - ys[:, None] >= least[1])
        wide = ((level[1] > ENCLOSES) & (xs - xs[:, None] >= least[0])).transpose(1, 2, 0)
        x0, x1, y0, y1 = np.nonzero(tall[:, None] & tall[None] & wide[..., None] & wide[:, :, None])
        sides = [upright[0, x0, y0, y1], upright[0, x1, y0, y1], level[0, y0, x0, x1], level[0, y1, x0, x1]]
        return np.column_stack([xs[x0], ys[y0], xs[x1], ys[y1]]).reshape(-1, 2, 2), np.column_stack(sides)

    def crossing(self, cells: Array, axis: int) -> Array:
        """For rectangles, the strength of each line that runs right across them, (n, lines); 0 for the others."""
        strength, covered = self.along(axis, cells[:, 0, 1 - axis], cells[:, 1, 1 - axis]).transpose(0, 2, 1)
        inside = (self.lines[axis] > cells[:, :1, axis] + SPREAD) & (self.lines[axis] < cells[:, 1:, axis] - SPREAD)
        return strength * (inside & (covered > CROSSES))


def is_large_enough(rectangle: Array) -> bool:
    return bool((size(rectangle)[:2] >= SMALLEST_FRONT).all())
