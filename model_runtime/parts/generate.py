"""Generate: latent diffusion by DDIM, with classifier-free and loss guidance (paper, Eq. 10)."""

from dataclasses import dataclass

import numpy as np
import torch

from ..geometry.transforms import Array
from ..model.placement import Placement
from ..networks.autoencoder import LATENT
from ..networks.denoiser import condition_arrays
from ..networks.models import Models


@dataclass(frozen=True)
class ShapeInput:
    placement: Placement
    arrays: dict[str, Array]  # the conditions, the guide and the noise


@dataclass(frozen=True)
class Shape:
    """A signed distance field on the lattice of its placement, as the decoder's profiles."""

    placement: Placement
    profiles: torch.Tensor


def shape_input(
    placement: Placement, cloud: Array, guide: dict[str, Array], rng: np.random.Generator | None
) -> ShapeInput:
    """With no random numbers, sampling starts from the likeliest noise, and gives the most typical shape."""
    noise = rng.standard_normal(LATENT, np.float32) if rng else np.zeros(LATENT, np.float32)
    return ShapeInput(placement, condition_arrays(placement, cloud) | guide | {"noise": noise})


def generate(inputs: list[ShapeInput], models: Models) -> list[Shape]:
    """A shape for each input, in a box that guidance may have moved."""
    for given in inputs:
        models.denoiser.require(given.placement.style)
    made = models.shapes(*(given.arrays for given in inputs))
    return [
        Shape(given.placement.stretched(given.placement.box + one["offsets"].cpu().numpy()), one["profiles"].cpu())
        for given, one in zip(inputs, made, strict=True)
    ]
