"""Simulator files, as outside readers see them."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest
import yourdfpy
from helpers import GLTF_VALIDATOR, asset_of, extent, gltf_report, link_bounds, mesh_of
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats.export import export
from physpart.model_runtime.formats.mesh_files import TO_Z_UP, read_mesh
from physpart.model_runtime.formats.urdf_import import read_urdf
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.service.cli import main
from physpart.model_runtime.simulation.gripper import try_opening
from physpart.tools import samples
from physpart.tools.samples import DRAWER_MARK, mark_at


@pytest.fixture(scope="module")
def files(tmp_path_factory, sideboard, furnished):
    folder = tmp_path_factory.mktemp("exported")
    export(asset_of(sideboard, furnished), ["urdf", "mjcf", "glb"], folder)
    return folder


def test_yourdfpy_moves_each_link_as_its_joint_says(files, furnished):
    robot = yourdfpy.URDF.load(str(files / "object.urdf"))
    assert robot.validate()
    fronts = {part.name: part for part in furnished if part.parent == "body"}
    robot.update_cfg({f"{name}_joint": part.joint.limit for name, part in fronts.items()})
    for part in furnished:
        joint = (fronts.get(part.name) or fronts[part.parent]).joint
        assert link_bounds(robot, part.name) == pytest.approx(
            extent(transform(joint.pose(joint.limit), part.vertices)), abs=1e-5
        )
    for name, part in fronts.items():
        mesh, inertial = mesh_of(part.as_solid.triangles), robot.link_map[name].inertial
        assert inertial.mass == pytest.approx(600 * mesh.volume, rel=0.01)
        assert inertial.inertia == pytest.approx(600 * mesh.moment_inertia, abs=1e-7)
        assert robot.joint_map[f"{name}_joint"].limit.upper == pytest.approx(part.joint.limit)


@pytest.mark.parametrize("name", ["object.xml", "object.urdf"])
def test_in_mujoco_nothing_touches_over_the_whole_motion(files, name):
    model = mujoco.MjModel.from_xml_path(str(files / name))
    data = mujoco.MjData(model)
    assert model.njnt == 2
    for joint in range(2):
        for share in np.linspace(0, 1, 9):
            data.qpos[:] = share * model.jnt_range[:, 1] * (np.arange(2) == joint)
            mujoco.mj_forward(model, data)
            assert data.ncon == 0
    data.joint("drawer_joint").qpos = -0.01
    mujoco.mj_forward(model, data)
    assert data.ncon > 0


def test_a_cube_dropped_into_the_drawer_stays_in_it(files, furnished):
    spec = mujoco.MjSpec.from_file(str(files / "object.xml"))
    cube = spec.worldbody.add_body(name="cube", pos=[0.22, -0.15, 0.9])
    cube.add_freejoint()
    cube.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[0.02] * 3)
    model = spec.compile()
    data = mujoco.MjData(model)
    data.joint("drawer_joint").qpos = 0.3
    mujoco.mj_step(model, data, 700)
    assert data.body("cube").xpos[2] == pytest.approx(0.642 + 0.008 + 0.02, abs=0.006)
    data.qfrc_applied[model.joint("drawer_joint").dofadr] = -4
    mujoco.mj_step(model, data, 1500)
    assert data.body("cube").xpos[1] > 0.05


@pytest.mark.skipif(not GLTF_VALIDATOR.exists(), reason="needs the Khronos validator; .ci/run installs it")
def test_the_khronos_validator_finds_nothing_wrong(files):
    report = gltf_report(files / "object.glb")
    assert (report["issues"]["numErrors"], report["issues"]["numWarnings"]) == (0, 0), report["issues"]["messages"]
    assert report["info"]["animationCount"] == 3


def test_the_gltf_stands_where_the_object_does(files, sideboard, furnished):
    whole = np.concatenate([sideboard, *(part.triangles for part in furnished)])
    assert extent(read_mesh(files / "object.glb")[0] @ TO_Z_UP["Y"].T) == pytest.approx(extent(whole), abs=1e-5)


def test_names_stay_text(tmp_path, sideboard, furnished):
    name = '../a "b" <c> & é'
    export(asset_of(sideboard, [replace(furnished[0], name=name)]), ["urdf", "mjcf", "stl"], tmp_path)
    assert mujoco.MjModel.from_xml_path(str(tmp_path / "object.xml")).body(name)
    assert read_urdf(tmp_path / "object.urdf").parts[1].name == name
    assert {path.name for path in tmp_path.iterdir()} == {"object.urdf", "object.xml", "object-meshes", "a_b_c.stl"}


PARTNET = """<?xml version="1.0" ?>
<robot name="partnet_1"><link name="base"/>
<link name="link_0">
  <visual name="door-1"><origin xyz="-0.0015 0 -0.019"/>
    <geometry><mesh filename="textured_objs/Left Door.obj"/></geometry></visual>
  <visual name="handle-2"><origin xyz="-0.0015 0 -0.019"/>
    <geometry><mesh filename="textured_objs/Left Door Pull.obj"/></geometry></visual>
