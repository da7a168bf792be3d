"""Writes binary glTF with an animation that opens and closes every part. trimesh writes no animations."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

from ..geometry.transforms import Array
from ..model.asset import Asset, Part
from .mesh_files import TO_Z_UP

FLOAT, VERTEX_DATA = 5126, 34962
TIMES = np.linspace(0, 3, 25)


def _channel(part: Part, place: Array) -> tuple[str, Array]:
    amounts = part.joint.limit * np.sin(np.pi * TIMES / TIMES[-1])[:, None] ** 2
    if part.joint.type == "slide":
        return "translation", place + amounts * part.joint.axis
    return "rotation", np.hstack([np.sin(amounts / 2) * part.joint.axis, np.cos(amounts / 2)])


def write_glb(asset: Asset, path: Path) -> None:
    tree: dict[str, Any] = {key: [] for key in ("accessors", "bufferViews", "meshes", "nodes")}
    data, channels = bytearray(), []
    samplers: list[dict[str, int]] = []

    def accessor(values: Array, **view: int) -> int:
        values = values.astype("<f4").reshape(len(values), -1)
        tree["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": values.nbytes} | view)
        data.extend(values.tobytes())
        shape = {
            "type": f"VEC{values.shape[1]}".replace("VEC1", "SCALAR"),
            "count": len(values),
            "componentType": FLOAT,
        }
        extremes = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        tree["accessors"].append({"bufferView": len(tree["bufferViews"]) - 1} | shape | extremes)
        return len(tree["accessors"]) - 1

    turn = np.eye(4)
    turn[:3, :3] = TO_Z_UP["Y"].T
    y_up, numbers = asset.moved(turn), {name: number for number, name in enumerate(asset.by_name)}
    for index, part in enumerate(y_up.parts):
        place = part.joint.origin - (y_up.by_name[part.parent].joint.origin if part.parent else 0)
        node: dict[str, Any] = {"name": part.name, "translation": place.tolist()}
        tree["nodes"].append(node)
        if len(part.faces):
            node["mesh"] = len(tree["meshes"])
            corners = accessor((part.triangles - part.joint.origin).reshape(-1, 3), target=VERTEX_DATA)
            tree["meshes"].append(
                {"name": part.name, "primitives": [{"attributes": {"POSITION": corners}, "material": 0}]}
            )
        if part.joint.type != "fixed":
            changes, values = _channel(part, place)
            channels.append({"sampler": len(samplers), "target": {"node": index, "path": changes}})
            samplers.append({"input": accessor(TIMES), "output": accessor(values)})
        if part.parent:
            tree["nodes"][numbers[part.parent]].setdefault("children", []).append(index)
    tree |= {"asset": {"version": "2.0", "generator": "PhysPart"}, "scene": 0, "scenes": [{"nodes": [0]}]}
    tree |= {"buffers": [{"byteLength": len(data)}]}
    tree |= {"materials": [{"doubleSided": True, "pbrMetallicRoughness": {"metallicFactor": 0}}]}
    if channels:
        tree["animations"] = [{"name": "Open", "channels": channels, "samplers": samplers}]
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
