"""Has the cabinet follow the selection, for as long as the artist is using PhysPart's tab or menus."""

import bpy
from bpy.types import Context

from . import cabinet as cabinets
from .selection import furniture_around


def is_behind(context: Context) -> bool:
    """Whether another object has become active since the cabinet was chosen, or the cabinet has been deleted."""
    obj, settings = context.view_layer.objects.active, context.scene.physpart
    if obj is None or not obj.select_get():
        return False
    return obj.name != settings.followed or (settings.cabinet is not None and not settings.cabinet.users_collection)


def follow_selection(context: Context) -> None:
    """A light, a camera or another piece of the same furniture leaves the cabinet and its mark as they are."""
    if not is_behind(context):
        return
    obj, settings = context.view_layer.objects.active, context.scene.physpart
    found = furniture_around(context, obj)
    if settings.cabinet and not settings.cabinet.users_collection:
        settings.cabinet = None
    if found and not (settings.cabinet and found in cabinets.family(settings.cabinet)):
        settings.cabinet = found
    settings.followed = obj.name


def _catch_up() -> None:
    follow_selection(bpy.context)


def follow_soon(context: Context) -> None:
    """For a panel, which may not change the scene while it is drawn."""
    if is_behind(context) and not bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.register(_catch_up)
