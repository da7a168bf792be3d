"""Grips for real hardware. The files are measured by trimesh, which the product does not use to make them."""

import numpy as np
import pytest
import trimesh
from helpers import collides_in_motion
from physpart.model_runtime.model.joint import Joint
from physpart.model_runtime.service.cli import _parser, _single_job

D_SHAFT = {"type": "d-shaft", "diameter_mm": 6, "flat_mm": 4.5, "depth_mm": 12}
OUT = {"normal": [0, -1, 0]}


def holes(grip, depth=2):
    """The x and z bounds of each hole, `depth` into a grip that faces -Y."""
    loops = grip.section([0, 1, 0], [0, grip.bounds[1, 1] - depth, 0]).discrete
    boxes = [np.array([loop.min(axis=0), loop.max(axis=0)])[:, ::2] for loop in loops]
    inner = [box for box in boxes if any((box[0] > other[0]).all() and (box[1] < other[1]).all() for other in boxes)]
    return np.array(sorted(inner, key=lambda box: box.sum()))


def reach(mesh, start, way):
    return np.linalg.norm(mesh.ray.intersects_location([start], [way])[0] - start, axis=1).min()


def panel(*removed, added=()):
    """120 mm square, so that only its hardware says that it is no scale model."""
    solid = trimesh.creation.box(bounds=[[-0.06, 0, -0.06], [0.06, 0.003, 0.06]])
    for hole in removed:
        solid = solid.difference(hole)
    return trimesh.util.concatenate([solid, *added])


@pytest.mark.parametrize(
    ("style", "centres", "thread", "hold", "hole"),
    [("d", 96, "M4", "tapped", 3.7), ("bar", 88.9, "#8-32", "insert", 6), ("bow", 128, "m5", "nut", 5.4)],
)
def test_a_pull_is_drilled_to_the_tape_measure(run, style, centres, thread, hold, hole):
    fixing = {"centres_mm": centres, "thread": thread, "hold": hold}
    result, files = run(kind="handle", style=style, fixing=fixing, print={"clearance_mm": 0.2})
    pull, found = files["handle"], holes(files["handle"])
    assert pull.is_volume
    assert pull.bounds[1, 1] == pytest.approx(0, abs=0.05)
    assert found.mean(axis=1) == pytest.approx(np.array([[-centres / 2, 0], [centres / 2, 0]]), abs=0.02)
    assert np.ptp(found, axis=1) == pytest.approx(hole, abs=0.03)
    assert not result["parts"][0]["print"]["needs_supports"]
    if hold == "nut":  # an M5 nut, 8 mm across its flats, slides in from below
        assert 2 * reach(pull, [centres / 2, -6, 0], [1, 0, 0]) == pytest.approx(8.4, abs=0.02)
        assert not pull.ray.intersects_any([[centres / 2 + 4, -6, 0]], [[0, 0, -1]])[0]


@pytest.mark.parametrize(
    ("fixing", "bore"),
    [
        (D_SHAFT, (6.5, 5)),
        (D_SHAFT | {"type": "double-d", "flat_mm": 4, "pointer_deg": 90}, (6.5, 4.5)),
        ({"type": "square", "diameter_mm": 7, "depth_mm": 12}, (7.5, 7.5)),
        ({"type": "splined", "diameter_mm": 6, "depth_mm": 12, "teeth": 20}, (6.5, 6.5)),
    ],
)
def test_a_knob_is_bored_for_its_shaft_and_has_a_pointer(run, fixing, bore):
    result, files = run(kind="knob", units="mm", size={"width": 38}, fixing=fixing)
    knob, turn = files["knob"], np.radians(fixing.get("pointer_deg", 0))
    assert knob.extents[::2] == pytest.approx(38, abs=0.15)
    assert np.ptp(holes(knob)[0], axis=0) == pytest.approx(bore, abs=0.03)
    assert reach(knob, [0, 0, 0], [0, -1, 0]) == pytest.approx(12.25, abs=0.03)
    along, opposite = (reach(knob, [way * np.sin(turn), -50, way * np.cos(turn)], [0, 1, 0]) for way in (12, -12))
    assert along - opposite == pytest.approx(1, abs=0.1)
    assert result["parts"][0]["joint"]["type"] == "hinge"


@pytest.mark.parametrize(("centres", "way"), [(88.9, [1, 0]), (64, [0, 1])])
def test_a_handle_goes_on_the_old_holes_wherever_between_them_it_is_marked(run, tmp_path, centres, way):
    spots = np.outer([-0.5, 0.5], way) * centres + [3, -2]
    drills = [trimesh.creation.cylinder(0.00225, segment=[[x, -1, z], [x, 1, z]]) for x, z in spots / 1000]
    panel(*drills).export(tmp_path / "a.ply")
    result, files = run(kind="handle", input="a.ply", mark=OUT | {"point": [0.012, 0, 0.004]}, print={})
    assert holes(files["handle"]).mean(axis=1) == pytest.approx(spots, abs=0.02)
    assert f"M4 screws {centres} mm apart, as on the furniture" in result["notes"][0]


