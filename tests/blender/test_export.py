"""The Export panel and the key button."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from helpers import extent, world_points
from physpart.model_runtime.formats.reading import read_asset
from physpart.model_runtime.model.asset import Asset
from physpart.model_runtime.model.material import Material
from physpart.physpart_blender import rig, session
from physpart.physpart_blender.assembly import add_asset
from physpart.physpart_blender.parts import select_only


@pytest.fixture
def cabinet(scene, dresser):
    scene.physpart.cabinet = add_asset(bpy.context, dresser)[0]
    return scene.physpart.cabinet


def test_the_key_button_keys_every_selected_part_and_blenders_fbx_gets_a_take_for_each(cabinet, tmp_path):
    bpy.ops.object.select_all(action="SELECT")
    bpy.data.objects["lid"].select_set(False)
    bpy.context.view_layer.objects.active = cabinet
    bpy.ops.physpart.key_motion()
    select_only(bpy.context, bpy.data.objects["lid"])
    bpy.context.scene.frame_set(25)
    assert [obj[rig.OPEN] for obj in bpy.data.objects if rig.moves(obj)] == [
        obj.name != "lid" for obj in bpy.data.objects if rig.moves(obj)
    ]
    bpy.ops.physpart.key_motion()
    bpy.context.scene.frame_set(49)
    assert [obj.name for obj in bpy.data.objects if obj.get(rig.OPEN)] == ["lid"]
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    assert (tmp_path / "a.fbx").read_bytes().count(b"\0\1AnimStack") == 4


def test_fbx_and_obj_hold_the_closed_object_and_its_pictures(cabinet, dresser, tmp_path):
    bpy.ops.physpart.open_all()
    opened = {name: extent(world_points(bpy.data.objects[name])) for name in dresser.by_name}
    for name in ("FBX", "OBJ"):
        assert bpy.ops.physpart.export_simulation(filepath=str(tmp_path / "My Dresser"), format=name) == {"FINISHED"}
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "My Dresser.fbx"), anim_offset=0)
    bpy.context.scene.frame_set(36)
    for part in dresser.parts:
        obj = bpy.data.objects[part.name]
        assert (obj.parent and obj.parent.name) == part.parent
        assert extent(world_points(obj)) == pytest.approx(opened[part.name], abs=1e-4)
    assert {image.size[:] for image in bpy.data.images} == {(8, 8)}
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.obj_import(filepath=str(tmp_path / "My Dresser.obj"))
    assert len(bpy.data.objects) == len(dresser.parts)
    assert extent(world_points(bpy.data.objects["lid"])) == pytest.approx(
        extent(dresser.by_name["lid"].vertices), abs=1e-5
    )
    assert {image.size[:] for image in bpy.data.images} == {(8, 8)}


def test_a_mapping_node_holes_and_glow_are_exported_and_a_procedural_colour_is_named(scene, dresser, tmp_path):
    mesh = dresser.body.mesh
    cane = replace(mesh.materials[0], emission=(0.5, 0.25, 0.0), alpha_cutoff=0.0)
    asset = Asset.of_mesh(replace(mesh, materials=(cane, Material("Marble"))))
    scene.physpart.cabinet = add_asset(bpy.context, asset)[0]
    tree, marble = (bpy.data.materials[name].node_tree for name in (cane.name, "Marble"))
    marble.links.new(marble.nodes.new("ShaderNodeTexNoise").outputs["Color"], marble.nodes["Principled BSDF"].inputs[0])
    mapping, picture = tree.nodes.new("ShaderNodeMapping"), tree.nodes["Principled BSDF"].inputs[0].links[0].from_node
    tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["UV"], mapping.inputs["Vector"])
    tree.links.new(mapping.outputs[0], picture.inputs["Vector"])
    for name, value in {"Location": (0.5, 0, 0), "Rotation": (0, 0, np.pi / 2), "Scale": (2, 3, 1)}.items():
        mapping.inputs[name].default_value = value
    bpy.ops.physpart.export_simulation(filepath=str(tmp_path / "a.glb"), format="GLB")
    assert "colour of Marble" in session.current.message and cane.name not in session.current.message
    read = read_asset(tmp_path / "a.glb", up="Y").asset.mesh
    assert (*read.materials[0].emission, read.materials[0].alpha_cutoff) == (0.5, 0.25, 0, 0)
    u, v = (read.vertices[read.corners] @ [[1, 0.2], [0.5, 0.7], [0.1, 1]]).T
    is_cane = read.material_indices.repeat(3) == 0
    assert read.uv_maps["UVMap"] == pytest.approx(np.where(is_cane, [0.5 - 3 * v, 2 * u], [u, v]).T, abs=1e-5)


def test_usd_is_exported_again_over_its_own_files(cabinet, dresser, tmp_path):
    for _ in range(2):
        assert bpy.ops.physpart.export_simulation(filepath=str(tmp_path / "My Dresser"), format="USD") == {"FINISHED"}
        cabinet.location.z += 1
    asset = read_asset(tmp_path / "My Dresser.usd", up="Z").asset
    assert extent(asset.mesh.vertices) == pytest.approx(extent(dresser.mesh.vertices + np.array([0, 0, 1])), abs=1e-5)
    assert len([path for path in asset.sources if path.parent.name == "my_dresser-textures" and path.is_file()]) == 3
