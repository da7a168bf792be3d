"""Guide: the collision and contact losses at rest and in motion (paper, Eq. 3 to 6), and the steps they ask for.

The field is decoded only at the furniture's points that come near the part. The losses move the box as well as the
latent, since no latent can shrink a door that fills its box.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from .articulation import Array, transform
from .lattice import lattice_for
from .networks.autoencoder import field_at
from .networks.models import Models
from .placement import Placement
from .soup import OUTWARD, Soup, scatter, size
from .sweep import swept_bounds

POSES = np.array([0, 0.02, 0.06, 0.25, 0.6, 1])  # of the travel; a door passes closest to its rim as it starts
NEAR = 0.012
POINTS_PER_POSE = 500
METRES_PER_CELL = 0.008
CONTACT = 0.0025  # beyond the clearance: the paper's alpha
LATENT_PER_METRE = 5.0  # a step that moves a face by 1 mm may move the latent by 0.005
LONGEST_STEP = 0.004
# The least and most move of each face, and in z. The box only shrinks, and stays where the sampled points can see it.
MOVES = np.array([[0, 0, -0.04, -0.04, -NEAR], [0.04, 0.04, 0, 0, 0.02]])
UNSEEN = 1.0  # the distance given to a pose that no furniture is near


def _interpolate(values: Tensor, knots: Tensor, results: Tensor) -> Tensor:
    after = torch.bucketize(values.detach().contiguous(), knots).clamp(1, len(knots) - 1)
    share = ((values - knots[after - 1]) / (knots[after] - knots[after - 1])).clamp(0, 1)
    return torch.lerp(results[after - 1], results[after], share)


class Guide:
    def __init__(
        self,
        placement: Placement,
        furniture: Soup,
        clearance: float,
        models: Models,
        rng: np.random.Generator,
        cutters: Sequence[Array] = (),
    ) -> None:
        """Furniture in the `cutters` is left to the fit: a notch for a hinge pin is better than a narrower door."""
        self.placement, self.models = placement, models
        self.clearance = 0.0 if placement.kind.is_grip else 0.8 * clearance
        joint, tensor = placement.joint, models.tensor
        poses = np.array([joint.pose(share * joint.limit) for share in (POSES if joint.limit else POSES[:1])])
        surface = scatter(furniture.inside(swept_bounds(placement.envelope, joint) + OUTWARD * NEAR), 12_000, rng)
        for low, high in cutters:
            surface = surface[((surface < low) | (surface > high)).any(axis=1)]

        points, pose_of = [], []
        for index, pose in enumerate(poses):
            seen = transform(np.linalg.inv(pose), surface)
            gaps = np.min(
                [np.maximum(solid[0] - seen, seen - solid[1]).max(axis=1) for solid in placement.solids], axis=0
            )
            # Mostly the closest points, so that a sliver of overlap is not outvoted by a wall that is merely near.
            chosen = np.argsort(gaps + rng.uniform(0, 0.004, len(gaps)))[:POINTS_PER_POSE]
            points.append(seen[chosen[gaps[chosen] < 3 * NEAR]])
            pose_of += [index] * len(points[-1])
        self.points = tensor(np.concatenate(points))
        self.pose_of = torch.tensor(pose_of, dtype=torch.long, device=models.device)
        self.unturn = tensor(poses[:, :3, :3].transpose(0, 2, 1))
        self.pivot_share = tensor((joint.origin - placement.box[0]) / size(placement.box))
        # An open door stands its own thickness away from the carcass.
        self.slack = tensor(clearance + CONTACT + np.sqrt(1 - poses[:, 2, 2] ** 2) * size(placement.box)[2])
        self.box, self.solids = tensor(placement.box), tensor(np.array(placement.solids))
        self.to_shape = tensor(placement.shape_frame[:3, :3])
        self.rulers = [(tensor(ruler.metres), tensor(ruler.cells)) for ruler in lattice_for(placement)]
        stretches = not placement.kind.is_grip and placement.style != "round"
        self.freedom = tensor(np.array([stretches] * 4 + [True]))
        self.least, self.most = tensor(MOVES)
        self.moves = torch.zeros_like(self.freedom)  # of the low x, low y, high x and high y faces, and of all in z

    def _offsets(self, moves: Tensor) -> Tensor:
        return torch.cat([moves[:4].view(2, 2), moves[4].expand(2, 1)], dim=1)

    def distances(self, latent: Tensor, moves: Tensor) -> Tensor:
        """The paper's X(p), in metres, for each point in each pose."""
        offsets = self._offsets(moves)
        pivot = torch.lerp(offsets[0], offsets[1], self.pivot_share)
        points = self.points + (pivot - self.unturn @ pivot)[self.pose_of]
        box = self.box + offsets
        points = self.box[0] + (points - box[0]) * (self.box[1] - self.box[0]) / (box[1] - box[0])
        beyond = torch.cat([self.solids[:, :1] - points, points - self.solids[:, 1:]], dim=2)
        outside = beyond.amax(dim=2).amin(dim=0)
        # Sinking into the furniture until a point stands in front of the part is no way out.
        inside = beyond[..., :5].amax(dim=2).where(beyond[..., 5] < 0, UNSEEN).amin(dim=0)
        lying = points @ self.to_shape
        cells = torch.stack([_interpolate(lying[:, axis], *ruler) for axis, ruler in enumerate(self.rulers)], dim=1)
        field = field_at(self.models.autoencoder.decode(latent)[0], cells) * METRES_PER_CELL
        # The field is truncated and counts in cells, so the boxes give the distance wherever they bound it.
        return torch.where(
            outside > 0, outside, torch.where(field < -METRES_PER_CELL, inside, torch.maximum(inside, field))
        )

    def loss(self, latent: Tensor, moves: Tensor) -> Tensor:
        """Eq. 11."""
        distances, poses = self.distances(latent, moves), len(self.slack)
        collision = distances.new_zeros(poses).index_add(0, self.pose_of, (self.clearance - distances).relu())
        nearest = distances.new_full((poses,), UNSEEN).scatter_reduce(0, self.pose_of, distances, "amin")
        contact = (nearest - self.slack).relu() * (nearest < UNSEEN)
        at_rest, in_motion = collision[0] + contact[0], collision.mean() + contact.mean()
        return at_rest + in_motion

    def _step(self, latent: Tensor) -> tuple[Tensor, Tensor]:
        """The loss here, and the latent after the step that would remove it if it were linear."""
        with torch.enable_grad():
            latent, moves = latent.detach().requires_grad_(), self.moves.detach().requires_grad_()
            loss = self.loss(latent, moves)
            by_latent, by_moves = torch.autograd.grad(loss, (latent, moves))
        by_latent, by_moves = by_latent * LATENT_PER_METRE, by_moves * self.freedom
        slope = (by_latent.square().sum() + by_moves.square().sum()).sqrt().clamp(min=1e-9)
        length = (1.2 * loss.detach() / slope).clamp(max=LONGEST_STEP) / slope
        self.moves = (self.moves - length * by_moves).clamp(self.least, self.most)
        return loss.detach(), latent.detach() - length * by_latent * LATENT_PER_METRE

    def steer(self, latent: Tensor) -> Tensor:
        return self._step(latent)[1]

    def polish(self, latent: Tensor, steps: int) -> tuple[Tensor, Placement]:
        """Goes on steering the finished latent. Returns the best one met, with its placement."""
        best = np.inf, latent, self.moves
        for _ in range(steps):
            moves = self.moves
            loss, stepped = self._step(latent)
            best = min(best, (float(loss), latent, moves), key=lambda entry: entry[0])
            if best[0] < 1e-5:
                break
            latent = stepped
        return best[1], self.placement.stretched(self.placement.box + self._offsets(best[2]).cpu().numpy())
