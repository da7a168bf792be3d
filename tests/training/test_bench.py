import json

import numpy as np
import pytest
from helpers import mesh_of
from physpart.model_runtime.geometry.solids import arrays_of, block, box_of
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.model.asset import Asset, Part
from physpart.model_runtime.model.joint import Joint
from physpart.model_runtime.model.kinds import DOOR, DRAWER, KNOB
from physpart.model_runtime.model.mesh import Mesh
from physpart.model_runtime.model.placement import Placement
from physpart.model_runtime.service.cli import main
from physpart.tools import samples
from physpart.training import train
from physpart.training.bench import parts
from physpart.training.bench.distances import compare, normalised_cloud
from physpart.training.bench.overlap import clouds, overlap_ratio, set_measures
from physpart.training.bench.parts import ROWS
from physpart.training.bench.plausibility import is_plausible
from physpart.training.furniture.draft import box
from physpart.training.furniture.primitives import box_triangles

CARCASS = Surface(box_triangles(np.array(samples.carcass(0.4, 0.3, 0.4))))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """The bench keeps its progress under the current folder."""
    monkeypatch.chdir(tmp_path)


def plausible(kind, solid):
    return is_plausible(solid, Placement(kind, "", box_of(solid)).joint, CARCASS, box_of(solid).mean(axis=0))


def test_algorithm_1_passes_what_fits_and_fails_what_jams_floats_or_falls_apart():
    door, tray = box(0, 0.4, 0, 0.3, 0.001, 0.019), box(0.02, 0.38, 0.02, 0.28, -0.38, 0)
    assert plausible(DOOR, block(door))
    assert not plausible(DOOR, block(door + np.array([0, 0, 0.045])))
    assert not plausible(DOOR, block(door - np.array([0, 0, 0.045])))
    assert not plausible(DOOR, block(box(0, 0.19, 0, 0.3, 0.001, 0.019)) + block(box(0.21, 0.4, 0, 0.3, 0.001, 0.019)))
    assert plausible(DRAWER, block(tray))
    assert not plausible(DRAWER, block(tray + np.array([[-0.01, 0, 0], [0.01, 0, 0]])))
    assert not plausible(DRAWER, block(box(0.1, 0.3, 0.02, 0.28, -0.38, 0)))  # nothing holds it sideways
    assert plausible(KNOB, block(box(0.1, 0.115, 0.284, 0.299, 0.0001, 0.02)))
    assert not plausible(KNOB, block(box(0.1, 0.115, 0.284, 0.299, 0.003, 0.02)))


def test_distances_ignore_place_and_scale_but_not_shape():
    cube = box_triangles(box(0, 1, 0, 1, 0, 1)[None])
    assert compare(normalised_cloud(cube), normalised_cloud(3 * cube + 5)) == pytest.approx((0, 1), abs=1e-9)
    chamfer, f_score = compare(normalised_cloud(cube), normalised_cloud(cube * [1, 1, 0.5]))
    assert chamfer > 0.02
    assert f_score < 0.5


def test_the_overlap_ratio_and_the_set_measures_of_known_objects():
    def thing(height):
        slide = Joint("slide", np.zeros(3), np.array([1.0, 0, 0]), 9.0)
        cube = Mesh.of_faces(*arrays_of(block(box(0, 1, 0, height, 0, 1))))
        return Asset.of_mesh(cube).with_parts([Part("b", "drawer", "", cube, slide)])

    assert overlap_ratio(thing(1)) == pytest.approx(0.1)  # they coincide in one state of ten
    low, high = ([clouds(thing(height)) for height in heights] for heights in ((0.1, 0.11, 0.12), (3, 3.1, 3.2)))
    assert set_measures(low, low) == pytest.approx({"MMD": 0, "COV": 1, "1-NNA": 0}, abs=1e-4)
    assert set_measures(low, high)["1-NNA"] == 1


def test_every_row_is_measured_on_a_folder_of_cases(tmp_path, sideboard, furnished, capsys):
    door = next(part for part in furnished if part.kind == "door")
    (case := tmp_path / "cases/one").mkdir(parents=True)
    mesh_of(sideboard).export(case / "base.ply")
    mesh_of(door.triangles).export(case / "truth.ply")
    described = {"kind": "door", "mark": vars(samples.DOOR_MARK), "joint": door.joint.as_json()}
    (case / "case.json").write_text(json.dumps(described))
    train.main(["--only", "baselines", "--effort", "0.001", "--out", str(tmp_path / "baselines")])
    options = ["--baselines", str(tmp_path / "baselines"), "--json", str(tmp_path / "scores.json")]
    assert main(["bench", str(tmp_path / "cases"), *options]) == 0
    table, scores = capsys.readouterr().out, json.loads((tmp_path / "scores.json").read_text())
    assert all(f"| {row} |" in table for row in ROWS)
    best = [score for score in scores if score["row"] == "With the fit and siblings"]
    assert len(best) == 3
    assert all(score["exact"] and score["plausible"] and score["f_score"] > 0.99 for score in best)


def test_the_bench_runs_on_procedural_furniture_and_on_a_data_set(batch, tmp_path, capsys, monkeypatch):
    assert main(["bench", "--count", "1", "--workers", "2"]) == 0
    assert capsys.readouterr().out.count("1 cases x 3") == 4
    batch({"name": "a", "input": "sideboard.ply", "kind": "all", "grip": "none", "export": ["gapartnet"]})
    measured, measure = [], parts._scores

    def stop_at_the_second(case, networks):
        measured.append(case[2].kind)
        if len(measured) == 2:
            raise KeyboardInterrupt
        return measure(case, networks)

    monkeypatch.setattr(parts, "_scores", stop_at_the_second)
    assert [main(["bench", str(tmp_path / "out"), "--device", "cpu"]) for _ in range(2)] == [130, 0]
    assert measured == ["drawer", "door", "door"]
    table = capsys.readouterr().out
    assert table.count("| With the exact fit |") == table.count("| The removed parts |  |  | 100.0% |") == 2
