"""One function against the facts that its results must meet, at one case."""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from proofs_checks.exact import Choices, Generator
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.numerical.floats import Array, to_array
from proofs_checks.exact.sizing import Sizes
from proofs_checks.exact.stating import condition, truth
from proofs_checks.properties.calling import Misfit, NamedCall, Outputs, as_array, as_matrix
from proofs_checks.properties.cases import in_form, to_exact
from proofs_checks.properties.duties import Duties, scope_with
from proofs_checks.properties.harness import Harness, Mismatch, PassedInstance
from proofs_checks.properties.large import Calculated, Calculators
from proofs_checks.properties.noisy import Noisy, is_blurred
from proofs_checks.properties.options import Options
from proofs_checks.properties.reference import at_places, for_reference
from proofs_checks.properties.rounding_errors import SAFETY, UNJUDGED, RoundingEstimate, Unfair
from proofs_checks.properties.scaling import Exponents, UnitSpace
from proofs_checks.properties.shortfalls import NORMALISED, RESIDUALS, is_degenerate, sides_of
from proofs_checks.properties.stability import Stable
from theory import Model
from theory.language import Fact, Inclusion, PlainFact, Quantified, Statement, Variable, show, terms_of
from theory.language.binders import bound_name, free_names

_MOST_PLACES = 40  # values of the indices at which one statement is tried


class _Breach(NamedTuple):
    fact: Fact
    cause: str
    excess: float = np.inf


def _deviation(runs: Array) -> float:
    return float(np.abs(runs[1:] - runs[0]).max())


def _plain_facts(facts: Sequence[Fact]) -> Iterator[Fact]:
    for fact in facts:
        yield from _plain_facts(fact.body.facts) if isinstance(fact, Quantified) else [fact]


