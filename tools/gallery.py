"""Makes the README's picture: artists' furniture with parts taken off, and as Complete Part gives it back.

The models are read from Debian's sweethome3d-furniture package.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import bpy
import numpy as np
from PIL import Image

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
from ..physpart_blender.parts import add_parts
from .pictures import PICTURES
from .samples import mark_at
from .staging import set_stage

PACKAGE = Path("/usr/share/sweethome3d/furniture")
HEIGHT, SAMPLES = 380, 16
OPEN = {"drawer": 0.5, "door": 0.3}
AROUND = 0.004  # metres: what reaches this far out of a front's outline is still taken off with it


@dataclass(frozen=True)
class Model:
    library: str
    folder: str
    size: tuple[float, float, float]  # from the library's catalogue
    fronts: tuple[tuple[KindName, float, float, float, float], ...]  # left, right, bottom and top, from its middle
    width: int  # of its pictures
    distance: float


MODELS = (
    Model(
        "BlendSwap-CC-0",
        "blendswap-cc-0/drawersCabinet",
        (0.6, 0.612, 0.885),
        (("drawer", -0.295, 0.295, 0.495, 0.665),),
        380,
        1.55,
    ),
    Model(
        "BlendSwap-CC-BY",
        "blendswap-cc-by/wardrobe",
        (0.921, 0.68, 2.0),
        (("door", 0, 0.441, 0.35, 1.98), ("drawer", -0.441, 0.44, 0.18, 0.34)),
        320,
        1.68,
    ),
    Model(
        "Scopia",
        "scopia/dining_room",
        (2.556, 0.364, 1.75),
        (("door", -0.55, -0.2, 0.065, 0.675), ("drawer", -0.18, 0.18, 0.5, 0.675)),
        580,
        1.2,
    ),
)


def without_fronts(model: Model, package: Path) -> Asset:
    with tempfile.TemporaryDirectory() as folder, ZipFile(package / f"{model.library}.sh3f") as library:
        library.extractall(folder, [name for name in library.namelist() if name.startswith(f"{model.folder}/")])
        mesh = read_asset(Path(folder, model.folder, f"{Path(model.folder).name}.obj"), "m", "Y").asset.mesh
    box = bounds(mesh.vertices)
    matrix = np.diag([*model.size / size(box), 1])
    matrix[:3, 3] = -matrix[:3, :3] @ [*box.mean(axis=0)[:2], box[0, 2]]
    mesh = mesh.moved(matrix)
    pieces, gone = Pieces(Surface(mesh.triangles)), np.zeros(len(mesh.sizes), bool)
    for kind, left, right, bottom, top in model.fronts:
        back = np.inf if kind == "drawer" else -0.35 * model.size[1]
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


def before_and_after(model: Model, package: Path, models: Models) -> list[Image.Image]:
    bpy.ops.wm.read_homefile(use_empty=True)
    asset = without_fronts(model, package)
    body, cabinet = add_asset(bpy.context, asset)
    set_stage((-0.5, -1, 0.42), model.distance)
    before = _render(model.width)
    for kind, left, right, bottom, top in model.fronts:
        mark = mark_at((left + right) / 2, (bottom + top) / 2, model.size[1] / 2)
        completed = complete(asset, Request(kind, mark, grip="auto"), models)
        if faulty := [part.complaint for part in completed.parts if part.faults]:
            raise SystemExit(faulty[0])
        rig.set_open(add_parts(bpy.context, completed.made, body, cabinet, 1.0)[0], OPEN[kind])
        asset = completed.applied_to(asset)
    return [before, _render(model.width)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", type=Path, default=PACKAGE, help="the folder that holds the .sh3f libraries")
    package, models, left = parser.parse_args().package, Models.load(), 0
    sheet = Image.new("RGB", (sum(model.width for model in MODELS), 2 * HEIGHT), (226, 229, 232))
    for model in MODELS:
        for row, picture in enumerate(before_and_after(model, package, models)):
            sheet.paste(picture, (left, row * HEIGHT), picture)
        left += model.width
    sheet.save(PICTURES / "gallery.jpg", quality=90, optimize=True)


if __name__ == "__main__":
    main()
