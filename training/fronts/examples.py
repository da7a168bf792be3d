"""Sides of procedural furniture as Make Openable sees them, loose, welded or scanned, with each outline's truth."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from ...model_runtime.geometry.boxes import bounds, size
from ...model_runtime.geometry.transforms import Array, transform
from ...model_runtime.model.asset import Asset, Part
from ...model_runtime.model.mesh import joined
from ...model_runtime.model.placement import TO_SCENE
from ...model_runtime.openable.grips import find_grips
from ...model_runtime.openable.outlines import ROUND, find_outlines
from ...model_runtime.openable.pictures import Picture, Subject
from ...model_runtime.openable.seams import Seams
from ...model_runtime.openable.signs import signs_of, walls_behind
from ..furniture.designs import sketch_of
from ..furniture.draft import weighted
from ..furniture.generator import built
from .variants import varied

ODDS = {"microwave": 7, "oven": 8, "dishwasher": 4, "fridge": 6, "washer": 4, "safe": 7, "table": 10, "desk": 8}
ODDS |= {"nightstand": 7, "cabinet": 10, "dresser": 7, "sideboard": 6, "wardrobe": 5, "file": 2, "wall unit": 3}
ODDS |= {"tv stand": 2, "bookcase": 3, "coffee table": 2, "chest": 2, "box": 1}
SCAN_CELLS = (170, 340)  # along the longest side
OPENING = ("drawer", "door", "lid")


@dataclass(frozen=True)
class Example:
    signs: Array
    rectangles: Array
    overlaps: Array  # each outline's intersection over union with the front that it is most like
    motions: Array  # that front's, as a number in MOTIONS; -1 for a lid


def _furniture(rng: Generator) -> Asset:
    """Some have lost fronts, as those for Complete Part have, and some their grips."""
    asset = built(sketch_of(rng, bool(rng.random() < 0.6), weighted(rng, ODDS), True), tidy=rng.random() < 0.4)
    asset = varied(asset, rng)
    lost, is_bare = rng.choice([0, 0.4, 1], p=[0.88, 0.08, 0.04]), rng.random() < 0.1
    gone = {part.name for part in asset.parts if part.kind in OPENING and rng.random() < lost}
    gone |= {p.name for p in asset.parts[1:] if p.parent in gone or (is_bare and p.kind in ("handle", "knob"))}
    return Asset(tuple(part for part in asset.parts if part.name not in gone)).moved(TO_SCENE)


def _welded(subject: Subject, asset: Asset, rng: Generator) -> None:
    """Numbers the pieces as other modellers would have left them: fronts or the carcass in one, or all one skin."""
    counts = [len(part.faces) for part in asset.parts]
    owners = np.repeat(np.arange(len(counts)), counts)
    is_front = np.array([part.kind in OPENING for part in asset.parts])[owners]
    is_grip = np.array([part.kind in ("handle", "knob") for part in asset.parts])[owners]
    pieces = subject.patches + 1 if rng.random() < 0.08 else subject.pieces
    pieces = np.where(is_front & (rng.random() < 0.65), -1 - owners, pieces)
    if rng.random() < 0.5:
        is_carcass = np.array([part.kind == "carcass" for part in asset.parts])[owners]
        pieces = np.where(is_carcass | (~is_front & ~is_grip & (rng.random() < 0.6)), -1, pieces)
    if rng.random() < 0.14:
        pieces = np.where(is_grip & (rng.random() < 0.6), pieces, -1)
    subject.pieces = np.unique(pieces, return_inverse=True)[1]


def _scanned(picture: Picture, rng: Generator) -> None:
    """As voxels leave it: a little fatter, in sloping steps, and without the seams that are narrower than one."""
    cell = size(picture.bounds).max() / rng.uniform(*SCAN_CELLS)
    step, shift = cell / picture.pitch, rng.random(3)
    highest = ndimage.maximum_filter(picture.depth, round(step + rng.random() + 0.3))
    columns = ndimage.affine_transform(
        highest, [step] * 2, -shift[:2], tuple(int(n / step) + 2 for n in highest.shape), order=0, mode="nearest"
    )
    columns = (np.floor(columns / cell + shift[2]) + 1 - shift[2]) * cell
    stepped, sloped = (
        ndimage.affine_transform(columns, [1 / step] * 2, shift[:2] / step, highest.shape, order=order, mode="nearest")
        for order in range(2)
    )
    picture.seen = stepped > picture.bounds[0, 2] - cell
    picture.depth = np.where(picture.seen, sloped.clip(stepped - cell / 2, stepped + cell / 2), stepped)
    picture.piece = picture.seen - 1


def _motion(part: Part) -> int:
    if part.kind != "door":
        return 0 if part.kind == "drawer" else -1
    return 1 if abs(part.joint.axis[2]) > 0.5 else 2 + int(part.joint.origin[2] > bounds(part.vertices)[:, 2].mean())


def _example(picture: Picture, fronts: list[Part], stretch: Array, rng: Generator) -> Example | None:
    if picture.subject.is_scan:
        _scanned(picture, rng)
    grips, seams = find_grips(picture), Seams(picture)
    if rng.random() < 0.1:  # they stand for finger holes, which the generator does not draw
        grips = [replace(grip, firm=False, box=np.minimum(grip.box, [9, 9, grip.box[0, 2]])) for grip in grips]
    outlines = find_outlines(picture, seams, grips)
    if not len(outlines.cells):
        return None
    into = np.linalg.inv(picture.frame) @ stretch
    true = np.array([[[9, 9], [10, 10]], *(bounds(transform(into, part.vertices))[:, :2] for part in fronts)])
    ours = outlines.rectangles[:, None]
    common = (np.minimum(ours[:, :, 1], true[:, 1]) - np.maximum(ours[:, :, 0], true[:, 0])).clip(0).prod(axis=2)
    overlaps = common / (np.diff(ours, axis=2).prod(axis=(2, 3)) + np.diff(true, axis=1).prod(axis=(1, 2)) - common)
    is_round = np.array([False, *(part.style == "round" for part in fronts)])
    overlaps *= np.where((outlines.sources == ROUND)[:, None] == is_round, 1, np.pi / 4)
    signs = signs_of(outlines, seams, grips, walls_behind(outlines))
    motions = np.array([-1, *map(_motion, fronts)])[overlaps.argmax(axis=1)]
    return Example(signs, outlines.rectangles, overlaps.max(axis=1), motions)


def examples(seed: int) -> list[Example]:
    """One object's front and, mostly, one other side. The top counts only where nothing else opens."""
    rng = np.random.default_rng(seed)
    asset, stretch = _furniture(rng), np.diag([*np.exp(rng.normal(0, 0.07, 3)), 1])
    subject = Subject(joined(part.mesh for part in asset.parts).moved(stretch))
    if rng.random() < 0.42:
        subject.is_scan, subject.pieces = True, 0 * subject.pieces
    else:
        _welded(subject, asset, rng)
    fronts, lids = ([part for part in asset.parts if part.kind in kinds] for kinds in (OPENING[:2], OPENING[2:]))
    facings = subject.facings
    sides = [(facings[0], fronts)]
    sides += [(facings[rng.choice([1, 2, 2, 3])], [])] * (rng.random() < 0.55)
    sides += [(facings[-1], lids)] * (not fronts)
    found = (_example(Picture(subject, facing), parts, stretch, rng) for facing, parts in sides)
    return [example for example in found if example]
