"""Reads a picture, and frames it as the encoder wants it."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from ..errors import PartError
from ..geometry.transforms import Array
from .vocabulary import CAN_MAKE

SIDE = 224
MOST_PIXELS = 150_000_000
PLAIN = 10  # levels within which a background is of one colour
MARGIN, LOOSE_MARGIN = 1.1, 1.2  # about a subject that is known to the pixel, and one that is known to the patch
FACE_SHARE, USUAL_FACE = 0.55, 0.8  # of an outline's width: the least that a whole face takes, and what it usually does
FORESHORTENED = 1.2  # from a front corner a face looks a tenth narrower, and with its top showing a tenth taller
COVERED, MOST_ZOOM = 0.25, 6


def read_picture(path: Path) -> Array:
    """RGB, upright, and with anything transparent laid on white."""
    try:
        with Image.open(path, formats=("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "TGA", "AVIF")) as file:
            if file.width * file.height > MOST_PIXELS:
                raise ValueError(f"it has over {MOST_PIXELS:,} pixels")
            file.draft(None, (1024, 1024))
            picture = ImageOps.exif_transpose(file)
            if picture.mode.startswith("I;16"):
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            picture = picture.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise PartError(f"The picture {path.name} cannot be read ({error}). Give a PNG or JPEG. {CAN_MAKE}") from error
    picture.thumbnail((1024, 1024))
    return np.asarray(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB"))


def square_around(pixels: Array) -> tuple[int, int, int]:
    """The top, left and side of a square that holds the subject: tightly, if its background is plain."""
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]).astype(np.int16)
    colour = np.median(rim, axis=0).astype(np.int16)
    spans, margin = np.array([[0, 0], pixels.shape[:2]]), 1.0
    if (np.abs(rim - colour).max(axis=1) <= PLAIN).mean() > 0.97:
        subject = (np.abs(pixels - colour) > PLAIN).any(axis=2)
        lines = [np.flatnonzero(subject.sum(axis=axis) > 2) for axis in (1, 0)]
        if all(map(len, lines)):
            spans, margin = np.array([[line[0], line[-1] + 1] for line in lines]).T, MARGIN
    side = round(margin * np.ptp(spans, axis=0).max())
    top, left = (spans.sum(axis=0) - side) // 2
    return int(top), int(left), side


def square_over(cover: Array, square: tuple[int, int, int]) -> tuple[int, int, int]:
    """A closer square, about the largest blob in a map of how much of each patch of that one the subject covers."""
    blobs, count = ndimage.label(cover > COVERED)
    if not count:
        return square
    largest = ndimage.find_objects(blobs)[np.bincount(blobs.ravel(), cover.ravel())[1:].argmax()]
    spans = np.array([[span.start, span.stop] for span in largest]).T * square[2] / len(cover)
    side = round(LOOSE_MARGIN * np.ptp(spans, axis=0).max())
    top, left = np.add(square[:2], spans.mean(axis=0) - side / 2)
    return (round(top), round(left), side) if square[2] / MOST_ZOOM < side < square[2] else square


def proportion_in(fronts: Array, whole: Array) -> float:
    """An object's width over its height, from how much of each patch its fronts and all of it cover; 0 if none does."""
    (front_width, _), (width, height) = (
        (c.clip(0, 1).max(axis=0).sum(), c.clip(0, 1).max(axis=1).sum()) for c in (fronts, whole)
    )
    shows_face = front_width > FACE_SHARE * width  # then the rest of its outline is a side
    return float(FORESHORTENED * (front_width if shows_face else USUAL_FACE * width) / height) if height > 1 else 0.0


def cut_out(pixels: Array, square: tuple[int, int, int]) -> Array:
    """Beyond the picture, its edge goes on."""
    top, left, side = square
    rows, columns = (
        np.arange(start, start + side).clip(0, n - 1) for start, n in zip((top, left), pixels.shape[:2], strict=True)
    )
    return pixels[rows][:, columns]


def framed(pixels: Array, square: tuple[int, int, int] | None = None) -> Array:
    picture = Image.fromarray(cut_out(pixels, square or square_around(pixels)))
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BICUBIC))
