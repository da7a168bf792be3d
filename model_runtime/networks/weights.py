"""Weight files: safetensors in half precision, which state their format."""

from pathlib import Path
from typing import TypeVar

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from ..errors import PartError

FORMAT = "1"
Network = TypeVar("Network", bound=nn.Module)


def save_weights(network: nn.Module, path: Path) -> None:
    state = {name: value.half() if value.is_floating_point() else value for name, value in network.state_dict().items()}
    unfinished = path.with_suffix(".partial")
    save_file({name: value.cpu().contiguous() for name, value in state.items()}, unfinished, {"format": FORMAT})
    unfinished.chmod(0o644)
    unfinished.replace(path)


def load_weights(network: Network, path: Path) -> Network:
    try:
        with safe_open(path, "pt", backend="pread") as file:
            stated = (file.metadata() or {}).get("format", "none")
        if stated != FORMAT:
            raise PartError(
                f"The weights in {path} are of format {stated}, and this PhysPart reads format {FORMAT}. "
                "Use the release that trained them, or train them again."
            )
        network.load_state_dict(load_file(path, backend="pread"))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise PartError(
            f"The weights in {path} are missing or damaged ({error}). "
            "Choose a folder that `physpart train` wrote, or reinstall PhysPart."
        ) from error
    return network.eval().requires_grad_(False)
