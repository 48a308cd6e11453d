"""One function against its formulas, at one instance."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from proofs_checks.exact import Choices, Instance
from proofs_checks.exact.choices import chance
from proofs_checks.exact.evaluation import Point
from proofs_checks.exact.graph import below
from proofs_checks.exact.numerical.floats import Array, to_array
from proofs_checks.properties.calling import Formulas, Misfit, NamedCall, Outputs, as_matrix
from proofs_checks.properties.cases import as_code, in_form
from proofs_checks.properties.sampler import TAME, Sampler
from proofs_checks.properties.scaling import Exponents
from proofs_checks.properties.tolerance import Target, targets
from theory import Formula
from theory.language import show


class Scaled(NamedTuple):
    """An instance of moderate size, and the units in which it is passed."""

    instance: Instance
    exponents: Exponents


@dataclass(frozen=True)
class Mismatch:
    """`kind` tells one fault from another, so that shrinking keeps to the one that was found."""

    kind: str
    cause: str
    case: Scaled
    inputs: dict[str, Any]
    formula: Formula
    expected: Array
    got: Array | None = None
    error: Exception | None = None
    excess: float = np.inf  # the error over its allowance


class Harness:
    """Use it under `precisely()`. `margin` is the largest share of its allowance that a passing case used."""

    def __init__(
        self,
        function: Callable[..., Any],
        formulas: Formulas,
        sizes: Mapping[str, int] | None = None,
        largest: int = 6,
    ) -> None:
        self.outputs = Outputs(formulas)
        self.call = NamedCall(function, self.outputs.scope, [x.term for x in self.outputs.formulas])
        self.terms = [*(formula.term for formula in self.outputs.formulas), *self.call.terms.values()]
        self.sampler = Sampler(self.outputs.scope, TAME, self.terms, sizes=sizes, largest=largest)
        self.generator = self.sampler.generator
        self.nodes = [self.generator.graph.node(formula.term) for formula in self.outputs.formulas]
        self.margin = 0.0

    def draw(self, choices: Choices, largest: int = 0) -> Scaled | None:
        point = self.sampler.draw(choices, largest)
        if point is None:
            return None
        if chance(choices, 1, 10):
            point = self.sampler.graded(choices, point)
        elif chance(choices, 1, 6):
            point = self.sampler.lengthened(choices, point)
        return Scaled(
            point.instance(), self.sampler.units.draw(choices, point) if chance(choices, 7, 10) else {}
        )

    def point(self, instance: Instance) -> Point:
        return self.generator.point(instance.sizes, instance.values)

    def inputs(self, point: Point) -> dict[str, Any]:
        """Fresh arguments for the function."""
        return {
            name: point.sizes[name]
            if term.op == "size"
            else in_form(to_array(point.value(self.generator.graph.node(term))), term.shape)
            for name, term in self.call.terms.items()
        }

    def judge(self, case: Scaled) -> Mismatch | list[Target] | None:
        """How the function fails, or the targets that it met, or None if the case is set aside."""
        point = self.sampler.in_units(self.point(case.instance), case.exponents)
        wanted = None if point is None else targets(point, self.nodes, case.exponents)
        if point is None or wanted is None:
            return None
        inputs, formulas = self.inputs(point), self.outputs.formulas
        passed = {name: x.copy() if isinstance(x, np.ndarray) else x for name, x in inputs.items()}

        def failure(kind: str, cause: str, place: int = 0, **details: Any) -> Mismatch:
            return Mismatch(kind, cause, case, inputs, formulas[place], wanted[place].value, **details)

        try:
            results = self.outputs.split(self.call(passed))
        except Misfit as misfit:
            return failure("shape", str(misfit))
        except Exception as error:
            return failure(type(error).__name__, f"it raised {type(error).__name__}: {error}", error=error)
        for name, value in inputs.items():
            if not np.array_equal(passed[name], value):
                return failure("changed", f"it changed its input {name}, to {as_code(passed[name])}")
        for place, (result, formula, target) in enumerate(zip(results, formulas, wanted, strict=True)):
            try:
                got = as_matrix(result, formula.term.shape, target.value.shape)
            except Misfit as misfit:
                return failure("shape", str(misfit), place)
            if not np.isfinite(got).all():
                cause = f"its result holds {'NaN' if np.isnan(got).any() else 'infinity'}"
                return failure("finite", cause, place, got=got)
            miss, allowance = float(np.abs(got - target.value).max()), target.allowance
            if miss > allowance:
                cause = f"it is off by {miss:.3g}, where rounding explains {allowance:.2g} at most"
                return failure(
                    "value", cause, place, got=got, excess=miss / allowance if allowance else np.inf
                )
            if miss:
                self.margin = max(self.margin, miss / allowance)
        return wanted

    def report(self, failure: Mismatch) -> str:
        """What went wrong, and the input as code to paste."""
        formula, shape = failure.formula, failure.formula.term.shape
        written = show(formula.term) + (
            f" = {show(formula.term.args[0])}" if formula.term.op == "ref" else ""
        )
        sizes = ", ".join(f"{name} = {size}" for name, size in failure.case.instance.sizes.items())
        lines = [
            f"{self.call.name} does not implement {written}: {failure.cause}",
            f"The smallest failing input that was found{sizes and f' ({sizes})'}:",
            "",
            "    import numpy as np",
            *(f"    {name} = {as_code(value)}" for name, value in failure.inputs.items()),
            f"    expected = {as_code(in_form(failure.expected, shape))}",
            f"    {self.call}",
        ]
        if failure.got is not None:
            got = failure.got if failure.got.dtype.kind == "c" else in_form(failure.got, shape)
            lines[-1] += f"  # gave {as_code(got)}"
        if failure.kind == "value" and (unseen := self._unseen()):
            lines += [
                "",
                f"The formula also depends on {', '.join(unseen)}, which the function is not given.",
            ]
        return "\n".join(lines)

    def _unseen(self) -> list[str]:
        """The variables that the formulas read, and that neither a parameter nor an equation tells of."""
        given = [self.generator.graph.node(term) for term in self.call.terms.values()]
        equations = [goal.node for goal in self.generator.conditions if goal.kind == "zero"]
        seen = {node.value for node in below(given + equations) if node.op == "var"}
        return sorted({name for node in self.nodes for name in node.reads} - seen)
