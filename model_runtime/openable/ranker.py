"""A small graph network that tells how likely each outline is to be one whole front, and how that would open.

It is written with operators alone, so that it runs on numpy's arrays here and is trained on torch's tensors.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from ..geometry.transforms import Array

FILE = Path(__file__).parent.parent / "weights" / "fronts.safetensors"
MOTIONS = ("drawer", "side door", "bottom flap", "top flap")
ROUNDS = 2  # in which each outline hears from those that it is related to


def logistic(logits: Any) -> Any:
    return 1 / (1 + np.e ** -logits.clip(-30, 30))


def logits_of(weights: Mapping[str, Any], signs: Any, relations: Any) -> list[Any]:
    """Before and after each round, (members, sides, n, 6): roughly a front, closely one, and each of MOTIONS.

    `signs` is (sides, n, signs) and `relations` is (sides, kinds, n, n).
    """
    (sides, kinds, count, _), members = relations.shape, len(weights["signs.bias"])

    def layer(name: str, inputs: Any) -> Any:
        return inputs @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def heard(said: Any) -> Any:
        """Each outline's sums over each kind of relation: from (members, rows, m) to (members, rows, kinds, m)."""
        sums = relations.reshape(sides, -1, count) @ said.swapaxes(0, 1).reshape(sides, count, -1)
        return (
            sums.reshape(sides, kinds, count, members, -1)
            .swapaxes(1, 3)
            .swapaxes(0, 1)
            .reshape(members, sides * count, kinds, -1)
        )

    state = layer("hidden", layer("signs", signs.reshape(sides * count, -1)).clip(0)).clip(0)
    found = [layer("logits", state)]
    for number in range(ROUNDS):
        voice = logistic(found[-1][..., 1:2])  # the likelier a front, the more it counts
        news = heard(voice * layer(f"said{number}", state)) / (heard(voice) + 0.3)
        news = layer(f"heard{number}", news.reshape(members, sides * count, -1)) + layer(f"own{number}", state)
        state = state + layer(f"told{number}", news.clip(0))
        found.append(layer("logits", state))
    return [logits.reshape(members, sides, count, -1) for logits in found]


@cache
def _weights() -> dict[str, Array]:
    return load_file(FILE)


def ranked(signs: Array, relations: Array) -> tuple[Array, Array, Array]:
    """For each outline: how likely it is to be roughly a front, and closely one, and the logits of MOTIONS."""
    logits = logits_of(_weights(), signs[None], relations[None].astype(np.float32))[-1].mean(axis=(0, 1))
    return logistic(logits[:, 0]), logistic(logits[:, 1]), logits[:, 2:]
