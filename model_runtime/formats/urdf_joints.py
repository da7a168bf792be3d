"""Reads a URDF's joint, and finds which of its values closes the part and which way it opens."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from lxml.etree import Element

from ..errors import PartError
from ..geometry.transforms import Array, transform
from ..geometry.triangles import scatter
from ..model.joint import Joint
from ..model.mesh import Mesh
from ..model.original import Motion
from .urdf_xml import JOINT_TYPES, number, own_joint

AJAR = 0.1  # of a front's longest side: one that stands out by this much more than at a limit was drawn open
MOST_OF_IT = 90  # per cent of a part's surface, which leaves out its handle
SAMPLES = 256
SLACK = 0.25  # of a range's longer side: a shorter side is play past closed, and not the way that it opens
CLEARLY = 0.001  # metres by which one way must take the part further out than the other


def _limits(element: Element) -> tuple[float, float] | None:
    kind, name = element.attrib["type"], element.get("name")
    if kind not in JOINT_TYPES:
        raise PartError(
            f"The joint {name!r} is {kind}. Only revolute, continuous, prismatic and fixed joints can be read."
        )
    if kind in ("continuous", "fixed"):
        return None if kind == "continuous" else (0.0, 0.0)
    lower, upper = sorted(number(element.find("limit"), key, 0) for key in ("lower", "upper"))
    if not np.isfinite([lower, upper]).all():
        raise PartError(f"The joint {name!r} has a limit that is infinite. Give it a number, or make it continuous.")
    return lower, upper


def _protrusion(mesh: Mesh, joint: Joint, to_box: Array, box: Array) -> Callable[[float], float]:
    """How far most of the mesh stands out of the box, at a value of the joint."""
    points = scatter(mesh.triangles, SAMPLES, np.random.default_rng(0))

    def at(value: float) -> float:
        moved = transform(to_box @ joint.pose(value), points)
        return float(np.percentile(np.maximum(box[0] - moved, moved - box[1]).max(axis=1).clip(0), MOST_OF_IT))

    return at if len(points) else lambda value: 0.0


def _rest(element: Element) -> float:
    """The value nearest to zero."""
    return float(np.clip(0, *_limits(element) or (0, 0)))


def motion_of(
    element: Element, joints: dict[str, Element], mesh: Mesh, is_front: bool, furniture: tuple[Array, Array] | None
) -> Motion:
    """A part is closed at zero, unless it is a front that is plainly ajar there and shut at a limit.

    `mesh` is the child's. `furniture` is a box around what is fixed, and the matrix from the child at zero to it.
    """
    limits, joint, closed, mimic = _limits(element), own_joint(element), _rest(element), None
    if (coupling := element.find("mimic")) is not None:
        mimic = coupling.attrib["joint"], number(coupling, "multiplier", 1), number(coupling, "offset", 0)
        if mimic[0] not in joints:
            raise PartError(f"The joint {element.get('name')!r} has a mimic of {mimic[0]!r}, which is not a joint.")
        closed = float(np.clip(mimic[1] * _rest(joints[mimic[0]]) + mimic[2], *limits or (-np.inf, np.inf)))
    lower, upper = limits or (closed - 2 * np.pi, closed + 2 * np.pi)
    out = _protrusion(mesh, joint, *furniture) if furniture and lower < upper else None
    if out and is_front and limits and len(mesh.vertices):
        shut = min(limits, key=out)
        closed = shut if out(closed) - out(shut) > AJAR * np.ptp(mesh.vertices, axis=0).max() else closed
    sign = 1.0 if upper - closed >= closed - lower else -1.0
    shorter, longer = sorted((upper - closed, closed - lower))
    if out and shorter > SLACK * longer:
        step = min(shorter, np.pi / 4)
        sign = -sign if out(closed - sign * step) > out(closed + sign * step) + CLEARLY else sign
    travel = upper - closed if sign > 0 else closed - lower
    opening = replace(joint, type=joint.type if travel else "fixed", axis=sign * joint.axis, limit=travel)
    dynamics = element.find("dynamics")
    friction, damping = (None if dynamics is None else number(dynamics, key, 0) for key in ("friction", "damping"))
    return Motion(opening, closed, sign, limits, number(element.find("limit"), "effort", 0), friction, damping, mimic)
