"""Mesh: the simplest surface that agrees with the decoded field. Planes, else a turned profile, else marching cubes."""

import numpy as np
from manifold3d import Manifold

from ...geometry.solids import tidied
from ...geometry.thickness import thickened
from ..generate import Shape
from .field import Field
from .planar import planar_solid
from .smooth import smooth_solid
from .turned import turned_solid

KEYED = ("keyboard", "keypad", "buttons")


def mesh(shape: Shape) -> Manifold:
    """The part as one solid in the slot's frame."""
    field, placement = Field.of(shape), shape.placement
    solid = planar_solid(field, placement.style in KEYED) or turned_solid(field) or smooth_solid(field)
    solid = solid.trim_by_plane((0, 0, 1), placement.envelope[0, 2]) if placement.kind.is_grip else solid
    solid = max(solid.decompose(), key=Manifold.volume, default=solid)
    return tidied(thickened(solid).transform(np.array(placement.shape_frame[:3])))
