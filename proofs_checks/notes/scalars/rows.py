"""The sides of a chain in the scalar reading, under each option that makes a difference."""

import re

from theory.language import Term
from theory.notes.items import plain
from theory.notes.macros import Unreadable
from theory.notes.scalars.events import with_bars_as_complements
from theory.notes.scalars.grammar import Option, ScalarParser
from theory.notes.scalars.memory import Memory
from theory.notes.scalars.trees import free_names
from theory.notes.statements import Chain
from theory.notes.symbols import Notation

_WORDS = r"\\+(?:text|mbox|mathrm)"
_GOES_ON = re.compile(rf"[\s}}~]*(?:\\+[,; !][\s~]*)*(?:\{{?,\}}?\d|:\s*\d|\(?{_WORDS})")
_BEGUN = re.compile(rf"(?:\d\{{?,\}}?|\d\s*:\s*|{_WORDS}\{{[^{{}}]*\}}\s*)$")
_PROSE = re.compile(r"\$[^$]*(?<![\\\w])[a-z]{2}")
_MODULAR = re.compile(
    r"\\[pb]?mod\b|\bmod(?:ulo|ular)?\b|\b(?:binary|base[ -]\d+|octal) (?:num|arith|not|rep)"
)
_NO_PRODUCT = re.compile(r"(?:\(\w+times\w+\)(?:times|cdot)?){2,}|\(\d{2,}\)")  # shapes, or a permutation
_NEAR, _FAR = 60, 1500  # characters


class Row:
    def __init__(self, chain: Chain, notation: Notation, memory: Memory) -> None:
        self.chain, self.notation, self.memory = chain, notation, memory
        self.known: dict[Option | None, list[tuple[Term | None, set[Option]]]] = {}

    def read(self, option: Option | None) -> list[tuple[Term | None, set[Option]]]:
        """Each side, with the options that it met."""
        if option not in self.known:
            parser = ScalarParser(self.chain.math.passage, self.notation, option)
            parser.reads_chances = any("|" in side.text for side in self.chain.sides)
            found = self.known.setdefault(option, [])
            for side in self.chain.sides:
                try:
                    term = parser.side(side.items, side.passage or parser.passage)
                    found.append((self.memory.with_functions(term), parser.met))
                except Unreadable:
                    found.append((None, parser.met))
        return self.known[option]

    def is_comparable(self, place: int) -> bool:
        """Whether both sides are read, and share enough symbols to be equal or one slip from it."""
        if not (readings := self.readings(place)):
            return False
        left, right = (free_names(side) - {"e", "pi"} for side in readings[None])
        return not (left - right and right - left) or len(left ^ right) <= 2

    def readings(self, place: int) -> dict[Option | None, list[Term]]:
        """Those of one link, the likeliest first."""
        (one, met), (other, also) = self.read(None)[place : place + 2]
        found = {}
        for option in (None, *(x for x in Option if x in met | also)) if one and other else ():
            (left, _), (right, _) = self.read(option)[place : place + 2]
            if left and right:
                found[option] = with_bars_as_complements([left, right])
        return found

    def names_symbol(self, place: int) -> bool:
        """Whether a side is a lone letter, of which this reading knows nothing, and the other lacks it."""
        one, other = (side.items for side in self.chain.sides[place : place + 2])
        is_lone = [bool(x and x[0].letter) and all(y.text == "_" for y in x[1:]) for x in (one, other)]
        return is_lone[0] or (is_lone[1] and plain(other) not in plain(one))

    def may_be_misread(self, place: int) -> bool:
        """Whether a side goes on with a unit or more digits, prose parts the two, or it is no plain sum."""
        sides = self.chain.sides[place : place + 2]
        left, right = (side.span for side in sides)
        text = left.source.text
        if left.source is not right.source or any(_NO_PRODUCT.fullmatch(side.text) for side in sides):
            return True
        return bool(
            _PROSE.search(text, left.end, right.start)
            or _BEGUN.search(text, max(left.start - _NEAR, 0), left.start)
            or _GOES_ON.match(text, left.end)
            or _GOES_ON.match(text, right.end)
            or _MODULAR.search(text, max(left.start - _FAR, 0), right.end + _NEAR)
        )
