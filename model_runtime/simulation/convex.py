"""Splits any surface into convex hulls along its own faces, so that cavities stay open in a simulator."""

import heapq
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from manifold3d import Manifold

from ..geometry.boxes import bounds, size
from ..geometry.components import Pieces, half_edges, paired_edges, welded
from ..geometry.repair import solid_piece
from ..geometry.solid_pieces import may_be_filled
from ..geometry.solids import arrays_of
from ..geometry.surface import Surface
from ..geometry.transforms import Array, cross
from ..geometry.triangles import inner_side, normals_and_areas
from .hull import FILM, Hull, light_hull_of

SHEET = 0.001  # metres: the thickness given to a surface that has none
SNUG = 4e-4  # of the cube on a part's middle side: a hull that adds less to its piece is left whole
LEAST_WASTE = 5e-7  # cubic metres: nor is a smaller hollow of use, even to a fingertip
FAITHFUL = 0.005  # of a piece's own volume: and so is one that adds no more than this
PROUD = 3e-4  # metres: less than this before a face is rounding, and no reason to cut there
SLAB = 0.003  # metres either side of a sheet's plane: bevels and skins so near go with it
HOLE_DEPTH = 0.05  # metres: a hole in a sheet counts as a cavity this deep
BROAD = 0.004  # of the area: a smaller face is one of a curve's facets
SAME_PLANE = np.array([0.005, 0.005, 0.005, 2e-4])  # in the normal, and in metres along it
PAST_FACE = 1e-6  # metres: a cut just before a face leaves the face with the solid behind it
MOST_PLANES = 40  # that are tried for a cut, the broadest first
MOST_PIECES = 96  # loose pieces with a hull each; the smaller rest share some


class Convex(NamedTuple):
    hull: Hull
    stock: Array  # the closed triangles that its mass lies in: what it stands for, or for a sheet its own
    volume: float


def _broad_planes(triangles: Array) -> Array:
    """Rows of a normal and a level, the plane with the most area first."""
    normals, areas = normals_and_areas(triangles)
    planes = np.column_stack([normals, np.einsum("ij,ij->i", normals, triangles[:, 0])])
    keys = (planes / SAME_PLANE).round().astype(np.int64) @ 512 ** np.arange(4)
    _, first, plane_of = np.unique(keys, return_index=True, return_inverse=True)
    totals = np.bincount(plane_of, areas)
    order = totals.argsort()[::-1][:MOST_PLANES]
    return planes[first[order[totals[order] > BROAD * areas.sum()]]]


def _middle_plane(points: Array) -> tuple[Array, float]:
    box = bounds(points)
    axis = size(box).argmax()
    return np.eye(3)[axis], box[:, axis].mean()


@dataclass(frozen=True)
class _Solid:
    solid: Manifold

    @cached_property
    def hull(self) -> Manifold:
        return self.solid.hull()

    @property
    def volume(self) -> float:
        return self.solid.volume()

    @property
    def waste(self) -> float:
        return self.hull.volume() - (1 + FAITHFUL) * self.volume

    def split(self) -> list["_Solid"]:
        """At the broadest face that has some of the solid before it or, on a curved solid, in the middle."""
        vertices, faces = arrays_of(self.solid)
        planes = _broad_planes(vertices[faces])
        planes = planes[(planes[:, :3] @ vertices.T).max(axis=1, initial=-np.inf) > planes[:, 3] + PROUD]
        normal, level = (planes[0, :3], planes[0, 3] + PAST_FACE) if len(planes) else _middle_plane(vertices)
        pieces = (piece for half in self.solid.split_by_plane(tuple(normal), level) for piece in half.decompose())
        return [_Solid(piece) for piece in pieces if piece.volume() > FILM * piece.surface_area()]


