"""A *form* is a polynomial that is written as it stands: a bracket, or a define, is one letter of it."""

import re
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from math import prod

from flint import fmpq

from proofs_checks.algebra.words import common_factor, rotations, sole_letter
from proofs_checks.algebra.writing import letter_term
from proofs_checks.kernel.algebra import Poly
from proofs_checks.kernel.functions import det, pinv
from proofs_checks.questions import limits
from proofs_checks.questions.fingerprints import Fingerprints
from theory.language import ONE, Problem, Relation, Term, show, type_fact
from theory.language.builders import (
    applied,
    named,
    number,
    product,
    raised,
    rebuilt,
    size_term,
    toggled,
    total,
    unsized,
)

_TOKEN = re.compile(r"\bI\([^()]*\)|\^-?\d+|\w+|\S")
_WEIGHTS = {"(": 0.2, ")": 0.2, "'": 0.6, "I": 0.8, "sum": 4}  # of signs, where a letter is 1
_SELECTORS = ("index", "without", "injection")


@lru_cache(maxsize=1024)
def _weight(token: str) -> float:
    return _WEIGHTS.get("I" if token[:2] == "I(" else token, 0.9 + len(token) / 10)


def mapped(poly: Poly, scalar: Callable[[str], Poly], word: Callable[[str], Poly]) -> Poly:
    """With a polynomial for each scalar letter, and one for each word."""
    algebra, parts = poly.algebra, []
    for (scalars, letters), c in poly.terms.items():
        matrix = word(letters) if letters else algebra.identity(poly.rows)
        parts.append(prod(map(scalar, scalars), start=algebra.number(c)) * matrix)
    return algebra.sum(poly.rows, poly.cols, parts)


def unbracketed(form: Poly) -> Poly:
    """The sum, if the form is a number times one bracket."""
    if len(form.terms) == 1:
        [((scalars, word), c)] = form.terms.items()
        atom = form.algebra.atoms.get(scalars + word)
        if atom and atom.kind == "bracket" and (word or form.is_scalar):
            inner: Poly = atom.args[0]
            return inner.scaled(c)
    return form


