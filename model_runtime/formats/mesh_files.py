"""Reads a mesh file of any format, as it stands in the file."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.mesh import Mesh
from .gltf_import import read_gltf
from .instances import Stored
from .obj_import import read_obj
from .ply_import import read_ply
from .sources import Sources
from .stl_import import read_stl

TO_Z_UP = {"Z": np.eye(3), "Y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])}
Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # from the scene to a file with Y up
LFS_POINTER = b"version https://git-lfs"

Reader = Callable[[Path, Sources], Stored]


def _usually(up: str, read: Callable[[Path, Sources], Mesh]) -> Reader:
    """For a format whose files state no axes or units: metres, and the up axis that Blender's importer assumes."""
    return lambda path, sources: Stored(read(path, sources), up, is_stated=False)


def _on_demand(module: str, name: str) -> Reader:
    """For a format whose library takes a while to load."""
    return lambda path, sources: getattr(import_module(f".{module}", __package__), name)(path, sources)


FORMATS: dict[str, Reader] = {
    ".obj": _usually("Y", read_obj),
    ".stl": _usually("Z", read_stl),
    ".ply": _usually("Z", read_ply),
    ".glb": _usually("Y", read_gltf),
    ".gltf": _usually("Y", read_gltf),
    ".dae": _on_demand("dae_import", "read_dae"),
    ".fbx": _on_demand("fbx_import", "read_fbx"),
    ".3mf": _on_demand("threemf_import", "read_3mf"),
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), _on_demand("usd_import", "read_usd")),
}


def read_stored(path: Path, sources: Sources) -> Stored:
    if path.suffix.lower() not in FORMATS:
        raise PartError(
            f"{path.name} is not a format that PhysPart reads: use {', '.join(FORMATS)} or .urdf or .blend."
        )
    with sources.require(path).open("rb") as file:
        if file.read(len(LFS_POINTER)) == LFS_POINTER:
            raise PartError(f"The input {path.name} is only a Git LFS pointer. Run `git lfs pull` to fetch the mesh.")
    try:
        with np.errstate(invalid="ignore"):
            stored = FORMATS[path.suffix.lower()](path, sources)
    except (PartError, OSError, MemoryError, ImportError):
        raise
    except Exception as error:  # a damaged file can fail at any step
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise PartError(f"The input {path.name} is cut short or damaged: {cause}") from error
    if not np.isfinite(stored.mesh.vertices).all():
        raise PartError(f"{path.name} has vertices that are not numbers (NaN or infinite). Delete or repair them.")
    if not 0 < stored.unit < np.inf or stored.up not in TO_Z_UP:
        raise PartError(f"The input {path.name} is damaged: it gives its unit as {stored.unit} m, with {stored.up} up.")
    return stored


def read_mesh_file(path: Path, sources: Sources) -> tuple[Mesh, str]:
    """The mesh in metres, as far as its file says, but in the file's own axes; and which of them is up."""
    stored = read_stored(path, sources)
    return replace(stored.mesh, vertices=stored.unit * stored.mesh.vertices), stored.up


def read_mesh(path: Path) -> tuple[Array, str]:
    """The file's triangles alone, and its format's usual up axis."""
    mesh, up = read_mesh_file(path, Sources())
    return mesh.triangles, up
