"""Snaps a proposed box, which is good to a survey cell, to the surfaces measured beside it."""

import numpy as np

from ..geometry.boxes import OUTWARD, boxes_of, size
from ..geometry.surface import RAY_START, Surface
from ..geometry.transforms import OUT, Array
from ..geometry.triangles import normals_and_areas
from ..model.kinds import DOOR, Kind
from ..model.survey import Survey

# Lengths are metres. A `doubt` is how far the proposal may be from the truth.
STEP = 0.0005  # between rays, and so the precision of a snapped edge
LAP = 0.006  # the least that an overlay front lies over its rim
BOARD = 0.019  # the trade's thickness for a front
THINNEST_BOARD = 0.006
THICKEST_DIVIDER = 0.06
WIDEST_GAP = 0.012  # between neighbouring fronts
FLUSH = 0.003  # faces this close in depth are level with each other
BESIDE = 0.08  # reaches past a stile or a divider to the next front
FACING_OUT = 0.995  # the z of the normal of a face that is square to the view
SMALLEST_FACE = 4e-4  # square metres: less is a fitting, and sets no level
DEPTH_DOUBT = 0.004  # the least, for a level
BACK_DOUBT = (0.005, 0.15)  # for a front's back: the least, and the share of its distance from the survey's level
EDGE_DOUBT = (0.008, 1.1, 0.3)  # for an edge: the least, the survey cells added, and the most as a share of the front
RIM_SHARE = 0.2  # of a front, from each edge: what stands behind the rest is a shelf
NEIGHBOURHOOD = 0.9  # other fronts' gaps are sought this far each way
SLIT_DEPTH = 0.8  # of a front's thickness: anything shallower is a groove in it
PAST_FRAME = 0.08  # behind the rim: a face frame or a leg has ended, and a wall has not
INSULATED, THICKEST_WALL = 0.028, 0.12  # a wall between these is no board, and no other compartment
INSULATED_DOOR, THICKEST_GUESS = 1.25, 0.055  # such a door has a liner and a seal, so it is thicker than the walls
WIDEST_HUB = 1.3  # of a round door's radius: walls farther off are not its opening's

SKIN = 0.001  # a ray this far under a panel's surface meets the panel's edges and holes
PANEL_RELIEF = (0.012, 0.25)  # a panel's surface keeps within this of the mark's level, plus this slope
WIDEST_HOLE = 0.025  # the radius of the hole that an old grip may have left
NEAREST_SEAM = 0.04  # an edge nearer the mark than this belongs to such a hole or to a moulding
END_MARGIN = 0.008  # between a handle's end and its panel's edge
SHORTEST_HANDLE = 0.06  # three fingers
GRIP_DOUBT = (0.006, 0.3)  # for a grip's centre: the least, and the share of its half size added
CLICK_DOUBT = 0.004  # a mark may miss the grip's outline by this much
WIDEST_PANEL = 1.0  # from the mark to an edge


def _level_near(box: Array, expected: float, doubt: float, furniture: Surface) -> float | None:
    """The z of the broadest face beside `box` that is within about `doubt` of `expected`, if there is one."""
    beside = furniture.inside(np.column_stack([box[:, :2] + OUTWARD * BESIDE, expected + OUTWARD * 2 * doubt]))
    normals, areas = normals_and_areas(beside)
    level = np.abs(normals[:, 2]) > FACING_OUT
    if areas[level].sum() < SMALLEST_FACE:
        return None
    heights = beside[level, :, 2].mean(axis=1)
    weights = areas[level] * np.exp(-0.5 * ((heights - expected) / doubt) ** 2)
    _, layer = np.unique((heights / STEP).round(), return_inverse=True)
    return float(np.median(heights[layer == np.bincount(layer, weights).argmax()]))


def _walls(box: Array, rim: float, furniture: Surface) -> float:
    """The thickness of the thinnest of the sides and the top behind a front; minus infinity if one is missing."""
    centre, sides = np.array([*box.mean(axis=0)[:2], rim - PAST_FRAME]), np.array([[-1.0, 0, 0], [1, 0, 0], [0, 1, 0]])
    inner = furniture.cast(centre, sides)[0]
    if not np.isfinite(inner).all():
        return -np.inf
    starts = centre + sides * (inner[:, None] + THICKEST_WALL)
    return float(THICKEST_WALL - furniture.cast(starts, -sides)[0].max())


def _insulation(box: Array, rim: float, furniture: Surface) -> float:
    """How thick a door must be to suit the walls, if they are a fridge's or a safe's; 0 if they are boards."""
    wall = _walls(box, rim, furniture)
    return min(INSULATED_DOOR * wall, THICKEST_GUESS) if wall > INSULATED else 0.0


