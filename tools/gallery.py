"""Renders the README's pictures: artists' furniture before and after Complete Part, and Make Openable.

The models are read from Debian's sweethome3d-furniture package.
"""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

from .. import register, unregister
from ..model_runtime.complete.assembly import complete
from ..model_runtime.formats.reading import read_asset
from ..model_runtime.geometry.boxes import OUTWARD, bounds, size
from ..model_runtime.geometry.components import Pieces
from ..model_runtime.geometry.surface import Surface
from ..model_runtime.model.asset import Asset
from ..model_runtime.model.kinds import KindName
from ..model_runtime.model.request import Request
from ..model_runtime.networks.models import Models
from ..physpart_blender import rig
from ..physpart_blender.assembly import add_asset
from ..physpart_blender.parts import add_parts, select_only
from .catalogue import add_model
from .pictures import PICTURES
from .samples import mark_at
from .staging import set_stage

HEIGHT, SAMPLES = 380, 16
OPEN = {"drawer": 0.5, "door": 0.3}
AROUND = 0.004  # metres: what reaches this far out of a front's outline is still taken off with it


@dataclass(frozen=True)
class Model:
    library: str
    name: str
    fronts: tuple[tuple[KindName, float, float, float, float], ...]  # left, right, bottom and top, from its middle
    width: int  # of its pictures
    distance: float


COMPLETED = (
    Model("BlendSwap-CC-0", "drawersCabinet", (("drawer", -0.295, 0.295, 0.495, 0.665),), 380, 1.55),
    Model(
        "BlendSwap-CC-BY", "wardrobe", (("door", 0, 0.441, 0.35, 1.98), ("drawer", -0.441, 0.44, 0.18, 0.34)), 320, 1.68
    ),
    Model(
        "Scopia", "dining_room", (("door", -0.55, -0.2, 0.065, 0.675), ("drawer", -0.18, 0.18, 0.5, 0.675)), 580, 1.2
    ),
)
OPENED = (
    Model("BlendSwap-CC-0", "bedsideTable2", (), 400, 2.15),
    Model("BlendSwap-CC-0", "bookcase", (), 380, 1.7),
    Model("BlendSwap-CC-0", "televisionCabinet", (), 500, 1.5),
)


def without_fronts(model: Model, folder: Path) -> Asset:
    obj = add_model(model.library, model.name, folder)
    mesh = read_asset(next(folder.rglob("*.obj")), "m", "Y").asset.mesh
    box = bounds(mesh.vertices)
    matrix = np.diag([*np.array(obj.dimensions) / size(box), 1])
    matrix[:3, 3] = -matrix[:3, :3] @ [*box.mean(axis=0)[:2], box[0, 2]]
    mesh = mesh.moved(matrix)
    bpy.data.objects.remove(obj)
    pieces, gone = Pieces(Surface(mesh.triangles)), np.zeros(len(mesh.sizes), bool)
    for kind, left, right, bottom, top in model.fronts:
        back = np.inf if kind == "drawer" else 0.7 * mesh.vertices[:, 1].min()
        within = pieces.within(np.array([[left, -np.inf, bottom], [right, back, top]]) + OUTWARD * AROUND)
        gone[mesh.triangle_polygons[pieces.triangles_of(np.flatnonzero(within))]] = True
    return Asset.of_mesh(mesh.subset(~gone))


def _render(width: int) -> Image.Image:
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = width, HEIGHT, SAMPLES
    scene.camera.data.sensor_fit, scene.camera.data.sensor_height = "VERTICAL", 32
    scene.view_settings.exposure, scene.render.film_transparent = -0.3, True
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "picture.png"))
        bpy.ops.render.render(write_still=True)
        return Image.open(scene.render.filepath).copy()


def completed_pictures(model: Model, folder: Path) -> list[Image.Image]:
    asset, models = without_fronts(model, folder), Models.load()
    body, cabinet = add_asset(bpy.context, asset)
    set_stage((-0.5, -1, 0.42), model.distance)
    before = _render(model.width)
    for kind, left, right, bottom, top in model.fronts:
        mark = mark_at((left + right) / 2, (bottom + top) / 2, -asset.body.vertices[:, 1].min())
        completed = complete(asset, Request(kind, mark, grip="auto"), models)
        if faulty := [part.complaint for part in completed.parts if part.faults]:
            raise SystemExit(faulty[0])
        rig.set_open(add_parts(bpy.context, completed.made, body, cabinet, 1.0)[0], OPEN[kind])
        asset = completed.applied_to(asset)
    return [before, _render(model.width)]


def opened_pictures(model: Model, folder: Path) -> list[Image.Image]:
    obj = add_model(model.library, model.name, folder)
    set_stage((-0.5, -1, 0.42), model.distance)
    before = _render(model.width)
    select_only(bpy.context, obj)
    bpy.ops.physpart.make_openable()
    for part, share in zip(filter(rig.moves, bpy.context.scene.objects), cycle((0.4, 0.75))):
        rig.set_open(part, share)
    return [before, _render(model.width)]


def save_sheet(name: str, models: Sequence[Model], pictures: Callable[[Model, Path], list[Image.Image]]) -> None:
    """A column for each model: before, and after."""
    sheet, left = Image.new("RGB", (sum(model.width for model in models), 2 * HEIGHT), (226, 229, 232)), 0
    for model in models:
        bpy.ops.wm.read_homefile(use_empty=True)
        with tempfile.TemporaryDirectory() as folder:
            for row, picture in enumerate(pictures(model, Path(folder))):
                sheet.paste(picture, (left, row * HEIGHT), picture)
        left += model.width
    sheet.save(PICTURES / name, quality=90, optimize=True)


def main() -> None:
    register()
    save_sheet("gallery.jpg", COMPLETED, completed_pictures)
    save_sheet("openable.jpg", OPENED, opened_pictures)
    unregister()


if __name__ == "__main__":
    main()
