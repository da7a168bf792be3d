"""What a new part shares with the artist's own objects."""

import bpy
import numpy as np
import pytest
import trimesh
from helpers import extent, mesh_of, press_complete, turn, world_points
from mathutils import Matrix
from physpart.model_runtime.geometry.transforms import transform
from physpart.physpart_blender import cabinet as cabinets
from physpart.physpart_blender import edits, rig, session
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK, mark_at
from physpart.tools.staging import add_sideboard

DOOR = np.array([[0.4515, -0.019, 0.0815], [0.8985, -0.0015, 0.6285]])


@pytest.fixture
def cabinet(scene):
    """Its door has an origin, a turn and a scale of its own."""
    cabinet, matrix = add_sideboard(), turn(70, (0.2, 0.1, 0.3)) @ np.diag([0.5, 2, 3, 1])
    twin = bpy.data.objects["Left Door"]
    twin.data.transform(Matrix(np.linalg.inv(matrix).tolist()))
    twin.matrix_basis = Matrix(matrix.tolist())
    return cabinet


def test_a_copy_shares_its_twins_mesh_until_it_is_made_otherwise(cabinet):
    twin = bpy.data.objects["Left Door"]
    before, door = edits.points(twin.data), press_complete(cabinet, "DOOR", DOOR_MARK, grip="AUTO")
    handle = bpy.data.objects["Sideboard Handle"]
    assert (door.data, handle.data) == (twin.data, bpy.data.objects["Left Door Pull"].data)
    assert "Linked to a twin's mesh: Sideboard Door, Sideboard Handle" in session.current.message
    closed, joint = np.vstack([world_points(door), world_points(handle)]), rig.joint_of(door)
    assert extent(world_points(door)) == pytest.approx(DOOR, abs=0.001)
    rig.set_open(door, 1)
    opened = np.vstack([world_points(door), world_points(handle)])
    assert opened == pytest.approx(transform(joint.pose(joint.limit), closed), abs=1e-5)
    bpy.ops.physpart.check_motion()
    assert "is clear" in session.current.message
    bpy.ops.physpart.next_variation()
    assert (twin.data.users, rig.offset_of(door)) == (1, None)
    assert "Sideboard Door Offset" not in bpy.data.objects
    assert np.array_equal(edits.points(twin.data), before)


def test_a_handle_chosen_from_elsewhere_shares_its_mesh(scene, cabinet):
    chosen = bpy.data.objects["Right Drawer Pull"]
    chosen.parent, chosen.location.x = None, 5
    scene.physpart.source = chosen
    assert press_complete(cabinet, "HANDLE", mark_at(0.675, 0.724, out=0.019)).data == chosen.data


def test_a_copy_in_loose_pieces_is_one_solid_as_an_stl(cabinet, tmp_path):
    press_complete(cabinet, "DRAWER", DRAWER_MARK, grip="AUTO")
    bpy.context.view_layer.objects.active = handle = bpy.data.objects["Sideboard Handle"]
    bpy.ops.physpart.export_stl(filepath=str(tmp_path / "a.stl"))
    mesh = trimesh.load_mesh(tmp_path / "a.stl")
    assert (len(handle.data.vertices), mesh.is_volume, mesh.body_count) == (24, True, 1)


@pytest.mark.parametrize("match", [True, False])
def test_vertex_colours_and_object_coordinates_follow_the_neighbours(cabinet, match):
    twin = bpy.data.objects["Left Door"]
    twin.modifiers.new("Nothing", "DISPLACE").strength = 0  # so that its mesh is not shared
    colours = twin.data.color_attributes.new("Dirt", "FLOAT_COLOR", "POINT")
    colours.data.foreach_set("color", np.tile([0, 0, 0.5, 1], len(colours.data)))
    twin.data.transform(Matrix.Scale(-1, 4, (1, 0, 0)))
    twin.data.flip_normals()
    twin.scale.x *= -1
    bpy.data.materials["Paint"].node_tree.nodes.new("ShaderNodeTexWave")
    door = press_complete(cabinet, "DOOR", DOOR_MARK, match_siblings=match)
    for _ in range(2):
        assert edits.values(door.data.color_attributes["Dirt"]).mean(axis=0) == pytest.approx([0, 0, 0.5, 1], abs=1e-4)
        assert np.array(door.matrix_world) == pytest.approx(np.array(twin.matrix_world), abs=1e-4)
        assert door.data.texspace_size == twin.data.texspace_size
        assert extent(world_points(door)) == pytest.approx(DOOR, abs=0.004)
        assert door.data.materials[0].name == "Paint"
        assert not edits.has_work(door)
        assert mesh_of(cabinets.read(bpy.context, {door}).triangles).volume > 0
        bpy.ops.physpart.set_clearance(clearance=0.002)
