"""The kinds of part, as far as Blender and the networks must know them. `parts/kinds` has a file on how each is made.

Lengths are metres at full size.
"""

from dataclasses import dataclass
from typing import Literal, cast

KindName = Literal["drawer", "door", "handle", "knob"]
Side = Literal["left", "right", "bottom", "top"]
DoorType = Literal["hinged", "sliding", "lid"]
SIDES: tuple[Side, ...] = ("left", "right", "bottom", "top")


@dataclass(frozen=True)
class Kind:
    name: KindName
    is_grip: bool  # stands on a surface, where the other kinds close an opening
    styles: tuple[str, ...]
    reach: tuple[float, float]  # how far the survey looks from the mark, across and up
    smallest: tuple[float, float, float]  # of the front plate, or of the grip lying lengthwise
    options: tuple[str, ...] = ()  # the fields of a request that only some kinds take
    faces: tuple[str, ...] = ()  # the styles of door that a drawer's front can also have

    @property
    def index(self) -> int:
        return list(KINDS).index(self.name)


DRAWER = Kind(
    "drawer",
    False,
    ("plain", "grooved", "low"),
    (1.0, 0.8),
    (0.06, 0.025, 0.008),
    ("mount", "grip"),
    ("shaker", "raised"),
)
DOOR = Kind(
    "door",
    False,
    ("slab", "shaker", "raised", "glazed", "louvred", "appliance", "round"),
    (1.0, 1.9),
    (0.08, 0.08, 0.008),
    ("door", "hinge", "mount", "grip"),
)
HANDLE = Kind("handle", True, ("bar", "d", "bow", "cup", "flat"), (0.9, 0.9), (0.07, 0.008, 0.027))
KNOB = Kind("knob", True, ("turned", "dial"), (0.7, 0.7), (0.016, 0.016, 0.01), ("knob",))

KINDS: dict[str, Kind] = {kind.name: kind for kind in (DRAWER, DOOR, HANDLE, KNOB)}
STYLES = tuple(style for kind in KINDS.values() for style in kind.styles)

# The rest of a whole object: its body's pieces, lids and caps. No job can ask for one.
PIECE = Kind(
    cast(KindName, "piece"),
    False,
    (
        *("block", "moulded top", "bracket base", "tapered leg", "turned leg", "burner", "keypad", "buttons"),
        *("panel lid", "domed lid", "keyboard", "screen", "stick", "plug"),
        *("bottle", "wine bottle", "flask", "jar", "screw cap", "spout cap"),
    ),
    (0.0, 0.0),
    (0.0, 0.0, 0.0),
)
ALL_KINDS = KINDS | {PIECE.name: PIECE}
SHAPES = (*STYLES, *PIECE.styles)

TRACK = "track"  # the kind of the fixed hardware that sliding doors run in

CLEARANCE = 0.0015  # on each side of a front: half of the trade's 3 mm between two
FINGER_ROOM = 0.016  # under a generated handle
FINGERTIP_ROOM = 0.01  # under any handle: a lower copy is given longer feet
