"""What the artist left out: the room behind a front, a drawer's box, a door's back. All in the front's frame."""

import numpy as np
from manifold3d import CrossSection, triangulate

from ..geometry.boxes import BOX_CORNERS, BOX_QUADS, OUTWARD, corners_of, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..geometry.triangles import normals_and_areas
from ..model.proposed import ProposedPart
from ..motion.obstacles import clear_of
from .pictures import INTO, cast, glance

Polygons = list[Array]  # each (corners, 3), wound to face the air

# Metres.
WALL = 0.016  # of a carcass
BOARD = 0.012  # of a drawer's side
RUNNING_GAP = 0.003  # between a drawer's box and the carcass
HEADROOM = 0.012  # above a drawer's sides
SKIN_DEEP = 0.04  # what lies this close behind a front is the carcass's own face
SHELF_PITCH = 0.36
SHELF_SETBACK = 0.02
HAIR = 3e-4  # keeps a new face off the artist's, so that neither flickers
APRON = 0.16  # the highest under a table
LONGEST_DRAWER = 0.75

SIDEWAYS = np.array([[-1.0, 0, 0], [1, 0, 0], [0, -1, 0], [0, 1, 0]])
MANY_FACES = 200  # in a room: more are a rack, a drum or crockery
MOSTLY = 0.7  # of some rays
USEFUL = 0.33  # of the furniture's depth: a shallower hollow or box is only a recess


def grid(rectangle: Array, z: float, count: int = 5, margin: float = 0.2) -> Array:
    """Points over the middle of a rectangle, set askew so that they miss a model's lines of symmetry."""
    shares = np.linspace(margin, 1 - margin, count) + 0.0037
    x, y = np.meshgrid(*(rectangle[0, :2] + shares[:, None] * size(rectangle)[:2]).T)
    return np.column_stack([x.ravel(), y.ravel(), np.full(x.size, z)])


def holds_things(part: Surface, rectangle: Array, back: float) -> bool:
    """Whether what lies behind a front is an open box: a floor in its lower half, with walls all round."""
    length = back - part.bounds[0, 2]
    if length < 2 * SKIN_DEEP:
        return False
    above = grid(np.column_stack([rectangle[:, 0], [back - length, back]]), part.bounds[1, 1] + WALL)[:, [0, 2, 1]]
    floors = above[:, 1] - part.cast(above, SIDEWAYS[2])[0]
    above[:, 1] = np.maximum(floors, rectangle[0, 1]) + size(rectangle)[1] / 8
    walled = [np.isfinite(part.cast(above, way)[0]) for way in (*SIDEWAYS[:2], INTO)]
    return (np.isfinite(floors) & (floors < rectangle[:, 1].mean()) & np.all(walled, axis=0)).mean() > MOSTLY


def inset(outline: Array, by: float) -> CrossSection:
    return CrossSection([outline]).offset(-by, join_type=2)


def room_behind(part: ProposedPart, whole: Surface, extent: Array, others: list[Array]) -> Array:
    """The largest box behind a front that holds nothing seen from outside, and none of the `others`.

    `whole` is the furniture as it came, and `extent` its box in the front's frame.
    """
    wall = min(WALL, size(part.box)[:2].min() / 8)
    room = np.column_stack([part.box[:, :2] - OUTWARD * wall, [extent[0, 2], part.back]])
    rear, _ = glance(whole, part.frame, room, 2, 0, extent[0, 2] - 1)
    rear = rear[rear[:, 2] < part.back - SKIN_DEEP]
    roof, _ = glance(whole, part.frame, room, 1, 1, extent[1, 1] + 1)
    room[0, 2] = (
        max(
            np.median(rear[:, 2]) if len(rear) else -np.inf,
            roof[:, 2].min(initial=part.back) if len(roof) else extent[0, 2],
        )
        + wall
    )
    room[0, 2] = min(room[0, 2], part.back - SKIN_DEEP)
    flanks = [
        glance(whole, part.frame, room, axis, end, extent[end, axis] + 2 * end - 1)[0]
        for axis in range(2)
        for end in range(2)
    ]
    seen = np.concatenate([rear, *flanks])
    seen = seen[seen[:, 2] < part.back - SKIN_DEEP]
    obstacles = np.concatenate([seen[:, None] + OUTWARD * wall / 2, np.reshape(others, (-1, 2, 3))])
    clear = clear_of(room, obstacles)
    return clear if (size(clear) > USEFUL * size(room)).all() else room


