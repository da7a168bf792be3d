"""The paper's baseline and ablations: each is Complete Part's networks with one of them exchanged."""

from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from ...model_runtime.networks.autoencoder import LATENT, Autoencoder, mlp
from ...model_runtime.networks.denoiser import WIDTH, Denoiser
from ...model_runtime.networks.models import Models
from ...model_runtime.networks.pose import PoseModel, Reading, marginals
from ...model_runtime.networks.weights import load_weights
from ..dataset import Batch, draw
from ..examples import FIELD_STEP, pose_example, shape_example
from ..objectives import denoiser_losses, field_loss, pose_losses
from ..stages import DENOISER_STEPS, SHAPES, Run, encoded

VAE_STEPS, REGRESSION_STEPS, REGRESSION_POSES = 3_000, 1_500, 15_000
DIVERGENCE_WEIGHT = 3e-3


class BoxlessDenoiser(Denoiser):
    def free_condition(self, measures: Tensor, style: Tensor) -> Tensor:
        return self.style(style)


class ShapeVAE(nn.Module):
    """The 3D-CVAE: a variational autoencoder of fields, told all that the denoiser is told."""

    def __init__(self) -> None:
        super().__init__()
        self.fields, self.conditions = Autoencoder(), Denoiser()
        self.posterior = mlp(LATENT + WIDTH, WIDTH, WIDTH, 2 * LATENT)
        self.lift = mlp(LATENT + WIDTH, WIDTH, WIDTH, LATENT)

    def condition(self, batch: Batch) -> Tensor:
        return self.conditions.condition(batch["cloud"], batch["measures"], batch["style"])[0]

    def decode(self, code: Tensor, condition: Tensor) -> Tensor:
        return self.fields.decode(self.lift(torch.cat([code, condition], dim=1)).tanh())

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        fields, condition = batch["field"].float().mul_(FIELD_STEP), self.condition(batch)
        mean, spread = self.posterior(torch.cat([4 * self.fields.encode(fields), condition], dim=1)).chunk(2, dim=1)
        divergence = (mean**2 + (2 * spread).exp() - 1 - 2 * spread).sum(dim=1).mean() / 2
        profiles = self.decode(mean + spread.exp() * torch.randn_like(mean), condition)
        return {"field": field_loss(profiles, fields), "divergence": DIVERGENCE_WEIGHT * divergence}


@dataclass(frozen=True)
class Variational(Models):
    vae: ShapeVAE

    def draw_shapes(self, batch: Batch) -> Batch:
        profiles = self.vae.decode(batch["noise"], self.vae.condition(batch))
        return {"profiles": profiles, "offsets": torch.zeros_like(batch["box"])}


class Regressing(Models):
    def draw_boxes(self, batch: Batch) -> Batch:
        reading = Reading(*(batch[name] for name in Reading._fields))
        return {"boxes": marginals(reading).mean().expand_as(batch["noise"])}


def baselines(models: Models, folder: Path) -> dict[str, Models]:
    pose, autoencoder, denoiser, device = models.pose, models.autoencoder, models.denoiser, models.device
    vae = load_weights(ShapeVAE(), folder / "vae.safetensors").to(device)
    regressor = load_weights(PoseModel(), folder / "regression.safetensors").to(device)
    boxless = load_weights(BoxlessDenoiser(), folder / "boxless.safetensors").to(device)
    return {
        "vae": Variational(pose, autoencoder, denoiser, device, vae),
        "regression": Regressing(regressor, autoencoder, denoiser, device),
        "boxless": Models(pose, autoencoder, boxless, device),
    }


def train_shape_baselines(run: Run) -> None:
    autoencoder, shapes = run.trained("autoencoder", Autoencoder), run.examples(shape_example, SHAPES, "shapes")
    latents, boxless = encoded(shapes, autoencoder), run.new(BoxlessDenoiser)
    run.train("boxless", boxless, lambda: denoiser_losses(boxless, draw(latents, 64, run.device)), DENOISER_STEPS, 1e-3)
    run.save("boxless", boxless)
    vae = run.new(ShapeVAE)
    vae.fields, vae.conditions = deepcopy(autoencoder), run.trained("denoiser", Denoiser)
    run.train("vae", vae, lambda: vae.losses(draw(shapes, 32, run.device)), VAE_STEPS, 1e-3)
    run.save("vae", vae)


def train_regression(run: Run) -> None:
    poses, pose = run.examples(pose_example, REGRESSION_POSES, "poses"), run.trained("pose", PoseModel)
    run.train("regression", pose, lambda: pose_losses(pose, draw(poses, 32, run.device), True), REGRESSION_STEPS, 5e-4)
    run.save("regression", pose)


def train_baselines(run: Run) -> None:
    """The variational autoencoder and the regression start from the trained networks that they stand in for."""
    train_shape_baselines(run)
    train_regression(run)
