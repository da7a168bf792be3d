"""Reads URDF, PartNet-Mobility's layout included, as a body and closed parts."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import trimesh

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.asset import Asset, Part
from ..model.joint import Joint
from ..model.limits import check_triangle_count
from ..model.material import Material
from ..model.mesh import Mesh, joined
from .mesh_files import read_mesh_file
from .sources import Sources, text_of

MOST_LINKS = 1000
TYPES: dict[str, Any] = {"prismatic": "slide", "revolute": "hinge", "continuous": "hinge", "fixed": "fixed"}
# Each shape at size 1, and the attributes that give its scale along X, Y and Z.
PRIMITIVES = {
    "box": (Mesh.of_triangles(trimesh.creation.box().triangles), ["size"]),
    "cylinder": (Mesh.of_triangles(trimesh.creation.cylinder(1, 1).triangles), ["radius", "radius", "length"]),
    "sphere": (Mesh.of_triangles(trimesh.creation.icosphere(2).triangles), ["radius"] * 3),
}


def _vector(element: Element | None, key: str, default: str) -> Array:
    return np.array((default if element is None else element.get(key, default)).split(), float)


def _origin(element: Element) -> Array:
    origin = element.find("origin")
    return trimesh.transformations.compose_matrix(
        angles=_vector(origin, "rpy", "0 0 0"), translate=_vector(origin, "xyz", "0 0 0")
    )


class Shapes:
    """The meshes of a robot's links. A file is read once, and counts toward the limit each time that it is used."""

    def __init__(self, robot: Element, folder: Path, sources: Sources) -> None:
        self._folder, self._sources = folder, sources
        self._file = cache(lambda name: read_mesh_file(self._path(name), sources)[0].welded())
        self._named = {one.get("name"): one for one in reversed(robot.findall(".//material")) if len(one)}
        self._material = cache(self._new_material)
        self._shapes, count = defaultdict(list), 0
        for link in robot.findall("link"):
            for element in link.findall("visual") or link.findall("collision"):
                mesh, scale = self._shape(element)
                check_triangle_count(count := count + len(mesh.triangle_corners))
                self._shapes[link.attrib["name"]].append((element, mesh, scale))

    def of_link(self, name: str, frame: Array) -> Mesh:
        return joined(
            self._painted(mesh, element.find("material")).moved(frame @ _origin(element) @ np.diag([*scale, 1]))
            for element, mesh, scale in self._shapes[name]
        )

    def _path(self, name: str) -> Path:
        scheme, _, rest = name.rpartition("://")
        folder, relative = self._folder, Path(PureWindowsPath(rest).as_posix())
        if scheme != "package":
            return folder / relative
        inside = Path(*relative.parts[1:])
        places = (base / tail for base in (folder, *list(folder.absolute().parents)[:3]) for tail in (inside, relative))
        return next(filter(self._sources.exists, places), folder / inside)

    def _new_material(self, name: str, colour: tuple[float, float, float, float], picture: str | None) -> Material:
        texture = picture and self._sources.texture(str(self._path(picture).absolute()), self._folder)
        return Material(name, colour, textures={"colour": texture} if texture else {})

    def _painted(self, mesh: Mesh, element: Element | None) -> Mesh:
        """A mesh's own materials come before the URDF's, as in RViz."""
        if element is not None and not len(element):
            element = self._named.get(element.get("name"))
        if mesh.materials or element is None:
            return mesh
        colour = tuple(_vector(element.find("color"), "rgba", "1 1 1 1").reshape(4).clip(0, 1).tolist())
        picture = next((texture.get("filename") for texture in element.findall("texture")), None)
        material = self._material(element.get("name") or "Material", colour, picture)
        return replace(mesh, materials=(material,), material_indices=np.zeros(len(mesh.sizes), int))

    def _shape(self, element: Element) -> tuple[Mesh, Array]:
        """A mesh, and its scale along each axis."""
        (shape,) = element.findall("geometry/*")
        if shape.tag == "mesh":
            return self._file(shape.attrib["filename"]), np.ones(3) * _vector(shape, "scale", "1")
        if shape.tag not in PRIMITIVES:
            raise PartError(f"The URDF has a {shape.tag} shape. Only meshes, boxes, cylinders and spheres can be read.")
        mesh, sizes = PRIMITIVES[shape.tag]
        return mesh, np.array(" ".join(shape.attrib[key] for key in sizes).split(), float).reshape(3)


