"""Meshes a door or a drawer's front: its edge is swept round its outline, and its moulding round each panel."""

from itertools import pairwise

import numpy as np
from manifold3d import Manifold

from ...geometry.boxes import OUTWARD, size
from ...geometry.thickness import MIN_WALL
from ...geometry.transforms import Array
from ...networks.curve_coding import Curves
from .sweep import Fineness, lid, skinned, traced, tube

WALL = 1.4 * MIN_WALL  # the least that a moulding leaves of the board
LEVEL = 0.0006  # depths that differ by less are one flat
LEAST_BEVEL = 0.0008  # no edge is left sharper
LEAST_RELIEF = 0.001  # a shallower panel, slat or recess is none
LEAST_RADIUS, LEAST_RISE = 0.003, 0.006  # of a rounded corner, and of an arch
LEAST_PANEL = 0.11  # a front is divided into none smaller
MOST_EDGE, MOST_FRAME, MOST_MOULDING = 0.12, 0.22, 0.36  # of the front's shorter side; the last, of a panel's
LAND = 0.004  # of the frame stays flat, inside its edge
SLAT_PITCHES = 0.02, 0.12
SLAT_FLATS = 0.1, 0.92  # the least and most of a slat that is flat, and of the rest that falls
UNDER_FRAME = 0.0008  # slats lie this far below the frame's face
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


def _levelled(depths: Array) -> Array:
    """With the highest point on the face, and runs of nearly one depth made flat."""
    depths = depths - depths.min()
    for run in np.split(depths, np.flatnonzero(np.abs(np.diff(depths)) > LEVEL) + 1):
        if np.ptp(run) < 2 * LEVEL:
            run[:] = run.mean() * (run.mean() > LEVEL)
    return depths - depths.min()


def _moulding(curve: Array, depths: Array, widest: float, fineness: Fineness) -> Array:
    """Insets and depths, (n, 2), from the start of a curve. One that is too wide for its place is narrowed."""
    insets = np.r_[0, curve[1:, 0].cumsum()]
    scale = min(1, widest / max(insets[-1], LEAST_BEVEL))
    line = traced(np.column_stack([scale * insets, depths]), curve[:, 2], fineness)
    while len(line) > 1 and abs(line[-1, 1] - line[-2, 1]) < LEVEL / 100:  # the flat that follows takes this in
        line = line[:-1]
    return line


