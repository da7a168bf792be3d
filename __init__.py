"""PhysPart: completes furniture with a part that is proven to move.

This folder is both the Blender extension and the Python package, so bpy is imported only when Blender asks.
"""


def register() -> None:
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()
