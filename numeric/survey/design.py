"""A sampling design, and the same design after calibration."""

import copy
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.diagnostics import Diagnostics
from numeric.survey.distances import choose_distance
from numeric.survey.estimates import Weighted
from numeric.survey.jackknife import CalibratedReplicates, Jackknife
from numeric.survey.problem import Block, Problem, state_problem
from numeric.survey.residuals import Regression
from numeric.survey.stages import LONELY, build_stages


class Design(Weighted):
    """Design weights with their strata, clusters and finite population corrections.

    For several stages, `psu` and `fpc` have one column a stage, and `strata` may have. `fpc` holds the
    number of units in the population that each was drawn from, or the sampling fraction. `lonely` says
    what a stratum with one PSU adds to a variance: "error", "certainty" (nothing), "adjust" (its squared
    distance from the mean PSU) or "average" (the mean of the other strata).
    """

    def __init__(
        self, weights: Any, strata: Any = None, psu: Any = None, fpc: Any = None, *, lonely: str = "error"
    ) -> None:
        if lonely not in LONELY:
            raise ValueError(f"lonely must be one of {', '.join(map(repr, LONELY))}, not {lonely!r}")
        inputs.require_same_rows(weights=weights, strata=strata, psu=psu, fpc=fpc)
        self.source = weights if inputs.is_pandas(weights) else None
        self.weights = inputs.as_weights(weights).copy()
        self.stages = build_stages(len(self.weights), strata, psu, fpc)
        self.lonely = lonely
        self.replicates: Jackknife | None = None

    def __repr__(self) -> str:
        stage = self.stages[0]
        return f"<Design: {len(self.weights)} rows, {len(stage.group)} PSUs, {len(stage.counts)} strata>"

    def jackknife(self) -> "Design":
        """The same design, with standard errors from replicates that each drop one PSU."""
        design = copy.copy(self)
        design.replicates = Jackknife(self.stages[0], self.weights, self.lonely)
        return design

    def calibrate(
        self,
        X: Any = None,
        totals: Any = None,
        distance: str = "linear",
        bounds: Any = None,
        soft: Sequence[Block] | Block | None = (),
    ) -> "Calibrated":
        """The weights nearest to the design's with X'w = totals and w / w0 within `bounds`.

        `distance` is "linear", "raking" or "logit". Each block of `soft` adds a penalty on its misses.
        X is used as given, and may be sparse. Raises `Infeasible` if there are no such weights.
        """
        blocks = [soft] if isinstance(soft, Block) else list(soft or ())
        chosen = choose_distance(distance, bounds)
        return Calibrated(self, state_problem(self.weights, X, totals, blocks, chosen, self.source))

    def variance_of_sum(self, scores: Array, first_stage: Array | None = None) -> Array:
        """The design variance of each column's sum, for a matrix of values that are already weighted.

        `first_stage` is that stage's term from replicates. They cannot see the later stages, which are added.
        """
        first, *later = self.stages
        start = first.variance(scores, self.lonely) if first_stage is None else first_stage
        return sum((stage.variance(scores, self.lonely) for stage in later), start)

    def _variance(self, Y: Array, denominator: Array | None, value: Array) -> Array:
        scores = self.weights[:, None] * self._linearised(Y, denominator, value)
        if self.replicates is None:
            return self.variance_of_sum(scores)
        return self.variance_of_sum(
            scores, self.replicates.variance(self.replicates.totals, Y, denominator, value)
        )


class Calibrated(Weighted):
    """Calibrated `weights`, their ratios `g` to the design weights, and estimates that allow for both."""

    def __init__(self, design: Design, problem: Problem) -> None:
        self.design, self.source, self.stages = design, design.source, design.stages
        self._problem = problem
        self._basis = problem.basis(design.weights)
        solution = problem.solve(self._basis)
        self.g, self.steps, self._achieved = solution.g, solution.steps, solution.achieved
        self.weights = design.weights * self.g
        self._replicates = CalibratedReplicates(design.replicates, problem) if design.replicates else None

    def __repr__(self) -> str:
        negative = np.count_nonzero(self.weights < 0)
        return f"<Calibrated: {len(self.g)} rows, {negative} negative weights>"

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """The miss on each total and the spread of the weights. Print it, or call its `plot`."""
        self._require_same_columns()
        problem, w0 = self._problem, self.design.weights
        return Diagnostics(
            names=problem.X.names,
            totals=problem.totals,
            before=problem.X.totals(w0),
            achieved=problem.X.totals(self.weights),
            exact=problem.softness == 0,
            w0=w0[w0 > 0],
            g=self.g[w0 > 0],
            bounds=(problem.distance.lower, problem.distance.upper),
        )

    def replicate_weights(self) -> Iterator[tuple[float, Array]]:
        """Each jackknife replicate's factor in the variance, and its calibrated weights."""
        if self._replicates is None:
            raise ValueError("there are no replicates: calibrate design.jackknife()")
        self._require_same_columns()
        return zip(self._replicates.jackknife.scales.tolist(), self._replicates.weights(), strict=True)

    def _require_same_columns(self) -> None:
        """X is not copied, so see that it still gives the totals that it gave."""
        w = self.design.weights * self.g
        drift = np.abs(self._basis.X.totals(w) - self._achieved)
        if not np.all(drift <= 1e-11 * self._basis.lengths * np.sqrt(w @ self.g)):
            raise ValueError("X was changed in place after calibration: calibrate again")

    @cached_property
    def _regression(self) -> Regression:
        slope = None if self._basis.exact.all() else self._problem.distance.slope(self.g)
        return Regression(self._basis, slope)

    def _variance(self, Y: Array, denominator: Array | None, value: Array) -> Array:
        self._require_same_columns()
        B, residuals = self._regression.fit(self._linearised(Y, denominator, value))
        first_stage = None
        if self._replicates is not None:
            first_stage = self._replicates.jackknife.variance(self._replicates.totals, Y, denominator, value)
        variance = self.design.variance_of_sum(self.weights[:, None] * residuals, first_stage)
        coefficients = np.zeros((len(self._problem.totals), Y.shape[1]))
        coefficients[self._problem.used] = self._basis.spread(B)
        for span, V in self._problem.covariances:
            variance += np.maximum(np.sum(coefficients[span] * (V @ coefficients[span]), axis=0), 0)
        return variance
