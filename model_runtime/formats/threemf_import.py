"""Reads the build of a 3MF file as one mesh, with lib3mf."""

from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

import lib3mf
import numpy as np

from ..errors import PartError
from ..geometry.transforms import Array
from ..geometry.triangles import distinct
from ..model.limits import check_triangle_count
from ..model.material import Material
from ..model.mesh import FIRST_UV_MAP, Mesh
from .instances import Stored, flattened
from .pictures import to_linear
from .sources import BLOCK, LARGEST_FILE, Sources

UNITS = {"MicroMeter": 1e-6, "MilliMeter": 1e-3, "CentiMeter": 0.01, "Inch": 0.0254, "Foot": 0.3048, "Meter": 1.0}
BUILD = 0  # no object has this id
MOST_COLOURS = 64  # a mesh with more is painted vertex by vertex, as a scan is
SUPPORTS = lib3mf.ObjectType.Support, lib3mf.ObjectType.SolidSupport
Kind = lib3mf.PropertyType


def _refuse_if_too_large(path: Path) -> None:
    count = 0
    with ZipFile(path) as package:
        if sum(entry.file_size for entry in package.infolist()) > LARGEST_FILE:
            raise PartError(f"The input {path.name} unpacks to over the limit of 2 GB. Export the one piece alone.")
        for name in (name for name in package.namelist() if name.lower().endswith(".model")):
            with package.open(name) as file:
                while block := file.read(BLOCK):
                    check_triangle_count(count := count + block.count(b"<triangle "))


def _rows(structures: list[Any], kind: str, width: int) -> Array:
    return np.frombuffer(b"".join(structures), kind).reshape(-1, width)


def _matrix(transform: Any) -> Array:
    return np.vstack([np.array(transform.Fields, float).T, (0, 0, 0, 1)])


def _painted(name: str, colour: Any) -> Material:
    red, green, blue = to_linear(np.array([colour.Red, colour.Green, colour.Blue]) / 255).tolist()
    return Material(name or f"#{bytes(colour)[:3].hex()}", (red, green, blue, colour.Alpha / 255 or 1.0))


class _Model:
    def __init__(self, path: Path, sources: Sources) -> None:
        self.name, self.sources, self.model = path.name, sources, lib3mf.get_wrapper().CreateModel()
        self.model.QueryReader("3mf").ReadFromFile(str(path))
        self._objects: dict[int, Any] = {}
        self._material = cache(self._read_material)

    def _placed(self, holder: Any, transform: Any) -> tuple[int, Array]:
        self._objects[holder.GetObjectResourceID()] = holder.GetObjectResource()
        return holder.GetObjectResourceID(), _matrix(transform)

    def children(self, number: int) -> list[tuple[int, Array]]:
        if number == BUILD:
            items, placed = self.model.GetBuildItems(), []
            while items.MoveNext():
                placed.append(self._placed(items.GetCurrent(), items.GetCurrent().GetObjectTransform()))
            return placed
        group = self._objects[number]
        components = map(group.GetComponent, range(group.GetComponentCount())) if group.IsComponentsObject() else ()
        return [self._placed(component, component.GetTransform()) for component in components]

    def triangle_count(self, number: int) -> int:
        shape = self._objects.get(number)
        if shape and shape.GetType() in SUPPORTS:
            self.sources.note(f"The print supports of {self.name} were left out.")
            return 0
        return shape.GetTriangleCount() if shape and shape.IsMeshObject() else 0

    def _read_material(self, group: int, entry: int) -> Material | None:
        kind = self.model.GetPropertyTypeByID(group) if group else Kind.NoPropertyType
        if kind == Kind.BaseMaterial:
            materials = self.model.GetBaseMaterialGroupByID(group)
            return _painted(materials.GetName(entry), materials.GetDisplayColor(entry))
        if kind == Kind.Colors:
            return _painted("", self.model.GetColorGroupByID(group).GetColor(entry))
        if kind == Kind.TexCoord:
            file = self.model.GetTexture2DGroupByID(group).GetTexture2D().GetAttachment()
            texture = self.sources.texture_of(PurePosixPath(file.GetPath()).name, bytes(file.WriteToBuffer()))
            return Material(texture.name, (1, 1, 1, 1), textures={"colour": texture}) if texture else None
        if group:
            self.sources.note(f"The mixed and layered materials of {self.name} were left out.")
        return None

    def _with_looks(self, mesh: Mesh, shape: Any) -> Mesh:
        """Each triangle names a group of materials, colours or UVs, and an entry of it for each corner."""
        rows = _rows(shape.GetAllTriangleProperties(), "u4", 4).astype(int)
        group, entry, _ = shape.GetObjectLevelProperty()
        rows[rows[:, 0] == 0] = group, entry, entry, entry
        for group in np.unique(rows[:, 0]).tolist():
            if group and self.model.GetPropertyTypeByID(group) == Kind.TexCoord:
                own, points = rows[:, 0] == group, self.model.GetTexture2DGroupByID(group)
                entries, places = np.unique(rows[own, 1:], return_inverse=True)
                uv = mesh.uv_maps.get(FIRST_UV_MAP, np.zeros((len(mesh.corners), 2)))
                uv[own.repeat(3)] = _rows([*map(points.GetTex2Coord, entries.tolist())], "f8", 2)[places.ravel()]
                mesh, rows[own, 1] = replace(mesh, uv_maps={FIRST_UV_MAP: uv}), 0
        keys, indices = distinct(rows[:, :2])
        if len(keys) > MOST_COLOURS:
            self.sources.note(f"The vertex colours of {self.name} were left out.")
            return mesh
        materials = tuple(self._material(*key) for key in keys.tolist())
        return replace(mesh, materials=materials, material_indices=indices) if any(materials) else mesh

    def mesh(self, number: int) -> Mesh:
        shape = self._objects[number]
        vertices, faces = _rows(shape.GetVertices(), "f4", 3), _rows(shape.GetTriangleIndices(), "u4", 3)
        return self._with_looks(
            Mesh.of_faces(vertices.astype(float), faces.astype(int)), shape
        ).without_loose_vertices()


def read_3mf(path: Path, sources: Sources) -> Stored:
    _refuse_if_too_large(path)
    read = _Model(path, sources)
    mesh = flattened(BUILD, read.children, read.triangle_count, read.mesh)
    return Stored(mesh, "Z", UNITS[read.model.GetUnit().name])
