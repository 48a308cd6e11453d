"""All that one call runs, for inputs of given shapes: the hypotheses, what must exist, then the formula."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from theory.language import Fact, Property, Scope, Size, Term, Variable, show, subterms, terms_of
from theory.language.evident import is_semidefinite
from theory.language.graphs import below
from theory.language.operators import DERIVATIVES
from theory.language.printing import brief
from theory.language.properties import SEMIDEFINITE, gives
from theory.values import algebra as al
from theory.values import floating
from theory.values.algebra import Expr
from theory.values.hypotheses import Checks, Violated, check_operations
from theory.values.inputs import is_by_diagonal
from theory.values.operations import Array, step_operations
from theory.values.ordering import Scheduler, step
from theory.values.program import After, Failed, Instruction, Program, run
from theory.values.translation import Bindings, Translator

_MOST_REMEMBERED = 4096  # entries of the inputs at which a hypothesis last held
_PARTIAL = ("inverse", "reciprocal", "root", "sqrt", "log", "logdet", "realpower", "lmax", "lmin", "eig")
_FLOAT_FAULTS = {
    "reciprocal": "it divides by zero",
    "root": "a root is taken of a negative number",
    "log": "its argument is not positive",
    "entry_logdet": "its argument is not positive",
}
TOO_LARGE = "a number in it is too large for double precision"


class Singular(ValueError):
    """An inverse does not exist."""


@dataclass
class _Hypothesis:
    """Small inputs have their `places` here, and it is not run again while they are the `last` ones."""

    fact: Fact
    lines: list[Instruction]
    places: list[int] | None
    last: list[bytes] | None = None


def _size_names(terms: Collection[Term], scope: Scope) -> set[str]:
    names: set[str] = set()
    for part in subterms([*terms, *scope.laws_behind(terms)]):
        names.update(*(size.names for size in part.shape))
        if part.op in ("size", "sizepower"):
            names |= Size.of(part.value).names
    return names


def _names(x: Collection[Expr]) -> list[str]:
    return [part.value for part in below(x) if part.op == "input"]


class Plan:
    """`slack` is that of the hypotheses, and None leaves them unchecked."""

    def __init__(
        self,
        term: Term,
        scope: Scope,
        shapes: Mapping[Variable, tuple[int, ...]],
        sizes: Mapping[str, int],
        arithmetic: Any,
        slack: float | None,
        may_be_singular: bool,
    ) -> None:
        self.term, self.scope, self.sizes = term, scope, sizes
        self._given = {variable.name: shape for variable, shape in shapes.items()}
        self._refuse_sizes()
        self._translate = Translator(scope, sizes, may_be_singular)
        self._steps, self._done = Scheduler(), set[Expr]()
        self._program = Program(step_operations(arithmetic) | check_operations(arithmetic))
        known = [v for v in scope.variables if _size_names([v.term], Scope()) <= sizes.keys()]
        self._inputs = {variable.name: self._input(variable) for variable in known}
        self._frame = Bindings({v.name: self._as_declared(v) for v in known})

        x = self._translate(term, self._frame)
        # The derivative of a determinant is taken through an inverse, which need not exist.
        ops = {part.op for part in subterms([term, *scope.laws_behind([term])])}
        self.inverts_for_derivative = bool(ops & DERIVATIVES and ops & {"det", "prod"})
        required = {one: written for one, written in self._translate.required.items() if not one.free}
        self._refuse_missing(_names([x, *required]))
        self._origins: dict[Expr, Term] = {}
        for one, written in required.items():
            for part in below([one]):
                if part.op in _PARTIAL and not part.free:
                    self._origins.setdefault(self._existence(part), written)
        result = self._steps(x)
        self._places = [self._place_of(name) for name in self._given]
        witnesses = self._witnesses(result) if arithmetic is floating else []
        self._first = self._program.lines(witnesses, self._done)
        self._finite = [self._program.place(one) for one in witnesses]
        self._hypotheses = [] if slack is None else list(self._checks(slack))
        self._lines = self._program.lines([*self._origins, result], self._done)
        self._result = self._program.place(result)

    def _input(self, variable: Variable) -> Expr:
        rows, cols = self._translate.shape(variable.term)
        if is_by_diagonal(variable, self._given.get(variable.name, ())):
            return al.diagonal(al.make("input", value=variable.name, shape=(rows, 1)))
        return al.make("input", value=variable.name, shape=(rows, cols))

    def _as_declared(self, variable: Variable) -> Expr:
        x = self._inputs[variable.name]
        if "diagonal" in variable.properties:
            return al.diagonal(al.diagonal_of(x))
        is_symmetric = any(gives(said, "symmetric") for said in variable.properties)
        return al.make("symmetric", x, shape=x.shape) if is_symmetric and not x.is_scalar else x

    def _place_of(self, name: str) -> tuple[int, tuple[int, int]]:
        x = below([self._inputs[name]])[0]
        return self._program.place(x), x.shape

    def _refuse_missing(self, needed: Collection[str]) -> None:
        missing = [v.name for v in self.scope.variables if v.name in needed and v.name not in self._given]
        if missing:
            raise TypeError(f"{brief(self.term)} needs a value for {', '.join(missing)}")

    def _refuse_sizes(self) -> None:
        if unknown := _size_names([self.term], self.scope).difference(self.sizes):
            needed = self.scope.depends_on([self.term])
            self._refuse_missing(
                [name for name in needed if _size_names([self.scope.variable(name).term], Scope()) & unknown]
            )
            raise TypeError(f"no array gives the size {min(unknown)}: pass {min(unknown)}=")
        parts = subterms([self.term])
        for size in sorted({*self.scope.dimensions, *(size for part in parts for size in part.shape)}):
            if size.names <= self.sizes.keys() and size.at(self.sizes) < 1:
                known = ", ".join(f"{name} = {self.sizes[name]}" for name in sorted(size.names))
                raise ValueError(f"the sizes and subscripts that are written need {size} >= 1, but {known}")

    def _witnesses(self, result: Expr) -> list[Expr]:
        """Steps that are finite only if the inputs are. X'X or X b, if needed anyway, stands for X."""
        inputs = [below([self._inputs[name]])[0] for name in self._given]
        found, needed = {x: x for x in inputs}, set(below([result]))
        for x, one in self._steps.known.items():
            if one.op == "mul" and one in needed:
                parts = [arg.args[0] if arg.op == "transpose" else arg for arg in one.args]
                if all(part in found for part in parts):
                    found |= {part: one for part in parts if x.rows * x.cols < part.rows * part.cols}
        return list(dict.fromkeys(found.values()))

    def _existence(self, x: Expr) -> Expr:
        return (
            step("require inverse", self._steps.factored(x.args[0])) if x.op == "inverse" else self._steps(x)
        )

    def _checks(self, slack: float) -> Iterator[_Hypothesis]:
        """Those of the section that speak only of what was given."""
        checks, laws = Checks(self._translate, self._steps, slack), [v.cov for v in self.scope.variables]
        for fact in dict.fromkeys(self.scope.hypotheses):
            names = self.scope.facts_depend_on([fact])
            if (
                not names <= self._given.keys()
                or not _size_names(terms_of([fact]), self.scope) <= self.sizes.keys()
            ):
                continue
            frame = self._frame
            if isinstance(fact, Property) and fact.term.op == "var":
                frame = Bindings(self._inputs)
            elif (
                fact.kind == SEMIDEFINITE
                and fact.terms[0] in laws
                and is_semidefinite(fact.terms[0], self.scope)
            ):
                continue
            required = [step("require", truth) for truth in checks.of(fact, frame)]
            inputs = [self._place_of(name) for name in sorted(names)]
            if slack and sum(rows * cols for _, (rows, cols) in inputs) <= _MOST_REMEMBERED:
                yield _Hypothesis(
                    fact, self._program.lines(required, set(self._done)), [p for p, _ in inputs]
                )
            else:
                yield _Hypothesis(fact, self._program.lines(required, self._done), None)

    def __call__(self, arrays: Collection[Array], after: After | None = None) -> Array:
        """The value, which may share its memory with an input or a constant.

        Raises `OverflowError` if an input is not finite.
        """
        values = self._program.start.copy()
        for (place, shape), array in zip(self._places, arrays, strict=True):
            values[place] = array.reshape(shape)
        try:
            run(self._first, values, after)
        except Failed as failed:
            raise self._undefined(failed) from None
        for place in self._finite:
            if not floating.is_finite(values[place]):
                raise OverflowError
        for hypothesis in self._hypotheses:
            seen = (
                None
                if hypothesis.places is None
                else [values[place].tobytes() for place in hypothesis.places]
            )
            if seen is None or seen != hypothesis.last:
                try:
                    run(hypothesis.lines, values)
                except (Violated, Failed) as error:
                    raise self._violated(hypothesis.fact, error, values) from None
                hypothesis.last = seen
        try:
            run(self._lines, values, after)
        except Failed as failed:
            raise self._undefined(failed) from None
        return values[self._result]

    def _violated(self, fact: Fact, error: Exception, values: list[Array]) -> ValueError:
        if isinstance(error, Failed):
            return ValueError(f"the hypothesis `{show(fact)}` cannot be evaluated: {_cause(error)}")
        numbers = [f"{name} = {self.sizes[name]}" for name in sorted(_size_names(terms_of([fact]), Scope()))]
        for name in sorted(self.scope.facts_depend_on([fact])):
            if self.scope.variable(name).shape.is_scalar:
                numbers.append(f"{name} = {values[self._place_of(name)[0]].item()}")
        where = f", with {', '.join(numbers)}" if numbers else ""
        return ValueError(f"the hypothesis `{show(fact)}` does not hold{where}")

    def _undefined(self, failed: Failed) -> ValueError:
        kind = (
            Singular
            if isinstance(failed.__cause__, ZeroDivisionError) or failed.step.op == "reciprocal"
            else ValueError
        )
        return kind(f"{brief(self._origins.get(failed.step, self.term))} has no value: {_cause(failed)}")


def _cause(failed: Failed) -> str:
    error = failed.__cause__
    if isinstance(error, FloatingPointError | np.linalg.LinAlgError) or failed.step.op == "reciprocal":
        return _FLOAT_FAULTS.get(failed.step.op, TOO_LARGE)
    return str(error)
