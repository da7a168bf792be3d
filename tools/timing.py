"""Times the add-on's features in Blender, as an artist uses them."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..model_runtime.geometry.transforms import Array
from ..operators.mark import world_slots
from ..physpart_blender import pointing, rig, session
from ..training.unseen import Case
from . import samples
from .staging import furniture_object

ENABLE = "import bpy, time; start = time.perf_counter(); import physpart; physpart.register(); "
ENABLE += "print(time.perf_counter() - start); physpart.unregister()"
FIVE_PARTS = "a nightstand with two drawers with knobs"


def seconds(action: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    start = time.perf_counter()
    action(*arguments, **keywords)
    return time.perf_counter() - start


def _attempted(operator: Callable[..., Any], **keywords: Any) -> float:
    """A refusal takes the artist's time too."""

    def press() -> None:
        with suppress(RuntimeError):
            operator(**keywords)

    return seconds(press)


def _scene_with(triangles: Array, **options: Any) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True)
    settings = bpy.context.scene.physpart
    settings.cabinet = furniture_object(triangles)
    for name, value in options.items():
        setattr(settings, name, value)
    bpy.context.view_layer.update()
    return settings


def complete_part(case: Case, match: bool = True) -> float:
    triangles, mark, truth = case
    _scene_with(triangles, kind=truth.kind.upper(), match_siblings=match, grip="NONE")
    pointing.keep_mark(bpy.context, mark)
    return _attempted(bpy.ops.physpart.complete_part)


def _remade() -> dict[str, float]:
    if not bpy.ops.physpart.next_variation.poll():
        return {}
    times = {"Next Variation": _attempted(bpy.ops.physpart.next_variation)}
    return times | {"A dragged face": _attempted(bpy.ops.physpart.drag_face, face=1, distance=-0.004)}


def remakes(case: Case) -> dict[str, float]:
    complete_part(case)
    return _remade()


def next_parts() -> dict[str, float]:
    """After the sample sideboard's door."""
    times = _remade()
    bpy.context.scene.physpart.kind = "DRAWER"
    pointing.keep_mark(bpy.context, samples.DRAWER_MARK)
    return times | {"Then a drawer": seconds(bpy.ops.physpart.complete_part)}


def starting(case: Case) -> dict[str, float]:
    enabled = subprocess.run([sys.executable, "-P", "-c", ENABLE], capture_output=True, check=True).stdout
    session.current.worker.stop()
    return {"Enabling the add-on": float(enabled.split()[0]), "First part from a cold worker": complete_part(case)}


def _highlight(ray: tuple[Array, Array]) -> None:
    surface = pointing.surface_along(bpy.context, *ray)
    pointing.slot_along(world_slots(bpy.context), *ray, surface[2] if surface else np.inf)


def _preview_frame(share: float) -> None:
    rig.set_open(bpy.context.object, share)
    bpy.context.view_layer.update()


def features(triangles: Array, folder: Path) -> dict[str, float]:
    """On a mesh of the sample sideboard."""
    settings, operators = _scene_with(triangles, kind="DOOR", grip="AUTO"), bpy.ops.physpart
    settings.printing.ratio = 5
    times = {"Find Slots": seconds(operators.find_slots)}
    rays = [(np.array([x, -2, 0.35]), np.array([0.0, 1, 0])) for x in np.linspace(0.1, 0.8, 15)]
    times["Slot highlight"] = float(np.median([seconds(_highlight, ray) for ray in rays]))
    pointing.keep_mark(bpy.context, samples.DOOR_MARK)
    times["A door with its handle"] = seconds(operators.complete_part)
    times["A preview frame"] = float(np.median([seconds(_preview_frame, share) for share in np.linspace(1, 0, 15)]))
    times["Check Motion"] = seconds(operators.check_motion)
    times["A dragged face"] = seconds(operators.drag_face, face=2, distance=-0.05)
    times["Next Variation"] = seconds(operators.next_variation)
    times["Export STL"] = seconds(operators.export_stl, filepath=str(folder / "door.stl"))
    for name in ("STL", "3MF"):
        times[f"A 1:5 print, {name}"] = seconds(operators.export_print, filepath=str(folder / "print"), format=name)
    for name in ("URDF", "MJCF", "USD", "GLB", "FBX", "OBJ"):
        times[name] = seconds(operators.export_simulation, filepath=str(folder / "object"), format=name)
    return times | {"The gripper": seconds(operators.try_gripper)}


def complete_all() -> float:
    _scene_with(samples.twelve_slot_unit())
    return seconds(bpy.ops.physpart.complete_all)


def kitchen(units: int, edge: float) -> dict[str, float]:
    """A run of painted base units, each with an opening for a drawer over one for a door, cut into small triangles."""
    bpy.ops.wm.read_homefile(use_empty=True)
    paint, objects = bpy.data.materials.new("Paint"), []
    for number in range(units):
        objects.append(unit := furniture_object(samples.dense(samples.base_unit(), edge), f"Base {number}"))
        unit.location.x = samples.BASE_WIDTH * number
        unit.data.materials.append(paint)
        unit.select_set(True)
    bpy.context.view_layer.update()
    bpy.context.scene.physpart.cabinet = bpy.context.view_layer.objects.active = objects[0]
    times = {"Find Slots": seconds(bpy.ops.physpart.find_slots), "All": seconds(bpy.ops.physpart.complete_all)}
    return times | {"Check Motion": seconds(bpy.ops.physpart.check_motion)}


def make_openable(triangles: Array) -> float:
    bpy.context.view_layer.objects.active = cabinet = _scene_with(triangles).cabinet
    cabinet.select_set(True)
    return seconds(bpy.ops.physpart.make_openable)


def describe(prompt: str, seed: int) -> float:
    bpy.ops.wm.read_homefile(use_empty=True)
    asked = bpy.context.scene.physpart.describing
    asked.prompt, asked.seed = prompt, seed
    return seconds(bpy.ops.physpart.describe)
