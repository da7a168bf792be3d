"""Files that Blender wrote, or can import, are read as Blender shows them."""

import base64
import json
from functools import partial

import bpy
import numpy as np
import pytest
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats.reading import read_asset
from physpart.model_runtime.geometry.triangles import normals_and_areas
from PIL import Image
from scipy.spatial import KDTree


def measures(triangles):
    """The area, the signed volume, the centre of the surface and the bounds."""
    normals, areas = normals_and_areas(triangles)
    centres, points = triangles.mean(axis=1), triangles.reshape(-1, 3)
    volume = areas @ (normals * centres).sum(axis=1) / 3
    return np.hstack([areas.sum(), volume, areas @ centres / areas.sum(), points.min(axis=0), points.max(axis=0)])


def shown():
    """The scene's triangles, and a row for each corner: its place, its normal and its UVs."""
    triangles, corners = [], []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH":
            mesh, matrix = instance.object.data, instance.matrix_world
            points = np.array([matrix @ vertex.co for vertex in mesh.vertices])
            faces = np.array([triangle.vertices for triangle in mesh.loop_triangles])
            triangles.append(points[faces[:, ::-1] if matrix.is_negative else faces])
            turn = matrix.to_3x3().inverted().transposed()
            normals = [(turn @ normal.vector).normalized() for normal in mesh.corner_normals]
            maps = [[uv.vector for uv in layer.uv] for layer in mesh.uv_layers]
            corners.append(np.hstack([points[[loop.vertex_index for loop in mesh.loops]], normals, *maps]))
    return np.concatenate(triangles), np.concatenate(corners)


