"""A sampling design, and the same design after calibration."""

import copy
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.bootstrap import Bootstrap
from numeric.survey.diagnostics import Diagnostics
from numeric.survey.estimates import Weighted
from numeric.survey.households import Households, Units
from numeric.survey.jackknife import Jackknife
from numeric.survey.linearised import Linearised
from numeric.survey.problem import CalibrationProblem
from numeric.survey.replicates import CalibratedReplicates, Replicates, Supplied
from numeric.survey.residuals import Regression
from numeric.survey.stages import LONELY, Stage, build_stages
from numeric.survey.statement import Block, read_blocks, state_problem
from numeric.survey.weight_bounds import read_limits


class Design(Weighted):
    """Design weights with their strata, clusters and finite population corrections.

    For several stages, `psu` and `fpc` have one column a stage, and `strata` may have. With one stage,
    several columns of strata are crossed. `fpc` holds the
    number of units in the population that each was drawn from, or the sampling fraction. `lonely` says
    what a stratum with one PSU adds to a variance: "error", "certainty" (nothing), "adjust" (its squared
    distance from the mean PSU) or "average" (the mean of the other strata).

    Labels may be of any type, and PSUs may be numbered within strata. Cross the strata of one stage with
    `numeric.survey.cross`. Each later stage adds its variance times the sampling fractions above it. A weight
    may be zero, and a stratum that is sampled completely is never lonely.
    """

    def __init__(
        self, weights: Any, strata: Any = None, psu: Any = None, fpc: Any = None, *, lonely: str = "error"
    ) -> None:
        if lonely not in LONELY:
            raise ValueError(f"lonely must be one of {', '.join(map(repr, LONELY))}, not {lonely!r}")
        inputs.require_same_rows(weights=weights, strata=strata, psu=psu, fpc=fpc)
        self.row_labels = inputs.first_row_labels(weights, strata, psu, fpc)
        self.weights = inputs.as_weights(weights).copy()
        self.stages = build_stages(len(self.weights), strata, psu, fpc)
        self.lonely = lonely
        self.replicates = None

    def __repr__(self) -> str:
        stage = self.stages[0]
        return f"<Design: {len(self.weights)} rows, {len(stage.group)} PSUs, {len(stage.counts)} strata>"

    def jackknife(self) -> "Design":
        """The same design, with standard errors from replicates that each drop one PSU."""
        return self._with(Jackknife(self.stages, self.weights, self.lonely))

    def bootstrap(self, count: int = 500, seed: int = 0) -> "Design":
        """The same design, with standard errors from `count` replicates that resample within strata."""
        return self._with(Bootstrap(self.stages, self.weights, self.lonely, count, seed))

    def with_replicates(
        self,
        weights: Any,
        method: str | None = None,
        *,
        scales: Any = None,
        rho: float = 0.0,
        df: int | None = None,
    ) -> "Design":
        """The same design, with standard errors from the replicate `weights`, one column a replicate.

        Their factors in the variance are `scales`, or else those of the `method`: "bootstrap", "jackknife"
        (without strata), "brr" (with Fay's `rho`) or "sdr". `df` is by default their rank less one.

        For R replicates those are 1 / R, (R - 1) / R, 1 / (R (1 - rho)^2) and 4 / R. The columns are whole
        weights, not factors.
        """
        inputs.require_same_rows(**{"the design": self, "replicate weights": weights})
        design = self._with(Supplied(weights, self.weights, method, scales, rho, df))
        design.row_labels = inputs.first_row_labels(self, weights)
        return design

    def _with(self, replicates: Replicates) -> "Design":
        design = copy.copy(self)
        design.replicates = replicates
        return design

    def calibrate(
        self,
        X: Any = None,
        totals: Any = None,
        distance: str = "linear",
        bounds: Any = None,
        soft: Sequence[Block] | Block | None = (),
        *,
        equal_within: Any = None,
        weight_bounds: Any = None,
    ) -> "Calibrated":
        """The weights nearest to the design's with X'w = totals and w / w0 within `bounds`.

        `distance` is "linear", "raking" or "logit". Each block of `soft` adds a penalty on its misses.
        `weight_bounds` limits w itself, and rows with the same label in `equal_within` get the same weight.
        X is used as given, and may be sparse. Raises `Infeasible` if there are no such weights.

        For u = x'lambda, w / w0 is 1 + u, exp(u), or a logistic curve between bounds on each side of 1. X may
        be a DataFrame, with totals by name, or None. It is not copied, and to change it before estimating is
        an error. Redundant columns must have totals that agree to 1e-10, or are met to about 1e-7 if they are
        redundant only in single precision. Raking to a count of zero gives those rows weight zero.

        Household labels count across the whole sample. Design weights that differ within one are averaged,
        and `bounds` still holds for each row. A row gets the tighter of its two limits, and is named if they
        clash.

        The largest categorical variable, if it has 200 levels or more, costs linear time. It must come from
        `code_totals` or as adjacent sparse columns, and be the same for a whole household. The other totals
        cost time as their number cubed. Replicates x rows x totals may be at most 2e11.
        """
        limits, blocks = read_limits(distance, bounds, weight_bounds), read_blocks(X, totals, soft)
        given = {"the design": self, **{f"X{of}": block.X for of, block in blocks.items()}}
        inputs.require_same_rows(**given, equal_within=equal_within)
        row_labels = inputs.first_row_labels(*given.values(), equal_within)
        units = Units() if equal_within is None else Households(equal_within, self.weights)
        return Calibrated(self, state_problem(self.weights, blocks, limits, units, row_labels), row_labels)

    def variance_of_sum(self, scores: Array) -> Array:
        """The design variance of each column's sum, for a matrix of values that are already weighted."""
        return Linearised(self.stages, self.lonely, np.ones(len(scores))).variance(scores)

    @property
    def linearised_stages(self) -> tuple[Stage, ...]:
        """The stages whose variance does not come from replicates."""
        if self.replicates is None:
            return self.stages
        return self.stages[len(self.stages) - self.replicates.stages_unseen :]

    @property
    def _linearised(self) -> Linearised:
        return Linearised(self.linearised_stages, self.lonely, self.weights)


