"""A decoded signed distance field, as the meshers read it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.ndimage import map_coordinates

from ...geometry.transforms import Array
from ...networks.autoencoder import field_on_grid
from ...networks.lattice import TRUNCATION, Lattice, lattice_for
from ..generate import Shape

LOPSIDED = 0.002  # of the nodes: if fewer differ from their mirror image by a cell, the shape is meant to be symmetric


@dataclass(frozen=True)
class Field:
    values: Array  # at each ruler's nodes
    lattice: Lattice
    box: Array  # around the whole part

    @classmethod
    def of(cls, shape: Shape) -> Self:
        lattice = lattice_for(shape.placement)
        nodes = [torch.as_tensor(np.abs(ruler.nodes).astype(int)) for ruler in lattice]
        values = field_on_grid(*(shape.profiles[axis, nodes[axis]] for axis in range(3))).numpy()
        values = values.clip(-TRUNCATION, TRUNCATION)
        for axis in range(2):
            mirrored = np.flip(values, axis)
            if (np.abs(values - mirrored) > 1).mean() < LOPSIDED:
                values = (values + mirrored) / 2
        return cls(values, lattice, shape.placement.lying.envelope)

    def at_cells(self, x: Array, y: Array, z: Array) -> Array:
        places = [cells - ruler.cells[0] for cells, ruler in zip((x, y, z), self.lattice, strict=True)]
        return map_coordinates(self.values, np.array(np.broadcast_arrays(*places)), order=1, mode="nearest")

    def at(self, x: Array, y: Array, z: Array) -> Array:
        """The signed distance, in cells, at points given in metres."""
        return self.at_cells(*(ruler.to_cells(metres) for ruler, metres in zip(self.lattice, (x, y, z), strict=True)))
