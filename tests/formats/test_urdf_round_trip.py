"""A URDF comes back as it went in."""

import json

import mujoco
import numpy as np
import pytest
import trimesh
import yourdfpy
from helpers import extent, link_bounds
from lxml import etree
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats.export import export
from physpart.model_runtime.formats.reading import read_asset
from physpart.model_runtime.formats.urdf_import import read_urdf
from physpart.model_runtime.geometry.transforms import transform
from urdfs import (
    BOARDS,
    DOOR,
    HINGE,
    SLOT,
    boxes,
    elements,
    everything,
    joint,
    link,
    mesh_of_boxes,
    shape,
    tray,
    write,
)

BODY = link("body", boxes(BOARDS))


def exported(asset, folder, *formats):
    (out := folder / "exported").mkdir()
    return out, export(asset, formats, out).asset.notes


def test_every_element_is_written_back_and_a_part_is_added(batch, tmp_path):
    source = everything(tmp_path)
    code, results = batch({"name": "a", "input": "a.urdf", "kind": "drawer", "export": ["urdf"]})
    before, after = elements(source), elements(tmp_path / "out/a/object.urdf")
    assert (code, results["a"]["notes"]) == (0, [])
    assert {key: after[key] for key in before} == before
    assert after.keys() - before.keys() == {("link", "drawer"), ("joint", "drawer_joint")}
    robot, was = (yourdfpy.URDF.load(str(path)) for path in (tmp_path / "out/a/object.urdf", source))
    drawer = trimesh.load(tmp_path / "out/a/drawer.ply")
    assert link_bounds(robot, "drawer") == pytest.approx(drawer.bounds, abs=1e-5)
    assert link_bounds(robot, "body") == pytest.approx(link_bounds(was, "body"), abs=1e-6)
    copies = {path.read_bytes() for path in (tmp_path / "out/a/object-meshes").iterdir()}
    assert {(tmp_path / name).read_bytes() for name in ("two.obj", "oak.jpg")} <= copies


def test_mjcf_means_by_each_value_what_the_urdf_does(tmp_path):
    robot = yourdfpy.URDF.load(str(everything(tmp_path)))
    out, _ = exported(read_urdf(tmp_path / "a.urdf"), tmp_path, "mjcf")
    model = mujoco.MjModel.from_xml_path(str(out / "object.xml"))
    data, hinge = mujoco.MjData(model), model.joint("hinge")
    assert [*hinge.range, hinge.frictionloss[0], hinge.damping[0]] == pytest.approx([-1.4, 0.05, 0.2, 0.3])
    assert not model.joint("spin").limited[0]
    assert (model.body("door").mass[0], model.ntex) == (1.25, 1)
    assert sorted(model.geom_type[model.geom_contype == 1]) == [2, *7 * [6], 7]  # a sphere, boxes and a mesh
    data.joint("hinge").qfrc_applied = -2
    data.joint("spin").qpos = 7
    mujoco.mj_step(model, data, 800)
    mujoco.mj_forward(model, data)
    angle = data.joint("hinge").qpos[0]
    assert [angle, data.joint("pop").qpos[0]] == pytest.approx([-1.4, 0.16], abs=0.01)
    robot.update_cfg({"hinge": angle, "spin": data.joint("spin").qpos[0]})
    for name in ("door", "dial", "key"):
        centre = transform(robot.get_transform(name), np.array([0.1, 0, 0.2]))
        assert data.body(name).xipos == pytest.approx(centre, abs=0.005)


@pytest.mark.parametrize(
    ("axis", "limits", "drawn_at"),
    [
        ("0 0 -1", (-1.57, 1.57), 0),
        ("0 0 1", (-1.57, 1.57), 0),
        ("0 0 -1", (-2, 1.5), 0),
        ("0 0 1", (-1.5, 0), 0),
        ("0 0 -1", (-0.6, 0.9), -0.6),
        ("0 0 -1", (-1.5, 0), -1.5),
        ("0 0 -1", (0.3, 1.8), 0.3),
    ],
)
def test_a_door_is_read_shut_and_opens_outward_whatever_its_zero(tmp_path, axis, limits, drawn_at):
    hinge = joint("hinge", "revolute", "body", "door", HINGE, axis, limits, rpy=f"0 0 {drawn_at}")
    asset = read_urdf(write(tmp_path / "a.urdf", BODY, link("door", boxes(DOOR)), hinge))
    door = asset.by_name["door"]
    assert extent(door.vertices)[:, 1] == pytest.approx([-0.219, -0.201])
    assert transform(door.joint.pose(1.0), door.vertices)[:, 1].min() < -0.5
    out, _ = exported(asset, tmp_path, "urdf")
    assert elements(out / "object.urdf")["joint", "hinge"] == elements(tmp_path / "a.urdf")["joint", "hinge"]


@pytest.mark.parametrize(
    ("y_up", "rpy", "has_collision"), [(True, "0 0 0", False), (False, "0 0 0", True), (True, "1.5708 0 0", False)]
)
def test_a_gltf_mesh_stands_as_its_author_meant(tmp_path, y_up, rpy, has_collision):
    turn = trimesh.transformations.rotation_matrix(-np.pi / 2 * y_up, [1, 0, 0])
    mesh_of_boxes(BOARDS).apply_transform(turn).export(tmp_path / "body.glb")
    shapes = shape('<mesh filename="body.glb"/>', rpy=rpy) + boxes(BOARDS, tag="collision") * has_collision
    out, _ = exported(read_urdf(write(tmp_path / "a.urdf", link("body", shapes))), tmp_path, "urdf")
    robot = yourdfpy.URDF.load(str(out / "object.urdf"))
    assert link_bounds(robot, "body") == pytest.approx(extent(BOARDS), abs=1e-5)


