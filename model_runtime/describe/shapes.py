"""Each node's solid, from its geometry code by the shape prior, and by Complete Part's sampler, decoder and meshers."""

from dataclasses import replace

import numpy as np
import torch
from manifold3d import Manifold
from torch.nn import functional as F

from ..errors import PartError
from ..geometry.boxes import size
from ..geometry.solids import box_of
from ..model.kinds import PIECE
from ..model.placement import Placement
from ..networks.autoencoder import LATENT, Autoencoder
from ..networks.batching import collated
from ..networks.denoiser import box_arrays
from ..networks.samplers import sample_latents
from ..networks.shape_prior import ENTRIES, ShapePrior
from ..parts.generate import Shape
from ..parts.kinds.drawer import with_face
from ..parts.meshing import mesh
from .tree import CODE, Node

CODE_WEIGHT = 1.0


class Shaper:
    """Nodes of one label share their code and their noise, so that siblings match; of one size, their solid too."""

    def __init__(self, prior: ShapePrior, autoencoder: Autoencoder, rng: np.random.Generator) -> None:
        self.prior, self.autoencoder, self.rng = prior, autoencoder, rng
        self._looks: dict[str, dict[str, np.ndarray]] = {}
        self._solids: dict[tuple[object, ...], Manifold] = {}

    @torch.no_grad()
    def _generated(self, placement: Placement, node: Node, coded: bool) -> Manifold:
        self.prior.require(placement.style)
        codes = np.minimum(node.values[CODE][: len(self.prior.books)], ENTRIES - 1)
        look = self._looks.setdefault(
            node.label.name, {"codes": codes, "noise": self.rng.standard_normal(LATENT, np.float32)}
        )
        batch = collated([box_arrays(placement) | look], self.prior.books.device)
        conditions = self.prior.condition(
            F.one_hot(batch["codes"].long(), ENTRIES).float(), batch["measures"], batch["style"]
        )
        latent = sample_latents(self.prior, conditions, batch["noise"], CODE_WEIGHT * coded)
        return mesh(Shape(placement, self.autoencoder.decode(latent)[0].cpu()))

    def _made(self, placement: Placement, node: Node) -> Manifold:
        solid = self._generated(placement, node, True)
        if placement.kind is PIECE and not solid.is_empty():  # pieces must meet, so each fills its box exactly
            box = box_of(solid)
            return solid.translate(tuple(-box[0])).scale(tuple(size(placement.box) / size(box)))
        return with_face(solid, placement, lambda door: self._generated(door, node, False))

    def solid(self, placement: Placement, node: Node) -> Manifold:
        if any((size(box) <= 0).any() for box in placement.solids):
            raise PartError(f"The {node.label.role} has no room.")
        corner = placement.box[0]
        at_origin = replace(
            placement,
            box=placement.box - corner,
            pocket=None if placement.pocket is None else placement.pocket - corner,
        )
        key = node.label.name, *np.round(at_origin.solids, 7).ravel()
        if key not in self._solids:
            self._solids[key] = self._made(at_origin, node)
        return self._solids[key].translate(tuple(corner))
