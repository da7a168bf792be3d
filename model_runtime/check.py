"""Check: exact triangles over the whole motion, one solid, wall thickness. It trusts no earlier stage."""

from dataclasses import replace

import fcl
import numpy as np
from manifold3d import Manifold
from trimesh import Trimesh

from .articulation import Array, Joint, Part
from .furniture import Site
from .kinds import DOOR, FINGERTIP_ROOM, HANDLE, MIN_WALL
from .placement import Placement
from .solids import arrays_of, box_of
from .soup import OUTWARD, Soup, bounds, size
from .sweep import first_contact
from .walls import thinnest_wall

DOOR_WIDEST, DOOR_LEAST = np.radians([110, 85])
DRAWER_LEAST = 0.65  # of its depth
STOP_SHORT = {"hinge": np.radians(0.2), "slide": 0.001}
SEATED = 0.0003
HANGS_WITHIN = 0.003  # beyond the clearance


def _collider(triangles: Array) -> fcl.CollisionObject:
    corners, model = triangles.reshape(-1, 3), fcl.BVHModel()
    model.beginModel(len(corners), len(triangles))
    model.addSubModel(np.asarray(corners), np.arange(len(corners)).reshape(-1, 3))
    model.endModel()
    return fcl.CollisionObject(model)


def gap(part: Array, furniture: Soup, reach: float) -> float:
    """The least distance between some triangles and the furniture: 0 if they cross, inf if it is beyond `reach`."""
    near = furniture.near(bounds(part) + OUTWARD * reach)
    part = Soup(part).near(bounds(near) + OUTWARD * reach) if len(near) else near
    if not len(part):
        return np.inf
    pair = _collider(part), _collider(near)
    return 0.0 if fcl.collide(*pair) else fcl.distance(*pair)


def crossing(part: Array, furniture: Soup) -> Array | None:
    """A point at which some triangles cross the furniture."""
    near = furniture.near(bounds(part) + OUTWARD * 1e-9)
    result = fcl.CollisionResult()
    if len(near):
        fcl.collide(_collider(part), _collider(near), fcl.CollisionRequest(enable_contact=True), result)
    return np.array(result.contacts[0].pos) if result.contacts else None


def _swallows(solid: Manifold, furniture: Soup) -> bool:
    """Whether a loose piece of the furniture lies wholly inside the part, where it crosses no triangle."""
    return any(solid.winding_number(np.ascontiguousarray(furniture.near(box_of(solid))[:, 0])))


def holds_things(drawer: Soup, room: Array) -> bool:
    """Whether the lower part of `room` has a floor and walls about it, and is open above."""
    spots = room[0] + size(room) * np.array([[x, 0.3, z] for x in (0.3, 0.5, 0.7) for z in (0.25, 0.5)])
    around = np.array([[0.0, 1, 0], [0, -1, 0], [1, 0, 0], [-1, 0, 0], [0, 0, -1]])
    met = np.isfinite(drawer.cast(np.repeat(spots, len(around), axis=0), np.tile(around, (len(spots), 1)))[0])
    return bool((met.reshape(len(spots), -1) == (around[:, 1] < 1)).all(axis=1).mean() > 0.6)


def is_one_solid(part: Part) -> bool:
    """As others will read it: in single precision, with coincident vertices merged."""
    mesh = Trimesh((part.vertices - part.vertices.mean(axis=0)).astype(np.float32), part.faces)
    return bool(mesh.is_volume and mesh.body_count == 1)


def limited(triangles: Array, joint: Joint, least: float, furniture: Soup) -> tuple[Joint, list[str]]:
    """The joint, limited to where the part can really go; or a fault, if that is short of `least`."""
    contact = first_contact(triangles, furniture, joint)
    if contact is None:
        return joint, []
    free = contact.amount - STOP_SHORT[joint.type]
    if free >= least:
        return replace(joint, limit=free), []
    where = (
        f"{np.degrees(contact.amount):.0f}°" if joint.type == "hinge" else f"{contact.amount / joint.limit:.0%} open"
    )
    return joint, [f"hits the furniture at {where}"]


def least_motion(part: Part) -> float:
    """For a part in the slot's frame."""
    least = {"door": DOOR_LEAST, "lid": DOOR_LEAST, "drawer": DRAWER_LEAST * np.ptp(part.vertices[:, 2])}
    return least.get(part.kind, part.joint.limit)


def finger_room(handle: Soup, surface: float) -> float:
    """The most air between the level `surface` and the middle stretch of a handle."""
    length, width = np.eye(3)[size(handle.bounds)[:2].argsort()[::-1]] * size(handle.bounds)
    spots = handle.bounds.mean(axis=0) + np.array(
        [a * length + b * width for a in (-0.25, 0, 0.25) for b in (-0.35, 0, 0.35)]
    )
    spots[:, 2] = handle.bounds[0, 2] - 0.001
    room = spots[:, 2] + handle.cast(spots, np.array([0.0, 0.0, 1.0]))[0] - surface
    return float(room[np.isfinite(room)].max(initial=0))


def _handle_faults(part: Soup, placement: Placement, furniture: Soup) -> list[str]:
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
    part = Part(kind.name, kind.name, placement.face or placement.style, *arrays_of(solid), placement.joint)
    if solid.is_empty():
        return replace(part, faults=("is empty",)).moved(site.to_scene)
    surface, joint, faults = Soup(part.triangles), placement.joint, []

    reach = SEATED if kind.is_grip else clearance + HANGS_WITHIN
    distance = gap(surface.triangles, furniture, reach)
    if distance <= 0 or _swallows(solid, furniture):
        faults.append("collides with the furniture when closed")
    else:
        widest = replace(joint, limit=DOOR_WIDEST) if kind is DOOR else joint
        free, faults = limited(surface.triangles, widest, least_motion(part), furniture)
        joint = joint if faults else free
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


def carrying(front: Part, grips: list[Part], site: Site) -> Part:
    """A front whose motion is checked again with its grips on it."""
    local, *carried = (part.moved(np.linalg.inv(site.to_scene)) for part in (front, *grips))
    triangles = np.concatenate([part.triangles for part in (local, *carried)])
    joint, faults = limited(triangles, local.joint, least_motion(local), site.furniture)
    return replace(front, joint=joint.moved(site.to_scene), faults=tuple(faults))
