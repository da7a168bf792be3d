"""The `physpart` command."""

import argparse
import sys
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import PartError
from ..model.fixing import KEYS, THREADS
from ..model.kinds import KINDS, SIDES
from ..model.names import file_stem, unique_name
from ..model.print_settings import PrintSettings
from .arguments import add_batch_arguments, add_run_arguments, count, full_path

RUN_OPTIONS = (
    "command",
    "out",
    "workers",
    "scheduler",
    "sheet",
    "redo",
    "together",
    "weights",
    "device",
    "encoders",
    "allow_download",
)
OWN_PARSERS = {
    "train": ("...training.train", "train or fine-tune the networks"),
    "bench": ("...training.bench.command", "measure quality as the papers do"),
}
GROUPS = {
    "mark": ("point", "normal"),
    "size": ("width", "height", "depth"),
    "print": tuple(field.name for field in fields(PrintSettings)),
    "fixing": ("type", *{key: None for keys in KEYS.values() for key in keys}),
    "real_size": ("real_width", "real_height", "real_depth"),
}


def _add_job_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument("--name", help="of the result's folder; by default, after what was asked")
    parser.add_argument("--units", help="m, cm, mm, in or ft")
    parser.add_argument("--seed", type=int)
    parser.add_argument(
        "--export", nargs="+", metavar="FORMAT", help="ply, obj, stl, 3mf, glb, fbx, usd, urdf, mjcf or gapartnet"
    )
    parser.add_argument("--scale", type=float, help="of the print")
    parser.add_argument("--clearance-mm", type=float, help="per side, on the print")
    parser.add_argument("--printer", help="fdm or resin")
    parser.add_argument("--wall-mm", type=float, help="the thinnest, on the print")
    parser.add_argument("--bed-mm", nargs=3, type=float, metavar=("WIDTH", "DEPTH", "HEIGHT"))
    parser.add_argument("--dividers", nargs=2, type=int, metavar=("LENGTHWISE", "CROSSWISE"), help="in a drawer")
    for option in ("lay-flat", "test-piece", "split", "supports", "label", "finger-pull", "stop"):
        parser.add_argument(f"--{option}", action=argparse.BooleanOptionalAction)
    simulators = parser.add_argument_group("for simulators")
    simulators.add_argument("--density", type=float, help="in kg/m³ (600)")
    simulators.add_argument("--friction", type=float, help="between surfaces")
    simulators.add_argument("--joint-friction", type=float, help="as a share of a part's weight (0.03)")
    for key in GROUPS["real_size"]:
        simulators.add_argument(
            f"--{key.replace('_', '-')}", type=float, metavar="METRES", help="to scale the input to"
        )
    simulators.add_argument("--new-collisions", action="store_true", help="in place of a URDF's own")
    simulators.add_argument("--ros-package", metavar="NAME", help="to write around the URDF")


def _add_fixing_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a handle or knob for real hardware, with or without a file")
    group.add_argument("--fixing", dest="type", type=str.lower, choices=KEYS)
    group.add_argument("--centres-mm", type=float, help="between a handle's screws")
    group.add_argument("--thread", help=", ".join(THREADS))
    group.add_argument("--hold", help="tapped, insert or nut")
    group.add_argument("--diameter-mm", type=float, help="of a shaft, or a square one's side")
    group.add_argument("--flat-mm", type=float, help="from the flat to the far side")
    group.add_argument("--depth-mm", type=float, help="how far the shaft goes in")
    group.add_argument("--teeth", type=int, help="of a splined shaft")
    group.add_argument("--pointer-deg", type=float, help="clockwise from the flat")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="physpart", description="Completes furniture with parts that move.")
    commands = parser.add_subparsers(dest="command", required=True)
    add_batch_arguments(commands.add_parser("batch", help="run a job file"))
    grasp = commands.add_parser("grasp", help="complete furniture, and try to open it with a gripper in MuJoCo")
    grasp.add_argument(
        "jobs", nargs="?", help="a URDF, or a job file, whose new fronts get grips; by default, new furniture"
    )
    grasp.add_argument("--count", type=count, default=50, help="of procedural objects, none of them trained on")
    grasp.add_argument("--clips", action="store_true", help="film each trial")
    add_run_arguments(grasp)
    one = commands.add_parser("complete", help="make one part", argument_default=argparse.SUPPRESS)
    one.add_argument("input", nargs="?", help="a mesh file (OBJ, glTF, FBX, USD, DAE, STL, PLY or 3MF) or a URDF")
    one.add_argument("--opening", nargs=3, type=float, metavar=("WIDTH", "HEIGHT", "DEPTH"), help="in place of a file")
    one.add_argument("--kind", choices=[*KINDS, "sliding", "lid", "all"], help="without it, a URDF is only exported")
    one.add_argument("--drop", metavar="LINK", help="a URDF's link to take out and make again")
    one.add_argument("--style")
    one.add_argument("--count", type=int, help="of equal drawers or doors that share the opening")
    one.add_argument("--source", metavar="FILE", help="a handle, knob or front to copy, facing -Y")
    for side in GROUPS["size"]:
        one.add_argument(f"--{side}", type=float, help="of the part, in --units")
    one.add_argument("--hinge", choices=SIDES)
    one.add_argument("--knob", choices=("pull", "dial"))
    one.add_argument("--mount", choices=("inset", "overlay"))
    one.add_argument("--grip", choices=("auto", "handle", "knob", "none"), help="for a drawer or door to bring")
    one.add_argument("--detail", choices=("low", "medium", "high"), help="of a generated part's bevels and curves")
    for stage in ("guidance", "fit", "match-siblings", "cabinet"):
        one.add_argument(f"--{stage}", action=argparse.BooleanOptionalAction)
    _add_job_arguments(one)
    _add_fixing_arguments(one)
    whole = commands.add_parser("describe", help="make a whole object", argument_default=argparse.SUPPRESS)
    whole.add_argument("prompt", nargs="?", help='such as "a sideboard with two drawers over two doors"')
    whole.add_argument("--image", help="a picture, in place of a prompt")
    for side in GROUPS["size"]:
        whole.add_argument(f"--{side}", type=float, help="overall, without grips")
    whole.add_argument("--variety", type=float, help="from 0, always the likeliest, to 2")
    _add_job_arguments(whole)
    static = commands.add_parser("openable", help="make static furniture open", argument_default=argparse.SUPPRESS)
    static.add_argument("inputs", nargs="+", metavar="FILE", help="mesh files or URDFs, as for `complete`")
    for one_front in (one, static):
        one_front.add_argument("--point", nargs=3, type=float, metavar=tuple("XYZ"), help="the mark, in metres, Z up")
        one_front.add_argument("--normal", nargs=3, type=float, metavar=tuple("XYZ"), help="out of the furniture there")
        one_front.add_argument("--up", help="Y or Z")
    _add_job_arguments(static)
    for name, (_, purpose) in OWN_PARSERS.items():
        commands.add_parser(name, help=purpose)
    return parser


