"""The linearised variance of totals, for a few dense columns or for the sparse columns of many groups."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from numeric.inputs import Array
from numeric.survey.parts import dense
from numeric.survey.residuals import Regression
from numeric.survey.stages import Stage

BATCH_ENTRIES = 2**21  # of a dense matrix with one column a group
CANCELLED = 1e-6  # a sum this small beside its terms has lost too many digits
NOTHING = 1e-12  # and one this small may be rounding error alone


class Linearised:
    """The variance that `stages` give to the sum of `weights` times a variable, or times its residuals."""

    def __init__(
        self, stages: tuple[Stage, ...], lonely: str, weights: Array, regression: Regression | None = None
    ) -> None:
        self.stages, self.lonely, self.weights, self.regression = stages, lonely, weights, regression

    def variance(self, Y: Any) -> Array:
        """One for each column."""
        if sparse.issparse(Y):
            return self._of_groups(Y.tocsc())
        variance = np.zeros(Y.shape[1])
        if self.regression is not None:
            B, Y = self.regression.fit(Y)
            variance += self.regression.variance_from_totals(B)
        scores = self.weights[:, None] * Y
        return sum((stage.variance(scores, self.lonely) for stage in self.stages), variance)

    def _of_groups(self, Y: Any) -> Array:
        """A group's residuals fill every row, so the squares are expanded, which needs only its own rows.

        Where that cancels, the group gets a pass over all the rows. A variable that is constant in its group
        needs none: what cancels there is a count that the design or the calibration fixes.
        """
        n, count = Y.shape
        regression = self.regression
        means = Y if regression is None else regression.units.means(Y).tocsc()
        variance, own, fitted, from_totals = np.zeros((4, count))
        for batch in _batches(count, 1 if regression is None else regression.basis.X.shape[1]):
            B = None
            if regression is not None:
                B = regression.coefficients(means[:, batch])
                from_totals[batch] = regression.variance_from_totals(B)
            for squares in self._squares:
                for total, term in zip((variance, own, fitted), squares.of(means[:, batch], B), strict=True):
                    total[batch] += term
        fixed = (np.abs(variance) + 1e-15 * fitted <= NOTHING * own) & _constant(Y)
        doubtful = np.flatnonzero((variance < CANCELLED * (own + fitted)) & ~fixed)
        variance = np.where(fixed, 0.0, variance) + from_totals
        for batch in _batches(len(doubtful), n):
            variance[doubtful[batch]] = self.variance(Y[:, doubtful[batch]].toarray())
        return np.asarray(variance)

    @cached_property
    def _squares(self) -> list["_Squares"]:
        scores = sparse.diags_array(self.weights, format="csr")
        if self.regression is not None:
            inflation = sparse.diags_array(self.regression.inflation, format="csr")
            scores = scores @ self.regression.units.repeated(inflation)
        terms = [term for stage in self.stages for term in stage.squares(self.lonely)]
        return [_Squares(sign, L @ scores, self.regression) for sign, L in terms]


class _Squares:
    """sign |L (y - X b)|^2, for sparse columns y and their coefficients b."""

    def __init__(self, sign: float, L: Any, regression: Regression | None) -> None:
        self.sign, self.L = sign, L.tocsc()
        if regression is not None:
            self.LX = regression.basis.X.combined(L)
            self.gram = None  # not needed if L X has fewer rows than columns
            if self.LX.shape[0] > self.LX.shape[1]:
                self.gram = self.LX.gram_as_stored()

    def of(self, Y: Any, B: Array | None) -> tuple[Array, Array, Array]:
        """The value for each column, and the sizes of the terms in y and in b that went into it."""
        LY = self.L @ Y
        own = LY.power(2).sum(axis=0)
        if B is None:
            return self.sign * own, own, np.zeros(len(own))
        if self.gram is None:
            residuals = dense(LY) - self.LX.times(B)
            value = np.einsum("ij,ij->j", residuals, residuals)
            return self.sign * value, own, value
        value = own + np.einsum("ij,ij->j", B, self.gram @ B - 2 * self.LX.totals(LY))
        return self.sign * value, own, np.einsum("i,ij,ij->j", self.gram.diagonal(), B, B)


def _batches(count: int, height: int) -> list[slice]:
    step = max(BATCH_ENTRIES // max(height, 1), 1)
    return [slice(start, start + step) for start in range(0, count, step)]


def _constant(Y: Any) -> Any:
    """Whether the entries that each column stores are all the same."""
    column = np.repeat(np.arange(Y.shape[1]), np.diff(Y.indptr))
    return np.bincount(column, Y.data != Y.data[Y.indptr[column]], Y.shape[1]) == 0
