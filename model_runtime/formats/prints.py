"""Writes prints as STL and 3MF, in millimetres."""

from pathlib import Path

import numpy as np
from trimesh import Scene, Trimesh

from ..geometry.solids import arrays_of
from ..geometry.transforms import Array
from ..model.fixing import Fixing
from ..printing.gauge import test_piece

BETWEEN = 5.0  # millimetres, between pieces laid out on the bed
Indexed = tuple[Array, Array]  # vertices and faces


def write_stl(mesh: Indexed, path: Path) -> None:
    Trimesh(*mesh, process=False).export(path, "stl")


def on_plates(meshes: dict[str, Indexed], bed: tuple[float, float, float]) -> list[dict[str, Indexed]]:
    """Pieces that lie at the origin, set out in rows on as many beds as they need, the deepest first."""
    plates: list[dict[str, Indexed]] = [{}]
    corner, row_depth = np.zeros(3), 0.0
    for name, (vertices, faces) in sorted(meshes.items(), key=lambda item: -np.ptp(item[1][0][:, 1])):
        width, depth, _ = np.ptp(vertices, axis=0)
        if corner[0] and corner[0] + width > bed[0]:
            corner, row_depth = np.array([0, corner[1] + row_depth + BETWEEN, 0]), 0.0
        if corner[1] and corner[1] + depth > bed[1]:
            corner, plates = np.zeros(3), [*plates, {}]
        plates[-1][name] = vertices + corner, faces
        corner, row_depth = corner + np.array([width + BETWEEN, 0, 0]), max(row_depth, depth)
    return plates


def write_3mf(meshes: dict[str, Indexed], path: Path) -> None:
    """One object for each piece."""
    scene = Scene()
    for name, mesh in meshes.items():
        scene.add_geometry(Trimesh(*mesh, process=False), geom_name=name, node_name=name)
    scene.export(path, "3mf")


def write_test_piece(path: Path, fixing: Fixing | None) -> None:
    if fixing and fixing.is_shaft:
        fixing.check("knob")
    write_stl(arrays_of(test_piece(fixing)), path)
