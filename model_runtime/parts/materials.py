"""Chooses where on the furniture a new front, drawer box or grip takes its material from. All is in the slot's frame.

Only shapes and material slots decide, never a picture, so a scene that sends none gets the same choice as a file.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..analysis.fronts import Front
from ..geometry.boxes import OUTWARD, bounds, size
from ..geometry.surface import RAY_START, Surface
from ..geometry.transforms import OUT, Array
from ..geometry.triangles import normals_and_areas
from ..model.material import BIRCH, GLASS, METAL
from ..model.mesh import Mesh
from ..model.meshes import Meshes
from ..model.placement import Placement
from .setting import Setting
from .swatches import Swatch

ACROSS, UP = np.eye(3)[:2]
RAYS = 24  # along each side of what is looked at
AROUND = 0.6  # metres beside, over and under a front, where its neighbours are
FLUSH = 0.02  # a face this far from a front's level counts half as much as one that is level with it
SIDE_PANEL = 0.1  # what the carcass's side counts for, against a face that is level with the front
THICKEST_TOP = 0.07  # metres: a worktop with its nosing
WORKTOP = 1e-3  # what that counts for: it is chosen only if there is nothing else
MOST_DONORS = 3  # faces that are tried for the largest patch
WITHIN_FRAME = 0.012  # from a front's edge: past its banding, and before the narrowest frame ends
WITHIN_DRAWER = 0.06  # behind its front: past the plate, and before the back of the shallowest box
INSIDE_FACE = 1e-4  # metres: a face this far within a part's thickness is recessed


def _grid(box: Array) -> Array:
    """Points spread over a box that is flat along one axis."""
    shares = (np.arange(RAYS) + 0.5) / RAYS
    lines = (low + shares * (high - low) if high > low else [low] for low, high in box.T)
    return np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 3)


def _border(box: Array) -> Array:
    """Points around a front's face, where a frame would be."""
    inner = box + OUTWARD * -np.minimum(WITHIN_FRAME, size(box) / 4)
    points = _grid(inner)
    return points[(np.abs(points - inner.mean(axis=0)) > (0.5 - 1 / RAYS) * size(inner))[:, :2].any(axis=1)]


def _middle(box: Array) -> Array:
    """Points on a front's face, where a panel would be."""
    return _grid(box.mean(axis=0) + OUTWARD * size(box) / 6)


def _side(box: Array, axis: int, end: int) -> Array:
    """One face of a box, moved a little out."""
    side = box.copy()
    side[:, axis] = box[end, axis] + RAY_START * (2 * end - 1)
    return side


def panes(mesh: Mesh, axis: int = 2) -> Array:
    """The polygons that look along an axis from within the mesh's thickness, level with the largest that does."""
    (low, high), levels = bounds(mesh.vertices)[:, axis], mesh.centres[:, axis]
    areas = np.bincount(mesh.triangle_polygons, normals_and_areas(mesh.triangles)[1])
    facing, chosen = mesh.polygon_normals[:, axis], np.zeros(len(levels), bool)
    for side in (facing > 0.99, facing < -0.99):
        if (recessed := side & (levels > low + INSIDE_FACE) & (levels < high - INSIDE_FACE)).any():
            chosen |= side & (np.abs(levels - levels[(areas * recessed).argmax()]) < INSIDE_FACE)
    return chosen


def under(placement: Placement, furniture: Surface) -> int:
    """The triangle that a grip stands on."""
    around = placement.box + OUTWARD * RAY_START
    around[:, 2] = placement.box[0, 2] + FLUSH
    distances, hit = furniture.cast(_grid(around), -OUT)
    if (hit < 0).all():
        return int(np.abs(furniture.boxes.mean(axis=1) - placement.box.mean(axis=0)).sum(axis=1).argmin())
    return int(np.bincount(hit[hit >= 0], 1 / (np.abs(distances[hit >= 0] - FLUSH) + 0.003) ** 2).argmax())