def is_furnished(room: Array, carcass: Surface) -> bool:
    """Whether the artist modelled the inside: there are walls in or around the room that are not the outer skin."""
    origins = grid(room, room[:, 2].mean(), 3)
    inner = []
    for way in SIDEWAYS:
        distances = carcass.cast(origins, way)[0]
        beyond = origins + (np.minimum(distances, size(carcass.bounds).max()) + HAIR)[:, None] * way
        inner.append((carcass.cast(beyond, way)[0] < 4 * WALL).mean() > 1 / 2)
    return sum(inner) >= 2


def is_in_sight(room: Array, whole: Surface, frame: Array) -> bool:
    """Whether walls built for it would show: it is open above, or is open below and as low as a table's apron."""
    below, above = (np.isinf(cast(whole, frame, grid(room, room[:, 2].mean(), 3), way)[0]) for way in SIDEWAYS[2:])
    return above.mean() > MOSTLY or (size(room)[1] < APRON and below.mean() > MOSTLY)


def within_walls(room: Array, carcass: Surface) -> Array:
    """The room drawn in to the walls that the artist put near its sides."""
    room, origins = room.copy(), grid(room, room[:, 2].mean(), 3, 0.3)
    for number, way in enumerate((*SIDEWAYS, INTO)):
        axis, end = divmod(number, 2)
        wall = np.median(origins[:, axis] + way[axis] * carcass.cast(origins, way)[0])
        if 0 < (room[end, axis] - wall) * way[axis] < min(SKIN_DEEP, size(room)[axis] / 5):
            room[end, axis] = wall - way[axis] * HAIR
    return room


def is_blocked(room: Array, carcass: Surface, start: float, stop: float) -> bool:
    """Whether a door would open on faces that lie between two depths."""
    return (carcass.cast(grid(room, start), INTO)[0] < start - stop).mean() > 1 - MOSTLY


def has_contents(room: Array, carcass: Surface) -> bool:
    """Whether the artist put shelves or things in it. Less than a shelf is what is left of faces that were removed."""
    inside = carcass.inside(room - OUTWARD * np.minimum(SKIN_DEEP, size(room) / 4))
    return len(inside) > MANY_FACES or normals_and_areas(inside)[1].sum() > size(room)[[0, 2]].prod() / 2


def _at(outline: Array, z: float) -> Array:
    return np.column_stack([outline, np.full(len(outline), z)])


def _walls(outline: Array, back: float, front: float) -> Polygons:
    """They face outward around an anticlockwise outline."""
    low, high = _at(outline, back), _at(outline, front)
    return list(np.stack([low, np.roll(low, -1, axis=0), np.roll(high, -1, axis=0), high], axis=1))


def _ring(outer: Array, inner: Array, z: float) -> Polygons:
    """What one outline covers and the other does not, looking along z."""
    shapes = (CrossSection([outer]) - CrossSection([inner])).to_polygons()
    if len(outer) == len(inner) == 4 and [len(shape) for shape in shapes] == [4, 4]:
        inner = np.roll(inner, -np.linalg.norm(inner - outer[0], axis=1).argmin(), axis=0)
        return [_at(np.array([outer[i - 1], outer[i], inner[i], inner[i - 1]]), z) for i in range(4)]
    return list(_at(np.vstack(shapes), z)[triangulate(shapes)]) if shapes else []


def opening_of(part: ProposedPart, room: Array) -> Array:
    """The room's outline: its rectangle, less what a round or arched front would not cover."""
    shapes = (CrossSection([corners_of(room)]) ^ inset(part.outline, HAIR * 4)).to_polygons()
    return np.array(shapes[0]) if shapes and len(part.outline) > 4 else corners_of(room)


