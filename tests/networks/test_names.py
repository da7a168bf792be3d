"""Weights outlive changes to the lists of kinds, styles and labels."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from physpart.model_runtime.networks.models import WEIGHTS, Models
from safetensors.torch import load_file

SCRIPT = Path(__file__).with_name("later_release.py")


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    folder = tmp_path_factory.mktemp("later")
    subprocess.run([sys.executable, "-P", SCRIPT, folder], check=True)
    return json.loads((folder / "report.json").read_text()) | {"tuned": folder / "tuned"}


def test_format_1_weights_are_loaded_unchanged(models):
    for name in ("pose", "denoiser"):
        stored = load_file(WEIGHTS / f"{name}.safetensors")
        network = getattr(models, name)
        state = network.state_dict()
        for parameter, rows in network.rows(network.names).items():  # less the rows of names that came later
            trained = network.rows({key: list(filter(None, names)) for key, names in network.learnt.items()})
            state[parameter] = state[parameter][[rows.index(row) for row in trained[parameter]]]
        torch.testing.assert_close(state, stored, rtol=0, atol=0, check_dtype=False)


def test_added_and_reordered_names_change_nothing_that_old_weights_make(later):
    parts, _, volumes = today = runpy.run_path(str(SCRIPT))["made_with_shipped_weights"]()
    assert len({style for style, _ in parts}) >= 3
    assert len(volumes) == 2
    assert later["same"] == today


@pytest.mark.parametrize("name", ["hook", "pleated"])
def test_a_name_that_the_weights_do_not_know_is_refused(later, name):
    assert later[name].startswith(f'These weights were not trained on "{name}"')


def test_fine_tuning_adds_what_its_objects_show_and_nothing_else(later):
    assert later["knows"] == {"hook": True, "crook": True, "pleated": False, "shaker": True}
    assert later["learnt"] == [True, True]


def test_weights_from_a_later_release_load_without_its_names(later, models):
    tuned = Models.load(later["tuned"])
    assert tuned.pose.learnt == models.pose.learnt
    torch.testing.assert_close(tuned.denoiser.style.weight, models.denoiser.style.weight, atol=0.01, rtol=0)
