"""With no mark, the clues on the furniture say where a part is missing."""

import numpy as np
import pytest
from manifold3d import Manifold
from physpart.model_runtime.analysis.furniture import Furniture
from physpart.model_runtime.complete.unmarked import likely_mark
from physpart.model_runtime.geometry.solids import arrays_of, block
from physpart.model_runtime.model.kinds import DOOR, HANDLE, KNOB
from physpart.model_runtime.model.placement import TO_SCENE
from physpart.tools.samples import boards, box, carcass


def triangles(solid):
    vertices, faces = arrays_of(solid)
    return vertices[faces] @ TO_SCENE[:3, :3].T


def dial(x, y, z):
    return triangles(Manifold.cylinder(0.02, 0.018, quality=16).translate((x, y, z)))


def place(models, kind, *pieces):
    x, _, z = likely_mark(Furniture(np.concatenate(pieces)), kind, models, np.random.default_rng(0)).point
    return x, z


def test_old_screw_holes_say_where_the_handle_was(models):
    door = block(box(0, 0.6, 0, 0.72, 0.001, 0.019))
    for y in (0.2, 0.296):
        door -= Manifold.cylinder(0.05, 0.0025, quality=12).translate((0.1, y, -0.01))
    assert place(models, HANDLE, boards(*carcass(0.6, 0.72, 0.55)), triangles(door)) == pytest.approx((0.1, 0.248))


@pytest.mark.parametrize("missing", [1, 2])
def test_a_gap_in_a_row_of_dials_is_filled(models, missing):
    dials = [dial(0.08 + 0.07 * n, 0.8, 0) for n in range(5) if n != missing]
    assert place(models, KNOB, boards(box(0, 0.6, 0, 0.85, -0.6, 0)), *dials) == pytest.approx(
        (0.08 + 0.07 * missing, 0.8)
    )


def test_the_front_without_a_knob_gets_one_where_its_neighbours_have_theirs(models):
    fronts = [box(0.002, 0.598, 0.002 + 0.24 * n, 0.238 + 0.24 * n, 0.001, 0.019) for n in range(3)]
    knobs = [dial(0.3, 0.18 + 0.24 * n, 0.019) for n in (0, 2)]
    assert place(models, KNOB, boards(*carcass(0.6, 0.72, 0.55), *fronts), *knobs) == pytest.approx((0.3, 0.42))


def test_the_lower_door_of_a_fridge_gets_its_handle_under_the_upper_ones(models):
    doors = [box(0, 0.7, 0.02, 1.2, 0.001, 0.06), box(0, 0.7, 1.21, 1.7, 0.001, 0.06)]
    posts = [box(0.63, 0.65, y, y + 0.02, 0.06, 0.09) for y in (1.26, 1.44)]
    pieces = boards(box(0, 0.7, 0, 1.7, -0.6, 0), *doors, *posts, box(0.63, 0.65, 1.26, 1.46, 0.09, 0.105))
    assert place(models, HANDLE, pieces) == pytest.approx((0.64, 1.05), abs=0.002)


def test_an_ovens_handle_goes_along_the_top_of_its_door(models):
    oven = boards(box(0, 0.55, 0, 0.35, -0.4, 0), box(0.02, 0.44, 0.04, 0.32, 0.001, 0.025))
    dials = [dial(0.495, y, 0) for y in (0.08, 0.17, 0.26)]
    assert place(models, HANDLE, oven, *dials) == pytest.approx((0.23, 0.28), abs=0.002)


def test_a_door_goes_opposite_its_twin_and_not_over_the_open_shelves(models):
    dividers = [box(x, x + 0.018, 0.018, 0.582, -0.39, 0) for x in (0.491, 0.991)]
    door = box(1.002, 1.498, 0.002, 0.598, 0.001, 0.019)
    x, _ = place(models, DOOR, boards(*carcass(1.5, 0.6, 0.4), *dividers, door), dial(1.05, 0.5, 0.019))
    assert 0.018 < x < 0.491
