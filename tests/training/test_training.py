import numpy as np
import torch
from physpart.model_runtime.model.kinds import STYLES
from physpart.model_runtime.networks.models import WEIGHTS, Models
from physpart.training import loop, train
from physpart.training.furniture.generator import CATEGORIES, generate
from safetensors.torch import load_file


def test_the_generator_makes_every_category_and_style_with_sound_labels():
    objects = [generate(np.random.default_rng(seed)) for seed in range(500)]
    assert {furniture.category for furniture in objects} == set(CATEGORIES)
    assert {entry.part.style for furniture in objects for entry in furniture.parts} == set(STYLES)
    for furniture in objects:
        names = {entry.part.name for entry in furniture.parts}
        assert np.isfinite(furniture.without()).all()
        for entry in furniture.parts:
            assert entry.part.parent in (None, *names)
            assert (np.diff(entry.placement.box, axis=0) > 0).all()
            assert (entry.part.joint.limit > 0) == (entry.part.joint.type != "fixed")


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
    for name in ("pose", "autoencoder", "denoiser"):
        whole, stopped = (load_file(tmp_path / run / f"{name}.safetensors") for run in ("whole", "stopped"))
        torch.testing.assert_close(whole, stopped)


def test_the_shipped_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 25e6