def test_a_missing_mesh_is_left_out_by_name_unless_it_is_the_whole_body(tmp_path):
    gone = shape('<mesh filename="gone.obj"/>')
    asset = read_urdf(write(tmp_path / "a.urdf", link("body", gone + boxes(BOARDS))))
    assert "gone.obj" in asset.notes[0]
    assert tmp_path / "gone.obj" in asset.sources
    assert "gone" not in (exported(asset, tmp_path, "urdf")[0] / "object.urdf").read_text()
    with pytest.raises(PartError, match=r"gone\.obj"):
        read_urdf(write(tmp_path / "a.urdf", link("body", gone)))


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        (joint("j", "floating", "body", "b"), "'j' is floating"),
        (joint("j", "planar", "body", "b"), "'j' is planar"),
        (joint("j", "continuous", "body", "b", more='<mimic joint="k"/>'), "mimic of 'k'"),
        (joint("j", "revolute", "body", "b", limits=(0, "inf")), "'j' has a limit"),
        (joint("j", "fixed", "body", "c"), "link 'c'"),
        (link("b"), "more than one link named 'b'"),
    ],
)
def test_what_cannot_be_kept_is_refused_by_name(tmp_path, wrong, named):
    with pytest.raises(PartError, match=named):
        read_urdf(write(tmp_path / "a.urdf", BODY, link("b"), wrong))


def test_a_job_drops_a_link_and_makes_it_again(batch, tmp_path):
    hinge = joint("hinge", "revolute", "body", "leaf", "0.232 -0.201 0", "0 0 1", (0, 1.5))
    motor = '<transmission name="motor"><joint name="slide"/></transmission>'
    drawer = (
        link("drawer", boxes(tray(-0.002))),
        joint("slide", "prismatic", "body", "drawer", "0 0 0", "0 -1 0", (0, 0.3)),
    )
    write(tmp_path / "a.urdf", BODY, link("leaf", boxes(np.sort(DOOR * [-1, 1, 1], 1))), hinge, *drawer, motor)
    job = {"input": "a.urdf", "export": ["urdf"]}
    _, results = batch(
        job | {"name": "a", "drop": "leaf"},
        job | {"name": "b", "drop": "drawer", "kind": "all", "grip": "none"},
        job | {"name": "c", "drop": "lid"},
    )
    (door,) = results["a"]["parts"]
    assert (door["name"], door["kind"], door["made"], door["faults"]) == ("leaf", "door", "generated", [])
    assert door["joint"]["origin"][0] > 0.2
    assert elements(tmp_path / "out/a/object.urdf").keys() == elements(tmp_path / "a.urdf").keys()
    assert [part["kind"] for part in results["b"]["parts"]] == ["drawer"]
    assert any("<transmission> motor" in note for note in results["b"]["notes"])
    assert "leaf, drawer" in results["c"]["message"]


def test_size_density_friction_and_a_ros_package(batch, tmp_path):
    everything(tmp_path)
    write(tmp_path / "b.urdf", BODY)
    job = {"input": "b.urdf", "export": ["urdf", "mjcf"]}
    _, results = batch(
        job | {"name": "a", "input": "a.urdf", "real_size": {"height": 0.315}, "ros_package": "cupboard"},
        job | {"name": "b", "real_size": {"width": 0.25}, "density": 100, "friction": 0.4},
        job | {"name": "c", "real_size": {"width": 1, "height": 1}},
        job | {"name": "d", "kind": "drawer", "mark": SLOT, "ros_package": "../up"},
    )
    half = read_asset(tmp_path / "out/a/cupboard/urdf/object.urdf").asset
    assert half.mesh.vertices == pytest.approx(read_urdf(tmp_path / "a.urdf").mesh.vertices / 2, abs=1e-6)
    robot = etree.parse(tmp_path / "out/a/object.urdf")
    assert all(name.startswith("package://cupboard/meshes/") for name in robot.xpath("//@filename"))
    assert etree.parse(tmp_path / "out/a/cupboard/package.xml").findtext("name") == "cupboard"
    assert robot.xpath("link[@name='door']//mass/@value | joint[@name='pop']/limit/@upper") == ["0.15625", "0.15"]
    assert robot.xpath("//mimic/@multiplier | //mimic/@offset") == ["-0.05", "0.01"]
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "out/b/object.xml"))
    assert model.body("body").mass[0] == pytest.approx(100 * mesh_of_boxes(BOARDS).volume / 8, rel=0.01)
    assert set(model.geom_friction[model.geom_contype == 1, 0]) == {0.4}
    assert "one of `width`" in results["c"]["message"]
    assert "`ros_package`" in results["d"]["message"]


def test_the_gapartnet_layout_is_written_and_read(tmp_path):
    hinge = joint("hinge", "revolute", "base", "left door", HINGE, "0 0 -1", (0, 1.5))
    source = write(tmp_path / "a.urdf", link("base", boxes(BOARDS)), link("left door", boxes(DOOR)), hinge)
    out, _ = exported(read_urdf(source), tmp_path, "gapartnet")
    assert (out / "semantics_gapartnet.txt").read_text() == "base_2 heavy furniture_body\nleft_door hinge door\n"
    assert len(json.loads((out / "link_annotation_gapartnet.json").read_text())) == 2
    robot = yourdfpy.URDF.load(str(file := out / "mobility_annotation_gapartnet.urdf"))
    first = robot.robot.joints[0]
    assert (robot.base_link, first.type, first.parent, first.child) == ("base", "fixed", "base", "base_2")
    file.write_text(file.read_text().replace('"left_door"', '"link_0"'))
    (out / "semantics_gapartnet.txt").write_text("link_0 hinge door\n")
    assert read_urdf(file).by_name["link_0"].kind == "door"
