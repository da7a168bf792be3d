"""Straight lines in a picture where one front could end and another begin, and the rectangles that they enclose."""

import numpy as np
from scipy import ndimage

from ..geometry.transforms import Array
from .pictures import OFF_GRID, Picture

# How surely each of these parts two pixels, from 0 to 1.
LOOSE, CREASE, SILHOUETTE, MESH_EDGE = 1.0, 0.8, 0.6, 0.3
FAINT = 0.25  # anything less is no line
SMALLEST_FRONT = np.array([0.1, 0.035])  # metres across and up
STEP = 0.0015  # metres: the least step that is meant as one
STILE = 0.13  # metres: the widest stile or rail of a framed front
PROBES = 5  # rays between two pixels, which find a gap of about a millimetre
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


def _gaps(picture: Picture, axis: int, parted: Array) -> Array:
    """For each pixel, whether there is a step or a gap before it. Most gaps are narrower than a pixel."""
    depth, before = picture.depth, np.roll(picture.depth, 1, axis)
    gaps = np.abs(depth - before) > STEP
    if not picture.subject.is_scan:
        cells = np.argwhere(parted & ~gaps & picture.seen)
        between = cells[:, None] + OFF_GRID - np.eye(2)[axis] * (np.arange(PROBES)[:, None] + 0.5) / PROBES
        lowest = picture.look(*np.moveaxis(picture.metres(between), -1, 0))[0].min(axis=1)
        gaps[tuple(cells.T)] = lowest < np.minimum(depth, before)[tuple(cells.T)] - STEP / 3
    return gaps


class Seams:
    """`lines[0]` are the x of the upright lines, in cells, and `lines[1]` the y of the level ones."""

    def __init__(self, picture: Picture) -> None:
        self.picture, self.lines, self._sums = picture, [], []
        self.parted = np.zeros(picture.depth.shape, bool)
        for axis in range(2):
            strength = _strength(picture, axis)
            parted = np.moveaxis(strength, 0, axis) > MESH_EDGE
            gaps = np.moveaxis(_gaps(picture, axis, parted), axis, 0)
            self.parted |= parted
            shortest = max(3, int(SMALLEST_FRONT[1] / picture.pitch))
            straight = ndimage.minimum_filter1d(strength, shortest, axis=1)
            lengths = (straight * (straight > FAINT)).sum(axis=1)
            lines: list[int] = []
            for line in np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]:
                if len(lines) < MOST_LINES and all(abs(line - other) > SPREAD for other in lines):
                    lines.append(line)
            self.lines.append(np.sort(np.array(lines, int)))
            spread, gaps = (ndimage.maximum_filter1d(one, 2 * SPREAD + 1, axis=0) for one in (strength, gaps))
            signs = np.stack([spread, spread > FAINT, gaps, spread == LOOSE], dtype=np.float32)
            self._sums.append(np.pad(signs.cumsum(axis=2), ((0, 0), (0, 1), (1, 0))))

    def at(self, axis: int, line: Array, start: Array, stop: Array) -> Array:
        """Of lines between two cells: the mean strength, and the shares that are there, a gap and between pieces."""
        return (self._sums[axis][:, line, stop] - self._sums[axis][:, line, start]) / np.maximum(stop - start, 1)

    def along(self, axis: int, start: Array, stop: Array) -> Array:
        """As `at`, for each of the picture's lines: (4, lines, ...)."""
        return self.at(axis, self.lines[axis].reshape(-1, *[1] * start.ndim), start, stop)

    def sides(self, cells: Array) -> Array:
        """As `at`, for the left, right, bottom and top of rectangles: (4, n, 4)."""
        return np.dstack(
            [self.at(axis, cells[..., axis], cells[:, :1, 1 - axis], cells[:, 1:, 1 - axis]) for axis in range(2)]
        )

    def rectangles(self) -> Array:
        """The cells of all that lines enclose, (n, 2, 2)."""
        xs, ys = self.lines
        upright, level = self.along(0, ys[:, None], ys[None]), self.along(1, xs[:, None], xs[None])
        least = SMALLEST_FRONT / self.picture.pitch
        tall = (upright[1] > ENCLOSES) & (ys - ys[:, None] >= least[1])
        wide = ((level[1] > ENCLOSES) & (xs - xs[:, None] >= least[0])).transpose(1, 2, 0)
        x0, x1, y0, y1 = np.nonzero(tall[:, None] & tall[None] & wide[..., None] & wide[:, :, None])
        return np.column_stack([xs[x0], ys[y0], xs[x1], ys[y1]]).reshape(-1, 2, 2)

    def crossing(self, cells: Array, axis: int) -> Array:
        """As `at`, for each line that runs right across each rectangle, (4, n, lines); 0 for the other lines."""
        signs = self.along(axis, cells[:, 0, 1 - axis], cells[:, 1, 1 - axis]).transpose(0, 2, 1)
        inside = (self.lines[axis] > cells[:, :1, axis] + SPREAD) & (self.lines[axis] < cells[:, 1:, axis] - SPREAD)
        return signs * (inside & (signs[1] > CROSSES))

    def framing(self, cells: Array, axis: int, strength: Array) -> Array:
        """Which lines across each rectangle are a frame's joints, which come in pairs near the edges, (n, lines)."""
        low, high = self.lines[axis] - cells[:, :1, axis], cells[:, 1:, axis] - self.lines[axis]
        framing = (strength > 0) & (np.minimum(low, high) < np.minimum(STILE / self.picture.pitch, (low + high) / 3))
        rows, _ = np.nonzero(framing)
        framing[framing.copy()] = ((np.abs(low[framing][:, None] - high[rows]) <= SPREAD) & (strength[rows] > 0)).any(
            axis=1
        )
        return framing


def is_large_enough(rectangles: Array) -> Array:
    return (rectangles[..., 1, :2] - rectangles[..., 0, :2] >= SMALLEST_FRONT).all(axis=-1)