def _closed_joint(element: Element, frame: Array) -> tuple[Joint, Array]:
    """The joint, counted from its closed end, which is the limit nearer zero; and its child's frame there."""
    kind = element.attrib["type"]
    if kind not in TYPES:
        raise PartError(
            f"The joint {element.get('name')!r} is {kind}. Only slides, hinges and fixed joints can be read."
        )
    axis = _vector(element.find("axis"), "xyz", "1 0 0")
    axis = frame[:3, :3] @ (axis / np.linalg.norm(axis) if axis.any() else np.eye(3)[0])
    limits = [float(_vector(element.find("limit"), key, "0")[0]) for key in ("lower", "upper")]
    shut, wide = (0.0, 2 * np.pi) if kind == "continuous" else sorted(limits, key=abs)
    joint = Joint(
        TYPES[kind] if shut != wide else "fixed", frame[:3, 3], axis if wide >= shut else -axis, abs(wide - shut)
    )
    return joint, Joint(TYPES[kind], frame[:3, 3], axis).pose(shut) @ frame


def _kind(name: str, joint: Joint, semantics: dict[str, str]) -> str:
    words = f"{semantics.get(name, '')} {name}".lower()
    kind = next((kind for kind in ("handle", "knob", "drawer", "door") if kind in words), "link")
    return kind if joint.type in {"drawer": ["slide"], "door": ["hinge"]}.get(kind, ["fixed", "hinge"]) else "link"


def _read(robot: Element, folder: Path, sources: Sources) -> Asset:
    links, below = {link.attrib["name"] for link in robot.findall("link")}, defaultdict(list)
    if len(links) > MOST_LINKS:
        raise PartError(f"The URDF has {len(links):,} links, and the limit is {MOST_LINKS:,}.")
    for element in robot.findall("joint"):
        parent, child = (element.findall(end)[0].attrib["link"] for end in ("parent", "child"))
        below[parent].append((child, element))
    children = [child for joints in below.values() for child, _ in joints]
    roots = links - set(children)
    if len(roots) != 1 or len(children) != len(links) - 1:
        raise ValueError("its links must form one tree")
    listing = folder / "semantics.txt"
    lines = text_of(listing.read_bytes()).splitlines() if sources.exists(listing) else []
    semantics = {line.split()[0]: line for line in lines if line.strip()}

    shapes, name = Shapes(robot, folder, sources), roots.pop()
    body, parts = shapes.of_link(name, np.eye(4)), []
    reached: list[tuple[str, Array, str | None]] = [(name, np.eye(4), None)]
    for above, frame, carrier in reached:
        for child, element in below[above]:
            joint, child_frame = _closed_joint(element, frame @ _origin(element))
            mesh = shapes.of_link(child, child_frame)
            if joint.type == "fixed" and carrier is None and not len(body.sizes):
                name, body = child, mesh  # an empty root only turns the body upright
                reached.append((child, child_frame, None))
                continue
            kind = _kind(child, joint, semantics)
            parts.append(Part(child, kind, "", mesh, joint, carrier, made="imported", joint_name=element.get("name")))
            reached.append((child, child_frame, child))
    if len(reached) != len(links):
        raise ValueError("its links must form one tree")
    return Asset.of_mesh(body, name).with_parts(parts)


def read_urdf(path: Path, revise: Callable[[Element], Element] = lambda robot: robot) -> Asset:
    sources = Sources()
    try:
        robot = revise(ElementTree.fromstring(sources.require(path).read_bytes().lstrip()))
        return sources.recorded(_read(robot, path.parent, sources))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise PartError(f"The input {path.name} is cut short, or is not valid URDF: {error!r}") from error
