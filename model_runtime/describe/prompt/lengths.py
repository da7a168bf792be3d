"""The lengths in a prompt, however they are written, and which side of the object each is."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import permutations

import numpy as np
from pint import UnitRegistry

from ...geometry.transforms import Array
from ..sizes import SIDES
from .text import Text

WIDTH, HEIGHT, DEPTH = range(3)
NUMBER = (
    r"(?:\d+[ -]\d+/[1-9]\d*|\d+/[1-9]\d*|\d+(?:[.,]\d+)?(?: and a half)?|\.\d+|half(?: an?)?|an?(?= (?:met|foot)))"
)
SIDE_WORD = r"wide|long|across|broad|high|tall|deep|square|width|length|height|depth|diameter"
# "in" is a unit only where it cannot be the preposition.
INCH = r'inch(?:es)?|"|(?<=\d)in|in\.|in(?= (?:wide|long|high|tall|deep|x|by|[wdhl])\b| ?[,;)]|$)'
UNIT = rf"(?:(?:milli|centi)?met(?:er|re)s?|[mc]ms?|m|f(?:ee|oo)t|ft\.?|'|yards?|{INCH})(?![a-wyz])"
LENGTH = re.compile(
    r"(?:(?<![a-z])(?P<before>(?:width|length|height|depth|diameter|[wdhl])(?: of| is| ?[:=])?) ?|"
    r"(?<![\w.#:/])|(?<=x))"
    rf"(?P<number>{NUMBER})(?: ?(?P<unit>{UNIT})(?P<half> and a half)?)?"
)
REST = re.compile(
    rf"(?: and | ?-?)(?P<number>{NUMBER})(?: ?(?P<unit>{UNIT})|(?= ?(?:{SIDE_WORD}|x|by|[wdhl])\b|[,;.]|$))"
)
AFTER = re.compile(rf" ?\(?(?:in )?(?P<side>{SIDE_WORD}|[wdhl])(?![a-wyz])\)?")
TIMES = re.compile(r" ?(?:x|by|\*) ?")
ORDER = r"\(?([wdhl]) ?x ?([wdhl]) ?x ?([wdhl])\)?"
OF_A_PART = re.compile(
    r" (?:\w+ )?(?:legs|feet|handles?|pulls?|knobs?|plinth|thick|screen|display|laptop|drawers|doors|shelves|"
    r"(?:tv|television)(?! ?(?:stand|unit|bench|cabinet|console|table)))\b"
)
SIDE_OF = {"w": WIDTH, "l": WIDTH, "a": WIDTH, "b": WIDTH, "h": HEIGHT, "t": HEIGHT, "d": DEPTH}
GUESSED_UNITS = {"cm": 0.0, "mm": 0.1, "m": 0.1, "inch": 0.6}  # how much worse each is as a guess, as a log of a ratio
ORDERS = {(WIDTH, DEPTH, HEIGHT): 0.0, (WIDTH, DEPTH): 0.0, (WIDTH, HEIGHT): 0.1, (WIDTH,): 0.0, (HEIGHT,): 0.35}
OTHER_ORDER = 1.0
TALLEST_PART = 0.3  # metres: after "legs", a longer length is the object's


@dataclass(frozen=True)
class Length:
    number: float
    unit: str  # empty, if it is left to be guessed
    side: int | None

    def metres(self, guess: str = "") -> float:
        return self.number * _metres_in(self.unit or guess)


@cache
def _registry() -> UnitRegistry:
    return UnitRegistry()


@cache
def _metres_in(unit: str) -> float:
    return _registry().Quantity(1, {'"': "inch", "'": "foot"}.get(unit, unit.rstrip("."))).m_as("m")


def _number(written: str) -> float:
    if re.fullmatch(r"[1-9],\d00|[1-9],\d\d0", written):  # thousands, as in 1,200 mm
        return float(written.replace(",", ""))
    written = re.sub(r"and a half|half( an?)?", "1/2", written).replace(",", ".")
    return 1.0 if written in ("a", "an") else float(sum(map(Fraction, re.split("[ -]", written))))


def _length(words: str, match: re.Match[str], has_sides_before: bool) -> tuple[list[Length], int]:
    """The length, twice if it is that of a square, and where it ends."""
    number, unit, end = _number(match["number"]) + 0.5 * bool(match["half"]), match["unit"] or "", match.end()
    if unit and _metres_in(unit) == 1 and re.fullmatch(r"\d,\d{3}", match["number"]):
        number = float(match["number"].replace(",", "."))
    smaller = {_metres_in("m"): "cm", _metres_in("ft"): "inch"}.get(_metres_in(unit)) if unit else None
    if smaller and (rest := REST.match(words, end)) and _metres_in(rest["unit"] or smaller) == _metres_in(smaller):
        number, end = number + _number(rest["number"]) * _metres_in(smaller) / _metres_in(unit), rest.end()
    side = match["before"] or ""
    if not side and (after := AFTER.match(words, end)):
        labels_next = re.match(r"(?: of| is| ?[:=])? ?\d", words[after.end() :]) and has_sides_before
        side, end = ("", end) if labels_next else (after["side"], after.end())
    if side == "square":
        return [Length(number, unit, WIDTH), Length(number, unit, DEPTH)], end
    return [Length(number, unit, WIDTH if side.startswith("diam") else SIDE_OF.get(side[:1]))], end


def _is_size(words: str, start: int, end: int, lengths: list[Length]) -> bool:
    """A bare number is none, unless it is a factor as in 120 x 40; and nor is the length of a part."""
    if all(not one.unit for one in lengths):
        is_named = any(one.side is not None for one in lengths) and not re.fullmatch(
            r"\d{3,}w", words[start:end]
        )  # watts
        is_small = all(one.number == round(one.number) <= 10 for one in lengths)
        return len(lengths) > 2 or (not is_small if len(lengths) == 2 or is_named else False)
    if len(lengths) > 1:
        return True
    follows_part = re.search(r"\b(?:legs|feet|plinth|handles|pulls) (?:of |are )?$", words[:start])
    part = OF_A_PART.match(words, end)
    is_part = part and not re.match(r" (?:with|on|and|no|\d+)\b", part[0])
    return not is_part and not (follows_part and lengths[0].metres() < TALLEST_PART)


def read_lengths(text: Text) -> list[list[Length]]:
    """Each run of lengths that are multiplied together. A part's own length is left unused."""
    order = [[SIDE_OF[letter] for letter in match.groups()] for match in text.find(ORDER)]
    for match in list(text.find(ORDER)):
        text.hide(*match.span())
    words, runs, place, labelled = text.words, list[list[Length]](), 0, False
    while factor := LENGTH.search(words, place):
        start, lengths = factor.start(), list[Length]()
        while factor:
            labelled |= bool(factor["before"])
            more, place = _length(words, factor, labelled)
            lengths += more
            times = TIMES.match(words, place)
            factor = times and LENGTH.match(words, times.end())
        if _is_size(words, start, place, lengths):
            text.hide(start, place)
            unit = next((one.unit for one in reversed(lengths) if one.unit), "")
            sides = order[0] if order and len(lengths) == 3 else [one.side for one in lengths]
            runs.append(
                [replace(one, unit=one.unit or unit, side=side) for one, side in zip(lengths, sides, strict=True)]
            )
    return [run[:3] for run in runs]


