"""Gives each Material its Blender material: the very one that it came from, or a new Principled one."""

import bpy
from bpy.types import NodeSocket, NodeTree

from ..model_runtime.model.material import STOCK, Material, Texture


class BlenderMaterials:
    """Makes each material and picture once, however many meshes use it."""

    def __init__(self) -> None:
        self._made: dict[Material, bpy.types.Material] = {}
        self._images: dict[tuple[bytes, bool], bpy.types.Image] = {}

    def get(self, material: Material) -> bpy.types.Material:
        if material not in self._made:
            own = next((one for one in bpy.data.materials if one.session_uid == material.scene_id), None)
            stock = bpy.data.materials.get(material.name) if material.name.startswith(STOCK) else None
            self._made[material] = own or stock or self._principled(material)
        return self._made[material]

    def _image(self, texture: Texture, is_colour: bool) -> bpy.types.Image:
        key = data, _ = texture.data.tobytes(), is_colour
        if key not in self._images:
            self._images[key] = image = bpy.data.images.new(texture.name, 1, 1)
            image.pack(data=data, data_len=len(data))
            image.source, image.filepath_raw = "FILE", f"//textures/{texture.name}"
            image.colorspace_settings.is_data = not is_colour
        return self._images[key]

    def _picture(self, tree: NodeTree, texture: Texture, is_colour: bool) -> NodeSocket:
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image = self._image(texture, is_colour)
        if texture.uv_map:
            coordinates = tree.nodes.new("ShaderNodeUVMap")
            coordinates.uv_map = texture.uv_map
            tree.links.new(coordinates.outputs["UV"], node.inputs["Vector"])
        return node.outputs["Color"]

    def _principled(self, material: Material) -> bpy.types.Material:
        made = bpy.data.materials.new(material.name)
        if made.node_tree is None:
            made.use_nodes = True
        tree, textures = made.node_tree, material.textures
        shader = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
        inputs, clear = shader.inputs, material.is_glass
        made.diffuse_color = inputs["Base Color"].default_value = material.colour
        made.metallic = inputs["Metallic"].default_value = material.metallic
        made.roughness = inputs["Roughness"].default_value = material.roughness
        if clear and material.name.startswith(STOCK):
            inputs["Transmission Weight"].default_value, made.use_raytrace_refraction = 1.0, True
        else:
            inputs["Alpha"].default_value = material.colour[3]
        if "colour" in textures:
            _multiply(tree, colour := self._picture(tree, textures["colour"], True), inputs["Base Color"])
            if material.alpha_cutoff is not None:
                _multiply(tree, colour.node.outputs["Alpha"], inputs["Alpha"])
        if "metallic_roughness" in textures:
            channels = tree.nodes.new("ShaderNodeSeparateColor")
            tree.links.new(self._picture(tree, textures["metallic_roughness"], False), channels.inputs[0])
            _multiply(tree, channels.outputs["Green"], inputs["Roughness"])
            _multiply(tree, channels.outputs["Blue"], inputs["Metallic"])
        if "normal" in textures:
            bumps = tree.nodes.new("ShaderNodeNormalMap")
            bumps.uv_map = textures["normal"].uv_map
            tree.links.new(self._picture(tree, textures["normal"], False), bumps.inputs["Color"])
            tree.links.new(bumps.outputs["Normal"], inputs["Normal"])
        if any(material.emission):
            inputs["Emission Color"].default_value = (*material.emission, 1.0)
            inputs["Emission Strength"].default_value = 1.0
        if "emission" in textures:
            _multiply(tree, self._picture(tree, textures["emission"], True), inputs["Emission Color"])
        _lay_out(shader, shader.location.y)
        return made


def _multiply(tree: NodeTree, source: NodeSocket, target: NodeSocket) -> None:
    """Feeds the target from the source times the target's own value, as Blender's glTF exporter reads it."""
    value = target.default_value
    if target.type == "RGBA" and value[:3] != (1, 1, 1):
        node = tree.nodes.new("ShaderNodeMix")
        node.data_type, node.blend_type, node.inputs[0].default_value = "RGBA", "MULTIPLY", 1.0
    elif target.type == "VALUE" and value != 1:
        node = tree.nodes.new("ShaderNodeMath")
        node.operation = "MULTIPLY"
    else:
        tree.links.new(source, target)
        return
    first, second = [socket for socket in node.inputs if socket.type == target.type][:2]
    second.default_value = value
    tree.links.new(source, first)
    tree.links.new(next(socket for socket in node.outputs if socket.type == target.type), target)


def _lay_out(node: bpy.types.Node, top: float) -> float:
    """Puts what feeds a node in rows to its left. Returns the top of the next free row."""
    below = top
    for link in (link for socket in node.inputs for link in socket.links):
        link.from_node.location = node.location.x - 300, below
        below = _lay_out(link.from_node, below)
    return min(below, top - 300)
