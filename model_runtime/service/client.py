"""Starts the worker process and sends it tasks, either in the background or waiting for the answer."""

import os
import site
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from ..errors import FrontExists, PartError, explain
from .messages import Kept, receive, send

ROOT = Path(__file__).resolve().parents[2]
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
START = "import sys; sys.path[:0] = sys.argv[1:]; from model_runtime.service.worker import main; main()"


def _bundled_wheels() -> list[str]:
    """The folder that Blender unpacks extensions' wheels into: .local/lib/python3.x/site-packages, anywhere."""
    folders = (entry for entry in sys.path if Path(entry).match(".local/lib/python3.*/site-packages"))
    return [folder for folder in folders if folder != site.getusersitepackages()]


def _blenders_usd() -> list[str]:
    """The zip bundles no USD. Blender's Python has it on its path, but the bpy module keeps it in a folder apart."""
    if find_spec("pxr") or "bpy" not in sys.modules:
        return []
    resources = Path(sys.modules["bpy"].utils.resource_path("LOCAL"))
    return [str(package.parent) for package in resources.glob("python/lib/**/site-packages/pxr")]


def worker_command(python: str = "") -> list[str]:
    """The command line of a worker.

    It runs the chosen Python, else this one. A Blender without torch, in a checkout, runs the checkout's environment.
    """
    checkout = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    python = python or os.environ.get("PHYSPART_PYTHON", "")
    if not python and find_spec("torch") is None and checkout.exists():
        python = str(checkout)
    wheels = [] if python else _bundled_wheels()
    if python:
        flags = "-EP"  # PYTHONPATH is meant for Blender, but pip may have installed this Python's packages for the user
    else:
        flags = "-I" if wheels or sys.flags.ignore_environment else "-sP" if sys.flags.no_user_site else "-P"
    return [python or sys.executable, flags, "-c", START, str(ROOT), *wheels, *(_blenders_usd() if wheels else ())]


class Worker:
    """A runtime process that starts when first needed, and again whenever it has died or been stopped."""

    def __init__(self, quiet: bool = True, threads: int | None = None) -> None:
        self.stage = ""
        self._quiet = quiet
        self._environment = os.environ | dict.fromkeys(THREAD_LIMITS if threads else (), str(threads))
        self._process: subprocess.Popen[bytes] | None = None
        self._log: IO[bytes] | None = None
        self._kept = Kept()
        self._thread = ThreadPoolExecutor(1)

    def _running(self, python: str) -> subprocess.Popen[bytes]:
        command = worker_command(python)
        if self._process is None or self._process.poll() is not None or self._process.args != command:
            self.stop()
            self._kept = Kept()
            self._log = tempfile.TemporaryFile() if self._quiet else None  # noqa: SIM115 - lives with the process
            try:
                flags = getattr(subprocess, "CREATE_NO_WINDOW", 0) if self._quiet else 0
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, stderr=self._log, creationflags=flags, env=self._environment
                )
            except OSError as error:
                raise PartError(f"The Python at {command[0]} cannot be started: {error}") from error
        return self._process

    def _exchange(
        self, process: subprocess.Popen[bytes], log: IO[bytes] | None, kept: Kept, message: Any, commands: Any
    ) -> Any:
        assert process.stdin and process.stdout
        try:
            send(process.stdin, message, kept)
            while True:
                reply = receive(process.stdout)
                if "progress" in reply:
                    self.stage = reply["progress"]
                elif "command" in reply:
                    send(process.stdin, _outcome(getattr(commands, reply["command"]), reply["arguments"]))
                elif "error" in reply:
                    raise (FrontExists if reply.get("front_exists") else PartError)(reply["error"])
                else:
                    return reply["answer"]
        except (EOFError, OSError, ValueError) as error:
            process.kill()
            cause = f"exit code {process.wait()}{_last_line(log)}"
            raise PartError(f"PhysPart's worker stopped ({cause}). It restarts when you try again.") from error

    def submit(self, task: str, *arguments: Any, python: str = "", **models: str) -> Future[Any]:
        """Queues a task and returns at once. `models` may name the `weights` folder and the `device`."""
        self.stage = ""
        message = {"task": task, "arguments": arguments, "models": models}
        return self._thread.submit(self._exchange, self._running(python), self._log, self._kept, message, None)

    def call(self, task: str, *arguments: Any, python: str = "", commands: Any = None, **models: str) -> Any:
        """Runs a task and waits for its answer. Meanwhile the worker may call the methods of `commands`."""
        message = {"task": task, "arguments": arguments, "models": models}
        return self._exchange(self._running(python), self._log, self._kept, message, commands)

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        self._process = None


def _outcome(command: Callable[..., Any], arguments: list[Any]) -> dict[str, Any]:
    try:
        return {"answer": command(*arguments)}
    except Exception as error:
        return {"error": explain(error)}


def _last_line(log: IO[bytes] | None) -> str:
    if log is None:
        return ""
    log.seek(0)
    return "".join(f": {line}" for line in log.read().decode(errors="replace").strip().splitlines()[-1:])
