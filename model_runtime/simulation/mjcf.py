"""Writes MJCF, with the body fixed to the world and every part colliding with it."""

from lxml.etree import Element, SubElement

from .links import Link, numbers


def mjcf(links: list[Link]) -> Element:
    model = Element("mujoco", model=links[0].part.name)
    SubElement(model, "compiler", angle="radian")
    SubElement(SubElement(model, "option", integrator="implicitfast"), "flag", filterparent="disable")
    assets, world = SubElement(model, "asset"), SubElement(model, "worldbody")
    bodies: dict[str, Element] = {}
    for link in links:
        name, joint = link.part.name, link.part.joint
        above = bodies[link.parent.part.name] if link.parent else world
        body = bodies[name] = SubElement(
            above, "body", name="world " if name == "world" else name, pos=numbers(link.offset)
        )
        inertia = numbers(link.inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]])
        SubElement(body, "inertial", pos=numbers(link.centre), mass=numbers([link.mass]), fullinertia=inertia)
        if joint.type != "fixed":
            friction = {"frictionloss": numbers([link.holding_force]), "damping": numbers([link.holding_force / 2])}
            motion = {
                "type": joint.type,
                "axis": numbers(joint.axis),
                "range": numbers([0, joint.limit]),
                "armature": "1e-4",
            }
            SubElement(
                body,
                "joint",
                friction | motion,
                name=link.part.joint_name or f"{name}_joint",
                solimpfriction="0.999 0.9999 0.001",
            )
        if link.visual_file:
            SubElement(assets, "mesh", name=link.visual_file, file=link.visual_file, inertia="shell")
            colour = "0.8 0.78 0.74 1" if link.parent is None else "0.9 0.55 0.25 1"
            SubElement(
                body, "geom", type="mesh", mesh=link.visual_file, contype="0", conaffinity="0", group="2", rgba=colour
            )
        for file in link.hull_files:
            SubElement(assets, "mesh", name=file, file=file)
            SubElement(body, "geom", type="mesh", mesh=file, group="3")
    return model
