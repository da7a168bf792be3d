"""Depth maps of the furniture, as the pose model reads them."""

from dataclasses import dataclass

import numpy as np

from ..geometry.transforms import Array

CELLS = 64
LINES, SAMPLES = 8, 64  # of a close-up
NOTHING = -4.0  # the depth recorded where no surface is seen


@dataclass(frozen=True)
class Survey:
    """Depth maps on a grid that has the mark at its centre, in the slot's frame."""

    columns: Array  # (CELLS + 1,) x of the cells' edges
    rows: Array  # (CELLS + 1,) y
    depths: Array  # (4, rows, columns) z - level of: nearest surface, farthest, faces that look along x, along y
    level: float  # roughly the z of the furniture's front
    height: float  # of the mark above the furniture's lowest point
    marked: bool

    def cell_size(self, axis: int, at: float) -> float:
        edges = (self.columns, self.rows)[axis]
        return float(np.interp(at, (edges[1:] + edges[:-1]) / 2, np.diff(edges)))
