"""Writes URDF. A link or joint that was read from one, and not changed, is written as it was."""

from copy import deepcopy
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
from lxml.etree import Element, SubElement, cleanup_namespaces
from trimesh.transformations import translation_matrix

from ..geometry.transforms import Array
from ..model.material import Material
from ..model.mesh import Mesh
from ..model.names import unique_name
from ..model.original import UNCHANGED, Original, colours_of
from ..model.simulation_settings import SimulationSettings
from ..simulation.links import Link, excluded_pairs, listed, numbers
from .link_files import LinkFiles
from .surfaces import by_material
from .urdf_xml import (
    INERTIA,
    READ_BY_SIMULATORS,
    SIZES,
    child,
    defined_materials,
    number,
    origin_of,
    own_joint,
    parsed,
    set_origin,
    vector,
)

VELOCITY = 3.0  # metres or radians a second: faster than anyone opens furniture
SAME_COLOUR = 1e-3  # a quarter of an eight-bit level
TYPES = {"slide": "prismatic", "hinge": "revolute", "fixed": "fixed"}


def _unscaled(matrix: Array) -> Array:
    return matrix / [*np.linalg.norm(matrix[:3, :3], axis=0), 1]


def _multiply(element: Element, key: str, factor: float, default: str = "") -> None:
    if factor != 1 and (default or key in element.attrib):
        element.set(key, numbers(factor * vector(element, key, default)))


def _move_contents(link: Element, shift: Array, scale: float) -> None:
    """For a link that has been scaled, or a root that has been moved."""
    for element in link.iterchildren("inertial", "visual", "collision"):
        set_origin(element, _unscaled(shift @ origin_of(element)))
    for shape in link.findall("*/geometry/*"):
        for key in set(SIZES.get(shape.tag, ["scale"])):
            _multiply(shape, key, scale, "1 1 1")
    for mass in link.findall("inertial/mass"):
        _multiply(mass, "value", scale**3)
    for inertia in link.findall("inertial/inertia"):
        for key in INERTIA:
            _multiply(inertia, key, scale**5)


def _remove(element: Element, *tags: str) -> None:
    for one in list(element.iterchildren(*tags)):
        element.remove(one)


