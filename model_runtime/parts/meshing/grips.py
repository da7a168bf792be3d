"""Meshes knobs, portholes and handles: a profile is turned about an axis, or an outline swept along a path."""

import numpy as np
from manifold3d import Manifold

from ...geometry.boxes import size
from ...geometry.solids import arrays_of, box_of
from ...geometry.surface import Surface
from ...geometry.thickness import MIN_WALL, thinnest_wall
from ...geometry.transforms import Array
from ...model.kinds import FINGER_ROOM
from ...networks.curve_coding import Curves
from ..fit_grip import flat_footed
from .sweep import Fineness, capped, outline, skinned, stacked, traced

WALL = 1.25 * MIN_WALL  # the thinnest that a rod, a neck or a pointer is made
LARGE = 0.1  # a turned part any wider has twice the segments
LEAST_FLUTE, FLUTE_COUNTS = 0.06, (5, 18)  # the depth as a share of the radius
LEAST_POINTER, MOST_POINTER = 0.035, 0.75  # of the height
FLAT_TOP = 0.02  # of the height: a top that rises or dips by less is flat
ON_FOOT = 0.2  # of the height: a path that starts lower stands on its own end, and one that starts higher on posts
TIGHTEST_BEND = 0.7  # of a rod's thickness: round a tighter one it would cross itself, so that is mitred
LEAST_ROSE = 0.05  # of the height
EASED = 0.0007  # metres taken off the edge of a rod's end, a rose or a pointer
ASKEW = 3e-5  # metres: an edge that met another exactly would leave two vertices in one place
SPARE_ROOM = 0.001  # beyond FINGER_ROOM


def _filling(solid: Manifold, box: Array) -> Manifold:
    """Stretched to the box, which bends leave it a little short of."""
    own = box_of(solid)
    return solid.translate(tuple(-own[0])).scale(tuple(size(box) / size(own))).translate(tuple(box[0]))


def _pointer(pointer: Array, halves: Array, low: float, top: float) -> Manifold:
    """The bar that a dial is turned by, or the ridge that shows its setting. It points up."""
    _, half, start, end, tip = pointer
    half, start, end = max(half * halves[0], WALL / 2), min(start, 1.4) - 1, np.clip(end, 1.6, 1.97) - 1
    sides = np.array([half, (end - start) * halves[1] / 2])
    rings = stacked(outline(0.4, 2), sides - EASED * np.c_[[0, 0, 1]], np.array([low, top - EASED, top]))
    rings[..., 0] *= np.interp(rings[..., 1], [0, sides[1]], [1, np.clip(tip, WALL / 2 / half, 1)])
    return skinned(capped(rings + np.array([0, (start + end) * halves[1] / 2, 0])))


def turned_part(curves: Curves, box: Array, fineness: Fineness) -> Manifold:
    halves, height, (depth, count) = size(box)[:2] / 2, size(box)[2], curves["flutes"]
    (radii, levels, bends, fluted), radius, rise = curves["profile"].T.copy(), halves.min(), curves["pointer"][0]
    rise, depth = min(rise, MOST_POINTER) * (rise > LEAST_POINTER), depth * (depth > LEAST_FLUTE)
    radii = np.r_[np.maximum(radii[:-1] / radii.max() * radius, WALL * 0.7), 0]
    levels[0] = 0
    levels[-1] = levels[-2] if abs(levels[-1] - levels[-2]) < FLAT_TOP * levels.max() else levels[-1]
    levels = np.r_[0, np.maximum(levels[1:] / levels.max(), 0.05)] * (top := (1 - rise) * height)
    levels = np.interp(levels, [0, levels[1], top], [0, max(levels[1], min(WALL, 0.9 * top)), top])  # a rose is a wall
    line = traced(np.column_stack([radii, levels, depth * radii * (fluted > 0.5)]), bends * radius, fineness)
    line = line[:-1] if line[-1, 1] == line[-2, 1] else line  # a flat top is closed by a lid
    if depth:
        count = int(np.clip(round(count), *FLUTE_COUNTS))
        pattern = np.tile([0, 0, 1, 1] if count % 2 else [0, 0, 1], count)
        angles = np.linspace(0, 2 * np.pi, len(pattern), endpoint=False)
        ring = np.column_stack([np.cos(angles), np.sin(angles)])
    else:
        ring = outline(curves["outline"][0], fineness.quarter * (4 if 2 * radius > LARGE else 2))
        pattern = np.zeros(len(ring), int)
    rings = stacked(ring, np.tile(halves / radius, (len(line), 1)), line[:, 1])
    rings[..., :2] *= (line[:, :1] - line[:, 2:] * pattern)[..., None]
    solid = skinned(capped(rings))
    if rise:
        face = line[line[:, 1] > 0.6 * line[:, 1].max()]  # the pointer stays within it, and is sunk below all of it
        solid += _pointer(curves["pointer"], halves * face[:, 0].max() / radius, 0.5 * face[:, 1].min(), height)
    return _filling(solid, box)


def _swept(line: Array, ring: Array) -> Array:
    """Rings along a line in the xz plane, whose other columns are half widths and half thicknesses."""
    steps = np.diff(line[:, :2], axis=0)
    normals = steps[:, ::-1] * [-1, 1] / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-9)
    before, after = np.vstack([normals[:1], normals]), np.vstack([normals, normals[-1:]])
    mitres = (before + after) / np.maximum(1 + (before * after).sum(axis=1, keepdims=True), 0.5)
    x, z = np.moveaxis(line[:, None, :2] + mitres[:, None] * (line[:, 3:] * ring[:, 1])[..., None], 2, 0)
    return np.dstack([x, line[:, 2:3] * ring[:, 0], z])


