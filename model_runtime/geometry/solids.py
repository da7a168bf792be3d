"""Makes manifold3d's solids from arrays and boxes, reads them back, and cleans them."""

import numpy as np
from manifold3d import Manifold, Mesh64
from scipy.spatial import KDTree

from .boxes import OUTWARD, size
from .components import components, half_edges
from .transforms import Array

HAIR = 2e-6  # metres: about what single precision resolves, so readers merge vertices that are closer
MAIN_BODY = 0.97  # of the volume: when one body has this much, the others are crumbs


def solid_from(vertices: Array, faces: Array) -> Manifold:
    return Manifold(Mesh64(np.array(vertices, np.float64, order="C"), np.array(faces, np.uint64, order="C")))


def arrays_of(solid: Manifold) -> tuple[Array, Array]:
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties)[:, :3], np.array(mesh.tri_verts, np.int64)


def block(box: Array) -> Manifold:
    return Manifold.cube(tuple(size(box))).translate(tuple(box[0]))


def box_of(solid: Manifold) -> Array:
    return np.reshape(solid.bounding_box(), (2, 3))


def scaled_to(solid: Manifold, box: Array) -> Manifold:
    """The solid scaled evenly along each axis so that it fills `box`."""
    own = box_of(solid)
    return solid.translate(tuple(-own[0])).scale(tuple(size(box) / size(own))).translate(tuple(box[0]))


def grown(solid: Manifold, margin: Array | float) -> Manifold:
    """The solid scaled about its middle until its box is larger by `margin` all round."""
    return scaled_to(solid, box_of(solid) + OUTWARD * margin)


def _unpinched(solid: Manifold) -> Manifold:
    """Moves vertices apart where the solid touches itself. A reader would weld them into a non-manifold edge."""
    vertices, faces = arrays_of(solid)
    pinched = np.unique(KDTree(vertices).query_pairs(HAIR, output_type="ndarray"))
    if not len(pinched):
        return solid
    pulls = np.zeros_like(vertices)
    edges = vertices[np.roll(faces, 1, axis=1)] - vertices[faces]
    np.add.at(pulls, faces, edges / np.maximum(np.linalg.norm(edges, axis=2, keepdims=True), HAIR))
    vertices[pinched] += (
        5 * HAIR * pulls[pinched] / np.maximum(np.linalg.norm(pulls[pinched], axis=1, keepdims=True), HAIR)
    )
    return solid_from(vertices, faces)


def main_body(solid: Manifold) -> Manifold:
    """Its largest body, with any sealed void filled, which `decompose` would keep."""
    vertices, faces = arrays_of(solid)
    shells = components(half_edges(faces), len(vertices))[faces[:, 0]]
    if not shells.any():
        return solid
    volumes = np.bincount(shells, np.linalg.det(vertices[faces] - vertices.mean(axis=0)))
    return solid_from(vertices, faces[shells == volumes.argmax()])


def tidied(solid: Manifold) -> Manifold:
    """The solid without the needless vertices, slivers, crumbs and sealed voids that booleans leave."""
    solid = solid.as_original().simplify(HAIR)
    if solid.is_empty():
        return solid
    main = main_body(solid)
    return _unpinched(main if main.volume() > MAIN_BODY * solid.volume() else solid)
