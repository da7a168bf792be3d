"""Drawers with a printer's walls, pieces that fit the bed, and the check of how they lie on it."""

from itertools import combinations

import numpy as np
import pytest
import trimesh
from helpers import asset_of, job_for, mesh_of
from manifold3d import Manifold
from physpart.model_runtime.geometry.solids import box_of
from physpart.model_runtime.model.print_settings import PRINTERS, PrintSettings
from physpart.model_runtime.printing import prepare as printing
from physpart.model_runtime.printing.bed import lying_on
from physpart.model_runtime.printing.prepare import prepare
from physpart.model_runtime.printing.split import split
from physpart.tools.samples import DRAWER_MARK, boards, carcass, mark_at

DOWN = np.array([0.0, 0.0, -1.0])


def opening(width, height, depth, kind="drawer"):
    return {"kind": kind, "units": "mm", "opening": {"width": width, "height": height, "depth": depth}}


def crossings(mesh, start, way):
    return np.sort((mesh.ray.intersects_location([start], [way])[0] - start) @ way)


def on_bed(mesh):
    return mesh.area_faces[mesh.triangles[:, :, 2].max(axis=1) < 0.01].sum()


def in_air(mesh):
    return mesh.area_faces[(mesh.face_normals[:, 2] < -0.77) & (mesh.triangles[:, :, 2].max(axis=1) > 0.01)].sum()


@pytest.mark.parametrize("sides", [(120, 60, 150), (150, 45, 200), (52, 36, 120), (60, 40, 150), (22, 14, 60)])
def test_a_drawers_walls_are_the_prints_whatever_its_size(run, sides):
    drawer = run(**opening(*sides), print={"wall_mm": 1.6, "lay_flat": True})[1]["drawer"]
    assert drawer.extents[::2] == pytest.approx([sides[0] - 0.5, sides[1] - 0.5], abs=0.02)
    assert drawer.extents[1] > 0.95 * sides[2]
    assert np.diff(crossings(drawer, [-1, 12, 8], [1, 0, 0]))[::2] == pytest.approx([1.6, 1.6], abs=0.01)
    assert np.diff(crossings(drawer, [8, 12, -1], [0, 0, 1])) == pytest.approx([1.6], abs=0.01)
    assert in_air(drawer) == 0


def test_a_small_drawer_weighs_under_a_hundred_grams_and_has_ribs(run):
    drawer = run(**opening(150, 60, 180), print={"lay_flat": True})[1]["drawer"]
    assert drawer.volume < 81_000
    assert len(crossings(drawer, [2.5, -1, 30], [0, 1, 0])) > 4


def test_dividers_a_label_a_finger_pull_and_a_stop(run):
    asked = {"dividers": [1, 2], "label": True, "finger_pull": True, "stop": True}
    result, files = run(**opening(90, 60, 150), print=asked)
    drawer, (part,) = files["drawer"], result["parts"]
    assert len(crossings(drawer, [-1, 60, 20], [1, 0, 0])) == 6
    assert len(crossings(drawer, [8, -9, 20], [0, 1, 0])) == 8
    assert crossings(drawer, [45, -9, 50], [0, 1, 0])[0] > 20  # a finger goes in
    assert drawer.bounds[0, 1] == pytest.approx(-1.6, abs=0.05)  # the label's holder
    tops = [70 - crossings(drawer, [x, drawer.bounds[1, 1] - 0.5, 70], [0, 0, -1])[0] for x in (20, 45)]
    assert tops == pytest.approx([56.5, 59.75], abs=0.02)
    assert files["drawer-catch"].extents.min() > 3
    assert not part["print"]["needs_supports"]
    assert "room for 4" in run("failed", **opening(52, 36, 120), print={"dividers": [9, 0]})[0]["message"]


def test_an_overlay_front_comes_off_so_that_both_pieces_lie_flat(run):
    _, files = run(**opening(150, 60, 180), mount="overlay", print={"lay_flat": True})
    assert sorted(files) == ["drawer-box", "drawer-front"]
    for piece in files.values():
        assert on_bed(piece) > 0.9 * piece.extents[:2].prod()


def test_a_drawer_too_large_for_the_bed_comes_in_pieces_that_fit(run):
    result, files = run(**opening(300, 120, 350), export=["stl", "3mf"], print={"lay_flat": True})
    assert sorted(result["parts"][0]["print"]["pieces"]) == [f"{name}.stl" for name in sorted(files)]
    assert len(files) == 4
    for piece in files.values():
        assert (piece.is_volume, piece.body_count, in_air(piece)) == (True, 1, 0)
    for plate in result["folder"].glob("*.3mf"):
        assert (trimesh.load_scene(plate).bounds[1] < [220, 220, 250]).all()


