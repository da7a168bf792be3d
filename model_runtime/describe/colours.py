"""The finishes that a picture shows on an object's body and on its fronts."""

import colorsys

import numpy as np

from ..geometry.transforms import Array

SURE = 0.8  # of a patch must be the thing whose colour is taken from it
LIT = 0.5, 0.85  # the shares of its pixels, from the darkest, that lie between shadow and glare
WOOD_HUES, WOOD_SATURATIONS = (0.03, 0.115), (0.22, 0.85)
SAME_TINT, SAME_SHADE = 0.045, 0.5  # a side in the shade keeps the front's tint, at down to half of its brightness


def _colour(pixels: Array, patches: Array) -> Array | None:
    scale = len(pixels) // len(patches)
    chosen = pixels[patches.repeat(scale, 0).repeat(scale, 1)]
    if not len(chosen):
        return None
    low, high = (round(share * len(chosen)) for share in LIT)
    return np.median(chosen[chosen.sum(axis=1).argsort()[low:high]], axis=0) + 1e-3


def _finish(colour: Array) -> str:
    hue, saturation, _ = colorsys.rgb_to_hsv(*colour)
    is_wood = WOOD_HUES[0] < hue < WOOD_HUES[1] and WOOD_SATURATIONS[0] < saturation < WOOD_SATURATIONS[1]
    return "#" + bytes(colour.astype(np.uint8)).hex() + " wood" * bool(is_wood)


def finishes_in(pixels: Array, fronts: Array, whole: Array) -> dict[str, str]:
    """From a square picture, and how much of each of its patches the fronts and the whole object cover."""
    front, body = _colour(pixels, fronts > SURE), _colour(pixels, whole - fronts > SURE)
    if front is None or body is None:
        return next(({"body": _finish(colour)} for colour in (front, body) if colour is not None), {})
    is_alike = np.abs(front / front.sum() - body / body.sum()).max() < SAME_TINT
    if is_alike and SAME_SHADE < body.sum() / front.sum() < 1 / SAME_SHADE:
        return {"body": _finish(front)}
    return {"body": _finish(body), "drawer": _finish(front), "door": _finish(front)}
