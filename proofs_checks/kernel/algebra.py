"""Typed polynomials in matrices that do not commute and scalars that do.

A *letter* is one character that stands for an atom: a variable, or a function of polynomials. Every
function is total (an inverse is the Moore-Penrose inverse), so every letter has a value at every
instance, and writing one asserts nothing. A *monomial* pairs a sorted string of scalar letters with a
*word*, a string of matrix letters; the empty word is the identity.

The normal form knows three things beyond linearity: a 1 x 1 stretch of a word is a scalar, its own
trace; a trace is unchanged by rotating or transposing its word; and how two injections multiply.
"""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from math import prod
from typing import Any, NamedTuple

from flint import fmpq

from theory.language import ONE, Size, limits

Monomial = tuple[str, str]
Terms = dict[Monomial, fmpq]
UNIT = fmpq(1)
_CUT = chr(0)  # no letter

# A unit of work is one operation on one term. A long term counts as several: see `Poly.weight`.
MOST_PRODUCTS = 200_000  # in one operation
_BITS, _LETTERS = 512, 32  # of a term, for each further unit
_FLOAT_BITS = 26  # fractions of up to so many bits have distinct floats, which are quicker to hash


class Rejected(ValueError):
    """The kernel does not accept this."""


class TooLarge(Rejected):
    """An expansion is past the stated limit."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Rejected(message)


@cache
def bounded(size: Size) -> Size:
    """A size that has been computed, unless it is too large to work with."""
    short = all(len(names) <= limits.SIZE_DEGREE**2 and abs(c) < 2**60 for names, c in size.terms)
    if not short or len(size.terms) > 2 * limits.SIZE_TERMS:
        raise TooLarge("a size is past the limit")
    return size


@lru_cache(maxsize=1 << 14)
def times(first: str, second: str) -> str:
    """The product of two scalar monomials."""
    return "".join(sorted(first + second)) if first and second else first or second


class Atom(NamedTuple):
    """What a letter stands for. The arguments of `tr` and `transpose` are a word."""

    kind: str
    args: tuple[Any, ...]
    rows: Size
    cols: Size


class Poly:
    """A sum of rational multiples of monomials, all of one shape. It is never changed."""

    __slots__ = ("_hash", "_transpose", "_weight", "algebra", "cols", "is_scalar", "rows", "terms")

    def __init__(self, algebra: "Algebra", rows: Size, cols: Size, terms: Terms) -> None:
        self.algebra, self.rows, self.cols, self.terms = algebra, rows, cols, terms
        self.is_scalar = rows is ONE and cols is ONE
        self._hash = self._weight = 0
        self._transpose: Poly | None = None

    def __eq__(self, other: object) -> bool:
        return type(other) is Poly and self.terms == other.terms and self.conforms(other)

    def __hash__(self) -> int:
        if not self._hash:
            numbers = [float(c) if c.height_bits() <= _FLOAT_BITS else str(c) for c in self.terms.values()]
            self._hash = hash((self.rows, self.cols, frozenset(zip(self.terms, numbers, strict=True))))
        return self._hash

    def __bool__(self) -> bool:
        return bool(self.terms)

    def conforms(self, other: "Poly") -> bool:
        return self.rows is other.rows and self.cols is other.cols

    @property
    def is_square(self) -> bool:
        return self.rows is self.cols

    @property
    def weight(self) -> int:
        """The number of terms, in which one with a long number or many letters counts as several."""
        if not self._weight:
            for (scalars, word), c in self.terms.items():
                self._weight += 1 + c.height_bits() // _BITS + (len(scalars) + len(word)) // _LETTERS
        return self._weight

    def like(self, terms: Terms) -> "Poly":
        return Poly(self.algebra, self.rows, self.cols, terms)

    def __add__(self, other: "Poly") -> "Poly":
        return self.algebra.sum(self.rows, self.cols, (self, other))

    def __neg__(self) -> "Poly":
        return self.like({monomial: -c for monomial, c in self.terms.items()})

    def __sub__(self, other: "Poly") -> "Poly":
        return self.algebra.sum(self.rows, self.cols, (self, -other))

    def scaled(self, factor: fmpq | int) -> "Poly":
        if factor is UNIT or factor == 1:
            return self
        self.algebra.spend(self.weight * (1 + fmpq(factor).height_bits() // _BITS))
        return self.like({monomial: c * factor for monomial, c in self.terms.items()} if factor else {})

    def __mul__(self, other: "Poly") -> "Poly":
        """The matrix product, or a scaling where either factor is 1 x 1."""
        if self.is_scalar or other.is_scalar:
            factor, scaled = (other, self) if other.is_scalar else (self, other)
            if len(factor.terms) == 1 and ("", "") in factor.terms:
                return scaled.scaled(factor.terms["", ""])
            rows, cols = scaled.rows, scaled.cols
        else:
            require(self.cols is other.rows, "the factors do not conform")
            rows, cols = self.rows, other.cols
        self.algebra.spend(self.weight * other.weight or 1)
        terms: Terms = {}
        normal = self.algebra.normal
        for (s, u), c in self.terms.items():
            for (t, v), d in other.terms.items():
                if found := normal(u + v):
                    monomial = (times(times(s, t), found[0]), found[1]) if s or t else found
                    terms[monomial] = terms[monomial] + c * d if monomial in terms else c * d
        if not all(terms.values()):
            terms = {monomial: c for monomial, c in terms.items() if c}
        return Poly(self.algebra, rows, cols, terms)

    @property
    def T(self) -> "Poly":
        if self._transpose is None and not self.is_scalar:
            mirror = self.algebra.mirror
            terms = {(s, mirror(w)): c for (s, w), c in self.terms.items()}
            self._transpose = Poly(self.algebra, self.cols, self.rows, terms)
        return self if self._transpose is None else self._transpose

    def split(self) -> Iterator[tuple["Poly", "Poly"]]:
        """Each term as a scalar factor and a bare word."""
        for (scalars, word), c in self.terms.items():
            yield Poly(self.algebra, ONE, ONE, {(scalars, ""): c}), self.like({("", word): UNIT})


class Algebra:
    """The letters of one proof. `dimensions` are the sizes that are known to be at least 1."""

    def __init__(self, dimensions: Iterable[Size], allowance: float = 3_000_000) -> None:
        self.atoms: dict[str, Atom] = {}
        self.contents: dict[str, set[str]] = {}  # of each letter, as far as `indices.within` has looked
        self.allowance = allowance
        self.cited: set[str] = set()  # the classical theorems that translations have taken on trust
        self._differences = sorted(size for size in dimensions if not size.surely_positive)
        self._letters: dict[tuple[str, tuple[Any, ...]], str] = {}
        self._mirrors: dict[int, str] = {}
        self._cuts: dict[int, str] = {}
        self._ranges: dict[str, tuple[Size, Size, Size, bool]] = {}
        self._normal: dict[str, Monomial | None] = {}
        self._traces: dict[str, Poly] = {}
        self._words: dict[str | Size, Poly] = {}  # one object for each, which remembers its hash
        self._counts: dict[Size, Poly] = {}
        self._bounds: dict[tuple[Size, int, int], bool] = {}

    def spend(self, work: int) -> None:
        """Called before the work is done, so that nothing is left half made."""
        if work > MOST_PRODUCTS:
            raise TooLarge(f"multiplying it out passes the limit of {MOST_PRODUCTS:,} terms")
        self.allowance -= work
        if self.allowance < 0:
            raise TooLarge("it passes the limit on the work of one proof")

    def at_least(self, size: Size, bound: int, depth: int = 3) -> bool:
        """Whether it is surely this large: a sum of dimensions, names and a large enough number."""
        self.spend(2 + len(size.terms))
        if (size, bound, depth) not in self._bounds:
            self._bounds[size, bound, depth] = (size + Size.of(1 - bound)).surely_positive or (
                depth > 0 and any(self.at_least(size - d, bound - 1, depth - 1) for d in self._differences)
            )
        return self._bounds[size, bound, depth]

    def dimension(self, size: Size) -> Size:
        require(self.at_least(size, 1), "a size is not known to be at least 1")
        return bounded(size)

    def area(self, first: Size, second: Size) -> Size:
        """The product of two dimensions."""
        self.spend(2 * len(first.terms) * len(second.terms))
        return bounded(first * second)

    def zero(self, rows: Size, cols: Size) -> Poly:
        return Poly(self, rows, cols, {})

    def identity(self, size: Size) -> Poly:
        if size not in self._words:
            self._words[size] = Poly(self, size, size, {("", ""): UNIT})
        return self._words[size]

    def number(self, value: fmpq | int) -> Poly:
        return self.identity(ONE).scaled(value)

    def count(self, size: Size) -> Poly:
        """A size as a number."""
        if size not in self._counts:
            terms = (
                prod((self.atom("size", (name,), ONE, ONE) for name in names), start=self.number(c))
                for names, c in size.terms
            )
            self._counts[size] = self.sum(ONE, ONE, terms)
        return self._counts[size]

    def sum(self, rows: Size, cols: Size, parts: Iterable[Poly]) -> Poly:
        terms: Terms = {}
        for part in parts:
            require(part.rows is rows and part.cols is cols, "the terms of a sum do not conform")
            self.spend(len(part.terms))
            if not terms:
                terms.update(part.terms)
                continue
            for monomial, c in part.terms.items():
                if monomial not in terms:
                    terms[monomial] = c
                elif total := terms[monomial] + c:
                    terms[monomial] = total
                    if (bits := total.height_bits()) > _BITS:
                        self.spend((bits // _BITS) ** 2)
                else:
                    del terms[monomial]
        self.spend(1)
        return Poly(self, rows, cols, terms)

    def _new(self, atom: Atom) -> str:
        letter = chr(len(self.atoms) + 1)
        self._cuts[ord(letter)] = letter + _CUT if atom.cols is ONE else letter
        self.atoms[letter], self._letters[atom.kind, atom.args] = atom, letter
        return letter

    def letter(self, atom: Atom, transposed: tuple[Any, ...] | None = None) -> str:
        """The letter of an atom. With the arguments `transposed`, the same function gives its transpose."""
        letter = self._letters.get((atom.kind, atom.args))
        if letter is None:
            self.spend(10)
            letter = partner = self._new(atom)
            if atom.rows is ONE and atom.cols is ONE:
                self._letters[atom.kind, transposed or atom.args] = letter
            elif transposed != atom.args:
                kind, args = (atom.kind, transposed) if transposed else ("transpose", (letter,))
                partner = self._new(Atom(kind, args, atom.cols, atom.rows))
            self._mirrors[ord(letter)], self._mirrors[ord(partner)] = partner, letter
        return letter

    def atom(
        self,
        kind: str,
        args: tuple[Any, ...],
        rows: Size,
        cols: Size,
        transposed: tuple[Any, ...] | None = None,
    ) -> Poly:
        return self.word(self.letter(Atom(kind, args, rows, cols), transposed))

    def mirror(self, word: str) -> str:
        """The transpose of a word."""
        return word[::-1].translate(self._mirrors)

    def word(self, word: str, size: Size = ONE) -> Poly:
        """One scalar letter, or conforming matrix letters; if there are none, the identity of this size."""
        if not word:
            return self.identity(size)
        if word not in self._words:
            rows, cols = self.atoms[word[0]].rows, self.atoms[word[-1]].cols
            monomial = (word, "") if len(word) == 1 and rows is ONE and cols is ONE else self.normal(word)
            self._words[word] = Poly(self, rows, cols, {monomial: UNIT} if monomial else {})
        return self._words[word]

    def injection(self, offset: Size, length: Size, total: Size) -> str:
        """The word for the columns of the identity of size `total` that start after `offset`."""
        inside = self.at_least(offset, 0) and self.at_least(total - offset - length, 0)
        require(inside and self.at_least(length, 1), "a block does not lie inside its matrix")
        return self._injection(offset, length, total)

    def _injection(self, offset: Size, length: Size, total: Size) -> str:
        if length == total:
            return ""
        letter = self.letter(Atom("injection", (offset, length, total), bounded(total), length))
        self._ranges[letter] = offset, length, total, False
        self._ranges[self.mirror(letter)] = offset, length, total, True
        return letter

    def _meet(self, left: str, right: str) -> str | None:
        """The product of two letters as a word, or None if it is zero."""
        if left not in self._ranges or right not in self._ranges:
            return left + right
        (a, m, total, left_flipped), (b, n, other_total, right_flipped) = (
            self._ranges[left],
            self._ranges[right],
        )
        if right_flipped:
            return self.mirror(self._injection(a + b, m, other_total)) if left_flipped else left + right
        if not left_flipped:
            return self._injection(a + b, n, total)
        if self.at_least(b - a - m, 0) or self.at_least(a - b - n, 0):
            return None
        if self.at_least(b - a, 0) and self.at_least(a + m - b - n, 0):
            return self._injection(b - a, n, m)
        if self.at_least(a - b, 0) and self.at_least(b + n - a - m, 0):
            return self.mirror(self._injection(a - b, m, n))
        return left + right

    def normal(self, word: str) -> Monomial | None:
        """The normal form of conforming matrix letters, or None if their product is zero."""
        if word not in self._normal:
            self.spend(len(word) // 8)
            self._normal[word] = self._normalise(word)
        return self._normal[word]

    def _joined(self, word: str) -> str | None:
        """The word with its first two injections that multiply out replaced, or None if they give zero."""
        for i in [i for i, letter in enumerate(word[:-1]) if letter in self._ranges]:
            if word[i + 1] in self._ranges:
                if (pair := word[i : i + 2]) == word:
                    return self._meet(*pair)
                if (met := self.normal(pair)) is None:
                    return None
                if len(met[1]) < 2 and not met[0]:
                    return word[:i] + met[1] + word[i + 2 :]
        return word

    def _normalise(self, word: str) -> Monomial | None:
        if self._ranges and (joined := self._joined(word)) != word:
            return None if joined is None else self.normal(joined)
        scalars = rest = ""
        for piece in self.pieces(word):
            if self.atoms[piece[-1]].cols is ONE and self.atoms[piece[0]].rows is ONE:
                scalars = times(scalars, self._trace_letter([piece, self.mirror(piece)]))
            else:
                rest += piece
        return scalars, rest

    def pieces(self, word: str) -> list[str]:
        """The word, cut wherever the inner size is 1."""
        return word.translate(self._cuts).removesuffix(_CUT).split(_CUT) if word else []

    def _trace_letter(self, words: Iterable[str]) -> str:
        return self.letter(Atom("tr", (min(words),), ONE, ONE))

    def trace_of_word(self, word: str, size: Size) -> Poly:
        """The trace of a square word; if it has no letters, that of the identity of this size."""
        if not word:
            return self.count(size)
        if word not in self._traces:
            self.spend(len(word) * (_LETTERS + len(word) // _LETTERS) // 128)  # for its rotations
            pieces, wrapped = self.pieces(word), word[-1] + word[0]
            if len(pieces) > 1:
                trace = self.word(pieces[1] + pieces[0])
            elif len(word) > 1 and self.normal(wrapped) != ("", wrapped):
                trace = self.trace(self.word(word[-1] + word[:-1]))
            else:
                turns = (w[i:] + w[:i] for w in (word, self.mirror(word)) for i in range(len(w)))
                trace = self.word(self._trace_letter(turns))
            self._traces[word] = trace
        return self._traces[word]

    def trace(self, poly: Poly) -> Poly:
        require(poly.is_square, "a trace needs a square matrix")
        if poly.is_scalar:
            return poly
        parts = (
            {(times(s, t), ""): c * d for (t, _), d in self.trace_of_word(w, poly.rows).terms.items()}
            for (s, w), c in poly.terms.items()
        )
        return self.sum(ONE, ONE, (Poly(self, ONE, ONE, terms) for terms in parts))
