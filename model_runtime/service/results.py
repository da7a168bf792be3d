"""A job's result folder. Files appear in it whole or not at all, and `result.json` comes last."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import PartError

REPORT = "result.json"
FORMAT = 1
PART_FILES = ("mesh", "stl", "obj")
UNFINISHED = ".unfinished-"
Result = dict[str, Any]


def failure(message: str) -> Result:
    return {
        "format": FORMAT,
        "status": "failed",
        "seconds": 0.0,
        "message": message,
        "notes": [],
        "parts": [],
        "files": {},
    }


def input_path(name: str, base: Path) -> Path:
    return base / Path(PureWindowsPath(name).as_posix()).expanduser()


def stamps(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    return sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file())


def weight_stamps(folder: str) -> list[tuple[str, int, int]]:
    return stamps(Path(folder).glob("*.safetensors")) if folder else []


def files_of(result: Result) -> set[str]:
    own = {part[key] for part in result["parts"] for key in PART_FILES if key in part}
    return own | {*result["files"].values(), *result.get("assets", ())}


def _earlier(folder: Path) -> tuple[Result, set[Path]]:
    """An earlier run's result and those of its files that lie in the folder; nothing if there is none to read."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        result = json.loads((folder / REPORT).read_bytes())
        paths = {(folder / name).resolve() for name in files_of(result)}
        return result, {path for path in paths if path.is_relative_to(folder.resolve())}
    return {}, set()


def finished(folder: Path, fingerprint: str) -> Result | None:
    """The result of this very job, if a run has left it whole."""
    result, paths = _earlier(folder)
    return result if result.get("fingerprint") == fingerprint and all(path.is_file() for path in paths) else None


@contextmanager
def staging_for(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for left_by_a_killed_run in folder.glob(f"{UNFINISHED}*"):
        shutil.rmtree(left_by_a_killed_run, ignore_errors=True)
    with TemporaryDirectory(prefix=UNFINISHED, dir=folder, ignore_cleanup_errors=True) as staging:
        yield Path(staging)


def refuse_to_overwrite(result: Result, folder: Path, inputs: set[Path]) -> None:
    for name in files_of(result):
        if (folder / name).resolve() in inputs:
            raise PartError(f"The result would overwrite the input {folder / name}. Choose another `name` or --out.")


def publish(result: Result, staging: Path, inputs: set[Path]) -> None:
    """Replaces an earlier run's files, and nothing else that is in the folder."""
    folder = staging.parent
    # An input that is an earlier result may need that result's other files, as URDF does its meshes.
    stale = set() if inputs else _earlier(folder)[1]
    (staging / REPORT).write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")
    for path in (folder / REPORT, *stale):
        path.unlink(missing_ok=True)
    for name in [*files_of(result), REPORT]:
        (folder / name).parent.mkdir(exist_ok=True)
        (staging / name).replace(folder / name)
