"""The user's limits on w / w0 and on w, checked, and joined into bounds on each unit's ratio."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.distances import DISTANCES, Bound, Distance
from numeric.survey.households import Units

UNLIMITED = (-math.inf, math.inf)


@dataclass(frozen=True)
class Limits:
    """The name of the distance, the limits on `ratio` = w / w0, and those on the `weight` w."""

    distance: str
    ratio: tuple[float, float]
    weight: tuple[float, float]

    def __str__(self) -> str:
        """The words that follow "weights" in a message. They name only what the user gave."""
        given = {"w / w0": self.ratio, "w": self.weight}
        ranges = [f"{name} {_range(*pair)}" for name, pair in given.items() if pair != UNLIMITED]
        words = ["from raking (none below zero)"] if self.distance == "raking" else []
        if ranges:
            words.append(f"with {' and '.join(ranges)}")
        return " ".join(words)

    def on_units(self, w0: Array, units: Units, rows: inputs.Labels) -> Distance:
        """The distance, with bounds that keep every row within both kinds of limit."""
        lower: Bound = max(self.ratio[0], 0.0) if self.distance == "raking" else self.ratio[0]
        upper: Bound = self.ratio[1]
        least, most = self.weight
        if self.weight != UNLIMITED:
            divisor = np.where(w0 > 0, w0, w0.max())  # a weight of zero stays zero, whatever its bounds
            lower = lower if least == -math.inf else np.maximum(lower, least / divisor)
            upper = upper if most == math.inf else np.minimum(upper, most / divisor)
        lower, upper = units.ratio_limits(lower, upper)
        if isinstance(lower, np.ndarray) or isinstance(upper, np.ndarray):
            clash = np.flatnonzero((lower > upper * (1 + 1e-13 * np.sign(upper))) & (units.sums(w0) > 0))
            if len(clash):
                others = f" (or {len(clash) - 1:,} more)" if len(clash) > 1 else ""
                raise ValueError(
                    f"no weights {self} suit the design weight of {units.describe(int(clash[0]), rows)}"
                    f"{others}. Widen the limits"
                )
        return DISTANCES[self.distance](lower, upper)


def read_limits(distance: str, bounds: Any, weight_bounds: Any) -> Limits:
    """Any limit may be None or infinite, but logit needs one on each side."""
    if distance not in DISTANCES:
        raise ValueError(f"distance must be one of {', '.join(map(repr, DISTANCES))}, not {distance!r}")
    ratio, weight = _pair(bounds, "bounds", "w / w0"), _pair(weight_bounds, "weight_bounds", "w")
    closed = max(ratio[0], weight[0]) > -math.inf and min(ratio[1], weight[1]) < math.inf
    if distance == "logit" and not (closed and ratio[0] < 1 < ratio[1]):
        raise ValueError(
            "the logit distance needs finite bounds: on w / w0, one below 1 and one above, or on the weights"
        )
    if distance == "raking" and (upper := min(ratio[1], weight[1])) <= 0:
        raise ValueError(f"raking gives positive weights, so the upper bound cannot be {upper:g}")
    return Limits(distance, ratio, weight)


def _pair(given: Any, name: str, of: str) -> tuple[float, float]:
    try:
        low, high = (None, None) if given is None else given
        lower, upper = -math.inf if low is None else float(low), math.inf if high is None else float(high)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a pair (lower, upper) for {of}, not {given!r}") from None
    if not lower < upper:
        raise ValueError(
            f"the lower bound must be below the upper one, but for {of} they are {lower:g} and {upper:g}"
        )
    return lower, upper


def _range(lower: float, upper: float) -> str:
    if upper == math.inf:
        return f"at least {lower:g}"
    if lower == -math.inf:
        return f"at most {upper:g}"
    return f"between {lower:g} and {upper:g}"
