"""Draws over the viewport: slots, the mark, the active part's sweep, and where it would hit."""

from typing import Any

import blf
import bpy
import gpu
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader

from ..model_runtime.geometry.transforms import Array, transform
from . import rig, session
from .handles import opening_path
from .pointing import kept_mark

BLUE, ORANGE, RED = (0.3, 0.7, 1.0), (1.0, 0.6, 0.1), (1.0, 0.15, 0.1)
FRONT = np.array([[0.0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1], [0, 0, 1]])
_handlers: list[Any] = []


def _pixels(points: Array) -> list[Any]:
    """Empty if any of the points is behind the viewer."""
    pixels = [location_3d_to_region_2d(bpy.context.region, bpy.context.region_data, point) for point in points]
    return [] if None in pixels else pixels


def _outline(pixels: list[Any], colour: tuple[float, ...], fill: float) -> None:
    """A line through the pixels, and a translucent fan from the first."""
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    fan = [corner for index in range(2, len(pixels)) for corner in (pixels[0], pixels[index - 1], pixels[index])]
    for primitive, corners, alpha in (("TRIS", fan, fill), ("LINE_STRIP", pixels, 1.0)):
        if corners:
            shader.uniform_float("color", (*colour, alpha))
            batch_for_shader(shader, primitive, {"pos": corners}).draw(shader)


def _dot(point: Array, colour: tuple[float, ...], label: str = "") -> None:
    scale = bpy.context.preferences.system.ui_scale
    for x, y in _pixels(np.array([point])):
        _outline(
            [(x + 6 * scale * np.cos(a), y + 6 * scale * np.sin(a)) for a in np.linspace(0, 2 * np.pi, 17)], colour, 0.7
        )
        blf.size(0, 14 * scale)
        blf.color(0, 1, 1, 1, 1)
        blf.position(0, x + 11 * scale, y - 5 * scale, 0)
        blf.draw(0, label)
        gpu.state.blend_set("ALPHA")


def _draw() -> None:
    context, state = bpy.context, session.current
    if not context.space_data.overlay.show_overlays:
        return
    gpu.state.blend_set("ALPHA")
    cabinet, part = context.scene.physpart.cabinet, rig.active_part(context)
    for slot in state.slots if cabinet else ():
        _outline(_pixels(transform(rig.closed_matrix(cabinet) @ slot.box, FRONT)), BLUE, 0.06)
    if state.highlight:
        label, box = state.highlight
        _outline(_pixels(transform(box, FRONT)), BLUE, 0.35)
        _dot(transform(box, np.array([0.5, 0.5, 1])), BLUE, label)
    elif mark := kept_mark(context):
        _dot(np.array(mark.point), BLUE)
    if context.mode == "OBJECT" and rig.moves(part) and context.object.select_get():
        path, frame = opening_path(part), np.array(part.parent.matrix_world)
        if part.parent[rig.JOINT] == "hinge":
            hub = transform(frame, transform(np.linalg.pinv(frame), path[0]) * [0, 0, 1])
            path = np.vstack([hub, path, hub])
        _outline(_pixels(path), ORANGE, 0.12)
    if state.hit:
        _dot(state.hit[1], RED, state.hit[0])
    gpu.state.blend_set("NONE")


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "PREFERENCES"):
                area.tag_redraw()


def start() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def stop() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
