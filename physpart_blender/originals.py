"""What a URDF said of a link, kept on its object so that an export can write it back."""

import zlib
from io import BytesIO

import bpy
import numpy as np
from bpy.types import Object

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.original import Original
from ..model_runtime.service.messages import receive, send
from . import rig

KEY = "physpart_urdf"
QUICKEST = 1  # of zlib's levels


def _frame(obj: Object) -> Array:
    """One that follows the object, and that Apply Transform leaves alone."""
    return rig.closed_frame(obj) if rig.is_part(obj) else rig.closed_matrix(rig.own_frame(obj))


def store(obj: Object, original: Original) -> None:
    """`original` is in the closed world."""
    if not rig.is_part(obj):
        rig.give_frame(obj)
        bpy.context.view_layer.update()
    send(stream := BytesIO(), original.moved(np.linalg.inv(_frame(obj))))
    obj[KEY] = zlib.compress(stream.getvalue(), QUICKEST)


def load(obj: Object) -> Original | None:
    """In the closed world."""
    return receive(BytesIO(zlib.decompress(obj[KEY]))).moved(_frame(obj)) if KEY in obj else None


def root_among(objects: set[Object], name: str) -> Original | None:
    """That of the body that came from a URDF. If several touch, the one of that name."""
    bodies = sorted((obj for obj in objects if KEY in obj and not rig.is_part(obj)), key=lambda obj: obj.name != name)
    return load(bodies[0]) if bodies else None
