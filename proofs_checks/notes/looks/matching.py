"""Lays a formula over a pattern, with at most one slip between them.

A letter of the pattern is a variable, unless it is fixed. It stands for any factor, and for a whole term or
argument if it is alone there. Symbols that share a letter, as `x_i` and `\\bar x` do, must share one in the
formula too. A `?` is any other factors or terms. Factors may come in any order, unless the pattern has a
transpose: then those that may be matrices keep theirs, and have only scalars between them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from proofs_checks.notes import rules
from proofs_checks.notes.looks.products import GROUP, OPERATORS, SYMBOL, Factor, Product, Sum, is_name, key_of
from proofs_checks.notes.looks.sketches import TRANSPOSE, Sketch
from proofs_checks.notes.rules import Rule
from theory.notes.vocabulary import is_letter

ANY = "?"
_ALWAYS_FIXED = {"I": ("I",), "sigma": ("sigma", "s"), "n": tuple("nNTmMB")}
_SCALARS = ("n", "N", "sigma", "lambda")
_OPPOSITES = {"argmax": "argmin", "argmin": "argmax"}
_LOSSES = {"sum": (rules.LOST_SUM, "lacks its sum"), "n": (rules.LOST_COUNT, "lacks the sample size")}
_FIRST_POWER = Sketch("1")  # which a pattern writes where an inverse would be a slip
_DOUBLINGS = (2, 0.5)
_MOST_STEPS = 3000  # factors that are laid over each other, for one pattern and one side


class Slip(NamedTuple):
    rule: Rule
    part: Sketch
    what: str  # that follows the part in a message


class Binding(NamedTuple):
    """What a variable stands for: a base with a power, which may be transposed."""

    key: str
    power: float = 1.0
    is_turned: bool = False
    letter: str = ""  # if it is a symbol


class Match(NamedTuple):
    bindings: Mapping[str, Binding] = {}  # by the key of a variable
    letters: Mapping[str, str] = {}
    slip: Slip | None = None

    def unless(self, is_right: bool, rule: Rule, part: Sketch, what: str) -> "Match | None":
        """With one slip more unless all is right, and None if that is the second."""
        if is_right:
            return self
        return None if self.slip else self._replace(slip=Slip(rule, part, what))


def is_any(product: Product) -> bool:
    return len(product.factors) == 1 and product.factors[0].key == ANY


def _is_one_factor(product: Product) -> bool:
    return len(product.factors) == abs(product.number) == 1 and product.factors[0].power == 1


def _is_near(usual: Product, written: Product) -> bool:
    """Whether their numbers differ by a factor of 2, or are terms that differ by 1."""
    one, other = abs(usual.number), abs(written.number)
    return other in (one * each for each in _DOUBLINGS) or (not usual.factors and abs(one - other) == 1)


def _may_be_completed(bracket: Factor, rest: Mapping[int, Factor], needed: int) -> bool:
    """Whether a like bracket is to spare, as where a square is written as a product."""
    others = (len(x.args[0]) for x in rest.values() if x.op == bracket.op == GROUP)
    return len(rest) > needed and bracket.op == GROUP and len(bracket.args[0]) in others


def _turning(is_turned: bool) -> str:
    return "is transposed" if is_turned else "lacks its transpose"


@dataclass
class Matcher:
    fixed: frozenset[str]
    has_matrices: bool
    steps: int = 0

    def is_variable(self, factor: Factor) -> bool:
        letter = factor.letter
        return is_letter(letter) and letter not in self.fixed and letter not in _ALWAYS_FIXED

    def lone_variable(self, product: Product) -> Factor | None:
        only = product.factors[0] if _is_one_factor(product) else None
        return only if only and self.is_variable(only) and not only.written.parts else None

    def sums(self, pattern: Sum, written: Sum, match: Match) -> Iterator[Match]:
        is_whole = len(pattern) == 1 and pattern[0].number > 0 and (written[1:] or written[0].number < 0)
        if is_whole and (variable := self.lone_variable(pattern[0])):
            yield from self.bound(variable, Binding(key_of(written)), written[0].written, match)
            return
        terms = [product for product in pattern if not is_any(product)]
        if len(written) == len(terms) or len(written) > len(terms) < len(pattern):
            is_less = any(is_any(product) and product.number < 0 for product in pattern)
            for further, rest in self.terms(terms, written, match):
                if not is_less or (rest and rest[0].number < 0):
                    yield further

    def terms(self, pattern: Sequence[Product], written: Sum, match: Match) -> Iterator[tuple[Match, Sum]]:
        """Each way to match them all, with the terms that are left."""
        if not pattern:
            yield match, written
            return
        for place, product in enumerate(written):
            for further in self.products(pattern[0], product, match):
                yield from self.terms(pattern[1:], written[:place] + written[place + 1 :], further)

    def products(self, pattern: Product, written: Product, before: Match) -> Iterator[Match]:
        part, ops = written.written, [factor.op for factor in written.factors]
        missing = [factor.op for factor in pattern.factors if factor.args and factor.op not in ops]
        if missing and missing != ["log"]:
            return
        match = before.unless(pattern.number * written.number >= 0, rules.SIGN, part, "has the other sign")
        if match is None:
            return
        if written.factors and not _is_one_factor(written) and (variable := self.lone_variable(pattern)):
            known = match.bindings.get(variable.key)
            if known is None or known.key == written.key:
                yield from self.bound(variable, Binding(written.key), part, match)
                return
        factors = [factor for factor in pattern.factors if factor.key != ANY]
        is_open = len(factors) < len(pattern.factors)
        is_same = is_open or abs(pattern.number) == abs(written.number)
        if not (is_same or _is_near(pattern, written)):
            return
        if not (match := match.unless(is_same, rules.NUMBER, part, "has another number")):
            return
        if missing:
            if not is_open:
                yield from self.without_logarithm(factors, written, match)
        elif len(ops) == len(factors) or (is_open and len(ops) > len(factors)):
            yield from self.factors(factors, dict(enumerate(written.factors)), match)
        elif ops and len(ops) == len(factors) - 1 and not is_open:
            yield from self.without_factor(factors, written, match)

    def without_logarithm(self, pattern: Sequence[Factor], written: Product, match: Match) -> Iterator[Match]:
        slipped = match.unless(False, rules.LOST_FUNCTION, written.written, "lacks its logarithm")
        if slipped and [factor.op for factor in pattern] == ["log"] and written.factors:
            yield from self.sums(pattern[0].args[0], (written._replace(number=1.0),), slipped)

    def without_factor(self, pattern: Sequence[Factor], written: Product, match: Match) -> Iterator[Match]:
        for place, lost in enumerate(pattern):
            rule, what = _LOSSES.get(lost.letter or lost.op, (rules.FACTOR, "lacks a factor"))
            slipped = match.unless(False, rule, written.written, what)
            if slipped and not lost.args:
                rest = [*pattern[:place], *pattern[place + 1 :]]
                yield from self.factors(rest, dict(enumerate(written.factors)), slipped)

    def factors(
        self, pattern: Sequence[Factor], unused: Mapping[int, Factor], match: Match, last: int = -1
    ) -> Iterator[Match]:
        """`last` is the place of the latest factor that keeps its order."""
        if not pattern:
            yield match
            return
        first = pattern[0]
        is_ordered = self.has_matrices and not (first.letter in _SCALARS or first.op in OPERATORS)
        for place, factor in unused.items():
            if is_ordered and place < last:
                continue
            for further in self.factor(first, factor, match):
                rest = {key: each for key, each in unused.items() if key != place}
                if further.slip is not match.slip and _may_be_completed(factor, rest, len(pattern) - 1):
                    continue
                yield from self.factors(pattern[1:], rest, further, place if is_ordered else last)
            if is_ordered and last >= 0 and factor.letter not in _SCALARS:
                return

    def powers(self, usual: float, written: Factor, match: Match) -> Match | None:
        """The inverse of a matrix may be lost, and the square or the root of a number."""
        ratio = written.power / usual
        if ratio != 1 and ratio not in ((-1,) if self.has_matrices else _DOUBLINGS):
            return None
        return match.unless(ratio == 1, rules.EXPONENT, written.written, "has another power")

    def factor(self, pattern: Factor, written: Factor, before: Match) -> Iterator[Match]:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            return
        if self.is_variable(pattern):
            yield from self.variable(pattern, written, before)
            return
        if pattern.op not in (written.op, _OPPOSITES.get(written.op)):
            return
        if self.has_matrices and written.power < 0 and written.written.op != "^" == pattern.written.op:
            return  # a denominator has no place in the order
        spellings = _ALWAYS_FIXED.get(pattern.letter, (pattern.letter,))
        if written.letter not in spellings or pattern.symbol.accent not in ("", written.symbol.accent):
            return
        match, part = self.powers(pattern.power, written, before), written.written
        is_same = pattern.is_turned == written.is_turned or pattern.power < 0  # such inverses are symmetric
        match = match and match.unless(is_same, rules.MARK, part, _turning(written.is_turned))
        match = match and match.unless(pattern.op == written.op, rules.OPTIMUM, part, "goes the other way")
        is_open = pattern.args and is_any(pattern.args[-1][0]) and len(pattern.args) < len(written.args)
        if match and (is_open or len(pattern.args) == len(written.args)):
            yield from self.arguments(pattern.args, written.args, match)

    def arguments(self, pattern: Sequence[Sum], written: Sequence[Sum], match: Match) -> Iterator[Match]:
        if not pattern:
            yield match
            return
        for further in self.sums(pattern[0], written[0], match):
            yield from self.arguments(pattern[1:], written[1:], further)

    def variable(self, pattern: Factor, written: Factor, before: Match) -> Iterator[Match]:
        """One with a subscript stands for a symbol with a mark, and one with an accent for one with that."""
        head = written.args[0][0].factors[0] if written.op == "call" else written
        if written.op in OPERATORS or (written.op == SYMBOL and not is_name(written.letter)):
            return
        accent = pattern.symbol.accent
        if accent not in ("", head.symbol.accent) or (accent == "bar" and written.args):
            return
        is_marked = head.letter and (written.args or head.symbol.op in ("_", "^"))
        wanted, script = pattern.symbol.script("_"), head.symbol.script("_")
        if wanted and not (is_marked and (wanted.op.isdigit() or not (script and script.op.isdigit()))):
            return
        known, letter = before.bindings.get(pattern.key), head.letter.lower()
        power = known.power if known else 1.0
        if (
            not known
            and self.has_matrices
            and pattern.power == 1
            and pattern.written.script("^") != _FIRST_POWER
        ):
            power = written.power
        elif not known and pattern.power == 2 == -written.power:
            power = -1.0
        match = self.powers(pattern.power * power, written, before)
        is_kin = bool(known) or before.letters.get(pattern.letter, letter) == letter
        if match := match and match.unless(is_kin, rules.NAME, written.written, "has another letter"):
            match = match._replace(letters={pattern.letter: letter, **match.letters})
            binding = Binding(written.key, power, written.is_turned != pattern.is_turned, written.letter)
            yield from self.bound(pattern, binding, written.written, match)

    def bound(self, variable: Factor, new: Binding, part: Sketch, match: Match) -> Iterator[Match]:
        old, found = match.bindings.get(variable.key), None
        is_taken = any(each.key == new.key for each in match.bindings.values())
        if old is None:
            match = match._replace(bindings={**match.bindings, variable.key: new})
            found = match.unless(not is_taken, rules.NAME, part, "stands in two roles")
        elif old.key == new.key:
            is_same = old.is_turned == new.is_turned
            found = match.unless(is_same, rules.MARK, part, _turning(part.script("^") == TRANSPOSE))
        elif old.letter and old.is_turned == new.is_turned and (is_taken or old.letter == new.letter):
            found = match.unless(False, rules.NAME, part, "is not the symbol that it was before")
        if found:
            yield found
