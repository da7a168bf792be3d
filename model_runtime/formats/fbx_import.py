"""Reads binary or text FBX as one mesh, with Assimp.

Its bindings hand over neither the file's unit nor its embedded pictures, so those are looked up in the bytes.
"""

import re
import struct
from base64 import b64decode
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

import assimp_py
import numpy as np

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.limits import check_triangle_count
from ..model.material import Material, Texture, TextureRole
from ..model.mesh import Mesh, joined, uv_map_name
from .instances import Stored, flattened
from .pictures import METALLIC, ROUGHNESS, WHITE, metallic_roughness
from .polygon_lists import assembled
from .sources import Sources, blocks_of, text_of

# Each pattern has the binary spelling, and then the text one.
CORNER_COUNT = re.compile(rb"(?s)PolygonVertexIndex(?:i(.{4})|: \*(\d+))")
VERSION = re.compile(rb"(?s)FBXVersion(?:I(.{4})|: (\d+))")
UNIT = re.compile(rb'(?s)\0UnitScaleFactor.{0,40}?D(.{8})|"UnitScaleFactor"[^\n]*,\s*([-+.\deE]+)')
PICTURE = re.compile(rb'(?s)RelativeFilename(?:S(.{4})|: "([^"]*)"\s*Content: ,?((?:\s*"[^"]*",?)+))')
CONTENT = re.compile(rb"(?s).{12,24}?\x07ContentR(.{4})")
# By Assimp's number for each kind of texture. Some have two: Phong's, and that of a physically based material.
ROLES: dict[int, TextureRole] = {1: "colour", 12: "colour", 4: "emission", 14: "emission", 6: "normal", 13: "normal"}
GREYS = {7: ROUGHNESS, 16: ROUGHNESS, 15: METALLIC}
COLOUR, OPACITY = 1, 8
Y_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
OLDEST_VERSION = 7100
MAGNIFIED = 2**14


def _integer(match: re.Match[bytes]) -> int:
    return int.from_bytes(match[1], "little") if match[1] else int(match[2])