</link>
<joint name="joint_0" type="revolute"><origin xyz="0.0015 0 0.019"/><axis xyz="0 1 0"/>
  <child link="link_0"/><parent link="link_1"/><limit lower="-1.5" upper="0"/></joint>
<link name="link_1">
  <visual><geometry><mesh filename="textured_objs/Sideboard.obj"/></geometry></visual>
  <visual><geometry><mesh filename="package://cabinet/textured_objs/Right Drawer.obj"/></geometry></visual>
</link>
<joint name="joint_1" type="fixed"><origin rpy="1.570796326794897 0 0" xyz="0 0 0"/>
  <child link="link_1"/><parent link="base"/></joint>
</robot>"""


def test_a_partnet_mobility_object_is_repaired_and_written_back(batch, tmp_path):
    (tmp_path / "1/textured_objs").mkdir(parents=True)
    for name, triangles in samples.sideboard().items():
        mesh_of(triangles @ TO_Z_UP["Y"]).export(tmp_path / f"1/textured_objs/{name}.obj")
    (tmp_path / "1/mobility.urdf").write_text(PARTNET)
    (tmp_path / "1/semantics.txt").write_text("link_0 hinge rotation_door\nlink_1 heavy furniture_body\n")
    (tmp_path / "1/cut.urdf").write_text(PARTNET[:300])
    job = {"input": "1/mobility.urdf", "export": ["urdf"]}
    _, results = batch(
        job | {"name": "a", "kind": "drawer", "mark": vars(DRAWER_MARK)},
        job | {"name": "b", "kind": "knob", "mark": vars(mark_at(0.2, 0.6, out=0.019))},
        job | {"name": "c", "input": "1/cut.urdf"},
    )
    assert results["b"]["parts"][0]["parent"] == "link_0"
    assert "cut short" in results["c"]["message"]
    before, after = (yourdfpy.URDF.load(str(tmp_path / path)) for path in ("1/mobility.urdf", "out/a/object.urdf"))
    assert set(after.link_map) == {*before.link_map, "drawer"}
    assert set(after.joint_map) == {*before.joint_map, "drawer_joint"}
    before.update_cfg({"joint_0": -1.2})
    after.update_cfg({"joint_0": -1.2})
    assert link_bounds(after, "link_0") == pytest.approx(link_bounds(before, "link_0"), abs=1e-5)
    assert read_urdf(tmp_path / "1/mobility.urdf").parts[1].kind == "door"


def test_the_gripper_opens_by_contact_alone(sideboard, furnished):
    assert [trial["opened"] for trial in try_opening(asset_of(sideboard, furnished))] == [True, True]
    assert max(trial["share"] for trial in try_opening(asset_of(sideboard, furnished), squeeze=-10)) < 0.3
    with pytest.raises(PartError, match="handle or knob"):
        try_opening(asset_of(sideboard, [part for part in furnished if part.parent == "body"]))


def test_the_gripper_is_stopped_by_the_furniture(sideboard, furnished):
    barred = np.concatenate([sideboard, samples.boards(samples.box(0, 0.1, 0.66, 0.75, 0.1, 0.15))])
    assert {trial["kind"]: trial["opened"] for trial in try_opening(asset_of(barred, furnished))} == {
        "drawer": False,
        "door": True,
    }


def test_the_gripper_turns_a_dial(make, sideboard):
    dial = make(sideboard, "knob", mark_at(0.53, 0.72, out=0.019), knob="dial")
    assert try_opening(asset_of(sideboard, [dial]))[0]["opened"]


def test_the_grasp_command_reports_its_rate(tmp_path, capsys):
    main(["grasp", "--count", "6", "--out", str(tmp_path)])
    assert capsys.readouterr().err.splitlines()[-1].split()[-2] in ("5/6", "6/6")
