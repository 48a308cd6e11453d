"""The words of a clause that are said of one symbol: its own noun phrase, and what is predicated of it."""

import re
from typing import NamedTuple

from theory.notes.familiar import unfamiliar

_AND = r"(?:,| and|, and) "
_PREPOSITION = r"of|on|to|between|than|at|given|in|for|by|with|from|into|onto|over|about|as|using"
_PHRASE_START = re.compile(
    rf"[,(:]|@[SF]\d+|\b(?:the|an?|any|every|each|some|this|that|these|our|its|and|or|if|{_PREPOSITION})\b",
    re.I,
)
_LONGEST_PHRASE = 3  # words before the symbol
_GOVERNED = re.compile(rf"\b(?:{_PREPOSITION}) $")
_ITS_PARTS = re.compile(r"\b(?:entries|elements|rows|columns) of $")
_PREDICATE = re.compile(rf",? (?:an?|the|which|whose)\b| (?!(?:{_PREPOSITION}|and|or|we)\b)[a-z@]")
_INPUT = re.compile(r"\b(?:of|is|from|at|on|for) @S(\d+)")
_OF_ITS_LAW = re.compile(
    r"(?i)mean|expect|variance|dispersion|precision|dimension|length|size|parameter|coefficient|distribution"
    r"|independent|uncorrelated|fixed|constant|non ?random|not depend|not a function"
)


class Account(NamedTuple):
    phrase: str  # before the symbol
    predicate: str
    place: str  # a phrase such as "at x", directly after it

    @property
    def strange_word(self) -> str:
        return unfamiliar(f"{self.phrase} {self.predicate}")

    @property
    def inputs(self) -> list[int]:
        """The formulas that it may be a function of, as in "w is the weight at x"."""
        words = f"{self.phrase} {self.place} {self.predicate}"
        return [] if _OF_ITS_LAW.search(words) else [int(number) for number in _INPUT.findall(words)]


def account_of(words: str, number: int) -> Account:
    """Of the formula with that number."""
    group = re.search(rf"(?:@S\d+{_AND})*@S{number}\b(?:{_AND}@S\d+)*", words)
    assert group is not None
    before, after = words[: group.start()], words[group.end() :]
    phrase = " ".join(_PHRASE_START.split(before)[-1].split()[-_LONGEST_PHRASE:])
    is_subject = not _GOVERNED.search(before) or _ITS_PARTS.search(before)
    is_apposed = re.match(r",? (?:an?|which|whose)\b", after) or re.match(r"with  the ", before[-5:] + after)
    predicate = after.partition(":")[0] if (is_subject or is_apposed) and _PREDICATE.match(after) else ""
    place = re.match(r" at @S\d+", after)
    return Account(phrase, predicate, place[0] if place and phrase else "")
