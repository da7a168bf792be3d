"""Writes USD for Isaac Sim: one articulation of rigid bodies, fixed where it is placed, in metres with Z up."""

from pathlib import Path
from typing import Any

import numpy as np
from pxr import Gf, Kind, Usd, UsdGeom, UsdPhysics, UsdShade
from scipy.spatial.transform import Rotation

from ..geometry.transforms import Array
from ..model.asset import Asset
from ..model.mesh import Mesh
from ..simulation.links import Link, excluded_pairs
from . import simready
from .pictures import Pictures
from .usd_looks import Looks, Types, add_child, add_polygons, label

PER_UNIT = {"slide": 1.0, "hinge": 180 / np.pi}  # USD's own units of a joint, in a metre or a radian
MOTIONS = {"slide": "linear", "hinge": "angular"}
JOINTS = {"slide": UsdPhysics.PrismaticJoint, "hinge": UsdPhysics.RevoluteJoint, "fixed": UsdPhysics.FixedJoint}


def _add_foreign(prim: Usd.Prim, schema: str, prefix: str, **numbers: float) -> None:
    """One of PhysX's schemas, which USD itself does not know and other programs pass over."""
    prim.AddAppliedSchema(schema)
    for name, value in numbers.items():
        prim.CreateAttribute(f"{prefix}:{name}", Types.Float, custom=False).Set(float(value))


def _add_mass(prim: Usd.Prim, link: Link) -> None:
    moments, axes = np.linalg.eigh(link.inertia)
    x, y, z, w = Rotation.from_matrix(axes * np.linalg.det(axes)).as_quat()
    mass = UsdPhysics.MassAPI.Apply(prim)
    mass.CreateMassAttr(link.mass)
    mass.CreateCenterOfMassAttr(Gf.Vec3f(*link.centre))
    mass.CreateDiagonalInertiaAttr(Gf.Vec3f(*moments))
    mass.CreatePrincipalAxesAttr(Gf.Quatf(w, x, y, z))


def _add_colliders(prim: Usd.Prim, link: Link, contact: UsdShade.Material | None) -> None:
    scope = add_child(prim, UsdGeom.Scope, "colliders").GetPrim()
    for number, hull in enumerate(link.hulls):
        shape = add_polygons(scope, f"hull_{number}", Mesh.of_faces(hull.vertices, hull.faces))
        shape.CreatePurposeAttr(UsdGeom.Tokens.guide)
        UsdPhysics.CollisionAPI.Apply(shape.GetPrim())
        UsdPhysics.MeshCollisionAPI.Apply(shape.GetPrim()).CreateApproximationAttr(UsdPhysics.Tokens.convexHull)
        if contact:
            UsdShade.MaterialBindingAPI.Apply(shape.GetPrim()).Bind(contact, materialPurpose="physics")


def _add_body(root: Usd.Prim, link: Link, looks: Looks, contact: UsdShade.Material | None) -> Usd.Prim:
    """Side by side with the others, since a rigid body does not follow the prim above it."""
    part, body = link.part, add_child(root, UsdGeom.Xform, link.name)
    body.AddTranslateOp().Set(Gf.Vec3d(*part.joint.origin.tolist()))
    prim = body.GetPrim()
    label(prim, "class", part.kind or "part")
    UsdPhysics.RigidBodyAPI.Apply(prim)
    _add_mass(prim, link)
    if len(part.faces):
        looks.add_mesh(prim, f"{prim.GetName()}_mesh", part.mesh.shifted(-part.joint.origin))
    _add_colliders(prim, link, contact)
    return prim


def _set_axis(joint: Any, direction: Array) -> None:
    """A USD joint moves along X, Y or Z, so its frame is turned until the nearest of them lies along the direction."""
    nearest = int(abs(direction).argmax())
    turn = Gf.Quatf(Gf.Rotation(Gf.Vec3d(*np.eye(3)[nearest]), Gf.Vec3d(*direction.tolist())).GetQuat())
    joint.CreateAxisAttr("XYZ"[nearest])
    joint.CreateLocalRot0Attr(turn)
    joint.CreateLocalRot1Attr(turn)


