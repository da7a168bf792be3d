"""Times warm jobs on unseen procedural furniture through each way in, and measures what guidance earns."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import torch
import trimesh

from .. import register, unregister
from ..model_runtime.articulation import Array, Part, transform
from ..model_runtime.client import Worker
from ..model_runtime.furnish import complete
from ..model_runtime.furniture import Furniture
from ..model_runtime.jobs import parse_job, read_entries
from ..model_runtime.kinds import DOOR, DRAWER, KINDS
from ..model_runtime.mesh_files import read_mesh
from ..model_runtime.networks.models import Models
from ..model_runtime.request import Request
from ..model_runtime.solids import solid_from
from ..model_runtime.soup import bisect, bounds, normals_and_areas, scatter
from ..physpart_blender.parts import furniture_object
from ..physpart_blender.pointing import keep_mark
from ..training.unseen import Case, unseen_cases, write_jobs
from . import samples

ROOT = Path(__file__).resolve().parent.parent


def penetration(furniture: Array, part: Part) -> float:
    """The summed depth, in metres, of the furniture's surface points (one a square centimetre) in five poses."""
    count = int(normals_and_areas(furniture)[1].sum() * 1e4)
    points, solid, total = (
        scatter(furniture, count, np.random.default_rng(0)),
        solid_from(part.vertices, part.faces),
        0.0,
    )
    low, high = bounds(part.vertices)
    for amount in np.linspace(0, part.joint.limit, 5):
        seen = transform(np.linalg.inv(part.joint.pose(amount)), points)
        seen = seen[((seen > low) & (seen < high)).all(axis=1)]
        seen = seen[np.array(solid.winding_number(seen), bool)] if len(seen) else seen
        if len(seen):
            total += trimesh.proximity.closest_point_naive(trimesh.Trimesh(part.vertices, part.faces), seen)[1].sum()
    return total


def seconds(action: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    start = time.perf_counter()
    action(*arguments, **keywords)
    return time.perf_counter() - start


def yardstick() -> float:
    """Eleven 2048 x 2048 matrix products."""
    matrix = torch.rand(2048, 2048)
    return min(seconds(lambda: [matrix @ matrix for _ in range(11)]) for _ in range(3))


def _through_batch(command: list[str], folder: Path, cases: list[Case], match: bool) -> list[float]:
    jobs: list[dict[str, Any]] = []
    for number, (triangles, mark, truth) in enumerate([cases[0], *cases]):
        trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles)).export(folder / f"{number}.ply")
        jobs.append(
            {
                "name": str(number),
                "input": f"{number}.ply",
                "kind": truth.kind,
                "mark": vars(mark),
                "match_siblings": match,
            }
        )
    (folder / "jobs.json").write_text(json.dumps({"jobs": jobs}))
    subprocess.run([*command, str(folder / "jobs.json"), "--out", str(folder), "--redo"], capture_output=True)
    return [json.loads((folder / job["name"] / "result.json").read_text())["seconds"] for job in jobs[1:]]


def _through_sidebar(cases: list[Case], match: bool) -> list[float]:
    times = []
    for triangles, mark, truth in [cases[0], *cases]:
        bpy.ops.wm.read_homefile(use_empty=True)
        settings = bpy.context.scene.physpart
        settings.cabinet, settings.kind, settings.match_siblings = (
            furniture_object(triangles),
            truth.kind.upper(),
            match,
        )
        keep_mark(bpy.context, mark)
        start = time.perf_counter()
        with suppress(RuntimeError):  # a refusal takes the artist's time too
            bpy.ops.physpart.complete_part()
        times.append(time.perf_counter() - start)
    return times[1:]


def _other_features(triangles: Array, folder: Path) -> dict[str, float]:
    bpy.ops.wm.read_homefile(use_empty=True)
    settings, operators = bpy.context.scene.physpart, bpy.ops.physpart
    settings.cabinet, settings.kind, settings.grip = furniture_object(triangles), "DOOR", "AUTO"
    settings.printing.ratio = 5
    times = {"Find Slots": seconds(operators.find_slots)}
    keep_mark(bpy.context, samples.DOOR_MARK)
    times["Door with its handle"] = seconds(operators.complete_part)
    times["Check Motion"] = seconds(operators.check_motion)
    times["Dragged face"] = seconds(operators.drag_face, face=2, distance=-0.05)
    times["Next Variation"] = seconds(operators.next_variation)
    times["Export STL"] = seconds(operators.export_stl, filepath=str(folder / "door.stl"))
    for name in ("STL", "3MF"):
        times[f"Print, {name}, 1:5"] = seconds(operators.export_print, filepath=str(folder / "print"), format=name)
    for name in ("URDF", "MJCF", "GLB"):
        times[name] = seconds(operators.export_simulation, filepath=str(folder / "object"), format=name)
    times["Gripper"] = seconds(operators.try_gripper)
    return times


