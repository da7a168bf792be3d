"""The rig under Apply Transform, uneven scaling and export, and the rigs that 0.2.0 saved."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
from helpers import press_complete, turn, world_points
from mathutils import Matrix
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.model.joint import Joint
from physpart.physpart_blender import handles, recipe, rig, session
from physpart.physpart_blender.parts import select_only
from physpart.physpart_blender.units import moved_mark
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK
from physpart.tools.staging import add_sideboard
from scipy.spatial import KDTree

PLACE = turn(30, (1, 2, 0.5))
APPLIES = {"scale": (0, 0, 1), "rotation": (0, 1, 0), "location": (1, 0, 0), "all": (1, 1, 1)}


@pytest.fixture(scope="module")
def saved(addon, tmp_path_factory):
    """A turned sideboard with a new door and drawer, each with its handle, and a modelled door rigged."""
    bpy.ops.wm.read_homefile(use_empty=True)
    cabinet = add_sideboard()
    cabinet.matrix_world = Matrix(PLACE.tolist())
    press_complete(cabinet, "DOOR", moved_mark(DOOR_MARK, PLACE), grip="AUTO", hinge="RIGHT")
    press_complete(cabinet, "DRAWER", moved_mark(DRAWER_MARK, PLACE))
    bpy.data.objects["Left Door Pull"].parent = bpy.data.objects["Left Door"]
    select_only(bpy.context, bpy.data.objects["Left Door"])
    bpy.ops.physpart.rig_existing()
    path = str(tmp_path_factory.mktemp("rig") / "a.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return path


@pytest.fixture
def cabinet(saved):
    bpy.ops.wm.open_mainfile(filepath=saved)
    return bpy.data.objects["Sideboard"]


def drawn(amount=None):
    if amount is not None:
        bpy.ops.physpart.open_all(amount=amount)
    return np.concatenate([world_points(obj) for obj in bpy.data.objects if obj.type == "MESH"])


def apply(what):
    """Blender applies nothing while a mesh has two users, as a copy's has."""
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.make_single_user(obdata=True)
    bpy.ops.object.transform_apply(**dict(zip(("location", "rotation", "scale"), APPLIES[what], strict=True)))


def assert_moves_as_its_joint_says(part, mesh):
    rig.set_open(part, 0)
    closed, joint = world_points(mesh), rig.joint_of(part)
    rig.set_open(part, 0.6)
    assert world_points(mesh) == pytest.approx(transform(joint.pose(0.6 * joint.limit), closed), abs=1e-5)
    assert transform(rig.closing(mesh), world_points(mesh)) == pytest.approx(closed, abs=1e-5)


@pytest.mark.parametrize("amount", [0, 0.5])
@pytest.mark.parametrize("scale", [(1.2, 1.2, 1.2), (-1.5, 0.8, 1.1)])
@pytest.mark.parametrize("applies", [["scale", "rotation", "location"], ["rotation", "all"], ["location"], ["all"]])
def test_nothing_jumps_when_transforms_are_applied(cabinet, applies, scale, amount):
    cabinet.scale = scale
    poses = {pose: drawn(pose) for pose in (1, 0.5, 0)}
    for what in applies:
        drawn(amount)
        apply(what)
        for pose, points in poses.items():
            assert drawn(pose) == pytest.approx(points, abs=2e-5)


@pytest.mark.parametrize("applied", [False, True])
@pytest.mark.parametrize("scale", [(1.5, 0.8, 1.1), (-1.3, 1, 1)])
def test_parts_stretch_with_the_cabinet_and_open_rigidly(cabinet, scale, applied):
    if applied:
        apply("all")
    closed, before = drawn(0), np.array(cabinet.matrix_world)
    cabinet.scale = scale
    assert drawn() == pytest.approx(transform(np.array(cabinet.matrix_world) @ np.linalg.inv(before), closed), abs=1e-5)
    for part in filter(rig.moves, bpy.data.objects):
        for mesh in (obj for obj in (part, *part.children_recursive) if obj.type == "MESH"):
            assert_moves_as_its_joint_says(part, mesh)


def test_the_check_the_gizmos_and_a_remake_see_a_stretched_and_mirrored_door(cabinet):
    cabinet.scale = (-1.3, 1, 1.2)
    apply("all")
    door = bpy.data.objects["Sideboard Door"]
    select_only(bpy.context, door)
    bpy.ops.physpart.check_motion()
    assert "is clear" in session.current.message
    rig.set_open(door, 0.5)
    points = world_points(door)
    assert np.linalg.norm((points - handles.grab_point(door))[:, :2], axis=1).min() < 0.02
    made, origin = recipe.load(door, 1), rig.joint_of(door).origin
    assert np.linalg.norm(made.box[:3, :2], axis=0) == pytest.approx([1.3 * 0.447, 1.2 * 0.547], abs=0.002)
    assert made.report["hinge"] == "left"
    bpy.ops.physpart.set_clearance(clearance=0.002)
    assert rig.joint_of(door).origin == pytest.approx(origin, abs=0.01)
    assert KDTree(world_points(door)).query(points)[0].max() < 0.02