@pytest.fixture
def rim(tmp_path):
    """A block hollowed by a Boolean, so that its rim is concave, with two UV maps and two materials."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0.1, -0.1, 0.4), scale=(0.4, 0.4, 0.5))
    cutter = bpy.context.object
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0.1, 0, 0.4), scale=(0.5, 0.4, 0.6))
    block = bpy.context.object
    block.modifiers.new("Hollow", "BOOLEAN").object = cutter
    bpy.ops.object.modifier_apply(modifier="Hollow")
    bpy.data.objects.remove(cutter)
    block.data.shade_smooth()
    for uv in block.data.uv_layers.new(name="Light").uv:
        uv.vector *= 0.5
    Image.new("RGB", (4, 4), "brown").save(tmp_path / "chêne clair.png")
    block.data.materials.clear()
    for name in ("Oak #2", "Red"):
        block.data.materials.append(bpy.data.materials.new(name))
        block.data.materials[name].use_nodes = True
    oak, red = (material.node_tree for material in block.data.materials)
    picture = oak.nodes.new("ShaderNodeTexImage")
    picture.image = bpy.data.images.load(str(tmp_path / "chêne clair.png"))
    oak.links.new(picture.outputs["Color"], oak.nodes["Principled BSDF"].inputs["Base Color"])
    for name, value in {"Base Color": (0.5, 0, 0, 1), "Roughness": 0.25}.items():
        red.nodes["Principled BSDF"].inputs[name].default_value = value
    for polygon in block.data.polygons:
        polygon.material_index = int(polygon.index == 0)
    return block


def gltf(**options):
    return lambda filepath: bpy.ops.export_scene.gltf(filepath=filepath, **options)


# How each is written, how many UV maps it holds, and whether it holds polygons.
WRITERS = {
    "binary.ply": (lambda filepath: bpy.ops.wm.ply_export(filepath=filepath, export_normals=True), 1, True),
    "ascii.ply": (lambda filepath: bpy.ops.wm.ply_export(filepath=filepath, ascii_format=True), 1, True),
    "a.obj": (bpy.ops.wm.obj_export, 1, True),
    "binary.stl": (bpy.ops.wm.stl_export, 0, False),
    "ascii.stl": (lambda filepath: bpy.ops.wm.stl_export(filepath=filepath, ascii_format=True), 0, False),
    "a.glb": (gltf(), 2, False),
    "a.gltf": (gltf(export_format="GLTF_SEPARATE"), 2, False),
    "a.fbx": (bpy.ops.export_scene.fbx, 2, True),
    "inside.fbx": (
        partial(bpy.ops.export_scene.fbx, path_mode="COPY", embed_textures=True, axis_up="Z", axis_forward="Y"),
        2,
        True,
    ),
    "a.usdc": (bpy.ops.wm.usd_export, 2, True),
    "a.usda": (partial(bpy.ops.wm.usd_export, convert_orientation=True, convert_scene_units="INCHES"), 2, True),
    "a.usdz": (bpy.ops.wm.usd_export, 2, True),
    "draco.glb": (gltf(export_draco_mesh_compression_enable=True), 2, False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_what_blender_saves_keeps_its_shape_and_its_looks(rim, tmp_path, name):
    write, uv_maps, polygons = WRITERS[name]
    triangles, corners = shown()
    write(filepath=str(path := tmp_path / f"Küche 100% {name}"))
    asset = read_asset(path).asset
    mesh = asset.mesh
    assert measures(mesh.triangles) == pytest.approx(measures(triangles), abs=2e-4)
    assert not polygons or sorted(mesh.sizes) == sorted(polygon.loop_total for polygon in rim.data.polygons)
    assert (len(mesh.uv_maps), asset.notes) == (uv_maps, ())
    assert (mesh.normals is None) == (name in ("ascii.ply", "binary.stl", "ascii.stl"))
    normals = [] if mesh.normals is None else [mesh.normals]
    columns = [0, 1, 2, *([3, 4, 5] if normals else []), *range(6, 6 + 2 * uv_maps)]
    read = np.hstack([mesh.vertices[mesh.corners], *normals, *mesh.uv_maps.values()])
    assert KDTree(corners[:, columns]).query(read)[0].max() < 0.01
    beside = {"a.obj": [".mtl", ".png"], "a.gltf": [".bin", ".png"]}.get(name, [])
    beside += [".png"] * (name in ("a.fbx", "a.usdc", "a.usda"))
    assert sorted(source.suffix for source in asset.sources) == sorted([path.suffix, *beside])
    if path.suffix not in (".ply", ".stl"):
        oak, red = sorted(mesh.materials, key=lambda material: material.name)
        assert oak.textures["colour"].data.tobytes() == (tmp_path / "chêne clair.png").read_bytes()
        assert (*oak.colour, *red.colour, red.roughness) == pytest.approx((1, 1, 1, 1, 0.5, 0, 0, 1, 0.25))
        painted = mesh.subset(mesh.material_indices == mesh.materials.index(red))
        assert measures(painted.triangles)[0] == pytest.approx(rim.data.polygons[0].area, abs=2e-4)


def instanced(block):
    block.data.materials.clear()
    bpy.context.scene.collection.objects.link(holder := bpy.data.objects.new("Row", None))
    holder.rotation_euler.z, block.parent = 0.3, holder
    for number, scale in enumerate([(1, 2, 1), (-1, 1, 1), (1, 1, 0.5)], 1):
        bpy.context.scene.collection.objects.link(copy := block.copy())
        copy.location.x, copy.scale, copy.rotation_euler.y = number, scale, number / 10


def morphed(block):
    block.shape_key_add()
    key = block.shape_key_add()
    key.data[0].co.z -= 0.2
    key.value = 0.5


def skinned(block):
    bpy.ops.object.armature_add(location=(0.3, 0, 0))
    block.parent = block.modifiers.new("Rig", "ARMATURE").object = rig = bpy.context.object
    block.vertex_groups.new(name="Bone").add(range(len(block.data.vertices)), 1, "REPLACE")
    rig.pose.bones[0].rotation_quaternion = (0.8, 0, 0.6, 0)


def second_scene(block):
    block.scale.x = -1
    bpy.data.scenes.new("Another").collection.objects.link(copy := block.copy())
    copy.location.x = 5


@pytest.mark.parametrize("draco", [False, True])
@pytest.mark.parametrize(
    ("change", "options", "sign"),
    [
        (instanced, {"export_gpu_instances": True}, b"EXT_mesh_gpu_instancing"),
        (instanced, {}, b"children"),
        (morphed, {}, b"targets"),
        (skinned, {"export_rest_position_armature": False}, b"skins"),
        (second_scene, {}, b"Another"),
    ],
)
def test_gltf_features_that_change_the_shape_are_honoured(rim, tmp_path, change, options, sign, draco):
    change(rim)
    triangles = shown()[0]
    gltf(export_draco_mesh_compression_enable=draco, **options)(str(tmp_path / "a.glb"))
    assert sign in (tmp_path / "a.glb").read_bytes()
    mesh = read_asset(tmp_path / "a.glb", up="Y").asset.mesh
    assert measures(mesh.triangles) == pytest.approx(measures(triangles), abs=2e-3)
    facing = (normals_and_areas(mesh.triangles)[0] * mesh.normals[mesh.triangle_corners].sum(axis=1)).sum(axis=1)
    assert (facing > 0).mean() > 0.9


def by_hand(tmp_path, mode=4, **changes):
    """Quantised, interleaved and sparse, under a node's matrix, with a transformed texture."""
    rows = np.array([[0, 0, 0, 0, 0, 0], [9, 0, 0, 0, 9, 0], [9, 9, 0, 0, 9, 9], [0, 9, 0, 0, 0, 9]], "<u2") * 5000
    data = rows.tobytes() + np.array([3, 0, 0, 65535, 30000, 0], "<u2").tobytes()
    short = {"bufferView": 0, "componentType": 5123, "normalized": True, "count": 4}
    sparse = {"count": 1, "indices": {"bufferView": 1, "componentType": 5123}}
    sparse["values"] = {"bufferView": 1, "byteOffset": 4}
    Image.new("RGB", (2, 2)).save(tmp_path / "a.png")
    placing = {"KHR_texture_transform": {"offset": [0.1, 0.2], "rotation": 0.5, "scale": [2, 3]}}
    tree = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_mesh_quantization", "KHR_texture_transform"],
        "extensionsRequired": ["KHR_mesh_quantization"],
        "buffers": [{"byteLength": len(data), "uri": f"data:application/x;base64,{base64.b64encode(data).decode()}"}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 48, "byteStride": 12},
            {"buffer": 0, "byteOffset": 48, "byteLength": 12},
        ],
        "accessors": [short | {"type": "VEC3", "sparse": sparse}, short | {"type": "VEC2", "byteOffset": 8}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": mode, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": placing}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "a.png"}],
        "nodes": [{"mesh": 0, "matrix": [0, 2, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 3, 4, 5, 1]}],
        "scenes": [{"nodes": [0]}],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(tree | changes))
    return tmp_path / "a.gltf"


