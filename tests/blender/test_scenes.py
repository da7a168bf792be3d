"""Scenes as artists leave them, and things going wrong."""

import json
import shutil
import subprocess
import sys

import bpy
import numpy as np
import pytest
from helpers import ROOT, asset_of, extent, mesh_of, press_complete, world_points
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.model.request import Request
from physpart.model_runtime.service import client
from physpart.operators.complete import make_parts
from physpart.operators.job import Snapshot
from physpart.physpart_blender import parts, session
from physpart.tools import samples
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK, boards, mark_at
from physpart.tools.staging import add_sideboard, furniture_object
from physpart.training.furniture.draft import box

DOOR = np.array([[0.4515, -0.019, 0.0815], [0.8985, -0.0015, 0.6285]])


def loose_boards(_):
    furniture_object(boards(box(-10, 10, -0.1, 0, -10, 10)), "Floor")
    pieces = samples.sideboard()
    planks = [furniture_object(plank) for plank in pieces.pop("Sideboard").reshape(-1, 12, 3, 3)]
    for triangles in pieces.values():
        furniture_object(triangles)
    return planks[0]


def with_modifiers(_):
    cabinet = add_sideboard()
    door = bpy.data.objects["Left Door"]
    for vertex in door.data.vertices:
        vertex.co.y -= 0.5
    push = door.modifiers.new("Displace", "DISPLACE")
    push.direction, push.mid_level, push.strength = "Y", 0, 0.5
    cabinet.modifiers.new("Subdivide", "SUBSURF").subdivision_type = "SIMPLE"
    return cabinet