@dataclass(frozen=True)
class Palette:
    """The swatches that suit a placement."""

    meshes: Meshes  # the furniture, triangle for triangle as the setting has it
    setting: Setting
    placement: Placement

    def commonest(self, hit: Array, weights: Array | float = 1.0, sides: Array | None = None) -> Swatch | None:
        """Of the opaque material that rays hit most, the patch that can best cover a face with those sides."""
        known = (hit >= 0) & (hit < self.meshes.count)
        weights, hit = np.broadcast_to(weights, hit.shape)[known], hit[known]
        slots = self.meshes.slots(hit)
        is_opaque = np.array([not (one and one.is_glass) for one in self.meshes.materials])
        votes = np.bincount(slots, weights * is_opaque[slots], 1)
        if not votes.any():
            return None
        triangles, places = np.unique(hit, return_inverse=True)
        votes = np.bincount(places, weights * (slots == votes.argmax()))
        donors = triangles[np.argsort(-votes, kind="stable")[: min(MOST_DONORS, np.count_nonzero(votes))]]
        wanted = size(self.placement.box)[:2] if sides is None else sides
        swatches = (Swatch.at(self.meshes, self.setting.furniture, donor) for donor in donors)
        return max(swatches, key=lambda swatch: swatch.patch().scales(wanted).prod().round(2))

    def _seen(self, triangles: Array, axis: int, origins: Callable[[Array], Array] = _grid) -> Array:
        """Which of those triangles of the furniture each ray hits, from the high end of an axis."""
        own = self.setting.furniture.at(triangles)
        hit = own.cast(origins(_side(own.bounds, axis, 1)), -np.eye(3)[axis])[1]
        return triangles[hit[hit >= 0]]

    def face_of(self, triangles: Array) -> Swatch | None:
        """Of what shows from the front, among those triangles of the furniture."""
        return self.commonest(self._seen(triangles, 2)) if len(triangles) else None

    @cached_property
    def _neighbours(self) -> list[Front]:
        return [] if self.meshes.is_bare else self.setting.siblings.fronts(self.placement.box)

    def edge(self, front: Swatch) -> Swatch:
        """As the edge banding of the likest door or drawer, if that is of another material than its face."""
        for neighbour in self._neighbours[:1]:
            hit = self._seen(self.setting.siblings.triangles_of(neighbour), 0)
            is_ahead = self.setting.furniture.boxes_at(hit)[:, 1, 2] > neighbour.box[1, 2] - FLUSH / 2
            if (edge := self.commonest(hit[is_ahead])) and edge.material is not front.material:
                return edge
        return front

    def _carcass(self) -> Swatch | None:
        """Of the faces that are level with the front, or else the sides; never the worktop."""
        furniture, box = self.setting.furniture, self.placement.box
        around = np.clip(box + OUTWARD * AROUND, *furniture.bounds)
        origins = _grid(_side(np.column_stack([around[:, :2], furniture.bounds[:, 2]]), 2, 1))
        distances, hit = furniture.cast(origins, -OUT)
        weights = 1 / (1 + ((origins[:, 2] - distances - box[1, 2]) / FLUSH) ** 4)
        above = np.array([[box[:, 0].mean(), box[1, 1] + AROUND, box[0, 2] - WITHIN_DRAWER]])
        top = above[0, 1] - furniture.cast(above, -UP)[0][0]
        weights[origins[:, 1] > max(box[1, 1], top - THICKEST_TOP)] *= WORKTOP if top > box[1, 1] else 1
        beside = np.column_stack([furniture.bounds[:, 0], box[:, 1], [around[0, 2], box[0, 2]]])
        sides = [furniture.cast(_grid(_side(beside, 0, end)), ACROSS * (1 - 2 * end))[1] for end in range(2)]
        weights = np.r_[weights, np.full(sum(map(len, sides)), SIDE_PANEL / 2)]
        return self.commonest(np.concatenate([hit, *sides]), weights)

    @cached_property
    def front(self) -> Swatch:
        """As the likest door or drawer's frame or, on furniture with none, as the carcass."""
        if self.meshes.is_bare:
            return Swatch()
        for triangles in map(self.setting.siblings.triangles_of, self._neighbours):
            if frame := self.commonest(self._seen(triangles, 2, _border)):
                whole = self.face_of(triangles)  # on an atlas, a frame is too narrow a patch for a whole front
                return whole if whole and whole.material is frame.material else frame
        return self._carcass() or Swatch()

    def _inside(self, box: Array) -> Swatch | None:
        """Of the floor and the sides that are behind a front."""
        middle = np.array([*box.mean(axis=0)[:2], box[0, 2] - WITHIN_DRAWER])
        directions = _grid(np.array([[-3.0, -1, -1.5], [3, -1, 0]]))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        distances, hit = self.setting.furniture.cast(middle, directions)
        assert self.placement.pocket is not None
        return self.commonest(hit[distances < AROUND], sides=size(self.placement.pocket)[::2])

    def box(self, front: Swatch) -> Swatch:
        """As another drawer's box or the carcass's inside, unless that is painted like the front. Steel stays steel."""
        if not front.material or front.material.metallic > 0.5:
            return front
        boxes = [*(one.box for one in self._neighbours[:1]), self.placement.box]
        insides = filter(None, map(self._inside, boxes))
        return next((one for one in insides if one.material not in (None, front.material)), Swatch(BIRCH))

    def panel(self, frame: Swatch) -> Swatch:
        """Glass in a glazed door, or else as the middle of the likest door or drawer."""
        if self.placement.style == "glazed":
            return Swatch(next((one for one in self.meshes.materials if one and one.is_glass), GLASS))
        neighbours = map(self.setting.siblings.triangles_of, self._neighbours[:1])
        return next(filter(None, (self.commonest(self._seen(one, 2, _middle)) for one in neighbours)), frame)

    @property
    def grip(self) -> Swatch:
        """As the nearest grip of its kind, or of the other kind, or else of metal."""
        if self.meshes.is_bare:
            return Swatch()
        siblings, kind = self.setting.siblings, self.placement.kind
        grips = sorted(siblings.grips, key=lambda grip: (grip.kind is not kind, np.linalg.norm(grip.box.mean(axis=0))))
        return next(filter(None, (self.face_of(siblings.triangles_of(grip)) for grip in grips)), Swatch(METAL))
