"""Static furniture of known sizes, loose and welded, made to open."""

import json
from dataclasses import replace

import numpy as np
import pytest
from helpers import asset_of, mesh_of, turn
from physpart.model_runtime.errors import FrontExists, PartError
from physpart.model_runtime.geometry.boxes import BOX_CORNERS, BOX_QUADS
from physpart.model_runtime.geometry.polygons import triangulate
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.model.asset import Asset
from physpart.model_runtime.model.material import Material
from physpart.model_runtime.model.mesh import Mesh
from physpart.model_runtime.model.placement import TO_SCENE
from physpart.model_runtime.model.request import Request
from physpart.model_runtime.openable.pipeline import (
    NOTHING_OPENS,
    build,
    front_at,
    make_openable,
    propose,
    propose_at,
    propose_for,
)
from physpart.model_runtime.service.cli import main
from physpart.model_runtime.service.complete_part import complete_part
from physpart.tools.samples import boards, carcass, mark_at, united
from static_furniture import BLOCK, CUPBOARD, assert_opens, box, moving

WOOD, PAINT = Material("Wood"), Material("Paint")


def painted(boxes):
    """Quads. The first box is of wood, and every UV is its vertex's x and z."""
    vertices = transform(TO_SCENE, np.concatenate([one[BOX_CORNERS, np.arange(3)] for one in boxes]))
    corners, sizes = (BOX_QUADS + 8 * np.arange(len(boxes))[:, None, None]).ravel(), np.full(6 * len(boxes), 4)
    uv, slots = {"UV": vertices[corners][:, [0, 2]]}, (np.arange(len(sizes)) >= 6).astype(int)
    return Asset.of_mesh(
        Mesh(vertices, corners, sizes, triangulate(vertices, corners, sizes), None, uv, (WOOD, PAINT), slots)
    )


@pytest.mark.parametrize(("form", "degrees"), [(boards, 0), (boards, 200), (united, 90)])
def test_a_block_with_fronts_gets_a_drawer_two_doors_and_an_inside(form, degrees):
    before = asset_of(transform(turn(degrees), form(*CUPBOARD)))
    after = make_openable(before)
    assert_opens(before, after)
    after = after.moved(turn(-degrees))
    left, right, drawer = moving(after)
    assert [len(after.family(part)) for part in (left, right, drawer)] == [2, 2, 2]
    assert drawer.joint.axis == pytest.approx([0, -1, 0], abs=1e-6)
    assert 0.4 < drawer.joint.limit < np.ptp(drawer.vertices[:, 1]) < 0.52
    for door, x, up in ((left, 0.01, -1), (right, 0.79, 1)):
        assert [*door.joint.origin[:2], door.joint.axis[2]] == pytest.approx([x, -0.018, up], abs=0.001)
        assert door.joint.limit >= np.pi / 2
    into, down = np.array([0.0, 1, 0]), np.array([0.0, 0, -1])
    assert Surface(after.body.triangles).cast(np.array([[0.2, -0.1, 0.2]]), into)[0] == pytest.approx(0.584, abs=0.01)
    assert Surface(drawer.triangles).cast(np.array([[0.3, 0.2, 1]]), down)[0] == pytest.approx(0.275, abs=0.01)


def test_polygons_uvs_and_materials_are_kept_and_new_faces_match():
    after = make_openable(painted(CUPBOARD))
    door, _, drawer = moving(after)
    assert door.mesh.sizes.tolist() == [4] * 6
    assert {drawer.mesh.materials[slot] for slot in drawer.mesh.material_indices} == {PAINT}
    body = after.body.mesh
    assert {body.materials[slot] for slot in body.material_indices} == {WOOD}
    on_face = np.abs(body.vertices[body.corners, 1]) < 1e-9
    assert on_face.sum() > 12  # the block's face was cut for the openings
    assert body.uv_maps["UV"][on_face] == pytest.approx(body.vertices[body.corners[on_face]][:, [0, 2]])


def test_a_modelled_inside_is_left_as_it_is(sideboard):
    before = asset_of(sideboard)
    after = make_openable(before)
    assert [part.kind for part in moving(after)] == ["door", "drawer"]
    assert len(after.mesh.faces) == len(sideboard)
    assert_opens(before, after)


