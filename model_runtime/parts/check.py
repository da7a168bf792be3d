"""Check: exact triangles over the whole motion, one solid, wall thickness, the opening closed. It trusts no stage."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold
from trimesh import Trimesh

from ..analysis.openings import closed_share
from ..geometry.solids import arrays_of, box_of
from ..geometry.surface import Surface
from ..geometry.thickness import MIN_WALL, thinnest_wall
from ..model.asset import Part
from ..model.mesh import Mesh
from ..model.opening import LEAST_CLOSED
from ..model.placement import Placement
from ..motion.check import stopped_at
from ..motion.collision import gap
from ..motion.sweep import first_contact
from .kinds import rules_for
from .setting import Setting


def is_one_solid(part: Part) -> bool:
    """As others will read it: in single precision, with coincident vertices merged."""
    mesh = Trimesh((part.vertices - part.vertices.mean(axis=0)).astype(np.float32), part.faces)
    return bool(mesh.is_volume and mesh.body_count == 1)


def _swallows(solid: Manifold, furniture: Surface) -> bool:
    """Whether a loose piece of the furniture lies wholly inside the part, where it crosses no triangle."""
    return any(solid.winding_number(np.ascontiguousarray(furniture.near(box_of(solid))[:, 0])))


def check(solid: Manifold, placement: Placement, setting: Setting) -> Part:
    """The finished part in the scene's frame, with its joint's limit and its faults."""
    rules, furniture = rules_for(placement.kind, placement.door), setting.site.furniture
    name = rules.name or placement.kind.name
    mesh, joint = Mesh.of_faces(*arrays_of(solid)), rules.widest(placement.joint)
    part = Part(name, name, placement.face or placement.style, mesh, joint, placement=placement)
    if solid.is_empty():
        return replace(part, faults=("is empty",)).moved(setting.site.to_scene)

    surface, reach = Surface(part.triangles), rules.reach(setting.clearance)
    distance = gap(part.triangles, furniture, reach)
    if distance <= 0 or _swallows(solid, furniture):
        part = replace(part, faults=("collides with the furniture when closed",))
    else:
        part = stopped_at(part, first_contact(part.triangles, furniture, joint))
    faults = [*part.faults, *rules.faults(surface, placement, furniture)]
    if distance > reach:
        faults.append("does not touch the furniture")
    if setting.opening and (closed := closed_share(setting.opening, surface, setting.furniture)) < LEAST_CLOSED:
        faults.append(f"closes only {closed:.0%} of its opening")
    if (wall := thinnest_wall(surface)) < MIN_WALL:
        faults.append(f"has a wall only {wall * 1000:.1f} mm thick")
    part = part.moved(setting.site.to_scene)
    if not is_one_solid(part):
        faults.append("is not one solid")
    return replace(part, faults=tuple(faults))