def test_a_knob_marked_on_a_shafts_tip_goes_down_over_it(run, tmp_path):
    shaft = trimesh.creation.cylinder(0.003, segment=[[0.01, 0, 0], [0.01, -0.015, 0]])
    furniture = panel(added=[shaft.difference(trimesh.creation.box(bounds=[[0.0115, -1, -1], [1, 1, 1]]))])
    furniture.export(tmp_path / "a.ply")
    result, files = run(kind="knob", input="a.ply", mark=OUT | {"point": [0.009, -0.015, 0.001]}, print={})
    assert files["knob"].bounds[1, 1] == pytest.approx(0, abs=0.2)
    assert holes(files["knob"])[0] == pytest.approx(np.array([[6.75, -3.25], [11.75, 3.25]]), abs=0.05)
    shown, joint = trimesh.load_mesh(result["folder"] / "knob.ply"), result["parts"][0]["joint"]
    joint = Joint("hinge", np.array(joint["origin"]), np.array(joint["axis"]), joint["range"][1])
    assert not collides_in_motion(furniture.triangles, shown.triangles, joint, poses=7)


def test_screw_heads_have_room_inside_a_narrow_drawer(run):
    opening = {"width": 136, "height": 45, "depth": 200}
    _, files = run(kind="drawer", grip="handle", units="mm", opening=opening, print={"dividers": [3, 0]})
    drawer = files["drawer"]
    for x, z in holes(files["handle"]).mean(axis=1):
        assert reach(drawer, [x, -5, z], [0, 1, 0]) > 20  # through the front, and past any divider
        assert min(reach(drawer, [x, 6, z], way) for way in ([1, 0, 0], [-1, 0, 0], [0, 0, -1])) > 4.5


def test_the_test_piece_has_a_gauge_of_the_jobs_own_bore(run):
    gauge = run(kind="knob", fixing=D_SHAFT, print={"test_piece": True})[1]["test-piece"]
    widths = [2 * reach(gauge, [7 + 14 * hole, 39.5, 2], [1, 0, 0]) for hole in range(6)]
    assert widths == pytest.approx(6 + 0.1 * np.arange(1, 7), abs=0.02)


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"kind": "handle", "fixing": {"thread": "M4"}}, "fixing.centres_mm"),
        ({"kind": "handle", "fixing": {"centres_mm": 3.5}}, "fixing.centres_mm"),
        ({"kind": "handle", "fixing": {"centres_mm": 96, "thread": "M9"}}, "fixing.thread"),
        ({"kind": "handle", "fixing": {"centres_mm": 96}, "size": {"width": 90}}, "size.width"),
        ({"kind": "handle", "fixing": D_SHAFT}, "fixing.type"),
        ({"kind": "knob", "fixing": D_SHAFT | {"flat_mm": 1.5}}, "fixing.flat_mm"),
        ({"kind": "knob", "fixing": D_SHAFT | {"thread": "M4"}}, "fixing.thread"),
        ({"kind": "knob", "fixing": D_SHAFT, "size": {"width": 8}}, "size.width"),
        ({"kind": "knob", "fixing": D_SHAFT, "size": {"depth": 12}}, "size.depth"),
        ({"kind": "knob", "fixing": D_SHAFT, "print": {"scale": 0.5}}, "print.scale"),
        ({"kind": "drawer", "opening": {"width": 50, "height": 4, "depth": 90}}, "opening.height"),
    ],
)
def test_an_impossible_size_is_named(run, keys, named):
    assert f"`{named}`" in run("failed", units="mm", **keys)[0]["message"]


def test_the_command_line_takes_a_fixing():
    words = "complete --kind knob --fixing d-shaft --diameter-mm 6 --flat-mm 4.5 --depth-mm 12 --width 38 --no-split"
    assert _single_job(vars(_parser().parse_args(words.split()))) == {
        "name": "measured-knob",
        "kind": "knob",
        "fixing": D_SHAFT,
        "size": {"width": 38},
        "print": {"split": False},
    }


@pytest.mark.parametrize("seed", range(1, 6))
def test_each_variation_of_a_dial_prints_with_whole_walls(run, seed):
    keys = {"units": "mm", "size": {"width": 38}, "detail": "medium", "print": {"clearance_mm": 0.1}}
    result, files = run(kind="knob", fixing=D_SHAFT, seed=seed, **keys)
    assert result["parts"][0]["print"]["thinnest_wall_mm"] >= 1.6
    assert len(holes(files["knob"])) == 1
