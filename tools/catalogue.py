"""Brings textured furniture from Debian's sweethome3d-furniture package into Blender, at its real size."""

import re
import zipfile
from pathlib import Path, PurePosixPath

import bpy
import numpy as np
from mathutils import Matrix

LIBRARIES = Path("/usr/share/sweethome3d/furniture")
CATALOGUE = "PluginFurnitureCatalog.properties"


def entries(library: str) -> dict[str, dict[str, str]]:
    """What the catalogue says of each model, by the last word of its id."""
    with zipfile.ZipFile(LIBRARIES / f"{library}.sh3f") as archive:
        text = archive.read(CATALOGUE).decode("latin-1")
    found: dict[str, dict[str, str]] = {}
    for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*?)\s*$", text, re.MULTILINE):
        found.setdefault(number, {})[key] = value
    return {entry["id"].partition("#")[2]: entry for entry in found.values() if "id" in entry}


def add_model(library: str, name: str, folder: Path) -> bpy.types.Object:
    """One object, standing on the origin and facing -Y. Its files are unpacked into the folder."""
    entry = entries(library)[name]
    model = PurePosixPath(entry["model"].lstrip("/"))
    own = f"{model.parent}/" if entry.get("multiPartModel") == "true" else str(model)
    with zipfile.ZipFile(LIBRARIES / f"{library}.sh3f") as archive:
        archive.extractall(folder, [file for file in archive.namelist() if file.startswith(own)])
    bpy.ops.wm.obj_import(filepath=str(folder / model), use_split_objects=False)
    obj = bpy.context.selected_objects[0]
    rotation = np.reshape([float(n) for n in entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split()], (3, 3))
    obj.data.transform(obj.matrix_basis @ Matrix(rotation.tolist()).to_4x4())
    points = np.array([vertex.co for vertex in obj.data.vertices])
    low, high = points.min(axis=0), points.max(axis=0)
    size = np.array([float(entry[side]) for side in ("width", "depth", "height")]) / 100
    foot = [*(low + high)[:2] / 2, low[2]]
    obj.data.transform(Matrix.Diagonal([*size / (high - low), 1]) @ Matrix.Translation(np.negative(foot)))
    obj.name, obj.matrix_basis = entry["name"].title(), Matrix()
    bpy.context.view_layer.update()
    return obj
