"""The connected pieces of a surface, whatever objects they came from."""

from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .boxes import OUTWARD, bounds, boxes_of, carried, overlapping
from .surface import Surface
from .transforms import Array, cross
from .triangles import normals_and_areas

WELD = 2e-5  # metres: corners this close are one vertex, as text formats round them
OFF_GRID = 0.437  # of a weld cell: keeps round coordinates, which are common, away from the cells' borders
FACING_Z = 0.15  # a face that is seen any more edge on than this is a side, and no boss stands on it
RISE = 0.5  # the sine of the least angle at which a boss leaves that face: a curved panel's facets turn less
SMOOTH = 0.9  # a cosine: faces that meet at less of an angle make no crease
BOSS_DEPTH = (0.004, 0.16)  # metres: from an embossed pattern, which is no boss, to the thickest door
BOSS_SHARE = 0.6  # of its piece's area, seen along z: anything larger is the piece itself


def _row_ids(rows: Array) -> tuple[Array, Array]:
    """For rows of three integers: the index of each distinct row, and each row's number among those."""
    hashes, numbers = np.unique(rows @ np.array([1, 0x2545F4914F6CDD1D, 0x1B03738712FAD5C9]), return_inverse=True)
    first = np.full(len(hashes), len(rows))
    np.minimum.at(first, numbers, np.arange(len(rows)))  # asking np.unique for these makes it sort slowly
    return first, numbers


def _welded(vertices: Array, faces: Array) -> tuple[Array, Array, Array]:
    first, vertex_of = _row_ids(np.floor(vertices / WELD + OFF_GRID).astype(np.int64))
    a, b, c = (faces := vertex_of[faces]).T
    proper = np.flatnonzero((a != b) & (b != c) & (c != a))
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    kept, face_of_proper = _row_ids(np.column_stack([low, a + b + c - low - high, high]).take(proper, axis=0))
    face_of = np.full(len(faces), -1)
    face_of[proper] = face_of_proper
    return vertices[first], faces.take(proper[kept], axis=0), face_of


def welded(triangles: Array) -> tuple[Array, Array, Array]:
    """Merges close corners and repeated faces. Gives vertices, faces, and each triangle's face (-1 if collapsed)."""
    return _welded(*Surface(triangles).indexed)


def half_edges(faces: Array) -> Array:
    """The tail and head vertex of each face's three edges, (3n, 2)."""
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
    """The number of the connected component that each of `count` nodes is in, given links (n, 2)."""
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def _around(labels: Array, boxes: Array) -> Array:
    """The box around the boxes that have each label from 0 up. Those with -1 have none."""
    around = np.empty((3, 2, labels.max(initial=-1) + 2))
    for axis in range(3):
        around[axis] = OUTWARD * -np.inf
        np.minimum.at(around[axis, 0], labels, boxes[:, 0, axis])
        np.maximum.at(around[axis, 1], labels, boxes[:, 1, axis])
    return np.ascontiguousarray(around.T[:-1])


def _grouped(labels: Array) -> list[Array]:
    """The indices that have each label from 0 up."""
    counts = np.bincount(labels + 1)
    order = (labels + 1).astype(np.min_scalar_type(len(counts))).argsort(kind="stable")  # short integers sort quickest
    return np.split(order, counts.cumsum()[:-1])[1:]


