"""Where a part goes, in the slot's frame: x across, y up, z out of the furniture, metres at full size."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..geometry.boxes import bounds, size
from ..geometry.transforms import Array
from .fixing import Fixing
from .joint import Joint
from .kinds import DOOR, DRAWER, HANDLE, PIECE, SIDES, DoorType, Kind, Side

QUARTER_TURN = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
TO_SCENE = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])  # Z up, facing -Y
STANDING = TO_SCENE.T  # a piece is made with z up
WIDEST_TURN = np.radians(110)  # of a door, as on a concealed hinge
DIAL_TURN = np.radians(270)
OVERLAP = 0.02  # of two sliding doors when closed: no one sees in between them
DRAWER_TRAVEL = 0.9  # of the box's depth: the rest stays inside and carries the drawer


@dataclass(frozen=True)
class Runner:
    """A pair of rails that reach into the pocket from its sides, for a grooved drawer to ride on."""

    low: float
    high: float
    reach: float


@dataclass(frozen=True)
class Placement:
    kind: Kind
    style: str
    box: Array  # a door, a drawer's front plate, or a whole handle or knob
    pocket: Array | None = None  # the room for a drawer's box, behind its front plate
    runner: Runner | None = None
    hinge: Side = "left"  # for a sliding door, the side that it slides to
    face: str | None = None  # a door's style, for a drawer's front
    turns: bool = False  # a knob that is a dial
    motion: Joint | None = None  # a lid's or a cap's, which its box does not imply
    fixing: Fixing | None = None  # what holds a grip, about the origin
    door: DoorType | None = None
    length: float = 0.0  # of a drawer with its front, if that was asked for

    @property
    def solids(self) -> list[Array]:
        """The boxes that together hold the part."""
        return [self.box] if self.pocket is None else [self.box, self.pocket]

    @property
    def envelope(self) -> Array:
        return bounds(np.array(self.solids))

    @property
    def upright(self) -> bool:
        """A vertical handle. Its shape is made lying down, and then given a quarter turn."""
        return self.kind is HANDLE and size(self.box)[1] > size(self.box)[0]

    @property
    def shape_frame(self) -> Array:
        """From the frame that shapes are made in to the slot's."""
        return STANDING if self.kind is PIECE else QUARTER_TURN if self.upright else np.eye(4)

    @property
    def lying(self) -> Self:
        """This placement in the frame that shapes are made in."""
        return replace(self, box=bounds(self.box @ self.shape_frame[:3, :3]))

    @property
    def joint(self) -> Joint:
        """The motion that the part must be able to make."""
        if self.motion:
            return self.motion
        origin, out = self.box.mean(axis=0), np.array([0.0, 0.0, 1.0])
        if self.kind.is_grip:
            origin[2] = self.box[0, 2]
            return Joint("hinge", origin, out, DIAL_TURN) if self.turns else Joint("fixed", origin, out)
        origin[2] = self.box[1, 2]
        if self.kind is DRAWER:
            return Joint("slide", origin, out, DRAWER_TRAVEL * size(self.envelope)[2])
        assert self.kind is DOOR
        # About its front edge, a door stays within its own outline on the hinge side for a whole quarter turn.
        across, end = divmod(SIDES.index(self.hinge), 2)
        if self.door == "sliding":
            return Joint("slide", origin, np.eye(3)[0] * (2 * end - 1), size(self.box)[0] - 2 * OVERLAP)
        origin[across] = self.box[end, across]
        return Joint("hinge", origin, np.cross(np.eye(3)[across] * (1 - 2 * end), out), np.pi / 2)

    def stretched(self, box: Array) -> Self:
        """The placement with its box moved to `box`, and the pocket and runner carried along."""
        scale = size(box) / size(self.box)
        pocket, runner = self.pocket, self.runner
        if pocket is not None:
            pocket = box[0] + (pocket - self.box[0]) * [*scale[:2], 1]
        if runner is not None:
            low, high = box[0, 1] + (np.array([runner.low, runner.high]) - self.box[0, 1]) * scale[1]
            runner = Runner(low, high, runner.reach)
        return replace(self, box=box, pocket=pocket, runner=runner)
