"""Reads a mesh file of any format, as it stands in the file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.mesh import Mesh
from .gltf_import import read_gltf
from .obj_import import read_obj
from .ply_import import read_ply
from .sources import Sources
from .stl_import import read_stl

TO_Z_UP = {"Z": np.eye(3), "Y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])}
Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # from the scene to a file with Y up
LFS_POINTER = b"version https://git-lfs"

# Each format's reader, and the up axis that Blender's importer assumes.
FORMATS: dict[str, tuple[Callable[[Path, Sources], Mesh], str]] = {
    ".obj": (read_obj, "Y"),
    ".stl": (read_stl, "Z"),
    ".ply": (read_ply, "Z"),
    ".glb": (read_gltf, "Y"),
    ".gltf": (read_gltf, "Y"),
}


def read_mesh_file(path: Path, sources: Sources) -> tuple[Mesh, str]:
    """The mesh, and its format's usual up axis."""
    if path.suffix.lower() not in FORMATS:
        raise PartError(
            f"{path.name} is not a format that PhysPart reads: use {', '.join(FORMATS)} or .urdf or .blend."
        )
    reader, up = FORMATS[path.suffix.lower()]
    with sources.require(path).open("rb") as file:
        if file.read(len(LFS_POINTER)) == LFS_POINTER:
            raise PartError(f"The input {path.name} is only a Git LFS pointer. Run `git lfs pull` to fetch the mesh.")
    try:
        with np.errstate(invalid="ignore"):
            mesh = reader(path, sources)
    except (PartError, OSError, MemoryError):
        raise
    except Exception as error:  # a damaged file can fail at any step
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise PartError(f"The input {path.name} is cut short or damaged: {cause}") from error
    if not np.isfinite(mesh.vertices).all():
        raise PartError(f"{path.name} has vertices that are not numbers (NaN or infinite). Delete or repair them.")
    return mesh, up


def read_mesh(path: Path) -> tuple[Array, str]:
    """The file's triangles alone, and its format's usual up axis."""
    mesh, up = read_mesh_file(path, Sources())
    return mesh.triangles, up
