"""Sliding doors, lids, split openings, typed sizes and a chosen part to copy."""

import numpy as np
import pytest
import trimesh
from helpers import asset_of, collides_in_motion, extent, mesh_of, turn
from physpart.model_runtime.complete.assembly import complete
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.model.asset import descendants, triangles_of
from physpart.model_runtime.model.mesh import Mesh
from physpart.model_runtime.model.request import Request, Source
from physpart.tools.samples import BOARD, boards, box, carcass, mark_at, united

CUPBOARD = boards(*carcass(0.6, 0.72, 0.5))
PULL = united(
    box(-0.05, 0.05, -0.005, 0.005, 0.02, 0.03), *(box(x, x + 0.01, -0.005, 0.005, 0, 0.02) for x in (-0.05, 0.04))
)


def made(models, furniture, kind, mark, **options):
    parts = complete(asset_of(furniture), Request(kind, mark, **options), models).parts
    for part in parts:
        assert part.faults == ()
        family = [part, *descendants(part, parts)]
        around = np.concatenate([furniture, triangles_of(other for other in parts if other not in family)])
        assert not collides_in_motion(around, triangles_of(family), part.joint, poses=5)
    return parts


@pytest.mark.parametrize("shelf_set_back", [0.1, 0.01])
def test_sliding_doors_pass_each_other_on_two_tracks(models, shelf_set_back):
    wide = boards(*carcass(1.2, 0.8, 0.45), box(BOARD, 1.2 - BOARD, 0.4, 0.418, -0.44, -shelf_set_back))
    parts = made(models, wide, "door", mark_at(0.3, 0.2), door="sliding", grip="handle")
    assert [part.kind for part in parts] == ["track", "track", "door", "door", "handle", "handle"]
    left, right = parts[2:4]
    assert np.array([left.joint.axis, right.joint.axis]) == pytest.approx(np.array([[1, 0, 0], [-1, 0, 0]]))
    assert min(left.joint.limit, right.joint.limit) > 0.45
    assert extent(left.vertices)[1, 0] - extent(right.vertices)[0, 0] == pytest.approx(0.02, abs=0.001)
    assert extent(triangles_of(parts[2:4]))[:, 0] == pytest.approx([BOARD, 1.2 - BOARD], abs=0.003)


def test_sliding_doors_are_refused_on_a_face(models):
    with pytest.raises(PartError, match="need an opening"):
        made(models, boards(box(0, 1, 0, 1, -0.5, 0)), "door", mark_at(0.5, 0.5), door="sliding")


@pytest.mark.parametrize(("width", "depth", "axis"), [(0.9, 0.45, 0), (0.3, 0.5, 1)])
def test_a_lid_covers_a_chest_and_lifts_about_a_long_side(models, width, depth, axis):
    chest = boards(*carcass(width, depth, 0.4)) @ np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    (lid,) = made(models, chest, "door", None, door="lid")
    assert (lid.kind, np.abs(lid.joint.axis).argmax()) == ("lid", axis)
    assert extent(lid.vertices)[:, :2] == pytest.approx(extent(chest)[:, :2], abs=0.012)
    assert 0 < extent(lid.vertices)[0, 2] < 0.003
    assert transform(lid.joint.pose(lid.joint.limit), lid.vertices)[:, 2].max() > 0.85 * min(width, depth)


@pytest.mark.parametrize(("kind", "count", "axis"), [("drawer", 4, 2), ("door", 2, 0)])
def test_an_opening_is_split_into_equal_fronts(models, kind, count, axis):
    parts = made(models, CUPBOARD, kind, mark_at(0.2, 0.3), count=count)
    assert [part.kind for part in parts] == [kind] * count
    spans = np.sort([extent(part.vertices)[:, axis] for part in parts], axis=0)
    assert np.ptp(np.diff(spans)) < 0.001
    assert spans[1:, 0] - spans[:-1, 1] == pytest.approx(0.003, abs=0.001)
    assert extent(triangles_of(parts))[:, ::2] == pytest.approx(np.array([[0, 0], [0.6, 0.72]]), abs=0.022)


def test_typed_sizes_are_kept_or_named_as_a_fault(models):
    low = boards(*carcass(0.5, 0.2, 0.5))
    (drawer,) = made(models, low, "drawer", mark_at(0.25, 0.1), size=(0, 0, 0.3))
    assert np.ptp(drawer.vertices[:, 1]) == pytest.approx(0.3, abs=0.001)
    (door,) = made(models, CUPBOARD, "door", mark_at(0.1, 0.1), size=(0.35, 0.4, 0))
    assert np.ptp(door.vertices, axis=0)[::2] == pytest.approx([0.35, 0.4], abs=0.001)
    block = boards(box(0, 0.6, 0, 0.2, -0.4, 0))
    (knob,) = made(models, block, "knob", mark_at(0.3, 0.1, 0), size=(0.038, 0, 0.03))
    assert np.ptp(knob.vertices, axis=0) == pytest.approx([0.038, 0.03, 0.038], abs=0.001)
    (long,) = complete(asset_of(low), Request("drawer", mark_at(0.25, 0.1), size=(0, 0, 0.65)), models).parts
    assert "deep, not 650" in long.faults[0]


def test_a_chosen_handle_is_copied_whichever_way_it_faced(models):
    elsewhere = turn(115, (3, 1, 0.5))
    wall = transform(elsewhere, boards(box(-0.3, 0.3, -0.1, 0.1, -0.4, 0)))
    source = Source(Mesh.of_triangles(transform(elsewhere, PULL)).welded(), wall)
    _, handle = made(models, boards(*carcass(0.5, 0.2, 0.5)), "drawer", mark_at(0.25, 0.1), source=source)
    assert (handle.kind, handle.made, len(handle.faces)) == ("handle", "sibling", len(PULL))
    assert np.ptp(handle.vertices, axis=0) == pytest.approx([0.1, 0.03, 0.01], abs=0.0005)


def test_jobs_name_the_new_kinds_and_a_file_to_copy(batch, tmp_path):
    mesh_of(CUPBOARD).export(tmp_path / "cupboard.ply")
    frame = [box(0, 0.3, 0, 0.3, 0, 0.012), box(0.1, 0.2, 0.1, 0.2, 0.012, 0.025)]
    mesh_of(united(*frame)).export(tmp_path / "front.ply")
    mark = {"mark": vars(mark_at(0.3, 0.3)), "input": "cupboard.ply"}
    code, results = batch(
        mark | {"name": "slides", "kind": "Sliding Doors", "export": ["urdf"]},
        mark | {"name": "copy", "kind": "door", "source": "front.ply"},
        {"name": "three", "kind": "drawer", "count": 3, "opening": {"width": 0.3, "height": 0.36, "depth": 0.3}},
    )
    assert code == 0
    assert [part["joint"]["type"] for part in results["slides"]["parts"]] == ["fixed", "fixed", "slide", "slide"]
    assert len(results["three"]["parts"]) == 3
    assert np.ptp(trimesh.load_mesh(tmp_path / "out/copy/door.ply").vertices[:, 1]) == pytest.approx(0.025, abs=0.001)
    assert "front.ply" in results["copy"]["sources"]
