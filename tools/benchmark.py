"""Times warm jobs through each way in, against a yardstick and against the paper's way of sampling."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import trimesh

from .. import register, unregister
from ..model_runtime.complete.assembly import complete
from ..model_runtime.formats.mesh_files import read_mesh
from ..model_runtime.model.asset import Asset
from ..model_runtime.model.kinds import KINDS
from ..model_runtime.model.mesh import Mesh
from ..model_runtime.model.request import Request
from ..model_runtime.networks.models import Models
from ..model_runtime.service.client import Worker
from ..model_runtime.service.jobs import parse_job, read_entries
from ..model_runtime.service.queued_job import QueuedJob
from ..physpart_blender import session
from ..training.bench.cases import loaders
from ..training.unseen import Case, write_jobs
from . import samples, timing
from .paper_way import PaperWay
from .penetration import measure_guidance
from .timing import seconds

ROOT = Path(__file__).resolve().parent.parent
COMMANDS = {
    "physpart batch": [str(Path(sys.executable).with_name("physpart")), "batch"],
    "batch.py": [sys.executable, str(ROOT / "batch.py"), "--"],
}
KITCHEN_EDGE = 0.0175  # metres: a unit then has about 100,000 triangles
PROMPTS = {
    "five parts": timing.FIVE_PARTS,
    "a sideboard": "a sideboard with two drawers over two doors",
    "twelve drawers": "a dresser with twelve drawers",
}


def yardstick() -> float:
    """Eleven 2048 x 2048 matrix products."""
    matrix = torch.rand(2048, 2048)
    return min(seconds(lambda: [matrix @ matrix for _ in range(11)]) for _ in range(3))


def _through_commands(jobs: list[dict[str, Any]], folder: Path) -> list[list[float]]:
    """Each command's times. The first job is run once more beforehand, to warm the worker."""
    jobs = [job | {"name": str(number)} for number, job in enumerate([jobs[0], *jobs])]
    (folder / "jobs.json").write_text(json.dumps({"jobs": jobs}))
    times = []
    for command in COMMANDS.values():
        subprocess.run([*command, str(folder / "jobs.json"), "--out", str(folder), "--redo"], capture_output=True)
        times.append([json.loads((folder / job["name"] / "result.json").read_text())["seconds"] for job in jobs[1:]])
    return times


def _each_way(trials: list[tuple[Case, bool]], folder: Path) -> np.ndarray:
    jobs = []
    for number, ((triangles, mark, truth), match) in enumerate(trials):
        mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))
        mesh.export(folder / f"{number}.ply")
        jobs.append({"input": f"{number}.ply", "kind": truth.kind, "mark": vars(mark), "match_siblings": match})
    by_command = _through_commands(jobs, folder)
    timing.complete_part(_dense_sideboard(9))  # warmed as the commands' workers are, but with no memory of the mesh
    return np.array([*by_command, [timing.complete_part(*trial) for trial in trials]])


def _paper_way(cases: list[Case]) -> float:
    """The median for a few of the cases, on all the cores."""
    models = PaperWay.load()
    kind = KINDS[cases[0][2].kind].name
    requests = (
        (Asset.of_mesh(Mesh.of_triangles(mesh)), Request(kind, mark, match_siblings=False))
        for mesh, mark, _ in cases[:3]
    )
    return float(np.median([seconds(complete, *request, models) for request in requests]))


def _dense_sideboard(edge: float) -> Case:
    triangles = np.concatenate(list(samples.sideboard().values()))
    door = complete(
        Asset.of_mesh(Mesh.of_triangles(triangles)), Request("door", samples.DOOR_MARK), Models.load()
    ).parts[0]
    return samples.dense(triangles, edge), samples.DOOR_MARK, door


def _peak_memory() -> str:
    session.current.worker.stop()  # a process counts only once it has ended
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    timing.complete_all()  # warms the next worker
    return f"Peak memory of any worker so far: {peak:.0f} MB"


