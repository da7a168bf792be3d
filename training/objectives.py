"""What each network is trained to minimise."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from ..model_runtime.model.kinds import KINDS
from ..model_runtime.networks.autoencoder import LEVELS, Autoencoder, field_on_grid
from ..model_runtime.networks.curve_model import CurveModel
from ..model_runtime.networks.denoiser import LATENT_SCALE, Denoiser, LatentDiffusion, signal_share
from ..model_runtime.networks.lattice import TRUNCATION
from ..model_runtime.networks.pose import NOISE_RANGE, PoseModel, Reading, marginals
from ..model_runtime.networks.shape_prior import ShapePrior, gumbel_softmax
from .dataset import Batch
from .examples import FIELD_STEP
from .muon import mixed_precision

CLOSE_UP_NOISE = 6.0  # of 255: so that no close-up is learnt by heart


def autoencoder_losses(network: Autoencoder, batch: Batch) -> dict[str, Tensor]:
    fields = batch["field"].float().mul_(FIELD_STEP)
    latents = network.encode(fields)
    # A little noise makes the decoder forgive a denoiser that misses by a level.
    profiles = network.decode(latents + torch.randn_like(latents) * 0.2 / LEVELS)
    return {"field": field_loss(profiles, fields), "latent": 0.01 * latents.pow(6).mean()}


def field_loss(profiles: Tensor, fields: Tensor) -> Tensor:
    x, y, z = (slice(start, None, 2) for start in torch.randint(2, (3,)).tolist())
    truth = fields[:, x, y, z].contiguous()
    error = field_on_grid(profiles[:, 0, x], profiles[:, 1, y], profiles[:, 2, z]) - truth
    with torch.no_grad():
        far = truth.abs() > TRUNCATION - FIELD_STEP
        # Beyond the truncation only the sign matters, and being farther still is no error.
        weight = torch.where(far, torch.where(error * truth > 0, 0.01, 0.15), 1.0 + 2.0 * (truth.abs() < 0.7))
    error = error.abs()
    return (weight * error * (1 + 3 * error)).mean()


def denoiser_losses(network: Denoiser, batch: Batch) -> dict[str, Tensor]:
    return _diffusion_losses(network, batch, network.condition(batch["cloud"], batch["measures"], batch["style"]))


def curve_losses(network: CurveModel, batch: Batch) -> dict[str, Tensor]:
    lines = batch["lines"].float()
    lines += CLOSE_UP_NOISE * torch.rand_like(lines[:, :1, :1]) * torch.randn_like(lines)
    with mixed_precision(lines.device):
        seen, kin = network.read(lines, batch["view"], batch["sizes"])
        free = network.free_condition(batch["measures"], batch["style"])
        losses = _diffusion_losses(network, batch, (free + seen, free), draws=3)
    return losses | {"kin": 0.1 * F.cross_entropy(kin.float(), batch["kin"])}


def prior_losses(network: ShapePrior, batch: Batch) -> dict[str, Tensor]:
    choices = gumbel_softmax(network.logits(batch["latent"], batch["measures"], batch["style"]))
    return _diffusion_losses(network, batch, network.condition(choices, batch["measures"], batch["style"]))


def _diffusion_losses(
    network: LatentDiffusion, batch: Batch, conditions: tuple[Tensor, Tensor], draws: int = 4
) -> dict[str, Tensor]:
    """With several `draws` of noise for each condition, which is the costly part."""
    clean = LATENT_SCALE * batch["latent"].repeat(draws, 1)
    informed, free = (condition.repeat(draws, 1) for condition in conditions)
    time = torch.rand(len(clean), device=clean.device)
    signal = signal_share(time)[:, None]
    noisy = signal.sqrt() * clean + (1 - signal).sqrt() * torch.randn_like(clean)
    condition = torch.where(torch.rand_like(signal) < 0.3, free, informed)
    return {"latent": F.mse_loss(network(noisy, time, condition), clean)}


def _mirrored(batch: Batch) -> Batch:
    """The same surveys with left and right exchanged."""
    edges, box, hinge = batch["edges"].clone(), batch["box"].clone(), batch["hinge"]
    edges[:, 0] = -edges[:, 0].flip(-1)
    is_grip = torch.tensor(2 * [kind.is_grip for kind in KINDS.values()] + [False], device=box.device)[batch["task"]]
    box[:, :2] = torch.where(is_grip[:, None], box[:, :2] * box.new_tensor([-1, 1]), -box[:, :2].flip(-1))
    hinge = torch.where((hinge == 0) | (hinge == 1), 1 - hinge, hinge)
    return batch | {"depths": batch["depths"].flip(-1), "edges": edges, "box": box, "hinge": hinge}


def _rivals(reading: Reading, count: int) -> Tensor:
    """Boxes whose six numbers are each drawn on their own: what the energy model learns to rank below the truth."""
    chosen = torch.multinomial(reading.logits.softmax(dim=-1).flatten(0, 1), count, True).view(-1, 6, count)
    centres, spreads = reading.centres.gather(2, chosen), reading.spreads.gather(2, chosen)
    return (centres + spreads * torch.randn_like(centres)).transpose(1, 2).detach()


def pose_losses(network: PoseModel, batch: Batch, regress: bool = False) -> dict[str, Tensor]:
    """With `regress`, it learns to name the one box outright: the paper's ablation."""
    if torch.rand(()) < 0.5:
        batch = _mirrored(batch)
    truth, missing = batch["box"][:, None], batch["lacks"] > 0
    with mixed_precision(truth.device):
        reading = network.read(batch["depths"], batch["edges"], batch["height"], batch["task"])

    low, high = math.log(NOISE_RANGE[0] * 5), math.log(NOISE_RANGE[1])
    noise = torch.empty(len(truth), 4, 1, device=truth.device).uniform_(low, high).exp()
    denoised = network.denoise(reading, truth + noise * torch.randn_like(truth.expand(-1, 4, -1)), noise)
    energy, hinge, style = network.assess(reading, torch.cat([truth, _rivals(reading, 7)], dim=1))

    def where_missing(losses: Tensor) -> Tensor:
        return (losses.reshape(len(truth), -1).mean(dim=1) * missing).mean()

    of_box = {
        "marginal": where_missing(-marginals(reading).log_density(truth)),
        "score": where_missing(-denoised.log_density(truth)),
        "energy": 0.2 * where_missing(-(-energy).log_softmax(dim=1)[:, 0]),
    }
    if regress:
        of_box = {"box": 30 * where_missing((marginals(reading).mean() - truth).abs())}
    return of_box | {
        "hinge": 0.3 * where_missing(F.cross_entropy(hinge[:, 0], batch["hinge"], ignore_index=-1, reduction="none")),
        "style": 0.2 * where_missing(F.cross_entropy(style[:, 0], batch["style"], reduction="none")),
        "lacks": F.cross_entropy(reading.lacks, batch["lacks"]),
    }