def _add_motion(joint: Any, link: Link) -> None:
    """Closed at 0. Its drive only damps it, until a user gives it a stiffness or a target."""
    motion, kind, prim = link.motion, link.part.joint.type, joint.GetPrim()
    _set_axis(joint, link.part.joint.axis)
    if motion.limits:
        lower, upper = sorted(PER_UNIT[kind] * motion.sign * (end - motion.closed) + 0.0 for end in motion.limits)
        joint.CreateLowerLimitAttr(lower)
        joint.CreateUpperLimitAttr(upper)
    drive = UsdPhysics.DriveAPI.Apply(prim, MOTIONS[kind])
    drive.CreateTypeAttr(UsdPhysics.Tokens.force)
    drive.CreateStiffnessAttr(0.0)
    drive.CreateDampingAttr(link.damping / PER_UNIT[kind])
    drive.CreateMaxForceAttr(link.effort)
    drive.CreateTargetPositionAttr(0.0)
    friction = dict.fromkeys(("staticFrictionEffort", "dynamicFrictionEffort"), link.holding_force)
    _add_foreign(prim, f"PhysxJointAxisAPI:{MOTIONS[kind]}", f"physxJointAxis:{MOTIONS[kind]}", **friction)


def _add_couplings(links: list[Link], joints: dict[str, Usd.Prim]) -> None:
    """PhysX keeps a follower's position, plus `gearing` times its leader's, plus `offset`, at zero."""
    moving = {link.joint_name: link.motion for link in links if link.part.joint.type != "fixed"}
    for name, motion in moving.items():
        if motion.mimic and (leader := moving.get(motion.mimic[0])):
            leader_name, multiplier, offset = motion.mimic
            rate = -motion.sign * PER_UNIT[motion.joint.type]
            gearing = rate * multiplier * leader.sign / PER_UNIT[leader.joint.type]
            terms = {"gearing": gearing, "offset": rate * (multiplier * leader.closed + offset - motion.closed)}
            _add_foreign(joints[name], "PhysxMimicJointAPI:rotX", "physxMimicJoint:rotX", **terms)
            follows = joints[name].CreateRelationship("physxMimicJoint:rotX:referenceJoint", custom=False)
            follows.SetTargets([joints[leader_name].GetPath()])


def _contact_material(root: Usd.Prim, friction: float) -> UsdShade.Material:
    material = add_child(root, UsdShade.Material, "Contact")
    physics = UsdPhysics.MaterialAPI.Apply(material.GetPrim())
    physics.CreateStaticFrictionAttr(friction)
    physics.CreateDynamicFrictionAttr(friction)
    return material


def write_usd(asset: Asset, links: list[Link], path: Path, pictures: Pictures) -> str:
    """`pictures` must write to the file's folder. Returns the name of its thumbnail."""
    stage, friction = Usd.Stage.CreateInMemory(), asset.simulation.friction
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
    UsdGeom.SetStageMetersPerUnit(stage, 1.0)
    UsdPhysics.SetStageKilogramsPerUnit(stage, 1.0)
    root = add_child(stage.GetPseudoRoot(), UsdGeom.Xform, path.stem).GetPrim()
    stage.SetDefaultPrim(root)
    Usd.ModelAPI(root).SetKind(Kind.Tokens.component)
    UsdPhysics.ArticulationRootAPI.Apply(root)
    materials, scope = (add_child(root, UsdGeom.Scope, name).GetPrim() for name in ("Looks", "Joints"))
    looks, contact = Looks(materials, pictures), None if friction is None else _contact_material(materials, friction)
    # The body is fixed to the root prim rather than to the world, so that it stays wherever that is put.
    bodies: dict[Link | None, Usd.Prim] = {None: root}
    joints = {}
    for link in links:
        bodies[link] = _add_body(root, link, looks, contact)
        joint = add_child(scope, JOINTS[link.part.joint.type], link.joint_name)
        joint.CreateBody0Rel().SetTargets([bodies[link.parent].GetPath()])
        joint.CreateBody1Rel().SetTargets([bodies[link].GetPath()])
        joint.CreateLocalPos0Attr(Gf.Vec3f(*link.offset.tolist()))
        joints[link.joint_name] = joint.GetPrim()
        if link.part.joint.type != "fixed":
            _add_motion(joint, link)
    _add_couplings(links, joints)
    for one, other in excluded_pairs(links):
        UsdPhysics.FilteredPairsAPI.Apply(bodies[one]).CreateFilteredPairsRel().AddTarget(bodies[other].GetPath())
    thumbnail = simready.describe(stage, asset, links, path)
    stage.GetRootLayer().Export(str(path))
    return thumbnail