def time_jobs(cases: list[Case], folder: Path) -> None:
    unit = yardstick()

    def row(name: str, ways: Iterable[Any], note: str = "") -> None:
        spans = (np.percentile(times, [50, 95]) / unit for times in ways)
        print(f"| {name} |", *(f"{median:.3f} ({high:.3f}) |" for median, high in spans), note, flush=True)

    print(f"One yardstick is {unit:.2f} s. Times are in yardsticks: median (95th percentile).\n")
    for name, spent in timing.starting(cases[0]).items():
        print(f"{name}: {spent / unit:.3f}")
    print(f"| Job | {' | '.join(COMMANDS)} | sidebar | the paper's way |")
    times = _each_way([(case, match) for match in (True, False) for case in cases], folder).reshape(3, 2, -1)
    for kind in KINDS:
        if own := [number for number, case in enumerate(cases) if case[2].kind == kind]:
            slow = _paper_way([cases[number] for number in own])
            for name, ways in zip((kind, f"{kind}, no siblings"), times[..., own].swapaxes(0, 1), strict=True):
                row(name, ways, f"{slow / unit:.2f}, {slow / np.median(ways):.0f} times as long |")
    remade = [timing.remakes(case) for case in cases[:: 1 + len(cases) // 40]]
    for name in remade[0]:
        row(f"{name}, sidebar", [[one[name] for one in remade if one]])
    print(_peak_memory())


def time_scenes(folder: Path) -> None:
    """Each feature on a small scene and on heavy ones."""
    unit = yardstick()

    def show(name: str, times: dict[str, float]) -> None:
        print(f"{name}:", {feature: round(spent / unit, 3) for feature, spent in times.items()}, flush=True)

    small, *heavy = (_dense_sideboard(edge) for edge in (9, 0.023, 0.0068))
    print(f"One yardstick is {unit:.2f} s. Times are in yardsticks.")
    show("Starting", timing.starting(small))
    show("Twelve slots", {"All": min(timing.complete_all() for _ in range(2))})
    for case in (small, heavy[0]):
        show(f"{len(case[0]):,} triangles", timing.features(case[0], folder))
    for case in heavy:
        first = dict(zip([*COMMANDS, "sidebar"], _each_way([(case, True)], folder)[:, 0], strict=True))
        show(f"A door on {len(case[0]):,} triangles", first | timing.next_parts())
    for edge in (9, 0.023):
        cupboard = samples.dense(np.concatenate(list(samples.cupboard().values())), edge)
        show(f"{len(cupboard):,} triangles", {"Make Openable": timing.make_openable(cupboard)})
    print(_peak_memory())
    for units in (2, 20):
        show(f"{units} units", timing.kitchen(units, KITCHEN_EDGE))
        print(_peak_memory())


def time_objects(folder: Path) -> None:
    unit, seeds = yardstick(), range(5)
    print(f"One yardstick is {unit:.2f} s. Medians, in seconds.\n| Object | {' | '.join(COMMANDS)} | sidebar |")
    times = _through_commands([{"prompt": text, "seed": seed} for text in PROMPTS.values() for seed in seeds], folder)
    print(f"The first object from a cold worker: {timing.describe(timing.FIVE_PARTS, 0):.2f}")
    times.append([timing.describe(text, seed) for text in PROMPTS.values() for seed in seeds])
    for name, medians in zip(PROMPTS, np.median(np.reshape(times, (3, -1, len(seeds))), axis=2).T, strict=True):
        print(f"| {name} |", *(f"{median:.2f} |" for median in medians))
    print(_peak_memory())


def measure_memory(count: int, folder: Path) -> None:
    """One worker's resident memory as a long batch goes on. Linux only."""
    entries, worker = read_entries(write_jobs(50, folder)), Worker()
    for number in range(1, count + 1):
        entry = entries[number % 50] | {"seed": number // 50, "grip": "auto" if number % 4 == 0 else "none"}
        worker.call("job", QueuedJob(entry, folder, folder / "job"), False)
        if number % (count // 5) == 0:
            pages = int(Path(f"/proc/{worker.pid}/statm").read_text().split()[1])
            print(f"After {number} jobs: {pages / 256:.0f} MB", flush=True)
    worker.stop()


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev.py benchmark", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="of cases, as for `physpart bench`")
    parser.add_argument("--count", type=int, help="procedural objects of each kind (20), or the most from a folder")
    parser.add_argument("--objects", action="store_true", help="instead, time Describe Object")
    parser.add_argument("--scenes", action="store_true", help="instead, time each feature on small and heavy scenes")
    parser.add_argument("--memory", type=int, metavar="JOBS", help="instead, watch a worker's memory over a long batch")
    parser.add_argument("--guidance", type=Path, metavar="JOBS.json", help="instead, measure guidance on Z-up meshes")
    options = parser.parse_args()
    if options.guidance:
        jobs = map(parse_job, read_entries(options.guidance))
        return measure_guidance((read_mesh(options.guidance.parent / job.input)[0], job.request) for job in jobs)
    register()
    try:
        with tempfile.TemporaryDirectory() as folder:
            if options.memory:
                measure_memory(options.memory, Path(folder))
            elif options.scenes:
                time_scenes(Path(folder))
            elif options.objects:
                time_objects(Path(folder))
            else:
                time_jobs([case for load in loaders(options.folder, options.count) for case in load()], Path(folder))
    finally:
        unregister()


if __name__ == "__main__":
    main()
