"""Carries materials, attributes, vertex groups and shape keys from a part's old mesh to its new one."""

from functools import cached_property

import numpy as np
from bpy.types import Key, Mesh, Object
from mathutils.bvhtree import BVHTree

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.geometry.triangles import normals_and_areas
from ..model_runtime.model.material import GLASS
from . import edits
from .meshes import values_of

GLASS_SLOT = "physpart_glass"  # on a mesh whose panes may have been given another material
SAME_PLACE = 0.03  # of the part's size: a vertex that moved less, in the same topology, is the same vertex
INSIDE = 0.02  # of the way from a corner to its face's middle: enough to tell the faces at a vertex apart
THIN = 0.3  # of its length: where a part is thinner, a place across it matters that much less than one along it
KEY_SETTINGS = "slider_min", "slider_max", "slider_min", "value", "mute", "vertex_group", "interpolation", "lock_shape"


def _indices(items: object, name: str, *shape: int) -> Array:
    return values_of(items, name, np.int32, *shape)


class _Match:
    """Finds places of the new mesh on the old one, which is stretched to the same bounds."""

    def __init__(self, old: Mesh, new: Mesh, to_old: Array) -> None:
        self.old, self.new = old, new
        self.source, points = edits.points(old), edits.points(new) @ to_old.T
        size = np.ptp(self.source, axis=0)
        self.points = (points - points.min(axis=0)) / np.ptp(points, axis=0) * size + self.source.min(axis=0)
        self.worth = np.where(size < THIN * size.max(), THIN, 1)  # of a distance along each axis
        if edits.topology(old) == edits.topology(new) and np.allclose(
            self.points, self.source, 0, SAME_PLACE * size.max()
        ):
            self.points = self.source
        self.vertices, self.loops = (_indices(old.loop_triangles, name, 3) for name in ("vertices", "loops"))
        self.polygons = _indices(old.loop_triangle_polygons, "value")

    def nearest(self, points: Array, among: Array | None = None) -> Array:
        """The nearest old triangle to each point."""
        chosen = np.arange(len(self.vertices)) if among is None else np.flatnonzero(among)
        tree = BVHTree.FromPolygons(
            (self.source * self.worth).tolist(), self.vertices[chosen].tolist(), all_triangles=True
        )
        return chosen[[tree.find_nearest(point)[2] for point in (points * self.worth).tolist()]]

    def weights(self, triangles: Array, points: Array) -> Array:
        """Barycentric, and so negative outside a triangle."""
        corners = self.source[self.vertices[triangles]]
        others = np.einsum("ni,nij->nj", points - corners[:, 0], np.linalg.pinv(corners[:, 1:] - corners[:, :1]))
        return np.column_stack([1 - others.sum(axis=1), others])

    @cached_property
    def middles(self) -> Array:
        """A point well inside each new face, even a concave one: the centre of its largest triangle."""
        triangles = self.points[_indices(self.new.loop_triangles, "vertices", 3)]
        order, middles = normals_and_areas(triangles)[1].argsort(), np.zeros((len(self.new.polygons), 3))
        middles[_indices(self.new.loop_triangle_polygons, "value")[order]] = triangles[order].mean(axis=1)
        return middles

    def sample(self, domain: str, is_uv: bool = False) -> tuple[Array, Array]:
        """For each new element, the old ones that it takes its value from, and their weights."""
        if domain == "FACE":
            return self.polygons[self.nearest(self.middles)][:, None], np.ones((len(self.middles), 1))
        if domain == "EDGE":
            points = self.points[_indices(self.new.edges, "vertices", 2)].mean(axis=1)
            triangles = self.nearest(points)
            side = (self.weights(triangles, points).argmin(axis=1) + 1) % 3
            return _indices(self.old.loops, "edge_index")[self.loops[triangles, side]][:, None], np.ones((len(side), 1))
        points = probes = self.points
        if domain == "CORNER":
            points = points[_indices(self.new.loops, "vertex_index")]
            middles = np.repeat(self.middles, _indices(self.new.polygons, "loop_total"), axis=0)
            # All of a face's UVs come from one triangle, so that it never straddles a seam.
            probes = middles if is_uv and self.points is not self.source else points + INSIDE * (middles - points)
        triangles = self.nearest(probes)
        weights = self.weights(triangles, points).clip(None if is_uv else 0, np.inf)
        return (self.loops if domain == "CORNER" else self.vertices)[triangles], weights / weights.sum(1, keepdims=True)


def _mixed(values: Array, sources: Array, weights: Array) -> Array:
    if values.dtype.kind == "f":
        return np.einsum("nk,nkc->nc", weights, values[sources]).astype(np.float32)
    return values[sources[np.arange(len(sources)), weights.argmax(axis=1)]]


