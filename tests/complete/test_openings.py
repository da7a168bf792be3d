"""A front that is called ok closes its opening."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import asset_of, collides_in_motion, extent
from physpart.model_runtime.analysis.furniture import Site
from physpart.model_runtime.analysis.openings import measure_opening
from physpart.model_runtime.complete.assembly import complete
from physpart.model_runtime.geometry.solids import block
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.model.asset import triangles_of
from physpart.model_runtime.model.kinds import DOOR
from physpart.model_runtime.model.placement import TO_SCENE, Placement
from physpart.model_runtime.model.request import Request
from physpart.model_runtime.parts.check import check
from physpart.model_runtime.parts.kinds.drawer import Drawer
from physpart.model_runtime.parts.setting import Setting
from physpart.tools.samples import BOARD, boards, box, carcass, mark_at


def in_slot(*boxes):
    return Surface(boards(*boxes) @ TO_SCENE[:3, :3])


def fronts(models, furniture, kind, x, height, **options):
    parts = complete(asset_of(furniture), Request(kind, mark_at(x, height), **options), models).parts
    for part in parts:
        assert part.faults == ()
        around = np.concatenate([furniture, triangles_of(other for other in parts if other is not part)])
        assert not collides_in_motion(around, part.triangles, part.joint, poses=9)
    return parts


@pytest.mark.parametrize("seed", range(8))
def test_an_opening_is_measured_from_anywhere_in_it_past_its_shelf(seed):
    rng = np.random.default_rng(seed)
    width, height, depth = rng.uniform([0.3, 0.4, 0.3], [1.5, 2, 0.6])
    shelves = [box(BOARD, width - BOARD, height / 2, height / 2 + BOARD, -depth, -0.02)] * (seed % 2)
    point = rng.uniform(0.05, np.array([width, height]) - 0.05)
    opening = measure_opening(in_slot(*carcass(width, height, depth), *shelves), point, 0.0)
    assert opening.outline == pytest.approx(np.array([[BOARD, BOARD], [width - BOARD, height - BOARD]]), abs=1e-5)
    assert (opening.is_walled, opening.has_shelves) == (True, bool(shelves))
    assert opening.depth == pytest.approx(depth - 0.006, abs=0.003)


def test_a_neighbours_front_bounds_an_opening_and_a_face_has_none():
    furniture = in_slot(*carcass(0.9, 0.7, 0.4), box(0, 0.45, 0, 0.7, 0.001, 0.019))
    assert measure_opening(furniture, np.array([0.7, 0.3]), 0.0).outline[:, 0] == pytest.approx([0.45, 0.882])
    assert measure_opening(furniture, np.array([0.2, 0.3]), 0.0) is None


def test_the_check_refuses_a_door_that_leaves_its_opening_bare():
    furniture, small = in_slot(*carcass(0.6, 0.6, 0.4)), box(0, 0.1, 0, 0.1, 0.001, 0.019)
    setting = Setting(Site(furniture, np.eye(4)), 0.001, measure_opening(furniture, np.array([0.06, 0.06]), 0.0))
    assert check(block(small), Placement(DOOR, "slab", small), setting).faults == ("closes only 2% of its opening",)


@pytest.mark.parametrize(
    ("kind", "width", "height", "x", "axes"),
    [
        ("door", 1.2, 0.8, 0.25, [2, 2]),
        ("door", 1.6, 2.0, 1.4, [2, 2]),
        ("door", 1.1, 0.38, 0.2, [0]),
        ("door", 0.5, 2.2, 0.25, [2]),
        ("drawer", 1.3, 0.25, 0.15, [1]),
    ],
)
def test_a_large_opening_clicked_off_centre_is_closed(models, kind, width, height, x, axes):
    parts = fronts(models, boards(*carcass(width, height, 0.45)), kind, x, 0.3 * height)
    assert [np.abs(part.joint.axis).argmax() for part in parts] == axes
    assert extent(triangles_of(parts))[:, ::2] == pytest.approx(np.array([[0, 0], [width, height]]), abs=0.022)
    assert sum(np.ptp(part.vertices[:, 0]) for part in parts) > width - 0.05


def test_where_the_user_asks_for_less_that_is_the_opening(models):
    furniture = boards(*carcass(1.2, 0.8, 0.45))
    (leaf,) = fronts(models, furniture, "door", 0.25, 0.4, hinge="left")
    assert extent(leaf.vertices)[:, 0] == pytest.approx([0, 0.6], abs=0.022)
    (small,) = fronts(models, furniture, "door", 0.2, 0.2, box=((0, -0.02, 0), (0.4, -0.002, 0.4)), hinge="left")
    assert np.ptp(small.vertices, axis=0)[::2] == pytest.approx([0.4, 0.4], abs=0.002)


def test_a_face_frame_of_no_thickness_bounds_an_opening():
    sheets = [box(x, x + 0.05, 0, 0.6, 0, 0) for x in (0, 0.55)]
    opening = measure_opening(in_slot(*carcass(0.6, 0.6, 0.4), *sheets), np.array([0.3, 0.3]), 0.0)
    assert opening.outline[:, 0] == pytest.approx([0.05, 0.55], abs=0.0021)


@pytest.mark.parametrize(
    ("bay", "proposed", "closed"),
    [
        ((-0.3, 0.36), (-0.3, 0.13), (-0.3, 0.36)),  # a pull-out
        ((-0.52, 0.08), (-0.02, 0.08), (-0.12, 0.08)),  # the top one of three
        ((-0.5, 0.05), (-0.05, 0.05), (-np.inf, np.inf)),  # over an open bay
    ],
)
def test_a_drawer_takes_the_share_of_a_tall_bay_that_has_the_mark_near_its_middle(bay, proposed, closed):
    opening = measure_opening(in_slot(*carcass(0.5, 0.6, 0.4)), np.array([0.25, 0.3]), 0.0)
    opening = replace(opening, outline=np.column_stack([[-0.2, 0.2], bay]))
    assert Drawer().share_of(opening, box(-0.2, 0.2, *proposed, 0, 0.02)).outline[:, 1] == pytest.approx(closed)
