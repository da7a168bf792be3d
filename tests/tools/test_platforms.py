"""What other systems and GPUs need of the runtime, as far as it can be shown on Linux without a GPU."""

import json
import os
import re
import site
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from helpers import job_for
from huggingface_hub import constants
from physpart.model_runtime.describe.encoders import FILES, PICTURES, REVISIONS, WORDS, Source, WordEncoder
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.networks import models as networks
from physpart.model_runtime.networks.weights import load_weights, save_weights
from physpart.model_runtime.service import client
from physpart.tools.build_extension import build
from physpart.tools.samples import DRAWER_MARK
from physpart.training import dataset, loop
from physpart.training.muon import has_bfloat16

without_a_gpu = pytest.mark.skipif(torch.cuda.is_available(), reason="needs a CUDA kernel to fail")


@without_a_gpu
def test_a_gpu_without_kernels_gives_way_to_the_cpu_and_says_so(batch, tmp_path, monkeypatch, capsys):
    """As with a GTX 1080 under CUDA 13, torch reports a GPU, and then cannot run anything on it."""
    (tmp_path / "sitecustomize.py").write_text("import torch; torch.cuda.is_available = lambda: True")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    code, results = batch(*(job_for("drawer", DRAWER_MARK, name=name) for name in "ab"))
    assert (code, results["a"]["device"]) == (0, "cpu")
    assert "cannot run on this GPU" in results["a"]["device_note"]
    assert capsys.readouterr().err.count("The CPU is used, because") == 1
    code, results = batch(job_for("drawer", DRAWER_MARK, name="c"), options=["--device", "CUDA"])
    assert code == 1
    assert re.search("set to CUDA, but .* cannot run on this GPU", results["c"]["message"])


def test_choosing_the_cpu_leaves_the_gpu_alone(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", pytest.fail)
    assert (networks.best_device("cpu").type, networks.device_note("cpu")) == ("cpu", "")


@pytest.mark.parametrize(("major", "native"), [(7, False), (8, True)])
def test_emulated_bfloat16_does_not_count(monkeypatch, major, native):
    """torch's own test, on the properties of a V100 and of an A100."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: type("Card", (), {"major": major}))
    monkeypatch.setattr(torch.cuda, "_check_bf16_tensor_supported", lambda _: True)
    assert torch.cuda.is_bf16_supported()
    assert has_bfloat16(torch.device("cuda")) == native


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_checkpoint_weights_or_shard_stays_mapped(tmp_path):
    """Windows refuses to replace a file while it is mapped."""
    network, mapped = torch.nn.Linear(16, 16), []

    def losses():
        mapped.append(str(tmp_path) in Path("/proc/self/maps").read_text())
        return {"loss": network(shard["x"]).square().mean()}

    shard = dataset.cached(tmp_path / "shard.safetensors", lambda: {"x": torch.ones(2, 16)})
    save_weights(network, tmp_path / "weights.safetensors")
    load_weights(network, tmp_path / "weights.safetensors").requires_grad_()
    for steps in (1, 2):  # the second run resumes the first
        loop.optimise(network, losses, steps, 1e-3, tmp_path / "run.checkpoint")
    assert mapped == [False, False]


def test_the_worker_gets_blenders_wheels_from_any_folder_and_no_packages_of_the_user(tmp_path, monkeypatch):
    wheels, users = (tmp_path / name / ".local/lib/python3.11/site-packages" for name in ("addons", "home"))
    monkeypatch.delenv("PHYSPART_PYTHON", raising=False)
    monkeypatch.setattr(site, "USER_SITE", str(users))
    monkeypatch.setattr(sys, "path", [*sys.path, str(users)])
    assert client.worker_command()[1:] == ["-P", "-c", client.START, str(client.ROOT)]  # after `pip install --user`
    sys.path.append(str(wheels))
    assert client.worker_command()[1:] == ["-I", "-c", client.START, str(client.ROOT), str(wheels)]


HEADLESS = """
import json, runpy, sys, bpy
archive, folder = sys.argv[1:]
bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
chosen = bpy.context.preferences.addons["bl_ext.user_default.physpart"].preferences
chosen.python, chosen.device, chosen.encoders = folder + "/python", "CPU", folder
batch = runpy.run_path(sys.modules["bl_ext.user_default.physpart"].__path__[0] + "/batch.py")
for online in (False, True):
    bpy.context.preferences.system.use_online_access = online
    sys.argv = ["blender", "--", f"{online}.json"]
    batch["main"]()
"""
# In place of the chosen Python: keeps the first message that it is sent.
RECORDER = '#!/bin/sh\nhead -n 1 >> "$(dirname "$0")/messages"\n'


@pytest.mark.skipif(os.name == "nt", reason="runs a shell script")
def test_batch_py_follows_the_installed_add_ons_preferences_and_online_access(tmp_path):
    (tmp_path / "python").write_text(RECORDER)
    (tmp_path / "python").chmod(0o755)
    archive = build(["--device", "none", "--out", str(tmp_path)])
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path)}
    subprocess.run([sys.executable, "-P", "-c", HEADLESS, archive, tmp_path], env=environment, check=True)
    messages = map(json.loads, (tmp_path / "messages").read_text().splitlines())
    batches = [message["arguments"][0] for message in messages if message["task"] == "batch"]
    assert [(options["device"], options["encoders"], options["allow_download"]) for options in batches] == [
        ("cpu", str(tmp_path), False),
        ("cpu", str(tmp_path), True),
    ]


@pytest.mark.parametrize("name", [WORDS, PICTURES])
def test_an_encoder_is_taken_at_its_revision_and_a_missing_file_is_named(encoders, name, tmp_path, monkeypatch):
    whole = Source().find(name)
    assert whole.name == REVISIONS[name]
    for lacking in FILES[name]:
        cache = tmp_path / lacking
        places = {Source(str(cache)): cache / Path(name).name, Source(): cache / whole.relative_to(whole.parents[2])}
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        for source, place in places.items():
            place.mkdir(parents=True)
            for file in set(FILES[name]) - {lacking}:
                (place / file).symlink_to(whole / file)
            with pytest.raises(PartError, match=rf"[ (]{lacking}[.)]"):
                source.find(name)


def test_a_tokenizer_that_is_cut_short_is_called_damaged(encoders, tmp_path):
    (tmp_path / "t5-small").mkdir()
    for file in FILES[WORDS]:
        with (encoders[0] / file).open("rb") as whole:
            (tmp_path / "t5-small" / file).write_bytes(whole.read(100_000))
    with pytest.raises(PartError, match="t5-small is damaged"):
        WordEncoder(Source(str(tmp_path)), torch.device("cpu"))
