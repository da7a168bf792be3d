"""Writes MJCF, with the body fixed to the world and every part colliding with it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from lxml.etree import Element, SubElement
from trimesh.transformations import quaternion_from_matrix

from ..model.material import Material
from ..model.names import unique_name
from ..model.original import Collision
from .links import Link, excluded_pairs, numbers

ARMATURE = 1e-4  # kilograms or kilogram square metres: keeps a dial's tiny inertia from shaking
FIRM_FRICTION = "0.999 0.9999 0.001"  # MuJoCo's usual joint friction lets a part creep
DIGITS = 7  # of a hull's corners, after the point: MuJoCo keeps them in single precision


class Look(NamedTuple):
    """The polygons of a link that have one material."""

    mesh: dict[str, str]  # the attributes of its <mesh>: a file, or the vertices and faces themselves
    material: Material
    picture: str | None = None  # a PNG file, already tinted


def _body_name(link: Link) -> str:
    return "world " if link.name == "world" else link.name


def _add_joint(body: Element, link: Link) -> None:
    """Its values mean what they do in the URDF. `ref` is the value at which the part is closed, as it is drawn."""
    motion = link.motion
    joint = SubElement(body, "joint", name=link.joint_name, type=motion.joint.type)
    values: dict[str, Any] = {
        "axis": motion.sign * motion.joint.axis,
        "frictionloss": link.friction,
        "damping": link.damping,
    }
    values |= {"range": motion.limits} if motion.limits else {}
    values |= {"ref": motion.closed} if motion.closed else {}
    joint.attrib.update({key: numbers(value) for key, value in values.items()})
    joint.attrib.update({"armature": numbers(ARMATURE), "solimpfriction": FIRM_FRICTION})


def _add_couplings(model: Element, links: list[Link]) -> None:
    moving = {link.joint_name: link.motion for link in links if link.part.joint.type != "fixed"}
    equalities = SubElement(model, "equality")
    for name, motion in moving.items():
        if motion.mimic and motion.mimic[0] in moving:
            leader, multiplier, offset = motion.mimic
            from_closed = multiplier * moving[leader].closed + offset - motion.closed
            terms = numbers([from_closed, multiplier, 0, 0, 0])
            SubElement(equalities, "joint", joint1=name, joint2=leader, polycoef=terms)


def _primitive(collision: Collision) -> dict[str, str]:
    matrix = collision.matrix
    scales = np.linalg.norm(matrix[:3, :3], axis=0)
    size = {"box": scales / 2, "cylinder": scales[1:] / [1, 2], "sphere": scales[:1]}[collision.shape]
    turn = quaternion_from_matrix(matrix / [*scales, 1])
    return {"type": collision.shape, "size": numbers(size), "pos": numbers(matrix[:3, 3]), "quat": numbers(turn)}


class _Assets:
    def __init__(self, element: Element) -> None:
        self._element, self._meshes = element, 0
        self._materials: dict[Material, str] = {}
        self._pictures: set[str] = set()

    def mesh(self, attributes: dict[str, str]) -> dict[str, str]:
        """Returns the attributes of a geom that has it."""
        self._meshes += 1
        SubElement(self._element, "mesh", attributes, name=(name := f"mesh-{self._meshes}"))
        return {"type": "mesh", "mesh": name}

    def material(self, look: Look) -> str:
        material, picture = look.material, look.picture
        if material not in self._materials:
            self._materials[material] = name = unique_name(material.name or "Material", self._materials.values())
            values = {
                "rgba": (1, 1, 1, material.colour[3]) if picture else material.colour,
                "shininess": 1 - material.roughness,
                "specular": (1 - material.roughness) / 2,
                "metallic": material.metallic,
                "roughness": material.roughness,
            }
            element = SubElement(self._element, "material", {key: numbers(v) for key, v in values.items()}, name=name)
            element.attrib.update({"texture": picture} if picture else {})
            if picture and picture not in self._pictures:
                self._pictures.add(picture)
                SubElement(self._element, "texture", name=picture, type="2d", file=picture)
        return self._materials[material]


def mjcf(links: list[Link], looks_of: Callable[[Link], list[Look]], friction: float | None = None) -> Element:
    model = Element("mujoco", model=links[0].name)
    SubElement(model, "compiler", angle="radian", balanceinertia="true")
    SubElement(SubElement(model, "option", integrator="implicitfast"), "flag", filterparent="disable")
    assets, world = _Assets(SubElement(model, "asset")), SubElement(model, "worldbody")
    colliding = {"group": "3"} | ({} if friction is None else {"friction": numbers(friction)})
    bodies: dict[Link | None, Element] = {None: world}
    for link in links:
        above = bodies[link.parent]
        body = bodies[link] = SubElement(above, "body", name=_body_name(link), pos=numbers(link.offset))
        if link.load or above.get("gravcomp"):  # a spring takes its weight
            body.set("gravcomp", "1")
        inertia = numbers(link.inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]])
        SubElement(body, "inertial", pos=numbers(link.centre), mass=numbers(link.mass), fullinertia=inertia)
        if link.part.joint.type != "fixed":
            _add_joint(body, link)
        for look in looks_of(link):
            shape = assets.mesh(look.mesh | {"inertia": "shell"})
            SubElement(body, "geom", shape, material=assets.material(look), contype="0", conaffinity="0", group="2")
        for hull in link.hulls[: len(link.hulls) - len(link.primitives)]:
            SubElement(body, "geom", assets.mesh({"vertex": numbers(hull.vertices.round(DIGITS))}) | colliding)
        for primitive in link.primitives:
            SubElement(body, "geom", _primitive(primitive) | colliding)
    _add_couplings(model, links)
    contact = SubElement(model, "contact")
    for one, other in excluded_pairs(links):
        SubElement(contact, "exclude", body1=_body_name(one), body2=_body_name(other))
    return model