def _post(post: Array, ring: Array, rod: Array, sides: Array, is_foot: bool) -> Manifold | None:
    """What stands under the point `rod` of a handle's line: a post and its rose or, at a foot, only the rose."""
    (_, top, foot, rose), (_, level, half_width, half_thickness) = post, rod
    foot, rose = max(min(foot, 1) * sides[1] / 2, WALL * 0.7), max(rose * sides[2], WALL) * (rose > LEAST_ROSE)
    top = min(max(top * sides[1] / 2, WALL * 0.7), 0.85 * half_width)
    has_rose = rose and foot > 2 * EASED + (max(half_width, half_thickness) if is_foot else top)
    rows = [(foot, 0.0), (foot, rose - EASED), (foot - EASED, rose)] if has_rose else [] if is_foot else [(foot, 0.0)]
    rows += [] if is_foot else [(top, rose), (top, level)] if has_rose else [(top, level)]
    radii, levels = np.reshape(rows, (-1, 2)).T
    return skinned(capped(stacked(ring, np.c_[radii, radii], levels))) if rows else None


def _footed(rod: Manifold, box: Array) -> Manifold:
    """Cut off at the surface. A long bow meets that so flatly that its toes would be thin, so they are blunted."""
    rod = _filling(rod.trim_by_plane((0, 0, 1), EASED / 10), box)
    vertices, faces = arrays_of(rod)
    return _filling(flat_footed(rod), box) if thinnest_wall(Surface(vertices[faces])) < MIN_WALL else rod


def rod_handle(curves: Curves, box: Array, fineness: Fineness) -> Manifold:
    (length, width, proud), (along, levels, bends, widths, thicknesses) = size(box), curves["path"].T
    halves = np.clip(thicknesses * proud, WALL, max(proud - FINGER_ROOM - SPARE_ROOM, WALL)) / 2
    is_footed, reach = levels[0] < ON_FOOT, length / 2 - halves[0]
    x = -reach * (1 - np.r_[np.maximum.accumulate(along[:-1]).clip(0, 0.95), 1])
    z = np.r_[levels[0] * (not is_footed), levels[1:]] / levels.max() * (proud - halves[-1])
    half = np.column_stack([x, z, np.maximum(np.minimum(widths, 1) * width, WALL) / 2, halves])
    half[:, 2:] = np.where(np.ptp(half[:, 2:], axis=0) < EASED / 2, half[:, 2:].mean(axis=0), half[:, 2:])
    half[:, 1] = np.where(z[-1] - z < EASED / 2, z[-1], z)
    bends = bends * length / 2
    bends *= bends > TIGHTEST_BEND * 2 * halves
    line = traced(np.vstack([half, half[-2::-1] * [-1, 1, 1, 1]]), np.r_[bends, bends[-2::-1]], fineness)

    outward = (line[0] - line[1]) * [1, 1, 0, 0]
    outward /= np.linalg.norm(outward)
    if is_footed:  # it runs on into the surface, and is cut off there
        rod, line = line[0], np.vstack([line[0] + outward * 2 * halves[0] / max(-outward[1], 0.2), line[1:]])
    else:  # a loop on each side of a post keeps its joint from the rest of the rod
        loop = 1.3 * line[:, 2].max()
        at = max(-reach * (1 - min(curves["post"][0], 0.7)), line[0, 0] + loop)
        rod, *loops = np.column_stack([np.interp([at, at - loop, at + loop], line[:, 0], c) for c in line.T])
        added = [row for row in loops if line[0, 0] < row[0] < 0 and np.abs(line[:, 0] - row[0]).min() > EASED]
        line = np.vstack([line[0] + EASED * (outward - [0, 0, 1, 1]), line, *added])
        line = line[line[:, 0].argsort()]
    ring = outline(curves["outline"][0], fineness.quarter)
    mirrored = line[line[:, 0] < -EASED / 10][::-1] * [-1, 1, 1, 1]
    solid = skinned(capped(_swept(np.vstack([line[line[:, 0] < EASED / 10], mirrored]), ring)))
    if post := _post(curves["post"], ring, rod, size(box), is_footed):
        solid += post.translate((rod[0], ASKEW, 0)) + post.translate((-rod[0], ASKEW, 0))
    return _footed(solid, box) if is_footed else _filling(solid, box)


def cup_handle(curves: Curves, box: Array, fineness: Fineness) -> Manifold:
    """A shell that is open below, swept half way round an upright axis on the surface."""
    (length, height, proud), (radii, levels, bends) = size(box), curves["profile"].T
    points = np.column_stack([np.r_[radii[:-1], 0] / radii.max() * proud, np.r_[0, levels[1:]] / levels.max() * height])
    outer, wall = traced(points, bends * proud, fineness), max(curves["wall"][0], WALL)
    ring = outline(curves["outline"][0], 2 * fineness.quarter)
    arch = np.vstack([[1, 0], ring[ring[:, 1] > 1e-6], [-1, 0]])
    outside = stacked(arch, outer[:, :1] * [length / 2 / proud, 1], outer[:, 1])[..., [0, 2, 1]]
    inside = outside * (1 - wall / np.array([length / 2, height, proud]))
    shell = np.concatenate([inside[:1], outside]), inside[::-1]
    soles = np.array([outside[:, 0], inside[:, 0]]), np.array([inside[:, -1], outside[:, -1]])
    return _filling(skinned(grid[::-1] for grid in (*shell, *soles)), box)
