"""A URDF goes through Blender and comes back."""

import bpy
import numpy as np
import pytest
import yourdfpy
from helpers import link_bounds, press_complete
from lxml import etree
from physpart.physpart_blender import rig
from urdfs import elements, everything


@pytest.fixture
def source(scene, tmp_path):
    assert bpy.ops.physpart.import_urdf(filepath=str(everything(tmp_path))) == {"FINISHED"}
    return elements(tmp_path / "a.urdf")


def exported(folder):
    (folder / "out").mkdir()
    assert bpy.ops.physpart.export_simulation(filepath=str(folder / "out/b.urdf"), format="URDF") == {"FINISHED"}
    return folder / "out/b.urdf"


def test_it_is_kept_through_a_new_part_an_open_door_and_a_saved_file(source, tmp_path):
    assert bpy.data.objects["body"].data.materials[0].name == "oak"
    assert len(bpy.data.images) == 1
    press_complete(bpy.data.objects["body"], "DRAWER", None)
    rig.set_open(bpy.data.objects["door"], 0.7)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    after = elements(exported(tmp_path))
    assert {key: after[key] for key in source} == source
    assert len(after) == len(source) + 2


def test_the_artists_changes_are_written_and_the_rest_is_kept(source, tmp_path):
    door, key = bpy.data.objects["door"], bpy.data.objects["key"]
    rig.set_limit(door, 1.0)
    door.name = "flap"
    door.data.materials[0].node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = 0, 1, 0, 1
    key.data.vertices[0].co.x -= 0.01
    bpy.context.scene.physpart.simulating.ros_package = "My Cupboard"
    robot = etree.parse(file := exported(tmp_path))
    assert robot.xpath("joint[@name='hinge']/limit/@*") == ["-1", "0.05", "40", "1"]
    assert robot.xpath("joint[@name='hinge']/child/@link | link[@name='flap']//color/@rgba") == ["0 1 0 0.5", "flap"]
    assert robot.xpath("count(link[@name='flap']//box)") == 2
    assert robot.xpath("link[@name='key']/visual//@filename")[0].startswith("package://my_cupboard/")
    assert all(elements(file)[one] == source[one] for one in (("link", "body"), ("link", "dial"), ("joint", "pop")))


def test_a_real_size_scales_the_file_and_a_moved_object_is_written_where_it_stands(source, tmp_path):
    settings = bpy.context.scene.physpart.simulating
    settings.real_side, settings.real_metres = "HEIGHT", 1.26
    bpy.data.objects["body"].location.x = 1
    bpy.context.view_layer.update()
    after, before = (yourdfpy.URDF.load(str(path)) for path in (exported(tmp_path), tmp_path / "a.urdf"))
    assert link_bounds(after, "door") == pytest.approx(2 * (link_bounds(before, "door") + np.eye(3)[0]), abs=1e-4)
    assert after.link_map["door"].inertial.mass == pytest.approx(10)
