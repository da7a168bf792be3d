"""How many drawers and doors a prompt asks for, and how they lie."""

import re
from dataclasses import dataclass, field

from .text import Text

WORDS = {
    "a": 1,
    "an": 1,
    "single": 1,
    "double": 2,
    "twin": 2,
    "dual": 2,
    "pair": 2,
    "couple": 2,
    "triple": 3,
    "trio": 3,
}
MULTIPLE = r"(?:pair|couple|trio) of|single|double|twin|dual|triple"
COUNT = rf"(?<![\d./#])(?:\d+ pairs of|(?:an? |1 )?(?:{MULTIPLE})|\d+x?|an?)"
JOINING = r"with|without|and|or|of|on|in|over|above|under|below|beside|between|for|at|to|that|each|per|no|an?|has|x|by"
DESCRIBED = rf"(?:(?!(?:{JOINING}|drawers?|doors?|ones?|rows?|columns?|shel\w+)\b)[a-z]+ ){{0,4}}"
ROLE = r"(?P<role>drawer|door)(?P<plural>s?)"
FLAP = r"(?:down|fall|up) (?:front|flap)s?|flaps?(?! door)"
DOUBLED = re.compile(r" (?:each )?(?:(?:on|at|in|to|down) (?:each|either) (?:side|end|pedestal)|per (?:side|pedestal))")
OTHER_PARTS = "handle|knob|pull|leg|wheel|castor|caster|hook|lock|mirror|burner|rail|people|label"
LINES = r"(?:rows?|columns?|stacks?|banks?|tiers?)"
NEGATED = r"(?:no|without|zero|0|neither|nor|not|(?:don't|do not|doesn't|does not) (?:want|need|have))(?: any| a| an)?"
OVER, UNDER = r"over|above|on top of|atop", r"under|below|beneath|underneath"
HIGH = r"(?:on|at|along|across|up) (?:the )?top|above"
LOW = r"(?:on|at|along|across|in) the (?:bottom|base)|below|underneath|beneath"
MIDDLE = r"(?:in|down) the (?:middle|cent(?:re|er))|(?:in )?between(?: them)?"


@dataclass
class Counts:
    exact: dict[str, int] = field(default_factory=dict)
    least: dict[str, int] = field(default_factory=dict)  # of a kind that is named with no number
    groups: list[tuple[str, int, tuple[int, int]]] = field(default_factory=list)  # role, count and place in the text
    features: dict[str, str] = field(default_factory=dict)
    drawers_at: str = ""

    def add(self, role: str, count: int, span: tuple[int, int]) -> None:
        self.groups.append((role, count, span))
        self.exact[role] = self.exact.get(role, 0) + count


def count_of(written: str) -> int:
    last = written.removesuffix(" of").split()[-1]
    return 2 * int(written.split()[0]) if last == "pairs" else WORDS.get(last) or int(last.rstrip("x"))


def _grids(text: Text, counts: Counts) -> None:
    """Rows or columns, which may only explain a total that is given too."""
    lines = rf"(?P<a>\d+) (?P<lines>{LINES})(?: (?:of|with|by|x) (?P<b>\d+)(?: {LINES})?)?(?: each)?"
    for pattern in (lines, r"(?P<a>\d+) ?(?:x|by) ?(?P<b>\d+)(?P<lines>)(?: (?:grid|array|layout))?"):
        for match in list(text.find(rf"{pattern}(?: (?:of )?{DESCRIBED}{ROLE})?(?: each)?")):
            named = [one["role"] for one in text.find(ROLE)]
            role, first = match["role"] or (named or ["drawer"])[0], int(match["a"])
            if re.match(r" ?(?:cub|compart|pigeon|shel)", text.words[match.end() :]):
                continue
            is_rows = not match["lines"].startswith(("col", "stack", "bank"))
            if match["b"]:
                counts.add(role, first * int(match["b"]), match.span())
            if match["lines"] and (match["b"] or not is_rows):
                counts.features["across"] = match["b"] if is_rows else match["a"]
            if match["b"] or not is_rows:
                text.hide(*match.span())


