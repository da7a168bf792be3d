"""A prompt in one spelling, which remembers the words that have been used."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from text_to_num import alpha2digit

MARKS = str.maketrans(
    dict(
        zip(
            "\u2018\u2019\u2032\u201c\u201d\u2033\u00d7\u2044\u2010\u2011\u2013\u2014_", "'''\"\"\"x/---- ", strict=True
        )
    )
)
SPELLINGS = {
    r"\bw/o\b": "without",
    r"\bw/": "with ",
    r"&|\+": " and ",
    r"''": '"',
    r"\bdraws\b": "drawers",
    r"\bdraw(?= \w*(?:unit|chest|dresser|cabinet))": "drawer",
    r"(?<=[a-z])-(?=[a-z])|(?<=\d)-(?=[a-z])": " ",
    r"(?<=\d)(?=drawer|door|shel)": " ",
    r"\bgray\b": "grey",
    r"\bhalf (?:a )?dozen\b": "6",
    r"\b(?:a|one) dozen\b": "12",
    r"\btwo dozen\b": "24",
    r"\bthree dozen\b": "36",
    r"\ba (?=hundred|thousand)": "",
}
ALIKE = 0.82  # a word this like a known one is a slip of the fingers: one letter in six
# Words that ask for nothing, and the rooms that a thing may stand in.
FILLER = re.compile(
    "1|3d|a|about|across|all|along|also|am|an|and|another|any|approx|approximately|are|around|as|at|be|both|but|by|can|"
    "colou?r(ed)?|comes?|could|create|design|each|equal|exactly|featuring|finish(ed)?|fitted|for|from|generate|get|"
    "give|had|has|have|having|i|i'd|i'm|in|include|including|into|is|it|it's|its|just|like|look(ing)?|made|make|me|"
    "measuring|model|must|my|needs?|of|on|only|opens|or|other|our|overall|painted|per|please|plus|roughly|set|should|"
    "show|sides?|sized?|so|solid|some|stained|style|than|thanks|that|the|their|them|then|there|these|they|this|those|"
    "to|total|up|use|very|w|wants?|we|which|will|without|would|x|you|"
    "bathroom|bedroom|dining|entryway|garage|hall(way)?|kitchen|living|office|room|workshop"
)


class Text:
    def __init__(self, prompt: str, known: Collection[str]) -> None:
        """Near misses of the `known` words are put right."""
        text = re.sub("(?<=\\d)(?=[\u00bc-\u00be\u2150-\u215e])", " ", prompt).translate(MARKS)
        text = unicodedata.normalize("NFKC", text).translate(MARKS).lower()
        text = " ".join(re.sub(r"\s*\n\s*", ", ", text.strip()).split())
        for pattern, spelling in SPELLINGS.items():
            text = re.sub(pattern, spelling, text)
        text = re.sub(r"\b[a-z]{5,}\b", lambda word: _corrected(word[0], known), text)
        text = re.sub(r"\bones\b|(?<=\w\w\w )one\b(?= ?(?:[,.]|$|below|above|under|on top))", _meant, text)
        self.words = " ".join(alpha2digit(text, "en", threshold=0).split())
        self._used = [False] * len(self.words)

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        """Whole words only."""
        return re.finditer(rf"(?<![a-z])(?:{pattern})(?![a-z])", self.words)

    def use(self, start: int, end: int) -> None:
        self._used[start:end] = [True] * (end - start)

    def is_used(self, place: int) -> bool:
        return self._used[place]

    def take(self, pattern: str) -> list[re.Match[str]]:
        """The matches that do not begin with a used word. They are used from now on."""
        found = [match for match in self.find(pattern) if not self._used[match.start()]]
        for match in found:
            self.use(*match.span())
        return found

    def hide(self, start: int, end: int) -> None:
        """Uses some words and hides them from later patterns, as a size must be from those for counts."""
        self.use(start, end)
        self.words = self.words[:start] + "~" * (end - start) + self.words[end:]

    def unused(self, end: int | None = None) -> list[str]:
        """The runs of words that were not used, without the filler at their ends."""
        left = "".join("," if used else letter for letter, used in zip(self.words, self._used, strict=True))
        runs = []
        for run in re.split(r"[,;!?()=]|[.:](?!\d)|\b(?:and|with)\b", left[:end]):
            words = [word for word in run.split() if re.search(r"\w", word)]
            if meant := [number for number, word in enumerate(words) if not FILLER.fullmatch(word)]:
                runs.append(" ".join(words[meant[0] : meant[-1] + 1]))
        return list(dict.fromkeys(runs))


def _meant(pronoun: re.Match[str]) -> str:
    """The "ones" of "two small drawers over three long ones"."""
    before = pronoun.string[: pronoun.start()]
    named = re.findall("drawer|door", before)
    is_number = pronoun[0] == "one" and not re.search(r"\b(?:an?|one|1) \w+ $", before)
    return named[-1] + pronoun[0][3:] if named and not is_number else pronoun[0]


def _corrected(word: str, known: Collection[str]) -> str:
    if word in known or word.removesuffix("s") in known or word.endswith(("ed", "less")):
        return word
    alike = (one for one in known if one[0] == word[0] and abs(len(one) - len(word)) <= 1)
    return next(iter(get_close_matches(word, alike, 1, ALIKE)), word)
