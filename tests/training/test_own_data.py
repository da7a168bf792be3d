"""Training on objects that the project exported in GAPartNet's layout."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from helpers import asset_of, job_for
from physpart.model_runtime.formats.export import export
from physpart.model_runtime.formats.mesh_files import read_mesh
from physpart.model_runtime.geometry.boxes import bounds, size
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.geometry.triangles import normals_and_areas
from physpart.model_runtime.model.asset import Part
from physpart.model_runtime.model.joint import Joint
from physpart.model_runtime.model.kinds import DOOR, DRAWER, HANDLE, KNOB
from physpart.model_runtime.model.mesh import Mesh
from physpart.model_runtime.networks.lattice import lattice_for
from physpart.model_runtime.networks.models import WEIGHTS
from physpart.model_runtime.service.cli import main
from physpart.tools import samples
from physpart.training import own_data
from physpart.training.examples import part_of
from physpart.training.furniture.draft import box
from physpart.training.furniture.families import shape_for
from physpart.training.furniture.primitives import Block, field_of
from physpart.training.own_examples import examples_of, field_of_solid, solid_of
from physpart.training.own_objects import cases_in, urdf_files
from safetensors.torch import load_file, save_file


def cross_door(width, height):
    """Four sunk panels in a frame with a cross, which no procedural door has. Open at the back, and double-sided."""
    x, y = (np.array([0.002, side / 2 - 0.04, side - 0.072]) for side in (width, height))
    frame = [box(left, left + 0.07 + 0.01 * (n == 1), 0.002, height - 0.002, 0.002, 0.02) for n, left in enumerate(x)]
    frame += [box(0.003, width - 0.003, low, low + 0.07 + 0.01 * (n == 1), 0.003, 0.02) for n, low in enumerate(y)]
    triangles = samples.boards(*frame)
    triangles = triangles[normals_and_areas(triangles)[0][:, 1] < 0.5]
    triangles = np.concatenate([triangles, samples.boards(box(0.01, width - 0.01, 0.01, height - 0.01, 0.002, 0.009))])
    hinge = Joint("hinge", np.array([0.002, -0.02, 0]), np.array([0.0, 0, -1]), np.pi / 2)
    return Part("front", "door", "", Mesh.of_triangles(np.concatenate([triangles, triangles[:, ::-1]])), hinge)


@pytest.fixture(scope="module")
def cupboards(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cupboards")
    for number, (width, height) in enumerate(np.random.default_rng(0).uniform([0.38, 0.45], [0.6, 0.8], (4, 2))):
        (folder / str(number)).mkdir()
        body = samples.boards(*samples.carcass(width, height, 0.4))
        export(asset_of(body, [cross_door(width, height)]), ["gapartnet"], folder / str(number))
    return folder


def has_cross(path):
    """Whether the middle of a door, and the middle of each half, stand well proud of its four quarters."""
    door = Surface(read_mesh(path)[0][..., [0, 2, 1]] * [1, 1, -1])
    x, y = (door.bounds[0, axis] + size(door.bounds)[axis] * np.array([0.3, 0.5, 0.7]) for axis in range(2))
    heights = door.heights(x[None], y[:, None], 1.0)
    return min(heights[1].min(), heights[:, 1].min()) > heights[::2, ::2].max() + 0.005


def test_a_new_style_is_learnt_and_the_other_kinds_are_kept(cupboards, batch, tmp_path, monkeypatch):
    monkeypatch.setattr(own_data, "TUNING", (0, 16, 170, 180, 4))  # the pose model knows these cupboards already
    assert main(["train", "--data", str(cupboards), "--out", str(tmp_path / "weights")]) == 0
    marks = {"door": samples.DOOR_MARK, "drawer": samples.DRAWER_MARK}
    jobs = [job_for(kind, mark, name=kind, match_siblings=False) for kind, mark in marks.items()]
    assert batch(*jobs)[0] == 0
    assert not has_cross(tmp_path / "out/door/door.ply")
    code, results = batch(*jobs, options=["--weights", str(tmp_path / "weights")])
    assert code == 0, results
    assert has_cross(tmp_path / "out/door/door.ply")


def test_a_completed_object_is_exported_with_its_labels_and_read_back(batch, tmp_path):
    assert batch({"name": "a", "input": "sideboard.ply", "kind": "all", "export": ["gapartnet", "urdf"]})[0] == 0
    links = json.loads((tmp_path / "out/a/link_annotation_gapartnet.json").read_text())
    assert links.pop(0) == {"link_name": "body", "is_gapart": False, "category": "", "bbox": []}
    assert sorted(link["category"] for link in links) == ["hinge_door", *2 * ["line_fixed_handle"], "slider_drawer"]
    assert all(np.shape(link["bbox"]) == (8, 3) and link["bbox"][0][1] < link["bbox"][4][1] for link in links)
    (file,) = urdf_files(tmp_path / "out")
    cases = list(cases_in(file))
    assert sorted(part.kind for _, _, part in cases) == ["door", "drawer", "handle", "handle"]
    assert all(mark.normal == pytest.approx(samples.FRONT, abs=1e-6) for _, mark, _ in cases)
    examples = examples_of(file, 2)
    assert examples["field"].shape == (4, 48, 48, 48)
    assert examples["pose/box"].shape == (4, 2, 6)
    assert ((examples["field"] < 0).flatten(1).float().mean(dim=1) > 0.03).all()


def test_partnet_mobility_is_scaled_to_metres_and_its_handles_are_found(tmp_path):
    def visual(name, sides, centre):
        return f'<visual name="{name}"><origin xyz="{centre}"/><geometry><box size="{sides}"/></geometry></visual>'

    front = visual("door_frame-2", "1 0.04 1", "0.5 0 0") + visual("handle-3", "0.04 0.08 0.4", "0.9 -0.06 0")
    (tmp_path / "mobility.urdf").write_text(
        f"""<robot name="r"><link name="link_1">{visual("frame-1", "1 1 1", "0 0 0")}</link>
        <link name="link_0">{front}</link><joint name="j" type="revolute"><parent link="link_1"/><child link="link_0"/>
        <origin xyz="-0.5 -0.53 0"/><axis xyz="0 0 -1"/><limit lower="0" upper="1.5"/></joint></robot>"""
    )
    (tmp_path / "semantics.txt").write_text("link_0 hinge rotation_door\nlink_1 heavy furniture_body\n")
    (tmp_path / "meta.json").write_text('{"model_cat": "Safe"}', encoding="utf-8-sig")
    (body, _, door), (whole, mark, handle) = cases_in(tmp_path / "mobility.urdf")
    assert (door.kind, handle.kind, len(body), len(whole)) == ("door", "handle", 12, 24)
    assert np.linalg.norm(size(bounds(np.concatenate([whole, handle.triangles])))) == pytest.approx(0.8)
    assert mark.normal == pytest.approx(samples.FRONT)


@pytest.mark.parametrize("kind", [DRAWER, DOOR, HANDLE, KNOB], ids=lambda kind: kind.name)
def test_a_double_sided_mesh_gives_the_field_of_its_solid(kind):
    rng = np.random.default_rng(3)
    placement = part_of(kind, rng, "shaker" if kind is DOOR else kind.styles[0])[1].placement
    solids = shape_for(placement, rng)
    if kind is HANDLE:  # a procedural handle's mesh is far coarser than its field
        placement = replace(placement, box=box(0, 0.012, 0, 0.14, 0, 0.03))
        feet = [box(x, x + 0.01, -0.01, -0.002, 0, 0.024) for x in (0.02, 0.11)]
        solids = [Block(piece) for piece in (box(0, 0.14, -0.012, 0, 0.02, 0.03), *feet)]
    triangles = np.concatenate([solid.triangles() for solid in solids]) @ placement.shape_frame[:3, :3].T
    part = Part("a", kind.name, "", Mesh.of_triangles(np.concatenate([triangles, triangles[:, ::-1]])), placement.joint)
    ours, exact = field_of_solid(solid_of(part), placement)[..., 2:], field_of(solids, lattice_for(placement))[..., 2:]
    assert ((ours < 0) & (exact < 0)).sum() > 0.8 * ((ours < 0) | (exact < 0)).sum()


def test_folders_with_nothing_to_learn_from_are_refused_by_cause(tmp_path, capsys):
    def complaint():
        assert main(["train", "--data", str(tmp_path / "data"), "--out", str(tmp_path / "out")]) == 2
        return capsys.readouterr().err

    assert "does not exist" in complaint()
    (tmp_path / "data/1").mkdir(parents=True)
    assert "no URDF" in complaint()
    (tmp_path / "data/1/mobility.urdf").write_text("<robot")
    said = complaint()
    assert "not valid URDF" in said
    assert "None of the objects" in said


def test_weights_of_another_format_or_none_are_a_clear_error(batch, tmp_path):
    job, folder = job_for("door", samples.DOOR_MARK), tmp_path / "weights"
    assert "missing or damaged" in batch(job, options=["--weights", str(folder)])[1]["a"]["message"]
    shutil.copytree(WEIGHTS, folder)
    save_file(load_file(WEIGHTS / "pose.safetensors"), folder / "pose.safetensors", {"format": "3"})
    assert (
        "of format 3, and this PhysPart reads formats 1 and 2"
        in batch(job, options=["--weights", str(folder)])[1]["a"]["message"]
    )