def test_a_duplicate_of_everything_has_a_rig_of_its_own(cabinet):
    before, originals = drawn(0.5), set(bpy.data.objects)
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.duplicate()
    bpy.data.batch_remove(originals)
    bpy.data.objects["Sideboard.001"].location.z += 1
    assert KDTree(drawn()).query(np.add(before, (0, 0, 1)))[0].max() < 1e-5
    assert_moves_as_its_joint_says(*[bpy.data.objects["Sideboard Door.001"]] * 2)


def test_a_dial_turns_past_half_a_circle(cabinet):
    dial = bpy.data.objects["Right Drawer Pull"]
    rig.rig(dial, cabinet, Joint("hinge", np.zeros(3), np.array([0.0, 1, 0]), 6.0), "knob")
    assert_moves_as_its_joint_says(dial, dial)


def test_keys_on_a_stretched_door_come_back_from_gltf(cabinet, tmp_path):
    cabinet.scale = (1.5, 0.8, 1.1)
    select_only(bpy.context, bpy.data.objects["Sideboard Door"])
    bpy.ops.physpart.key_motion(frames=8)
    expected = {}
    for frame in (3, 5, 1):
        bpy.context.scene.frame_set(frame)
        expected[frame] = drawn()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    for frame, points in expected.items():
        bpy.context.scene.frame_set(frame)
        assert KDTree(drawn()).query(points)[0].max() < 1e-4


def test_applying_needs_no_add_on_and_no_scripts(cabinet, saved, tmp_path):
    cabinet.scale = (1.5, 0.8, 1.1)
    script = f"""
import bpy, numpy
bpy.ops.wm.open_mainfile(filepath={saved!r}, use_scripts=False)
bpy.data.objects["Sideboard"].scale = (1.5, 0.8, 1.1)
for amount in (0.3, 1.0):
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.make_single_user(obdata=True)
    bpy.ops.object.transform_apply()
    for obj in bpy.data.objects:
        if "open" in obj:
            obj["open"] = amount
            obj.update_tag()
bpy.context.view_layer.update()
points = [o.matrix_world @ v.co for o in bpy.data.objects if o.type == "MESH" for v in o.data.vertices]
numpy.save({str(tmp_path / "points.npy")!r}, points)
"""
    subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert np.load(tmp_path / "points.npy") == pytest.approx(drawn(1), abs=2e-5)


def rig_as_0_2_0(part, parent, kind, origin, limit):
    empty = bpy.data.objects.new(f"{part.name} Joint", None)
    bpy.context.scene.collection.objects.link(empty)
    empty["physpart_joint"], empty["physpart_kind"] = kind, "door"
    empty.parent, empty.location, part.parent, part["open"] = parent, origin, empty, 0.5
    part.data.transform(Matrix.Translation(origin).inverted())
    constraint = part.constraints.new("LIMIT_LOCATION" if kind == "slide" else "LIMIT_ROTATION")
    constraint.name, constraint.owner_space, constraint.max_z = "PhysPart Limit", "LOCAL", limit
    for switch in ("use_min_z", "use_max_z") if kind == "slide" else ("use_limit_z",):
        setattr(constraint, switch, True)
    curve = part.driver_add("location" if kind == "slide" else "rotation_euler", 2)
    curve.keyframe_points.clear()
    variable = curve.driver.variables.new()
    variable.name, variable.targets[0].id, variable.targets[0].data_path = "amount", part, '["open"]'
    curve.driver.expression = f"clamp(amount) * {limit}"


@pytest.mark.parametrize("way", ["open", "append"])
def test_a_rig_saved_by_0_2_0_stands_where_it_stood_and_then_survives_applying(scene, tmp_path, way):
    cabinet, path = add_sideboard(), str(tmp_path / "old.blend")
    rig_as_0_2_0(bpy.data.objects["Left Door"], cabinet, "hinge", (0.01, 0, 0.3), 1.9)
    rig_as_0_2_0(bpy.data.objects["Right Drawer"], cabinet, "slide", (0.6, 0, 0.7), 0.3)
    cabinet.location.x, cabinet.rotation_euler.z, cabinet.scale = 1, 0.5, (2, 2, 2)
    poses, names = {pose: drawn(pose) for pose in (0, 1, 0.5)}, set(bpy.data.objects.keys())
    bpy.ops.wm.save_as_mainfile(filepath=path)
    if way == "open":
        bpy.ops.wm.open_mainfile(filepath=path)
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.wm.append(directory=f"{path}/Object/", files=[{"name": name} for name in names])
    assert drawn() == pytest.approx(poses[0.5], abs=1e-5)
    assert set(bpy.context.scene.objects.keys()) == names | {"Left Door Frame"}
    apply("all")
    for pose, points in poses.items():
        assert drawn(pose) == pytest.approx(points, abs=2e-5)
    bpy.data.objects["Sideboard"].scale.x = 1.5
    assert_moves_as_its_joint_says(*[bpy.data.objects["Left Door"]] * 2)


def test_a_chain_deeper_than_pythons_stack_is_closed(scene):
    link = None
    for number in range(sys.getrecursionlimit()):
        link, parent = bpy.data.objects.new(str(number), None), link
        link.parent = parent
    scene.collection.objects.link(link)
    assert rig.closing(link) == pytest.approx(np.eye(4))
    assert rig.closed_matrix(link) == pytest.approx(np.eye(4))
