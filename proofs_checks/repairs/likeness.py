"""How alike two raw statements read: by the symbols that they share, in order and in any order."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from theory.language import Distribution, Fact, Relation, Term, subterms

Symbols = tuple[str, ...]

_POSTFIX = ("transpose", "inverse", "pinv", "ginv", "sqrt", "power", "sizepower")
_UNWRITTEN = ("mul", "at", "select")
_READ_AS = {"Var": "Cov", "identity": "I", "zeros": "0", "neg": "-"}
_REMEMBERED = 4096  # terms


@lru_cache(_REMEMBERED)
def symbols(raw: Term) -> Symbols:
    """Its names, numbers and operators, with no brackets. All but the names begin with #."""
    if raw.op == "name":
        return (raw.value,)
    if raw.op == "number":
        return (f"#{raw.value}",)
    parts = [symbols(arg) for arg in raw.args]
    inner = sum(parts, ())
    if raw.op == "add":
        return parts[0] + sum((x if x[0] == "#-" else ("#+", *x) for x in parts[1:]), ())
    if raw.op == "div":
        return *parts[0], "#/", *parts[1]
    if raw.op == "block":
        return sum((("#,", *part) for part in parts), ())
    if raw.op in _POSTFIX:
        return *inner, f"#{raw.op}{raw.value or ''}"
    if raw.op in _UNWRITTEN:
        return inner
    return f"#{_READ_AS.get(raw.op, raw.op)}", *inner


@lru_cache(_REMEMBERED)
def nameless(written: Symbols) -> Symbols:
    """With every name alike."""
    return tuple(symbol if symbol[0] == "#" else "name" for symbol in written)


def unscaled(raw: Term) -> Symbols:
    """Its symbols but for the numbers and the bars of quotients."""
    return tuple(x for x in symbols(raw) if x[0] != "#" or x[1] not in "/0123456789")


def names_in(raw: Iterable[Term]) -> set[str]:
    return {term.value for term in subterms(raw) if term.op == "name"}


def verb(fact: Fact) -> str:
    if isinstance(fact, Relation):
        return fact.op
    return fact.family if isinstance(fact, Distribution) else fact.kind


class Reading:
    """The symbols of what an author wrote, ready to be compared with many others."""

    def __init__(self, written: Sequence[str]) -> None:
        self.length, self.counts = len(written), dict(Counter(written))
        self.places = dict.fromkeys(written, 0)  # as bits
        for place, symbol in enumerate(written):
            self.places[symbol] |= 1 << place
        self._compared: dict[Symbols, tuple[float, float]] = {}

    def _in_order(self, other: Sequence[str]) -> int:
        """The length of the longest common subsequence, by the bit-parallel method."""
        row = every = (1 << self.length) - 1
        for symbol in other:
            matched = row & self.places.get(symbol, 0)
            row = (row + matched) | (row - matched)
        return self.length - (row & every).bit_count()

    def _in_any_order(self, other: Sequence[str]) -> int:
        left = self.counts.copy()
        for symbol in other:
            if left.get(symbol):
                left[symbol] -= 1
        return self.length - sum(left.values())

    def changes(self, other: Symbols) -> tuple[float, float]:
        """The share of the author's symbols that the other has lost, and of its own that are new."""
        if not (self.length and other):
            return float(bool(self.length)), float(bool(other))
        if other not in self._compared:
            shared = (self._in_order(other) + self._in_any_order(other)) / 2
            self._compared[other] = 1 - shared / self.length, 1 - shared / len(other)
        return self._compared[other]
