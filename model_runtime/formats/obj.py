"""Writes OBJ with its polygons, normals and UVs, and an MTL file with its materials. trimesh keeps only triangles."""

import posixpath
import re
from functools import cache
from pathlib import Path, PurePosixPath

import numpy as np

from ..geometry.transforms import Array
from ..model.material import Material
from ..model.mesh import Mesh
from .mtl_import import SHINIEST
from .pictures import METALLIC, ROUGHNESS, WHITE, Pictures, grey
from .surfaces import dressed, material_names, shared, uv_number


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


class ObjFiles:
    """Writes OBJ files that share their pictures. All names are from `folder`, with forward slashes."""

    def __init__(self, folder: Path, pictures_subfolder: str = "textures") -> None:
        self.folder, self.pictures = folder, Pictures(folder, pictures_subfolder)
        self._libraries: list[str] = []
        self._maps = cache(self._write_maps)

    @property
    def referred_to(self) -> list[str]:
        """The MTL files and the pictures written so far."""
        return [*self._libraries, *self.pictures.written]

    def _write_maps(self, material: Material) -> dict[str, str]:
        textures, file = material.textures, self.pictures.file
        maps = {}
        if "colour" in textures:
            maps["map_Kd"] = file(textures["colour"], material.colour[:3])
        if "emission" in textures:
            maps["map_Ke"] = file(textures["emission"], material.emission)
        if "normal" in textures:
            maps["map_Bump -bm 1"] = file(textures["normal"])
        if packed := textures.get("metallic_roughness"):
            maps["map_Pr"] = file(grey(packed, ROUGHNESS, material.roughness))
            maps["map_Pm"] = file(grey(packed, METALLIC, material.metallic))
        return maps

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
        lines += [f"{key} {posixpath.relpath(file, subfolder)}\n" for key, file in self._maps(material).items()]
        return "".join(lines)

    def write(self, mesh: Mesh, name: str) -> None:
        """In the mesh's own axes and units. If it has materials, they go in an MTL file of the same name."""
        has_materials, mesh, file = any(mesh.materials), dressed(mesh), PurePosixPath(name)
        tables = {"vt": shared(_only_uv_map(mesh))} if mesh.uv_maps else {}
        tables["vn"] = shared(mesh.corner_normals.round(5))
        numbers = np.column_stack([mesh.corners, *(places for _, places in tables.values())])
        names, corner = material_names(mesh.materials, _one_word), "%d/%d/%d" if mesh.uv_maps else "%d//%d"
        text = [f"mtllib {file.stem}.mtl\n"] * has_materials + [f"o {file.stem}\n", _lines("v", mesh.vertices, 10)]
        text += [_lines(keyword, rows, 7) for keyword, (rows, _) in tables.items()]
        for number, label in enumerate(names.values()):
            own = np.asarray(mesh.material_indices == number)
            text += [f"usemtl {label}\n"] * has_materials
            text.append(_faces(mesh.sizes[own], numbers[np.repeat(own, mesh.sizes)], corner))
        (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / file).write_bytes("".join(text).encode())
        if has_materials:
            self._libraries.append(str(file.with_suffix(".mtl")))
            entries = (self._entry(material, label, str(file.parent)) for material, label in names.items())
            (self.folder / self._libraries[-1]).write_bytes("\n".join(entries).encode())
