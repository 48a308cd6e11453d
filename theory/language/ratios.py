"""The subject of a t or an F distribution, as a product of powers."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from theory.language.degrees import MOST_DEGREE
from theory.language.terms import Term

HALF = Fraction(1, 2)
_POWERS: dict[str, tuple[Fraction | int, ...]] = {
    **dict.fromkeys(("ref", "transpose", "neg"), (1,)),
    "scale": (1, 1),
    "div": (1, -1),
    "inverse": (-1,),
    "sqrt": (HALF,),
}

Degrees = Mapping[Term, float]


class Factor(NamedTuple):
    term: Term
    exponent: Fraction
    is_rooted: bool  # it stands under a root, so that its sign matters


def _powers(term: Term, degree: Degrees) -> tuple[Fraction | int, ...]:
    """The power to which a term takes each of its arguments; none if it is a single factor."""
    if not degree[term] or not all(arg.shape.is_scalar for arg in term.args):
        return ()
    if term.op == "power":
        return (term.value,) if degree[term] > MOST_DEGREE else ()
    is_quadratic = degree[term] <= MOST_DEGREE and all(degree[arg] for arg in term.args)
    return () if term.op == "scale" and is_quadratic else _POWERS.get(term.op, ())


def _squared(norm: Term) -> Term:
    return Term("power", (norm,), 2, span=norm.span)


def factors(
    term: Term, degree: Degrees, exponent: Fraction = Fraction(1), rooted: bool = False
) -> list[Factor]:
    """Its factors, up to sign. This only takes it apart: sqrt(u v) gives u and v, whatever their signs."""
    if term.op == "norm" and degree[term]:
        return [Factor(_squared(term), exponent * HALF, True)]
    pairs = zip(term.args, _powers(term, degree), strict=False)
    rooted_below = rooted or term.op == "sqrt"
    parts = [one for arg, power in pairs for one in factors(arg, degree, exponent * power, rooted_below)]
    return parts or [Factor(term, exponent, rooted)]


def with_factors(term: Term, degree: Degrees, values: Mapping[Term, Term]) -> Term:
    """With a value in the place of each of its random factors."""
    if term.op == "norm" and degree[term]:
        return Term("sqrt", (values[_squared(term)],))
    if not _powers(term, degree):
        return values[term] if degree[term] else term
    args = tuple(with_factors(arg, degree, values) for arg in term.args)
    return args[0] if term.op == "ref" else Term(term.op, args, term.value)


def fixed_parts(term: Term, degree: Degrees) -> list[Term]:
    """Terms that exist wherever the ratio does with probability one: its factors, and some inverses."""
    parts = []
    for factor, exponent, _ in factors(term, degree):
        is_divisor = exponent < 0 and degree.get(factor) == 0
        parts.append(Term("inverse", (factor,), span=factor.span) if is_divisor else factor)
    return parts