def _snap_depth(box: Array, kind: Kind, style: str, furniture: Surface, survey: Survey, clearance: float) -> Array:
    """The box with its back on what it covers, and its face level with its neighbours or one board farther out."""
    back, front = box[:, 2]
    doubt = min(BACK_DOUBT[0] + BACK_DOUBT[1] * abs(back - survey.level), (front - back) / 2)
    under = np.column_stack([box[:, :2], [back - 2 * doubt - DEPTH_DOUBT, front]])
    heights = np.sort(furniture.inside(under)[..., 2], axis=1)
    # A face or an edge. The tip of a triangle that was cut off by the box is neither.
    tops = heights[(heights[:, 2] - heights[:, 1] < FLUSH) & (heights[:, 2] > under[0, 2] + FLUSH), 2]
    if is_resting := (tops < back + doubt).any():
        back = tops[tops < back + doubt].max() + clearance

    level = _level_near(box, front, max(DEPTH_DOUBT, size(box)[2] / 4), furniture)
    if level is None:
        thickness = front - back if style in ("appliance", "round") else min(front - back, BOARD)
        # A front that would stand half out of its rim lies flush with it instead.
        rim = _level_near(box, (back + front) / 2, (front - back) / 4 - STEP, furniture) if style != "round" else None
        if rim is None and kind is DOOR:
            thickness = max(thickness, _insulation(box, back, furniture))
        back, level = (back, back + thickness) if rim is None else (rim - thickness, rim)
    elif kind is DOOR and not is_resting and style != "round":
        back = min(back, level - _insulation(box, level, furniture))
    # Shelves close behind a flush front make it thinner, and do not push it out.
    within = np.column_stack([box[:, :2] - OUTWARD * RIM_SHARE * size(box)[:2], [back - clearance, level]])
    shelves = boxes_of(furniture.inside(within))[:, 1, 2].max(initial=-np.inf)
    if back - clearance < shelves < level - THINNEST_BOARD:
        back = shelves + clearance
    return np.column_stack([box[:, :2], [back, max(level, back + kind.smallest[2])]])


def _share_of_board(behind: Array, outward: Array, gap: float, furniture: Surface) -> float:
    """How much of a board to leave uncovered, given a point on its far side: half if another opening lies there."""
    if not np.isfinite(furniture.walls_around(behind + outward * RAY_START)).all():
        return 0.0
    board = THICKEST_DIVIDER - furniture.cast(behind - outward * THICKEST_DIVIDER, outward[None])[0][0]
    return (board + gap) / 2 if board > LAP else 0.0


