"""The `physpart` command."""

import argparse
import sys
from pathlib import Path
from typing import Any

from .errors import PartError
from .kinds import KINDS, SIDES

RUN_OPTIONS = ("command", "out", "workers", "scheduler", "sheet", "redo")
GROUPS = {
    "mark": ("point", "normal"),
    "print": ("scale", "clearance_mm", "printer", "cabinet", "lay_flat", "test_piece"),
}


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 256:
        raise argparse.ArgumentTypeError("must be from 1 to 256")
    return int(text)


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="results", help="gets a folder for each job")
    parser.add_argument("--workers", type=_count, default=1, help="processes on this machine")
    parser.add_argument(
        "--scheduler", default=None, metavar="ADDRESS", help="run on a Dask cluster that sees the same files"
    )
    parser.add_argument("--sheet", default=None, metavar="FILE.png", help="write a contact sheet, closed and open")
    parser.add_argument(
        "--redo", action="store_true", default=False, help="run again even what is finished and unchanged"
    )


def add_batch_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("jobs", help="a job file")
    add_run_arguments(parser)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="physpart", description="Completes furniture with parts that move.")
    commands = parser.add_subparsers(dest="command", required=True)
    add_batch_arguments(commands.add_parser("batch", help="run a job file"))
    grasp = commands.add_parser("grasp", help="complete furniture, and try to open it with a gripper in MuJoCo")
    grasp.add_argument(
        "jobs", nargs="?", help="a job file, whose drawers and doors get grips; by default, new furniture"
    )
    grasp.add_argument("--count", type=_count, default=50, help="of procedural objects, none of them trained on")
    grasp.add_argument("--clips", action="store_true", help="film each trial")
    add_run_arguments(grasp)
    one = commands.add_parser("complete", help="make one part", argument_default=argparse.SUPPRESS)
    one.add_argument("input", nargs="?", help="an OBJ, STL, PLY, glTF or URDF file")
    one.add_argument("--opening", nargs=3, type=float, metavar=("WIDTH", "HEIGHT", "DEPTH"), help="in place of a file")
    one.add_argument("--kind", required=True, choices=[*KINDS, "all"])
    add_run_arguments(one)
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
    one.add_argument("--grip", choices=("auto", "handle", "knob", "none"), help="for a drawer or door to bring")
    one.add_argument("--export", nargs="+", metavar="FORMAT", help="ply, obj, stl, 3mf, glb, urdf or mjcf")
    one.add_argument("--scale", type=float, help="of the print")
    one.add_argument("--clearance-mm", type=float, help="per side, on the print")
    one.add_argument("--printer", help="fdm or resin")
    for stage in ("guidance", "fit", "match-siblings", "cabinet", "lay-flat", "test-piece"):
        one.add_argument(f"--{stage}", action=argparse.BooleanOptionalAction)
    return parser


def _single_job(options: dict[str, Any]) -> dict[str, Any]:
    job = {key: value for key, value in options.items() if key not in RUN_OPTIONS}
    for group, keys in GROUPS.items():
        if given := {key: job.pop(key) for key in keys if key in job}:
            job[group] = given
    if "opening" in job:
        job["opening"] = dict(zip(("width", "height", "depth"), job["opening"], strict=True))
    return {"name": f"{Path(job.get('input', 'opening')).stem}-{job['kind']}"} | job


def _grasp_jobs(entries: list[Any], clips: bool) -> list[Any]:
    fronts = [entry for entry in entries if isinstance(entry, dict) and entry.get("kind") in ("drawer", "door", "all")]
    return [{"grip": "auto"} | entry | {"gripper": "clip" if clips else True} for entry in fronts]


def main(arguments: list[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    # Imported late, because Blender's Python reads this file and may lack what they need.
    from .batch import run_batch
    from .jobs import read_entries

    try:
        if options["command"] == "complete":
            return int(run_batch([_single_job(options)], Path(), options) > 0)
        if options["jobs"] is None:
            from ..training.unseen import write_jobs

            options["jobs"] = write_jobs(options["count"], Path(options["out"], "furniture"))
        entries = read_entries(Path(options["jobs"]))
        entries = _grasp_jobs(entries, options["clips"]) if options["command"] == "grasp" else entries
        return int(run_batch(entries, Path(options["jobs"]).parent, options) > 0)
    except PartError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        return 130
