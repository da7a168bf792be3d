import numpy as np
import pytest
from helpers import mesh_of
from physpart.model_runtime.geometry.boxes import BOX_CORNERS, BOX_QUADS
from physpart.model_runtime.model.material import Material
from physpart.model_runtime.model.mesh import Mesh, joined

OAK, BRASS = Material("Oak"), Material("Brass")


def cube(*materials):
    """Six quads, whose UVs are their corners' x and y."""
    triangles = (4 * np.arange(6)[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
    corners, indices = BOX_QUADS.ravel(), np.arange(6) % len(materials) if materials else None
    uv_maps = {"UVMap": BOX_CORNERS[corners, :2]}
    return Mesh(BOX_CORNERS * 1.0, corners, np.full(6, 4), triangles, None, uv_maps, materials, indices)


@pytest.mark.parametrize("seed", range(6))
def test_a_moved_mesh_faces_outward_and_its_uvs_stay_on_their_corners(seed):
    matrix = np.eye(4)
    matrix[:3] = np.random.default_rng(seed).normal(size=(3, 4))
    flat = cube()
    moved = Mesh(flat.vertices, flat.corners, flat.sizes, flat.triangle_corners, flat.corner_normals, flat.uv_maps)
    moved = moved.moved(matrix)
    assert mesh_of(moved.triangles).volume == pytest.approx(abs(np.linalg.det(matrix)))
    assert moved.normals == pytest.approx(flat.moved(matrix).corner_normals)
    assert np.array_equal(moved.uv_maps["UVMap"], BOX_CORNERS[moved.corners, :2])


def test_joining_and_splitting_keep_polygons_uvs_and_materials():
    meshes = cube(OAK, BRASS), Mesh.of_triangles(cube().triangles + 2), cube(BRASS)
    whole = joined(meshes)
    assert whole.materials == (OAK, BRASS, None)
    assert np.array_equal(whole.triangles, np.concatenate([mesh.triangles for mesh in meshes]))
    brass = whole.subset(whole.material_indices == 1)
    assert brass.sizes.tolist() == 9 * [4]
    assert np.array_equal(brass.triangles[6:], cube().triangles)
    assert np.array_equal(brass.uv_maps["UVMap"], brass.vertices[brass.corners, :2])
