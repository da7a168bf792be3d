"""What materials read from a mesh besides its UV maps: colour attributes, and Object and Generated coordinates.

Furniture that is taken apart must keep these to look as it did. They go through the worker as extra UV maps, which
every cut carries along, and come back as attributes.
"""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Material, Node, NodeSocket, NodeTree

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.mesh import EXTRA_MAP as PREFIX
from ..model_runtime.model.mesh import Mesh
from . import edits
from .drawn import Drawn
from .materials import BlenderMaterials
from .meshes import are_alike, build_mesh, finish, values_of, vertices_and_corners

OBJECT, GENERATED, BOX_U, BOX_V = (f"{PREFIX}{name}" for name in ("Object", "Generated", "Box U", "Box V"))
HALVES = f"{PREFIX}first ", f"{PREFIX}second "  # of four channels, as a UV map has two
SHRINK = 2.0**-20  # so that new faces take values from within an old one, as from an atlas, and do not tile
PINNED = "physpart_pinned"  # on a material's copy that reads the attributes
PROCEDURAL = {f"TEX_{name}" for name in ("BRICK", "CHECKER", "GABOR", "GRADIENT", "MAGIC", "NOISE", "VORONOI", "WAVE")}


def _readers(tree: NodeTree) -> list[tuple[NodeSocket, str]]:
    """The inputs that take Object or Generated coordinates, each with the attribute that can stand in."""
    found = [(s, GENERATED) for node in tree.nodes if node.type in PROCEDURAL for s in node.inputs if _is_default(s)]
    for link in (link for link in tree.links if link.from_node.type == "TEX_COORD"):
        if link.from_socket.name == "Generated" or (link.from_socket.name == "Object" and not link.from_node.object):
            found.append((link.to_socket, PREFIX + link.from_socket.name))
    return found


def _is_default(socket: NodeSocket) -> bool:
    return socket.identifier == "Vector" and socket.enabled and not socket.is_linked


def _groups(tree: NodeTree) -> list[Node]:
    return [node for node in tree.nodes if node.type == "GROUP" and node.node_tree]


def _boxes(tree: NodeTree) -> list[Node]:
    """Box projection goes by the normal in the object's own axes, and a part has those of its joint."""
    return [n for n in tree.nodes if n.type == "TEX_IMAGE" and n.projection == "BOX" and n.inputs["Vector"].is_linked]


def is_tied(tree: NodeTree | None) -> bool:
    """Whether what the nodes draw depends on the object's origin, axes or bounds."""
    return bool(tree and (_readers(tree) or _boxes(tree) or any(is_tied(node.node_tree) for node in _groups(tree))))


def _box_axes(normals: Array) -> dict[str, Array]:
    """What a point, with a 1 after it, is multiplied by to give a box-projected picture's u and v, as in Cycles."""
    x, y, z = (np.sign(normals) * np.eye(3)[np.abs(normals).argmax(axis=1)]).T
    zero = np.zeros(len(x))
    return {
        BOX_U: np.column_stack([-y, x - z, zero, np.max([zero, -x, y, z], axis=0)]),
        BOX_V: np.column_stack([np.abs(z), zero, 1 - np.abs(z), zero]),
    }


def _as_maps(layers: dict[str, Array]) -> dict[str, Array]:
    padded = {name: np.pad(values, ((0, 0), (0, 4 - values.shape[1]))) * SHRINK for name, values in layers.items()}
    return {half + name: one[:, 2 * n : 2 * n + 2] for name, one in padded.items() for n, half in enumerate(HALVES)}


def colour_maps(data: bpy.types.Mesh) -> dict[str, Array]:
    """The colour attribute that is rendered comes first."""
    layers = sorted(data.color_attributes, key=lambda layer: layer.name != data.attributes.default_color_name)
    corners = vertices_and_corners(data)[1]
    return _as_maps({one.name: edits.values(one)[corners if one.domain == "POINT" else ...] for one in layers})


def colours_of(drawn: Drawn) -> dict[str, Array]:
    return colour_maps(drawn.mesh)


