"""A swatch is a material and a piece of its UV maps that is sound to put on new faces. All is in a slot's frame."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..geometry.boxes import OUTWARD, bounds, overlapping, size
from ..geometry.surface import Surface
from ..geometry.transforms import OUT, Array
from ..geometry.triangles import normals_and_areas
from ..model.material import Material
from ..model.mesh import FIRST_UV_MAP, Mesh
from .polygons import modelled

PLANE_AXES = np.array([[2, 1], [0, 2], [0, 1]])  # across and up, on a face that looks along x, y or z
REACH = 1.0  # metres: the most of a face that a swatch needs
SAME_PLANE = 0.001  # metres
SAME_UV = 0.01  # a face whose UVs are this near to those of its neighbour's mapping is on the same island
OVERSHOOT = 0.02  # islands of an atlas may cross its border by this much
TILED = 0.1  # of a material's area: with this much running off the picture, the picture repeats
ENOUGH_FACES = 5000  # to tell that
MOST_STREAK = 3  # a picture drawn out more than this along one axis shows as stripes
SHRINKS = np.array([0.92, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1, 0.03])  # the first keeps off an island's painted border
GRID = np.stack(np.meshgrid(*2 * [np.linspace(-0.5, 0.5, 7)]), axis=-1).reshape(-1, 2)


def _padded(points: Array, value: float) -> Array:
    return np.concatenate([points, np.full((*points.shape[:-1], 1), value)], axis=-1)


def _repeats(uv: Array, areas: Array) -> bool:
    crosses = (np.floor(uv.min(axis=1) + OVERSHOOT) < np.floor(uv.max(axis=1) - OVERSHOOT)).any(axis=1)
    return bool(areas[crosses].sum() > TILED * areas.sum())


def _rectangle(flat: Array, donor: Array) -> Array:
    """A large box that the 2D triangles cover, about their middle or else the `donor` triangle's."""
    outline = bounds(flat)
    middles = np.array([outline.mean(axis=0), donor.mean(axis=0)])
    spans = np.array([size(outline), np.ptp(donor, axis=0)]) * SHRINKS[:, None, None]
    points = middles[:, None] + spans[:, :, None] * GRID
    hits = Surface(_padded(flat, 0)).cast(_padded(points, 1).reshape(-1, 3), -OUT)[1]
    areas = np.where((hits >= 0).reshape(points.shape[:3]).all(axis=2), spans.prod(axis=2), 0)
    if not areas.any():
        return middles[[1, 1]]
    shrink, which = np.unravel_index(areas.argmax(), areas.shape)
    return middles[which] + OUTWARD * spans[shrink, which] / 2


@dataclass(frozen=True)
class Swatch:
    material: Material | None = None
    mappings: dict[str, Array] = field(default_factory=dict)  # (3, 2) for each UV map, from a plane's (x, y, 1)
    window: Array | None = None  # the box of that plane that may be used; all of it, if the pictures repeat

    @classmethod
    def at(cls, mesh: Mesh, surface: Surface, triangle: int) -> Self:
        """From around one triangle of a mesh. `surface` begins with the mesh's triangles, in the slot's frame."""
        slots, donor = mesh.triangle_slots, surface.triangles[triangle]
        material = mesh.materials[slots[triangle]] if mesh.materials else None
        axis = np.abs(normals_and_areas(donor[None])[0][0]).argmax()
        plane = _padded(donor[:, PLANE_AXES[axis]], 1)
        own = {name: uv[mesh.triangle_corners[triangle]] for name, uv in mesh.uv_maps.items()}
        mappings = {name: np.linalg.pinv(plane) @ uv for name, uv in own.items() if uv.any()}
        if not mappings:
            return cls(material)
        name, alike = next(iter(mappings)), np.flatnonzero(slots == slots[triangle])
        uv, some = mesh.uv_maps[name], alike[:: 1 + len(alike) // ENOUGH_FACES]
        if _repeats(uv[mesh.triangle_corners[some]], normals_and_areas(surface.triangles[some])[1]):
            return cls(material, mappings)
        around = bounds(donor) + OUTWARD * np.where(np.arange(3) == axis, SAME_PLANE, REACH)
        near = alike[overlapping(surface.boxes[alike], around)]
        flat = surface.triangles[near][..., PLANE_AXES[axis]]
        errors = np.abs(_padded(flat, 1) @ mappings[name] - uv[mesh.triangle_corners[near]]).max(axis=(1, 2))
        return cls(material, mappings, _rectangle(flat[(errors < SAME_UV) | (near == triangle)], plane[:, :2]))

    def scales(self, sides: Array) -> Array:
        """How much faces with those sides, (..., 2), must shrink along each to lie within the window."""
        if self.window is None:
            return np.ones_like(sides)
        scales = np.minimum(1, size(self.window) / np.maximum(sides, SAME_PLANE))
        return np.minimum(scales, MOST_STREAK * scales.min(axis=-1, keepdims=True))

    def uv(self, points: Array, facing: Array) -> dict[str, Array]:
        """Each corner is projected along the axis that its polygon faces, upright as on the furniture."""
        box, axes = bounds(points), PLANE_AXES[facing]
        flat = np.take_along_axis(points - box.mean(axis=0), axes, axis=1) * self.scales(size(box)[PLANE_AXES])[facing]
        flat += box.mean(axis=0)[axes] if self.window is None else self.window.mean(axis=0)
        return {name: _padded(flat, 1) @ mapping for name, mapping in self.mappings.items()} or {"": flat}


def covered(mesh: Mesh, swatches: list[Swatch], chosen: Array) -> Mesh:
    """Each polygon under the swatch of the number `chosen` for it. Bare triangles become polygons with normals."""
    used, of_corner = np.unique(chosen).tolist(), np.repeat(chosen, mesh.sizes)
    facing = np.repeat(np.abs(mesh.polygon_normals).argmax(axis=1), mesh.sizes)
    names = dict.fromkeys(name for number in used for name in swatches[number].mappings) or [FIRST_UV_MAP]
    uv_maps = {name: np.zeros((len(mesh.corners), 2)) for name in names}
    for number in used:
        corners = of_corner == number
        own = swatches[number].uv(mesh.vertices[mesh.corners[corners]], facing[corners])
        for name, uv in uv_maps.items():
            uv[corners] = own.get(name, next(iter(own.values())))
    mesh = replace(mesh, uv_maps=uv_maps)
    materials = list(dict.fromkeys(swatches[number].material for number in used))
    if any(materials):
        slots = np.array([materials.index(swatches[number].material) for number in used])
        mesh = replace(mesh, materials=tuple(materials), material_indices=slots[np.searchsorted(used, chosen)])
    return modelled(mesh) if mesh.normals is None and (mesh.sizes == 3).all() else mesh
