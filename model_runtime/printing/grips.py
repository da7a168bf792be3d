"""Handles and knobs for the printer: a side to lie on, nothing too thin, and holes for screws or pegs to hold them.

The work is done in millimetres on the print, with the middle of the grip's sole at the origin and a handle along x.
"""

from dataclasses import replace
from itertools import product

import numpy as np
from manifold3d import CrossSection, Manifold

from ..geometry.boxes import OUTWARD, size
from ..geometry.solids import box_of, tidied
from ..geometry.surface import Surface
from ..geometry.transforms import OUT, Array, transform
from ..model.fixing import MM, THREADS, Fixing
from ..model.print_settings import Printer
from ..parts import bores
from ..parts.build import fit_part
from ..parts.fixings import drilled, feet_of, spread
from .bed import LEAST_CONTACT
from .piece import Piece, surface_of

STANDARD_CENTRES = np.array([32, 48, 64, 76, 96, 128, *range(160, 1200, 32)], float)
HEAD_ROOM, HEAD_HEIGHT = 0.5, 4.0  # around a screw's head, and behind the panel
THICKEST_PANEL = 45.0  # no cabinet screw is longer
KEEL_INSET = 1 - np.sqrt(0.5)  # of a rod's radius: where its underside passes 45 degrees
STOUT = 2.0  # walls: a handle any thinner is printed as its outline, since its roundness would not show
WALL_MARGIN = 1.05  # for the facets of a round neck
KEPT = 0.97  # of an outline: if a round brush a wall wide covers this much, only its corners are thinner
SMALL_KNOB = 12.0  # across: the printer draws no detail on a smaller one
LEVELS, ROUND = 32, 48
LEAST_FILL = 0.2  # an undercut that is shallower is left as it is
SHOULDER = 0.3  # of a knob, around the socket that its peg goes into
NUDGES = np.linspace(-2, 2, 17)  # of the room that a socket needs: how far a grip may be moved to find it
UNDER_FACE = 0.1  # where a panel's edges are looked for
PEG_LENGTH = 1.5  # of its width
OFF_PLANE = 0.005  # a peg whose side lay exactly in the handle's would leave slivers where they join
DETAIL = 0.02  # an outline is simplified by this, which no printer resolves
UP = np.array([0.0, 1.0, 0.0])


def _to_own(grip: Piece, fixing: Fixing | None) -> Array:
    """From the working frame to the piece's."""
    assert grip.placement
    is_handle = grip.part.kind == "handle"
    turn = -np.radians((fixing.bearing_deg if fixing else 90 * grip.placement.upright) * is_handle)
    matrix = np.diag([*3 * [grip.settings.metres(1)], 1])
    matrix[:2, :2] = matrix[0, 0] * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    matrix[:3, 3] = *box_of(grip.solid).mean(axis=0)[:2], grip.placement.box[0, 2]
    return matrix


def _seen(triangles: Array, to_scene: Array) -> Surface:
    return Surface(transform(np.linalg.inv(to_scene), triangles))


def _stock(host: Surface, point: Array, start: float = 1.0) -> float:
    """How far under the sole the far side of the panel is; infinite where there is no panel or no far side."""
    face = float(host.heights(point[0], point[1], start))
    return -float(host.heights(point[0], point[1], face - DETAIL)) if np.isfinite(face) else np.inf


def _has_head_room(host: Surface, spots: Array, fixing: Fixing) -> bool:
    half = THREADS[fixing.thread].head / 2 + HEAD_ROOM
    for spot in spots:
        stock = _stock(host, spot + [0, half] * np.array(fixing.is_modelled))  # beside a hole that is there already
        behind = np.column_stack([spot + OUTWARD * half, [-stock - HEAD_HEIGHT, -stock - HEAD_ROOM]])
        if stock > THICKEST_PANEL or len(host.inside(behind)):
            return False
    return True


def _screws(middle: Array, fixing: Fixing) -> Array:
    return middle + np.array([[x, 0] for x in sorted({-fixing.centres_mm / 2, fixing.centres_mm / 2})])


def _standard(feet: Array, furniture: Surface) -> Fixing:
    """M4 screws at the standard spacing nearest to the feet's that has room for their heads, if any has."""
    apart, middle = np.ptp(feet[:, :, 0].mean(axis=1)), feet.mean(axis=(0, 1))
    nearest = STANDARD_CENTRES[np.abs(STANDARD_CENTRES - apart).argmin()]
    fixings = [Fixing(centres_mm=float(centres)) for centres in STANDARD_CENTRES[nearest >= STANDARD_CENTRES][::-1]]
    return next((one for one in fixings if _has_head_room(furniture, _screws(middle, one), one)), fixings[0])


