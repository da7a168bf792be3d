"""The worker process: keeps the networks loaded, reads tasks from standard input and answers on standard output."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any

from ..errors import FrontExists, PartError, explain
from ..geometry.surface import Surface
from ..model.asset import Asset
from .fingerprint import weight_stamps
from .messages import Kept, receive, send
from .queued_job import QueuedJob


class _Blender:
    """The other end of the pipe, which reads and writes .blend files for a batch."""

    def __init__(self, inbox: IO[bytes], outbox: IO[bytes]) -> None:
        self.inbox, self.outbox = inbox, outbox

    def _ask(self, command: str, *arguments: Any) -> Any:
        send(self.outbox, {"command": command, "arguments": arguments})
        reply = receive(self.inbox)
        if "error" in reply:
            raise PartError(reply["error"])
        return reply["answer"]

    def read(self, path: Path, *options: Any) -> tuple[Asset, float]:
        return self._ask("read", str(path), *options)

    def write(self, path: Path, *contents: Any) -> None:
        self._ask("write", str(path), *contents)

    def write_object(self, path: Path, *contents: Any) -> None:
        self._ask("write_object", str(path), *contents)

    def write_opened(self, path: Path, *contents: Any) -> None:
        self._ask("write_opened", str(path), *contents)

    def progress(self, stage: str) -> None:
        send(self.outbox, {"progress": stage})


@lru_cache(1)
def _tasks(blender: _Blender, weights: str, device: str, *stamps: object) -> dict[str, Callable[..., Any]]:
    """The tasks by name. The networks load again when the weights or the device change, or after a failure."""
    blender.progress("Starting")
    try:
        import torch

        from ..analysis.furniture import Furniture
        from ..complete.cavity import cavity_for
        from ..complete.complete_all import complete_all
        from ..complete.slots import find_slots_in
        from ..complete.tape_measure import for_fixing, for_opening
        from ..describe.pipeline import describe, object_models
        from ..formats.urdf_import import read_urdf
        from ..motion.check import first_hit
        from ..networks.models import WEIGHTS, Models, best_device, device_note
        from ..openable import pipeline as openable
        from ..openable.existing import rig_existing
        from ..simulation.gripper import try_opening
        from ..simulation.real_size import at_real_size
        from .complete_part import complete_part
        from .runner import run_job
        from .sidebar_export import export_stl, export_test_piece, export_to
    except (ImportError, OSError) as error:
        raise PartError(
            f"The Python at {sys.executable} cannot load PhysPart's runtime: {error}. "
            "Install the extension's zip for this system, or choose another Python in the preferences."
            + (" Windows also needs Microsoft's Visual C++ Redistributable (x64)." if os.name == "nt" else "")
        ) from error
    torch.set_num_threads(1)  # the networks are so small that a second thread costs more than it saves
    models = Models.load(Path(weights or WEIGHTS), best_device(device))

    def together(jobs: list[QueuedJob]) -> list[Any]:
        with ThreadPoolExecutor(len(jobs)) as pool:
            return list(pool.map(lambda job: run_job(job, models, None), jobs))

    return {
        "device": lambda: ". ".join(filter(None, (models.device_name, device_note(device)))),
        "complete": lambda asset, request: complete_part(asset, request, models, blender.progress),
        "slots": lambda asset, units: find_slots_in(asset, units, models),
        "cavity": lambda asset, mark: cavity_for(Furniture.of(asset), mark, models),
        "hit": lambda asset, part, joint: first_hit(part, joint, Surface(asset.mesh.triangles)),
        "rig": rig_existing,
        "propose": openable.propose,
        "propose at": openable.propose_at,
        "propose for": openable.propose_for,
        "front at": openable.front_at,
        "build": openable.build,
        "all": lambda asset, request, slots: complete_all(asset, request, models, [], blender.progress, slots),
        "opening": for_opening,
        "fixing": for_fixing,
        "export": lambda asset, target, *rest: export_to(asset, Path(target), *rest),
        "stl": lambda asset, target: export_stl(asset, Path(target)),
        "test piece": lambda target, fixing: export_test_piece(Path(target), fixing),
        "urdf": lambda path, settings: at_real_size(replace(read_urdf(Path(path)), simulation=settings))[0],
        "gripper": lambda asset: try_opening(at_real_size(asset)[0]),
        "describe": lambda wish, recipe=None, kept=None: describe(
            wish, object_models(models.device), recipe, kept, blender.progress
        ),
        "jobs": together,
        "job": lambda job, has_blender: run_job(job, models, blender if has_blender else None),
    }


def _batch(blender: _Blender, options: dict[str, Any]) -> int:
    """Blender's Python may lack what a batch needs, so this worker runs it, with workers of its own."""
    from .batch import run_batch
    from .jobs import read_entries

    return run_batch(read_entries(Path(options["jobs"])), Path(options["jobs"]).parent, options, blender)


def main() -> None:
    # Whatever a library prints must not land among the messages.
    outbox = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    blender, kept = _Blender(sys.stdin.buffer, outbox), Kept()
    while True:
        try:
            message = receive(blender.inbox, kept)
        except EOFError:
            return
        try:
            weights, device = message["models"].get("weights", ""), message["models"].get("device", "auto")
            tasks = (
                {"batch": partial(_batch, blender)}
                if message["task"] == "batch"
                else _tasks(blender, weights, device, *weight_stamps(weights))
            )
            reply = {"answer": tasks[message["task"]](*message["arguments"])}
        except Exception as error:
            reply = {"error": explain(error), "front_exists": isinstance(error, FrontExists)}
        with suppress(BrokenPipeError):  # the client was killed, so the next read ends the loop
            send(outbox, reply)
