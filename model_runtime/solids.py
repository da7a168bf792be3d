"""Between arrays and manifold3d's solids."""

import numpy as np
from manifold3d import Manifold, Mesh64

from .articulation import Array
from .soup import size


def solid_from(vertices: Array, faces: Array) -> Manifold:
    return Manifold(Mesh64(np.array(vertices, np.float64, order="C"), np.array(faces, np.uint64, order="C")))


def arrays_of(solid: Manifold) -> tuple[Array, Array]:
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties)[:, :3], np.array(mesh.tri_verts, np.int64)


def block(box: Array) -> Manifold:
    return Manifold.cube(tuple(size(box))).translate(tuple(box[0]))


def tidied(solid: Manifold) -> Manifold:
    """Without the needless vertices and slivers that booleans leave."""
    return solid.as_original().simplify(2e-6)
