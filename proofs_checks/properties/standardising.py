"""A stated distribution, and draws from it turned into numbers that are standard normal if it is right."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy import stats
from scipy.special import ndtri

from proofs_checks.exact import matrices as mx
from proofs_checks.exact.matrices import Matrix
from proofs_checks.exact.numerical.floats import Array, to_array
from proofs_checks.properties.rounding_errors import Unfair
from theory import Model
from theory.language import SCALAR, Distribution, Scope, Shape, Term, show, type_term
from theory.language.ambiguities import refuse_ambiguities
from theory.language.parser import parser_of
from theory.language.properties import FAMILIES
from theory.language.raw_model import law_shape

UNIFORM = "uniform"
_CONDITION = 2.0**24  # of a covariance, on its range
_FARTHEST_MEAN = 2.0**14  # in standard deviations, before rounding shows in the draws
_OFF_RANGE = 1e-5  # of the largest standard deviation: a root of a singular matrix errs by 1e-8 of it
_MOST_NONCENTRAL = 30
_SMALLEST_TAIL = 1e-12  # so that a draw which rounds to the end of its range has a finite score


@dataclass(frozen=True)
class StatedLaw:
    family: str
    parameters: tuple[Term, ...]

    @property
    def shape(self) -> Shape:
        return self.parameters[0].shape if self.family == "N" else SCALAR

    def __str__(self) -> str:
        return f"{self.family}({', '.join(map(show, self.parameters))})" if self.parameters else self.family


def claimed_law(model: Model, name: str) -> tuple[StatedLaw, Scope] | None:
    """The distribution that the claim of this name states, if there is such a claim."""
    for claim in model.claims:
        if claim.name == name:
            if claim.problem:
                raise claim.problem
            match claim.statement.facts if claim.statement else None:
                case [Distribution() as fact]:
                    return StatedLaw(fact.family, fact.parameters), claim.scope
            raise ValueError(f"the claim {name} must state one distribution, and nothing else")
    return None


def read_law(text: str, scope: Scope) -> StatedLaw:
    if text.strip().lower() == UNIFORM:
        return StatedLaw(UNIFORM, ())
    parser = parser_of(text, scope.names)
    name, raw = parser.distribution()
    parser.finish()
    refuse_ambiguities(raw, parser, scope)
    family = FAMILIES[name]
    if not family.fewest <= len(raw) <= len(family.parameters):
        raise ValueError(f"write {name} with its parameters: {', '.join(family.parameters)}")
    shapes = [SCALAR] * len(raw)
    if name == "N":
        column = law_shape(raw[0], raw[1], scope)
        shapes = [column, Shape(column.rows, column.rows)]
    described = zip(raw, shapes, family.parameters, strict=False)
    return StatedLaw(
        name, tuple(type_term(term, scope, shape, f"the {what}") for term, shape, what in described)
    )


class OutOfRange(Exception):
    """A draw that the distribution never gives."""


class Scoring(Protocol):
    length: int  # of one draw

    def scores(self, draws: Array) -> Array:
        """A row for each row of the draws."""


class Normal:
    """Raises `Unfair` where floating point cannot hold the distribution."""

    def __init__(self, mean: Matrix, cov: Matrix) -> None:
        self.mean, matrix = to_array(mean)[:, 0], to_array(cov)
        self.length = len(self.mean)
        values, vectors = np.linalg.eigh(matrix)
        rank = cov.rank() if mx.is_exact(cov) else self.length
        if not rank or np.abs(matrix - matrix.T).max() > values[-1] / _CONDITION:
            raise Unfair
        if not values[-rank] > max(values[-1] / _CONDITION, (np.abs(self.mean).max() / _FARTHEST_MEAN) ** 2):
            raise Unfair
        self.axes, self.deviations = vectors[:, -rank:], np.sqrt(values[-rank:])

    def draws(self, random: np.random.Generator, count: int) -> Array:
        return (
            self.mean
            + (random.standard_normal((count, len(self.deviations))) * self.deviations) @ self.axes.T
        )

    def scores(self, draws: Array) -> Array:
        along = (draws - self.mean) @ self.axes
        off = np.abs(draws - self.mean - along @ self.axes.T).max()
        if off > _OFF_RANGE * self.deviations[-1]:
            raise OutOfRange(f"a draw is {off:.3g} from the mean in a direction that has no variance")
        return along / self.deviations


class Univariate:
    length = 1

    def __init__(self, family: str, numbers: list[float]) -> None:
        central, noncentral = _FAMILIES[family]
        count = FAMILIES[family].fewest if family in FAMILIES else 0
        freedoms, shift = numbers[:count], sum(numbers[count:])
        if any(k < 1 for k in freedoms) or abs(shift) > _MOST_NONCENTRAL or (shift < 0 and family != "t"):
            raise Unfair
        self.frozen = noncentral(*freedoms, shift) if shift else central(*freedoms)

    def scores(self, draws: Array) -> Array:
        low, high = self.frozen.support()
        if (outside := draws[(draws < low - _OFF_RANGE) | (draws > high + _OFF_RANGE)]).size:
            raise OutOfRange(f"it gave {outside[0]:.6g}, which is out of the range")
        # SciPy's noncentral t gives NaN far out in the tail that is opposite to its mean.
        below = np.nan_to_num(self.frozen.cdf(draws), nan=0.5)
        return ndtri(np.clip(below, _SMALLEST_TAIL, 1 - _SMALLEST_TAIL))


_FAMILIES: dict[str, tuple[Any, Any]] = {
    "chi2": (stats.chi2, stats.ncx2),
    "t": (stats.t, stats.nct),
    "F": (stats.f, stats.ncf),
    UNIFORM: (stats.uniform, None),
}


def scoring(law: StatedLaw, values: list[Matrix]) -> Scoring:
    """From the values of its parameters."""
    if law.family == "N":
        return Normal(*values)
    return Univariate(law.family, [float(value[0, 0]) for value in values])
