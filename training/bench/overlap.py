"""ArtFormer's measures of whole objects: the part overlap ratio, and how well one set of objects stands for another."""

from itertools import combinations

import numpy as np
import torch

from ...model_runtime.geometry.boxes import bounds, overlapping, size
from ...model_runtime.geometry.solids import box_of, solid_from
from ...model_runtime.geometry.transforms import Array, transform
from ...model_runtime.geometry.triangles import scatter
from ...model_runtime.model.asset import Asset

STATES = 10
COMPARED_STATES, POINTS = (0, 0.5, 1), 384


def overlap_ratio(asset: Asset) -> float:
    """POR: the mean, over ten states of opening all parts at once, of the mean volume IoU of the pairs of parts."""
    solids = {part.name: solid_from(part.vertices, part.faces) for part in asset.parts if len(part.faces)}
    ratios = []
    for share in np.linspace(0, 1, STATES):
        moved = [solids[name].transform(pose[:3]) for name, pose in asset.poses(share).items() if name in solids]
        for a, b in combinations(moved, 2):
            common = (a ^ b).volume() if overlapping(box_of(a), box_of(b)) else 0.0
            ratios.append(common / max(a.volume() + b.volume() - common, 1e-18))
    return float(np.mean(ratios)) if ratios else 0.0


def clouds(asset: Asset, seed: int = 0) -> Array:
    """Points on the object in each of some states, (states, points, 3). Closed, it fills the cube from -1 to 1."""
    box = bounds(asset.mesh.vertices)
    states = (
        np.concatenate([transform(pose, asset.by_name[name].triangles) for name, pose in asset.poses(share).items()])
        for share in COMPARED_STATES
    )
    points = np.array([scatter(triangles, POINTS, np.random.default_rng(seed)) for triangles in states])
    return (2 * (points - box.mean(axis=0)) / size(box).max()).astype(np.float32)


def _distances(sets: Array) -> Array:
    """The instantiation distance of every pair: the Chamfer distance, averaged over the states."""
    points, table = torch.as_tensor(sets), np.full((len(sets), len(sets)), np.inf)
    for a, b in combinations(range(len(sets)), 2):
        squares = torch.cdist(points[a], points[b]).square_()
        table[a, b] = table[b, a] = squares.amin(dim=1).mean() + squares.amin(dim=2).mean()
    return table


def set_measures(made: list[Array], real: list[Array]) -> dict[str, float]:
    table, count = _distances(np.array(made + real)), len(made)
    across, is_made = table[:count, count:], np.arange(len(table)) < count
    return {
        "MMD": float(across.min(axis=0).mean()),
        "COV": len(set(across.argmin(axis=1))) / len(real),
        "1-NNA": float((is_made[table.argmin(axis=1)] == is_made).mean()),
    }
