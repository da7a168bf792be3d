"""Describes a Blender material as a Material: its Principled shader's colour, metallic, roughness and pictures."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from bpy.types import Image, Node, NodeSocket
from mathutils import Matrix

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.material import Material, Texture, TextureRole

SOCKETS: dict[TextureRole, str] = {"colour": "Base Color", "normal": "Normal", "emission": "Emission Color"}
PORTABLE = {"PNG": ".png", "JPEG": ".jpg"}  # what every format takes; other pictures are turned into PNG
GLASS_ALPHA = 0.35  # for formats in which only alpha lets light through


def _upstream(socket: NodeSocket) -> Iterator[Node]:
    """The nodes that feed a socket, nearest first, into node groups too."""
    sockets, seen = [socket], set()
    for one in sockets:
        for link in one.links:
            if (node := link.from_node) not in seen and not link.is_muted:
                seen.add(node)
                yield node
                inner = node.node_tree.nodes if node.type == "GROUP" and node.node_tree else ()
                sockets += [*node.inputs, *(s for end in inner if end.type == "GROUP_OUTPUT" for s in end.inputs)]


def _first(socket: NodeSocket, kind: str) -> Node:
    return next((node for node in _upstream(socket) if node.type == kind), None)


def _image_node(socket: NodeSocket) -> Node:
    node = _first(socket, "TEX_IMAGE")
    return node if node and node.image else None


def _factor(socket: NodeSocket) -> Array:
    """A socket's own value or, where a picture feeds it, what the picture is multiplied by."""
    source = socket.links[0].from_node if socket.is_linked else None
    if source and source.type in ("RGB", "VALUE"):
        return np.array(source.outputs[0].default_value)
    if not _image_node(socket):
        return np.array(socket.default_value)
    multiplies = "MULTIPLY" in (getattr(source, "blend_type", ""), getattr(source, "operation", ""))
    inputs = source.inputs if source and multiplies else ()
    constants = (one.default_value for one in inputs if one.enabled and one.type == socket.type and not one.is_linked)
    return np.array(next(constants, np.ones_like(socket.default_value)))


def _pixels(image: Image) -> Array:
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    return pixels.reshape(image.size[1], image.size[0], image.channels)


def _png(pixels: Array, is_linear: bool = False) -> bytes:
    image = bpy.data.images.new("PhysPart", *pixels.shape[1::-1], alpha=True, float_buffer=is_linear)
    try:
        image.pixels.foreach_set(pixels.ravel())
        with TemporaryDirectory() as folder:
            image.file_format = "PNG"
            image.save(filepath=str(Path(folder, "picture.png")))
            return Path(folder, "picture.png").read_bytes()
    finally:
        bpy.data.images.remove(image)


def file_of(block: bpy.types.ID) -> Path:
    """Of an image, a font or a library."""
    return Path(bpy.path.abspath(block.filepath, library=block.library))