class WrittenForms:
    """Makes, opens, writes and measures the forms of one question. No answer may use a `barred` name."""

    def __init__(self, prints: Fingerprints, barred: Container[str], pseudo: Container[Poly]) -> None:
        """`pseudo` holds the matrices that the user inverts only by `^+`."""
        self.prints, self.algebra, self.atoms = prints, prints.algebra, prints.algebra.atoms
        self.barred, self._pseudo, self.inverted = barred, pseudo, cache(self._inverted)
        self._arguments: dict[Poly, Poly] = {}
        self.short: set[Poly] = set()  # the arguments of functions that need no more shortening
        self.length, self._letter = cache(self._length), cache(self._letter_term)
        self._opened_letter = cache(self._open)

    # Making and opening.

    def named(self, raw: Term, poly: Poly) -> Poly:
        twin = (poly, raw) if self.prints.equal(poly, poly.T) else None
        return self.algebra.atom("named", (poly, raw), poly.rows, poly.cols, twin)

    def bracket(self, form: Poly) -> Poly:
        """One term that stands for the form."""
        if len(form.terms) < 2:
            return form
        if all(c < 0 for c in form.terms.values()):
            return -self.bracket(-form)
        return self.algebra.atom("bracket", (form,), form.rows, form.cols, (form.T,))

    def inverse(self, form: Poly) -> Poly:
        """It is written as an inverse if it is one at every instance, and otherwise as a pseudo-inverse."""
        form = unbracketed(form)
        if not form:
            return form.T
        outside, inner = common_factor(form)
        self.short |= {inner, inner.T}
        return pinv(outside) * pinv(inner)

    def _inverted(self, letter: str) -> Poly | None:
        """What a letter is the true inverse of."""
        kind, args, _, _ = self.atoms[letter]
        if kind != "pinv" or args[0] in self._pseudo or args[0].T in self._pseudo:
            return None
        return args[0] if self.prints.is_invertible(args[0]) else None

    def write_argument_as(self, argument: Poly, form: Poly) -> None:
        self._arguments |= {argument.T: form.T, argument: form}
        self.length.cache_clear()
        self._letter.cache_clear()

    def _open(self, letter: str) -> Poly:
        kind, args, _, _ = self.atoms[letter]
        if kind in ("named", "bracket", "name"):
            return self.opened(args[0])
        if kind == "adjugate" and self.prints.is_invertible(args[0]):
            return det(args[0]) * pinv(args[0])
        if kind == "transpose":
            return self._opened_letter(args[0]).T
        if kind == "tr":
            return self.algebra.trace(self._opened_word(args[0]))
        return self.algebra.word(letter)

    def _opened_word(self, word: str) -> Poly:
        return prod(map(self._opened_letter, word), start=self.algebra.number(1))

    def opened(self, form: Poly) -> Poly:
        """Multiplied out, but for the arguments of functions."""
        return mapped(form, self._opened_letter, self._opened_word)

    # Measuring.

    def measure(self, text: str) -> float:
        tokens = _TOKEN.findall(text)
        return sum(map(_weight, tokens)) + limits.BARRED * sum(map(self.barred.__contains__, tokens))

    def _length(self, form: Poly) -> float:
        if not form:
            return 1
        repeats = 0 if form.is_scalar else max(sum(not word for _, word in form.terms) - 1, 0)
        return self.measure(show(self.term(form))) + repeats  # (1 + d) I is better than I + d I

    def least(self, forms: Iterable[Poly | None]) -> Poly:
        first, *others = (form for form in forms if form is not None)
        return min(first, *others, key=self.length) if any(x.terms != first.terms for x in others) else first

    # Writing.

    def written(self, form: Poly) -> Term:
        """A raw term, with the sizes of I and 0 left out if they follow."""
        term = self.term(form)
        with suppress(Problem):
            bare = Relation("=", unsized(term), term)
            type_fact(bare, self.prints.scope)
            return bare.left
        return term

    def term(self, form: Poly) -> Term:
        if not form:
            return number(0) if form.is_scalar else Term("zeros", value=(form.rows, form.cols))
        one = [] if form.is_scalar else [Term("identity", value=(form.rows,))]
        ordered = sorted(form.terms.items(), key=lambda term: self._rank_in_sum(form, *term[0]))
        terms = [self._monomial(c, scalars, word, one) for (scalars, word), c in ordered]
        return total(sorted(terms, key=lambda term: term.op == "neg"))

    def _rank_in_sum(self, form: Poly, scalars: str, word: str) -> tuple[bool, int]:
        """As in S + k I, 1 + d and n + 1."""
        is_size = all(self.atoms[x].kind == "size" for letters, _ in form.terms for x in letters)
        return not word and (not form.is_scalar or (is_size and not scalars)), len(scalars)

    def _monomial(self, c: fmpq, scalars: str, word: str, one: list[Term]) -> Term:
        if c < 0 and (turned := self._with_a_bracket_negated(scalars, word)):
            c, (scalars, word) = -c, turned
        above, below = ([number(int(n))] if n > 1 else [] for n in (abs(c.p), c.q))
        order = {"size": 0, "var": 1, "named": 1, "bracket": 2}
        for letter, run in groupby(sorted(scalars, key=lambda x: order.get(self.atoms[x].kind, 3))):
            term, count = self._letter(letter), len(list(run))
            if term.op == "inverse":
                below.append(raised(term.args[0], count))
            else:
                above.append(raised(term, count))
        whole = product([*above, *(self._factors(word) or one)])
        whole = applied("div", whole, product(below)) if below else whole
        return whole if c > 0 else applied("neg", whole)

    def _with_a_bracket_negated(self, scalars: str, word: str) -> tuple[str, str] | None:
        for letter in scalars + word:
            kind, args, _, _ = self.atoms[letter]
            is_single = sum(x in (letter, self.algebra.mirror(letter)) for x in scalars + word) == 1
            if kind == "bracket" and is_single and any(c < 0 for c in args[0].terms.values()):
                other = sole_letter(self.bracket(-args[0]))
                return scalars.replace(letter, other), word.replace(letter, other)
        return None

    def _argument(self, poly: Poly) -> Term:
        return self.term(self._arguments.get(poly, poly))

    def _letter_term(self, letter: str) -> Term:
        kind, args, rows, cols = self.atoms[letter]
        match kind:
            case "named":
                raw: Term = args[1]
                return raw
            case "transpose":
                return toggled("transpose", self._letter(args[0]))
            case "bracket" if rows is ONE and cols is not ONE:
                return toggled("transpose", self.term(args[0].T))
            case "bracket":
                return _shorter(self.term(args[0]), toggled("transpose", self.term(args[0].T)))
            case "tr":
                return self._trace(args[0])
            case "pinv" if self.inverted(letter):
                return toggled("inverse", self._argument(args[0]))
            case "summation":
                return self._sum(letter)
        return letter_term(self.algebra, letter, self._argument)

    def _sum(self, letter: str) -> Term:
        """Over a declared index that its summand does not write."""
        term = letter_term(self.algebra, letter, self._argument)
        written, size = _TOKEN.findall(show(term)), self.atoms[letter].args[0].rows
        for variable in self.prints.scope.variables:
            if variable.index_of is size and variable.name not in written:
                return rebuilt(term, {term.args[0]: named(variable.name)}.get)
        return term

    def _trace(self, word: str) -> Term:
        ways = (word, self.algebra.mirror(word))
        if self.atoms[word[0]].rows is not ONE:
            turns = (turn for way in ways for turn in rotations(way))
            return applied("tr", _shorter(*(product(self._factors(turn)) for turn in turns)))
        terms = [product(self._factors(way)) for way in ways]
        half = word[len(word) // 2 :]
        if word == self.algebra.mirror(half) + half:
            terms.append(raised(applied("norm", product(self._factors(half))), 2))
        first, last = self._selector(ways[1][-1]), self._selector(word[-1])
        if first and last:
            middle = self._factors(word[1:-1]) or [Term("identity", value=(self.atoms[word[-1]].rows,))]
            terms.append(applied("select", product(middle), first, last))
        return _shorter(*terms)

    def _selector(self, letter: str) -> Term | None:
        """The subscript by which this letter picks columns."""
        kind, args, _, _ = self.atoms[letter]
        if kind == "injection":
            first, last = size_term(args[0] + ONE), size_term(args[0] + args[1])
            return applied("at", first) if args[1] is ONE else applied("span", first, last)
        return (
            self._letter(letter).args[2]
            if kind in _SELECTORS and self._letter(letter).op == "select"
            else None
        )

    def _rows_of(self, letter: str, selector: Term) -> Term:
        rest = () if self.atoms[letter].cols is ONE else (Term("all"),)
        return applied("select", self._letter(letter), selector, *rest)

    def _factors(self, word: str) -> list[Term]:
        terms: list[Term] = []
        mirror, place = self.algebra.mirror, 0
        while place < len(word):
            x, y = word[place], word[place + 1 : place + 2]
            if y and (rows := self._selector(mirror(x))):
                terms.append(self._rows_of(y, rows))
            elif y and (cols := self._selector(y)):
                if self.atoms[x].kind == "transpose":
                    terms.append(applied("transpose", self._rows_of(mirror(x), cols)))
                else:
                    terms.append(applied("select", self._letter(x), Term("all"), cols))
            else:
                terms.append(self._letter(x))
                place -= 1
            place += 2
        powers = [raised(term, len(list(run))) for term, run in groupby(terms)]
        half = powers[: len(powers) // 2]
        return (
            [_shorter(product(powers), raised(product(half), 2))] if half and powers == half * 2 else powers
        )


def _shorter(*terms: Term) -> Term:
    return min(terms, key=lambda term: len(show(term).replace(" ", "")))
