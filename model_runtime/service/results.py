"""A job's result folder. Its `result.json` comes last, and records what the job read and what it wrote."""

import json
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

from ..errors import PartError, explain
from ..model.names import unique_name
from .fingerprint import CHANGED, checksum, disk_time, source_digests
from .queued_job import QueuedJob
from .staging import (
    Digests,
    digest,
    digests_in,
    is_among,
    is_inside,
    is_unchanged,
    recover,
    replace_files,
    require_replaceable,
    staging_in,
)

REPORT = "result.json"
FORMAT = 1
PART_FILES = ("mesh", "stl", "obj")
BACKUP = "earlier"  # the subfolder that keeps a result which recorded no digests
COPY_SECONDS = 1.0  # copying a folder can date a file this much after its result.json, though nobody edited it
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


def main_input(entry: Any, base: Path) -> list[Path]:
    """The file that an unchecked entry names as its `input` or `image`, if any."""
    with suppress(AttributeError, TypeError, KeyError, ValueError, OSError, RuntimeError):
        path = input_path(entry.get("input") or entry["image"], base)
        path.resolve()  # raises for a name that no file can have
        return [path]
    return []


def origin_of(entry: Any, base: Path, folder: Path) -> str:
    """The job's input file, as a path from its result folder, or else its prompt."""
    for path in main_input(entry, base):
        with suppress(ValueError):  # on another drive
            return Path(os.path.relpath(path.resolve(), folder)).as_posix()
        return path.resolve().as_posix()
    return str(entry.get("prompt", ""))


def files_of(result: Result) -> set[str]:
    """The files that a result lists."""
    own = {part[key] for part in result["parts"] for key in PART_FILES if key in part}
    return own | {*result["files"].values(), *result.get("assets", ())}


def _read_report(folder: Path) -> Result:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        result = json.loads((folder / REPORT).read_bytes())
        names = files_of(result) | {*result.get("written", {}).keys()}
        if result["format"] == FORMAT and failure("").keys() - {"notes"} <= result.keys():
            paths = [*names, *result.get("sources", {}).keys()]
            if all(isinstance(path, str) for path in paths):
                return {"notes": []} | result
    return {}


def read_result(folder: Path) -> Result:
    """The result that an earlier run left in the folder, or {} if there is none."""
    with suppress(OSError):  # such as a name too long, which writing the result then reports
        recover(folder)
    return _read_report(folder)


def _is_of_another(earlier: Result, origin: str) -> bool:
    return bool(earlier.get("written")) and earlier.get("origin") != origin


def free_name(name: str, entry: Any, base: Path, out: Path) -> str:
    """The name or, if that folder holds the result of another input or prompt, the name with a number."""
    origin = origin_of(entry, base, out / name)
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(one for one in names if not _is_of_another(read_result(out / one), origin))


def _edited(earlier: Result, folder: Path) -> list[str]:
    written = earlier.get("written", {})
    return [name for name in written if (folder / name).is_file() and digest(folder / name) != written[name]]


def _edit_note(name: str) -> str:
    return f"{name} has changed since it was written, and was left as it is."


def finished(job: QueuedJob, earlier: Result, digest_of: Callable[[Path], str]) -> Result | None:
    """The earlier result, if it is of this very job, its files are all there, and nothing that it read has changed."""
    if (
        earlier.get("fingerprint") != job.fingerprint
        or (job.preview and "preview" not in earlier["files"])
        or not all((job.folder / name).is_file() for name in earlier.get("written", ()))
        or any(digest_of(job.base / name) != content for name, content in earlier.get("sources", {}).items())
    ):
        return None
    return earlier | {"notes": list(dict.fromkeys([*earlier["notes"], *map(_edit_note, _edited(earlier, job.folder))]))}


def _written(earlier: Result, folder: Path) -> Digests:
    """What the earlier run wrote. 0.2.0 recorded no digests, so its files count as edited if they are newer than it."""
    if not earlier:
        return {}
    report = {REPORT: digest(folder / REPORT)}
    if "written" in earlier:
        sealed = earlier.get("checksum") == checksum({key: earlier[key] for key in earlier if key != "checksum"})
        written = earlier["written"] | (report if sealed else {REPORT: CHANGED})
    else:
        latest = (folder / REPORT).stat().st_mtime + COPY_SECONDS
        paths = {name: folder / name for name in files_of(earlier) if (folder / name).is_file()}
        written = {name: digest(path) if path.stat().st_mtime <= latest else CHANGED for name, path in paths.items()}
        written |= report
    return {name: content for name, content in written.items() if is_inside(name, folder)}


