"""What makes printed parts work: hinge pins and their sockets, and runners."""

import numpy as np
from manifold3d import CrossSection, Manifold

from ..geometry.boxes import size
from ..geometry.solids import block
from ..geometry.surface import Surface
from ..geometry.transforms import frame_facing
from ..model.kinds import SIDES
from ..parts.bores import prism
from .drawer import is_carried
from .piece import Piece

SEGMENTS = 48
PIN_SHARE = (0.45, 0.1)  # a pin is at least this much of a door's thickness, and at most that much of its hinge side
HINGE_ENDS = 0.45  # of the hinge side, from its middle: the outer ends of the lugs
LONGEST_KNUCKLE = 0.12  # of the hinge side
ENGAGED = (0.9, 0.6)  # how far a pin goes into its lug: of its radius, and at most of the lug's length
SWEEP = np.linspace(0, 120, 9)  # degrees: past the widest that a door opens
FARTHEST_WALL = 0.15  # metres at full size: a longer runner is hung from above instead


def _rod(radius: float, start: float, end: float, outside: bool = False) -> Manifold:
    """Along z. A hole's polygon lies `outside` its circle, so that the clearance is never less than asked."""
    radius = radius / np.cos(np.pi / SEGMENTS) if outside else radius
    return Manifold.cylinder(abs(end - start), radius, radius, SEGMENTS).translate((0, 0, min(start, end)))


def _knuckle(radius: float, back: float) -> CrossSection:
    """Round, and drawn out at 45 degrees to the door's back at y = -back, on which it is printed."""
    drop = CrossSection.circle(radius, SEGMENTS) + CrossSection.square((radius, radius)).rotate(-135)
    return drop.hull() ^ CrossSection.square((4 * radius, 2 * radius + back)).translate((-2 * radius, -back))


def _pin(radius: float, root: float, start: float, tip: float) -> Manifold:
    """Along z. From `start` its underside rises at 45 degrees, which prints, and lets it be sprung into its lug."""
    lost = abs(tip - start) / 2
    return (_rod(radius, root, start) + _rod(radius - lost, start, tip).translate((0, lost, 0))).hull()


def hinge(door: Piece, cabinet: Piece, others: list[Piece]) -> None:
    """Two knuckles on the door, with pins that point away from each other and snap into two lugs on the cabinet."""
    assert door.placement
    settings = door.settings
    joint, gap, (width, height, thickness) = door.placement.joint, settings.clearance, size(door.placement.box)
    length = (height, width)[SIDES.index(door.placement.hinge) // 2]
    # z runs along the hinge, y out of the furniture and x across the door.
    frame = door.frame @ frame_facing(joint.axis, joint.origin, np.cross([0, 0, 1], joint.axis))
    pin = min(max(settings.pin, PIN_SHARE[0] * thickness), PIN_SHARE[1] * length) / 2
    barrel = pin + gap + settings.wall
    step = min(2 * barrel, LONGEST_KNUCKLE * length)
    knuckle = _knuckle(barrel, thickness)
    swept = CrossSection.batch_hull([knuckle.rotate(turn) for turn in SWEEP]).offset(
        gap / np.cos(np.pi / SEGMENTS), quality=SEGMENTS
    )
    for sign in (-1, 1):
        outer, seam, inner = sign * (HINGE_ENDS * length - step * np.arange(3))
        has_ear = length / 2 - abs(outer) - gap > settings.wall  # a thinner corner beyond the lug is cut off
        notch_end = outer + sign * gap if has_ear else sign * (length / 2 + gap)
        lug_span, notch_span = np.sort([outer, seam + sign * gap]), np.sort([notch_end, seam])
        back = joint.origin[2] - door.placement.box[0, 2] + 2 * gap + 2 * barrel
        lug = _rod(barrel, lug_span[0], lug_span[1]) + block(np.column_stack([[-barrel, barrel], [-back, 0], lug_span]))
        lug = (lug + block(np.column_stack([[-gap, gap], [-back - barrel, -back], lug_span]))).hull()  # no overhang
        reach = barrel + gap
        notch = block(np.column_stack([[-reach, reach], [-back - reach, reach], notch_span]))
        room = prism(swept, *sorted([inner - sign * gap, seam + sign * gap]))
        tip = seam + sign * (gap + min(ENGAGED[0] * pin, ENGAGED[1] * step))
        door.change([], [notch], frame)
        door.change(
            [prism(knuckle, *sorted([inner, seam])), _pin(pin, seam - sign * gap, seam + sign * gap, tip)], [], frame
        )
        cabinet.change([lug], [room, _rod(pin + gap, seam, tip + sign * gap, outside=True)], frame)
        for other in others:
            other.change([], [notch, room], frame)


def runners(drawer: Piece, cabinet: Piece) -> bool:
    """Ledges under a drawer that has nothing beneath it, out to the nearest wall, or else hung from above."""
    assert drawer.placement
    body, gap, wall = drawer.placement.pocket, drawer.settings.clearance, drawer.settings.wall
    furniture: Surface = drawer.sees(cabinet.triangles)
    if body is None or drawer.placement.runner or is_carried(body, furniture, 2 * gap):
        return False
    top, along = body[0, 1] - gap, [body[0, 2], body[1, 2] - gap]
    for end, outward in enumerate((-1, 1)):
        edge = body[end, 0]
        spots = np.array([[edge, top - wall / 2, z] for z in np.linspace(along[0], along[1], 5)[1:-1]])
        to_wall = np.median(furniture.cast(spots, np.array([outward, 0.0, 0.0]))[0])
        reach = (to_wall if to_wall < FARTHEST_WALL else gap + wall) + wall / 2
        across = np.sort([edge - outward * min(3 * wall, size(body)[0] / 4), edge + outward * reach])
        bars = [np.column_stack([across, [top - wall, top], along])]
        if to_wall >= FARTHEST_WALL:
            ceiling = furniture.cast(spots + np.array([outward * (gap + wall), 0, 0]), np.array([0.0, 1.0, 0.0]))[
                0
            ].min()
            side = np.sort(edge + outward * np.array([gap, reach]))
            bars.append(np.column_stack([side, [top - wall, top + min(ceiling, 2 * size(body)[1])], along]))
        cabinet.change([block(bar) for bar in bars], [], drawer.frame)
    return True
