"""The one training loop, with checkpoints."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from tqdm import tqdm

from .dataset import save_whole

CHECKPOINT_EVERY = 500


def _restore(network: nn.Module, optimiser: torch.optim.Optimizer, checkpoint: Path) -> int:
    saved = load_file(checkpoint)
    network.load_state_dict({name: saved[f"network/{name}"] for name in network.state_dict()})
    moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for key, value in saved.items():
        if key.startswith("optimiser/"):
            _, index, name = key.split("/")
            moments[int(index)][name] = value
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    # The fused optimiser reads a weight and its moments in the same order in memory.
    for weight, state in optimiser.state.items():
        state.update({name: torch.empty_like(weight).copy_(state[name]) for name in ("exp_avg", "exp_avg_sq")})
    return int(saved["step"])


def _store(network: nn.Module, optimiser: torch.optim.Optimizer, step: int, checkpoint: Path) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in moments.items()}
    save_whole(tensors | {"step": torch.tensor(step)}, checkpoint)


def optimise(
    network: nn.Module, losses: Callable[[], dict[str, Tensor]], steps: int, rate: float, checkpoint: Path
) -> None:
    """Minimises the sum of `losses()`. A run that is stopped and resumed ends with the same weights."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    first = _restore(network, optimiser, checkpoint) if checkpoint.exists() else 0
    network.train()
    recent: dict[str, Tensor] = {}
    with tqdm(range(first, steps), checkpoint.stem, steps, initial=first, mininterval=5) as progress:
        for step in progress:
            if step % CHECKPOINT_EVERY == 0:
                torch.manual_seed(step)
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 200, 1, (steps - step) / (0.6 * steps))
            terms = losses()
            optimiser.zero_grad()
            torch.stack(list(terms.values())).sum().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimiser.step()
            recent = {name: torch.lerp(recent.get(name, term), term, 0.01).detach() for name, term in terms.items()}
            if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
                _store(network, optimiser, step + 1, checkpoint)
                progress.set_postfix({name: f"{term:.4f}" for name, term in recent.items()})
    network.eval()