@pytest.mark.parametrize("seed", range(4))
def test_split_pieces_make_up_the_whole_and_hold_each_other(seed):
    rng, bed = np.random.default_rng(seed), np.array([120.0, 150, 100])
    sides = rng.uniform([160, 160, 30], [300, 300, 90]) + np.array([0, 0, 90]) * (seed == 3)
    room = Manifold.cube(tuple(sides))
    tray = room - Manifold.cube(tuple(sides - [3.2, 3.2, 0])).translate((1.6, 1.6, 1.6))
    done = split(tray, bed, PRINTERS["fdm"], room)
    whole = sum(done.pieces, Manifold())
    assert (done.plain_seams, bool(done.pins)) == (0, seed == 3)
    assert box_of(whole) == pytest.approx(box_of(tray))
    assert (tray - whole).volume() < 0.01 * tray.volume()
    assert all((one ^ other).volume() < 1e-6 for one, other in combinations([*done.pieces, *done.pins], 2))
    for piece in done.pieces:
        assert (np.sort(np.ptp(box_of(piece), axis=0)[:2]) <= bed[:2]).all()
        rest = sum((other for other in done.pieces if other is not piece), Manifold())
        for way in np.vstack([np.eye(3)[:2], -np.eye(3)[:2]]):
            assert (piece.translate(tuple(way)) ^ rest).volume() > 1


@pytest.mark.parametrize("grip", ["knob", "handle"])
def test_a_dolls_house_door_and_its_grip_lie_flat_with_no_thin_neck(run, grip):
    keys = opening(400, 600, 350, "door") | {"style": "shaker", "grip": grip}
    result, files = run(**keys, print={"scale": 1 / 12, "lay_flat": True})
    assert on_bed(files["door"]) > 0.85 * 33 * 50
    assert in_air(files["door"]) < 5
    assert (on_bed(files[grip]) > 10, in_air(files[grip])) == (True, 0)
    assert result["parts"][1]["print"]["thinnest_wall_mm"] >= 1.6


def test_the_check_knows_a_bridge_and_a_ledge_from_an_overhang():
    def box(*corners):
        return Manifold.cube(tuple(np.subtract(corners[3:], corners[:3]))).translate(corners[:3])

    post = box(0, 0, 0, 10, 10, 20)
    assert lying_on(post + box(0, 0, 18, 30, 10, 20), DOWN).overhang == pytest.approx(190, rel=0.05)
    assert lying_on(post + box(0, 0, 18, 10.8, 10, 20), DOWN).overhang == 0
    assert lying_on(post + box(0, 0, 18, 40, 10, 20) + post.translate((30, 0, 0)), DOWN).overhang == 0
    assert lying_on(post + box(0, 0, 18, 90, 10, 20) + post.translate((80, 0, 0)), DOWN).needs_supports
    assert not lying_on(Manifold.sphere(10, 64), DOWN).stands


def test_a_front_that_cannot_lie_flat_fails_unless_supports_are_allowed(make):
    furniture = boards(*carcass(0.2, 0.12, 0.2))
    asset = asset_of(furniture, [make(furniture, "drawer", mark_at(0.1, 0.06), mount="overlay")])
    assert "needs `supports`" in prepare(asset, PrintSettings(split=False))[0].fitted.faults[0]
    assert prepare(asset, PrintSettings(split=False, supports=True))[0].fitted.faults == ()


@pytest.mark.parametrize(
    ("sides", "keys", "asked"),
    [
        ((104, 121, 130), {"style": "low", "grip": "knob"}, {"label": True, "finger_pull": True}),
        ((204, 66, 153), {"grip": "handle"}, {"label": True, "stop": True}),
        ((114, 87, 146), {"mount": "overlay", "grip": "handle"}, {"wall_mm": 2}),
        ((150, 100, 180), {"style": "grooved"}, {"dividers": [1, 1]}),
    ],
)
def test_options_go_together_with_any_style_and_grip(run, sides, keys, asked):
    result, files = run(**opening(*sides), **keys, print=asked | {"lay_flat": True})
    report = result["parts"][0]["print"]
    assert report["thinnest_wall_mm"] > 1.1
    assert not report["needs_supports"]
    assert all(mesh.is_volume for mesh in files.values())


def test_a_copy_that_would_not_print_is_generated_instead(run, sideboard, tmp_path, monkeypatch):
    mesh_of(sideboard).export(tmp_path / "a.ply")
    job = job_for("drawer", DRAWER_MARK, input="a.ply", print={"scale": 0.2})
    assert run(**job)[0]["parts"][0]["made"] == "sibling"
    monkeypatch.setattr(printing, "shortcomings", lambda piece, *_: (["is thin"] * (piece.part.made == "sibling"), []))
    result, files = run(**job)
    assert result["parts"][0]["made"] == "generated"
    assert "A copy of a sibling would not print, so the part was generated." in result["notes"]
    assert {f"{stem}.stl" for stem in files} == {result["parts"][0]["stl"], *result["files"].values()}
