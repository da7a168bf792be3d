import json
import subprocess
import sys

import bpy
import numpy as np
import pytest
from helpers import ROOT, world_points
from physpart.physpart_blender import objects, rig, session

pytestmark = pytest.mark.usefixtures("encoders")


def make(scene, prompt, **options):
    asked = scene.physpart.describing
    for name, value in ({"prompt": prompt} | options).items():
        setattr(asked, name, value)
    assert bpy.ops.physpart.describe() == {"FINISHED"}
    return bpy.context.object


def parts_of(body, kind):
    return [obj for obj in body.children_recursive if rig.is_part(obj) and obj.parent[rig.KIND] == kind]


def test_an_object_stands_at_the_cursor_in_scene_units_and_opens(scene):
    scene.unit_settings.scale_length, scene.cursor.location = 0.01, (300, 0, 0)
    body = make(scene, "a dresser with three drawers", size=(90, 0, 0))
    assert [world_points(body)[:, 0].min(), world_points(body)[:, 0].max()] == pytest.approx([255, 345], abs=0.5)
    drawers = parts_of(body, "drawer")
    closed = [world_points(drawer)[:, 1].min() for drawer in drawers]
    bpy.ops.physpart.open_all()
    assert len(drawers) == 3
    assert all(world_points(drawer)[:, 1].min() < shut - 15 for drawer, shut in zip(drawers, closed, strict=True))
    assert all(obj.active_material and obj.data.uv_layers for obj in (body, *drawers))


def test_finishes_are_textured_materials_and_the_sidebar_names_what_was_not_used(scene):
    body = make(scene, "a white nightstand with an oak top and a cup holder")
    nodes = body.data.materials["PhysPart Oak"].node_tree.nodes
    assert [node.image.packed_file.size > 0 for node in nodes if node.type == "TEX_IMAGE"] == [True]
    assert 'Not used: "cup holder".' in session.current.message


def test_variations_stand_side_by_side(scene):
    make(scene, "a nightstand", count=3)
    spans = sorted(
        (world_points(o)[:, 0].min(), world_points(o)[:, 0].max()) for o in scene.objects if objects.TREE in o
    )
    assert len(spans) == 3
    assert (np.diff(np.ravel(spans)) > 0).all()


def test_a_kept_part_survives_a_save_a_move_a_deletion_and_a_new_prompt(scene, tmp_path):
    body = make(scene, "a sideboard with two drawers over two doors")
    body.location, body.rotation_euler[2] = (1, 2, 0), 0.7
    door, other = parts_of(body, "door")
    door.physpart_keep, door.name = True, "Mine"
    bpy.data.batch_remove([other, *other.children_recursive])
    before, name = world_points(door), body.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    body, door = bpy.data.objects[name], bpy.data.objects["Mine"]
    mesh = door.data
    bpy.context.scene.physpart.describing.prompt = "a sideboard with one door and four drawers"
    assert bpy.ops.physpart.regenerate() == {"FINISHED"}
    assert (parts_of(body, "door"), len(parts_of(body, "drawer")), door.data) == ([door], 4, mesh)
    assert world_points(door) == pytest.approx(before)
    assert all(obj.children for obj in bpy.data.objects if rig.JOINT in obj)


def test_a_kept_body_gets_new_fronts_for_its_cavities(scene):
    body = make(scene, "a cabinet with two doors")
    body.physpart_keep, before = True, world_points(body)
    assert bpy.ops.physpart.regenerate(vary=True) == {"FINISHED"}
    assert len(parts_of(body, "door")) == 2
    assert (world_points(body) == before).all()


def test_a_refusal_leaves_the_scene_as_it_was(scene):
    parts_of(make(scene, "a cabinet with two doors"), "door")[0].physpart_keep = True
    before = sorted(bpy.data.objects.keys()), len(bpy.data.meshes)
    for operator, prompt, cause in (("describe", "a horse", "can make"), ("regenerate", "a bottle", "cannot be kept")):
        scene.physpart.describing.prompt = prompt
        with pytest.raises(RuntimeError, match=cause):
            getattr(bpy.ops.physpart, operator)()
    assert (sorted(bpy.data.objects.keys()), len(bpy.data.meshes)) == before


def test_its_parts_are_edited_checked_and_exported_like_any_others(scene, tmp_path):
    body = make(scene, "a cabinet with a drawer above a door")
    bpy.context.view_layer.objects.active = parts_of(body, "door")[0]
    assert bpy.ops.physpart.set_style(style="SHAKER") == {"FINISHED"}
    assert bpy.ops.physpart.check_motion() == {"FINISHED"}
    assert bpy.ops.physpart.export_simulation(filepath=str(tmp_path / "a"), format="URDF") == {"FINISHED"}
    urdf = (tmp_path / "a.urdf").read_text()
    assert (urdf.count('"prismatic"'), urdf.count('"revolute"')) == (1, 1)


def test_batch_py_saves_a_described_object_rigged(scene, tmp_path):
    (tmp_path / "jobs.json").write_text(json.dumps({"jobs": [{"name": "a", "prompt": "a laptop", "export": "blend"}]}))
    subprocess.run([sys.executable, ROOT / "batch.py", "--", "jobs.json", "--out", "out"], cwd=tmp_path, check=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out/a/scene.blend"))
    (lid,) = (obj for obj in bpy.data.objects if "open" in obj)
    closed = world_points(lid)[:, 2].max()
    rig.set_open(lid, 1)
    assert world_points(lid)[:, 2].max() > closed + 0.1
