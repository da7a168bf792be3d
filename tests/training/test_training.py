import numpy as np
import pytest
import torch
from physpart.model_runtime.describe.layout import Layout
from physpart.model_runtime.geometry.boxes import OUTWARD, boxes_of, overlapping
from physpart.model_runtime.model.asset import triangles_of
from physpart.model_runtime.model.kinds import KINDS, STYLES
from physpart.model_runtime.networks.models import WEIGHTS, Models
from physpart.training import loop, train
from physpart.training.furniture.designs import DESIGNS, FREE_ODDS, sketch_of
from physpart.training.furniture.generator import built, without
from safetensors.torch import load_file


@pytest.fixture(scope="module")
def drawn():
    sketches = [sketch_of(np.random.default_rng(seed), seed % 2 == 0, free=True) for seed in range(500)]
    return [(sketch, built(sketch)) for sketch in sketches]


def test_the_generator_makes_every_category_and_style_with_sound_labels(drawn):
    assert {asset.body.style for _, asset in drawn} == set(FREE_ODDS)
    assert {part.style for _, asset in drawn for part in asset.parts if part.kind in KINDS} == set(STYLES) - {"louvred"}
    for _, asset in drawn:
        assert np.isfinite(without(asset)).all()
        for part in asset.parts[1:]:
            assert part.parent in asset.by_name
            assert part.kind == "carcass" or (np.diff(part.placement.solids, axis=1) > 0).all()
            assert (part.joint.limit > 0) == (part.joint.type != "fixed")


def test_one_drawing_gives_a_tree_and_an_asset_that_agree(drawn):
    regular = [sketch_of(np.random.default_rng(seed), name=name) for seed, name in enumerate(4 * list(DESIGNS))]
    for sketch, asset in drawn + [(sketch, built(sketch)) for sketch in regular]:
        kinds = [part.kind for part in asset.parts]
        assert kinds[1:] == [node.label.role for node in sketch.tree[1:]]
        assert sketch.tree[0].count.tolist() == [kinds.count("drawer"), kinds.count("door")]
    for sketch in regular:  # its fronts stand where Describe Object would build them
        layout, parts = Layout(sketch.tree, sketch.size, 0.0), built(sketch).parts
        for cell in layout.having("drawer", "door"):
            assert parts[cell].placement.box == pytest.approx(layout.front(cell), abs=0.045)


def test_no_worktop_leg_or_other_front_runs_through_a_front(drawn):
    for sketch, _ in drawn:
        asset = built(sketch, tidy=True)
        solid = [part for part in asset.parts if part.kind in ("piece", "drawer", "door")]
        for front in (part for part in solid if part.kind != "piece"):
            others = boxes_of(triangles_of(part for part in solid if part is not front))
            assert not overlapping(others, front.placement.box - OUTWARD * 1e-6).any(), (sketch.name, front.name)


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    arguments = ["--effort", "0.0003", "--out"]
    monkeypatch.setattr(loop, "CHECKPOINT_EVERY", 2)
    train.main([*arguments, str(tmp_path / "whole")])
    store = loop._store

    def store_and_stop(*checkpoint):
        store(*checkpoint)
        raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_store", store_and_stop)
    stops = 0
    while not (tmp_path / "stopped/pose.safetensors").exists():
        try:
            train.main([*arguments, str(tmp_path / "stopped")])
        except KeyboardInterrupt:
            stops += 1
    assert stops >= 6
    Models.load(tmp_path / "stopped")
    for name in ("pose", "autoencoder", "denoiser", "curves"):
        whole, stopped = (load_file(tmp_path / run / f"{name}.safetensors") for run in ("whole", "stopped"))
        torch.testing.assert_close(whole, stopped)


def test_the_shipped_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 25e6
