"""Writes binary glTF: a node for each part at its joint, with its looks and its actions.

trimesh packs the file. Its own meshes hold one material each, it encodes pictures anew, and it has no animations, so
those three are described here.
"""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from trimesh import Scene
from trimesh.exchange.gltf import export_glb

from ..geometry.transforms import Array
from ..model.asset import Asset
from ..model.joint import Joint
from ..model.material import Material, Texture
from ..model.mesh import Mesh
from .actions import actions_of
from .gltf_document import COMPONENTS, WIDTHS, Json
from .mesh_files import Y_UP
from .pictures import kind_of, portable
from .surfaces import by_material, shared, uv_number

VERTICES, INDICES = 34962, 34963  # what a buffer view is for
COMPONENT_TYPES = {np.dtype(kind): number for number, kind in COMPONENTS.items()}
SHAPES = {width: name for name, width in WIDTHS.items()}


class _Tree:
    """The lists of a glTF document, and the bytes of its buffer views. Each method adds an entry, and numbers it."""

    def __init__(self) -> None:
        self.lists: dict[str, list[Json]] = defaultdict(list)
        self.views: list[tuple[bytes, Json]] = []
        self.material, self._picture = cache(self._material), cache(self._add_picture)

    def add(self, key: str, entry: Json) -> int:
        self.lists[key].append(entry)
        return len(self.lists[key]) - 1

    def _view(self, data: bytes, **more: int) -> int:
        self.views.append((data + bytes(-len(data) % 4), {"byteLength": len(data)} | more))
        return len(self.views) - 1

    def accessor(self, values: Array, kind: str = "<f4", **view: int) -> int:
        values = values.astype(kind).reshape(len(values), -1)
        shape = {"type": SHAPES[values.shape[1]], "count": len(values), "componentType": COMPONENT_TYPES[values.dtype]}
        extremes = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self.add("accessors", {"bufferView": self._view(values.tobytes(), **view)} | shape | extremes)

    def _add_picture(self, name: str, data: bytes) -> int:
        picture = portable(Texture(name, np.frombuffer(data, np.uint8)))
        image = {"name": Path(name).stem, "mimeType": f"image/{kind_of(picture).lower()}"}
        source = self.add("images", image | {"bufferView": self._view(picture.data.tobytes())})
        return self.add("textures", {"source": source})

    def _material(self, material: Material, uv_numbers: tuple[int, ...]) -> int:
        slots = {
            role: {"index": self._picture(texture.name, texture.data.tobytes()), "texCoord": number}
            for (role, texture), number in zip(material.textures.items(), uv_numbers, strict=True)
        }
        metallic, roughness = np.clip([material.metallic, material.roughness], 0, 1).tolist()
        cutoff = material.alpha_cutoff
        pbr = {
            "baseColorFactor": np.clip(material.colour, 0, 1).tolist(),
            "metallicFactor": metallic,
            "roughnessFactor": roughness,
            "baseColorTexture": slots.get("colour"),
            "metallicRoughnessTexture": slots.get("metallic_roughness"),
        }
        entry = {
            "name": material.name,
            "doubleSided": True,  # furniture is often made of single sheets, whose backs show once it opens
            "alphaMode": "MASK" if cutoff else "BLEND" if cutoff == 0 or material.is_glass else None,
            "alphaCutoff": cutoff or None,
            "pbrMetallicRoughness": _given(pbr),
            "normalTexture": slots.get("normal"),
            "occlusionTexture": slots.get("occlusion"),
            "emissiveTexture": slots.get("emission"),
            "emissiveFactor": np.clip(material.emission, 0, 1).tolist(),
        }
        return self.add("materials", _given(entry))

    def primitive(self, material: Material, mesh: Mesh) -> Json:
        maps = [uv * (1, -1) + (0, 1) for uv in mesh.uv_maps.values()]  # with v downward
        rows, places = shared(np.hstack([mesh.vertices[mesh.corners], mesh.corner_normals, *maps]))
        names = "POSITION", "NORMAL", *(f"TEXCOORD_{number}" for number in range(len(maps)))
        columns = zip(names, np.hsplit(rows, [3, *range(6, rows.shape[1], 2)]), strict=True)
        return {
            "attributes": {name: self.accessor(values, target=VERTICES) for name, values in columns},
            "indices": self.accessor(places[mesh.triangle_corners].ravel(), "<u4", target=INDICES),
            "material": self.material(material, tuple(uv_number(mesh, one) for one in material.textures.values())),
        }

    def write(self, path: Path) -> None:
        def fill_buffer(buffers: dict[int, bytes], _: Json) -> None:
            buffers.update(enumerate(data for data, _ in self.views))

        def fill_tree(tree: Json) -> None:
            tree.update(self.lists, scenes=[{"nodes": [0]}], asset={"version": "2.0", "generator": "PhysPart"})
            for view, (_, more) in zip(tree.get("bufferViews", ()), self.views, strict=True):
                view.update(more)

        path.write_bytes(export_glb(Scene(), buffer_postprocessor=fill_buffer, tree_postprocessor=fill_tree))


def _given(entry: dict[str, Any]) -> Json:
    return {key: value for key, value in entry.items() if value is not None}


def _channel(joint: Joint, place: Array, amounts: Array) -> tuple[str, Array]:
    if joint.type == "slide":
        return "translation", place + np.outer(amounts, joint.axis)
    return "rotation", np.column_stack([np.outer(np.sin(amounts / 2), joint.axis), np.cos(amounts / 2)])


def write_glb(asset: Asset, path: Path) -> None:
    asset, tree, numbers = asset.moved(Y_UP), _Tree(), {}
    for part in asset.parts:
        place = part.joint.origin - (asset.by_name[part.parent].joint.origin if part.parent else 0)
        node: Json = {"name": part.name, "translation": place.tolist()}
        numbers[part.name] = tree.add("nodes", node)
        if primitives := [tree.primitive(*one) for one in by_material(part.mesh.shifted(-part.joint.origin))]:
            node["mesh"] = tree.add("meshes", {"name": part.name, "primitives": primitives})
        if part.parent:
            tree.lists["nodes"][numbers[part.parent]].setdefault("children", []).append(numbers[part.name])
    for action in actions_of(asset):
        times, samplers, channels = tree.accessor(action.times), [], []
        for number, (name, amounts) in enumerate(action.amounts.items()):
            place = tree.lists["nodes"][numbers[name]]["translation"]
            changes, values = _channel(asset.by_name[name].joint, place, amounts)
            samplers.append({"input": times, "output": tree.accessor(values)})
            channels.append({"sampler": number, "target": {"node": numbers[name], "path": changes}})
        tree.add("animations", {"name": action.name, "channels": channels, "samplers": samplers})
    tree.write(path)
