"""Which finish a prompt gives to which part."""

import re

from ..palette import FINISH, finish_named
from .text import Text

PARTS = {
    "grips": r"handle[sd]?|pulls?|knobs?|hardware|grips?|dials?|fittings|accents?",
    "top": r"top(?:ped)?|(?:work|counter|bench|table|desk) ?top|counter|surface|lid|cap",
    "legs": r"legs?|legged|feet|plinth|base(?! (?:cabinet|unit))",
    "fronts": r"fronts?|fronted|faces?|(?:drawers and doors|doors and drawers)",
    "drawer": r"drawers?(?: fronts?)?",
    "door": r"doors?(?: fronts?)?",
    "body": r"body|carcass?e?|frame|case|sides|shell|cabinet",
}
BETWEEN = r"(?:(?!(?:with|and|on|in|no|without|for|of|over|above|that|has)\b)[a-z]+ ){0,3}?"
SAID_OF = r"(?: (?:are|is|in|of|made of|made from|painted|finished in|stained|painted in)|:| =)? $"


def _part_after(words: str, end: int, noun: tuple[int, int]) -> tuple[str, tuple[int, int]] | None:
    """As in "brass cup pulls", but not "white three drawer chest" or "oak sliding door wardrobe"."""
    names = "|".join(f"(?P<{part}>{pattern})" for part, pattern in PARTS.items())
    match = re.compile(rf" {BETWEEN}(?:(?:drawer|door) (?=handle|pull|knob))?(?:{names})\b").match(words, end)
    if not match or not (part := match.lastgroup):
        return None
    start = match.start(part)
    is_of_noun = end <= noun[0] < match.end() or (start < noun[0] and part in ("drawer", "door"))
    return None if is_of_noun else (part, match.span(part))


def _part_before(words: str, start: int) -> str | None:
    return next(
        (part for part, pattern in PARTS.items() if re.search(rf"\b(?:{pattern}){SAID_OF}", words[:start])), None
    )


def read_finishes(text: Text, noun: tuple[int, int]) -> dict[str, str]:
    """The name of the finish of each part that has one: body, drawer, door, top, legs and grips."""
    finishes, loose = dict[str, str](), []
    for match in text.find(FINISH):
        if text.is_used(match.start()) or re.search(r"\b(?:not|no|non) $", text.words[: match.start()]):
            continue
        if after := _part_after(text.words, match.end(), noun):
            if after[0] not in finishes:
                finishes[after[0]] = match[0]
                text.use(*match.span())
                text.use(*after[1])
        else:
            loose.append((_part_before(text.words, match.start()) if match.start() > noun[1] + 1 else None, match))
    for before, match in sorted(loose, key=lambda one: one[0] is not None):
        is_metal = finish_named(match[0]).kind == "metal"
        # "With four doors in white" is of the whole, unless that has a finish; "walnut and brass" are two parts'.
        is_own = before in ("top", "legs") or (before == "grips" and is_metal) or (before and "body" in finishes)
        is_own = is_own and (before != "legs" or is_metal or "body" in finishes)
        choices = [before or ""] if is_own else ["body", "grips" if is_metal else "fronts"]
        if part := next((part for part in choices if part not in finishes), None):
            finishes[part] = match[0]
            text.use(*match.span())
    if fronts := finishes.pop("fronts", None):
        finishes = {"drawer": fronts, "door": fronts} | finishes
    if noun == (0, 0) and "drawer" in finishes:  # "pine drawers" are a whole chest
        finishes.setdefault("body", finishes["drawer"])
    return finishes
