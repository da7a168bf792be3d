"""Writes a part to mesh files."""

from pathlib import Path

import numpy as np
from trimesh import Trimesh

from .articulation import Part
from .mesh_files import TO_Z_UP


def _write_ply(part: Part, path: Path) -> None:
    """In double precision, which trimesh lacks: far from the origin, single precision eats the clearance."""
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(part.vertices)}\n"
        "property double x\nproperty double y\nproperty double z\n"
        f"element face {len(part.faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    faces = np.full(len(part.faces), 3, [("count", "u1"), ("corners", "<i4", 3)])
    faces["corners"] = part.faces
    path.write_bytes(header.encode() + part.vertices.astype("<f8").tobytes() + faces.tobytes())


def write_part(part: Part, path: Path, print_scale: float = 1.0) -> None:
    """PLY is in the scene's frame, STL in millimetres on the print, OBJ and glTF in metres with Y up."""
    if path.suffix == ".ply":
        return _write_ply(part, path)
    vertices = part.vertices * 1000 * print_scale if path.suffix == ".stl" else part.vertices @ TO_Z_UP["Y"]
    Trimesh(vertices, part.faces, process=False).export(path)
