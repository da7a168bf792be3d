"""Describe Object's trained networks."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch

from ..networks.autoencoder import Autoencoder
from ..networks.curve_model import CurveModel
from ..networks.models import WEIGHTS
from ..networks.shape_prior import ShapePrior
from ..networks.weights import load_weights
from .transformer import ArticulationTransformer


@dataclass(frozen=True)
class ObjectModels:
    transformer: ArticulationTransformer
    prior: ShapePrior
    autoencoder: Autoencoder
    curves: CurveModel


@cache
def object_models(device: torch.device, folder: Path = WEIGHTS) -> ObjectModels:
    """Other weights for Complete Part do not apply here: the prior only speaks the latents of its own autoencoder.

    A network that the folder lacks is the shipped one.
    """

    def path(name: str) -> Path:
        own = folder / f"{name}.safetensors"
        return own if own.exists() else WEIGHTS / own.name

    return ObjectModels(
        load_weights(ArticulationTransformer(), folder / "articulation.safetensors").to(device),
        load_weights(ShapePrior(), folder / "shape_prior.safetensors").to(device),
        load_weights(Autoencoder(), path("autoencoder")).to(device),
        load_weights(CurveModel(), path("curves")).to(device),
    )
