"""Between a rigged cabinet in the scene and an asset."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Context, Object

from ..model_runtime.model.asset import Asset
from . import cabinet as cabinets
from . import originals, rig
from .materials import BlenderMaterials
from .meshes import build_mesh
from .parts import all_or_nothing, new_collection
from .units import metres_per_unit, scaling


def gather(context: Context, owner: Object, with_pictures: bool = False) -> Asset:
    """The cabinet as it is now, closed and in metres, with every part under its object's current name."""
    asset = cabinets.read(context, cabinets.members(context, owner), owner.name, with_pictures).asset
    return replace(asset, simulation=context.scene.physpart.simulating.for_runtime())


def add_asset(context: Context, asset: Asset, name: str = "") -> tuple[Object, cabinets.Cabinet]:
    """Builds and rigs a whole object. Returns its body, under `name` if one is given, and the cabinet that it is."""
    unit, materials = metres_per_unit(context.scene), BlenderMaterials()
    made: dict[str, Object] = {}
    collection = context.scene.collection
    with all_or_nothing():
        for part in asset.moved(scaling(1 / unit)).parts:
            label = part.name if part.parent else name or part.name
            mesh = part.mesh.moved(np.linalg.inv(rig.joint_frame(part.joint))) if part.parent else part.mesh
            made[part.name] = obj = bpy.data.objects.new(label, build_mesh(label, mesh, materials))
            collection = collection if part.parent else new_collection(obj.name, collection)
            collection.objects.link(obj)
            if part.parent:
                rig.rig(obj, made[part.parent], part.joint, part.kind)
                obj.parent[rig.JOINT_NAME] = part.joint_name or ""
            if part.original:
                originals.store(obj, part.original)
    owners = np.repeat([obj.session_uid for obj in made.values()], [len(part.faces) for part in asset.parts])
    return made[asset.body.name], cabinets.Cabinet(asset, owners, unit)
