"""Renders docs/pictures/objects.png: what some prompts give, in Cycles, each over its prompt."""

import tempfile
import textwrap
from pathlib import Path

import bpy
from PIL import Image, ImageDraw, ImageFont

from ..addon import register
from ..model_runtime.describe.models import ObjectModels, object_models
from ..model_runtime.describe.pipeline import describe
from ..model_runtime.model.request import Wish
from ..model_runtime.networks.models import best_device
from ..physpart_blender import objects, rig
from .pictures import PICTURES
from .staging import photograph, set_stage

PROMPTS = (
    "a navy dresser with six drawers, an oak top and brass knobs",
    "walnut sideboard, 180 x 45 x 72 cm, three sliding doors, tapered legs",
    "oak apothecary chest with 24 drawers and brass cup pulls",
    "sage shaker base cabinet, two drawers over two doors, marble worktop",
    "handleless white wardrobe with two doors and a hanging rail",
    "wall cabinet with a lift-up glass door, 90 cm wide, in ash",
    "low teak tv stand with two drawers and open shelves",
    "red mini fridge",
)
COLUMNS, WIDTH, CAPTION, SAMPLES = 4, 400, 44, 16
OPEN = 0.6  # of its motion, for the first front


def rendered(prompt: str, models: ObjectModels, width: int = WIDTH) -> Image.Image:
    bpy.ops.wm.read_homefile(use_empty=True)
    body = objects.add_object(bpy.context, describe(Wish(prompt, allow_download=True), models))
    for front in [obj for obj in body.children_recursive if rig.is_part(obj) and obj.parent.parent == body][:1]:
        rig.set_open(front, OPEN)
    bpy.context.view_layer.update()
    set_stage((0.5, -1, 0.42), 1.8)
    bpy.ops.mesh.primitive_plane_add(size=100)
    bpy.context.object.is_shadow_catcher = bpy.context.scene.render.film_transparent = True
    bpy.context.scene.view_settings.exposure = -0.2
    with tempfile.TemporaryDirectory() as folder:
        photograph(Path(folder, "picture.png"), width, SAMPLES)
        return Image.open(Path(folder, "picture.png")).copy()


def main() -> None:
    register()
    models, height = object_models(best_device()), WIDTH * 3 // 4 + CAPTION
    sheet = Image.new("RGB", (COLUMNS * WIDTH, len(PROMPTS) // COLUMNS * height), (232, 234, 236))
    for number, prompt in enumerate(PROMPTS):
        left, top, picture = number % COLUMNS * WIDTH, number // COLUMNS * height, rendered(prompt, models)
        sheet.paste(picture, (left, top), picture)
        place, font = (left + WIDTH / 2, top + picture.height), ImageFont.load_default(15)
        ImageDraw.Draw(sheet).text(place, textwrap.fill(prompt, 46), "#303338", font, "ma", align="center")
    sheet.save(PICTURES / "objects.png", optimize=True)


if __name__ == "__main__":
    main()
