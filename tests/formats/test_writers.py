"""What is written has the shape, the looks and the motion of what was given, as Blender shows it."""

from dataclasses import replace
from functools import partial
from io import BytesIO

import bpy
import numpy as np
import pytest
from helpers import GLTF_VALIDATOR, extent, gltf_report, world_points
from physpart.model_runtime.formats.export import export, export_whole
from physpart.model_runtime.formats.obj import ObjFiles
from physpart.model_runtime.formats.reading import read_asset
from physpart.model_runtime.formats.surfaces import PLAIN, shared
from physpart.model_runtime.formats.usd_looks import prim_name
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.model.asset import Asset
from PIL import Image
from scipy.spatial import KDTree

IMPORTERS = {"glb": bpy.ops.import_scene.gltf, "fbx": partial(bpy.ops.import_scene.fbx, anim_offset=0)}
ENGINES = ["glb", "fbx"]


def imported(asset, key, folder, importers=IMPORTERS):
    file = export(asset, [key], folder).files[key]
    bpy.ops.wm.read_homefile(use_empty=True)
    importers[key](filepath=str(folder / file))
    bpy.context.scene.frame_set(0)


def corner_rows(mesh, maps):
    return np.hstack([mesh.vertices[mesh.corners], mesh.corner_normals, *list(mesh.uv_maps.values())[:maps]])


def shown_rows(obj, maps):
    mesh, turn = obj.data, obj.matrix_world.to_3x3()
    normals = [(turn @ normal.vector).normalized() for normal in mesh.corner_normals]
    uvs = [[uv.vector for uv in layer.uv] for layer in mesh.uv_layers[:maps]]
    return np.hstack([world_points(obj)[[loop.vertex_index for loop in mesh.loops]], normals, *uvs])


def assert_same_rows(a, b):
    assert max(KDTree(a).query(b)[0].max(), KDTree(b).query(a)[0].max()) < 1e-3


def shader_of(obj, polygon):
    material = obj.data.materials[obj.data.polygons[polygon].material_index]
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs


def assert_looks_like(obj, part, maps):
    assert_same_rows(shown_rows(obj, maps), corner_rows(part.mesh, maps))
    quads = part.vertices[part.mesh.corners].reshape(-1, 4, 3).mean(axis=1)
    centres = transform(np.linalg.inv(obj.matrix_world), quads)
    for centre, index in zip(centres, part.mesh.material_indices, strict=True):
        polygon, material = obj.closest_point_on_mesh(centre)[3], part.mesh.materials[index] or PLAIN
        inputs = shader_of(obj, polygon)
        assert inputs["Base Color"].is_linked == bool(material.textures)
        if material.textures:
            assert inputs["Normal"].links[0].from_node.inputs["Color"].is_linked and inputs["Roughness"].is_linked
        else:
            shown = *inputs["Base Color"].default_value[:3], inputs["Alpha"].default_value
            assert shown == pytest.approx(material.colour)
            assert inputs["Roughness"].default_value == pytest.approx(material.roughness)
            assert inputs["Metallic"].default_value == material.metallic


def test_each_obj_has_its_polygons_and_looks_and_all_share_the_pictures(dresser, tmp_path):
    done = export_whole(dresser, ["obj"], tmp_path, None)
    for part in dresser.parts:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.wm.obj_import(filepath=str(tmp_path / done.entries[part.name]["obj"]))
        assert len(bpy.context.object.data.polygons) == len(part.mesh.sizes)
        assert_looks_like(bpy.context.object, part, 1)
    listed = {*done.assets, *(entry["obj"] for entry in done.entries.values())}
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")} == listed
    assert len(list(tmp_path.glob("object-textures/*"))) == 4
    oak = dresser.body.mesh.materials[0]
    assert (tmp_path / "object-textures/wood_grain.jpg").read_bytes() == oak.textures["colour"].data.tobytes()


def test_obj_takes_a_tint_into_its_picture_and_finds_it_from_a_subfolder(dresser, tmp_path):
    mesh = dresser.by_name["lid"].mesh
    tinted = replace(mesh.materials[0], colour=(1, 0.2, 0, 1))
    ObjFiles(tmp_path).write(replace(mesh, materials=(tinted,)), "meshes/lid.obj")
    read = read_asset(tmp_path / "meshes/lid.obj", up="Z").asset.mesh.materials[0]
    before, after = (np.asarray(Image.open(BytesIO(one.textures["colour"].data))) for one in (tinted, read))
    assert read.colour == (1, 1, 1, 1)
    assert (after / 255) ** 2.2 == pytest.approx((before / 255) ** 2.2 * (1, 0.2, 0), abs=0.01)


