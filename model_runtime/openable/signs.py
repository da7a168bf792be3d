"""What is measured of each outline for the ranker. Left and right are treated alike, so a mirror changes nothing."""

import numpy as np

from ..geometry.boxes import size
from ..geometry.transforms import Array
from .grips import ALIKE, LONG, SLIM, Grip
from .outlines import RELIEF, Outlines
from .pictures import INTO, Picture
from .seams import MESH_EDGE, SPREAD, STEP, Seams

# Metres.
SLACK = 0.002  # by which a piece may stand over an outline, besides the error of the pixels
LEAST_ROOM = 0.09  # behind a front: less is a picture, a screen or a room's door
BESIDE = 0.03  # how far out the surroundings are looked at, beyond a gap or a bevel
ADJOINS = 0.05  # the widest rail or gap between neighbours
TWIN = 0.06  # the share by which two fronts of one size may seem to differ
AROUND = np.array([[-1.0, 0, 0], [1, 0, 0], [0, -1, 0], [0, 1, 0], [0, 0, -1]])


def _squashed(metres: Array | float, unit: float = 0.003) -> Array:
    """Tells millimetres apart near 0, and stays within a few units however far it goes."""
    return np.arcsinh(np.clip(metres, -1, 3) / unit) / 3


def _unsided(sides: Array) -> list[Array]:
    """From left, right, bottom and top, (n, 4), to the lesser and the greater side, the bottom and the top."""
    return [*np.sort(sides[:, :2], axis=1).T, *sides[:, 2:].T]


def contained(picture: Picture, rectangles: Array) -> Array:
    """For each of (n, 2, 2) rectangles and each piece, whether that lies within it and is not of the carcass."""
    reach, boxes = (SPREAD + 1) * picture.pitch + SLACK, picture.piece_boxes[..., :2]
    within = (boxes[:, 0] >= rectangles[:, :1] - reach) & (boxes[:, 1] <= rectangles[:, 1:] + reach)
    return within.all(axis=2) & ~picture.is_carcass


def walls_behind(outlines: Outlines) -> Array:
    """How well the space behind each is closed on the left, right, bottom, top and back, from 0 to 1: (n, 5)."""
    low, high = outlines.rectangles.transpose(1, 0, 2)[:, :, None]
    places = low + (high - low) * np.array([[0.23, 0.21], [0.51, 0.52], [0.79, 0.77], [0.31, 0.73], [0.71, 0.33]])
    origins = np.dstack([places, np.broadcast_to(outlines.levels[:, None] - LEAST_ROOM, places.shape[:2])])
    found = [outlines.picture.cast(origins.reshape(-1, 3), way)[1].reshape(places.shape[:2]) >= 0 for way in AROUND]
    return np.mean(found, axis=2).T


def _place(outlines: Outlines, walls: Array) -> list[Array]:
    """Its size, where it is on its side, and how much furniture is behind it."""
    picture, (low, high) = outlines.picture, outlines.rectangles.transpose(1, 0, 2)
    whole, ones = picture.bounds, np.ones(len(low))
    margins = np.dstack([low - whole[0, :2], whole[1, :2] - high]).reshape(-1, 4)
    rear = np.column_stack([(low + high) / 2 + STEP, ones * whole[0, 2] - 1])
    thickness = outlines.levels - rear[:, 2] - picture.cast(rear, -INTO)[0].clip(max=1 + size(whole)[2])
    return [
        *np.log((high - low).T / 0.4),
        *((high - low) / size(whole)[:2]).T,
        *(np.log(length / 0.7) * ones for length in size(whole).clip(SLACK)),
        *_unsided(_squashed(margins, 0.02)),
        _squashed(whole[1, 2] - outlines.levels, 0.02),
        _squashed(thickness, 0.05),
        *_unsided(walls),
        walls[:, 4],
        picture.seen.mean() * ones,
        picture.subject.is_scan * ones,
        picture.facing[2] * ones,
        *np.eye(4)[outlines.sources].T,
    ]


def _surface(outlines: Outlines) -> list[Array]:
    """How flat it is, and how it stands to what is around it."""
    picture, levels = outlines.picture, outlines.levels[:, None]
    inside, outside, beyond = (
        np.median(outlines.around(picture.depth, by), axis=2)
        for by in (-SPREAD, SPREAD + 1, SPREAD + 2 + int(BESIDE / picture.pitch))
    )
    return [
        *(outlines.share(np.abs(outlines.relief) < within) for within in (STEP, 5 * STEP, RELIEF)),
        outlines.upright,
        _squashed(np.median(inside - levels, axis=1)),
        _squashed(np.ptp(inside, axis=1)),
        *_unsided(_squashed(outside - inside)),
        *_unsided(_squashed(beyond - inside)),
    ]


def _lines(outlines: Outlines, seams: Seams) -> list[Array]:
    """The seams along its sides, and those right across it."""
    signs = [sign for sides in seams.sides(outlines.cells) for sign in _unsided(sides)]
    for axis in range(2):
        across = seams.crossing(outlines.cells, axis)[[0, 2, 3]]
        framing = seams.framing(outlines.cells, axis, across[0] > MESH_EDGE)
        signs += [*(across * ~framing).max(axis=2, initial=0), *(across * framing).max(axis=2, initial=0)]
    return signs


