"""Surfaces that outlast a click, seen from another frame. Only the triangles that are asked for are moved there."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from .boxes import OUTWARD, bounds, bounds_of_boxes, carried, overlapping
from .components import Pieces
from .surface import Surface
from .transforms import Array, transform

SAME_TURN = 1e-4  # frames that differ by less, as two normals of one flat panel do, see the same pieces
KEPT_TURNS = 3  # a kitchen's fronts look no more ways
ROUNDING = 1e-9  # metres
SINGLE_PRECISION = 1e-5  # metres: rays are no more exact


class Source(Surface):
    """A surface whose boxes, rays and pieces are worked out only once."""

    def __init__(self, vertices: Array, faces: Array) -> None:
        super().__init__(vertices.take(faces, axis=0))
        self._indexed = vertices, faces
        self._pieces: list[tuple[Array, Pieces]] = []

    @property
    def indexed(self) -> tuple[Array, Array]:
        return self._indexed

    def pieces(self, matrix: Array) -> tuple[Pieces, Array]:
        """Its unwelded pieces, in a frame that is turned as the one after `matrix`, and the matrix on to that one."""
        for known, pieces in self._pieces:
            if np.allclose(known[:3, :3], matrix[:3, :3], rtol=0, atol=SAME_TURN):
                return pieces, matrix @ np.linalg.inv(known)
        pieces = Pieces(View([self], matrix), unweld=True)
        del pieces.furniture  # each view brings its own
        self._pieces = [(matrix, pieces), *self._pieces][:KEPT_TURNS]
        return pieces, np.eye(4)


class View(Surface):
    """Sources of one frame, one after another, after a rotation, translation and uniform scale.

    If the rotation is not by right angles, its boxes are a little large.
    """

    def __init__(self, sources: Sequence[Source], matrix: Array) -> None:
        self._sources, self._matrix, self._back = sources, matrix, np.linalg.inv(matrix)
        self._scale, self._firsts = np.linalg.norm(matrix[:3, 0]), np.cumsum([0, *(one.count for one in sources)])
        self._outlines, self.count = np.array([one.bounds for one in sources]), int(self._firsts[-1])

    @cached_property
    def triangles(self) -> Array:  # type: ignore[override]
        return transform(self._matrix, np.concatenate([one.triangles for one in self._sources]))

    @cached_property
    def boxes(self) -> Array:
        return carried(self._matrix, np.concatenate([one.boxes.T for one in self._sources], axis=2).T)

    @cached_property
    def bounds(self) -> Array:
        return bounds_of_boxes(carried(self._matrix, self._outlines))

    @property
    def indexed(self) -> tuple[Array, Array]:
        vertices, faces = zip(*(one.indexed for one in self._sources), strict=True)
        firsts = np.cumsum([0, *map(len, vertices[:-1])])
        return transform(self._matrix, np.concatenate(vertices)), np.concatenate([*map(np.add, faces, firsts)])

    def _rows(self, numbers: Array, take: Callable[[Source, Array], Array]) -> Array:
        """What `take` gives for each triangle, from its source and its number there."""
        if not len(numbers) or numbers.max() < self._firsts[1]:
            return take(self._sources[0], numbers)
        owners = np.searchsorted(self._firsts, numbers, "right") - 1
        rows = np.empty((len(numbers), *take(self._sources[0], numbers[:0]).shape[1:]))
        for owner in np.flatnonzero(np.bincount(owners)):
            places = np.flatnonzero(owners == owner)
            rows[places] = take(self._sources[owner], numbers[places] - self._firsts[owner])
        return rows

    def at(self, numbers: Array) -> Surface:
        return Surface(transform(self._matrix, self._rows(numbers, lambda one, own: one.at(own).triangles)))

    def boxes_at(self, numbers: Array) -> Array:
        return carried(self._matrix, self._rows(numbers, Source.boxes_at))

    def normals_at(self, numbers: Array) -> Array:
        return self._rows(numbers, Source.normals_at) @ (self._matrix[:3, :3].T / self._scale)

    def numbers_near(self, box: Array) -> Array:
        """A triangle that only touches the box may be among them."""
        around = carried(self._back, box.clip(*self.bounds + OUTWARD)) + OUTWARD * ROUNDING
        reached = np.flatnonzero(overlapping(self._outlines, around))
        return np.concatenate(
            [reached[:0], *(self._sources[n].numbers_near(around) + self._firsts[n] for n in reached)]
        )

    def near(self, box: Array) -> Array:
        return self.at(self.numbers_near(box)).near(box)

    def _in_the_way(self, origins: Array, directions: Array) -> Array:
        """The sources that some of these rays, in the sources' frame, may hit."""
        if len(self._sources) == 1 or not len(origins):
            return np.zeros(1, int)
        ways = bounds(directions) * OUTWARD > SINGLE_PRECISION / np.ptp(self.bounds, axis=0).sum()
        swept = np.where(ways, OUTWARD * np.inf, bounds(origins) + OUTWARD * 2 * SINGLE_PRECISION)
        return np.flatnonzero(overlapping(self._outlines, swept))

    def cast(self, origins: Array, directions: Array) -> tuple[Array, Array]:
        origins = transform(self._back, np.asarray(origins, float))
        directions = np.asarray(directions) @ (self._matrix[:3, :3] / self._scale)
        count = np.broadcast(origins, directions).shape[:-1]
        nearest, hits = np.full(count, np.inf), np.full(count, -1)
        for number in self._in_the_way(origins, directions):
            distances, hit = self._sources[number].cast(origins, directions)
            is_nearer = distances < nearest
            nearest[is_nearer], hits[is_nearer] = distances[is_nearer], hit[is_nearer] + self._firsts[number]
        return nearest * self._scale, hits

    def pieces(self) -> Pieces:
        """Unwelded. No piece reaches from one source into another."""
        return Pieces.joined(self, [one.pieces(self._matrix) for one in self._sources])
