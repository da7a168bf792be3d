"""Ranks the outlines in a picture by how much each looks like one whole front."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..geometry.boxes import OUTWARD, size
from ..geometry.transforms import Array
from .grips import Grip, grips_on
from .layout import fronts_among, pulls
from .pictures import Picture, borders, cells_of, window
from .seams import CREASE, LOOSE, MESH_EDGE, SPREAD, Seams, is_large_enough

# Metres.
RELIEF = 0.035  # a front's panels, mouldings and bow stay this near its middle level
NICHE = 0.07  # what lies this far behind its surroundings is the back of an open compartment
STEP = 0.0015  # the least step that is meant as one
STILE = 0.13  # the widest stile or rail of a framed front
PORTHOLE = (0.22, 0.65)  # across a round door
SLACK = 0.002  # by which a piece may stand over an outline, besides the error of the pixels

FLAT = 0.72  # of a front, within its relief
UPRIGHT, SQUARE = 0.5, np.cos(np.radians(17))  # this much of it looks this squarely at the viewer, as no cushion does
SLENDEREST = (16, 9)  # width over height, and height over width
DISC = (0.72, 0.84)  # of its square, which a disc fills to 0.785
MOST_TRIED = 160  # outlines of one side, the best by their lines alone
SAMPLES = 24  # pixels each way that an outline is judged by

# What each sign adds to a score. An outline of firm seams with one grip scores about 3, and a loose one 4.5.
OWN_PIECES, ONE_GRIP, WEAK_GRIP, MANY_GRIPS, ROUND_DOOR = 1.5, 1.5, 0.8, 0.9, 1.6
SEAM_ACROSS, FRAME_JOINT, SUNK, CARCASS_AROUND, CONTROLS, LARGER = -1.1, -0.25, -0.6, -1.0, -0.8, 0.08


@dataclass(frozen=True, eq=False)
class Plate:
    rectangle: Array
    level: float  # the z of most of it
    grips: tuple[Grip, ...] = ()
    score: float = 0.0
    is_loose: bool = False  # it is made of pieces of its own
    is_round: bool = False


def contained(picture: Picture, rectangle: Array) -> Array:
    """For each piece, whether it lies within a rectangle and is not of the carcass."""
    reach, boxes = rectangle + OUTWARD * ((SPREAD + 1) * picture.pitch + SLACK), picture.piece_boxes[..., :2]
    return ((boxes[:, 0] >= reach[0]) & (boxes[:, 1] <= reach[1])).all(axis=1) & ~picture.is_carcass


def _across(seams: Seams, cells: Array) -> Array:
    """What the seams across each rectangle cost it. Those of a frame's stiles come in pairs, near the edges."""
    cost = np.zeros(len(cells))
    for axis in range(2):
        strength, lines = seams.crossing(cells, axis), seams.lines[axis]
        strength[strength < MESH_EDGE + 0.1] = 0
        low, high = lines - cells[:, :1, axis], cells[:, 1:, axis] - lines
        mirrored = (np.abs(low[:, :, None] - high[:, None]) <= SPREAD) & (strength[:, None] > 0)
        stile = np.minimum(STILE / seams.picture.pitch, (low + high) / 3)
        framing = mirrored.any(axis=2) & (np.minimum(low, high) < stile)
        cost += (strength * np.where(framing, FRAME_JOINT, SEAM_ACROSS)).min(axis=1, initial=0)
    return cost


def _shapes(labels: Array, picture: Picture) -> list[tuple[Array, bool]]:
    """The cells of each numbered region that is large enough for a front, and whether it is a disc."""
    found = []
    for number, index in enumerate(ndimage.find_objects(labels), 1):
        if index and is_large_enough((cells := cells_of(index)) * picture.pitch):
            across, up = size(cells) * picture.pitch
            could_be = PORTHOLE[0] < across < PORTHOLE[1] and abs(across - up) < across / 10
            found.append(
                (cells, could_be and DISC[0] < ndimage.binary_fill_holes(labels[index] == number).mean() < DISC[1])
            )
    return found


