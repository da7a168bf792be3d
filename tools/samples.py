"""Plain furniture of known sizes, for the demo, the pictures and the tests. Z is up and the front faces -Y."""

import numpy as np
from manifold3d import Manifold, OpType

from ..model_runtime.geometry.solids import arrays_of, block, tidied
from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.geometry.triangles import bisect
from ..model_runtime.model.kinds import DOOR, DRAWER
from ..model_runtime.model.placement import TO_SCENE, Placement
from ..model_runtime.model.request import Mark
from ..training.furniture.draft import box
from ..training.furniture.families import shape_for
from ..training.furniture.primitives import Block, box_triangles

FRONT = (0.0, -1.0, 0.0)
BOARD, BASE_WIDTH = 0.018, 0.6


def boards(*boxes: Array) -> Array:
    """Boxes given as across, up and out."""
    return transform(TO_SCENE, box_triangles(np.array(boxes)))


def mark_at(x: float, height: float, out: float = 0.08) -> Mark:
    return Mark((x, -out, height), FRONT)


def carcass(width: float, height: float, depth: float, board: float = BOARD) -> list[Array]:
    return [
        box(0, board, 0, height, -depth, 0),
        box(width - board, width, 0, height, -depth, 0),
        box(board, width - board, 0, board, -depth, 0),
        box(board, width - board, height - board, height, -depth, 0),
        box(board, width - board, board, height - board, -depth, -depth + min(board, 0.006)),
    ]


def united(*boxes: Array) -> Array:
    """Boxes as one clean solid."""
    vertices, faces = arrays_of(tidied(Manifold.batch_boolean([block(box) for box in boxes], OpType.Add)))
    return transform(TO_SCENE, vertices[faces])


def _made(placement: Placement) -> Array:
    return united(*(solid.box for solid in shape_for(placement, np.random.default_rng(0)) if isinstance(solid, Block)))


def _pull(x: float, y: float, upright: bool) -> Array:
    half_x, half_y = (0.006, 0.07) if upright else (0.07, 0.006)
    z = BOARD + 0.001
    bar = box(x - half_x, x + half_x, y - half_y, y + half_y, z + 0.022, z + 0.032)
    ends = [(x, y + 0.05 * side) if upright else (x + 0.05 * side, y) for side in (-1, 1)]
    return boards(bar, *(box(u - 0.004, u + 0.004, v - 0.004, v + 0.004, z, z + 0.024) for u, v in ends))


DRAWER_MARK, DOOR_MARK = mark_at(0.25, 0.72), mark_at(0.7, 0.35)


def sideboard() -> dict[str, Array]:
    """Two drawers over two shaker doors, 0.9 m wide, less its left drawer and its right door."""
    frame = carcass(0.9, 0.74, 0.45)
    frame += [box(BOARD, 0.882, y, y + BOARD, -0.444, out) for y, out in ((0.27, -0.02), (0.541, 0))]
    frame.append(box(0.441, 0.459, 0.559, 0.722, -0.444, 0))
    frame = [board + np.array([0, 0.08, 0]) for board in frame]
    frame += [box(-0.015, 0.915, 0.82, 0.845, -0.45, 0.035), box(0.02, 0.88, 0, 0.08, -0.43, -0.04)]
    z = 0.001, BOARD + 0.001
    drawer = Placement(
        DRAWER, "plain", box(0.4515, 0.8985, 0.6315, 0.817, *z), box(0.462, 0.879, 0.642, 0.79, -0.42, z[0])
    )
    return {
        "Sideboard": boards(*frame),
        "Left Door": _made(Placement(DOOR, "shaker", box(0.0015, 0.4485, 0.0815, 0.6285, *z))),
        "Left Door Pull": _pull(0.418, 0.5, upright=True),
        "Right Drawer": _made(drawer),
        "Right Drawer Pull": _pull(0.675, 0.724, upright=False),
    }


def cupboard() -> dict[str, Array]:
    """A solid block with a drawer front and two door fronts on it, none of which opens."""
    z = 0.0, BOARD
    return {
        "Cupboard": boards(box(0, 0.8, 0, 0.9, -0.5, 0)),
        "Drawer Front": boards(box(0.01, 0.79, 0.7, 0.88, *z)),
        "Left Front": boards(box(0.01, 0.398, 0.08, 0.696, *z)),
        "Right Front": boards(box(0.402, 0.79, 0.08, 0.696, *z)),
        "Drawer Pull": _pull(0.4, 0.79, upright=False),
        "Left Pull": _pull(0.35, 0.55, upright=True),
        "Right Pull": _pull(0.45, 0.55, upright=True),
    }


def twelve_slot_unit() -> Array:
    """An empty carcass of three columns, each with three drawer openings over a cupboard with a shelf."""
    frame = carcass(1.35, 1.2, 0.45)
    frame += [box(x - 0.009, x + 0.009, BOARD, 1.2 - BOARD, -0.444, 0) for x in (0.45, 0.9)]
    rows = (0.33, -0.03), (0.66, 0), (0.84, 0), (1.02, 0)
    return boards(*frame, *(box(BOARD, 1.35 - BOARD, y - 0.009, y + 0.009, -0.444, out) for y, out in rows))


def base_unit() -> Array:
    """A kitchen carcass with an opening for a drawer over one for a door."""
    return boards(*carcass(BASE_WIDTH, 0.72, 0.55), box(BOARD, BASE_WIDTH - BOARD, 0.54, 0.558, -0.544, 0))


def dense(triangles: Array, edge: float) -> Array:
    """The same surface in triangles of at most that size."""
    return bisect(triangles, lambda extent: extent.max(axis=1) > edge)
