"""Complete Part's trained networks, and the batched stages that they make up."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import torch

from ..errors import PartError
from .autoencoder import Autoencoder
from .batching import Batch, Batcher
from .curve_coding import LAYOUTS
from .curve_model import CurveModel
from .denoiser import Denoiser
from .pose import PoseModel, Reading, marginals
from .samplers import STEPS, sample_boxes, sample_latents
from .steering import Steering
from .weights import load_weights

WEIGHTS = Path(__file__).parent.parent / "weights"
CLOUD_WEIGHT = 1.5  # the paper's omega 1
CLOSE_UP_WEIGHT = 1.0  # any more would exaggerate the neighbour, where the aim is to match it
POLISH_STEPS = 12


@cache
def cuda_fault() -> str:
    """Why the GPU that torch sees cannot be used, or "". A build may see a card that it has no kernels for."""
    if torch.cuda.is_available():
        try:
            square = torch.ones(2, 2, device="cuda")
            (square @ square).sum().item()
        except Exception as error:  # the type differs between builds and drivers
            cause = str(error).strip().partition("\n")[0]
            return f"torch {torch.__version__} cannot run on this GPU ({cause})"
    return ""


def best_device(wanted: str = "auto") -> torch.device:
    """The device for "cpu", "cuda" or "auto", which takes CUDA if a kernel runs there."""
    has_cuda = wanted != "cpu" and torch.cuda.is_available() and not cuda_fault()
    if wanted == "cuda" and not has_cuda:
        cause = cuda_fault() or f"torch {torch.__version__} finds no CUDA GPU"
        raise PartError(f"The device is set to CUDA, but {cause}. Set it to auto or CPU.")
    return torch.device("cuda" if has_cuda else "cpu")


def device_note(wanted: str) -> str:
    """A sentence for the user if "auto" fell back to the CPU, else empty."""
    return f"The CPU is used, because {cuda_fault()}." if wanted == "auto" and cuda_fault() else ""


@dataclass(frozen=True)
class Models:
    pose: PoseModel
    autoencoder: Autoencoder
    denoiser: Denoiser
    device: torch.device
    curves: CurveModel | None = field(default=None, kw_only=True)  # without it, every shape is a field

    @classmethod
    def load(cls, folder: Path = WEIGHTS, device: torch.device | None = None) -> Self:
        device, curves = device or best_device(), folder / "curves.safetensors"
        return cls(
            load_weights(PoseModel(), folder / "pose.safetensors").to(device),
            load_weights(Autoencoder(), folder / "autoencoder.safetensors").to(device),
            load_weights(Denoiser(), folder / "denoiser.safetensors").to(device),
            device,
            curves=load_weights(CurveModel(), curves).to(device) if curves.exists() or folder == WEIGHTS else None,
        )

    def knows_curves(self, style: str) -> bool:
        """Whether a part of that style is drawn as curves or, if it is a drawer, has a front that is."""
        return self.curves is not None and self.curves.knows(style)

    def draws(self, style: str) -> bool:
        """Whether the whole of such a part is drawn as curves."""
        return style in LAYOUTS and self.knows_curves(style)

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

    def read_close_ups(self, batch: Batch) -> Batch:
        assert self.curves
        return dict(zip(("seen", "kin"), self.curves.read(**batch), strict=True))

    def draw_curves(self, batch: Batch) -> Batch:
        """From a box, a style, what was `seen` and `noise` to curves. They fill their box, so guidance moves that."""
        assert self.curves
        free, steering = self.curves.free_condition(batch["measures"], batch["style"]), Steering(batch)
        numbers = sample_latents(self.curves, (free + batch["seen"], free), batch["noise"], CLOSE_UP_WEIGHT)
        offsets = steering.polish(numbers, 0 if steering.is_idle(numbers) else STEPS + POLISH_STEPS)[1]
        return {"numbers": numbers, "offsets": offsets}

    @cached_property
    def close_ups(self) -> Batcher:
        return Batcher(self.read_close_ups, self.device)

    @cached_property
    def drawings(self) -> Batcher:
        return Batcher(self.draw_curves, self.device)

    @cached_property
    def readings(self) -> Batcher:
        return Batcher(self.read_surveys, self.device)

    @cached_property
    def boxes(self) -> Batcher:
        return Batcher(self.draw_boxes, self.device)

    @cached_property
    def shapes(self) -> Batcher:
        return Batcher(self.draw_shapes, self.device)
