"""Reads the default scene of a glTF file as one mesh, posed as Blender's importer shows it."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import DracoPy
import numpy as np
from scipy.spatial.transform import Rotation

from ..geometry.polygons import strip_triangles
from ..geometry.transforms import Array
from ..model.limits import check_triangle_count
from ..model.mesh import Mesh, joined, uv_map_name
from .gltf_document import (
    DRACO,
    INSTANCES,
    UV_TRANSFORM,
    VISIBILITY,
    Document,
    Json,
    as_floats,
    extension,
    texture_slots,
    uv_set,
)
from .sources import Sources

TRIANGLES, STRIP, FAN = 4, 5, 6  # the lower modes are points and lines


def _matrices(translation: Array, rotation: Array, scale: Array) -> Array:
    """(n, 4, 4) from n or one of each."""
    linear = Rotation.from_quat(rotation).as_matrix() * scale[..., None, :]
    matrices = np.tile(np.eye(4), (max(len(translation), len(linear)), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = linear, translation
    return matrices


def _placed(entries: list[Json]) -> Array:
    """The matrix of each translation, rotation and scale, any of which may be left out or be many."""
    rest = {"translation": (0.0, 0, 0), "rotation": (0.0, 0, 0, 1), "scale": (1.0, 1, 1)}
    return _matrices(*(np.vstack([entry.get(key, default) for entry in entries]) for key, default in rest.items()))


def _scene(document: Document) -> tuple[Array, list[int]]:
    """Every node's matrix in the world, and the nodes whose meshes are shown."""
    nodes, scenes = document.json["nodes"], document.json.get("scenes")
    children = [child for node in nodes for child in node.get("children", [])]
    reached = sorted(set(range(len(nodes))) - set(children))
    if len(set(children)) < len(children):
        raise ValueError("a node has two parents")
    shown = set(scenes[document.json.get("scene", 0)].get("nodes", []) if scenes else reached)
    worlds = _placed(nodes)
    for number, node in enumerate(nodes):
        if "matrix" in node:
            worlds[number] = np.reshape(node["matrix"], (4, 4)).T
    for number in reached:
        if not extension(nodes[number], VISIBILITY).get("visible", True):
            shown.discard(number)
        below = nodes[number].get("children", [])
        worlds[below] = worlds[number] @ worlds[below]
        shown.update(below if number in shown else ())
        reached += below
    if len(reached) < len(nodes):
        raise ValueError("its nodes form a loop")
    if any("mesh" in node and number not in shown for number, node in enumerate(nodes)):
        document.sources.note(f"The meshes of {document.path.name} that are hidden or in other scenes were left out.")
    return worlds, [number for number in sorted(shown) if "mesh" in nodes[number]]


def _instances(node: Json) -> Json:
    return {key: index for key, index in extension(node, INSTANCES).get("attributes", {}).items() if key[0] != "_"}


def _surfaces(document: Document, mesh: int) -> list[Json]:
    primitives = document.json["meshes"][mesh]["primitives"]
    surfaces = [
        one for one in primitives if one.get("mode", TRIANGLES) >= TRIANGLES and "POSITION" in one["attributes"]
    ]
    if len(surfaces) < len(primitives):
        document.sources.note(f"The loose edges and points of {document.path.name} were left out.")
    return surfaces


def _triangle_count(document: Document, node: Json) -> int:
    accessors, count = document.json["accessors"], 0
    for primitive in _surfaces(document, node["mesh"]):
        corners = accessors[primitive.get("indices", primitive["attributes"]["POSITION"])]["count"]
        count += corners // 3 if primitive.get("mode", TRIANGLES) == TRIANGLES else max(0, corners - 2)
    return count * max((accessors[index]["count"] for index in _instances(node).values()), default=1)


