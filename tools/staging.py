"""Builds the sample sideboard in Blender, and photographs a scene."""

from pathlib import Path

import bmesh
import bpy
import numpy as np
from mathutils import Vector

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.material import Material
from ..model_runtime.model.mesh import Mesh
from ..physpart_blender.cabinet import extents
from ..physpart_blender.materials import BlenderMaterials
from ..physpart_blender.meshes import build_mesh
from .samples import cupboard, sideboard


def _material(name: str, colour: tuple[float, float, float], metallic: float = 0.0) -> bpy.types.Material:
    return bpy.data.materials.get(name) or BlenderMaterials().get(Material(name, (*colour, 1), metallic))


def furniture_object(triangles: Array, name: str = "Furniture") -> bpy.types.Object:
    """From triangles in the scene's units."""
    mesh = Mesh.of_triangles(triangles)
    obj = bpy.data.objects.new(name, build_mesh(name, mesh, BlenderMaterials()))
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _add_furniture(pieces: dict[str, Array]) -> bpy.types.Object:
    oak, paint = _material("Oak", (0.52, 0.31, 0.14)), _material("Paint", (0.12, 0.27, 0.3))
    brass = _material("Brass", (0.85, 0.62, 0.25), metallic=1)
    body, *fronts = (furniture_object(triangles, name) for name, triangles in pieces.items())
    body.data.materials.append(oak)
    for obj in fronts:
        obj.data.materials.append(brass if "Pull" in obj.name else paint)
        obj.parent = body
    return body


def add_sideboard() -> bpy.types.Object:
    return _add_furniture(sideboard())


def add_cupboard() -> bpy.types.Object:
    body = _add_furniture(cupboard())
    for obj in (body, *body.children):
        shape = bmesh.new()
        shape.from_mesh(obj.data)
        bmesh.ops.dissolve_limit(shape, angle_limit=0.01, edges=shape.edges[:])
        shape.to_mesh(obj.data)
        shape.free()
    return body


def set_stage(direction: tuple[float, float, float] = (-0.55, -1, 0.5), distance: float = 1.9) -> None:
    """A camera that takes in everything, and daylight."""
    scene, boxes = bpy.context.scene, np.array(list(extents(bpy.context).values()))
    low, high, towards = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0), Vector(direction).normalized()
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.location = Vector((low + high) / 2) + towards * distance * float(np.linalg.norm(high - low))
    scene.camera.rotation_euler = towards.to_track_quat("Z", "Y").to_euler()
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.angle, sun.rotation_euler = 2.5, 0.4, (0.9, 0, -0.9)
    for obj in (scene.camera, sun):
        scene.collection.objects.link(obj)
    scene.world = bpy.data.worlds.new("Daylight")
    if scene.world.node_tree is None:
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.85, 0.85, 0.85, 1)
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"


def photograph(path: Path, width: int = 800, samples: int = 16) -> None:
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = width, width * 3 // 4, samples
    scene.render.filepath = str(path.absolute())
    bpy.ops.render.render(write_still=True)
