"""What a batch says as it goes and at its end: failures, notes, a table, and a contact sheet."""

import math
import statistics
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from .results import Result

WIDEST_SHEET, WIDEST_PREVIEW = 4000, 400  # pixels


class Row(NamedTuple):
    name: str
    kind: str
    ok: bool
    resumed: bool
    seconds: float
    opened: list[tuple[str, bool]]  # the gripper's trials, each with the kind of its part
    preview: str | None


@dataclass
class Summary:
    rows: list[Row] = field(default_factory=list)
    device_note: str = ""

    def add(self, name: str, entry: Any, result: Result, resumed: bool = False) -> None:
        """Counts a job, and prints its failure and notes. `resumed` means that an earlier run made the result."""
        keys = entry if isinstance(entry, dict) else {}
        kind = (
            str(keys.get("kind") or next((key for key in ("prompt", "image") if key in keys), "-")).strip().lower()[:12]
        )
        opened = [(trial["kind"], trial["opened"]) for trial in result.get("gripper", [])]
        if keys.get("gripper") and not opened:
            opened = [(kind, False)]  # a part that was not made is one that was not opened
        self.rows.append(
            Row(
                name, kind, result["status"] == "ok", resumed, result["seconds"], opened, result["files"].get("preview")
            )
        )
        if not resumed and not self.device_note and (note := result.get("device_note")):
            self.device_note = note
            tqdm.write(note, sys.stderr)
        if result["status"] != "ok":
            tqdm.write(f"{name}: {result['message']}", sys.stderr)
        for note in result["notes"]:
            tqdm.write(f"{name}: note: {note}", sys.stderr)

    @property
    def failed(self) -> int:
        return sum(not row.ok for row in self.rows)

    def table(self) -> str:
        every = [trial for row in self.rows for trial in row.opened]
        kinds = sorted({row.kind for row in self.rows} | {kind for kind, _ in every})
        groups = {kind: [row for row in self.rows if row.kind == kind] for kind in kinds}
        lines = [["kind", "jobs", "ok", "failed", "kept", "median s", "opened"]]
        for kind, rows in (groups | {"total": self.rows}).items():
            ok, trials = sum(row.ok for row in rows), [opened for of, opened in every if kind in (of, "total")]
            median = statistics.median(row.seconds for row in rows) if rows else 0
            rate = f"{sum(trials)}/{len(trials)} {sum(trials) / len(trials):.0%}" if trials else "-"
            lines.append(
                [
                    kind,
                    *map(str, (len(rows), ok, len(rows) - ok, sum(row.resumed for row in rows))),
                    f"{median:.2f}",
                    rate,
                ]
            )
        return "\n".join(line[0].ljust(12) + "".join(cell.rjust(11) for cell in line[1:]) for line in lines)

    def write_sheet(self, out: Path, path: Path) -> None:
        """Writes one PNG of the previews in `out`. A job with no readable preview gets only its name."""
        from PIL import Image, ImageDraw

        columns = max(1, math.ceil(math.sqrt(len(self.rows) / 2)))
        width = min(WIDEST_PREVIEW, WIDEST_SHEET // columns)
        sheet = Image.new("RGB", (columns * width, max(1, math.ceil(len(self.rows) / columns)) * width // 2), "white")
        for index, row in enumerate(sorted(self.rows)):
            corner = index % columns * width, index // columns * width // 2
            if row.preview:
                with suppress(OSError), Image.open(out / row.name / row.preview) as picture:
                    sheet.paste(picture.resize((width, width // 2)), corner)
            ImageDraw.Draw(sheet).text(corner, row.name, "black" if row.ok else "red")
        sheet.save(path, "PNG")
