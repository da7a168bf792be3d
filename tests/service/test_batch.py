"""The job file and its results, through the command line."""

import numpy as np
import pytest
import trimesh
from helpers import extent, job_for, mesh_of
from physpart.model_runtime.analysis.furniture import Furniture
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats.mesh_files import TO_Z_UP, read_mesh
from physpart.model_runtime.model import limits
from physpart.model_runtime.service.cli import main
from physpart.tools.samples import DRAWER_MARK, boards
from physpart.training.furniture.draft import box

JOB = job_for("drawer", DRAWER_MARK)


def test_a_result_names_its_files_and_they_are_in_their_units(batch, tmp_path):
    code, results = batch(JOB | {"export": ["ply", "stl", "obj"], "print": {"scale": 0.2, "clearance_mm": 0.25}})
    result, folder = results["a"], tmp_path / "out/a"
    (part,) = result["parts"]
    assert (code, result["status"], result["units"], result["up"]) == (0, "ok", "m", "Z")
    assert (part["kind"], part["parent"], part["made"], part["joint"]["type"]) == ("drawer", None, "sibling", "slide")
    assert part["joint"]["range"][0] == 0 < part["joint"]["range"][1]
    mesh = trimesh.load_mesh(folder / part["mesh"])
    assert mesh.is_volume
    assert trimesh.load_mesh(folder / part["stl"]).bounds == pytest.approx(mesh.bounds * 200, abs=0.001)
    assert extent(read_mesh(folder / part["obj"])[0] @ TO_Z_UP["Y"].T) == pytest.approx(mesh.bounds, abs=1e-6)
    printed_apart = {"drawer-box.stl", "drawer-front.stl"}
    assert {path.name for path in folder.iterdir()} == {"result.json", *result["written"]}
    assert set(result["written"]) == {"drawer.ply", "drawer.stl", "drawer.obj", *printed_apart}


def test_every_format_unit_and_spelling_gives_the_same_part(batch, tmp_path, sideboard):
    y_up = mesh_of(sideboard @ TO_Z_UP["Y"])
    y_up.export(tmp_path / "y.glb")
    (tmp_path / "sub").mkdir()
    y_up.export(tmp_path / "sub/y.gltf")
    (tmp_path / "y.OBJ").write_bytes(
        ("mtllib gone.mtl\n" + y_up.export(file_type="obj") + "l 1 2\n").replace("\n", "\r\n").encode("utf-16")
    )
    mesh_of(sideboard * 1000).export(tmp_path / "mm.stl")
    mesh_of(sideboard).export(tmp_path / "z.obj")
    variants = [
        {"input": "y.glb"},
        {"input": "sub\\y.gltf"},
        {"input": "y.OBJ", "kind": " Drawer", "export": "STL"},
        {"input": "mm.stl", "units": "Millimeters"},
        {"input": "z.obj", "up": "Z"},
    ]
    code, results = batch(
        JOB, *(JOB | {"name": f"v{n}"} | variant for n, variant in enumerate(variants)), encoding="utf-8-sig"
    )
    assert (code, len(results)) == (0, 6)
    for name in results:
        bounds = trimesh.load_mesh(tmp_path / "out" / name / "drawer.ply").bounds
        assert bounds == pytest.approx(trimesh.load_mesh(tmp_path / "out/a/drawer.ply").bounds, abs=0.001)


def test_a_concave_face_does_not_roof_over_its_opening(tmp_path):
    corners = [f"{x} {y} 0\n" for x, y in [(3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3), (0, 0), (3, 0)]]
    (tmp_path / "u.obj").write_text("".join(f"v {corner}" for corner in corners) + "f 1 2 3 4 5 6 7 8")
    header = "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n"
    header += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    (tmp_path / "u.ply").write_text(header + "".join(corners) + "8 0 1 2 3 4 5 6 7\n")
    assert [mesh_of(read_mesh(tmp_path / name)[0]).area for name in ("u.obj", "u.ply")] == pytest.approx([7, 7])


