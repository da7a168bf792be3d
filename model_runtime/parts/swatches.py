"""A swatch is a material and a piece of its UV maps that is sound to put on new faces. All is in a slot's frame."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..geometry.boxes import OUTWARD, bounds, size
from ..geometry.surface import Surface
from ..geometry.transforms import OUT, Array
from ..geometry.triangles import normals_and_areas
from ..model.material import Material
from ..model.mesh import EXTRA_MAP, FIRST_UV_MAP, Mesh
from ..model.meshes import Meshes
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


def repeats(mesh: Mesh, name: str, slot: int) -> bool:
    """Whether a UV map tiles a material's pictures, rather than laying its faces out on an atlas."""
    alike = np.flatnonzero(mesh.triangle_slots == slot)
    corners = mesh.triangle_corners[alike[:: 1 + len(alike) // ENOUGH_FACES]]
    uv, areas = mesh.uv_maps[name][corners], normals_and_areas(mesh.vertices[mesh.corners[corners]])[1]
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
class Patch:
    """A piece of one UV map, as it lies on a flat face."""

    mapping: Array  # (3, 2), from that face's (across, up, 1)
    window: Array | None = None  # the box of the face that may be used; all of its plane, if the pictures repeat

    @classmethod
    def at(cls, mesh: Mesh, name: str, surface: Surface, triangle: int, first: int) -> Self:
        """The mesh's triangles are those of the surface from the `first` on."""
        uv, donor, slots = (
            mesh.uv_maps[name],
            surface.at(np.array([first + triangle])).triangles[0],
            mesh.triangle_slots,
        )
        axis = np.abs(normals_and_areas(donor[None])[0][0]).argmax()
        plane = _padded(donor[:, PLANE_AXES[axis]], 1)
        mapping = np.linalg.pinv(plane) @ uv[mesh.triangle_corners[triangle]]
        if name.startswith(EXTRA_MAP):  # a colour, which must not be carried on past where it was painted
            return cls(mapping, plane[:, :2].mean(axis=0) * np.ones((2, 1)))
        if repeats(mesh, name, slots[triangle]):
            return cls(mapping)
        around = bounds(donor) + OUTWARD * np.where(np.arange(3) == axis, SAME_PLANE, REACH)
        near = surface.numbers_near(around) - first
        near = near[(near >= 0) & (near < len(slots))]
        near = near[slots[near] == slots[triangle]]
        flat = surface.at(first + near).triangles[..., PLANE_AXES[axis]]
        errors = np.abs(_padded(flat, 1) @ mapping - uv[mesh.triangle_corners[near]]).max(axis=(1, 2))
        return cls(mapping, _rectangle(flat[(errors < SAME_UV) | (near == triangle)], plane[:, :2]))

    def scales(self, sides: Array) -> Array:
        """How much faces with those sides, (..., 2), must shrink along each to lie within the window."""
        if self.window is None:
            return np.ones_like(sides)
        scales = np.minimum(1, size(self.window) / np.maximum(sides, SAME_PLANE))
        return np.minimum(scales, MOST_STREAK * scales.min(axis=-1, keepdims=True))

    def uv(self, points: Array, facing: Array) -> Array:
        """Each corner is projected along the axis that its polygon faces, upright as on the furniture."""
        box, axes = bounds(points), PLANE_AXES[facing]
        flat = np.take_along_axis(points - box.mean(axis=0), axes, axis=1) * self.scales(size(box)[PLANE_AXES])[facing]
        flat += box.mean(axis=0)[axes] if self.window is None else self.window.mean(axis=0)
        return _padded(flat, 1) @ self.mapping


BY_THE_METRE = Patch(np.eye(3)[:, :2])


@dataclass(frozen=True)
class Swatch:
    material: Material | None = None
    patches: dict[str, Patch] = field(default_factory=dict)  # of each UV map

    @classmethod
    def at(cls, meshes: Meshes, surface: Surface, number: int) -> Self:
        """From around one triangle. `surface` begins with the meshes' triangles, in the slot's frame."""
        mesh, first = meshes.holding(number)
        triangle = number - first
        material = mesh.materials[mesh.triangle_slots[triangle]] if mesh.materials else None
        names = maps_in_use(mesh, mesh.triangle_corners[triangle])
        return cls(material, {name: Patch.at(mesh, name, surface, triangle, first) for name in names})

    def patch(self, name: str = "") -> Patch:
        """Of that UV map or, if it has none of that name, of its first."""
        if name.startswith(EXTRA_MAP):
            return self.patches.get(name, Patch(np.zeros((3, 2))))
        own = (patch for key, patch in self.patches.items() if not key.startswith(EXTRA_MAP))
        return self.patches.get(name) or next(own, BY_THE_METRE)


def maps_in_use(mesh: Mesh, corners: Array | slice = slice(None)) -> list[str]:
    """Without those that some corners have only from being joined to other meshes. Extra maps go together."""
    used = {name for name, uv in mesh.uv_maps.items() if uv[corners].any()}
    has_extras = any(name.startswith(EXTRA_MAP) for name in used)
    return [name for name in mesh.uv_maps if name in used or (has_extras and name.startswith(EXTRA_MAP))]


def covered(mesh: Mesh, swatches: list[Swatch], chosen: Array) -> Mesh:
    """Each polygon under the swatch of the number `chosen` for it. Bare triangles become polygons with normals."""
    used, of_corner = np.unique(chosen).tolist(), np.repeat(chosen, mesh.sizes)
    facing = np.repeat(np.abs(mesh.polygon_normals).argmax(axis=1), mesh.sizes)
    names = [name for number in used for name in swatches[number].patches]
    names = [FIRST_UV_MAP] * all(name.startswith(EXTRA_MAP) for name in names) + names
    uv_maps = {name: np.zeros((len(mesh.corners), 2)) for name in names}
    for number in used:
        corners = of_corner == number
        for name, uv in uv_maps.items():
            uv[corners] = swatches[number].patch(name).uv(mesh.vertices[mesh.corners[corners]], facing[corners])
    mesh = replace(mesh, uv_maps=uv_maps)
    materials = list(dict.fromkeys(swatches[number].material for number in used))
    if any(materials):
        slots = np.array([materials.index(swatches[number].material) for number in used])
        mesh = replace(mesh, materials=tuple(materials), material_indices=slots[np.searchsorted(used, chosen)])
    return modelled(mesh) if mesh.normals is None and (mesh.sizes == 3).all() else mesh
