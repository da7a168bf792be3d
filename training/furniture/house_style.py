"""The curves of fronts and grips, from continuous ranges. Parts that are drawn with one seed share a house style."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from ...model_runtime.geometry.boxes import size
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.model.placement import Placement
from ...model_runtime.networks.curve_coding import Curves
from .draft import pick

MM = 0.001
UNDIVIDED = 9.0  # metres: more than any door
# A moulding falls from (0, 0) to (1, 1) by way of two points. The last number is how much it bends at them.
MOULDINGS = {
    "round": (0.58, 0, 1, 0.42, 1),
    "chamfer": (0.33, 0.33, 0.67, 0.67, 0),
    "cove": (0, 0.58, 0.42, 1, 1),
    "ogee": (0.5, 0, 0.5, 1, 1),
    "step": (0.05, 0.5, 0.95, 0.5, 0),
    "thumbnail": (0.03, 0.3, 0.9, 0.35, 0.45),
}
PANELLED = ("shaker", "raised", "glazed", "louvred")


def _moulding(rng: Generator, odds: list[float], width: float, depth: float) -> Array:
    """Four rows of inset, depth and bend: one of the usual mouldings, a little of the way towards another."""
    usual = list(MOULDINGS.values())
    one, share, other = np.array(pick(rng, usual, odds)), 0.3 * rng.random() ** 3, np.array(pick(rng, usual, odds))
    *middle, bend = one + share * (other - one)
    points = np.reshape([0, 0, *middle, 1, 1], (4, 2)) * [width, depth]
    return np.column_stack([points, np.array([0, 1, 1, 0]) * bend * 0.5 * max(width, depth)])


def _stepped(curve: Array) -> Array:
    return np.column_stack([np.maximum(np.diff(curve[:, 0], prepend=0), 0), curve[:, 1:]])


def _edge(rng: Generator, thickness: float, is_thick: bool) -> Array:
    """Eased, moulded or, on an appliance, rounded off broadly. It runs from the side up onto the frame."""
    eased, moulded = rng.uniform(0.8, 2.2) * MM, rng.uniform(2.5, 8) * MM
    is_eased, wide, broad = rng.random() < 0.5, rng.uniform(1, 2.2), min(rng.uniform(3, 26) * MM, 0.45 * thickness)
    if is_thick:
        curve = _moulding(rng, [6, 2, 0, 0, 0, 0], broad * wide**2 / 2 + broad / 2, broad)
    elif is_eased:
        curve = _moulding(rng, [1, 1, 0, 0, 0, 0], eased, eased)
    else:
        curve = _moulding(rng, [3, 3, 1.5, 2, 1, 1.5], moulded * wide, moulded)
    return _stepped(curve[::-1] * [-1, 1, 1] + [curve[-1, 0], 0, 0])


def _panel(rng: Generator, style: str, is_framed: bool) -> Array:
    """The frame's moulding down to the panel, and then the panel's own, up to its field."""
    depth = rng.uniform(*{"glazed": (5, 9), "louvred": (8, 13), "appliance": (2, 9)}.get(style, (3.5, 11))) * MM
    is_square, width = rng.random() < (0.3 if style == "raised" else 0.55), rng.uniform(4, 16) * MM
    odds = [2, 3, 1, 2, *np.multiply([1, 1.5], style not in ("glazed", "appliance"))]
    down = _moulding(rng, [0, 1, 0, 0, 0, 0] if is_square else odds, 0.6 * MM if is_square else width, depth)
    if rng.random() < 0.12 and style in ("shaker", "raised"):  # a bead that is planted on, and stands proud
        width += 8 * MM
        down[1:] = [[0.1 * width, -4 * MM, 0.3 * width], [0.7 * width, -4 * MM, 0.5 * width], [width, depth, 0]]
    is_groove = rng.random() < 0.15
    floor, slope = (rng.uniform(3, 8) * MM, 3 * MM) if is_groove else rng.uniform([2, 14], [14, 42]) * MM
    rise = depth * (1 if is_groove else min(rng.uniform(0.6, 1.3), 1)) * (style == "raised")
    up = _moulding(rng, [0.7, 4, 2, 1.5, 0, 0], slope, rise) * [1, -1, 1] + [down[-1, 0] + floor, depth, 0]
    if style != "raised":
        up[:, 0], up[:, 2] = down[-1, 0] + np.arange(1, 5) * MM, 0
    return _stepped(np.vstack([down, up])) * is_framed


def _front(style: str, sides: Array, draws: Callable[[], Generator]) -> Curves:
    """The edge, the frame and the arch are the same in every style of one house."""
    (width, height, thickness), rng = sides, draws()
    stile = rng.uniform(35, 90) * MM
    frame = stile * np.array([1, *(rng.uniform(1, [1.3, 1.6]) if rng.random() < 0.3 else (1, 1)), rng.uniform(0.6, 1)])
    arch = [rng.uniform(0.07, 0.24) * (rng.random() < 0.28) * (height > 0.3), pick(rng, [0, 1, rng.random()])]
    tallest = pick(rng, [UNDIVIDED, rng.uniform(0.8, 1.2), rng.uniform(0.3, 0.6)], [5, 3, 2])  # of its panels
    widest, lowest = pick(rng, [UNDIVIDED, 0.3], [7, 1]), pick(rng, [1, rng.uniform(0.5, 0.8)])
    planked, is_thin, has_bars, has_window = rng.random(4) < (0.18, 0.35, 0.5, 0.85 if height < 0.7 else 0.05)
    sunk, radius = rng.uniform(3, 7) * MM * is_thin, rng.uniform(4, 16) * MM * (rng.random() < 0.12)
    slats = [0, 0.05, 0.5, 0.5, 0]
    if style == "louvred":
        slats, arch[0] = [rng.uniform(6, 11) * MM, rng.uniform(24, 55) * MM, rng.uniform(0.12, 0.4), 0.94, 0], 0
    elif style == "shaker" and planked:
        slats, arch[0] = [rng.uniform(2, 3) * MM, rng.uniform(40, 100) * MM, rng.uniform(0.8, 0.92), 0.5, 1], 0
    elif style == "glazed" and has_bars:
        tallest, widest = rng.uniform(0.25, 0.45), pick(rng, [UNDIVIDED, 0.3])
        lowest, frame[3] = 1, rng.uniform(12, 24) * MM
    elif style == "appliance":
        frame = rng.uniform(45, 120) * MM * np.array([1, rng.uniform(0.8, 1.4), 1, 1])
        radius, tallest, widest, arch[0], sunk = rng.uniform(-15, 28) * MM, UNDIVIDED, UNDIVIDED, 0, 0
    is_framed = style in PANELLED or (style == "appliance" and has_window)
    edge, panel = _edge(draws(), thickness, style == "appliance"), _panel(draws(), style, is_framed)
    if style == "glazed":
        sunk = max(thickness - panel[-1, 1] - 4 * MM, 3 * MM)
    proud = [0, -min(panel[:, 1].min(), 0), 0]
    grid = [min(np.ceil(height / tallest), 5), min(np.ceil(width / widest), 3), lowest]
    return {
        "edge": edge + proud,
        "panel": panel + proud,
        "frame": frame,
        "grid": np.array(grid if is_framed else [1, 1, 1]),
        "arch": np.array(arch) * is_framed,
        "slats": np.array(slats),
        "corner": np.array([max(radius, 0)]),
        "back": np.array([min(sunk, 15 * MM) * is_framed]),
    }


def _pull(rng: Generator) -> Array:
    """A foot, a neck and a head: from a flat button to a ball, and from a thin stem to a plain peg."""
    neck = pick(rng, [rng.uniform(0.25, 0.55), rng.uniform(0.6, 0.95)], [5, 1])
    foot = pick(rng, [neck, rng.uniform(neck, 0.8 + 0.2 * neck), rng.uniform(0.85, 1)], [3, 4, 2])
    rose, waist = rng.uniform(0.1, 0.18), rng.uniform(0.2, 0.34)
    under = waist + rng.uniform(0.02, 0.36)
    soft, flare, dome = pick(rng, [0.5, rng.uniform(0.06, 0.25)], [3, 2]), rng.random(), rng.random() ** 0.6
    low = under + (1 - under) * 0.55 * flare
    high = 1 - (1 - low) * 0.6 * dome * (soft > 0.12)
    crown, dish = rng.uniform(0.35, 0.7), rng.uniform(0.04, 0.12) * (rng.random() < 0.15)
    rows = [[foot, 0, 0], [foot, rose, 0.07], [neck, min(rose + 0.15 * flare, waist), 0.4 * soft]]
    rows += [[neck, under, 0.6 * soft], [1, low, soft], [1, high, soft]]
    rows += [[crown + 0.15, 1 - 0.3 * (1 - high), soft], [crown / 1.5, 1 - dish, 0.5], [0, 1 - dish, 0]]
    return np.column_stack([rows, np.isin(range(9), (4, 5))])


def _drum(rng: Generator) -> Array:
    """Straight or tapered, often on a skirt, with a flat, domed or dished top."""
    has_skirt, skirt = rng.random() < 0.4, rng.uniform(0.16, 0.3)
    edge = pick(rng, [0.05, 0.12, 0.3]) * rng.uniform(0.8, 1.5)
    body = rng.uniform(0.62, 0.85) if has_skirt else 1.0
    top, slope = body * (1 - 0.25 * rng.random() ** 2), has_skirt * rng.uniform(0, 0.2)
    rim, middle = pick(rng, [(1, 1), (rng.uniform(0.8, 0.95), 1), (1, rng.uniform(0.85, 0.94))], [3, 1, 1])
    rows = [[1, 0, 0], [1, skirt, 0.04], [body, skirt + slope + 0.02 * (not has_skirt), 0.05]]
    rows += [[body, skirt + slope + 0.08, 0], [top, rim - 0.1, 0], [top, rim, edge]]
    rows += [[0.75 * top, max(rim, (1 + rim) / 2), 0.1], [0.5 * top, middle, 0.3], [0, middle, 0]]
    return np.column_stack([np.array(rows), np.isin(range(9), (3, 4, 5))])


def _knob(style: str, sides: Array, draws: Callable[[], Generator]) -> Curves:
    rng, is_dial = draws(), style == "dial"
    is_drum, mark = rng.random() < (1 if is_dial else 0.15), pick(rng, ["", "ridge", "bar"], [2.5, 5, 2.5]) * is_dial
    is_fluted = rng.random() < (0.35 if is_dial else 0.07) and mark != "bar"
    roundness = 1.0 if is_dial or is_fluted or rng.random() < 0.8 else rng.uniform(0.1, 0.7)
    pointer = {
        "": [0, 0.1, 1, 1.8, 1],
        "ridge": [rng.uniform(0.07, 0.14), rng.uniform(0.08, 0.14), rng.uniform(0.9, 1.35), 1.85, 1],
        "bar": [rng.uniform(0.35, 0.68), rng.uniform(0.16, 0.34), 0.1, 1.9, min(rng.uniform(0.3, 1.5), 1)],
    }
    return {
        "profile": (_drum if is_drum else _pull)(draws()),
        "outline": np.array([roundness]),
        "flutes": np.array([rng.uniform(0.08, 0.17), rng.integers(3, 9) * 2] if is_fluted else [0, 10]),
        "pointer": np.array(pointer[mark]),
    }


def _porthole(style: str, sides: Array, draws: Callable[[], Generator]) -> Curves:
    """A ring around a window that is sunk, and flat or bulging."""
    rng = draws()
    side, crest, inner, floor, soft = rng.uniform((0.4, 0.86, 0.6, 0.4, 0.01), (0.85, 0.97, 0.76, 0.75, 0.08))
    middle = floor + (1 - floor) * pick(rng, [0, rng.random()])
    rows = [[1, 0, 0], [1, side, soft], [crest, 1, soft], [inner + 0.04, 1, soft], [inner, floor, 0]]
    rows += [[inner - 0.05, floor, 0], [0.6 * inner, middle, 0.2], [0.3 * inner, middle, 0.2], [0, middle, 0]]
    plain = {"outline": np.ones(1), "flutes": np.array([0, 10]), "pointer": np.array([0, 0.1, 1, 1.8, 1])}
    return plain | {"profile": np.pad(rows, ((0, 0), (0, 1)))}


def _rod(style: str, sides: Array, draws: Callable[[], Generator]) -> Curves:
    (length, width, proud), rng = sides, draws()
    reach, roundness = proud / (length / 2), pick(rng, [1.0, 0.12, rng.uniform(0.3, 0.8)], [5, 2.5, 1.5])
    rose, swell = rng.uniform(0.1, 0.16) * (rng.random() < 0.15), pick(rng, [0, rng.uniform(-0.4, 0.45)], [7, 3])
    widths = (1 - max(swell, 0) * np.linspace(1, 0, 5) + min(swell, 0) * np.linspace(0, 1, 5)) * (0.62 if rose else 1)
    thick = np.minimum(widths * width * pick(rng, [1, rng.uniform(0.5, 0.9)], [3, 1]) / proud, 0.5)
    post, lean, bend = [0, 0.5, 1, rose], rng.random(), rng.random()
    crown = pick(rng, [1, rng.uniform(0.65, 0.9)], [4, 1])
    if style == "bar":
        path = [[along, crown + (1 - crown) * (1 - (1 - along) ** 2), 0.12] for along in np.linspace(0, 1, 5)]
        top = widths[1] * (0.55 + 0.3 * bend)
        post[:3] = min(reach * rng.uniform(0.1, 1.7), 0.5), top, 1 if rose else pick(rng, [top, 1], [4, 1])
    elif style == "bow":  # from a shallow arc to half an ellipse
        path = [[0, 0, 0], [lean * min(0.2, 0.8 * reach), 0.45, 0.2]]
        path += [[0.2 + 0.25 * lean, 0.88 - 0.08 * lean, 0.3], [0.72, 1, 0.3], [1, 1, 0]]
    else:
        out = min(reach * max(2.5 * lean - 1.4, 0), 0.4)  # the legs may splay
        turn = min(reach * (0.35 + 0.55 * bend), 0.5) * (rng.random() < (0.85 if roundness > 0.5 else 0.35))
        path = [[0, 0, 0], [out / 4, crown / 4, 0], [out, crown, turn], [0.75, 1, 0.25], [1, 1, 0]]
    if style == "flat":
        thick, roundness = np.full(5, rng.uniform(3.8, 6) * MM / proud), min(roundness, 0.4)
    return {"path": np.column_stack([path, widths, thick]), "outline": np.array([roundness]), "post": np.array(post)}


def _cup(style: str, sides: Array, draws: Callable[[], Generator]) -> Curves:
    rng = draws()
    full, flare = rng.uniform(0.25, 0.85), rng.uniform(0, 0.12) * (rng.random() < 0.4)
    rows = [[1, 0, 0], [1 - flare, full, 0.5], [full, 1, 0.5], [full / 3, 1, 0.2], [0, 1, 0]]
    roundness = pick(rng, [1, rng.uniform(0.3, 0.85)])
    return {"profile": np.array(rows), "outline": np.array([roundness]), "wall": np.array([rng.uniform(3.8, 4.8) * MM])}


DRAWN = {
    **dict.fromkeys(("slab", *PANELLED, "appliance"), _front),
    **dict.fromkeys(("bar", "d", "bow", "flat"), _rod),
    **dict.fromkeys(("turned", "dial"), _knob),
    "round": _porthole,
    "cup": _cup,
}


def curves_for(placement: Placement, seed: int) -> Curves:
    """Each feature has its own stream of random numbers, so that styles which differ in one agree in the others."""
    streams = iter(np.random.default_rng(seed).spawn(3))
    return DRAWN[placement.style](placement.style, size(placement.lying.box), lambda: next(streams))
