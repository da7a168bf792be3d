"""A part as the curves that a modeller would sweep, and those curves as the numbers that the curve model draws.

A curve is a row for each control point: where it is, and how far from it the curve starts to bend. Lengths are metres
on a front, whose mouldings do not grow with it, and shares of the box on anything else.
"""

from collections.abc import Sequence

import numpy as np

from ..geometry.transforms import Array

Curves = dict[str, Array]
Layout = dict[str, tuple[int, Sequence[float]]]  # how many rows each array has, and about the most that a column holds

FRONT: Layout = {
    "edge": (4, (0.03, 0.04, 0.04)),  # from the side onto the frame: each point's step inward, depth and bend
    "panel": (8, (0.04, 0.025, 0.03)),  # likewise, from the frame to the middle of a panel
    "frame": (1, (0.15, 0.15, 0.15, 0.1)),  # the width of a stile, the top rail, the bottom rail and a bar between
    "grid": (1, (5, 3, 1)),  # rows and columns of panels, and the lowest row's height against the others'
    "arch": (1, (0.3, 1)),  # its rise against its span, and how much of a shoulder it has
    "slats": (1, (0.012, 0.1, 1, 1, 1)),  # depth, pitch, the flat and the falling share of that, and whether upright
    "corner": (1, (0.04,)),  # the outline's radius
    "back": (1, (0.015,)),  # how far a panel is sunk from behind
}
TURNED: Layout = {
    "profile": (9, (1, 1, 0.5, 1)),  # from the foot to the axis: radius, height, bend, and how deeply it is fluted
    "outline": (1, (1,)),  # from square to round
    "flutes": (1, (0.2, 18)),  # depth and number
    "pointer": (1, (1, 0.4, 2, 2, 1)),  # height, half width, start and end across the face, and the width at its tip
}
ROD: Layout = {
    "path": (5, (1, 1, 1, 1, 0.5)),  # from an end to the middle: along, height, bend, width and thickness
    "outline": (1, (1,)),
    "post": (1, (0.6, 1, 1, 0.5)),  # along, its width at the top and at the foot, and the height of its rose
}
CUP: Layout = {"profile": (5, (1, 1, 0.5)), "outline": (1, (1,)), "wall": (1, (0.008,))}  # from the rim to the crown
LAYOUTS = {
    **dict.fromkeys(("slab", "shaker", "raised", "glazed", "louvred", "appliance"), FRONT),
    **dict.fromkeys(("round", "turned", "dial"), TURNED),
    **dict.fromkeys(("bar", "d", "bow", "flat"), ROD),
    "cup": CUP,
}
NUMBERS = 56  # the longest layout's, and the others are padded
SPREAD = 2.0  # the numbers run from -1 to 1, as a latent's do


def _units(layout: Layout) -> Array:
    return np.concatenate([np.tile(columns, rows) for rows, columns in layout.values()])


def encode_curves(curves: Curves, style: str) -> Array:
    """Square roots, so that a small error leaves a length of nothing as nothing."""
    values = np.concatenate([np.ravel(curves[name]) for name in LAYOUTS[style]]) / _units(LAYOUTS[style])
    return np.pad(SPREAD * (np.sqrt(values) - 0.5), (0, NUMBERS - len(values))).astype(np.float32)


def decode_curves(numbers: Array, style: str) -> Curves:
    layout, units = LAYOUTS[style], _units(LAYOUTS[style])
    values = np.maximum(numbers[: len(units)].astype(float) / SPREAD + 0.5, 0) ** 2 * units
    pieces = np.split(values, np.cumsum([rows * len(columns) for rows, columns in layout.values()])[:-1])
    return {
        name: piece.reshape(rows, -1) if rows > 1 else piece
        for (name, (rows, _)), piece in zip(layout.items(), pieces, strict=True)
    }
