"""The values of a term of the scalar reading at a few points. They are floats, and give no verdict.

The last axis of a value runs over the points, and each sum or integral adds one in front. A value that
is not defined, or does not converge, is NaN.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from math import e, pi
from random import Random

import numpy as np

from proofs_checks.notes.looks.values import LARGEST_GAMMA, Value, gamma
from theory.language import Term, subterms
from theory.language.builders import ONE_TERM, applied, named
from theory.notes.macros import Unreadable
from theory.notes.scalars.trees import free_names, linear

SMALL_POINTS, LARGE_POINTS = 4, 3  # with symbols below 1, and above it
_POINTS = SMALL_POINTS + LARGE_POINTS
_MOST_TERMS = 150  # of a series
_MOST_VALUES = 200_000  # in one array
_STEP = 2e-3  # of a difference quotient
_CONVERGED = 1e-8
_NODES = np.arange(-84, 85) / 24  # of the double exponential rule
_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "sqrt", "abs", "sin", "cos", "tan")},
    **{name: getattr(np, name) for name in ("arcsin", "arccos", "arctan", "sinh", "cosh", "tanh")},
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "cot": lambda x: 1 / np.tan(x),
    "logit": lambda p: np.log(p / (1 - p)),
    "Gamma": lambda x: _gamma(x),
    "factorial": lambda n: _gamma(n + 1),
    "binomial": lambda n, k: np.where(
        (k < 0) | (k > n), 0, _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1)
    ),
}


def _gamma(x: Value) -> Value:
    return gamma(np.where((x > 0) & (x < LARGEST_GAMMA), x, np.nan))


@cache
def _draws(seed: str) -> Value:
    random = Random(seed)
    return np.array([random.random() for _ in range(_POINTS)])


def _wave(name: str, args: Iterable[Value]) -> Value:
    """An unknown function, which no formula resembles. It fades, so that its series and integrals exist."""
    phase, size = 6 * _draws(name), np.float64(1)
    for place, arg in enumerate(args):
        phase, size = phase + (0.5 + _draws(f"{name} {place}")) * arg, size + arg**2
    return (0.6 + 0.3 * np.sin(np.nan_to_num(phase, nan=np.nan))) * np.exp(-0.2 * np.sqrt(size))


def _whole_numbers(terms: list[Term]) -> dict[str, bool]:
    """The symbols that count, and whether each is an upper limit or a number of trials."""
    found: dict[str, bool] = {}
    small = set[str]()
    for part in subterms(terms):
        if part.op in ("sum", "prod") and part.args[1:]:
            counts = [(part.args[1], False), (part.args[2], True)]
        elif part.op == "call" and part.value in ("factorial", "binomial"):
            counts = list(zip(part.args, (part.value == "binomial", False), strict=False))
        elif part.op == "unknown" and not part.value.endswith("()"):
            counts = [(index, False) for index in part.args]
        elif part.op == "pow" and part.args[0].op == "neg":
            counts = [(part.args[1], False)]
        else:
            continue
        for count, is_large in counts:
            parts = linear(count)
            less = free_names(*(each for each, factor in parts.items() if factor < 0))
            small |= less
            for name in free_names(count):
                found[name] = found.get(name, False) or is_large or bool(less)
    return {name: is_large and name not in small for name, is_large in found.items()}


def _is_probability(name: str, terms: list[Term]) -> bool:
    return any(
        x.op == "add" and x.args[:2] == (ONE_TERM, applied("neg", named(name))) for x in subterms(terms)
    )


def constants(terms: list[Term]) -> dict[str, float]:
    return {"e": e} if _is_probability("pi", terms) else {"e": e, "pi": pi}


class Points:
    """Values for the symbols. Those of a body, with its bound letter, are points of their own."""

    def __init__(self, names: Mapping[Term, Value], axes: int = 1, size: int = _POINTS) -> None:
        self.names, self.axes, self.size = names, axes, size
        self.known = dict(names)
        self.inner: dict[object, Points] = {}
        self.decimals: Mapping[Term, float] = {}  # that are moved, to see how much they matter

    @classmethod
    def of(cls, terms: list[Term]) -> "Points":
        whole, names = _whole_numbers(terms), dict[str, Value]()
        is_large = np.arange(_POINTS) >= SMALL_POINTS
        for name in free_names(*terms):
            draws = _draws(name)
            if name in whole:
                names[name] = np.floor(9 + 5 * draws if whole[name] else 2 + 4 * draws)
            else:
                names[name] = np.where(is_large, 1.3 + 2 * draws, 0.2 + 0.5 * draws)
        names |= {name: np.float64(x) for name, x in constants(terms).items() if name not in whole}
        return cls({named(name): value for name, value in names.items()})

    def moved(self, decimal: Term, by: float) -> "Points":
        other = Points(self.names)
        other.decimals = {decimal: by}
        return other

    def bound(self, key: object, symbol: Term, values: Value, count: int = 1) -> "Points":
        """With `count` values of one symbol at each point."""
        if self.size * count > _MOST_VALUES:
            raise Unreadable("it holds too many sums or integrals inside each other")
        if (key, symbol) not in self.inner:
            inner = Points({**self.names, symbol: values}, self.axes + (count > 1), self.size * count)
            inner.decimals, self.inner[key, symbol] = self.decimals, inner
        return self.inner[key, symbol]

    def column(self, values: Value) -> Value:
        return np.reshape(values, (-1, *[1] * self.axes))

    def __call__(self, term: Term) -> Value:
        if (value := self.known.get(term)) is None:
            value = self.known[term] = self._value(term)
        return value

    def at_each(self, term: Term) -> Value:
        return np.broadcast_to(self(term), _POINTS)

    def _value(self, term: Term) -> Value:
        match term.op:
            case "name":
                return np.float64("nan")
            case "number":
                return np.float64(term.value)
            case "decimal":
                return np.float64(term.value[0]) + self.decimals.get(term, 0)
            case "infinity":
                return np.float64("inf")
            case "sum" | "prod":
                return self._series(term)
            case "integral":
                return self._integral(term)
            case "derivative":
                return self._derivative(term)
            case "at":
                return self._at(term)
            case "joint":
                letters = map(named, sorted(free_names(term))) if self.axes > 1 else []
                name = " ".join([term.value, *(event.value[0] for event in term.args)])
                return _wave(name, (self.names[x] for x in letters if np.ndim(self.names.get(x, 0)) > 1))
        args = list(map(self, term.args))
        if term.op == "unknown":
            return _wave(term.value, args)
        if term.op == "call":
            return _FUNCTIONS[term.value](*args)
        if term.op == "neg":
            return -args[0]
        return reduce({"add": np.add, "mul": np.multiply, "div": np.divide, "pow": np.power}[term.op], args)

    def _at(self, term: Term) -> Value:
        point = self(term.args[1])
        near, far = (
            self.bound((term.args[1], edge), named(term.value), np.clip(point, -edge, edge))(term.args[0])
            for edge in ((np.inf, np.inf) if np.all(np.isfinite(point)) else (1e10, 1e20))
        )
        return np.where(abs(near - far) <= _CONVERGED * (1 + abs(far)), far, np.nan)

    def _series(self, term: Term) -> Value:
        """One whose range is not written has a few terms."""
        first, last = map(self, term.args[1:]) if term.args[1:] else (np.float64(1), np.float64(3))
        length = np.where((first == np.round(first)) & (last == np.round(last)), last - first + 1, np.nan)
        count = int(np.clip(np.max(np.nan_to_num(length)), 2, _MOST_TERMS))
        steps = self.column(np.arange(count))
        values = self.bound((term.args[1:2], count), named(term.value), first + steps, count)(term.args[0])
        values = np.where(steps < length, values, int(term.op == "prod"))
        partial = (np.cumsum if term.op == "sum" else np.cumprod)(values, axis=0)
        is_settled = np.isinf(length) & (abs(partial[-1] - partial[-count // 8]) <= 1e-9 * abs(partial[-1]))
        return np.where((length <= count) | is_settled, partial[-1], np.nan)

    def _integral(self, term: Term) -> Value:
        """By the double exponential rule. One whose range is not written has a short one."""
        low, high = map(self, term.args[1:]) if term.args[1:] else (np.float64(0.1), np.float64(0.9))
        nodes = self.column(_NODES)
        inner, slope = pi / 2 * np.sinh(nodes), pi / 2 * np.cosh(nodes) * (_NODES[1] - _NODES[0])
        is_low, is_high = bool(np.all(np.isinf(low))), bool(np.all(np.isinf(high)))
        if is_low and is_high:
            x, weights = np.sinh(inner), np.cosh(inner) * slope * np.sign(high - low)
        elif is_low or is_high:
            end, way = (high, np.sign(low)) if is_low else (low, np.sign(high))
            x, weights = end + way * np.exp(inner), np.exp(inner) * slope * np.sign(high - low)
        else:
            x = low + (high - low) / (1 + np.exp(-2 * inner))
            weights = (high - low) / 2 * slope / np.cosh(inner) ** 2
        values = self.bound(term.args[1:], named(term.value), x, len(_NODES))(term.args[0]) * weights
        values = np.where(np.isfinite(values) | (abs(nodes) < 1.9), values, 0)  # overflow in the tails
        fine, coarse = np.sum(values, axis=0), 2 * np.sum(values[::2], axis=0)
        error = abs(fine - coarse) + abs(values[0]) + abs(values[-1])
        return np.where(error <= 1e-6 * np.sum(abs(values), axis=0), fine, np.nan)

    def _derivative(self, term: Term) -> Value:
        steps, weights = self.column(np.array([-2, -1, 1, 2])), self.column(np.array([1, -8, 8, -1]) / 12)
        x = self(term.args[1]) + _STEP * steps
        return np.sum(self.bound("near", term.args[1], x, len(steps))(term.args[0]) * weights, axis=0) / _STEP
