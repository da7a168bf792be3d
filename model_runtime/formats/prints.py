"""Writes prints as STL and 3MF, in millimetres."""

from pathlib import Path

import numpy as np
from trimesh import Scene, Trimesh

from ..geometry.solids import arrays_of
from ..geometry.transforms import Array
from ..printing.hardware import test_piece

BETWEEN = 5.0  # millimetres, between pieces laid out on the bed
Indexed = tuple[Array, Array]  # vertices and faces


def write_stl(mesh: Indexed, path: Path) -> None:
    Trimesh(*mesh, process=False).export(path, "stl")


def _laid_out(meshes: list[Indexed], bed_width: float) -> list[Indexed]:
    placed, corner, row_depth = [], np.zeros(3), 0.0
    for vertices, faces in meshes:
        width, depth, _ = np.ptp(vertices, axis=0)
        if corner[0] and corner[0] + width > bed_width:
            corner, row_depth = np.array([0, corner[1] + row_depth + BETWEEN, 0]), 0.0
        placed.append((vertices + corner, faces))
        corner, row_depth = corner + np.array([width + BETWEEN, 0, 0]), max(row_depth, depth)
    return placed


def write_3mf(meshes: dict[str, Indexed], path: Path, bed_width: float | None) -> None:
    """One object for each piece: where it stands or, given the bed's width, in rows."""
    placed = _laid_out(list(meshes.values()), bed_width) if bed_width else meshes.values()
    scene = Scene()
    for name, mesh in zip(meshes, placed, strict=True):
        scene.add_geometry(Trimesh(*mesh, process=False), geom_name=name, node_name=name)
    scene.export(path, "3mf")


def write_test_piece(path: Path) -> None:
    write_stl(arrays_of(test_piece()), path)
