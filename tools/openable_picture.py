"""Renders docs/pictures/openable.png: furniture as it was modelled, and after one press of Make Openable.

It needs Debian's sweethome3d-furniture. The models are CC0, by Nhumrod, Michtek, Vladoffsky and Niebieski.
"""

import tempfile
from pathlib import Path

import bpy
from PIL import Image

from .. import register, unregister
from ..physpart_blender import rig
from ..physpart_blender.parts import select_only
from .catalogue import add_model
from .pictures import PICTURES
from .staging import set_stage

MODELS = "bedsideTable2", "drawersCabinet", "bookcase", "televisionCabinet"
GAP = 0.5  # metres between them
WIDTH, HEIGHT = 1000, 380  # of each half
OPENINGS = 0.55, 0.85, 0.3  # taken in turn


def _shot(path: Path) -> Image.Image:
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = WIDTH, HEIGHT, 12
    scene.render.filepath, scene.render.film_transparent = str(path), True
    bpy.ops.render.render(write_still=True)
    return Image.open(path).convert("RGBA")


def main() -> None:
    register()
    bpy.ops.wm.read_homefile(use_empty=True)
    picture, right = Image.new("RGBA", (WIDTH, 2 * HEIGHT), (226, 228, 232, 255)), 0.0
    with tempfile.TemporaryDirectory() as folder:
        models = [add_model("BlendSwap-CC-0", name, Path(folder)) for name in MODELS]
        for obj in models:
            obj.location.x, right = right + obj.dimensions.x / 2, right + obj.dimensions.x + GAP
        bpy.context.view_layer.update()
        set_stage((-0.42, -1, 0.36), 1.42)
        bpy.context.scene.view_settings.exposure = -0.5
        bpy.ops.mesh.primitive_plane_add(size=40)
        bpy.context.object.is_shadow_catcher = True
        picture.alpha_composite(_shot(Path(folder, "closed.png")))
        select_only(bpy.context, models[0])
        for obj in models:
            obj.select_set(True)
        bpy.ops.physpart.make_openable()
        for number, part in enumerate(filter(rig.moves, bpy.context.scene.objects)):
            rig.set_open(part, OPENINGS[number % len(OPENINGS)])
        picture.alpha_composite(_shot(Path(folder, "open.png")), (0, HEIGHT))
    picture.convert("RGB").quantize(256).save(PICTURES / "openable.png", optimize=True)
    unregister()


if __name__ == "__main__":
    main()
