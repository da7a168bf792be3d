"""The furniture to complete: its triangles validated, the ways that it faces, and its view from a slot."""

from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from ..errors import PartError
from ..geometry.boxes import bounds, size
from ..geometry.surface import RAY_START, Surface
from ..geometry.transforms import STEEP, Array, transform
from ..geometry.triangles import normals_and_areas
from ..geometry.view import Source, View
from ..model.asset import Asset
from ..model.limits import LARGEST, SMALLEST, check_triangle_count
from ..model.mesh import HEAVY, Mesh
from ..model.request import Mark, Vector

MINIATURE = 0.19  # metres: anything smaller is a scale model
LARGEST_MODEL = 0.45  # and so is anything smaller than this that is built of flat boards too thin to be real
BOARD, THINNEST_BOARD = 0.018, 0.005  # what furniture is mostly built of, and the least
FULL_SIZE = (0.8, 3.5)  # what a scale model can stand for; the first, when its boards say nothing
TALLEST = 2.3  # metres: it would not stand under a ceiling, so its boards were drawn thin
FLAT = 0.9999  # a cosine: a board's face is square to the furniture, and a toaster's shell is not
MOSTLY_FLAT = 0.75  # of the area
OFF_SURFACE = 1e-4  # of the furniture's size: a ray that starts this far from its face does not hit it
MEASURED_FACES = 2000
FEW_PARTS = 2  # with more, moving them all for each new one would take longer than viewing them
UP = np.array([0.0, 0.0, 1.0])
WALL = 0.3  # a face whose normal has less z than this is upright
BEARING_BINS = 30
SPREADS = np.radians([4, 2, 0.5, 0.05])  # the commonest bearing is refined within each in turn
LEAST_WALLS = 0.04  # of the upright area: fewer faces that agree are a curve's facets
DIAGONAL = 0.01  # radians: how exactly a corner unit's front stands at 45 degrees
SAME_BEARING = 1e-4  # radians: far less than the finest spread
LEAST_DIAGONAL = 0.012  # of the upright area: less is a chamfer


@dataclass(frozen=True)
class Site:
    """The furniture in a slot's frame: the mark at the origin, x across, y up, z out, metres at full size."""

    furniture: Surface
    to_scene: Array

    @property
    def scale(self) -> float:
        """Scene metres per metre of this frame."""
        return float(np.linalg.norm(self.to_scene[:3, 0]))

    @property
    def normal(self) -> Vector:
        return tuple(self.to_scene[:3, 2] / self.scale)

    def mark_before(self, front: Array) -> Mark:
        """A mark in the scene, just before the middle of a box of this frame."""
        return Mark(
            tuple(transform(self.to_scene, np.array([*front.mean(axis=0)[:2], front[1, 2] + RAY_START]))), self.normal
        )

    def scene_box(self, box: Array) -> Array:
        """A box of this frame as the matrix that takes the unit cube to it in the scene."""
        matrix = np.diag([*size(box), 1.0])
        matrix[:3, 3] = box[0]
        return self.to_scene @ matrix


def _source(to_scene: Array, vertices: Array, faces: Array) -> Source:
    return Source(transform(np.linalg.inv(to_scene), vertices), faces)


