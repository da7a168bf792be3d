"""How each kind of part is placed, fitted and checked, a kind to a file. No stage asks which kind it has."""

from ...model.kinds import DOOR, DoorType, Kind
from .door import Door
from .drawer import Drawer
from .handle import Handle
from .knob import Knob
from .lid import Lid
from .rules import Rules
from .sliding import Sliding

RULES: dict[str, Rules] = {"drawer": Drawer(), "door": Door(), "handle": Handle(), "knob": Knob(), "piece": Rules()}
DOORS: dict[DoorType, Rules] = {"hinged": RULES["door"], "sliding": Sliding(), "lid": Lid()}


def rules_for(kind: Kind, door: DoorType | None = None) -> Rules:
    return DOORS[door] if door and kind is DOOR else RULES[kind.name]
