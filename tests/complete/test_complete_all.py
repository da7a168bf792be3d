from collections import Counter

import numpy as np
import pytest
import trimesh
from helpers import asset_of, collides_in_motion, extent, mesh_of
from physpart.model_runtime.analysis.furniture import Furniture
from physpart.model_runtime.complete.assembly import complete
from physpart.model_runtime.complete.complete_all import complete_all
from physpart.model_runtime.complete.slots import find_slots
from physpart.model_runtime.model.asset import descendants
from physpart.model_runtime.model.request import Request
from physpart.tools.samples import boards, carcass, mark_at, twelve_slot_unit
from physpart.training.furniture.draft import box


def assert_all_clear(body, parts):
    for part in parts:
        assert part.faults == ()
        family = [part, *descendants(part, parts)]
        rest = [other.triangles for other in parts if other.name not in {member.name for member in family}]
        own = np.concatenate([member.triangles for member in family])
        assert not collides_in_motion(np.concatenate([body, *rest]), own, part.joint, poses=12)


@pytest.mark.parametrize("match", [True, False])
def test_an_empty_unit_is_furnished_in_one_style_and_its_parts_clear_one_another(models, match):
    unit = twelve_slot_unit()
    parts = complete_all(asset_of(unit), Request("door", match_siblings=match), models, []).parts
    fronts, grips = [part for part in parts if part.parent == "body"], [part for part in parts if part.parent != "body"]
    assert Counter(part.kind for part in fronts) == {"drawer": 9, "door": 3}
    assert {grip.parent for grip in grips} == {front.name for front in fronts}
    assert len({grip.kind for grip in grips}) == 1
    assert len({grip.style for grip in grips} - {"copy"}) == 1
    assert np.ptp([front.vertices[:, 1].min() for front in fronts]) < 0.002
    assert_all_clear(unit, parts)


def test_a_wide_cupboard_gets_a_pair_of_doors(models):
    cupboard = boards(*carcass(0.95, 1.7, 0.55))
    parts = complete_all(asset_of(cupboard), Request("door"), models, []).parts
    assert sorted(part.joint.origin[0] for part in parts if part.kind == "door") == pytest.approx([0, 0.95], abs=0.025)
    assert_all_clear(cupboard, parts)


def test_a_knee_space_and_the_air_under_a_mirror_are_no_slots(models):
    pedestal = [board + np.array([0.7, 0, 0]) for board in carcass(0.42, 0.72, 0.5)]
    desk = boards(
        *pedestal,
        box(0, 0.02, 0, 0.72, -0.5, 0),
        box(0, 1.12, 0.72, 0.745, -0.5, 0.02),
        box(0.1, 1, 0.95, 1.5, -0.5, -0.48),
    )
    parts = complete_all(asset_of(desk), Request("door"), models, []).parts
    low, high = extent(np.concatenate([part.vertices for part in parts]))
    assert (low[0], low[2], high[0], high[2]) == pytest.approx((0.7, 0, 1.12, 0.72), abs=0.022)


def test_boxes_stand_in_for_the_slots(batch, tmp_path):
    mesh_of(boards(*carcass(0.5, 0.8, 0.45))).export(tmp_path / "carcass.ply")
    boxes = [
        {"kind": "knob", "min": [0.235, -0.045, 0.685], "max": [0.265, -0.02, 0.715]},
        {"kind": "drawer", "min": [0, -0.02, 0.602], "max": [0.5, -0.002, 0.8]},
        {"kind": "door", "min": [0, -0.02, 0], "max": [0.5, -0.002, 0.598]},
    ]
    code, results = batch({"name": "a", "input": "carcass.ply", "kind": "all", "boxes": boxes})
    assert code == 0
    assert [(part["name"], part["parent"]) for part in results["a"]["parts"]] == [
        ("drawer", None),
        ("door", None),
        ("knob", "drawer"),
    ]
    for wanted in boxes:
        made = extent(trimesh.load_mesh(tmp_path / f"out/a/{wanted['kind']}.ply").vertices)
        assert made[:, [0, 2]] == pytest.approx(np.array([wanted["min"], wanted["max"]])[:, [0, 2]], abs=0.002)


def run_of(count, width=0.6):
    return boards(*(board + np.array([width * n, 0, 0]) for n in range(count) for board in carcass(width, 0.72, 0.55)))


def test_equal_units_in_one_mesh_get_equal_parts_that_keep_to_their_own_units(models):
    run = run_of(8)
    parts = complete_all(asset_of(run), Request("door"), models, []).parts
    spans = np.array(sorted(extent(part.vertices)[:, 0].tolist() for part in parts if part.kind == "door"))
    assert len(spans) == len(parts) / 2 == 8
    own = spans - 0.6 * np.arange(8)[:, None]
    assert np.ptp(own, axis=0) == pytest.approx(0, abs=1e-4)
    assert 0 < own[0, 0] < 0.02 and 0.58 < own[0, 1] < 0.6
    assert_all_clear(run, parts)


def test_a_door_on_one_unit_of_a_run_leaves_the_next_unit_bare(models):
    (door,) = complete(asset_of(run_of(3)), Request("door", mark_at(0.9, 0.4), mount="overlay"), models).parts
    assert extent(door.vertices)[:, 0] == pytest.approx([0.606, 1.194], abs=0.005)


def test_closed_units_between_deeper_ones_have_no_slots(models):
    tall = [box(x, x + 0.6, 0, 2, -0.55, 0.12) for x in (-0.6, 1.8)]
    doors = [box(0.002 + 0.6 * n, 0.598 + 0.6 * n, 0, 0.715, 0.001, 0.019) for n in range(3)]
    closed = np.concatenate([run_of(3), boards(*tall, *doors, box(0, 1.8, 0.72, 0.76, -0.55, 0.09))])
    assert find_slots(Furniture(closed), models).slots == ()