def _glass_slot(obj: Object) -> int:
    return obj.data.get(GLASS_SLOT, obj.material_slots.find(GLASS.name))


def _materials(old: Object, new: Object, match: _Match) -> None:
    """Every slot stays. A face takes the slot of the old face nearest to it, but glass stays with the panes."""
    mesh, glass = new.data, _glass_slot(old)
    pane = mesh.materials.find(GLASS.name)
    is_pane, slots = _indices(mesh.polygons, "material_index") == pane, _indices(old.data.polygons, "material_index")
    is_solid = slots[match.polygons] != glass
    indices = slots[match.polygons[match.nearest(match.middles, is_solid if is_solid.any() else None)]]
    materials = list(old.data.materials) or [None] * bool(is_pane.any())
    if is_pane.any() and not 0 <= glass < len(materials):
        glass, materials = len(materials), [*materials, mesh.materials[pane]]
    mesh.materials.clear()
    for material in materials:
        mesh.materials.append(material)
    for slot, before in zip(new.material_slots, old.material_slots, strict=False):
        slot.link, slot.material = before.link, before.material
    mesh.polygons.foreach_set("material_index", np.where(is_pane, glass, indices).astype(np.int32))
    mesh[GLASS_SLOT] = glass


def _attributes(old: Mesh, new: Mesh, names: set[str], match: _Match) -> None:
    if old.uv_layers and new.uv_layers and new.uv_layers[0].name not in old.uv_layers:
        new.uv_layers[0].name = old.uv_layers[0].name
    for name, source in edits.attributes(old).items():
        if name in names:
            values = _mixed(edits.values(source), *match.sample(source.domain, name in old.uv_layers))
            target = new.attributes.get(name) or new.attributes.new(name, source.data_type, source.domain)
            target.data.foreach_set(edits.field_of(source), values.ravel())
    for layer in old.uv_layers:
        if layer.name in new.uv_layers:
            new.uv_layers[layer.name].active |= layer.active
            new.uv_layers[layer.name].active_render |= layer.active_render
    for role in ("active_color_name", "default_color_name"):
        setattr(new.attributes, role, getattr(old.attributes, role))


def _vertex_groups(old: Object, new: Object, match: _Match) -> None:
    table = np.zeros((len(old.data.vertices), len(old.vertex_groups)))
    for vertex in old.data.vertices:
        for member in vertex.groups:
            table[vertex.index, member.group] = member.weight
    for before, weights in zip(old.vertex_groups, _mixed(table, *match.sample("POINT")).T, strict=True):
        group = new.vertex_groups.new(name=before.name)
        for index in np.flatnonzero(weights > edits.ROUNDING).tolist():
            group.add([index], weights[index], "REPLACE")
        group.lock_weight = before.lock_weight
    new.vertex_groups.active_index = old.vertex_groups.active_index


def _shape_keys(old: Key, new: Object, match: _Match, to_new: Array) -> None:
    sample, basis = match.sample("POINT"), edits.points(new.data)
    for before in old.key_blocks:
        offsets = _mixed(values_of(before.data, "co", np.float32, 3) - match.source, *sample) @ to_new.T
        block = new.shape_key_add(name=before.name, from_mix=False)
        block.data.foreach_set("co", (basis + offsets).astype(np.float32).ravel())
        for setting in KEY_SETTINGS:  # the slider's ends bound each other, so one is set twice
            setattr(block, setting, getattr(before, setting))
    keys = new.data.shape_keys
    keys.use_relative, keys.eval_time = old.use_relative, old.eval_time
    for block, before in zip(keys.key_blocks, old.key_blocks, strict=True):
        block.relative_key = keys.key_blocks[before.relative_key.name]
    if before := old.animation_data:
        animation = keys.animation_data_create()
        if before.action:
            animation.action, animation.action_slot = before.action, before.action_slot
        for curve in before.drivers:
            for variable in animation.drivers.from_existing(src_driver=curve).driver.variables:
                for target in (target for target in variable.targets if target.id == old):
                    target.id = keys


def carry_over(old: Object, new: Object, layers: set[str], to_old: Array) -> None:
    """`layers` names the attributes to carry, and `to_old` takes the new object's directions to the old one's."""
    new.data.id_properties_ensure().update({key: value for key, value in old.data.items() if key != GLASS_SLOT})
    if not old.data.polygons:
        return
    match = _Match(old.data, new.data, to_old)
    if edits.MATERIALS in layers:
        _materials(old, new, match)
    _attributes(old.data, new.data, layers, match)
    if old.vertex_groups:
        _vertex_groups(old, new, match)
    if old.data.shape_keys:
        _shape_keys(old.data.shape_keys, new, match, np.linalg.pinv(to_old))
        new.active_shape_key_index = old.active_shape_key_index