def sides_of(runs: list[list[Length]], usual: Array) -> tuple[Array, list[str]]:
    """Width, height and depth, with 0 for what is open, and a note on each thing that had to be guessed.

    A missing unit or side is the one that comes nearest to the `usual` sides.
    """
    sides, notes = np.zeros(3), []
    said = [one.unit for run in runs for one in run if one.unit]
    for run in sorted(runs, key=lambda run: any(one.side is None for one in run)):
        units = {run[0].unit: 0.0} if run[0].unit else GUESSED_UNITS | dict.fromkeys(said[:1], -0.3)
        readings = [
            (cost + _strangeness(run, order, unit, usual), order, unit)
            for order in permutations(range(3), len(run))
            if all(one.side in (None, side) and not sides[side] for one, side in zip(run, order, strict=True))
            for unit, cost in units.items()
        ]
        if not readings or not all(one.number for one in run):
            notes.append(f"A length of {run[0].number:g} {run[0].unit}".strip() + " was not used.")
            continue
        _, order, unit = min(readings)
        sides[list(order)] = [one.metres(unit) for one in run]
        is_plain = all(one.side is not None for one in run) or order == (WIDTH, DEPTH, HEIGHT)
        if not is_plain or not run[0].unit:
            read = (f"{100 * sides[side]:.4g} cm for the {SIDES[side]}" for side in order)
            notes.append(f"Took {', '.join(read)}.")
    return sides, notes


def _strangeness(run: list[Length], order: tuple[int, ...], unit: str, usual: Array) -> float:
    ratios = np.array([max(one.metres(unit), 1e-9) for one in run]) / usual[list(order)]
    return ORDERS.get(order, OTHER_ORDER) + float(np.abs(np.log(ratios)).sum())
