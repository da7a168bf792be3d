"""Gives a solid's triangles back their quads, and the normals that shade its bevels smoothly and its flats flat."""

from dataclasses import replace

import numpy as np

from ...geometry.components import components, paired_edges
from ...geometry.transforms import Array, cross
from ...geometry.triangles import normals_and_areas
from ...model.mesh import Mesh

CREASE = np.cos(np.radians(47))  # a sharper edge is never shaded smooth
GENTLE = np.cos(np.radians(4))  # a gentler one always is
MOST_FOLD = np.radians(20)  # across a quad's diagonal
FOLD_COST = 60.0  # against the cosines of a quad's corners: a true quad is flat, however skew
SQUARE_COST, ALONG_AXIS = 2.0, 1 - 1e-9  # an edge that runs along an axis was hardly meant as a diagonal
STRAIGHT = -0.995  # the cosine of a corner that is none


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->i", a, b)


def _diagonals(costs: Array, opposite: Array) -> Array:
    """A half-edge of each pair of triangles that choose one another, the cheapest first."""
    costs, chosen = costs.copy(), np.zeros(len(costs), bool)
    while np.isfinite(costs).any():
        best = np.zeros(len(costs), bool)
        best[costs.reshape(-1, 3).argmin(axis=1) + np.arange(0, len(costs), 3)] = True
        chosen |= (mutual := best & best[opposite] & np.isfinite(costs))
        taken = np.repeat(mutual.reshape(-1, 3).any(axis=1), 3)
        costs[taken | taken[opposite]] = np.inf
    return np.flatnonzero(chosen & (np.arange(len(costs)) < opposite))


def with_quads(mesh: Mesh, widest_facet: float) -> Mesh:
    """The same triangles, paired. Two faces that are both wider than `widest_facet` meet at a sharp edge."""
    faces, (normals, areas) = mesh.faces, normals_and_areas(mesh.triangles)
    edges, opposite, vertices = np.arange(faces.size), np.arange(faces.size), faces.ravel()
    pairs = paired_edges(faces)[0]  # of half-edges, each numbered by the corner that it leaves
    opposite[pairs] = pairs[:, ::-1]
    following, preceding = (edges - edges % 3 + (edges + turn) % 3 for turn in (1, 2))
    own, other, points = edges // 3, opposite // 3, mesh.vertices[vertices]
    lengths = np.maximum(np.linalg.norm(points[following] - points, axis=1), 1e-12)
    ways, flatness = (points[following] - points) / lengths[:, None], _dot(normals[own], normals[other]).clip(-1, 1)

    # Without the edge, its tail would be a corner between these two sides.
    arriving, leaving = ways[preceding], ways[following[opposite]]
    is_convex = (_dot(cross(arriving, leaving), normals[own]) > 0) & (-_dot(arriving, leaving) > STRAIGHT)
    skew = np.abs(_dot(arriving, leaving)) + np.abs(_dot(ways[following], ways[preceding]))
    fold = np.arccos(flatness)
    costs = skew + skew[opposite] + FOLD_COST * fold + SQUARE_COST * (np.abs(ways).max(axis=1) > ALONG_AXIS)
    costs += 1e-9 * np.minimum(edges, opposite) / len(edges)  # breaks ties
    costs = np.where(is_convex & is_convex[opposite] & (fold < MOST_FOLD), np.maximum(costs, costs[opposite]), np.inf)
    diagonals = _diagonals(costs, opposite)
    across = opposite[diagonals]
    quads = np.column_stack([following[diagonals], preceding[diagonals], following[across], preceding[across]])
    single = np.setdiff1d(np.arange(len(faces)), np.r_[own[diagonals], own[across]])
    corners = np.r_[quads.ravel(), edges.reshape(-1, 3)[single].ravel()]

    weights = areas.copy()  # a corner's normal leans to its larger faces, so that a flat stays flat up to its bevel
    weights[own[diagonals]] = weights[own[across]] = areas[own[diagonals]] + areas[own[across]]
    is_narrow = 2 * np.minimum(areas[own], areas[other]) / lengths < widest_facet
    smooth = (flatness > GENTLE) | ((flatness > CREASE) & is_narrow)
    smooth[diagonals] = smooth[across] = True
    fans = components(np.column_stack([edges, following[opposite]])[smooth], len(edges))
    sums = np.zeros((len(edges), 3))
    np.add.at(sums, fans[corners], (normals * weights[:, None])[own[corners]])

    halves = (4 * np.arange(len(quads))[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
    paired = replace(
        mesh,
        corners=vertices[corners],
        sizes=np.repeat([4, 3], [len(quads), len(single)]),
        triangle_corners=np.vstack([halves, np.arange(quads.size, len(corners)).reshape(-1, 3)]),
    )
    return paired.with_normals(sums, fans[corners])