def _single_job(options: dict[str, Any]) -> dict[str, Any]:
    """The job file's entry that the options of `complete`, `describe` or `openable` stand for."""
    job = {key: value for key, value in options.items() if key not in RUN_OPTIONS}
    for group, keys in GROUPS.items():
        if given := {key.removeprefix("real_"): job.pop(key) for key in keys if key in job}:
            job[group] = given
    if "opening" in job:
        job["opening"] = dict(zip(("width", "height", "depth"), job["opening"], strict=True))
    if options["command"] == "describe":
        named = file_stem(Path(job["image"]).stem if "image" in job else job.setdefault("prompt", "") or "object")
        return {"name": named} | job
    what = job.get("kind") or file_stem(job.get("drop", "export"))
    return {"name": f"{Path(job.get('input', 'opening' if 'opening' in job else 'measured')).stem}-{what}"} | job


def _is_urdf(name: Any) -> bool:
    return str(name).lower().endswith((".urdf", ".xacro"))


def _grasp_jobs(entries: list[Any], clips: bool) -> list[Any]:
    """Each entry with a trial by the gripper, and a grip for any drawer or door that it makes."""
    jobs = []
    for entry in entries:
        kind = str(entry.get("kind")).strip().lower() if isinstance(entry, dict) else ""
        if kind in ("handle", "knob") and not _is_urdf(entry.get("input")):
            print(f"{entry.get('name')}: left out, since it makes no drawer or door to open.", file=sys.stderr)
        elif kind:
            grip = {"grip": "auto"} if kind in ("drawer", "door", "all") or (kind == "none" and "drop" in entry) else {}
            jobs.append(grip | entry | {"gripper": "clip" if clips else True})
    return jobs


def _run_jobs(options: dict[str, Any]) -> int:
    """Runs the jobs of any command but `train` and `bench`. Returns how many failed."""
    # Imported late, because Blender's Python reads this file and may lack what they need.
    from .batch import run_batch
    from .jobs import read_entries
    from .results import free_name

    if options["command"] in ("complete", "describe", "openable"):
        each = [{"input": file, "kind": "openable"} for file in options.pop("inputs", ())] or [{}]
        jobs, out, auto_named = (
            [_single_job(options | own) for own in each],
            full_path(options["out"]),
            "name" not in options,
        )
        taken: set[str] = set()
        for job in jobs if auto_named else ():
            job["name"] = free_name(unique_name(job["name"], taken), job, Path.cwd(), out)
            taken.add(job["name"])
        failed = run_batch(jobs, Path(), options | {"auto_named": auto_named})
        if not failed:
            print(*(out / job["name"] for job in jobs), sep="\n")
        return failed
    if options["jobs"] is None:
        from ...training.unseen import write_jobs

        options["jobs"] = write_jobs(options["count"], full_path(options["out"]) / "furniture")
    given = Path(options["jobs"])
    is_object = options["command"] == "grasp" and _is_urdf(given.name)
    entries = [{"name": file_stem(given.stem), "input": given.name}] if is_object else read_entries(given)
    entries = _grasp_jobs(entries, options["clips"]) if options["command"] == "grasp" else entries
    return run_batch(entries, Path(options["jobs"]).parent, options)


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments and arguments[0] in OWN_PARSERS:
            import_module(OWN_PARSERS[arguments[0]][0], __package__).main(arguments[1:])
            return 0
        return int(_run_jobs(vars(_parser().parse_args(arguments))) > 0)
    except PartError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        return 130
