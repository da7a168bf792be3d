"""What a new part shares with the artist's objects: a twin's mesh, or the axes that a material is laid out along."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.mesh import Mesh
from . import edits, rig
from .meshes import read_mesh
from .shading import is_tied

SAME_PLACE = 1e-5  # of the mesh's size: what single precision loses
SAME_SIZE = 0.15  # a share: a front's thickness can lose this much to the clearance


def _own_mesh(obj: Object) -> Mesh:
    return read_mesh(obj.data, ())


def _materials(obj: Object) -> list[bpy.types.Material | None]:
    slots = [slot.material for slot in obj.material_slots] or [None]
    return [slots[min(polygon.material_index, len(slots) - 1)] for polygon in obj.data.polygons]


def _placement(twin: Object, copy: Object) -> Array | None:
    """The matrix that takes the twin's mesh to the copy's, if they are otherwise the same."""
    theirs, ours = _own_mesh(twin), _own_mesh(copy)
    if theirs.vertices.shape != ours.vertices.shape or _materials(twin) != _materials(copy):
        return None
    matrix, points = np.eye(4), np.pad(theirs.vertices, ((0, 0), (0, 1)), constant_values=1)
    matrix[:3] = np.linalg.lstsq(points, ours.vertices, rcond=None)[0].T
    moved, to_copy = theirs.moved(matrix), rig.closed_matrix(copy) @ matrix @ np.linalg.pinv(rig.closed_matrix(twin))
    is_same = (
        np.allclose(moved.vertices, ours.vertices, rtol=0, atol=SAME_PLACE * np.ptp(ours.vertices, axis=0).max())
        and np.allclose(np.linalg.svd(to_copy[:3, :3])[1], 1, rtol=SAME_SIZE)
        and np.array_equal(moved.corners, ours.corners)
        and all(np.array_equal(moved.uv_maps.get(name, []), uv) for name, uv in ours.uv_maps.items())
    )
    return matrix if is_same else None


def share_mesh(copy: Object, furniture: Iterable[Object]) -> None:
    """Gives a new part the mesh of the artist's object that it is a whole and same-sized copy of, if there is one."""
    for twin in furniture:
        is_plain = twin.type == "MESH" and not (twin.modifiers or twin.data.shape_keys or edits.KEY in twin)
        if is_plain and len(twin.data.loops) == len(copy.data.loops) and (matrix := _placement(twin, copy)) is not None:
            anchors, own, copy.data = {child: rig.anchor_of(child) for child in copy.children}, copy.data, twin.data
            bpy.data.meshes.remove(own)
            for ours, theirs in zip(copy.material_slots, twin.material_slots, strict=True):
                if theirs.link == "OBJECT":
                    ours.link, ours.material = "OBJECT", theirs.material
            rig.place_mesh(copy, matrix)
            for child, anchor in anchors.items():
                rig.attach(child, copy, anchor)
            bpy.context.view_layer.update()
            edits.record(copy)
            return


def share_axes(part: Object, furniture: Iterable[Object]) -> None:
    """Gives a new part the Object and Generated coordinates of the object that lent it a material which reads them."""
    tied = {one for one in part.data.materials if one and is_tied(one.node_tree)}
    for lender in furniture:
        if lender.type == "MESH" and tied.intersection(slot.material for slot in lender.material_slots):
            matrix = np.linalg.pinv(rig.closed_matrix(part)) @ rig.closed_matrix(lender)
            if np.linalg.matrix_rank(matrix) < len(matrix):
                continue
            part.data.transform(Matrix(np.linalg.inv(matrix).tolist()))
            if np.linalg.det(matrix) < 0:
                part.data.flip_normals()
            part.data.use_auto_texspace = False
            part.data.texspace_location, part.data.texspace_size = (
                lender.data.texspace_location,
                lender.data.texspace_size,
            )
            rig.place_mesh(part, matrix)
            return
