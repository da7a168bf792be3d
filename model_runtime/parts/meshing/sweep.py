"""Traces curves, and skins rings of points with quads."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold

from ...geometry.solids import solid_from
from ...geometry.transforms import Array
from ...geometry.triangles import indexed

ROUND = 0.76  # an outline that is any rounder is a circle
LEAST_ROUND = 0.12  # the squarest outline still has its edges broken
SAME = 2e-5  # metres: where two bends meet, they share a point
WELD = 8  # decimals of a metre to which points are compared


@dataclass(frozen=True)
class Fineness:
    quarter: int  # segments in a quarter turn
    sag: float  # metres that a segment may stray from its curve


FINENESS = {"low": Fineness(2, 0.0006), "medium": Fineness(3, 0.0003), "high": Fineness(6, 0.00008)}


def _off_chord(before: list[float], point: list[float], after: list[float]) -> float:
    a, b, c = math.dist(before, point), math.dist(point, after), math.dist(before, after)
    if max(a, b) >= c:  # it lies beyond an end
        return min(a, b)
    return math.sqrt(max(a * a - ((a * a + c * c - b * b) / (2 * c)) ** 2, 0))


def _needed(points: list[list[float]], tolerance: float) -> list[int]:
    """The points that are left when, one by one, those that lie in line with their neighbours have gone."""
    kept = list(range(len(points)))
    while len(kept) > 2:
        gaps = [_off_chord(points[a], points[b], points[c]) for a, b, c in zip(kept, kept[1:], kept[2:], strict=False)]
        if min(gaps) > tolerance:
            break
        del kept[1 + gaps.index(min(gaps))]
    return kept


def traced(points: Array, bends: Array, fineness: Fineness) -> Array:
    """The line through control points, (n, 2 or more), with each corner rounded from as far away as its bend says.

    Columns after the second are lengths too, such as a width, and are carried along.
    """
    kept = _needed(points.tolist(), fineness.sag / 2)
    points, bends = points[kept], np.r_[0, bends[kept[1:-1]], 0]
    steps = np.diff(points, axis=0)
    lengths = np.maximum(np.hypot(steps[:, 0], steps[:, 1]), 1e-9)
    shares = 1 / np.maximum(lengths, bends[1:] + bends[:-1])  # two bends share an edge that is too short for both
    turns = np.abs((np.diff(np.arctan2(steps[:, 1], steps[:, 0])) + np.pi) % (2 * np.pi) - np.pi)
    line = [points[:1]]
    for corner, turn in enumerate(turns, 1):
        before, after = (steps[edge] * shares[edge] * bends[corner] for edge in (corner - 1, corner))
        sag = _off_chord((-before).tolist(), [0.0] * len(before), after.tolist()) / 2
        by_turn = turn / (np.pi / 2) * fineness.quarter
        count = max(1, round(max(min(by_turn, 3 * sag / fineness.sag), math.sqrt(sag / fineness.sag))))
        along = np.linspace(0, 1, count + 1)[:, None]
        is_sharp = sag < fineness.sag / 3
        line.append(points[corner] + (0 * before[None] if is_sharp else along**2 * after - (1 - along) ** 2 * before))
    whole = np.vstack([*line, points[-1:]])
    apart = np.abs(np.diff(whole, axis=0)).max(axis=1) > SAME
    return np.vstack([whole[np.r_[True, apart]][:-1], points[-1]]) if apart.any() else points[[0, -1]]


def outline(roundness: float, quarter: int) -> Array:
    """A square from -1 to 1 with its corners rounded, as far as a circle: (n, 2), anticlockwise from +x."""
    if roundness > ROUND:
        angles = np.arange(4 * quarter) * np.pi / 2 / quarter
        return np.column_stack([np.cos(angles), np.sin(angles)])
    radius = max(roundness, LEAST_ROUND)
    angles = np.linspace(0, np.pi / 2, max(2, round(quarter * radius)) + 1)
    corner = 1 - radius + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.vstack([corner, corner[::-1] * [-1, 1], -corner, corner[::-1] * [1, -1]])


def stacked(ring: Array, halves: Array, levels: Array) -> Array:
    """Rings, (levels, n, 3): an outline scaled to each pair of half widths, at each z."""
    across = ring * halves[:, None]
    return np.dstack([across, np.broadcast_to(levels[:, None], across.shape[:2])])


def lid(ring: Array) -> Array:
    """A ladder of quads across a flat ring. It faces the way from which the ring runs anticlockwise."""
    half = len(ring) // 2
    return np.array([ring[: len(ring) - half], ring[: half - 1 : -1]])


def tube(rings: Array) -> Array:
    """The grid over closed rings. It faces outward if they run anticlockwise, seen from the last."""
    return np.concatenate([rings, rings[:, :1]], axis=1)


def capped(rings: Array) -> list[Array]:
    return [lid(rings[0, ::-1]), tube(rings), lid(rings[-1])]


def skinned(grids: Iterable[Array]) -> Manifold:
    """The solid that grids of points, each (n, m, 3), enclose. Where points coincide, a quad loses a corner."""
    corners = [(g[:-1, :-1], g[:-1, 1:], g[1:, 1:], g[:-1, :-1], g[1:, 1:], g[1:, :-1]) for g in grids]
    triangles = np.concatenate([np.stack(six, axis=2).reshape(-1, 3, 3) for six in corners])
    vertices, faces = indexed(triangles.round(WELD) + 0.0)
    return solid_from(vertices, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)])