def _places(indices: Sequence[Variable], sizes: Sizes) -> list[dict[str, int]]:
    """All values of some indices, or where they are too many, the first, the last and some between."""
    if not indices:
        return [{}]
    lengths = [index.index_of.at(sizes) for index in indices if index.index_of]
    steps = {k * (prod(lengths) - 1) // (_MOST_PLACES - 1) for k in range(_MOST_PLACES)}
    chosen = zip(*np.unravel_index(sorted(steps), lengths), strict=True)
    return [{x.name: 1 + int(k) for x, k in zip(indices, place, strict=True)} for place in chosen]


def _asked(
    statement: Statement, point: Point, indices: Sequence[Variable], outer: dict[str, int]
) -> Iterator[tuple[Fact, dict[str, int]]]:
    """Each plain fact that a statement asks for, with the values of these indices and of those it binds."""
    for inner in _places(indices, point.sizes):
        places = outer | inner
        at = at_places(point, places) if places else point
        for link in statement.links:
            premises = [*(fact for index in indices for fact in index.range), *link.premises]
            if free_names(terms_of(premises)) <= at.values.keys() and all(truth(at, x) for x in premises):
                for fact in link.conclusions:
                    if isinstance(fact, Quantified):
                        bound = [point.graph.variables[bound_name(term)] for term in fact.bound]
                        yield from _asked(fact.body, point, bound, places)
                    else:
                        yield fact, places


class Inspection(Harness):
    duty = "meet its claims"

    def __init__(
        self, function: Callable[..., Any], model: Model, returns: Any, section: str | None, options: Options
    ) -> None:
        outputs = Outputs(returns, str, 'the name of a result, such as "L"')
        if len(set(outputs.parts)) < len(outputs.parts):
            raise ValueError("each result needs a name of its own")
        scope = scope_with(model, outputs.parts, section)
        derived = [x.name for x in scope.definitions if x.body and free_names([x.body]) & set(outputs.parts)]
        call = NamedCall(function, scope, [*outputs.parts, *derived])
        self.duties = duties = Duties(scope, outputs.parts, [*call.terms, *(options.sizes or {})])
        super().__init__(call, outputs, duties.given, duties.fixed_parts(), options)

        whole = Generator(scope, terms=self.terms)  # of inputs and results, for its graph
        self.graph = whole.graph
        goals = [condition(self.graph, fact).node for fact in _plain_facts(duties.facts)]
        self._units = UnitSpace(whole, [*map(self.graph.node, self.terms), *goals])
        self._calculators = Calculators(scope)
        self._looped = [
            [x for x in duties.looped if x.name in scope.facts_depend_on(statement.facts)]
            for statement in duties.statements
        ]

    def units(self, choices: Choices, point: Point) -> Exponents:
        """They keep the facts in balance, as if the results were inputs too."""
        whole = Point(self.graph, point.sizes | dict.fromkeys(self.duties.found, 1), point.values)
        exponents = self.units_from(self._units, choices, whole)
        return {name: e for name, e in exponents.items() if name in self.generator.kinds}

    def judge(self, case: PassedInstance) -> bool:
        try:
            with np.errstate(all="ignore"):
                share = self._share(self._estimate(case, self._point(case, {}, {}), {}))
            inputs = self.inputs(case)
            sizes, values = self._read(case, inputs)
        except UNJUDGED:
            return False
        filled = {name: value for name, value in values.items() if value.size}
        if case.arrays is not None and len(filled) < len(values):
            return False
        point = self._point(case, sizes, filled)
        try:
            with np.errstate(all="ignore"):
                breach = self._first_breach(case, point, filled, share)
        except UNJUDGED:
            return False
        if breach is None:
            return bool(filled)
        if case.arrays is None and self._has_blurred_rank(point):
            return False
        got = tuple(in_form(values[x.name], x.shape) for x in self.duties.results)
        duty = f"meet {show(breach.fact)}"
        raise Mismatch(duty, breach.cause, case, inputs, duty, got=got, excess=breach.excess)

    def _point(self, case: PassedInstance, sizes: Sizes, results: dict[str, Array]) -> Point:
        """Of the inputs and these results. That of a large case has only its sizes."""
        values = {}
        if case.arrays is None:
            values = self.in_units(case).values | {name: to_exact(x) for name, x in results.items()}
        return for_reference(Point(self.graph, case.instance.sizes | sizes, values, self.generator.meter))

    def _estimate(self, case: PassedInstance, point: Point, results: dict[str, Array]) -> RoundingEstimate:
        if case.arrays is not None:
            return Calculated(self._calculators, point.sizes, case.arrays, self.precision, results)
        if case.is_hard:
            return Stable(point, self.precision)
        return Noisy(point, self.precision, case.units, results)

    def _share(self, estimate: RoundingEstimate) -> float:
        """What an honest route may lose, as a share of the size of a fact's terms. The inputs decide it."""
        for term in self.terms:
            estimate.runs(term)
        share = estimate.share(self.options.rtol, max(estimate.hazard, estimate.input_condition**2))
        if not share < self.options.useless:
            raise Unfair
        return share

    def _read(self, case: PassedInstance, inputs: dict[str, Any]) -> tuple[Sizes, dict[str, Array]]:
        """All the sizes, and each result as a real matrix."""
        sizes, values = dict(case.instance.sizes), {}
        for variable, result in zip(self.duties.results, self.results(case, inputs), strict=True):
            try:
                lengths = (*as_array(result).shape, 1, 1)
                for size, length in zip(variable.shape, lengths, strict=False):
                    if str(size) in self.duties.found:
                        sizes.setdefault(str(size), length)
                value = as_matrix(result, variable.shape, tuple(size.at(sizes) for size in variable.shape))
            except Misfit as misfit:
                raise Mismatch("shape", f"as {variable.name}, {misfit}", case, inputs) from None
            if not np.isfinite(value).all():
                raise Mismatch("finite", f"{variable.name} holds NaN or infinity", case, inputs, got=value)
            if np.abs(value.imag).max(initial=0) > self.precision.floor * np.abs(value).max(initial=0):
                raise Mismatch("complex", f"{variable.name} is not real", case, inputs, got=value)
            values[variable.name] = value.real
        return sizes, values

    def _first_breach(
        self, case: PassedInstance, point: Point, results: dict[str, Array], share: float
    ) -> _Breach | None:
        """A fact about a result that is empty asks nothing."""
        estimate, unjudged = self._estimate(case, point, results), None
        empty = set(self.outputs.parts) - results.keys()
        for statement, indices in zip(self.duties.statements, self._looped, strict=True):
            for fact, places in _asked(statement, point, indices, {}):
                if empty and empty & free_names(fact.terms):
                    continue
                if places:
                    estimate.move_indices(places)
                try:
                    if breach := self._breach(case, fact, estimate, share):
                        return breach
                except UNJUDGED as error:  # another fact may still show the fault
                    unjudged = error
        if unjudged:
            raise unjudged
        return None

    def _breach(
        self, case: PassedInstance, fact: Fact, estimate: RoundingEstimate, share: float
    ) -> _Breach | None:
        assert isinstance(fact, PlainFact | Inclusion)
        kind, terms = sides_of(fact)
        sides = [estimate.runs(term) for term in terms]
        runs = sides[0] - sum(sides[1:])
        residuals = RESIDUALS[kind](runs)
        if not np.isfinite(residuals[0]).all():
            return _Breach(fact, "a part of it does not exist")
        miss = float(np.abs(residuals[0]).max())
        deviation = max(_deviation(x) for x in (*sides, residuals))
        # The deviation tells the size of the terms, also where they cancel. In a hard case it tells far more.
        size = max(np.abs(x[0]).max() for x in sides) if case.is_hard else deviation / estimate.noise
        allowance = deviation * (SAFETY + self.options.rtol / estimate.noise) + share * size
        # Results that are far too large would otherwise widen their own tolerance.
        known = [x for term, x in zip(terms, sides, strict=True) if term in self.terms]
        if not allowance <= (most := self._most(kind, known)):
            if case.is_hard:
                raise Unfair
            allowance = most
        if miss > allowance:
            if case.is_hard and miss <= self.precision.doubt * allowance:
                raise Unfair
            cause = f"it is off by {miss:.3g}, where rounding explains {allowance:.2g} at most"
            return _Breach(fact, cause, miss / allowance if allowance else np.inf)
        if is_degenerate(kind, runs[0], 0 if case.is_hard else self.precision.unit):
            return _Breach(fact, "it is singular or zero")
        self.margin = max(self.margin, miss and miss / allowance)
        return None

    def _most(self, kind: str, known: list[Array]) -> float:
        """The largest allowance that tests anything, from a side of a fact that the inputs alone decide."""
        if kind in NORMALISED:
            return self.options.useless
        for runs in known:
            if (size := np.abs(runs[0]).max()) > (noise := SAFETY * _deviation(runs)):
                return float(self.options.useless * size + noise)
        return np.inf

    def _has_blurred_rank(self, point: Point) -> bool:
        """Whether a matrix is singular, but not plainly so in floating point."""
        ranked = [(x, x.rank()) for x in map(point.value, map(self.graph.node, self.terms)) if mx.is_exact(x)]
        singular = [(to_array(x), rank) for x, rank in ranked if rank < min(mx.shape(x))]
        return any(is_blurred(array, rank, self.precision) for array, rank in singular)
