"""Polynomials in letters that commute, and in their inverses, as quotients that FLINT can factor."""

from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from proofs_checks.kernel.algebra import UNIT, Poly
from proofs_checks.questions import limits
from proofs_checks.questions.forms import WrittenForms

_RING = fmpq_mpoly_ctx.get(("x", limits.MOST_UNKNOWNS), "lex")
_ONE = _RING.constant(1)
Quotient = tuple[fmpq_mpoly, fmpq_mpoly]


class Factorisation(NamedTuple):
    number: fmpq
    powers: list[tuple[Poly, int]]


class _Unfit(Exception):
    """There are too many unknowns, or two of them do not commute."""


class _Unknowns:
    """If matrices are not taken to be `commuting`, each whole word is one unknown."""

    def __init__(self, forms: WrittenForms, commuting: bool) -> None:
        self.forms, self.prints, self.algebra, self.commuting = forms, forms.prints, forms.algebra, commuting
        self.polys: list[Poly] = []
        self._known: dict[Poly, Quotient] = {}

    def _unknown(self, poly: Poly) -> Quotient:
        place = next((k for k, other in enumerate(self.polys) if self.prints.equal(poly, other)), None)
        if place is None:
            matrices = (x for x in self.polys if self.commuting and not x.is_scalar and not poly.is_scalar)
            if len(self.polys) == limits.MOST_UNKNOWNS:
                raise _Unfit
            if not all(self.prints.equal(x * poly, poly * x) for x in matrices):
                raise _Unfit
            place = len(self.polys)
            self.polys.append(poly)
        return _RING.gen(place), _ONE

    def _piece(self, letters: str) -> Quotient:
        poly = self.algebra.word(letters)
        if poly not in self._known:
            kind, args, _, _ = self.algebra.atoms[letters[0]]
            if len(letters) == 1 and (base := self.forms.inverted(letters)):
                self._known[poly] = self.quotient(base if base.is_scalar else self.forms.opened(base))[::-1]
            elif len(letters) == 1 and (kind == "bracket" or (kind == "named" and not poly.is_scalar)):
                self._known[poly] = self.quotient(args[0])
            else:
                self._known[poly] = self._unknown(poly)
        return self._known[poly]

    def _word(self, poly: Poly, word: str) -> list[Quotient]:
        if poly.is_scalar:
            return []
        if not self.commuting:
            return [self._unknown(poly.like({("", word): UNIT}))]
        ends = [k + 1 for k, letter in enumerate(word) if self.algebra.atoms[letter].cols is poly.rows]
        return [self._piece(word[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    def quotient(self, poly: Poly) -> Quotient:
        above, below = _RING.constant(0), _ONE
        for (scalars, word), c in poly.terms.items():
            parts = [*map(self._piece, scalars), *self._word(poly, word)]
            top, bottom = (prod((part[side] for part in parts), start=_ONE) for side in (0, 1))
            shared = below.gcd(bottom)
            above, below = above * (bottom / shared) + top * (below / shared) * c, below * (bottom / shared)
            self.algebra.spend(len(above) + len(below))
        if not above:
            raise _Unfit
        shared = above.gcd(below)
        return above / shared, below / shared

    def poly(self, value: fmpq_mpoly) -> Poly:
        terms = []
        for powers, c in value.terms():
            parts = (x for x, power in zip(self.polys, powers, strict=False) for _ in range(power))
            terms.append(prod(parts, start=self.algebra.number(c)))
        like = next((term for term in terms if not term.is_scalar), terms[0])
        one = self.algebra.identity(like.rows)
        return self.algebra.sum(like.rows, like.cols, (x if x.conforms(like) else x * one for x in terms))


def factored(forms: WrittenForms, poly: Poly, commuting: bool) -> Factorisation | None:
    """Its irreducible factors. If no factor is a matrix, the identity is understood."""
    unknowns = _Unknowns(forms, commuting)
    try:
        above, below = unknowns.quotient(poly)
    except _Unfit:
        return None
    if len(above) + len(below) > limits.MOST_TERMS:
        return None
    (top, uppers), (bottom, lowers) = above.factor(), below.factor()
    powers = [(unknowns.poly(x), int(k)) for x, k in uppers] + [
        (unknowns.poly(x), -int(k)) for x, k in lowers
    ]
    return Factorisation(top / bottom, powers)