@pytest.mark.parametrize("mode", [5, 6])
def test_strips_fans_and_packed_accessors_are_read_as_blender_imports_them(tmp_path, mode):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(by_hand(tmp_path, mode)))
    triangles, corners = shown()
    mesh = read_asset(tmp_path / "a.gltf", up="Y").asset.mesh
    assert measures(mesh.triangles) == pytest.approx(measures(triangles), abs=1e-4)
    mapping = bpy.data.materials[0].node_tree.nodes["Mapping"].inputs
    (cos, sin), scale = (f(mapping["Rotation"].default_value[2]) for f in (np.cos, np.sin)), mapping["Scale"]
    uv = (corners[:, 6:] * scale.default_value[:2]) @ [[cos, sin], [-sin, cos]] + mapping["Location"].default_value[:2]
    read = np.hstack([mesh.vertices[mesh.corners], mesh.uv_maps["UVMap"]])
    assert KDTree(np.hstack([corners[:, :3], uv])).query(read)[0].max() < 1e-4


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"extensionsRequired": ["EXT_meshopt_compression"]}, "needs EXT_meshopt_compression"),
        ({"asset": {"version": "1.0"}}, "glTF 1.0"),
        ({"buffers": [{"byteLength": 60, "uri": "gone%20away.bin"}]}, "gone away.bin, which is not beside it"),
        ({"nodes": [{"children": [1]}, {"children": [0], "mesh": 0}]}, "loop"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(tmp_path, changes, cause):
    with pytest.raises(PartError, match=cause):
        read_asset(by_hand(tmp_path, **changes))


def test_instances_are_counted_before_any_buffer_is_read(tmp_path):
    accessors = [{"count": 3000}, {}, {"count": 12_000}]
    nodes = [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}}]
    with pytest.raises(PartError, match="12,000,000 triangles"):
        read_asset(by_hand(tmp_path, accessors=accessors, nodes=nodes, buffers=[]))
