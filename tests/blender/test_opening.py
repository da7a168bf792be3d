"""Make Openable in the scene: the copy, its corrections, Rig Existing Part and Remove Rig."""

import json

import bmesh
import bpy
import numpy as np
import pytest
from helpers import extent, press_complete, turn, world_points
from mathutils import Matrix
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.geometry.transforms import transform
from physpart.physpart_blender import cabinet as cabinets
from physpart.physpart_blender import headless, opened, proposal, rig, session
from physpart.physpart_blender.parts import select_only
from physpart.tools.samples import DOOR_MARK, boards, carcass, mark_at
from physpart.tools.staging import add_cupboard, add_sideboard, furniture_object, photograph, set_stage
from physpart.training.furniture.draft import box
from PIL import Image

ops = bpy.ops.physpart


def blocks():
    stores = bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.collections, bpy.data.volumes
    return [sorted(store.keys()) for store in stores], [(o.visible_get(), o.hide_render) for o in bpy.data.objects]


def fronts():
    """The moving parts in the list's order."""
    body = proposal.body_of(bpy.context.object)
    return [proposal.nodes(body).get(front.key) for front in proposal.load(body).fronts]


def kinds():
    return [part and part.parent[rig.KIND] for part in fronts()]


def shown():
    return cabinets.read(bpy.context, set(bpy.context.scene.objects)).asset.mesh


@pytest.fixture
def cupboard(scene):
    """A block with a drawer front over two door fronts, made openable."""
    select_only(bpy.context, add_cupboard())
    assert ops.make_openable() == {"FINISHED"}
    return bpy.context.object


@pytest.mark.parametrize("unit", [1, 0.01])
def test_one_click_opens_a_copy_with_the_same_look_and_remove_rig_takes_it_away(scene, unit):
    scene.unit_settings.scale_length = unit
    original = add_cupboard()
    original.matrix_world = Matrix((turn(40, (3 / unit, 1, 0)) @ np.diag([-1.2, 1, 0.9, unit]) / unit).tolist())
    bpy.data.objects["Left Front"].modifiers.new("Bevel", "BEVEL").width = 0.002
    select_only(bpy.context, original)
    before, was = blocks(), shown()
    assert ops.make_openable() == {"FINISHED"}
    assert session.current.message.startswith("1 drawer and 2 doors now open.")
    assert not original.visible_get() and original.hide_render and not bpy.data.objects["Left Pull"].visible_get()
    assert sorted(bpy.data.materials.keys()) == before[0][2]
    assert extent(shown().vertices) == pytest.approx(extent(was.vertices), abs=1e-4)
    door = max(fronts(), key=lambda part: (part.parent[rig.KIND] == "door", len(part.data.polygons)))
    assert len(door.data.polygons) == 26  # as bevelled
    assert {door.data.materials[face.material_index] for face in door.data.polygons} == {bpy.data.materials["Paint"]}
    closed, joint = world_points(handle := door.children[0].children[0]), rig.joint_of(door)
    rig.set_open(door, 1)
    assert joint.limit >= np.pi / 2
    assert world_points(handle) == pytest.approx(transform(joint.pose(joint.limit), closed), abs=1e-4 / unit)
    ops.remove_rig()
    assert blocks() == before


def _shade(name, kind, coordinates=None):
    """Makes a material glow with a texture or an attribute, so that one sample shows it exactly."""
    tree = bpy.data.materials[name].node_tree
    source, glow = tree.nodes.new(f"ShaderNode{kind}"), tree.nodes.new("ShaderNodeEmission")
    if coordinates:
        tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs[coordinates], source.inputs["Vector"])
    tree.links.new(source.outputs["Color"], glow.inputs[0])
    tree.links.new(glow.outputs[0], tree.get_output_node("ALL").inputs[0])
    return source


def test_procedural_textures_box_projection_and_vertex_colours_look_as_they_did(scene, tmp_path):
    original = add_cupboard()
    _shade("Oak", "TexNoise")
    _shade("Brass", "VertexColor")
    picture = _shade("Paint", "TexImage", "Object")
    picture.projection, picture.image = "BOX", bpy.data.images.new("Grid", 64, 64)
    picture.image.generated_type = "COLOR_GRID"
    for obj in (obj for obj in original.children if "Pull" in obj.name):
        colours = obj.data.color_attributes.new("Tint", "BYTE_COLOR", "POINT")
        colours.data.foreach_set("color", np.random.default_rng(0).random(4 * len(colours.data)))
        obj.data.attributes.default_color_name = "Tint"
    set_stage(distance=1.5)
    scene.cycles.use_denoising = False

    def seen():
        photograph(tmp_path / "a.png", 160, 1)
        return np.asarray(Image.open(tmp_path / "a.png"), float)

    before = seen()
    select_only(bpy.context, original)
    ops.make_openable()
    ops.set_front_side(index=1, side="TOP")
    assert before.std() > 20 and (np.abs(seen() - before).max(axis=2) > 8).mean() < 0.002


