"""Muon, the optimiser that steps along the orthogonalised momentum. torch's own takes no convolutions."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16: elsewhere it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz iteration, for a matrix no taller than it is wide."""
    matrix = (matrix / (matrix.norm() + 1e-12)).to(torch.bfloat16 if has_bfloat16(matrix.device) else torch.float32)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: Iterable[Tensor], rate: float, decay: float) -> None:
        super().__init__(weights, {"lr": rate, "weight_decay": decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[0]
        for weight in (weight for weight in group["params"] if weight.grad is not None):
            state = self.state[weight]
            if not state:
                state["momentum"] = torch.zeros_like(weight)
            ahead = torch.lerp(weight.grad, state["momentum"].lerp_(weight.grad, 0.05), 0.95).flatten(1)
            update = _orthogonalised(ahead.T).T if len(ahead) > ahead.shape[1] else _orthogonalised(ahead)
            length = 0.2 * max(ahead.shape) ** 0.5  # as long a step as AdamW takes at the same rate
            weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(
                update.reshape(weight.shape), alpha=group["lr"] * length
            )
