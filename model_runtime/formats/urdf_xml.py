"""The small things that reading and writing URDF share: numbers, origins and materials in its XML."""

from contextlib import suppress

import numpy as np
from lxml.etree import Element, SubElement, XMLParser, fromstring, tostring
from trimesh.transformations import euler_from_matrix, euler_matrix

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.joint import Joint
from ..model.original import UNCHANGED
from ..simulation.links import numbers

JOINT_TYPES = {"prismatic": "slide", "revolute": "hinge", "continuous": "hinge", "fixed": "fixed"}
# The attributes that give each primitive's scale along X, Y and Z.
SIZES = {"box": ["size"], "cylinder": ["radius", "radius", "length"], "sphere": ["radius"] * 3}
INERTIA = {f"i{'xyz'[row]}{'xyz'[column]}": (row, column) for row in range(3) for column in range(row, 3)}
READ_BY_SIMULATORS = (".obj", ".stl")
DIGITS = 9  # after the point: what is smaller is rounding


def parsed(text: str | bytes) -> Element:
    return fromstring(text, XMLParser(remove_blank_text=True, resolve_entities="internal", no_network=True))


def text_of_element(element: Element) -> str:
    return tostring(element, encoding="unicode", with_tail=False)


def child(element: Element, tag: str) -> Element:
    """The first of that tag, which is added if there is none."""
    found = element.find(tag)
    return SubElement(element, tag) if found is None else found


def vector(element: Element | None, key: str, default: str, *counts: int) -> Array:
    """An attribute's numbers, of which there must be one of `counts`, if any are given."""
    text = default if element is None else element.get(key, default)
    with suppress(ValueError):
        values = np.array(text.split(), float)
        if not np.isnan(values).any() and len(values) in (counts or [len(values)]):
            return values
    assert element is not None
    owner = next((one for one in element.iterancestors("link", "joint")), element)
    wanted = " or ".join(map(str, counts)) + " number" + "s" * (counts != (1,))
    where = f"In the URDF's {owner.tag} {owner.get('name')!r}"
    raise PartError(f"{where}, `{key}` of <{element.tag}> is {text!r}, and must be {wanted.strip()}.")


def number(element: Element | None, key: str, default: float) -> float:
    return float(vector(element, key, str(default), 1).item())


def origin_of(element: Element) -> Array:
    origin = element.find("origin")
    if origin is None:
        return np.eye(4)
    matrix = euler_matrix(*vector(origin, "rpy", "0 0 0", 3))
    matrix[:3, 3] = vector(origin, "xyz", "0 0 0", 3)
    return matrix


def set_origin(element: Element, matrix: Array) -> None:
    """What already stands there keeps its very digits."""
    differs = np.abs(origin_of(element) - matrix) > UNCHANGED
    if differs[:3, 3].any():
        child(element, "origin").set("xyz", numbers(matrix[:3, 3].round(DIGITS) + 0))
    if differs[:3, :3].any():
        # Near a pitch of a quarter turn, rounding alone would decide the other two angles.
        turn = np.where(np.abs(matrix) < UNCHANGED / 10, 0, matrix)
        child(element, "origin").set("rpy", numbers(np.array(euler_from_matrix(turn)) + 0))


def own_joint(element: Element) -> Joint:
    """A <joint>'s type and axis, in its child's frame."""
    axis = vector(element.find("axis"), "xyz", "1 0 0", 3)
    axis = axis / np.linalg.norm(axis) if axis.any() else np.eye(3)[0]
    return Joint(JOINT_TYPES[element.attrib["type"]], np.zeros(3), axis)  # type: ignore[arg-type]


def defined_materials(robot: Element) -> dict[str, Element]:
    """A visual may give only the name of a material that is defined elsewhere."""
    found = [*robot.findall("material"), *robot.findall("link/visual/material")]
    return {material.get("name"): material for material in reversed(found) if len(material)}


def unscaled(matrix: Array) -> Array:
    return matrix / [*np.linalg.norm(matrix[:3, :3], axis=0), 1]


def multiply(element: Element, key: str, factor: float, default: str = "") -> None:
    if factor != 1 and (default or key in element.attrib):
        element.set(key, numbers(factor * vector(element, key, default)))
