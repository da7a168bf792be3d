"""How large each kind of object is, and what a stated size or a word such as "low" makes of that."""

import numpy as np

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.limits import LARGEST, SMALLEST
from .vocabulary import LABELS, Label

SIDES = ("width", "height", "depth")
# The least, the usual and the greatest sides of the real thing, in metres.
RANGES = {
    "dresser": ((0.3, 0.4, 0.22), (1.05, 0.93, 0.47), (2.6, 1.9, 1.0)),
    "sideboard": ((0.6, 0.4, 0.24), (1.5, 0.82, 0.45), (3.2, 1.4, 1.2)),
    "wardrobe": ((0.28, 1.1, 0.3), (1.2, 1.96, 0.57), (3.6, 2.8, 0.85)),
    "nightstand": ((0.24, 0.2, 0.2), (0.47, 0.55, 0.4), (0.9, 0.95, 0.7)),
    "cabinet": ((0.22, 0.28, 0.13), (0.77, 0.98, 0.44), (2.6, 2.5, 0.9)),
    "tv stand": ((0.6, 0.25, 0.24), (1.45, 0.51, 0.42), (3.2, 0.95, 0.65)),
    "file": ((0.28, 0.4, 0.33), (0.46, 0.92, 0.56), (1.5, 1.9, 1.0)),
    "bookcase": ((0.28, 0.5, 0.17), (0.85, 1.6, 0.35), (3.0, 2.7, 0.6)),
    "table": ((0.35, 0.42, 0.25), (1.1, 0.75, 0.6), (3.2, 1.15, 1.4)),
    "coffee table": ((0.45, 0.26, 0.35), (1.02, 0.44, 0.58), (1.8, 0.62, 1.3)),
    "desk": ((0.65, 0.52, 0.38), (1.35, 0.75, 0.64), (2.6, 1.15, 1.1)),
    "microwave": ((0.35, 0.2, 0.26), (0.52, 0.31, 0.38), (0.85, 0.52, 0.6)),
    "oven": ((0.4, 0.4, 0.36), (0.65, 0.88, 0.6), (1.5, 1.5, 0.85)),
    "dishwasher": ((0.4, 0.45, 0.42), (0.58, 0.85, 0.6), (0.9, 1.2, 0.8)),
    "fridge": ((0.38, 0.45, 0.38), (0.62, 1.75, 0.64), (1.5, 2.3, 0.95)),
    "safe": ((0.3, 0.28, 0.28), (0.48, 0.58, 0.45), (1.2, 2.0, 0.9)),
    "box": ((0.15, 0.08, 0.12), (0.28, 0.15, 0.2), (1.0, 0.7, 0.8)),
    "chest": ((0.45, 0.25, 0.25), (0.88, 0.5, 0.48), (1.8, 0.95, 0.9)),
    "laptop": ((0.28, 0.016, 0.19), (0.34, 0.021, 0.235), (0.41, 0.028, 0.28)),
    "bottle": ((0.06, 0.11, 0.06), (0.075, 0.23, 0.075), (0.1, 0.33, 0.1)),
    "usb stick": ((0.05, 0.008, 0.017), (0.063, 0.009, 0.019), (0.075, 0.011, 0.022)),
}
INSIDE_RANGE = 1.1  # a word such as "tiny" stops this far short of the least or the greatest size
UNUSUAL = 1.7  # an object that is out of its range, and this much larger or smaller than usual, is a scale model


def leaned(label: Label, leanings: Array) -> Array:
    """The sides that words such as "wide" ask for, from their factors on the usual ones; 0 where a factor is 1."""
    least, usual, most = np.array(RANGES[label.name])
    return np.where(leanings == 1, 0, np.clip(usual * leanings, least * INSIDE_RANGE, most / INSIDE_RANGE))


def proportioned(label: Label, sides: Array, proportion: float) -> Array:
    """With an open width or height set so that the one is `proportion` times the other. A table keeps its height."""
    (least, usual, _), (width, height, depth) = RANGES[label.name], sides
    if not width and not height:
        height = usual[1] if label.category == "table" else np.sqrt(usual[0] * usual[1] / proportion)
        height = max(height, least[0] / proportion, least[1])
    return np.array([width or height * proportion, height or width / proportion, depth])


def scaled(label: Label, wanted: Array) -> tuple[Array, float]:
    """The sides that are asked for, at the size that the object is made at, and the scale that gives them."""
    given = wanted > 0
    if not given.any():
        return wanted, 1 / label.enlarged
    if wanted.max() > LARGEST or wanted[given].min() < SMALLEST / 10:
        raise PartError(f"Each side of the size must be from {SMALLEST / 10:g} to {LARGEST:g} m. Check the units.")
    if label.category == "bottle":
        if given[::2].all() and not np.isclose(wanted[0], wanted[2], rtol=0.01):
            raise PartError("A bottle is round. Give it the same width and depth, or only one of them.")
        wanted = np.array([wanted[::2].max(), wanted[1], wanted[::2].max()])
    kin = np.array([RANGES[other.name] for other in LABELS if other.category == label.category])[..., given]
    (least, usual, _), most = np.array(RANGES[label.name])[:, given], kin[:, 2].max(axis=0)
    ratio = float(np.exp(np.log(wanted[given] / usual).mean()))
    is_model = ((wanted[given] < least) | (wanted[given] > most)).any() and not 1 / UNUSUAL < ratio < UNUSUAL
    scale = (ratio if is_model or label.enlarged != 1 else 1.0) / label.enlarged
    return wanted / scale, scale
