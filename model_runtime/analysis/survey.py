"""Survey: the furniture as seen from in front of the slot, as an ordered cloud of surface points."""

import numpy as np

from ..geometry.boxes import OUTWARD, size
from ..geometry.surface import RAY_START, Surface
from ..geometry.transforms import OUT, Array, transform
from ..geometry.triangles import scatter
from ..model.kinds import Kind
from ..model.mesh import HEAVY
from ..model.placement import Placement
from ..model.survey import CELLS, NOTHING, Survey

# The networks were trained on surveys made with these numbers, so a change to any needs new weights.
CLOUD_POINTS = 192
CLOUD_MARGIN = np.array([0.15, 0.15, 0.06])  # metres around a part: takes in its neighbours' edges
BORDER = 1.08  # of the furniture's extent, so that its outline is in view
LEAST_SPAN = 0.06  # each side of the mark
GRIP_FOCUS, FRONT_FOCUS, NO_FOCUS = 0.08, 0.4, 100.0  # cells are about even within this distance of the mark
ABOVE_GRIPS = 0.12  # no handle stands out farther
AISLE = 0.3  # anything that starts farther than this before the mark is other furniture
AISLE_SHARE = 0.8  # of the way to that furniture: stops short of its handles
EDGE_ON = 0.6  # a face whose normal has this much x or y is seen nearly edge on
SPOTS = 4 * CELLS  # along each side of the view: small triangles on one spot stand for each other
SMALL = 0.03  # metres, about a cell


def _edges(extent: Array, reach: float, focus: float) -> Array:
    """The cells' borders along one axis. Half lie on each side of 0, and cells grow with distance beyond `focus`."""
    spans = np.clip(extent * [-BORDER, BORDER] + RAY_START, LEAST_SPAN, reach)
    before, after = (focus * np.sinh(np.linspace(0, np.arcsinh(span / focus), CELLS // 2 + 1)) for span in spans)
    return np.r_[-before[:0:-1], after]


def _edge_on(triangles: Array, columns: Array, rows: Array, start: float) -> Array:
    """The highest z of the triangles' edges in each cell: rays miss a wall of no thickness, and a hairline gap."""
    tails = triangles.reshape(-1, 3).T
    spans = np.roll(triangles, 1, axis=1).reshape(-1, 3).T - tails
    steps = np.maximum(np.abs(spans[0]) / np.diff(columns).min(), np.abs(spans[1]) / np.diff(rows).min())
    between = np.minimum(steps, 6 * CELLS).astype(int)
    edge = np.repeat(np.arange(len(between)), between)
    along = (np.arange(1, len(edge) + 1) - (between.cumsum() - between)[edge]) / (between[edge] + 1)
    x, y, z = (np.concatenate([tail, tail[edge] + along * span[edge]]) for tail, span in zip(tails, spans, strict=True))
    top = np.full((CELLS + 2) ** 2, -np.inf)
    cell = np.searchsorted(rows, y) * (CELLS + 2) + np.searchsorted(columns, x)
    np.maximum.at(top, cell, np.where(z < start, z, -np.inf))
    return top.reshape(CELLS + 2, -1)[1:-1, 1:-1]


def _foremost(furniture: Surface, view: Array, numbers: Array) -> Array:
    """Without the many small triangles of a heavy mesh that lie straight behind another."""
    if len(numbers) <= HEAVY:
        return numbers
    (left, right), (bottom, top), (_, front) = furniture.boxes_at(numbers).T
    spot = np.zeros(len(numbers), int)
    for low, high, (first, last) in ((left, right, view[:, 0]), (bottom, top, view[:, 1])):
        spot = spot * SPOTS + (((low + high) / 2 - first) * (SPOTS / (last - first))).clip(0, SPOTS - 1).astype(int)
    is_small = (np.maximum(right - left, top - bottom) < SMALL) & (front < view[1, 2])
    foremost = np.full(SPOTS**2, -np.inf)
    np.maximum.at(foremost, spot[is_small], front[is_small])
    return numbers[~is_small | (front == foremost[spot])]


def _front_level(nearest: Array) -> float:
    """The z of the furniture's face, from the highest point to each of the four sides of the mark.

    It is the second lowest of the four, since worktops and handles stand higher.
    """
    half = CELLS // 2
    crests = np.array([arm.max() for line in (nearest[half], nearest[:, half]) for arm in (line[:half], line[half:])])
    crests = np.sort(crests[np.isfinite(crests)])
    return float(crests[:2][-1]) if len(crests) else 0.0


def viewpoint(furniture: Surface) -> float:
    """The z to look from: in front of everything, short of whatever faces the mark across an aisle."""
    ahead = furniture.cast(AISLE * OUT[None], OUT)[0][0]
    return float(min(furniture.bounds[1, 2] + RAY_START, AISLE + AISLE_SHARE * ahead))


def survey(furniture: Surface, kind: Kind, marked: bool = True) -> Survey:
    """Looks along -z at furniture whose mark is at the origin. Unmarked, it takes in the whole face."""
    on_surface = marked and kind.is_grip
    if not marked:
        reach, focus, start = (np.inf, np.inf), NO_FOCUS, furniture.bounds[1, 2] + RAY_START
    elif on_surface:
        reach, focus, start = kind.reach, GRIP_FOCUS, ABOVE_GRIPS
    else:
        reach, focus, start = kind.reach, FRONT_FOCUS, viewpoint(furniture)
    columns, rows = (_edges(furniture.bounds[:, axis], reach[axis], focus) for axis in range(2))

    halves = np.arange(2 * CELLS) / 2 + 0.25
    x, y = (np.interp(halves, np.arange(CELLS + 1), edges) for edges in (columns, rows))
    seen = furniture.heights(x[None], y[:, None], start).reshape(CELLS, 2, CELLS, 2)
    seen = seen.transpose(1, 3, 0, 2).reshape(4, CELLS, CELLS)

    view = np.array([[columns[0], rows[0], -np.inf], [columns[-1], rows[-1], start]])
    in_view = furniture.numbers_near(view)
    steep = (in_view[np.abs(slopes) > EDGE_ON] for slopes in furniture.normals_at(in_view).T[:2])
    sides = [_edge_on(furniture.at(_foremost(furniture, view, n)).triangles, columns, rows, start) for n in steep]
    nearest = np.max([*seen, *sides], axis=0)
    level = 0.0 if on_surface else _front_level(nearest)
    depths = np.maximum(np.stack([nearest, seen.min(axis=0), *sides]) - level, NOTHING)
    return Survey(columns, rows, depths, level, -furniture.bounds[0, 1], marked)


def point_cloud(furniture: Surface, placement: Placement, rng: np.random.Generator) -> Array:
    """The furniture's surface around a placement, (CLOUD_POINTS, 3), in the unit cube of that neighbourhood."""
    around = placement.envelope + OUTWARD * CLOUD_MARGIN
    points = scatter(furniture.inside(around), CLOUD_POINTS, rng)
    if not len(points):
        return np.zeros((CLOUD_POINTS, 3))
    return transform(placement.shape_frame.T, 2 * (rng.permutation(points) - around.mean(axis=0)) / size(around))
