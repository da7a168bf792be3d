"""The collision and contact losses at rest and in motion (paper, Eq. 3 to 6), and the steps they ask for.

The field is decoded only at the furniture's points that come near the part. The losses move the box as well as the
latent, since no latent can shrink a door that fills its box. Every tensor has a batch axis, and on a GPU nothing here
waits for a result.
"""

import torch
from torch import Tensor

from .autoencoder import Autoencoder, field_at

METRES_PER_CELL = 0.008
LATENT_PER_METRE = 5.0  # a step that moves a face by 1 mm may move the latent by 0.005
LONGEST_STEP = 0.004
UNSEEN = 1.0  # the distance given to a pose that no furniture is near
SETTLED = 1e-5


def _interpolate(values: Tensor, knots: Tensor, results: Tensor) -> Tensor:
    after = torch.searchsorted(knots, values.detach().contiguous()).clamp(1, knots.shape[-1] - 1)
    low, high = knots.gather(-1, after - 1), knots.gather(-1, after)
    share = ((values - low) / (high - low)).clamp(0, 1)
    return torch.lerp(results.gather(-1, after - 1), results.gather(-1, after), share)


def box_offsets(moves: Tensor) -> Tensor:
    """From moves of the low x, low y, high x and high y faces, and of all in z, to (batch, 2, 3)."""
    return torch.cat([moves[:, :4].unflatten(1, (2, 2)), moves[:, 4:, None].expand(-1, 2, 1)], dim=2)


class Steering:
    """`guide` holds the arrays of `guide.guide_arrays`. With no autoencoder, the part is taken to fill its box."""

    def __init__(self, guide: dict[str, Tensor], autoencoder: Autoencoder | None = None) -> None:
        self.guide, self.autoencoder = guide, autoencoder
        self.moves = torch.zeros_like(guide["least"])
        self.may_look = self.moves.device.type == "cpu"  # there, reading a loss costs nothing and often saves a step

    def field(self, latent: Tensor, cells: Tensor) -> Tensor:
        assert self.autoencoder
        return field_at(self.autoencoder.decode(latent), cells)

    def distances(self, latent: Tensor, moves: Tensor) -> Tensor:
        """The paper's X(p), in metres, for each point in its pose."""
        guide, offsets = self.guide, box_offsets(moves)
        pivot = torch.lerp(offsets[:, 0], offsets[:, 1], guide["pivot_share"])[:, None]
        shifts = pivot - (guide["unturn"] * pivot[:, None]).sum(dim=-1)
        points = guide["points"] + shifts.gather(1, guide["pose_of"][..., None].expand(-1, -1, 3))
        (low, high), (new_low, new_high) = guide["box"].chunk(2, dim=1), (guide["box"] + offsets).chunk(2, dim=1)
        points = low + (points - new_low) * ((high - low) / (new_high - new_low))
        solids = guide["solids"]
        beyond = torch.cat([solids[:, :, :1] - points[:, None], points[:, None] - solids[:, :, 1:]], dim=-1)
        outside = beyond.amax(dim=-1).amin(dim=1)
        if self.may_look and bool((outside > 0).all()):
            return outside
        # Sinking into the furniture until a point stands in front of the part is no way out.
        inside = beyond[..., :5].amax(dim=-1).where(beyond[..., 5] < 0, UNSEEN).amin(dim=1)
        if not self.autoencoder:
            return torch.where(outside > 0, outside, inside)
        cells = _interpolate((points @ guide["to_shape"]).transpose(1, 2), guide["metres"], guide["cells"])
        field = self.field(latent, cells) * METRES_PER_CELL
        # The field is truncated and counts in cells, so the boxes give the distance wherever they bound it.
        within = torch.where(field < -METRES_PER_CELL, inside, torch.maximum(inside, field))
        return torch.where(outside > 0, outside, within)

    def loss(self, latent: Tensor, moves: Tensor) -> Tensor:
        """Eq. 11, for each part."""
        slack, pose_of, weights = (self.guide[name] for name in ("slack", "pose_of", "pose_weights"))
        distances = self.distances(latent, moves).where(self.guide["real"], UNSEEN)
        collision = torch.zeros_like(slack).scatter_add(1, pose_of, (self.guide["clearance"] - distances).relu())
        nearest = torch.full_like(slack, UNSEEN).scatter_reduce(1, pose_of, distances, "amin")
        return (weights * (collision + (nearest - slack).relu() * (nearest < UNSEEN))).sum(dim=1)

    def _step(self, latent: Tensor) -> tuple[Tensor, Tensor]:
        """The loss here, and the latent after the step that would remove it if it were linear."""
        with torch.enable_grad():
            wanted = latent.detach().requires_grad_(), self.moves.detach().requires_grad_()
            loss = self.loss(*wanted)
            if self.may_look and not loss.any():
                return loss.detach(), latent
            by_latent, by_moves = torch.autograd.grad(loss.sum(), wanted, materialize_grads=True)
        by_latent, by_moves = by_latent * LATENT_PER_METRE, by_moves * (self.guide["least"] < self.guide["most"])
        slope = torch.cat([by_latent, by_moves], dim=1).norm(dim=1, keepdim=True).clamp(min=1e-9)
        length = (1.2 * loss.detach()[:, None] / slope).clamp(max=LONGEST_STEP) / slope
        self.moves = (self.moves - length * by_moves).clamp(self.guide["least"], self.guide["most"])
        return loss.detach(), latent - length * by_latent * LATENT_PER_METRE

    def is_idle(self, latent: Tensor) -> bool:
        """Whether the boxes alone show that no latent could have any loss."""
        if not self.guide["real"].shape[1]:
            return True
        if not self.may_look:
            return False
        with torch.enable_grad():
            loss = self.loss(latent.detach().requires_grad_(), self.moves)
        return not (loss.requires_grad or loss.any())

    def steer(self, latent: Tensor) -> Tensor:
        return self._step(latent)[1]

    def polish(self, latent: Tensor, steps: int) -> tuple[Tensor, Tensor]:
        """Goes on steering the finished latents. Returns the best one met for each, with its box's offsets."""
        least, best = torch.full_like(latent[:, 0], torch.inf), torch.cat([latent, self.moves], dim=1)
        for _ in range(steps):
            here = torch.cat([latent, self.moves], dim=1)
            loss, latent = self._step(latent)
            better = (loss < least) & (least >= SETTLED)
            least, best = torch.where(better, loss, least), torch.where(better[:, None], here, best)
            if self.may_look and bool((least < SETTLED).all()):
                break
        return best[:, :-5], box_offsets(best[:, -5:])
