"""One function against its formulas, at one case."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from proofs_checks.exact.numerical.floats import Array, to_array
from proofs_checks.properties.calling import Formulas, Misfit, NamedCall, Outputs, as_matrix, one_scope
from proofs_checks.properties.cases import in_form
from proofs_checks.properties.harness import Harness, Mismatch, PassedInstance
from proofs_checks.properties.large import Calculated
from proofs_checks.properties.noisy import Noisy
from proofs_checks.properties.options import Options
from proofs_checks.properties.precision import DOUBLE, SINGLE
from proofs_checks.properties.reference import for_reference
from proofs_checks.properties.rounding_errors import SAFETY, UNJUDGED, RoundingEstimate, Target, Unfair
from proofs_checks.properties.scatter import Scatter
from proofs_checks.properties.stability import Stable
from theory import Formula
from theory.language import show
from theory.language.graphs import below

_NOISE = 8  # times the function's own noise
_PLAINLY = 2.0**-6  # of the floor


def _duty(formula: Formula) -> str:
    term = formula.term
    return f"implement {show(term)}" + (f" = {show(term.args[0])}" if term.op == "ref" else "")


def _reach(inputs: dict[str, Any]) -> float:
    """A bound on a product of the inputs and of their reciprocals."""
    sizes = [float(np.abs(value).max()) for value in inputs.values() if not isinstance(value, int)]
    return prod(max(size, 1 / size) for size in sizes if size)


class Comparison(Harness):
    def __init__(self, function: Callable[..., Any], formulas: Formulas, options: Options) -> None:
        outputs = Outputs(formulas, Formula, 'a formula such as model["b"]')
        self.formulas: list[Formula] = outputs.parts
        scope, terms = one_scope(self.formulas), [formula.term for formula in self.formulas]
        answers = [term.value for term in terms if term.op == "ref"]
        super().__init__(NamedCall(function, scope, answers), outputs, scope, terms, options)
        self.nodes = [self.generator.graph.node(term) for term in terms]
        self.duty = _duty(self.formulas[0])

    def judge(self, case: PassedInstance) -> bool:
        return self._is_plainly_right(case) or self.compare(case) is not None

    def _is_plainly_right(self, case: PassedInstance) -> bool:
        """Most results are far within the floor of the tolerance, so the rest of it need not be estimated."""
        if case.arrays is not None or self.options.rtol:
            return False
        try:
            with np.errstate(all="ignore"):
                point = for_reference(self.in_units(case))
                values = [to_array(point.value(node)) for node in self.nodes]
                results = self.results(case, self.inputs(case))
                shares = [
                    np.abs(as_matrix(result, formula.term.shape, value.shape) - value).max()
                    / np.abs(value).max()
                    for result, formula, value in zip(results, self.formulas, values, strict=True)
                ]
        except (*UNJUDGED, Mismatch, Misfit):
            return False
        return all(share <= _PLAINLY * self.precision.floor for share in shares)

    def compare(self, case: PassedInstance) -> list[Target] | None:
        """The targets that the function met, or None if the case is set aside."""
        wanted = self.targets(case)
        if wanted is None:
            return None
        inputs = self.inputs(case)
        try:
            results = self.results(case, inputs)
        except Unfair:
            return None
        met = [
            self._met(case, inputs, place, *pair)
            for place, pair in enumerate(zip(results, wanted, strict=True))
        ]
        return [target for target in met if target] if all(met) else None

    def targets(self, case: PassedInstance) -> list[Target] | None:
        """One for each formula, or None if the case is too ill-conditioned to judge by."""
        try:
            with np.errstate(all="ignore"):
                estimate = self._estimate(case)
                found = [estimate.target(formula.term, self.options.rtol) for formula in self.formulas]
        except UNJUDGED:
            return None
        return found if all(map(self._is_useful, found)) else None

    def _estimate(self, case: PassedInstance) -> RoundingEstimate:
        if case.arrays is not None:
            return Calculated(self.calculators, case.instance.sizes, case.arrays, self.precision)
        if case.is_hard:
            return Stable(self.in_units(case), self.precision)
        return Noisy(self.in_units(case), self.precision, case.units)

    def _is_useful(self, target: Target) -> bool:
        return bool(target.allowance < (self.options.useless * np.abs(target.value).max() or np.inf))

    def _met(
        self, case: PassedInstance, inputs: dict[str, Any], place: int, result: Any, target: Target
    ) -> Target | None:
        """The target, with the allowance that the result needed; or None if the case is set aside."""
        formula = self.formulas[place]
        shape = formula.term.shape

        def failure(kind: str, cause: str, got: Array = None, **details: Any) -> Mismatch:
            got = got if got is None or got.dtype.kind == "c" else in_form(got, shape)
            return Mismatch(
                kind, cause, case, inputs, _duty(formula), in_form(target.value, shape), got, **details
            )

        try:
            got = as_matrix(result, shape, target.value.shape)
        except Misfit as misfit:
            raise failure("shape", str(misfit)) from None
        if not np.isfinite(got).all():
            raise failure("finite", f"its result holds {'NaN' if np.isnan(got).any() else 'infinity'}", got)
        miss = float(np.abs(got - target.value).max())
        if miss <= target.allowance:
            self.margin = max(self.margin, miss and miss / target.allowance)
            return target
        if (allowance := self._excuse(case, inputs, place, got, target, miss)) >= miss:
            widened = Target(target.value, allowance)
            return widened if self._is_useful(widened) else None
        cause = f"it is off by {miss:.3g}, where rounding explains {target.allowance:.2g} at most"
        excess = miss / target.allowance if target.allowance else np.inf
        raise failure("value", cause, got, excess=excess, notes=self._notes(result))

    def _excuse(
        self,
        case: PassedInstance,
        inputs: dict[str, Any],
        place: int,
        got: Array,
        target: Target,
        miss: float,
    ) -> float:
        """The allowance once the function's own behaviour is seen. It is infinite where nothing bounds it."""

        def run(moved: dict[str, Any]) -> Array | None:
            try:
                other = as_matrix(
                    self.results(case, moved)[place], self.formulas[place].term.shape, got.shape
                )
            except (Mismatch, Misfit, Unfair):
                return None
            return other if np.isfinite(other).all() else None

        scatter, size = Scatter(run, inputs, got, self.precision), np.abs(target.value).max()
        allowance = target.allowance
        if defines := [name for name, term in self.call.terms.items() if term.op == "ref"]:
            allowance += scatter.from_rounding(defines)
        if miss <= allowance:
            return allowance
        if case.is_hard and miss <= self.precision.doubt * allowance:
            return np.inf
        if size:
            is_small = miss <= self.precision.erratic * size and not (case.is_hard or self.options.rtol)
            return miss if is_small and scatter.is_noise(miss, _NOISE) else allowance
        if miss <= SAFETY * self.precision.unit + self.options.rtol * _reach(inputs):
            return miss
        # Zero has no scale. The inputs give one, but only in plain units.
        if case.exponents or case.is_hard or case.arrays:
            return np.inf if self.options.rtol or scatter.is_noise(miss, self.precision.bias) else allowance
        is_small = miss <= self.precision.erratic * _reach(inputs)
        return miss if is_small and scatter.is_noise(miss, self.precision.bias) else allowance

    def _notes(self, result: Any) -> list[str]:
        notes = []
        if unseen := self._unseen():
            notes.append(f"The formula also depends on {', '.join(unseen)}, which the function is not given.")
        if self.precision is DOUBLE and getattr(result, "dtype", None) == SINGLE.dtype:
            notes.append("The result is in single precision. If that is meant, give `dtype=np.float32`.")
        return notes

    def _unseen(self) -> list[str]:
        """The variables that the formulas read, and that neither a parameter nor an equation tells of."""
        graph = self.generator.graph
        given = [graph.node(term) for term in self.call.terms.values()]
        equations = [goal.node for goal in self.generator.conditions if goal.kind == "zero"]
        seen = {node.value for node in below(given + equations) if node.op == "var"}
        return sorted({name for node in self.nodes for name in node.reads} - seen - set(graph.inverses))
