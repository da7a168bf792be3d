"""The animations that go into a file for a game engine: one for all the parts, and one for each."""

from dataclasses import dataclass

import numpy as np

from ..geometry.transforms import Array
from ..model.asset import Asset, Part
from ..model.names import unique_name

ALL = "Open"
FRAME_RATE = 24
OPENING_FRAMES = 36  # in a second and a half: close enough together that straight lines between them look eased


@dataclass(frozen=True)
class Action:
    name: str
    amounts: dict[str, Array]  # by part, how far its joint has moved at each frame

    @property
    def times(self) -> Array:
        return np.arange(len(next(iter(self.amounts.values())))) / FRAME_RATE


def _opening(part: Part, start: float = 0.0, end: float = 1.0) -> Array:
    """Eased, between two shares of the time."""
    shares = ((np.linspace(0, 1, OPENING_FRAMES + 1) - start) / (end - start)).clip(0, 1)
    return part.joint.limit * np.sin(np.pi / 2 * shares) ** 2


def actions_of(asset: Asset) -> list[Action]:
    """First the one that opens and closes everything. Then, for each part that moves, one that leaves it open."""
    moving = [part for part in asset.parts if part.joint.type != "fixed"]
    # A drawer may be behind a door, so it waits for the doors.
    turns = {"door": (0.0, 0.5), "drawer": (0.5, 1.0)} if {"door", "drawer"} <= {part.kind for part in moving} else {}
    opening = {part.name: _opening(part, *turns.get(part.kind, ())) for part in moving}
    together = {name: np.concatenate([amounts, amounts[-2::-1]]) for name, amounts in opening.items()}
    each = [Action(part.name, {part.name: _opening(part)}) for part in moving]
    return [Action(unique_name(ALL, together), together), *each] if moving else []