def lining(part: ProposedPart, *steps: tuple[Array, float]) -> Polygons:
    """The rim that a front closes on, and the walls and back of the hollow: an outline down to a z, for each step."""
    outline, rim, faces = part.outline, part.back - HAIR, []
    for opening, rear in steps:
        faces += [*_ring(outline, opening, rim), *_walls(opening[::-1], rear, rim)]
        outline, rim = opening, rear
    return [*faces, _at(outline, rim)]


def reveal(part: ProposedPart, whole: Surface, is_fixed: Array) -> Polygons:
    """The edges of the carcass around a front that was cut out of it. `is_fixed` masks its triangles in `whole`."""
    walls = []
    for start, stop in zip(part.outline, np.roll(part.outline, -1, axis=0), strict=True):
        outward = (stop - start)[::-1] * [1, -1] / np.linalg.norm(stop - start)
        beside = _at(np.linspace(start, stop, 5)[1:-1] + outward * RUNNING_GAP, part.face + WALL)
        distances, hit = cast(whole, part.frame, beside, INTO)
        level = min(part.face + WALL - distances.max(), part.face) - HAIR
        if level > part.back and is_fixed[hit].all():
            walls.append(_walls(np.array([stop, start]), part.back - HAIR, level)[0])
    return walls


def shelves(room: Array, front: float) -> Polygons:
    """Evenly spaced, and stopping short of `front`."""
    count = round(size(room)[1] / SHELF_PITCH)
    boards: Polygons = []
    for height in (
        np.linspace(room[0, 1], room[1, 1], count + 1)[1:-1] if front - room[0, 2] > 2 * SHELF_SETBACK else ()
    ):
        board = np.column_stack([room[:, 0], height + OUTWARD[:, 0] * WALL / 2, [room[0, 2], front - SHELF_SETBACK]])
        boards += list(board[BOX_CORNERS, np.arange(3)][BOX_QUADS])
    return boards


def drawer_box(room: Array, front: float) -> Polygons:
    """An open box that runs in a room, from `front` back."""
    outer = room - OUTWARD * RUNNING_GAP
    outer[1, 1:] = room[1, 1] - min(HEADROOM, size(room)[1] / 6), front
    outer[0, 2] = max(outer[0, 2], front - LONGEST_DRAWER)
    board = min(BOARD, size(outer).min() / 8)
    # Drawn standing on its floor: x across, y towards the back and z up.
    plan = np.column_stack([outer[:, 0], -outer[::-1, 2]])
    outside, inside, (floor, top) = corners_of(plan), corners_of(plan - OUTWARD * board), outer[:, 1]
    faces = [*_walls(outside, floor, top), _at(outside[::-1], floor), *_ring(outside, inside, top)]
    faces += [*_walls(inside[::-1], floor + board / 2, top), _at(inside, floor + board / 2)]
    return [face[:, [0, 2, 1]] * [1, 1, -1] for face in faces]


def back_of(part: ProposedPart, front: Surface, is_glazed: bool) -> Polygons:
    """The back and the edges that a front lacks. `front` is its triangles. Glass is left clear."""
    outline = np.array(inset(part.outline, HAIR).to_polygons()[0])
    origins = np.vstack([grid(part.box, 0, 2, 0.04), grid(part.box, 0, 3)])
    from_behind, from_before = (
        front.cast(origins - z * INTO, way)[0] for z, way in ((part.back - 1, -INTO), (part.face + 1, INTO))
    )
    thick = np.nan_to_num(part.face - part.back + 2 - from_behind - from_before, neginf=0) > HAIR
    if thick.mean() > 1 / 3:
        return []
    rim = _at(np.array(inset(part.outline, RUNNING_GAP).to_polygons()[0]), part.face + 1)
    levels = part.face + 1 - front.cast(rim, INTO)[0]
    edges = _walls(
        outline, part.back + HAIR, max(levels[np.isfinite(levels)].min(initial=part.face) - HAIR, part.back + 2 * HAIR)
    )
    if is_glazed and (pane := inset(part.outline, 2 * WALL).to_polygons()):
        return edges + [face[::-1] for face in _ring(outline, np.array(pane[0]), part.back + HAIR)]
    return [*edges, _at(outline[::-1], part.back + HAIR)]
