"""Writes URDF."""

from lxml.etree import Element, SubElement

from ..simulation.links import Link, numbers


def _shape(link: Element, role: str, file: str) -> None:
    SubElement(SubElement(SubElement(link, role), "geometry"), "mesh", filename=file)


def urdf(links: list[Link]) -> Element:
    robot = Element("robot", name=links[0].part.name)
    for link in links:
        element, joint = SubElement(robot, "link", name=link.part.name), link.part.joint
        inertial = SubElement(element, "inertial")
        SubElement(inertial, "origin", xyz=numbers(link.centre))
        SubElement(inertial, "mass", value=numbers([link.mass]))
        terms = {f"i{'xyz'[i]}{'xyz'[j]}": numbers(link.inertia[i, j]) for i in range(3) for j in range(i, 3)}
        SubElement(inertial, "inertia", terms)
        if link.visual_file:
            _shape(element, "visual", link.visual_file)
        for file in link.hull_files:
            _shape(element, "collision", file)
        if link.parent is None:
            continue
        kind = {"slide": "prismatic", "hinge": "revolute", "fixed": "fixed"}[joint.type]
        element = SubElement(robot, "joint", name=link.part.joint_name or f"{link.part.name}_joint", type=kind)
        SubElement(element, "parent", link=link.parent.part.name)
        SubElement(element, "child", link=link.part.name)
        SubElement(element, "origin", xyz=numbers(link.offset))
        SubElement(element, "axis", xyz=numbers(joint.axis))
        if joint.type != "fixed":
            SubElement(element, "limit", lower="0", upper=numbers([joint.limit]), effort="100", velocity="3")
            SubElement(
                element, "dynamics", friction=numbers([link.holding_force]), damping=numbers([link.holding_force / 2])
            )
    return robot
