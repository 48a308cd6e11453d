"""Putting one polynomial in the place of another, wherever the matcher finds it."""

from collections.abc import Callable
from math import prod

from proofs_checks.algebra.patterns import places
from proofs_checks.kernel.algebra import UNIT, Algebra, Monomial, Poly
from proofs_checks.kernel.functions import FUNCTIONS

MOST_PASSES = 6  # of one replacement over a polynomial


def _length(algebra: Algebra, monomial: Monomial) -> int:
    scalars, word = monomial
    atoms = algebra.atoms
    return len(word) + sum(len(atoms[x].args[0]) if atoms[x].kind == "tr" else 1 for x in scalars)


def size(poly: Poly) -> int:
    """About the number of symbols, multiplied out."""
    return sum(1 + _length(poly.algebra, monomial) for monomial in poly.terms)


def spelling(poly: Poly) -> str:
    """A text that holds each run of letters in the polynomial, within its traces too."""
    algebra = poly.algebra
    letters = {x for scalars, _ in poly.terms for x in scalars}
    traces = [algebra.atoms[x].args[0] * 2 for x in letters if algebra.atoms[x].kind == "tr"]
    return "\0".join([*letters, *(word for _, word in poly.terms), *traces, *map(algebra.mirror, traces)])


class Pattern:
    """A polynomial to look for, by its longest monomial."""

    def __init__(self, poly: Poly) -> None:
        self.poly, self.algebra = poly, poly.algebra
        self.anchor = scalars, word = max(
            poly.terms, key=lambda x: (len(x[1]), _length(poly.algebra, x)), default=("", "")
        )
        self.coefficient = poly.terms.get(self.anchor, UNIT)
        self.key = word or (scalars[:1] if poly.is_scalar else "")  # empty if it cannot be found

    def _once(self, poly: Poly, new: Poly) -> Poly:
        rest, made = poly, []
        for monomial in poly.terms:
            if monomial in rest.terms:
                for place in places(
                    self.anchor, rest.like({monomial: rest.terms[monomial] / self.coefficient})
                ):
                    old = place(self.poly)
                    if old and all(x in rest.terms and rest.terms[x] / c >= 1 for x, c in old.terms.items()):
                        rest -= old
                        made.append(place(new))
                        break
        return self.algebra.sum(poly.rows, poly.cols, [*made, rest]) if made else poly

    def replaced(self, poly: Poly, new: Poly, passes: int = MOST_PASSES) -> Poly:
        """With `new` wherever all of the pattern's terms occur together. If nowhere, the very same object."""
        for _ in range(passes if self.key else 0):
            poly, before = self._once(poly, new), poly
            if poly is before:
                break
        return poly


class InnerChange:
    """Makes a `change` that keeps values inside every function too, and writes out the letters that name."""

    def __init__(self, change: Callable[[Poly], Poly], invertible: set[Poly]) -> None:
        self.change, self.invertible = change, invertible
        self._letters: dict[str, Poly | None] = {}

    def __call__(self, poly: Poly) -> Poly:
        algebra = poly.algebra
        if any(self._letter(algebra, x) is not None for monomial in poly.terms for x in "".join(monomial)):
            one = algebra.identity(poly.rows)
            terms = (
                (self._product(algebra, s) * (self._product(algebra, w) if w else one)).scaled(c)
                for (s, w), c in poly.terms.items()
            )
            poly = algebra.sum(poly.rows, poly.cols, terms)
        return self.change(poly)

    def _product(self, algebra: Algebra, letters: str) -> Poly:
        found = ((x, self._letter(algebra, x)) for x in letters)
        return prod((algebra.word(x) if new is None else new for x, new in found), start=algebra.number(1))

    def _letter(self, algebra: Algebra, letter: str) -> Poly | None:
        """None if it stays as it is."""
        if letter not in self._letters:
            kind, args, _, _ = algebra.atoms[letter]
            new = None
            if kind in ("tr", "transpose"):
                if any(self._letter(algebra, x) is not None for x in args[0]):
                    new = FUNCTIONS[kind](self._product(algebra, args[0]))
            elif kind in FUNCTIONS:
                changed = tuple(self(arg) if isinstance(arg, Poly) else arg for arg in args)
                if kind == "name":
                    new = changed[0]
                elif changed != args:
                    new = FUNCTIONS[kind](*changed)
                    if args[0] in self.invertible:
                        note_invertible(changed[0], self.invertible)
            self._letters[letter] = new
        return self._letters[letter]


def note_invertible(poly: Poly, invertible: set[Poly]) -> None:
    """Adds an invertible matrix, with its transpose, and with its square factors if it is one term."""
    algebra = poly.algebra
    invertible.update((poly, poly.T))
    if len(poly.terms) == 1:
        [(scalars, word)] = poly.terms
        letters = [algebra.word(x) for x in word]
        parts = [*map(algebra.word, scalars), poly.like({("", word): UNIT})]
        if all(letter.is_square for letter in letters):
            parts += letters
        for part in parts:
            invertible.update((part, part.T))
