"""The solids that parts are made of. Each gives a mesh, for furniture, and a signed distance in cells, for shapes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...model_runtime.geometry.boxes import BOX_CORNERS, BOX_FACES
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.networks.lattice import NODES, TRUNCATION, Lattice


class Primitive(Protocol):
    def triangles(self) -> Array: ...
    def distance(self, lattice: Lattice) -> Array: ...


def field_of(primitives: Sequence[Primitive], lattice: Lattice) -> Array:
    """The truncated signed distance of a union, (NODES, NODES, NODES)."""
    field = np.full((NODES,) * 3, TRUNCATION, np.float32)
    for primitive in primitives:
        np.minimum(field, primitive.distance(lattice), out=field)
    return np.maximum(field, -TRUNCATION)


def box_triangles(boxes: Array, bevel: float = 0.0) -> Array:
    """Boxes, (n, 2, 3), as triangles, with the edges of their +z faces chamfered by up to `bevel`."""
    corners = boxes[:, BOX_CORNERS, np.arange(3)]
    if bevel:
        cut = np.minimum(bevel, 0.3 * (boxes[:, 1] - boxes[:, 0]).min(axis=1))[:, None, None]
        face = corners[:, 4:] + cut * (1 - 2 * BOX_CORNERS[4:]) * [1, 1, 0]
        corners[:, 4:] -= cut * [0, 0, 1]
        corners = np.concatenate([corners, np.concatenate([corners[:, 4:], face], axis=1)])
    return corners[:, BOX_FACES].reshape(-1, 3, 3)


def _skin(grid: Array) -> Array:
    """Triangles over a grid of points, (n, m, 3)."""
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def _nodes(lattice: Lattice) -> tuple[Array, ...]:
    return np.ix_(*(ruler.to_metres(np.arange(NODES)).astype(np.float32) for ruler in lattice))


def _metres_per_unit(lattice: Lattice) -> float:
    """Curved grips keep true distances, so that round stays round, in a unit that suits their size."""
    return float(np.ptp(lattice[2].metres)) / 18


def _polyline_distance(u: Array, v: Array, line: Array) -> Array:
    du, dv = u[..., None] - line[:-1, 0], v[..., None] - line[:-1, 1]
    su, sv = np.diff(line, axis=0).T
    along = np.clip((du * su + dv * sv) / np.maximum(su**2 + sv**2, 1e-18), 0, 1)
    return np.sqrt(((du - along * su) ** 2 + (dv - along * sv) ** 2).min(axis=-1)).astype(np.float32)


def _rounded_max(a: Array, b: Array, radius: float) -> Array:
    """The intersection of two fields, with the edge between them rounded."""
    a, b = a + np.float32(radius), b + np.float32(radius)
    return np.sqrt(np.maximum(a, 0) ** 2 + np.maximum(b, 0) ** 2) + np.minimum(np.maximum(a, b), 0) - np.float32(radius)


@dataclass(frozen=True)
class Block:
    box: Array

    def triangles(self) -> Array:
        return box_triangles(self.box[None])

    def distance(self, lattice: Lattice) -> Array:
        spans = [ruler.to_cells(ends) for ruler, ends in zip(lattice, self.box.T, strict=True)]
        cells = np.arange(NODES)
        # An end that runs off the lattice, as a foot sunk into its panel does, is no surface.
        spans = [np.where(ends == 0, -NODES, ends) for ends in spans]
        x, y, z = np.ix_(*(np.maximum(low - cells, cells - high).astype(np.float32) for low, high in spans))
        return np.maximum(np.maximum(x, y), z)


@dataclass(frozen=True)
class Turned:
    """A solid of revolution about z. `profile` is (radius, z), from the axis to the axis with z never falling."""

    centre: Array
    profile: Array

    def triangles(self) -> Array:
        radius, z = self.profile[:: max(1, len(self.profile) // 8)].T
        radius, z = np.r_[radius, 0][:, None], np.r_[z, self.profile[-1, 1]][:, None]
        angle = np.linspace(0, 2 * np.pi, 13 if radius.max() < 0.05 else 25)
        x, y = self.centre[0] + radius * np.cos(angle), self.centre[1] + radius * np.sin(angle)
        return _skin(np.stack(np.broadcast_arrays(x, y, z), axis=-1))

    def distance(self, lattice: Lattice) -> Array:
        x, y, z = _nodes(lattice)
        scale = np.array([NODES / np.ptp(x), NODES / np.ptp(z)]) / 2
        profile, heights = self.profile * scale, z.ravel() * scale[1]
        radii = np.linspace(0, 0.36 * NODES, 120)
        section = _polyline_distance(radii[:, None], heights[None], profile)
        inside = radii[:, None] <= np.interp(heights, profile[:, 1], profile[:, 0], left=-1, right=-1)
        section = np.where(inside, -section, section)
        place = np.minimum(np.hypot(x - self.centre[0], y - self.centre[1])[..., 0] * scale[0] / radii[1], 118)
        below = place.astype(int)
        share = (place - below)[..., None].astype(np.float32)
        return section[below] * (1 - share) + section[below + 1] * share


@dataclass(frozen=True)
class Bored:
    """One solid less another. Its mesh shows only the outside."""

    outer: Primitive
    bore: Primitive

    def triangles(self) -> Array:
        return self.outer.triangles()

    def distance(self, lattice: Lattice) -> Array:
        return np.maximum(self.outer.distance(lattice), -self.bore.distance(lattice))


@dataclass(frozen=True)
class Vault:
    """Half an elliptic cylinder along x, on upright sides that are `shoulder` of the box's height."""

    box: Array
    shoulder: float

    def triangles(self) -> Array:
        angle = np.linspace(0, np.pi, 11)
        y, z = (1 + np.cos(angle)) / 2, self.shoulder + (1 - self.shoulder) * np.sin(angle)
        arch, hub = np.array([np.r_[1, y, 0], np.r_[0, z, 0]]), np.tile([[0.5], [0]], 13)
        rings = [np.vstack([np.full(13, x), ring]).T for x, ring in ((0, hub), (0, arch), (1, arch), (1, hub))]
        return _skin(self.box[0] + np.array(rings) * (self.box[1] - self.box[0]))

    def distance(self, lattice: Lattice) -> Array:
        _, y, z = ((nodes - low) / (high - low) for nodes, (low, high) in zip(_nodes(lattice), self.box.T, strict=True))
        arch = np.hypot(2 * y - 1, np.maximum(z - self.shoulder, 0) / (1 - self.shoulder)) - 1
        return np.maximum(Block(self.box).distance(lattice), (arch * NODES / 2).astype(np.float32))


