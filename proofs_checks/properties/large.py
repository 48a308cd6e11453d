"""Cases too large for exact arithmetic: dense floats, and their estimate by the calculator of formulas."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from proofs_checks.exact import Choices, Generator
from proofs_checks.exact.choices import pick
from proofs_checks.exact.numerical.floats import Array
from proofs_checks.exact.sizing import Sizes
from proofs_checks.properties.dense import dense
from proofs_checks.properties.precision import DOUBLE, Precision
from proofs_checks.properties.rounding_errors import (
    RUNS,
    UNJUDGED,
    UNROUNDED,
    RoundingEstimate,
    Unfair,
    normal_like,
)
from proofs_checks.properties.shortfalls import RESIDUALS, is_degenerate, sides_of
from theory.language import Fact, Inclusion, PlainFact, Relation, Scope, Term
from theory.language.binders import free_names
from theory.values.array_function import Calculator

MOST_ENTRIES = 10**6  # of one term
_SIZE_DRAWS = 60
_SLACK = 1e-11  # of the sides of a hypothesis


class Calculators:
    """One for each term, since each keeps its plans."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self._of = scope, cache(lambda term: Calculator(term, scope))

    def value(self, term: Term, sizes: Sizes, arrays: Mapping[str, Array], after: Any = None) -> Array:
        values: dict[str, Any] = {name: size for name, size in sizes.items() if name in self.scope.sizes}
        for name, array in arrays.items():
            if name in self.scope.names:
                values[name] = int(array[0, 0]) if self.scope.variable(name).index_of else array
        try:
            return self._of(term).floats(values, after, checked=False)
        except ValueError:  # it has no value here
            raise Unfair from None


class Calculated(RoundingEstimate):
    """The noise is always that of double precision, and its effect is then scaled up."""

    def __init__(
        self,
        calculators: Calculators,
        sizes: Sizes,
        arrays: Mapping[str, Array],
        precision: Precision,
        computed: Mapping[str, Array] | None = None,
    ) -> None:
        super().__init__(precision, precision.noise)
        self.calculators, self.sizes, self._factored = calculators, sizes, dict[int, Array]()
        spectra = (np.linalg.svd(x, compute_uv=False) for x in arrays.values() if x.any())
        conditions = (x[0] / x[x > x[0] * DOUBLE.plain_rank][-1] for x in spectra)
        self.input_condition = float(max(conditions, default=1.0))
        self.hazard = self.input_condition**2
        arrays = {**arrays, **(computed or {})}
        indices = {x.name for x in calculators.scope.variables if x.index_of}
        self.arrays = [dict(arrays)]
        self.arrays += [
            {name: x if name in indices else self._shaken(x) for name, x in arrays.items()}
            for _ in range(RUNS)
        ]

    def _shaken(self, array: Array) -> Array:
        return array + DOUBLE.noise * np.abs(array).max() * normal_like(self.random, array)

    def _after(self, op: str, args: list[Any], result: Any) -> Any:
        if op == "exp":
            self.hazard = max(self.hazard, np.exp(np.abs(args[0]).max()))
        if op == "solve":
            self._factored[id(args[0])] = args[0].matrix
        return (
            result * (1 + DOUBLE.noise * normal_like(self.random, result)) if op not in UNROUNDED else result
        )

    def runs(self, term: Term) -> Array:
        plain = self.calculators.value(term, self.sizes, self.arrays[0])
        noisy = [self.calculators.value(term, self.sizes, arrays, self._after) for arrays in self.arrays[1:]]
        return plain + (np.array([plain, *noisy]) - plain) * (self.noise / DOUBLE.noise)

    def condition(self) -> float:
        return float(max([self.input_condition, *map(np.linalg.cond, self._factored.values())]))

    def reference(self, term: Term) -> Array:
        return self.calculators.value(term, self.sizes, self.arrays[0])

    def move_indices(self, places: Mapping[str, int]) -> None:
        for arrays in self.arrays:
            arrays.update({name: np.array([[float(place)]]) for name, place in places.items()})


def large_sizes(
    generator: Generator, choices: Choices, fixed: Mapping[str, int], largest: int
) -> Sizes | None:
    """Near the bound, on the way to it, or small beside the others."""
    sizing = generator.sizing

    def one() -> int:
        power = 1 << largest.bit_length() - 1  # where blocks begin and end
        near = (
            largest,
            largest,
            largest - choices.choose(1 + largest // 8),
            min(power + choices.choose(2), largest),
        )
        smaller = (1 + choices.choose(largest), *(round(largest ** (choices.choose(k) / 10)) for k in (5, 9)))
        return pick(choices, (*near, *smaller))

    for _ in range(_SIZE_DRAWS):
        wanted = {name: fixed.get(name) or one() for name in sizing.names}
        is_allowed = all(rule.test(wanted) for rule in sizing.rules)
        sizes = wanted if is_allowed else sizing.fit(list(wanted.values()))
        if sizes and all(sizes[name] == size for name, size in fixed.items()):
            entries = max((rows.at(sizes) * cols.at(sizes) for rows, cols in sizing.shapes), default=1)
            if entries <= MOST_ENTRIES:
                return sizes
    return None


def large_arrays(generator: Generator, choices: Choices, sizes: Sizes) -> dict[str, Array]:
    random, arrays = np.random.default_rng(choices.choose(2**32)), {}
    for variable in generator.graph.scope.variables:
        name = variable.name
        if variable.index_of:
            arrays[name] = np.array([[1.0 + choices.choose(variable.index_of.at(sizes))]])
        else:
            arrays[name] = dense(random, *generator.shape(name, sizes), generator.kinds[name])
    return arrays


def meeting_hypotheses(
    calculators: Calculators, sizes: Sizes, arrays: dict[str, Array]
) -> dict[str, Array] | None:
    """The arrays, or None. An equation first gives a value to a variable that stands alone on one side."""
    hypotheses = [fact for fact in calculators.scope.hypotheses if free_names(fact.terms)]
    try:
        for fact in hypotheses:
            if isinstance(fact, Relation) and fact.op == "=":
                for side, other in (fact.terms[::-1], fact.terms):
                    if side.op == "var" and side.value not in free_names([other]):
                        arrays = arrays | {side.value: calculators.value(other, sizes, arrays)}
                        break
        return arrays if all(_holds(calculators, sizes, arrays, fact) for fact in hypotheses) else None
    except UNJUDGED:
        return None


def _holds(calculators: Calculators, sizes: Sizes, arrays: dict[str, Array], fact: Fact) -> bool:
    if not isinstance(fact, PlainFact | Inclusion):
        return False
    kind, terms = sides_of(fact)
    first, *rest = (calculators.value(term, sizes, arrays) for term in terms)
    matrix, size = first - sum(rest), max(np.abs(side).max() for side in (first, *rest))
    is_near = np.abs(RESIDUALS[kind](matrix)).max() <= _SLACK * size
    return bool(is_near) and not is_degenerate(kind, matrix, 1 / DOUBLE.tame.definite_condition)
