import numpy as np
import pytest
from physpart.model_runtime.geometry.boxes import OUTWARD, boxes_of, overlapping
from physpart.model_runtime.geometry.components import Pieces
from physpart.model_runtime.geometry.grid import meeting
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.geometry.triangles import indexed
from physpart.model_runtime.geometry.view import Source, View
from physpart.tools.samples import boards
from scipy.spatial.transform import Rotation


def scattered_boards(rng, count):
    return boards(*(low + [[0], [1]] * rng.uniform(0.02, 0.3, 3) for low in rng.uniform(-1, 1, (count, 3))))


@pytest.mark.parametrize("seed", range(6))
def test_a_view_answers_as_the_moved_triangles_do(seed):
    rng, matrix = np.random.default_rng(seed), np.eye(4)
    turn = Rotation.random(random_state=seed) if seed % 2 else Rotation.create_group("O")[3 * seed]
    matrix[:3] = np.column_stack([turn.as_matrix() * rng.uniform(0.5, 2), rng.normal(size=3) / 4])
    layers = [scattered_boards(rng, count) for count in (40, 3, 1)[: 1 + seed // 2]]
    view = View([Source(*indexed(layer)) for layer in layers], matrix)
    plain, some = Surface(transform(matrix, np.concatenate(layers))), rng.permutation(view.count)[:99]

    box = rng.normal(size=3) / 4 + OUTWARD * [0.5, 0.4, np.inf]
    assert len(plain.near(box)) and set(view.numbers_near(box)) >= set(plain.numbers_near(box))
    assert np.allclose(view.near(box), plain.near(box))
    assert np.allclose(view.normals_at(some), plain.normals[some])
    assert (OUTWARD * (view.boxes_at(some) - plain.boxes[some]) > -1e-12).all()
    assert seed % 2 or np.allclose(view.bounds, plain.bounds)
    for x, y, _ in plain.triangles[-12:].mean(axis=1) + 1e-3:
        assert np.isclose(view.heights(x, y, 9), plain.heights(x, y, 9), atol=1e-4)

    origins, ways = rng.normal(size=(500, 3)), Rotation.random(500, random_state=seed).apply([0, 0, 1])
    (ours, our_hits), (theirs, their_hits) = view.cast(origins, ways), plain.cast(origins, ways)
    assert np.isfinite(theirs).any() and np.allclose(ours, theirs, atol=1e-4) and np.array_equal(our_hits, their_hits)

    ours, theirs = view.pieces(), Pieces(plain, unweld=True)
    assert np.allclose(ours.boxes[ours.labels], theirs.boxes[theirs.labels])
    assert (ours.labels[ours.triangles_of([len(ours.boxes) - 1])] == len(ours.boxes) - 1).all()


@pytest.mark.parametrize("seed", range(5))
def test_thinning_keeps_every_box_that_meets_another(seed):
    rng = np.random.default_rng(seed)
    first, second = (boxes_of(rng.random((600, 1, 3)) + rng.normal(size=(600, 3, 3)) * 0.01) for _ in range(2))
    pairs = overlapping(first[:, None], second[None])
    ours, theirs = meeting(first, second)
    assert pairs.any() and len(ours) < len(first) / 2
    assert set(np.flatnonzero(pairs.any(axis=1))) <= set(ours) and set(np.flatnonzero(pairs.any(axis=0))) <= set(theirs)


def test_a_large_surface_is_searched_as_a_small_one_is():
    rng = np.random.default_rng(0)
    triangles = rng.random((70_000, 3, 3)) / 9 + (np.arange(70_000) // 9000 % 3)[:, None, None]
    surface = Surface(triangles)
    for box in rng.integers(3, size=(8, 1, 1)) + rng.random((8, 1, 3)) / 9 + OUTWARD * 0.02:
        assert np.array_equal(surface.numbers_near(box), np.flatnonzero(overlapping(boxes_of(triangles), box)))
    assert not len(surface.near(OUTWARD * np.ones(3) + 9))
