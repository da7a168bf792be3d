"""What a node of the tree can be. Weights and stored trees know a label by its name."""

from dataclasses import dataclass
from typing import Literal

from ..model.kinds import DOOR, HANDLE, PIECE

Role = Literal["none", "body", "piece", "carcass", "drawer", "door", "niche", "lid", "cap", "handle", "knob"]
CELLS: tuple[Role, ...] = ("drawer", "door", "niche")  # these share out a carcass's face
FRONTS: tuple[Role, ...] = ("drawer", "door")
GRIPS: tuple[Role, ...] = ("handle", "knob")
FIXED: tuple[Role, ...] = ("piece", "carcass")  # united, they are the body
CASEWORK = ("storage", "table")  # the categories whose cells cover the whole face
JOINED = (*CASEWORK, "box")  # those that are made of boards
CAN_MAKE = (
    "PhysPart can make storage furniture (dressers, sideboards, wardrobes, cabinets, nightstands), tables and desks, "
    "microwaves, ovens, dishwashers, fridges, safes, lidded boxes, laptops, bottles with caps and USB sticks with caps."
)


@dataclass(frozen=True)
class Label:
    name: str
    role: Role
    style: str = ""  # of its shape
    face: str | None = None  # a door's style, for a drawer's front
    wall: float = 0.0  # what a carcass keeps around its cavities
    inset: bool = False  # its fronts lie within its walls
    mirrored: bool = False  # it stands at all four corners
    category: str = ""  # of a body
    enlarged: float = 1.0  # a small thing is made this much larger, where walls and clearances are furniture's


def _bodies(category: str, *names: str, enlarged: float = 1.0) -> list[Label]:
    return [Label(name, "body", category=category, enlarged=enlarged) for name in names or [category]]


_IN_FOURS = ("tapered leg", "turned leg", "burner")
_NOT_PIECES = (*_IN_FOURS, "panel lid", "domed lid", "screen", "screw cap", "spout cap")
LABELS = (
    Label("end", "none"),
    Label("unknown", "none"),
    *_bodies("storage", "dresser", "sideboard", "wardrobe", "nightstand", "cabinet", "tv stand", "file", "bookcase"),
    *_bodies("table", "table", "coffee table", "desk"),
    *(body for name in ("microwave", "oven", "dishwasher", "fridge", "safe") for body in _bodies(name)),
    *_bodies("box", "box", enlarged=2),
    *_bodies("box", "chest"),
    *_bodies("laptop", enlarged=2),
    *_bodies("bottle", enlarged=4),
    *_bodies("usb", "usb stick", enlarged=12),
    Label("carcass", "carcass", "block", wall=0.018),
    Label("framed carcass", "carcass", "block", wall=0.02, inset=True),
    Label("housing", "carcass", "block", wall=0.03),
    Label("strongbox", "carcass", "block", wall=0.04, inset=True),
    *(Label(f"{style} piece", "piece", style) for style in PIECE.styles if style not in _NOT_PIECES),
    Label("square leg", "piece", "block", mirrored=True),
    *(Label(style, "piece", style, mirrored=True) for style in _IN_FOURS),
    Label("plain drawer", "drawer", "plain"),
    *(Label(f"{face} drawer", "drawer", "plain", face) for face in ("shaker", "raised")),
    *(Label(f"{style} door", "door", style) for style in DOOR.styles if style != "round"),
    Label("niche", "niche"),
    Label("flat lid", "lid", "block"),
    *(Label(style, "lid", style) for style in ("panel lid", "domed lid", "screen")),
    Label("square cap", "cap", "block"),
    *(Label(style, "cap", style) for style in ("screw cap", "spout cap")),
    *(Label(f"{style} handle", "handle", style) for style in HANDLE.styles),
    Label("knob", "knob", "turned"),
    Label("dial", "knob", "dial"),
)
NUMBERS = {label.name: number for number, label in enumerate(LABELS)}
END, UNKNOWN = NUMBERS["end"], NUMBERS["unknown"]
MOST_FRONTS = 40

# The roles that may hang from each role.
CHILDREN: dict[Role, tuple[Role, ...]] = {
    "none": ("body",),
    "body": (*FIXED, "lid", "cap"),
    "carcass": (*CELLS, "knob"),
    "drawer": GRIPS,
    "door": GRIPS,
}
