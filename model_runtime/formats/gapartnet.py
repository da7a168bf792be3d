"""GAPartNet's layout: a URDF with a list of its actionable parts, each with its class and its box."""

import json
from pathlib import Path

import numpy as np

from ..analysis.furniture import UP, Furniture
from ..geometry.boxes import bounds
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..geometry.triangles import normals_and_areas
from ..model.asset import Asset, Part

URDF, ANNOTATIONS = "mobility_annotation_gapartnet.urdf", "link_annotation_gapartnet.json"
SEMANTICS = "semantics_gapartnet.txt"
CLASSES = {
    ("drawer", "slide"): "slider_drawer",
    ("door", "hinge"): "hinge_door",
    ("handle", "fixed"): "line_fixed_handle",
    ("knob", "fixed"): "round_fixed_handle",
    ("knob", "hinge"): "hinge_knob",
    ("lid", "hinge"): "hinge_lid",
    ("cap", "slide"): "slider_lid",
}
CORNERS = np.array([[x, y, z] for z in (1, 0) for x, y in ((0, 1), (1, 1), (1, 0), (0, 0))])


def facing_of(part: Part, parts: list[Part], whole: Furniture) -> Array:
    """The direction in which a part looks out of its furniture."""
    joint, centre = part.joint, bounds(part.vertices).mean(axis=0)
    carrier = next((other for other in parts if other.name == part.parent and other.kind in ("drawer", "door")), None)
    if carrier:
        return facing_of(carrier, parts, whole)
    if joint.type == "slide":
        return joint.axis
    if joint.type == "hinge" and part.kind == "knob":
        return np.copysign(1, joint.axis @ (centre - whole.bounds.mean(axis=0))) * joint.axis
    if joint.type == "hinge":
        normals, areas = normals_and_areas(part.triangles)
        broadest = np.linalg.eigh((normals.T * areas) @ normals)[1][:, -1]
        return np.copysign(1, broadest @ np.cross(joint.axis, centre - joint.origin)) * broadest
    # A fixed grip has its furniture close behind it, and nothing in front.
    facings = np.array([*whole.facings, UP])
    starts = centre + facings * ((part.vertices - centre) @ facings.T).max(axis=0)[:, None] + 1e-4 * facings
    covered = np.isfinite(Surface(whole.triangles).cast(starts, facings)[0])
    beyond = (whole.triangles.reshape(-1, 3) @ facings.T).max(axis=0) - (starts * facings).sum(axis=1)
    return facings[(beyond + covered).argmin()]


def write_annotations(asset: Asset, folder: Path) -> list[str]:
    """Returns the files' names."""
    whole, parts, links = Furniture(asset.mesh.triangles), list(asset.parts[1:]), []
    for part in parts:
        category, corners = CLASSES.get((part.kind, part.joint.type), "") if len(part.faces) else "", []
        if category:
            frame = whole.frame(np.zeros(3), facing_of(part, parts, whole))
            box = bounds(transform(np.linalg.inv(frame), part.vertices))
            corners = transform(frame, box[CORNERS, np.arange(3)]).tolist()
        links.append({"link_name": part.name, "is_gapart": bool(category), "category": category, "bbox": corners})
    lines = (f"{link['link_name']} {link['category'] or 'others'}\n" for link in links)
    (folder / ANNOTATIONS).write_text(json.dumps(links, indent=1), encoding="utf-8")
    (folder / SEMANTICS).write_text("".join(lines), encoding="utf-8")
    return [ANNOTATIONS, SEMANTICS]
