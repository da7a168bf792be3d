"""A drawer's box as a printer should make it: thin walls, ribs where they are long, dividers and a stop.

All is in the piece's frame. Constants are millimetres on the print.
"""

from itertools import pairwise

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold, OpType

from ..errors import PartError
from ..geometry.boxes import OUTWARD, size
from ..geometry.solids import block
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.placement import Runner
from ..model.print_settings import PrintSettings
from .piece import surface_of

LINE = 0.4  # a nozzle's width: walls are a whole number of lines
LINES = (3, 6)  # in a full-size drawer's wall: the fewest that are stiff, and the most that are worth their weight
ROUNDING = 0.001  # what an STL's single precision could take off a wall
SPAN_A_LINE = 85.0  # of the drawer's longest side
LONGEST_BAY = 60  # walls: a longer and higher wall bows when it is pressed
LOWEST_RIBBED = 30  # walls: the floor holds a lower wall straight
WIDEST_FLOOR = 130  # walls: a floor that is wider both ways sags when the drawer is out
RIB = 2.0  # walls: how far one stands out
SMALLEST_COMPARTMENT = 8.0  # takes a pair of tweezers
DIVIDER_DROP = 0.05  # of the height, so that dividers never rub on the furniture
HEAD_REACH = 25.0  # a divider is cut away this far behind a screw or a finger pull
CATCH = (16.0, 3.0, 5.0)  # wide, high and deep
CATCH_SHARE = 0.3  # of the box: the most that a catch takes of its width, and twice the most of its height
FARTHEST_CEILING = 20.0  # over the pocket: a catch that hung lower would snap off

THICKEST_BOARD = 0.03  # metres at full size: a wall that seems thicker is a divider with a compartment behind it
FLAT = 0.0015  # metres at full size: a side that is this near its box all over is plain
GROOVE_RAYS = 400  # up a side: under a millimetre apart
PLAIN_TO = 0.5  # of the box's height: above this, whatever has been cut out of a wall stays cut out


def box_wall(box: Array, settings: PrintSettings) -> float:
    """The wall that was asked for or, for a full-size FDM drawer, the one that suits its size."""
    if settings.wall_mm or not settings.is_full_size or settings.printer != "fdm":
        return settings.wall + settings.metres(ROUNDING)
    return settings.metres(LINE * np.clip(np.ceil(size(box).max() / settings.metres(SPAN_A_LINE) - 0.5), *LINES))


def groove_in(body: Manifold, box: Array) -> Runner | None:
    """The runner that the groove along its sides is for, if it has one."""
    levels = np.linspace(box[0, 1], box[1, 1], GROOVE_RAYS)[1:-1]
    spots = np.array([[box[0, 0] - FLAT, y, box[:, 2].mean()] for y in levels])
    depths = surface_of(body).cast(spots, np.array([1.0, 0.0, 0.0]))[0] - FLAT
    inside = (depths > FLAT) & (depths < THICKEST_BOARD)
    return Runner(levels[inside].min(), levels[inside].max(), depths[inside].max()) if inside.sum() > 1 else None


def is_plain(body: Manifold, box: Array, runner: Runner | None) -> bool:
    """Whether it is an empty box with flat sides, so that nothing of the artist's is lost by giving it other walls."""
    surface, middle = surface_of(body), box.mean(axis=0)
    middle[1] = box[0, 1] + size(box)[1] * 0.9
    (left, floor), (right, _) = surface.walls_around(middle)
    back = surface.cast(middle[None], np.array([0.0, 0.0, -1.0]))[0][0]
    inside = middle + np.array([[-left, -floor, -back], [right, 0, size(box)[2] / 2]])
    if not (np.abs(inside - box)[[0, 1, 0], [0, 0, 2]] < THICKEST_BOARD).all() or not np.isfinite(floor):
        return False
    shares = np.array([[u, v] for u in np.linspace(0.1, 0.9, 15) for v in np.linspace(0.25, PLAIN_TO, 5)])
    for end, axis in ((0, 2),) if runner else ((0, 0), (1, 0), (0, 2)):
        spots = box[0] + size(box) * np.insert(shares[:, ::-1] if axis == 0 else shares, axis, end, axis=1)
        outward = np.eye(3)[axis] * OUTWARD[end]
        if (surface.cast(spots + FLAT * outward, -outward)[0] > 2 * FLAT).any():
            return False
    return (body ^ block(inside - OUTWARD * FLAT)).is_empty()


def grooves(box: Array, runner: Runner, wall: float) -> tuple[Manifold, Manifold]:
    """The grooves, roofed at 45 degrees so that they print, and the stock around them."""
    low, high, reach = runner.low, runner.high, runner.reach
    groove = CrossSection.even_odd([np.array([[-1, low], [reach, low], [reach, high], [-1, high + reach + 1]])])
    stock = (groove + groove.translate((-reach - wall, -reach - wall))).hull().offset(wall, JoinType.Miter)
    left, right = box[:, 0]
    sides = (one.translate((left, 0)) + one.mirror((1, 0)).translate((right, 0)) for one in (groove, stock))
    cut, kept = (side.extrude(size(box)[2] + wall).translate((0, 0, box[0, 2] - wall)) for side in sides)
    return cut, kept


