"""The quantised SDF autoencoder (paper, Eq. 1)."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from .lattice import NODES, TRUNCATION

LATENT = 24
LEVELS = 15  # each side of zero
RANK = 48
BASIS = 12
WIDTH = 256


def mlp(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise(widths):
        layers += [nn.Linear(before, after), nn.SiLU()]
    return nn.Sequential(*layers[:-1])


class _Residual(nn.Sequential):
    def forward(self, hidden: Tensor) -> Tensor:
        return hidden + super().forward(hidden)


def _residual_net(before: int, blocks: int, after: int) -> nn.Sequential:
    middle = (_Residual(nn.LayerNorm(WIDTH), mlp(WIDTH, WIDTH, WIDTH)) for _ in range(blocks))
    return nn.Sequential(nn.Linear(before, WIDTH), *middle, nn.LayerNorm(WIDTH), nn.Linear(WIDTH, after))


def quantise(latent: Tensor) -> Tensor:
    """Finite scalar quantisation, with the gradient passed straight through."""
    return latent + ((latent.clamp(-1, 1) * LEVELS).round() / LEVELS - latent).detach()


class Autoencoder(nn.Module):
    """Decodes to RANK profiles along each axis. Their products, summed, are the field: planes come out flat."""

    def __init__(self) -> None:
        super().__init__()
        centres = torch.linspace(1, NODES - 2, BASIS)
        bumps = torch.exp(-(((torch.arange(NODES)[:, None] - centres) / 3) ** 2))
        self.bases = nn.Parameter((bumps / bumps.sum(dim=0)).repeat(3, 1, 1))
        self.encoder = _residual_net(BASIS**3, 1, LATENT)
        self.decoder = _residual_net(LATENT, 2, 3 * NODES * RANK)
        # Smooth starting profiles: noise here would survive training as ripples on curved surfaces.
        waves = torch.arange(NODES)[:, None] * torch.rand(3, 1, RANK) * 0.35 + torch.rand(3, 1, RANK) * 2 * torch.pi
        self.profiles = nn.Parameter(0.5 * torch.cos(waves))
        for parameter in self.decoder[-1].parameters():
            nn.init.zeros_(parameter)

    def encode(self, fields: Tensor) -> Tensor:
        """(batch, NODES, NODES, NODES) signed distances to (batch, LATENT) in -1..1, not yet quantised."""
        x, y, z = self.bases
        fields = torch.einsum("bxyk,xi,yj->bijk", fields @ z, x, y)
        return torch.tanh(0.3 * self.encoder(fields.flatten(1) / TRUNCATION))

    def decode(self, latents: Tensor) -> Tensor:
        """(batch, LATENT) to profiles, (batch, 3, NODES, RANK)."""
        return self.profiles + 0.2 * self.decoder(2 * quantise(latents)).view(-1, 3, NODES, RANK)


def field_on_grid(x: Tensor, y: Tensor, z: Tensor) -> Tensor:
    """Signed distances at every combination of three runs of profiles, each (..., n, RANK)."""
    planes = (x[..., :, None, :] * y[..., None, :, :]).flatten(-3, -2)
    return TRUNCATION + (planes @ z.transpose(-1, -2)).unflatten(-2, (x.shape[-2], y.shape[-2]))


def profiles_at(profiles: Tensor, cells: Tensor) -> Tensor:
    """Profiles, (batch, 3, NODES, RANK), read between their nodes at (batch, 3, n) cells."""
    cells = cells.abs().clamp(max=NODES - 1.001)
    below, table = cells.long(), profiles.reshape(-1, RANK)
    rows = (below + NODES * torch.arange(3 * len(cells), device=cells.device).view(-1, 3, 1)).flatten()
    read = torch.lerp(table.index_select(0, rows), table.index_select(0, rows + 1), (cells - below).reshape(-1, 1))
    return read.unflatten(0, cells.shape)


def field_at(profiles: Tensor, cells: Tensor) -> Tensor:
    """Signed distances at single points, (batch, 3, n) in cells, without decoding a grid."""
    x, y, z = profiles_at(profiles, cells).unbind(dim=1)
    return TRUNCATION + (x * y * z).sum(dim=-1)
