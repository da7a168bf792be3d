"""The sizes that suit each style of handle and knob."""

import numpy as np

from ..geometry.transforms import Array
from ..model.kinds import FINGER_ROOM, KNOB
from ..model.placement import Placement

# The least and most length, width and projection that each style of grip looks right at.
GRIP_SIZES = {
    "bar": ((0.09, 0.0095, 0.028), (1.0, 0.028, 0.065)),
    "d": ((0.08, 0.009, 0.028), (1.0, 0.028, 0.06)),
    "bow": ((0.08, 0.009, 0.028), (1.0, 0.028, 0.06)),
    "cup": ((0.08, 0.028, 0.028), (0.13, 0.04, 0.034)),
    "flat": ((0.08, 0.014, 0.028), (1.0, 0.028, 0.06)),
    "turned": ((0.022, 0.022, 0.018), (0.05, 0.05, 0.045)),
    "dial": ((0.02, 0.02, 0.01), (0.06, 0.06, 0.04)),
}


def suited_size(grip: Placement, wanted: Array) -> Array:
    """A length, width and projection brought within what suits the grip's style, as its box's sides."""
    length, width, proud = np.clip(wanted, *GRIP_SIZES[grip.style])
    if grip.kind is KNOB:
        length = width = max(length, width)
    elif grip.style in ("bar", "d", "bow"):
        proud = max(proud, width + FINGER_ROOM + 0.002)
    return np.array([width, length, proud] if grip.upright and grip.style != "cup" else [length, width, proud])
