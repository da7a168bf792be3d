"""With no mark, the clues on the furniture say where a part is missing."""

import numpy as np
import pytest
from manifold3d import Manifold
from physpart.model_runtime.analysis.furniture import Furniture
from physpart.model_runtime.complete.unmarked import likely_mark
from physpart.model_runtime.geometry.solids import arrays_of, block
from physpart.model_runtime.model.kinds import HANDLE, KNOB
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
