"""Survey: the furniture as seen from in front of the slot, as an ordered cloud of surface points."""

import numpy as np

from ..geometry.boxes import OUTWARD, overlapping, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..geometry.triangles import scatter
from ..model.kinds import Kind
from ..model.placement import Placement
from ..model.survey import CELLS, NOTHING, Survey

CLOUD_POINTS = 192


def _edges(extent: Array, reach: float, focus: float) -> Array:
    """Half the cells on each side of 0, growing with distance beyond `focus`."""
    spans = np.clip(extent * [-1.08, 1.08] + 0.01, 0.06, reach)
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


def _front_level(nearest: Array) -> float:
    """The second lowest of the crests left, right, below and above the mark: worktops and handles stand higher."""
    half = CELLS // 2
    crests = np.array([arm.max() for line in (nearest[half], nearest[:, half]) for arm in (line[:half], line[half:])])
    crests = np.sort(crests[np.isfinite(crests)])
    return float(crests[:2][-1]) if len(crests) else 0.0


def viewpoint(furniture: Surface) -> float:
    """The z to look from: in front of everything, short of whatever faces the mark across an aisle."""
    aisle = 0.3
    ahead = furniture.cast(np.array([[0.0, 0.0, aisle]]), np.array([0.0, 0.0, 1.0]))[0][0]
    return float(min(furniture.bounds[1, 2] + 0.01, aisle + 0.8 * ahead))


def survey(furniture: Surface, kind: Kind, marked: bool = True) -> Survey:
    """Looks along -z at furniture whose mark is at the origin. Unmarked, it takes in the whole face."""
    on_surface = marked and kind.is_grip
    reach, focus = (kind.reach, 0.08 if on_surface else 0.4) if marked else ((np.inf, np.inf), 100.0)
    columns, rows = (_edges(furniture.bounds[:, axis], reach[axis], focus) for axis in range(2))
    start = 0.12 if on_surface else viewpoint(furniture) if marked else furniture.bounds[1, 2] + 0.01

    halves = np.arange(2 * CELLS) / 2 + 0.25
    x, y = (np.interp(halves, np.arange(CELLS + 1), edges) for edges in (columns, rows))
    seen = furniture.heights(x[None], y[:, None], start).reshape(CELLS, 2, CELLS, 2)
    seen = seen.transpose(1, 3, 0, 2).reshape(4, CELLS, CELLS)

    in_view = overlapping(furniture.boxes, np.array([[columns[0], rows[0], -np.inf], [columns[-1], rows[-1], start]]))
    steep = (in_view & (np.abs(furniture.normals[:, axis]) > 0.6) for axis in range(2))
    sides = [_edge_on(furniture.triangles[chosen], columns, rows, start) for chosen in steep]
    nearest = np.max([*seen, *sides], axis=0)
    level = 0.0 if on_surface else _front_level(nearest)
    depths = np.maximum(np.stack([nearest, seen.min(axis=0), *sides]) - level, NOTHING)
    return Survey(columns, rows, depths, level, -furniture.bounds[0, 1], marked)


def point_cloud(furniture: Surface, placement: Placement, rng: np.random.Generator) -> Array:
    """The furniture's surface around a placement, (CLOUD_POINTS, 3), in the unit cube of that neighbourhood."""
    around = placement.envelope + OUTWARD * [0.15, 0.15, 0.06]
    points = scatter(furniture.inside(around), CLOUD_POINTS, rng)
    if not len(points):
        return np.zeros((CLOUD_POINTS, 3))
    return transform(placement.shape_frame.T, 2 * (rng.permutation(points) - around.mean(axis=0)) / size(around))