def test_gltf_comes_back_with_every_uv_map_material_and_picture(dresser, tmp_path):
    export(dresser, ["glb"], tmp_path)
    read = read_asset(tmp_path / "object.glb", up="Y").asset.mesh
    assert_same_rows(corner_rows(read, 2), corner_rows(dresser.mesh, 2))
    for before, after in zip(dresser.mesh.materials, read.materials, strict=True):
        assert not before or (*after.colour, after.metallic, after.roughness, list(after.textures)) == (
            *before.colour,
            before.metallic,
            before.roughness,
            list(before.textures),
        )
    assert (read.materials[0].textures["colour"].data == dresser.mesh.materials[0].textures["colour"].data).all()


@pytest.mark.skipif(not GLTF_VALIDATOR.exists(), reason="needs the Khronos validator; .ci/run installs it")
def test_the_khronos_validator_finds_no_error_in_looks(dresser, tmp_path):
    bare = replace(dresser.body.mesh, uv_maps={}, normals=np.zeros((len(dresser.body.mesh.corners), 3)))
    for asset in (dresser, Asset.of_mesh(bare)):
        export(asset, ["glb"], tmp_path)
        messages = gltf_report(tmp_path / "object.glb")["issues"]["messages"]
        # As with Blender's own exporter, an engine works out the tangents for a normal map.
        assert {one["code"] for one in messages if one["severity"] < 2} == {"MESH_PRIMITIVE_GENERATED_TANGENT_SPACE"}


@pytest.mark.parametrize("key", ENGINES)
def test_an_engine_gets_the_tree_with_each_pivot_at_its_joint(dresser, tmp_path, key):
    imported(dresser, key, tmp_path)
    assert sorted(bpy.data.objects.keys()) == sorted(dresser.by_name)
    for part in dresser.parts:
        obj = bpy.data.objects[part.name]
        assert (obj.parent and obj.parent.name) == part.parent
        assert obj.matrix_world.translation[:] == pytest.approx(part.joint.origin, abs=1e-5)
        assert obj.matrix_world.to_scale()[:] == pytest.approx((1, 1, 1))
        assert_looks_like(obj, part, 2)
    bpy.context.scene.frame_set(36)
    for name, pose in dresser.poses(1).items():
        opened = transform(pose, dresser.by_name[name].vertices)
        assert extent(world_points(bpy.data.objects[name])) == pytest.approx(extent(opened), abs=1e-4)


@pytest.mark.parametrize("key", ENGINES)
def test_there_is_one_action_for_each_part_and_one_for_all(dresser, tmp_path, key):
    imported(dresser, key, tmp_path, IMPORTERS | {"fbx": bpy.ops.wm.fbx_import})  # the newer one, which uses slots
    moving = [part.name for part in dresser.parts if part.joint.type != "fixed"]
    moved = {action.name: sorted(slot.name_display for slot in action.slots) for action in bpy.data.actions}
    assert moved == {"Open": sorted(moving)} | {name: [name] for name in moving}


def test_usd_has_each_parts_polygons_and_looks(dresser, tmp_path):
    imported(dresser, "usd", tmp_path, {"usd": partial(bpy.ops.wm.usd_import, merge_parent_xform=False)})
    meshes = {obj.name: obj for obj in bpy.data.objects if obj.type == "MESH"}
    assert len(meshes) == len(dresser.parts)
    for part in dresser.parts:
        assert_looks_like(meshes[f"{prim_name(part.name)}_mesh"], part, 2)


@pytest.mark.parametrize("key", ["glb", "fbx", "usd", "obj"])
def test_holes_glow_and_a_roughness_picture_come_back(dresser, tmp_path, key):
    mesh = dresser.by_name["lid"].mesh
    cane = replace(mesh.materials[0], emission=(0.5, 0.25, 0.0), alpha_cutoff=0.0)
    done = export_whole(Asset.of_mesh(replace(mesh, materials=(cane,))), [key], tmp_path, None)
    asset = read_asset(tmp_path / (done.files.get(key) or "body.obj"), up="Z").asset
    (read,) = asset.mesh.materials
    assert (*read.emission, read.alpha_cutoff, read.textures.keys()) == (0.5, 0.25, 0, 0, cane.textures.keys())
    before, after = (
        one.roughness * np.asarray(Image.open(BytesIO(one.textures["metallic_roughness"].data)))[..., 1]
        for one in (cane, read)
    )
    assert after == pytest.approx(before, abs=0.51)


@pytest.mark.parametrize("width", [2, 8])
def test_corners_that_are_alike_are_written_once(width):
    rows = np.random.default_rng(width).choice([-1.5, -0.0, 0.0, 1.5], (3000, width))
    table, places = shared(rows)
    assert np.array_equal(table[places], rows)
    assert len(table) == len({*map(tuple, rows.tolist())})
