"""Plain materials for a whole object, which has no furniture to take them from."""

from dataclasses import replace

import numpy as np

from ..geometry.boxes import OUTWARD
from ..model.asset import Part
from ..model.material import GLASS, METAL, stock
from ..parts.materials import panes
from ..parts.swatches import Swatch, covered
from .layout import Layout

WOOD, ENAMEL = stock("Wood", 0.5, 0.3, 0.14), stock("Enamel", 0.8, 0.8, 0.78)
SLATE, PLASTIC = stock("Slate", 0.13, 0.15, 0.17), stock("Plastic", 0.1, 0.3, 0.6)
BLACK = stock("Black", 0.015, 0.015, 0.02)
FINISHES = [WOOD, ENAMEL, METAL, SLATE, PLASTIC, BLACK, GLASS]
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


def finished(part: Part, layout: Layout) -> Part:
    """A part in the object's frame, with its materials, UVs, polygons and normals."""
    if not len(part.faces):
        return part
    usual = OF_CATEGORY.get(layout.tree[0].label.category, ENAMEL)
    faces = np.full(len(part.mesh.sizes), FINISHES.index(OF_KIND.get(part.kind, usual)))
    if part.style in PANES:
        axis, finish = PANES[part.style]
        faces[panes(part.mesh, axis)] = FINISHES.index(finish)
    for piece in layout.having("piece") if part.kind == "body" else ():
        placement = layout.placement(piece)
        for offset in layout.offsets(piece) if placement.style in OF_PIECE else ():
            low, high = placement.box + offset + OUTWARD * 1e-5
            apart = np.abs(part.triangles - np.clip(part.triangles, low, high)).max(axis=(1, 2)) > 0
            faces[np.bincount(part.mesh.triangle_polygons, apart) == 0] = FINISHES.index(OF_PIECE[placement.style])
    return replace(part, mesh=covered(part.mesh, list(map(Swatch, FINISHES)), faces))