def test_a_bookcase_and_a_table_stay_whole():
    shelves = [box(0.018, 0.782, y, y + 0.018, -0.29, 0) for y in (0.4, 0.8, 1.2)]
    legs = [box(x, x + 0.05, 0, 0.7, z, z + 0.05) for x in (0, 0.9) for z in (0, 0.6)]
    for boxes in ([*carcass(0.8, 1.6, 0.3), *shelves], [*legs, box(-0.02, 0.97, 0.7, 0.73, -0.02, 0.67)]):
        before = asset_of(boards(*boxes))
        after = make_openable(before)
        assert (after.parts, after.notes) == (before.parts, (NOTHING_OPENS,))


def test_a_mark_opens_only_its_front_and_tells_a_front_from_a_hole(sideboard):
    assert [part.kind for part in moving(make_openable(painted(CUPBOARD), mark_at(0.2, 0.8)))] == ["drawer"]
    assert front_at(asset_of(sideboard), mark_at(0.2, 0.35)).kind == "door"
    assert front_at(asset_of(sideboard), mark_at(0.7, 0.35)) is None
    with pytest.raises(PartError, match="no flat front"):
        propose_at(asset_of(sideboard), mark_at(3, 0.35))


@pytest.mark.parametrize("kind", ["drawer", "door"])
def test_complete_part_on_a_front_offers_make_openable(models, kind):
    for y, there in ((0.8, "drawer"), (0.3, "door")):
        with pytest.raises(FrontExists, match=f"already a {there}.*Make Openable"):
            complete_part(painted(CUPBOARD), Request(kind, mark_at(0.2, y)), models)
    assert front_at(painted([BLOCK]), mark_at(0.2, 0.3)) is None
    hinge_bracket = box(0.02, 0.053, 0.5, 0.507, 0, 0.06)
    assert front_at(painted([BLOCK, hinge_bracket]), mark_at(0.2, 0.3)) is None


def test_a_proposal_can_be_changed_merged_and_split():
    before = painted(CUPBOARD)
    drawer, left, right = sorted(propose(before), key=lambda part: (part.kind == "door", part.box[0, 0]))
    flap = replace(left.merged(right), side="bottom", limit=np.radians(60))
    after = build(before, [flap, *drawer.split(before.body.mesh, 0, 0.3)])
    door, *drawers = moving(after)
    assert [*door.joint.axis, door.joint.limit] == pytest.approx([1, 0, 0, np.radians(60)], abs=1e-6)
    assert [np.ptp(part.vertices[:, 0]) for part in drawers] == pytest.approx([0.234, 0.546], abs=0.001)
    assert_opens(before, after)


def test_one_selected_face_brings_its_front_and_its_handle():
    part = propose_for(painted(CUPBOARD), np.array([7]))
    assert (part.kind, part.polygons.tolist()) == ("drawer", [*range(6, 12), *range(24, 42)])


def test_a_door_that_cannot_open_is_not_ok():
    post = box(0.15, 0.19, 0, 0.9, 0.1, 0.14)
    before = painted([*CUPBOARD, post])
    after = build(before, [part for part in propose(painted(CUPBOARD)) if part.kind == "door"])
    assert [bool(part.faults) for part in moving(after)] == [True, False]


def test_the_command_opens_each_file(tmp_path):
    files = [tmp_path / "cupboard.ply", tmp_path / "block.stl"]
    for file, boxes in zip(files, (CUPBOARD, [BLOCK]), strict=True):
        mesh_of(boards(*boxes)).export(file)
    assert main(["openable", *map(str, files), "--out", str(tmp_path), "--export", "glb"]) == 0
    opened, whole = (json.loads((tmp_path / f"{file.stem}-openable/result.json").read_text()) for file in files)
    assert sorted(part["kind"] for part in opened["parts"]) == ["body", "door", "door", "drawer", *["handle"] * 3]
    assert {part["made"] for part in opened["parts"][1:]} == {"cut"}
    assert ([part["kind"] for part in whole["parts"]], whole["notes"]) == (["body"], [NOTHING_OPENS])
