"""Check: exact triangles over the whole motion, one solid, wall thickness. It trusts no earlier stage."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold
from trimesh import Trimesh

from ..analysis.furniture import Site
from ..analysis.grips import finger_room
from ..geometry.boxes import OUTWARD, bounds, size
from ..geometry.solids import arrays_of, box_of
from ..geometry.surface import Surface
from ..geometry.thickness import MIN_WALL, thinnest_wall
from ..geometry.transforms import Array
from ..model.asset import Part
from ..model.kinds import DOOR, FINGERTIP_ROOM, HANDLE
from ..model.mesh import Mesh
from ..model.placement import WIDEST_TURN, Placement
from ..motion.check import stopped_at
from ..motion.collision import gap
from ..motion.sweep import first_contact

SEATED = 0.0003
HANGS_WITHIN = 0.003  # beyond the clearance


def _swallows(solid: Manifold, furniture: Surface) -> bool:
    """Whether a loose piece of the furniture lies wholly inside the part, where it crosses no triangle."""
    return any(solid.winding_number(np.ascontiguousarray(furniture.near(box_of(solid))[:, 0])))


def holds_things(drawer: Surface, room: Array) -> bool:
    """Whether the lower part of `room` has a floor and walls about it, and is open above."""
    spots = room[0] + size(room) * np.array([[x, 0.3, z] for x in (0.3, 0.5, 0.7) for z in (0.25, 0.5)])
    around = np.array([[0.0, 1, 0], [0, -1, 0], [1, 0, 0], [-1, 0, 0], [0, 0, -1]])
    met = np.isfinite(drawer.cast(np.repeat(spots, len(around), axis=0), np.tile(around, (len(spots), 1)))[0])
    return bool((met.reshape(len(spots), -1) == (around[:, 1] < 1)).all(axis=1).mean() > 0.6)


def is_one_solid(part: Part) -> bool:
    """As others will read it: in single precision, with coincident vertices merged."""
    mesh = Trimesh((part.vertices - part.vertices.mean(axis=0)).astype(np.float32), part.faces)
    return bool(mesh.is_volume and mesh.body_count == 1)


def _handle_faults(part: Surface, placement: Placement, furniture: Surface) -> list[str]:
    along, centre = int(placement.upright), placement.joint.origin
    faults = []
    beyond = part.triangles[:, :, along].mean(axis=1) > centre[along]
    soles = part.boxes[:, 0, 2] < centre[2] + 0.001
    if any(
        not foot.any() or gap(part.triangles[foot], furniture, SEATED) > SEATED
        for foot in (soles & beyond, soles & ~beyond)
    ):
        faults.append("has a foot off the surface")
    if finger_room(part, centre[2]) < FINGERTIP_ROOM:
        faults.append("leaves no room for fingers")
    return faults


def check(solid: Manifold, placement: Placement, site: Site, clearance: float) -> Part:
    """The finished part in the scene's frame, with its joint's limit and its faults."""
    kind, furniture = placement.kind, site.furniture
    part = Part(
        kind.name,
        kind.name,
        placement.face or placement.style,
        Mesh.of_faces(*arrays_of(solid)),
        placement.joint,
        placement=placement,
    )
    if solid.is_empty():
        return replace(part, faults=("is empty",)).moved(site.to_scene)
    surface, joint, faults = Surface(part.triangles), placement.joint, []

    reach = SEATED if kind.is_grip else clearance + HANGS_WITHIN
    distance = gap(surface.triangles, furniture, reach)
    if distance <= 0 or _swallows(solid, furniture):
        faults.append("collides with the furniture when closed")
    else:
        widest = replace(joint, limit=WIDEST_TURN) if kind is DOOR else joint
        stopped = stopped_at(replace(part, joint=widest), first_contact(surface.triangles, furniture, widest))
        joint, faults = joint if stopped.faults else stopped.joint, list(stopped.faults)
    if distance > reach:
        faults.append("does not touch the furniture")
    if placement.pocket is not None and not holds_things(
        surface, bounds(surface.inside(placement.pocket + OUTWARD * [1, 1, -0.002]))
    ):
        faults.append("is not an open box with a floor")
    if kind is HANDLE:
        faults += _handle_faults(surface, placement, furniture)
    if (wall := thinnest_wall(surface)) < MIN_WALL:
        faults.append(f"has a wall only {wall * 1000:.1f} mm thick")
    part = replace(part, joint=joint).moved(site.to_scene)
    if not is_one_solid(part):
        faults.append("is not one solid")
    return replace(part, faults=tuple(faults))
