"""Draws the sidebar's picture of each style, from a part that the networks make for the sample sideboard."""

import tempfile
from pathlib import Path

import bpy
from manifold3d import Manifold
from PIL import Image

from .. import register, unregister
from ..model_runtime.geometry.solids import arrays_of, block
from ..model_runtime.geometry.transforms import transform
from ..model_runtime.model.kinds import KINDS
from ..model_runtime.model.placement import TO_SCENE
from ..physpart_blender import cabinet as cabinets
from ..physpart_blender.pointing import keep_mark
from ..physpart_blender.thumbnails import FOLDER, picture_of, styles_of
from ..training.furniture.draft import box
from .samples import DOOR_MARK, DRAWER_MARK, mark_at
from .staging import add_sideboard, furniture_object, set_stage

PIXELS = 128
MARKS = {"drawer": DRAWER_MARK, "door": DOOR_MARK} | dict.fromkeys(("handle", "knob"), mark_at(0.22, 0.35, out=0.019))
VIEWS = {"drawer": (-0.8, -1, 0.7), "door": (-0.45, -1, 0.25), "handle": (-0.7, -1, 0.6), "knob": (-1.1, -1, 0.4)}


def _add_porthole() -> bpy.types.Object:
    """A painted carcass with a round opening, in place of the sideboard."""
    bpy.data.batch_remove(list(bpy.data.objects))
    x, _, height = DOOR_MARK.point
    hole = Manifold.cylinder(0.5, 0.2, quality=48).translate([x, height, -0.45])
    vertices, faces = arrays_of(block(box(x - 0.3, x + 0.3, 0, 0.85, -0.55, 0)) - hole)
    obj = furniture_object(transform(TO_SCENE, vertices[faces]))
    obj.data.materials.append(bpy.data.materials["Paint"])
    return obj


def _draw(kind: str, style: str, path: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.physpart.cabinet = add_sideboard()
    if style == "round":
        scene.physpart.cabinet = _add_porthole()
    keep_mark(bpy.context, MARKS[kind])
    bpy.ops.physpart.complete_part(kind=kind.upper(), style=style.upper(), grip="NONE", match_siblings=False)
    for obj in set(cabinets.extents(bpy.context)) - {bpy.context.object}:
        obj.hide_render = True
        obj.hide_set(True)
    paint = bpy.data.materials["Paint"].node_tree.nodes["Principled BSDF"]
    paint.inputs["Base Color"].default_value = 0.42, 0.3, 0.18, 1  # shows on light and dark themes
    set_stage(VIEWS[kind], 1.5)
    sun, scene.camera.data.clip_start = bpy.data.objects["Sun"], 0.001
    sun.data.energy, sun.data.angle, sun.rotation_euler = 5, 0.1, (0.75, 0, -1.0)  # a low light shows relief
    scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0.5
    scene.render.resolution_x = scene.render.resolution_y = PIXELS
    scene.render.filepath, scene.render.film_transparent, scene.cycles.samples = str(path), True, 32
    scene.cycles.use_denoising = False
    bpy.ops.render.render(write_still=True)


def main() -> None:
    register()
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for kind in KINDS:
            for style in styles_of(kind):
                _draw(kind, style, Path(folder, "part.png"))
                Image.open(Path(folder, "part.png")).save(picture_of(kind, style), optimize=True)
    unregister()


if __name__ == "__main__":
    main()
