"""Weight files: safetensors in half precision, which state their format and the names that they learnt."""

from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from ..errors import PartError
from .names import Network, filled, stated_names

FORMATS = ("1", "2")  # the last is written


def save_weights(network: nn.Module, path: Path) -> None:
    state = {name: value.half() if value.is_floating_point() else value for name, value in network.state_dict().items()}
    unfinished = path.with_suffix(".partial")
    metadata = {"format": FORMATS[-1]} | stated_names(network)
    save_file({name: value.cpu().contiguous() for name, value in state.items()}, unfinished, metadata)
    unfinished.chmod(0o644)
    unfinished.replace(path)


def load_weights(network: Network, path: Path) -> Network:
    try:
        with safe_open(path, "pt", backend="pread") as file:
            metadata = file.metadata() or {}
        if (stated := metadata.get("format", "none")) not in FORMATS:
            raise PartError(
                f"The weights in {path} are of format {stated}, and this PhysPart reads formats "
                f"{' and '.join(FORMATS)}. Use the release that trained them, or train them again."
            )
        return filled(network, load_file(path, backend="pread"), metadata)
    except (OSError, SafetensorError, RuntimeError, KeyError, ValueError) as error:
        raise PartError(
            f"The weights in {path} are missing or damaged ({error}). "
            "Choose a folder that `physpart train` wrote, or reinstall PhysPart."
        ) from error
