"""What a GPU needs of the network stages, as far as it can be shown without one."""

import subprocess
import sys
from copy import deepcopy

import pytest
import torch
from helpers import ROOT, asset_of, job_for
from physpart.model_runtime.complete.assembly import complete
from physpart.model_runtime.model.request import Request
from physpart.model_runtime.networks.models import Models
from physpart.tools import check_cuda
from physpart.tools.paper_way import PaperWay
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK

WITHOUT_OTHER_LIBRARIES = """
import runpy, sys
sys.modules.update(dict.fromkeys(["scipy", "trimesh", "manifold3d", "embreex", "pydantic", "physpart"]))
runpy.run_path(sys.argv[1], run_name="__main__")
"""


@pytest.fixture(scope="module")
def batches(models):
    with torch.no_grad():
        return check_cuda.inputs(3, models)


@pytest.mark.parametrize("stage", check_cuda.STAGES)
@torch.no_grad()
def test_no_stage_reads_a_value_back_from_its_device(models, batches, stage):
    """Tensors on the meta device have no values, so any wait for one, and any tensor left on the CPU, raises."""
    networks = (deepcopy(network).to("meta") for network in (models.pose, models.autoencoder, models.denoiser))
    blind = Models(*networks, torch.device("meta"), curves=deepcopy(models.curves).to("meta"))
    results = getattr(blind, stage)({name: values.to("meta") for name, values in batches[stage].items()})
    assert all(values.is_meta and len(values) == 3 for values in results.values())


@torch.no_grad()
@pytest.mark.parametrize("stage", ["draw_shapes", "draw_curves"])
def test_guidance_shrinks_each_door_of_a_batch_as_it_does_alone(models, batches, stage):
    together = getattr(models, stage)(batches[stage])["offsets"]
    alone = getattr(models, stage)({name: values[1:2] for name, values in batches[stage].items()})["offsets"]
    torch.testing.assert_close(together[1:2], alone, atol=2e-4, rtol=0)
    assert (together[:, 0, 0] > 0.002).all()


def test_jobs_run_together_give_the_same_parts(batch):
    jobs = [job_for("drawer", DRAWER_MARK, name=str(seed), seed=seed, match_siblings=False) for seed in range(5)]
    alone, together = (batch(*jobs, options=["--redo", "--together", count])[1] for count in "14")
    for name, result in alone.items():
        (ours,), (theirs,) = result["parts"], together[name]["parts"]
        assert (theirs["style"], theirs["faults"]) == (ours["style"], [])
        assert theirs["joint"]["origin"] == pytest.approx(ours["joint"]["origin"], abs=3e-4)


def test_the_cuda_check_needs_only_torch_numpy_and_safetensors():
    command = [sys.executable, "-c", WITHOUT_OTHER_LIBRARIES, ROOT / "tools/check_cuda.py"]
    assert "guided samples a second" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_papers_way_makes_a_sound_part_too(sideboard):
    request = Request("door", DOOR_MARK, match_siblings=False)
    assert complete(asset_of(sideboard), request, PaperWay.load()).parts[0].faults == ()
