"""A batch run inside Blender. The worker runs the jobs, and asks Blender to open and save the .blend files."""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ..model_runtime.errors import PartError
from ..model_runtime.model.answers import Completed, Described
from ..model_runtime.model.asset import Asset
from ..model_runtime.model.proposed import ProposedPart
from ..model_runtime.service.arguments import add_batch_arguments
from ..model_runtime.service.client import Worker
from . import cabinet as cabinets
from .assembly import add_asset
from .neighbours import making_way
from .objects import add_object
from .opened import add_copy, read_static, require_own
from .parts import add_parts
from .preferences import chosen_path, chosen_runtime
from .proposal import new_front
from .selection import pieces_of_furniture
from .shading import colours_of
from .units import scaling


def _only_cabinet() -> Object:
    """The scene's furniture, if all that it shows is one piece."""
    boxes = cabinets.extents(bpy.context)
    if not boxes:
        raise PartError("The .blend file has no visible mesh.")
    largest = max(boxes, key=lambda obj: np.ptp(boxes[obj], axis=0).prod())
    while largest.parent:
        largest = largest.parent
    if not cabinets.members(bpy.context, largest) >= set(boxes):
        raise PartError(f"The .blend file holds several things. Name the cabinet with `object`: {_some_names()}.")
    return largest


def _some_names() -> str:
    return ", ".join(repr(obj.name) for obj in bpy.context.scene.objects[:12] if obj.type in ("MESH", "EMPTY"))


class BlendFiles:
    owner: Object
    members: set[Object]
    cabinet: cabinets.Cabinet

    def read(self, path: str, name: str | None, with_pictures: bool, to_open: bool) -> tuple[Asset, float]:
        try:
            bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
        except RuntimeError as error:
            raise PartError(f"The .blend file is cut short or damaged: {str(error).strip()}") from error
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        if name is not None and name not in bpy.context.scene.objects:
            raise PartError(f"`object` {name!r} is not in the scene, which has {_some_names()}.")
        self.owner = _only_cabinet() if name is None else bpy.context.scene.objects[name]
        if to_open and name is not None:  # the furniture beside it is not to be opened too
            self.members = set().union(*pieces_of_furniture(bpy.context, [self.owner]))
        else:
            self.members = cabinets.members(bpy.context, self.owner)
        read = read_static if to_open else partial(cabinets.read, extra_maps=colours_of)
        self.cabinet = read(bpy.context, self.members, with_pictures=with_pictures)
        sources = tuple(map(Path, bpy.utils.blend_paths(absolute=True)))  # libraries, pictures and caches
        asset = replace(self.cabinet.asset, sources=sources)
        return asset.moved(scaling(1 / self.cabinet.unit)), self.cabinet.unit

    def write(self, path: str, completed: Completed, furniture: Asset | None, unit: float) -> None:
        if furniture is None:
            bpy.ops.file.make_paths_absolute()  # the copy is saved elsewhere, and must still find its textures
        else:
            bpy.ops.wm.read_homefile(use_empty=True)
            self.owner, self.cabinet = add_asset(bpy.context, furniture, "Furniture")
        with making_way(completed):
            add_parts(bpy.context, completed.made, self.owner, self.cabinet, unit)
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True, relative_remap=False)

    def write_opened(self, path: str, was: Asset, now: Asset, parts: list[ProposedPart], unit: float | None) -> None:
        if unit is None:
            bpy.ops.wm.read_homefile(use_empty=True)
        else:
            bpy.ops.file.make_paths_absolute()
        objects = set() if unit is None else self.members
        if parts or not objects:
            require_own(objects)
            add_copy(bpy.context, objects, was, now, list(map(new_front, parts)), unit or 1.0)
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True, relative_remap=False)

    def write_object(self, path: str, described: Described) -> None:
        bpy.ops.wm.read_homefile(use_empty=True)
        add_object(bpy.context, described)
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="blender -b --python batch.py --")
    add_batch_arguments(parser)
    runtime = chosen_runtime()
    python = runtime.pop("python")
    parser.set_defaults(**runtime, encoders=chosen_path("encoders"), allow_download=bpy.app.online_access)
    options, worker = parser.parse_args(arguments), Worker(quiet=False)
    if options.allow_download and bpy.app.online_access_override and not bpy.app.online_access:
        parser.error("--allow-download cannot be used with Blender's --offline-mode.")
    try:
        return int(worker.call("batch", vars(options), python=python, commands=BlendFiles()) > 0)
    except PartError as error:
        print(error, file=sys.stderr)
        return 2
    finally:
        worker.stop()
