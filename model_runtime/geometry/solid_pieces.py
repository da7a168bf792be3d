"""Makes solids of furniture that need not be watertight, for printers and simulators. Cavities stay open."""

import numpy as np
from manifold3d import Manifold, OpType

from ..errors import PartError
from .boxes import bounds, size
from .components import Pieces
from .repair import solid_piece
from .solids import grown
from .surface import Surface
from .transforms import Array
from .triangles import normals_and_areas

MOST_PIECES = 3000  # each costs a boolean
MOST_SHEET_TRIANGLES = 20_000  # and so does each triangle of a sheet
THICKEST_POST = 0.1  # metres: a piece that is larger every way may be a carcass
SMALL_CAPS = 1.08  # of the area: caps that add more have closed a carcass's mouth
SHEET = 0.1  # of the thinnest wall: a thinner piece is a sheet, not a board
UNDER_SURFACE = 2e-4  # metres: deeper than parts that only touch overlap
POINTS_PER_PART = 40
CUBE = np.array(np.meshgrid(*3 * [[-0.5, 0.5]])).reshape(3, -1).T


def _thick_sheet(triangles: Array, thickness: float) -> Manifold:
    """An open surface, thickened to both sides."""
    if len(triangles) > MOST_SHEET_TRIANGLES:
        raise PartError(
            f"The cabinet has an open surface of over {MOST_SHEET_TRIANGLES:,} triangles. Solidify or decimate it."
        )
    slabs = [Manifold.hull_points((corners[:, None] + thickness * CUBE).reshape(-1, 3)) for corners in triangles]
    return Manifold.batch_boolean(slabs, OpType.Add)


def may_be_filled(solid: Manifold, triangles: Array, keep_out: list[Array]) -> bool:
    """Capping suits a post with an open end, but not a carcass of single planes, which it would fill."""
    area = normals_and_areas(triangles)[1].sum()
    is_large = np.sort(size(bounds(triangles)))[0] > THICKEST_POST
    closes_mouth = is_large and solid.surface_area() > SMALL_CAPS * area
    swallows = (np.mean(np.array(solid.winding_number(points)) != 0) > 0.5 for points in keep_out)
    return solid.volume() > 0 and not closes_mouth and not any(swallows)


def solid_pieces(triangles: Array, keep_out: list[Array], thinnest: float) -> list[Manifold]:
    """A solid for each loose piece. None encloses a set of points in `keep_out`, or is thinner than `thinnest`."""
    pieces = Pieces(Surface(triangles))
    if len(pieces.boxes) > MOST_PIECES:
        raise PartError(f"The cabinet is in over {MOST_PIECES:,} loose pieces. Merge its vertices by distance.")
    solids = []
    for member, extent in enumerate(pieces.sizes):
        own = pieces.distinct_triangles(member)
        solid = solid_piece(own) if extent.min() > SHEET * thinnest else Manifold()
        if may_be_filled(solid, own, keep_out):
            solids.append(grown(solid, np.maximum(thinnest - extent, 0) / 2))
        else:
            solids.append(_thick_sheet(own, thinnest))
    return solids


def points_within(parts: list[Array]) -> list[Array]:
    """For each part, some points just under its surface, clear of what it merely touches."""
    chosen = (part[:: 1 + len(part) // POINTS_PER_PART] for part in parts if len(part))
    return [triangles.mean(axis=1) - UNDER_SURFACE * normals_and_areas(triangles)[0] for triangles in chosen]
