"""Reads URDF, PartNet-Mobility's and GAPartNet's layouts included, as a body and closed parts."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np
from lxml.etree import Element, XMLSyntaxError

from ..errors import PartError
from ..geometry.boxes import bounds
from ..geometry.transforms import Array, transform
from ..model.asset import BODY, Asset, Part
from ..model.joint import fixed_joint
from ..model.original import Inertial, Motion, Original, outline_of
from ..simulation.links import listed
from .gapartnet import SEMANTICS
from .sources import Sources, text_of
from .urdf_joints import motion_of
from .urdf_shapes import Shapes
from .urdf_xml import INERTIA, JOINT_TYPES, number, origin_of, own_joint, parsed, text_of_element
from .xacro_import import expanded, uses_xacro

URDF_SUFFIXES = (".urdf", ".xacro")
MOST_LINKS = 1000
BULLET_VERSION = re.compile(rb"""^(<\?xml\s+version=["'])0\.0""")  # of no XML, but PyBullet's samples spread it
MOTIONS = {"handle": ("fixed", "hinge"), "knob": ("fixed", "hinge"), "drawer": ("slide",), "door": ("hinge", "slide")}


def _kind(name: str, label: str, motion: str | None) -> str:
    """From what a data set calls the link or, without that, from its name."""
    kind = next((kind for words in (label, name) for kind in MOTIONS if kind in words.lower()), "link")
    return kind if motion in MOTIONS.get(kind, ()) else "link"


def _labels(path: Path, sources: Sources) -> dict[str, str]:
    """The last word of each link's line. A GAPartNet folder has a list for each of its two URDFs."""
    labels: dict[str, str] = {}
    for name in (SEMANTICS, "semantics.txt")[:: -1 if "gapartnet" in path.name else 1]:
        lines = text_of(listing.read_bytes()).splitlines() if sources.exists(listing := path.with_name(name)) else []
        labels |= {words[0]: words[-1] for words in map(str.split, lines) if len(words) > 1}
    return labels


def _inertial(link: Element) -> Inertial | None:
    if (element := link.find("inertial")) is None:
        return None
    inertia = np.zeros((3, 3))
    for key, (row, column) in INERTIA.items():
        inertia[row, column] = inertia[column, row] = number(element.find("inertia"), key, 0)
    return Inertial(number(element.find("mass"), "value", 0), np.zeros(3), inertia).moved(origin_of(element))


def _by_name(robot: Element, tag: str) -> dict[str, Element]:
    names = [element.attrib["name"] for element in robot.findall(tag)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise PartError(f"The URDF has more than one {tag} named {repeated[0]!r}.")
    return dict(zip(names, robot.findall(tag), strict=True))


def _tree(links: dict[str, Element], joints: dict[str, Element]) -> list[tuple[str, str | None, Element | None]]:
    """Each link with its parent and its joint, after its parent. All that is fixed to the root comes first."""
    below = defaultdict(list)
    for joint in joints.values():
        parent, child = (joint.findall(end)[0].attrib["link"] for end in ("parent", "child"))
        if unknown := {parent, child} - links.keys():
            raise PartError(f"The joint {joint.get('name')!r} names a link {unknown.pop()!r} that the URDF lacks.")
        below[parent].append((child, parent, joint))
    roots = links.keys() - {child for children in below.values() for child, _, _ in children}
    if len(roots) != 1 or len(joints) != len(links) - 1:
        raise ValueError("its links must form one tree")
    order: list[tuple[str, str | None, Element | None]] = []
    fixed, moving = deque([(roots.pop(), None, None)]), deque()  # type: ignore[var-annotated]
    while fixed or moving:
        is_fixed = bool(fixed)
        order.append((fixed or moving).popleft())
        for entry in below.pop(order[-1][0], ()):
            (fixed if is_fixed and entry[2].get("type") == "fixed" else moving).append(entry)
    if len(order) != len(links):
        raise ValueError("its links must form one tree")
    return order


def _parts(robot: Element, path: Path, sources: Sources, shapes: Shapes) -> list[Part]:
    """One for each link, closed, and with its true parent."""
    links, joints, labels = _by_name(robot, "link"), _by_name(robot, "joint"), _labels(path, sources)
    parts: list[Part] = []
    frames: dict[str | None, Array] = {}
    still: set[str | None] = {None}
    corners = np.zeros((0, 3))  # of a box around the links that never move
    for name, parent, element in _tree(links, joints):
        (mesh, visuals, collisions), label = shapes.of_link(links[name]), labels.get(name, "")
        frame: Array = np.eye(4)
        motion, kind = Motion(fixed_joint()), BODY
        if element is not None:
            frame, kind = frames[parent] @ origin_of(element), _kind(name, label, JOINT_TYPES.get(element.get("type")))
            furniture = (frame, corners) if parent in still and len(corners) else None
            motion = motion_of(element, joints, mesh, kind in ("door", "drawer"), furniture)
            frame = frame @ own_joint(element).pose(motion.closed)
            kind = _kind(name, label, motion.joint.type)
        frames[name] = frame
        if parent in still and motion.joint.type == "fixed":
            still.add(name)
            points = np.concatenate([corners, transform(frame, mesh.vertices)])
            corners = bounds(points) if len(points) else corners
        texts = text_of_element(links[name]), "" if element is None else text_of_element(element)
        original = Original(
            name, *texts, frame, motion, outline_of(mesh.vertices), visuals, collisions, _inertial(links[name]), label
        )
        joint, joint_name = motion.joint.moved(frame), None if element is None else element.get("name")
        part = Part(name, kind, "", mesh.moved(frame), joint, parent, made="imported", joint_name=joint_name)
        parts.append(replace(part, original=original))
    return parts


def _asset(parts: list[Part], robot: Element) -> Asset:
    """The body is the first fixed link that has a mesh. The empty ones above it only place it."""
    by_name, still = {part.name: part for part in parts}, takewhile(lambda part: part.joint.type == "fixed", parts)
    body = next((part for part in still if len(part.faces)), parts[0])
    above: list[Part] = []
    while parent := (above[0] if above else body).parent:
        above.insert(0, by_name[parent])
    gone = {body.name, *(part.name for part in above)}
    robot[:] = [element for element in robot if element.tag not in ("link", "joint")]
    assert body.original
    originals = tuple(part.original for part in above if part.original)
    original = replace(body.original, motion=Motion(fixed_joint()), robot=text_of_element(robot), above=originals)
    root = replace(body, kind=BODY, joint=fixed_joint(), parent=None, original=original)
    others = (
        replace(part, parent=body.name) if part.parent in gone else part for part in parts if part.name not in gone
    )
    return Asset((root, *others))


def _read(robot: Element, path: Path, sources: Sources) -> Asset:
    if (count := len(robot.findall("link"))) > MOST_LINKS:
        raise PartError(f"The URDF has {count:,} links, and the limit is {MOST_LINKS:,}.")
    shapes = Shapes(robot, path.parent, sources)
    asset, missing = _asset(_parts(robot, path, sources, shapes), robot), listed(list(shapes.missing))
    if missing and not len(asset.body.faces):
        raise PartError(f"{path.name} has no body, because a mesh that it names does not exist or is empty: {missing}.")
    return asset.with_notes(f"These meshes are missing or empty, and were left out: {missing}.") if missing else asset


def read_urdf(path: Path, revise: Callable[[Element], Element] = lambda robot: robot) -> Asset:
    sources = Sources()
    try:
        data = BULLET_VERSION.sub(rb"\g<1>1.0", sources.require(path).read_bytes().lstrip())
        data = data.removesuffix(b"\0") if data.count(b"\0") == 1 else data  # as a C string was saved
        robot = parsed(expanded(path, sources) if uses_xacro(path, data) else data)
        return sources.recorded(_read(revise(robot), path, sources))
    except (XMLSyntaxError, ValueError, LookupError) as error:
        raise PartError(f"The input {path.name} is cut short, or is not valid URDF: {error!r}") from error
