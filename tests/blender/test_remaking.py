"""Making a part again keeps the artist's work, or asks."""

import json

import bpy
import numpy as np
import pytest
from helpers import extent, press_complete, world_points
from physpart.physpart_blender import edits, rig
from physpart.physpart_blender.parts import select_only
from physpart.tools.samples import DOOR_MARK
from physpart.tools.staging import add_sideboard

ops = bpy.ops.physpart
REMAKES = {
    "set_clearance": {"clearance": 0.003},
    "set_style": {"style": "SHAKER"},
    "set_hinge": {"hinge": "LEFT"},
    "set_mount": {"mount": "INSET"},
    "next_variation": {},
    "drag_face": {"face": 2, "distance": -0.02},
}


@pytest.fixture
def door(scene):
    """A copy, with a mesh of its own: its twin has a modifier."""
    cabinet = add_sideboard()
    for obj in cabinet.children:
        obj.data.uv_layers.new()
        obj.modifiers.new("Nothing", "DISPLACE").strength = 0
    return press_complete(cabinet, "DOOR", DOOR_MARK, grip="AUTO")


@pytest.fixture
def handle(door):
    return bpy.data.objects["Sideboard Handle"]


def heights(obj):
    """Of each vertex, from 0 at the part's bottom to 1 at its top."""
    z = world_points(obj)[:, 2]
    return (z - z.min()) / np.ptp(z)


def corner_heights(obj):
    return heights(obj)[[loop.vertex_index for loop in obj.data.loops]]


def materials(obj):
    return {obj.material_slots[face.material_index].name for face in obj.data.polygons}


def dress(obj):
    """Gives it one of everything that can be kept. What varies over the mesh follows the height."""
    mesh, up = obj.data, heights(obj)
    mesh.materials[0] = bpy.data.materials.get("Mine") or bpy.data.materials.new("Mine")
    obj["note"], mesh["note"] = "object", "mesh"
    obj.modifiers.new("Mine", "WEIGHTED_NORMAL")
    mesh.uv_layers.new(name="Bake").uv.foreach_set("vector", np.repeat(corner_heights(obj), 2))
    mesh.uv_layers["Bake"].active_render = True
    mesh.color_attributes.new("Dirt", "FLOAT_COLOR", "POINT").data.foreach_set("color", np.repeat(up, 4))
    mesh.attributes.new("Number", "INT", "FACE").data.foreach_set("value", [7] * len(mesh.polygons))
    mesh.edges.foreach_set("use_seam", [True] * len(mesh.edges))
    group = obj.vertex_groups.new(name="Top")
    for index, height in enumerate(up):
        group.add([index], height, "REPLACE")
    obj.shape_key_add(name="Basis")
    key = obj.shape_key_add(name="Warp")
    for point, height in zip(key.data, up, strict=True):
        point.co = obj.matrix_world.inverted() @ type(point.co)(
            np.add(obj.matrix_world @ point.co, (0, -0.01 * height, 0))
        )
    key.slider_max, key.value = 2, 0
    key.keyframe_insert("value", frame=1)
    child = bpy.data.objects.new(f"On {obj.name}", None)
    bpy.context.scene.collection.objects.link(child)
    child.parent = obj


def follows(values, heights):
    """On average, since a handle of another shape has places that the old one had not."""
    return np.abs(values - heights).mean() < 0.03


def assert_dressed(obj):
    mesh, up = obj.data, heights(obj)
    assert (materials(obj), obj["note"], mesh["note"], obj.modifiers.keys()) == ({"Mine"}, "object", "mesh", ["Mine"])
    assert follows([uv.vector.x for uv in mesh.uv_layers["Bake"].uv], corner_heights(obj))
    assert (mesh.uv_layers.keys(), mesh.uv_layers["Bake"].active_render) == (["UVMap", "Bake"], True)
    assert follows([one.color[0] for one in mesh.color_attributes["Dirt"].data], up)
    assert {one.value for one in mesh.attributes["Number"].data} == {7}
    assert all(edge.use_seam for edge in mesh.edges)
    assert obj.vertex_groups.keys() == ["Top"]
    assert follows([sum(member.weight for member in vertex.groups) for vertex in mesh.vertices], up)
    key = mesh.shape_keys.key_blocks["Warp"]
    moves = np.array([obj.matrix_world @ point.co for point in key.data]) - world_points(obj)
    assert follows(moves[:, 1] / -0.01, up)
    assert moves[:, [0, 2]] == pytest.approx(0, abs=1e-5)
    assert (key.slider_max, bool(mesh.shape_keys.animation_data.action)) == (2, True)
    assert bpy.data.objects[f"On {obj.name}"].parent == obj


def test_every_remake_keeps_what_was_added_to_the_door_and_its_handle(door, handle):
    for obj in (door, handle):
        dress(obj)
    ops.key_motion()
    counts = len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.volumes)
    for name, settings in REMAKES.items():
        before = door.data.session_uid
        assert getattr(ops, name)(**settings) == {"FINISHED"}
        assert door.data.session_uid != before
        assert_dressed(door)
        assert_dressed(handle)
    assert (len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.volumes)) == counts
    bpy.context.scene.frame_set(25)
    assert world_points(door)[:, 1].min() < -0.35


