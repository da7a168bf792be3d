"""ArtFormer's shape prior: latent diffusion, conditioned on a geometry code that is drawn from codebooks."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..model.kinds import SHAPES
from .autoencoder import LATENT, mlp
from .denoiser import WIDTH, LatentDiffusion

BOOKS, ENTRIES, CODE = 4, 16, 32
SOFTNESS = 0.5  # the slides' tau


class ShapePrior(LatentDiffusion):
    def __init__(self) -> None:
        super().__init__("shapes", SHAPES)
        self.encoder = mlp(LATENT + WIDTH, WIDTH, CODE)
        self.books = nn.Parameter(torch.randn(BOOKS, ENTRIES, CODE // BOOKS))
        self.code = mlp(CODE, WIDTH, WIDTH)

    def logits(self, latent: Tensor, measures: Tensor, style: Tensor) -> Tensor:
        """Eq. 3's negative distances from a shape's geometry code to the entries, (batch, books, ENTRIES)."""
        code = self.encoder(torch.cat([8 * latent, self.free_condition(measures, style)], dim=1))
        return -3 * (code.view(len(code), len(self.books), 1, -1) - self.books).norm(dim=-1)

    def condition(self, choices: Tensor, measures: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """With and without the code. `choices` weighs each book's entries, (batch, books, ENTRIES)."""
        free = self.free_condition(measures, style)
        return free + self.code(torch.einsum("nbe,bed->nbd", choices, self.books).flatten(1)), free


def gumbel_softmax(logits: Tensor) -> Tensor:
    """Eq. 4. The forward pass takes one entry, as generation does."""
    return F.gumbel_softmax(logits, SOFTNESS, hard=True)
