"""Meshes a field that is round about z by turning its profile, as on a lathe. A dial's grip bar is added as a block."""

import numpy as np
from manifold3d import CrossSection, Manifold
from scipy.ndimage import gaussian_filter1d
from skimage.measure import find_contours

from ...geometry.boxes import OUTWARD, size
from ...geometry.solids import block
from ...geometry.transforms import Array
from .field import Field

SAMPLES = 64
SEGMENTS = 48


def _last_inside(line: Array, values: Array) -> float:
    """Where the values along a line last rise through zero."""
    last = np.flatnonzero(values[:-1] < 0).max(initial=0)
    return float(np.interp(0, values[last : last + 2], line[last : last + 2]))


def turned_solid(field: Field) -> Manifold | None:
    (x, y, _), (width, height, depth) = field.box.mean(axis=0), size(field.box)
    if abs(width - height) > 0.02 * width:
        return None
    radii = np.linspace(0, 0.53 * width, SAMPLES)
    levels = np.linspace(field.lattice[2].metres[0], field.lattice[2].metres[-1], SAMPLES)

    near_top = np.array(field.box[1, 2] - 0.12 * depth)
    across = _last_inside(radii, field.at(x + radii, y, near_top))
    along = _last_inside(radii, field.at(x, y + radii, near_top))
    has_bar = along > 2 * across > 0
    angles = np.linspace(0, 0.2 if has_bar else 0.5, 7)[:, None, None] * np.pi
    sections = field.at(x + radii[:, None] * np.cos(angles), y + radii[:, None] * np.sin(angles), levels)
    section = sections.mean(axis=0)
    if has_bar:  # the drum goes on under the bar as it is beside it
        beside = np.searchsorted(radii, max(2.2 * across, 0.25 * width))
        section[:beside] = section[beside]
    elif (np.abs(sections - section) > 1).mean() > 0.01:
        return None

    profile = max(find_contours(section, 0), key=len, default=None)
    if profile is None:
        return None
    profile = gaussian_filter1d(profile, 1.2, axis=0, mode="nearest") * [radii[1], levels[1] - levels[0]] + [
        0,
        levels[0],
    ]
    closed = np.vstack([[-radii[1], profile[0, 1]], profile, [-radii[1], profile[-1, 1]]])
    inside = CrossSection.square((width, 2 * depth)).translate((-width / 2, field.box[1, 2] - 2 * depth))
    outline = (CrossSection.even_odd([closed]) ^ inside).simplify(0.0012 * min(width, 2 * depth))
    solid = Manifold.revolve(outline, SEGMENTS).translate((x, y, 0))
    return solid + block(field.box.mean(axis=0) + OUTWARD * [across, along, depth / 2]) if has_bar else solid
