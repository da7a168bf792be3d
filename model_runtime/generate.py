"""Generate: latent diffusion by DDIM, with classifier-free and loss guidance (paper, Eq. 10)."""

from dataclasses import dataclass

import numpy as np
import torch

from .articulation import Array
from .guide import Guide
from .networks.autoencoder import LATENT
from .networks.denoiser import LATENT_SCALE, condition_arrays, signal_share
from .networks.models import Models
from .placement import Placement

STEPS = 10
CLOUD_WEIGHT = 1.5  # the paper's omega 1
POLISH_STEPS = 12


@dataclass(frozen=True)
class Shape:
    """A signed distance field on the lattice of its placement, as the decoder's profiles."""

    placement: Placement
    profiles: torch.Tensor


@torch.no_grad()
def generate(
    placement: Placement, cloud: Array, guide: Guide | None, models: Models, rng: np.random.Generator
) -> Shape:
    conditions = torch.cat(models.denoiser.condition(**models.batch_of_one(condition_arrays(placement, cloud))))
    times = models.tensor(np.linspace(1, 0, STEPS + 1))
    signal, noise = signal_share(times).sqrt(), (1 - signal_share(times)).sqrt()
    latent = models.tensor(rng.standard_normal((1, LATENT)))
    for step in range(STEPS):
        informed, free = models.denoiser(latent.expand(2, -1), times[step].expand(2), conditions).chunk(2)
        clean = free + CLOUD_WEIGHT * (informed - free)
        drift = (latent - signal[step] * clean) / noise[step]
        if guide:
            clean = LATENT_SCALE * guide.steer(clean / LATENT_SCALE)
        latent = signal[step + 1] * clean + noise[step + 1] * drift
    latent = latent / LATENT_SCALE
    if guide:
        latent, placement = guide.polish(latent, POLISH_STEPS)
    return Shape(placement, models.autoencoder.decode(latent)[0].cpu())