def _from_side(handle: Manifold) -> CrossSection:
    """Its outline, as x and z."""
    return handle.rotate((-90, 0, 0)).project().simplify(DETAIL)


def _across(outline: CrossSection, low: float, high: float) -> Manifold:
    """An outline from the side, drawn out from y = low to y = high."""
    return bores.prism(outline, -high, -low).rotate((90, 0, 0))


def _half_thickness(outline: CrossSection) -> float:
    rim = sum(np.linalg.norm(ring - np.roll(ring, 1, axis=0), axis=1).sum() for ring in outline.to_polygons())
    return outline.area() / rim


def _with_keel(handle: Manifold) -> Manifold:
    """A round rod would lie on a line. Its lower side is carried down to a flat, from where it passes 45 degrees."""
    outline, box = _from_side(handle), box_of(handle)
    through_sole = outline + outline.mirror((0, 1)).translate((0, 2 * (box[0, 2] + DETAIL)))
    keel = through_sole.offset(-KEEL_INSET * _half_thickness(outline), quality=ROUND).simplify(DETAIL)
    keel += handle.rotate((-90, 0, 0)).slice(-box[0, 1] - LEAST_FILL)  # what all but touches the bed
    return handle + _across(keel, box[0, 1] - DETAIL, box[:, 1].mean()).trim_by_plane((0, 0, 1), box[0, 2])


def _as_outline(handle: Manifold, wall: float) -> Manifold:
    """Its outline from the side, swollen until no part is thinner than a wall, and as wide as a wall at least."""
    outline, box, brush = _from_side(handle), box_of(handle), WALL_MARGIN * wall / 2
    for swell in np.linspace(0, brush, 9):
        swollen = outline.offset(swell, quality=ROUND)
        covered = swollen.offset(-brush, quality=ROUND).offset(brush, quality=ROUND)
        if covered.area() > KEPT * swollen.area() and covered.num_contour() == swollen.num_contour():
            break
    low, high = box[:, 1].mean() + OUTWARD[:, 0] * max(size(box)[1], 2 * brush) / 2
    return _across(covered.simplify(DETAIL), low, high).trim_by_plane((0, 0, 1), 0)


def _radii(knob: Manifold, levels: Array) -> Array:
    """Of the round core that it has at each level."""
    angles, reach = np.linspace(0, 2 * np.pi, 8, endpoint=False), size(box_of(knob))[:2].max()
    ways = np.tile(np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]), (len(levels), 1))
    starts = reach * ways + np.outer(levels.clip(DETAIL, levels[-1] - DETAIL).repeat(len(angles)), OUT)
    return (reach - surface_of(knob).cast(starts, -ways)[0]).reshape(len(levels), -1).min(axis=1).clip(0)


def _turned(radii: Array, levels: Array) -> Manifold:
    profile = CrossSection.even_odd([np.vstack([[0, 0], np.column_stack([radii, levels]), [0, levels[-1]]])])
    return Manifold.revolve(profile.simplify(DETAIL), ROUND)


def _without_undercut(knob: Manifold, printer: Printer, face_down: bool) -> Manifold:
    """Filled out to 45 degrees under whatever would overhang. A small one is a head to lie on and a plain stem."""
    levels = np.linspace(0, box_of(knob)[1, 2], LEVELS)
    radii, rises = _radii(knob, levels), (levels[None] - levels[:, None]) * (-1 if face_down else 1)
    filled = np.where(rises >= 0, radii - rises, 0).max(axis=1)
    if face_down and 2 * radii.max() < SMALL_KNOB:
        head = LEVELS // 2 + radii[LEVELS // 2 :].argmax()
        filled[: head + 1] = np.minimum.accumulate(filled[head::-1])[::-1]
        filled[head:] = np.maximum(filled[head:], WALL_MARGIN * np.sqrt(LEAST_CONTACT / np.pi))
        filled[:head] = np.maximum(filled[:head], filled[head] - levels[head] + levels[:head])  # no thin brim
        return _turned(np.maximum(filled, WALL_MARGIN * printer.wall / 2 + printer.clearance + SHOULDER), levels)
    is_needed = filled > radii + LEAST_FILL  # elsewhere the fill stays inside the knob
    fill = _turned(np.where(is_needed, filled, (filled - LEAST_FILL).clip(DETAIL)), levels)
    return knob + fill if is_needed.any() else knob