def _spans(low: float, high: float, count: float, bar: float, first: float = 1.0) -> Array:
    """Where each panel begins and ends along one side, (n, 2)."""
    count = int(np.clip(round(count), 1, max(1, (high - low + bar) // (LEAST_PANEL + bar))))
    shares = np.r_[first, np.ones(count - 1)]
    lengths = (high - low - (count - 1) * bar) * shares / shares.sum()
    ends = low + (lengths + bar).cumsum() - bar
    return np.column_stack([ends - lengths, ends])


def _rings(box: Array, insets: Array, levels: Array, drops: Array) -> Array:
    """A ring for each inset from a rectangle, with as many points along its top as `drops` lowers them by."""
    (left, bottom), (right, top) = box[0, :, None] + insets, box[1, :, None] - insets
    x = np.linspace(left, right, len(drops), axis=1)
    y = np.hstack([np.broadcast_to(bottom[:, None], x.shape), top[:, None] - drops])
    return np.dstack([np.hstack([x, x[:, ::-1]]), y, np.broadcast_to(levels[:, None], y.shape)])


def _rim(box: Array, xs: Array, ys: Array, line: Array, radius: float, quarter: int) -> Array:
    """Rings round the outline, at each inset and z of `line`, with points at `xs` and `ys` between the corners."""
    insets, rings = line[:, :1, None], []
    for number, (corner, between) in enumerate(zip(CORNERS, (xs, ys, xs[::-1], ys[::-1]), strict=True)):
        angles = np.pi / 2 * (number + 2 + np.linspace(0, 1, quarter + 1 if radius else 1))
        centre = box.mean(axis=0) + corner * (size(box) / 2 - np.maximum(radius, insets))
        arc = centre + np.maximum(radius - insets, 0) * np.column_stack([np.cos(angles), np.sin(angles)])
        side = np.repeat(arc[:, -1:], len(between), axis=1)
        side[..., number % 2] = between
        rings += [arc, side]
    across = np.hstack(rings)
    return np.dstack([across, np.broadcast_to(line[:, 1:], across.shape[:2])])


def _slatted(rings: Array, slats: Array, crest: float) -> list[Array]:
    """A panel's grids, with louvres or planks across its floor. Its rings have four corners."""
    _, pitch, flat, falling, upright = slats
    rings = np.roll(rings, int(upright > 0.5), axis=1)
    (start, end), outer = rings[-1, [[0, 1], [3, 2]]], rings[-2]
    count = max(1, round(float(np.linalg.norm(end[0] - start[0]) / np.clip(pitch, *SLAT_PITCHES))))
    flat = np.clip(flat, *SLAT_FLATS)
    rise = (1 - flat) * (1 - np.clip(falling, *SLAT_FLATS))
    shares = np.r_[(np.arange(count)[:, None] + [0, rise, rise + flat]).ravel() / count, 1]
    teeth = start + shares[:, None, None] * (end - start)
    is_crest = np.arange(len(teeth)) % 3 > 0
    teeth[is_crest, :, 2] = crest
    # The moulding's last faces meet every trough, and each slat has a quad at either end.
    troughs, nearer = teeth[::3], np.arange(count + 1) > count // 2
    sides = np.array([[troughs[:, 0], outer[np.where(nearer, 3, 0)]], [outer[np.where(nearer, 2, 1)], troughs[:, 1]]])
    ends = np.lib.stride_tricks.sliding_window_view(teeth, 4, axis=0)[::3].transpose(0, 1, 3, 2)
    lids = [lid(slat[0]) for slat in ends] + [lid(slat[1, ::-1]) for slat in ends]
    return [tube(rings[:-1]), rings[-2:, :2], rings[-2:, 2:], teeth, *sides, *lids]


def _arch(panel: Array, curves: Curves, quarter: int) -> Array:
    """How far each point along a panel's top lies below its crown."""
    (width, height), (rise, shoulder) = size(panel), curves["arch"]
    rise = min(rise * width, MOST_FRAME * height)
    if rise < LEAST_RISE:
        return np.zeros(2)
    across = np.linspace(-1, 1, 2 * quarter + 5)
    cathedral = (1 - np.cos(np.pi * np.minimum(1.15 * np.abs(across), 1))) / 2
    return rise * (across**2 + min(shoulder, 1) * (cathedral - across**2))


def front_solid(curves: Curves, box: Array, fineness: Fineness) -> Manifold:
    (back, face), shorter, room = box[:, 2], size(box)[:2].min(), max(size(box)[2] - WALL, LEAST_BEVEL)
    edge, panel, (sunk,), (radius,) = curves["edge"].copy(), curves["panel"], curves["back"], curves["corner"]
    depths = _levelled(np.r_[edge[-1, 1], panel[1:, 1]])  # a panel's curve starts on the frame
    is_panelled, sunk = np.ptp(depths) > LEAST_RELIEF, sunk * (sunk > LEAST_RELIEF)
    depths *= is_panelled * (squeeze := min(1, room / max(depths.max() + sunk, LEAST_RELIEF)))
    frame_depth, sunk = min(depths[0], room - LEAST_BEVEL), sunk * squeeze
    depths[0] = frame_depth

    edge[1:, 0] += max(LEAST_BEVEL - edge[1:, 0].sum(), 0) / 3
    drops = np.maximum(edge[:, 1] - edge[-1, 1], [LEAST_BEVEL, 0, 0, 0])
    drops *= min(1, (room - frame_depth) / drops.max())
    line = _moulding(edge, frame_depth + drops, MOST_EDGE * shorter, fineness)
    radius = min(radius, MOST_EDGE * shorter) * (radius > LEAST_RADIUS)
    margin = max(line[-1, 0], radius)
    line = np.vstack([[margin, back], [0, back], [0, face] + line * [1, -1], [margin, face - frame_depth]])
    inner = box[:, :2] - OUTWARD * margin
    if not is_panelled:
        rim = _rim(box[:, :2], np.zeros(0), np.zeros(0), line[not radius :], radius, fineness.quarter)
        corners = rim[:, :: rim.shape[1] // 4]
        return skinned([lid(corners[0, ::-1]), tube(rim), lid(corners[-1])])

    *widths, bar = curves["frame"] * min(1, MOST_FRAME * shorter / max(curves["frame"][0], LAND))
    stile, top, bottom = np.clip(widths, margin + LAND, max(1.3 * MOST_FRAME * size(box)[1], margin + LAND))
    (rows, columns, lowest), bar = curves["grid"], max(bar, 2 * LAND)
    xs = _spans(box[0, 0] + stile, box[1, 0] - stile, columns, bar)
    ys = _spans(box[0, 1] + bottom, box[1, 1] - top, rows, bar, np.clip(lowest, 0.4, 1))
    narrowest = min(np.diff(xs).min(), np.diff(ys).min())
    moulding = _moulding(panel, depths, MOST_MOULDING * narrowest, fineness)
    floor = face - moulding[-1, 1]
    crest = min(floor + curves["slats"][0], face - frame_depth - UNDER_FRAME)
    has_slats = crest - floor > LEAST_RELIEF
    arch = np.zeros(2) if has_slats else _arch(np.column_stack([xs[0], ys[-1]]), curves, fineness.quarter)

    # Each panel has a tile of the frame around it, and the tiles meet along the middle of the bars.
    cuts = [np.r_[low, (at[1:, 0] + at[:-1, 1]) / 2, high] for at, (low, high) in zip((xs, ys), inner.T, strict=True)]
    grids, flat, behind = [], 0 * arch, np.array([back, back + sunk] if sunk else [])
    for row, column in np.ndindex(len(ys), len(xs)):
        hole, drops = np.column_stack([xs[column], ys[row]]), arch if row == len(ys) - 1 else flat
        tile = np.column_stack([cuts[0][column : column + 2], cuts[1][row : row + 2]])
        top_ring, back_ring = _rings(tile, np.zeros(2), np.array([face - frame_depth, back]), flat)
        rings = np.vstack([top_ring[None], _rings(hole, moulding[:, 0], face - moulding[:, 1], drops)])
        recess = _rings(hole, 0 * behind, behind, drops)
        recess = np.vstack([back_ring[None], recess])[:, ::-1]
        grids += _slatted(rings, curves["slats"], crest) if has_slats else [tube(rings), lid(rings[-1])]
        grids += [tube(recess), lid(recess[-1])]
    along = np.concatenate([np.linspace(low, high, len(arch))[1:] for low, high in pairwise(cuts[0])])[:-1]
    rim = _rim(box[:, :2], along, cuts[1][1:-1], line, radius, fineness.quarter)
    return skinned([tube(rim), *grids])
