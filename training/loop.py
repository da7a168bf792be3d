"""The one training loop, with checkpoints."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.optim import Optimizer
from tqdm import tqdm

from .dataset import save_whole
from .muon import Muon

CHECKPOINT_EVERY = 250


def _optimisers(network: nn.Module, rate: float) -> list[Optimizer]:
    """Muon for the weight matrices, where it needs a fraction of AdamW's steps, and AdamW for the rest."""
    layers = (layer for layer in network.modules() if isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d))
    matrices = {layer.weight: None for layer in layers if min(layer.weight.flatten(1).shape) >= 16}
    others = [weight for weight in network.parameters() if weight not in matrices]
    return [Muon(list(matrices), rate, 0.03), torch.optim.AdamW(others, rate, (0.9, 0.98), weight_decay=0, fused=True)]


def _restore(network: nn.Module, optimisers: list[Optimizer], checkpoint: Path) -> int:
    saved = load_file(checkpoint, backend="pread")  # Windows cannot replace a file that is mapped
    network.load_state_dict({name: saved[f"network/{name}"] for name in network.state_dict()})
    for number, optimiser in enumerate(optimisers):
        moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, value in saved.items():
            if key.startswith(f"optimiser{number}/"):
                _, index, name = key.split("/")
                moments[int(index)][name] = value
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return int(saved["step"])


def _store(network: nn.Module, optimisers: list[Optimizer], step: int, checkpoint: Path) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for index, moments in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser{number}/{index}/{name}": value for name, value in moments.items()}
    save_whole(tensors | {"step": torch.tensor(step)}, checkpoint)


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Flushing them speeds training up, but must end with it: it makes scipy's KD-tree crash."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_denormals()
def optimise(
    network: nn.Module, losses: Callable[[], dict[str, Tensor]], steps: int, rate: float, checkpoint: Path
) -> None:
    """Minimises the sum of `losses()`. A run that is stopped and resumed ends with the same weights."""
    optimisers = _optimisers(network, rate)
    first = _restore(network, optimisers, checkpoint) if checkpoint.exists() else 0
    network.train()
    recent: dict[str, Tensor] = {}
    with tqdm(range(first, steps), checkpoint.stem, steps, initial=first, mininterval=5) as progress:
        for step in progress:
            if step % CHECKPOINT_EVERY == 0:
                torch.manual_seed(step)
            terms = losses()
            network.zero_grad()
            torch.stack(list(terms.values())).sum().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 100, 1, (steps - step) / (0.8 * steps))
                optimiser.step()
            recent = {name: torch.lerp(recent.get(name, term), term, 0.01).detach() for name, term in terms.items()}
            if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
                _store(network, optimisers, step + 1, checkpoint)
                progress.set_postfix({name: f"{term:.4f}" for name, term in recent.items()})
    network.eval()
