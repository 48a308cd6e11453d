"""Sets of replicate weights, the variance that they give, and what R and Stata need to know to use them."""

import itertools
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.infeasible import Infeasible
from numeric.survey.problem import CalibrationProblem

MOST_WORK = 2e11  # replicates times rows times columns: about an hour
METHODS = ("bootstrap", "jackknife", "brr", "sdr")


class Replicates(ABC):
    """A variance is the sum of `scales` times the replicates' squared distances from the estimate itself.

    `df` is its degrees of freedom. `stages_unseen` counts the last stages of sampling that it leaves out.
    """

    method: str
    scales: Array
    df: int
    stages_unseen = 0

    @abstractmethod
    def weights(self) -> Iterator[Array]:
        """The weights of each replicate."""

    def describe(self, r: int) -> str:
        """A replicate, as a message names it."""
        return f"{self.method} replicate {r + 1}"

    def totals(self, Y: Any) -> Iterator[Array]:
        """The totals of a dense or sparse matrix: one row a replicate, a few rows at a time."""
        return (np.asarray(w @ Y)[None] for w in self.weights())

    def variance(self, Y: Any, X: Any, value: Array, below: Array) -> tuple[Array, Array]:
        """The variance of the totals of Y, or of their ratios to those of X, which are `below`.

        A replicate whose denominator is zero is left out, as in R. The second result counts those.
        """
        k = len(value)
        if X is not None:
            Y = sparse.hstack([Y, X], format="csr") if sparse.issparse(Y) else np.hstack([Y, X])
        variance, lost, done = np.zeros(k), np.zeros(k), 0
        for totals in self.totals(Y):
            estimates = totals
            if X is not None:
                empty = np.abs(totals[:, k:]) <= 1e-12 * np.abs(below)
                estimates = np.where(empty, value, totals[:, :k] / np.where(empty, 1.0, totals[:, k:]))
                lost += empty.sum(axis=0)
            variance += self.scales[done : done + len(totals)] @ np.square(estimates - value)
            done += len(totals)
        return variance, lost

    def instructions(self, weight: str, columns: Sequence[str]) -> list[str]:
        """Lines that declare a file with this column of weights, and these of replicates, in R and Stata."""
        if len(columns) != len(self.scales) or not len(columns):
            raise ValueError(f"there are {len(self.scales)} replicates, but {len(columns)} names of columns")
        printed = [f"{scale:.15g}" for scale in self.scales]
        runs = [(scale, len(list(run))) for scale, run in itertools.groupby(printed)]
        scales, lengths = (", ".join(map(str, column)) for column in zip(*runs, strict=True))
        factors = f"scale = 1, rscales = rep(c({scales}), c({lengths}))"
        multipliers = " ".join(printed)
        if len(runs) == 1:
            factors, multipliers = f"scale = {scales}, rscales = rep(1, {lengths})", scales
        first, last = (json.dumps(name, ensure_ascii=False) for name in (columns[0], columns[-1]))
        stata = f"jkrweight({columns[0]}-{columns[-1]}, multiplier({multipliers})) vce(jackknife)"
        if self.method == "bootstrap" and np.all(self.scales == 1 / len(columns)):
            stata = f"bsrweight({columns[0]}-{columns[-1]}) vce(bootstrap)"
        lines = [
            f"R: svrepdesign(data = d, weights = d[[{json.dumps(weight, ensure_ascii=False)}]], "
            f"repweights = d[match({first}, names(d)):match({last}, names(d))], "
            f'type = "other", {factors}, combined.weights = TRUE, mse = TRUE, degf = {self.df})',
            f"Stata: svyset [pweight = {weight}], {stata} mse dof({self.df})",
        ]
        if self.stages_unseen:
            lines.append(
                "These replicates leave out the variance within PSUs, which the standard errors here "
                "include. Bootstrap replicates carry every stage."
            )
        return lines


