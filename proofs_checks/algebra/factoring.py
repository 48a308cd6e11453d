"""Common scalar factors of a polynomial."""

from collections import defaultdict
from functools import reduce

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from proofs_checks.algebra.limits import MOST_FACTORED_TERMS, MOST_SCALARS
from proofs_checks.kernel.algebra import UNIT, Poly, Terms
from theory.language import ONE


def coefficients(poly: Poly) -> dict[str, Poly]:
    """The scalar that multiplies each word."""
    terms: dict[str, Terms] = defaultdict(dict)
    for (scalars, word), c in poly.terms.items():
        terms[word][scalars, ""] = c
    return {word: Poly(poly.algebra, ONE, ONE, part) for word, part in terms.items()}


class ScalarRing:
    """Scalars as commutative polynomials, which FLINT can factor and divide."""

    def __init__(self, *polys: Poly) -> None:
        self.letters = sorted({x for poly in polys for scalars, _ in poly.terms for x in scalars})
        short = all(len(poly.terms) <= MOST_FACTORED_TERMS for poly in polys)
        self.small = short and 0 < len(self.letters) <= MOST_SCALARS

    def exact(self, s: Poly) -> fmpq_mpoly:
        ring = fmpq_mpoly_ctx.get(("x", len(self.letters)), "lex")
        return ring.from_dict(
            {tuple(map(scalars.count, self.letters)): c for (scalars, _), c in s.terms.items()}
        )

    def terms(self, value: fmpq_mpoly, word: str = "") -> Terms:
        powers = (
            ("".join(x * int(k) for x, k in zip(self.letters, ks, strict=True)), c) for ks, c in value.terms()
        )
        return {(scalars, word): c for scalars, c in powers}


def scalar_factors(poly: Poly) -> list[tuple[Poly, Poly]]:
    """Each s and A for which the polynomial is s A, where s is an irreducible sum or the square of one."""
    parts, ring = coefficients(poly), ScalarRing(poly)
    if not ring.small or any(len(part.terms) < 2 for part in parts.values()):
        return []
    exact = {word: ring.exact(part) for word, part in parts.items()}
    found = []
    for factor, count in reduce(lambda a, b: a.gcd(b), exact.values()).factor()[1]:
        if len(factor) > 1:
            s = factor ** min(count, 2)
            rest = {m: c for word, value in exact.items() for m, c in ring.terms(value / s, word).items()}
            found.append((Poly(poly.algebra, ONE, ONE, ring.terms(s)), poly.like(rest)))
    return [(s, rest) for s, rest in found if set(rest.terms) != {("", "")} or not rest.is_scalar]


def by_word(poly: Poly) -> list[Poly]:
    """The terms, with those of one word kept together."""
    return [s * poly.like({("", word): UNIT}) for word, s in coefficients(poly).items()]


def as_multiple(poly: Poly) -> tuple[Poly, Poly] | None:
    """s and A, if a matrix is a sum of scalars s times a single word A."""
    if poly.is_scalar or len(poly.terms) < 2 or len(parts := coefficients(poly)) > 1:
        return None
    [(word, s)] = parts.items()
    return s, poly.like({("", word): UNIT})
