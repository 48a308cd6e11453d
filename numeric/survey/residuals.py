"""The regression on the calibration variables whose residuals carry a calibrated estimate's variance."""

from typing import Any

import numpy as np

from numeric.inputs import Array
from numeric.survey.basis import ColumnBasis
from numeric.survey.problem import CalibrationProblem


class Regression:
    """B = (X'WX + D)^-1 X'Wy, for the units' means of y.

    With exact totals alone, W holds the design weights, as in R's survey. With soft ones, how far the
    weights follow a total depends on how freely they move, so W also carries the slope of the distance
    (1 for linear weights off their bounds), and each squared residual is divided by 1 - leverage.
    Dividing by its square would count overfitting twice, since the calibrated weights carry it too.
    """

    def __init__(self, problem: CalibrationProblem, basis: ColumnBasis, g: Array) -> None:
        self.problem, self.basis, self.units = problem, basis, problem.units
        self.weights, self.inflation = basis.w0, np.ones(len(g))
        self.hessian = None  # the identity, in the coordinates of the basis
        if not basis.exact.all():
            self.weights = basis.w0 * problem.distance.slope(g)
            self.hessian = basis.hessian(self.weights)
            # 1 / sqrt(1 - leverage), or 0 for a row that an exact total fixes by itself.
            rest = 1 - self.weights * self.hessian.row_variances()
            self.inflation = (rest > 1e-11) / np.sqrt(np.maximum(rest, 1e-11))

    def _solve(self, right: Array) -> Array:
        right = self.basis.T.T @ right
        return np.asarray(self.basis.T @ (right if self.hessian is None else self.hessian.solve(right)))

    def fit(self, Y: Array) -> tuple[Array, Array]:
        """The coefficients on the basis and each row's inflated residuals, after one step of refinement."""
        X, root = self.basis.X, self.basis.root
        B, residuals = np.zeros((X.shape[1], Y.shape[1])), self.units.means(Y)
        for _ in range(2):
            step = self._solve(X.totals(self.weights[:, None] * residuals) - root.T @ (root @ B))
            B, residuals = B + step, residuals - X.times(step)
        return B, self.units.repeated(residuals * self.inflation[:, None])

    def coefficients(self, means: Any) -> Array:
        """The coefficients on the basis, for a sparse matrix of the units' means."""
        return self._solve(self.basis.X.totals(means.multiply(self.weights[:, None]).tocsc()))

    def variance_from_totals(self, B: Array) -> Array:
        """What an estimate's variance gains from totals that are themselves estimates."""
        variance = np.zeros(B.shape[1])
        if self.problem.covariances:
            coefficients = np.zeros((len(self.problem.totals), B.shape[1]))
            coefficients[self.problem.used] = self.basis.spread(B)
            for span, V in self.problem.covariances:
                variance += np.maximum(np.sum(coefficients[span] * (V @ coefficients[span]), axis=0), 0)
        return variance
