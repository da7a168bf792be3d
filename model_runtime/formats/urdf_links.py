"""Writes what is in a URDF's links: visuals, materials, collisions and inertials."""

from copy import deepcopy
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
from lxml.etree import Element, SubElement
from trimesh.transformations import translation_matrix

from ..geometry.transforms import Array
from ..model.material import Material
from ..model.mesh import Mesh
from ..model.names import unique_name
from ..model.original import Original, colours_of
from ..model.simulation_settings import SimulationSettings
from ..simulation.links import Link, listed, numbers
from .link_files import LinkFiles
from .surfaces import by_material
from .urdf_xml import (
    INERTIA,
    READ_BY_SIMULATORS,
    SIZES,
    child,
    defined_materials,
    multiply,
    origin_of,
    set_origin,
    unscaled,
    vector,
)

SAME_COLOUR = 1e-3  # a quarter of an eight-bit level


def _move_contents(link: Element, shift: Array, scale: float) -> None:
    """For a link that has been scaled, or a root that has been moved."""
    for element in link.iterchildren("inertial", "visual", "collision"):
        set_origin(element, unscaled(shift @ origin_of(element)))
    for shape in link.findall("*/geometry/*"):
        for key in set(SIZES.get(shape.tag, ["scale"])):
            multiply(shape, key, scale, "1 1 1")
    for mass in link.findall("inertial/mass"):
        multiply(mass, "value", scale**3)
    for inertia in link.findall("inertial/inertia"):
        for key in INERTIA:
            multiply(inertia, key, scale**5)


def _remove(element: Element, *tags: str) -> None:
    for one in list(element.iterchildren(*tags)):
        element.remove(one)


def _inertial(link: Link, to_frame: Array) -> Element:
    element, inertia = Element("inertial"), to_frame[:3, :3] @ link.inertia @ to_frame[:3, :3].T
    SubElement(element, "origin", xyz=numbers(to_frame[:3] @ [*link.centre, 1]))
    SubElement(element, "mass", value=numbers(link.mass))
    SubElement(element, "inertia", {key: numbers(inertia[place]) for key, place in INERTIA.items()})
    return element


class Contents:
    """`robot` already has its links, as they were read. The names of their files start with `prefix`."""

    def __init__(
        self, robot: Element, links: list[Link], files: LinkFiles, settings: SimulationSettings, prefix: str
    ) -> None:
        self._robot, self._files, self._settings, self._prefix = robot, files, settings, prefix
        self._defined = defined_materials(robot)
        self._added: dict[str, list[str]] = {"mass or inertia": [], "collision shapes": []}
        self._materials: dict[Material, str] = {}
        self.pictured: set[Element] = set()  # each <texture> whose file has been written
        originals = [link.original for link in links if link.original]
        self._has_collisions = any(original.collisions for original in originals)
        self._is_drawing = not self._has_collisions and not any(original.inertial for original in originals)

    @property
    def notes(self) -> list[str]:
        added = self._added.items()
        return [f"These links had no {what}, so new ones were made: {listed(names)}." for what, names in added if names]

    def fill(self, element: Element, link: Link, frame: Array) -> None:
        """Brings a link's contents up to date, and adds what it lacks. `frame` is its own in the scene."""
        to_link, original = np.linalg.inv(frame), link.original if link.keeps_shapes else None
        own = to_link @ translation_matrix(link.part.joint.origin)
        if original:
            self._keep_shapes(element, link, original)
            _move_contents(element, to_link @ original.frame, original.scale)
        else:
            _remove(element, "inertial", "visual", "collision")
        if original and self._is_bare(element, link):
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
            element.insert(0, _inertial(link, own))
        if self._settings.friction is not None and link.hulls:
            self._set_friction(element, numbers(self._settings.friction))

    def _is_bare(self, element: Element, link: Link) -> bool:
        """A moving link of unpainted primitives, in a file with no physics at all.

        It is finished as a new part is, with a mesh to show. Its primitives become its collisions.
        """
        is_plain = element.find("visual/material") is None and element.find("visual/geometry/mesh") is None
        return self._is_drawing and is_plain and link.part.joint.type != "fixed"

    def _set_friction(self, link: Element, friction: str) -> None:
        """URDF has no word for it, so this is said once as PyBullet reads it, and once as Gazebo does."""
        child(child(link, "contact"), "lateral_friction").set("value", friction)
        known = self._robot.xpath("gazebo[@reference = $name]", name=link.get("name"))
        gazebo = known[-1] if known else SubElement(self._robot, "gazebo", reference=link.get("name"))
        child(gazebo, "mu1").text = child(gazebo, "mu2").text = friction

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
            self.pictured.add(SubElement(element, "texture", filename=picture))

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
                self.pictured.add(named)
        if visual.find("geometry/mesh") is not None:
            has_own = is_repainted or not read.painted
            self._rewrite(visual, link, mesh if has_own else replace(mesh, materials=(), material_indices=None))
