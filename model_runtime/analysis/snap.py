"""Snaps a proposed box, which is good to a survey cell, to the surfaces measured beside it."""

import numpy as np

from ..geometry.boxes import OUTWARD, boxes_of, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..geometry.triangles import normals_and_areas
from ..model.kinds import Kind
from ..model.survey import Survey

LAP = 0.006  # the least that an overlay front lies over its rim
BOARD = 0.019
WIDEST_GAP = 0.012
STEP = 0.0005


def _level_near(box: Array, expected: float, doubt: float, furniture: Surface) -> float | None:
    """The z of the broadest face beside a box that is about where expected."""
    beside = furniture.inside(np.column_stack([box[:, :2] + OUTWARD * 0.08, expected + OUTWARD * 2 * doubt]))
    normals, areas = normals_and_areas(beside)
    level = np.abs(normals[:, 2]) > 0.995
    if areas[level].sum() < 4e-4:
        return None
    heights = beside[level, :, 2].mean(axis=1)
    weights = areas[level] * np.exp(-0.5 * ((heights - expected) / doubt) ** 2)
    _, layer = np.unique((heights / STEP).round(), return_inverse=True)
    return float(np.median(heights[layer == np.bincount(layer, weights).argmax()]))


def _snap_depth(box: Array, kind: Kind, style: str, furniture: Surface, survey: Survey, clearance: float) -> Array:
    """Back onto what it lies over, front level with its neighbours. With none, it is as thick as a board."""
    back, front = box[:, 2]
    doubt = min(0.005 + 0.15 * abs(back - survey.level), 0.5 * (front - back))
    under = np.column_stack([box[:, :2], [back - 2 * doubt - 0.004, front]])
    tops = boxes_of(furniture.inside(under))[:, 1, 2]
    if (tops < back + doubt).any():
        back = tops[tops < back + doubt].max() + clearance

    level = _level_near(box, front, max(0.004, 0.25 * size(box)[2]), furniture)
    if level is None:
        thickness = front - back if style in ("appliance", "round") else min(front - back, BOARD)
        # A rim that it would stand half out of is one to lie flush with.
        rim = _level_near(box, (back + front) / 2, (front - back) / 4 - STEP, furniture) if style != "round" else None
        back, level = (back, back + thickness) if rim is None else (rim - thickness, rim)
    # Shelves close behind a flush front make it thinner, sooner than push it out.
    within = np.column_stack([box[:, :2] - OUTWARD * 0.2 * size(box)[:2], [back - clearance, level]])
    shelves = boxes_of(furniture.inside(within))[:, 1, 2].max(initial=-np.inf)
    back = shelves + clearance if back - clearance < shelves < level - 0.006 else back
    return np.column_stack([box[:, :2], [back, max(level, back + kind.smallest[2])]])