def test_a_bookcase_is_left_as_it_was(scene):
    shelves = [box(0.018, 0.782, y, y + 0.018, -0.29, 0) for y in (0.4, 0.8, 1.2)]
    select_only(bpy.context, furniture_object(boards(*carcass(0.8, 1.6, 0.3), *shelves)))
    before = blocks()
    assert ops.make_openable() == {"CANCELLED"}
    assert session.current.message.startswith("Found no drawer") and blocks() == before


def test_a_failure_half_way_leaves_the_scene_as_it_was(scene, monkeypatch):
    select_only(bpy.context, add_cupboard())
    before = blocks()
    monkeypatch.setattr(rig, "keep_rigid", lambda part: 1 / 0)
    with pytest.raises(RuntimeError, match="ZeroDivision"):
        ops.make_openable()
    assert blocks() == before


def test_a_click_on_one_front_means_its_furniture_and_not_the_neighbour(scene):
    first, second, third = (add_cupboard() for _ in range(3))
    second.location.x, third.location.x = 0.8, 3
    bpy.context.view_layer.update()
    select_only(bpy.context, bpy.data.objects["Left Front"])
    third.select_set(True)
    ops.make_openable()
    assert [obj.visible_get() for obj in (first, second, third)] == [False, True, False]
    assert sum(proposal.KEY in obj for obj in scene.objects) == 2


def test_corrections_follow_a_moved_copy_and_keep_what_they_do_not_change(cupboard, tmp_path):
    cupboard.matrix_world = Matrix(turn(90, (2, 0, 0), 0.5).tolist())
    fronts()[1].modifiers.new("Mine", "BEVEL").width = 0.001
    bpy.data.batch_remove([obj for obj in bpy.data.objects if opened.ORIGINAL in obj])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    (drawer, left, right), was = fronts(), extent(shown().vertices)
    untouched = drawer.data.session_uid, right.data.session_uid
    ops.set_front_side(index=1, side="BOTTOM")
    assert rig.joint_of(left).axis == pytest.approx([0, 1, 0], abs=1e-5) and "Mine" in left.modifiers
    assert (drawer.data.session_uid, right.data.session_uid) == untouched
    ops.set_front_limit(angle=1.0)
    ops.set_front_limit(index=0, distance=0.1)
    assert [rig.joint_of(part).limit for part in (left, drawer)] == pytest.approx([1.0, 0.1])
    ops.merge_fronts(index=1, other=2)
    assert fronts() == [drawer, left] and len(left.children) == 2
    ops.set_front_kind(kind="DRAWER")
    ops.split_front(direction="UP")
    assert kinds() == ["drawer"] * 3 and rig.joint_of(left).axis == pytest.approx([1, 0, 0], abs=1e-5)
    ops.drop_front(index=0)
    assert kinds() == ["drawer"] * 2
    assert extent(shown().vertices) == pytest.approx(was, abs=1e-4)
    ops.remove_rig(replace_edits=True)
    assert [obj.name for obj in bpy.data.objects] == ["Cupboard Openable"]
    assert extent(shown().vertices) == pytest.approx(was, abs=1e-4)


def test_a_dropped_front_comes_back_by_a_click_or_from_its_faces(cupboard):
    ops.drop_front(index=2)
    ops.drop_front(index=0)
    ops.add_front(point=(0.2, -0.018, 0.8), normal=(0, -1, 0))
    with pytest.raises(RuntimeError, match="drawer 1 already"):
        ops.add_front(point=(0.2, -0.018, 0.8), normal=(0, -1, 0))
    select_only(bpy.context, cupboard)
    bpy.ops.object.mode_set(mode="EDIT")
    for face in bmesh.from_edit_mesh(cupboard.data).faces:
        face.select = np.allclose(face.calc_center_median(), (0.596, -0.018, 0.388), atol=0.001)
    ops.add_front()
    assert kinds() == ["drawer", "door", "door"] and len(fronts()[2].children) == 1


def test_a_front_that_sticks_stays_closed_until_it_is_corrected(scene):
    original = add_cupboard()
    furniture_object(boards(box(0.02, 0.05, 0, 0.03, 0, 0.12), box(0.02, 0.05, 0, 0.65, 0.1, 0.12))).parent = original
    select_only(bpy.context, original)
    ops.make_openable()
    stuck = fronts().index(None)
    assert "stays closed" in session.current.message and session.current.failed
    ops.drop_front(index=stuck)
    assert kinds() == ["drawer", "door"] and not session.current.failed


def test_edited_vertices_are_replaced_only_when_asked(cupboard):
    fronts()[1].data.vertices[0].co.z += 0.001
    with pytest.raises(RuntimeError, match="would be lost"):
        ops.set_front_side(index=1, side="TOP")
    ops.set_front_side(index=1, side="TOP", replace_edits=True)
    assert abs(rig.joint_of(fronts()[1]).axis[0]) == pytest.approx(1)


