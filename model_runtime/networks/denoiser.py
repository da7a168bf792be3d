"""The latent diffusion model (paper, Eq. 2), conditioned on the point cloud and the box."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..geometry.boxes import size
from ..geometry.transforms import Array
from ..model.kinds import PIECE, SHAPES, STYLES
from ..model.placement import Placement
from .autoencoder import LATENT, mlp
from .names import NamedRows, Names

WIDTH = 256
MEASURES = 6
LATENT_SCALE = 3.0  # brings latents to about unit variance


def log_sizes(sizes: Array) -> Array:
    """A box's three sides, and its width and height against its depth."""
    return np.log(np.r_[sizes / 0.1, sizes[:2] / sizes[2]])


def box_arrays(placement: Placement) -> dict[str, Array]:
    """What every shape model is told of a placement, less the batch axis."""
    # Absolute sizes, not the paper's ratios: a wall is as thick in a small drawer as in a large one.
    sizes = size(placement.lying.box if placement.pocket is None else placement.pocket)
    reach = placement.runner.reach if placement.runner else 0.0
    measures = [*log_sizes(sizes), reach / 0.01]
    return {
        "measures": np.array(measures, np.float32) * (placement.kind is not PIECE),  # a piece only stretches
        "style": np.array(SHAPES.index(placement.style)),
    }


def condition_arrays(placement: Placement, cloud: Array) -> dict[str, Array]:
    """One part's conditions as the arguments of Denoiser.condition, less their batch axis."""
    return {"cloud": cloud.astype(np.float32)} | box_arrays(placement)


def signal_share(time: Tensor) -> Tensor:
    """The cosine schedule: the paper's alpha-bar at a time in 0..1."""
    return torch.cos(time * torch.pi / 2 * 0.995) ** 2


def sinusoids(values: Tensor) -> Tensor:
    angles = values[..., None] * 2.0 ** torch.arange(-1, 3, device=values.device)
    return torch.cat([values[..., None], angles.sin(), angles.cos()], dim=-1).flatten(-2)


class _SetAbstraction(nn.Module):
    """One level of PointNet++. The cloud comes shuffled, so its first points are an even choice of centres."""

    def __init__(self, centres: int, neighbours: int, before: int, after: int) -> None:
        super().__init__()
        self.centres, self.neighbours = centres, neighbours
        self.net = mlp(3 + before, after, after)

    def forward(self, points: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        centres = points[:, : self.centres]
        nearest = torch.cdist(centres, points).topk(self.neighbours, largest=False).indices
        batch = torch.arange(len(points), device=points.device)[:, None, None]
        groups = torch.cat([points[batch, nearest] - centres[:, :, None], features[batch, nearest]], dim=-1)
        return centres, self.net(groups).amax(dim=2)


class LatentDiffusion(NamedRows):
    """Predicts the clean latent, given a box, a style and whatever a subclass adds to them."""

    def __init__(self, listed_as: str, styles: Sequence[str], latent: int = LATENT) -> None:
        super().__init__(**{listed_as: styles})
        self.box = mlp(9 * MEASURES, WIDTH, WIDTH)
        self.style = nn.Embedding(len(styles), WIDTH)
        self.time = mlp(9, WIDTH, WIDTH)
        self.enter = nn.Linear(latent, WIDTH)
        self.blocks = nn.ModuleList(nn.Sequential(nn.LayerNorm(WIDTH), mlp(WIDTH, WIDTH, WIDTH)) for _ in range(4))
        self.leave = nn.Linear(WIDTH, latent)

    def rows(self, names: Names) -> dict[str, Sequence[object]]:
        (styles,) = names.values()
        return {"style.weight": styles}

    def free_condition(self, measures: Tensor, style: Tensor) -> Tensor:
        return self.box(sinusoids(measures)) + self.style(style)

    def forward(self, noisy: Tensor, time: Tensor, condition: Tensor) -> Tensor:
        condition = condition + self.time(sinusoids(4 * time[:, None]))
        hidden = self.enter(noisy)
        for block in self.blocks:
            hidden = hidden + block(hidden + condition)
        return self.leave(hidden)


class Denoiser(LatentDiffusion):
    def __init__(self) -> None:
        super().__init__("styles", STYLES)
        self.levels = nn.ModuleList([_SetAbstraction(24, 12, 3, 24), _SetAbstraction(6, 8, 24, 48)])
        self.cloud = nn.Linear(48, WIDTH)

    def condition(self, cloud: Tensor, measures: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """The condition with and without the furniture's cloud, for classifier-free guidance."""
        features = cloud
        for level in self.levels:
            cloud, features = level(cloud, features)
        free = self.free_condition(measures, style)
        return free + self.cloud(features.amax(dim=1)), free
