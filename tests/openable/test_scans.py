"""A dense mesh is thinned for rays, which must still see what is there."""

import numpy as np
import pytest
from helpers import mesh_of
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.model.mesh import Mesh
from physpart.model_runtime.openable.scans import Thinned, surface_of
from physpart.tools.samples import boards
from static_furniture import CUPBOARD, scanned


def test_rays_meet_a_thinned_scan_where_they_meet_the_scan():
    mesh, rng = Mesh.of_triangles(scanned(CUPBOARD, 0.006)), np.random.default_rng(0)
    thinned, exact = surface_of(mesh), Surface(mesh.triangles)
    assert len(thinned.kept) < len(mesh.faces) / 3
    origins = rng.uniform((0, -0.8, 0), (0.8, -0.7, 0.9), (20_000, 3))
    (ours, hit), (theirs, true_hit) = (one.cast(origins, np.array([0.0, 1, 0])) for one in (thinned, exact))
    assert ours.clip(max=9) == pytest.approx(theirs.clip(max=9), abs=0.001)
    assert ((exact.normals[hit] * exact.normals[true_hit]).sum(axis=1) > 0.98).all()


def test_a_dense_model_of_loose_boards_is_no_scan():
    dense = mesh_of(boards(*CUPBOARD)).subdivide().subdivide().subdivide().subdivide().subdivide()
    assert not isinstance(surface_of(Mesh.of_faces(dense.vertices, dense.faces)), Thinned)
