"""Loads and saves the trained networks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from ..articulation import Array
from ..errors import PartError
from .autoencoder import Autoencoder
from .denoiser import Denoiser
from .pose import PoseModel

WEIGHTS = Path(__file__).parent.parent / "weights"
Network = TypeVar("Network", bound=nn.Module)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def save_weights(network: nn.Module, path: Path) -> None:
    state = {name: value.half() if value.is_floating_point() else value for name, value in network.state_dict().items()}
    save_file({name: value.cpu().contiguous() for name, value in state.items()}, path, {"format": "1"})


def load_weights(network: Network, path: Path) -> Network:
    try:
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise PartError(f"The weights in {path} are missing or damaged ({error}). Reinstall PhysPart.") from error
    return network.eval().requires_grad_(False)


@dataclass(frozen=True)
class Models:
    pose: PoseModel
    autoencoder: Autoencoder
    denoiser: Denoiser
    device: torch.device

    @classmethod
    def load(cls, folder: Path = WEIGHTS, device: torch.device | None = None) -> Self:
        device = device or best_device()
        return cls(
            load_weights(PoseModel(), folder / "pose.safetensors").to(device),
            load_weights(Autoencoder(), folder / "autoencoder.safetensors").to(device),
            load_weights(Denoiser(), folder / "denoiser.safetensors").to(device),
            device,
        )

    @property
    def device_name(self) -> str:
        return f"CUDA, {torch.cuda.get_device_name(self.device)}" if self.device.type == "cuda" else "CPU"

    def tensor(self, array: Array) -> torch.Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.device)

    def batch_of_one(self, arrays: dict[str, Array]) -> dict[str, torch.Tensor]:
        return {name: torch.as_tensor(array[None], device=self.device) for name, array in arrays.items()}