def test_a_material_on_some_faces_or_on_the_object_stays_and_so_does_the_choice_of_glass(door):
    mine, frosted = bpy.data.materials.new("Mine"), bpy.data.materials.new("Frosted")
    door.data.materials.append(None)
    door.material_slots[1].link, door.material_slots[1].material = "OBJECT", mine

    def backs():
        return [(door.matrix_world.to_3x3() @ face.normal).y > 0.99 for face in door.data.polygons]

    door.data.polygons.foreach_set("material_index", np.array(backs(), np.int32))
    ops.set_clearance(clearance=0.002)
    assert [door.material_slots[face.material_index].material == mine for face in door.data.polygons] == backs()
    ops.set_style(style="GLAZED")
    door.material_slots["PhysPart Glass"].material = frosted
    ops.set_style(style="SHAKER")
    assert materials(door) == {"Paint", "Mine"}
    ops.set_style(style="GLAZED")
    assert materials(door) == {"Paint", "Mine", "Frosted"}


@pytest.mark.parametrize("name", REMAKES)
def test_a_script_is_refused_an_edited_mesh_until_it_says_to_replace_it(door, name):
    door.data.vertices[0].co.z += 0.0001
    before = world_points(door)
    with pytest.raises(RuntimeError, match=r"Sideboard Door would be lost.*replace_edits"):
        getattr(ops, name)(**REMAKES[name])
    assert np.array_equal(world_points(door), before)
    assert getattr(ops, name)(**REMAKES[name], replace_edits=True) == {"FINISHED"}
    assert not edits.is_reshaped(door)


def test_a_visit_to_edit_mode_is_no_edit_but_a_cut_or_a_scale_is(door):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert not edits.has_work(door)
    door.scale.x = 0.9
    assert edits.is_reshaped(door)
    door.scale.x = 1
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert edits.is_reshaped(door)


@pytest.mark.parametrize("how", ["shaped", "chosen", "moved"])
def test_a_customised_handle_stays_and_crosses_over_with_the_hinge(door, handle, how):
    if how == "shaped":
        handle.data.vertices[0].co.z += 0.001
    elif how == "moved":
        handle.parent.location.z -= 0.05
    else:
        select_only(bpy.context, handle)
        ops.next_variation()
        select_only(bpy.context, door)
    mesh, before, names = handle.data, world_points(handle), bpy.data.objects.keys()
    ops.set_clearance(clearance=0.003)
    assert world_points(handle) == pytest.approx(before, abs=1e-4)
    ops.set_hinge(hinge="LEFT")
    assert (handle.data, bpy.data.objects.keys()) == (mesh, names)
    assert world_points(handle)[:, 0].min() > 0.8
    assert extent(world_points(handle))[:, 1] == pytest.approx(extent(before)[:, 1], abs=1e-4)


def as_0_2_0_made_it(obj):
    """With no record, and with UVs projected along the axes of its box."""
    del obj[edits.KEY]
    axes = np.array(json.loads(obj["physpart"])["box"])[:3, :3]
    axes /= np.linalg.norm(axes, axis=0)
    for face in obj.data.polygons:
        for loop, vertex in zip(face.loop_indices, face.vertices, strict=True):
            point = np.array(obj.data.vertices[vertex].co) @ axes
            obj.data.uv_layers[0].uv[loop].vector = np.delete(point, np.abs(np.array(face.normal) @ axes).argmax())


def test_a_part_with_no_record_is_judged_by_its_uvs_and_its_old_mesh_is_kept(door, handle):
    ops.next_variation()
    for obj in (door, handle):
        as_0_2_0_made_it(obj)
    door.data.vertices[0].co.z += 0.001
    with pytest.raises(RuntimeError, match="would be lost"):
        ops.set_style(style="SHAKER")
    door.data.vertices[0].co.z -= 0.001
    dress(door)
    old = door.data
    assert not edits.is_reshaped(handle)
    ops.set_style(style="SHAKER")
    assert_dressed(door)
    assert old.use_fake_user


def describe(scene, prompt):
    scene.physpart.describing.prompt = prompt
    ops.describe()
    return bpy.context.object, *(obj for obj in scene.objects if rig.is_part(obj))


@pytest.mark.usefixtures("encoders")
def test_generate_the_rest_keeps_the_work_on_an_object_whose_transforms_were_applied(scene):
    body, *parts = describe(scene, "a cabinet with two doors")
    door = next(obj for obj in parts if obj.parent[rig.KIND] == "door")
    grip = next(obj for obj in door.children_recursive if rig.is_part(obj))
    body.location, body.rotation_euler.z = (3, 2, 0), 0.4
    before = [extent(world_points(obj)) for obj in (body, door, grip)]
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.transform_apply()
    dress(body)
    dress(door)
    grip.data.vertices[0].co.z += 0.0001
    mesh = grip.data
    ops.regenerate()
    assert np.array([extent(world_points(obj)) for obj in (body, door, grip)]) == pytest.approx(
        np.array(before), abs=1e-3
    )
    assert_dressed(body)
    assert_dressed(door)
    ops.regenerate(vary=True)
    assert (grip.data, materials(door)) == (mesh, {"Mine"})
    assert rig.moves(grip.parent.parent)


@pytest.mark.usefixtures("encoders")
def test_generate_the_rest_is_refused_an_edited_body_and_a_painted_part_that_would_go(scene):
    body, *parts = describe(scene, "a cabinet with two doors")
    door = next(obj for obj in parts if obj.parent[rig.KIND] == "door")
    dress(door)
    body.data.vertices[0].co.z += 0.001
    scene.physpart.describing.prompt, names, name = "a dresser with three drawers", bpy.data.objects.keys(), door.name
    with pytest.raises(RuntimeError, match=f"{body.name}, {name} would be lost"):
        ops.regenerate()
    assert bpy.data.objects.keys() == names
    ops.regenerate(replace_edits=True)
    assert name not in bpy.data.objects
    assert bpy.data.objects[f"On {name}"].parent == body
    assert sum(obj.type == "VOLUME" for obj in scene.objects) == 1 + sum(
        len(rig.joint_objects(obj.parent)) for obj in scene.objects if rig.is_part(obj)
    )
