"""An object as a simulator wants it: links with a mass, convex collision hulls and a joint's friction."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import trimesh
from trimesh.transformations import translation_matrix

from ..geometry.solid_pieces import points_within
from ..geometry.transforms import Array, transform
from ..model.asset import Asset, Part
from ..model.mesh import Mesh
from ..model.names import unique_name
from ..model.original import UNCHANGED, Collision, Inertial, Motion, Original
from .clearing import BLOCKED, CRUDE, OVERLAP, Clearing, Pair
from .convex import Convex, convex_pieces
from .hull import Hull, hull_of
from .masses import GRAVITY, counterweighted, inertial_of, is_possible, lever, slope

METAL = 2700.0  # kilograms per cubic metre, for handles and knobs: aluminium
GRIP_CUTS, MOVING_CUTS, FIXED_CUTS = 12, 24, 96  # enough for the room under a handle, a drawer's box, and shelves
MOST_FRICTION = {"slide": 10.0, "hinge": 1.5, "fixed": 0.0}  # newtons or newton metres: a heavy part has better runners
LEAST_FRICTION = 1e-3  # so that a dial stays where it is put
DAMPING = 0.5  # seconds per metre or radian, times the friction: a shoved part coasts a little
HOLD = 1.1  # times the weight that friction must hold where nothing balances it
EFFORT = 100.0  # newtons or newton metres: a strong hand
MOST_NAMED = 6  # pairs or links in one note
# Each at size 1: a box's side, a radius, a cylinder's length.
PRIMITIVES = {
    "box": Mesh.of_triangles(trimesh.creation.box().triangles),
    "cylinder": Mesh.of_triangles(trimesh.creation.cylinder(1, 1).triangles),
    "sphere": Mesh.of_triangles(trimesh.creation.icosphere(2).triangles),
}
NOTES = {
    OVERLAP: "These links overlap in the source, closed or in motion, so they do not collide with each other: {}.",
    CRUDE: "The collision shapes of these links leave no room to move, so they do not collide with each other: {}.",
    BLOCKED: "These parts meet in motion, and stop each other in a simulator too: {}.",
}


@dataclass(frozen=True, eq=False)
class Link:
    """Its frame stands at its joint's origin, with the scene's axes."""

    part: Part
    parent: "Link | None"
    name: str
    joint_name: str
    original: Original | None  # if its joint is still the one that was read
    keeps_shapes: bool  # and so is its mesh
    motion: Motion  # in metres
    hulls: list[Hull]  # in its frame, as are the primitives, the centre and the inertia
    primitives: list[Collision]  # a URDF's own, for which the last of the hulls stand
    mass: float
    centre: Array
    inertia: Array
    friction: float  # of its joint, in newtons or newton metres
    damping: float
    load: float  # the most that gravity adds to that, where no counterweight takes it
    excluded: tuple[str, ...]  # the parts that it must not collide with; a pair is listed by only one of the two
    notes: tuple[str, ...]  # the body's are the whole object's

    @property
    def offset(self) -> Array:
        return self.part.joint.origin - (self.parent.part.joint.origin if self.parent else 0)

    @property
    def holding_force(self) -> float:
        """Joint friction that also keeps the part from falling open or shut by its own weight."""
        return self.friction + HOLD * self.load

    @property
    def effort(self) -> float:
        return self.motion.effort or max(EFFORT, 2 * self.holding_force)


class _Shape(NamedTuple):
    pieces: list[Convex]  # in the scene's frame
    primitives: list[Collision]


def listed(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + f", and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)


def _motion(part: Part, original: Original | None, scales: dict[str | None, float]) -> Motion:
    """An original's, scaled as the link has been, and stopped sooner if the part has been.

    `scales` has the factor by which each sliding joint's values have grown.
    """
    joint = part.joint
    if original is None:
        return Motion(joint, limits=(0.0, joint.limit))
    read, scale = original.motion, original.scale if joint.type == "slide" else 1.0
    closed, limits = scale * read.closed, read.limits and (scale * read.limits[0], scale * read.limits[1])
    if abs(joint.limit - scale * read.joint.limit) > UNCHANGED:
        (lower, upper), wide = limits or (closed, closed), closed + read.sign * joint.limit
        limits = (lower, wide) if read.sign > 0 else (wide, upper)
    mimic = read.mimic and (read.mimic[0], scale / scales.get(read.mimic[0], 1) * read.mimic[1], scale * read.mimic[2])
    return replace(read, joint=joint, closed=closed, limits=limits, mimic=mimic)


def _backward(motion: Motion) -> float:
    """How far the joint goes past closed."""
    return abs(motion.limits[motion.sign < 0] - motion.closed) if motion.limits else 0.0


def _shape(part: Part, original: Original | None, keep_out: list[Array]) -> _Shape:
    """From the original's collisions if it has any, or else from the mesh."""
    cuts = GRIP_CUTS if part.kind in ("handle", "knob") else FIXED_CUTS if part.joint.type == "fixed" else MOVING_CUTS
    if original is None or not original.collisions:
        return _Shape(convex_pieces(part.as_solid.triangles, keep_out, cuts), [])
    surfaces, shape = [np.zeros((0, 3, 3))], _Shape([], [])
    for collision in original.collisions:
        matrix = original.frame @ collision.matrix
        if collision.visual is not None:
            surfaces.append(original.visual(collision.visual, part.mesh).triangles)
        elif collision.mesh:
            surfaces.append(collision.mesh.moved(matrix).triangles)
        elif hull := hull_of(transform(matrix, PRIMITIVES[collision.shape].vertices)):
            stock = hull.vertices[hull.faces]
            shape.pieces.append(Convex(hull, stock, np.linalg.det(stock - matrix[:3, 3]).sum() / 6))
            shape.primitives.append(replace(collision, matrix=translation_matrix(-part.joint.origin) @ matrix))
    return _Shape(convex_pieces(np.concatenate(surfaces), keep_out, cuts) + shape.pieces, shape.primitives)


