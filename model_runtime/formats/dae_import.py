"""Reads COLLADA's default scene as one mesh, with pycollada."""

import re
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from collada import Collada
from collada.common import DaeBrokenRefError, DaeIncompleteError, DaeUnsupportedError
from collada.material import Map
from collada.polylist import Polylist
from collada.scene import loadNode
from collada.triangleset import TriangleSet
from lxml import etree

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.limits import check_triangle_count
from ..model.material import Material, Texture, TextureRole
from ..model.mesh import Mesh, joined, uv_map_name
from .instances import Stored, flattened
from .polygon_lists import assembled
from .sources import Sources, blocks_of

FACE_COUNT = re.compile(rb"<(?:triangles|polylist|polygons)\s[^>]*?\bcount=[\"'](\d+)")
TRANSFORMS = "{*}matrix", "{*}translate", "{*}rotate", "{*}scale", "{*}lookat"
# A light or a shader that pycollada cannot load must not stop the shapes. A shape that it left out is refused below.
PASSED_OVER = [DaeBrokenRefError, DaeIncompleteError, DaeUnsupportedError]
X_TO_Y_UP = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
Shape = tuple[Any, tuple[tuple[str, str], ...]]  # a geometry, and the material's id for each of its symbols


def _sizes(primitive: Any) -> Array:
    return np.full(primitive.ntriangles, 3) if isinstance(primitive, TriangleSet) else primitive.vcounts.astype(int)


def _alpha(effect: Any) -> float:
    """Exporters disagree on which way `transparency` runs, so what would be invisible is taken to be opaque."""
    if not isinstance(effect.transparent, tuple) or not isinstance(effect.transparency, float):
        return effect.diffuse[3] or 1.0 if isinstance(effect.diffuse, tuple) else 1.0
    if effect.opaque_mode == "RGB_ZERO":
        return 1 - float(np.mean(effect.transparent[:3])) * effect.transparency or 1.0
    return effect.transparent[3] * effect.transparency or 1.0


