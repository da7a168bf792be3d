"""The two sampling loops. They take batches and their noise, and on a GPU never wait for a result."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from .denoiser import LATENT_SCALE, LatentDiffusion, signal_share
from .pose import NOISE_RANGE, PoseModel, Reading

STEPS = 10


def sample_boxes(pose: PoseModel, reading: Reading, noise: Tensor) -> Tensor:
    """Follows the probability-flow ODE from unit noise to boxes, (batch, candidates, 6)."""
    boxes = NOISE_RANGE[1] * noise
    for level, less in pairwise(np.geomspace(NOISE_RANGE[1], NOISE_RANGE[0], STEPS + 1).tolist()):
        clean = pose.denoise(reading, boxes, torch.full_like(boxes[..., :1], level)).mean()
        boxes = clean + (boxes - clean) * less / level
    return boxes


def sample_latents(
    network: LatentDiffusion,
    conditions: tuple[Tensor, Tensor],
    latent: Tensor,
    weight: float,
    steer: Callable[[Tensor], Tensor] | None = None,
    steps: int = STEPS,
) -> Tensor:
    """DDIM with classifier-free guidance of that `weight`, and with loss guidance (paper, Eq. 10)."""
    times = torch.linspace(1, 0, steps + 1, device=latent.device)
    signal, noise, both = signal_share(times).sqrt(), (1 - signal_share(times)).sqrt(), torch.cat(conditions)
    for step in range(steps):
        informed, free = network(latent.repeat(2, 1), times[step, None], both).chunk(2)
        clean = torch.lerp(free, informed, weight)
        drift = (latent - signal[step] * clean) / noise[step]
        if steer:
            clean = LATENT_SCALE * steer(clean / LATENT_SCALE)
        latent = signal[step + 1] * clean + noise[step + 1] * drift
    return latent / LATENT_SCALE