def _outlines(picture: Picture, seams: Seams) -> list[tuple[Array, float, bool]]:
    """The cells of the likeliest, each with its score for its lines and whether it is round."""
    cells, sides = seams.rectangles()
    scores, discs = sides.mean(axis=1) + sides.min(axis=1, initial=1) / 2, [False] * len(cells)
    shapes = [(*shape, LOOSE) for shape in _shapes(picture.piece + 1, picture) if not picture.subject.is_scan]
    for mask in (~seams.parted, seams.parted):
        shapes += [(*shape, CREASE) for shape in _shapes(ndimage.label(mask & picture.seen)[0], picture) if shape[1]]
    if shapes:
        cells = np.concatenate([cells, [shape[0] for shape in shapes]])
        scores = np.append(scores, [1.5 * shape[2] for shape in shapes])
        discs += [shape[1] for shape in shapes]
    wide, high = (cells[:, 1] - cells[:, 0]).T
    kept = np.flatnonzero((wide < SLENDEREST[0] * high) & (high < SLENDEREST[1] * wide))
    kept = kept[np.argsort(-scores[kept], kind="stable")[: 20 * MOST_TRIED]]
    scores[kept] += _across(seams, cells[kept])
    return [(cells[one], scores[one], discs[one]) for one in kept[np.argsort(-scores[kept], kind="stable")]]


def _plate(
    picture: Picture, cells: Array, score: float, is_round: bool, grips: list[Grip], bare: Array
) -> Plate | None:
    """An outline with its whole score, or None if it is not flat enough to be a front. `bare` masks out the grips."""
    inner = cells - OUTWARD.astype(int) * (size(cells) // 7 if is_round else 1)
    samples = tuple(slice(low, high, max(1, (high - low) // SAMPLES)) for low, high in inner.T)
    depths = picture.depth[samples][bare[samples]]
    if not len(depths) or (picture.square[samples][bare[samples]] > SQUARE).mean() < UPRIGHT * (not is_round):
        return None
    level, rectangle = float(np.median(depths)), picture.metres(cells)
    if (np.abs(depths - level) < RELIEF * (1 + 2 * is_round)).mean() < FLAT or level < picture.bounds[0, 2]:
        return None
    inside, outside = (
        np.array([np.sort(s)[len(s) // 2] for s in borders(picture.depth, cells, by)]) for by in (-SPREAD, SPREAD + 1)
    )
    if not is_round and ((outside > level + NICHE).sum() > 2 or (np.abs(inside - level) > NICHE).any()):
        return None
    own = np.append(contained(picture, rectangle), False)
    edges = [picture.piece[samples]] if is_round else borders(picture.piece, cells, -SPREAD)
    owned = min(own[edge].mean() for edge in edges)
    score += OWN_PIECES * owned + SUNK * (outside > inside + STEP).all() + LARGER * np.log(size(rectangle).prod())
    if owned < 1 / 2 < own[picture.piece[samples]].mean():
        score += CARCASS_AROUND
    standing = grips_on(rectangle, level, grips)
    if held := pulls(rectangle, standing, picture.pitch):
        several = fronts_among(rectangle, held, picture.pitch) > 1
        score += MANY_GRIPS if several else ONE_GRIP if held[0].firm else WEAK_GRIP
    score += ROUND_DOOR * is_round + CONTROLS * any(grip.is_control and grip.firm for grip in standing)
    return Plate(rectangle, level, tuple(standing), score, owned > FLAT, is_round)


def ranked_plates(picture: Picture, seams: Seams, grips: list[Grip]) -> list[Plate]:
    """The best first. They overlap."""
    bare = np.ones(picture.depth.shape, bool)
    for grip in grips:
        bare[window(picture.cells(grip.box))] = False
    plates: list[Plate] = []
    for outline in _outlines(picture, seams)[: 4 * MOST_TRIED]:
        if len(plates) < MOST_TRIED and (plate := _plate(picture, *outline, grips, bare)):
            plates.append(plate)
    return sorted(plates, key=lambda plate: -plate.score)
