"""A copy is its twin, and a generated part is made of what suits it."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import assert_sound, collides_in_motion, mesh_of
from physpart.model_runtime.complete.assembly import complete
from physpart.model_runtime.complete.complete_all import complete_all
from physpart.model_runtime.formats.export import export
from physpart.model_runtime.formats.reading import read_asset
from physpart.model_runtime.geometry.boxes import BOX_CORNERS, BOX_QUADS
from physpart.model_runtime.geometry.polygons import triangulate
from physpart.model_runtime.model.asset import Asset
from physpart.model_runtime.model.material import BIRCH, METAL, Material
from physpart.model_runtime.model.mesh import Mesh, joined
from physpart.model_runtime.model.placement import TO_SCENE
from physpart.model_runtime.model.request import Request
from physpart.tools.samples import carcass, mark_at
from physpart.training.furniture.draft import box

OAK, PAINT, GRANITE, BRASS, BANDING = map(Material, ("Oak", "Paint", "Granite", "Brass", "Banding"))
MARK = mark_at(0.7, 0.3)


def boards(material, *boxes, grain=((3, 0), (0, 2))):
    """Of quads, with a picture that repeats."""
    vertices = np.concatenate([one[BOX_CORNERS, np.arange(3)] for one in boxes])
    corners = (BOX_QUADS.ravel() + 8 * np.arange(len(boxes))[:, None]).ravel()
    sizes = np.full(6 * len(boxes), 4)
    mesh = Mesh(vertices, corners, sizes, triangulate(vertices, corners, sizes))
    axes = np.array([[2, 1], [0, 2], [0, 1]])[np.abs(mesh.corner_normals).argmax(axis=1)]
    uv = np.take_along_axis(vertices[corners], axes, axis=1) @ grain + 0.6
    return replace(mesh, uv_maps={"UVMap": uv}, materials=(material,), material_indices=0 * sizes).moved(TO_SCENE)


def unit(width=0.9):
    frame = boards(OAK, *carcass(width, 0.6, 0.45), box(0.441, 0.459, 0.018, 0.582, -0.444, 0))
    return joined([frame, boards(GRANITE, box(-0.02, width + 0.02, 0.6, 0.66, -0.45, 0.019))])


def left_door():
    """With no back, banded edges, grain that runs across, and a second UV map."""
    door = boards(PAINT, box(0.002, 0.448, 0.002, 0.598, 0.002, 0.02), grain=((0, 4), (4, 0)))
    door = door.subset(door.polygon_normals[:, 1] < 0.5)
    rng = np.random.default_rng(0)
    door = door.with_normals(door.corner_normals + rng.uniform(-0.1, 0.1, (20, 3)), np.arange(20))
    maps = door.uv_maps | {"Bake": rng.uniform(0.1, 0.9, (20, 2))}
    return replace(
        door, uv_maps=maps, materials=(PAINT, BANDING), material_indices=1 * (door.polygon_normals[:, 1] > -0.5)
    )


def pull():
    """Its posts are sunk in the door."""
    posts = (box(0.406, 0.414, y, y + 0.008, 0.015, 0.046) for y in (0.396, 0.496))
    return boards(BRASS, box(0.404, 0.416, 0.38, 0.52, 0.044, 0.054), *posts)


def made(models, meshes, kind="door", mark=MARK, **options):
    parts = complete(Asset.of_mesh(joined(meshes)), Request(kind, mark, **options), models).parts
    assert not any(part.faults for part in parts)
    return parts


def face_of(mesh):
    """Its largest triangle that looks forward."""
    return (mesh_of(mesh.triangles).area_faces * (mesh.polygon_normals[mesh.triangle_polygons, 1] < -0.99)).argmax()


def grain(mesh):
    """How the first UV map changes across and up its face."""
    uv, points = mesh.uv_maps["UVMap"][mesh.triangle_corners[face_of(mesh)]], mesh.triangles[face_of(mesh)][:, ::2]
    return np.linalg.solve(points[1:] - points[0], uv[1:] - uv[0])


@pytest.fixture(scope="module")
def copied(models):
    return made(models, [unit(), left_door(), pull()], grip="auto")


def test_a_copy_has_its_twins_polygons_normals_uv_maps_and_materials(copied):
    door, twin = copied[0].mesh, left_door().moved(np.diag([-1.0, 1, 1, 1]))
    assert np.array_equal(door.corners, twin.corners)
    assert door.normals == pytest.approx(twin.normals, abs=1e-3)
    assert door.uv_maps.keys() == twin.uv_maps.keys()
    assert all(np.array_equal(uv, twin.uv_maps[name]) for name, uv in door.uv_maps.items())
    assert [door.materials[slot] for slot in door.material_indices] == [
        twin.materials[s] for s in twin.material_indices
    ]


def test_a_copy_is_shown_open_and_written_as_a_solid_and_neither_collides(copied, tmp_path):
    (door, handle), furniture = copied, joined([unit(), left_door(), pull()])
    assert not mesh_of(door.triangles).is_volume
    assert_sound(furniture.triangles, door)
    assert_sound(door.all_triangles, handle)
    assert (handle.mesh.sizes.tolist(), handle.mesh.materials) == ([4] * 18, (BRASS,))
    export(Asset.of_mesh(furniture).with_parts(copied), ["ply", "obj"], tmp_path)
    assert mesh_of(read_asset(tmp_path / "door.ply", "m", "Z").asset.mesh.triangles).is_volume
    assert read_asset(tmp_path / "door.obj", "m", "Y").asset.mesh.sizes.tolist() == [4] * 5


def test_every_equal_opening_in_a_row_gets_a_true_copy(models):
    row = [boards(OAK, *carcass(0.45, 0.6, 0.45)).shifted(np.array([x, 0, 0])) for x in (0, 0.45, 0.9, 1.35)]
    parts = complete_all(Asset.of_mesh(joined([*row, left_door(), pull()])), Request("door"), models, []).parts
    assert [(part.kind, len(part.mesh.sizes)) for part in parts] == 3 * [("door", 5)] + 3 * [("handle", 18)]


def test_a_copy_that_must_be_notched_takes_its_twins_material_and_does_not_collide(models):
    meshes = [unit(), left_door(), pull(), boards(BRASS, box(0.6, 0.62, 0.59, 0.6, 0, 0.01))]
    (door,) = made(models, meshes)
    assert (door.made, door.solid) == ("sibling", None)
    assert door.mesh.materials[door.mesh.triangle_slots[face_of(door.mesh)]] is PAINT
    assert not collides_in_motion(joined(meshes).triangles, door.all_triangles, door.joint)


@pytest.mark.parametrize("match", [True, False])
def test_a_wider_door_has_its_neighbours_grain_and_edges(models, match):
    door, handle = made(models, [unit(1.04), left_door(), pull()], match_siblings=match, grip="auto")
    assert (door.made == "sibling", np.ptp(door.vertices[:, 0]) > 0.55) == (match, True)
    assert np.abs(grain(door.mesh)) == pytest.approx(np.array([[0, 4], [4, 0]]), abs=0.01)
    assert door.mesh.materials[door.mesh.triangle_slots[face_of(door.mesh)]] is PAINT
    assert (set(door.mesh.materials), handle.mesh.materials) == ({PAINT, BANDING}, (BRASS,))


def framed_door():
    stiles = [box(x, x + 0.05, 0.002, 0.598, 0.002, 0.02) for x in (0.002, 0.398)]
    rails = [box(0.052, 0.398, y, y + 0.05, 0.002, 0.02) for y in (0.002, 0.548)]
    return joined([boards(BANDING, *stiles, *rails), boards(PAINT, box(0.052, 0.398, 0.052, 0.548, 0.006, 0.012))])


def test_a_frame_and_a_panel_are_as_the_neighbours_are(models):
    (door,) = made(models, [unit(), framed_door()], style="shaker")
    assert door.mesh.materials[door.mesh.triangle_slots[face_of(door.mesh)]] is PAINT
    assert door.mesh.materials[door.mesh.material_indices[door.mesh.centres[:, 1].argmin()]] is BANDING


def test_with_no_neighbour_a_front_is_of_the_carcass_and_its_handle_of_metal(models):
    drawer, handle = made(models, [unit()], "drawer", mark_at(0.7, 0.52), grip="handle")
    assert (drawer.mesh.materials, handle.mesh.materials) == ((OAK, BIRCH), (METAL,))
    assert np.abs(grain(drawer.mesh)) == pytest.approx(np.array([[3, 0], [0, 2]]), abs=0.01)


def test_a_drawers_box_is_not_painted_like_its_front(models):
    (drawer,) = made(models, [unit(), left_door(), pull()], "drawer", mark_at(0.7, 0.52), match_siblings=False)
    behind = drawer.mesh.centres[:, 1] > 0.01
    assert {drawer.mesh.materials[slot] for slot in drawer.mesh.material_indices[behind]} == {OAK}


@pytest.mark.parametrize("name", ["UVMap", "Bake"])
def test_a_part_generated_on_an_atlas_stays_within_one_island(models, name):
    """Each face has a cell of its own, and all else is black."""
    whole = joined([unit(), framed_door(), pull().shifted(np.array([0.01, 0, 0]))])
    cells = np.repeat(np.column_stack(np.divmod(np.arange(len(whole.sizes)), 10)), 4, axis=0)
    atlas = (cells + np.tile([[0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9]], (len(whole.sizes), 1))) / 10
    whole = replace(
        whole,
        uv_maps={"UVMap": whole.uv_maps["UVMap"]} | {name: atlas},
        materials=(OAK,),
        material_indices=0 * whole.sizes,
    )
    door, _ = parts = made(models, [whole], match_siblings=False, style="slab", grip="auto")
    for part in parts:
        low, high = 10 * part.mesh.uv_maps[name].min(axis=0), 10 * part.mesh.uv_maps[name].max(axis=0)
        assert (low > np.floor(low) + 0.1).all()
        assert (high < np.floor(low) + 0.9).all()
    assert np.ptp(10 * door.mesh.uv_maps[name], axis=0).min() > 0.6