class Furniture:
    """Triangles in the scene's frame. They need not be watertight."""

    def __init__(self, triangles: Array, largest: float = LARGEST, mesh: Mesh | None = None) -> None:
        """`mesh` is the one that the triangles are of, whose shared vertices make a heavy one quicker to take in."""
        check_triangle_count(len(triangles))
        if not np.isfinite(triangles).all():
            raise PartError("The mesh has vertices that are not numbers (NaN or infinite). Delete or repair them.")
        self._own, self._added = np.asarray(triangles, float), list[Mesh]()
        self.normals, self._areas = normals_and_areas(self._own)
        if not self._areas.any():
            raise PartError("The mesh has no faces with any area. Furniture needs a surface, not only points or edges.")
        self.bounds = bounds(mesh.without_loose_vertices().vertices if mesh else self._own)
        longest = self._longest(largest)
        self.scale = self._scale(longest) if longest < LARGEST_MODEL else 1.0
        indexed = (mesh.vertices, mesh.faces) if mesh else Surface(self._own).indexed
        self._from_sources = self.frame(self.bounds.mean(axis=0), self.facings[0])
        self._own_source = cache(partial(_source, self._from_sources, *indexed))
        self._sources: WeakKeyDictionary[Mesh, Source] = WeakKeyDictionary()  # like the last, shared with its copies

    @classmethod
    def of(cls, asset: Asset, largest: float = LARGEST) -> "Furniture":
        """All of an asset. What is worked out for a heavy body is kept for as long as its mesh is."""
        body, others = asset.body.mesh, [part.mesh for part in asset.parts[1:]]
        if len(body.triangle_corners) <= max(HEAVY, sum(len(mesh.faces) for mesh in others)):
            return cls(asset.mesh.triangles, largest, asset.mesh)
        if body not in _KEPT:
            _KEPT[body] = cls(body.triangles, largest, body)
        _KEPT[body]._longest(largest)
        return _KEPT[body].with_parts(others)

    @property
    def triangles(self) -> Array:
        return np.concatenate([self._own, *(mesh.triangles for mesh in self._added)]) if self._added else self._own

    @property
    def count(self) -> int:
        """Of its triangles."""
        return len(self._own) + sum(len(mesh.faces) for mesh in self._added)

    def _longest(self, largest: float) -> float:
        """Its longest side. Raises if no furniture has that size."""
        longest = size(self.bounds).max()
        if not SMALLEST <= longest <= largest:
            raise PartError(
                f"The furniture is {longest:.4g} m across, outside {SMALLEST:g} to {largest:g} m. "
                "Set `units` to the file's units (in Blender, the scene's Unit Scale)."
            )
        return float(longest)

    def _board_thickness(self, longest: float) -> float:
        """The median, by area, of the distance from a face to the nearest surface before or behind it."""
        shares = (np.arange(MEASURED_FACES) + 0.5) / MEASURED_FACES
        faces = np.searchsorted(self._areas.cumsum(), shares * self._areas.sum())
        surface, centres, normals = Surface(self.triangles), self.triangles[faces].mean(axis=1), self.normals[faces]
        start = OFF_SURFACE * longest
        return start + np.median(
            np.minimum(*(surface.cast(centres + start * way, way)[0] for way in (normals, -normals)))
        )

    def _scale(self, longest: float) -> float:
        """Scene metres per metre of the full-size furniture that a small object stands for; 1 if it is no model."""
        board = self._board_thickness(longest)
        full_size = longest * min(BOARD / board, TALLEST / max(size(self.bounds)[2], board))
        is_square = np.abs(self.normals @ np.transpose([*self.facings[:2], UP])).max(axis=1) > FLAT
        has_boards = self._areas[is_square].sum() > MOSTLY_FLAT * self._areas.sum() and full_size < FULL_SIZE[1]
        if has_boards and board < THINNEST_BOARD:
            return longest / max(full_size, FULL_SIZE[0])
        return longest / FULL_SIZE[0] if longest < MINIATURE else 1.0

    def at_scale(self, scale: float) -> "Furniture":
        """This furniture, known to be at that scale against full size."""
        known = copy(self)
        known.scale = scale
        return known

    def with_parts(self, parts: list[Mesh]) -> "Furniture":
        """This furniture with new parts' triangles appended. Its scale and its facings do not change."""
        if not parts:
            return self
        whole = copy(self)
        whole._added = [*self._added, *(mesh for mesh in parts if len(mesh.faces))]
        return whole

    @cached_property
    def _walls(self) -> tuple[Array, Array]:
        """The compass bearing and area of each upright face or, on a heavy mesh, of those that look one way."""
        upright = np.abs(self.normals[:, 2]) < WALL
        bearings, areas = np.arctan2(self.normals[upright, 1], self.normals[upright, 0]), self._areas[upright]
        if len(areas) <= HEAVY:
            return bearings, areas
        alike = ((bearings + np.pi) / SAME_BEARING).astype(int)
        moments, areas = np.bincount(alike, bearings * areas), np.bincount(alike, areas)
        return moments[areas > 0] / areas[areas > 0], areas[areas > 0]

    def squared(self, bearing: float, within: float) -> float:
        """The bearing turned by at most `within` to stand square to the furniture's walls, if it has any there."""
        bearings, areas = self._walls
        turns = (bearings - bearing + np.pi / 4) % (np.pi / 2) - np.pi / 4
        counts, edges = np.histogram(turns, BEARING_BINS, (-within, within), weights=areas)
        turn = edges[counts.argmax()] + within / BEARING_BINS
        for spread in SPREADS:
            weights = areas * np.exp(-0.5 * ((turns - turn) / spread) ** 2)
            if weights.sum() <= LEAST_WALLS * areas.sum():
                return bearing if spread == SPREADS[0] else bearing + turn
            turn = np.average(turns, weights=weights)
        return bearing + float(turn)

    @cached_property
    def facings(self) -> list[Array]:
        """The four horizontal directions that the furniture's walls look in, the one nearest -Y first."""
        front = self.squared(-np.pi / 2, np.pi / 4)
        return [horizontal(front + quarter * np.pi / 2) for quarter in range(4)]

    @property
    def diagonals(self) -> list[Array]:
        """The directions at 45 degrees to the facings in which a broad wall looks, as a corner unit's front does."""
        bearings, areas = self._walls
        halfway = [np.arctan2(facing[1], facing[0]) + np.pi / 4 for facing in self.facings]
        least = LEAST_DIAGONAL * areas.sum()
        return [horizontal(b) for b in halfway if areas[np.abs(np.sin(bearings - b)) < DIAGONAL].sum() > least]

    def frame(self, point: Array, normal: Array) -> Array:
        """The matrix from the frame of a slot at `point` to the scene's."""
        across = np.cross(UP if abs(normal[2]) < STEEP else -self.facings[0], normal)
        across /= np.linalg.norm(across)
        matrix = np.eye(4)
        matrix[:3] = np.column_stack([*(self.scale * np.array([across, np.cross(normal, across), normal])), point])
        return matrix

    def moved(self, matrix: Array) -> Surface:
        """Its surface after a rotation, translation and uniform scale."""
        if self.count <= HEAVY and len(self._added) <= FEW_PARTS:
            return Surface(transform(matrix, self.triangles))
        for mesh in self._added:
            if mesh not in self._sources:
                self._sources[mesh] = _source(self._from_sources, mesh.vertices, mesh.faces)
        return View([self._own_source(), *map(self._sources.__getitem__, self._added)], matrix @ self._from_sources)

    def site(self, point: Array, normal: Array) -> Site:
        to_scene = self.frame(point, normal)
        return Site(self.moved(np.linalg.inv(to_scene)), to_scene)


_KEPT: WeakKeyDictionary[Mesh, Furniture] = WeakKeyDictionary()


def horizontal(bearing: float) -> Array:
    """The level unit vector at `bearing` radians from +X."""
    return np.array([np.cos(bearing), np.sin(bearing), 0.0]).round(12)