def _pieces(outlines: Outlines) -> list[Array]:
    """How far it is made of pieces of its own, and what the piece that shows most is like."""
    picture, rows = outlines.picture, np.arange(len(outlines.cells))[:, None]
    own, pieces = np.pad(contained(picture, outlines.rectangles), ((0, 0), (0, 1))), outlines.within(picture.piece)
    inner, outer = (outlines.around(picture.piece, by) for by in (-SPREAD, SPREAD + 1))
    main = np.sort(pieces, axis=1)[:, pieces.shape[1] // 2]
    boxes = picture.piece_boxes[main]
    return [
        outlines.share(own[rows, pieces]),
        outlines.share(pieces == main[:, None]),
        *_unsided(own[rows[..., None], inner].mean(axis=2)),
        *_unsided((inner == outer).mean(axis=2)),
        _squashed(boxes[:, 1, 2] - boxes[:, 0, 2], 0.01),
        _squashed(np.abs(boxes[..., :2] - outlines.rectangles).max(axis=(1, 2)), 0.01),
        picture.is_carcass[main],
    ]


def _grips(outlines: Outlines, grips: list[Grip]) -> list[Array]:
    """What stands on it and beside it, and what its main grip is like."""
    boxes = np.array([*(grip.box for grip in grips), np.full((2, 3), -99.0)])  # the last stands in for none
    firm, control = np.array([*((grip.firm, grip.is_control) for grip in grips), (False, False)]).T
    sizes, middles, pitch = boxes[:, 1] - boxes[:, 0], boxes[..., :2].mean(axis=1), outlines.picture.pitch
    low, high = outlines.rectangles.transpose(1, 0, 2)[:, :, None]
    shares = (np.minimum(high, boxes[:, 1, :2]) - np.maximum(low, boxes[:, 0, :2])).clip(0) / sizes[:, :2].clip(pitch)
    level = np.abs(boxes[:, 0, 2] - outlines.levels[:, None]) < SLIM
    on, pull = (shares.prod(axis=2) > 1 / 3) & level, firm & ~control
    main = np.where(on.any(axis=1), (on * (sizes[:, :2].max(axis=1) + 2 * pull + ~control)).argmax(axis=1), -1)
    length, width, height = sizes[main, :2].max(axis=1), sizes[main, :2].min(axis=1), sizes[main, 2]
    larger = np.maximum(sizes[main, None, :2], sizes[:, :2])
    alike = (np.abs(sizes[main, None, :2] - sizes[:, :2]) <= ALIKE * larger + 1.5 * pitch).all(axis=2) & (firm | on)
    alike &= (main >= 0)[:, None]
    twins, places = (alike & on)[..., None], (2 * middles - low - high) / (high - low)
    place = (places * twins).sum(axis=1) / twins.sum(axis=1).clip(1)
    spread = (np.abs(places - place[:, None]) * twins).max(axis=1)
    knob = firm & (sizes[:, :2].max(axis=1) < LONG * sizes[:, :2].min(axis=1))
    above, beside = (shares[..., 0] > 0) & (places[..., 1] > 1), (shares[..., 1] > 0) & (np.abs(places[..., 0]) > 1)
    kinds = pull, control, ~firm & ~control & (sizes[:, 0] > 0), knob
    counted = [kind & where for kind in kinds for where in (on, ~on)]
    counted += [kind & where for kind in (pull, control, knob) for where in (above, beside)]
    counted += [alike & on, alike & ~on, firm & level & (np.abs(shares.prod(axis=2) - 0.45) < 0.35)]
    return [
        *(np.log1p(mask.sum(axis=1)) for mask in counted),
        *(_squashed(metres, 0.02) for metres in (length, width, height)),
        *(sizes[main, :2] / (high - low)[:, 0]).clip(max=1.5).T,
        *(sizes[main, axis] > LONG * sizes[main, 1 - axis] for axis in range(2)),
        np.abs(place[:, 0]),
        place[:, 1],
        *spread.T,
        _squashed((1 - np.abs(place)) * (high - low)[:, 0] / 2, 0.02).min(axis=1) * (main >= 0),
        length / sizes[pull, :2].max(initial=SLIM).clip(length),
    ]


def signs_of(outlines: Outlines, seams: Seams, grips: list[Grip], walls: Array) -> Array:
    """(n, signs), each of them a few units at most. `walls` is from `walls_behind`."""
    groups = _place(outlines, walls), _surface(outlines), _lines(outlines, seams), _pieces(outlines)
    return np.column_stack([*(sign for group in groups for sign in group), *_grips(outlines, grips)]).astype(np.float32)


def relations_of(rectangles: Array) -> Array:
    """Whether each other one is around each, in it, nearly it, its twin, beside, above, below or apart: (8, n, n)."""
    low, high = rectangles.transpose(1, 0, 2)
    sizes, common = high - low, np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    inside = common.clip(0).prod(axis=2) / sizes.prod(axis=1)[:, None]
    other, apart = ~np.eye(len(low), dtype=bool), np.maximum(inside, inside.T) < 0.15
    around, within = (inside > 0.85) & other, (inside.T > 0.85) & other
    twin = (np.abs(sizes[:, None] - sizes) < TWIN * sizes).all(axis=2)
    adjoins = apart[..., None] & (common > -ADJOINS) & (common > 0.8 * np.minimum(sizes[:, None], sizes))[..., ::-1]
    higher = low[:, 1] > low[:, None, 1]
    nested = around & ~within, within & ~around, around & within
    return np.array(
        [*nested, twin & apart, adjoins[..., 0], adjoins[..., 1] & higher, adjoins[..., 1] & ~higher, apart]
    )
