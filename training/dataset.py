"""Examples on disk, in shards, so that making them can be stopped and resumed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.networks.batching import Batch

SHARD = 500
FIRST_SEED = 1_000_000  # smaller seeds are left to tests and benchmarks, which must not have been trained on


def save_whole(tensors: Batch, path: Path) -> None:
    unfinished = path.with_suffix(".partial")
    save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, unfinished)
    unfinished.replace(path)


def cached(path: Path, make: Callable[[], Batch]) -> Batch:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        save_whole(make(), path)
    return load_file(path, backend="pread")


def collected(made: list[dict[str, Array]]) -> Batch:
    return {name: torch.from_numpy(np.stack([one[name] for one in made])) for first in made[:1] for name in first}


def stacked(make: Callable[[Generator], dict[str, Array]], seeds: range) -> Batch:
    return collected([make(np.random.default_rng(seed)) for seed in seeds])


def dataset(make: Callable[[Generator], dict[str, Array]], count: int, folder: Path) -> Batch:
    """`count` examples, read from the folder where they were made before."""
    data: Batch = {}
    for start in tqdm(range(0, count, SHARD), desc=folder.name, unit="shard"):
        seeds = range(FIRST_SEED + start, FIRST_SEED + min(start + SHARD, count))
        path = folder / f"{seeds.start}-{seeds.stop}.safetensors"
        for name, values in cached(path, partial(stacked, make, seeds)).items():
            if name not in data:
                data[name] = values.new_empty(count, *values.shape[1:])
            data[name][start : start + len(values)] = values
    return data


def joined(*sets: Batch) -> Batch:
    """All their examples, with the keys that they have in common."""
    return {name: torch.cat([data[name] for data in sets]) for name in sets[0] if all(name in data for data in sets)}


def draw(data: Batch, count: int, device: torch.device) -> Batch:
    chosen = torch.randint(len(next(iter(data.values()))), (count,))
    return {name: values.index_select(0, chosen).to(device) for name, values in data.items()}
