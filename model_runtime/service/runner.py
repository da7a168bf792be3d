"""Runs one job, in the worker: reads the input, completes it and writes the results."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..complete.again import in_place_of, request_like, without_link
from ..complete.complete_all import complete_all
from ..complete.tape_measure import for_fixing, for_opening
from ..describe.models import object_models
from ..describe.pipeline import describe
from ..describe.vocabulary import LABELS, NUMBERS
from ..errors import PartError
from ..formats.export import Exported, export, export_whole
from ..formats.preview import preview
from ..formats.reading import Input, in_scene, read_asset
from ..formats.sources import require_file
from ..geometry.transforms import Array
from ..model.answers import Completed, Described
from ..model.asset import Asset, Part
from ..model.limits import METRES_PER_UNIT, check_part_size
from ..model.print_settings import PrintSettings
from ..model.proposed import ProposedPart
from ..model.request import Request, Source
from ..networks.models import Models, device_note
from ..openable.pipeline import opened
from ..simulation.gripper import try_opening, untried
from ..simulation.real_size import at_real_size
from .complete_part import complete_part
from .jobs import Job, parse_job
from .queued_job import QueuedJob
from .results import FORMAT, Result, input_path, produce

SCENE = "scene.blend"
WITHOUT_PICTURES = {"ply", "stl", "3mf", "blend"}  # exports for which no picture need leave Blender
FRONT = np.array([0.0, -1.0, 0.0])


class BlendFiles(Protocol):
    """What only Blender can do for a job."""

    def read(self, path: Path, name: str | None, with_pictures: bool, to_open: bool) -> tuple[Asset, float]:
        """Opens a file. Returns the cabinet in Blender units, and the scene's metres per unit."""

    def write(self, path: Path, completed: Completed, furniture: Asset | None, unit: float) -> None:
        """Saves the rigged parts with `furniture` or, without it, in the file last read."""

    def write_object(self, path: Path, described: Described) -> None:
        """Saves a whole object, rigged."""

    def write_opened(self, path: Path, was: Asset, now: Asset, parts: list[ProposedPart], unit: float | None) -> None:
        """Saves furniture that opens: in the file last read, if it was read from that with `unit`."""


def _measured(job: Job) -> tuple[Asset, Request]:
    return (for_opening if job.opening else for_fixing)(job.request, job.sides_metres)


def _read_file(job: Job, base: Path, blender: BlendFiles | None) -> Input:
    if job.is_measured:
        return Input(_measured(job)[0], METRES_PER_UNIT[job.units or "m"])
    path = input_path(job.input, base)
    if job.reads_blend and blender:
        require_file(path)
        asset, unit = blender.read(path, job.object, bool(set(job.export) - WITHOUT_PICTURES), job.kind == "openable")
        return in_scene(asset, job.units, job.up, unit)
    return read_asset(path, job.units or ("m" if job.real_size else None), job.up, may_lie=job.door == "lid")


def _read_input(job: Job, base: Path, blender: BlendFiles | None) -> Input:
    """In the scene's frame, with the metres per unit and the up axis that it was read with."""
    found = _read_file(job, base, blender)
    asset, factor = at_real_size(replace(found.asset, simulation=job.simulation))
    return replace(found, asset=asset, unit=found.unit * factor)


def _with_source(job: Job, found: Input, base: Path) -> tuple[Request, Input]:
    """The job's request with the part that it is to copy, and its input with that part's files among its sources."""
    if job.source is None:
        return job.request, found
    chosen = read_asset(input_path(job.source, base), job.units or "m", job.up, may_lie=True).asset
    asset = replace(found.asset, sources=(*found.asset.sources, *chosen.sources))
    return replace(job.request, source=Source(chosen.mesh, np.zeros((0, 3, 3)))), replace(found, asset=asset)


def _completed(job: Job, request: Request, whole: Asset, asset: Asset, models: Models) -> Completed:
    """`asset` is the whole input, less any link that the job drops."""
    if job.drop is not None and job.kind != "all":
        link = whole.by_name[job.drop]
        return in_place_of(link, complete_part(asset, request_like(link, whole, request, bool(job.kind)), models))
    if job.kind is None:
        return Completed()
    if job.kind == "all":
        return complete_all(asset, request, models, job.box_requests)
    return complete_part(
        asset, replace(_measured(job)[1], source=request.source) if job.is_measured else request, models
    )


@dataclass(frozen=True)
class Made:
    found: Input
    asset: Asset  # with the new parts, before any print's fit
    done: Exported
    listed: list[Part]  # in the result
    out: Array  # the side to picture it from
    extras: dict[str, Any] = field(default_factory=dict)


def _print_settings(job: Job, parts: Iterable[Part]) -> PrintSettings | None:
    return job.print_settings if not any(part.faults for part in parts) else None