def _stated(original: Original | None) -> Inertial | None:
    inertial = original and original.inertial
    return inertial.moved(original.frame) if original and inertial and is_possible(inertial) else None


class _Forces(NamedTuple):
    inertial: Inertial
    friction: float
    load: float


def _forces(asset: Asset, shapes: dict[str, _Shape], kept: dict[str, Original]) -> dict[str, _Forces]:
    """A joint bears its link and all that the link carries, so the children come first."""
    found, settings = {}, asset.simulation
    carried: dict[str | None, Array] = {}  # mass times x, y, z and 1
    for part in reversed(asset.parts):
        joint, stated = part.joint, _stated(kept.get(part.name))
        density = METAL if part.kind in ("handle", "knob") else settings.density
        own = stated or inertial_of(shapes[part.name].pieces, density, joint.origin)
        sums = carried.get(part.name, 0) + own.mass * np.append(own.centre, 1)
        mass, centre = float(sums[3]), sums[:3] / sums[3]
        weight = GRAVITY * mass * lever(joint, centre)
        load = weight * slope(joint)
        if load and joint.type == "hinge" and not stated and 2 * own.mass >= mass:
            balanced = counterweighted(own, joint, mass, centre)
            sums[:3] += own.mass * (balanced.centre - own.centre)
            own, load = balanced, 0.0
        most = MOST_FRICTION[joint.type] * settings.joint_friction / type(settings).joint_friction
        found[part.name] = _Forces(own, min(settings.joint_friction * weight, most) + LEAST_FRICTION, load)
        carried[part.parent] = carried.get(part.parent, 0) + sums
    return found


def _names(asset: Asset) -> dict[str, tuple[str, str]]:
    """Each link's name and its joint's. Blender numbers an object whose name is taken, which is undone here."""
    above = asset.body.original.above if asset.body.original else ()
    links, joints = {link.name for link in above}, {part.joint_name or "" for part in asset.parts}
    names = {}
    for part in asset.parts:
        first = part.original.name if part.original else part.name
        is_numbered = re.fullmatch(rf"{re.escape(first)}\.\d{{3}}", part.name) and first not in asset.by_name
        links.add(name := unique_name(first if is_numbered and first not in links else part.name, links))
        joints.add(joint := part.joint_name or unique_name(f"{name}_joint", joints))
        names[part.name] = name, joint
    return names


def _notes(asset: Asset, kept: dict[str, Original], verdicts: dict[Pair, str]) -> tuple[str, ...]:
    lists = {note: [" with ".join(pair) for pair in verdicts if verdicts[pair] == key] for key, note in NOTES.items()}
    lists["These links were changed after their URDF was read, and have new shapes and masses: {}."] = [
        part.name for part in asset.parts if part.original and part.name not in kept
    ]
    return tuple(note.format(listed(names)) for note, names in lists.items() if names)


def links_of(asset: Asset) -> list[Link]:
    """A link for each part, in the asset's order."""
    originals = {p.name: p.original for p in asset.parts if p.original and p.original.has_joint(p.joint)}
    kept = {name: original for name, original in originals.items() if original.has_shape(asset.by_name[name].mesh)}
    scales = {p.joint_name: p.original.scale for p in asset.parts if p.original and p.joint.type == "slide"}
    motions = {part.name: _motion(part, originals.get(part.name), scales) for part in asset.parts}
    moving = points_within([part.triangles for part in asset.parts if part.joint.type != "fixed"])
    shapes = {}
    for part in asset.parts:
        keep_out = moving if part.joint.type == "fixed" and part.kind not in ("handle", "knob") else []
        shapes[part.name] = _shape(part, None if asset.simulation.new_collisions else kept.get(part.name), keep_out)
    cleared = Clearing(
        asset,
        {name: [piece.hull for piece in shape.pieces] for name, shape in shapes.items()},
        {name for name, shape in shapes.items() if shape.primitives},
        {name: _backward(motion) for name, motion in motions.items()},
    )
    forces, names = _forces(asset, shapes, kept), _names(asset)
    links: dict[str | None, Link] = {}
    for part in asset.parts:
        name, origin = part.name, part.joint.origin
        (inertial, friction, load), motion = forces[name], motions[name]
        links[name] = Link(
            part,
            links.get(part.parent),
            *names[name],
            originals.get(name),
            name in kept,
            motion,
            [hull.shifted(-origin) for hull in cleared.hulls[name]],
            shapes[name].primitives,
            inertial.mass,
            inertial.centre - origin,
            inertial.inertia,
            friction if motion.friction is None else motion.friction,
            DAMPING * friction if motion.damping is None else motion.damping,
            load,
            tuple(other for (one, other), verdict in cleared.verdicts.items() if one == name and verdict != BLOCKED),
            () if part.parent else _notes(asset, kept, cleared.verdicts),
        )
    return list(links.values())


def excluded_pairs(links: list[Link]) -> list[tuple[Link, Link]]:
    by_part = {link.part.name: link for link in links}
    return [(link, by_part[other]) for link in links for other in link.excluded]


def numbers(values: Array | list[float] | tuple[float, ...] | float) -> str:
    return " ".join([f"{value:.9g}" for value in np.ravel(values).tolist()])
