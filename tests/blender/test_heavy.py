"""A heavy mesh is kept between clicks, and never after it has changed."""

import bpy
import numpy as np
import pytest
from helpers import extent, press_complete, world_points
from physpart.model_runtime.geometry.triangles import bisect
from physpart.model_runtime.model.mesh import HEAVY
from physpart.operators.job import Snapshot
from physpart.tools.samples import DOOR_MARK, DRAWER_MARK
from physpart.tools.staging import furniture_object

EDITS = {
    "a vertex": lambda obj: setattr(obj.data.vertices[0].co, "x", 0.5),
    "its place": lambda obj: setattr(obj.location, "z", 1),
    "a UV": lambda obj: setattr(obj.data.uv_layers[0].uv[0], "vector", (0.3, 0.7)),
    "a UV map's name": lambda obj: setattr(obj.data.uv_layers[0], "name", "Lightmap"),
    "its shading": lambda obj: obj.data.shade_smooth(),
    "a colour": lambda obj: setattr(obj.data.materials[0], "diffuse_color", (1, 0, 0, 1)),
    "a face's material": lambda obj: setattr(obj.data.polygons[0], "material_index", 1),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_mesh_is_read_again_only_after_an_edit(scene, edit):
    bpy.ops.mesh.primitive_cube_add()
    obj = bpy.context.object
    for name in ("Oak", "Steel"):
        obj.data.materials.append(bpy.data.materials.new(name))
    if tree := obj.data.materials[0].node_tree:
        tree.nodes.clear()

    def read():
        obj.data.update()
        bpy.context.view_layer.update()
        return Snapshot(obj).asset.body.mesh

    before = read()
    assert read() is before
    EDITS[edit](obj)
    assert read() is not before


def test_a_heavy_cabinet_gets_the_parts_that_a_light_one_does(scene, sideboard):
    dense, boxes = bisect(sideboard, lambda sides: sides.max(axis=1) > 0.1), []
    assert len(dense) > HEAVY
    for triangles in (sideboard, dense):
        bpy.ops.wm.read_homefile(use_empty=True)
        cabinet = furniture_object(triangles)
        asked = (("DOOR", DOOR_MARK), ("DRAWER", DRAWER_MARK))
        made = [press_complete(cabinet, kind, mark, grip="AUTO") for kind, mark in asked]
        objects = (obj for part in made for obj in (part, *part.children_recursive) if obj.type == "MESH")
        boxes.append([extent(world_points(obj)) for obj in objects])
    assert len(boxes[0]) == 4 and np.allclose(*boxes, atol=0.001)
