"""What a run may replace, and when it may skip a job."""

import json
import os
import stat
import subprocess
import sys
import time
from pathlib import Path

import bpy
import pytest
from helpers import asset_of, job_for, mesh_of, turn
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.service import batch as batches
from physpart.model_runtime.service import runner
from physpart.model_runtime.service.cli import main
from physpart.model_runtime.service.queued_job import QueuedJob
from physpart.model_runtime.service.results import failure, finished, produce, read_result
from physpart.model_runtime.service.sidebar_export import export_to
from physpart.model_runtime.service.staging import digest, recorded_file, recover, staging_in
from physpart.physpart_blender.headless import BlendFiles
from physpart.tools.samples import DRAWER_MARK
from physpart.training.unseen import write_jobs
from PIL import Image

JOB = job_for("drawer", DRAWER_MARK, export=["stl"])


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch, models, tmp_path):
    monkeypatch.setattr(batches, "run_in_worker", lambda job, *_: runner.run_job(job, models, None))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def job(tmp_path):
    return QueuedJob({}, tmp_path, tmp_path / "out", "the fingerprint")


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def making(files, sources=(), status="ok", meanwhile=None):
    """A job's work: it writes those texts, and says that it read those sources."""

    def make(staging):
        for name, text in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_text(text)
        if meanwhile:
            meanwhile()
        return failure("") | {"status": status, "assets": list(files), "sources": sources}

    return make


def is_finished(job):
    return finished(job, read_result(job.folder), digest) is not None


def test_a_failed_rerun_reports_failure_and_keeps_the_good_result(batch, tmp_path, capsys):
    batch(JOB)
    good = contents(tmp_path / "out")
    assert batch(JOB | {"style": "shakr"})[0] == 1
    assert "'shakr'. The earlier result" in capsys.readouterr().err
    assert contents(tmp_path / "out") == good


def test_a_part_that_fails_its_check_does_not_replace_one_that_passed(job):
    produce(job, making({"a": "good"}))
    good = contents(job.folder)
    assert produce(job, making({"a": "collides"}, status="failed"))["status"] == "failed"
    assert contents(job.folder) == good


def test_whichever_move_fails_the_earlier_result_stays_whole(job, monkeypatch):
    produce(job, making({"a": "1", "meshes/b": "1", "stale/c": "1"}))
    good, replace = contents(job.folder), Path.replace
    second = making({"a": "2", "meshes/b": "2", "d": "2"})
    for failing in range(8):
        calls = iter(range(100))

        def fail_once(source, target, failing=failing, calls=calls):
            if next(calls) == failing:
                raise OSError(28, "No space left on device")
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", fail_once)
        assert "No space left" in produce(job, second)["message"]
        assert contents(job.folder) == good
    monkeypatch.setattr(Path, "replace", replace)
    assert produce(job, second)["status"] == "ok"
    assert sorted(path.name for path in job.folder.iterdir()) == ["a", "d", "meshes", "result.json"]


def test_a_run_killed_between_two_moves_is_undone(job):
    produce(job, making({"a": "1", "b": "1"}))
    good = contents(job.folder)
    script = """
import os, pathlib, sys
from physpart.model_runtime.service.staging import digests_in, replace_files, staging_in
replace = pathlib.Path.replace
pathlib.Path.replace = lambda old, new: os._exit(9) if old.match("new/b") else replace(old, new)
with staging_in(pathlib.Path(sys.argv[1])) as staging:
    for name in ("a", "b", "result.json"):
        (staging / name).write_text("2")
    replace_files(staging, digests_in(staging))
"""
    assert subprocess.run([sys.executable, "-c", script, job.folder]).returncode == 9
    assert (job.folder / "a").read_text() == "2"
    assert is_finished(job)
    assert contents(job.folder) == good


def test_a_live_runs_staging_folder_is_left_alone_and_is_not_private(tmp_path):
    (tmp_path / "plain").mkdir()
    with staging_in(tmp_path) as staging:
        recover(tmp_path)
        assert len({stat.S_IMODE(path.stat().st_mode) for path in (staging, staging.parent, tmp_path / "plain")}) == 1


