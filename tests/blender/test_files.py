"""The paper's applications, from the sidebar."""

import bpy
import numpy as np
import pytest
import trimesh
import yourdfpy
from helpers import extent, link_bounds, press_complete, turn, world_points
from mathutils import Matrix
from physpart.model_runtime.geometry.transforms import transform
from physpart.physpart_blender import rig, session
from physpart.physpart_blender.parts import select_only
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK
from physpart.tools.staging import add_sideboard, furniture_object


@pytest.fixture
def nested(scene, sideboard):
    """Three levels of parts under a scaled, turned parent with its origin far from its mesh."""
    matrix = turn(25, (3, -1, 0.4)) @ np.diag([2, 1, 0.5, 1.0])
    cabinet = furniture_object(transform(np.linalg.inv(matrix), sideboard), "Cabinet")
    cabinet.matrix_world = Matrix(matrix.tolist())
    door = press_complete(cabinet, "DOOR", DOOR_MARK, grip="AUTO")
    return cabinet, door, bpy.data.objects["Cabinet Handle"]


def test_every_urdf_link_has_its_size_place_and_current_name(nested, tmp_path):
    _, door, handle = nested
    door.name = 'Tür <"1">'
    twin = handle.copy()
    bpy.context.scene.collection.objects.link(twin)
    twin.location.y += 0.1
    closed = {obj.name: extent(world_points(obj)) for obj in (*nested, twin)}
    rig.set_open(door, 0.5)
    bpy.ops.physpart.export_simulation(filepath=str(tmp_path / "a.urdf"), format="URDF")
    robot = yourdfpy.URDF.load(str(tmp_path / "a.urdf"))
    assert sorted(link.name for link in robot.robot.links) == sorted(closed)
    for name, box in closed.items():
        assert link_bounds(robot, name) == pytest.approx(box, abs=1e-4)
    robot.update_cfg({f"{door.name}_joint": rig.limit_of(door) / 2})
    assert link_bounds(robot, handle.name) == pytest.approx(extent(world_points(handle)), abs=1e-4)


@pytest.mark.parametrize("suffix", ["urdf", "glb"])
def test_an_export_comes_back_in_and_opens_the_same_way(nested, tmp_path, suffix):
    handle = nested[2]
    bpy.ops.physpart.export_simulation(filepath=str(tmp_path / "a"), format=suffix.upper())
    bpy.ops.physpart.open_all()
    name, opened = handle.name, extent(world_points(handle))
    bpy.ops.wm.read_homefile(use_empty=True)
    if suffix == "urdf":
        bpy.ops.physpart.import_urdf(filepath=str(tmp_path / "a.urdf"))
        bpy.ops.physpart.open_all()
    else:
        bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
        bpy.context.scene.frame_set(36)
    assert extent(world_points(bpy.data.objects[name])) == pytest.approx(opened, abs=1e-4)


def test_complete_all_then_print_everything_and_try_the_gripper(scene, tmp_path):
    scene.physpart.cabinet = add_sideboard()
    bpy.ops.physpart.complete_all()
    assert session.current.message.startswith("Added 1 drawer, 1 door, 2 handles. Linked to a twin's mesh: ")
    before = {obj: world_points(obj) for obj in scene.objects if obj.type == "MESH"}
    scene.physpart.printing.ratio, scene.physpart.printing.all_parts = 5, True
    bpy.ops.physpart.export_print(filepath=str(tmp_path / "a.stl"), format="STL")
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".physpart", *[".stl"] * 6]
    assert all(trimesh.load_mesh(path).is_volume for path in tmp_path.glob("*.stl"))
    assert "gap 0.25, fits the bed" in session.current.message
    assert all(np.array_equal(world_points(obj), points) for obj, points in before.items())
    bpy.ops.physpart.try_gripper()
    assert session.current.message == "Opened 2 of 2."


def test_one_part_and_the_test_piece_go_to_the_chosen_files(scene, tmp_path):
    select_only(bpy.context, press_complete(add_sideboard(), "DRAWER", DRAWER_MARK))
    scene.physpart.printing.bed_mm = 1000, 1000, 250
    bpy.ops.physpart.export_print(filepath=str(tmp_path / "one.3mf"), format="3MF")
    bpy.ops.physpart.export_test_piece(filepath=str(tmp_path / "gauge"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["gauge.stl", "one.3mf"]
    assert "TOO LARGE" not in session.current.message


def test_a_part_from_measurements(scene):
    scene.unit_settings.scale_length = 0.01
    scene.physpart.opening = (30, 12, 35)
    bpy.ops.physpart.from_measurements()
    assert np.ptp(world_points(bpy.context.object), axis=0)[[0, 2]] == pytest.approx([29.7, 11.7], abs=0.01)
