"""A formula as a function of arrays. A plan is made once for each set of shapes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from theory.language import ONE, Definition, Scope, Term, Variable
from theory.language.printing import brief
from theory.language.source import suggestion
from theory.values import floating, inputs, rational
from theory.values.operations import Array
from theory.values.plans import TOO_LARGE, Plan, Singular
from theory.values.program import After

_MOST_PLANS = 32
_DOUBLE = np.dtype(float)
_SINGLE_SLACK = 1e-5  # of the hypotheses, where an input is in single precision


class Calculator:
    """`values` hold `let` names, and any size names. Results are matrices: see `as_declared`."""

    def __init__(self, term: Term, scope: Scope) -> None:
        self.term, self.scope = term, scope
        self._variables = {variable.name: variable for variable in scope.variables}
        self._plans: dict[tuple[Any, ...], Plan] = {}

    def floats(self, values: Mapping[str, Any], after: After | None = None, checked: bool = True) -> Array:
        """`after` may alter the result of each operation. Only a `checked` call tests the hypotheses."""
        arrays, sizes = self._read(values, inputs.as_floats)
        slack = floating.SLACK
        for name, array in arrays.items():
            if array.dtype != _DOUBLE:
                arrays[name] = array.astype(float)
                if array.itemsize < _DOUBLE.itemsize:
                    slack = _SINGLE_SLACK
        try:
            return self._finite_value(values, arrays, sizes, slack if checked else None, after)
        except (ValueError, OverflowError) as error:
            failure = error
        for name, array in arrays.items():
            inputs.require_finite(name, values[name], array)
        if isinstance(failure, OverflowError):
            raise ValueError(f"{brief(self.term)} has no value: {TOO_LARGE}")
        raise failure

    # An overflow may still end well, as in 1 / (1 + exp(x)).
    @np.errstate(over="ignore", under="ignore", divide="raise", invalid="raise")
    def _finite_value(
        self,
        values: Mapping[str, Any],
        arrays: dict[str, Array],
        sizes: dict[str, int],
        slack: float | None,
        after: After | None,
    ) -> Array:
        found = self._value(values, arrays, sizes, floating, slack, after).copy()
        if not floating.is_finite(found):
            raise OverflowError
        return found

    def fractions(self, values: Mapping[str, Any]) -> Array:
        arrays, sizes = self._read(values, inputs.as_fractions)
        exact = {name: np.asarray(rational.array(array), dtype=object) for name, array in arrays.items()}
        return rational.fractions(self._value(values, exact, sizes, rational, 0, None))

    def as_declared(self, matrix: Array) -> Any:
        """A scalar as a number, and a vector with one axis."""
        if self.term.shape.is_scalar:
            return matrix.item()
        return matrix.reshape(-1) if ONE in self.term.shape else matrix

    def _read(self, values: Mapping[str, Any], convert: Any) -> tuple[dict[str, Array], dict[str, int]]:
        arrays, sizes = {}, {}
        for name, data in values.items():
            variable = self._variables.get(name)
            if variable is None:
                self._require_size(name)
                sizes[name] = inputs.whole_number(name, data, "a size")
            elif variable.index_of:
                arrays[name] = convert(name, inputs.whole_number(name, data, "an index"))
            else:
                arrays[name] = convert(name, data)
        return arrays, sizes

    def _require_size(self, name: str) -> None:
        if name in self.scope.sizes:
            return
        known = [*self._variables, *self.scope.sizes]
        if isinstance(self.scope.names.get(name), Definition):
            raise TypeError(f"{name} is a define, so it is computed: pass the `let` names that it is made of")
        advice = suggestion(name, known) or f"its names are {', '.join(known)}"
        raise TypeError(f"the model has no name {name}: {advice}")

    def _value(
        self,
        values: Mapping[str, Any],
        arrays: dict[str, Array],
        sizes: dict[str, int],
        arithmetic: Any,
        slack: float | None,
        after: After | None,
    ) -> Array:
        plan = self._plan(arrays, sizes, arithmetic, slack, may_be_singular=False)
        labelled = {}
        for name in arrays:
            data, variable = values[name], self._variables[name]
            if variable.index_of:
                _require_in_range(variable, data, plan.sizes)
            elif type(data) not in (np.ndarray, float) and inputs.is_pandas(data):
                labelled[name] = data
        if labelled:
            inputs.require_same_labels([(self._variables[name], data) for name, data in labelled.items()])
        try:
            return plan(arrays.values(), after)
        except Singular:
            if not plan.inverts_for_derivative:
                raise
        return self._plan(arrays, sizes, arithmetic, slack, may_be_singular=True)(arrays.values(), after)

    def _plan(
        self,
        arrays: dict[str, Array],
        sizes: dict[str, int],
        arithmetic: Any,
        slack: float | None,
        may_be_singular: bool,
    ) -> Plan:
        key = *arrays, *[array.shape for array in arrays.values()], *sizes.items(), slack, may_be_singular
        if (plan := self._plans.get(key)) is None:
            shapes = {self._variables[name]: array.shape for name, array in arrays.items()}
            found = inputs.sizes_of(shapes, sizes)
            plan = Plan(self.term, self.scope, shapes, found, arithmetic, slack, may_be_singular)
            if len(self._plans) >= _MOST_PLANS:
                self._plans.clear()
            self._plans[key] = plan
        return plan


def _require_in_range(index: Variable, place: int, sizes: Mapping[str, int]) -> None:
    size = index.index_of
    if size and size.names <= sizes.keys() and place > size.at(sizes):
        raise ValueError(f"{index.name} is an index from 1 to {size.at(sizes)}, but was given {place}")
