"""Rebuilds every weight file from procedural furniture. Stop it at any time: the same command goes on."""

import argparse
from pathlib import Path

import torch

from ..model_runtime.networks.autoencoder import Autoencoder
from ..model_runtime.networks.denoiser import Denoiser
from ..model_runtime.networks.models import best_device, save_weights
from ..model_runtime.networks.pose import PoseModel
from .dataset import dataset, draw
from .examples import FIELD_STEP, pose_example, shape_example
from .loop import optimise
from .objectives import autoencoder_losses, denoiser_losses, pose_losses

SHAPES, AUTOENCODER_STEPS, DENOISER_STEPS = 20_000, 22_000, 6_000
POSES, POSE_STEPS = 90_000, 18_000


def _scaled(count: int, effort: float) -> int:
    return max(2, round(count * effort))


def train_shapes(folder: Path, effort: float, device: torch.device) -> None:
    data = dataset(shape_example, _scaled(SHAPES, effort), folder / "shapes")
    fields = {"field": data.pop("field")}
    torch.manual_seed(0)
    autoencoder, denoiser = Autoencoder().to(device), Denoiser().to(device)
    optimise(
        autoencoder,
        lambda: autoencoder_losses(autoencoder, draw(fields, 32, device)),
        _scaled(AUTOENCODER_STEPS, effort),
        2e-3,
        folder / "autoencoder.checkpoint",
    )
    save_weights(autoencoder, folder / "autoencoder.safetensors")
    with torch.no_grad():
        latents = [autoencoder.encode(chunk.to(device) * FIELD_STEP) for chunk in fields["field"].split(64)]
    data["latent"] = torch.cat(latents).cpu()
    optimise(
        denoiser,
        lambda: denoiser_losses(denoiser, draw(data, 64, device)),
        _scaled(DENOISER_STEPS, effort),
        1e-3,
        folder / "denoiser.checkpoint",
    )
    save_weights(denoiser, folder / "denoiser.safetensors")


def train_pose(folder: Path, effort: float, device: torch.device) -> None:
    data = dataset(pose_example, _scaled(POSES, effort), folder / "poses")
    torch.manual_seed(0)
    network = PoseModel().to(device)
    optimise(
        network,
        lambda: pose_losses(network, draw(data, 32, device)),
        _scaled(POSE_STEPS, effort),
        3e-3,
        folder / "pose.checkpoint",
    )
    save_weights(network, folder / "pose.safetensors")


def main(arguments: list[str] | None = None) -> None:
    stages = {"shapes": train_shapes, "pose": train_pose}
    parser = argparse.ArgumentParser(prog="python -m physpart.training.train", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/training"), help="for data, checkpoints and weights")
    parser.add_argument("--only", choices=stages, help="the two stages are independent, and can run side by side")
    parser.add_argument("--effort", type=float, default=1.0, help="scales the amount of data and the number of steps")
    options = parser.parse_args(arguments)
    torch.set_flush_denormal(True)
    for name in [options.only] if options.only else stages:
        stages[name](options.out, options.effort, best_device())


if __name__ == "__main__":
    main()
