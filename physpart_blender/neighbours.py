"""A new part can get in the way of parts that were there before it, which must then stop sooner."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..model_runtime.errors import PartError
from ..model_runtime.model.answers import Completed
from . import rig


@contextmanager
def making_way(completed: Completed) -> Iterator[None]:
    """Shortens the hindered parts' limits once the block has added the new parts. Refuses first if it cannot."""
    hindered = {name: bpy.context.scene.objects.get(name) for name in completed.shortened}
    for name, part in hindered.items():
        if not rig.moves(part) or part.library:
            raise PartError(
                f"That part would be in the way of {name}, which is linked or instanced. Make it real first."
            )
    yield
    for name, part in hindered.items():
        rig.set_limit(part, completed.shortened[name] * rig.limit_of(part))