def _unwelded(triangles: Array, edges: Array) -> tuple[Array, Array]:
    """Each face's shell, and its piece, where each boss that rises along z out of a larger piece is one of its own."""
    normals = normals_and_areas(triangles)[0]
    first, second = (normals.take(faces, axis=0) for faces in edges.T // 3)
    is_sharp = np.einsum("ij,ij->i", first, second) < SMOOTH
    regions, edges = components(edges[~is_sharp] // 3, len(triangles)), edges[is_sharp]
    boxes, links = _around(regions, boxes_of(triangles)), regions[edges // 3]

    both_ways = np.concatenate([edges, edges[:, ::-1]])
    ground, (rising, corner) = normals[both_ways[:, 0] // 3], np.divmod(both_ways[:, 1], 3)
    ground *= np.copysign(1, ground[:, 2:])
    tail, head, apex = (triangles[rising, (corner + turn) % 3] for turn in range(3))
    away = cross(cross(head - tail, apex - tail), head - tail)  # from the edge, across the face that may rise
    away /= np.linalg.norm(away, axis=1, keepdims=True) + np.finfo(float).tiny
    is_crease = (ground[:, 2] > FACING_Z) & (np.einsum("ij,ij->i", away, ground) > RISE)
    is_crease |= np.tile((away[:, 2] > RISE).reshape(2, -1).all(axis=0), 2)  # a groove, where two fronts meet
    creases, rising = np.tile(np.arange(len(edges)), 2)[is_crease], regions[rising[is_crease]]

    shells, patches = components(links, len(boxes)), components(np.delete(links, creases, axis=0), len(boxes))
    patch, piece = (np.ptp(_around(of, boxes), axis=1)[of[rising]] for of in (patches, shells))
    is_boss = (patch[:, 2] > BOSS_DEPTH[0]) & (patch[:, 2] < BOSS_DEPTH[1])
    is_boss &= patch[:, :2].prod(axis=1) < BOSS_SHARE * piece[:, :2].prod(axis=1)
    return shells[regions], components(np.delete(links, creases[is_boss], axis=0), len(boxes))[regions]


class Pieces:
    """A surface split into pieces whose faces join edge to edge. Boards that only touch along an edge stay apart.

    `labels` gives each triangle's piece, and `members` is always an array of pieces' numbers. With `unweld`, whatever
    rises along z out of a larger piece, as a knob does out of the panel that it is welded to, is a piece too.
    """

    def __init__(self, furniture: Surface, unweld: bool = False) -> None:
        self.furniture = furniture
        vertices, faces, face_of = _welded(*furniture.indexed)
        edges = paired_edges(faces)[0]
        if unweld and len(edges):
            shells, labels = _unwelded(vertices.take(faces, axis=0), edges)
        else:
            shells = labels = components(edges // 3, len(faces))
        self.labels = np.append(labels, -1)[face_of]
        self._triangles, self.boxes = _grouped(self.labels), _around(self.labels, furniture.boxes)
        self.sizes = self.boxes[:, 1] - self.boxes[:, 0]
        self.shells = np.zeros(len(self.boxes), int)  # for each piece, the one that it was in before unwelding
        self.shells[labels] = shells

    @classmethod
    def joined(cls, furniture: Surface, parts: list[tuple[Self, Array]]) -> Self:
        """The pieces of furniture that is several surfaces, from each one's pieces and the matrix that brings them."""
        whole, labels, shells, triangles = cls.__new__(cls), list[Array](), [], list[Array]()
        for pieces, _ in parts:
            first = sum(map(len, labels))
            labels.append(np.where(pieces.labels < 0, -1, pieces.labels + len(triangles)) if first else pieces.labels)
            shells.append(pieces.shells + len(triangles))
            triangles += [numbers + first for numbers in pieces._triangles] if first else pieces._triangles
        whole.furniture, whole.labels, whole.shells = furniture, np.concatenate(labels), np.concatenate(shells)
        whole._triangles, whole.boxes = triangles, np.concatenate([carried(to, one.boxes) for one, to in parts])
        whole.sizes = whole.boxes[:, 1] - whole.boxes[:, 0]
        return whole

    def triangles_of(self, members: Array) -> Array:
        """The numbers of these pieces' triangles in the furniture."""
        return np.concatenate([self._triangles[member] for member in members])

    def surface_of(self, members: Array) -> Surface:
        return self.furniture.at(self.triangles_of(members))

    def distinct_triangles(self, member: int) -> Array:
        vertices, faces, _ = welded(self.furniture.at(self._triangles[member]).triangles)
        return vertices[faces]

    def box_of(self, members: Array) -> Array:
        return bounds(self.boxes[members])

    def within(self, box: Array) -> Array:
        """A mask of the pieces that lie wholly inside the box."""
        return ((self.boxes[:, 0] >= box[0]) & (self.boxes[:, 1] <= box[1])).all(axis=1)

    def nearest(self, chosen: Array, most: int) -> Array:
        """At most `most` of the pieces in the mask `chosen`, nearest the origin first. A scan can have millions."""
        members = np.flatnonzero(chosen)
        return members[np.linalg.norm(self.boxes[members].mean(axis=1), axis=1).argsort()[:most]]

    def clusters(self, members: Array, reach: float) -> list[Array]:
        """Groups of pieces whose boxes come within `reach` of each other."""
        boxes = self.boxes[members] + OUTWARD * reach / 2
        labels = components(np.argwhere(overlapping(boxes[:, None], boxes[None])), len(members))
        return [members[labels == label] for label in np.unique(labels)]
