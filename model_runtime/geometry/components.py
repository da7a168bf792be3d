"""The connected pieces of a surface, whatever objects they came from."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .boxes import OUTWARD, bounds, overlapping
from .surface import Surface
from .transforms import Array

WELD = 2e-5


def _row_ids(rows: Array) -> tuple[Array, Array]:
    """For rows of three integers: one row of each value, and each row's number among them."""
    hashes, numbers = np.unique(rows @ np.array([1, 0x2545F4914F6CDD1D, 0x1B03738712FAD5C9]), return_inverse=True)
    first = np.full(len(hashes), len(rows))
    np.minimum.at(first, numbers, np.arange(len(rows)))  # asking np.unique for these makes it sort slowly
    return first, numbers


def welded(triangles: Array) -> tuple[Array, Array, Array]:
    """Vertices, faces with each one once and none collapsed, and each triangle's face (-1 if it collapsed)."""
    corners = triangles.reshape(-1, 3)
    first, vertex_of = _row_ids(np.floor(corners / WELD + 0.437).astype(np.int64))
    faces = vertex_of.reshape(-1, 3)
    proper = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    kept, face_of_proper = _row_ids(np.sort(faces[proper], axis=1))
    face_of = np.full(len(faces), -1)
    face_of[proper] = face_of_proper
    return corners[first], faces[proper][kept], face_of


def half_edges(faces: Array) -> Array:
    return np.stack([faces, np.roll(faces, -1, axis=1)], axis=2).reshape(-1, 2)


def paired_edges(faces: Array) -> tuple[Array, Array]:
    """The two half-edges of every edge that exactly two faces share, (n, 2), and the half-edges that no other does."""
    tails, heads = half_edges(faces).T
    keys = np.minimum(tails, heads) * (faces.max(initial=0) + 1) + np.maximum(tails, heads)
    order = keys.argsort()
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts = np.diff(starts, append=len(keys))
    return order[starts[counts == 2, None] + np.arange(2)], order[starts[counts == 1]]


def components(links: Array, count: int) -> Array:
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


class Pieces:
    """Faces joined edge to edge. Boards that merely meet along an edge stay apart."""

    def __init__(self, furniture: Surface) -> None:
        self.furniture = furniture
        _, faces, face_of = welded(furniture.triangles)
        self.labels = np.concatenate([components(paired_edges(faces)[0] // 3, len(faces)), [-1]])[face_of]
        order = self.labels.argsort(kind="stable")[(self.labels < 0).sum() :]
        starts = np.flatnonzero(np.diff(self.labels[order], prepend=-1))
        self._triangles = np.split(order, starts[1:])
        low, high = furniture.boxes[order].transpose(1, 0, 2)
        self.boxes = np.stack([np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)], axis=1)
        self.sizes = self.boxes[:, 1] - self.boxes[:, 0]

    def triangles_of(self, members: Array) -> Array:
        """The numbers of these pieces' triangles in the furniture."""
        return np.concatenate([self._triangles[member] for member in members])

    def distinct_triangles(self, member: int) -> Array:
        vertices, faces, _ = welded(self.furniture.triangles[self._triangles[member]])
        return vertices[faces]

    def box_of(self, members: Array) -> Array:
        return bounds(self.boxes[members])

    def within(self, box: Array) -> Array:
        return ((self.boxes[:, 0] >= box[0]) & (self.boxes[:, 1] <= box[1])).all(axis=1)

    def nearest(self, chosen: Array, most: int) -> Array:
        """Of the pieces that a mask chooses, those nearest the mark. A scan can have any number."""
        members = np.flatnonzero(chosen)
        return members[np.linalg.norm(self.boxes[members].mean(axis=1), axis=1).argsort()[:most]]

    def clusters(self, members: Array, reach: float) -> list[Array]:
        """Groups of pieces whose boxes touch."""
        boxes = self.boxes[members] + OUTWARD * reach / 2
        labels = components(np.argwhere(overlapping(boxes[:, None], boxes[None])), len(members))
        return [members[labels == label] for label in np.unique(labels)]
