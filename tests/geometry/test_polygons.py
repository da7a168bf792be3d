from collections import Counter

import numpy as np
import pytest
from physpart.model_runtime.geometry.polygons import triangulate
from physpart.model_runtime.geometry.triangles import indexed, normals_and_areas
from scipy.spatial.transform import Rotation

OUTLINES = {
    "dart": [(0, 0), (2, 1), (4, 0), (2, 3)],
    "u with points along its edges": [(0, 0), (1, 0), (2, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)],
    "keyhole": [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)],
    "doubled corners": [(0, 0), (0, 0), (2, 0), (2, 1), (1, 1), (1, 1), (1, 2), (0, 2)],
    "line": [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0)],
}


def check(outlines, turn):
    sizes = np.array([len(outline) for outline in outlines])
    vertices = np.pad(np.concatenate(outlines), ((0, 0), (0, 1))) @ turn.T
    triangles = triangulate(vertices, np.arange(len(vertices)), sizes)
    assert len(triangles) == (sizes - 2).sum()
    for outline, start, own in zip(
        outlines, sizes.cumsum() - sizes, np.split(triangles, (sizes - 2).cumsum()[:-1]), strict=True
    ):
        normals, areas = normals_and_areas(vertices[own])
        signed = np.cross(outline, np.roll(outline, -1, axis=0)).sum() / 2
        assert areas.sum() == pytest.approx(abs(signed), abs=1e-9)
        assert areas @ normals @ turn[:, 2] == pytest.approx(signed, abs=1e-9)
        edges = Counter((a, b) for face in own - start for a, b in zip(face, np.roll(face, -1), strict=True))
        rim = {edge for edge in edges if edge[::-1] not in edges}
        assert rim == {(corner, (corner + 1) % len(outline)) for corner in range(len(outline))}


@pytest.mark.parametrize("name", OUTLINES)
def test_an_outline_is_covered_once_from_whichever_corner_it_starts(name):
    outline = np.array(OUTLINES[name], float)
    for turn in (np.eye(3), Rotation.random(random_state=1).as_matrix()):
        check([np.roll(outline, shift, axis=0)[::way] for shift in range(len(outline)) for way in (1, -1)], turn)


def test_random_stars_are_covered_once():
    rng = np.random.default_rng(0)
    angles = [np.linspace(0, 2 * np.pi, size, endpoint=False) for size in rng.integers(3, 30, 100)]
    stars = [np.column_stack([np.cos(a), np.sin(a)]) * rng.uniform(0.2, 1, (len(a), 1)) for a in angles]
    check(stars, Rotation.random(random_state=2).as_matrix())


@pytest.mark.parametrize("count", [0, 1, 5000])
def test_indexed_shares_just_the_corners_that_are_equal(count):
    triangles = np.random.default_rng(0).choice([-1.5, -0.0, 0.0, 0.1, 0.1 + 1e-16, 7], (count, 3, 3))
    vertices, faces = indexed(triangles)
    assert np.array_equal(vertices[faces], triangles)
    assert np.array_equal(vertices, np.unique(triangles.reshape(-1, 3), axis=0))
