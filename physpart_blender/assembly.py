"""Between a rigged cabinet in the scene and an asset."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Context, Object

from ..model_runtime.geometry.transforms import transform
from ..model_runtime.model.asset import Asset, Part
from ..model_runtime.model.mesh import Mesh
from ..model_runtime.model.names import unique_name
from . import cabinet as cabinets
from . import rig
from .parts import all_or_nothing, furniture_object
from .units import metres_per_unit, scaling


def gather(context: Context, owner: Object, alone: bool = False) -> Asset:
    """The cabinet as it is now, closed and in metres, with every part under its object's current name."""
    members = cabinets.family(owner) if alone else cabinets.members(context, owner)
    unit = metres_per_unit(context.scene)
    cabinet = cabinets.read(context, members)
    links: dict[Object, list[int]] = {obj: [] for obj in owner.children_recursive if rig.is_part(obj)}
    for member in sorted(members, key=lambda obj: obj.name):
        links.setdefault(rig.carrier_of(member), []).append(member.session_uid)
    owners = cabinet.owners
    parts = []
    for link in sorted(filter(None, links), key=lambda link: -len(link.children_recursive)):
        triangles = unit * cabinet.triangles[np.isin(owners, links[link])]
        above, joint = rig.carrier_of(link.parent.parent), rig.joint_of(link).moved(scaling(unit))
        parent = above.name if above and above in links else None
        names = {"parent": parent, "joint_name": link.parent.get(rig.JOINT_NAME)}
        parts.append(Part(link.name, link.parent[rig.KIND], "", Mesh.of_triangles(triangles), joint, **names))
    # A duplicate inherits an imported joint's name, which only one of them can keep.
    joint_names = [part.joint_name for part in parts]
    parts = [
        part if joint_names.index(part.joint_name) == n else replace(part, joint_name=None)
        for n, part in enumerate(parts)
    ]
    body = Mesh.of_triangles(unit * cabinet.triangles[np.isin(owners, links.get(None, []))])
    return Asset.of_mesh(body, unique_name(owner.name, {part.name for part in parts})).with_parts(parts)


def add_assembly(asset: Asset) -> Object:
    """Builds and rigs an imported object."""
    to_scene = scaling(1 / metres_per_unit(bpy.context.scene))
    with all_or_nothing():
        body, *parts = asset.moved(to_scene).parts
        made: dict[str | None, Object] = {body.name: furniture_object(body.triangles, body.name)}
        for part in parts:
            made[part.name] = furniture_object(
                transform(np.linalg.inv(rig.joint_frame(part.joint)), part.triangles), part.name
            )
            rig.rig(made[part.name], made[part.parent], part.joint, part.kind)
            made[part.name].parent[rig.JOINT_NAME] = part.joint_name or ""
    return made[body.name]