def _pegs(solid: Manifold, is_knob: bool, printer: Printer) -> tuple[Array, float]:
    """Their places and their width. A handle's are level with its lower side, to lie on the bed with it."""
    least = WALL_MARGIN * printer.wall + DETAIL  # level with the top of the thinnest handle, it would leave slivers
    if is_knob:
        sole = 2 * np.sqrt(solid.slice(DETAIL).area() / np.pi)
        return np.zeros((1, 2)), max(min(sole - 2 * (printer.clearance + SHOULDER), printer.pin), least)
    feet = feet_of(solid, 0)
    width = max(min(np.ptp(feet, axis=1).min(), printer.pin), least)
    return np.column_stack([feet[:, :, 0].mean(axis=1), np.full(2, box_of(solid)[0, 1] + width / 2 + OFF_PLANE)]), width


def _lacking(spots: Array, reach: float, panel: Surface) -> Array:
    """How much nearer than `reach` the panel ends on each side of any spot, (2, 2); infinite if one is off it."""
    faces = panel.heights(spots[:, 0], spots[:, 1], reach)  # a door that was thickened stands before the grip's sole
    under = np.column_stack([spots, faces - UNDER_FACE])
    if not np.isfinite(under).all():
        return np.full((2, 2), np.inf)
    return np.max([(reach - panel.walls_around(point)).clip(0) for point in under], axis=0)


def _inboard(spots: Array, reach: float, panel: Surface) -> Array:
    """How far to move a model's grip so that its sockets keep `reach` from the edges of its panel."""
    lacking = _lacking(spots, reach, panel)
    if not np.isfinite(lacking).all():
        return np.zeros(3)
    # Straight in from the edge or, where a frame is too narrow for a socket, to the nearest place that has room.
    move, around = lacking[0] - lacking[1], reach * np.array(sorted(product(NUDGES, NUDGES), key=np.linalg.norm))
    for tried in (move, *around):
        if _lacking(spots + tried, reach, panel).max() <= DETAIL:
            return np.array([*tried, 0])
    # Failing that, the panel's own edges come before a recess's. Only they reach its back.
    backs = [np.array([*spot, UNDER_FACE - _stock(panel, spot, reach)]) for spot in spots + move]
    outer = [(reach - panel.walls_around(back)).clip(0) for back in backs if np.isfinite(back).all()]
    lacking = np.max([np.zeros((2, 2)), *outer], axis=0)
    return np.array([*(move + lacking[0] - lacking[1]), 0])


def _fixing(grip: Piece, has_host: bool) -> Fixing | None:
    """The real hardware that the print is held by. A model has pegs instead, and so has a dial on a printed panel."""
    assert grip.placement
    fixing = grip.placement.fixing
    if fixing and fixing.is_shaft:  # a model's is as small as the model
        shrunk = MM / grip.settings.metres(1) if fixing.is_modelled else 1
        sizes = {key: getattr(fixing, key) * shrunk for key in ("diameter_mm", "flat_mm", "depth_mm")}
        return replace(fixing, **sizes, collar_mm=(fixing.collar_mm[0] * shrunk, fixing.collar_mm[1] * shrunk))
    if not grip.settings.takes_screws or (grip.placement.turns and has_host):
        return None
    return fixing or Fixing()


def _shaped(solid: Manifold, grip: Piece, furniture: Surface) -> tuple[Manifold, Array]:
    """The shape that it is printed in, and the middle of its feet. A handle with no fixing yet is given one."""
    assert grip.placement
    printer = grip.settings.printed
    if grip.part.kind == "knob":
        return _without_undercut(solid, printer, face_down=not grip.fixing), np.zeros(2)
    feet, width = feet_of(solid, 0), size(box_of(solid))[1]
    middle = feet.mean(axis=(0, 1))
    if grip.fixing and not grip.fixing.centres_mm:
        grip.fixing = _standard(feet, furniture)
        solid = spread(solid, feet, grip.fixing.centres_mm)
    is_cup = abs(middle[1]) > width / 4  # its screws are at its edge, and it stands on its rim
    if not grip.fixing and (is_cup or min(2 * _half_thickness(_from_side(solid)), width) < STOUT * printer.wall):
        return _as_outline(solid, printer.wall), middle
    return solid if is_cup else _with_keel(_drilled(solid, middle, grip)), middle


