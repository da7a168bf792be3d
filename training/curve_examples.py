"""Examples for the curve model: a close-up of one part of a house style, and the curves of another."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from trimesh.transformations import rotation_matrix

from ..model_runtime.analysis.close_up import close_up
from ..model_runtime.geometry.boxes import OUTWARD, size
from ..model_runtime.geometry.solids import arrays_of
from ..model_runtime.geometry.surface import Surface
from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.kinds import DOOR, HANDLE, KNOB, STYLES
from ..model_runtime.model.placement import Placement
from ..model_runtime.networks.curve_coding import encode_curves
from ..model_runtime.networks.curve_model import close_up_arrays
from ..model_runtime.networks.denoiser import box_arrays
from ..model_runtime.parts.meshing import swept
from .furniture.draft import pick, weighted
from .furniture.house_style import PANELLED, curves_for
from .furniture.primitives import box_triangles

STYLE_ODDS = {"slab": 9, "shaker": 12, "raised": 12, "glazed": 5, "louvred": 4, "appliance": 5, "round": 1}
STYLE_ODDS |= {"bar": 8, "d": 8, "bow": 5, "flat": 3, "cup": 2, "turned": 14, "dial": 12}
JOINERY = ("slab", *PANELLED)
LEAN = 0.04  # radians
MISJUDGED = 0.0004  # metres by which a neighbour's box may be off


def any_placement(style: str, rng: Generator) -> Placement:
    """On the origin, and of any size that a part of that style may have."""

    def between(*ends: float) -> float:
        return float(np.exp(rng.uniform(*np.log(ends))))

    kind = next(kind for kind in (DOOR, HANDLE, KNOB) if style in kind.styles)
    if kind is KNOB:
        across = between(0.016, 0.06 if style == "turned" else 0.12)
        oval = between(1, 2) if style == "turned" and rng.random() < 0.15 else 1
        sides = across * oval, across, np.clip(across * between(0.4, 1.1), 0.012 if style == "turned" else 0.009, 0.05)
    elif style == "cup":
        sides = between(0.075, 0.14), between(0.026, 0.045), between(0.024, 0.036)
    elif kind is HANDLE:
        width = between(0.012 if style == "flat" else 0.007, 0.032)
        length = pick(rng, [between(0.08, 0.25), between(0.25, 1.0)], [2, 1])
        sides = length, width, min(max(between(0.022, 0.055), width + 0.014), 0.4 * length)
    elif style == "round":
        sides = (across := between(0.2, 0.6)), across, between(0.012, 0.1)
    elif style == "appliance":
        sides = between(0.25, 0.9), between(0.2, 1.8), between(0.015, 0.15)
    else:
        height = pick(rng, [between(0.09, 0.35), between(0.35, 2.2)], [1, 3 if style in ("glazed", "louvred") else 1.5])
        width = between(0.2, 1.1 if height < 0.35 else 0.75)
        sides = width, height, pick(rng, [between(0.014, 0.03), between(0.008, 0.04)], [3, 1])
    return Placement(kind, style, np.column_stack([OUTWARD * np.array(sides[:2]) / 2, [0, sides[2]]]))


def _as_modelled(part: Placement, seed: int, rng: Generator) -> Array:
    """Its triangles on their furniture, as finely or as crudely as an artist might have made them."""
    curves = curves_for(part, seed)
    vertices, faces = arrays_of(swept(curves, part, pick(rng, ["low", "medium"])))
    if part.kind is KNOB and curves["outline"][0] == 1 and np.isclose(*size(part.box)[:2]):
        vertices = transform(rotation_matrix(rng.uniform(0, 2 * np.pi) * (rng.random() < 0.5), [0, 0, 1]), vertices)
    if part.kind.is_grip and rng.random() < 0.3:  # it is out of true
        vertices[:, :2] += vertices[:, 2:] * rng.normal(0, LEAN, 2)
    if part.style in JOINERY and curves["edge"][:, 0].sum() < 0.0015 and rng.random() < 0.7:  # its edges are sharp
        near = np.abs(vertices[:, None] - part.box) < 0.0016
        vertices = np.where(near[:, 0], part.box[0], np.where(near[:, 1], part.box[1], vertices))
    gap = (not part.kind.is_grip) * rng.exponential(0.02)
    behind = np.column_stack([OUTWARD * np.ones(2), [-0.02 - gap, -gap]])
    return np.concatenate([vertices[faces], box_triangles(behind[None])])


def curve_example(rng: Generator) -> dict[str, Array]:
    seed, seen = int(rng.integers(2**31)), any_placement(weighted(rng, STYLE_ODDS), rng)
    part = any_placement(seen.style, rng)
    if seen.kind.is_grip:  # it takes its size from its neighbour
        part = replace(part, box=seen.box * rng.lognormal(0, 0.08, 3)[[0, 0 if seen.kind is KNOB else 1, 2]])
    elif seen.style in JOINERY and rng.random() < 0.25:  # a style that was asked for, in the neighbour's house style
        part = any_placement(pick(rng, JOINERY), rng)
    if not seen.kind.is_grip and rng.random() < 0.7:
        part.box[:, 2] = seen.box[:, 2]
    box = seen.box + rng.normal(0, MISJUDGED, (2, 3)) * [1, 1, 0] * (rng.random() < 0.4)
    lines = close_up(Surface(_as_modelled(seen, seed, rng)), seen.kind, box)
    numbers = {"latent": encode_curves(curves_for(part, seed), part.style), "kin": np.array(STYLES.index(seen.style))}
    return close_up_arrays(lines, seen.kind, box) | box_arrays(part) | numbers