@pytest.mark.parametrize("name", ["a", "meshes/b", "result.json"])
@pytest.mark.parametrize("edited", [False, True])
def test_a_file_that_the_user_wrote_or_edited_is_not_replaced(job, name, edited):
    if edited:
        produce(job, making({"a": "1", "meshes/b": "1"}))
    path = job.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(read_result(job.folder) | {"mine": True}))
    before = contents(job.folder)
    result = produce(job, making({"a": "2", "meshes/b": "2"}))
    assert result["status"] == "failed"
    assert f"overwrite {path}" in result["message"]
    assert contents(job.folder).items() >= before.items()


def test_an_edited_file_outlives_a_result_that_no_longer_has_it(job):
    produce(job, making({"a": "1", "b": "1"}))
    (job.folder / "b").write_text("mine")
    assert produce(job, making({"a": "2"}))["status"] == "ok"
    assert (job.folder / "b").read_text() == "mine"


def test_an_earlier_runs_file_is_kept_once_an_input_refers_to_it(job, tmp_path):
    produce(job, making({"a": "1", "b": "1"}))
    (tmp_path / "link").symlink_to(job.folder)
    assert "it is an input" in produce(job, making({"a": "2"}, [tmp_path / "link/a"]))["message"]
    assert produce(job, making({"c": "2"}, [tmp_path / "link/a"]))["status"] == "ok"
    assert sorted(contents(job.folder)) == ["a", "b", "c", "result.json"]


def test_a_job_does_not_replace_the_input_of_another(batch, tmp_path, capsys):
    batch(JOB)
    before = contents(tmp_path / "out/a")
    batch(JOB | {"style": "shaker"}, {"name": "b", "input": "out/a/drawer.ply", "kind": "knob"})
    assert "drawer.ply: it is an input" in capsys.readouterr().err
    assert contents(tmp_path / "out/a") == before


def test_adding_a_sheet_leaves_an_edited_file_and_says_so(batch, tmp_path, capsys):
    batch(JOB)
    (tmp_path / "out/a/drawer.stl").write_text("mine")
    for _ in range(2):
        assert batch(JOB, options=["--sheet", "sheet.png"])[0] == 0
        assert capsys.readouterr().err.count("a: note: drawer.stl has changed") == 1
    assert batch(JOB | {"style": "shaker"}, options=["--sheet", "sheet.png"])[0] == 1
    assert (tmp_path / "out/a/drawer.stl").read_text() == "mine"


def test_a_result_of_0_2_0_is_run_again_and_no_edit_is_lost(job):
    job.folder.mkdir()
    for name in "ab":
        (job.folder / name).write_text("perhaps edited")
    report = {"format": 1, "status": "ok", "message": "", "seconds": 0.2, "parts": [], "files": {"x": "a", "y": "b"}}
    (job.folder / "result.json").write_text(json.dumps(report | {"fingerprint": "old"}))
    before, written = contents(job.folder), (job.folder / "result.json").stat().st_mtime
    os.utime(job.folder / "a", (written, written + 60))
    assert "has changed" in produce(job, making({"a": "2"}))["message"]
    assert contents(job.folder) == before
    os.utime(job.folder / "a", (written, written))
    assert "a copy is in" in produce(job, making({"a": "2"}))["notes"][0]
    assert produce(job, making({"a": "3"}))["notes"] == []
    assert contents(job.folder / "earlier") == before


