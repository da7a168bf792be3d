"""Static furniture of known sizes, and what must hold once it opens."""

import numpy as np
from helpers import collides_in_motion, extent
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.model.asset import triangles_of
from physpart.training.furniture.draft import box
from scipy import ndimage
from skimage.measure import marching_cubes


def pull(x, y, upright=False, z=0.018):
    half = np.array([0.006, 0.06] if upright else [0.06, 0.006])
    feet = [np.array([x, y]) + side * (half - 0.006) * 0.8 for side in (-1, 1)]
    bar = box(x - half[0], x + half[0], y - half[1], y + half[1], z + 0.02, z + 0.03)
    return [bar, *(box(u - 0.004, u + 0.004, v - 0.004, v + 0.004, z, z + 0.021) for u, v in feet)]


BLOCK = box(0, 0.8, 0, 0.9, -0.5, 0)
DRAWER = box(0.01, 0.79, 0.7, 0.88, 0, 0.018)
DOORS = [box(0.01, 0.398, 0.08, 0.696, 0, 0.018), box(0.402, 0.79, 0.08, 0.696, 0, 0.018)]
CUPBOARD = [BLOCK, DRAWER, *DOORS, *pull(0.4, 0.79), *pull(0.35, 0.55, True), *pull(0.45, 0.55, True)]


def scanned(boxes, cell):
    """One skin around boxes that are about as large as BLOCK, from voxels. Its back is at y = 0."""
    filled = np.zeros(np.ceil(np.array([0.86, 0.96, 0.61]) / cell).astype(int), bool)
    for one in boxes:
        low, high = ((one - BLOCK[0]) / cell).astype(int) + 2
        filled[tuple(slice(start, stop + 1) for start, stop in zip(low, high, strict=True))] = True
    vertices, faces, _, _ = marching_cubes(ndimage.gaussian_filter(filled.astype(float), 0.5), 0.5)
    return vertices[faces][..., [0, 2, 1]].astype(float) * [cell, -cell, cell]


def moving(asset):
    return sorted((p for p in asset.parts if p.joint.type != "fixed"), key=lambda p: (p.kind, *p.joint.origin.round(2)))


def assert_opens(before, after, from_below=True):
    """Nothing even touches, by a check of its own, and from all round the closed object is where it was."""
    for part in moving(after):
        family = after.family(part)
        rest = triangles_of(p for p in after.parts if p not in family)
        assert not part.faults
        assert not collides_in_motion(rest, triangles_of(family), part.joint, 9)
    rng, (low, high) = np.random.default_rng(0), extent(before.mesh.vertices)
    ways = rng.normal(size=(4000, 3))
    ways[:, 2] = ways[:, 2] if from_below else -np.abs(ways[:, 2])
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    origins = rng.uniform(low, high, (4000, 3)) - 5 * ways
    was, now = (Surface(asset.mesh.triangles).cast(origins, ways)[0].clip(max=9) for asset in (before, after))
    assert (np.abs(was - now) > 0.003).mean() < 0.005