class Calibrated(Weighted):
    """Calibrated `weights`, their ratios `g` to the design weights, and estimates that allow for both."""

    def __init__(self, design: Design, problem: CalibrationProblem, row_labels: inputs.Labels) -> None:
        self.design, self.stages, self.row_labels = design, design.stages, row_labels
        self._problem, units, w0 = problem, problem.units, design.weights
        self._basis = problem.basis(units.sums(w0))
        self._solved = problem.solve(self._basis)
        self.steps = self._solved.steps
        self.g = self._solved.g
        self.weights = units.shared(self._basis.w0 * self.g)
        if isinstance(units, Households):
            self.g = (self.weights / np.where(w0 > 0, w0, 1.0)).clip(*problem.limits.ratio)
        np.clip(self.weights, *problem.limits.weight, out=self.weights, where=w0 > 0)  # by a rounding error
        self.replicates = None
        if design.replicates is not None:
            self.replicates = CalibratedReplicates(design.replicates, problem)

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
            before=problem.X.totals(self._basis.w0),
            achieved=problem.X.totals(problem.units.sums(self.weights)),
            exact=problem.softness == 0,
            w0=w0[w0 > 0],
            g=self.g[w0 > 0],
            bounds=problem.limits.ratio,
            weight_bounds=problem.limits.weight,
            notes=problem.units.notes(self.stages[0]),
        )

    def replicate_weights(self) -> Iterator[tuple[float, Array]]:
        """Each replicate's factor in the variance, and its calibrated weights."""
        if self.replicates is None:
            raise ValueError("there are no replicates: calibrate design.jackknife() or design.bootstrap()")
        self._require_same_columns()
        return zip(self.replicates.scales.tolist(), self.replicates.weights(), strict=True)

    def _require_same_columns(self) -> None:
        """X is not copied, so see that it still gives the totals that it gave."""
        g = self._solved.g
        w = self._basis.w0 * g
        drift = np.abs(self._basis.X.totals(w) - self._solved.achieved)
        if not np.all(drift <= 1e-11 * self._basis.lengths * np.sqrt(w @ g)):
            raise ValueError("X was changed in place after calibration: calibrate again")

    @cached_property
    def _of_residuals(self) -> Linearised:
        stages, regression = self.design.linearised_stages, None
        if stages or self._problem.covariances:
            regression = Regression(self._problem, self._basis, self._solved.g)
        return Linearised(stages, self.design.lonely, self.weights, regression)

    @property
    def _linearised(self) -> Linearised:
        self._require_same_columns()
        return self._of_residuals
