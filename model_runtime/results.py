"""A job's result folder. Files appear in it whole or not at all, and `result.json` comes last."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .errors import PartError

REPORT = "result.json"
FORMAT = 1
PART_FILES = ("mesh", "stl", "obj", "glb")
Result = dict[str, Any]


def failure(message: str) -> Result:
    return {"format": FORMAT, "status": "failed", "seconds": 0.0, "message": message, "parts": [], "files": {}}


def files_of(result: Result) -> set[str]:
    return {part[key] for part in result["parts"] for key in PART_FILES if key in part} | set(result["files"].values())


@contextmanager
def staging_for(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=folder) as staging:
        yield Path(staging)


def refuse_to_overwrite(result: Result, folder: Path, inputs: set[Path]) -> None:
    for name in files_of(result):
        if (folder / name).resolve() in inputs:
            raise PartError(f"The result would overwrite the input {folder / name}. Choose another `name` or --out.")


def publish(result: Result, staging: Path, inputs: set[Path]) -> None:
    """Replaces an earlier run's files, and nothing else that is in the folder."""
    folder, stale = staging.parent, set()
    with suppress(OSError, ValueError, KeyError, TypeError):
        stale = files_of(json.loads((folder / REPORT).read_bytes()))
    (staging / REPORT).write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")
    (folder / REPORT).unlink(missing_ok=True)
    for path in folder.iterdir():
        if path.name in stale and path.resolve() not in inputs:
            path.unlink()
    for name in [*files_of(result), REPORT]:
        (staging / name).replace(folder / name)
