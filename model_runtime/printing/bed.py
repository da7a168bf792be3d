"""How a solid lies on the bed: which side is down, what holds it there, and what hangs in the air. In millimetres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from manifold3d import Manifold

from ..geometry.boxes import size
from ..geometry.solids import arrays_of, box_of
from ..geometry.surface import Surface
from ..geometry.thickness import thinnest_wall
from ..geometry.transforms import Array, frame_facing
from ..geometry.triangles import normals_and_areas, scatter

SIDES = np.array([[0, -1, 0], [0, 0, -1], [0, 0, 1], [0, 1, 0], [-1, 0, 0], [1, 0, 0]], float)
FIRST_LAYER = 0.1  # what is this near the bed is laid on it: half a layer
STEEPEST = np.sin(np.radians(50))  # a face that leans out farther from upright than this overhangs
LEDGE, LEDGE_DROP = 1.0, 0.6  # an overhang that is within so much of what is three layers below still prints
LONGEST_BRIDGE = 40.0  # of a level ceiling between two walls, with a part-cooling fan
WIDEST_ARCH = 10.0  # of a hole that lies on its side
LEVEL = 0.999  # the cosine within which a ceiling can be bridged
SAMPLES, BEARINGS = 400, 8
STRAY_AREA = 3.0  # square millimetres of overhang: less is a few droops, which no one would support
LEAST_CONTACT = 10.0  # square millimetres: the nozzle drags a smaller piece off the bed
CONTACT_SHARE = 0.04  # of its shadow, or it rocks
SLENDER = 12.0  # a piece that is taller than this many times the side of its contact topples
TO_GAUGE = 0.002  # `thinnest_wall` takes metres; at twice the size it sees a wall of a square millimetre
BED_MARGIN = 5.0  # around what is turned or split to fit, for a skirt or a brim


@dataclass(frozen=True)
class Lying:
    """A solid with its side `down` on the bed."""

    solid: Manifold  # in its own frame
    surface: Surface
    down: Array

    @cached_property
    def _faces(self) -> tuple[Array, Array, Array]:
        """Each face's highest point over the bed, how squarely it looks down, and its area."""
        normals, areas = normals_and_areas(self.surface.triangles)
        heights = -(self.surface.triangles @ self.down).min(axis=1) - self._bed
        return heights, normals @ self.down, areas

    @cached_property
    def _bed(self) -> float:
        return float((-self.surface.bounds @ self.down).min())

    @property
    def height(self) -> float:
        return float(size(self.surface.bounds) @ np.abs(self.down))

    @property
    def contact(self) -> float:
        heights, downward, areas = self._faces
        return float((areas * downward.clip(0))[heights < FIRST_LAYER].sum())

    @property
    def stands(self) -> bool:
        _, downward, areas = self._faces
        return self.contact >= max(
            LEAST_CONTACT, CONTACT_SHARE * areas @ downward.clip(0), (self.height / SLENDER) ** 2
        )

    @cached_property
    def overhang(self) -> float:
        """The area that is neither a short ledge nor a bridge, and so would be printed on air."""
        heights, downward, areas = self._faces
        hanging, overhang = (downward > STEEPEST) & (heights >= FIRST_LAYER), 0.0
        angles = np.linspace(0, 2 * np.pi, BEARINGS, endpoint=False)
        ways = np.column_stack([np.cos(angles), np.sin(angles)]) @ self.frame[:2, :3]
        for chosen, span in (
            (hanging & (downward > LEVEL), LONGEST_BRIDGE),
            (hanging & (downward <= LEVEL), WIDEST_ARCH),
        ):
            points = scatter(self.surface.triangles[chosen], SAMPLES, np.random.default_rng(0))
            if len(points):
                points += np.minimum(LEDGE_DROP, (-points @ self.down - self._bed) / 2)[:, None] * self.down
                reach = self.surface.cast(points.repeat(BEARINGS, axis=0), np.tile(ways, (SAMPLES, 1)))[0]
                reach = reach.reshape(SAMPLES, 2, -1)
                held = (reach.min(axis=(1, 2)) <= LEDGE) | (reach.sum(axis=1).min(axis=1) <= span)
                overhang += areas[chosen].sum() * (1 - held.mean())
        return float(overhang)

    @property
    def needs_supports(self) -> bool:
        return not self.stands or self.overhang > STRAY_AREA

    @property
    def thinnest_wall(self) -> float:
        wall = thinnest_wall(Surface(self.surface.triangles * TO_GAUGE)) / TO_GAUGE
        return float(min(wall, size(self.surface.bounds).min()))

    @cached_property
    def frame(self) -> Array:
        """The turn from the solid's own frame to the bed's."""
        across = np.eye(3)[int(abs(self.down[0]) > 0) * 2]
        return frame_facing(-self.down, np.zeros(3), across).T


def lying_on(solid: Manifold, down: Array) -> Lying:
    vertices, faces = arrays_of(solid)
    return Lying(solid, Surface(vertices[faces]), down)


def laid(solid: Manifold, meant: Array, tallest: float) -> Lying:
    """On the side that it was designed to lie on or, if that needs supports, on the side that needs the least."""
    first = lying_on(solid, meant)
    if first.height <= tallest and not first.needs_supports:
        return first
    others = [Lying(solid, first.surface, down) for down in SIDES if (down != meant).any()]
    return min(
        [first, *others],
        key=lambda one: (one.height > tallest, not one.stands, one.overhang * one.needs_supports, one.height),
    )


def turn_to_fit(solid: Manifold, bed: Array) -> float | None:
    """The degrees about z that fit a solid on the bed: 0 or 90 if they do, and None if nothing does."""
    width, depth, _ = size(box_of(solid))
    for turn, sides in ((0.0, (width, depth)), (90.0, (depth, width))):
        if (np.array(sides) <= bed[:2]).all():
            return turn
    outline, turns = solid.project().hull().to_polygons()[0] @ [1, 1j], np.arange(180)
    turned = outline * np.exp(1j * np.radians(turns))[:, None]
    spare = np.minimum(bed[0] - np.ptp(turned.real, axis=1), bed[1] - np.ptp(turned.imag, axis=1))
    return float(turns[spare.argmax()]) if spare.max() >= 2 * BED_MARGIN else None