class Supplied(Replicates):
    """Replicate weights that came with the data. They are whole weights, not factors of the design weight."""

    def __init__(
        self, weights: Any, w0: Array, method: str | None, scales: Any, rho: float, df: int | None
    ) -> None:
        self.matrix = np.array(inputs.as_matrix(weights, "replicate weights"), order="F")
        self.labels = inputs.column_labels(weights)
        n, count = self.matrix.shape
        if n != len(w0) or count < 2:
            raise ValueError(
                f"replicate weights must have {len(w0)} rows and at least 2 columns, not {n} and {count}"
            )
        rows = inputs.row_labels(weights)
        for r, column in enumerate(self.matrix.T):
            inputs.as_weights(inputs.labelled(column, rows), name=self.describe(r))
        self._require_same_scale(w0)
        if method == "jackknife" and scales is None:
            self._require_no_strata(w0)
        self.method = method or "supplied"
        self.scales = _scales(method, inputs.in_column_order(scales, self.labels, "scales"), rho, count)
        if df is not None and df < 1:
            raise ValueError(f"df must be at least 1, not {df}")
        self.df = df or max(self._rank() - 1, 1)

    def _require_same_scale(self, w0: Array) -> None:
        ratio = self.matrix.sum(axis=0).mean() / w0.sum()
        least = 0.75 if self.matrix.shape[1] > 10 else 0.4  # the mean of a few replicates may stray far
        if not least < ratio < 1 / least:
            raise ValueError(
                f"the replicate weights add up to {ratio:.3g} times the design weights on average, so they "
                "are not on the same scale. If they are factors, multiply them by the design weights"
            )

    def _require_no_strata(self, w0: Array) -> None:
        """Without strata, every row that a replicate keeps grows by about 1 / (R - 1)."""
        kept = ((column, (column > 0) & (w0 > 0)) for column in self.matrix.T)
        growths = [np.quantile(column[rows] / w0[rows], 0.4) - 1 for column, rows in kept if rows.any()]
        if np.mean(growths) < 0.25 / (self.matrix.shape[1] - 1):
            raise ValueError(
                "these jackknife replicates leave many weights as they were, so they were made within "
                "strata, and their scales must be given: (n - 1) / n for a stratum of n PSUs, or 1 for a "
                "paired (JK2) jackknife. The survey's documentation states them"
            )

    def _rank(self) -> int:
        gram = self.matrix.T @ self.matrix
        return int(np.count_nonzero(np.linalg.eigvalsh(gram) > 1e-10 * gram.diagonal().max()))

    def weights(self) -> Iterator[Array]:
        return (column.copy() for column in self.matrix.T)

    def describe(self, r: int) -> str:
        return f"replicate {inputs.name_columns([r], self.labels)}"


def _scales(method: str | None, scales: Any, rho: float, count: int) -> Array:
    """Each replicate's factor in the variance: as given, or the usual one of the method."""
    if method not in METHODS and (method is not None or scales is None):
        raise ValueError(f"replicate weights need their scales, or their method: one of {', '.join(METHODS)}")
    if not 0 <= rho < 1 or (rho and method != "brr"):
        raise ValueError(f"rho is Fay's coefficient, for brr alone and from 0 up to 1, so it cannot be {rho}")
    if scales is None:
        usual = {"bootstrap": 1, "jackknife": count - 1, "brr": 1 / (1 - rho) ** 2, "sdr": 4}
        scales = usual[str(method)] / count
    scales = np.full(count, scales) if np.ndim(scales) == 0 else scales
    return inputs.as_weights(scales, count, "scales", against="the list of replicates").copy()


class CalibratedReplicates(Replicates):
    """Every replicate calibrated afresh. Only the multipliers are kept, so memory does not grow as n^2.

    A row keeps the full sample's bounds on its ratio. So the limits on its weight grow with its replicate
    weight, since it then stands for the rows that the replicate lacks too.
    """

    def __init__(self, source: Replicates, problem: CalibrationProblem) -> None:
        count, (n, p) = len(source.scales), problem.X.shape
        if count * n * max(p - len(problem.X.many_levels()), 10) > MOST_WORK:
            raise ValueError(
                f"calibrating {count:,} replicates of {n:,} rows would take hours. "
                "Use linearised standard errors, or fewer replicates, as the bootstrap allows"
            )
        self.source, self.problem, self.units = source, problem, problem.units
        self.method, self.scales, self.df = source.method, source.scales, source.df
        self.stages_unseen = source.stages_unseen
        self.multipliers = np.zeros((count, p))
        self.delicate: dict[int, Array] = {}  # ratios that huge multipliers would not give back accurately
        for r, w0 in enumerate(map(self.units.sums, source.weights())):
            try:
                solved = problem.solve(problem.basis(w0))
            except Infeasible as error:
                error.args = (f"in {source.describe(r)}, {error}",)
                raise
            except ValueError as error:
                raise ValueError(f"in {source.describe(r)}, {error}") from None
            g, self.multipliers[r] = solved.g, solved.multipliers
            if np.abs(self._ratios(r) - g)[w0 > 0].max() > 1e-10 * np.abs(g[w0 > 0]).max():
                self.delicate[r] = g

    def _ratios(self, r: int) -> Array:
        distance = self.problem.distance
        g = distance.ratio(distance.start + self.problem.X.times(self.multipliers[r]))
        return np.where(self.problem.emptied, 0.0, g)

    def weights(self) -> Iterator[Array]:
        for r, w0 in enumerate(map(self.units.sums, self.source.weights())):
            yield self.units.shared(w0 * (self.delicate[r] if r in self.delicate else self._ratios(r)))
