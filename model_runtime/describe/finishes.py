"""Plain colours for a whole object, which has no furniture to take its materials from."""

import numpy as np

from ..geometry.boxes import OUTWARD, bounds
from ..geometry.transforms import Array
from ..model.answers import FINISHES, GLASS
from ..model.asset import Part
from ..parts.materials import panes
from .layout import Layout

WOOD, ENAMEL, METAL, SLATE, PLASTIC, BLACK = range(len(FINISHES))
OF_CATEGORY = {
    "storage": WOOD,
    "table": WOOD,
    "box": WOOD,
    "safe": SLATE,
    "laptop": METAL,
    "bottle": PLASTIC,
    "usb": PLASTIC,
}
OF_KIND = {"handle": METAL, "knob": METAL, "cap": ENAMEL}
OF_PIECE = {"burner": BLACK, "keypad": SLATE, "buttons": SLATE, "plug": METAL}
PANES = {"glazed": (2, GLASS), "appliance": (2, BLACK), "screen": (1, BLACK)}  # the axis that each looks along


def finishes(part: Part, layout: Layout) -> Array:
    """For each face of a part in the object's frame, its place in FINISHES, or GLASS."""
    usual = OF_CATEGORY.get(layout.tree[0].label.category, ENAMEL)
    faces = np.full(len(part.faces), OF_KIND.get(part.kind, usual))
    if part.style in PANES and len(faces):
        axis, finish = PANES[part.style]
        faces[panes(part.triangles, bounds(part.vertices), axis)] = finish
    for piece in layout.having("piece") if part.kind == "body" else ():
        placement = layout.placement(piece)
        for offset in layout.offsets(piece) if placement.style in OF_PIECE else ():
            low, high = placement.box + offset + OUTWARD * 1e-5
            apart = np.abs(part.triangles - np.clip(part.triangles, low, high)).max(axis=(1, 2)) > 0
            faces[~apart] = OF_PIECE[placement.style]
    return faces
