"""How each kind of part is placed, fitted and checked, a kind to a file. No stage asks which kind it has."""

from ...model.kinds import Kind
from .door import Door
from .drawer import Drawer
from .handle import Handle
from .knob import Knob
from .rules import Rules

RULES: dict[str, Rules] = {"drawer": Drawer(), "door": Door(), "handle": Handle(), "knob": Knob(), "piece": Rules()}


def rules_for(kind: Kind) -> Rules:
    return RULES[kind.name]
