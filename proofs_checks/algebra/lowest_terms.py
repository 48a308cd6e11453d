"""Scalar coefficients as fractions in lowest terms. It is a guess: each divisor is taken to be positive."""

from itertools import permutations
from math import prod

from proofs_checks.algebra.factoring import ScalarRing, coefficients
from proofs_checks.algebra.known import Known
from proofs_checks.algebra.replacing import note_invertible
from proofs_checks.algebra.words import sole_letter
from proofs_checks.kernel.algebra import UNIT, Poly
from proofs_checks.kernel.functions import ones, pinv, rank, sqrt
from proofs_checks.kernel.indices import letters

Fraction = tuple[Poly, Poly]


def _cancelled(top: Poly, bottom: Poly) -> Fraction:
    ring = ScalarRing(top, bottom)
    if not ring.small or not bottom:
        return top, bottom
    above, below = ring.exact(top), ring.exact(bottom)
    common = above.gcd(below)
    common *= (below / common).leading_coefficient()
    return top.like(ring.terms(above / common)), top.like(ring.terms(below / common))


def _squares_apart(s: Poly) -> Fraction:
    """r and t, where s is r^2 t and r is a product of letters."""
    one = s.algebra.number(1)
    root = ""
    for letter in sorted({x for scalars, _ in s.terms for x in scalars}):
        root += letter * (min(scalars.count(letter) for scalars, _ in s.terms) // 2)
    r = prod(map(s.algebra.word, root), start=one)
    return r, _cancelled(s, r * r)[0] if root else s


def _of_root(s: Poly) -> Fraction:
    (above, top), (below, bottom) = map(_squares_apart, _fraction(s))
    inside = top * pinv(bottom)
    return above if inside == s.algebra.number(1) else above * sqrt(inside), below


def _counted(trace: Poly, word: str) -> Poly:
    """The trace of a word; that of ones' ones is a size, and that of X X^+ a rank."""
    algebra = trace.algebra
    if len(word) == 2:
        for first, second in permutations(map(algebra.word, word), 2):
            if first == ones(first) and second == first.T:
                return algebra.count(first.rows)
            if second == pinv(first) and algebra.atoms[sole_letter(second)].kind == "pinv":
                return rank(first)
    return trace


def _of_power(s: Poly, letter: str, count: int) -> Fraction:
    """Of a scalar letter, in the algebra of s."""
    one, (kind, args, _, _) = s.algebra.number(1), s.algebra.atoms[letter]
    parts = [(s.algebra.word(letter), one)] * count
    if kind == "tr":
        parts = [(_counted(s.algebra.word(letter), args[0]), one)] * count
    elif kind == "sqrt":
        parts = [_fraction(args[0])] * (count // 2) + [_of_root(args[0])] * (count % 2)
    elif kind == "pinv":
        top, bottom = _fraction(prod([args[0]] * count, start=one))
        parts = [(bottom, top)]
    return prod((top for top, _ in parts), start=one), prod((bottom for _, bottom in parts), start=one)


def _fraction(s: Poly) -> Fraction:
    top, bottom = s.algebra.number(0), s.algebra.number(1)
    for (scalars, _), c in s.terms.items():
        above, below = s.algebra.number(c), s.algebra.number(1)
        for letter in sorted(set(scalars)):
            more, less = _of_power(s, letter, scalars.count(letter))
            above, below = above * more, below * less
        top, bottom = _cancelled(top * below + above * bottom, bottom * below)
    return top, bottom


def lowest_terms(poly: Poly, known: Known) -> Poly:
    """Its divisors are noted as invertible, so that they are written as divisors."""
    parts = []
    for word, s in coefficients(poly).items():
        top, bottom = _fraction(s)
        parts.append(top * pinv(bottom) * poly.like({("", word): UNIT}))
    result = poly.algebra.sum(poly.rows, poly.cols, parts)
    for letter in letters(result):
        kind, args, _, _ = poly.algebra.atoms[letter]
        if kind == "pinv" and args[0].is_scalar:
            note_invertible(args[0], known.invertible)
    return result
