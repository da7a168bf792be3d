"""The `physpart` command."""

import argparse
import sys
from pathlib import Path
from typing import Any

from .errors import PartError
from .kinds import KINDS, SIDES


def add_batch_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("jobs", type=Path, help="a job file")
    parser.add_argument("--out", type=Path, default=Path("results"), help="gets a folder for each job")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="physpart", description="Completes furniture with parts that move.")
    commands = parser.add_subparsers(dest="command", required=True)
    add_batch_arguments(commands.add_parser("batch", help="run a job file"))
    one = commands.add_parser("complete", help="make one part", argument_default=argparse.SUPPRESS)
    one.add_argument("input", help="an OBJ, STL, PLY or glTF file")
    one.add_argument("--kind", required=True, choices=KINDS)
    one.add_argument("--out", type=Path, default=Path("results"), help="gets the folder NAME")
    one.add_argument("--name", help="by default the input's, with the kind")
    one.add_argument("--point", nargs=3, type=float, metavar=tuple("XYZ"), help="the mark, in metres with Z up")
    one.add_argument("--normal", nargs=3, type=float, metavar=tuple("XYZ"), help="out of the furniture at the mark")
    one.add_argument("--units", help="m, cm, mm, in or ft")
    one.add_argument("--up", help="Y or Z")
    one.add_argument("--seed", type=int)
    one.add_argument("--style")
    one.add_argument("--hinge", choices=SIDES)
    one.add_argument("--knob", choices=("pull", "dial"))
    one.add_argument("--mount", choices=("inset", "overlay"))
    one.add_argument("--grip", choices=("auto", "handle", "knob"), help="for a drawer or door to bring")
    one.add_argument("--export", nargs="+", metavar="FORMAT", help="ply, obj, stl or glb")
    one.add_argument("--scale", type=float, help="of the print")
    one.add_argument("--clearance-mm", type=float, help="per side, on the print")
    for stage in ("guidance", "fit", "match-siblings"):
        one.add_argument(f"--{stage}", action=argparse.BooleanOptionalAction)
    return parser


def _single_job(options: dict[str, Any]) -> dict[str, Any]:
    for group, keys in (("mark", ("point", "normal")), ("print", ("scale", "clearance_mm"))):
        if given := {key: options.pop(key) for key in keys if key in options}:
            options[group] = given
    return {"name": f"{Path(options['input']).stem}-{options['kind']}"} | options


def main(arguments: list[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    command, out = options.pop("command"), options.pop("out")
    # Imported late, and in this order, so that neither --help nor a broken job file waits for torch.
    from .jobs import read_entries

    try:
        entries = read_entries(options["jobs"]) if command == "batch" else [_single_job(options)]
        from .networks.models import Models
        from .runner import run_jobs

        return int(run_jobs(entries, options.get("jobs", Path()).parent, out, Models.load()) > 0)
    except PartError as error:
        print(error, file=sys.stderr)
        return 2
