"""What NVIDIA's SimReady profiles ask of a USD asset beyond its looks and physics."""

from datetime import date
from pathlib import Path

import numpy as np
from pxr import Gf, Sdf, Usd

from ..geometry.boxes import bounds, size
from ..geometry.transforms import Array
from ..model.asset import Asset
from ..simulation.links import Link
from .preview import thumbnail

THUMBNAIL_SIDE = 256
# Nothing tells PhysPart who made the model, under which licence, or what it is, so these claim as little as they can.
UNKNOWN = {
    "author": "NOASSERTION",  # SPDX's word for making no statement
    "asset_license": "NOASSERTION",
    "category": "articulated object",
    "qcode": "Q223557",  # Wikidata's "physical object"
}


def _front(asset: Asset) -> Array:
    """The level direction in which its drawers or else its doors start to open; -Y if it has neither."""
    parts = [part for part in asset.parts if len(part.faces)]
    outward = [part.joint.axis for part in parts if part.kind == "drawer"] + [
        np.cross(part.joint.axis, bounds(part.vertices).mean(axis=0) - part.joint.origin)
        for part in parts
        if (part.kind, part.joint.type) == ("door", "hinge")
    ]
    level = next((one * (1, 1, 0) for one in outward if np.hypot(*one[:2]) > abs(one[2])), np.array([0.0, -1, 0]))
    return level / np.linalg.norm(level)


def describe(stage: Usd.Stage, asset: Asset, links: list[Link], path: Path) -> str:
    """Records its front and its facts, and writes its thumbnail. Returns that file's name, from the USD's folder."""
    root, front = stage.GetDefaultPrim(), _front(asset)
    kind = Sdf.ValueTypeNames.Vector3f
    facing = root.CreateAttribute("simready:assetFrame:forwardDirection", kind, True, Sdf.VariabilityUniform)
    facing.Set(Gf.Vec3f(*front.tolist()))
    facts = UNKNOWN | {
        "asset_name": path.stem,
        "asset_type": "prop",
        "source_file": asset.sources[0].name if asset.sources else "PhysPart",
        "usd_date_generated": date.today().isoformat(),
        "rigid_body_count": len(links),
        "asset_extents": Gf.Vec3f(*size(bounds(asset.mesh.vertices)).tolist()),
        "mass": float(sum(link.mass for link in links)),
    }
    # Older profiles look for them at the top, and newer ones inside.
    stage.GetRootLayer().customLayerData = facts | {"SimReady_Metadata": facts}
    name = f".thumbs/{THUMBNAIL_SIDE}x{THUMBNAIL_SIDE}/{path.name}.png"
    (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
    thumbnail(asset, front, THUMBNAIL_SIDE).save(path.parent / name, compress_level=1)
    return name
