"""Finds what a missing grip was held by: screw holes and shafts. All is in a slot's frame, in true metres."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..geometry.boxes import OUTWARD
from ..geometry.components import components, paired_edges, welded
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..geometry.triangles import normals_and_areas
from ..model.fixing import CENTRES, DEPTHS, MM, TEETH, Fixing

HOLE_WIDTHS = (0.0024, 0.012)  # an M3's core, and a countersink for an M5
FACING = 0.95  # the z of the normal of a face that a hole may be in, which lets a front be bowed
OUT_OF_ROUND = 0.2  # of its radius: a rim that strays farther is a slot or a keyhole
SHALLOWEST = 0.003  # anything shallower is a dimple
HEADROOM = 0.03  # a hole with something this near in front of it is hidden
LEVEL = 0.0015  # points this close in depth are on one face
MOST_RIMS = 2000  # more round rims than this are a grille's

MARK_DOUBT = 0.02  # a click this far from a hole, or from the line between two, still means it
OFF_SQUARE = np.radians(3)  # holes farther from level or plumb are not a pair
SAME_WIDTH = 0.001
MOST_IN_LINE = 6  # more holes about the mark are for shelf pins or air
THREAD_FOR = {"M3": 0.0039, "M4": 0.0054, "M5": 0.0066}  # the widest hole that is drilled for each

SEARCHED = OUTWARD * [CENTRES[1] * MM / 2, CENTRES[1] * MM / 2, DEPTHS[1] * MM]  # all that can matter at a mark
SHAFT_SEARCH = np.linspace(-0.012, 0.012, 17)  # around the mark, at steps that miss no shaft
SHAFT_WIDTHS = (0.0025, 0.0135)  # anything wider is a knob already
PANEL_RADIUS = 0.014  # from a shaft's axis: clear of its nut, and within the recess that it may stand in
TIP = 0.0015  # a shaft is measured this far under its tip, past the chamfer
RAYS = 360
ON_FLAT = 2e-5  # points this near a line are on it
LEAST_FLAT = 0.45  # of the diameter: a shorter straight edge is a facet of a round shaft
SQUARE = 0.95  # of the square on its width: a section with this much area is one
LEAST_TOOTH = 0.02  # of the diameter: a smaller ripple is not a spline
SAME_SECTION = 5e-5


@dataclass(frozen=True)
class Hole:
    centre: Array  # on the face that it is drilled in
    diameter: float


@dataclass(frozen=True)
class Mounting:
    point: Array  # on the panel: a shaft's root, or the middle of the screws
    fixing: Fixing


def _around(count: int) -> Array:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])


def _rims(triangles: Array) -> list[Hole]:
    """The small round loops among the edges at which the faces that look along z end."""
    lengths = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2)
    triangles = triangles[lengths.min(axis=1) < HOLE_WIDTHS[1]]
    triangles = triangles[np.abs(normals_and_areas(triangles)[0][:, 2]) > FACING]
    if not len(triangles):
        return []
    vertices, faces, _ = welded(triangles)
    face, corner = np.divmod(paired_edges(faces)[1], 3)
    edges = np.column_stack([faces[face, corner], faces[face, (corner + 1) % 3]])
    edges = edges[np.linalg.norm(vertices[edges[:, 0]] - vertices[edges[:, 1]], axis=1) < HOLE_WIDTHS[1]]
    labels = components(edges, len(vertices))
    corners, sides = np.bincount(labels), np.bincount(labels[edges[:, 0]], minlength=labels.max(initial=0) + 1)
    loops, rims = np.flatnonzero((corners == sides) & (corners > 3)), []
    for loop in loops if len(loops) <= MOST_RIMS else ():
        ends = vertices[edges[labels[edges[:, 0]] == loop]]
        centre = np.average(ends.mean(axis=1), 0, np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1))
        radii = np.linalg.norm(ends - centre, axis=2)
        if HOLE_WIDTHS[0] <= 2 * radii.max() <= HOLE_WIDTHS[1] and np.ptp(radii) < OUT_OF_ROUND * radii.max():
            rims.append(Hole(centre, 2 * float(radii.max())))
    return rims


def screw_holes(furniture: Surface) -> list[Hole]:
    """Every hole of a screw's size that is open to +z, whether it has walls or is only a gap in a sheet."""
    holes: list[Hole] = []
    for rim in sorted(_rims(furniture.triangles), key=lambda rim: -rim.centre[2]):
        spots, level = rim.centre + np.vstack([np.zeros(3), 0.75 * rim.diameter * _around(8)]), rim.centre[2]
        inside, *beside = level - furniture.heights(spots[:, 0], spots[:, 1], level + HEADROOM)
        is_far_end = any(np.linalg.norm((hole.centre - rim.centre)[:2]) < rim.diameter / 2 for hole in holes)
        if inside > SHALLOWEST and np.abs(beside).max() < LEVEL and not is_far_end:
            under_countersink = furniture.walls_around(rim.centre - [0, 0, SHALLOWEST]).sum(axis=0).max()
            holes.append(Hole(rim.centre, min(rim.diameter, float(under_countersink))))
    return holes


