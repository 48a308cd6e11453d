"""Calling a function with a model's names, and reading what it returns."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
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

    def __init__(
        self,
        function: Callable[..., Any],
        scope: Scope,
        answers: Collection[str],
        extras: Collection[str] = (),
    ) -> None:
        """`extras` are further parameters that the caller can give."""
        self.function, self.name = function, name_of(function)
        try:
            parameters = inspect.signature(function).parameters.values()
        except ValueError:
            raise TypeError(f"the parameters of {self.name} cannot be read: wrap it in a lambda") from None
        known = [name for name in (*scope.names, *scope.sizes) if name not in answers]
        self.terms: dict[str, Term] = {}
        self.extras: list[str] = []
        self._positional: dict[str, Any] = {}  # with their defaults
        for parameter in parameters:
            if parameter.kind is parameter.VAR_KEYWORD:
                self._take_the_rest(scope, answers)
            elif parameter.kind is not parameter.VAR_POSITIONAL:
                if parameter.name in known:
                    self.terms[parameter.name] = named(parameter.name, scope)
                elif parameter.name in extras:
                    self.extras.append(parameter.name)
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
        if not self.terms and not self.extras and scope.variables:
            raise TypeError(f"no parameter of {self.name} has one of the model's names: {', '.join(known)}")

    def _take_the_rest(self, scope: Scope, answers: Collection[str]) -> None:
        """A function of `**names` alone gets every `let`. Beside named inputs, they are its own options."""
        if not self.terms:
            self.terms = {x.name: x.term for x in scope.variables if x.name not in answers}

    def __call__(self, inputs: Mapping[str, Any]) -> Any:
        keywords = {name: value for name, value in inputs.items() if name not in self._positional}
        return self.function(*(inputs.get(*item) for item in self._positional.items()), **keywords)

    def __str__(self) -> str:
        first = [name if name in self.terms else repr(value) for name, value in self._positional.items()]
        rest = [f"{name}={name}" for name in (*self.terms, *self.extras) if name not in self._positional]
        return f"{self.name}({', '.join(first + rest)})"


class Outputs:
    """One part for the result, a sequence of them for a tuple, or a mapping for keys or attributes."""

    def __init__(self, given: Any, kind: type, example: str) -> None:
        self._given, self._is_single = given, isinstance(given, kind)
        if isinstance(given, Mapping):
            self.parts = list(given.values())
        else:
            self.parts = list(given) if isinstance(given, list | tuple) else [given]
        if not self.parts or not all(isinstance(part, kind) for part in self.parts):
            raise TypeError(f"expected {example}, or several, not {given!r}")

    def split(self, result: Any) -> list[Any]:
        """What a result holds for each part."""
        if self._is_single:
            return [result]
        if isinstance(self._given, Mapping):
            return [
                result[key] if isinstance(result, Mapping) else getattr(result, key) for key in self._given
            ]
        if not isinstance(result, tuple | list) or len(result) != len(self.parts):
            raise Misfit(f"it did not return a tuple of {len(self.parts)} results")
        return list(result)


def one_scope(formulas: Sequence[Formula]) -> Scope:
    scope = max((formula.scope for formula in formulas), key=lambda scope: len(scope.sizes))
    if any((x.scope.hypotheses, x.scope.variables) != (scope.hypotheses, scope.variables) for x in formulas):
        raise ValueError("the formulas must come from one section of one model")
    return scope


def as_array(result: Any) -> Array:
    """Anything that NumPy converts, or a sparse matrix. A masked entry is NaN."""
    try:
        dense = result.todense() if hasattr(result, "todense") else result
        array = np.asarray(dense)
        array = array if array.dtype.kind == "c" else array.astype(float)
    except (TypeError, ValueError):
        array = None
    if array is None or result is None or isinstance(result, str):
        advice = ": give a tuple to match it" if isinstance(result, tuple) else ""
        raise Misfit(f"it returned a {type(result).__name__}, not an array of numbers{advice}")
    return np.where(np.ma.getmask(dense), np.nan, array) if np.ma.is_masked(dense) else array


def as_matrix(result: Any, declared: Shape, shape: tuple[int, ...]) -> Array:
    """A result as a two-dimensional array. A vector may have one axis, and a single number none."""
    array = as_array(result)
    forms = [shape]
    if ONE in declared or shape == (1, 1):
        forms.append((shape[0] * shape[1],))
    if shape == (1, 1):
        forms.append(())
    if array.shape not in forms:
        raise Misfit(f"its result has shape {array.shape}, where the model has {shape[0]} x {shape[1]}")
    return array.reshape(shape)
