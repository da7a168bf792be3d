"""Splits a solid into convex pieces along its own faces, so that cavities stay open in a simulator."""

import heapq
from itertools import count

import numpy as np
from manifold3d import Manifold

from ..geometry.boxes import bounds, size
from ..geometry.solids import arrays_of
from ..geometry.transforms import Array
from ..geometry.triangles import normals_and_areas

SNUG = 3e-7  # cubic metres: the most that a piece's hull may add to it
PROUD = 0.0003


def _slack(solid: Manifold) -> float:
    return solid.hull().volume() - solid.volume()


def _cutting_plane(solid: Manifold) -> tuple[Array, float]:
    """The broadest flat face that has some of the solid before it; on a curved solid, the middle of its length."""
    vertices, faces = arrays_of(solid)
    normals, areas = normals_and_areas(vertices[faces])
    offsets = np.einsum("ij,ij->i", normals, vertices[faces[:, 0]])
    planes = np.column_stack([normals * 200, offsets * 5000]).round()
    _, first, plane_of = np.unique(planes, axis=0, return_index=True, return_inverse=True)
    totals = np.bincount(plane_of.ravel(), areas)
    for plane in totals.argsort()[::-1][:40]:
        face = first[plane]
        if totals[plane] > 0.004 * areas.sum() and (vertices @ normals[face]).max() > offsets[face] + PROUD:
            return normals[face], offsets[face] + 1e-6
    axis = size(bounds(vertices)).argmax()
    return np.eye(3)[axis], bounds(vertices)[:, axis].mean()


def convex_pieces(solid: Manifold, most: int) -> list[Manifold]:
    """Always splits the piece whose hull is the worst fit, until all are snug or there are `most`."""
    order = count()
    heap = [(-_slack(solid), next(order), solid)]
    while heap and -heap[0][0] > SNUG and len(heap) < most and next(order) < 8 * most:
        worst = heapq.heappop(heap)[2]
        normal, offset = _cutting_plane(worst)
        for half in worst.split_by_plane(tuple(normal), offset):
            for piece in half.decompose():
                if piece.volume() > 1e-5 * piece.surface_area():
                    heapq.heappush(heap, (-_slack(piece), next(order), piece))
    return [piece.hull() for _, _, piece in heap]
