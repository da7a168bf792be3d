"""Several units at once."""

import bpy
import numpy as np
import pytest
from helpers import extent, press_complete, world_points
from physpart.physpart_blender import rig, session
from physpart.tools.samples import boards, carcass, mark_at, united
from physpart.tools.staging import furniture_object
from physpart.training.furniture.draft import box


def unit_at(name, x, y=0, turn=0):
    unit = furniture_object(boards(*carcass(0.6, 0.72, 0.55)), name)
    unit.location, unit.rotation_euler.z = (x, y, 0), turn
    return unit


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def doors():
    found = [obj for obj in bpy.data.objects if rig.is_part(obj) and obj.parent[rig.KIND] == "door"]
    return {door.parent.parent.name: door for door in found}


def test_all_fills_the_selected_units_wherever_they_stand_and_each_front_belongs_to_its_own(scene):
    run = [unit_at(f"Base{n}", 0.6 * n) for n in range(7)]
    opposite, far = unit_at("Opposite", 1.2, -1.2, np.pi), unit_at("Far", 15)
    chosen = [*run[:3], *run[4:], opposite, far]
    select(*chosen)
    assert bpy.ops.physpart.complete_all() == {"FINISHED"}
    assert set(doors()) == {unit.name for unit in chosen}
    widths = {name: np.ptp(world_points(door)[:, 0]) for name, door in doors().items()}
    assert np.ptp(list(widths.values())) < 0.001
    assert extent(world_points(doors()["Opposite"]))[:, 1].mean() == pytest.approx(-1.2, abs=0.02)
    assert all(door.name.startswith(name) for name, door in doors().items())


def test_a_unit_whose_door_is_an_object_of_its_own_has_no_slot(scene):
    closed, empty = unit_at("Closed", 0), unit_at("Empty", 0.6)
    furniture_object(boards(box(0.002, 0.598, 0, 0.72, 0.001, 0.019)), "Its Door")
    select(closed)
    with pytest.raises(RuntimeError, match="No empty slot"):
        bpy.ops.physpart.complete_all()
    select(closed, empty)
    bpy.ops.physpart.find_slots()
    assert len(session.current.slots) == 1


def test_a_front_belongs_to_the_unit_that_was_clicked(scene):
    first, _ = unit_at("First", 0), unit_at("Second", 0.6)
    press_complete(first, "DOOR", mark_at(0.9, 0.4))
    assert set(doors()) == {"Second"}


def test_use_this_one_copies_a_chosen_handle_and_keeps_to_it_when_the_door_is_made_again(scene):
    unit = unit_at("Unit", 0)
    pull = furniture_object(
        united(box(0, 0.2, 0, 0.01, 0.02, 0.03), *(box(x, x + 0.01, 0, 0.01, 0, 0.02) for x in (0, 0.19))), "Pull"
    )
    pull.location = (3, 0, 0)
    press_complete(unit, "DOOR", mark_at(0.3, 0.4), source=pull)
    scene.physpart.source = None
    assert bpy.ops.physpart.set_clearance(clearance=0.003) == {"FINISHED"}
    (handle,) = (obj for obj in doors()["Unit"].children_recursive if rig.is_part(obj))
    assert len(handle.data.polygons) == len(pull.data.polygons)
    assert np.ptp(world_points(handle), axis=0).max() == pytest.approx(0.2, abs=0.001)


def test_sliding_doors_are_rigged_and_one_can_be_made_again(scene):
    press_complete(unit_at("Unit", 0), "DOOR", mark_at(0.3, 0.4), door="SLIDING")
    door = bpy.context.object
    assert bpy.ops.physpart.next_variation() == {"FINISHED"}
    closed = world_points(door)
    door[rig.OPEN] = 1.0
    door.update_tag()
    assert (world_points(door) - closed).mean(axis=0) == pytest.approx([0.25, 0, 0], abs=0.01)
    assert len(doors()["Unit"].parent.parent.children) == 4
