"""The outlines in a picture that could be one front's: what seams enclose, loose pieces, discs, and what grips part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..geometry.boxes import OUTWARD, size
from ..geometry.transforms import Array
from .grips import Grip, grips_on
from .layout import divided, pulls
from .pictures import Picture, cells_of, window
from .seams import MESH_EDGE, SPREAD, Seams, is_large_enough

# Metres.
RELIEF = 0.035  # a front's panels, mouldings and bow stay this near its middle level
NICHE = 0.07  # what lies this far behind its surroundings is the back of an open compartment
PORTHOLE = (0.2, 0.65)  # across a round door

FLAT = 0.65  # of a front, within its relief
UPRIGHT, SLOPE = 0.4, np.tan(np.radians(17))  # this much of it slopes less than this, as no cushion does
SLENDEREST = (20, 9)  # width over height, and height over width
DISC = (0.72, 0.84)  # of its square, which a disc fills to 0.785
MOST_OUTLINES, MOST_SORTED = 150, 3000  # of one side: those that are ranked, and those that are looked at for it
MOST_DIVIDED = 12
SEAM_ACROSS, FRAME_JOINT = 1.1, 0.25  # what each takes from the 1.5 that four firm sides give
SAMPLES = (np.arange(12) + 0.5) / 12  # where an outline is looked at, each way
SEAMED, PIECE, ROUND, DIVIDED = range(4)  # where an outline came from


@dataclass(frozen=True, eq=False)
class Outlines:
    """Rectangles of a picture. `bare` masks the pixels that show no grip."""

    picture: Picture
    bare: Array
    cells: Array  # (n, 2, 2)
    sources: Array

    def __getitem__(self, chosen: Array | slice) -> "Outlines":
        return Outlines(self.picture, self.bare, self.cells[chosen], self.sources[chosen])

    def plus(self, cells: Array, sources: Array | int) -> "Outlines":
        cells, sources = cells.reshape(-1, 2, 2).astype(int), np.full(cells.size // 4, sources, int)
        return Outlines(self.picture, self.bare, np.vstack([self.cells, cells]), np.append(self.sources, sources))

    @cached_property
    def rectangles(self) -> Array:
        return self.picture.metres(self.cells)

    @cached_property
    def _places(self) -> Array:
        """The x and the y of the samples, (n, 2, samples). A disc's are of the square within it."""
        spans = (self.cells[:, 1] - self.cells[:, 0])[..., None]
        margins = np.where(self.sources[:, None, None] == ROUND, spans / 7, np.minimum(SPREAD, spans // 3))
        return (self.cells[:, 0, :, None] + margins + SAMPLES * (spans - 2 * margins)).astype(int)

    def within(self, image: Array) -> Array:
        """An image's samples in each, (n, samples)."""
        return image[self._places[:, 0, :, None], self._places[:, 1, None]].reshape(len(self.cells), len(SAMPLES) ** 2)

    def around(self, image: Array, outward: int) -> Array:
        """Its samples along the left, right, bottom and top, (n, 4, samples): outermost at 0, and outside from 1."""
        edges = self.cells + OUTWARD.astype(int) * outward - [[0], [1]]
        x, y = np.moveaxis(edges.clip(0, np.array(image.shape) - 1), -1, 0)[..., None]
        return np.hstack([image[x, self._places[:, None, 1]], image[self._places[:, None, 0], y]])

    @cached_property
    def _counted(self) -> Array:
        """The samples that show no grip. A small round door looks like a dial, so all of its count."""
        return self.within(self.bare) | (self.sources == ROUND)[:, None]

    def share(self, samples: Array) -> Array:
        """How many of the samples that show no grip are true."""
        return (samples & self._counted).sum(axis=1) / np.maximum(self._counted.sum(axis=1), 1)

    @cached_property
    def levels(self) -> Array:
        """The z of most of each."""
        bare = self._counted
        ordered = np.sort(np.where(bare, self.within(self.picture.depth), np.inf), axis=1)
        return ordered[np.arange(len(bare)), bare.sum(axis=1) // 2].clip(max=self.picture.bounds[1, 2])

    @cached_property
    def relief(self) -> Array:
        return self.within(self.picture.depth) - self.levels[:, None]

    @cached_property
    def upright(self) -> Array:
        return self.share(self.within(np.hypot(*np.gradient(self.picture.depth, self.picture.pitch)) < SLOPE))

    def flat(self) -> "Outlines":
        """Those that are flat enough for a front, and are not the back of a compartment."""
        is_round, levels = self.sources == ROUND, self.levels[:, None]
        inside, outside = (np.median(self.around(self.picture.depth, by), axis=2) for by in (-SPREAD, SPREAD + 1))
        sunk = ((outside > levels + NICHE).sum(axis=1) > 2) | (np.abs(inside - levels) > 2 * NICHE).any(axis=1)
        flat = self.share(np.abs(self.relief) < RELIEF * (1 + 2 * is_round[:, None])) > FLAT
        return self[flat & (self.levels >= self.picture.bounds[0, 2]) & (is_round | ~sunk & (self.upright > UPRIGHT))]


def _shapes(labels: Array, picture: Picture) -> list[tuple[Array, bool]]:
    """The cells of each numbered region that is large enough for a front, and whether it is a disc."""
    found = []
    for number, index in enumerate(ndimage.find_objects(labels), 1):
        if index and is_large_enough((cells := cells_of(index)) * picture.pitch):
            across, up = size(cells) * picture.pitch
            could_be = PORTHOLE[0] < across < PORTHOLE[1] and abs(across - up) < across / 10
            filled = ndimage.binary_fill_holes(labels[index] == number).mean() if could_be else 0
            found.append((cells, DISC[0] < filled < DISC[1]))
    return found


def _by_lines(seams: Seams) -> Array:
    """The cells of what the seams enclose. First come those with firm sides and no seam right across."""
    cells = seams.rectangles()
    wide, high = (cells[:, 1] - cells[:, 0]).T
    cells = cells[(wide < SLENDEREST[0] * high) & (high < SLENDEREST[1] * wide)]
    sides = seams.sides(cells)[0]
    scores = sides.mean(axis=1) + sides.min(axis=1, initial=1) / 2
    kept = np.argsort(-scores, kind="stable")[:MOST_SORTED]
    cells, scores = cells[kept], scores[kept]
    for axis in range(2):
        strength, _, gap, _ = seams.crossing(cells, axis)
        strength *= (strength > MESH_EDGE + 0.1) * (1 + gap) / 2
        costs = np.where(seams.framing(cells, axis, strength), FRAME_JOINT, SEAM_ACROSS)
        scores -= (strength * costs).max(axis=1, initial=0)
    return cells[np.argsort(-scores, kind="stable")]


def _distinct(outlines: Outlines) -> Outlines:
    """Without those that are within a pixel of an earlier one of their shape."""
    cells, is_round = outlines.cells.reshape(-1, 4), outlines.sources == ROUND
    same = (np.abs(cells[:, None] - cells).max(axis=2) <= 1) & (is_round[:, None] == is_round)
    return outlines[~np.tril(same, -1).any(axis=1)]


def find_outlines(picture: Picture, seams: Seams, grips: list[Grip]) -> Outlines:
    bare = np.ones(picture.depth.shape, bool)
    for grip in grips:
        bare[window(picture.cells(grip.box))] = False
    shapes = [] if picture.subject.is_scan else _shapes(picture.piece + 1, picture)
    for mask in (~seams.parted, seams.parted):
        shapes += [shape for shape in _shapes(ndimage.label(mask & picture.seen)[0], picture) if shape[1]]
    shapes = sorted(shapes, key=lambda shape: -size(shape[0]).prod())[: MOST_OUTLINES // 2]
    found = Outlines(picture, bare, np.zeros((0, 2, 2), int), np.zeros(0, int))
    found = found.plus(np.array([cells for cells, _ in shapes]), np.array([ROUND if d else PIECE for _, d in shapes]))
    found = _distinct(found.plus(_by_lines(seams)[: 4 * MOST_OUTLINES], SEAMED).flat()[:MOST_OUTLINES])
    # Fronts that lie flush, or were scanned, may show no seam between them: then only their grips tell them apart.
    halves: list[list[Array]] = []
    for rectangle, level in zip(found.rectangles, found.levels, strict=True):
        if len(halves) < MOST_DIVIDED and (held := pulls(rectangle, grips_on(rectangle, level, grips), picture.pitch)):
            halves += [fronts] if len(fronts := divided(rectangle, held, seams)) > 1 else []
    return _distinct(found.plus(np.array([picture.cells(one) for fronts in halves for one in fronts]), DIVIDED))
