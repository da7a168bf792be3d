"""A glTF file's JSON, and the arrays and materials that it points to."""

import json
import struct
from base64 import b64decode
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.limits import MOST_TRIANGLES
from ..model.material import Material, Texture, TextureRole
from ..model.mesh import uv_map_name
from ..model.names import file_stem
from .sources import Sources, text_of

Json = dict[str, Any]
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
DRACO, INSTANCES, VISIBILITY = "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing", "KHR_node_visibility"
UV_TRANSFORM, WEBP, OLD_MATERIAL = "KHR_texture_transform", "EXT_texture_webp", "KHR_materials_pbrSpecularGlossiness"
HONOURED = {DRACO, INSTANCES, VISIBILITY, UV_TRANSFORM, WEBP, OLD_MATERIAL, "KHR_mesh_quantization"}
SHAPELESS = "materials", "texture", "lights", "animation", "xmp"  # what the extensions that change no shape are for


def extension(entry: Json, name: str) -> Json:
    return entry.get("extensions", {}).get(name, {})


def texture_slots(material: Json) -> dict[TextureRole, Json]:
    pbr = material.get("pbrMetallicRoughness", {})
    slots: dict[TextureRole, Json | None] = {
        "colour": pbr.get("baseColorTexture") or extension(material, OLD_MATERIAL).get("diffuseTexture"),
        "metallic_roughness": pbr.get("metallicRoughnessTexture"),
        "normal": material.get("normalTexture"),
        "occlusion": material.get("occlusionTexture"),
        "emission": material.get("emissiveTexture"),
    }
    return {role: slot for role, slot in slots.items() if slot}


def uv_set(slot: Json) -> int:
    return (slot | extension(slot, UV_TRANSFORM)).get("texCoord", 0)


def as_floats(values: Array, accessor: Json) -> Array:
    if not accessor.get("normalized"):
        return values.astype(float)
    return np.maximum(values / np.iinfo(COMPONENTS[accessor["componentType"]]).max, -1)


class Document:
    """Only the JSON is read at first, so that a file can be refused from its counts."""

    def __init__(self, path: Path, sources: Sources) -> None:
        self.path, self.sources = path, sources
        with path.open("rb") as file:
            header = file.read(20)
            if header.startswith(b"glTF"):
                _, whole, length = struct.unpack_from("<III", header, 4)
                if max(whole, length) > path.stat().st_size:
                    raise ValueError(f"it is shorter than the {whole:,} bytes that its header states")
                self.json: Json = json.loads(file.read(length).rstrip(b"\0"))
            else:
                self.json = json.loads(text_of(header + file.read()))
            self._binary_start = file.tell() + 8
        self._check_features()
        self._buffer, self._image = cache(self._read_buffer), cache(self._read_image)
        self.material = cache(self._read_material)

    def _check_features(self) -> None:
        name, version = self.path.name, str(self.json["asset"]["version"])
        if not version.startswith("2"):
            raise PartError(f"The input {name} is glTF {version}, and only glTF 2 can be read. Export it again.")
        for needed in self.json.get("extensionsRequired", []):
            if needed not in HONOURED and not any(word in needed for word in SHAPELESS):
                raise PartError(f"The input {name} needs {needed}, which cannot be read. Export it without that.")
        if ignored := [used for used in self.json.get("extensionsUsed", []) if used not in HONOURED]:
            self.sources.note(f"These glTF extensions of {name} were ignored: {', '.join(ignored)}.")

    def _read_buffer(self, index: int) -> Array:
        entry = self.json["buffers"][index]
        uri = entry.get("uri")
        if uri and uri.startswith("data:"):
            return np.frombuffer(b64decode(uri.partition(",")[2]), np.uint8)
        folder = self.path.parent
        path = (self.sources.find(unquote(uri), folder) or self.sources.find(uri, folder)) if uri else self.path
        if path is None:
            raise PartError(f"The input {self.path.name} keeps its shape in {unquote(uri)}, which is not beside it.")
        with self.sources.require(path).open("rb") as file:
            file.seek(0 if uri else self._binary_start)
            return np.frombuffer(file.read(min(entry["byteLength"], path.stat().st_size)), np.uint8)

    def view(self, index: int) -> Array:
        view = self.json["bufferViews"][index]
        data = self._buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]
        if len(data) < view["byteLength"]:
            raise ValueError("its buffer ends early")
        return data

    def _rows(self, place: Json, component: int, count: int, width: int) -> Array:
        kind = np.dtype(COMPONENTS[component])
        stride = self.json["bufferViews"][place["bufferView"]].get("byteStride") or width * kind.itemsize
        data = self.view(place["bufferView"])
        return np.ndarray((count, width), kind, data, place.get("byteOffset", 0), (stride, kind.itemsize))

    def stored(self, index: int) -> Array:
        """An accessor's values, (count, width), in the type that they are stored in."""
        accessor = self.json["accessors"][index]
        component, count, width = accessor["componentType"], accessor["count"], WIDTHS[accessor["type"]]
        if count > 3 * MOST_TRIANGLES:
            raise PartError(f"The input {self.path.name} has {count:,} vertices in one mesh. Decimate a copy.")
        if "bufferView" in accessor:
            values = self._rows(accessor, component, count, width)
        else:
            values = np.zeros((count, width), COMPONENTS[component])
        if sparse := accessor.get("sparse"):
            values, rows = values.copy(), sparse["indices"]
            changed = self._rows(rows, rows["componentType"], sparse["count"], 1)[:, 0]
            values[changed] = self._rows(sparse["values"], component, sparse["count"], width)
        return values

    def floats(self, index: int) -> Array:
        return as_floats(self.stored(index), self.json["accessors"][index])

    def _read_image(self, index: int) -> Texture | None:
        image = self.json["images"][index]
        uri = image.get("uri", "")
        if uri and not uri.startswith("data:"):
            return self.sources.texture(unquote(uri), self.path.parent)
        data = b64decode(uri.partition(",")[2]) if uri else self.view(image["bufferView"]).tobytes()
        return self.sources.texture_of(file_stem(image.get("name") or f"image-{index}"), data)

    def _read_material(self, index: int) -> Material:
        entry, textures = self.json["materials"][index], {}
        for role, slot in texture_slots(entry).items():
            holder = self.json["textures"][slot["index"]]
            image = holder.get("source", extension(holder, WEBP).get("source"))
            if image is not None and (texture := self._image(image)):
                textures[role] = replace(texture, uv_map=uv_map_name(uv_set(slot))) if uv_set(slot) else texture
        pbr, old = entry.get("pbrMetallicRoughness", {}), extension(entry, OLD_MATERIAL)
        red, green, blue, alpha = pbr.get("baseColorFactor", old.get("diffuseFactor", (1.0, 1.0, 1.0, 1.0)))
        cutoffs = {"BLEND": 0.0, "MASK": entry.get("alphaCutoff", 0.5)}
        return Material(
            entry.get("name") or f"Material_{index}",
            (red, green, blue, 1.0 if entry.get("alphaMode", "OPAQUE") == "OPAQUE" else alpha),
            pbr.get("metallicFactor", 0.0 if old else 1.0),
            pbr.get("roughnessFactor", 1.0 - old.get("glossinessFactor", 0.0)),
            textures,
            emission=tuple(entry.get("emissiveFactor", (0.0, 0.0, 0.0))),
            alpha_cutoff=cutoffs.get(entry.get("alphaMode", "")) if "colour" in textures else None,
        )
