"""The names of what can be made, with what each implies where the prompt says no more."""

import re
from dataclasses import dataclass, field

from .text import Text

UNIT = r"(?:cabinet|cupboard|unit)"


@dataclass(frozen=True)
class Noun:
    pattern: str
    kind: str  # a body's label
    leanings: tuple[float, float, float] = (1, 1, 1)  # on that kind's usual width, height and depth
    features: dict[str, str] = field(default_factory=dict)
    hangs_clothes: bool = False


_FITTED = {"base": "plinth", "top": "worktop"}
# The longest match counts.
NOUNS = (
    Noun(r"dresser|chest of(?: \d+)? drawers|chest of \d+|bureau|commode|lowboy|changing table", "dresser"),
    Noun(
        rf"drawer (?:chest|unit|organi[sz]er)|(?:apothecary|merchant'?s?|tool|spice|bachelor) chest|apothecary {UNIT}",
        "dresser",
    ),
    Noun(rf"card (?:catalog(?:ue)?|{UNIT})", "dresser"),
    Noun(rf"(?:map|plan) chest|flat file(?: {UNIT})?", "dresser", (1.1, 1, 1.7)),
    Noun(r"tall ?boy|highboy|lingerie chest|chiffonier|semainier|drawer tower", "dresser", (0.65, 1.4, 1)),
    Noun(rf"side ?board|buffet(?: table)?|credenza|(?:buffet|console) {UNIT}", "sideboard"),
    Noun(r"kitchen island|island", "sideboard", (1, 1.1, 1.9), _FITTED),
    Noun(r"wardrobe|armoire|closet|almirah|chifforobe", "wardrobe", hangs_clothes=True),
    Noun(rf"(?:pantry|larder)(?: {UNIT})?|(?:linen|broom|utility) (?:{UNIT}|closet|press)", "wardrobe", (0.7, 1, 0.85)),
    Noun(r"locker", "wardrobe", (0.35, 0.93, 0.85)),
    Noun(r"lockers|locker bank", "wardrobe"),
    Noun(rf"night ?(?:stand|table)|bedside(?: (?:table|chest|locker|stand|{UNIT}))?|pedestal", "nightstand"),
    Noun(rf"(?:storage |office |kitchen |bathroom |shoe |display |china |bar )?{UNIT}|vitrine", "cabinet"),
    Noun(r"hutch|welsh dresser", "cabinet", (1.4, 1.9, 1)),
    Noun(rf"(?:wall|upper|overhead)(?: kitchen)? {UNIT}", "cabinet", (1, 0.65, 0.78), {"base": "none"}),
    Noun(rf"medicine {UNIT}", "cabinet", (0.6, 0.62, 0.4), {"base": "none"}),
    Noun(rf"(?:kitchen )?(?:base|sink) {UNIT}|bathroom vanity|vanity {UNIT}", "cabinet", (1, 0.9, 1.3), _FITTED),
    Noun(
        rf"(?:tv|television|media|entertainment) (?:stand|bench|console|table|cent(?:er|re)|{UNIT})|lowboard",
        "tv stand",
    ),
    Noun(rf"fil(?:e|ing) {UNIT}", "file"),
    Noun(
        r"book ?(?:case|shelf|shelves)|(?:shelving|shelf) unit|(?<=cube )(?:unit|organi[sz]er|storage)|etagere",
        "bookcase",
    ),
    Noun(r"table|work ?bench", "table"),
    Noun(r"(?:dining|dinner|conference) table", "table", (1.55, 1, 1.5)),
    Noun(r"(?:console|hall|hallway|sofa) table", "table", (1, 1.05, 0.6)),
    Noun(r"(?:side|end|lamp) table", "table", (0.46, 0.75, 0.75)),
    Noun(r"(?:coffee|cocktail) table", "coffee table"),
    Noun(
        r"(?:writing |office |computer |pedestal )?desk|(?:writing|dressing|study|computer|office) table|workstation",
        "desk",
    ),
    Noun(r"micro ?wave(?: oven)?", "microwave"),
    Noun(r"oven|stove|cooker", "oven"),
    Noun(r"dish ?washer", "dishwasher"),
    Noun(r"fridge(?: freezer)?|refrigerator|freezer", "fridge"),
    Noun(r"(?:mini|bar|under ?counter) (?:fridge|refrigerator|freezer)", "fridge", (0.8, 0.42, 0.8)),
    Noun(r"safe(?: deposit)?(?: box)?|strong ?box|vault", "safe"),
    Noun(r"(?:jewell?e?ry |tool ?)?box|casket", "box"),
    Noun(r"(?:treasure|toy|blanket|pirate|hope) chest|trunk|(?:toy|blanket) box|footlocker", "chest"),
    Noun(r"laptop(?: computer)?|notebook computer", "laptop"),
    Noun(r"(?:water |wine |beer )?bottle|flask|thermos|jar", "bottle"),
    Noun(
        r"usb(?: (?:flash |thumb |memory )?(?:stick|drive|key))?|(?:flash|thumb|pen) ?drive|memory stick", "usb stick"
    ),
)
UNCLEAR = r"chest|vanity|console|storage|furniture|shelving"  # the network tells from the rest what these are
SUBJECT_ENDS = r"with|without|for|on|next|beside|behind|that|which|to|holding|like"


def read_noun(text: Text) -> tuple[Noun | None, tuple[int, int]]:
    """What the prompt is about, and where it says so. Of "desk drawer unit", that is the last name."""
    found = [(match.span(), noun) for noun in NOUNS for match in text.find(noun.pattern)]
    found = [(span, noun) for span, noun in found if not any(_is_inside(span, other) for other, _ in found)]
    unclear = text.take(UNCLEAR)
    if not found:
        return None, unclear[0].span() if unclear else (0, 0)
    found.sort(key=lambda one: one[0])
    (first, end), noun = found[0]
    for (start, later), other in found[1:]:
        if start <= end + 1:
            end, noun = later, noun if other.kind == "cabinet" and not other.features else other
    for match in re.finditer(r"[a-z']+", text.words[:end]):
        if match.start() >= first and not match[0].startswith("drawer"):
            text.use(*match.span())
    return noun, (first, end)


def _is_inside(span: tuple[int, int], other: tuple[int, int]) -> bool:
    return span != other and other[0] <= span[0] and span[1] <= other[1]


def is_subject(text: Text, span: tuple[int, int]) -> bool:
    """Once all else is read: not as in "desk lamp", or in "a chair beside a table"."""
    goes_on = re.match(rf" (?!(?:{SUBJECT_ENDS}|in|of|made|and|about)\b)[a-z]", text.words[span[1] :])
    ends = [match.start() for match in text.find(SUBJECT_ENDS) if match.start() < span[0]]
    is_late = any(text.unused(end) and not text.is_used(end) for end in ends)
    return not is_late and not (goes_on and not text.is_used(span[1] + 1))