def hollowed(drawer: Manifold, box: Array, inside: Array, runner: Runner | None, wall: float) -> Manifold:
    """With `inside` empty up to the sky, and a flat bottom to lie on."""
    lower, cavity = box.copy(), inside.copy()
    lower[1, 1] = box[1, 1] if runner else box[0, 1] + PLAIN_TO * size(box)[1]
    cavity[1, 1] += 1
    if runner is None:
        return drawer + block(lower) - block(cavity)
    cut, kept = grooves(box, runner, wall)
    return drawer + block(lower) - (block(cavity) - kept) - cut


def _between(ends: Array, count: int) -> Array:
    return np.linspace(ends[0], ends[1], count + 2)[1:-1]


def _board(inside: Array, axis: int, at: float, wall: float) -> Array:
    """Across the whole inside, and half-way into its walls and floor."""
    board = inside + OUTWARD * wall / 2
    board[1, 1], board[:, axis] = inside[1, 1], at + OUTWARD[:, 0] * wall / 2
    return board


def ribs(inside: Array, wall: float, settings: PrintSettings) -> list[Manifold]:
    """Up the sides and the back and over the floor, wherever no divider braces them."""
    width, height, depth = size(inside)
    sags, hoops = min(width / (settings.dividers[0] + 1), depth / (settings.dividers[1] + 1)) > WIDEST_FLOOR * wall, []
    for axis, dividers in zip((0, 2), settings.dividers, strict=True):
        stops = np.linspace(inside[0, axis], inside[1, axis], dividers + 2)
        for low, high in pairwise(stops):
            for at in _between(np.array([low, high]), int((high - low) / (LONGEST_BAY * wall))):
                hoop = _board(inside, axis, at, wall)
                clear = inside - OUTWARD * RIB * wall * (height > LOWEST_RIBBED * wall)
                clear[:, 1] = inside[0, 1] + RIB * wall if sags else inside[0, 1] - wall, inside[1, 1] + wall
                clear[:, axis] = inside[:, axis]
                clear[1, 2] += (axis == 0) * 2 * RIB * wall  # the front is stiff enough, and must take a grip
                hoops.append(block(hoop) - block(clear))
    return hoops


def dividers(inside: Array, wall: float, keep_clear: list[Array], settings: PrintSettings) -> list[Manifold]:
    """Evenly spaced. Each is cut down behind the front where it would be in the way of a box in `keep_clear`."""
    boards, lowered = [], inside - [[0, 0, 0], [0, DIVIDER_DROP * size(inside)[1], 0]]
    for axis, count in zip((0, 2), settings.dividers, strict=True):
        most = int((size(inside)[axis] + wall) / (settings.metres(SMALLEST_COMPARTMENT) + wall)) - 1
        if count > max(most, 0):
            way = "from front to back" if axis == 0 else "from side to side"
            raise PartError(f"`dividers` asks for {count} {way}, and this drawer has room for {max(most, 0)}.")
        boards += [block(_board(lowered, axis, at, wall)) for at in _between(inside[:, axis], count)]
    along = inside[1, 2] - settings.metres(HEAD_REACH), inside[1, 2] + wall
    reaching = [box for box in keep_clear if box[0, 1] < inside[1, 1]]
    gaps = [block(np.column_stack([box[:, 0], [box[0, 1], inside[1, 1] + wall], along])) for box in reaching]
    lengthwise = settings.dividers[0]
    for index, board in enumerate(boards[:lengthwise]):
        in_way = [gap for gap in gaps if not (board ^ gap).is_empty()]
        boards[index] = Manifold.batch_boolean([board, *(_widened(gap, wall) for gap in in_way)], OpType.Subtract)
    return boards


def _widened(gap: Manifold, wall: float) -> Manifold:
    """So that it takes a divider's whole thickness, and leaves no sliver of it."""
    return (gap.translate((-wall, 0, 0)) + gap.translate((wall, 0, 0))).hull()


def catch_height(box: Array, settings: PrintSettings) -> float:
    return max(min(settings.metres(CATCH[1]), CATCH_SHARE / 2 * size(box)[1]), settings.wall)


def stop(box: Array, inside: Array, fixed: Surface, settings: PrintSettings) -> tuple[Manifold, Manifold]:
    """A tab on the back of a box that has been lowered for it, and the catch to glue above the front for it to meet."""
    wall, gap = inside[0, 2] - box[0, 2], settings.clearance
    half = min(settings.metres(CATCH[0]), CATCH_SHARE * size(box)[0]) / 2
    across, behind = box[:, 0].mean() + OUTWARD[:, 0] * half, min(inside[1, 2], box[1, 2]) - gap
    along = np.array([behind - settings.metres(CATCH[2]), behind])
    spots = np.array([[x, box[1, 1], z] for x in across for z in along])
    above = fixed.cast(spots, np.array([0.0, 1.0, 0.0]))[0]
    if above.max() > catch_height(box, settings) + settings.metres(FARTHEST_CEILING):
        raise PartError("`stop` needs a rail or a board just above the drawer, to glue its catch to.")
    ceiling = box[1, 1] + above.min()
    top = min(ceiling - gap, box[1, 1] + catch_height(box, settings) + gap)
    tab = np.column_stack([across, [box[:, 1].mean(), top], [box[0, 2], box[0, 2] + wall]])
    return block(tab), block(np.column_stack([across, [box[1, 1] + gap, ceiling], along]))
