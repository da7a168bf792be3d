"""Masses and inertias, and the counterweights that keep a flap from falling open."""

import numpy as np

from ..geometry.transforms import Array, cross
from ..model.joint import Joint
from ..model.original import Inertial
from .convex import Convex

GRAVITY = 9.81
LEVEL = 1e-4  # the sine of a tilt that no part would roll down
SINGULAR = 1e-7  # of the largest moment: a smaller one may be zero or less once it is rounded
LEAST_MASS, LEAST_INERTIA = 1e-3, 1e-7  # of a link that only joins two joints: simulators divide by them


def _about_point(offset: Array) -> Array:
    return offset @ offset * np.eye(3) - np.outer(offset, offset)


def inertial_of(pieces: list[Convex], density: float, origin: Array) -> Inertial:
    """With no pieces, next to nothing at `origin`."""
    if not pieces:
        return Inertial(LEAST_MASS, origin, LEAST_INERTIA * np.eye(3))
    # Each face and the origin make a tetrahedron.
    corners = np.concatenate([piece.stock for piece in pieces]) - origin
    owners = np.repeat(np.arange(len(pieces)), [len(piece.stock) for piece in pieces])
    volumes = np.linalg.det(corners)
    masses = volumes * (density * np.array([piece.volume for piece in pieces]) / np.bincount(owners, volumes))[owners]
    mass, sums = float(masses.sum()), corners.sum(axis=1)
    centre, points = masses @ sums / (4 * mass), np.concatenate([corners, sums[:, None]], axis=1).reshape(-1, 3)
    moments = (points.T * np.repeat(masses, 4)) @ points / 20
    return Inertial(mass, origin + centre, np.trace(moments) * np.eye(3) - moments - mass * _about_point(centre))


def is_possible(inertial: Inertial) -> bool:
    """URDFs often hold zeros in place of an inertia, which MuJoCo and PhysX refuse."""
    least, _, most = np.linalg.eigvalsh(inertial.inertia)
    return inertial.mass > 0 and bool(least > SINGULAR * abs(most))


def lever(joint: Joint, point: Array) -> float:
    """What turns a force at the point into the joint's own terms: 1 for a slide, and for a hinge the radius."""
    return 1.0 if joint.type == "slide" else float(np.linalg.norm(cross(point - joint.origin, joint.axis)))


def slope(joint: Joint) -> float:
    """The greatest share of a part's weight that acts along its motion."""
    share = abs(float(joint.axis[2])) if joint.type == "slide" else float(np.hypot(*joint.axis[:2]))
    return share if share > LEVEL and joint.type != "fixed" else 0.0


def counterweighted(own: Inertial, joint: Joint, mass: float, centre: Array) -> Inertial:
    """With its weight moved so that it and all that it carries, of that mass and centre, balance on the hinge.

    URDF has no springs. This does what a flap's spring does, at every angle and in every simulator, and leaves the
    flap as hard to swing as it was.
    """
    arm = centre - joint.origin
    shift = (arm @ joint.axis * joint.axis - arm) * mass / own.mass
    return Inertial(own.mass, own.centre + shift, own.inertia + own.mass * _about_point(shift))