def _complete_all() -> float:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.physpart.cabinet = furniture_object(samples.twelve_slot_unit())
    return seconds(bpy.ops.physpart.complete_all)


def _dense_sideboard(edge: float) -> Case:
    triangles = np.concatenate(list(samples.sideboard().values()))
    door = complete(Furniture(triangles), Request("door", samples.DOOR_MARK), Models.load())[0].part
    return bisect(triangles, lambda extent: extent.max(axis=1) > edge), samples.DOOR_MARK, door


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


def time_jobs(count: int, folder: Path) -> None:
    unit = yardstick()
    print(f"One yardstick is {unit:.2f} s. Times are in yardsticks: median (95th percentile).\n")
    ways: dict[str, Callable[[list[Case], bool], list[float]]] = {
        "physpart batch": partial(_through_batch, [str(Path(sys.executable).with_name("physpart")), "batch"], folder),
        "batch.py": partial(_through_batch, [sys.executable, str(ROOT / "batch.py"), "--"], folder),
        "sidebar": _through_sidebar,
    }

    def row(name: str, cases: list[Case], match: bool) -> None:
        cells = ("{:.2f} ({:.2f})".format(*np.percentile(way(cases, match), [50, 95]) / unit) for way in ways.values())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    print(f"| Job | {' | '.join(ways)} |")
    for kind in KINDS.values():
        row(f"{kind.name}, generated", list(unseen_cases(kind, count)), False)
    row("all kinds, default settings", [case for kind in KINDS.values() for case in unseen_cases(kind, count)], True)
    print(f"Peak memory of any process so far: {_peak_megabytes():.0f} MB")
    print(f"Complete All, 12 slots: {_complete_all() / unit:.2f}")
    large = [_dense_sideboard(edge) for edge in (0.023, 0.0068)]
    for case in large:
        row(f"door, {len(case[0]):,} triangles", [case], True)
    print(f"Peak memory of any process so far: {_peak_megabytes():.0f} MB")
    for triangles in (_dense_sideboard(9)[0], large[0][0]):
        print(
            f"{len(triangles):,} triangles:",
            {name: round(t / unit, 2) for name, t in _other_features(triangles, folder).items()},
        )


def measure_memory(count: int, folder: Path) -> None:
    """One worker's resident memory as a long batch goes on. Linux only."""
    entries, worker = read_entries(write_jobs(50, folder)), Worker()
    for number in range(1, count + 1):
        entry = entries[number % 50] | {"seed": number // 50, "grip": "auto" if number % 4 == 0 else "none"}
        worker.call(
            "job",
            {
                "entry": entry,
                "base": str(folder),
                "folder": str(folder / "job"),
                "inputs": [],
                "pictured": False,
                "fingerprint": "",
            },
            False,
        )
        if number % (count // 5) == 0:
            print(
                f"After {number} jobs: {int(Path(f'/proc/{worker.pid}/statm').read_text().split()[1]) / 256:.0f} MB",
                flush=True,
            )
    worker.stop()


def measure_guidance(cases: Iterable[tuple[Array, Request]]) -> None:
    models, depths = Models.load(), {kind.name: np.zeros(2) for kind in (DRAWER, DOOR)}
    for triangles, request in cases:
        for guided in (False, True) if request.kind in depths else ():
            ablated = replace(request, guidance=guided, fit=False, match_siblings=False)
            depths[request.kind][int(guided)] += penetration(
                triangles, complete(Furniture(triangles), ablated, models)[0].part
            )
    for kind, (unguided, steered) in depths.items():
        print(f"{kind}: penetration {unguided:.3f} m unguided, {steered:.3f} m guided")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev.py benchmark", description=__doc__)
    parser.add_argument("--count", type=int, default=30, help="objects of each kind")
    parser.add_argument("--memory", type=int, metavar="JOBS", help="instead, watch a worker's memory over a long batch")
    parser.add_argument("--guidance", type=Path, metavar="JOBS.json", help="instead, measure guidance on Z-up meshes")
    options = parser.parse_args()
    count = options.count
    if options.guidance:
        jobs = map(parse_job, read_entries(options.guidance))
        return measure_guidance((read_mesh(options.guidance.parent / job.input)[0], job.request) for job in jobs)
    if options.memory:
        with tempfile.TemporaryDirectory() as folder:
            return measure_memory(options.memory, Path(folder))
    register()
    try:
        with tempfile.TemporaryDirectory() as folder:
            time_jobs(count, Path(folder))
    finally:
        unregister()
    measure_guidance(
        (mesh, Request(kind.name, mark)) for kind in (DRAWER, DOOR) for mesh, mark, _ in unseen_cases(kind, count)
    )


if __name__ == "__main__":
    main()
