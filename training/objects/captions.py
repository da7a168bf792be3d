"""Captions for sketched objects, as varied as people's typing, and for things that cannot be made."""

import re
import string

from numpy.random import Generator

from ...model_runtime.describe.sizes import SIDES
from ..furniture.casework import LEGS, STORAGE
from ..furniture.designs import DESIGNS, sketch_of
from ..furniture.draft import pick, random_look
from ..furniture.sketch import Sketch
from . import lexicon

GROUP = re.compile(r"\{([^{}]*)\}")
ROLES = ("drawer", "door")
OTHER_THINGS = 0.1  # of the captions


class _Writer:
    def __init__(self, rng: Generator, stray_words: list[str]) -> None:
        self.rng, self.stray_words = rng, stray_words

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def say(self, phrase: str, probability: float = 1.0) -> str:
        """One of the things that a phrase can say, or with what is left of the probability nothing."""
        phrase = f"{{{phrase}}}" if self.chance(probability) else ""
        while "{" in phrase:
            phrase = GROUP.sub(lambda found: self.one_of(found[1].split("|")), phrase)
        return phrase

    def one_of(self, options: list[str]) -> str:
        return options[int(self.rng.random() * len(options))]

    def number(self, count: int, plain: bool = False) -> str:
        if self.chance(0.42) or count >= len(lexicon.NUMBERS):
            return str(count)
        if plain:
            return lexicon.PLAIN_NUMBERS[count]
        return "a" if count == 1 and self.chance(0.4) else self.say(lexicon.NUMBERS[count])

    def listed(self, items: list[str]) -> str:
        joint = self.say(" and | and | and |, |, | & | + | plus |, and | as well as |; | / | ")
        return joint.join([self.say(", |, | and ").join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)

    def look(self) -> str:
        return self.one_of(self.stray_words) if self.chance(0.2) else self.say(lexicon.LOOKS)

    def subject(self, noun: str, before: list[str]) -> str:
        looks = [self.look() for _ in range(pick(self.rng, [0, 1, 2, 3], [5, 3.5, 1.3, 0.3]))]
        words = [*looks, *before] if self.chance(0.7) else [*before, *looks]
        return f"{self.say('a|a|a|a|a|a|a|the|one|my|this', 0.62)} {' '.join(words)} {noun}"

    def finished(self, text: str) -> str:
        text = f"{self.say(lexicon.OPENERS, 0.17)} {text}"
        for _ in range(pick(self.rng, [0, 1, 2], [7.5, 2, 0.5])):
            text += self.say(" |, |. ") + (self.say(lexicon.ASIDES) if self.chance(0.75) else self.look())
        text = re.sub(r"\ba (?=[aeiou])", "an ", re.sub(r" +(?=[ ,.;:])", "", text.strip()))
        if self.chance(0.13):
            text = self._mistyped(text)
        return text + self.say(".|.|.|!", 0.22)

    def _mistyped(self, text: str) -> str:
        words = [word for word in re.finditer("[a-z]{4,}", text) if word[0] not in lexicon.PLAIN_NUMBERS]
        if not words:
            return text
        word = words[int(self.rng.integers(len(words)))]
        at = int(self.rng.integers(word.start() + 1, word.end() - 1))
        a, b = text[at], text[at + 1]
        return text[:at] + self.one_of([b + a, b, a, a + a + b, self.one_of(list("aeiou")) + b]) + text[at + 2 :]

    def other_thing(self) -> str:
        form = pick(self.rng, ["thing", "word", "noise", "talk"], [6, 3, 0.7, 0.5])
        if form == "noise":
            keys = list(self.one_of([string.ascii_lowercase, "asdfghjkl", string.digits, "?!.#*-"]))
            return " ".join("".join(self.rng.choice(keys, n)) for n in self.rng.integers(1, 9, self.rng.integers(1, 4)))
        if form == "talk":
            return self.say(lexicon.NO_THINGS)
        noun = self.say(lexicon.OTHER_THINGS) if form == "thing" else self.one_of(self.stray_words)
        parts = "doors|doors|windows|wheels|legs|wings|arms|handles|seats|buttons|eyes|floors"
        details = f"with {self.number(int(self.rng.integers(2, 7)))} {{{parts}}}|with a {{lid|handle|door|tail|hat}}"
        counted = [f"{self.number(int(self.rng.integers(2, 6)), True)}-door"] if self.chance(0.03) else []
        rest = self.say(f"{details}|{{with|and|on|in|holding}} a {self.one_of(self.stray_words)}", 0.35)
        return self.finished(f"{self.subject(noun, counted)} {rest}")


class _Describer(_Writer):
    def __init__(self, sketch: Sketch, stray_words: list[str]) -> None:
        super().__init__(sketch.rng, stray_words)
        self.sketch, self.facts, self.label = sketch, sketch.facts, sketch.tree[0].label
        self.counts = {"drawer": sketch.drawers, "door": sketch.doors}
        self.is_casework = self.label.category in ("storage", "table")

    def parts(self, role: str, count: int, noun: bool = True) -> str:
        """Such as "three small drawers"; or without the noun, "three small ones"."""
        quality = self.say(lexicon.QUALITIES[role], 0.25 if noun else 0.7)
        style = self.sketch.look.door
        if self.is_casework and self.chance(0.7 if (role, style) == ("door", "glazed") else 0.07):
            quality = self.say(lexicon.FRONTS[style]) if role == "door" or style != "glazed" else quality
        name = self.say(lexicon.PARTS[role]) if noun else self.say("one", 0.5 * bool(quality))
        plural = ("es" if name.endswith("x") else "s") * (count > 1 and bool(name) and self.chance(0.94))
        return f"{self.number(count, not noun)} {quality} {name}{plural}"

    def _in_rows(self, role: str, rows: list[int]) -> str:
        """The count as a product or a sum, with or without its total."""
        total, across, down = sum(rows), self.number(rows[0], True), self.number(len(rows), True)
        if len(set(rows)) > 1:
            top, rest = rows[0], total - rows[0]
            alone = f"{self.parts(role, top)} {self._between_rows()} {self.parts(role, rest, self.chance(0.5))}"
            detail = f"{self.parts(role, top, False)} {self._between_rows()} {self.parts(role, rest, False)}"
        elif len(rows) > 1 and rows[0] > 1:
            alone = self.say(
                f"{down} rows of {across} {role}s|{across} {{columns|stacks|banks}} of {down} {role}s|"
                f"a {len(rows)}{{x| x | by }}{rows[0]} grid of {role}s|{role}s in {down} rows of {across}|"
                f"a {down} by {across} {{arrangement|layout|array}} of {role}s|{down} rows of {across} {role}s"
            )
            detail = self.say(
                f"in {down} rows{{| of {across}}}|in {across} columns{{| of {down}}}|{across} {{per|in each}} row|"
                f"{{in a |}}{len(rows)}x{rows[0]}{{| grid}}|{across} {{wide|across}} and {down} {{high|down}}"
            )
            if len(rows) == 2 and self.chance(0.4):
                alone = (
                    f"{self.parts(role, rows[0])} {self._between_rows()} {self.parts(role, rows[0], self.chance(0.5))}"
                )
                detail = f"{across} {self._between_rows()} {across}"
        else:
            stacked = len(rows) > 1
            alone = self.say(f"a {'{stack|column|bank}' if stacked else 'row'} of {self.number(total, True)} {role}s")
            alone = self.say(f"{down} {role}s high|{down} {{tiers|levels}} of {role}s", 0.3 * stacked) or alone
            detail = self.say(
                "stacked{| vertically}|one {above|on top of} the other|in {a|one|a single} column"
                if stacked
                else "side by side|in {a|one} row|next to each other"
            )
        return alone if self.chance(0.5) else f"{self.parts(role, total)}{self.say(' |, |: ')}{detail}"

    def _as_sum(self, role: str, count: int) -> str:
        """Two lots, or two halves."""
        first = int(self.rng.integers(1, count))
        if count % 2 == 0 and self.chance(0.3):
            half = self.parts(role, count // 2)
            pairs = f"|{self.number(count // 2, True)} {{pairs|sets}} of {{|double }}{role}s" * (count > 2)
            return self.say(f"{half} {{on each side|per side|at either end|in each half|on either side}}{pairs}")
        words = self.say(lexicon.CONTRASTS).split("/")[:: pick(self.rng, [1, -1])]
        nouns = role, self.say(f"{role}|{role}|one|")
        lots = [
            f"{self.number(n, not noun)} {word} {noun}{'s' * (n > 1 and bool(noun))}"
            for n, word, noun in zip((first, count - first), words, nouns, strict=True)
        ]
        both = self.say(" and |, | plus | + | over | above ").join(lots)
        return f"{self.number(count, True)} {role}s{self.say(': |, | - ')}{both}" if self.chance(0.15) else both

    def _between_rows(self) -> str:
        return self.say("over|above|on top and|at the top,|and|up top and|+")

    def _amount(self, role: str) -> str:
        count = self.counts[role]
        rows = [rows for one, rows in self.facts.get("blocks", ()) if one == role]
        if (
            len(rows) == 1
            and sum(rows[0]) == count > 1
            and self.facts["lie"] != "desk"
            and self.chance(0.5 if len(rows[0]) > 1 < rows[0][0] else 0.15)
        ):
            return self._in_rows(role, rows[0])
        if 1 < count < 10 and self.chance(0.13):
            return self._as_sum(role, count)
        if count == 1 and self.chance(0.08):
            return role
        if self.chance(0.07):
            number = self.number(count, True)
            return self.say(
                f"{role}s{{: | = |=| x| x | }}{number}|{count}{{x| x| no.}} {role}{{|s}}|{role}s ({number})|"
                f"{count}{role}{{|s}}|"
                f"{{number of {role}s|{role} count}}{{:| is}} {number}|{role}s, {number} {{of them|in total|in all}}"
            )
        exactly = self.say("exactly|just|only|a total of", 0.05)
        return f"{exactly} {self.parts(role, count)} {self.say(lexicon.MOTIONS[role], 0.1)} {self.say('only', 0.02)}"

    def _at(self, role: str, count: int, place: str) -> str:
        before = {"top": "upper|top", "bottom": "lower|bottom", "middle": "central|centre|middle"}.get(place, place)
        if place != "sides" and self.chance(0.2):
            return f"{self.number(count)} {self.say(before)} {role}{'s' * (count > 1)}"
        return f"{self.parts(role, count)} {self.say(lexicon.PLACES[place])}"

    def _arranged(self) -> list[str]:
        """The counts, with where each group is. Empty if the object has no such groups."""
        groups = [(role, sum(rows)) for role, rows in self.facts.get("blocks", ()) if role != "niche"]
        lie = self.facts.get("lie")
        if lie == "desk":
            left, right = self.facts["pedestals"]
            if left == right and not left[1] and self.chance(0.4):
                each = self.parts("drawer", left[0])
                both = self.say(
                    f"{{two|2|twin}} {{pedestals|stacks|columns}} {{of|with}} {each} each|{each} {{per|in each}} "
                    "pedestal"
                )
                return [both, *(self._at("drawer", n, "middle") for n in [self.facts["middle"]] if n)][
                    :: pick(self.rng, [1, -1])
                ]
            sides = [("sides", left)] if left == right and self.chance(0.7) else [("left", left), ("right", right)]
            places = [*sides, ("middle", (self.facts["middle"], 0))]
            items = [
                self._at(role, n, place) for place, plan in places for role, n in zip(ROLES, plan, strict=True) if n
            ]
            return [item.replace("on both sides", "on each side") for item in items]
        if len(groups) == 3:
            (outer, half), (inner, count) = groups[:2]
            if self.chance(0.5):
                each = self._at(outer, half, "sides").replace("on both sides", "on each side")
                return [each, self._at(inner, count, "middle")][:: pick(self.rng, [1, -1])]
            pair = self.parts(outer, 2 * half), self.parts(inner, count)
            order, relation = pick(self.rng, [(1, "flanking"), (-1, "flanked")])
            return [f" {self.say(lexicon.RELATIONS[relation])} ".join(pair[::order])]
        if len(groups) != 2 or groups[0][0] == groups[1][0]:
            return []
        if lie == "over" and groups[0][1] == groups[1][1] > 1 and self.chance(0.25):
            count = groups[0][1]
            bays = f"{self.number(count, True)} {{bays|sections|columns}}{{, each with|, each has| each having}}"
            bays += " a drawer {over|and|above} a door"
            return [self.say(f"{bays}|{self.parts('door', count)}{{, each with a drawer above| and as many drawers}}")]
        order, stacked = pick(self.rng, [1, -1], [2, 1]), lie in ("over", "under")
        if self.chance(0.5):
            relation = ("over" if order > 0 else "under") if stacked else "beside"
            groups = groups[:: order if stacked else 1]
            return [f" {self.say(lexicon.RELATIONS[relation])} ".join(self.parts(*group) for group in groups)]
        ends = ("top", "bottom") if stacked else ("left", "right")
        placed = [self._at(*group, end) for group, end in zip(groups, ends, strict=True)]
        if self.chance(0.5):  # one place implies the other
            bare = int(self.rng.integers(2))
            placed[bare] = self.parts(*groups[bare])
        return placed[::order]

    def _counts(self) -> tuple[list[str], list[str]]:
        """What stands before the noun, and the things that the object is said to have."""
        present = [role for role in ROLES if self.counts[role]]
        absent = [role for role in ROLES if not self.counts[role]]
        is_implied = self.counts["door"] == (2 if self.label.name == "wardrobe" else 1) and (
            self.label.name == "wardrobe" or not self.is_casework
        )
        if is_implied and self.chance(0.45):
            present.remove("door")
        usual = 0.9 if self.label.name == "wardrobe" and "door" in absent else 0.16 if present else 0.75
        negated = [role for role in absent if self.chance(usual if self.is_casework else 0.08)]
        if not present and self.is_casework and not is_implied and not negated:
            negated = absent
        before: list[str] = []
        items = self._arranged() if self.chance(0.7) and not (is_implied and "door" not in present) else []
        for role in [] if items else present[:: pick(self.rng, [1, -1])]:
            if self.chance(0.25) or (before and self.chance(0.6)):
                number = self.number(self.counts[role], True)
                number = (
                    {"one": "single", "two": "double", "three": "triple"}.get(number, number)
                    if self.chance(0.15)
                    else number
                )
                before.append(f"{number}{self.say('-|-| | ')}{role}{self.say('s', 0.08)}")
            elif self.chance(0.04) and 1 < self.counts[role] < 7:
                items.append(f"{self.say('some|several|multiple', 0.3 * (self.counts[role] > 2))} {role}s")
            else:
                items.append(self._amount(role))
        if self.is_casework and self.chance(0.025):
            equals, roles = self.say(": |=| = "), ROLES[:: pick(self.rng, [1, -1])]
            return [], [f"{role}s{equals}{self.counts[role]}" for role in roles]
        if len(negated) == 2 and self.chance(0.5):
            return before, [self.say("{no|without} {drawers or doors|doors or drawers}|neither doors nor drawers")]
        for role in negated:
            phrase = self.say(lexicon.NEGATIONS).replace("<>", role)
            if phrase.endswith(("less", "free")):
                before.append(phrase)
            else:
                items.insert(len(items) if self.chance(0.85) or "than" in phrase or "instead" in phrase else 0, phrase)
        return before, items

    def _details(self) -> list[str]:
        facts, details = self.facts, []
        if niches := facts.get("niches"):
            many = (
                f"{self.number(niches)} open {{shelves|compartments|cubbies}}|open {{shelves|shelving|storage}}|shelves"
            )
            one = "{an|one|1} open {shelf|compartment|niche|cubby|space}|a {shelf|cubby|niche}"
            details.append(self.say(many if niches > 1 else one, 0.8 + ("open" in self.sketch.asked)))
        if self.is_casework:
            details.append(self.say(lexicon.GRIPS[self.sketch.look.grip], 0.2 * any(self.counts.values())))
            details.append(self.say(lexicon.BASES[facts["base"]], 0.14) if "base" in facts else "")
        else:
            extras = lexicon.EXTRAS[self.label.category]
            wanted = (self.say(extras, odds) for odds in (0.55, 0.15))
            details += [extra for extra in wanted if "door" not in extra or self.counts["door"] == 1]
        if dials := facts.get("dials"):
            details.append(self.say(f"{{{self.number(dials)} |}}{{knobs|dials|control knobs}}", 0.3))
        elif self.label.name == "microwave":
            details.append(self.say("a keypad|buttons|a {button|control} panel", 0.3))
        details.append(self.say("{four|4|} burners|a {hob|cooktop|stovetop}", 0.25 * facts.get("hob", 0)))
        details.append(self.say("a {domed|curved|rounded|arched} {lid|top}", 0.6 * (facts.get("lid") == "domed lid")))
        details.append(self.say("a {sports cap|spout|nozzle}", 0.7 * facts.get("spout", 0)))
        return [detail for detail in details if detail]

    def _asked(self) -> list[str]:
        """What the sketch has only because it was asked for."""
        asked, centimetres = self.sketch.asked, (100 * self.sketch.size).round().astype(int)
        sides = [
            self.say(f"{{{length}{{ |}}cm|{length / 100:g} m|{10 * length} mm}} {{{lexicon.ASKED[side]}}}")
            for side, length in zip(SIDES, centimetres, strict=True)
            if side in asked
        ]
        return sides + [self.say(lexicon.ASKED[asked[name]]) for name in ("opening", "top") if name in asked]

    def _measures(self) -> str:
        width, height, depth = (100 * self.sketch.size / self.label.enlarged).round().astype(int)
        return self.say(
            f"{{about |}}{width}{{ |}}cm {{wide|long}}|{height}{{ |}}cm {{tall|high}}|{width / 100:.1f}{{ |}}m wide|"
            f'{width}{{x| x }}{depth}{{x| x }}{height}{{| cm}}|{round(width / 2.54)}{{ inch| inches wide|"}}|'
            f"{10 * width} mm wide|"
            f"{lexicon.PLAIN_NUMBERS[min(max(round(height / 30.5), 1), 12)]} {{feet|foot}} {{tall|high}}"
        )

    def _special_name(self) -> str:
        """Some nouns promise a build or proportions too."""
        (width, height, depth), base, name = self.sketch.size, self.facts.get("base"), self.label.name
        fitting = {
            "dresser": {"tallboy": height > 1.15 * width, "lowboy": width > 1.4 * height},
            "cabinet": {"wall cabinet": base == "none", "base cabinet": base == "plinth" and height < 1},
            "table": {"dining table": width > 1.2 and depth > 0.6, "side table": width < 0.8},
        }.get(name, {})
        columns = max((max(rows) for _, rows in self.facts.get("blocks", ())), default=1)
        if name == "file" and (base in LEGS or (columns > 1 and self.counts["drawer"] < 6)):
            return "cabinet"
        return next((special for special, fits in fitting.items() if fits and self.chance(0.5)), name)

    def _proportions(self) -> list[str]:
        (wide, high, _), (width, height, _) = self.facts["shares"], self.sketch.size
        fitting = {
            "wide|long": wide > 0.65,
            "narrow|slim": wide < 0.2,
            "tall|tall|high": high > 0.65 and height > width,
            "low|short": high < 0.2,
            "large|big": min(wide, high) > 0.55,
            "small|compact|little": max(wide, high) < 0.35,
        }
        return [self.say(words) for words, fits in fitting.items() if fits and self.chance(0.35)]

    def _noun(self, counted: bool) -> str:
        name = self.label.name
        if self.label.category == "storage" and counted and name != "wardrobe" and self.chance(0.1):
            return self.say(lexicon.ANY_STORAGE)
        if name in ("dresser", "cabinet") and counted and self.counts["drawer"] and self.chance(0.06):
            return self.one_of(self.stray_words)
        if self.is_casework and counted and self.chance(0.25):  # asked for more than its kind ever has, it grows
            kin = ("table", "coffee table") if name == "desk" else tuple(STORAGE) * (name in STORAGE)
            outgrown = [one for one in kin if tuple(self.counts.values()) not in DESIGNS[one].possible]
            name = self.one_of(outgrown or [name])
        if self.facts.get("hob") is False and self.chance(0.7):
            return self.say("{built-in|wall|built in} oven")
        name = self._special_name() if name == self.label.name else name
        return self.say(lexicon.NOUNS[self.facts.get("bottle", name)])

    def caption(self, counted: bool) -> str:
        before, items = self._counts() if counted else ([], [])
        noun = self._noun(counted and any(self.counts.values()))
        if "shares" in self.facts:
            before = self._proportions() + before
        if self.counts == {"drawer": 0, "door": 2} and self.label.name == "oven" and self.chance(0.5):
            before, items = ["double"], []
        if (
            noun == "chest of drawers"
            and counted
            and self.counts["drawer"] > 1
            and not self.counts["door"]
            and self.chance(0.4)
        ):
            number = self.number(self.counts["drawer"], True)
            noun, before, items = (
                self.say(f"chest of {number}{{ drawers| drawers|}}|{noun}, {number} {{high|of them}}"),
                [],
                [],
            )
        details = self._details() + self._asked()
        items = items + details if self.chance(0.85) else details + items
        subject = self.subject(noun, before)
        measures = f"{self.say(', | ')}{self._measures()}" if self.chance(0.1 * (not self.sketch.asked)) else ""
        if not items:
            return self.finished(subject + measures)
        form = pick(self.rng, ["with", "comma", "sentences", "first", "fields"], [10, 3, 1.5, 1.2, 0.5])
        if form == "sentences":
            starts = "it has|it should have|there {is|are}|it needs|give it|{i want|add|include}|"
            starts += "it {features|comes with}|also|"
            return self.finished(subject + measures + "".join(f". {self.say(starts)} {item}" for item in items))
        if form == "first":
            return self.finished(f"{self.listed(items)}{self.say(', | in | on |: | - | |. ')}{subject}{measures}")
        if form == "fields":
            fields = [f"{self.say('type|category|object')}: {noun}", *before, *items]
            return self.finished(self.say(", |; |\n").join(self.rng.permutation(fields)))
        link = self.say(
            " with | with | with | with | with | with | with | w/ | that has | having |, with | featuring | which has |"
            " containing | that consists of | has | fitted with "
            if form == "with"
            else ", |, |, | | |: | - | (|; "
        )
        link = " " if items[0].startswith("with") else link
        early, late = (measures, "") if self.chance(0.3) else ("", measures)
        return self.finished(f"{subject}{early}{link}{self.listed(items)}{')' * (link == ' (')}{late}")


def captioned(rng: Generator, stray_words: list[str]) -> tuple[str, Sketch]:
    """A caption and its sketch, which may only say that it cannot be made. Stray words stand for the unforeseen."""
    if rng.random() < OTHER_THINGS:
        nothing = Sketch(rng, random_look(rng, False), 0, 0)
        nothing.add("unknown", -1, [])
        return _Writer(rng, stray_words).other_thing(), nothing
    counted = bool(rng.random() < 0.78)
    sketch = sketch_of(rng, usual=not counted, asking=True)
    return _Describer(sketch, stray_words).caption(counted), sketch


def stray_words(vocabulary: list[str]) -> list[str]:
    """The whole words of an encoder's vocabulary that no caption uses for a thing or a number."""
    phrases = [*lexicon.NOUNS.values(), *lexicon.PARTS.values(), *lexicon.NUMBERS, lexicon.ANY_STORAGE, "no without"]
    used = set(re.findall("[a-z]+", " ".join(phrases)))
    words = {word.lstrip("▁") for word in vocabulary if re.fullmatch("▁[a-z]{4,}", word)}
    return sorted(word for word in words if not {word, word[:-1], word[:-2]} & used)
