import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import distributed
import pytest
from helpers import job_for
from physpart.model_runtime.service.client import Worker
from physpart.physpart_blender import headless
from physpart.tools.samples import DRAWER_MARK
from PIL import Image

JOBS = [job_for("drawer", DRAWER_MARK, name=f"j{seed}", seed=seed, match_siblings=False) for seed in range(6)]


def stamps(out):
    return {path.parent.name: path.stat().st_mtime_ns for path in out.glob("*/result.json")}


def test_workers_and_a_cluster_give_the_same_parts_as_one_process(batch, tmp_path, capsys):
    def meshes(*options):
        assert batch(*JOBS, options=["--redo", *options])[0] == 0
        return [
            part["joint"]["range"][1]
            for job in JOBS
            for part in json.loads((tmp_path / "out" / job["name"] / "result.json").read_text())["parts"]
        ]

    alone = meshes()
    assert meshes("--workers", "2", "--sheet", str(tmp_path / "sheet.png")) == pytest.approx(alone)
    assert capsys.readouterr().err.splitlines()[-1].split()[:5] == ["total", "6", "6", "0", "0"]
    assert Image.open(tmp_path / "sheet.png").size == (800, 600)
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert meshes("--scheduler", cluster.scheduler_address) == pytest.approx(alone)
        # Under Blender the batch runs in a worker, which imports the runtime by another name than the cluster does.
        before = stamps(tmp_path / "out")
        options = [str(tmp_path / "jobs.json"), "--out", str(tmp_path / "out"), "--redo"]
        assert headless.main([*options, "--scheduler", cluster.scheduler_address]) == 0
        assert not stamps(tmp_path / "out").items() & before.items()


def test_a_killed_run_resumes_and_a_changed_job_is_done_again(batch, tmp_path):
    jobs = [job | {"name": f"{job['name']}-{copy}"} for copy in range(4) for job in JOBS]
    (tmp_path / "jobs.json").write_text(json.dumps({"jobs": jobs}))
    command = [Path(sys.executable).with_name("physpart"), "batch", "jobs.json", "--out", "out"]
    run = subprocess.Popen(command, cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL)
    while len(stamps(tmp_path / "out")) < 3 and run.poll() is None:
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    before = stamps(tmp_path / "out")
    assert 3 <= len(before) < len(jobs)
    jobs[0]["seed"] = 99
    assert batch(*jobs)[0] == 0
    after = stamps(tmp_path / "out")
    assert len(after) == len(jobs)
    assert [name for name in before if after[name] != before[name]] == [jobs[0]["name"]]
    assert not list((tmp_path / "out").glob("*/.*"))


def test_a_crashing_job_fails_alone(batch, monkeypatch):
    exchange = Worker._exchange

    def crash_on_one(worker, process, log, kept, message, commands):
        if message["arguments"][0].entry["name"] == "j1":
            process.send_signal(signal.SIGSEGV)
        return exchange(worker, process, log, kept, message, commands)

    monkeypatch.setattr(Worker, "_exchange", crash_on_one)
    code, results = batch(*JOBS[:3])
    assert (code, [results[f"j{seed}"]["status"] for seed in range(3)]) == (1, ["ok", "failed", "ok"])
    assert "worker stopped" in results["j1"]["message"]
