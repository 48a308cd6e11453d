"""Symbols with indices as entries: the `x_i` under a sum are those of one vector, or the rows of a matrix."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from theory.language import ONE, Shape, Size, Term
from theory.language.builders import applied, named, number, primed
from theory.notes.macros import Unreadable
from theory.notes.shaping import Shapes
from theory.notes.symbols import Symbol, Tokens
from theory.notes.vocabulary import INDEX_LETTERS

Bound = Mapping[str, Size]  # the index of each sum around a term, with its range
_PUNCTUATION = (",", "(", ")")
_ALL = Term("all")
_SPECTRAL = ("Sigma", "Lambda")  # sigma_i and lambda_i are not their rows
_WORD = re.compile(r"[A-Za-z]+|\d")


class Member(NamedTuple):
    """A symbol with `#` for each of its `slots`: the letters and digits that may number it."""

    pattern: str
    slots: Tokens
    is_plain: bool  # its slots are all that its scripts hold


def member_of(symbol: Symbol, bound: Bound) -> Member:
    if symbol.arguments or symbol.letter in bound:
        written = _WORD.findall(symbol.key)
        free = symbol.indices | {symbol.letter}
        slots = tuple(dict.fromkeys(x for x in written if x in free and (x in bound or x in INDEX_LETTERS)))
        pattern = _WORD.sub(lambda x: f"#{slots.index(x[0])}" if x[0] in slots else x[0], symbol.key)
        return Member(symbol.font + pattern, slots, False)
    tokens = [token for script in symbol.scripts for token in script if token not in _PUNCTUATION]
    slots = tuple(token for token in tokens if token in bound or (len(token) == 1 and token.isalnum()))
    below, above = (
        tuple("#" if token in slots else token for token in script if token != ",")
        for script in symbol.scripts
    )
    return Member(symbol.font + symbol.with_scripts(below, above).key, slots, len(slots) == len(tokens))


class Families:
    """Those of one link. Each is `met` under its sums before any member is written as an `entry`."""

    def __init__(self, shapes: Shapes) -> None:
        self.shapes, self.notation = shapes, shapes.knowledge.notation
        self.ranges: dict[str, dict[int, Size]] = {}  # by pattern, and by each slot that is summed over
        self.indices: dict[tuple[str, Size], str] = {}  # the name of each index
        self.members: dict[str, str] = {}  # for each new vector or matrix, one symbol that it holds
        self.wholes: dict[tuple[object, ...], str] = {}
        self.mixed: set[str] = set()  # the patterns that are summed over several ranges
        self.odd: dict[Size, str] = {}  # the ranges that are not 1 to a size, with what they are
        self.twins: dict[str, Term] = {}  # the whole of which a symbol is guessed to be a part
        self.guessed = False  # whether members may be related in more ways than was read, or in fewer

    def meet(self, name: str, bound: Bound) -> None:
        member = member_of(self.notation.symbol(name), bound)
        for place, slot in enumerate(member.slots):
            if slot in bound:
                ranges = self.ranges.setdefault(member.pattern, {})
                if ranges.setdefault(place, bound[slot]) != bound[slot]:
                    self.mixed.add(member.pattern)
                self.guessed |= member.pattern in self.mixed or not member.is_plain

    def fresh(self, name: str) -> str:
        while name in self.shapes.found or name in self.notation.sizes or name in self.indices.values():
            name += "_"
        return name

    def index(self, letter: str, size: Size) -> Term:
        size = self.shapes.sizes.size(size)
        for (other, known), name in self.indices.items():
            if other == letter and self.shapes.sizes.size(known) == size:
                return named(name)
        self.indices[letter, size] = self.fresh(letter)
        return named(self.indices[letter, size])

    def is_partial(self, size: Size | None) -> bool:
        """Whether a range may leave out some members."""
        return size in self.odd and not self.odd[size].startswith("= 0 ")

    def place(self, slot: str, size: Size, bound: Bound) -> Term | None:
        """The subscript that a slot is, if it is one."""
        if slot in bound:
            return self.index(slot, size) if self.shapes.prefer([(size, bound[slot])]) else None
        if self.is_partial(size):
            return None  # it may lie outside the range
        if slot.isdigit():
            return number(int(slot)) if int(slot) else None
        if Size.of(slot) == self.shapes.sizes.size(size):
            return named(slot)
        return self.index(slot, size) if slot in INDEX_LETTERS else None

    def select(self, whole: Term, places: list[Term | None], along: str = "") -> Term | None:
        if None in places:
            return None
        at = [applied("at", place) for place in places if place]
        return applied("select", whole, *{"": at, "rows": [*at, _ALL], "columns": [_ALL, *at]}[along])

    def entry(self, name: str, bound: Bound) -> Term | None:
        """The symbol as a part of a vector or matrix, if it is one."""
        symbol = self.notation.symbol(name)
        member = member_of(symbol, bound)
        if member.is_plain and 0 < len(member.slots) <= 2 and (part := self.of_twin(name, member, bound)):
            self.guessed = True
            self.twins[name] = part.args[0].args[0] if part.op == "transpose" else part.args[0]
            return part
        if not (ranges := self.ranges.get(member.pattern)):
            return None
        sizes = [bound.get(member.slots[place], size) for place, size in sorted(ranges.items())]
        shape = self.shapes.sizes.shape(self.shapes.found[name])
        places = [
            self.place(member.slots[at], size, bound) for at, size in zip(sorted(ranges), sizes, strict=True)
        ]
        if None in places:
            return None
        if len(sizes) + sum(size != ONE for size in shape) > 2:
            raise Unreadable("it holds a sum of matrices, or over more indices than a matrix has")
        fixed = [slot for place, slot in enumerate(member.slots) if place not in ranges]
        key = (member.pattern, *fixed, *sizes, shape)
        if key not in self.wholes:
            head = symbol if symbol.arguments else symbol.with_scripts((*fixed, "_all"), ())
            self.wholes[key] = new = self.fresh(f"{head.stem}_all" if symbol.arguments else head.stem)
            self.members[new] = name
            self.shapes.found[new] = Shape(*[*sizes, shape.rows * shape.cols][:2])
        part = self.select(named(self.wholes[key]), places, "" if shape.is_scalar else "rows")
        return part and (primed(part) if shape.rows != ONE else part)

    def of_twin(self, name: str, member: Member, bound: Bound) -> Term | None:
        """`x_i` as an entry of the link's own `x`, or as a row or a column of its `X`."""
        symbol, shape = self.notation.symbol(name), self.shapes.sizes.shape(self.shapes.found[name])
        if all(slot.isdigit() for slot in member.slots) and member.pattern not in self.ranges:
            return None
        if any(self.is_partial(bound.get(slot)) for slot in member.slots):
            return None
        if len(member.slots) == 2 and not symbol.subscript:  # as the entries of an inverse are written
            return None
        bare = replace(symbol.with_scripts((), ()), font="")
        for letter in dict.fromkeys((bare.letter, bare.letter.capitalize(), bare.letter.lower())):
            if letter in _SPECTRAL and len(member.slots) == 1:
                continue
            for font in ("bold", ""):
                twin = self.notation.names.get(replace(bare, letter=letter, font=font))
                if (
                    twin
                    and twin in self.shapes.meanings
                    and (part := self.part(twin, shape, member.slots, bound))
                ):
                    return part
        return None

    def part(self, twin: str, shape: Shape, slots: Tokens, bound: Bound) -> Term | None:
        whole = self.shapes.sizes.shape(self.shapes.found[twin])
        if whole.is_scalar or (len(slots) == 2 and not (shape.is_scalar and ONE not in whole)):
            return None
        if len(slots) == 2:
            return self.select(
                named(twin), [self.place(*pair, bound) for pair in zip(slots, whole, strict=True)]
            )
        if ONE not in shape or (ONE in whole and not shape.is_scalar):
            return None
        for along, count, length in (("rows", *whole), ("columns", whole.cols, whole.rows)):
            pairs = [(length, shape.rows * shape.cols), (count, bound.get(slots[0], count))]
            if count != ONE and self.shapes.prefer(pairs):
                places = [self.place(slots[0], count, bound)]
                part = self.select(named(twin), places, "" if shape.is_scalar else along)
                is_turned = not shape.is_scalar and (along == "rows") == (shape.cols == ONE)
                return part and (primed(part) if is_turned else part)
        return None
