"""What stands in one bay of a carcass: shelves and clutter, a drawer and its runners, a liner or a porthole."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...model_runtime.describe.fittings import SHELF, SHELF_PITCH, SHELF_SETBACK
from ...model_runtime.geometry.boxes import OUTWARD, size
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.model.kinds import DRAWER
from ...model_runtime.model.placement import Placement, Runner
from .draft import Look, box, pick
from .families import span, surround
from .primitives import Turned

POCKET_PLAY = 0.002  # between a drawer's box and the boards around it
RUNNER_PLAY = 0.001
LONGEST_DRAWER = 0.68  # the longest slides that are sold
SMALLEST_ON_RUNNERS = (0.15, 0.07)  # a pocket's width and height; in a smaller one they would leave no drawer
PULL_OUT_HEIGHT = 0.5  # a taller pocket may hide an inner drawer
SINK_HEIGHT = 0.4  # a lower cupboard has no room for anything across its top


@dataclass(frozen=True)
class Bay:
    room: Array  # the clear space between the boards, up to the back of the front
    front: Array  # what a front here would fill


def even_shelves(room: Array) -> list[Array]:
    """As Describe Object builds them."""
    levels = np.linspace(room[0, 1], room[1, 1] + SHELF, max(1, round(size(room)[1] / SHELF_PITCH)) + 1)
    return [span(span(room, 1, y - SHELF, y), 2, high=room[1, 2] - SHELF_SETBACK) for y in levels[1:-1]]


def any_shelves(room: Array, setback: float, rng: Generator) -> list[Array]:
    """Shelves at any pitch, and now and then what else a cupboard holds."""
    count = int(size(room)[1] / rng.uniform(0.2, 0.55)) * (rng.random() < 0.75)
    thickness, room = rng.uniform(0.005, 0.024), span(room, 2, high=room[1, 2] - setback)
    levels = np.linspace(room[0, 1], room[1, 1], count + 2)[1:-1] + rng.normal(0, 0.015, count)
    boards = [span(room, 1, y, y + thickness) for y in levels]
    if rng.random() < 0.15 and size(room)[1] > SINK_HEIGHT:  # a sink's bowl, an apron or an inner drawer
        top, inset = room[1, 1] - pick(rng, [0, rng.uniform(0, 0.15)], [2, 1]), size(room)[0] * rng.uniform(0, 0.12)
        across = span(room - OUTWARD * [inset, 0, 0], 1, top - rng.uniform(0.08, 0.22), top)
        boards.append(span(across, 2, high=room[1, 2] - rng.uniform(0.002, 0.07)))
    if rng.random() < 0.15:  # a pipe, or stored things
        centre = room[0] + size(room) * rng.random(3)
        boards.append(
            np.clip(centre + OUTWARD * size(room) * rng.uniform(0.05, 0.4, 3), room[0], room[1] - [0, 0, 0.02])
        )
    return boards


def hinge_plates(front: Array, end: int, rng: Generator) -> list[Array]:
    """At that end of a door's width. Half of them have a pin that stands where the door does."""
    x, back, reach = front[end, 0], front[0, 2], pick(rng, [0.0, 0.008])
    heights = front[0, 1] + size(front)[1] * np.array([0.15, 0.85])
    return [box(x - 0.006, x + 0.006, y - 0.02, y + 0.02, back - 0.04, back + reach) for y in heights]


def liner(room: Array, rng: Generator) -> list[Array]:
    """An appliance's thick walls, which may begin behind a step for a seal."""
    walls = np.minimum(rng.uniform(0, pick(rng, [0.04, 0.1]), (2, 3)), 0.2 * size(room))
    walls[1, 0] = walls[0, 0]
    step = pick(rng, [0, rng.uniform(0.002, 0.035)], [3, 2])
    return surround(span(room, 2, high=room[1, 2] - step), room - OUTWARD * walls)


def porthole(bay: Bay, rng: Generator) -> tuple[Array, Array]:
    """The box of a round door, and the triangles of the face and the drum behind it."""
    (width, height, thickness), back = size(bay.front), bay.front[0, 2]
    centre = bay.front[0] + [width / 2, height * rng.uniform(0.5, 0.62), 0]
    radius = rng.uniform(0.12, 0.19)
    rim = min(radius + rng.uniform(0.015, 0.06), 0.37 * height)
    radius, seat, drum = (
        min(radius, rim - 0.015),
        pick(rng, [0, -rng.uniform(0, 0.02)], [3, 2]),
        -rng.uniform(0.03, 0.35),
    )
    bore = np.array([[0, drum], [radius, drum], [radius, seat], [rim + 0.003, seat], [rim + 0.003, 0], [1, 0]])
    face = Turned(np.zeros(2), bore).triangles()
    face = face[face[..., :2].any(axis=2).all(axis=1) | (face[..., 2] == drum).all(axis=1)]  # less the solid's lid
    door = span(centre + OUTWARD * rim, 2, back + seat, back + seat + thickness)
    return door, np.clip(face + centre, *span(bay.front, 2, bay.room[0, 2]))


def drawer(bay: Bay, look: Look, free: bool) -> tuple[Placement, list[Array]]:
    """A drawer's placement, and the boards that go with it. Only a free one has runners or low sides."""
    front, room, habit = bay.front, bay.room, np.random.default_rng(look.seed + 2)
    pocket = np.array([np.maximum(room[0], front[0]), np.minimum(room[1], front[1])]) - OUTWARD * POCKET_PLAY
    pocket[:, 2] = room[0, 2] + POCKET_PLAY, front[0, 2]
    if not free:
        return Placement(DRAWER, "plain", front, pocket), []
    pocket[0, 2] = max(room[0, 2] + min(habit.uniform(0.005, 0.05), size(room)[2] / 5), front[0, 2] - LONGEST_DRAWER)
    boards, runner, wooden = [], None, look.slides == "wood"
    if size(pocket)[1] > PULL_OUT_HEIGHT and habit.random() < 0.5:
        pocket[1, 1] -= habit.uniform(0.3, 0.5) * size(pocket)[1]
        inner = span(pocket, 1, pocket[1, 1] + 0.01, pocket[1, 1] + habit.uniform(0.08, 0.15))
        boards.append(span(inner, 2, high=front[0, 2] - habit.uniform(0.005, 0.05)))
    height = size(pocket)[1]
    style = "low" if height > habit.uniform(*((0.15, 0.3) if look.slides == "metal" else (0.3, 0.5))) else "plain"
    if look.slides != "none" and (size(pocket)[:2] > SMALLEST_ON_RUNNERS).all():
        ranges = ((0.005, 0.32, 0.01), (0.011, 0.55, 0.02)) if wooden else ((0.01, 0, 0.02), (0.028, 0.3, 0.045))
        reach, level, thickness = habit.uniform(ranges[0], ranges[1], 3)
        low = pocket[0, 1] + height * level
        high = low + min(thickness, 0.22 * height)
        rails = span(span(room, 1, low, high), 2, high=front[0, 2] - habit.uniform(0.002, 0.03))
        boards += [span(rails, 0, high=pocket[0, 0] + reach), span(rails, 0, pocket[1, 0] - reach)]
        if wooden:
            style, runner = "grooved", Runner(low - RUNNER_PLAY, high + RUNNER_PLAY, reach + RUNNER_PLAY)
        else:
            pocket -= OUTWARD * [reach + RUNNER_PLAY, 0, 0]
    return Placement(DRAWER, style, front, pocket, runner), boards