def _complete(job: Job, queued: QueuedJob, staging: Path, models: Models, blender: BlendFiles | None) -> Made:
    request, found = _with_source(job, _read_input(job, queued.base, blender), queued.base)
    whole = found.asset
    found = found if job.drop is None else replace(found, asset=without_link(whole, job.drop))
    try:
        completed = _completed(job, request, whole, found.asset, models)
    except PartError as error:
        raise PartError(" ".join((str(error), *found.doubts))) from error
    asset, new = completed.applied_to(found.asset).without_extra_maps(), completed.parts
    for part in () if job.units or job.reads_blend else new:
        check_part_size(part.kind, np.ptp(part.vertices, axis=0))
    formats, names = {"ply", *job.export}, [part.name for part in new]
    done = export(asset, formats, staging, _print_settings(job, new), names)
    listed = [done.asset.by_name[name] for name in names]
    is_spoilt = not any(part.faults for part in new) and any(p.faults and p.made == "sibling" for p in listed)
    if is_spoilt and job.match_siblings and job.source is None:
        for path in staging.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        made = _complete(job.model_copy(update={"match_siblings": False}), queued, staging, models, blender)
        made.done.asset = made.done.asset.with_notes("A copy of a sibling would not print, so the part was generated.")
        return made
    listed = [replace(part, parent=None) if part.parent == asset.body.name else part for part in listed]
    if blender and "blend" in job.export:
        blender.write(
            staging / SCENE,
            completed,
            *((None, found.unit) if job.reads_blend else (found.asset, 1.0)),
        )
    out = completed.made[0].box[:3, 2] if new else FRONT
    return Made(found, asset, done, listed, out / np.linalg.norm(out))


def _open(job: Job, queued: QueuedJob, staging: Path, models: Models, blender: BlendFiles | None) -> Made:
    found = _read_input(job, queued.base, blender)
    asset, proposed = opened(found.asset, job.request.mark)
    if blender and "blend" in job.export:
        blender.write_opened(staging / SCENE, found.asset, asset, proposed, found.unit if job.reads_blend else None)
    asset = asset.without_extra_maps()
    done = export_whole(asset, {"ply", *job.export}, staging, _print_settings(job, asset.parts))
    facings = (part.frame[:3, 2] for part in asset.parts if part.made == "cut" and part.kind in ("drawer", "door"))
    out = next(facings, FRONT)
    return Made(found, asset, done, list(done.asset.parts), out / np.linalg.norm(out))


def _describe(job: Job, queued: QueuedJob, staging: Path, models: Models, blender: BlendFiles | None) -> Made:
    wish = replace(job.wish(queued.base), encoders=queued.encoders, allow_download=queued.allow_download)
    made = describe(wish, object_models(models.device))
    made = replace(made, asset=replace(made.asset, simulation=job.simulation))
    done = export_whole(made.asset, {"ply", *job.export}, staging, _print_settings(job, made.asset.parts))
    for name, shares in made.attention.items():
        done.entries[name]["attention"] = shares
    if blender and "blend" in job.export:
        blender.write_object(staging / SCENE, made)
    found = Input(made.asset, METRES_PER_UNIT[job.units or "m"])
    category = LABELS[NUMBERS[made.asset.body.style]].category
    return Made(found, made.asset, done, list(done.asset.parts), FRONT, {"category": category})


def _run(queued: QueuedJob, staging: Path, models: Models, blender: BlendFiles | None) -> Result:
    job = parse_job(queued.entry)
    if blender is None and (job.reads_blend or "blend" in job.export):
        raise PartError(
            "Only Blender reads and writes .blend files. Run: blender -b --python batch.py -- JOBS --out DIR"
        )
    made = (_describe if job.is_whole else _open if job.kind == "openable" else _complete)(
        job, queued, staging, models, blender
    )
    found, done, faulty = made.found, made.done, [part for part in made.listed if part.faults]
    done.files |= {"blend": SCENE} if "blend" in job.export else {}
    if queued.preview:
        done.files["preview"] = "preview.png"
        preview(made.asset, made.out).save(staging / "preview.png")
    extras = made.extras | {"assets": done.assets, "cabinet_print": done.cabinet}
    if job.gripper and not any(part.faults for part in made.asset.parts):
        done.files |= {"clip": "gripper.gif"} if job.gripper == "clip" else {}
        extras["gripper"] = trials = try_opening(made.asset, staging / "gripper.gif" if job.gripper == "clip" else None)
        done.asset = done.asset.with_notes(*untried(made.asset, trials))
    unit = next(
        (name for name, metres in METRES_PER_UNIT.items() if abs(metres / found.unit - 1) < 1e-6), f"{found.unit:g} m"
    )
    return {
        "format": FORMAT,
        "status": "failed" if faulty else "ok",
        "message": " ".join(part.complaint for part in faulty),
        "notes": list(done.asset.notes),
        "units": unit,
        "up": found.up,
        "device": models.device.type,
        "device_note": device_note(queued.device),
        "parts": [part.as_json() | done.entries[part.name] for part in made.listed],
        "files": done.files,
        "sources": found.asset.sources,
    } | {key: value for key, value in extras.items() if value}


def run_job(queued: QueuedJob, models: Models, blender: BlendFiles | None) -> Result:
    """Runs the job and publishes its result, which is a failed one if anything goes wrong."""
    return produce(queued, lambda staging: _run(queued, staging, models, blender))
