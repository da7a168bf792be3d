"""Mesh: curves are swept into quads. A field gives planes, else a turned profile, else marching cubes."""

import numpy as np
from manifold3d import Manifold

from ...geometry.solids import tidied
from ...geometry.thickness import thickened
from ...model.placement import Placement
from ...model.request import Detail
from ...networks.curve_coding import CUP, FRONT, LAYOUTS, ROD, TURNED, Curves
from ..generate import Shape
from .field import Field
from .fronts import front_solid
from .grips import cup_handle, rod_handle, turned_part
from .planar import planar_solid
from .smooth import smooth_solid
from .sweep import FINENESS
from .turned import turned_solid

KEYED = ("keyboard", "keypad", "buttons")
SWEEPS = (FRONT, front_solid), (TURNED, turned_part), (ROD, rod_handle), (CUP, cup_handle)


def swept(curves: Curves, placement: Placement, detail: Detail) -> Manifold:
    """A front or a grip as one solid that fills its box, in the slot's frame."""
    sweep = next(sweep for layout, sweep in SWEEPS if layout is LAYOUTS[placement.style])
    solid = sweep(curves, placement.lying.box, FINENESS[detail])
    return solid.transform(np.array(placement.shape_frame[:3]))


def mesh(shape: Shape) -> Manifold:
    """The part as one solid in the slot's frame."""
    field, placement = Field.of(shape), shape.placement
    solid = planar_solid(field, placement.style in KEYED) or turned_solid(field) or smooth_solid(field)
    solid = solid.trim_by_plane((0, 0, 1), placement.envelope[0, 2]) if placement.kind.is_grip else solid
    solid = max(solid.decompose(), key=Manifold.volume, default=solid)
    return tidied(thickened(solid).transform(np.array(placement.shape_frame[:3])))
