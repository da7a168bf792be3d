"""Generate: curves or a field's latent, by DDIM with classifier-free and loss guidance (paper, Eq. 10)."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch

from ..geometry.transforms import Array
from ..model.placement import Placement
from ..networks.autoencoder import LATENT
from ..networks.batching import Batch
from ..networks.curve_coding import Curves, decode_curves
from ..networks.denoiser import WIDTH, box_arrays, condition_arrays
from ..networks.models import Models


@dataclass(frozen=True)
class ShapeInput:
    placement: Placement
    arrays: dict[str, Any]  # the conditions, the guide and the noise


@dataclass(frozen=True)
class Shape:
    """A signed distance field on the lattice of its placement, as the decoder's profiles."""

    placement: Placement
    profiles: torch.Tensor


@dataclass(frozen=True)
class Drawing:
    """The curves that are swept to fill a placement."""

    placement: Placement
    curves: Curves


def shape_input(
    placement: Placement, cloud: Array, guide: dict[str, Array], rng: np.random.Generator | None
) -> ShapeInput:
    """With no random numbers, sampling starts from the likeliest noise, and gives the most typical shape."""
    noise = rng.standard_normal(LATENT, np.float32) if rng else np.zeros(LATENT, np.float32)
    return ShapeInput(placement, condition_arrays(placement, cloud) | guide | {"noise": noise})


def drawing_input(placement: Placement, seen: torch.Tensor | None, guide: dict[str, Array], noise: Array) -> ShapeInput:
    """With nothing `seen` of a neighbour, any part of its style may come out."""
    arrays = {"seen": np.zeros(WIDTH, np.float32) if seen is None else seen, "noise": noise.astype(np.float32)}
    return ShapeInput(placement, box_arrays(placement) | guide | arrays)


def _generated(given: ShapeInput, made: Batch) -> Shape | Drawing:
    placement = given.placement.stretched(given.placement.box + made["offsets"].cpu().numpy())
    if "profiles" in made:
        return Shape(placement, made["profiles"].cpu())
    return Drawing(placement, decode_curves(made["numbers"].cpu().numpy(), placement.style))


def generate(inputs: list[ShapeInput], models: Models) -> list[Shape | Drawing]:
    """A shape for each input, in a box that guidance may have moved."""
    results: list[Shape | Drawing] = []
    for is_drawn, group in groupby(inputs, lambda given: "seen" in given.arrays):
        batch = list(group)
        for given in () if is_drawn else batch:
            models.denoiser.require(given.placement.style)
        stage = models.drawings if is_drawn else models.shapes
        results += map(_generated, batch, stage(*(given.arrays for given in batch)))
    return results
