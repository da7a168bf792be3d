"""Turns a solid's triangles into what a modeller would leave: polygons, shaded smooth up to their sharp edges."""

from dataclasses import replace

import numpy as np

from ..geometry.components import components, paired_edges
from ..geometry.transforms import Array
from ..geometry.triangles import normals_and_areas
from ..model.mesh import Mesh

SHARP = np.radians(35)
COPLANAR = np.radians(0.04)  # so slight that no way of splitting a polygon again moves its surface
SAME_UV = 1e-5


def _next(corners: Array) -> Array:
    return corners - corners % 3 + (corners + 1) % 3


def _merged(mesh: Mesh, edges: Array) -> Mesh:
    """Dissolves the edges, each a pair of half-edges, in turn, unless that would make a polygon touch itself."""
    count, vertex_at = len(mesh.sizes), mesh.corners.tolist()
    owner, loops, members = (
        list(range(count)),
        np.arange(3 * count).reshape(-1, 3).tolist(),
        [[n] for n in range(count)],
    )
    for one, other in edges.tolist():
        a, b = owner[one // 3], owner[other // 3]
        ours, theirs = [vertex_at[c] for c in loops[a]], [vertex_at[c] for c in loops[b]]
        if a != b and len(set(ours).intersection(theirs)) == 2:
            i, j = ours.index(vertex_at[other]), theirs.index(vertex_at[one])
            loops[a], loops[b] = (loops[a][i:] + loops[a][:i])[:-1] + (loops[b][j:] + loops[b][:j])[:-1], []
            for triangle in members[b]:
                owner[triangle] = a
            members[a], members[b] = members[a] + members[b], []
    polygons = np.unique(owner)
    kept, triangles = (np.array([item for items in lists for item in items]) for lists in (loops, members))
    sizes = np.array([len(loop) for loop in loops if loop])
    # A corner is found again by its polygon and its vertex.
    keys = np.repeat(owner, 3) * len(mesh.vertices) + mesh.corners
    order = keys[kept].argsort()
    places = order[np.searchsorted(keys[kept], keys, sorter=order)].reshape(-1, 3)
    indices = None if mesh.material_indices is None else mesh.material_indices[polygons]
    return replace(mesh.with_corners(kept), sizes=sizes, triangle_corners=places[triangles], material_indices=indices)


def modelled(mesh: Mesh) -> Mesh:
    """The same surface as a mesh from `Mesh.of_faces`, with flat faces as quads and n-gons, and with normals."""
    normals, areas = normals_and_areas(mesh.triangles)
    edges = paired_edges(mesh.faces)[0]
    one, other = edges.T
    cosines = np.einsum("ij,ij->i", normals[one // 3], normals[other // 3])
    facing = np.stack([np.column_stack([one, _next(other)]), np.column_stack([_next(one), other])])
    fans = components(facing[:, cosines > np.cos(SHARP)].reshape(-1, 2), len(mesh.corners))
    # Weighted by area, a broad face stays flat beside its bevel.
    sums = np.column_stack([np.bincount(fans, np.repeat(column * areas, 3)) for column in normals.T])
    flat = cosines > np.cos(COPLANAR)
    if mesh.material_indices is not None:
        flat &= mesh.material_indices[one // 3] == mesh.material_indices[other // 3]
    for uv in mesh.uv_maps.values():
        flat &= (np.abs(uv[facing[..., 0]] - uv[facing[..., 1]]) < SAME_UV).all(axis=(0, 2))
    lengths = np.linalg.norm(np.subtract(*mesh.vertices[mesh.corners[edges[flat].T]]), axis=1)
    return _merged(mesh.with_normals(sums, fans), edges[flat][np.argsort(-lengths)])  # diagonals go first
