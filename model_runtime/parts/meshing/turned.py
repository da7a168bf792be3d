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
OVAL = 0.02  # of the width: a box that is farther from square holds nothing round
REACH = 0.53  # of the width: just past the rim
UNDER_TOP = 0.12  # of the depth: a dial's bar is measured at this level, clear of its rounded top
BESIDE_BAR = (2.2, 0.25)  # the bar's fillet ends within this many of its half widths, or this share of the dial
OUT_OF_ROUND = 0.01  # of the samples: if more differ by a cell from one angle to the next, it is not round
BLUR = 1.2  # samples: takes out the decoder's ripple
SAG = 0.0012  # of the size: the most that simplifying moves the profile


def _last_inside(line: Array, values: Array) -> float:
    """Where the values along a line last rise through zero."""
    last = np.flatnonzero(values[:-1] < 0).max(initial=0)
    return float(np.interp(0, values[last : last + 2], line[last : last + 2]))


def turned_solid(field: Field) -> Manifold | None:
    """The field as a solid of revolution, or None if it is not round."""
    (x, y, _), (width, height, depth) = field.box.mean(axis=0), size(field.box)
    if abs(width - height) > OVAL * width:
        return None
    radii = np.linspace(0, REACH * width, SAMPLES)
    levels = np.linspace(field.lattice[2].metres[0], field.lattice[2].metres[-1], SAMPLES)

    near_top = np.array(field.box[1, 2] - UNDER_TOP * depth)
    across = _last_inside(radii, field.at(x + radii, y, near_top))
    along = _last_inside(radii, field.at(x, y + radii, near_top))
    has_bar = along > 2 * across > 0
    angles = np.linspace(0, 0.2 if has_bar else 0.5, 7)[:, None, None] * np.pi
    sections = field.at(x + radii[:, None] * np.cos(angles), y + radii[:, None] * np.sin(angles), levels)
    section = sections.mean(axis=0)
    if has_bar:  # the drum goes on under the bar as it is beside it
        beside = np.searchsorted(radii, max(BESIDE_BAR[0] * across, BESIDE_BAR[1] * width))
        section[:beside] = section[beside]
    elif (np.abs(sections - section) > 1).mean() > OUT_OF_ROUND:
        return None

    profile = max(find_contours(section, 0), key=len, default=None)
    if profile is None:
        return None
    profile = gaussian_filter1d(profile, BLUR, axis=0, mode="nearest") * [radii[1], levels[1] - levels[0]]
    profile[:, 1] += levels[0]
    closed = np.vstack([[-radii[1], profile[0, 1]], profile, [-radii[1], profile[-1, 1]]])
    inside = CrossSection.square((width, 2 * depth)).translate((-width / 2, field.box[1, 2] - 2 * depth))
    outline = (CrossSection.even_odd([closed]) ^ inside).simplify(SAG * min(width, 2 * depth))
    solid = Manifold.revolve(outline, SEGMENTS).translate((x, y, 0))
    return solid + block(field.box.mean(axis=0) + OUTWARD * [across, along, depth / 2]) if has_bar else solid
