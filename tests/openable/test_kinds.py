"""Each kind of front, and each way in which a modeller's front sticks, on furniture of known sizes."""

import numpy as np
import pytest
import trimesh
from helpers import asset_of
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.openable.housing import is_upholstered
from physpart.model_runtime.openable.pictures import Picture, Subject
from physpart.model_runtime.openable.pipeline import build, make_openable, propose
from physpart.tools.samples import boards, carcass, united
from static_furniture import BLOCK, CUPBOARD, DOORS, assert_opens, box, moving, pull, scanned


def opened(*boxes):
    before = asset_of(boards(*boxes))
    after = make_openable(before)
    assert_opens(before, after)
    return moving(after)


def test_doors_on_two_tracks_slide_past_each_other():
    left, right = opened(
        box(0, 1.6, 0, 2, -0.6, 0), box(0.02, 0.82, 0.06, 1.98, 0.002, 0.02), box(0.78, 1.58, 0.06, 1.98, 0.024, 0.042)
    )
    assert [(door.kind, door.joint.type) for door in (left, right)] == [("door", "slide")] * 2
    assert [left.joint.axis[0], right.joint.axis[0]] == pytest.approx([1, -1])
    assert min(left.joint.limit, right.joint.limit) > 0.6


def test_an_ovens_door_drops_open_and_its_dials_stay():
    dials = [box(x - 0.018, x + 0.018, 0.76, 0.796, 0.02, 0.045) for x in (0.1, 0.23, 0.37, 0.5)]
    bar = [
        box(0.06, 0.54, 0.63, 0.648, 0.07, 0.085),
        *(box(x, x + 0.02, 0.632, 0.646, 0.04, 0.07) for x in (0.08, 0.5)),
    ]
    body = [box(0, 0.6, 0, 0.85, -0.55, 0), box(0, 0.6, 0.71, 0.85, 0, 0.02)]
    (door,) = opened(*body, box(0.003, 0.597, 0.12, 0.705, 0, 0.04), *dials, *bar)
    assert [*door.joint.axis, door.joint.origin[2]] == pytest.approx([1, 0, 0, 0.12], abs=0.002)


def test_a_sliding_door_of_several_panels_is_one_door():
    rows = [(0.06 + 0.48 * row, 0.536 + 0.48 * row) for row in range(4)]
    panels = [box(x, x + 0.8, *y, z, z + 0.018) for y in rows for x, z in ((0.02, 0.002), (0.78, 0.024))]
    doors = opened(box(0, 1.6, 0, 2, -0.6, 0), *panels)
    assert [np.ptp(door.vertices[:, 2]) for door in doors] == pytest.approx([1.916] * 2, abs=0.002)


def test_a_front_with_a_shelf_behind_it_is_no_drawer():
    fronts = [box(0.002, 0.598, y, y + 0.396, 0, 0.018) for y in (0.002, 0.402)]
    shelves = [box(0.018, 0.582, y, y + 0.016, -0.48, -0.01) for y in (0.19, 0.392, 0.59)]
    doors = opened(*carcass(0.6, 0.8, 0.5), *shelves, *fronts, *pull(0.3, 0.35), *pull(0.3, 0.75))
    assert np.array([door.joint.axis for door in doors]) == pytest.approx(np.array([[1, 0, 0]] * 2))
    assert [door.kind for door in doors] == ["door"] * 2


def test_a_drawer_in_a_tables_apron_gets_a_box_and_no_casing():
    legs = [box(x, x + 0.05, 0, 0.72, z - 0.05, z) for x in (0, 0.75) for z in (0, -0.5)]
    aprons = [box(x, x + 0.02, 0.62, 0.72, -0.5, -0.05) for x in (0.01, 0.77)]
    aprons.append(box(0.05, 0.75, 0.62, 0.72, -0.54, -0.52))
    front = [box(0.053, 0.747, 0.622, 0.717, -0.022, -0.004), box(0.385, 0.415, 0.655, 0.685, -0.004, 0.024)]
    before = asset_of(boards(*legs, *aprons, box(-0.03, 0.83, 0.72, 0.745, -0.58, 0.03), *front))
    after = make_openable(before)
    (drawer,) = moving(after)
    assert (drawer.kind, len(after.body.faces)) == ("drawer", 8 * 12)
    assert np.ptp(drawer.vertices[:, 1]) > 0.4
    assert_opens(before, after, from_below=False)


def test_a_drawer_that_runs_right_through_is_one_drawer():
    frame = [box(x, x + 0.2, 0, 0.45, -0.6, 0) for x in (0, 0.7)] + [box(0, 0.9, 0.452, 0.48, -0.6, 0)]
    ends = [box(0.203, 0.697, 0.3, 0.448, z - 0.018, z) for z in (0, -0.582)]
    sides = [box(x, x + 0.012, 0.305, 0.44, -0.582, -0.018) for x in (0.21, 0.678)]
    knobs = [box(0.435, 0.465, 0.36, 0.39, z - 0.025, z) for z in (0.025, -0.6)]
    floors = [box(0.222, 0.678, 0.305, 0.312, -0.582, -0.018), box(0.201, 0.699, 0.27, 0.297, -0.6, 0)]
    before = asset_of(np.concatenate([boards(*frame, *knobs, floors[1]), united(*ends, *sides, floors[0])]))
    assert [(part.kind, part.faults) for part in moving(make_openable(before))] == [("drawer", ())]
    with pytest.raises(PartError, match="no faces of its own"):
        build(before, propose(before) * 2)