class Descriptions:
    """Describes each material once. Pictures are read only `with_pictures`, since they are large."""

    def __init__(self, with_pictures: bool) -> None:
        self.notes: list[str] = []
        self._with_pictures = with_pictures
        self._described: dict[bpy.types.Material, Material] = {}
        self._files: dict[Image, tuple[str, Array]] = {}

    def get(self, material: bpy.types.Material) -> Material:
        if material not in self._described:
            self._described[material] = self._describe(material)
        return self._described[material]

    def _describe(self, material: bpy.types.Material) -> Material:
        output = material.node_tree and material.node_tree.get_output_node("ALL")
        shader = output and _first(output.inputs["Surface"], "BSDF_PRINCIPLED")
        if not shader:
            plain = material.diffuse_color[:], material.metallic, material.roughness
            return Material(material.name, *plain, scene_id=material.session_uid)
        inputs = shader.inputs
        red, green, blue, _ = _factor(inputs["Base Color"]).tolist()
        alpha = GLASS_ALPHA if _factor(inputs["Transmission Weight"]).round() else float(_factor(inputs["Alpha"]))
        glow = _factor(inputs["Emission Color"])[:3] * _factor(inputs["Emission Strength"])
        textures = self._textures(inputs) if self._with_pictures else {}
        if self._with_pictures and not _is_exportable(inputs["Base Color"]):
            self.notes.append(f"The colour of {material.name} is no picture on a UV map. Bake it to export its look.")
        picture, holes = (_image_node(inputs[name]) for name in ("Base Color", "Alpha"))
        return Material(
            material.name,
            (red, green, blue, alpha),
            float(_factor(inputs["Metallic"])),
            float(_factor(inputs["Roughness"])),
            textures,
            scene_id=material.session_uid,
            emission=tuple((glow / max(glow.max(), 1)).tolist()),
            alpha_cutoff=0.0 if "colour" in textures and holes and holes.image == picture.image else None,
        )

    def _readable(self, socket: NodeSocket) -> Node:
        node = _image_node(socket)
        if node and not node.image.size[0]:
            self.notes.append(f"The picture {node.image.name} is missing, so it was left out.")
            return None
        return node

    def _textures(self, inputs: bpy.types.NodeInputs) -> dict[TextureRole, Texture]:
        nodes = {role: self._readable(inputs[name]) for role, name in SOCKETS.items()}
        if not _first(inputs["Normal"], "NORMAL_MAP"):  # a bump's heights are no normals
            del nodes["normal"]
        textures = {role: Texture(*self._file(node.image), *_coordinates(node)) for role, node in nodes.items() if node}
        maps = {name: node for name in ("Roughness", "Metallic") if (node := self._readable(inputs[name]))}
        if maps:
            textures["metallic_roughness"] = self._metallic_roughness(inputs, maps)
        return textures

    def _file(self, image: Image) -> tuple[str, Array]:
        """Its name and bytes: those of its own file, unless it has been painted on or has none."""
        if image not in self._files:
            suffix = PORTABLE.get(image.file_format) if image.source == "FILE" and not image.is_dirty else None
            if suffix and (image.packed_file or file_of(image).is_file()):
                data = image.packed_file.data if image.packed_file else file_of(image).read_bytes()
            else:
                suffix, data = ".png", _png(_pixels(image), image.is_float and not image.colorspace_settings.is_data)
            self._files[image] = bpy.path.clean_name(Path(image.name).stem) + suffix, np.frombuffer(data, np.uint8)
        return self._files[image]

    def _metallic_roughness(self, inputs: bpy.types.NodeInputs, maps: dict[str, Node]) -> Texture:
        """One picture with roughness in green and metallic in blue, as glTF has them."""
        first = next(iter(maps.values()))
        splits = {name: _first(inputs[name], "SEPARATE_COLOR") for name in maps}
        channels = {name: _channel(split, inputs[name]) for name, split in splits.items()}
        if channels == {"Roughness": 1, "Metallic": 2} and maps["Roughness"].image == maps["Metallic"].image:
            return Texture(*self._file(first.image), *_coordinates(first))
        width, height = first.image.size
        packed = np.ones((height, width, 4), np.float32)
        for name, node in maps.items():
            grey = _pixels(node.image)[..., channels[name]]
            rows, columns = (np.arange(new) * old // new for new, old in zip(packed.shape, grey.shape, strict=False))
            packed[..., 1 + (name == "Metallic")] = grey[np.ix_(rows, columns)]
        name = f"{bpy.path.clean_name(Path(first.image.name).stem)}-metallic-roughness.png"
        return Texture(name, np.frombuffer(_png(packed), np.uint8), *_coordinates(first))


def _channel(split: Node | None, socket: NodeSocket) -> int:
    """Which of a Separate Color node's outputs leads to the socket; without one, a grey picture's first."""
    on_the_way = {socket, *(one for node in _upstream(socket) for one in node.inputs)}
    outputs = enumerate(split.outputs if split else ())
    return next((number for number, one in outputs if any(link.to_socket in on_the_way for link in one.links)), 0)


def _coordinates(image_node: Node) -> tuple[str, Array | None]:
    """The name of its UV map, and what a Mapping node does to that."""
    uv_map, mapping = (_first(image_node.inputs["Vector"], kind) for kind in ("UVMAP", "MAPPING"))
    placing = None
    if mapping:
        place, turn, scale = (mapping.inputs.get(name) for name in ("Location", "Rotation", "Scale"))
        matrix = Matrix.LocRotScale(place and place.default_value, turn.default_value, scale.default_value)
        placing = np.array(matrix.inverted_safe() if mapping.vector_type == "TEXTURE" else matrix)[:2, [0, 1, 3]].T
    return uv_map.uv_map if uv_map else "", placing


def _is_exportable(socket: NodeSocket) -> bool:
    """Whether no procedural texture or vertex colour feeds it, and no picture that is projected."""
    for node in _upstream(socket):
        is_projected = node.type == "TEX_COORD" and any(one.is_linked for one in node.outputs if one.name != "UV")
        is_procedural = node.type.startswith("TEX_") and node.type not in ("TEX_IMAGE", "TEX_COORD")
        if is_projected or is_procedural or node.type == "VERTEX_COLOR":
            return False
    return True
