"""Examples on disk, in shards, so that making them can be stopped and resumed."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from ..model_runtime.articulation import Array

Batch = dict[str, torch.Tensor]
SHARD = 500
FIRST_SEED = 1_000_000  # smaller seeds are left to tests and benchmarks, which must not have been trained on


def save_whole(tensors: Batch, path: Path) -> None:
    partial = path.with_suffix(".partial")
    save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, partial)
    partial.replace(path)


def dataset(make: Callable[[Generator], dict[str, Array]], count: int, folder: Path) -> Batch:
    """`count` examples, read from the folder where they were made before."""
    folder.mkdir(parents=True, exist_ok=True)
    data: Batch = {}
    for start in tqdm(range(0, count, SHARD), desc=folder.name, unit="shard"):
        seeds = range(FIRST_SEED + start, FIRST_SEED + min(start + SHARD, count))
        path = folder / f"{seeds.start}-{seeds.stop}.safetensors"
        if not path.exists():
            made = [make(np.random.default_rng(seed)) for seed in seeds]
            save_whole({name: torch.from_numpy(np.stack([one[name] for one in made])) for name in made[0]}, path)
        for name, values in load_file(path).items():
            if name not in data:
                data[name] = values.new_empty(count, *values.shape[1:])
            data[name][start : start + len(values)] = values
    return data


def draw(data: Batch, count: int, device: torch.device) -> Batch:
    chosen = torch.randint(len(next(iter(data.values()))), (count,))
    return {name: values.index_select(0, chosen).to(device) for name, values in data.items()}
