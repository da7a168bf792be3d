"""The grips, fronts, base, top and fittings that a prompt names."""

import re

from ..fittings import Fittings
from ..vocabulary import FRONTS
from .counts import COUNT, DESCRIBED, NEGATED, count_of
from .text import Text

GRIP = r"(?:handles?|pulls?(?! out| down)|knobs?|hardware|grips?)"
HANDLE = r"(?:shaped |style )?(?:(?!with|and)[a-z]+ )?(?:handles?|pulls?)"
LEGS = r"(?:(?!with|and)[a-z]+ )?(?:legs?|feet)"
LOUVRED = r"louv(?:re|er)(?:e?d|s)?|slatted"
DOOR = r"(?= ?(?:[a-z]+ ){0,2}(?:door|front|flap|wardrobe|cabinet|cupboard))"
# For each feature, the first of its values whose words are found.
PHRASES = {
    "grip": {
        "none": rf"{NEGATED} (?:visible |door |drawer )?{GRIP}(?: (?:or|and) {GRIP})?|(?:handle|knob) ?(?:less|free)|"
        rf"(?:push|touch) (?:to )?(?:open|latch)|{GRIP}: (?:none|no)",
        "cup": rf"(?:cup|shell|bin|half moon)(?= {HANDLE})",
        "bar": rf"(?:t bar|bar|rod)(?= {HANDLE})",
        "bow": rf"(?:bow|arch|arched|curved)(?= {HANDLE})",
        "d": rf"[du](?: shaped)?(?= {HANDLE})",
        "flat": rf"(?:flat|edge|strap|tab)(?= {HANDLE})",
        "knob": r"(?:round )?knobs?(?: (?:handles|pulls))?|round pulls",
        "handle": r"handle[sd]?|pulls",
    },
    "front": {
        "glazed": rf"(?:glass|glazed)(?: panel(?:l?ed)?| fronted)?{DOOR}|glass front(?:ed)?|glazed|"
        r"glass (?:panes|panels|inserts)|(?:(?<=doors of )|(?<=doors with )|(?<=doors in ))glass",
        "raised": r"(?:raised|fielded)(?: panel(?:s|l?ed)?)?(?! (?:on|legs))",
        "shaker": rf"{LOUVRED}|shaker|panell?ed|framed|(?:recessed|frame and) panels?",
        "slab": r"slab|flat panel|(?:flat|plain|flush|smooth)(?= (?:drawer|door|front))",
    },
    "opening": {
        "sliding": r"slid(?:ing|e)(?= (?:[a-z]+ ){0,2}(?:door|front|panel)| wardrobe)(?! (?:out|drawer))|sliders|"
        r"(?:(?<=doors that )|(?<=doors which )|(?<=doors )|(?<=door that ))slid(?:es?|ing)(?: open| sideways)?",
        "lift-up": r"(?:lift|flip|swing|open|fold|tilt)(?:s|ing)? ?up(?:wards?)?(?! (?:lid|top))|top h(?:inged|ung)|"
        r"hinged at the top|up and over|upward opening",
        "drop-down": r"(?:drop|fold|pull|flip|open|swing)(?:s|ing)? ?down(?:wards?)?|(?:fall|drop) front|"
        r"(?:tilt|tip)(?:s|ing)? out|bottom h(?:inged|ung)|hinged at the bottom",
        "hinged": rf"(?:hinged|swing(?:ing)?|side hung){DOOR}",
    },
    "base": {
        "plinth": r"(?<!no )(?<!without a )(?:plinth(?: base)?|toe ?kick|kick ?(?:board|plate)|solid base)",
        "none": rf"{NEGATED} (?:legs|feet|base)|legless|floating|wall (?:mounted|hung)",
        "bracket": r"bracket (?:feet|base)",
        "tapered leg": rf"taper(?:ed|ing)(?= {LEGS})|legs(?::| are) tapered",
        "turned leg": rf"(?:turned|spindle)(?= {LEGS})|legs(?::| are) turned",
        "square leg": rf"(?:square|straight|block)(?= {LEGS})",
        "legs": r"legs|feet|legged",
    },
    "top": {
        "worktop": r"work ?top|counter ?top|work surface|bench ?top|(?<!under )counter|butcher block",
        "top": r"(?<!on )(?<!the )(?<!up )top(?:ped)?(?! (?:drawer|door|row|shelf|hinged|hung|of))",
    },
}
RAIL = r"(?:(?:hanging|hanger|clothes|closet|garment|coat) )?(?:rails?|rod)|(?:hanging|clothes) (?:space|bar|pole|area)"
CUBBIES = r"cubb(?:y|ies)(?: ?holes?)?|cubes|(?<=\d )cube|compartments?|niches?|pigeon ?holes?"
SHELF = rf"shel(?:f|ves|ving)|tiers?|(?P<cubbies>{CUBBIES})"
WITHIN = r"(?:inside|within|behind|interior|internal|inner|adjustable)"
PART_WORDS = (
    rf"{NEGATED} (?:legs|feet)|{GRIP}|body|frame|carcass|top|material|"
    r"legs?|feet|4(?= (?:[a-z]+ )?(?:leg|feet))|fronts?|fronted|flaps?|panels?|"
    r"(?:hinged |screw )?(?:lid|cap)|lidded|dials?"
)


