"""What guidance earns after snapping: how deep the furniture reaches into parts that have not been fitted."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import trimesh

from ..model_runtime.complete.assembly import complete
from ..model_runtime.geometry.boxes import bounds
from ..model_runtime.geometry.solids import solid_from
from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.geometry.triangles import normals_and_areas, scatter
from ..model_runtime.model.asset import Asset, Part
from ..model_runtime.model.kinds import DOOR, DRAWER
from ..model_runtime.model.mesh import Mesh
from ..model_runtime.model.request import Request
from ..model_runtime.networks.models import Models


def penetration(furniture: Array, part: Part) -> float:
    """The summed depth, in metres, of the furniture's surface points (one a square centimetre) in five poses."""
    count = int(normals_and_areas(furniture)[1].sum() * 1e4)
    points, solid, total = (
        scatter(furniture, count, np.random.default_rng(0)),
        solid_from(part.vertices, part.faces),
        0.0,
    )
    low, high = bounds(part.vertices)
    for amount in np.linspace(0, part.joint.limit, 5):
        seen = transform(np.linalg.inv(part.joint.pose(amount)), points)
        seen = seen[((seen > low) & (seen < high)).all(axis=1)]
        seen = seen[np.array(solid.winding_number(seen), bool)] if len(seen) else seen
        if len(seen):
            total += trimesh.proximity.closest_point_naive(trimesh.Trimesh(part.vertices, part.faces), seen)[1].sum()
    return total


def measure_guidance(cases: Iterable[tuple[Array, Request]]) -> None:
    models, depths = Models.load(), {kind.name: np.zeros(2) for kind in (DRAWER, DOOR)}
    for triangles, request in cases:
        for guided in (False, True) if request.kind in depths else ():
            ablated = replace(request, guidance=guided, fit=False, match_siblings=False)
            depths[request.kind][int(guided)] += penetration(
                triangles, complete(Asset.of_mesh(Mesh.of_triangles(triangles)), ablated, models).parts[0]
            )
    for kind, (unguided, steered) in depths.items():
        print(f"{kind}: penetration {unguided:.3f} m unguided, {steered:.3f} m guided")
