"""Each distance as the ratio g = w / w0 that it gives to a linear predictor eta = start + x'lambda."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from numeric.inputs import Array

LARGEST_EXPONENT = 200.0  # a trial step may overshoot, and its sums must stay finite


@dataclass(frozen=True)
class Distance:
    """A ratio that rises with eta from `lower` to `upper`, and is 1 with slope 1 at `start`."""

    lower: float
    upper: float
    start: ClassVar[float] = 0.0
    piecewise_linear: ClassVar[bool] = False

    def ratio(self, eta: Array) -> Array:
        raise NotImplementedError

    def slope(self, g: Array) -> Array:
        """The derivative of the ratio, where the ratio is g."""
        raise NotImplementedError

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.lower) or math.isfinite(self.upper)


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
    """Deville and Särndal's distance, whose ratio is a logistic curve between the bounds."""

    def ratio(self, eta: Array) -> Array:
        below, above = 1 - self.lower, self.upper - 1
        odds = np.exp(np.minimum(eta * -(1 / below + 1 / above), LARGEST_EXPONENT)) * (above / below)
        return np.minimum(self.lower + (self.upper - self.lower) / (1 + odds), self.upper)

    def slope(self, g: Array) -> Array:
        return (g - self.lower) * (self.upper - g) / ((1 - self.lower) * (self.upper - 1))


DISTANCES = {"linear": Linear, "raking": Raking, "logit": Logit}


def choose_distance(name: str, bounds: Any) -> Distance:
    """The distance of this name. Either bound may be None or infinite, except for logit."""
    if name not in DISTANCES:
        raise ValueError(f"distance must be one of {', '.join(map(repr, DISTANCES))}, not {name!r}")
    try:
        low, high = (None, None) if bounds is None else bounds
        lower, upper = -math.inf if low is None else float(low), math.inf if high is None else float(high)
    except (TypeError, ValueError):
        raise ValueError(f"bounds must be a pair (lower, upper) for w / w0, not {bounds!r}") from None
    if not lower < upper:
        raise ValueError(f"the lower bound must be below the upper one, but they are {lower:g} and {upper:g}")
    if name == "logit" and not -math.inf < lower < 1 < upper < math.inf:
        raise ValueError("the logit distance needs finite bounds on w / w0, one below 1 and one above")
    if name == "raking" and upper <= 0:
        raise ValueError(f"raking gives positive weights, so the upper bound cannot be {upper:g}")
    return DISTANCES[name](max(lower, 0.0) if name == "raking" else lower, upper)
