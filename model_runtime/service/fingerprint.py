"""What a result depends on, so that a run can tell whether it is still current."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .staging import Digests, digest

ROOT = Path(__file__).resolve().parents[2]
CHANGED = "changed during the run"  # in place of a digest, so that no file matches it


def checksum(value: Any) -> str:
    """The SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def stamps(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    """Each file's name, size and time of change."""
    return sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file())


def weight_stamps(folder: str) -> list[tuple[str, int, int]]:
    return stamps(Path(folder).glob("*.safetensors")) if folder else []


def program_stamps(weights: str, encoders: str) -> list[tuple[str, int, int]]:
    """Of PhysPart's own code and weights, and of the user's folders of weights and encoders, if any."""
    own = (path for package in ("model_runtime", "physpart_blender") for path in (ROOT / package).rglob("*"))
    found = stamps(path for path in own if path.suffix in (".py", ".safetensors")) + weight_stamps(weights)
    return found + (stamps(Path(encoders).glob("*/*")) if encoders else [])


def disk_time(staging: Path) -> int:
    """The time in nanoseconds by the clock that dates files, which is coarser than Python's and may be a server's."""
    staging.touch()
    return staging.stat().st_mtime_ns


def _changed_between(path: Path, start: int, end: int) -> bool:
    """A missing file may have been deleted after it was read, which its folder's time shows."""
    with suppress(OSError, ValueError):
        status = (path if path.exists() else path.parent).stat()
        return any(start < time <= end for time in (status.st_mtime_ns, status.st_ctime_ns))
    return False


def source_digests(sources: Iterable[Path], base: Path, started: int, staging: Path) -> Digests:
    """The digest of each file that a job read, by its path from `base`. A file that it did not find has ""."""
    found = {path: digest(path) for path in dict.fromkeys(sources)}
    now = disk_time(staging)
    return {
        (path.relative_to(base) if path.is_relative_to(base) else path).as_posix(): (
            CHANGED if _changed_between(path, started, now) else content
        )
        for path, content in found.items()
    }
