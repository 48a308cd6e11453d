"""The delete-one-PSU jackknife: JKn within strata, which is JK1 when there is one stratum."""

from collections.abc import Callable, Iterator

import numpy as np

from numeric.inputs import Array
from numeric.survey.infeasible import Infeasible
from numeric.survey.problem import Problem
from numeric.survey.stages import Stage, group_sums

MOST_WORK = 2e11  # replicates times rows times columns: about an hour


class Jackknife:
    """One replicate for each PSU of a stratum that varies. It drops the PSU and scales up the others."""

    def __init__(self, stage: Stage, w0: Array, lonely: str) -> None:
        self.stage, self.w0 = stage, w0
        alone = stage.lonely(lonely)
        counts = stage.counts
        scales = (1 - stage.fraction) * (counts - 1) / counts * stage.inflation(lonely)
        # A lonely PSU has no others in its stratum, so under "adjust" all the other PSUs make up for it.
        self._adjusted = alone & (lonely == "adjust")
        scales[self._adjusted] = (1 - stage.fraction[self._adjusted]) * (1 - 1 / len(stage.group)) ** 2
        self.units = np.flatnonzero(scales[stage.group] > 0)
        self.scales: Array = scales[stage.group[self.units]]
        self._peers = np.where(self._adjusted, len(stage.group), counts)

    def weights(self) -> Iterator[Array]:
        """The design weights of each replicate."""
        stratum_of_row = self.stage.group[self.stage.unit]
        for unit in self.units:
            stratum = self.stage.group[unit]
            peers = (stratum_of_row == stratum) | self._adjusted[stratum]
            growth = 1 + peers / (self._peers[stratum] - 1)
            yield np.where(self.stage.unit == unit, 0.0, self.w0 * growth)

    def totals(self, Y: Array) -> Array:
        """Each replicate's Horvitz-Thompson totals, from the sums of the PSUs."""
        sums = group_sums(self.stage.unit, self.w0[:, None] * Y)
        whole, strata = sums.sum(axis=0), self.stage.group[self.units]
        pooled = np.where(self._adjusted[:, None], whole, group_sums(self.stage.group, sums))
        own = sums[self.units]
        return np.asarray(whole - own + (pooled[strata] - own) / (self._peers[strata, None] - 1))

    def variance(
        self, totals_of: Callable[[Array], Array], Y: Array, denominator: Array | None, value: Array
    ) -> Array:
        """The spread of the replicates' totals, or of their ratios, about the full-sample value."""
        totals = totals_of(Y if denominator is None else np.hstack([Y, denominator]))
        if denominator is not None:
            if np.any(np.abs(totals[:, -1]) <= 1e-12 * np.abs(totals[:, -1]).max(initial=0.0)):
                raise ValueError("the domain lies in one PSU, so the replicate without it has no estimate")
            totals = totals[:, :-1] / totals[:, -1:]
        return np.asarray(self.scales @ np.square(totals - value))


class CalibratedReplicates:
    """Every replicate calibrated afresh. Only the multipliers are kept, so memory does not grow as n^2."""

    def __init__(self, jackknife: Jackknife, problem: Problem) -> None:
        n, p = problem.X.shape
        if len(jackknife.units) * n * max(p, 10) > MOST_WORK:
            raise ValueError(
                f"calibrating {len(jackknife.units):,} replicates of {n:,} rows would take hours. "
                "Use linearised standard errors, or give psu as random groups of rows"
            )
        self.jackknife, self.problem = jackknife, problem
        self.multipliers = np.zeros((len(jackknife.units), p))
        self.delicate: dict[int, Array] = {}  # ratios that huge multipliers would not give back accurately
        for r, (unit, w0) in enumerate(zip(jackknife.units, jackknife.weights(), strict=True)):
            try:
                basis = problem.basis(w0)
                solution = problem.solve(basis)
            except Infeasible as error:
                first = int((jackknife.stage.unit == unit).argmax())
                replicate = f"the jackknife replicate without the PSU of row {first} (counted from 0)"
                error.args = (f"in {replicate}, {error}",)
                raise
            self.multipliers[r, problem.used[basis.kept]] = solution.mu
            if np.abs(self._ratios(r) - solution.g)[w0 > 0].max() > 1e-10 * np.abs(solution.g[w0 > 0]).max():
                self.delicate[r] = solution.g

    def _ratios(self, r: int) -> Array:
        distance = self.problem.distance
        return distance.ratio(distance.start + self.problem.X.times(self.multipliers[r]))

    def weights(self) -> Iterator[Array]:
        """The calibrated weights of each replicate."""
        for r, w0 in enumerate(self.jackknife.weights()):
            yield w0 * (self.delicate[r] if r in self.delicate else self._ratios(r))

    def totals(self, Y: Array) -> Array:
        """Each replicate's calibrated totals."""
        return np.array([w @ Y for w in self.weights()]).reshape(-1, Y.shape[1])
