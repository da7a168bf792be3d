"""Changing a part afterwards, and checking or rigging the artist's own."""

import bpy
import numpy as np
import pytest
from helpers import distance, extent, press_complete, world_points
from physpart.physpart_blender import cabinet as cabinets
from physpart.physpart_blender import recipe, rig, session
from physpart.physpart_blender.parts import select_only
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK, boards, carcass, mark_at, united
from physpart.tools.staging import add_sideboard, furniture_object
from physpart.training.furniture.draft import box


def triangles(*objects):
    return cabinets.read(bpy.context, set(objects)).triangles


def test_a_new_hinge_side_takes_the_handle_across_even_after_the_cabinet_has_moved(scene):
    cabinet = add_sideboard()
    door = press_complete(cabinet, "DOOR", DOOR_MARK, grip="AUTO")
    cabinet.location.x, cabinet.rotation_euler.z = 2, 1
    count = len(bpy.data.objects), len(bpy.data.meshes)
    bpy.ops.physpart.set_hinge(hinge="LEFT")
    cabinet.location.x, cabinet.rotation_euler.z = 0, 0
    (handle,) = filter(rig.is_part, door.children[0].children)
    assert world_points(handle)[:, 0].min() > 0.8
    assert rig.joint_of(door).origin[0] == pytest.approx(0.452, abs=0.002)
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == count


def test_a_handle_that_would_meet_a_wall_shortens_its_doors_swing(scene):
    cabinet = add_sideboard()
    furniture_object(boards(box(0.95, 0.97, 0, 0.9, -0.4, 0.6)), "Wall").parent = cabinet
    door = press_complete(cabinet, "DOOR", DOOR_MARK)
    bare = rig.limit_of(door)
    handle = press_complete(cabinet, "HANDLE", mark_at(0.482, 0.5, out=0.019))
    bpy.ops.physpart.open_all()
    assert np.pi / 2 < rig.limit_of(door) < bare - 0.03
    assert 0.945 < world_points(handle)[:, 0].max() < 0.95


def test_next_variation_steps_through_different_doors(scene):
    door = press_complete(add_sideboard(), "DOOR", DOOR_MARK)
    seen = {recipe.load(door, 1).report["style"]}
    for _ in range(4):
        bpy.ops.physpart.next_variation()
        seen.add(recipe.load(door, 1).report["style"])
    assert len(seen) == 5


def test_a_dragged_face_a_clearance_and_a_mount_are_followed(scene):
    cabinet = furniture_object(boards(*carcass(0.5, 0.3, 0.4)))
    drawer = press_complete(cabinet, "DRAWER", mark_at(0.25, 0.15), mount="OVERLAY")
    bpy.ops.physpart.set_mount(mount="INSET")
    before = extent(world_points(drawer))
    assert before[0, 1] == pytest.approx(0, abs=0.001)
    bpy.ops.physpart.drag_face(face=2, distance=-0.1)
    assert extent(world_points(drawer))[:, 2] == pytest.approx(before[:, 2] + [0.1, 0], abs=0.0005)
    bpy.ops.physpart.set_clearance(clearance=0.004)
    assert distance(triangles(cabinet), triangles(drawer)) == pytest.approx(0.004, rel=0.03)
    assert world_points(drawer)[:, 2].min() == pytest.approx(before[0, 2] + 0.1, abs=0.0005)


def test_a_change_that_cannot_be_made_leaves_the_part_alone(scene):
    drawer = press_complete(add_sideboard(), "DRAWER", DRAWER_MARK)
    before = world_points(drawer)
    with pytest.raises(RuntimeError, match="too small"):
        bpy.ops.physpart.drag_face(face=3, distance=-0.18)
    assert np.array_equal(world_points(drawer), before)


def test_check_motion_shows_where_an_edited_door_would_hit(scene):
    cabinet = add_sideboard()
    door = press_complete(cabinet, "DOOR", DOOR_MARK)
    bpy.ops.physpart.check_motion()
    assert "is clear" in session.current.message
    pivot = rig.joint_of(door).origin
    x, out = pivot[0] - 0.2, 0.2 - pivot[1]
    furniture_object(boards(box(x - 0.01, x, 0.1, 0.11, out - 0.01, out)), "Peg").parent = cabinet
    bpy.ops.physpart.check_motion()
    label, point = session.current.hit
    assert label == f"Hits at {np.degrees(np.arctan2(0.19, 0.21)):.1f}°"
    assert point[:2] == pytest.approx([x - 0.01, 0.01 - out], abs=1e-4)
    assert door["open"] * rig.limit_of(door) == pytest.approx(np.arctan2(0.19, 0.21), abs=1e-3)
    door.data.transform(np.diag([1, 1, 1.2, 1.0]).tolist())
    bpy.ops.physpart.check_motion()
    assert session.current.hit[0] == "Collides when closed"


@pytest.mark.parametrize(("name", "joint", "x"), [("Left Door", "hinge", 0.0015), ("Right Drawer", "slide", 0.675)])
def test_a_modelled_part_is_rigged_where_it_stands(scene, name, joint, x):
    scene.physpart.cabinet = cabinet = add_sideboard()
    cabinet.scale = (1, 1, 1.5)
    part = bpy.data.objects[name]
    bpy.data.objects[f"{name} Pull"].parent = part
    before, mesh = world_points(part), part.data
    select_only(bpy.context, part)
    bpy.ops.physpart.rig_existing()
    assert "is clear" in session.current.message
    assert (part.data, rig.joint_of(part.parent).type) == (mesh, joint)
    assert rig.joint_of(part.parent).origin[0] == pytest.approx(x, abs=0.001)
    assert world_points(part) == pytest.approx(before, abs=1e-5)
    bpy.ops.physpart.open_all()
    assert world_points(part)[:, 1].min() < -0.35


def test_a_door_modelled_hard_against_its_carcass_only_touches(scene):
    scene.physpart.cabinet = furniture_object(boards(*carcass(0.5, 0.6, 0.4)))
    select_only(bpy.context, furniture_object(united(box(0, 0.5, 0, 0.6, 0, 0.018)), "Door"))
    bpy.ops.physpart.rig_existing(hinge="TOP")
    assert "is clear" in session.current.message
