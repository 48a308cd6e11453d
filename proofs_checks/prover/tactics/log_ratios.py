"""A sum of logarithms, as multiples of the logarithms of ratios."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import product
from typing import NamedTuple

from flint import fmpq

from proofs_checks.algebra.steps import Step
from proofs_checks.algebra.words import proportion, sole_atom
from proofs_checks.kernel.algebra import Poly, Terms
from proofs_checks.kernel.functions import log
from proofs_checks.prover import limits
from proofs_checks.prover.context import Context
from proofs_checks.prover.tactics.positivity import Positive, positive, product_of


class LogRatio(NamedTuple):
    """weight (log(above) - log(below)), where the weight is nonnegative."""

    weight: Step
    above: Positive
    below: Positive

    @property
    def gap(self) -> Poly:
        return log(self.above.poly) - log(self.below.poly)


def log_coefficients(poly: Poly) -> tuple[dict[Poly, Poly], Poly]:
    """The coefficient of the logarithm of each scalar, and what is left."""
    algebra, parts = poly.algebra, defaultdict[str, Terms](dict)
    for (scalars, _), c in poly.terms.items():
        logs = [x for x in scalars if algebra.atoms[x].kind == "log"]
        x = logs[0] if len(logs) == 1 else ""
        parts[x][scalars.replace(x, "", 1), ""] = c
    rest = poly.like(parts.pop("", {}))
    return {algebra.atoms[x].args[0]: poly.like(terms) for x, terms in parts.items()}, rest


def _taken_apart(s: Poly) -> Poly:
    """log(s), by the letters of a product."""
    algebra = s.algebra
    if atom := sole_atom(s, "pinv"):
        return -_taken_apart(atom.args[0])
    if atom := sole_atom(s, "sqrt"):
        return _taken_apart(atom.args[0]).scaled(fmpq(1, 2))
    if atom := sole_atom(s, "exp"):
        return structurally(atom.args[0])
    if len(s.terms) != 1 or min(s.terms.values()) < 0:
        return log(s)
    [((scalars, _), c)] = s.terms.items()
    factors = [algebra.number(c)] if c != 1 else []
    factors += map(algebra.word, scalars)
    return log(s) if factors == [s] else algebra.sum(s.rows, s.cols, map(_taken_apart, factors))


def structurally(poly: Poly) -> Poly:
    """With each logarithm of a product taken apart. It is only a guess, since the signs are not looked at."""
    logs, rest = log_coefficients(poly)
    return sum((weight * _taken_apart(s) for s, weight in logs.items()), rest)


def log_forms(context: Context, poly: Poly) -> list[Poly]:
    return list(dict.fromkeys([structurally(poly), poly, context.normal(poly)]))


def _ratio(context: Context, weight: Poly, counts: dict[Poly, int], level: int) -> LogRatio | None:
    """The weight times the sum of count log(s)."""
    sign = context.semidefinite(weight, level) or context.semidefinite(-weight, level)
    if not sign or sum(map(abs, counts.values())) > limits.MOST_LOGGED_FACTORS:
        return None
    sides: tuple[list[Positive], list[Positive]] = [], []
    for s, count in counts.items():
        if not (factor := positive(context, s, level)):
            return None
        side = sides[0] if (count > 0) == (sign.poly == weight) else sides[1]
        side += [factor] * abs(count)
    return LogRatio(sign, *(product_of(context, side) for side in sides))


def by_weight(context: Context, logs: dict[Poly, Poly], level: int) -> list[LogRatio | None]:
    """The logarithms whose coefficients are in a rational proportion make one ratio."""
    groups: dict[Poly, dict[Poly, fmpq]] = {}
    for s, weight in logs.items():
        first = next((other for other in groups if proportion(weight, other)), weight)
        groups.setdefault(first, {})[s] = proportion(weight, first) or fmpq(1)
    found = []
    for weight, parts in groups.items():
        unit = reduce(fmpq.gcd, parts.values(), fmpq(0))
        found.append(
            _ratio(context, weight.scaled(unit), {s: int(c / unit) for s, c in parts.items()}, level)
        )
    return found


def as_ratios(context: Context, logs: dict[Poly, Poly], level: int) -> Iterator[list[LogRatio]]:
    """Ways to write a sum of logarithms: by equal weights, each against one of them, or each against 1."""
    ways = [by_weight(context, logs, level)]
    if len(logs) > 2:
        for pivot, sign in product(logs, (-1, 1)):
            others = {s: weight for s, weight in logs.items() if s != pivot}
            if not context.normal(sum(others.values(), logs[pivot].scaled(-sign))):
                ways.append(
                    [_ratio(context, weight, {s: 1, pivot: sign}, level) for s, weight in others.items()]
                )
    if len(logs) > 1:
        ways.append([_ratio(context, weight, {s: 1}, level) for s, weight in logs.items()])
    return (list(filter(None, way)) for way in ways if all(way))


def one_ratio(context: Context, poly: Poly) -> tuple[LogRatio, Positive, Poly] | None:
    """The ratio, its positive weight and the rest, if all the logarithms of a scalar make one."""
    logs, rest = log_coefficients(poly)
    match by_weight(context, logs, 0):
        case [LogRatio() as ratio] if weight := positive(context, ratio.weight.poly):
            context.learn(weight.nonzero)
            context.activate(weight.nonzero)
            return ratio, weight, rest
    return None
