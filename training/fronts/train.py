"""Draws the examples, fits the ranker to them and writes its weights. It takes about eight minutes of one core."""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from torch.nn import functional

from ...model_runtime.geometry.transforms import Array
from ...model_runtime.openable.ranker import FILE, MOTIONS, ROUNDS, logits_of
from ...model_runtime.openable.signs import relations_of
from ..dataset import FIRST_SEED
from .examples import Example, examples

OBJECTS, EPOCHS, BATCH = 2400, 14, 16
MEMBERS, WIDTH = 3, 40  # their mean is steadier than any one of them on furniture unlike the generator's
MESSAGE = 6  # numbers that an outline tells the others
ROUGHLY, CLOSELY = (0.45, 0.6), (0.8, 0.95)  # the overlaps between which each target rises from 0 to 1
NOISE, DROPPED = 0.08, 0.06  # real furniture never gives quite the signs that procedural furniture does
UNLINKED = 0.15  # of the kinds of relation, so that no neighbour is relied on
Tensors = dict[str, torch.Tensor]


def _fresh(signs: int, relations: int) -> Tensors:
    shapes = {"signs": (signs, 2 * WIDTH), "hidden": (2 * WIDTH, WIDTH), "logits": (WIDTH, 2 + len(MOTIONS))}
    shapes |= {f"{name}{number}": (WIDTH, WIDTH) for name in ("own", "told") for number in range(ROUNDS)}
    for number in range(ROUNDS):
        shapes |= {f"said{number}": (WIDTH, MESSAGE), f"heard{number}": (relations * MESSAGE, WIDTH)}
    weights = {f"{name}.weight": torch.randn(MEMBERS, *shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights |= {f"{name}.bias": torch.zeros(MEMBERS, 1, shape[1]) for name, shape in shapes.items()}
    return {name: tensor.requires_grad_() for name, tensor in weights.items()}


def _padded(arrays: list[Array]) -> torch.Tensor:
    """(batch, ...), with zeros beyond each array's own shape."""
    batch = np.zeros((len(arrays), *np.max([array.shape for array in arrays], axis=0)), arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(batch)


def _batch(group: list[Example]) -> list[torch.Tensor]:
    rows = (
        (one.signs, relations_of(one.rectangles), one.overlaps, one.motions, np.ones(len(one.signs), np.float32))
        for one in group
    )
    return [_padded(list(arrays)) for arrays in zip(*rows, strict=True)]


def _loss(weights: Tensors, batch: list[torch.Tensor], usual: torch.Tensor) -> torch.Tensor:
    signs, relations, overlaps, motions, real = batch
    signs = torch.where(torch.rand(len(signs), 1, len(usual)) < DROPPED, usual, signs)
    relations = relations & (torch.rand(*relations.shape[:2], 1, 1) > UNLINKED)
    rounds = logits_of(weights, signs + NOISE * torch.randn_like(signs), relations.float())
    targets = torch.stack(
        [((overlaps - low) / (high - low)).clip(0, 1) for low, high in (ROUGHLY, CLOSELY)], -1
    ).float()
    shares, loss = real * (1 + 2 * targets[..., 1]) / real.sum(-1, keepdim=True).sqrt(), torch.zeros(())
    for logits, worth in zip(rounds, [*[0.3] * ROUNDS, 1], strict=True):
        wrong = (functional.softplus(logits[..., :2]) - targets * logits[..., :2]).sum(-1)
        chosen = (logits[..., 2:].log_softmax(-1) * functional.one_hot(motions.clip(0), len(MOTIONS))).sum(-1)
        loss = loss + worth * (shares * (wrong - chosen * targets[..., 1] * (motions >= 0))).sum()
    return loss / len(signs) / MEMBERS


def fitted(sides: list[Example], epochs: int) -> dict[str, Array]:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    sides = sorted(sides, key=lambda side: len(side.signs))  # so that a batch is hardly padded
    batches = [_batch(sides[start : start + BATCH]) for start in range(0, len(sides), BATCH)]
    usual = torch.from_numpy(np.vstack([side.signs for side in sides]).mean(axis=0))
    weights = _fresh(len(usual), batches[0][1].shape[1])
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=epochs * len(batches), pct_start=0.1)
    for epoch in range(epochs):
        losses = []
        for number in torch.randperm(len(batches)):
            optimiser.zero_grad()
            (loss := _loss(weights, batches[number], usual)).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 2)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"Epoch {epoch + 1}: {np.mean(losses):.3f}", flush=True)
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=OBJECTS)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--out", type=Path, default=FILE)
    options = parser.parse_args()
    torch.set_num_threads(1)
    seeds = range(FIRST_SEED, FIRST_SEED + options.objects)
    save_file(fitted([side for seed in seeds for side in examples(seed)], options.epochs), options.out)


if __name__ == "__main__":
    main()
