"""The warm process that Blender talks to, over its standard input and output."""

import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import IO, Any

from .articulation import Array
from .errors import PartError, explain
from .messages import receive, send


class _Blender:
    """The other end of the pipe, which reads and writes .blend files for a batch."""

    def __init__(self, inbox: IO[bytes], outbox: IO[bytes]) -> None:
        self.inbox, self.outbox = inbox, outbox

    def _ask(self, favour: str, *arguments: Any) -> Any:
        send(self.outbox, {"favour": favour, "arguments": arguments})
        reply = receive(self.inbox)
        if "error" in reply:
            raise PartError(reply["error"])
        return reply["answer"]

    def read(self, path: Path, name: str | None) -> tuple[Array, float]:
        return self._ask("read", str(path), name)

    def write(self, path: Path, *contents: Any) -> None:
        self._ask("write", str(path), *contents)

    def progress(self, stage: str) -> None:
        send(self.outbox, {"progress": stage})


@cache
def _tasks(blender: _Blender) -> dict[str, Callable[..., Any]]:
    """Loads the runtime. A failure is not cached, so the next request tries again."""
    blender.progress("Starting")
    try:
        from .cavity import cavity_for
        from .existing import first_hit, joint_for
        from .furniture import Furniture
        from .jobs import read_entries
        from .networks.models import Models
        from .pipeline import complete
        from .runner import run_jobs
        from .slots import find_slots
    except (ImportError, OSError) as error:
        raise PartError(
            f"The Python at {sys.executable} cannot load PhysPart's runtime: {error}. "
            "Install the extension's zip for this system, or choose another Python in the preferences."
        ) from error
    models = Models.load()
    return {
        "device": lambda: models.device_name,
        "complete": lambda triangles, request: complete(Furniture(triangles), request, models, blender.progress),
        "slots": lambda triangles: find_slots(Furniture(triangles), models),
        "cavity": lambda triangles, mark: cavity_for(Furniture(triangles), mark, models),
        "hits": lambda checks: [first_hit(*check) for check in checks],
        "joint": lambda triangles, *rest: joint_for(Furniture(triangles), *rest),
        "batch": lambda jobs, out: run_jobs(read_entries(Path(jobs)), Path(jobs).parent, Path(out), models, blender),
    }


def main() -> None:
    # Whatever a library prints must not land among the messages.
    outbox = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    blender = _Blender(sys.stdin.buffer, outbox)
    while True:
        try:
            message = receive(blender.inbox)
        except EOFError:
            return
        try:
            reply = {"answer": _tasks(blender)[message["task"]](*message["arguments"])}
        except Exception as error:
            reply = {"error": explain(error)}
        send(outbox, reply)