def _screws(holes: tuple[Hole, ...]) -> Mounting:
    thread = next((name for name, widest in THREAD_FOR.items() if holes[0].diameter < widest), "M4")
    x, y, _ = holes[-1].centre - holes[0].centre
    bearing = (45 - np.degrees(np.arctan2(y, x))) % 180 - 45
    fixing = Fixing("screws", round(float(np.hypot(x, y)) / MM, 2), thread, is_modelled=True, bearing_deg=bearing)
    return Mounting((holes[0].centre + holes[-1].centre) / 2, fixing)


def _holes_within(furniture: Surface, reach: float) -> list[Hole]:
    """Those near enough to the mark's level to be in the same front."""
    near = furniture.near(OUTWARD * [reach, reach, HEADROOM])
    return [hole for hole in screw_holes(Surface(near)) if abs(hole.centre[2]) < MARK_DOUBT] if len(near) else []


def hole_at_mark(furniture: Surface) -> Mounting | None:
    holes = [hole for hole in _holes_within(furniture, 2 * MARK_DOUBT) if np.hypot(*hole.centre[:2]) < MARK_DOUBT]
    return _screws((holes[0],)) if len(holes) == 1 else None


def holes_about_mark(furniture: Surface) -> Mounting | None:
    """The two like holes, level or plumb, that the origin lies most nearly midway between."""
    holes, pairs = _holes_within(furniture, CENTRES[1] * MM / 2), []
    for along in range(2):
        in_line = [hole for hole in holes if abs(hole.centre[1 - along]) < MARK_DOUBT]
        in_line.sort(key=lambda hole: hole.centre[along])
        for first, last in combinations(in_line if len(in_line) <= MOST_IN_LINE else (), 2):
            span = last.centre - first.centre
            if (
                first.centre[along] - MARK_DOUBT < 0 < last.centre[along] + MARK_DOUBT
                and span[along] >= CENTRES[0] * MM
                and abs(span[1 - along]) < OFF_SQUARE * span[along]
                and abs(first.diameter - last.diameter) < SAME_WIDTH
            ):
                pairs.append(_screws((first, last)))
    return min(pairs, key=lambda pair: (round(np.hypot(*pair.point[:2]) / MM), pair.fixing.centres_mm), default=None)


def _radii(furniture: Surface, centre: Array, level: float) -> Array:
    """How far a post reaches from `centre` in each direction, as rays from outside meet it."""
    ways = _around(RAYS)
    return PANEL_RADIUS - furniture.cast([*centre[:2], level] + PANEL_RADIUS * ways, -ways)[0]


