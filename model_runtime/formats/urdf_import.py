"""Reads URDF, PartNet-Mobility's layout included, as a body and closed parts."""

from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import trimesh

from ..errors import PartError
from ..geometry.transforms import Array, transform
from ..model.asset import Asset, Part
from ..model.joint import Joint
from ..model.limits import check_triangle_count
from ..model.mesh import Mesh
from .mesh_files import read_mesh, require_file

MOST_LINKS = 1000
TYPES: dict[str, Any] = {"prismatic": "slide", "revolute": "hinge", "continuous": "hinge", "fixed": "fixed"}


def _vector(element: Element | None, key: str, default: str) -> Array:
    return np.array((default if element is None else element.get(key, default)).split(), float)


def _origin(element: Element) -> Array:
    origin = element.find("origin")
    return trimesh.transformations.compose_matrix(
        angles=_vector(origin, "rpy", "0 0 0"), translate=_vector(origin, "xyz", "0 0 0")
    )


def _mesh_path(name: str, folder: Path) -> Path:
    scheme, _, rest = name.rpartition("://")
    relative = Path(PureWindowsPath(rest).as_posix())
    if scheme != "package":
        return folder / relative
    inside = Path(*relative.parts[1:])
    places = [base / tail for base in (folder, *list(folder.absolute().parents)[:3]) for tail in (inside, relative)]
    return next((place for place in places if place.is_file()), folder / inside)


def _shape(element: Element, folder: Path) -> Array:
    (shape,) = element.findall("geometry/*")
    if shape.tag == "mesh":
        triangles = read_mesh(_mesh_path(shape.attrib["filename"], folder))[0] * _vector(shape, "scale", "1")
    elif shape.tag == "box":
        triangles = trimesh.creation.box(_vector(shape, "size", "")).triangles
    elif shape.tag == "cylinder":
        triangles = trimesh.creation.cylinder(float(shape.attrib["radius"]), float(shape.attrib["length"])).triangles
    else:
        triangles = trimesh.creation.icosphere(2, float(shape.attrib["radius"])).triangles
    return transform(_origin(element), np.array(triangles))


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


def _read(robot: Element, folder: Path) -> Asset:
    links = {link.attrib["name"]: link for link in robot.findall("link")}
    joints = [
        (j.findall("parent")[0].attrib["link"], j.findall("child")[0].attrib["link"], j) for j in robot.findall("joint")
    ]
    roots = set(links) - {child for _, child, _ in joints}
    if len(roots) != 1 or len(joints) != len(links) - 1 or len(links) > MOST_LINKS:
        raise ValueError(f"its links must form one tree, of at most {MOST_LINKS}")
    listing = folder / "semantics.txt"
    lines = trimesh.util.decode_text(listing.read_bytes()).splitlines() if listing.is_file() else []
    semantics = {line.split()[0]: line for line in lines if line.strip()}

    def triangles_of(name: str, frame: Array) -> Array:
        shapes = links[name].findall("visual") or links[name].findall("collision")
        return transform(frame, np.concatenate([np.zeros((0, 3, 3)), *(_shape(shape, folder) for shape in shapes)]))

    root = name = roots.pop()
    body, parts = triangles_of(root, np.eye(4)), []
    reached: list[tuple[str, Array, str | None]] = [(root, np.eye(4), None)]
    count = len(body)
    for above, frame, carrier in reached:
        for child, element in ((child, element) for parent, child, element in joints if parent == above):
            joint, child_frame = _closed_joint(element, frame @ _origin(element))
            triangles = triangles_of(child, child_frame)
            check_triangle_count(count := count + len(triangles))
            if joint.type == "fixed" and carrier is None and not len(body):  # an empty root only turns the body upright
                name, body = child, triangles
                reached.append((child, child_frame, None))
                continue
            kind = _kind(child, joint, semantics)
            parts.append(
                Part(
                    child,
                    kind,
                    "",
                    Mesh.of_triangles(triangles),
                    joint,
                    carrier,
                    made="imported",
                    joint_name=element.get("name"),
                )
            )
            reached.append((child, child_frame, child))
    if len(reached) != len(links):
        raise ValueError("its links must form one tree")
    return Asset.of_mesh(Mesh.of_triangles(body), name).with_parts(parts)


def read_urdf(path: Path, revise: Callable[[Element], Element] = lambda robot: robot) -> Asset:
    require_file(path)
    try:
        return _read(revise(ElementTree.fromstring(path.read_bytes())), path.parent)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise PartError(f"The input {path.name} is cut short, or is not valid URDF: {error!r}") from error