def refit_grip(grip: Piece, furniture: Array, has_host: bool) -> None:
    """Gives the grip the shape that it is printed in, drilled if it has a fixing, and stands it on its panel."""
    assert grip.placement
    settings, given, is_knob = grip.settings, grip.placement.fixing, grip.part.kind == "knob"
    grip.fixing, to_own = _fixing(grip, has_host), _to_own(grip, given)
    panel = _seen(furniture, grip.frame @ to_own)
    solid, middle = _shaped(grip.solid.transform(np.linalg.inv(to_own)[:3]), grip, panel)
    if grip.fixing:
        middle = np.linalg.inv(to_own)[:2, 3] if given else middle  # where the furniture has it
        grip.spots = _screws(middle, grip.fixing)
    elif has_host:
        grip.spots, grip.peg = _pegs(solid, is_knob, settings.printed)
        reach = grip.peg / 2 + settings.printed.clearance + settings.printed.wall
        to_own[:3, 3] += to_own[:3, :3] @ _inboard(grip.spots, reach, panel)
    if not (grip.fixing and grip.fixing.is_shaft):
        shape = solid.transform(to_own[:3])
        wanted = replace(grip.placement, box=box_of(shape))
        shape, grip.placement = fit_part(lambda _: shape, wanted, grip.sees(furniture), settings.clearance)
        to_own[2, 3] = grip.placement.box[0, 2]
        solid = shape.transform(np.linalg.inv(to_own)[:3])
    grip.solid, grip.at_sole = tidied(_drilled(solid, middle, grip).transform(to_own[:3])), to_own
    down = (-OUT if grip.fixing else OUT) if is_knob else -UP
    grip.down = (to_own[:3, :3] @ down / settings.metres(1)).round()
    if grip.fixing and (not given or given.is_modelled):
        why = "as on the furniture" if given else "as is usual"
        grip.notes.append(
            f"{grip.part.name} is made for {grip.fixing.summary}, {why}. Give `fixing` for other hardware."
        )


def _drilled(solid: Manifold, middle: Array, grip: Piece) -> Manifold:
    if (fixing := grip.fixing) is None:
        return solid
    clearance, wall, _ = grip.settings.printed
    level = fixing if fixing.is_shaft else replace(fixing, bearing_deg=0)
    return drilled(solid, np.array([*middle, 0]), level, clearance, wall)


def _upright(hole: CrossSection, grip: Piece, host: Piece) -> CrossSection:
    """A round hole in a drawer's front is printed lying down, so its top is squared off at 45 degrees."""
    if host.part.kind != "drawer":
        return hole
    up = np.linalg.solve(grip.at_sole[:3, :3], UP)
    octagon = CrossSection.circle(bores.radius_of(hole) / np.cos(np.pi / 8), 8).rotate(22.5)
    top = octagon ^ CrossSection.square((bores.FAR, bores.FAR)).rotate(np.degrees(np.arctan2(up[1], up[0])) - 45)
    return (hole + top).hull()


def _screw_on(grip: Piece, host: Piece, panel: Surface, fixing: Fixing) -> None:
    free = _upright(bores.circle(THREADS[fixing.thread].major + 2 * grip.settings.printed.clearance), grip, host)
    if host.part.kind == "drawer" and not _has_head_room(panel, grip.spots, fixing):
        grip.faults.append(f"leaves no room inside the drawer for the heads of {fixing.summary}")
    for spot in grip.spots:
        hole = bores.prism(free, -min(_stock(panel, spot), THICKEST_PANEL) - HEAD_ROOM, HEAD_ROOM)
        host.change([], [hole.translate((*spot, 0))], grip.frame @ grip.at_sole)


def _peg_on(grip: Piece, host: Piece, panel: Surface) -> None:
    """A knob's peg is round, to turn on, and a handle's are square."""
    (clearance, wall, _), width = grip.settings.printed, grip.peg
    behind = host.interior.wall / host.settings.metres(1) if host.interior and host.interior.apart else 0
    if grip.part.kind == "knob":
        peg, socket = CrossSection.circle(width / 2, ROUND), _upright(bores.circle(width + 2 * clearance), grip, host)
    else:
        peg, socket = (CrossSection.square((side, side), center=True) for side in (width, width + 2 * clearance))
    for spot in grip.spots:
        stock = min(_stock(panel, spot) - behind, THICKEST_PANEL)
        length = min(PEG_LENGTH * width, stock)
        # Through, sooner than leave a skin.
        depth = stock + DETAIL if stock < length + clearance + wall else length + clearance
        grip.change([bores.prism(peg, -length, width / 2).translate((*spot, 0))], [], grip.frame @ grip.at_sole)
        hole = bores.prism(socket, -depth, clearance).translate((*spot, 0))
        host.change([], [hole], grip.frame @ grip.at_sole)


def fasten(grip: Piece, host: Piece) -> None:
    """Drills what a grip stands on for its screws, or pegs the two together."""
    panel = _seen(host.triangles, grip.frame @ grip.at_sole)
    if grip.fixing is None:
        _peg_on(grip, host, panel)
    elif not grip.fixing.is_shaft:
        _screw_on(grip, host, panel, grip.fixing)
