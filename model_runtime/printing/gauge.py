"""The test piece, which finds a printer's clearance before a long print is wasted. In millimetres."""

import numpy as np
from manifold3d import Manifold

from ..geometry.solids import block
from ..model.fixing import Fixing
from ..parts import bores

USUAL_SHAFT = Fixing("d-shaft", diameter_mm=6, flat_mm=4.5)
COUNT = 6
SLIDE_STEP, BORE_STEP = 0.1, 0.05  # of clearance a notch: a knob must grip, so its steps are finer
THICKNESS, PITCH, PEG = 5.0, 14.0, 6.0
NOTCH = (0.9, 1.5)  # wide and deep
RIM = 3.0  # around a hole
BETWEEN = 4.0


def _bar(holes: list[Manifold], pitch: float) -> Manifold:
    """With one notch beside the first hole, two beside the next, and so on."""
    bar = block(np.array([[0, 0, 0], [COUNT * pitch, pitch + 2, THICKNESS]]))
    for index, hole in enumerate(holes):
        x = pitch * (index + 0.5)
        bar -= hole.translate((x, pitch / 2 + 2.5, 0))
        for notch in x + 2 * NOTCH[0] * (np.arange(index + 1) - index / 2):
            bar -= block(np.array([[notch - NOTCH[0] / 2, -1, -1], [notch + NOTCH[0] / 2, NOTCH[1], THICKNESS + 1]]))
    return bar


def test_piece(fixing: Fixing | None = None) -> Manifold:
    """A square peg with a bar of holes for it to slide in, and a bar of bores to try the shaft, screw or insert in."""
    steps, through = np.arange(1, COUNT + 1), (-1, THICKNESS + 1)
    halves = PEG / 2 + SLIDE_STEP * steps
    slides = _bar([block(np.array([[-half, -half, through[0]], [half, half, through[1]]])) for half in halves], PITCH)
    peg = block(np.array([[0, 20, 0], [20, 20 + PEG, PEG]]))
    sections = [bores.section(fixing or USUAL_SHAFT, BORE_STEP * step) for step in steps]
    pitch = max(PITCH, 2 * (bores.radius_of(sections[-1]) + RIM))
    gauge = _bar([bores.prism(section, *through) for section in sections], pitch)
    return slides + peg + gauge.translate((0, 20 + PEG + BETWEEN, 0))