def _groups(text: Text, counts: Counts, noun: tuple[int, int]) -> None:
    totals = dict(counts.exact)
    for match in text.find(rf"(?P<count>{COUNT}) (?:x )?{DESCRIBED}{ROLE}"):
        role, count, (start, end) = match["role"], count_of(match["count"]), match.span()
        is_article = match["count"] in ("a", "an")
        if is_article and (match["plural"] or end <= noun[1] or re.match(" (?:front|pull|handle)", text.words[end:])):
            continue
        if start < noun[0] and noun[1] < match.start("role"):  # it counts the furniture
            continue
        if doubled := DOUBLED.match(text.words, end):
            count, end = 2 * count, doubled.end()
        text.use(*match.span("count"))
        text.use(match.start("role"), end)
        if totals.get(role) != count:
            counts.add(role, count, (start, end))
    for match in text.find(rf"{ROLE} ?(?::|=|x|\() ?(?P<count>\d+)\)?|chest of (?P<chest>\d+)"):
        if (role := match["role"] or "drawer") not in counts.exact:
            counts.add(role, int(match["count"] or match["chest"]), match.span())
            text.use(*match.span())
    for match in text.find(rf"(?P<count>{COUNT}) {DESCRIBED}(?:{FLAP})"):
        if not any(start <= match.start() < end for *_, (start, end) in counts.groups):
            counts.add("door", count_of(match["count"]), match.span())
            text.use(*match.span("count"))


def _negations(text: Text, counts: Counts) -> None:
    listed = r"(?:drawer|door)s?(?! (?:handle|knob|pull))(?:,? (?:or|nor|and no) (?:drawer|door)s?)?"
    for match in text.take(rf"{NEGATED} {listed}|(?:drawer|door) ?(?:less|free)|(?:drawer|door)s: (?:none|no)"):
        counts.exact |= dict.fromkeys(re.findall("drawer|door", match[0]), 0)


def _lie(text: Text, counts: Counts) -> None:
    """Of the drawers to the doors."""
    other = r"(?:\S+ ){0,5}?(?P<other>drawer|door)s?"
    ways = {
        "over": rf"(?:{OVER}) (?={other})|{HIGH}",
        "under": rf"(?:{UNDER}) (?={other})|{LOW}",
        "between": rf"(?:flanked by|between) (?={other})|{MIDDLE}",
        "around": rf"(?:flanking|(?:on )?either side of) (?={other})",
        "beside": rf"(?:beside|next to|alongside) (?={other})",
    }
    opposite = {"over": "under", "under": "over", "between": "around", "around": "between", "beside": "beside"}
    for lie, words in ways.items():
        for match in re.finditer(rf"{ROLE},? (?P<words>{words})", text.words):
            if match["other"] != match["role"]:
                counts.features.setdefault("lie", lie if match["role"] == "drawer" else opposite[lie])
            text.use(*match.span("words"))


def _sides(text: Text, counts: Counts) -> None:
    for match in text.find(rf"{ROLE} (?P<words>(?:on|at|to|down) the (?P<side>left|right))"):
        is_left = (match["side"] == "left") == (match["role"] == "drawer")
        counts.drawers_at = counts.drawers_at or ("left" if is_left else "right")
        text.use(*match.span("words"))


def read_counts(text: Text, noun: tuple[int, int]) -> Counts:
    counts = Counts()
    _grids(text, counts)
    _groups(text, counts, noun)
    _negations(text, counts)
    _lie(text, counts)
    _sides(text, counts)
    for match in text.find(ROLE):
        counts.least[match["role"]] = max(counts.least.get(match["role"], 1), 1 + bool(match["plural"]))
        text.use(*match.span())
    counts.least = {role: least for role, least in counts.least.items() if role not in counts.exact}
    return counts


def is_plain(text: Text) -> bool:
    """Once all else is read: whether no number or "each" is left that could change a count."""
    numbers = r"(?<![\d.:/])\d\d?(?![\d.:/])|each|per|every|as many"
    of_others = rf"(?:each (?:with|has|having) )?(?:\d+|an?) (?:[a-z]+ )?(?:{OTHER_PARTS})s?(?: (?:on )?(?:each|per))?"
    return all(
        text.is_used(match.start()) or match["other"] for match in text.find(f"(?P<other>{of_others})|{numbers}")
    )