def _corner_count(path: Path) -> int:
    """Refuses a file with too many."""
    corners = 0
    for block in blocks_of(path):
        corners += sum(map(_integer, CORNER_COUNT.finditer(block)))
        check_triangle_count(corners // 3)
    return corners


def _embedded(data: bytes) -> dict[str, bytes]:
    """Each picture by its file's name, without the folder."""
    found = {}
    for match in PICTURE.finditer(data):
        name, content = match[2], b"".join(map(b64decode, (match[3] or b"").split(b",")))
        if match[1]:
            end = match.end() + int.from_bytes(match[1], "little")
            name, header = data[match.end() : end], CONTENT.match(data, end)
            content = data[header.end() : header.end() + int.from_bytes(header[1], "little")] if header else b""
        if content:
            found[PureWindowsPath(name.decode(errors="replace")).name] = content
    return found


def _polygons(triangles: Array, count: int) -> tuple[Array, Array]:
    """The corners and sizes of the polygons that Assimp cut up, since its bindings hand over only triangles.

    It shares no vertices, so a polygon is a run of them that overlapping triangles span.
    """
    spans = np.bincount(triangles.min(axis=1), minlength=count) - np.bincount(triangles.max(axis=1), minlength=count)
    goes_on = spans.cumsum() > 0
    corners = np.flatnonzero(goes_on | np.roll(goes_on, 1))
    return corners, np.diff(np.flatnonzero(~goes_on[corners]), prepend=-1)


def _loaded(data: bytes, unit: re.Match[bytes] | None) -> Any:
    """Assimp 5 drops a polygon's small triangles, so it reads a copy whose unit makes all MAGNIFIED times as large."""
    steps = assimp_py.Process_Triangulate | (assimp_py.Process_GlobalScale if unit else 0)
    if unit:
        number = struct.pack("<d", 100.0 * MAGNIFIED) if unit[1] else b"%d" % (100 * MAGNIFIED)
        data = data[: unit.start(1 if unit[1] else 2)] + number + data[unit.end() :]
    with TemporaryDirectory() as folder:
        (copy := Path(folder, "copy.fbx")).write_bytes(data)
        try:
            return assimp_py.import_file(str(copy), steps)
        except RuntimeError as error:
            raise ValueError(str(error).partition("': ")[2] or "it has no mesh that can be read") from error


class _Scene:
    def __init__(self, scene: Any, path: Path, embedded: dict[str, bytes], sources: Sources) -> None:
        self.scene, self.path, self.sources, self._embedded = scene, path, sources, embedded
        self._material, self._texture = cache(self._read_material), cache(self._read_texture)

    def _read_texture(self, name: str) -> Texture | None:
        if (own := PureWindowsPath(name).name) in self._embedded:
            return self.sources.texture_of(own, self._embedded[own])
        return self.sources.texture(name, self.path.parent)

    def _read_material(self, index: int) -> Material | None:
        entry = self.scene.materials[index]
        if entry["NAME"] == "DefaultMaterial":  # Assimp's stand-in for none
            return None
        uv_map = uv_map_name(number) if (number := entry.get("UVWSRC_BASE")) else ""
        found = {kind: self._texture(names[0]) for kind, names in entry["TEXTURES"].items() if kind in ROLES | GREYS}
        pictures = {kind: replace(texture, uv_map=uv_map) for kind, texture in found.items() if texture}
        has_holes = COLOUR in pictures and entry["TEXTURES"].get(OPACITY) == entry["TEXTURES"][COLOUR]
        if len(found) + has_holes < len(entry["TEXTURES"]):
            self.sources.note(f"The specular, opacity and height textures of {self.path.name} were left out.")
        textures = {ROLES[kind]: texture for kind, texture in pictures.items() if kind in ROLES}
        if greys := {GREYS[kind]: (texture, "R") for kind, texture in pictures.items() if kind in GREYS}:
            textures["metallic_roughness"] = metallic_roughness(greys)
        red, green, blue = WHITE if "colour" in textures else entry.get("COLOR_DIFFUSE", (0.8,) * 3)[:3]
        # As Blender reads Phong's terms.
        metallic, roughness = entry.get("REFLECTIVITY", 0.0), 1 - np.sqrt(entry.get("SHININESS", 25.0)) / 10
        return Material(
            entry["NAME"],
            (red, green, blue, entry.get("OPACITY") or 1.0),
            1.0 if METALLIC in greys else float(np.clip(metallic, 0, 1)),
            1.0 if ROUGHNESS in greys else float(np.clip(roughness, 0, 1)),
            textures,
            emission=WHITE if "emission" in textures else tuple(entry.get("COLOR_EMISSIVE", (0.0,) * 3)[:3]),
            alpha_cutoff=0.0 if has_holes else None,
        )

    def _piece(self, piece: Any) -> Mesh:
        def rows(values: memoryview) -> Array:
            return np.array(values, float).reshape(piece.num_vertices, -1)

        if piece.colors:
            self.sources.note(f"The vertex colours of {self.path.name} were left out.")
        corners, sizes = _polygons(np.array(piece.indices, int).reshape(-1, 3), piece.num_vertices)
        placing = self.scene.materials[piece.material_index].get("UVTRANSFORM_BASE", (0, 0, 1, 1))
        tables = (rows(uv)[:, :2] * placing[2:4] + placing[:2] for uv in piece.texcoords or ())
        uv_maps = {uv_map_name(number): (table, corners) for number, table in enumerate(tables)}
        normals = (rows(piece.normals), corners) if piece.normals else None
        slots = (self._material(piece.material_index),)
        return assembled(rows(piece.vertices), corners, sizes, normals, uv_maps, slots, 0 * sizes, self.sources)

    def triangle_count(self, node: Any) -> int:
        return sum(self.scene.meshes[index].num_faces for index in node.mesh_indices)

    def mesh(self, node: Any) -> Mesh:
        return joined(self._piece(self.scene.meshes[index]) for index in node.mesh_indices).welded()


def read_fbx(path: Path, sources: Sources) -> Stored:
    corners, data = _corner_count(path), path.read_bytes()
    data = data if data.startswith(b"Kaydara FBX Binary") else text_of(data).encode()
    if (version := VERSION.search(data)) and _integer(version) < OLDEST_VERSION:
        raise PartError(f"The input {path.name} is FBX 6 or older. Export it again as FBX 2011 or later.")
    unit = UNIT.search(data)
    read = _Scene(_loaded(data, unit), path, _embedded(data), sources)
    if sum(piece.num_vertices for piece in read.scene.meshes) < corners:  # Assimp passes over a damaged one
        raise ValueError("some of its meshes cannot be read")
    if b"AnimCurveNode" in data:
        sources.note(f"The animations of {path.name} were left out, and it was read at rest.")
    root = read.scene.root_node
    mesh = flattened(root, _children, read.triangle_count, read.mesh)
    turn = np.array(root.transformation)  # to Y up; some versions of Assimp also scale here
    turn[:3] = (turn[:3] / abs(turn[:3]).max()).round() / (MAGNIFIED if unit else 1)
    up = "Z" if turn[1, 2] > 0 else "Y"
    centimetres = 1.0 if not unit else struct.unpack("<d", unit[1])[0] if unit[1] else float(unit[2])
    return Stored(mesh.moved(Y_TO_Z_UP @ turn if up == "Z" else turn), up, centimetres / 100)


def _children(node: Any) -> list[tuple[Any, Array]]:
    return [(child, np.array(child.transformation)) for child in node.children]
