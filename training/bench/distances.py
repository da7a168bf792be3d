"""Distances between surfaces, by points on them."""

import numpy as np
from scipy.spatial import KDTree

from ...model_runtime.geometry.boxes import bounds, size
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.geometry.triangles import scatter

POINTS = 10_000
F_THRESHOLD = 0.02


def normalised_cloud(triangles: Array, count: int = POINTS) -> KDTree:
    """Centred, and scaled to a longest side of 1."""
    box = bounds(triangles)
    points = (scatter(triangles, count, np.random.default_rng(0)) - box.mean(axis=0)) / size(box).max()
    return KDTree(points, 32, compact_nodes=False, balanced_tree=False)


def compare(a: KDTree, b: KDTree) -> tuple[float, float]:
    """The Chamfer distance (mean squares, both ways added) and the F-score."""
    there, back = b.query(a.data)[0], a.query(b.data)[0]
    precision, recall = (there < F_THRESHOLD).mean(), (back < F_THRESHOLD).mean()
    return float((there**2).mean() + (back**2).mean()), float(2 * precision * recall / max(precision + recall, 1e-12))
