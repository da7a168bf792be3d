"""Cuts what is too large for the bed into pieces that are dovetailed together. In millimetres, as it lies on z = 0.

An upright cut makes no overhang, and its pieces go together by being lowered into one another. What is too tall is
first cut level, and pinned.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold

from ..errors import PartError
from ..geometry.boxes import OUTWARD, corners_of, size
from ..geometry.solids import arrays_of, block, box_of
from ..geometry.surface import Surface
from ..geometry.transforms import OUT, Array
from ..model.print_settings import Printer
from ..parts.bores import prism
from .bed import BED_MARGIN, turn_to_fit
from .piece import surface_of


class Dovetail(NamedTuple):
    neck: float
    head: float
    length: float
    even: float  # the least that its thinnest stock may be of its thickest; across a step it would leave a sliver
    grounded: float  # the share of its height that the stock may start at, or the dovetail would hang in the air


BROAD = Dovetail(8.0, 13.0, 8.0, 0.95, 0.01)  # for a plate
SLIM = Dovetail(3.0, 5.0, 4.0, 0.5, 0.25)  # for a wall's post, or a round rod
APART = 45.0  # between the dovetails along a seam
SLACK = 20.0  # how far a cut may move to miss a hole, a rib or a divider
STEP = 0.5  # between the places that are tried, which is less than any wall
UNDER_TOP = 0.05  # where a ray starts that looks for a groove or a hole in the stock
LOWEST_WALL = 8.0  # anything lower is a floor or its rib
PIN_LENGTH = 16.0
CRUMB = 1.0  # cubic millimetres
MOST_PIECES = 64


@dataclass
class Split:
    pieces: list[Manifold] = field(default_factory=list)
    pins: list[Manifold] = field(default_factory=list)
    plain_seams: int = 0  # those with no room for a dovetail or a pin


def _places(solid: Manifold, axis: int, usable: float) -> list[float]:
    """Where to cut across an axis: near even shares of the length, where the shape is plainest."""
    (low, high), corners = box_of(solid)[:, axis], np.sort(arrays_of(solid)[0][:, axis])
    longest, places = usable - BROAD.length, []
    count = 1 if high - low <= usable else int(np.ceil((high - low) / longest))
    while count > 1:
        even = low + (high - low) / count
        tried = even + STEP * np.arange(-SLACK // STEP, SLACK // STEP)
        tried = tried[(tried - low <= longest) & (high - tried <= (count - 1) * longest + STEP)]
        detail = np.searchsorted(corners, tried + 2 * BROAD.length) - np.searchsorted(corners, tried - BROAD.length)
        if not len(tried) or (detail.min() and np.ptp(tried) < SLACK):  # one more piece gives room to miss it
            count += 1
            continue
        low, count = float(tried[np.lexsort((np.abs(tried - even), detail))[0]]), count - 1
        places.append(low)
    return places


def _half_stock(tail: Dovetail, printer: Printer) -> float:
    return tail.head / 2 + printer.clearance + printer.wall


def _with_posts(solid: Manifold, x: float, room: Manifold, printer: Printer) -> Manifold:
    """Each thin wall that the cut crosses gets a post, inside `room`, that is stout enough for a dovetail."""
    box, half = box_of(solid), _half_stock(SLIM, printer) + STEP
    y = np.arange(box[0, 1] + STEP / 2, box[1, 1], STEP)
    surface = surface_of(solid)
    tops, fits = surface.heights(np.array(x), y, box[1, 2] + 1).clip(0), _stock(surface, x, y, SLIM, printer) > 0
    walls = np.flatnonzero(tops > np.median(tops) + LOWEST_WALL)
    low, high = box_of(room)[:, 1]
    for wall in np.split(walls, np.flatnonzero(np.diff(walls) > 1) + 1) if len(walls) else ():
        if fits[wall].any():
            continue
        middle = np.clip(y[wall].mean(), low + half, high - half)
        along = x - printer.wall - STEP, x + SLIM.length + printer.clearance + printer.wall + STEP
        solid += block(np.column_stack([along, [middle - half, middle + half], [0, tops[wall].max()]])) ^ room
    return solid


def _stock(surface: Surface, x: float, y: Array, tail: Dovetail, printer: Printer) -> Array:
    """For each y, how thick the stock is that a dovetail there would be cut from; 0 where there is no room for one."""
    along = np.linspace(x - printer.wall, x + tail.length + printer.clearance + printer.wall, 7)
    spots = np.stack(np.broadcast_arrays(along, y[:, None], -1.0), axis=-1)
    tops = surface.heights(spots[..., 0], spots[..., 1], surface.bounds[1, 2] + 1).clip(0)
    bottoms = surface.cast(spots.reshape(-1, 3), OUT)[0].reshape(tops.shape) - 1
    spots[..., 2] = tops - UNDER_TOP
    is_solid = surface.cast(spots.reshape(-1, 3), -OUT)[0].reshape(tops.shape) > tops - bottoms - 2 * UNDER_TOP
    tops = np.where(is_solid & (bottoms <= tail.grounded * tops), tops, 0)
    reach = int(np.ceil(_half_stock(tail, printer) / STEP - 0.5))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(tops, ((reach, reach), (0, 0))), 2 * reach + 1, axis=0)
    thinnest = windows.min(axis=(1, 2))
    return np.where(thinnest >= tail.even * windows.max(axis=(1, 2)), thinnest, 0)


def _dovetails(solid: Manifold, x: float, crossings: list[float], printer: Printer) -> CrossSection:
    """Spread over each even stretch along the cut: broad ones where they fit, and a slim one in any other."""
    surface, tails = surface_of(solid), CrossSection()
    y = np.arange(surface.bounds[0, 1] + STEP / 2, surface.bounds[1, 1], STEP)
    broad, slim = (_stock(surface, x, y, tail, printer) > 0 for tail in (BROAD, SLIM))
    for crossing in crossings:  # another seam, with dovetails of its own
        slim &= np.abs(y - crossing - BROAD.length / 2) > BROAD.length + _half_stock(BROAD, printer)
    fits = np.flatnonzero(slim)
    for run in np.split(fits, np.flatnonzero(np.diff(fits) > 1) + 1) if len(fits) else ():
        tail, run = (BROAD, run[broad[run]]) if broad[run].any() else (SLIM, run)
        count = int(len(run) * STEP / APART) + 1
        for middle in y[run[((np.arange(count) + 0.5) / count * len(run)).astype(int)]]:
            neck, head = tail.neck / 2, tail.head / 2
            corners = [(-STEP, -neck), (0, -neck), (tail.length, -head), (tail.length, head), (0, neck), (-STEP, neck)]
            tails += CrossSection.even_odd([np.array(corners) + np.array([x, middle])])
    return tails


def _strips(
    solid: Manifold, places: list[float], crossings: list[float], printer: Printer, done: Split
) -> list[Manifold]:
    """Cut across x. The faces of a seam meet, so the whole keeps its size; only the dovetails have clearance."""
    strips, box = [], box_of(solid) + OUTWARD
    for x in places:
        tails = _dovetails(solid, x, crossings, printer)
        done.plain_seams += tails.is_empty() and not solid.rotate((0, -90, 0)).slice(x).is_empty()
        near = CrossSection.square((x - box[0, 0], size(box)[1])).translate(tuple(box[0, :2]))
        strips.append(solid ^ prism(near + tails, *box[:, 2]))
        solid -= prism(near + tails.offset(printer.clearance, JoinType.Miter), *box[:, 2])
    return [*strips, solid]


def _pin_places(solid: Manifold, level: float, printer: Printer) -> Array:
    """Towards each corner of a level cut, the farthest point that has a wall all round a pin."""
    section = solid.slice(level - PIN_LENGTH / 2) ^ solid.slice(level) ^ solid.slice(level + PIN_LENGTH / 2)
    cores = section.offset(-np.sqrt(2) * (printer.pin / 2 + printer.clearance) - printer.wall).to_polygons()
    if not cores:
        return np.zeros((0, 2))
    points, places = np.vstack(cores), list[Array]()
    for place in points[(points @ corners_of(np.array([[-1, -1], [1, 1]])).T).argmax(axis=0)]:
        places += [place] * all(np.linalg.norm(place - other) > PIN_LENGTH for other in places)
    return np.array(places)


def _layers(solid: Manifold, tallest: float, room: Manifold | None, printer: Printer, done: Split) -> list[Manifold]:
    """Cut level, with loose pins between the layers. `room` gets a post in each corner to hold them."""
    height, layers, side = box_of(solid)[1, 2], [], printer.pin + 2 * printer.clearance
    levels = np.linspace(0, height, int(np.ceil(height / tallest)) + 1)[1:-1]
    if room and len(levels):
        post = 2 * (np.sqrt(2) * side / 2 + printer.wall) + STEP
        for corner in corners_of(box_of(room)):
            solid += block(np.column_stack([[corner - post, corner + post], [0, height]])) ^ room
    for level in levels:
        places = _pin_places(solid, level, printer)
        done.plain_seams += not len(places)
        for x, y in places:
            hole = Manifold.cube((side, side, PIN_LENGTH + 2 * printer.clearance), True)
            done.pins.append(Manifold.cube((printer.pin, printer.pin, PIN_LENGTH), True).translate((x, y, level)))
            solid -= hole.translate((x, y, level))
        solid, layer = solid.split_by_plane((0, 0, 1), level)
        layers.append(layer)
    return [body for layer in (*layers, solid) for body in layer.decompose()] if layers else [solid]


def _tiles(solid: Manifold, bed: Array, room: Manifold | None, printer: Printer, done: Split) -> list[Manifold]:
    if turn_to_fit(solid, bed) is not None:
        return [solid]
    usable = np.sort(bed[:2] - 2 * BED_MARGIN)[size(box_of(solid))[:2].argsort()]  # long way along long way
    xs, ys = (_places(solid, axis, usable[axis]) for axis in range(2))
    for turn, places in ((-90, xs), (90, ys)):
        for place in places if room else ():
            solid = _with_posts(solid, place, room, printer)
        solid, room = solid.rotate((0, 0, turn)), room and room.rotate((0, 0, turn))
    strips = _strips(solid, xs, ys, printer, done)
    tiles = [tile for strip in strips for tile in _strips(strip.rotate((0, 0, -90)), ys, [], printer, done)]
    return [body.rotate((0, 0, 90)) for tile in tiles for body in tile.decompose() if body.volume() > CRUMB]


def split(solid: Manifold, bed: Array, printer: Printer, room: Manifold | None = None) -> Split:
    """The pieces, each in its place in the whole. Posts may be added inside `room`."""
    done, sides = Split(), size(box_of(solid))
    if np.ceil(sides / bed).prod() > MOST_PIECES:
        raise PartError(
            "A piece of {:.0f} x {:.0f} x {:.0f} mm".format(*sides)
            + f" would be cut into over {MOST_PIECES} to fit `bed_mm`. Lower `scale`, or turn `split` off."
        )
    for layer in _layers(solid, bed[2], room, printer, done):
        rise = box_of(layer)[0, 2]
        lowered, lowered_room = (one and one.translate((0, 0, -rise)) for one in (layer, room))
        done.pieces += [tile.translate((0, 0, rise)) for tile in _tiles(lowered, bed, lowered_room, printer, done)]
    return done
