"""Reads furniture from OBJ, STL, PLY and glTF files.

OBJ and PLY each have their own reader because trimesh fans concave faces, which would roof over an opening.
"""

import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import assimp_py
import numpy as np
import pyvista_miniply
import trimesh

from ..errors import PartError
from ..geometry.transforms import Array

LARGEST_FILE = 2 * 1024**3
TO_Z_UP = {"Z": np.eye(3), "Y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])}


def _is_cut_short(obj: str) -> bool:
    """OBJ states no length. The sign of a cut is a last line left open, with corners or vertices left over."""
    if obj.endswith("\n"):
        return False
    last = obj.rpartition("\n")[2].split()
    used = set(re.findall(r"\s(-?\d+)", " ".join(re.findall(r"^\s*f\s.*", obj, re.MULTILINE))))
    unused = len(used) < len(re.findall(r"^\s*v\s", obj, re.MULTILINE)) and "-1" not in used
    return unused or (last[:1] == ["f"] and len(last) < 4)


def _read_obj(path: Path) -> Array:
    text = "\n".join(re.split(r"\r\n?|\n", trimesh.util.decode_text(path.read_bytes()).lstrip("\ufeff")))
    if _is_cut_short(text):
        raise ValueError("it ends in the middle of a line")
    statements = re.findall(r"^[ \t]*((?:v|vt|vn|f)[ \t].*)", text.replace("\\\n", " "), re.MULTILINE)
    with TemporaryDirectory() as folder:
        surfaces = Path(folder, path.name)
        surfaces.write_text("\n".join(statements) + "\n", encoding="utf-8")
        meshes = assimp_py.import_file(str(surfaces), assimp_py.Process_Triangulate).meshes
    return np.concatenate([np.reshape(mesh.vertices, (-1, 3))[np.reshape(mesh.indices, (-1, 3))] for mesh in meshes])


def _read_ply(path: Path) -> Array:
    vertices, faces = pyvista_miniply.read(str(path))[:2]
    if faces is None or vertices is None:
        raise ValueError("it has no complete list of faces")
    return vertices[faces]


def _read_with_trimesh(path: Path) -> Array:
    mesh = trimesh.load_mesh(path, process=False, skip_materials=True)
    if not len(mesh.faces):
        raise ValueError("it has no complete list of faces")
    return mesh.vertices.view(np.ndarray)[mesh.faces]


# Each format's reader, and the up axis that Blender's importer assumes.
FORMATS: dict[str, tuple[Callable[[Path], Array], str]] = {
    ".obj": (_read_obj, "Y"),
    ".stl": (_read_with_trimesh, "Z"),
    ".ply": (_read_ply, "Z"),
    ".glb": (_read_with_trimesh, "Y"),
    ".gltf": (_read_with_trimesh, "Y"),
}


def require_file(path: Path) -> None:
    if not path.is_file():
        raise PartError(f"The input {path} does not exist.")
    if path.stat().st_size == 0:
        raise PartError(f"The input {path.name} is empty.")
    if path.stat().st_size > LARGEST_FILE:
        raise PartError(f"The input {path.name} is over the limit of 2 GB. Export the one piece of furniture.")


def read_mesh(path: Path) -> tuple[Array, str]:
    """The file's triangles as they stand in it, and its format's usual up axis."""
    if path.suffix.lower() not in FORMATS:
        raise PartError(
            f"{path.name} is not a format that PhysPart reads: use {', '.join(FORMATS)} or .urdf or .blend."
        )
    require_file(path)
    reader, up = FORMATS[path.suffix.lower()]
    try:
        return np.asarray(reader(path), float), up
    except Exception as error:  # each parser fails in its own way
        raise PartError(f"The input {path.name} is cut short or damaged: {error}") from error
