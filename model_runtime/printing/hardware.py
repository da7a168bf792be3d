"""What makes printed parts work: hinge pins and their sockets, runners, and the pegs or screw holes of grips."""

import numpy as np
from manifold3d import Manifold

from ..geometry.boxes import size
from ..geometry.solids import block, box_of
from ..geometry.surface import Surface
from ..geometry.transforms import Array, frame_facing
from ..model.kinds import SIDES
from ..model.print_settings import PrintSettings
from .piece import Piece
from .refit import fixing_points, is_carried, uses_screws

SEGMENTS = 48
M4_CORE, M4_FREE, M4_BOSS = 3.3, 4.5, 7.5  # diameters in millimetres: for the thread to cut, to pass, and around it


def _rod(
    radius: float, start: float, end: float, at: Array | tuple[float, float] = (0, 0), outside: bool = False
) -> Manifold:
    """Along z. A hole's polygon lies `outside` its circle, so that the clearance is never less than asked."""
    radius = radius / np.cos(np.pi / SEGMENTS) if outside else radius
    return Manifold.cylinder(abs(end - start), radius, radius, SEGMENTS).translate((at[0], at[1], min(start, end)))


def hinge(door: Piece, cabinet: Piece, others: list[Piece], settings: PrintSettings) -> None:
    """Two knuckles on the door, with pins that point away from each other and snap into two lugs on the cabinet."""
    assert door.placement
    joint, gap, (width, height, thickness) = door.placement.joint, settings.clearance, size(door.placement.box)
    length = (height, width)[SIDES.index(door.placement.hinge) // 2]
    # z runs along the hinge, y out of the furniture and x across the door.
    frame = door.frame @ frame_facing(joint.axis, joint.origin, np.cross([0, 0, 1], joint.axis))
    pin = min(max(settings.pin, 0.45 * thickness), 0.1 * length) / 2
    barrel = pin + gap + settings.wall
    step = min(2 * barrel, 0.12 * length)
    for sign in (-1, 1):
        outer, seam, inner = sign * (0.45 * length - step * np.arange(3))
        lug_span, notch_span = np.sort([outer, seam + sign * gap]), np.sort([outer + sign * gap, seam])
        back = joint.origin[2] - door.placement.box[0, 2] + 2 * gap + 2 * barrel
        lug = _rod(barrel, lug_span[0], lug_span[1]) + block(np.column_stack([[-barrel, barrel], [-back, 0], lug_span]))
        reach = barrel + gap
        notch = block(np.column_stack([[-reach, reach], [-back - gap, reach], notch_span]))
        room = _rod(reach, inner - sign * gap, seam + sign * gap, outside=True)
        # Short, and tapered, so that the door can be sprung in between the lugs.
        tip = seam + sign * (gap + min(0.9 * pin, 0.6 * step))
        shank = _rod(pin, seam - sign * gap, tip - sign * 0.35 * pin)
        door.change([], [notch], frame)
        door.change([_rod(barrel, inner, seam), (shank + _rod(0.65 * pin, seam, tip)).hull()], [], frame)
        cabinet.change([lug], [room, _rod(pin + gap, seam, tip + sign * gap, outside=True)], frame)
        for other in others:
            other.change([], [notch, room], frame)


def runners(drawer: Piece, cabinet: Piece, settings: PrintSettings) -> bool:
    """Ledges under a drawer that has nothing beneath it, out to the nearest wall, or else hung from above."""
    assert drawer.placement
    body, gap, wall = drawer.placement.pocket, settings.clearance, settings.wall
    furniture: Surface = drawer.sees(cabinet.triangles)
    if body is None or drawer.placement.runner or is_carried(body, furniture, 2 * gap):
        return False
    top, along = body[0, 1] - gap, [body[0, 2], body[1, 2] - gap]
    for end, outward in enumerate((-1, 1)):
        edge = body[end, 0]
        spots = np.array([[edge, top - wall / 2, z] for z in np.linspace(along[0], along[1], 5)[1:-1]])
        to_wall = np.median(furniture.cast(spots, np.array([outward, 0.0, 0.0]))[0])
        reach = (to_wall if to_wall < 0.15 else gap + wall) + wall / 2
        across = np.sort([edge - outward * min(3 * wall, size(body)[0] / 4), edge + outward * reach])
        bars = [np.column_stack([across, [top - wall, top], along])]
        if to_wall >= 0.15:
            ceiling = furniture.cast(spots + np.array([outward * (gap + wall), 0, 0]), np.array([0.0, 1.0, 0.0]))[
                0
            ].min()
            side = np.sort(edge + outward * np.array([gap, reach]))
            bars.append(np.column_stack([side, [top - wall, top + min(ceiling, 2 * size(body)[1])], along]))
        cabinet.change([block(bar) for bar in bars], [], drawer.frame)
    return True


def _stock(host: Surface, point: Array, base: float) -> float:
    """How far under a grip's base the far side of its panel is."""
    face = float(host.heights(point[0], point[1], base + 0.001))
    return base - float(host.heights(point[0], point[1], face - 1e-4)) - 2e-4 if np.isfinite(face) else np.inf


def fixings(grip: Piece, host: Piece | None, settings: PrintSettings) -> None:
    """M4 holes at full size. A model's grip gets pegs instead, where what it stands on is printed too."""
    assert grip.placement
    box, gap = box_of(grip.solid), settings.clearance
    base = grip.placement.box[0, 2]
    for point in fixing_points(grip):
        if uses_screws(settings) and not (grip.placement.turns and host):
            depth = min(settings.metres(10), 0.55 * size(box)[2])
            boss = _rod(settings.metres(M4_BOSS) / 2, base, base + depth + settings.wall, point)
            grip.change([boss], [_rod(settings.metres(M4_CORE) / 2, box[0, 2] - gap, base + depth, point)], grip.frame)
            hole = _rod(settings.metres(M4_FREE) / 2, base - settings.metres(40), base + gap, point)
        elif host:
            radius = min(settings.pin, max(0.6 * size(box)[:2].min(), settings.wall)) / 2
            stock = min(_stock(grip.sees(host.triangles), point, base), 9 * radius)
            length = min(3 * radius, stock)
            grip.change([_rod(radius, base - length, base + radius, point)], [], grip.frame)
            depth = stock if stock < length + gap + settings.wall else length  # through, sooner than leave a skin
            hole = _rod(radius + gap, base - depth - gap, base + gap, point, outside=True)
        if host:
            host.change([], [hole], grip.frame)


def test_piece() -> Manifold:
    """In millimetres: a peg, and a bar of holes with 0.1 to 0.6 mm a side to spare, counted by the notches by each."""
    bar = block(np.array([[0, 0, 0], [84, 16, 5]]))
    for index in range(6):
        x, half = 7 + 14 * index, 3 + 0.1 * (index + 1)
        bar -= block(np.array([[x - half, 9.5 - half, -1], [x + half, 9.5 + half, 6]]))
        for notch in x + 1.8 * (np.arange(index + 1) - index / 2):
            bar -= block(np.array([[notch - 0.45, -1, -1], [notch + 0.45, 1.5, 6]]))
    return bar + block(np.array([[0, 20, 0], [20, 26, 6]]))