def _snap_edge(
    box: Array, axis: int, end: int, doubt: float, furniture: Surface, clearance: float, gap: float
) -> float:
    """Up to a neighbour, or flush with the outside of the carcass, or at least over its rim."""
    edge, outward, (back, front) = box[end, axis], 2 * end - 1, box[:, 2]
    along = box[0, 1 - axis] + size(box)[1 - axis] * np.linspace(0.12, 0.88, 7)
    origins = np.zeros((3, len(along), 3))
    origins[..., axis], origins[..., 1 - axis] = edge - outward * doubt, along
    origins[..., 2] = np.array([[back], [(back + front) / 2], [front - STEP]])
    free = furniture.cast(origins.reshape(-1, 3), outward * np.eye(3)[axis])[0].reshape(3, -1).min(axis=0)
    neighbour = np.median(free) - doubt - gap
    if neighbour < doubt:
        return edge + outward * neighbour

    offsets = np.arange(-doubt, doubt, STEP)
    line = (edge + outward * offsets)[:, None]
    heights = np.median(furniture.heights(*((line, along), (along, line))[axis], front), axis=1)
    rim = heights > back - clearance - 0.006
    ends = offsets[:-1][(rim[:-1] & ~rim[1:]) | (np.isfinite(heights[:-1]) & np.isinf(heights[1:]))]
    if len(ends):
        flush = edge + outward * ends[np.abs(ends).argmin()]
        beyond = origins[0, len(along) // 2] - [0, 0, clearance + 0.004]
        beyond[axis] = flush + outward * 0.01
        if not np.isfinite(furniture.walls_around(beyond)).all():
            return flush
        # Another opening lies beyond this board, and its front will want the other half.
        beyond[axis] = flush - outward * 0.06
        board = 0.06 - furniture.cast(beyond, outward * np.eye(3)[axis][None])[0][0]
        return flush - outward * (board + gap) / 2 if board > LAP else flush
    starts = offsets[1:][~rim[:-1] & rim[1:]]
    return edge + outward * (max(0.0, min(starts[-1] + LAP, neighbour)) if len(starts) else 0.0)


def _usual_gap(box: Array, furniture: Surface) -> float:
    """The width of the slits between the other fronts that are level with this one; 0 if there are none."""
    offsets, widths = np.arange(-0.9, 0.9, STEP), []
    x, y, _ = box.mean(axis=0)
    for line in ((x + offsets, y), (x, y + offsets)):
        depths = box[1, 2] - furniture.heights(*line, box[1, 2] + 0.01)
        level = np.flatnonzero(np.abs(depths) < 0.003)
        slits = np.flatnonzero(np.diff(level) > 1)
        widths += [
            (b - a - 1) * STEP
            for a, b in zip(level[slits], level[slits + 1], strict=True)
            if depths[(a + b) // 2] > 0.8 * size(box)[2]
        ]
    widths = [width for width in widths if width < WIDEST_GAP]
    return float(np.median(widths)) if widths else 0.0


def _centre_between_walls(centre: Array, reach: Array, furniture: Surface) -> Array:
    """For x and y, the middle between the first walls either side of a point; NaN where there are not two."""
    distances = furniture.walls_around(centre)
    before, after = np.where(distances < reach, distances, np.nan)
    return centre[:2] + (after - before) / 2


def snap_front(box: Array, kind: Kind, style: str, furniture: Surface, survey: Survey, clearance: float) -> Array:
    box = _snap_depth(box, kind, style, furniture, survey, clearance)
    if style == "round":
        radius, centre = size(box)[:2].mean() / 2, np.array([*box.mean(axis=0)[:2], box[0, 2] - clearance - 0.005])
        hub = _centre_between_walls(centre, np.array(1.3 * radius), furniture)
        return np.column_stack([np.where(np.isnan(hub), centre[:2], hub) + OUTWARD * radius, box[:, 2]])
    snapped, gap = box.copy(), max(clearance, _usual_gap(box, furniture))
    for axis, end in np.ndindex(2, 2):
        doubt = min(0.008 + 1.1 * survey.cell_size(axis, box[end, axis]), 0.3 * size(box)[axis])
        snapped[end, axis] = _snap_edge(box, axis, end, doubt, furniture, clearance, gap)
    return snapped


def onto_panel(box: Array, furniture: Surface) -> Array:
    """Slides a handle along itself, and shortens it if need be, so that neither end hangs off its panel."""
    axis = int(size(box)[:2].argmax())
    length, middle, side = size(box)[axis], box[:, axis].mean(), box[:, 1 - axis].mean()
    offsets = np.linspace(-length - 0.02, length + 0.02, 401)
    heights = furniture.heights(*((offsets, side), (side, offsets))[axis], box[1, 2])
    off_panel = offsets[(np.abs(heights) > 0.012 + 0.25 * np.abs(offsets)) & (np.abs(offsets) > 0.025)]
    # A gap between two fronts is too narrow for those rays, but not for these, which run just under the surface.
    seams = furniture.cast(np.array([0, 0, -0.001]), OUTWARD * np.eye(3)[axis])[0]
    seams = np.where(seams > 0.04, seams, np.inf)
    low = off_panel[off_panel < 0].max(initial=-seams[0]) + 0.008
    high = off_panel[off_panel > 0].min(initial=seams[1]) - 0.008
    half = max(min(length, high - low), 0.06) / 2
    box = box.copy()
    box[:, axis] = np.clip(middle, low + half, high - half) + np.array([-half, half])
    return box


def snap_grip(box: Array, furniture: Surface) -> Array:
    """Stands a grip on the mark, or on the middle of its panel or its old hole if the proposal is nearer to that."""
    centre, half = box.mean(axis=0)[:2], size(box)[:2] / 2
    middle = _centre_between_walls(np.array([0, 0, -0.001]), np.array(1.0), furniture)
    centred = (np.abs(middle - centre) < 0.006 + 0.3 * half) & (np.abs(middle) < half + 0.004)
    return np.column_stack([np.where(centred, middle, 0.0) + OUTWARD * half, [0, size(box)[2]]])
