"""The value of a formula in the special case where each matrix is 1 x 1 and each sum or mean has one term.

What holds in general holds there, so a formula that fails there is suspect. The values are floats, and
give no verdict.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import e, lgamma, pi
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.looks.products import (
    GROUP,
    OPERATORS,
    SYMBOL,
    Factor,
    Product,
    Sum,
    is_name,
    terms_in,
)
from proofs_checks.notes.looks.sketches import INVERSE, NOTHING, Sketch
from proofs_checks.notes.rules import Rule

Value = Any  # a number, or an array with one for each point of a range
DRAWS = range(3)
USUAL_COUNTS = frozenset("nNT")
SPECIAL = frozenset({"Gamma", "factorial", "binom", "Beta"})
_SERIES = ("sum", "prod")
LARGEST_GAMMA = 171  # argument, whose value is a float
_LARGEST = 60  # factors, of a formula that has a value


@np.vectorize(otypes=[float])
def gamma(x: float) -> float:
    """It is infinite at 0, -1, ..., so a binomial coefficient is 0 outside its range."""
    if 0 < x < LARGEST_GAMMA:
        return float(np.exp(lgamma(x)))
    return np.inf if x > 0 or float(x).is_integer() else np.nan


_FUNCTIONS: dict[tuple[str, int], Callable[..., Value]] = {
    **{(op, 1): np.positive for op in (GROUP, "tr", "diag", "det", "E")},
    **{(op, 1): np.abs for op in ("bars", "norm")},
    ("exp", 1): np.exp,
    ("log", 1): np.log,
    ("pow", 2): np.power,
    ("Gamma", 1): gamma,
    ("factorial", 1): lambda n: gamma(n + 1),
    ("binom", 2): lambda n, k: gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1),
    ("Beta", 2): lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
}


def _is_known(factor: Factor) -> bool:
    return (factor.op, len(factor.args)) in _FUNCTIONS


def factors_in(*totals: Sum, outside: Sequence[str] = ()) -> Iterator[Factor]:
    """Also those inside the known functions, but for those that they are to be `outside` of."""
    for factor in (factor for total in totals for product in total for factor in product.factors):
        yield factor
        if _is_known(factor) and factor.op not in outside:
            yield from factors_in(*factor.args, outside=outside)


def symbols_in(*totals: Sum, outside: Sequence[str] = ()) -> dict[str, Factor]:
    """By their keys. The value of an unknown function is a symbol."""
    return {
        x.key: x
        for x in factors_in(*totals, outside=outside)
        if not (_is_known(x) or x.op in _SERIES or x.letter == "I")
    }


def has_value(total: Sum) -> bool:
    factors = list(factors_in(total))
    return len(factors) <= _LARGEST and all(
        is_name(x.letter) or x.letter == "I" if x.op == SYMBOL else x.op not in OPERATORS or x.op in _SERIES
        for x in factors
    )


def is_logarithm(total: Sum) -> bool:
    ops = {factor.op for factor in factors_in(total, outside=("log",))}
    return "log" in ops and ops.isdisjoint(("exp", "pow"))


def constants(*totals: Sum) -> dict[str, float]:
    """A pi that is taken from 1 is a probability."""
    is_probability = any("-1.0 pi^" in factor.key for factor in factors_in(*totals))
    return {} if is_probability else {"pi": pi, "e": e}


def counts(*totals: Sum) -> set[str]:
    """The counts and dimensions: at the end of a range, or in a power of pi or a determinant."""
    found = set[str]()
    for factor in factors_in(*totals):
        if factor.op in _SERIES:
            found.add((factor.written.script("^") or NOTHING).key)
        elif factor.op == "pow" and _is_of_dimension(factor.args[0]):
            found.update(symbols_in(factor.args[1]))
    for term in (term for total in totals for term in terms_in(total)):
        logs = (x for x in factors_in((term,), outside=("exp",)) if x.op == "log")
        if any(_is_of_dimension(log.args[0]) for log in logs):
            found.update(x.key for x in term.factors if x.power == 1 and x.op == SYMBOL)
    return found


def _is_of_dimension(total: Sum) -> bool:
    return any(x.op in ("det", "bars") or x.key == "pi" for x in factors_in(total))


class Point:
    """A symbol that is not `fixed` has a value between 0 and 1, and another one in each `draw`."""

    def __init__(self, draw: int, fixed: Mapping[str, Value]) -> None:
        self.draw, self.fixed = draw, fixed
        self.known: dict[str, Value] = {}

    def __call__(self, total: Sum) -> Value:
        value: Value = 0
        for product in total:
            term = np.float64(product.number)
            for factor in product.factors:
                term = term * self.base(factor) ** factor.power
            value = value + term
        return value

    def base(self, factor: Factor) -> Value:
        if factor.key not in self.known:
            self.known[factor.key] = self._base(factor)
        return self.known[factor.key]

    def _base(self, factor: Factor) -> Value:
        if _is_known(factor):
            return _FUNCTIONS[factor.op, len(factor.args)](*map(self, factor.args))
        if factor.op in _SERIES or factor.letter == "I" or factor.key in self.fixed:
            return np.asarray(self.fixed.get(factor.key, 1), float)
        return np.float64(0.3 + crc32(f"{self.draw} {factor.key} {self.draw}".encode()) % 601 / 1000)


class Edit(NamedTuple):
    """`advice` says what becomes of the `part`."""

    rule: Rule
    part: Sketch
    advice: str


_POWERS = {2: "the square of", 0.5: "the root of", -1: "the inverse of"}
_MULTIPLES = {
    -1: (rules.SIGN, "the other sign on"),
    0.5: (rules.NUMBER, "half of"),
    2: (rules.NUMBER, "twice"),
}


def _of_factor(factor: Factor, symbols: Sequence[Factor]) -> Iterator[tuple[Factor, Edit]]:
    part, args = factor.written, factor.args
    if factor.op == "exp" and args[0][1:]:
        for by, (rule, advice) in _MULTIPLES.items():
            exponent = tuple(term._replace(number=by * term.number) for term in args[0])
            yield factor.of(exponent), Edit(rule, part, f"{advice} the exponent of")
    for step, advice in ((1, "one power more in"), (-1, "one power less in")) if factor.op == "pow" else ():
        yield factor.of(args[0], (*args[1], Product(step, (), part))), Edit(rules.EXPONENT, part, advice)
    if factor.op == "binom":
        yield factor.of(*args[::-1]), Edit(rules.ORDER, part, "the other order in")
    for place, arg in enumerate(args) if _is_known(factor) else ():
        for new, edit in edits(arg, symbols, is_signed=factor.op in ("exp", "pow") or bool(arg[1:])):
            yield factor.of(*args[:place], new, *args[place + 1 :]), edit
    if factor.op not in (*_SERIES, "exp", "log", *SPECIAL) and not factor.is_turned:
        is_square = factor.op == GROUP and factor.power == 1 and any(x.is_turned for x in factors_in(*args))
        for power in (-1,) if is_square or part.script("^") == INVERSE else _POWERS:
            yield factor._replace(power=power * factor.power), Edit(rules.EXPONENT, part, _POWERS[power])
    for other in symbols if factor.op == SYMBOL else ():
        if other.letter == factor.letter and other.key != factor.key and "bar" not in other.key + factor.key:
            yield other._replace(power=factor.power), Edit(rules.NAME, part, "the marks of its like on")


def _of_term(term: Product, symbols: Sequence[Factor], is_signed: bool) -> Iterator[tuple[Product, Edit]]:
    number, factors, part = term
    for place, factor in enumerate(factors):
        for new, edit in _of_factor(factor, symbols):
            yield Product(number, (*factors[:place], new, *factors[place + 1 :]), part), edit
    for by, (rule, advice) in _MULTIPLES.items():
        if by > 0 or is_signed:
            yield Product(by * number, factors, part), Edit(rule, part, advice)
    for power, advice in _POWERS.items() if number > 0 and any(x.op == "exp" for x in factors) else ():
        raised = tuple(x if x.op == "exp" else x._replace(power=x.power * power) for x in factors)
        yield (
            Product(np.power(number, float(power)), raised, part),
            Edit(rules.EXPONENT, part, f"{advice} the constant in"),
        )


def edits(total: Sum, symbols: Sequence[Factor] = (), is_signed: bool = True) -> Iterator[tuple[Sum, Edit]]:
    """The formulas that are one slip away. One of the `symbols` may stand for another with its letter."""
    beside = {term.factors[0].key for term in total if total[1:] and len(term.factors) == 1}
    for place, term in enumerate(total):
        for new, edit in _of_term(term, [x for x in symbols if x.key not in beside], is_signed):
            yield (*total[:place], new, *total[place + 1 :]), edit
