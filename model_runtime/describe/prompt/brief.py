"""A brief: all that a prompt states, and the words of it that were not used."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from ...errors import PartError
from ...geometry.transforms import Array
from ..features import FEATURES
from ..fittings import Fittings
from ..vocabulary import CASEWORK, LABELS, MOST_FRONTS, NUMBERS
from .counts import is_plain, read_counts
from .lengths import Length, read_lengths
from .looks import read_finishes
from .nouns import Noun, is_subject, read_noun
from .parts import LOUVRED, PART_WORDS, read_features, read_fittings
from .text import Text

# Factors on the usual width, height and depth.
LEANINGS = {
    r"wide|long|broad": (1.4, 1, 1),
    r"narrow|slim(?:line)?|skinny": (0.55, 1, 1),
    r"tall|high(?! gloss| end| quality| poly)": (1, 1.45, 1),
    r"low(?! poly)(?: profile| slung)?|short|squat": (1, 0.68, 1),
    r"deep": (1, 1, 1.3),
    r"shallow": (1, 1, 0.62),
    r"small|little|compact|petite": (0.74, 0.74, 0.85),
    r"mini|tiny|miniature": (0.58, 0.58, 0.72),
    r"large|big": (1.3, 1.15, 1.1),
    r"huge|giant|massive|enormous|oversized?": (1.7, 1.25, 1.15),
}
VERY = 1.4  # the power that "extra" or "very" raises a factor to
OF_PARTS = r"(?: [a-z]+)? (?:drawers|doors|ones?|legs|feet|handles?|pulls?|knobs?|shel\w+|top|plinth)\b"
SPELT = (
    *("drawer", "drawers", "doors", "handles", "handleless", "sliding", "shelves", "mahogany", "wardrobe", "dresser"),
    *("cabinet", "cupboard", "sideboard", "nightstand", "bookcase", "bookshelf", "microwave", "dishwasher", "bottle"),
    *("refrigerator", "laptop", "drawn", "dress", "dresses", "shelving"),
)
SURELY_COUNTED = 12  # up to this many fronts, the network counts intricate wording better than the rules do


@dataclass(frozen=True)
class Brief:
    noun: Noun | None = None
    is_subject: bool = False  # the noun is surely what is asked for
    counts: dict[str, int] = field(default_factory=dict)  # of drawers and of doors
    least: dict[str, int] = field(default_factory=dict)  # of those that are named with no number
    lengths: list[list[Length]] = field(default_factory=list)
    leanings: tuple[float, ...] = (1.0, 1.0, 1.0)
    features: dict[str, str] = field(default_factory=dict)
    louvred: bool = False  # its doors, which the transformer lays out as any other framed ones
    drawers_at: str = ""  # "left" or "right" of the doors
    only_first: dict[str, int] = field(default_factory=dict)  # features that are of only so many of the doors
    fittings: Fittings = field(default_factory=Fittings)
    finishes: dict[str, str] = field(default_factory=dict)
    proportion: float = 0.0  # the width over the height, where a picture shows it
    unused: tuple[str, ...] = ()

    @property
    def implied(self) -> dict[str, str]:
        """Its features, and those that its noun usually has."""
        return (self.noun.features if self.noun else {}) | self.features


def _leanings(text: Text, noun: tuple[int, int], counted: list[tuple[int, int]]) -> Array:
    factors = np.ones(3)
    for words, leaning in LEANINGS.items():
        for match in text.find(rf"(?P<very>(?:very|extra|super|really|ultra) )?(?:{words})"):
            part = re.compile(OF_PARTS).match(text.words, match.end())
            is_of_part = part and not match.end() <= noun[0] < part.end() and " with " not in f"{part[0]} "
            if not (text.is_used(match.start()) or is_of_part or any(a < match.start() < b for a, b in counted)):
                factors *= np.array(leaning) ** (VERY if match["very"] else 1)
                text.use(*match.span())
    return factors


def brief_of(prompt: str) -> Brief:
    text = Text(prompt, SPELT)
    lengths = read_lengths(text)
    noun, place = read_noun(text)
    features, places = read_features(text)
    counts = read_counts(text, place)
    if any(text.find("lid|chest|trunk|box")) and "door" not in counts.exact | counts.least:  # it is the lid that lifts
        features.pop("opening", None)
    has_doors = bool(
        counts.exact.get("door", "door" in counts.least or (noun and noun.kind in ("wardrobe", "cabinet")))
    )
    fittings, opened = read_fittings(text, has_doors and not (noun and noun.kind == "bookcase"))
    finishes = read_finishes(text, place)
    leanings = _leanings(text, place, [span for *_, span in counts.groups])
    text.take(PART_WORDS)
    text.take("1 (?:side|end)")

    if (total := sum(counts.exact.values())) > MOST_FRONTS:
        raise PartError(f"That is too many: an object can have {MOST_FRONTS} drawers and doors.")
    is_sure = is_plain(text) or total > SURELY_COUNTED
    exact = {role: count for role, count in counts.exact.items() if is_sure or count == 0}
    least = {role: 1 for role in counts.exact if role not in exact} | counts.least
    features |= {name: value for name, value in counts.features.items() if value in FEATURES[name]}
    if len(exact | least) < 2 and not (noun and noun.kind == "wardrobe"):
        features.pop("lie", None)
    features |= {"open": opened} if opened else {}
    if features.get("opening") == "sliding" and exact.get("door") == 1:  # it needs a niche to slide over
        features |= {"open": "some"}
    if "top" in finishes:
        features.setdefault("top", "top")
    if noun and LABELS[NUMBERS[noun.kind]].category not in CASEWORK:  # its top is its lid, and its window its own
        features = {name: value for name, value in features.items() if name not in ("top", "door front", "open")}
    if "grips" in finishes and not any(name.endswith("grip") for name in features):
        features |= {"drawer grip": "handle", "door grip": "handle"}
    if "door" not in exact and (
        "opening" in features or features.get("door front") == "glazed" or any(text.find(LOUVRED))
    ):
        least["door"] = max(least.get("door", 1), 1 + (features.get("opening") == "sliding"))
    doors = [(count, span) for role, count, span in counts.groups if role == "door"]
    only_first = {
        name: count
        for name in ("door front", "opening")
        for count, (start, end) in doors
        if len(doors) > 1 and start <= places.get(name, -1) < end
    }
    louvred = any(text.find(LOUVRED)) and features.get("door front") == "shaker"
    brief = Brief(noun, bool(noun) and is_subject(text, place), exact, least, lengths, tuple(leanings), features)
    return replace(
        brief,
        louvred=louvred,
        drawers_at=counts.drawers_at,
        only_first=only_first,
        fittings=fittings,
        finishes=finishes,
        unused=tuple(text.unused()),
    )
