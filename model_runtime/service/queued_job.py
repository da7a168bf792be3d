"""A job as the batch hands it to a worker."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class QueuedJob:
    entry: dict[str, Any]  # from the job file, not yet checked
    base: Path  # the folder that the entry's paths start from
    folder: Path  # of its result
    fingerprint: str = ""  # of the entry, the program and the weights
    origin: str = ""  # tells its input from others of the same stem
    auto_named: bool = False  # if so, it may not replace the result of another origin
    protected: tuple[Path, ...] = ()  # files in `folder` that any job of the batch reads
    preview: bool = False
    weights: str = ""
    encoders: str = ""
    allow_download: bool = False
    device: str = "auto"
