"""A polynomial as a function of one letter: its coefficients, and the value that makes it zero."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from proofs_checks.algebra.words import scalar, sole_letter
from proofs_checks.kernel.algebra import UNIT, Poly, Rejected
from proofs_checks.kernel.derivatives import gradient, jacobian
from proofs_checks.kernel.indices import letters, replaced
from theory.language import ONE

_HALF = fmpq(1, 2)


class QuadraticInUnknown(NamedTuple):
    """x'S x + 2 u'x + c."""

    S: Poly
    u: Poly
    c: Poly


def holds_letter(poly: Poly, x: Poly) -> bool:
    return sole_letter(x) in letters(poly)


def put(poly: Poly, values: Mapping[Poly, Poly]) -> Poly:
    return replaced(poly, {sole_letter(x): value for x, value in values.items()})


def at_zero(poly: Poly, x: Poly) -> Poly:
    return put(poly, {x: x.scaled(0)})


def affine(column: Poly, x: Poly) -> tuple[Poly, Poly] | None:
    """A and b, if a column is A x + b in a column x."""
    with suppress(Rejected):
        if column.cols is ONE and x.cols is ONE and not holds_letter(A := jacobian(column, x), x):
            b = at_zero(column, x)
            return (A, b) if A * x + b == column else None
    return None


def quadratic(s: Poly, x: Poly) -> QuadraticInUnknown | None:
    with suppress(Rejected):
        if s.is_scalar and (slope := affine(gradient(s, x).scaled(_HALF), x)):
            S, u, c = *slope, at_zero(s, x)
            return QuadraticInUnknown(S, u, c) if x.T * S * x + (u.T * x).scaled(2) + c == s else None
    return None


def by_powers(poly: Poly, k: Poly) -> list[Poly] | None:
    """The coefficients of a polynomial in a scalar letter, the constant first."""
    letter = sole_letter(k)
    found = [poly.scaled(0)] * (1 + max((s.count(letter) for s, _ in poly.terms), default=0))
    for (scalars, word), c in poly.terms.items():
        found[scalars.count(letter)] += poly.like({(scalars.replace(letter, ""), word): c})
    return None if any(holds_letter(part, k) for part in found) else found


def two_sided(poly: Poly, x: Poly) -> Iterator[tuple[Poly, Poly, Poly]]:
    """L, R and C, where the polynomial or its transpose is L x R + C."""
    algebra, letter = poly.algebra, sole_letter(x)
    for way in dict.fromkeys((poly, poly.T)):
        if found := affine(way, x):
            yield found[0], algebra.number(1), found[1]
            return
        split = [(s, *word.partition(letter)[::2], c) for (s, word), c in way.terms.items() if letter in word]
        if not split or x.is_scalar:
            continue
        scalars, before, after, pivot = split[0]
        lefts = [
            (scalar(algebra, s) * algebra.word(u, x.rows)).scaled(c) for s, u, v, c in split if v == after
        ]
        rights = [
            algebra.word(v, x.cols).scaled(c * UNIT / pivot)
            for s, u, v, c in split
            if (s, u) == (scalars, before)
        ]
        with suppress(Rejected):
            L, R, C = sum(lefts[1:], lefts[0]), sum(rights[1:], rights[0]), at_zero(way, x)
            if not holds_letter(L, x) and not holds_letter(R, x) and L * x * R + C == way:
                yield L, R, C
                return
