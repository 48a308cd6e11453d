"""The standard densities, each in all its usual parametrisations, and the ranges of their variables."""

from collections.abc import Callable
from math import lgamma, pi
from typing import Any, NamedTuple

import numpy as np

Value = Any  # a number, or an array with one for each point of a range
Density = Callable[..., Value]


class Support(NamedTuple):
    """A rule of quadrature."""

    points: Value
    weights: Value


_STEP = 0.06
_LINE, _WIDE = np.arange(-12, 12, _STEP / 2) + _STEP / 7, np.arange(-42, 16, 2 * _STEP)
_UNIT = 1 / (1 + np.exp(-np.arange(-36, 30, 4 * _STEP)))
_MOST_COUNTED = 100

REALS = Support(np.sinh(_LINE), np.cosh(_LINE) * _STEP / 2)
POSITIVES = Support(np.exp(_WIDE), np.exp(_WIDE) * 2 * _STEP)
FRACTIONS = Support(_UNIT, _UNIT * (1 - _UNIT) * 4 * _STEP)
COUNTS = Support(np.arange(0.0, _MOST_COUNTED), 1.0)
TRIALS = Support(np.arange(1.0, _MOST_COUNTED), 1.0)
OUTCOMES = Support(np.arange(2.0), 1.0)
_SIDE = np.arange(-4.5, 5.5, 2 * _STEP)
PLANE = Support(np.array(np.meshgrid(_SIDE, _SIDE)).reshape(2, -1), (2 * _STEP) ** 2)
SQUARES = Support(POSITIVES.points**2, 2 * POSITIVES.weights)  # of a normal variable, by that variable
HALF_SQUARES = Support(SQUARES.points / 2, SQUARES.weights)


@np.vectorize(otypes=[float])
def gamma(x: float) -> float:
    """It is infinite at 0, -1, ..., so a binomial coefficient is 0 outside its range."""
    if 0 < x < 3 * _MOST_COUNTED:
        return float(np.exp(lgamma(x)))
    return np.inf if x > 0 or float(x).is_integer() else np.nan


def binomial(n: Value, k: Value) -> Value:
    return gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1)


def beta(a: Value, b: Value) -> Value:
    return gamma(a) * gamma(b) / gamma(a + b)


def _normal(x: Value, mean: Value, variance: Value) -> Value:
    return np.exp(-((x - mean) ** 2) / (2 * variance)) / np.sqrt(2 * pi * variance)


def _gamma(x: Value, shape: Value, rate: Value) -> Value:
    return rate**shape * x ** (shape - 1) * np.exp(-rate * x) / gamma(shape)


def _binomial(x: Value, n: Value, p: Value) -> Value:
    return binomial(n, x) * p**x * (1 - p) ** (n - x)


class Form(NamedTuple):
    """One parametrisation. If it `is_bounded`, its parameters are the ends of its range."""

    density: Density
    support: Support
    is_bounded: bool = False

    def range(self, *parameters: Value) -> Support:
        if not self.is_bounded:
            return self.support
        low, high = parameters
        return Support(low + (high - low) * self.support.points, (high - low) * self.support.weights)

    @property
    def arity(self) -> int:
        return self.density.__code__.co_argcount - 1


# A Wishart law is here that of a 1 x 1 matrix.
FAMILIES = {
    "normal": (
        Form(_normal, REALS),
        Form(lambda x, mean, sd: _normal(x, mean, sd**2), REALS),
        Form(lambda x, mean, precision: _normal(x, mean, 1 / precision), REALS),
    ),
    "chi2": (Form(lambda x, k: _gamma(x, k / 2, 1 / 2), POSITIVES),),
    "Bernoulli": (Form(lambda x, p: p**x * (1 - p) ** (1 - x), OUTCOMES),),
    "binomial": (Form(_binomial, COUNTS), Form(lambda x, p, n: _binomial(x, n, p), COUNTS)),
    "Poisson": (Form(lambda x, rate: rate**x * np.exp(-rate) / gamma(x + 1), COUNTS),),
    "geometric": (
        Form(lambda x, p: p * (1 - p) ** (x - 1), TRIALS),
        Form(lambda x, p: p * (1 - p) ** x, COUNTS),
        Form(lambda x, q: (1 - q) * q**x, COUNTS),
    ),
    "exponential": (
        Form(lambda x, rate: _gamma(x, 1, rate), POSITIVES),
        Form(lambda x, scale: _gamma(x, 1, 1 / scale), POSITIVES),
    ),
    "gamma": (
        Form(_gamma, POSITIVES),
        Form(lambda x, shape, scale: _gamma(x, shape, 1 / scale), POSITIVES),
        Form(lambda x, rate, shape: _gamma(x, shape, rate), POSITIVES),
    ),
    "inverse gamma": (
        Form(lambda x, shape, scale: _gamma(1 / x, shape, scale) / x**2, POSITIVES),
        Form(lambda x, shape, rate: _gamma(1 / x, shape, 1 / rate) / x**2, POSITIVES),
    ),
    "beta": (Form(lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b), FRACTIONS),),
    "uniform": (Form(lambda x, low, high: np.ones_like(x) / (high - low), FRACTIONS, is_bounded=True),),
    "t": (Form(lambda x, k: (1 + x**2 / k) ** (-(k + 1) / 2) / np.sqrt(k) / beta(1 / 2, k / 2), REALS),),
    "Laplace": (
        Form(lambda x, centre, scale: np.exp(-abs(x - centre) / scale) / (2 * scale), REALS),
        Form(lambda x, centre, rate: np.exp(-abs(x - centre) * rate) * rate / 2, REALS),
    ),
    "Wishart": (
        Form(lambda x, scale, k: _gamma(x, k / 2, 1 / (2 * scale)), POSITIVES),
        Form(lambda x, k, scale: _gamma(x, k / 2, 1 / (2 * scale)), POSITIVES),
        Form(lambda x, rate, k: _gamma(x, k / 2, rate / 2), POSITIVES),
        Form(lambda x, k, rate: _gamma(x, k / 2, rate / 2), POSITIVES),
    ),
    "inverse Wishart": (
        Form(lambda x, scale, k: _gamma(1 / x, k / 2, scale / 2) / x**2, POSITIVES),
        Form(lambda x, k, scale: _gamma(1 / x, k / 2, scale / 2) / x**2, POSITIVES),
        Form(lambda x, rate, k: _gamma(1 / x, k / 2, 1 / (2 * rate)) / x**2, POSITIVES),
        Form(lambda x, k, rate: _gamma(1 / x, k / 2, 1 / (2 * rate)) / x**2, POSITIVES),
    ),
}


def forms_of(family: str, arity: int) -> list[Form]:
    return [form for form in FAMILIES.get(family, ()) if form.arity == arity]
