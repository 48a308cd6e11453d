"""Calling a function with a model's names, and reading what it returns."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from proofs_checks.exact.numerical.floats import Array
from proofs_checks.properties.cases import named
from theory import Formula
from theory.language import ONE, Scope, Shape, Term

Formulas = Formula | Sequence[Formula] | Mapping[str, Formula]


class Misfit(AssertionError):
    """A result is not of the kind or shape that its formula has."""


def name_of(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else "function"


class NamedCall:
    """A function, and the term of each of its parameters that the model names. No result is among them."""

    def __init__(self, function: Callable[..., Any], scope: Scope, results: Sequence[Term]) -> None:
        self.function, self.name = function, name_of(function)
        try:
            parameters = inspect.signature(function).parameters.values()
        except ValueError:
            raise TypeError(f"the parameters of {self.name} cannot be read: wrap it in a lambda") from None
        answers = [term.value for term in results if term.op == "ref"]
        known = [name for name in (*scope.names, *scope.sizes) if name not in answers]
        self.terms: dict[str, Term] = {}
        self._positional: dict[str, Any] = {}  # with their defaults
        for parameter in parameters:
            if parameter.kind is parameter.VAR_KEYWORD:
                self._take_the_rest(scope)
            elif parameter.kind is not parameter.VAR_POSITIONAL:
                if parameter.name in known:
                    self.terms[parameter.name] = named(parameter.name, scope)
                elif parameter.default is parameter.empty and parameter.name in answers:
                    raise TypeError(
                        f"{self.name} has a parameter {parameter.name!r}, which is the result to be tested. "
                        "A function that is given its answer shows nothing: wrap the call in a lambda"
                    )
                elif parameter.default is parameter.empty:
                    raise TypeError(
                        f"{self.name} has a parameter {parameter.name!r}, and the model has no such name. "
                        f"Its names are {', '.join(known)}: rename it, or wrap the call in a lambda"
                    )
                if parameter.kind is parameter.POSITIONAL_ONLY:
                    self._positional[parameter.name] = parameter.default
        if not self.terms and scope.variables:
            raise TypeError(f"no parameter of {self.name} has one of the model's names: {', '.join(known)}")

    def _take_the_rest(self, scope: Scope) -> None:
        """A function of `**names` alone gets every `let`. Beside named inputs, they are its own options."""
        if not self.terms:
            self.terms = {variable.name: variable.term for variable in scope.variables}

    def __call__(self, inputs: Mapping[str, Any]) -> Any:
        keywords = {name: value for name, value in inputs.items() if name not in self._positional}
        return self.function(*(inputs.get(*item) for item in self._positional.items()), **keywords)

    def __str__(self) -> str:
        first = [name if name in self.terms else repr(value) for name, value in self._positional.items()]
        rest = [f"{name}={name}" for name in self.terms if name not in self._positional]
        return f"{self.name}({', '.join(first + rest)})"


class Outputs:
    """One formula for the result, a sequence for a tuple, or a mapping for keys or attributes."""

    def __init__(self, formulas: Formulas) -> None:
        self._given = formulas
        if isinstance(formulas, Mapping):
            self.formulas = list(formulas.values())
        else:
            self.formulas = list(formulas) if isinstance(formulas, Sequence) else [formulas]
        if not self.formulas or not all(isinstance(formula, Formula) for formula in self.formulas):
            raise TypeError(f'expected a formula such as model["b"], or several, not {formulas!r}')
        self.scope = max((formula.scope for formula in self.formulas), key=lambda scope: len(scope.sizes))
        if any(x.scope.hypotheses != self.scope.hypotheses for x in self.formulas) or any(
            x.scope.variables != self.scope.variables for x in self.formulas
        ):
            raise ValueError("the formulas must come from one section of one model")

    def split(self, result: Any) -> list[Any]:
        """The part of a result that belongs to each formula."""
        if isinstance(self._given, Formula):
            return [result]
        if isinstance(self._given, Mapping):
            return [
                result[key] if isinstance(result, Mapping) else getattr(result, key) for key in self._given
            ]
        if not isinstance(result, tuple | list) or len(result) != len(self.formulas):
            raise Misfit(f"it did not return a tuple of {len(self.formulas)} results")
        return list(result)


def as_matrix(result: Any, declared: Shape, shape: tuple[int, ...]) -> Array:
    """A result as a two-dimensional array. A vector may have one axis, and a single number none."""
    try:
        array = np.asarray(result.toarray() if hasattr(result, "toarray") else result)
        array = array if array.dtype.kind == "c" else array.astype(float)
    except (TypeError, ValueError):
        array = None
    if array is None or result is None or isinstance(result, str):
        advice = ": give a tuple of formulas to match it" if isinstance(result, tuple) else ""
        raise Misfit(f"it returned a {type(result).__name__}, not an array of numbers{advice}")
    forms = [shape]
    if ONE in declared or shape == (1, 1):
        forms.append((shape[0] * shape[1],))
    if shape == (1, 1):
        forms.append(())
    if array.shape not in forms:
        raise Misfit(f"its result has shape {array.shape}, and the formula is {shape[0]} x {shape[1]}")
    return array.reshape(shape)
