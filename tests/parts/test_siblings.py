import numpy as np
import pytest
from helpers import assert_sound, asset_of, extent, mesh_of
from physpart.model_runtime.complete.assembly import complete
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.model.request import Request
from physpart.model_runtime.parts.siblings.finder import Siblings
from physpart.model_runtime.service.complete_part import complete_part
from physpart.tools import samples
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK, boards, box_triangles, carcass, mark_at, united
from physpart.training.furniture.draft import box

PIECES = samples.sideboard()


def copied(make, furniture, kind, mark):
    part = make(furniture, kind, mark, match_siblings=True)
    assert part.made == "sibling"
    assert_sound(furniture, part)
    return part


def framed(x0, x1, y0, y1, stiles=(0.06, 0.06)):
    """A door of five loose boards."""
    left, right = x0 + stiles[0], x1 - stiles[1]
    frame = [box(x0, left, y0, y1, 0.002, 0.02), box(right, x1, y0, y1, 0.002, 0.02)]
    frame += [box(left, right, y, y + 0.06, 0.002, 0.02) for y in (y0, y1 - 0.06)]
    return boards(*frame, box(left, right, y0 + 0.06, y1 - 0.06, 0.004, 0.01))


def panel_span(door):
    """The x of a framed door's recessed panel, from the door's own edges."""
    recessed = door.vertices[(door.vertices[:, 1] > -0.013) & (door.vertices[:, 1] < -0.007), 0]
    return recessed.min() - door.vertices[:, 0].min(), door.vertices[:, 0].max() - recessed.max()


@pytest.mark.parametrize(
    ("kind", "mark", "twin"), [("door", DOOR_MARK, "Left Door"), ("drawer", DRAWER_MARK, "Right Drawer")]
)
def test_a_twin_is_reused(make, sideboard, kind, mark, twin):
    part = copied(make, sideboard, kind, mark)
    assert np.ptp(part.vertices, axis=0) == pytest.approx(np.ptp(PIECES[twin], axis=(0, 1)), abs=0.002)
    assert mesh_of(part.triangles).volume == pytest.approx(mesh_of(PIECES[twin]).volume, rel=0.06)


def test_the_other_leaf_of_a_pair_is_mirrored_and_made_one_solid(make):
    furniture = np.concatenate([boards(*carcass(0.9, 0.7, 0.4)), framed(0.001, 0.449, 0.001, 0.699, (0.09, 0.04))])
    assert panel_span(copied(make, furniture, "door", mark_at(0.7, 0.3))) == pytest.approx((0.04, 0.09), abs=0.001)


def test_a_stretched_door_keeps_its_frame(make):
    frame = boards(*carcass(0.85, 0.7, 0.4), box(0.341, 0.359, 0.018, 0.682, -0.39, 0))
    door = copied(make, np.concatenate([frame, framed(0.001, 0.349, 0.001, 0.699)]), "door", mark_at(0.6, 0.3))
    assert np.ptp(door.vertices[:, 0]) == pytest.approx(0.498, abs=0.004)
    assert panel_span(door) == pytest.approx((0.06, 0.06), abs=0.001)


def test_a_sibling_that_is_only_a_front_gets_a_generated_box(make):
    furniture = np.concatenate([boards(*carcass(0.5, 0.44, 0.4)), framed(0.001, 0.499, 0.001, 0.219)])
    drawer = copied(make, furniture, "drawer", mark_at(0.25, 0.33))
    assert drawer.vertices[:, 1].max() > 0.35
    assert panel_span(drawer) == pytest.approx((0.06, 0.06), abs=0.001)


def test_an_open_badly_wound_knob_is_capped_and_put_in_its_neighbours_column(make):
    knob = united(box(0.245, 0.255, 0.105, 0.115, 0.02, 0.04), box(0.235, 0.265, 0.1, 0.12, 0.035, 0.045))
    knob = knob[(knob[..., 1] < -0.0201).any(axis=1)]
    knob[::2] = knob[::2, ::-1]
    fronts = [box(0.001, 0.499, y, y + 0.218, 0.002, 0.02) for y in (0.001, 0.221)]
    part = copied(
        make, np.concatenate([boards(*carcass(0.5, 0.44, 0.4), *fronts), knob]), "knob", mark_at(0.257, 0.33, out=0.02)
    )
    assert extent(part.vertices) == pytest.approx(extent(knob) + np.array([0, 0, 0.22]), abs=0.0003)


def test_with_nothing_to_match_the_part_is_generated_with_the_neighbours_thickness_and_gaps(make):
    fronts = [box(0, 0.5, y, y + 0.192, 0.001, 0.025) for y in (0, 0.2, 0.6)]
    furniture = boards(*carcass(0.5, 0.792, 0.4), *fronts)
    drawer = make(furniture, "drawer", mark_at(0.25, 0.5))
    assert extent(drawer.vertices)[:, 2] == pytest.approx([0.4, 0.592], abs=0.001)
    assert drawer.vertices[:, 1].min() == pytest.approx(-0.025, abs=0.0003)
    assert make(boards(*carcass(0.5, 0.6, 0.4)), "door", mark_at(0.25, 0.3), match_siblings=True).made == "generated"


@pytest.mark.parametrize(
    ("kind", "mark", "place"), [("door", DOOR_MARK, (0.482, 0.5)), ("drawer", DRAWER_MARK, (0.225, 0.724))]
)
def test_a_front_brings_its_handle_placed_as_its_neighbours(models, sideboard, kind, mark, place):
    front, handle = complete(asset_of(sideboard), Request(kind, mark, grip="auto"), models).parts
    assert (front.faults, handle.faults, handle.parent, handle.made) == ((), (), kind, "sibling")
    assert extent(handle.vertices).mean(axis=0)[[0, 2]] == pytest.approx(place, abs=0.003)
    assert np.ptp(handle.vertices, axis=0).argmax() == (2 if kind == "door" else 0)


def test_a_copy_lies_where_its_twin_would_in_a_mirror(make):
    around = [*carcass(0.9, 0.25, 0.4), box(0.441, 0.459, 0.018, 0.232, -0.39, 0)]
    twin = box(0.454, 0.89, 0.01, 0.24, 0.002, 0.02)
    drawer = copied(make, boards(*around, twin), "drawer", mark_at(0.22, 0.12))
    assert extent(drawer.vertices)[:, 0] == pytest.approx([0.01, 0.446], abs=0.0005)


def test_a_door_goes_on_the_bare_half_of_a_block_and_is_not_taken_to_be_there(models):
    block = [box(0, 1.1, 0, 0.72, -0.3, 0), box(0.553, 1.097, 0.003, 0.717, -0.015, 0.004)]
    furniture = boards(*block, box(0.58, 0.61, 0.05, 0.08, 0.004, 0.03))
    (door,) = complete_part(asset_of(furniture), Request("door", mark_at(0.27, 0.36)), models).parts
    assert door.faults == ()


@pytest.mark.parametrize(("length", "count"), [(0.3, 1), (0.5, 0)])
def test_a_rail_right_along_the_furnitures_edge_is_no_handle(length, count):
    rail = [box(0, length, 0, 0.02, 0.02, 0.03), *(box(x, x + 0.01, 0.005, 0.015, 0, 0.021) for x in (0.02, 0.27))]
    furniture = Surface(box_triangles(np.array([box(0, 0.5, 0, 0.6, -0.3, 0), *rail])))
    assert len(Siblings(furniture).grips) == count
