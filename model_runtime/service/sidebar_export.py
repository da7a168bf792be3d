"""The sidebar's export, to a file that the user chose."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import PartError
from ..formats.export import export
from ..model.asset import Asset
from ..model.print_settings import PrintSettings
from .results import UNFINISHED


def export_to(asset: Asset, target: Path, settings: PrintSettings | None, only: list[str]) -> list[str]:
    """The sidebar's export: to a chosen file, with any others beside it under its name. Returns a report's lines."""
    key = {".xml": "mjcf"}.get(target.suffix.lower(), target.suffix.lower()[1:])
    with TemporaryDirectory(prefix=UNFINISHED, dir=target.parent) as staging:
        done = export(asset, [key], Path(staging), settings, only, target.stem)
        if complaints := [part.complaint for part in done.asset.parts if part.faults]:
            raise PartError(" ".join(complaints))
        files = [entry["stl"] for entry in done.entries.values() if "stl" in entry] + list(done.files.values())
        places = {file: target.with_name(f"{target.stem}-{file}") for file in files} | {
            file: target.parent / file for file in done.assets
        }
        if key != "stl" or len(only) == 1:
            places[done.files.get(key, files[0])] = target
        for file, place in places.items():
            place.parent.mkdir(exist_ok=True)
            Path(staging, file).replace(place)
    reports = {part: entry["print"] for part, entry in done.entries.items() if "print" in entry} | (
        {asset.body.name: done.cabinet} if done.cabinet else {}
    )
    return [
        f"Wrote {len(places)} file{'s' * (len(places) > 1)}.",
        *(_report_line(*report) for report in reports.items()),
    ]


def _report_line(name: str, report: dict[str, Any]) -> str:
    gap = f", gap {report['smallest_gap_mm']:.2f}" if report["smallest_gap_mm"] is not None else ""
    bed = "fits the bed" if report["fits_bed"] else "TOO LARGE for the bed"
    sides = " x ".join(f"{side:.1f}" for side in report["size_mm"])
    return f"{name}: {sides} mm, wall {report['thinnest_wall_mm']}{gap}, {bed}."
