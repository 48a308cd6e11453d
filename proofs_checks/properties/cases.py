"""An exact instance as numerical code wants it: arrays, floats and integers, each rounded once."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from proofs_checks.exact import Instance, evaluate
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.numerical.floats import Array, to_array
from theory import Formula
from theory.language import ONE, Scope, Shape, Term, Variable


def in_form(array: Array, shape: Shape) -> Any:
    """A two-dimensional array as its declared shape is passed: a float, a vector or a matrix."""
    if shape.is_scalar:
        return float(array[0, 0])
    return array[:, 0].copy() if shape.cols == ONE else array.copy()


def to_exact(array: Array) -> Matrix:
    """The rational matrix that a two-dimensional array of floats is."""
    return fmpq_mat(*array.shape, [fmpq(*x.as_integer_ratio()) for x in array.ravel().tolist()])


def as_code(value: Any) -> str:
    """Python that rebuilds a value to the last bit. A far power of two is written as a factor."""
    array = np.asarray(value)
    if array.dtype.kind != "f":
        return f"np.array({array.tolist()})" if array.ndim else repr(array.item())
    if array.dtype == np.float32:
        return f"np.float32({as_code(array.astype(float))})"
    power = _common_power(array)
    text = str(np.ldexp(array, -power).tolist()).replace("nan", "np.nan").replace("inf", "np.inf")
    text = f"np.array({text})" if array.ndim else text
    return f"{text} * 2.0**{power}".removeprefix("1.0 * ") if power else text


def _common_power(array: Array) -> int:
    """The power of two that leaves small integers when it is taken out, if that is easier to read."""
    if not np.isfinite(array).all() or not array.any():
        return 0
    ratios = [x.as_integer_ratio() for x in array.ravel().tolist() if x]
    power: int = min((top & -top).bit_length() - bottom.bit_length() for top, bottom in ratios)
    return power if abs(power) > 4 and np.frexp(np.abs(array).max())[1] - power <= 20 else 0


def named(name: str, scope: Scope) -> Term:
    """The typed term of a `let`, a `define` or a size."""
    found = scope.names.get(name)
    if isinstance(found, Variable):
        return found.term
    return Formula.of(Term("name", value=name), scope).term


class Case(Mapping[str, Any]):
    """One instance of a model's hypotheses. `case["X"]` is a fresh copy, and `exact` is what was rounded.

    Its keys are the sizes and the `let` names. A `define` may be looked up too.
    """

    def __init__(self, exact: Instance, scope: Scope) -> None:
        self.exact, self._scope = exact, scope

    @property
    def sizes(self) -> dict[str, int]:
        return dict(self.exact.sizes)

    def value(self, formula: Formula) -> Any:
        """The exact value of a formula of the same section, rounded once."""
        return self._rounded(formula.term)

    def _rounded(self, term: Term) -> Any:
        return in_form(to_array(evaluate(term, self.exact, self._scope)), term.shape)

    def __getitem__(self, name: str) -> Any:
        if name in self.exact.values:
            variable = self._scope.variable(name)
            value = in_form(to_array(self.exact.values[name]), variable.shape)
            return int(value) - 1 if variable.index_of else value
        if name in self._scope.names:
            return self._rounded(named(name, self._scope))
        return self.exact.sizes[name]

    def __contains__(self, name: object) -> bool:
        return name in self._scope.names or name in self.exact.sizes

    def __iter__(self) -> Iterator[str]:
        return iter({**self.exact.sizes, **self.exact.values})

    def __len__(self) -> int:
        return len({*self.exact.sizes, *self.exact.values})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Case) and self.exact == other.exact

    def __hash__(self) -> int:
        return hash(self.exact)

    def __repr__(self) -> str:
        return f"Case({', '.join(f'{name}={as_code(value)}' for name, value in self.items())})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Hypothesis prints this, where it would otherwise print the calls that made the case."""
        printer.text(repr(self))