def _snap_edge(
    box: Array, axis: int, end: int, doubt: float, furniture: Surface, clearance: float, gap: float
) -> float:
    """Where one edge of a front goes: up to a neighbour, else flush with the carcass's outside, else over its rim."""
    edge, outward, (back, front) = box[end, axis], 2 * end - 1, box[:, 2]
    direction = outward * np.eye(3)[axis]
    along = box[0, 1 - axis] + size(box)[1 - axis] * np.linspace(0.12, 0.88, 7)
    origins = np.zeros((3, len(along), 3))
    origins[..., axis], origins[..., 1 - axis] = edge - outward * doubt, along
    origins[..., 2] = np.array([[back], [(back + front) / 2], [front - STEP]])
    free = furniture.cast(origins.reshape(-1, 3), direction)[0].reshape(3, -1).min(axis=0)
    neighbour = np.median(free) - doubt - gap
    if neighbour < doubt:
        return edge + outward * neighbour

    offsets = np.arange(-doubt, doubt, STEP)
    line = (edge + outward * offsets)[:, None]
    heights = np.median(furniture.heights(*((line, along), (along, line))[axis], front), axis=1)
    rim = heights > back - clearance - THINNEST_BOARD
    leaves_rim = rim[:-1] & ~rim[1:]
    leaves_furniture = np.isfinite(heights[:-1]) & np.isinf(heights[1:])
    if len(ends := offsets[:-1][leaves_rim | leaves_furniture]):
        behind = origins[0, len(along) // 2] - [0, 0, clearance + DEPTH_DOUBT]
        behind[axis] = edge + outward * ends[np.abs(ends).argmin()]
        return behind[axis] - outward * _share_of_board(behind, direction, gap, furniture)
    starts = offsets[1:][~rim[:-1] & rim[1:]]
    return edge + outward * (max(0.0, min(starts[-1] + LAP, neighbour)) if len(starts) else 0.0)


def _usual_gap(box: Array, furniture: Surface) -> float:
    """The width of the slits between the other fronts that are level with this one; 0 if there are none."""
    offsets, widths = np.arange(-NEIGHBOURHOOD, NEIGHBOURHOOD, STEP), []
    x, y, _ = box.mean(axis=0)
    for line in ((x + offsets, y), (x, y + offsets)):
        depths = box[1, 2] - furniture.heights(*line, box[1, 2] + RAY_START)
        level = np.flatnonzero(np.abs(depths) < FLUSH)
        before, after = level[:-1], level[1:]
        is_slit = (after - before > 1) & (depths[(before + after) // 2] > SLIT_DEPTH * size(box)[2])
        widths += [width for width in (after - before - 1)[is_slit] * STEP if width < WIDEST_GAP]
    return float(np.median(widths)) if widths else 0.0


def _centre_between_walls(centre: Array, reach: float, furniture: Surface) -> Array:
    """For x and y, the middle between the first walls either side of a point; NaN where there are not two."""
    distances = furniture.walls_around(centre)
    before, after = np.where(distances < reach, distances, np.nan)
    return centre[:2] + (after - before) / 2


def snap_front(box: Array, kind: Kind, style: str, furniture: Surface, survey: Survey, clearance: float) -> Array:
    """The proposed box of a door or a drawer's front, with each of its six faces moved to suit the furniture."""
    box = _snap_depth(box, kind, style, furniture, survey, clearance)
    if kind is DOOR and style != "round" and size(box)[2] < INSULATED / 2:
        wall = _walls(box, box[1, 2], furniture)
        room = furniture.walls_around(box.mean(axis=0) - PAST_FRAME * OUT).sum(axis=0)
        if wall > INSULATED and size(box)[0] < room[0] + LAP:
            # Racks stand just behind the rim, so the thick door that such walls need lies over them.
            back = box[1, 2] + clearance
            box = np.column_stack([box[:, :2] + OUTWARD * wall, [back, back + _insulation(box, back, furniture)]])
    if style == "round":
        radius = size(box)[:2].mean() / 2
        centre = np.array([*box.mean(axis=0)[:2], box[0, 2] - clearance - BACK_DOUBT[0]])
        hub = _centre_between_walls(centre, WIDEST_HUB * radius, furniture)
        return np.column_stack([np.where(np.isnan(hub), centre[:2], hub) + OUTWARD * radius, box[:, 2]])
    snapped, gap = box.copy(), max(clearance, _usual_gap(box, furniture))
    least, cells, most = EDGE_DOUBT
    for axis, end in np.ndindex(2, 2):
        doubt = min(least + cells * survey.cell_size(axis, box[end, axis]), most * size(box)[axis])
        snapped[end, axis] = _snap_edge(box, axis, end, doubt, furniture, clearance, gap)
    return snapped


def onto_panel(box: Array, furniture: Surface) -> Array:
    """Slides a handle along itself, and shortens it if need be, so that neither end hangs off its panel."""
    axis = int(size(box)[:2].argmax())
    length, middle, side = size(box)[axis], box[:, axis].mean(), box[:, 1 - axis].mean()
    offsets = np.linspace(-length - 2 * RAY_START, length + 2 * RAY_START, 401)
    heights = furniture.heights(*((offsets, side), (side, offsets))[axis], box[1, 2])
    off_level = np.abs(heights) > PANEL_RELIEF[0] + PANEL_RELIEF[1] * np.abs(offsets)
    off_panel = offsets[off_level & (np.abs(offsets) > WIDEST_HOLE)]
    # A gap between two fronts is too narrow for those rays, but not for these, which run just under the surface.
    seams = furniture.cast(np.array([0, 0, -SKIN]), OUTWARD * np.eye(3)[axis])[0]
    seams = np.where(seams > NEAREST_SEAM, seams, np.inf)
    low = off_panel[off_panel < 0].max(initial=-seams[0]) + END_MARGIN
    high = off_panel[off_panel > 0].min(initial=seams[1]) - END_MARGIN
    half = max(min(length, high - low), SHORTEST_HANDLE) / 2
    box = box.copy()
    box[:, axis] = np.clip(middle, low + half, high - half) + np.array([-half, half])
    return box


def snap_grip(box: Array, furniture: Surface) -> Array:
    """Stands a grip on the mark, or on the middle of its panel or its old hole if the proposal is nearer to that."""
    centre, half = box.mean(axis=0)[:2], size(box)[:2] / 2
    middle = _centre_between_walls(np.array([0, 0, -SKIN]), WIDEST_PANEL, furniture)
    as_proposed = np.abs(middle - centre) < GRIP_DOUBT[0] + GRIP_DOUBT[1] * half
    covers_mark = np.abs(middle) < half + CLICK_DOUBT
    return np.column_stack([np.where(as_proposed & covers_mark, middle, 0.0) + OUTWARD * half, [0, size(box)[2]]])
