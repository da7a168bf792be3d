"""Makes the pieces of print_trials.json, measures their holes, and slices them in PrusaSlicer for a 220 mm bed.

python -m physpart.tools.print_trials FOLDER [PART OF A JOB'S NAME ...]
"""

import json
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from ..model_runtime.model.fixing import THREADS
from ..model_runtime.networks.models import Models
from ..model_runtime.service.queued_job import QueuedJob
from ..model_runtime.service.runner import run_job
from .samples import sideboard

BED = "--bed-shape 0x0,220x0,220x220,0x220 --max-print-height 250"
PROFILE = "--layer-height 0.2 --first-layer-height 0.2 --perimeters 2 --fill-density 15% --filament-density 1.24"
SUPPORTS = "--support-material --support-material-threshold 40"  # wherever a face leans out over 50 degrees
INTO_SOLE = 2.0  # millimetres: where holes are measured
Job = dict[str, Any]


def sliced(path: Path) -> tuple[float, float] | None:
    """The grams of the print, and of the supports that the slicer would add; None if it refuses the file."""
    gcode = path.with_suffix(".gcode")
    options = f"{BED} {PROFILE} {SUPPORTS} --use-relative-e-distances --layer-gcode G92".split()
    options[-1] += " E0"
    subprocess.run(["prusa-slicer", "-g", *options, "-o", gcode, path], capture_output=True)
    if not gcode.is_file():
        return None
    text, fed = gcode.read_text(), [0.0, 0.0]
    gcode.unlink()
    for section in text.split(";TYPE:")[1:]:
        fed[section.startswith("Support")] += sum(map(float, re.findall(r"^G1 X\S+ Y\S+ E([.\d]+)", section, re.M)))
    grams = float(re.findall(r"total filament used \[g\] = (\S+)", text)[0])
    return grams * fed[0] / sum(fed), grams * fed[1] / sum(fed)


def _asked(fixing: dict[str, Any], clearance: float) -> list[float]:
    """The width and height of each hole, as docs/printing.md gives them."""
    if "diameter_mm" in fixing:
        return [fixing["diameter_mm"] + 2 * clearance, fixing.get("flat_mm", fixing["diameter_mm"]) + 2 * clearance]
    thread = THREADS[fixing.get("thread", "M4")]
    holds = {"tapped": (thread.tap_drill, thread.major), "insert": thread.insert[:2], "nut": (thread.major, np.inf)}
    drill, held = holds[fixing.get("hold", "tapped")]
    return [min(drill + 2 * clearance, held - 0.2)] * 2


def hole_error(job: Job, mesh: Path) -> float:
    """The most that a hole's size or the holes' spacing differs from what was asked, in millimetres."""
    grip = trimesh.load_mesh(mesh).apply_scale(1000)
    outline = grip.section([0, 1, 0], [0, -INTO_SOLE, 0]).discrete
    boxes = [np.array([loop.min(axis=0), loop.max(axis=0)])[:, ::2] for loop in outline]
    holes = [box for box in boxes if any((box[0] > other[0]).all() and (box[1] < other[1]).all() for other in boxes)]
    sizes = np.ptp(holes, axis=1) - _asked(job["fixing"], job["print"].get("clearance_mm", 0.25))
    spacing = np.ptp(np.mean(holes, axis=1)[:, 0]) - job["fixing"].get("centres_mm", 0)
    return float(max(np.abs(sizes).max(), abs(spacing)))


def main(folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    triangles = np.concatenate(list(sideboard().values()))
    trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles)).export(folder / "sideboard.ply")
    models, jobs = Models.load(), json.loads(Path(__file__).with_suffix(".json").read_text())["jobs"]
    print("| Job | Status | CPU seconds | Files sliced | Grams | Grams of support | Hole error, mm |")
    for job in (job for job in jobs if not names or any(name in job["name"] for name in names)):
        job = {"units": "mm", "export": ["stl"]} | job | {"print": {"lay_flat": True} | job.get("print", {})}
        out, started = folder / job["name"], time.process_time()
        result = run_job(QueuedJob(job, folder, out), models, None)
        seconds, files = time.process_time() - started, {path.stem: sliced(path) for path in out.glob("*.stl")}
        good = {name: grams for name, grams in files.items() if grams}
        supports = ", ".join(f"{name} {grams[1]:.2f}" for name, grams in good.items() if grams[1]) or "none"
        error = f"{hole_error(job, out / result['parts'][0]['mesh']):.3f}" if "fixing" in job and files else ""
        cells = job["name"], result["message"] or "ok", f"{seconds:.2f}", f"{len(good)} of {len(files)}"
        print(
            "|", " | ".join([*cells, f"{sum(one[0] for one in good.values()):.1f}", supports, error]), "|", flush=True
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
