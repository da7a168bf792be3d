"""Each node's solid, by Complete Part's curve model for fronts and grips, and else by the shape prior from its code."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import torch
from manifold3d import Manifold
from torch.nn import functional as F

from ..errors import PartError
from ..geometry.boxes import size
from ..geometry.solids import scaled_to
from ..geometry.transforms import Array
from ..model.kinds import PIECE
from ..model.placement import Placement
from ..model.request import Detail
from ..networks.autoencoder import LATENT
from ..networks.batching import collated
from ..networks.curve_coding import LAYOUTS, NUMBERS, decode_curves
from ..networks.denoiser import box_arrays
from ..networks.samplers import sample_latents
from ..networks.shape_prior import ENTRIES
from ..parts.generate import Shape
from ..parts.kinds.drawer import with_face
from ..parts.meshing import mesh, swept
from .models import ObjectModels
from .tree import CODE, Node

T = TypeVar("T")
CODE_WEIGHT = 1.0
TYPICAL = 0.7  # of unit noise: fronts and grips vary, but keep away from the oddest


class Shaper:
    """Nodes of one label share their code and their noise, so that siblings match; of one size, their solid too."""

    def __init__(self, models: ObjectModels, rng: np.random.Generator, detail: Detail = "medium") -> None:
        self.models, self.rng, self.detail, self.device = models, rng, detail, models.prior.books.device
        self._noise = {is_grip: TYPICAL * rng.standard_normal(NUMBERS, np.float32) for is_grip in (True, False)}
        self._looks: dict[str, dict[str, Array]] = {}
        self._made: dict[tuple[object, ...], Any] = {}

    def _once(self, name: str, lengths: Array, make: Callable[[], T]) -> T:
        key = name, *np.round(lengths, 7).ravel()
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    @torch.no_grad()
    def _drawn(self, placement: Placement) -> Manifold:
        """All fronts share their noise, and so their edges and frames; and so do all grips."""

        def draw() -> Manifold:
            curves, noise = self.models.curves, self._noise[placement.kind.is_grip]
            batch = collated([box_arrays(placement) | {"noise": noise}], self.device)
            free = curves.free_condition(batch["measures"], batch["style"])
            numbers = sample_latents(curves, (free, free), batch["noise"], 1.0)[0].cpu().numpy()
            return swept(decode_curves(numbers, placement.style), placement, self.detail)

        return self._once(f"{placement.style} curves", placement.box, draw)

    @torch.no_grad()
    def _profiles(self, placement: Placement, node: Node) -> torch.Tensor:
        prior = self.models.prior
        prior.require(placement.style)
        codes = np.minimum(node.values[CODE][: len(prior.books)], ENTRIES - 1)
        look = self._looks.setdefault(
            node.label.name, {"codes": codes, "noise": self.rng.standard_normal(LATENT, np.float32)}
        )
        batch = collated([box_arrays(placement) | look], self.device)
        conditions = prior.condition(
            F.one_hot(batch["codes"].long(), ENTRIES).float(), batch["measures"], batch["style"]
        )
        return self.models.autoencoder.decode(sample_latents(prior, conditions, batch["noise"], CODE_WEIGHT))[0].cpu()

    def _solid(self, placement: Placement, node: Node) -> Manifold:
        if placement.style in LAYOUTS:
            return self._drawn(placement)
        # Equal drawers share a field, though a thicker wall beside one leaves it a slightly smaller box.
        profiles = self._once(f"{node.label.name} field", placement.box, lambda: self._profiles(placement, node))
        solid = mesh(Shape(placement, profiles))
        if solid.is_empty():
            return solid
        if placement.kind is PIECE:  # pieces must meet, so each fills its box exactly
            return scaled_to(solid, placement.box)
        return with_face(solid, replace(placement, face=placement.face or "slab"), self._drawn)

    def solid(self, placement: Placement, node: Node) -> Manifold:
        if any((size(box) <= 0).any() for box in placement.solids):
            raise PartError(f"The {node.label.role} has no room.")
        corner = placement.box[0]
        pocket = None if placement.pocket is None else placement.pocket - corner
        at_origin = replace(placement, box=placement.box - corner, pocket=pocket)
        solid = self._once(node.label.name, np.array(at_origin.solids), lambda: self._solid(at_origin, node))
        return solid.translate(tuple(corner))
