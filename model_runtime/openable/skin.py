"""Takes the artist's mesh apart. A polygon stays whole unless a cut passes through it, and then it keeps its look."""

from dataclasses import dataclass, replace

import numpy as np
from manifold3d import CrossSection
from trimesh.triangles import points_to_barycentric

from ..geometry.boxes import BOX_CORNERS, OUTWARD, bounds, boxes_of, overlapping
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..geometry.triangles import inner_side, normals_and_areas
from ..model.mesh import Mesh, joined
from .scans import Thinned

ON_CUT = 1e-5  # metres: a vertex this near a cut is on it
NO_AREA, SLIVER = 1e-14, 1e-10  # square metres


def hull_of(points: Array) -> Array:
    """The convex outline of points in a plane, anticlockwise."""
    return np.array(CrossSection.hull_points(points).to_polygons()[0])


@dataclass(frozen=True)
class Prism:
    """A convex outline, anticlockwise, drawn along z between two depths of a frame."""

    frame: Array
    outline: Array
    back: float
    front: float

    @property
    def planes(self) -> Array:
        """In the frame, (n, 4): a point is inside where all of (x, y, z, 1) · plane are positive."""
        edges = np.roll(self.outline, -1, axis=0) - self.outline
        inward = edges[:, ::-1] * [-1, 1] / np.linalg.norm(edges, axis=1, keepdims=True)
        walls = np.column_stack([inward, np.zeros(len(edges)), -(inward * self.outline).sum(axis=1)])
        return np.vstack([[0, 0, 1, -self.back], walls, [0, 0, -1, self.front]])

    @property
    def scene_bounds(self) -> Array:
        box = np.column_stack([bounds(self.outline), [self.back, self.front]]) + OUTWARD * ON_CUT
        return bounds(transform(self.frame, box[BOX_CORNERS, np.arange(3)]))


@dataclass(frozen=True)
class Portion:
    """Some of a mesh: whole triangles by number, and scraps, (n, 3, 4), whose last column is their triangle's."""

    triangles: Array
    scraps: Array


def _heights(corners: Array, plane: Array) -> Array:
    heights = corners[..., :3] @ plane[:3] + plane[3]
    return np.where(np.abs(heights) < ON_CUT, 0, heights)


def _split(scraps: Array, planes: Array) -> tuple[Array, Array]:
    """What is inside the planes, and what is outside them. A face that lies in one of them is inside."""
    outside = [scraps[:0]]
    for plane in planes:
        heights = _heights(scraps, plane)
        beyond = (heights < 0).any(axis=1)
        outside.append(inner_side(scraps[beyond], -heights[beyond]))
        scraps = inner_side(scraps, heights)
    return scraps, np.concatenate(outside)


class Skin:
    """What is left of a mesh as portions are taken from it."""

    def __init__(self, mesh: Mesh, whole: Surface) -> None:
        self.mesh, self.whole = mesh, whole
        self._left, self._scraps = np.ones(len(mesh.faces), bool), np.zeros((0, 3, 4))

    @property
    def rest(self) -> Portion:
        return Portion(np.flatnonzero(self._left), self._scraps)

    def _numbered(self, triangles: Array) -> Array:
        return np.dstack([self.mesh.triangles[triangles], np.repeat(triangles[:, None], 3, axis=1)])

    def _near(self, prism: Prism) -> Array:
        return np.flatnonzero(self._left & overlapping(self.whole.boxes, prism.scene_bounds))

    def near(self, prism: Prism) -> Array:
        """The triangles that may reach into a prism, in its frame. A scan's are thinned."""
        whole, left = self.whole, self._left
        if isinstance(whole, Thinned):
            left, whole = left[whole.kept], whole.rough
        near = whole.triangles[left & overlapping(whole.boxes, prism.scene_bounds)]
        return transform(np.linalg.inv(prism.frame), np.concatenate([near, self._scraps[..., :3]]))

    def corners(self, *portions: Portion) -> Array:
        """Those of the portions' whole triangles, (n, 3)."""
        return self.mesh.triangles[np.concatenate([portion.triangles for portion in portions])].reshape(-1, 3)

    def take(self, polygons: Array) -> Portion:
        chosen = np.zeros(len(self.mesh.sizes), bool)
        chosen[polygons] = True
        triangles = np.flatnonzero(chosen[self.mesh.triangle_polygons] & self._left)
        self._left[triangles] = False
        return Portion(triangles, self._scraps[:0])

    def cut(self, prism: Prism) -> Portion:
        """Takes all that is inside a prism."""
        planes, near = prism.planes @ np.linalg.inv(prism.frame), self._near(prism)
        corners = self.mesh.triangles[near]
        within, missed = np.ones(len(near), bool), np.zeros(len(near), bool)
        for plane in planes:
            a, b, c = _heights(corners, plane).T
            lowest, highest = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
            within &= lowest >= 0
            missed |= (highest <= 0) & (lowest < 0)
        crossing = near[~within & ~missed]
        touched = overlapping(boxes_of(self._scraps[..., :3]), prism.scene_bounds)
        inside, outside = _split(np.concatenate([self._numbered(crossing), self._scraps[touched]]), planes)
        inside = inside[normals_and_areas(inside[..., :3])[1] > NO_AREA]
        # What only passed by a corner stays whole. A face with no area shows nothing, but would still collide.
        spared = np.setdiff1d(crossing[normals_and_areas(self.mesh.triangles[crossing])[1] > SLIVER], inside[:, 0, 3])
        self._left[near[within]] = self._left[np.setdiff1d(crossing, spared)] = False
        self._scraps = np.concatenate([self._scraps[~touched], outside[~np.isin(outside[:, 0, 3], spared)]])
        return Portion(near[within], inside)

    def _scrap_mesh(self, scraps: Array) -> Mesh:
        mesh, sources = self.mesh, scraps[:, 0, 3].round().astype(int)
        weights = points_to_barycentric(
            np.repeat(mesh.triangles[sources], 3, axis=0), scraps[..., :3].reshape(-1, 3), "cross"
        )
        corners = np.repeat(mesh.triangle_corners[sources], 3, axis=0)

        def blended(values: Array) -> Array:
            return np.einsum("ni,nij->nj", weights, values[corners])

        return replace(
            Mesh.of_triangles(scraps[..., :3]),
            normals=None if mesh.normals is None else blended(mesh.normals),
            uv_maps={name: blended(uv) for name, uv in mesh.uv_maps.items()},
            materials=mesh.materials,
            material_indices=None
            if mesh.material_indices is None
            else mesh.material_indices[mesh.triangle_polygons[sources]],
        )

    def mesh_of(self, *portions: Portion) -> Mesh:
        mesh, triangles = self.mesh, np.concatenate([portion.triangles for portion in portions])
        whole = np.bincount(mesh.triangle_polygons[triangles], minlength=len(mesh.sizes)) == mesh.sizes - 2
        odd = self._numbered(triangles[~whole[mesh.triangle_polygons[triangles]]])
        scraps = np.concatenate([odd, *(portion.scraps for portion in portions)])
        scraps = scraps[normals_and_areas(scraps[..., :3])[1] > NO_AREA]
        return joined([mesh.subset(whole), *([self._scrap_mesh(scraps)] if len(scraps) else [])])