def test_each_bad_job_names_its_cause_and_the_others_go_on(batch, tmp_path, sideboard):
    for suffix in ("ply", "obj", "stl", "glb"):
        mesh_of(sideboard).export(tmp_path / f"cut.{suffix}")
        whole = (tmp_path / f"cut.{suffix}").read_bytes()
        (tmp_path / f"cut.{suffix}").write_bytes(whole[: len(whole) * 4 // 5].rstrip())
    (tmp_path / "empty.obj").touch()
    (tmp_path / "nan.obj").write_text("v 0 0 0\nv nan 0 1\nv 1 1 0\nf 1 2 3\n")
    (tmp_path / "scene.blend").write_text("x")
    mesh_of(sideboard * 1000).export(tmp_path / "mm.ply")
    mesh_of(boards(box(0, 0.5, 0, 0.9, -0.5, 0))).export(tmp_path / "block.ply")
    away = {"point": [3, -0.1, 0.5], "normal": [0, -1, 0]}
    bad = [
        *(({"input": f"cut.{suffix}"}, "cut short") for suffix in ("ply", "obj", "stl", "glb")),
        ({"input": "empty.obj"}, "is empty"),
        ({"input": "nowhere.obj"}, "does not exist"),
        ({"input": "nan.obj"}, "NaN"),
        ({"input": "jobs.json"}, "not a format"),
        ({"input": "scene.blend"}, "batch.py"),
        ({"input": "mm.ply"}, "`units`"),
        ({"input": "block.ply"}, "no room for a drawer"),
        ({"mark": away}, "misses"),
        ({"mark": away, "kind": "knob"}, "misses"),
        ({"mark": away | {"normal": [0, 0, 0]}}, "normal is zero"),
        ({"mark": {"point": [0.2, -0.2, 0.7], "normal": [0, 1, 0]}}, "points at the furniture"),
        ({"sead": 1}, "`sead`. Did you mean `seed`"),
        ({"print": {"clearence_mm": 1}}, "Did you mean `clearance_mm`"),
        ({"kind": "hatch"}, "'drawer'"),
        ({"hinge": "left"}, "`hinge` is for a door"),
    ]
    code, results = batch(*(JOB | {"name": f"b{n}"} | change for n, (change, _) in enumerate(bad)), JOB)
    assert (code, results["a"]["status"]) == (1, "ok")
    for n, (_, cause) in enumerate(bad):
        assert results[f"b{n}"]["status"] == "failed"
        assert cause in results[f"b{n}"]["message"]
        assert [path.name for path in (tmp_path / f"out/b{n}").iterdir()] == ["result.json"]


def test_a_name_cannot_leave_the_results_or_take_anothers_folder(batch, tmp_path, capsys):
    code, results = batch(
        JOB, *(JOB | {"name": name, "kind": "hatch"} for name in ("../x", "..", "A", "", None)), "junk"
    )
    assert (code, list(results), results["a"]["status"]) == (1, ["a"], "ok")
    assert not (tmp_path / "x").exists()
    assert "already used" in capsys.readouterr().err


def test_a_rerun_replaces_its_own_files_and_spares_the_users(batch, tmp_path, capsys):
    batch(JOB | {"export": ["stl"]})
    (tmp_path / "out/a/notes.txt").write_text("mine")
    batch(JOB)
    assert {path.name for path in (tmp_path / "out/a").iterdir()} == {"result.json", "drawer.ply", "notes.txt"}
    precious = (tmp_path / "sideboard.ply").read_bytes()
    (tmp_path / "out/a/drawer.ply").write_bytes(precious)
    assert batch(JOB | {"input": "out/a/drawer.ply"})[0] == 1
    assert "drawer.ply: it is an input" in capsys.readouterr().err
    assert (tmp_path / "out/a/drawer.ply").read_bytes() == precious


def test_a_part_that_fails_its_check_is_listed_with_its_faults(batch, tmp_path, sideboard):
    post = boards(box(0.3, 0.302, 0.74, 0.742, 0.15, 0.152))
    mesh_of(np.concatenate([sideboard, post])).export(tmp_path / "blocked.ply")
    code, results = batch(JOB | {"input": "blocked.ply", "fit": False, "guidance": False})
    assert (code, results["a"]["status"]) == (1, "failed")
    assert "hits the furniture" in results["a"]["parts"][0]["faults"][0]


@pytest.mark.parametrize(
    ("text", "cause"), [('{"jobs": [}', "line 1"), ("[]", "`jobs`"), ('{"jobs": [], "jobs": []}', "twice")]
)
def test_a_broken_job_file_is_explained(tmp_path, capsys, text, cause):
    (tmp_path / "jobs.json").write_text(text)
    assert main(["batch", str(tmp_path / "jobs.json")]) == 2
    assert cause in capsys.readouterr().err


def test_too_many_triangles_are_refused_before_any_work():
    with pytest.raises(PartError, match="limit is 5,000,000"):
        Furniture(np.broadcast_to(np.zeros((3, 3)), (limits.MOST_TRIANGLES + 1, 3, 3)))
