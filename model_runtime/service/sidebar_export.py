"""The sidebar's export, to a file that the user chose."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import PartError
from ..formats.export import WHOLE_OBJ, export
from ..formats.prints import write_stl, write_test_piece
from ..geometry.solids import arrays_of
from ..model.asset import Asset
from ..model.fixing import Fixing
from ..model.print_settings import PrintSettings
from ..parts.check import is_one_solid
from ..printing.piece import piece_of
from ..simulation.real_size import at_real_size
from .staging import UNFINISHED, move, recorded_files


def export_to(asset: Asset, target: Path, settings: PrintSettings | None, only: list[str]) -> list[str]:
    """Writes `target`, and any other files beside it under its name. Returns the lines of a report.

    Blender has asked before overwriting `target`, but not the others, which replace only an earlier export's.
    """
    key = {".xml": "mjcf", ".obj": WHOLE_OBJ}.get(target.suffix.lower(), target.suffix.lower()[1:])
    asset = at_real_size(asset)[0] if key in ("urdf", "mjcf") or key.startswith("usd") else asset
    with recorded_files(target.parent, target.stem, asset.sources, chosen=target.name) as staging:
        exported = staging / UNFINISHED
        exported.mkdir()
        done = export(asset, [key], exported, settings, only, target.stem)
        if complaints := [part.complaint for part in done.asset.parts if part.faults]:
            raise PartError(" ".join(complaints))
        files = [entry["stl"] for entry in done.entries.values() if "stl" in entry] + list(done.files.values())
        names = {file: f"{target.stem}-{file.removeprefix(f'{target.stem}-')}" for file in files} | {
            file: file for file in done.assets
        }
        if key != "stl" or len(only) == 1:
            names[done.files.get(key, files[0])] = target.name
        for file, name in names.items():
            move(exported / file, staging / name)
        shutil.rmtree(exported)
    reports = {part: entry["print"] for part, entry in done.entries.items() if "print" in entry} | (
        {asset.body.name: done.cabinet} if done.cabinet else {}
    )
    return [
        f"Wrote {len(names)} file{'s' * (len(names) > 1)}.",
        *(_report_line(*report) for report in reports.items()),
        *done.asset.notes,
    ]


def export_stl(asset: Asset, target: Path) -> str:
    """One object's faces, from their own corner: STL's single precision would blur them far from the origin."""
    vertices, faces, part = asset.mesh.vertices, asset.mesh.faces, asset.parts[-1]
    if part.made == "sibling" and not is_one_solid(part):  # it shows its twin's polygons, which need not be a solid
        with suppress(PartError):  # the artist has added pieces that do not touch it
            vertices, faces = arrays_of(piece_of(part, PrintSettings()).in_scene)
    vertices = 1000 * (vertices - vertices.min(axis=0))
    with recorded_files(target.parent, target.stem, chosen=target.name) as staging:
        write_stl((vertices, faces), staging / target.name)
    return "Wrote {:.1f} x {:.1f} x {:.1f} mm".format(*vertices.max(axis=0))


def export_test_piece(target: Path, fixing: Fixing | None) -> None:
    with recorded_files(target.parent, target.stem, chosen=target.name) as staging:
        write_test_piece(staging / target.name, fixing)


def _report_line(name: str, report: dict[str, Any]) -> str:
    gap = f", gap {report['smallest_gap_mm']:.2f}" if report["smallest_gap_mm"] is not None else ""
    bed = "fits the bed" if report["fits_bed"] else "TOO LARGE for the bed"
    sides = " x ".join(f"{side:.1f}" for side in report["size_mm"])
    return f"{name}: {sides} mm, wall {report['thinnest_wall_mm']}{gap}, {bed}."