def test_complete_part_on_a_front_offers_to_open_only_that_one(scene):
    with pytest.raises(RuntimeError, match="Make Openable"):
        press_complete(add_cupboard(), "DRAWER", mark_at(0.2, 0.8, out=0.018))
    assert session.current.offer == "make_openable"
    ops.make_openable(at_mark=True)
    assert kinds() == ["drawer"] and not scene.physpart.has_mark


def test_completed_parts_go_to_the_copy_and_come_back(scene):
    original = add_sideboard()
    door = press_complete(original, "DOOR", DOOR_MARK)
    closed = world_points(door)
    ops.make_openable()
    assert sorted(kinds()) == ["door", "drawer"] and door.parent.parent == bpy.context.object and door.visible_get()
    ops.drop_front(index=0)
    ops.remove_rig()
    assert door.parent.parent == original and world_points(door) == pytest.approx(closed, abs=1e-5)


def test_rig_existing_gives_a_front_its_handle_a_box_and_a_hollow(scene):
    original = add_cupboard()
    meshes = {obj: world_points(obj) for obj in scene.objects}
    for name, joint in (("Drawer", "slide"), ("Left", "hinge")):
        select_only(bpy.context, front := bpy.data.objects[f"{name} Front"])
        ops.rig_existing()
        assert "is clear" in session.current.message and rig.joint_of(front.parent).type == joint
        assert bpy.data.objects[f"{name} Pull"].parent == front
    assert [obj.name for obj in scene.objects if "Hollowed" in obj.name] == ["Cupboard Hollowed"]
    assert not original.visible_get() and np.ptp(world_points(bpy.data.objects["Drawer Front Inside"])[:, 1]) > 0.4
    ops.open_all()
    assert world_points(bpy.data.objects["Drawer Pull"])[:, 1].max() < -0.35
    select_only(bpy.context, scene.physpart.cabinet)
    ops.remove_rig()
    assert {obj.type for obj in scene.objects} == {"MESH"}
    for obj, points in meshes.items():
        assert world_points(obj) == pytest.approx(points, abs=1e-5)


@pytest.mark.parametrize("order", [1, -1])
def test_rig_existing_slides_doors_that_stand_on_two_tracks(scene, order):
    body = furniture_object(boards(box(0, 1.6, 0, 2, -0.6, 0)))
    leaves = [box(0.02, 0.82, 0.06, 1.98, 0.002, 0.02), box(0.78, 1.58, 0.06, 1.98, 0.024, 0.042)]
    doors = [furniture_object(boards(leaf)) for leaf in leaves]
    for door in doors:
        door.parent = body
    for door, way in list(zip(doors, (1, -1), strict=True))[::order]:
        select_only(bpy.context, door)
        ops.rig_existing()
        joint = rig.joint_of(door.parent)
        assert (joint.type, joint.axis[0]) == ("slide", pytest.approx(way)) and joint.limit > 0.6
        assert "is clear" in session.current.message
    assert all(door.visible_get() for door in doors)
    depths, _ = Surface(shown().triangles).cast(np.array([[0.4, 0.1, 0.2], [1.2, 0.1, 0.2]]), np.eye(3)[1])
    assert depths == pytest.approx([0.484] * 2, abs=0.01)


def test_an_open_part_is_left_closed_by_remove_rig(scene):
    door = press_complete(add_sideboard(), "DOOR", DOOR_MARK, grip="AUTO")
    closed = {obj: world_points(obj) for obj in scene.objects if obj.type == "MESH"}
    rig.set_open(door, 0.6)
    bpy.context.view_layer.update()
    ops.remove_rig()
    assert set(scene.objects) == set(closed) and not door.constraints and rig.OPEN not in door
    for obj, points in closed.items():
        assert world_points(obj) == pytest.approx(points, abs=1e-5)


def test_a_batch_opens_a_blend_file_and_a_mesh_file_into_ones_that_can_be_corrected(scene, tmp_path):
    add_cupboard()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "a.obj"))
    jobs = [{"name": name, "input": f"a.{name}", "kind": "openable", "export": ["blend"]} for name in ("blend", "obj")]
    (tmp_path / "jobs.json").write_text(json.dumps({"jobs": jobs}))
    assert headless.main([str(tmp_path / "jobs.json"), "--out", str(tmp_path)]) == 0
    for name, hidden in (("blend", 7), ("obj", 0)):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / name / "scene.blend"))
        select_only(bpy.context, next(obj for obj in bpy.data.objects if proposal.KEY in obj))
        assert sum(obj.hide_render for obj in bpy.data.objects) == hidden
        ops.drop_front(index=0)
        assert kinds() == ["door", "door"] and set(bpy.data.materials.keys()) == {"Oak", "Paint", "Brass"}
