"""Generate: latent diffusion by DDIM, with classifier-free and loss guidance (paper, Eq. 10)."""

from dataclasses import dataclass

import numpy as np
import torch

from ..geometry.transforms import Array
from ..model.placement import Placement
from ..networks.autoencoder import LATENT
from ..networks.denoiser import condition_arrays
from ..networks.models import Models

Order = tuple[Placement, dict[str, Array]]


@dataclass(frozen=True)
class Shape:
    """A signed distance field on the lattice of its placement, as the decoder's profiles."""

    placement: Placement
    profiles: torch.Tensor


def order_for(placement: Placement, cloud: Array, guide: dict[str, Array], rng: np.random.Generator | None) -> Order:
    """With no random numbers, sampling starts from the likeliest noise, and gives the most typical shape."""
    noise = rng.standard_normal(LATENT, np.float32) if rng else np.zeros(LATENT, np.float32)
    return placement, condition_arrays(placement, cloud) | guide | {"noise": noise}


def generate(orders: list[Order], models: Models) -> list[Shape]:
    for placement, _ in orders:
        models.denoiser.require(placement.style)
    made = models.shapes(*(arrays for _, arrays in orders))
    return [
        Shape(placement.stretched(placement.box + one["offsets"].cpu().numpy()), one["profiles"].cpu())
        for (placement, _), one in zip(orders, made, strict=True)
    ]
