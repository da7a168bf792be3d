"""The families of a whole object's other pieces. Each fills a box that has z up and its front at low y."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from ...model_runtime.geometry.boxes import size
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.model.kinds import PIECE
from ...model_runtime.model.placement import Placement
from ...model_runtime.networks.lattice import FIRST, LAST
from .families import ogee, shape_for, span, surround, turned
from .primitives import Block, Bored, Primitive, Vault

WHOLE = LAST - FIRST  # blocks are laid out in the lattice's cells, which keeps keys and buttons crisp
# The least and most of a neck's width, of the height at which the shoulder starts, and of where it ends.
BOTTLES = {
    "bottle": ((0.36, 0.6, 0.83), (0.42, 0.72, 0.86)),
    "wine bottle": ((0.35, 0.48, 0.7), (0.39, 0.6, 0.76)),
    "flask": ((0.56, 0.74, 0.85), (0.62, 0.79, 0.87)),
    "jar": ((0.8, 0.68, 0.78), (0.85, 0.72, 0.8)),
}


def _cells(
    x: tuple[float, float] = (0, WHOLE), y: tuple[float, float] = (0, WHOLE), z: tuple[float, float] = (0, WHOLE)
) -> Array:
    return np.column_stack([x, y, z]).astype(float)


def _blocks(box: Array, *cells: Array) -> list[Primitive]:
    return [Block(box[0] + size(box) * block / WHOLE) for block in cells]


def _inset(margin: float) -> tuple[float, float]:
    return margin, WHOLE - margin


def _block(box: Array, rng: Generator) -> list[Primitive]:
    return [Block(box)]


def _moulded_top(box: Array, rng: Generator) -> list[Primitive]:
    return _blocks(box, _cells(z=(rng.uniform(16, 26), WHOLE)), _cells(_inset(1), (1, WHOLE)))


def _bracket_base(box: Array, rng: Generator) -> list[Primitive]:
    x, y, apron = rng.uniform(4, 7), rng.uniform(8, 12), rng.uniform(22, 32)
    feet = (_cells(across, along) for across in ((0, x), (WHOLE - x, WHOLE)) for along in ((0, y), (WHOLE - y, WHOLE)))
    return _blocks(box, _cells(z=(apron, WHOLE)), *feet)


def _tapered_leg(box: Array, rng: Generator) -> list[Primitive]:
    return [turned(box, np.array([[0, 0], [rng.uniform(0.5, 1), 0], [1, 1], [0, 1]]))]


def _turned_leg(box: Array, rng: Generator) -> list[Primitive]:
    foot, waist, belly = (rng.uniform(0.5, 0.6), 0.0), (0.6, rng.uniform(0.72, 0.78)), (1.0, rng.uniform(0.5, 0.62))
    curves = ogee(foot, belly, 1.4), ogee(belly, waist, 1), ogee(waist, (1, waist[1] + 0.08), 1)
    return [turned(box, np.vstack([[0, 0], foot, *curves, [1, 1], [0, 1]]))]


def _burner(box: Array, rng: Generator) -> list[Primitive]:
    hub, rim = rng.uniform(0.5, 0.75), rng.uniform(0.35, 0.55)
    return [turned(box, np.array([[0, 0], [1, 0], [0.96, rim], [hub, rim], [hub - 0.04, 1], [0, 1]]))]


def _keypad(box: Array, rng: Generator) -> list[Primitive]:
    """A display over rows of buttons, on a panel that faces the front."""
    face = (0, rng.uniform(12, 18))
    buttons = (_cells((x, x + 8), face, (z, z + 3)) for x in (7, 18, 29) for z in range(5, 29, 5))
    return _blocks(box, _cells(y=(face[1], WHOLE)), _cells((7, 37), face, (33, rng.uniform(38, 40))), *buttons)


def _buttons(box: Array, rng: Generator) -> list[Primitive]:
    """A strip with a display and one row of buttons."""
    face, row = (0, rng.uniform(8, 14)), _inset(rng.uniform(12, 16))
    buttons = (_cells((x, x + 2), face, row) for x in range(23, 40, 4))
    return _blocks(box, _cells(y=(face[1], WHOLE)), _cells((4, rng.uniform(12, 16)), face, row), *buttons)


def _panel_lid(box: Array, rng: Generator) -> list[Primitive]:
    border = rng.uniform(2, 5)
    return _blocks(box, _cells(z=(0, rng.uniform(26, 36))), _cells(_inset(border), _inset(1.4 * border)))


def _domed_lid(box: Array, rng: Generator) -> list[Primitive]:
    return [Vault(box, rng.uniform(0.1, 0.3))]


def _keyboard(box: Array, rng: Generator) -> list[Primitive]:
    deck, pad = rng.uniform(32, 36), rng.uniform(14, 16)
    keys = [_cells((x + 0.6, x + 3.4), (y + 0.6, y + 3.4)) for x in range(2, 42, 4) for y in range(25, 41, 4)]
    keys += [_cells((x + 0.6, end - 0.6), (21.6, 24.4)) for x, end in ((2, 6), (6, 10), (10, 34), (34, 38), (38, 42))]
    rest = surround(_cells(y=(0, 19)), _cells(_inset(pad), (3, 16)))
    return _blocks(box, _cells(z=(0, deck)), *keys, *rest)


def _screen(box: Array, rng: Generator) -> list[Primitive]:
    """Closed, so it faces down."""
    side = rng.uniform(1.6, 2.8)
    bezel = surround(_cells(), _cells(_inset(side), (1.3 * side, WHOLE - rng.uniform(3, 5))))
    return _blocks(box, _cells(z=(rng.uniform(9, 13), WHOLE)), *bezel)


def _stick(box: Array, rng: Generator) -> list[Primitive]:
    """A case with a hole for a lanyard at its tail, and a sunk label."""
    case = surround(_cells(z=(0, rng.uniform(38, 41))), _cells((3, rng.uniform(5.5, 7)), _inset(rng.uniform(10, 15))))
    rim = surround(_cells(), _cells((rng.uniform(11, 16), 39), _inset(7)))
    return _blocks(box, *case, span(rim[0], 0, 8), *(span(edge, 0, 8) for edge in rim[2:]), rim[1])


def _plug(box: Array, rng: Generator) -> list[Primitive]:
    """A tube that is open at high x, with a tongue in it and two windows on top."""
    wall, lid, start = 3.5, rng.uniform(36, 38), rng.uniform(18, 22)
    roof = [_cells((0, start), z=(lid, WHOLE)), _cells((start + 9, WHOLE), z=(lid, WHOLE))]
    roof += [_cells(y=y, z=(lid, WHOLE)) for y in ((0, 8), (18, 26), (36, WHOLE))]
    sides = _cells(y=(0, wall)), _cells(y=(WHOLE - wall, WHOLE)), _cells((0, 6))
    return _blocks(box, *roof, *sides, _cells(z=(0, 20)))


def _bottle(style: str, box: Array, rng: Generator) -> list[Primitive]:
    neck, shoulder, throat = rng.uniform(*BOTTLES[style])
    flank = ogee((1, shoulder), (neck, throat), rng.uniform(0.9, 1.3))
    outer = np.vstack([[0, 0], [0.88, 0], [0.97, 0.015], [1, 0.04], [1, shoulder], flank, [neck, 1], [0, 1]])
    bore = np.vstack([[0, 0.06], [0.86, 0.06], flank - [0.14, 0.04], [neck - 0.14, 1.2], [0, 1.2]])
    return [Bored(turned(box, outer), turned(box, bore))]


def _screw_cap(box: Array, rng: Generator) -> list[Primitive]:
    edge, taper, angle = rng.uniform(0.04, 0.2), rng.uniform(0.94, 1), np.linspace(0, np.pi / 2, 5)
    rim = np.column_stack([taper - edge * (1 - np.cos(angle)), 1 - edge * (1 - np.sin(angle))])
    return [turned(box, np.vstack([[0, 0], [1, 0], rim, [0, 1]]))]


def _spout_cap(box: Array, rng: Generator) -> list[Primitive]:
    spout = rng.uniform(0.35, 0.5)
    return [turned(box, np.array([[0, 0], [1, 0], [1, 0.64], [0.9, 0.7], [spout, 0.72], [spout - 0.04, 1], [0, 1]]))]


PIECES: dict[str, Callable[[Array, Generator], list[Primitive]]] = {
    "block": _block,
    "moulded top": _moulded_top,
    "bracket base": _bracket_base,
    "tapered leg": _tapered_leg,
    "turned leg": _turned_leg,
    "burner": _burner,
    "keypad": _keypad,
    "buttons": _buttons,
    "panel lid": _panel_lid,
    "domed lid": _domed_lid,
    "keyboard": _keyboard,
    "screen": _screen,
    "stick": _stick,
    "plug": _plug,
    **{style: partial(_bottle, style) for style in BOTTLES},
    "screw cap": _screw_cap,
    "spout cap": _spout_cap,
}


def any_shape(placement: Placement, rng: Generator) -> list[Primitive]:
    """Of a piece or of a part, in the frame that shapes are made in."""
    return PIECES[placement.style](placement.lying.box, rng) if placement.kind is PIECE else shape_for(placement, rng)