@dataclass(frozen=True)
class _Sheet:
    """Triangles that enclose nothing."""

    triangles: Array

    @cached_property
    def area(self) -> float:
        return float(normals_and_areas(self.triangles)[1].sum())

    @cached_property
    def _thinnest(self) -> tuple[Array, float]:
        points = self.triangles.reshape(-1, 3) - self.triangles.mean(axis=(0, 1))
        direction = np.linalg.eigh(points.T @ points)[1][:, 0]
        return direction, float(np.ptp(points @ direction))

    @cached_property
    def hull(self) -> Manifold:
        (direction, thickness), points = self._thinnest, self.triangles.reshape(-1, 3)
        padding = direction * (SHEET - thickness) / 2
        return Manifold.hull_points(
            np.concatenate([points - padding, points + padding]) if thickness < SHEET else points
        )

    @property
    def volume(self) -> float:
        return min(self.area * SHEET, self.hull.volume())

    @property
    def waste(self) -> float:
        if self._thinnest[1] > 3 * SLAB:
            return self.hull.volume() - self.volume
        return HOLE_DEPTH * (self.hull.volume() / max(self._thinnest[1], SHEET) - self.area)

    def _beyond(self, normal: Array, level: float) -> "_Sheet":
        return _Sheet(inner_side(self.triangles, self.triangles @ normal - level))

    def _rim_plane(self) -> tuple[Array, float]:
        """Across a flat sheet, along the longest edge of its outline that has some of it on either side."""
        vertices, faces, _ = welded(self.triangles)
        tails, heads = vertices[half_edges(faces)[paired_edges(faces)[1]].T]
        normals = cross(heads - tails, self._thinnest[0])
        lengths = np.linalg.norm(normals, axis=1)
        longest = lengths.argsort()[::-1][: min(MOST_PLANES, np.count_nonzero(lengths > SLAB))]
        normals, tails = normals[longest] / lengths[longest, None], tails[longest]
        heights = vertices @ normals.T - (tails * normals).sum(axis=1)
        dividing = np.flatnonzero((heights > SLAB).any(axis=0) & (heights < -SLAB).any(axis=0))
        return next(((normals[n], normals[n] @ tails[n]) for n in dividing), _middle_plane(self.triangles))

    def split(self) -> list["_Sheet"]:
        """A bent sheet gives up its broadest flat, and a flat one is cut along its outline."""
        is_flat = self._thinnest[1] <= 3 * SLAB
        if not is_flat and len(planes := _broad_planes(self.triangles)):
            normal, level = planes[0, :3], planes[0, 3]
            flat = self._beyond(normal, level - SLAB)._beyond(-normal, -level - SLAB)
            pieces = [flat, self._beyond(normal, level + SLAB), self._beyond(-normal, SLAB - level)]
            if flat.area > self.area / 10:
                return [piece for piece in pieces if piece.area > 0]
        normal, level = self._rim_plane() if is_flat else _middle_plane(self.triangles)
        return [piece for piece in (self._beyond(normal, level), self._beyond(-normal, -level)) if piece.area > 0]


def _piece(triangles: Array, keep_out: list[Array], snug: float) -> _Solid | _Sheet:
    """Most pieces are small, flat or convex, and need no repair."""
    sheet = _Sheet(triangles)
    if sheet._thinnest[1] < SHEET:
        return sheet
    hull, enclosed = sheet.hull, abs(np.linalg.det(triangles - triangles.mean(axis=(0, 1))).sum()) / 6
    if hull.volume() < snug:
        return _Solid(hull) if 2 * enclosed > hull.volume() else sheet
    solid = hull if abs(enclosed - hull.volume()) < FAITHFUL * enclosed else solid_piece(triangles)
    # A repair that fails gives the hull, which has far less area than a piece with cavities.
    is_whole = solid.surface_area() > 0.9 * sheet.area
    return _Solid(solid) if is_whole and may_be_filled(solid, triangles, keep_out) else sheet


def convex_pieces(triangles: Array, keep_out: list[Array], most_cuts: int) -> list[Convex]:
    """The piece whose hull fits worst is always cut first.

    A closed surface around any set of points in `keep_out` is taken for a hollow shell.
    """
    triangles = triangles[normals_and_areas(triangles)[1] > 0]
    if not len(triangles):
        return []
    snug = max(SNUG * float(np.median(size(bounds(triangles)))) ** 3, LEAST_WASTE)
    loose = Pieces(Surface(triangles))
    largest = np.sort(loose.sizes)[:, 1:].prod(axis=1).argsort()[::-1]
    pieces = [_piece(loose.distinct_triangles(member), keep_out, snug) for member in largest[:MOST_PIECES]]
    if len(largest) > MOST_PIECES:
        pieces.append(_Sheet(triangles[loose.triangles_of(largest[MOST_PIECES:])]))
    order = count()
    heap = sorted((-piece.waste, next(order), piece) for piece in pieces)
    for _ in range(most_cuts):
        if not heap or -heap[0][0] < snug:
            break
        for piece in heapq.heappop(heap)[2].split():
            heapq.heappush(heap, (-piece.waste, next(order), piece))
    found = {}  # by their corners: a face that was modelled twice is one hull, and weighs once
    for _, _, piece in heap:
        if hull := light_hull_of(arrays_of(piece.hull)[0]):
            vertices, faces = arrays_of(piece.solid if isinstance(piece, _Solid) else piece.hull)
            corners = frozenset(map(tuple, (hull.vertices / PROUD).round().tolist()))
            found[corners] = Convex(hull, vertices[faces], piece.volume)
    return list(found.values())
