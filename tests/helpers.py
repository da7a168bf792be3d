"""Measurements that share no method with the product's own check."""

import json
import subprocess
from pathlib import Path

import bpy
import numpy as np
import trimesh
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.model.asset import Asset
from physpart.model_runtime.model.mesh import Mesh
from physpart.physpart_blender.pointing import keep_mark
from trimesh.collision import CollisionManager

ROOT = Path(__file__).resolve().parent.parent
GLTF_VALIDATOR = ROOT / ".venv-node/node_modules/gltf-validator"


def gltf_report(path):
    script = "require(process.argv[1]).validateBytes(new Uint8Array(fs.readFileSync(process.argv[2])))"
    script += ".then(report => console.log(JSON.stringify(report)))"
    command = ["node", "-e", script, GLTF_VALIDATOR, path]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def mesh_of(triangles):
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))


def extent(points):
    points = np.reshape(points, (-1, 3))
    return np.array([points.min(axis=0), points.max(axis=0)])


def manager(triangles):
    holder = CollisionManager()
    holder.add_object("mesh", mesh_of(triangles))
    return holder


def distance(a, b):
    return manager(a).min_distance_single(mesh_of(b))


def collides_in_motion(furniture, triangles, joint, poses=33):
    fixed, moving = manager(furniture), manager(triangles)

    def collides(amount):
        moving.set_transform("mesh", joint.pose(amount))
        return fixed.in_collision_other(moving)

    return any(map(collides, np.linspace(0, joint.limit, poses)))


def assert_sound(furniture, part):
    mesh = mesh_of(part.as_solid.triangles)
    assert mesh.is_volume
    assert mesh.body_count == 1
    assert not collides_in_motion(furniture, part.all_triangles, part.joint)


def turn(degrees, shift=(0, 0, 0), scale=1.0):
    matrix = trimesh.transformations.rotation_matrix(np.radians(degrees), [0, 0, 1])
    matrix[:3, :3] *= scale
    matrix[:3, 3] = shift
    return matrix


def world_points(obj):
    bpy.context.view_layer.update()
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return transform(np.array(evaluated.matrix_world), np.array([vertex.co for vertex in evaluated.data.vertices]))


def press_complete(cabinet, kind, mark, **options):
    settings = bpy.context.scene.physpart
    settings.cabinet, settings.kind = cabinet, kind
    if not settings.is_property_set("grip"):
        settings.grip = "NONE"
    for name, value in options.items():
        setattr(settings, name, value)
    bpy.context.view_layer.update()
    if mark:
        keep_mark(bpy.context, mark)
    assert bpy.ops.physpart.complete_part() == {"FINISHED"}
    return bpy.context.object


def job_for(kind, mark, **keys):
    return {"name": "a", "input": "sideboard.ply", "kind": kind, "mark": vars(mark)} | keys


def link_bounds(robot, name):
    scene = robot.scene
    return extent(
        np.concatenate(
            [
                transform(scene.graph[node][0], scene.geometry[scene.graph[node][1]].vertices)
                for node in scene.graph.transforms.children[name]
                if scene.graph[node][1]
            ]
        )
    )


def asset_of(triangles, parts=()):
    return Asset.of_mesh(Mesh.of_triangles(triangles)).with_parts(parts)
