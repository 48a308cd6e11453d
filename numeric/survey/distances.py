"""Each distance as the ratio g = w / w0 that it gives to a linear predictor eta = start + x'lambda."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np

from numeric.inputs import Array

LARGEST_EXPONENT = 200.0  # a trial step may overshoot, and its sums must stay finite

Bound: TypeAlias = float | Array  # one for all the rows, or a finite one for each


@dataclass(frozen=True, eq=False)
class Distance:
    """A ratio that rises with eta and is 1 with slope 1 at `start`, held between `lower` and `upper`."""

    lower: Bound
    upper: Bound
    start: ClassVar[float] = 0.0
    piecewise_linear: ClassVar[bool] = False

    def ratio(self, eta: Array) -> Array:
        raise NotImplementedError

    def slope(self, g: Array) -> Array:
        """The derivative of the ratio, where the ratio is g."""
        raise NotImplementedError

    @cached_property
    def finite(self) -> tuple[bool, bool]:
        """Whether there is a lower bound, and whether there is an upper one."""
        return bool(np.all(np.isfinite(self.lower))), bool(np.all(np.isfinite(self.upper)))

    @property
    def bounded(self) -> bool:
        return any(self.finite)

    def support(self, w0: Array, z: Array) -> float:
        """The most that sum w z can be, over weights within the bounds."""
        return _weighted(w0, np.maximum(z, 0), self.upper) + _weighted(w0, np.minimum(z, 0), self.lower)


def _weighted(w0: Array, z: Array, bound: Bound) -> float:
    """The sum of w0 z bound, in which nothing times an infinite bound is nothing."""
    if isinstance(bound, np.ndarray):
        return float((w0 * bound) @ z)
    total = float(w0 @ z)
    return bound * total if total else 0.0


class Linear(Distance):
    """(w - w0)^2 / (2 w0). Carrying 1 + u in place of u keeps the digits of a ratio near zero."""

    start = 1.0
    piecewise_linear = True

    def ratio(self, eta: Array) -> Array:
        return eta.clip(self.lower, self.upper) if self.bounded else eta

    def slope(self, g: Array) -> Array:
        return ((self.lower < g) & (g < self.upper)).astype(np.float64)


class Raking(Distance):
    """w log(w / w0) - w + w0."""

    def ratio(self, eta: Array) -> Array:
        g = np.minimum(eta, LARGEST_EXPONENT)
        return np.exp(g, out=g).clip(self.lower, self.upper, out=g)

    def slope(self, g: Array) -> Array:
        return g * ((self.lower < g) & (g < self.upper))


class Logit(Distance):
    """Deville and Särndal's distance, whose ratio is a logistic curve between the bounds.

    The curve must pass through 1. Where a design weight is already past a limit on the weights, the curve
    runs to 0 or 2 on that side, and is cut off at the bound.
    """

    @cached_property
    def _ends(self) -> tuple[Array, Array]:
        return np.where(self.lower < 1, self.lower, 0.0), np.where(self.upper > 1, self.upper, 2.0)

    def ratio(self, eta: Array) -> Array:
        low, high = self._ends
        below, above = 1 - low, high - 1
        odds = np.exp(np.minimum(eta * -(1 / below + 1 / above), LARGEST_EXPONENT)) * (above / below)
        return np.asarray((low + (high - low) / (1 + odds)).clip(self.lower, self.upper))

    def slope(self, g: Array) -> Array:
        low, high = self._ends
        free = (self.lower < g) & (g < self.upper)
        return np.asarray((g - low) * (high - g) / ((1 - low) * (high - 1)) * free)


DISTANCES = {"linear": Linear, "raking": Raking, "logit": Logit}
