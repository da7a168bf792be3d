"""Writes OBJ with its polygons, normals and UVs, and an MTL file with its materials. trimesh keeps only triangles."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np

from ..geometry.transforms import Array
from ..model.material import Material
from ..model.mesh import Mesh
from .mtl_import import SHINIEST
from .pictures import WHITE, Pictures
from .surfaces import dressed, material_names, shared, uv_number

MAPS = {
    "colour": "map_Kd",
    "emission": "map_Ke",
    "normal": "map_Bump",
    "roughness": "map_Pr",
    "metallic": "map_Pm",
    "alpha": "map_d",
}


def _lines(keyword: str, rows: Array, digits: int) -> str:
    return f"{keyword}{f' %.{digits}g' * rows.shape[1]}\n" * len(rows) % tuple(rows.ravel().tolist())


def _faces(sizes: Array, numbers: Array, corner: str) -> str:
    forms = {size: f"f{f' {corner}' * size}\n" for size in set(sizes.tolist())}
    return "".join(map(forms.__getitem__, sizes.tolist())) % tuple((numbers + 1).ravel().tolist())


def _one_word(name: str) -> str:
    """Readers disagree on whether a name goes on after a space."""
    return re.sub(r"[\s#\\]", "_", name) or "Material"


def _only_uv_map(mesh: Mesh) -> Array:
    """OBJ has one, so each polygon takes the one that places its material's first picture."""
    firsts = [next(iter(one.textures.values()), None) if one else None for one in mesh.materials]
    numbers = np.array([uv_number(mesh, texture) if texture else 0 for texture in firsts])[mesh.material_indices]
    return np.stack(list(mesh.uv_maps.values()))[np.repeat(numbers, mesh.sizes), np.arange(len(mesh.corners))]


def _object(mesh: Mesh, names: dict[Material, str], counts: Counter[str]) -> Iterator[str]:
    """The text of a dressed mesh. `counts` keeps the number of each kind of line that the file has so far."""
    tables = {"v": (mesh.vertices, mesh.corners)} | ({"vt": shared(_only_uv_map(mesh))} if mesh.uv_maps else {})
    tables["vn"] = shared(mesh.corner_normals.round(5))
    numbers = np.column_stack([counts[keyword] + places for keyword, (_, places) in tables.items()])
    for keyword, (rows, _) in tables.items():
        counts[keyword] += len(rows)
        yield _lines(keyword, rows, 10 if keyword == "v" else 7)
    for number, material in enumerate(mesh.materials):
        own = np.asarray(mesh.material_indices == number)
        yield f"usemtl {names[material]}\n" if material in names else ""
        yield _faces(mesh.sizes[own], numbers[np.repeat(own, mesh.sizes)], "%d/%d/%d" if mesh.uv_maps else "%d//%d")


class ObjFiles:
    """Writes OBJ files that share their pictures. All names are from `folder`, with forward slashes."""

    def __init__(self, folder: Path, pictures_subfolder: str = "textures") -> None:
        self.folder, self.pictures = folder, Pictures(folder, pictures_subfolder)
        self._libraries: list[str] = []

    @property
    def referred_to(self) -> list[str]:
        """The MTL files and the pictures written so far."""
        return [*self._libraries, *self.pictures.written]

    def _entry(self, material: Material, name: str, subfolder: str) -> str:
        values = {
            "Kd": WHITE if "colour" in material.textures else material.colour[:3],
            "Ks": (0.5,) * 3,  # Blender's usual strength of highlights
            "Ke": WHITE if "emission" in material.textures else material.emission,
            "Ns": [SHINIEST * (1 - material.roughness) ** 2],
            "d": material.colour[3:],
            "Pr": [material.roughness],
            "Pm": [material.metallic],
            "illum": [2],
        }
        lines = [f"newmtl {name}\n", *(_lines(key, np.array([row]), 6) for key, row in values.items())]
        maps = self.pictures.separate(material).items()
        return "".join(lines + [f"{MAPS[role]} {posixpath.relpath(file, subfolder)}\n" for role, (file, _) in maps])

    def write(self, mesh: Mesh, name: str) -> None:
        """In the mesh's own axes and units. If it has materials, they go in an MTL file of the same name."""
        self.write_objects({PurePosixPath(name).stem: mesh}, name)

    def write_objects(self, meshes: dict[str, Mesh], name: str) -> None:
        """Several in one file, each under its name."""
        file, has_materials = PurePosixPath(name), any(any(mesh.materials) for mesh in meshes.values())
        library = file.with_name(f"{_one_word(file.stem)}.mtl")
        meshes = {label: dressed(mesh) for label, mesh in meshes.items() if len(mesh.sizes)}
        names = material_names((one for mesh in meshes.values() for one in mesh.materials), _one_word)
        text, counts = [f"mtllib {library.name}\n"] * has_materials, Counter[str]()
        for label, mesh in meshes.items():
            text += f"o {_one_word(label)}\n", *_object(mesh, names if has_materials else {}, counts)
        (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / file).write_bytes("".join(text).encode())
        if has_materials:
            self._libraries.append(str(library))
            entries = (self._entry(material, label, str(file.parent)) for material, label in names.items())
            (self.folder / library).write_bytes("\n".join(entries).encode())
