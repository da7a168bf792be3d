"""Registers the add-on's classes, properties and handlers with Blender."""

import bpy

from .operators import (
    asset,
    cavity,
    change,
    complete,
    describe,
    drag,
    export,
    files,
    fronts,
    mark,
    motion,
    openable,
    playback,
    printing,
)
from .panels import describe as describe_panels
from .panels import export as export_panels
from .panels import menus, output, sidebar
from .panels import openable as openable_panels
from .panels import printing as print_panels
from .physpart_blender import gizmos, overlay, preferences, properties, session, slots, thumbnails, upgrade

MODULES = (
    properties,
    preferences,
    slots,
    mark,
    complete,
    change,
    cavity,
    describe,
    openable,
    fronts,
    drag,
    motion,
    playback,
    export,
    files,
    printing,
    asset,
    gizmos,
    menus,
    sidebar,
    openable_panels,
    describe_panels,
    export_panels,
    print_panels,
    output,
)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory([c for m in MODULES for c in m.CLASSES])
STALE_AFTER = (bpy.app.handlers.load_pre, bpy.app.handlers.undo_pre, bpy.app.handlers.redo_pre)
OLD_RIGS_AFTER = (bpy.app.handlers.load_post, bpy.app.handlers.blend_import_post)


@bpy.app.handlers.persistent
def _forget_findings(*_: object) -> None:
    session.current.forget()


def register() -> None:
    _register_classes()
    bpy.types.Scene.physpart = bpy.props.PointerProperty(type=properties.Settings)
    bpy.types.Object.physpart_keep = bpy.props.BoolProperty(description="Generate the Rest leaves it as it is")
    for handlers in STALE_AFTER:
        handlers.append(_forget_findings)
    for handlers in OLD_RIGS_AFTER:
        handlers.append(upgrade.upgrade_rigs)
    bpy.types.WindowManager.physpart_style = change.PART_STYLE
    bpy.types.WindowManager.physpart_slots = bpy.props.CollectionProperty(type=slots.SlotRow, options={"SKIP_SAVE"})
    bpy.types.WindowManager.physpart_slot = bpy.props.IntProperty(name="Slot")
    menus.add_entries()
    overlay.start()


def unregister() -> None:
    overlay.stop()
    menus.remove_entries()
    thumbnails.release()
    session.current.worker.stop()
    for handlers in STALE_AFTER:
        handlers.remove(_forget_findings)
    for handlers in OLD_RIGS_AFTER:
        handlers.remove(upgrade.upgrade_rigs)
    del bpy.types.Scene.physpart, bpy.types.Object.physpart_keep
    for name in ("physpart_style", "physpart_slots", "physpart_slot"):
        delattr(bpy.types.WindowManager, name)
    _unregister_classes()