def test_a_jar_and_a_window_stay_whole():
    jar = [
        trimesh.creation.cylinder(r, segment=[[0, 0, a], [0, 0, b]]) for r, a, b in ((0.15, 0, 0.4), (0.16, 0.4, 0.44))
    ]
    knob = trimesh.creation.cylinder(0.015, segment=[[0, 0, 0.44], [0, 0, 0.47]])
    assert not moving(make_openable(asset_of(np.concatenate([one.triangles for one in (*jar, knob)]))))
    frame = [box(x, x + 0.06, 0, 1.2, -0.2, 0) for x in (0, 0.66)] + [
        box(0.06, 0.66, y, y + 0.06, -0.2, 0) for y in (0, 1.14)
    ]
    assert not opened(*frame, box(0.063, 0.657, 0.063, 1.137, -0.04, 0), *pull(0.6, 0.6, True, 0))


def test_doors_under_a_worktops_lip_lose_only_their_hidden_edge():
    lip = box(0, 0.8, 0.69, 0.72, 0.019, 0.03)
    doors = opened(box(0, 0.8, 0, 0.72, -0.5, 0), lip, *DOORS, *pull(0.35, 0.55, True), *pull(0.45, 0.55, True))
    assert [door.vertices[:, 2].max() for door in doors] == pytest.approx([0.69] * 2, abs=0.001)


def test_faces_with_no_area_go_with_their_piece():
    triangles = boards(*CUPBOARD)
    before = asset_of(np.concatenate([triangles, triangles[:, [0, 1, 0]]]))
    assert [part.faults for part in moving(make_openable(before))] == [()] * 3


def test_a_sofa_and_a_rooms_door_stay_whole():
    arms = [box(x, x + 0.15, 0.08, 0.6, -0.85, 0) for x in (0, 1.65)]
    sofa = [*arms, box(0.152, 1.648, 0.08, 0.85, -0.85, -0.65), box(0.152, 1.648, 0.08, 0.28, -0.648, 0)]
    sofa += [box(x, x + 0.745, 0.282, 0.43, -0.648, 0.01) for x in (0.152, 0.903)]
    frame = [box(x, x + 0.06, 0, 2.06, -0.1, 0) for x in (0, 0.9)] + [box(0.06, 0.9, 2, 2.06, -0.1, 0)]
    for boxes in (sofa, [*frame, box(0.063, 0.897, 0, 1.997, -0.04, 0), *pull(0.78, 1, z=0)]):
        assert not opened(*boxes)


def test_a_cushion_counts_as_upholstery_and_a_round_table_does_not():
    def is_soft(shape):
        subject = Subject(asset_of(shape.triangles).mesh)
        *walls, top = (Picture(subject, facing) for facing in subject.facings)
        return is_upholstered(walls, top)

    assert is_soft(trimesh.creation.icosphere(3).apply_scale([0.5, 0.4, 0.3]))
    assert not is_soft(trimesh.creation.cylinder(0.3, 0.6, sections=48))


def test_a_scan_whose_seams_are_gone_is_parted_by_its_grips():
    fronts = [box(0.01, 0.79, y, y + 0.268, 0, 0.018) for y in (0.07, 0.34, 0.61)]
    pulls = [piece for y in (0.2, 0.47, 0.74) for piece in pull(0.4, y)]
    after = make_openable(asset_of(scanned([BLOCK, *fronts, *pulls], 0.008)))
    drawers = sorted(moving(after), key=lambda part: part.joint.origin[2])
    assert [(part.kind, part.faults) for part in drawers] == [("drawer", ())] * 3
    assert [np.ptp(part.vertices[:, 2]) for part in drawers] == pytest.approx([0.27] * 3, abs=0.03)
    floor = Surface(drawers[0].triangles).cast(np.array([[0.4, -0.3, 1]]), np.array([0.0, 0, -1]))[0]
    assert floor == pytest.approx(0.89, abs=0.03)


def test_a_scans_bowed_door_is_not_cut_at_its_terraces():
    bow = [box(0.01 + 0.1 * n, 0.79 - 0.1 * n, 0.07, 0.88, 0, 0.022 + 0.005 * n) for n in range(4)]
    (door,) = moving(make_openable(asset_of(scanned([BLOCK, *bow, *pull(0.06, 0.5, True, 0.022)], 0.005))))
    assert (np.ptp(door.vertices[:, 0]), door.joint.axis[2]) == pytest.approx((0.78, 1), abs=0.03)