def _roles(text: Text, match: re.Match[str]) -> tuple[str, ...]:
    """The fronts that a style or a grip is said of: "shaker drawers", "knobs on the doors"; or else all."""
    named = re.match(r"(?: [a-z]+)?(?: (?:on|for)(?: the| all| each)?)? (drawer|door)s\b", text.words[match.end() :])
    return (named[1],) if named and not re.match(r" (?:and|with|no|over|above)\b", named[0]) else FRONTS


def read_features(text: Text) -> tuple[dict[str, str], dict[str, int]]:
    """Each feature's value, and where in the text it is stated."""
    features, places = dict[str, str](), dict[str, int]()
    for feature, phrases in PHRASES.items():
        for value, phrase in phrases.items():
            for match in text.find(phrase):
                names = [feature]
                if feature in ("grip", "front"):
                    roles = ("door",) if value == "glazed" else _roles(text, match)
                    names = [f"{role} {feature}" for role in roles]
                if not text.is_used(match.start()) and (unsaid := [name for name in names if name not in features]):
                    features |= dict.fromkeys(unsaid, value)
                    places |= dict.fromkeys(unsaid, match.start())
                    text.use(*match.span())
    return features, places


def read_fittings(text: Text, has_doors: bool) -> tuple[Fittings, str]:
    """The rail and the shelves, and whether any are to be open: "some", "none", or empty if it is not said."""
    no_rail = bool(text.take(rf"{NEGATED} (?:{RAIL})"))
    rail = False if no_rail else bool(text.take(RAIL)) or None
    if closed := text.take(rf"{NEGATED} (?P<open>open )?(?:{SHELF})"):
        return Fittings(rail, inner=None if closed[0]["open"] else 0), "none"
    opened, counted, is_cubbies, inner = (
        "some" if text.take(r"open(?! (?:shel|cub|comp|nich))") else "",
        None,
        False,
        None,
    )
    amount = rf"(?:(?P<grid>\d+) ?(?:x|by) ?)?(?P<count>{COUNT}) (?P<words>{DESCRIBED})"
    for match in text.find(rf"(?:{amount})??(?P<open>open )?(?P<noun>{SHELF})(?P<within> {WITHIN})?"):
        said = f"{match['words'] or ''}{match['open'] or ''}{match['within'] or ''}"
        is_inner = bool(re.search(WITHIN, said)) or (has_doors and "open" not in said and not match["cubbies"])
        count = count_of(match["count"]) * int(match["grid"] or 1) if match["count"] else None
        if match["count"] in ("a", "an") and (match["noun"] != "shelf" and not match["cubbies"]):
            count = None
        if is_inner and has_doors:
            inner, rail = count, bool(rail)
        else:
            opened, counted, is_cubbies = "some", count or counted, bool(match["cubbies"])
        text.use(match.start("open" if match["open"] else "noun"), match.end())
        text.use(match.start(), match.end("count") if count else match.start())
    text.take(rf"open|{WITHIN}")
    return Fittings(rail, counted, is_cubbies, inner), opened
