"""This project's networks run as the paper runs its own: the reference that the speed is measured against."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..model_runtime.networks.autoencoder import field_on_grid, profiles_at
from ..model_runtime.networks.batching import Batch
from ..model_runtime.networks.lattice import NODES
from ..model_runtime.networks.models import CLOUD_WEIGHT, Models
from ..model_runtime.networks.samplers import sample_latents
from ..model_runtime.networks.steering import Steering, box_offsets

STEPS, RESOLUTION = 100, 128


class _DenseSteering(Steering):
    def field(self, latent: Tensor, cells: Tensor) -> Tensor:
        assert self.autoencoder
        grid = torch.linspace(0, NODES - 1, RESOLUTION, device=latent.device).expand(len(latent), 3, -1)
        dense = field_on_grid(*profiles_at(self.autoencoder.decode(latent), grid).unbind(dim=1))
        places = (2 * cells.abs() / (NODES - 1) - 1).flip(1).transpose(1, 2)
        return F.grid_sample(dense[:, None], places[:, None, None], align_corners=True).flatten(1)


class PaperWay(Models):
    """100 steps, each with a dense decode and its gradient, for every kind of part."""

    def knows_curves(self, style: str) -> bool:
        return False

    def draw_shapes(self, batch: Batch) -> Batch:
        conditions = self.denoiser.condition(batch["cloud"], batch["measures"], batch["style"])
        steering = _DenseSteering(batch, self.autoencoder)
        steering.may_look = False
        latent = sample_latents(self.denoiser, conditions, batch["noise"], CLOUD_WEIGHT, steering.steer, STEPS)
        return {"profiles": self.autoencoder.decode(latent), "offsets": box_offsets(steering.moves)}
