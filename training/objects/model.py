"""A sketched object as triangles, to take pictures of."""

import numpy as np
from manifold3d import Manifold, OpType
from numpy.random import Generator

from ...model_runtime.describe.layout import Layout
from ...model_runtime.geometry.solids import arrays_of, block
from ...model_runtime.geometry.transforms import Array, transform
from ...model_runtime.model.kinds import DOOR
from ...model_runtime.model.placement import Placement
from ..furniture.pieces import any_shape


def _triangles(placement: Placement, seed: int) -> Array:
    solids = any_shape(placement, np.random.default_rng(seed))
    if placement.face:
        solids[:1] = any_shape(Placement(DOOR, placement.face, placement.box), np.random.default_rng(seed))
    return transform(placement.shape_frame, np.concatenate([solid.triangles() for solid in solids]))


def meshes_of(layout: Layout, seed: int) -> dict[int, Array]:
    """The triangles of each node that has any, closed."""
    meshes = {}
    for number, node in enumerate(layout.tree):
        if node.label.role == "carcass":
            boxes = layout.boxes[number], *layout.cavities(number)
            vertices, faces = arrays_of(Manifold.batch_boolean(list(map(block, boxes)), OpType.Subtract))
            meshes[number] = vertices[faces]
        elif node.label.style:
            triangles = _triangles(layout.placement(number), seed)
            meshes[number] = np.concatenate([triangles + offset for offset in layout.offsets(number)])
    return meshes


def opened(layout: Layout, meshes: dict[int, Array], rng: Generator) -> dict[int, Array]:
    """As things are photographed: laptops and USB sticks mostly open, and furniture mostly shut."""
    odds = {"laptop": 0.9, "usb": 0.7, "box": 0.35, "bottle": 0.1}.get(
        layout.tree[0].label.category, 0.25 * (rng.random() < 0.15)
    )
    poses: dict[int, Array] = {}
    for number in meshes:
        node = layout.tree[number]
        poses[number] = poses.get(node.parent, np.eye(4))
        if node.label.role in ("drawer", "door", "lid", "cap") and rng.random() < odds:
            joint = layout.placement(number).joint
            poses[number] = joint.pose(joint.limit * rng.uniform(*((0.7, 1) if odds > 0.3 else (0.15, 0.6))))
    return {number: transform(poses[number], triangles) for number, triangles in meshes.items()}