class Urdf:
    """`robot` is the document. Its files' names start with `prefix`."""

    def __init__(self, links: list[Link], files: LinkFiles, settings: SimulationSettings, prefix: str = "") -> None:
        self._files, self._settings, self._prefix = files, settings, prefix
        body = links[0].original
        self.robot = parsed(body.robot) if body and body.robot else Element("robot", name=links[0].name)
        self._above = body.above if body else ()
        self.notes: list[str] = []
        self._added: dict[str, list[str]] = {"mass or inertia": [], "collision shapes": []}
        self._materials: dict[Material, str] = {}
        self._pictured: set[Element] = set()
        originals = [link.original for link in links if link.original]
        self._has_collisions = any(original.collisions for original in originals)
        self._is_drawing = not self._has_collisions and not any(original.inertial for original in originals)

        elements = {link: self._start(link) for link in links}
        self._defined = defined_materials(self.robot)
        # The root's frame is the scene's, so that an object stands as it did there.
        self._frames = {original.name: _unscaled(original.frame) for original in self._above}
        for link in links:
            frame = _unscaled(link.original.frame) if link.original else translation_matrix(link.part.joint.origin)
            self._frames[link.name] = frame
        self._frames[next(iter(self._frames))] = np.eye(4)
        self._add_above()
        for link in links:
            self._fill(elements[link], link)
            if link.parent or self._above:
                is_kept = link.original and link.original.joint
                elements[link].addnext(self._kept_joint(link) if is_kept else self._joint(link))
        self._tidy()

    def _start(self, link: Link) -> Element:
        element = parsed(link.original.link) if link.original else Element("link")
        element.set("name", link.name)
        self.robot.append(element)
        return element

    def _add_above(self) -> None:
        first = self.robot.find("link")
        for original in self._above:
            first.addprevious(parsed(original.link))
            if original.joint:
                first.addprevious(joint := parsed(original.joint))
                self._place(joint, joint.find("parent").get("link"), original.name)

    def _place(self, joint: Element, parent: str, name: str, closed: float = 0.0) -> None:
        child(joint, "parent").set("link", parent)
        child(joint, "child").set("link", name)
        set_origin(joint, np.linalg.inv(self._frames[parent]) @ self._frames[name] @ own_joint(joint).pose(-closed))

    def _joint(self, link: Link) -> Element:
        joint = link.part.joint
        element = Element("joint", name=link.joint_name, type=TYPES[joint.type])
        assert link.parent
        self._place(element, link.parent.name, link.name)
        SubElement(element, "axis", xyz=numbers(joint.axis))
        if joint.type != "fixed":
            limits = {"lower": 0, "upper": joint.limit, "effort": link.effort, "velocity": VELOCITY}
            SubElement(element, "limit", {key: numbers(value) for key, value in limits.items()})
            SubElement(element, "dynamics", friction=numbers(link.holding_force), damping=numbers(link.damping))
        return element

    def _kept_joint(self, link: Link) -> Element:
        assert link.original
        element, motion, read = parsed(link.original.joint), link.motion, link.original.motion
        element.attrib.update({"name": link.joint_name} if link.parent else {})
        parent = element.find("parent").get("link")
        hangs_from_above = parent in {one.name for one in self._above} and not (link.parent and link.parent.parent)
        parent = link.parent.name if link.parent and not hangs_from_above else parent
        self._place(element, parent, link.name, motion.closed)
        if motion.joint.type == "slide":
            for one in element.iterchildren("safety_controller", "mimic"):
                for key in ("soft_lower_limit", "soft_upper_limit", "offset"):
                    _multiply(one, key, link.original.scale)
        if motion.limits and motion.limits != read.limits:
            element.set("type", TYPES[motion.joint.type])
            limit = child(element, "limit")
            for key, value in zip(("lower", "upper"), motion.limits, strict=True):
                if abs(number(limit, key, 0) - value) > UNCHANGED:
                    limit.set(key, numbers(value))
        for limit in element.findall("limit"):  # PartNet-Mobility leaves these out, and ROS then refuses the file
            limit.attrib.update({"effort": numbers(link.effort), "velocity": numbers(VELOCITY)} | dict(limit.attrib))
        return element

    def _fill(self, element: Element, link: Link) -> None:
        """Brings a link's contents up to date, and adds what it lacks."""
        to_link, original = np.linalg.inv(self._frames[link.name]), link.original if link.keeps_shapes else None
        own = to_link @ translation_matrix(link.part.joint.origin)
        if original:
            self._keep_shapes(element, link, original)
            _move_contents(element, to_link @ original.frame, original.scale)
        else:
            _remove(element, "inertial", "visual", "collision")
        shapes = element.findall("visual/geometry/*")
        is_sketched = all(shape.tag in SIZES for shape in shapes) and element.find("visual/material") is None
        if original and self._is_drawing and is_sketched and link.part.joint.type != "fixed":
            # Bare primitives in a file with no physics at all: they become its collisions, under a mesh of themselves.
            for visual in element.findall("visual"):
                visual.tag = "collision"
            original = None
        for file, material in () if original else self._files.visuals(link):
            self._paint(self._mesh(element, "visual", file, own), material)
        needs_collisions = not (link.keeps_shapes and self._has_collisions) or self._settings.new_collisions
        if needs_collisions and element.find("collision") is None and link.hulls:
            self._added["collision shapes"] += [link.name] * link.keeps_shapes
            for file in self._files.hulls(link):
                self._mesh(element, "collision", file, own)
        is_only_a_frame = link.keeps_shapes and not link.hulls and link.part.joint.type == "fixed"
        if element.find("inertial") is None and not is_only_a_frame:
            self._added["mass or inertia"] += [link.name] * link.keeps_shapes
            element.insert(0, inertial := Element("inertial"))
            SubElement(inertial, "origin", xyz=numbers(own[:3] @ [*link.centre, 1]))
            SubElement(inertial, "mass", value=numbers(link.mass))
            inertia = own[:3, :3] @ link.inertia @ own[:3, :3].T
            SubElement(inertial, "inertia", {key: numbers(inertia[place]) for key, place in INERTIA.items()})
        if self._settings.friction is not None and link.hulls:  # as PyBullet reads it, and as Gazebo does
            child(child(element, "contact"), "lateral_friction").set("value", numbers(self._settings.friction))
            gazebo = SubElement(self.robot, "gazebo", reference=link.name)
            for tag in ("mu1", "mu2"):
                SubElement(gazebo, tag).text = numbers(self._settings.friction)

    def _mesh(self, link: Element, role: str, file: str, origin: Array) -> Element:
        element = SubElement(link, role)
        set_origin(element, origin)
        SubElement(SubElement(element, "geometry"), "mesh", filename=self._prefix + file)
        return element

    def _paint(self, visual: Element, material: Material) -> None:
        if material not in self._materials:
            self._materials[material] = unique_name(material.name, {*self._defined, *self._materials.values()})
        element = SubElement(visual, "material", name=self._materials[material])
        texture = material.textures.get("colour")
        SubElement(element, "color", rgba=numbers((1, 1, 1, material.colour[3]) if texture else material.colour))
        if texture:
            picture = self._prefix + self._files.picture(texture, material.colour[:3])
            self._pictured.add(SubElement(element, "texture", filename=picture))

    def _rewrite(self, element: Element, link: Link, mesh: Mesh) -> None:
        """Gives a shape a new file, of a mesh in the link's frame. A converted one loses its origin and its scale."""
        shape = element.find("geometry/mesh")
        matrix = origin_of(element) @ np.diag([*np.ones(3) * vector(shape, "scale", "1"), 1])
        if PurePosixPath(shape.get("filename")).suffix.lower() in READ_BY_SIMULATORS and np.linalg.det(matrix):
            mesh = mesh.moved(np.linalg.inv(matrix))
        else:
            _remove(element, "origin")
            shape.attrib.pop("scale", None)
        shape.set("filename", self._prefix + self._files.mesh(link, f"-{element.tag}", mesh))

    def _keep_shapes(self, element: Element, link: Link, original: Original) -> None:
        mesh, visuals = link.part.mesh.moved(np.linalg.inv(original.frame)), element.findall("visual")
        for place, visual in enumerate(visuals):
            self._keep_visual(visual, link, original.visual(place, mesh), original, place)
        if self._settings.new_collisions:
            _remove(element, "collision")
        for collision, read in zip(element.findall("collision"), original.collisions, strict=False):
            shape = collision.find("geometry/mesh")
            if read.visual is not None:
                _remove(collision, "origin", "geometry")
                collision.extend(map(deepcopy, visuals[read.visual].iterchildren("origin", "geometry")))
            elif read.data is not None:
                suffix = PurePosixPath(shape.get("filename")).suffix.lower().strip()
                shape.set("filename", self._prefix + self._files.copy(link, "-collision", suffix, read.data))
            elif read.mesh:
                self._rewrite(collision, link, read.mesh.moved(read.matrix))

    def _keep_visual(self, visual: Element, link: Link, mesh: Mesh, original: Original, place: int) -> None:
        read, colours, materials = original.visuals[place], colours_of(mesh), [one for one, _ in by_material(mesh)]
        is_repainted = colours.shape != read.colours.shape or not np.allclose(colours, read.colours, 0, SAME_COLOUR)
        material = visual.find("material")
        if material is not None and not len(material):
            material = self._defined.get(material.get("name"))  # the link that defined it may have gone
        if is_repainted or (read.painted and len(colours) and material is None):
            _remove(visual, "material")
            self._paint(visual, materials[0])
        elif material is not None and (texture := materials[0].textures.get("colour")):
            for named in material.iter("texture"):
                named.set("filename", self._prefix + self._files.picture(texture))
                self._pictured.add(named)
        if visual.find("geometry/mesh") is not None:
            has_own = is_repainted or not read.painted
            self._rewrite(visual, link, mesh if has_own else replace(mesh, materials=(), material_indices=None))

    def _tidy(self) -> None:
        """Takes out whatever refers to something that is no longer there."""
        robot = self.robot
        names = {element.get("name") for element in robot.iterchildren("link", "joint")}
        stale = [one for one in robot.findall("joint/mimic") if one.get("joint") not in names]
        stale += [one for one in robot.findall("gazebo[@reference]") if one.get("reference") not in names]
        stale += [one.getparent() for one in robot.findall("transmission/joint") if one.get("name") not in names]
        stale += [one for one in robot.findall("ros2_control/joint") if one.get("name") not in names]
        stale += [one for one in robot.iterfind(".//material/texture") if one not in self._pictured]
        for element in dict.fromkeys(stale):
            what = next(
                (element.get(key) for key in ("joint", "reference", "name", "filename") if element.get(key)), ""
            )
            self.notes.append(
                f"The URDF's <{element.tag}> {what} refers to nothing that was written, and was left out."
            )
            element.getparent().remove(element)
        robot.extend(element for element in robot.xpath("*[not(self::link or self::joint or self::material)]"))
        cleanup_namespaces(robot)
        for what, links in self._added.items():
            self.notes += [f"These links had no {what}, so new ones were made: {listed(links)}."] if links else []


def srdf(links: list[Link], name: str) -> Element:
    """The pairs that must not collide, which URDF itself cannot say. MoveIt and SAPIEN read this from beside it."""
    robot = Element("robot", name=name)
    for one, other in excluded_pairs(links):
        SubElement(robot, "disable_collisions", link1=one.name, link2=other.name, reason="Default")
    return robot
