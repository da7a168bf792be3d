"""A heavy surface seen from another frame. Only the triangles that are asked for are moved there."""

from functools import cached_property

import numpy as np

from .boxes import OUTWARD, bounds, carried, overlapping
from .components import Pieces
from .surface import Surface
from .transforms import Array, transform

SAME_TURN = 1e-4  # frames that differ by less, as two normals of one flat panel do, see the same pieces
ROUNDING = 1e-9  # metres


class Source(Surface):
    """A surface that outlasts a click, so that its boxes, rays and pieces are worked out only once."""

    def __init__(self, vertices: Array, faces: Array) -> None:
        super().__init__(vertices.take(faces, axis=0))
        self._vertices, self._faces = vertices, faces
        self._pieces: list[tuple[Array, Pieces]] = []

    @property
    def indexed(self) -> tuple[Array, Array]:
        return self._vertices, self._faces

    def pieces(self, matrix: Array) -> tuple[Array, Pieces]:
        """Its unwelded pieces in a frame that is turned as `matrix` leads to, and the matrix to that frame."""
        for known, pieces in self._pieces:
            if np.allclose(known[:3, :3], matrix[:3, :3], rtol=0, atol=SAME_TURN):
                return known, pieces
        pieces = Pieces(View(self, matrix, self.triangles[:0]), unweld=True)
        del pieces.furniture  # each view brings its own
        self._pieces = [(matrix, pieces), *self._pieces[:1]]
        return matrix, pieces


class View(Surface):
    """A source after a rotation, translation and uniform scale, and then some `added` triangles of the new frame."""

    def __init__(self, source: Source, matrix: Array, added: Array) -> None:
        self._source, self._matrix, self._back, self._added = source, matrix, np.linalg.inv(matrix), Surface(added)
        self._scale, self.count = np.linalg.norm(matrix[:3, 0]), source.count + len(added)

    @cached_property
    def triangles(self) -> Array:  # type: ignore[override]
        return np.concatenate([transform(self._matrix, self._source.triangles), self._added.triangles])

    @cached_property
    def boxes(self) -> Array:
        """In a frame that is not square to the source's, they are a little large."""
        own = carried(self._matrix, self._source.boxes)
        return np.concatenate([own.T, self._added.boxes.T], axis=2).T if self._added.count else own

    @cached_property
    def bounds(self) -> Array:
        own = carried(self._matrix, self._source.bounds)
        return bounds(np.array([own, self._added.bounds])) if self._added.count else own

    @property
    def indexed(self) -> tuple[Array, Array]:
        (vertices, faces), (corners, added) = self._source.indexed, self._added.indexed
        return np.concatenate([transform(self._matrix, vertices), corners]), np.concatenate(
            [faces, added + len(vertices)]
        )

    def slopes(self, axis: int) -> Array:
        own = self._source.normals @ (self._matrix[axis, :3] / self._scale)
        return np.concatenate([own, self._added.slopes(axis)])

    def at(self, numbers: Array) -> Surface:
        triangles = transform(self._matrix, self._source.triangles.take(numbers, axis=0, mode="clip"))
        is_added = numbers >= self._source.count
        triangles[is_added] = self._added.triangles[numbers[is_added] - self._source.count]
        return Surface(triangles)

    def _around(self, box: Array) -> tuple[Array, Surface]:
        """The numbers of all the triangles near a box and of a few more, and those triangles."""
        finite = box.clip(*self.bounds + OUTWARD)
        own = self._source.numbers_near(carried(self._back, finite) + OUTWARD * ROUNDING)
        numbers = np.concatenate([own, self._source.count + self._added.numbers_near(box)])
        return numbers, self.at(numbers)

    def numbers_near(self, box: Array) -> Array:
        numbers, around = self._around(box)
        return numbers[overlapping(around.boxes, box)]

    def near(self, box: Array) -> Array:
        return self._around(box)[1].near(box)

    def cast(self, origins: Array, directions: Array) -> tuple[Array, Array]:
        turned = np.asarray(directions) @ self._matrix[:3, :3] / self._scale
        distances, hit = self._source.cast(transform(self._back, np.asarray(origins, float)), turned)
        if not self._added.count:
            return distances * self._scale, hit
        others, other_hit = self._added.cast(origins, directions)
        is_nearer = others < distances * self._scale
        return np.minimum(others, distances * self._scale), np.where(is_nearer, other_hit + self._source.count, hit)

    def pieces(self) -> Pieces:
        """Unwelded."""
        known, pieces = self._source.pieces(self._matrix)
        added = Pieces(self._added, unweld=True) if self._added.count else None
        return pieces.carried_to(self, self._matrix @ np.linalg.inv(known), added)
