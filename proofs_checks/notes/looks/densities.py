"""A density integrates to 1. One that does not, and would with one small edit, has a slip.

This needs no list of families, and does not depend on their parametrisation.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import pi, sqrt
from typing import NamedTuple

import numpy as np

from proofs_checks.notes import rules
from proofs_checks.notes.looks.heads import Head, head_of
from proofs_checks.notes.looks.kernels import odd_exponents
from proofs_checks.notes.looks.oddities import PART, Equation, Oddities, Oddity
from proofs_checks.notes.looks.products import SYMBOL, Product, Sum, expanded, merged
from proofs_checks.notes.looks.sketches import Sketch
from proofs_checks.notes.looks.values import (
    DRAWS,
    SPECIAL,
    USUAL_COUNTS,
    Edit,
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
from theory.notes.vocabulary import is_letter

_TOLERANCE = 1e-3
_MOST_SYMBOLS = 12
_SPOKEN_OF = re.compile(r"densit|\bp\.?[dm]\.?f\b|mass function|likelihood|distribution|prior|posterior")
_OF_A_DENSITY = re.compile(r"exp|log|ln|\^")
_ADDED = re.compile(r"[CcK]|\W*(?i:const|cst).*")  # to a logarithm


class Support(NamedTuple):
    """A rule of quadrature."""

    points: Value
    weights: Value


_LINE, _WIDE = np.arange(-12, 12, 0.03) + 0.01, np.exp(np.arange(-42, 42, 0.15))
_UNIT = 1 / (1 + np.exp(-np.arange(-36, 30, 0.24)))
_REALS, _POSITIVES = Support(np.sinh(_LINE), np.cosh(_LINE) * 0.03), Support(_WIDE, _WIDE * 0.15)
_CONTINUOUS = (_REALS, _POSITIVES, Support(_UNIT, _UNIT * (1 - _UNIT) * 0.24))
_DISCRETE = (Support(np.arange(100.0), 1), Support(np.arange(1.0, 100), 1), Support(np.arange(2.0), 1))
_SQUARES = Support(_WIDE**2, 2 * _POSITIVES.weights)  # of a normal variable, by that variable
_HALF_SQUARES = Support(_WIDE**2 / 2, _SQUARES.weights)
_FROM_ONE = Support(_WIDE + 1, _POSITIVES.weights)


class _Integral(NamedTuple):
    """The formula is a density, or else the `factor` times its logarithm; and it is to sum to the `total`."""

    points: Sequence[Point]
    weights: Value
    factor: float | None
    total: float

    def is_one(self, formula: Sum) -> bool:
        for point in self.points:
            values = np.exp(point(formula) / self.factor) if self.factor else point(formula)
            is_whole = np.ndim(values) and abs(np.nansum(values * self.weights) / self.total - 1) < _TOLERANCE
            if not is_whole or np.any(values < 0) or np.count_nonzero(values > _TOLERANCE) < 2:
                return False
        return True


def _is_added(term: Product) -> bool:
    return len(term.factors) == 1 and bool(_ADDED.fullmatch(term.factors[0].letter))


class _Formula:
    """One side that may be a density."""

    def __init__(self, total: Sum, head: Head | None) -> None:
        self.head, self.is_log = head, is_logarithm(total)
        self.total = total = tuple(term for term in total if not (self.is_log and _is_added(term)))
        self.ops, self.symbols = {factor.op for factor in factors_in(total)}, symbols_in(total)
        self.has_pi = "pi" in self.symbols and "pi" in constants(total)
        self.has_vectors = any(x.is_turned or x.op in ("norm", "det", "bars") for x in factors_in(total))
        self.is_special = not self.ops.isdisjoint(SPECIAL)
        self.is_normal = (self.has_pi or self.is_log) and not self.is_special
        is_sample = self.is_normal or (not self.is_special and "sum" in self.ops)
        self.counts = (counts(total) | (USUAL_COUNTS if is_sample else set())) & self.symbols.keys()
        self.fixed = constants(total) | dict.fromkeys(self.counts, 1.0)
        self.names = [name for name in self.symbols if name not in self.fixed]
        counted = (arg for x in factors_in(total) if x.op in ("factorial", "binom") for arg in x.args)
        self.whole = [name for name in symbols_in(*counted) if name in self.names]

    def looks_like_density(self, is_spoken_of: bool) -> bool:
        head, ends = (
            self.head,
            (x.written.script("^") for x in factors_in(self.total) if x.op in ("sum", "prod")),
        )
        if not 0 < len(self.names) <= _MOST_SYMBOLS or any(end and end.op.isdigit() for end in ends):
            return False  # a sum of three terms cannot be cut down to one
        if not has_value(self.total):
            return False
        if self.is_log:
            has_spread = any(x.letter.lower() == "sigma" for x in self.symbols.values())
            is_named = head and head.is_log is not False and (has_spread or self.is_special)
            return bool(is_named or (self.has_pi and (head or self.total[1:])))
        is_summed = any(factor.op == "sum" and factor.power > 0 for factor in self.total[0].factors)
        if self.total[1:] or (is_summed and not self.has_pi) or self.ops.isdisjoint(("exp", "pow")):
            return False
        is_named = head and not head.is_log and bool(self.is_special or head.given or is_spoken_of)
        return bool(is_named or (self.has_pi and "exp" in self.ops))

    def is_plainly_normal(self) -> bool:
        """Whether it is the density of its variable, and holds only pi, spreads and one exponential."""
        powers = [x for x in self.total[0].factors if x.op == "exp"]
        if not (self.head and self.has_pi and len(powers) == 1) or self.head.is_likelihood or self.is_log:
            return False
        exponent, *more = powers[0].args[0]
        spreads = symbols_in(self.total, outside=("exp",)) | {
            x.key: x for x in exponent.factors if x.power < 0
        }
        letters = {x.letter for name, x in spreads.items() if name not in self.fixed}
        squares = tuple(x for x in merged(exponent).factors if x.power == 2)
        is_own = len(self.head.variables) == len(squares) == 1 and self.head.own(
            (exponent._replace(factors=squares),)
        )
        return bool(is_own) and not more and exponent.number < 0 and letters <= {"sigma", "Sigma", "tau"}

    def may_be_squares(self, name: str) -> bool:
        """Whether a symbol may stand for a sum of squares, as `RSS` and `S(b)` do."""
        letter = self.symbols[name].letter
        return not is_letter(letter) or letter in tuple("DQRS")

    def integrals(
        self,
        name: str,
        supports: Sequence[Support],
        fixed: Mapping[str, float],
        factors: Sequence[float] = (),
    ) -> Iterator[_Integral]:
        """A log-likelihood often lacks its `log(2 pi)`, and a loss is minus once or twice that."""
        usual = [self.head.factor] if self.head and self.head.is_log else [1, -1, -2]
        scales: list[tuple[float | None, float]] = [(None, 1)]
        if self.is_log:
            scales = list(product({*usual, *factors}, [1] if self.has_pi else [sqrt(2 * pi), 1]))
        if (
            factors and self.has_pi and self.has_vectors and not self.counts
        ):  # it may be in two or three dimensions
            scales += [(factor, (2 * pi) ** power) for factor, _ in scales for power in (-0.5, -1)]
        shapes = symbols_in(*(arg for x in factors_in(self.total) if x.op in SPECIAL for arg in x.args))
        wholes = [{x: 7 + draw - 2 * (place % 3) for place, x in enumerate(shapes)} for draw in DRAWS]
        power = self.head.power(name) if self.head and not self.head.is_likelihood else 1
        for support in supports:
            values = {**fixed, name: support.points ** (1 / power)}
            points = [Point(draw, wholes[draw] | values) for draw in DRAWS]
            yield from (_Integral(points, support.weights, *scale) for scale in scales)

    def variables(self) -> list[str]:
        """Those of the left side, unless that is a likelihood."""
        head = self.head
        if head and not head.is_likelihood and (own := [x for x in head.own(self.total) if x in self.names]):
            if self.is_normal:
                return [*own, *filter(self.may_be_squares, self.names)]
            is_joint = head.variables[1:] and head.variables[1][0].written.op != "="
            return [] if is_joint or own[1:] or any("^" in name for name in self.names) else own
        if not self.is_normal:
            return self.names if self.is_special and head and head.is_likelihood else []
        if "exp" in self.ops:
            return [name for name in self.names if name not in symbols_in(self.total, outside=("exp",))]
        return [name for name in self.names if name in symbols_in(self.total, outside=("log",))]

    def supports(self, name: str) -> Sequence[Support]:
        if name in self.whole:
            return _DISCRETE[:2]
        if not self.is_normal:
            return _CONTINUOUS if "exp" in self.ops else (*_CONTINUOUS, *_DISCRETE)
        if self.symbols[name].op != SYMBOL:
            return (_SQUARES,)
        return (_REALS, _SQUARES) if self.may_be_squares(name) else (_REALS,)

    def excuses(self) -> Iterator[_Integral]:
        """Every way in which it may come to 1 as it is. In `T - 1` it is the whole that counts."""
        brackets = (arg for x in factors_in(self.total) for arg in x.args if len(arg) == 2)
        shifted = {x.key for arg in brackets for term in arg for x in term.factors if not term.factors[1:]}
        others = ({name: count} for name in self.counts & shifted for count in (2, 0, 3))
        for fixed in (self.fixed, *(self.fixed | other for other in others)):
            for name in self.names:
                letter, supports = self.symbols[name].letter, [*_CONTINUOUS, *_DISCRETE, _FROM_ONE]
                if self.is_normal and letter not in ("x", "y", "X", "Y", "mu"):
                    supports.append(_SQUARES)
                if self.symbols[name].written.leaves[0].op in ("E", "J"):  # as an error function often is
                    supports.append(_HALF_SQUARES)
                yield from self.integrals(name, supports, fixed, (1, -1, 2, -2))
                for start in (
                    self.names if not self.is_log else ()
                ):  # as a Pareto density starts at a parameter
                    yield from self.integrals(name, [_FROM_ONE], fixed | {start: 1})

    def likeliness(self, new: Sum, edit: Edit) -> tuple[bool, int, int]:
        """Of the edits that mend it, one that leaves the usual exponent. A 2 is lost there, and so late."""
        place = edit.part.start if edit.rule is rules.NUMBER else 0
        return not any(odd_exponents(new, self.head)), edit.rule.points, place

    def oddity(self, side: Sketch) -> Oddity | None:
        integrals = [
            x for name in self.variables() for x in self.integrals(name, self.supports(name), self.fixed)
        ]
        if not integrals or any(each.is_one(self.total) for each in integrals):
            return None
        near = edits(self.total, list(self.symbols.values()) if self.head else ())
        mending = [(new, edit) for new, edit in near if any(each.is_one(new) for each in integrals)]
        if not (mending or self.is_plainly_normal()) or any(
            each.is_one(self.total) for each in self.excuses()
        ):
            return None
        if not mending:
            return Oddity(
                side, "the constant of this normal density does not fit its exponent", (rules.MISFIT,)
            )
        _, (rule, part, advice) = max(mending, key=lambda each: self.likeliness(*each))
        what = "the logarithm of a density" if self.is_log else "a density"
        message = (
            f"this is nearly {what}, but the total probability is not 1; it would be with {advice} `{PART}`"
        )
        return Oddity(part, message, (rule, rules.NORMALISED, *([] if self.head else [rules.UNNAMED])))


def _first_case(side: Sketch, total: Sum) -> Sum:
    """Of a choice between a formula and 0, the formula."""
    cases = side.parts[0].parts if side.op == "\\cases" else ()
    rows = [place for place, part in enumerate(cases[:-1]) if part.op == "\\\\"]
    return expanded(cases[0]) if len(rows) == 1 and cases[rows[0] + 1].op == "0" else total


def _integrand(total: Sum) -> _Formula | None:
    """One that may be a normal density in the variable of its integral."""
    factors = total[0].factors
    if total[1:] or len(factors) < 5 or (factors[0].op, factors[-2].key) != ("int", "d"):
        return None
    formula = _Formula((total[0]._replace(factors=factors[1:-2]),), None)
    return formula if formula.has_pi and factors[-1].key in formula.variables() else None


def unnormalised(equation: Equation) -> Oddities:
    """The constant of a logarithm may have been dropped, but not that of a density."""
    head, is_spoken_of = head_of(equation.totals[0]), bool(_SPOKEN_OF.search(equation.topic))
    signs = {"=", ":=", "\\propto"} if head and head.is_log else {"=", ":="}
    for place, (side, total) in enumerate(zip(equation.sides, equation.totals, strict=True)):
        if set(equation.signs[:place]) <= signs and _OF_A_DENSITY.search(side.key):
            formula = _integrand(total) or _Formula(_first_case(side, total), head)
            if formula.looks_like_density(is_spoken_of) and (oddity := formula.oddity(side)):
                yield place, oddity
                return
