"""Puts a new mesh and joint in a part's own object, so that what the artist did to it stays."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import product

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.asset import Part
from ..model_runtime.model.kinds import KINDS
from . import edits, rig
from .transfer import carry_over


def is_grip(kind: str) -> bool:
    return kind in KINDS and KINDS[kind].is_grip


def _shifted(anchor: Array, shift: Array) -> Array:
    return anchor + np.outer([*shift, 0], [0, 0, 0, 1])


@contextmanager
def new_mesh(obj: Object, mesh: Mesh, shift: Array) -> Iterator[None]:
    """Gives an object a mesh, which the block may rig. What hangs on it moves by `shift` in the closed world."""
    anchors = {child: _shifted(rig.anchor_of(child), shift) for child in obj.children}
    layers, world, before = edits.changed_layers(obj), rig.closed_matrix(obj), obj.copy()
    before.parent = None  # or the joint would seem to be shared
    old, obj.data = obj.data, mesh
    yield
    edits.record(obj)
    carry_over(before, obj, layers, (np.linalg.pinv(world) @ rig.closed_matrix(obj))[:3, :3])
    for child, anchor in anchors.items():
        rig.attach(child, obj, anchor)
    was_recorded = edits.KEY in before
    bpy.data.objects.remove(before)
    if not old.users:
        name = old.name
        if was_recorded:
            bpy.data.meshes.remove(old)
        else:  # an edit to a mesh of 0.2.0 could have gone unnoticed
            old.name, old.use_fake_user = f"{name} (0.2.0)", True
        mesh.name = name
    bpy.context.view_layer.update()


def move(part: Object, parent: Object, shift: Array) -> None:
    """Moves a part as it is, with its joint and all that it carries."""
    for obj in rig.joint_objects(part.parent):
        rig.attach(obj, parent, _shifted(rig.anchor_of(obj), shift))
    bpy.context.view_layer.update()


def centre_of(obj: Object) -> Array:
    return transform(rig.closed_matrix(obj), np.mean(obj.bound_box, axis=0))


def centre_of_part(part: Part) -> Array:
    return (part.vertices.min(axis=0) + part.vertices.max(axis=0)) / 2


def pair_up(old: Iterable[Object], new: dict[str, Part]) -> dict[str, Object]:
    """For the new parts, by name and in the world, the nearest old ones of their kind. Grips count as one kind."""
    centres, places = {obj: centre_of(obj) for obj in old}, {name: centre_of_part(part) for name, part in new.items()}
    pairs: dict[str, Object] = {}
    for name, obj in sorted(product(new, centres), key=lambda pair: np.linalg.norm(places[pair[0]] - centres[pair[1]])):
        kinds = new[name].kind, obj.parent[rig.KIND]
        if name not in pairs and obj not in pairs.values() and (kinds[0] == kinds[1] or all(map(is_grip, kinds))):
            pairs[name] = obj
    return pairs


def discard(objects: set[Object], heir: Object) -> None:
    """Anything else that hung on them stays where it is, on the heir."""
    for child, anchor in {c: rig.anchor_of(c) for obj in objects for c in obj.children if c not in objects}.items():
        rig.attach(child, heir, anchor)
    bpy.data.batch_remove(objects | {obj.data for obj in objects if obj.data and obj.data.users == 1})
