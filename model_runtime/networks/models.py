"""Complete Part's trained networks, and the batched stages that they make up. These need only torch and numpy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch

from .autoencoder import Autoencoder
from .batching import Batch, Batcher
from .denoiser import Denoiser
from .pose import PoseModel, Reading, marginals
from .samplers import sample_boxes, sample_latents
from .steering import Steering

WEIGHTS = Path(__file__).parent.parent / "weights"
CLOUD_WEIGHT = 1.5  # the paper's omega 1
POLISH_STEPS = 12


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class Models:
    pose: PoseModel
    autoencoder: Autoencoder
    denoiser: Denoiser
    device: torch.device

    @classmethod
    def load(
        cls, folder: Path = WEIGHTS, device: torch.device | None = None, read: Callable[..., Any] | None = None
    ) -> Self:
        """`read` fills a network from its file, where the safetensors library is not to be had."""
        if read is None:
            from .weights import load_weights

            read = load_weights
        device = device or best_device()
        return cls(
            read(PoseModel(), folder / "pose.safetensors").to(device),
            read(Autoencoder(), folder / "autoencoder.safetensors").to(device),
            read(Denoiser(), folder / "denoiser.safetensors").to(device),
            device,
        )

    @property
    def device_name(self) -> str:
        return f"CUDA, {torch.cuda.get_device_name(self.device)}" if self.device.type == "cuda" else "CPU"

    @property
    def at_once(self) -> int:
        """How many candidates or jobs are worth running as one batch."""
        return 8 if self.device.type == "cuda" else 1

    def read_surveys(self, batch: Batch) -> Batch:
        return self.pose.read(**batch)._asdict()

    def draw_boxes(self, batch: Batch) -> Batch:
        """From readings and `noise` to boxes, the one of least energy first."""
        reading = Reading(*(batch[name] for name in Reading._fields))
        boxes = sample_boxes(self.pose, reading, batch["noise"])
        energy = self.pose.assess(reading, boxes)[0] - marginals(reading).log_density(boxes).sum(dim=-1)
        return {"boxes": boxes.take_along_dim(energy.argsort()[..., None], dim=1)}

    def draw_shapes(self, batch: Batch) -> Batch:
        """From conditions, `noise` and a guide to the decoder's profiles, and how far guidance moved each box."""
        conditions = self.denoiser.condition(batch["cloud"], batch["measures"], batch["style"])
        steering = Steering(batch, self.autoencoder)
        steer = None if steering.is_idle(batch["noise"]) else steering.steer
        latent = sample_latents(self.denoiser, conditions, batch["noise"], CLOUD_WEIGHT, steer)
        latent, offsets = steering.polish(latent, POLISH_STEPS if steer else 0)
        return {"profiles": self.autoencoder.decode(latent), "offsets": offsets}

    @cached_property
    def readings(self) -> Batcher:
        return Batcher(self.read_surveys, self.device)

    @cached_property
    def boxes(self) -> Batcher:
        return Batcher(self.draw_boxes, self.device)

    @cached_property
    def shapes(self) -> Batcher:
        return Batcher(self.draw_shapes, self.device)
