"""The holes by which a grip is held, and the stock around them. Everything here is in millimetres."""

import numpy as np
from manifold3d import CrossSection, Manifold

from ..geometry.transforms import Array
from ..model.fixing import THREADS, Fixing

SEGMENTS = 48
BITE = 0.2  # at any clearance, a screw or an insert is this much wider than its hole
TAPPED_DEPTH = 10.0  # takes a 25 mm screw through an 18 mm front, with room to spare
UNDER_INSERT = 1.5  # for the plastic that an insert pushes before it
UNDER_NUT, PAST_NUT = 3.5, 4.0  # the stock that a nut pulls on, and the room for the screw's end
SPLINE_DEPTH = 0.05  # of the diameter, as on a knurled potentiometer shaft
BELOW = 40.0  # a hole starts this far under the sole, which may follow a curved panel down
FAR = 200.0  # beyond the side of any grip


def circle(diameter: float) -> CrossSection:
    """A polygon that lies outside the circle, so that a hole is never less than asked."""
    return CrossSection.circle(diameter / 2 / np.cos(np.pi / SEGMENTS), SEGMENTS)


def prism(section: CrossSection, low: float, high: float) -> Manifold:
    return section.extrude(high - low).translate((0, 0, low))


def _shaft(fixing: Fixing, clearance: float) -> CrossSection:
    """With its flat, or a tooth, towards +y."""
    wide, flat = fixing.diameter_mm + 2 * clearance, fixing.flat_mm + 2 * clearance
    if fixing.type == "square":
        return CrossSection.square((wide, wide), center=True)
    if fixing.type == "splined":
        angles = np.linspace(0, 2 * np.pi, 2 * fixing.teeth, endpoint=False)
        radii = fixing.diameter_mm * np.tile([0.5, 0.5 - SPLINE_DEPTH], fixing.teeth)
        star = CrossSection.even_odd([radii[:, None] * np.column_stack([np.sin(angles), np.cos(angles)])])
        return star.offset(clearance, quality=SEGMENTS)
    low, high = {"d-shaft": (-wide, flat - wide / 2), "double-d": (-flat / 2, flat / 2), "round": (-wide, wide)}[
        fixing.type
    ]
    return circle(wide) ^ CrossSection.square((2 * wide, high - low)).translate((-wide, low))


def section(fixing: Fixing, clearance: float) -> CrossSection:
    """The outline of the hole that a shaft, a screw or an insert goes into."""
    if fixing.is_shaft:
        return _shaft(fixing, clearance).rotate(-fixing.bearing_deg)
    thread = THREADS[fixing.thread]
    drill, held = {"tapped": (thread.tap_drill, thread.major), "insert": thread.insert[:2]}.get(
        fixing.hold, (thread.major, np.inf)
    )
    return circle(min(drill + 2 * clearance, held - BITE))


def depth(fixing: Fixing, clearance: float) -> float:
    if fixing.is_shaft:
        return fixing.depth_mm + clearance
    thread = THREADS[fixing.thread]
    nut = UNDER_NUT + thread.nut[1] + 2 * clearance + PAST_NUT
    return {"tapped": TAPPED_DEPTH, "insert": thread.insert[2] + UNDER_INSERT, "nut": nut}[fixing.hold]


def radius_of(outline: CrossSection) -> float:
    points: Array = np.vstack(outline.to_polygons())
    return float(np.linalg.norm(points, axis=1).max())


def _nut(fixing: Fixing, clearance: float) -> CrossSection:
    """With its flats towards x."""
    return CrossSection.circle((THREADS[fixing.thread].nut[0] + 2 * clearance) / np.sqrt(3), 6).rotate(30)


def boss_radius(fixing: Fixing, clearance: float, wall: float) -> float:
    """Of the least stock that holds the hole."""
    if not fixing.is_shaft and fixing.hold == "nut":
        return radius_of(_nut(fixing, clearance)) + wall
    return max(radius_of(section(fixing, clearance)), fixing.collar_mm[0] / 2 + clearance) + wall


def boss(fixing: Fixing, clearance: float, wall: float) -> Manifold:
    """From the sole at z = 0, with its top edge bevelled."""
    radius, top = boss_radius(fixing, clearance, wall), depth(fixing, clearance)
    outline = circle(2 * radius)
    if not fixing.is_shaft and fixing.hold == "nut":  # squared off, or the slot's mouth would have feather edges
        half = _nut(fixing, clearance).bounds()[2] + wall
        outline = (outline + CrossSection.square((2 * half, radius)).translate((-half, -radius))).hull()
    return (prism(outline, 0, top + wall / 2) + prism(circle(2 * radius - wall), 0, top + wall)).hull()


def hole(fixing: Fixing, clearance: float, turns_freely: bool = False) -> Manifold:
    """Up from the sole at z = 0. A nut slides in from -y. With `turns_freely` a shaft's is round, to turn about it."""
    outline = section(fixing, clearance)
    cut = prism(circle(2 * radius_of(outline)) if turns_freely else outline, -BELOW, depth(fixing, clearance))
    if fixing.collar_mm[0]:
        cut += prism(circle(fixing.collar_mm[0] + 2 * clearance), -BELOW, fixing.collar_mm[1] + clearance)
    if not fixing.is_shaft and fixing.hold == "nut":
        nut = _nut(fixing, clearance)
        slot = (nut + nut.translate((0, -FAR))).hull()
        cut += prism(slot, UNDER_NUT, UNDER_NUT + THREADS[fixing.thread].nut[1] + 2 * clearance)
    return cut
