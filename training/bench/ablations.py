"""ArtFormer's ablations: Describe Object's networks, each with one thing left out."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from ...model_runtime.describe.encoders import Source
from ...model_runtime.describe.models import ObjectModels
from ...model_runtime.describe.transformer import ArticulationTransformer
from ...model_runtime.networks.autoencoder import Autoencoder
from ...model_runtime.networks.shape_prior import CODE, ENTRIES, ShapePrior
from ...model_runtime.networks.weights import load_weights
from ..objects.stages import Captions, train_prior, train_words
from ..stages import Run

STEPS = 800


class _NoPositions(nn.Module):
    def forward(self, nodes: Tensor, paths: Tensor) -> Tensor:
        return torch.zeros_like(nodes)


class PositionlessTransformer(ArticulationTransformer):
    def __init__(self) -> None:
        super().__init__()
        self.positions = _NoPositions()


class OneBookPrior(ShapePrior):
    def __init__(self) -> None:
        super().__init__()
        self.books = nn.Parameter(torch.randn(1, ENTRIES, CODE))


# Each one's transformer, its prior, and the name of the prior's file.
ABLATIONS: dict[str, tuple[type[ArticulationTransformer], type[ShapePrior], str]] = {
    "short": (ArticulationTransformer, ShapePrior, "shape_prior"),
    "no_tree_positions": (PositionlessTransformer, ShapePrior, "shape_prior"),
    "one_codebook": (ArticulationTransformer, OneBookPrior, "shape_prior_1"),
}


def train_ablations(run: Run, source: Source) -> None:
    """Three short runs on words alone, alike but for what they leave out."""
    autoencoder, captions = run.trained("autoencoder", Autoencoder), Captions(run, source)
    for name, (transformer, prior, prior_name) in ABLATIONS.items():
        codes, network = train_prior(run, autoencoder, run.new(prior), prior_name), run.new(transformer)
        train_words(run, network, captions, codes, name, STEPS)
        run.save(name, network)


def ablated(models: ObjectModels, folder: Path, device: torch.device) -> Iterator[tuple[str, ObjectModels]]:
    """Each ablation's name and its networks, from the folder that they were trained in."""
    for name, (transformer, prior, prior_name) in ABLATIONS.items():
        own_transformer = load_weights(transformer(), folder / f"{name}.safetensors").to(device)
        own_prior = load_weights(prior(), folder / f"{prior_name}.safetensors").to(device)
        yield name, replace(models, transformer=own_transformer, prior=own_prior)
