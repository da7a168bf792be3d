"""The worker process: keeps the networks loaded, reads tasks from standard input and answers on standard output."""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from ..errors import FrontExists, PartError, explain
from ..model.asset import Asset
from .fingerprint import weight_stamps
from .messages import Kept, receive, send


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


@contextmanager
def _importing() -> Iterator[None]:
    """Modules last as long as the process, so the collector need not go through them, now or later."""
    gc.disable()
    try:
        yield
    except (ImportError, OSError) as error:
        raise PartError(
            f"The Python at {sys.executable} cannot load PhysPart's runtime: {error}. "
            "Install the extension's zip for this system, or choose another Python in the preferences."
            + (" Windows also needs Microsoft's Visual C++ Redistributable (x64)." if os.name == "nt" else "")
        ) from error
    finally:
        gc.freeze()
        gc.enable()


@lru_cache(1)
def _models(blender: _Blender, weights: str, device: str, *stamps: object) -> Any:
    """The networks load again when the weights or the device change, or after a failure."""
    blender.progress("Starting")
    with _importing():
        import torch

        from ..networks.models import WEIGHTS, Models, best_device
    torch.set_num_threads(1)  # the networks are so small that a second thread costs more than it saves
    return Models.load(Path(weights or WEIGHTS), best_device(device))


@cache
def _table(name: str) -> Callable[..., dict[str, Callable[..., Any]]]:
    with _importing():
        return import_module(f".{name}", __package__).tasks


def _task(name: str, blender: _Blender, weights: str = "", device: str = "auto") -> Callable[..., Any]:
    """Files and words need many more libraries than parts do, which are imported only when they are first needed."""
    if name == "batch":
        return partial(_batch, blender)
    models = _models(blender, weights, device, *weight_stamps(weights))
    tables = (_table(module)(models, device, blender) for module in ("part_tasks", "file_tasks"))
    return next(table[name] for table in tables if name in table)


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
            reply = {"answer": _task(message["task"], blender, **message["models"])(*message["arguments"])}
        except Exception as error:
            reply = {"error": explain(error), "front_exists": isinstance(error, FrontExists)}
        with suppress(BrokenPipeError):  # the client was killed, so the next read ends the loop
            send(outbox, reply)