def _instance(collection):
    empty = bpy.data.objects.new("Instance", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    bpy.context.scene.collection.objects.link(empty)
    return empty


def _collected():
    add_sideboard()
    collection = bpy.data.collections.new("Asset")
    for obj in list(bpy.context.scene.objects):
        collection.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
    return collection


def instanced(_):
    return _instance(_collected())


def linked(folder):
    bpy.data.libraries.write(str(folder / "library.blend"), {_collected()})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(folder / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Asset"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    return bpy.data.objects["Sideboard"]


@pytest.mark.parametrize("build", [loose_boards, with_modifiers, instanced, linked])
def test_any_kind_of_scene_gives_the_same_door(scene, tmp_path, build):
    door = press_complete(build(tmp_path), "DOOR", DOOR_MARK)
    assert extent(world_points(door)) == pytest.approx(DOOR, abs=0.001)
    assert "sibling" in session.current.message


def test_a_selected_rim_serves_as_the_mark(scene, sideboard):
    cabinet = furniture_object(sideboard)
    bpy.context.view_layer.objects.active = cabinet
    for items in (cabinet.data.polygons, cabinet.data.edges):
        items.foreach_set("select", [False] * len(items))
    for vertex in cabinet.data.vertices:
        vertex.select = abs(vertex.co.y) < 1e-5 and vertex.co.x < 0.45 and 0.63 < vertex.co.z < 0.81
    bpy.ops.object.mode_set(mode="EDIT")
    drawer = press_complete(cabinet, "DRAWER", DOOR_MARK)
    assert extent(world_points(drawer)).mean(axis=0)[[0, 2]] == pytest.approx([0.225, 0.724], abs=0.003)


def test_find_slots_then_use_each(scene):
    scene.physpart.cabinet = cabinet = add_sideboard()
    for left in (2, 1):
        bpy.ops.physpart.find_slots()
        assert len(session.current.slots) == left
        bpy.ops.physpart.use_slot(index=0)
        bpy.ops.physpart.complete_part()
    bpy.ops.physpart.find_slots()
    assert session.current.slots == ()
    assert {"Sideboard Door", "Sideboard Drawer"} < {obj.name for obj in cabinet.children_recursive}


def test_a_solid_block_is_hollowed_by_a_modifier_that_can_be_removed(scene):
    block = furniture_object(
        boards(box(0, 0.5, 0, 0.6, -0.45, 0), *(box(0, 0.5, y, y + 0.197, 0, 0.018) for y in (0, 0.2)))
    )
    with pytest.raises(RuntimeError, match="no room for a drawer"):
        press_complete(block, "DRAWER", mark_at(0.25, 0.5))
    assert list(scene.objects) == [block]
    before = world_points(block)
    bpy.ops.physpart.cut_cavity()
    drawer = press_complete(block, "DRAWER", None)
    assert np.ptp(world_points(drawer), axis=0) == pytest.approx([0.5, 0.43, 0.198], abs=0.02)
    block.modifiers.clear()
    assert np.array_equal(world_points(block), before)


def _contents():
    return [sorted(store.keys()) for store in (bpy.data.objects, bpy.data.meshes, bpy.data.materials)]


@pytest.mark.parametrize("upset", ["delete", "move", "load"])
def test_an_answer_for_furniture_that_has_gone_or_changed_is_dropped(scene, upset):
    cabinet = add_sideboard()
    steps = make_parts(Snapshot(cabinet), Request("door", DOOR_MARK))
    answer = session.current.worker.submit(*next(steps)).result()
    if upset == "delete":
        bpy.data.objects.remove(cabinet)
    elif upset == "move":
        cabinet.location.x = 1
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
        add_sideboard()
    before = _contents()
    with pytest.raises(PartError, match="nothing was added"):
        steps.send(answer)
    assert _contents() == before


def test_a_failure_half_way_leaves_the_scene_as_it_was(scene, monkeypatch):
    cabinet = add_sideboard()
    before = _contents()
    monkeypatch.setattr(parts.recipe, "store", None)
    with pytest.raises(RuntimeError):
        press_complete(cabinet, "DOOR", DOOR_MARK)
    assert _contents() == before


def test_a_worker_that_dies_says_so_and_the_next_click_works(scene, sideboard):
    worker = session.current.worker
    worker.stop()
    answer = worker.submit("complete", asset_of(sideboard), Request("door", DOOR_MARK))
    worker._process.kill()
    with pytest.raises(PartError, match="worker stopped"):
        answer.result()
    assert press_complete(add_sideboard(), "DOOR", DOOR_MARK).name == "Sideboard Door"
    assert not session.current.job


def test_a_python_without_torch_or_weights_cut_short_is_named_and_recovered_from(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "model_runtime", tmp_path / "model_runtime")
    monkeypatch.setattr(client, "ROOT", tmp_path)
    worker, weights = client.Worker(), tmp_path / "model_runtime/weights/pose.safetensors"
    whole = weights.read_bytes()
    weights.write_bytes(whole[:100_000])
    (tmp_path / "torch.py").write_text("raise ImportError('No module named torch')")
    try:
        with pytest.raises(PartError, match="cannot be started"):
            worker.call("device", python=str(tmp_path / "no-python"))
        with pytest.raises(PartError, match="No module named torch"):
            worker.call("device")
        (tmp_path / "torch.py").unlink()
        with pytest.raises(PartError, match=r"pose\.safetensors are missing or damaged"):
            worker.call("device")
        weights.write_bytes(whole)
        assert worker.call("device").startswith(("CPU", "CUDA"))
    finally:
        worker.stop()


def test_batch_py_reads_and_writes_blend_files_and_runs_none_of_their_scripts(scene, sideboard, tmp_path):
    add_sideboard()
    furniture_object(sideboard + np.array([5, 0, 0]), "Other")
    script = bpy.data.texts.new("on_load.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w')")
    script.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"), copy=True)
    (tmp_path / "cut.blend").write_bytes((tmp_path / "room.blend").read_bytes()[:3000])
    mesh_of(sideboard).export(tmp_path / "sideboard.ply")
    job = {"input": "room.blend", "kind": "drawer", "export": ["blend"], "mark": vars(DRAWER_MARK)}
    changes = {
        "cut": {"input": "cut.blend"},
        "unnamed": {},
        "misnamed": {"object": "sidebord"},
        "blend": {"object": "Sideboard"},
        "mesh": {"input": "sideboard.ply"},
    }
    (tmp_path / "jobs.json").write_text(
        json.dumps({"jobs": [job | change | {"name": name} for name, change in changes.items()]})
    )
    run = subprocess.run(
        [sys.executable, ROOT / "batch.py", "--", "jobs.json", "--out", "out"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1, run.stderr
    assert "5/5" in run.stderr
    for name, cause in (("cut", "cut short"), ("unnamed", "`object`"), ("misnamed", "'Sideboard'")):
        assert cause in json.loads((tmp_path / "out" / name / "result.json").read_text())["message"]
    for name, count in (("blend", 8), ("mesh", 3)):
        result = json.loads((tmp_path / "out" / name / "result.json").read_text())
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out" / name / result["files"]["blend"]), use_scripts=False)
        assert len(bpy.data.objects) == count
        assert [obj["open"] for obj in bpy.data.objects if "open" in obj] == [0]
    assert not (tmp_path / "ran").exists()
