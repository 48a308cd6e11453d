"""A define with parameters, which take their shapes from the arrays that it is called with."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np

from theory.language import ONE, SCALAR, Definition, Problem, Scope, Shape, Size, Term, Variable, type_term
from theory.values import inputs
from theory.values.array_function import Calculator

_MOST_READINGS = 500  # of the parameters' shapes


class Parametrised:
    def __init__(self, definition: Definition, scope: Scope) -> None:
        self.definition, self.scope = definition, scope
        # A parameter hides a name in its own line alone. No declared name can hold a space.
        taken = {*scope.names, *scope.sizes}
        self._names = {
            name: f"the parameter {name}" if name in taken else name for name in definition.parameters
        }
        self._calculators: dict[tuple[Any, ...], Calculator] = {}

    def bound(self, values: Mapping[str, Any]) -> tuple[Calculator, dict[str, Any]]:
        """The calculator for these values, and the values under the names that it has for them."""
        if missing := [name for name in self._names if name not in values]:
            raise TypeError(f"`{self.definition.name}` needs a value for {', '.join(missing)}")
        shapes = {name: np.shape(data) for name, data in values.items()}
        key = tuple(shapes.items())
        if key not in self._calculators:
            self._calculators = {key: self._calculator(shapes, values)}
        return self._calculators[key], {self._names.get(name, name): data for name, data in values.items()}

    def _calculator(self, shapes: Mapping[str, tuple[int, ...]], values: Mapping[str, Any]) -> Calculator:
        others = shapes.keys() - self._names.keys()
        given = {v: shapes[v.name] for v in self.scope.variables if v.name in others}
        stated = {n: inputs.whole_number(n, values[n], "a size") for n in self.scope.sizes if n in others}
        sizes = inputs.sizes_of(given, stated)
        use = Term(
            "use", tuple(Term("name", value=name) for name in self._names.values()), self.definition.name
        )
        readings = product(*(self._readings(own, shapes[name], sizes) for name, own in self._names.items()))
        problems = []
        for variables in islice(readings, _MOST_READINGS):
            scope = self.scope.sizing(name for v in variables for size in v.shape for name in size.names)
            for variable in variables:
                scope = scope.declaring(variable)
            try:
                return Calculator(type_term(use, scope), scope)
            except Problem as problem:
                problems.append(problem)
        given_shapes = ", ".join(f"{name} of shape {shapes[name]}" for name in self._names)
        cause = problems[0].message if problems else "a matrix has two axes at most"
        raise ValueError(f"`{self.definition.name}` does not take {given_shapes}: {cause}")

    def _readings(self, name: str, shape: tuple[int, ...], sizes: Mapping[str, int]) -> Iterator[Variable]:
        """What an array of this shape may be declared as, the likeliest first."""
        written = sorted({*self.scope.dimensions, *map(Size.of, self.scope.sizes)} - {ONE})
        known = [size for size in written if size.names <= sizes.keys()]

        def options(length: int) -> list[Size]:
            fitting = [size for size in known if size.at(sizes) == length]
            own = [ONE] if length == 1 else [Size.of(f"size.{length}")]
            return [*fitting, *own, *(size for size in written if size not in known)]

        if not shape:
            yield Variable(name, SCALAR)
            yield from (replace(Variable(name, SCALAR), index_of=size) for size in written)
        elif len(shape) == 1:
            yield from (Variable(name, Shape(size, ONE)) for size in options(shape[0]))
            yield from (Variable(name, Shape(ONE, size)) for size in options(shape[0]))
        elif len(shape) == 2:
            yield from (Variable(name, Shape(*pair)) for pair in product(*map(options, shape)))
