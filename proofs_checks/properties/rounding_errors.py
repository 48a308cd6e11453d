"""How far rounding may take an honest program from the value of a term.

The term is evaluated once as it is, and several times with noise in every input and every step. The spread of
the answers is its conditioning at that point. There is one way of doing so for each kind of case.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from proofs_checks.exact import Undefined
from proofs_checks.exact.numerical.floats import Array
from proofs_checks.properties.precision import Precision
from theory.language import Term

RUNS = 3  # with noise
SAFETY = 32  # times the worst deviation of a noisy run
UNROUNDED = frozenset({"neg", "transpose", "block", "diag", "diagvec", "vec", "rank", "select"})
_STOPPING = 4  # times `rtol`, since each solver measures its residual in its own way


class Target(NamedTuple):
    """The exact value, rounded, and the largest error that an entry may have."""

    value: Array
    allowance: float


class Unfair(ArithmeticError):
    """Floating point cannot be expected to get this case right."""


UNJUDGED = (Unfair, Undefined, OverflowError, np.linalg.LinAlgError)  # each sets a case aside


def normal_like(random: np.random.Generator, value: Array) -> Array:
    """Standard normal numbers, which are symmetric if the value is."""
    noise = random.standard_normal(np.shape(value))
    is_symmetric = np.ndim(value) == 2 and np.array_equal(value, value.T)
    return np.triu(noise) + np.triu(noise, 1).T if is_symmetric else noise


class RoundingEstimate(ABC):
    """Use it with NumPy's warnings off. Its methods raise one of `UNJUDGED` where a case is unfit."""

    input_condition = 1.0

    def __init__(self, precision: Precision, noise: float) -> None:
        self.precision, self.noise, self.random = precision, noise, np.random.Generator(np.random.SFC64(0))
        self.imbalance = 1.0  # the largest ratio between the terms of a sum so far
        # What another honest route may lose where the terms so far do not: the square of the condition number
        # of a matrix that is inverted, that of an input times an imbalance, or an exponential.
        self.hazard = 0.0

    @abstractmethod
    def runs(self, term: Term) -> Array:
        """The value in each run, along a first axis. The first run has no noise."""

    @abstractmethod
    def move_indices(self, places: Mapping[str, int]) -> None:
        """Goes on with other values for some indices, from 1."""

    def reference(self, term: Term) -> Array:
        """The best value that there is."""
        return self.runs(term)[0]

    def condition(self) -> float:
        """By how much a residual may be magnified in the terms so far."""
        return self.input_condition

    def share(self, rtol: float, hazard: float) -> float:
        """What is allowed beside the conditioning, as a share of the answer."""
        stopping = rtol and _STOPPING * rtol * self.condition() * self.imbalance
        return self.precision.floor + self.precision.hazard * hazard + stopping

    def target(self, term: Term, rtol: float) -> Target:
        value = self.reference(term)
        deviation, size = np.abs(self.runs(term) - value).max(), np.abs(value).max()
        if size and not 1 / self.precision.extent < size < self.precision.extent:
            raise Unfair
        allowance = deviation * (SAFETY + rtol / self.noise / RUNS) + self.share(rtol, self.hazard) * size
        return Target(value, float(allowance))
