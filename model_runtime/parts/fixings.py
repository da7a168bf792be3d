"""Suits a grip of any shape to its fixing: a handle's feet over the screws, a knob over its shaft."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold, OpType

from ..geometry.boxes import OUTWARD, size
from ..geometry.solids import arrays_of, box_of, scaled_to, tidied
from ..geometry.surface import Surface
from ..geometry.thickness import MIN_WALL
from ..geometry.transforms import Array
from ..model.fixing import MM, Fixing
from ..model.kinds import FINGER_ROOM, KNOB
from ..model.placement import Placement
from ..model.print_settings import PRINTERS
from ..model.request import Request
from . import bores

BOSS_WALL = 1.07 * MIN_WALL / MM  # millimetres around a hole: what the check asks, with a margin for its facets
USUAL_CLEARANCE = PRINTERS["fdm"].clearance  # millimetres, until a print asks for its own
ABOVE_SOLE = 0.015  # of a grip's projection: where its feet are measured
RIM_INSET = 0.15  # of a cup's height: its screws are this far in from the ends of its rim
MOST_RIGID = 0.3  # of the centres, inward of each foot: the rest of a handle takes up a change of length
BAR_ENDS = (0.016, 0.2, 0.04)  # past each screw: the least, the share of the centres, and the most
ROD = (0.012, 0.06, 0.02)  # a handle's width: the least, the share of its centres, and the most
CUP_HEIGHT = 0.034
KNOB_WIDTH = (0.03, 4.5)  # the least, and as a multiple of its shaft
KNOB_HEIGHT = {"turned": 0.85, "dial": 0.5}  # of its width
POINTER = 0.001  # the depth of its groove, and half its width
POINTER_START = 0.2  # of a knob's radius


def least_size(fixing: Fixing) -> Array:
    """The length, width and projection of the smallest grip that holds the fixing."""
    across = 2 * bores.boss_radius(fixing, USUAL_CLEARANCE, BOSS_WALL) * MM
    proud = (bores.depth(fixing, USUAL_CLEARANCE) + BOSS_WALL) * MM + POINTER * fixing.is_shaft
    return np.array([fixing.centres_mm * MM + across, across, proud])


def usual_size(fixing: Fixing, style: str) -> Array:
    """The length, width and projection of a grip that looks right on the fixing."""
    least, centres = least_size(fixing), fixing.centres_mm * MM
    if style in KNOB.styles:
        width = max(KNOB_WIDTH[0], KNOB_WIDTH[1] * fixing.diameter_mm * MM, least[1])
        return np.array([width, width, max(KNOB_HEIGHT[style] * width, least[2])])
    rod = max(np.clip(ROD[1] * centres, ROD[0], ROD[2]), least[1])
    ends = np.clip(BAR_ENDS[1] * centres, BAR_ENDS[0], BAR_ENDS[2]) if style == "bar" else rod / 2
    return np.array([centres + 2 * ends, CUP_HEIGHT if style == "cup" else rod, rod + FINGER_ROOM + 2 * MIN_WALL])


def box_on(fixing: Fixing, sides: Array) -> Array:
    """A box of that length, width and projection that stands on the origin, along the line of the screws."""
    is_upright = not fixing.is_shaft and fixing.bearing_deg > 45
    return np.column_stack([OUTWARD * (sides[1::-1] if is_upright else sides[:2]) / 2, [0, sides[2]]])


def style_for(fixing: Fixing | None, request: Request) -> str | None:
    """A shaft takes a dial, unless another knob was asked for."""
    return "dial" if fixing and fixing.is_shaft and not (request.style or request.knob) else None


def box_for(fixing: Fixing | None, style: str) -> Array | None:
    """None where the fixing says nothing of the grip's size, as a knob's one screw does not."""
    return box_on(fixing, usual_size(fixing, style)) if fixing and (fixing.is_shaft or fixing.centres_mm) else None


def feet_of(handle: Manifold, base: float) -> Array:
    """The outlines' boxes, (2, 2, 2), of the outer feet of a handle that lies along x; or the ends of a cup's rim."""
    box = box_of(handle)
    soles = handle.slice(base + ABOVE_SOLE * (box[1, 2] - base)).decompose()
    feet = sorted((np.reshape(sole.bounds(), (2, 2)) for sole in soles), key=lambda foot: foot[0, 0])
    if len(feet) > 1:
        return np.array([feet[0], feet[-1]])
    inset = RIM_INSET * size(box)[1]
    return np.array([[x, box[0, 1] + inset] + OUTWARD * inset for x in box[:, 0] - OUTWARD[:, 0] * inset])


def spread(handle: Manifold, feet: Array, centres: float, length: float = 0) -> Manifold:
    """Moves the feet, whole, until they are `centres` apart. Ends that run on past them are drawn out to `length`."""
    ends, middles, half = box_of(handle)[:, 0], feet[:, :, 0].mean(axis=1), np.ptp(feet[:, :, 0], axis=1).max() / 2
    inward = min(3 * half, MOST_RIGID * min(centres, np.ptp(middles)))
    moves = middles.mean() + OUTWARD[:, 0] * centres / 2 - middles
    stops, moved = [middles[0] + inward, middles[1] - inward], list(moves)
    if min(np.abs(ends - middles).min(), (length - centres) / 2) > half + MIN_WALL:
        first, last = middles.mean() + OUTWARD[:, 0] * length / 2 - ends
        stops = [ends[0], middles[0] - half, *stops, middles[1] + half, ends[1]]
        moved = [first, moves[0], *moves, moves[1], last]
    return handle.warp_batch(lambda points: points + np.interp(points[:, :1], stops, moved) * [1, 0, 0])


def _with_pointer(knob: Manifold) -> Manifold:
    """A V groove that runs towards +y over its top, and down its side as far as it widens."""
    (vertices, faces), box = arrays_of(knob), box_of(knob)
    along = box[1, 1] * np.sin(np.linspace(POINTER_START, np.pi / 2, 16, endpoint=False))  # closer at the rim
    heights = Surface(vertices[faces]).heights(np.zeros(1), along, box[1, 2] + POINTER)
    widest = vertices[vertices[:, 1] > box[1, 1] - POINTER / 10, 2]
    top = np.column_stack([0 * along, along, heights])[heights > widest.max()]
    path = np.vstack([top, [0, box[1, 1], widest.max()], [0, box[1, 1], widest.min() - POINTER]])
    tips = path[:, None] + POINTER * np.vstack([np.eye(3), -np.eye(3)])
    cuts = [Manifold.hull_points(tips[step : step + 2].reshape(-1, 3)) for step in range(len(path) - 1)]
    return Manifold.batch_boolean([knob, *cuts], OpType.Subtract)


def aligned(solid: Manifold, placement: Placement, fixing: Fixing) -> tuple[Manifold, Placement]:
    """The grip over a fixing at the origin: its feet on the screws, or a knob of its full size with its pointer set."""
    sides = size(placement.lying.box)
    if placement.kind is KNOB:
        is_pull = not (fixing.is_shaft or fixing.is_modelled)  # over a modelled hole, it may be a dial
        sides = np.maximum(sides if is_pull or fixing.is_shaft else size(box_of(solid)), least_size(fixing))
        solid = scaled_to(solid, box_on(fixing, sides))
        if fixing.is_shaft:
            solid = _with_pointer(solid).rotate((0, 0, -fixing.bearing_deg - fixing.pointer_deg))
        turns = fixing.is_shaft or (placement.turns and not is_pull)
        return solid, replace(placement, box=box_on(fixing, sides), fixing=fixing, turns=turns)
    solid = solid.rotate((0, 0, -90 * placement.upright))
    feet = feet_of(solid, box_of(solid)[0, 2])
    solid = spread(solid, feet, fixing.centres_mm * MM, sides[0]).translate((*-feet.mean(axis=(0, 1)), 0))
    solid = solid.rotate((0, 0, -fixing.bearing_deg))
    return solid, replace(placement, box=box_of(solid), fixing=fixing)


def drilled(grip: Manifold, sole: Array, fixing: Fixing, clearance: float, wall: float, **options: bool) -> Manifold:
    """With a boss and a hole for each screw or the shaft, about the point `sole`. All is in millimetres."""
    turn = (0, 0, 0 if fixing.is_shaft else -fixing.bearing_deg)
    places = [(x, 0, 0) for x in {-fixing.centres_mm / 2, fixing.centres_mm / 2}]
    boss, hole = bores.boss(fixing, clearance, max(wall, BOSS_WALL)), bores.hole(fixing, clearance, **options)
    for shape, operation in ((boss, OpType.Add), (hole, OpType.Subtract)):
        shapes = [shape.translate(place).rotate(turn).translate(tuple(sole)) for place in places]
        grip = Manifold.batch_boolean([grip, *shapes], operation)
    return grip


def as_shown(grip: Manifold, placement: Placement, clearance: float) -> Manifold:
    """The grip for the scene. Only a print needs holes for modelled screws, and a modelled shaft does not turn."""
    fixing = placement.fixing
    assert fixing
    if fixing.is_modelled and not fixing.is_shaft:
        return grip
    sole, gap = np.array([0, 0, placement.box[0, 2] / MM]), min(clearance / MM, USUAL_CLEARANCE)
    return tidied(
        drilled(grip.scale((1 / MM,) * 3), sole, fixing, gap, 0, turns_freely=fixing.is_modelled).scale((MM,) * 3)
    )