def extra_maps(drawn: Drawn) -> dict[str, Array]:
    data, maps = drawn.mesh, colour_maps(drawn.mesh)
    if not any(slot.material and is_tied(slot.material.node_tree) for slot in drawn.evaluated.material_slots):
        return maps
    vertices, corners = vertices_and_corners(data)
    space = own if hasattr(own := drawn.evaluated.original.data, "texspace_size") else data
    generated = (vertices[corners] - space.texspace_location) / space.texspace_size / 2 + 0.5
    axes = _box_axes(values_of(data.corner_normals, "vector", np.float32, 3))
    return maps | _as_maps({OBJECT: vertices[corners], GENERATED: generated} | axes)


def _node(tree: NodeTree, kind: str, near: Node, *inputs: NodeSocket, **settings: str) -> Node:
    node = tree.nodes.new(f"ShaderNode{kind}")
    node.location, node.hide = (near.location.x - 200, near.location.y - 40 * (len(tree.nodes) % 8)), True
    for key, value in settings.items():
        setattr(node, key, value)
    for source, target in zip(inputs, node.inputs, strict=False):
        tree.links.new(source, target)
    return node


def _pin(tree: NodeTree) -> None:
    for socket, name in _readers(tree):
        tree.links.new(_node(tree, "Attribute", socket.node, attribute_name=name).outputs["Vector"], socket)
    for image in _boxes(tree):
        point, uv = image.inputs["Vector"].links[0].from_socket, []
        for name in (BOX_U, BOX_V):
            row = _node(tree, "Attribute", image, attribute_name=name).outputs
            dot = _node(tree, "VectorMath", image, point, row["Vector"], operation="DOT_PRODUCT").outputs["Value"]
            uv.append(_node(tree, "Math", image, dot, row["Alpha"], operation="ADD").outputs[0])
        tree.links.new(_node(tree, "CombineXYZ", image, *uv).outputs[0], image.inputs["Vector"])
        image.projection = "FLAT"
    for node in (node for node in _groups(tree) if is_tied(node.node_tree)):
        node.node_tree = node.node_tree.copy()
        _pin(node.node_tree)


class Pinning:
    """Builds meshes with their extra maps as attributes, and with copies of the materials that must read those."""

    def __init__(self) -> None:
        self._materials, self._copies = BlenderMaterials(), dict[Material, Material]()

    def _pinned(self, material: Material) -> Material:
        if material not in self._copies:
            self._copies[material] = copy = material.copy()
            copy.name, copy[PINNED] = f"{material.name} Openable", True
            _pin(copy.node_tree)
        return self._copies[material]

    def build_all(self, meshes: Iterable[tuple[str, Mesh]]) -> list[bpy.types.Mesh]:
        """From names and meshes. One that repeats an earlier one is copied, which is far quicker."""
        built: list[tuple[Mesh, bpy.types.Mesh]] = []
        for name, mesh in meshes:
            twin = next((data for other, data in built if are_alike(mesh, other)), None)
            built.append((mesh, twin.copy() if twin else self.build(name, mesh)))
            built[-1][1].name = name
        return [data for _, data in built]

    def build(self, name: str, mesh: Mesh, finished: bool = True) -> bpy.types.Mesh:
        layers = [key.removeprefix(HALVES[0]) for key in mesh.uv_maps if key.startswith(HALVES[0])]
        data = build_mesh(name, mesh.without_extra_maps(), self._materials, finished=False)
        for layer in layers:
            values = np.hstack([mesh.uv_maps[half + layer] for half in HALVES]) / SHRINK
            data.attributes.new(layer, "FLOAT_COLOR", "CORNER").data.foreach_set("color", np.float32(values).ravel())
        if colour := next((layer for layer in layers if not layer.startswith(PREFIX)), ""):
            data.attributes.default_color_name = data.attributes.active_color_name = colour
        if finished:  # only now, so that the attributes follow their corners
            finish(data)
        for slot, material in enumerate(data.materials if OBJECT in layers else ()):
            if material and is_tied(material.node_tree):
                data.materials[slot] = self._pinned(material)
        return data
