"""The part in the scene: its rig, its looks and its export."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
import trimesh
from helpers import extent, press_complete, turn, world_points
from mathutils import Matrix
from physpart.model_runtime.geometry.transforms import transform
from physpart.physpart_blender import rig
from physpart.physpart_blender.units import moved_mark, scaling
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK, mark_at
from physpart.tools.staging import add_sideboard, furniture_object

PARENTS = {
    "plain": np.eye(4),
    "stretched": np.diag([2, 1, 0.5, 1.0]),
    "mirrored and turned": turn(30, (1, 2, 0.5)) @ np.diag([-1, 1.5, 1, 1.0]),
}


@pytest.mark.parametrize("parent", PARENTS)
@pytest.mark.parametrize(("kind", "mark"), [("DOOR", DOOR_MARK), ("DRAWER", DRAWER_MARK)])
def test_the_rig_moves_the_part_rigidly_under_any_parent(scene, sideboard, kind, mark, parent):
    cabinet = furniture_object(transform(np.linalg.inv(PARENTS[parent]), sideboard))
    cabinet.matrix_world = Matrix(PARENTS[parent].tolist())
    before = world_points(cabinet)
    part = press_complete(cabinet, kind, mark)
    closed, joint = world_points(part), rig.joint_of(part)
    assert np.array(part.matrix_world.translation) == pytest.approx(joint.origin, abs=1e-5)
    for amount, expected in ((0.41, 0.41), (3, 1), (-1, 0)):
        rig.set_open(part, amount)
        assert world_points(part) == pytest.approx(transform(joint.pose(expected * joint.limit), closed), abs=1e-5)
    rig.set_open(part, 0.7)
    assert world_points(part)[:, 1].min() < -0.25
    assert part.parent.parent == cabinet
    assert np.array_equal(world_points(cabinet), before)


def test_a_half_open_door_reopens_half_open_without_the_add_on_or_scripts(scene, tmp_path):
    cabinet = add_sideboard()
    cabinet.name = 'Side"board]; x'
    door = press_complete(cabinet, "DOOR", DOOR_MARK)
    rig.set_open(door, 0.5)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    script = f"""
import bpy
bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "a.blend")!r}, use_scripts=False)
door = bpy.data.objects[{door.name!r}]
for amount in (door["open"], 1.0):
    door["open"] = amount
    door.update_tag()
    bpy.context.view_layer.update()
    print("angle", door.matrix_local.to_euler().z)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    angles = [float(line.split()[1]) for line in output.splitlines() if line.startswith("angle")]
    assert angles == pytest.approx([rig.limit_of(door) / 2, rig.limit_of(door)], abs=1e-4)


@pytest.mark.parametrize(
    ("system", "unit"), [("METRIC", 1), ("METRIC", 0.01), ("METRIC", 0.001), ("IMPERIAL", 0.3048), ("NONE", 1)]
)
def test_the_stl_is_in_millimetres_at_any_unit_scale(scene, sideboard, tmp_path, system, unit):
    scene.unit_settings.system, scene.unit_settings.scale_length = system, unit
    drawer = press_complete(furniture_object(sideboard / unit), "DRAWER", moved_mark(DRAWER_MARK, scaling(1 / unit)))
    assert scene.physpart.clearance == pytest.approx(0.0015 / unit)
    rig.set_open(drawer, 0.5)
    bpy.ops.physpart.export_stl(filepath=str(tmp_path / "a.stl"))
    mesh = trimesh.load_mesh(tmp_path / "a.stl")
    assert mesh.is_volume
    assert mesh.extents == pytest.approx([447, 439, 185.5], abs=1.5)


def test_an_open_mirrored_door_is_exported_closed_and_right_side_out(scene, tmp_path):
    cabinet = add_sideboard()
    rig.set_open(press_complete(cabinet, "DOOR", DOOR_MARK), 0.5)
    cabinet.scale.x = -1
    bpy.ops.physpart.export_stl(filepath=str(tmp_path / "a.stl"))
    mesh = trimesh.load_mesh(tmp_path / "a.stl")
    assert mesh.is_volume
    assert mesh.extents == pytest.approx([447, 18, 547], abs=1)


def _uv_density(obj):
    obj.data.calc_loop_triangles()
    uv = np.array(
        [[obj.data.uv_layers.active.uv[loop].vector for loop in one.loops] for one in obj.data.loop_triangles]
    )
    return np.sqrt(
        np.abs(np.linalg.det(uv[:, 1:] - uv[:, :1])).sum() / 2 / sum(face.area for face in obj.data.polygons)
    )


@pytest.mark.parametrize("match", [True, False])
def test_the_part_looks_like_its_neighbours_and_lives_with_them(scene, match):
    cabinet, kitchen = add_sideboard(), bpy.data.collections.new("Kitchen")
    scene.collection.children.link(kitchen)
    kitchen.objects.link(cabinet)
    scene.collection.objects.unlink(cabinet)
    for name in ("Left Door", "Right Drawer"):
        mesh = bpy.data.objects[name].data
        layer = mesh.uv_layers.new()
        for face in mesh.polygons:
            for loop in face.loop_indices:
                layer.uv[loop].vector = 3 * np.delete(
                    mesh.vertices[mesh.loops[loop].vertex_index].co, np.abs(face.normal).argmax()
                )
    door = press_complete(cabinet, "DOOR", DOOR_MARK, match_siblings=match, grip="AUTO")
    handle = bpy.data.objects["Sideboard Handle"]
    assert (door.name, door.users_collection) == ("Sideboard Door", (kitchen,))
    assert [obj.data.materials[-1].name for obj in (door, handle)] == ["Paint", "Brass"]
    assert _uv_density(door) == pytest.approx(3, rel=0.01)
    if match:
        assert door.data == bpy.data.objects["Left Door"].data
    else:
        assert min(len(face.vertices) for face in door.data.polygons) >= 4
        assert all(edge.use_edge_sharp for edge in door.data.edges) or len(door.data.polygons) > 6
    assert handle.parent.parent == door


def test_a_glazed_door_gets_glass_and_a_knob_shades_smooth(scene):
    cabinet = add_sideboard()
    door = press_complete(cabinet, "DOOR", DOOR_MARK)
    bpy.ops.physpart.set_style(style="GLAZED")
    panes = [face for face in door.data.polygons if door.data.materials[face.material_index].name == "PhysPart Glass"]
    assert len(panes) == 2
    rig.set_open(door, 0.5)
    knob = press_complete(cabinet, "KNOB", mark_at(0.48, 0.5, out=0.019))
    assert all(face.use_smooth for face in knob.data.polygons)
    assert np.mean([edge.use_edge_sharp for edge in knob.data.edges]) < 0.2
    assert knob.parent.parent == door
    rig.set_open(door, 0)
    assert extent(world_points(knob)).mean(axis=0)[[0, 2]] == pytest.approx([0.48, 0.5], abs=0.02)


def test_open_all_and_keys(scene):
    cabinet = add_sideboard()
    parts = [press_complete(cabinet, *job) for job in (("DOOR", DOOR_MARK), ("DRAWER", DRAWER_MARK))]
    bpy.ops.physpart.open_all()
    assert all(world_points(part)[:, 1].min() < -0.35 for part in parts)
    bpy.ops.physpart.key_motion(frames=20)
    fronts = []
    for frame in (1, 11, 21):
        scene.frame_set(frame)
        fronts.append(world_points(parts[1])[:, 1].min())
    assert fronts == pytest.approx([-0.019, -0.019 - rig.limit_of(parts[1]), -0.019], abs=0.001)
