"""A study's figures, each with its Monte Carlo standard error.

Variances are given as multiples of an ideal: N² (1 - n/N) S² / n, the variance in a simple random sample of
the same size if the population's regression were known. S² is the population variance of its residuals.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from numeric.inputs import Array
from numeric.selection.problem import reduce
from numeric.studies.populations import Population
from numeric.studies.study import Study


class Measured(NamedTuple):
    value: float
    error: float


UNKNOWN = Measured(np.nan, np.nan)


@dataclass(frozen=True)
class Summary:
    """One strategy, over the samples in which it had weights. The ideal uses every candidate."""

    strategy: str
    bias: Measured  # in ideal standard errors
    variance: Measured
    mse: Measured
    against_all: Measured  # the MSE over that of calibrating on every candidate
    gap_closed: Measured  # 0 at the MSE of "all", and 1 at that of "true"
    coverage: Measured  # of the 95% interval
    naive_coverage: Measured
    spread: Measured  # the standard deviation of w / w0
    negative: Measured  # the share of weights below zero
    infeasible: int


@dataclass(frozen=True)
class Inflation:
    """The MSE with `k` fixed regressors, over the ideal for those regressors, and three formulas for it."""

    k: int
    observed: Measured
    normal: float  # (n - 2) / (n - k - 2)
    finite: float  # that, times (N - 1) / (N - k - 1)
    from_weights: Measured  # (1 + var(w / w0) / (1 - n/N)) (N - 1) / (N - k - 1)


def summarise(study: Study) -> list[Summary]:
    """A summary of each strategy."""
    population, names = study.plan.population, study.plan.strategies
    scale = np.sqrt(_ideal(study, range(len(population.names))))
    errors = {name: study.measure(name, "error") / scale for name in names}
    unknown = np.full(len(study.results), np.nan)
    every, true = errors.get("all", unknown) ** 2, errors.get("true", unknown) ** 2
    summaries = []
    for name, error in errors.items():
        bias = _mean(error)
        summaries.append(
            Summary(
                name,
                bias,
                _mean((error - bias.value) ** 2),
                _mean(error**2),
                _ratio(error**2, every),
                _ratio(every - error**2, every - true),
                _mean(study.measure(name, "covered")),
                _mean(study.measure(name, "naive_covered")),
                _mean(study.measure(name, "spread")),
                _mean(study.measure(name, "negative")),
                int(np.isnan(error).sum()),
            )
        )
    return summaries


def inflation(study: Study) -> list[Inflation]:
    """The inflation for each strategy "first:K", if the samples are simple random ones."""
    population, n = study.plan.population, study.plan.n
    if population.strata is not None or population.clusters is not None:
        return []
    N, rows = population.size, []
    for name in study.plan.strategies:
        columns = study.plan.fixed_columns(name)
        if columns is None or not name.startswith("first:") or len(columns) >= n - 2:
            continue
        k = len(columns)
        normal, finite = (n - 2) / (n - k - 2), (N - 1) / (N - k - 1)
        observed = _mean(study.measure(name, "error") ** 2 / _ideal(study, columns))
        from_weights = _mean((1 + study.measure(name, "spread") ** 2 / (1 - n / N)) * finite)
        rows.append(Inflation(k, observed, normal, normal * finite, from_weights))
    return rows


def residual_variance(population: Population, columns: Sequence[int]) -> float:
    """S², for the regression of y on an intercept and these columns in the whole population."""
    y = np.where(np.isnan(population.y), 0.0, population.y)
    residuals = reduce(population.X, y, None, np.array(columns, dtype=np.intp)).y
    if not residuals.any():
        raise ValueError("the candidates determine the outcome exactly, so there is no error to study")
    return float(residuals @ residuals) / (population.size - 1)


def _ideal(study: Study, columns: Sequence[int]) -> float:
    population = study.plan.population
    n = population.expected_rows(study.plan.n)
    return population.size**2 * (1 / n - 1 / population.size) * residual_variance(population, columns)


def _mean(values: Array) -> Measured:
    return _ratio(values, np.ones(len(values)))


def _ratio(above: Array, below: Array) -> Measured:
    """The ratio of two means over the replicates that have both, with its linearised standard error."""
    known = np.isfinite(above + below)
    above, below = above[known], below[known]
    if len(above) < 2 or below.sum() <= 0:
        return UNKNOWN
    value = above.sum() / below.sum()
    return Measured(
        float(value), float((above - value * below).std(ddof=1) / np.sqrt(len(above)) / below.mean())
    )
