"""The recipes for Complete Part's networks. Each resumes from what its folder holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from numpy.random import Generator
from torch import Tensor, nn

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.kinds import DRAWER
from ..model_runtime.networks.autoencoder import Autoencoder
from ..model_runtime.networks.curve_model import CurveModel
from ..model_runtime.networks.denoiser import Denoiser
from ..model_runtime.networks.models import WEIGHTS
from ..model_runtime.networks.names import NamedRows, Network
from ..model_runtime.networks.pose import PoseModel
from ..model_runtime.networks.weights import load_weights, save_weights
from ..model_runtime.service.staging import recorded_file
from .curve_examples import curve_example
from .dataset import Batch, dataset, draw, joined
from .examples import FIELD_STEP, PROCEDURAL, piece_example, pose_example, shape_example
from .furniture.house_style import DRAWN
from .loop import optimise
from .objectives import autoencoder_losses, curve_losses, denoiser_losses, pose_losses

SHAPES, PIECES, POSES = 20_000, 7_000, 90_000
AUTOENCODER_STEPS, WIDENING_STEPS, DENOISER_STEPS, POSE_STEPS = 22_000, 11_000, 6_000, 18_000
CURVES, CURVE_STEPS = 32_000, 3_000


@dataclass(frozen=True)
class Run:
    folder: Path
    effort: float
    device: torch.device
    taught: frozenset[str] = PROCEDURAL  # the kinds and styles that its examples show

    def scaled(self, count: int) -> int:
        return max(2, round(count * self.effort))

    def examples(self, make: Callable[[Generator], dict[str, Array]], count: int, name: str) -> Batch:
        return dataset(make, self.scaled(count), self.folder / name)

    def new(self, network: Callable[[], Network]) -> Network:
        torch.manual_seed(0)
        return network().to(self.device)

    def trained(self, name: str, network: Callable[[], Network]) -> Network:
        """As this folder has it or, failing that, as PhysPart ships it."""
        own = self.folder / f"{name}.safetensors"
        return load_weights(network(), own if own.exists() else WEIGHTS / own.name).to(self.device)

    def train(
        self, name: str, network: nn.Module, losses: Callable[[], dict[str, Tensor]], steps: int, rate: float
    ) -> None:
        optimise(network.requires_grad_(), losses, self.scaled(steps), rate, self.folder / f"{name}.checkpoint")

    def save(self, name: str, network: nn.Module) -> None:
        if isinstance(network, NamedRows) and "labels" not in network.names:
            network.mark_learnt(self.taught)
        with recorded_file(self.folder / f"{name}.safetensors") as staged:
            save_weights(network, staged)


@torch.no_grad()
def encoded(data: Batch, autoencoder: Autoencoder) -> Batch:
    """The examples with latents in place of their fields."""
    device = autoencoder.bases.device
    latents = [autoencoder.encode(chunk.to(device) * FIELD_STEP).cpu() for chunk in data["field"].split(64)]
    return {name: values for name, values in data.items() if name != "field"} | {"latent": torch.cat(latents)}


def train_shapes(run: Run) -> None:
    """The autoencoder learns the parts first, and is then widened to the pieces of whole objects."""
    parts = run.examples(shape_example, SHAPES, "shapes")
    fields = joined({"field": parts["field"]}, run.examples(piece_example, PIECES, "pieces"))
    parts["field"] = fields["field"][: len(parts["style"])]
    network = run.new(Autoencoder)
    run.train(
        "autoencoder",
        network,
        lambda: autoencoder_losses(network, draw(parts, 32, run.device)),
        AUTOENCODER_STEPS,
        2e-3,
    )
    run.train(
        "widening", network, lambda: autoencoder_losses(network, draw(fields, 32, run.device)), WIDENING_STEPS, 1.2e-3
    )
    run.save("autoencoder", network)
    latents, denoiser = encoded(parts, network), run.new(Denoiser)
    run.train(
        "denoising", denoiser, lambda: denoiser_losses(denoiser, draw(latents, 64, run.device)), DENOISER_STEPS, 1e-3
    )
    run.save("denoiser", denoiser)


def train_curves(run: Run) -> None:
    data, network = run.examples(curve_example, CURVES, "curves"), run.new(CurveModel)
    run.train("curves", network, lambda: curve_losses(network, draw(data, 256, run.device)), CURVE_STEPS, 3e-3)
    replace(run, taught=frozenset({*DRAWN, *DRAWER.styles})).save("curves", network)


def train_pose(run: Run) -> None:
    data, network = run.examples(pose_example, POSES, "poses"), run.new(PoseModel)
    run.train("pose", network, lambda: pose_losses(network, draw(data, 32, run.device)), POSE_STEPS, 3e-3)
    run.save("pose", network)
