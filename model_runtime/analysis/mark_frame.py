"""From a mark to the frame that the part is made in."""

import numpy as np

from ..errors import PartError
from ..geometry.boxes import OUTWARD
from ..geometry.surface import Surface
from ..geometry.transforms import OUT, Array, transform
from ..model.kinds import DRAWER, Kind
from ..model.request import Mark
from .furniture import UP, Furniture, Site, horizontal

MISSES = "The mark misses the furniture: {}. Marks are in metres with Z up, and the normal points out of the furniture."
NO_SURFACE = MISSES.format("there is no surface there to mount on")

# These three are the z of a unit normal.
FACES_UP = 0.7  # over 45 degrees: the mark is on a top or an underside
UPRIGHT = 0.2  # a door that leans less than this was meant to be upright, and the click was on a bevel
GRAZING = 0.6  # a face turned farther from the mark's normal is the side of a hole or a moulding

MOST_TURN = np.radians(20)  # a normal this near to square with the walls was meant to be square
NEARBY = 0.2  # metres around a grip's mark: all that is searched for its surface
SEARCH = np.linspace(-0.04, 0.04, 21)  # wider than the hole that a knob leaves
ABOVE, BELOW = 0.02, 0.15  # how far the surface may be in front of the mark, and behind it
SIDEWAYS_COST = 0.3  # a surface beside the mark is likelier to be meant than one as far behind it, down a hole
FOOT = 0.013  # the radius of the patch whose slope a grip takes
UNDER = 0.95  # of the shortest grip of a kind: the radius of the surface that such a grip spans
ALIKE = 0.5  # of a slope's angle: a face that differs by less has that slope
MOSTLY = 0.8  # of the surface under a grip
FOOT_STEP = 0.012  # a surface this far above or below that patch is another one


def _before_opening(furniture: Furniture, point: Array, normal: Array, kind: Kind) -> Site:
    """The frame for a door or drawer: at the mark, and square to the furniture's walls."""
    if kind is DRAWER and abs(normal[2]) > FACES_UP:
        raise PartError("A drawer slides out level, but the mark's normal points up or down. Mark the front.")
    if kind is DRAWER or abs(normal[2]) < UPRIGHT:
        normal = horizontal(furniture.squared(np.arctan2(normal[1], normal[0]), MOST_TURN))
    site = furniture.site(point, normal)
    low, high = site.furniture.bounds
    if (low[:2] > 0).any() or (high[:2] < 0).any():
        raise PartError(MISSES.format("nothing lies behind it"))
    if low[2] > 0:
        raise PartError(MISSES.format("its normal points at the furniture"))
    return site


def _upright_or_level(furniture: Furniture, normal: Array) -> Array:
    """The direction nearest to a normal that is square to the furniture."""
    squares = np.array([*furniture.facings, *furniture.diagonals, UP, -UP])
    return squares[(squares @ normal).argmax()]


def _on_surface(furniture: Furniture, point: Array, normal: Array, kind: Kind) -> Site:
    """The frame for a grip: square on the surface at the mark, which may have a hole in it where the old knob sat."""
    nearby = furniture.moved(np.eye(4)).near(point + OUTWARD * NEARBY * furniture.scale)
    if not len(nearby):
        raise PartError(NO_SURFACE)
    to_scene = furniture.frame(point, normal)
    site = Site(Surface(transform(np.linalg.inv(to_scene), nearby)), to_scene)
    x, y = (grid.ravel() for grid in np.meshgrid(SEARCH, SEARCH))
    distance, hit = site.furniture.cast(np.column_stack([x, y, np.full(len(x), ABOVE)]), -OUT)
    heights = ABOVE - distance
    nearest = (np.abs(heights) + SIDEWAYS_COST * np.hypot(x, y)).argmin()
    if heights[nearest] < -BELOW:
        raise PartError(NO_SURFACE)
    around = (np.hypot(x - x[nearest], y - y[nearest]) < FOOT) & (np.abs(heights - heights[nearest]) < FOOT_STEP)
    normals = site.furniture.normals[hit] * np.sign(site.furniture.normals[hit, 2:])
    tilt = np.median(normals[around], axis=0)
    tilt /= np.linalg.norm(tilt)
    if tilt[2] < GRAZING:
        tilt = OUT
    height = heights[nearest] + (tilt[0] * x[nearest] + tilt[1] * y[nearest]) / tilt[2]
    out = site.to_scene[:3, :3] @ tilt / site.scale
    # A panel that slopes does so all the way under a grip. The side of a moulding does not, and the grip stands square.
    square = _upright_or_level(furniture, out)
    under = (heights > height - ABOVE) & (np.hypot(x, y) < UNDER * kind.smallest[0])
    is_alike = normals[under] @ tilt > np.cos(ALIKE * np.arccos(min(square @ out, 1)))
    is_moulding = under.any() and is_alike.mean() < MOSTLY
    return furniture.site(transform(site.to_scene, height * OUT), square if is_moulding else out)


def from_above(furniture: Furniture, mark: Mark | None) -> Mark:
    """A lid's mark: the one given if it faces up, and otherwise over the middle of the furniture."""
    if mark and mark.normal[2] > FACES_UP * np.linalg.norm(mark.normal):
        return Mark(mark.point, (0.0, 0.0, 1.0))
    x, y, _ = furniture.bounds.mean(axis=0)
    return Mark((x, y, furniture.bounds[1, 2]), (0.0, 0.0, 1.0))


def site_for(furniture: Furniture, kind: Kind, mark: Mark) -> Site:
    """The furniture in the frame that a part of this kind is made in. Raises if the mark misses it."""
    point, normal = np.array(mark.point, float), np.array(mark.normal, float)
    if not normal.any():
        raise PartError("The mark's normal is zero. It must point out of the furniture, such as [0, -1, 0].")
    normal /= np.linalg.norm(normal)
    return (
        _on_surface(furniture, point, normal, kind) if kind.is_grip else _before_opening(furniture, point, normal, kind)
    )
