"""The noise for each seed's curves. Plain draws often look alike, so the most different of many are taken."""

from functools import lru_cache

import numpy as np
import torch

from ..geometry.transforms import Array
from ..model.placement import Placement
from ..networks.curve_coding import NUMBERS
from ..networks.curve_model import CurveModel
from ..networks.denoiser import box_arrays
from ..networks.samplers import sample_latents

DRAWN, TAKEN = 30, 10  # with more to choose from, only oddities would be taken
# The draws are compared at one size, so that a part's own size does not change which of them a seed gets.
USUAL_SIDES = {"door": (0.45, 0.7, 0.019), "handle": (0.13, 0.02, 0.034), "knob": (0.034, 0.034, 0.026)}


@lru_cache(maxsize=64)
def _spread(network: CurveModel, measures: tuple[float, ...], style: int, batch: int) -> Array:
    """First no noise, which gives the most typical curves, and then each time the draw that is least like any yet."""
    noise = np.random.default_rng(batch).standard_normal((DRAWN, NUMBERS), np.float32)
    noise[0] *= batch > 0
    on = network.style.weight
    free = network.free_condition(on.new_tensor([measures]), torch.tensor([style], device=on.device)).expand(DRAWN, -1)
    numbers = sample_latents(network, (free, free), on.new_tensor(noise), 0)
    distances, taken = torch.cdist(numbers, numbers).cpu().numpy(), [0]
    while len(taken) < TAKEN:
        taken.append(int(distances[taken].min(axis=0).argmax()))
    return noise[taken]


def variation(placement: Placement, seed: int, network: CurveModel) -> Array:
    if not seed:
        return np.zeros(NUMBERS)
    box = np.array([(0, 0, 0), USUAL_SIDES[placement.kind.name]])
    usual = box_arrays(Placement(placement.kind, placement.style, box))
    return _spread(network, tuple(usual["measures"].tolist()), int(usual["style"]), seed // TAKEN)[seed % TAKEN]
