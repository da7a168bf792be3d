"""Draws over the viewport: slots, the mark, the active part's sweep, and where it would hit."""

from typing import Any

import blf
import bpy
import gpu
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader

from ..model_runtime.geometry.boxes import corners_of
from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.kinds import SIDES
from . import proposal, rig, session
from .handles import opening_path
from .pointing import kept_mark
from .slots import world_slots

BLUE, ORANGE, RED, GREY = (0.3, 0.7, 1.0), (1.0, 0.6, 0.1), (1.0, 0.15, 0.1), (0.5, 0.5, 0.5)
FRONT = np.array([[0.0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1], [0, 0, 1]])
HINGE_BAR = 0.015  # metres wide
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


def _number(pixel: Any, text: str) -> None:
    blf.size(0, 16 * bpy.context.preferences.system.ui_scale)
    width, height = blf.dimensions(0, text)
    blf.color(0, 1, 1, 1, 1)
    blf.position(0, pixel[0] - width / 2, pixel[1] - height / 2, 0)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)  # 6 is an outline
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)
    gpu.state.blend_set("ALPHA")


def _is_facing_viewer(matrix: Array, point: Array) -> bool:
    """Whether a frame's z, at a point in the world, points out of the screen."""
    view = bpy.context.region_data
    eye = np.linalg.inv(np.array(view.view_matrix))[:3]
    return bool(matrix[:3, 2] @ (eye[:, 3] - point if view.is_perspective else eye[:, 2]) > 0)


def _draw_fronts(body: bpy.types.Object) -> None:
    """Each front of an openable copy in its colour, wherever it has been opened to, with a bar along its hinge."""
    context, to_world, parts = bpy.context, proposal.to_world(body), proposal.nodes(body)
    chosen, palette = proposal.chosen_index(context), context.preferences.themes[0].collection_color
    for index, front in enumerate(proposal.load(body).fronts):
        part, obj = front.part, parts.get(front.key)
        matrix = np.linalg.pinv(rig.closing(obj or body)) @ to_world @ part.frame
        corners = transform(matrix, np.insert(part.outline, 2, part.face, axis=1))
        pixels, colour = _pixels(corners), tuple(palette[proposal.colour_of(index, front)].color)
        if not pixels or not (obj or front.fault) or not _is_facing_viewer(matrix, corners[0]):
            continue
        _outline([*pixels, pixels[0]], colour, 0.6 if index == chosen else 0.3)
        if part.kind != "drawer":
            axis, end = divmod(SIDES.index(part.side), 2)
            bar = part.box
            bar[1 - end, axis] = bar[end, axis] + (1 - 2 * end) * HINGE_BAR
            _outline(_pixels(transform(matrix, np.insert(corners_of(bar), 2, part.face, axis=1))), colour, 1)
        _number(np.mean(pixels, axis=0), str(index + 1))


def _is_sidebar_open() -> bool:
    sidebar = next(region for region in bpy.context.area.regions if region.type == "UI")
    return bpy.context.space_data.show_region_ui and sidebar.active_panel_category == "PhysPart"


def _draw() -> None:
    context, state = bpy.context, session.current
    if not context.space_data.overlay.show_overlays:
        return
    gpu.state.blend_set("ALPHA")
    part, listed = (
        rig.active_part(context),
        zip(world_slots(context), context.window_manager.physpart_slots, strict=False),
    )
    for number, (slot, row) in enumerate(listed, 1):
        pixels = _pixels(transform(slot.box, FRONT))
        _outline(pixels, BLUE if row.use else GREY, 0.15 * row.use)
        if pixels and not state.highlight:
            _number(np.mean(pixels[:4], axis=0), f"{number} {slot.kind.title()}")
    body = proposal.body_of(context.object)
    if body and context.scene.physpart.show_fronts and context.object.select_get() and _is_sidebar_open():
        _draw_fronts(body)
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
