"""From a mark to the frame that the part is made in."""

import numpy as np

from ..errors import PartError
from ..geometry.boxes import OUTWARD
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.kinds import DRAWER, Kind
from ..model.request import Mark
from .furniture import Furniture, Site, horizontal

MISSES = "The mark misses the furniture: {}. Marks are in metres with Z up, and the normal points out of the furniture."


def _before_opening(furniture: Furniture, point: Array, normal: Array, kind: Kind) -> Site:
    if kind is DRAWER and abs(normal[2]) > 0.7:
        raise PartError("A drawer slides out level, but the mark's normal points up or down. Mark the front.")
    if kind is DRAWER or abs(normal[2]) < 0.2:
        normal = horizontal(furniture.squared(np.arctan2(normal[1], normal[0]), np.radians(20)))
    site = furniture.site(point, normal)
    low, high = site.furniture.bounds
    if (low[:2] > 0).any() or (high[:2] < 0).any():
        raise PartError(MISSES.format("nothing lies behind it"))
    if low[2] > 0:
        raise PartError(MISSES.format("its normal points at the furniture"))
    return site


def _on_surface(furniture: Furniture, point: Array, normal: Array) -> Site:
    """Stands square on the surface at the mark, which may have a hole in it where the old knob sat."""
    nearby = Surface(furniture.triangles).near(point + OUTWARD * 0.2 * furniture.scale)
    if not len(nearby):
        raise PartError(MISSES.format("there is no surface there to mount on"))
    to_scene = furniture.frame(point, normal)
    site = Site(Surface(transform(np.linalg.inv(to_scene), nearby)), to_scene)
    x, y = (grid.ravel() for grid in np.meshgrid(*2 * [np.linspace(-0.04, 0.04, 21)]))
    start, radius = 0.02, np.hypot(x, y)
    distance, hit = site.furniture.cast(np.column_stack([x, y, np.full(len(x), start)]), np.array([0.0, 0.0, -1.0]))
    heights = start - distance
    nearest = (np.abs(heights) + 0.3 * radius).argmin()
    if heights[nearest] < -0.15:
        raise PartError(MISSES.format("there is no surface there to mount on"))
    around = (np.hypot(x - x[nearest], y - y[nearest]) < 0.013) & (np.abs(heights - heights[nearest]) < 0.012)
    normals = site.furniture.normals[hit[around]]
    tilt = np.median(normals * np.sign(normals[:, 2:]), axis=0)
    tilt /= np.linalg.norm(tilt)
    if tilt[2] < 0.6:
        tilt = np.array([0.0, 0.0, 1.0])
    height = heights[nearest] + (tilt[0] * x[nearest] + tilt[1] * y[nearest]) / tilt[2]
    return furniture.site(transform(site.to_scene, np.array([0, 0, height])), site.to_scene[:3, :3] @ tilt / site.scale)


def site_for(furniture: Furniture, kind: Kind, mark: Mark) -> Site:
    point, normal = np.array(mark.point, float), np.array(mark.normal, float)
    if not normal.any():
        raise PartError("The mark's normal is zero. It must point out of the furniture, such as [0, -1, 0].")
    normal /= np.linalg.norm(normal)
    return _on_surface(furniture, point, normal) if kind.is_grip else _before_opening(furniture, point, normal, kind)
