"""From the pointer, or from a selected rim, to a mark."""

from dataclasses import replace
from typing import Any

import bmesh
import numpy as np
from bpy.types import Context, Event, Object
from bpy_extras import view3d_utils

from ..model_runtime.errors import PartError
from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.answers import Overview, Slot
from ..model_runtime.model.request import Mark
from .rig import closed_matrix, closing
from .units import moved_mark


def begin_picking(context: Context, hint: str) -> None:
    context.window.cursor_modal_set("EYEDROPPER")
    context.workspace.status_text_set(hint)


def end_picking(context: Context) -> None:
    context.window.cursor_modal_restore()
    context.workspace.status_text_set(None)


def is_click(event: Event) -> bool:
    """With Alt, the button orbits the view."""
    return event.type == "LEFTMOUSE" and event.value == "PRESS" and not event.alt


def viewport_under(context: Context, event: Event) -> tuple[Any, tuple[int, int]] | None:
    """The 3D view's region under the pointer, and the pointer's place in it; None over a sidebar or header."""
    for area in context.screen.areas:
        under = [
            (region, (event.mouse_x - region.x, event.mouse_y - region.y))
            for region in area.regions
            if 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height
        ]
        if area.type == "VIEW_3D" and [region.type for region, _ in under] == ["WINDOW"]:
            return under[0]
    return None


def ray_through(region: Any, pixel: tuple[float, float]) -> tuple[Array, Array]:
    origin = view3d_utils.region_2d_to_origin_3d(region, region.data, pixel)
    return np.array(origin), np.array(view3d_utils.region_2d_to_vector_3d(region, region.data, pixel))


def moved_slot(slot: Slot, matrix: Array) -> Slot:
    return replace(slot, mark=moved_mark(slot.mark, matrix), box=matrix @ slot.box)


def slot_along(slots: tuple[Slot, ...], origin: Array, direction: Array, blocked_at: float) -> Slot | None:
    """The nearest slot that a ray enters from the front before it meets a surface."""
    entered = []
    for slot in slots:
        to_box = np.linalg.inv(slot.box)
        start, heading = transform(to_box, origin), to_box[:3, :3] @ direction
        if heading[2] < 0 and (distance := (1 - start[2]) / heading[2]) > 0:
            within = (np.abs((start + distance * heading)[:2] - 0.5) < 0.5).all()
            if within and distance < blocked_at + np.linalg.norm(slot.box[:3, 2]):
                entered.append((distance, slot))
    return min(entered, key=lambda entry: entry[0])[1] if entered else None


def surface_along(context: Context, origin: Array, direction: Array) -> tuple[Object, Mark, float] | None:
    """The object that a ray hits, a mark there that faces the viewer, and the distance to it."""
    found, point, normal, _, obj, _ = context.scene.ray_cast(context.evaluated_depsgraph_get(), origin, direction)
    if not found:
        return None
    normal = -normal if normal.dot(direction) > 0 else normal
    return obj.original, Mark(tuple(point), tuple(normal)), float(np.linalg.norm(np.array(point) - origin))


def mark_before(overview: Overview, surface: Mark, direction: Array, triangles: Array) -> Mark:
    """A mark for a click that is on no known slot: on a bare face, or somewhere inside an opening."""
    facing = next((facing for facing in overview.facings if facing @ direction < -0.25), overview.facings[0])
    point = np.array(surface.point)
    depth = (triangles.reshape(-1, 3) @ facing).max() - point @ facing
    inside = depth > 0.25 * np.ptp(triangles.reshape(-1, 3) @ facing)
    if inside and facing @ direction < 0:  # back along the ray to the opening that it came in by
        point = point + direction * 0.9 * depth / (facing @ direction)
    return Mark(tuple(point), tuple(facing))


def rim_mark(context: Context, middle: Array) -> Mark:
    """The middle of the selected faces or edges, facing away from `middle`, the furniture's centre."""
    points = [
        transform(closed_matrix(obj), np.array(vertex.co))
        for obj in context.objects_in_mode_unique_data
        for vertex in bmesh.from_edit_mesh(obj.data).verts
        if vertex.select
    ]
    centred = np.reshape(points, (-1, 3)) - (np.mean(points, axis=0) if points else 0)
    spreads, axes = np.linalg.eigh(centred.T @ centred)
    if spreads[1] <= 1e-6 * spreads[2]:
        raise PartError("Select the faces or edges around the opening: at least two sides of it.")
    spans = np.array(points) @ axes
    centre, normal = axes @ (spans.min(axis=0) + spans.max(axis=0)) / 2, axes[:, 0]
    return Mark(tuple(centre), tuple(normal if normal @ (centre - middle) > 0 else -normal))


def keep_mark(context: Context, mark: Mark, on: Object | None = None) -> None:
    """Stores a world mark with the scene. One made `on` an open part is kept where it will be when closed."""
    settings = context.scene.physpart
    to_cabinet = np.linalg.pinv(closed_matrix(settings.cabinet))
    local = moved_mark(mark, to_cabinet @ closing(on) if on else to_cabinet)
    settings.mark_point, settings.mark_normal, settings.has_mark = local.point, local.normal, True


def kept_mark(context: Context) -> Mark | None:
    settings = context.scene.physpart
    if not (settings.has_mark and settings.cabinet):
        return None
    return moved_mark(Mark(tuple(settings.mark_point), tuple(settings.mark_normal)), closed_matrix(settings.cabinet))
