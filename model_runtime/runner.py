"""Runs jobs: reads the input, completes the part and writes the results. One job's failure is its own."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from tqdm import tqdm

from .answers import Completion
from .articulation import Array, Part
from .errors import PartError, explain
from .export import write_part
from .furniture import Furniture
from .jobs import Job, folder_name, parse_job
from .mesh_files import METRES_PER_UNIT, TO_Z_UP, read_mesh, require_file
from .networks.models import Models
from .pipeline import complete
from .request import Request
from .results import FORMAT, Result, failure, publish, refuse_to_overwrite, staging_for


class BlendFiles(Protocol):
    """What only Blender can do for a job."""

    def read(self, path: Path, name: str | None) -> tuple[Array, float]:
        """Opens a file. Returns the cabinet's triangles in Blender units, and the scene's metres per unit."""

    def write(
        self, path: Path, completions: list[Completion], request: Request, furniture: Array | None, unit: float
    ) -> None:
        """Saves the rigged parts with `furniture` or, without it, in the file last read."""


def _read_input(job: Job, path: Path, blender: BlendFiles | None) -> tuple[Array, float, str]:
    """Triangles in the scene's frame, with the metres per unit and the up axis that they were read with."""
    if path.suffix.lower() == ".blend":
        assert blender
        require_file(path)
        if job.up == "y":
            raise PartError("A .blend file is always Z up. Remove `up`.")
        (triangles, unit), up = blender.read(path, job.object), "Z"
    elif job.object:
        raise PartError("`object` names a cabinet inside a .blend file, but the input is not one.")
    else:
        (triangles, up), unit = read_mesh(path), 1.0
    unit, up = METRES_PER_UNIT[job.units] if job.units else unit, (job.up or up).upper()
    return (triangles.reshape(-1, 3) @ (unit * TO_Z_UP[up].T)).reshape(-1, 3, 3), unit, up


def _write_entry(part: Part, job: Job, staging: Path) -> dict[str, Any]:
    files = {"mesh": f"{part.name}.ply"} | {
        key: f"{part.name}.{key}" for key in job.export if key not in ("ply", "blend")
    }
    for name in files.values():
        write_part(part, staging / name, job.print.scale)
    return part.as_json() | files


def _run(job: Job, source: Path, staging: Path, models: Models, blender: BlendFiles | None) -> Result:
    from_blend = source.suffix.lower() == ".blend"
    if blender is None and (from_blend or "blend" in job.export):
        raise PartError(
            "Only Blender reads and writes .blend files. Run: blender -b --python batch.py -- JOBS --out DIR"
        )
    triangles, unit, up = _read_input(job, source, blender)
    completions = complete(Furniture(triangles), job.request, models)
    parts = [completion.part for completion in completions]
    files = {}
    if blender and "blend" in job.export:
        files["blend"] = "scene.blend"
        scene = (None, unit) if from_blend else (triangles, 1.0)
        blender.write(staging / files["blend"], completions, job.request, *scene)
    return {
        "format": FORMAT,
        "status": "failed" if any(part.faults for part in parts) else "ok",
        "message": " ".join(part.complaint for part in parts if part.faults),
        "units": next(
            (name for name, metres in METRES_PER_UNIT.items() if abs(metres / unit - 1) < 1e-6), f"{unit:g} m"
        ),
        "up": up,
        "device": models.device.type,
        "parts": [_write_entry(part, job, staging) for part in parts],
        "files": files,
    }


def _inputs(entries: list[Any], base: Path) -> set[Path]:
    paths = set()
    for entry in entries:
        with suppress(TypeError, KeyError, ValueError, OSError, RuntimeError):
            paths.add(Job.model_construct(input=entry["input"]).input_path(base).resolve())
    return paths


def run_jobs(entries: list[Any], base: Path, out: Path, models: Models, blender: BlendFiles | None = None) -> int:
    """Runs a job file's entries, whose inputs are relative to `base`. Returns how many failed."""
    taken: set[str] = set()
    inputs, failed = _inputs(entries, base), 0
    for number, entry in enumerate(tqdm(entries, unit="job"), 1):
        label, started = f"job {number}", time.perf_counter()
        try:
            label = folder_name(entry, taken)
            with staging_for(out / label) as staging:
                try:
                    job = parse_job(entry)
                    result = _run(job, job.input_path(base), staging, models, blender)
                    refuse_to_overwrite(result, out / label, inputs)
                except Exception as error:
                    result = failure(explain(error))
                publish(result | {"seconds": round(time.perf_counter() - started, 4)}, staging, inputs)
        except (PartError, OSError) as error:
            result = failure(explain(error))
        if result["status"] != "ok":
            failed += 1
            tqdm.write(f"{label}: {result['message']}", sys.stderr)
    print(f"{len(entries) - failed} of {len(entries)} ok. Results are in {out}", file=sys.stderr)
    return failed