def _section(radii: Array) -> tuple[Array, Fixing]:
    """The axis and the kind of a shaft, from its outline about a point inside it."""
    ways = _around(RAYS)[:, :2]
    outline = radii[:, None] * ways
    steps = np.roll(outline, -1, axis=0) - outline
    normals = steps[:, ::-1] * [1, -1] / np.linalg.norm(steps, axis=1, keepdims=True)
    heights = normals @ outline.T
    on_edge = heights > heights.max(axis=1, keepdims=True) - ON_FLAT
    is_edge = on_edge.diagonal()  # the step lies along the outline's hull
    along = normals[:, ::-1] * [-1, 1] @ outline.T
    lengths = is_edge * (np.where(on_edge, along, -np.inf).max(axis=1) - np.where(on_edge, along, np.inf).min(axis=1))
    flat, widest = lengths.argmax(), np.ptp(heights, axis=1).max()
    across, bearing = np.ptp(heights[flat]), float(np.degrees(np.arctan2(*normals[flat])))
    middle = normals[flat] * (heights[flat].max() - across / 2)
    middle += normals[flat, ::-1] * [-1, 1] * (along[flat].max() + along[flat].min()) / 2
    if np.pi * (radii**2).mean() > SQUARE * across**2 and np.ptp(along[flat]) < across / SQUARE:
        return middle, Fixing("square", diameter_mm=across / MM, bearing_deg=bearing)
    if lengths[flat] > LEAST_FLAT * widest:
        is_double = (lengths[normals @ normals[flat] < -FACING] > SQUARE * lengths[flat]).any()
        axis = middle + normals[flat] * (0 if is_double else (widest - across) / 2)
        sizes = {"diameter_mm": widest / MM, "flat_mm": across / MM, "bearing_deg": bearing}
        return axis, Fixing("double-d" if is_double else "d-shaft", **sizes)
    axis = np.average(outline, 0, radii**2) * 2 / 3  # the centroid
    ripples = np.fft.rfft(radii)[: TEETH[1] + 1] / RAYS
    teeth = TEETH[0] + int(np.abs(ripples[TEETH[0] :]).argmax())
    reach = np.linalg.norm(outline - axis, axis=1)
    if np.ptp(reach) < reach.max() * (1 - np.cos(np.pi / teeth)) + LEAST_TOOTH * widest:
        return axis, Fixing("round", diameter_mm=2 * reach.max() / MM)
    tooth = float(np.degrees(np.arctan2(*(outline - axis)[reach.argmax()])))
    return axis, Fixing("splined", diameter_mm=2 * reach.max() / MM, teeth=teeth, bearing_deg=tooth)


def shaft_at_mark(furniture: Surface) -> Mounting | None:
    """A slim post that stands alone on a panel, with the origin on its tip or beside its root."""
    x, y = (grid.ravel() for grid in np.meshgrid(SHAFT_SEARCH, SHAFT_SEARCH))
    heights = furniture.heights(x, y, DEPTHS[1] * MM)
    top = heights.max()
    tip = np.column_stack([x, y])[heights > top - TIP]
    if not len(tip) or np.ptp(tip, axis=0).max() > SHAFT_WIDTHS[1]:
        return None
    centre = tip.mean(axis=0)
    x, y = (centre + PANEL_RADIUS * _around(16)[:, :2]).T
    ring = furniture.heights(x, y, DEPTHS[1] * MM)
    panel = ring.max()
    if not (DEPTHS[0] * MM + TIP < top - panel < DEPTHS[1] * MM and ring.min() > panel - LEVEL):
        return None
    for _ in range(2):  # the second time, from its axis
        radii = _radii(furniture, centre, top - TIP)
        if not (radii.min() > 0 and SHAFT_WIDTHS[0] < 2 * radii.mean() < SHAFT_WIDTHS[1]):
            return None
        shift, fixing = _section(radii)
        centre = centre + shift
    radii, levels = _radii(furniture, centre, top - TIP), np.arange(top - TIP, panel, -MM / 4)
    lower = np.array([_radii(furniture, centre, level) for level in levels])
    wider = (lower > radii + SAME_SECTION).any(axis=1)
    if (lower < radii / 2).all(axis=1).any():  # a neck: this is a small knob
        return None
    collar = (2 * lower.max() / MM, (levels[wider.argmax() - 1] - panel) / MM) if wider.any() else (0.0, 0.0)
    fixing = replace(fixing, depth_mm=(top - panel) / MM, collar_mm=collar, is_modelled=True)
    return Mounting(np.array([*centre, panel]), fixing)


def without_shaft(furniture: Surface, shaft: Fixing) -> Surface:
    """With the shaft at the origin pressed flat into its panel. Every triangle keeps its number."""
    triangles = furniture.triangles.copy()
    x, y, z = triangles.transpose(2, 0, 1)
    z[(np.hypot(x, y) < PANEL_RADIUS) & (z > 0) & (z < shaft.depth_mm * MM + TIP)] = 0
    return Surface(triangles)
