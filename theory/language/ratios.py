"""The subject of a t or an F distribution, as a product of powers. Trusted, like the kernel."""

from collections.abc import Container, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from theory.language.degrees import MOST_DEGREE, degrees_in
from theory.language.terms import Term

HALF = Fraction(1, 2)
# The power to which each of these takes a scalar factor of each argument, whatever the shapes.
_POWERS: dict[str, tuple[Fraction | int, ...]] = {
    **dict.fromkeys(("ref", "transpose", "neg", "tr", "select"), (1,)),
    **dict.fromkeys(("scale", "mul"), (1, 1)),
    "div": (1, -1),
    "inverse": (-1,),
}


class Factor(NamedTuple):
    term: Term
    exponent: Fraction
    is_random: bool
    is_rooted: bool  # it stands under a root, so that its sign matters


def _times(left: Term, right: Term) -> Term:
    return Term("scale", (left, right), span=right.span)


def _reciprocal(scalar: Term) -> Term:
    return Term("inverse", (scalar,), span=scalar.span)


def _is_arithmetic(term: Term) -> bool:
    return (term.op in _POWERS or term.op in ("sqrt", "power")) and all(x.shape.is_scalar for x in term.args)


def _hoisted(term: Term, degree: Mapping[Term, float]) -> tuple[list[Term], Term]:
    """The scalars that multiply or divide the matrices of a product, and the product without them."""
    if not degree[term] or term.op not in _POWERS:
        return [], term
    scalars: list[Term] = []
    args = list(term.args)
    for place, (arg, power) in enumerate(zip(term.args, _POWERS[term.op], strict=False)):
        if arg.shape.is_scalar and term.op in ("scale", "div"):
            found = [_arranged(arg, degree)]
        else:
            found, args[place] = _hoisted(arg, degree) if not arg.shape.is_scalar else ([], arg)
        scalars += found if power == 1 else map(_reciprocal, found)
    if term.op in ("scale", "div", "ref"):
        return scalars, next((arg for arg in args if not arg.shape.is_scalar), args[0])
    return scalars, Term(term.op, tuple(args), term.value, term.shape, term.span)


def _arranged(term: Term, degree: Mapping[Term, float]) -> Term:
    """A scalar, with u' (s A)^-1 u written as s^-1 (u' A^-1 u). The two exist together."""
    if not degree[term]:
        return term
    if term.op == "power" and degree[term] <= MOST_DEGREE:
        return term
    if _is_arithmetic(term):
        args = tuple(_arranged(arg, degree) for arg in term.args)
        return args[0] if term.op == "ref" else Term(term.op, args, term.value, span=term.span)
    if term.op == "norm":
        return Term("sqrt", (Term("power", (term,), 2, span=term.span),), span=term.span)
    scalars, rest = _hoisted(term, degree)
    return reduce(_times, [*scalars, rest])


class Ratio:
    """A typed scalar and its factors, up to sign: sqrt(u v) gives u and v, whatever their signs."""

    def __init__(self, subject: Term, random: Container[str]) -> None:
        self.term = _arranged(subject, degrees_in([subject], random))
        self.degree = degrees_in([self.term], random)
        self.factors = self._factors(self.term, Fraction(1), False)

    def _powers(self, term: Term) -> tuple[Fraction | int, ...]:
        """The power to which a term takes each of its arguments; none if it is a single factor."""
        degree = self.degree
        if not degree[term] or not _is_arithmetic(term):
            return ()
        if term.op == "power" and term.args[0].op == "norm":
            return ()
        if (
            degree[term] <= MOST_DEGREE
            and all(degree[arg] for arg in term.args)
            and term.op in ("power", "scale")
        ):
            return ()
        return {"power": (term.value,), "sqrt": (HALF,)}.get(term.op) or _POWERS[term.op]

    def _factors(self, term: Term, exponent: Fraction, rooted: bool) -> list[Factor]:
        pairs, below = zip(term.args, self._powers(term), strict=False), rooted or term.op == "sqrt"
        parts = [one for arg, power in pairs for one in self._factors(arg, exponent * power, below)]
        return parts or [Factor(term, exponent, bool(self.degree[term]), rooted)]

    def at(self, values: Mapping[Term, Term], part: Term | None = None) -> Term:
        """With a value in the place of each random factor."""
        part = part or self.term
        if not self._powers(part):
            return values[part] if self.degree[part] else part
        return Term(part.op, tuple(self.at(values, arg) for arg in part.args), part.value)

    @property
    def required(self) -> list[Term]:
        """What exists if it does with probability one: its factors, and each fixed divisor's inverse."""
        return [x.term if x.is_random or x.exponent >= 0 else _reciprocal(x.term) for x in self.factors]