class _Scene:
    """It follows the XML's own nodes, because pycollada drops a shape whose material it cannot load."""

    def __init__(self, path: Path, sources: Sources) -> None:
        self.path, self.sources = path, sources
        parser = etree.XMLParser(huge_tree=True, remove_comments=True, resolve_entities=False)
        self.document = Collada(BytesIO(etree.tostring(etree.fromstring(path.read_bytes(), parser))), PASSED_OVER)
        self.xml = self.document.xmlnode.getroot()
        self._by_id = {node.get("id"): node for node in self.xml.iter("{*}node", "{*}visual_scene")}
        self._material = cache(self._read_material)

    def _named(self, instance: Any, library: Any) -> Any:
        url = instance.get("url", "")
        if not url.startswith("#"):
            raise PartError(f"The input {self.path.name} keeps some of its shape in {url}. Export it as one file.")
        if (found := library.get(url[1:])) is None:
            raise ValueError(f"its {url[1:]} cannot be read" + "".join(f" ({e.msg})" for e in self.document.errors[:1]))
        return found

    @property
    def root(self) -> Any:
        instance = self.xml.find("{*}scene/{*}instance_visual_scene")
        found = self.xml.find(".//{*}visual_scene") if instance is None else self._named(instance, self._by_id)
        if found is None:
            raise ValueError("it has no scene")
        return found

    def _matrix(self, node: Any) -> Array:
        matrix = np.eye(4)
        for step in node.iterchildren(*TRANSFORMS):
            matrix = matrix @ loadNode(self.document, step, {}).matrix
        return matrix

    def _shape(self, instance: Any) -> tuple[Shape, Array]:
        bound = tuple((one.get("symbol"), one.get("target")[1:]) for one in instance.iter("{*}instance_material"))
        if instance.tag.endswith("geometry"):
            return (self._named(instance, self.document.geometries), bound), np.eye(4)
        self.sources.note(f"The skins and morphs of {self.path.name} were read at rest.")
        controller = self._named(instance, self.document.controllers)
        geometry = getattr(controller, "geometry", None) or controller.source_geometry
        return (geometry, bound), np.reshape(getattr(controller, "bind_shape_matrix", np.eye(4)), (4, 4))

    def children(self, node: Any) -> list[tuple[Any, Array]]:
        if isinstance(node, tuple):
            return []
        nodes = [*node.iterchildren("{*}node")]
        nodes += [self._named(one, self._by_id) for one in node.iterchildren("{*}instance_node")]
        shapes = map(self._shape, node.iterchildren("{*}instance_geometry", "{*}instance_controller"))
        return [*((child, self._matrix(child)) for child in nodes), *shapes]

    def _surfaces(self, geometry: Any) -> list[Any]:
        surfaces = [one for one in geometry.primitives if isinstance(one, TriangleSet | Polylist)]
        if len(surfaces) < len(geometry.primitives):
            self.sources.note(f"The loose edges of {self.path.name} were left out.")
        return [one for one in surfaces if len(one.index)]

    def triangle_count(self, node: Any) -> int:
        surfaces = self._surfaces(node[0]) if isinstance(node, tuple) else []
        return sum(int((_sizes(one) - 2).clip(0).sum()) for one in surfaces)

    def _texture(self, slot: Any) -> Texture | None:
        if not isinstance(slot, Map):
            return None
        name = re.sub(r"^file:(//)?", "", unquote(slot.sampler.surface.image.path.strip()))
        return self.sources.texture(name, self.path.parent)

    def _read_material(self, target: str) -> Material | None:
        if (material := self.document.materials.get(target)) is None:
            self.sources.note(f"The material {target} of {self.path.name} cannot be read, and was left out.")
            return None
        effect = material.effect
        slots: dict[TextureRole, Any] = {"colour": effect.diffuse, "emission": effect.emission}
        if effect.xmlnode.find(".//{*}bump[@bumptype='NORMALMAP']") is not None:
            slots["normal"] = effect.bumpmap
        textures = {role: texture for role, slot in slots.items() if (texture := self._texture(slot))}

        def colour(role: TextureRole, default: float) -> Any:
            return slots[role][:3] if isinstance(slots[role], tuple) else (1.0 if role in textures else default,) * 3

        shininess = effect.shininess if isinstance(effect.shininess, float) and effect.shininess > 0 else None
        roughness = 0.5 if shininess is None else (2 / (shininess + 2)) ** 0.25  # of a Blinn-Phong exponent
        base: Any = (*colour("colour", 0.8), _alpha(effect))
        return Material(material.name or target, base, 0.0, roughness, textures, emission=colour("emission", 0.0))

    def _primitive(self, primitive: Any, target: str | None) -> Mesh:
        if "n" in primitive.sources["VERTEX"][0][4].xmlnode.findtext("{*}float_array").lower():
            raise ValueError("it has vertices that are not numbers")  # NaN or INF, and pycollada makes NaN zero
        if primitive.sources.get("COLOR"):
            self.sources.note(f"The vertex colours of {self.path.name} were left out.")
        sizes, material = _sizes(primitive), self._material(target) if target else None
        normals = None if primitive.normal is None else (primitive.normal.astype(float), primitive.normal_index.ravel())
        maps = enumerate(zip(primitive.texcoordset, primitive.texcoord_indexset, strict=True))
        uv_maps = {uv_map_name(number): (table.astype(float), rows.ravel()) for number, (table, rows) in maps}
        vertices, corners = primitive.vertex.astype(float), primitive.vertex_index.ravel().astype(int)
        return assembled(vertices, corners, sizes, normals, uv_maps, (material,), np.zeros_like(sizes), self.sources)

    def mesh(self, shape: Shape) -> Mesh:
        geometry, targets = shape[0], dict(shape[1])
        return joined(self._primitive(one, targets.get(one.material)) for one in self._surfaces(geometry)).welded()


def read_dae(path: Path, sources: Sources) -> Stored:
    count = 0
    for block in blocks_of(path):
        check_triangle_count(count := count + sum(map(int, FACE_COUNT.findall(block))))
    scene = _Scene(path, sources)
    if scene.xml.find(".//{*}ph") is not None:
        raise PartError(f"The input {path.name} has polygons with holes, which cannot be read. Export it as triangles.")
    if scene.document.animations:
        sources.note(f"The animations of {path.name} were left out, and it was read at rest.")
    mesh = flattened(scene.root, scene.children, scene.triangle_count, scene.mesh)
    unit = scene.xml.find("{*}asset/{*}unit")
    metres = 1.0 if unit is None else float(unit.get("meter", "1").replace(",", "."))
    up = (scene.xml.findtext("{*}asset/{*}up_axis", "").strip() or "Y")[0].upper()
    return Stored(mesh.moved(X_TO_Y_UP), "Y", metres) if up == "X" else Stored(mesh, up, metres)
