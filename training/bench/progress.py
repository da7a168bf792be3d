"""Keeps each case's scores as soon as they are measured, so that a run that was stopped goes on from there."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ...model_runtime.service.fingerprint import checksum, program_stamps, stamps, weight_stamps
from ...model_runtime.service.staging import require_writable
from ..unseen import Case

Score = dict[str, Any]


@dataclass(frozen=True)
class Progress:
    folder: Path

    @classmethod
    def of_run(cls, out: Path, weights: Path, others: Path | None, device: str) -> Self:
        """Each set of code, weights and device has a subfolder of its own, so that only the same run is resumed."""
        code = stamps(Path(__file__).parents[1].rglob("*.py"))
        recipe = [program_stamps(str(weights), ""), code, weight_stamps(str(others or "")), device]
        require_writable(folder := out / f"run-{checksum(recipe)[:12]}")
        return cls(folder)

    def scores(self, case: Case, measure: Callable[[], list[Score]]) -> list[Score]:
        """A case is known by its contents, so a file that has changed is measured again."""
        furniture, mark, part = case
        key = hashlib.sha256(json.dumps([vars(mark), part.kind, part.joint.as_json()]).encode())
        for triangles in (furniture, part.triangles):
            key.update(triangles.tobytes())
        path = self.folder / f"{key.hexdigest()[:24]}.json"
        with suppress(OSError, ValueError):
            return json.loads(path.read_bytes())
        found, unfinished = measure(), path.with_suffix(f".{os.getpid()}.partial")
        unfinished.write_text(json.dumps(found), encoding="utf-8")
        unfinished.replace(path)
        return found
