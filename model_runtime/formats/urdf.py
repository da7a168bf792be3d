"""Writes URDF. A link or joint that was read from one, and not changed, is written as it was."""

import numpy as np
from lxml.etree import Element, SubElement, cleanup_namespaces
from trimesh.transformations import translation_matrix

from ..model.original import UNCHANGED
from ..model.simulation_settings import SimulationSettings
from ..simulation.links import Link, excluded_pairs, numbers
from .link_files import LinkFiles
from .urdf_links import Contents
from .urdf_xml import (
    child,
    multiply,
    number,
    own_joint,
    parsed,
    set_origin,
    unscaled,
)

VELOCITY = 3.0  # metres or radians a second: faster than anyone opens furniture
TYPES = {"slide": "prismatic", "hinge": "revolute", "fixed": "fixed"}


class Urdf:
    """`robot` is the document. Its files' names start with `prefix`."""

    def __init__(self, links: list[Link], files: LinkFiles, settings: SimulationSettings, prefix: str = "") -> None:
        body = links[0].original
        self.robot = parsed(body.robot) if body and body.robot else Element("robot", name=links[0].name)
        self._above = body.above if body else ()

        elements = {link: self._start(link) for link in links}
        contents = Contents(self.robot, links, files, settings, prefix)
        # The root's frame is the scene's, so that an object stands as it did there.
        self._frames = {original.name: unscaled(original.frame) for original in self._above}
        for link in links:
            frame = unscaled(link.original.frame) if link.original else translation_matrix(link.part.joint.origin)
            self._frames[link.name] = frame
        self._frames[next(iter(self._frames))] = np.eye(4)
        self._add_above()
        for link in links:
            contents.fill(elements[link], link, self._frames[link.name])
            if link.parent or self._above:
                is_kept = link.original and link.original.joint
                elements[link].addnext(self._kept_joint(link) if is_kept else self._joint(link))
        self.notes = contents.notes
        self._tidy(contents.pictured)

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
        SubElement(element, "origin", xyz="0 0 0")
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
        for safety in element.findall("safety_controller") if motion.joint.type == "slide" else ():
            for key in ("soft_lower_limit", "soft_upper_limit"):
                multiply(safety, key, link.original.scale)
        if motion.mimic and motion.mimic != read.mimic:
            element.find("mimic").attrib.update(
                {"multiplier": numbers(motion.mimic[1]), "offset": numbers(motion.mimic[2])}
            )
        if motion.limits and motion.limits != read.limits:
            element.set("type", TYPES[motion.joint.type])
            limit = child(element, "limit")
            for key, value in zip(("lower", "upper"), motion.limits, strict=True):
                if abs(number(limit, key, 0) - value) > UNCHANGED:
                    limit.set(key, numbers(value))
        for limit in element.findall("limit"):  # PartNet-Mobility leaves these out, and ROS then refuses the file
            limit.attrib.update({"effort": numbers(link.effort), "velocity": numbers(VELOCITY)} | dict(limit.attrib))
        return element

    def _tidy(self, pictured: set[Element]) -> None:
        """Takes out whatever refers to something that is no longer there."""
        robot = self.robot
        names = {element.get("name") for element in robot.iterchildren("link", "joint")}
        stale = [one for one in robot.findall("joint/mimic") if one.get("joint") not in names]
        stale += [one for one in robot.findall("gazebo[@reference]") if one.get("reference") not in names]
        stale += [one.getparent() for one in robot.findall("transmission/joint") if one.get("name") not in names]
        stale += [one for one in robot.findall("ros2_control/joint") if one.get("name") not in names]
        stale += [one for one in robot.iterfind(".//material/texture") if one not in pictured]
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


def srdf(links: list[Link], name: str) -> Element:
    """The pairs that must not collide, which URDF itself cannot say. MoveIt and SAPIEN read this from beside it."""
    robot = Element("robot", name=name)
    for one, other in excluded_pairs(links):
        SubElement(robot, "disable_collisions", link1=one.name, link2=other.name, reason="Default")
    return robot