def test_a_job_is_done_again_if_the_bytes_it_read_change_or_a_missing_file_appears(job, tmp_path):
    mesh, missing = tmp_path / "mesh", tmp_path / "missing"
    mesh.write_text("1")
    produce(job, making({"a": "1"}, [mesh, missing]))
    mesh.touch()
    assert is_finished(job)
    missing.touch()
    assert not is_finished(job)
    missing.unlink()
    before = mesh.stat()
    mesh.write_text("2")
    os.utime(mesh, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not is_finished(job)


def test_a_urdfs_mesh_in_another_folder_is_watched_and_protected(batch, tmp_path, sideboard, capsys):
    mesh = tmp_path / "out/a/drawer.stl"
    mesh.parent.mkdir(parents=True)
    (tmp_path / "urdf").mkdir()
    shape = '<visual><geometry><mesh filename="../out/a/drawer.stl"/></geometry></visual>'
    (tmp_path / "urdf/a.urdf").write_text(f'<robot name="a"><link name="base">{shape}</link></robot>')
    entry, kept = JOB | {"input": "urdf/a.urdf"}, []
    for shift in (0, 0, 0.001):
        mesh_of(sideboard + shift).export(mesh)
        assert batch(entry | {"name": "b"})[0] == 0
        kept.append(capsys.readouterr().err.splitlines()[-1].split()[4])
    assert kept == ["0", "1", "0"]
    assert "drawer.stl: it is an input" in batch(entry)[1]["a"]["message"]


def test_a_blends_linked_library_is_among_its_sources(scene, tmp_path):
    library, linking = tmp_path / "library.blend", tmp_path / "scenes/a.blend"
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.wm.save_as_mainfile(filepath=str(library), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (found, linked):
        linked.objects = found.objects
    bpy.context.scene.collection.objects.link(linked.objects[0])
    bpy.data.libraries[0].filepath = "//../library.blend"
    linking.parent.mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(linking), relative_remap=False)
    asset, _ = BlendFiles().read(str(linking), None, False, False)
    assert library in {path.resolve() for path in asset.sources}


@pytest.mark.parametrize("change", ["touch", "unlink"])
def test_a_file_that_changes_during_the_job_is_not_taken_as_read(job, tmp_path, change):
    mesh = tmp_path / "mesh"
    mesh.write_text("1")

    def meanwhile():
        time.sleep(0.02)  # longer than a tick of the disk's clock
        getattr(mesh, change)()

    assert produce(job, making({"a": "1"}, [mesh], meanwhile=meanwhile))["status"] == "ok"
    assert not is_finished(job)


def test_inputs_with_one_stem_get_their_own_folders(tmp_path, sideboard, capsys):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        mesh_of(sideboard).export(tmp_path / folder / "base.ply")
    for source in ("a/base.ply", "b/base.ply", str(tmp_path / "a/base.ply"), "a/../b/base.ply"):
        assert main(["complete", source, "--kind", "drawer"]) == 0
    assert [Path(line).name for line in capsys.readouterr().out.splitlines()] == ["base-drawer", "base-drawer-2"] * 2


def test_a_place_that_cannot_be_written_is_refused_before_any_work(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(batches, "run_in_worker", None)
    Image.new("RGB", (8, 8)).save("pic.png")
    Path("folder.png").mkdir()
    before, describe = contents(tmp_path), ["describe", "--image", "pic.png"]
    for arguments, cause in [
        ([*describe, "--sheet", "pic.png"], "it is an input"),
        (["describe", "a dresser", "--sheet", "pic.png"], "no record of writing it"),
        ([*describe, "--sheet", "folder.png"], "it is a folder"),
        ([*describe, "--sheet", "results"], "must name a .png"),
        ([*describe, "--sheet", "pic.png/sheet.png"], "a file is in the way"),
        ([*describe, "--out", "pic.png"], "a file is in the way"),
        ([*describe, "--out", "x" * 300], "too long"),
        (["grasp", "--count", "1", "--out", "pic.png/out"], "a file is in the way"),
        (["train", "--out", "pic.png"], "a file is in the way"),
        (["bench", "--asked", "pic.png", "--json", "pic.png"], "no record of writing it"),
    ]:
        assert main(arguments) == 2
        assert cause in capsys.readouterr().err
    assert contents(tmp_path) == before


def test_a_recorded_file_is_replaced_until_the_user_edits_it(tmp_path):
    for text in "12":
        with recorded_file(tmp_path / "scores.json") as staged:
            staged.write_text(text)
    (tmp_path / "scores.json").write_text("mine")
    with pytest.raises(PartError, match="has changed"), recorded_file(tmp_path / "scores.json") as staged:
        staged.write_text("3")
    (tmp_path / "jobs.json").write_text("mine")
    with pytest.raises(PartError, match=r"jobs\.json"):
        write_jobs(1, tmp_path)
    assert {path.read_text() for path in tmp_path.glob("*.json")} == {"mine"}


def test_the_sidebar_replaces_the_chosen_file_but_only_its_own_companions(sideboard, furnished, tmp_path):
    asset, target = asset_of(sideboard, furnished).with_notes("Something was assumed."), tmp_path / "a.stl"
    target.write_text("the user agreed to lose this")
    assert export_to(asset, target, None, ["drawer"]) == ["Wrote 1 file.", "Something was assumed."]
    assert list(contents(tmp_path)) == ["a.stl"]
    for parts in (furnished, [part.moved(turn(10)) for part in furnished]):
        export_to(asset_of(sideboard, parts), target, None, [])
    (tmp_path / "a-door.stl").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(PartError, match=r"a-door\.stl: it has changed"):
        export_to(asset, target, None, [])
    assert contents(tmp_path) == before