def _arrays(document: Document, primitive: Json) -> tuple[dict[str, Array], Array]:
    """A primitive's attributes by name, and its triangles' vertices."""
    attributes, draco = primitive["attributes"], extension(primitive, DRACO)
    packed = draco.get("attributes", {})
    arrays = {name: document.floats(index) for name, index in attributes.items() if name not in packed}
    if draco:
        decoded = DracoPy.decode(document.view(draco["bufferView"]).tobytes())
        for name, number in packed.items():
            values = decoded.get_attribute_by_unique_id(number)["data"]
            arrays[name] = as_floats(values, document.json["accessors"][attributes[name]])
        return arrays, decoded.faces.astype(int)
    indexed, mode = "indices" in primitive, primitive.get("mode", TRIANGLES)
    order = document.stored(primitive["indices"])[:, 0].astype(int) if indexed else np.arange(len(arrays["POSITION"]))
    if mode == STRIP:
        return arrays, strip_triangles(order)
    if mode == FAN:
        return arrays, np.stack(np.broadcast_arrays(order[:1], order[1:-1], order[2:]), axis=1)
    return arrays, order[: len(order) // 3 * 3].reshape(-1, 3)


def _skinned(arrays: dict[str, Array], bones: Array) -> None:
    sets = [name.removeprefix("JOINTS") for name in arrays if name.startswith("JOINTS")]
    joints, weights = (np.hstack([arrays[kind + number] for number in sets]) for kind in ("JOINTS", "WEIGHTS"))
    weights[~weights.any(axis=1), 0] = 1
    weights /= weights.sum(axis=1, keepdims=True)
    blend = sum(
        bones[joint, :3] * weight[:, None, None] for joint, weight in zip(joints.T.astype(int), weights.T, strict=True)
    )
    arrays["POSITION"] = np.einsum("nij,nj->ni", blend, np.insert(arrays["POSITION"], 3, 1, axis=1))
    if "NORMAL" in arrays:
        arrays["NORMAL"] = np.einsum("nij,nj->ni", blend, np.insert(arrays["NORMAL"], 3, 0, axis=1))


def _uv_maps(arrays: dict[str, Array], material: Json, sources: Sources) -> dict[str, Array]:
    """With v upward. Each map takes over the transform of the first texture that uses it."""
    maps: dict[str, Array] = {}
    while (name := f"TEXCOORD_{len(maps)}") in arrays:
        uv, slots = arrays[name], texture_slots(material).values()
        placings = [extension(slot, UV_TRANSFORM) for slot in slots if uv_set(slot) == len(maps)]
        if placings and (placing := placings[0]):
            cos, sin = np.cos(placing.get("rotation", 0)), np.sin(placing.get("rotation", 0))
            uv = (uv * placing.get("scale", 1)) @ [[cos, -sin], [sin, cos]] + placing.get("offset", 0)
        if any(placing != placings[0] for placing in placings):
            sources.note("Textures that share a UV map were all given the first one's scale, rotation and offset.")
        maps[uv_map_name(len(maps))] = uv * (1, -1) + (0, 1)
    return maps


def _primitive(document: Document, primitive: Json, weights: tuple[float, ...], bones: Array | None) -> Mesh:
    arrays, faces = _arrays(document, primitive)
    if faces.max(initial=-1) >= len(arrays["POSITION"]):
        raise ValueError(f"a face uses a vertex that is not among its {len(arrays['POSITION']):,}")
    for weight, target in zip(weights, primitive.get("targets", []), strict=False):
        for name in target.keys() & arrays.keys() & {"POSITION", "NORMAL"} if weight else ():
            arrays[name] += weight * document.floats(target[name])
    if bones is not None and "JOINTS_0" in arrays:
        _skinned(arrays, bones)
    if "COLOR_0" in arrays:
        document.sources.note(f"The vertex colours of {document.path.name} were left out.")
    mesh, material = Mesh.of_faces(arrays["POSITION"], faces), {}
    if "material" in primitive:
        material = document.json["materials"][primitive["material"]]
        materials = (document.material(primitive["material"]),)
        mesh = replace(mesh, materials=materials, material_indices=np.zeros(len(faces), int))
    maps = _uv_maps(arrays, material, document.sources)
    mesh = replace(mesh, uv_maps={name: uv.take(mesh.corners, axis=0) for name, uv in maps.items()})
    return (mesh.with_normals(arrays["NORMAL"], mesh.corners) if "NORMAL" in arrays else mesh).without_loose_vertices()


def _bones(document: Document, skin: Json, worlds: Array) -> Array:
    poses = worlds[skin["joints"]]
    if "inverseBindMatrices" not in skin:
        return poses
    return poses @ document.floats(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)[: len(poses)]


def read_gltf(path: Path, sources: Sources) -> Mesh:
    document = Document(path, sources)
    nodes = document.json.get("nodes", [])
    worlds, shown = _scene(document) if nodes else (np.zeros((0, 4, 4)), [])
    check_triangle_count(sum(_triangle_count(document, nodes[number]) for number in shown))
    if document.json.get("animations"):
        sources.note(f"The animations of {path.name} were left out, and it was read at rest.")
    places = defaultdict(list)
    for number in shown:
        node = nodes[number]
        weights = tuple(node.get("weights", document.json["meshes"][node["mesh"]].get("weights", ())))
        matrices = (np.eye(4) if "skin" in node else worlds[number])[None]  # a skin's bones alone place it
        if instances := _instances(node):
            matrices = matrices @ _placed([{key.lower(): document.floats(index) for key, index in instances.items()}])
        places[node["mesh"], weights, node.get("skin")].append(matrices)
    meshes = []
    for (mesh_number, weights, skin), stacks in places.items():
        bones = None if skin is None else _bones(document, document.json["skins"][skin], worlds)
        mesh = joined(_primitive(document, one, weights, bones) for one in _surfaces(document, mesh_number))
        meshes.append(mesh.copies(np.concatenate(stacks)))
    return joined(meshes)