@dataclass(frozen=True)
class Tube:
    """A rounded rectangle swept along a path in the xz plane at height y, cut off at x = `ends`."""

    path: Array
    y: float
    half_thickness: float
    half_width: float
    rounding: float
    ends: tuple[float, float] = (-np.inf, np.inf)

    def triangles(self) -> Array:
        path = self.path[np.unique(np.linspace(0, len(self.path) - 1, 10).round().astype(int))]
        tangent = np.gradient(path, axis=0)
        normal = tangent[:, ::-1] * [-1, 1] / np.linalg.norm(tangent, axis=1, keepdims=True)
        angle = np.linspace(0, 2 * np.pi, 7)
        ring = path[:, None] + normal[:, None] * (self.half_thickness * np.sin(angle))[:, None]
        y = self.y + self.half_width * np.cos(angle)
        return _skin(np.stack(np.broadcast_arrays(np.clip(ring[..., 0], *self.ends), y, ring[..., 1]), axis=-1))

    def distance(self, lattice: Lattice) -> Array:
        x, y, z = _nodes(lattice)
        thick = _polyline_distance(x, z, self.path) - np.float32(self.half_thickness)
        section = _rounded_max(thick, np.abs(y - np.float32(self.y)) - np.float32(self.half_width), self.rounding)
        if np.isfinite(self.ends[1]):
            section = _rounded_max(section, x - np.float32(self.ends[1]), 0.35 * self.half_thickness)
        return section / np.float32(_metres_per_unit(lattice))


@dataclass(frozen=True)
class Hood:
    """A quarter of a hollow ellipsoid that fills `box`, open below and at the back: a cup pull."""

    box: Array
    wall: float

    @property
    def _centre_and_radii(self) -> tuple[Array, Array]:
        centre = np.array([self.box[:, 0].mean(), *self.box[0, 1:]])
        return centre, self.box[1] - centre

    def triangles(self) -> Array:
        centre, radii = self._centre_and_radii
        along, around = np.ix_(np.linspace(0, np.pi, 9), np.linspace(0, np.pi / 2, 5))
        unit = np.broadcast_arrays(np.cos(along), np.sin(along) * np.cos(around), np.sin(along) * np.sin(around))
        return _skin(centre + np.stack(unit, axis=-1) * radii)

    def distance(self, lattice: Lattice) -> Array:
        centre, radii = self._centre_and_radii
        x, y, z = (nodes - np.float32(middle) for nodes, middle in zip(_nodes(lattice), centre, strict=True))

        def ellipsoid(a: float, b: float, c: float) -> Array:
            level = np.sqrt((x / a) ** 2 + (y / b) ** 2 + (z / c) ** 2)
            return level * (level - 1) / np.sqrt((x / a**2) ** 2 + (y / b**2) ** 2 + (z / c**2) ** 2)

        shell = np.maximum(ellipsoid(*radii), -ellipsoid(*(radii - self.wall * np.array([1.6, 1, 1]))))
        return _rounded_max(shell, -y, 0.4 * self.wall) / np.float32(_metres_per_unit(lattice))
