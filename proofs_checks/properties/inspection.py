"""One function against the facts that its results must meet, at one case."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from proofs_checks.exact import Choices, Generator
from proofs_checks.exact import matrices as mx
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import Condition
from proofs_checks.exact.numerical.floats import Array, to_array
from proofs_checks.exact.stating import condition, truth
from proofs_checks.properties.calling import Misfit, NamedCall, Outputs, as_array, as_matrix
from proofs_checks.properties.cases import in_form, to_exact
from proofs_checks.properties.duties import Duties, scope_with
from proofs_checks.properties.harness import Harness, Mismatch, Options, Trial
from proofs_checks.properties.reference import for_reference
from proofs_checks.properties.scaling import Exponents, UnitSpace
from proofs_checks.properties.shortfalls import NORMALISED, RESIDUALS, is_degenerate
from proofs_checks.properties.tolerance import SAFETY, UNJUDGED, Noisy, Unfair, is_blurred
from theory import Model
from theory.language import Fact, Quantified, Statement, Variable, show, terms_of
from theory.language.binders import bound_name, free_names


class _Breach(NamedTuple):
    fact: Fact
    cause: str
    excess: float = np.inf


def _plain_facts(facts: Sequence[Fact]) -> Iterator[Fact]:
    for fact in facts:
        yield from _plain_facts(fact.body.facts) if isinstance(fact, Quantified) else [fact]


def _asked(statement: Statement, point: Point, indices: Sequence[Variable]) -> Iterator[tuple[Fact, Point]]:
    """Each plain fact that a statement asks for, at each value of these indices and of those it binds."""
    ranges = [range(1, index.index_of.at(point.sizes) + 1) for index in indices if index.index_of]
    for places in product(*ranges):
        at = point.changed({x.name: mx.scalar(place) for x, place in zip(indices, places, strict=True)})
        for link in statement.links:
            if all(truth(at, fact) for fact in (*(f for x in indices for f in x.range), *link.premises)):
                for fact in link.conclusions:
                    if isinstance(fact, Quantified):
                        bound = [point.graph.variables[bound_name(term)] for term in fact.bound]
                        yield from _asked(fact.body, at, bound)
                    else:
                        yield fact, at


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
        self.goals = {fact: condition(self.graph, fact) for fact in _plain_facts(duties.facts)}
        self.fixed = [self.graph.node(term) for term in self.terms]
        self._units = UnitSpace(whole, [*self.fixed, *(goal.node for goal in self.goals.values())])
        self._looped = [
            [x for x in duties.looped if x.name in scope.facts_depend_on(statement.facts)]
            for statement in duties.statements
        ]

    def units(self, choices: Choices, point: Point) -> Exponents:
        """They keep the facts in balance, as if the results were inputs too."""
        if not self.options.units:
            return {}
        whole = Point(self.graph, point.sizes | dict.fromkeys(self.duties.found, 1), point.values)
        exponents = self._units.draw(choices, whole, self.precision.reach)
        return {name: e for name, e in exponents.items() if name in point.values}

    def judge(self, case: Trial) -> bool:
        point = self.in_units(case)
        if point is None:
            return False
        try:
            with np.errstate(all="ignore"):
                hazard = self._hazard(case, for_reference(Point(self.graph, point.sizes, point.values)))
        except UNJUDGED:
            return False
        inputs = self.inputs(point)
        sizes, values = self._read(case, inputs, point.sizes)
        exact = {name: to_exact(value) for name, value in values.items() if value.size}
        whole = for_reference(Point(self.graph, sizes, point.values | exact, point.meter))
        try:
            with np.errstate(all="ignore"):
                breach = self._first_breach(case, whole, hazard)
        except UNJUDGED:
            return False
        if breach is None:
            return bool(exact)
        if self._has_blurred_rank(whole):
            return False
        got = tuple(in_form(values[x.name], x.shape) for x in self.duties.results)
        duty = f"meet {show(breach.fact)}"
        raise Mismatch(duty, breach.cause, case, inputs, duty, got=got, excess=breach.excess)

    def _noisy(self, case: Trial, point: Point) -> Noisy:
        units = {name: 2.0**e for name, e in case.exponents.items()}
        return Noisy(point, self.precision, units, self.outputs.parts)

    def _hazard(self, case: Trial, point: Point) -> float:
        """What an honest route may lose, as a share of the size of a fact's terms."""
        noisy, precision = self._noisy(case, point), self.precision
        for node in self.fixed:
            noisy.value(node)
        share = precision.hazard * max(noisy.hazard, noisy.input_condition**2)
        if case.is_hard:
            share = 0
        share += precision.floor + self.options.rtol * noisy.inverted_condition()
        if not share < self.options.useless:
            raise Unfair
        return share

    def _read(
        self, case: Trial, inputs: dict[str, Any], given: dict[str, int]
    ) -> tuple[dict[str, int], dict[str, Array]]:
        """All the sizes, and each result as a real matrix."""
        sizes, values = dict(given), {}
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

    def _first_breach(self, case: Trial, point: Point, share: float) -> _Breach | None:
        """A fact about a result that is empty asks nothing."""
        noisy = self._noisy(case, point)
        empty = {name for name in self.outputs.parts if name not in point.values}
        unjudged = None
        for statement, indices in zip(self.duties.statements, self._looped, strict=True):
            if empty.isdisjoint(free_names(terms_of(statement.facts))):
                for fact, at in _asked(statement, point, indices):
                    noisy.move_indices(at)
                    try:
                        if breach := self._breach(case, fact, noisy, share):
                            return breach
                    except UNJUDGED as error:  # another fact may still show the fault
                        unjudged = error
        if unjudged:
            raise unjudged
        return None

    def _breach(self, case: Trial, fact: Fact, noisy: Noisy, share: float) -> _Breach | None:
        goal = self.goals[fact]
        runs = noisy.runs(goal.node)
        residuals = RESIDUALS[goal.kind](runs)
        if not np.isfinite(residuals[0]).all():
            return _Breach(fact, "a part of it does not exist")
        miss = float(np.abs(residuals[0]).max())
        deviation = max(np.abs(x[1:] - x[0]).max() for x in (runs, residuals))
        allowance = deviation * (SAFETY + share / self.precision.noise)
        # Results that are far too large would otherwise widen their own tolerance.
        if not allowance <= (most := self._most(goal, noisy)):
            if case.is_hard:
                raise Unfair
            allowance = most
        if miss > allowance:
            cause = f"it is off by {miss:.3g}, where rounding explains {allowance:.2g} at most"
            return _Breach(fact, cause, miss / allowance if allowance else np.inf)
        if is_degenerate(goal.kind, runs[0], 0 if case.is_hard else self.precision.unit):
            return _Breach(fact, "it is singular or zero")
        self.margin = max(self.margin, miss and miss / allowance)
        return None

    def _most(self, goal: Condition, noisy: Noisy) -> float:
        """The largest allowance that tests anything, where the inputs alone decide one side of a fact."""
        if goal.kind in NORMALISED:
            return self.options.useless
        for side in goal.sides:
            runs = noisy.runs(side)
            if side.reads.isdisjoint(self.outputs.parts) and (size := np.abs(runs[0]).max()):
                deviation = np.abs(runs[1:] - runs[0]).max()
                return (
                    float(self.options.useless * size + SAFETY * deviation)
                    if size > SAFETY * deviation
                    else np.inf
                )
        return np.inf

    def _has_blurred_rank(self, point: Point) -> bool:
        """Whether a matrix is singular, but not plainly so in floating point."""
        ranked = [(x, x.rank()) for x in map(point.value, self.fixed) if mx.is_exact(x)]
        singular = [(to_array(x), rank) for x, rank in ranked if rank < min(mx.shape(x))]
        return any(is_blurred(array, rank, self.precision) for array, rank in singular)
