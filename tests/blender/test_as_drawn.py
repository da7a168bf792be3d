"""What Blender draws as the cabinet is what is completed and exported, with its joints."""

import json
import subprocess
import sys

import bpy
import numpy as np
import pytest
import trimesh
import yourdfpy
from helpers import ROOT, extent, link_bounds, press_complete, world_points
from physpart.physpart_blender import rig
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK, boards
from physpart.tools.staging import add_sideboard, furniture_object
from physpart.training.furniture.draft import box


@pytest.fixture
def cabinet(scene):
    return add_sideboard()


@pytest.fixture
def door(cabinet):
    return press_complete(cabinet, "DOOR", DOOR_MARK, grip="AUTO")


def exported(folder):
    bpy.ops.physpart.export_simulation(filepath=str(folder / "a.urdf"), format="URDF")
    return yourdfpy.URDF.load(str(folder / "a.urdf"))


def volume(robot, name):
    nodes = [robot.scene.graph[node] for node in robot.scene.graph.transforms.children[name]]
    meshes = [robot.scene.geometry[mesh].copy().apply_transform(matrix) for matrix, mesh in nodes if mesh]
    return trimesh.util.concatenate(meshes).volume


def hide(objects, how):
    if how == "excluded":
        collection = bpy.data.collections.new("Fronts")
        bpy.context.scene.collection.children.link(collection)
        for obj in objects:
            collection.objects.link(obj)
            bpy.context.scene.collection.objects.unlink(obj)
        bpy.context.view_layer.layer_collection.children["Fronts"].exclude = True
    for obj in objects if how != "excluded" else ():
        obj.hide_set(True) if how == "hidden" else setattr(obj, "hide_viewport", True)


@pytest.mark.parametrize("how", ["hidden", "disabled", "excluded"])
def test_a_hidden_door_is_exported_and_keeps_its_opening(cabinet, door, tmp_path, how):
    closed, hidden = extent(world_points(door)), [door.parent, *door.parent.children_recursive]
    rig.set_open(door, 0.5)
    bpy.context.view_layer.update()
    hide(hidden, how)
    bpy.context.view_layer.objects.active = cabinet
    assert link_bounds(exported(tmp_path), door.name) == pytest.approx(closed, abs=1e-4)
    bpy.ops.physpart.complete_all()
    kinds = [obj.parent[rig.KIND] for obj in bpy.data.objects if rig.is_part(obj)]
    assert sorted(kinds) == ["door", "drawer", "handle", "handle"]
    assert not any(obj.visible_get() for obj in hidden)


def test_a_mirrored_cabinet_faces_outward_and_its_door_opens_as_drawn(cabinet, door, tmp_path):
    cabinet.scale.x = -1
    rig.set_open(door, 1)
    robot = exported(tmp_path)
    assert all(volume(robot, link.name) > 0 for link in robot.robot.links)
    robot.update_cfg({f"{door.name}_joint": rig.limit_of(door)})
    assert link_bounds(robot, door.name) == pytest.approx(extent(world_points(door)), abs=1e-4)


def test_a_curve_an_array_and_what_hangs_on_a_door_go_with_their_links(cabinet, door, tmp_path):
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.1, location=(0.45, 0.2, 0.9), rotation=(np.pi / 2, 0, 0))
    bpy.context.object.data.bevel_depth, bpy.context.object.parent = 0.01, cabinet
    label = furniture_object(boards(box(0.7, 0.8, 0.2, 0.25, 0.02, 0.04)))
    array = label.modifiers.new("Array", "ARRAY")
    array.count, array.relative_offset_displace = 4, (0, -1, 0)
    rig.attach(label, door, np.eye(4))
    rig.set_open(door, 0.5)
    bpy.context.view_layer.objects.active = cabinet
    robot = exported(tmp_path)
    assert link_bounds(robot, cabinet.name)[1, 2] == pytest.approx(1.01, abs=1e-3)
    assert link_bounds(robot, door.name)[0, 1] == pytest.approx(-0.1, abs=1e-4)


def test_each_instance_of_a_rigged_cabinet_has_its_own_joint(scene, cabinet, door, tmp_path):
    closed, unit = extent(world_points(door)), bpy.data.collections.new("Unit")
    for obj in list(scene.objects):
        unit.objects.link(obj)
        scene.collection.objects.unlink(obj)
    for x, side in ((0, 1), (1.83, -1)):
        bpy.ops.object.collection_instance_add(collection="Unit", location=(x, 0, 0))
        bpy.context.object.scale.x = side
    scene.physpart.cabinet = bpy.context.object
    robot = exported(tmp_path)
    hinges = [joint for joint in robot.robot.joints if joint.type == "revolute"]
    lefts = sorted(link_bounds(robot, joint.child)[0, 0] for joint in hinges)
    assert lefts == pytest.approx([closed[0, 0], 1.83 - closed[1, 0]], abs=1e-4)
    robot.update_cfg({joint.name: np.pi / 2 for joint in hinges})
    assert all(link_bounds(robot, joint.child)[0, 1] < -0.4 for joint in hinges)


def test_a_batch_keeps_the_joints_that_its_input_had(door, tmp_path):
    exported(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    job = {"kind": "drawer", "mark": vars(DRAWER_MARK)}
    jobs = [job | {"name": to, "input": f"a.{of}", "export": [to]} for of, to in (("blend", "urdf"), ("urdf", "blend"))]
    (tmp_path / "jobs.json").write_text(json.dumps({"jobs": jobs}))
    subprocess.run([sys.executable, ROOT / "batch.py", "--", "jobs.json", "--out", "out"], cwd=tmp_path, check=True)
    robot = yourdfpy.URDF.load(str(tmp_path / "out/urdf/object.urdf"))
    assert sorted(joint.type for joint in robot.robot.joints) == ["fixed", "prismatic", "revolute"]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out/blend/scene.blend"))
    parts = [obj for obj in bpy.data.objects if rig.is_part(obj)]
    assert sorted(obj.parent[rig.JOINT] for obj in parts) == ["fixed", "hinge", "slide"]
    for part in filter(rig.moves, parts):
        rig.set_open(part, 1)
        assert world_points(part)[:, 1].min() < -0.35
