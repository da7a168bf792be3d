"""Seeded properties of triangles and solids."""

import numpy as np
import pytest
from helpers import mesh_of
from manifold3d import Manifold
from physpart.model_runtime.geometry.solids import arrays_of, tidied
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.geometry.thickness import thickened, thinnest_wall
from physpart.model_runtime.geometry.triangles import bisect, clip, normals_and_areas, scatter

SEEDS = range(25)


def area(triangles):
    return normals_and_areas(triangles)[1].sum()


def triangles_of(solid):
    vertices, faces = arrays_of(solid)
    return vertices[faces]


@pytest.mark.parametrize("seed", SEEDS)
def test_clipping_and_bisecting_keep_the_surface(seed):
    rng = np.random.default_rng(seed)
    triangles, box = rng.normal(size=(20, 3, 3)), np.array([-rng.uniform(0.3, 1, 3), rng.uniform(0.3, 1, 3)])
    inside, points = clip(triangles, box), scatter(triangles, 40_000, rng)
    assert (inside >= box[0] - 1e-7).all()
    assert (inside <= box[1] + 1e-7).all()
    share = ((points > box[0]) & (points < box[1])).all(axis=1).mean()
    assert area(inside) / area(triangles) == pytest.approx(share, abs=0.01)
    small = bisect(triangles, lambda extent: extent.max(axis=1) > 0.7)
    assert np.ptp(small, axis=1).max() <= 0.7
    assert area(small) == pytest.approx(area(triangles))


def test_a_thin_flange_is_measured_and_thickened_within_the_same_size():
    knob = Manifold.cylinder(0.0015, 0.02) + Manifold.cylinder(0.025, 0.006)
    assert thinnest_wall(Surface(triangles_of(knob))) == pytest.approx(0.0015, abs=1e-5)
    mended = thickened(knob)
    assert thinnest_wall(Surface(triangles_of(mended))) >= 0.003
    assert mended.bounding_box() == pytest.approx(knob.bounding_box())
    assert mesh_of(triangles_of(mended)).is_volume


def test_a_thin_curved_strap_is_thickened_and_keeps_its_curve():
    hoop = Manifold.cylinder(0.015, 0.05, quality=24) - Manifold.cylinder(0.015, 0.048, quality=24)
    triangles = triangles_of(thickened(hoop.trim_by_plane((0, 1, 0), 0)))
    assert thinnest_wall(Surface(triangles)) >= 0.003
    assert np.abs(np.linalg.norm(triangles[..., :2], axis=2) - 0.049).max() < 0.003


def test_faces_that_are_buried_where_a_solid_runs_into_itself_bound_no_wall():
    cube = triangles_of(Manifold.cube((0.02, 0.02, 0.02)))
    overlapping = np.concatenate([cube, cube * [1, 0.5, 0.5] + [0.019, 0.005, 0.005]])
    assert thinnest_wall(Surface(overlapping)) > 0.009


def test_tidying_fills_a_sealed_void():
    cube = Manifold.cube((0.1, 0.1, 0.1), center=True)
    assert tidied(cube - cube.scale((0.1, 0.1, 0.1))).num_tri() == 12
