"""Densities and likelihoods whose terms do not fit each other, whatever constant stands before them."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.looks.heads import Head, head_of
from proofs_checks.notes.looks.oddities import PART, Equation, Oddities, Oddity
from proofs_checks.notes.looks.products import Product, Sum, is_difference, merged, terms_in
from proofs_checks.notes.looks.sketches import NOTHING, Sketch
from proofs_checks.notes.looks.values import (
    DRAWS,
    USUAL_COUNTS,
    Point,
    Value,
    constants,
    counts,
    edits,
    factors_in,
    has_value,
    is_logarithm,
    symbols_in,
)

_SPREADS = ("sigma", "Sigma")
_OF_ANY_SIGN = ("H", "theta", "eta")  # a Hessian, or a natural parameter
_ALL_SPREADS = np.exp(np.arange(-9.0, 7))
_ENDS = np.array([-25.0, -20, 0.5, 20, 25])
_STEEP = 0.1  # a rise between two of the ends
_NEARBY = np.array([0.71, 0.62, 0.55, 0.42])
_FEW, _MANY = 2.0, 7.0  # for a symbol in an exponent, and for a sample size


def _logarithm(total: Sum, point: Point, is_log: bool) -> Value:
    """An exponential is not worked out, so that it cannot overflow."""
    if is_log or total[1:]:
        return point(total) if is_log else np.log(point(total))
    parts = (
        x.power * (point(x.args[0]) if x.op == "exp" else np.log(point.base(x))) for x in total[0].factors
    )
    return sum(parts)


def _of_exponent(term: Product, is_density: bool) -> str:
    """What keeps it from being `-(x - m)^2 / (2 sigma^2)`, if only one thing does."""
    number, factors, _ = merged(term)
    factors = tuple(factor for factor in factors if factor.key not in USUAL_COUNTS)
    if len(factors) != 2 or abs(number) not in (1, 0.5):
        return ""
    spread, gap = sorted(factors, key=is_difference)
    if (
        spread.letter not in _SPREADS
        or "^" in spread.key
        or not is_difference(gap)
        or gap.power not in (1, 2)
    ):
        return ""
    if any(x.power != 1 or x.op == "norm" for x in factors_in(gap.args[0])) or gap.args[0][0].factors[1:]:
        return ""
    oddities = {
        "its difference is not squared": gap.power == 1,
        "it is not divided by the variance": spread.power != (-1 if spread.letter == "Sigma" else -2),
        "it lacks its minus sign": number > 0,
        "it lacks its factor 1/2": abs(number) == 1,
    }
    found = [oddity for oddity, is_so in oddities.items() if is_so]
    return found[0] if len(found) == 1 and (is_density or number == -0.5) else ""


def odd_exponents(total: Sum, head: Head | None) -> Iterator[Oddity]:
    """Outside a density, a sign or a factor 1/2 is nothing odd."""
    powers = [x for term in terms_in(total) for x in term.factors if x.op == "exp"]
    is_density = bool(head and head.letter != "P") and len(powers) == 1
    for power in powers:
        if len(power.args[0]) == 1 and (
            oddity := _of_exponent(power.args[0][0], is_density and power.power > 0)
        ):
            yield Oddity(
                power.written, f"this exponent is that of a normal density, but {oddity}", (rules.KERNEL,)
            )


def _lost_brackets(total: Sum) -> Iterator[Oddity]:
    """`2 pi^(-d/2)`, beside an exponential."""
    for term in terms_in(total):
        for two, power in pairwise(term.written.unsigned.factors):
            is_root = (
                power.op == "^" and power.parts[0].op == "pi" and Sketch("2") in power.parts[1].leaves[1:]
            )
            if two.op == "2" and is_root and any(factor.op == "exp" for factor in factors_in(total)):
                yield Oddity(power, f"the 2 before `{PART}` may belong under its exponent", (rules.MISFIT,))


def _miscounted(total: Sum) -> Iterator[Oddity]:
    """The exponent is that of n observations, and the constant that of one."""
    for term in terms_in(total):
        outer = list(factors_in((term,), outside=("exp",)))
        factors = (x for exponent in _exponents((term,), False) for part in exponent for x in part.factors)
        series = (x.written for x in factors if x.op == "sum" and x.power == 1)
        ends = {(sign.script("^") or NOTHING).op for sign in series}
        is_single = "pi" in (x.key for x in outer) and all(x.op not in ("prod", "int", "pow") for x in outer)
        if is_single and len(ends) == 1 and (end := ends.pop()) in USUAL_COUNTS:
            message = f"the exponent runs over `{end}` observations, but the constant is that of one"
            yield Oddity(term.written, message, (rules.MISFIT,))


def _rises(total: Sum, is_log: bool, name: str, values: Value) -> Value:
    """Those of its logarithm from each value of a symbol to the next, in several draws of the others."""
    exponents = symbols_in(*(x.args[1] for x in factors_in(total) if x.op == "pow"))
    fixed = dict.fromkeys(exponents, _FEW) | dict.fromkeys(USUAL_COUNTS, _MANY) | constants(total)
    points = (Point(draw, fixed | {name: values}) for draw in range(2 * len(DRAWS)))
    return np.array([np.diff(_logarithm(total, point, is_log) + 0 * values) for point in points])


def _exponents(total: Sum, is_log: bool) -> list[Sum]:
    return [total] if is_log else [x.args[0] for x in total[0].factors if x.op == "exp"]


def _monotone(total: Sum, is_log: bool) -> Iterator[Oddity]:
    """In a spread that stands under a logarithm, or before an exponential, and in one other term."""
    logged = (x.args[0] for x in factors_in(total) if x.op == "log" and len(x.args[0]) == 1)
    inner = symbols_in(*logged, *_exponents(total, False))
    terms = [x.key for x in factors_in(*_exponents(total, is_log), outside=("log",))]
    for name, symbol in symbols_in(total, outside=("log", "exp")).items():
        if name in inner and symbol.letter in _SPREADS and terms.count(name) == 1:
            rises = _rises(total, is_log, name, _ALL_SPREADS)
            if abs(np.mean(np.sign(rises))) == 1 and np.ptp(rises[0]) > 1:
                message = f"its terms in `{PART}` all pull one way, so it has no extremum"
                yield Oddity(symbol.symbol, message, (rules.MONOTONE,))


def _unbounded(total: Sum, head: Head, is_proportion: bool) -> Iterator[Oddity]:
    """At both ends of its variable. An `l` may be a loss, and an `f` any function."""
    symbols, own = symbols_in(*_exponents(total, bool(head.is_log)), outside=("log",)), head.own(total)
    if head.letter in ("l", "ell") or (head.letter in ("f", "g", "phi") and not head.given):
        return
    if any(x.op == "call" or (x.letter in _OF_ANY_SIGN and name not in own) for name, x in symbols.items()):
        return
    for name in symbols.keys() & own if head.variables or total[1:] else symbols:
        if np.all(head.factor * _rises(total, bool(head.is_log), name, _ENDS) * [-1, -1, 1, 1] > _STEEP):
            rule = rules.TURNED_OVER if head.is_log and is_proportion else rules.KERNEL
            yield Oddity(total[0].written, "this grows without bound, so a sign is wrong", (rule,))


def odd_kernels(equation: Equation) -> Oddities:
    head = head_of(equation.totals[0])
    for place, total in enumerate(equation.totals):
        found, signs = [*odd_exponents(total, head), *_lost_brackets(total)], equation.signs[:place]
        found += _miscounted(total) if set(signs) == {"="} else ()
        has_powers = any(x.op == "exp" for x in factors_in(total, outside=("log",)))
        is_log = is_logarithm(total) or bool(head and head.is_log and not has_powers)
        if (is_log or (head and not head.is_log)) and "\\approx" not in signs and has_value(total):
            found += _monotone(total, is_log)
            found += _unbounded(total, head, "\\propto" in signs) if head else ()
        yield from ((place, oddity) for oddity in found[:1])


def _disproportion(left: Sum, right: Sum, variables: list[str]) -> Oddity | None:
    fixed = constants(left, right) | dict.fromkeys(counts(left, right) | USUAL_COUNTS, 1.0)
    moving = {name: np.roll(_NEARBY, place) ** (1 + place // 4) for place, name in enumerate(variables)}
    points = [Point(draw, fixed | moving) for draw in DRAWS]

    def is_proportional(other: Sum) -> bool:
        ratios = (point(left) / point(other) for point in points)
        return all(np.ndim(ratio) and np.ptp(ratio) < 1e-7 * np.min(ratio) for ratio in ratios)

    for new, (rule, part, advice) in () if is_proportional(right) else edits(right):
        if is_proportional(new):
            message = f"the two sides are not proportional; they would be with {advice} `{PART}`"
            return Oddity(part, message, (rule, rules.PROPORTIONAL))
    return None


def _are_comparable(*sides: Sum) -> bool:
    """Both are kernels, with the same unknown functions, and no range is split in two."""
    are_kernels = all(
        has_value(side) and any(x.op in ("exp", "pow") for x in factors_in(side)) for side in sides
    )
    unknown = {frozenset(key for key, x in symbols_in(side).items() if x.args) for side in sides}
    ends = {x.written.script("^") for x in factors_in(*sides) if x.op == "sum"} - {None}
    return are_kernels and len(unknown) == 1 and len(ends) < 2


def disproportions(equation: Equation) -> Oddities:
    """Of the kernels of one density. Between those, an `=` is often loose."""
    head = head_of(equation.totals[0])
    if not head or head.is_log or "\\propto" not in equation.signs:
        return
    for place, (left, right) in enumerate(pairwise(equation.totals), 1):
        variables = [name for name in head.own(left) if name in symbols_in(right)]
        if variables and _are_comparable(left, right) and (oddity := _disproportion(left, right, variables)):
            yield place, oddity
            return