def _back_up(names: list[str], folder: Path, staging: Path) -> str:
    """Stages copies of the files in a new subfolder, and returns its name."""
    backup = unique_name(BACKUP, {path.name.casefold() for path in folder.iterdir()})
    for name in names:
        (staging / backup / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, staging / backup / name)
    return backup


def _worth(result: Result) -> tuple[bool, bool]:
    """Orders results: ok, above failed with parts to look at, above failed with nothing."""
    return result["status"] == "ok", result["status"] == "ok" or bool(files_of(result))


def _publish(result: Result, job: QueuedJob, staging: Path) -> Result:
    """Puts the staged files and the result in place of the earlier run's, and returns the result as it was written."""
    folder, earlier = job.folder, _read_report(job.folder)
    if earlier and _worth(result) < _worth(earlier):
        return result | {"message": f"{result['message']} The earlier result in {folder} was kept.", "files": {}}
    if job.auto_named and _is_of_another(earlier, job.origin):
        raise PartError(f"Another run has just taken the folder {folder}. Run the command again.")
    sources = result.get("sources", {})
    inputs = [*job.protected, *(job.base / name for name in sources)]
    new, written, notes = digests_in(staging), _written(earlier, folder), list(result["notes"])
    # A run that only adds the preview has no need to replace a file that was edited.
    adds_preview = job.preview and earlier.get("fingerprint") == job.fingerprint and earlier.get("sources") == sources
    edited = {name: earlier["written"][name] for name in _edited(earlier, folder) if adds_preview and name in new}
    new = {name: content for name, content in new.items() if name not in edited}
    require_replaceable(folder, new | {REPORT: ""}, written, inputs)

    own = [name for name in written if is_unchanged(folder / name, written[name])]
    stale = [name for name in own if name not in new and name != REPORT]
    # An input in the folder may need the files beside it, as a URDF does its meshes.
    reads_folder = any(is_among(folder / name, inputs) for name in written)
    spared, stale = ({name: written[name] for name in stale}, []) if reads_folder else ({}, stale)
    recorded = spared | new | edited
    if "written" not in earlier and any(new.get(name) != written[name] for name in own if name != REPORT):
        backup = _back_up(own, folder, staging)
        new |= {f"{backup}/{name}": written[name] for name in own}
        notes.append(f"The earlier result did not record its files' contents, so a copy is in {folder / backup}.")
    notes += map(_edit_note, edited)
    result = json.loads(json.dumps(result | {"notes": notes, "origin": job.origin, "written": recorded}))
    result["checksum"] = checksum(result)
    (staging / REPORT).write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")
    replace_files(staging, new | {REPORT: digest(staging / REPORT)}, stale)
    return result


def publish_failure(job: QueuedJob, message: str, seconds: float = 0.0) -> Result:
    """The result of a job that made nothing. It is written only if that displaces nothing of worth."""
    result = failure(message) | {"seconds": seconds}
    with suppress(PartError), staging_in(job.folder) as staging:
        return _publish(result, job, staging)
    return result


def produce(job: QueuedJob, make: Callable[[Path], Result]) -> Result:
    """Calls `make` with a folder to write to, and publishes its files and result. Any error becomes a failed result.

    `make` lists the paths of the files that it read under `sources`.
    """
    started = time.perf_counter()
    try:
        with staging_in(job.folder) as staging:
            disk_started = disk_time(staging)
            result = make(staging)
            read = [*main_input(job.entry, job.base), *result["sources"]]
            result["sources"] = sources = source_digests(read, job.base, disk_started, staging)
            result["notes"] += [
                f"{name} changed while the job ran, so the next run does the job again."
                for name in sources
                if sources[name] == CHANGED and (job.base / name).is_file()
            ]
            result |= {"fingerprint": job.fingerprint, "seconds": round(time.perf_counter() - started, 4)}
            return _publish(result, job, staging)
    except Exception as error:
        return publish_failure(job, explain(error), round(time.perf_counter() - started, 4))
