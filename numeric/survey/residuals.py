"""The regression on the calibration variables whose residuals carry a calibrated estimate's variance."""

import numpy as np

from numeric.inputs import Array
from numeric.survey.basis import Basis
from numeric.survey.newton import solve_flat


class Regression:
    """B = (X'WX + D)^-1 X'Wy.

    With exact totals alone, W holds the design weights, as in R's survey. With soft ones, how far the
    weights follow a total depends on how freely they move, so W also carries the slope of the distance
    (1 for linear weights off their bounds), and each squared residual is divided by 1 - leverage.
    Dividing by its square would count overfitting twice, since the calibrated weights carry it too.
    """

    def __init__(self, basis: Basis, slope: Array | None) -> None:
        self.basis = basis
        self.weights = basis.w0 if slope is None else basis.w0 * slope
        self.inverse: Array = np.eye(len(basis.T))
        if slope is not None and np.any(slope != 1):
            self.inverse = solve_flat(basis.gram(self.weights) + basis.penalty, self.inverse)
        self.inflation = np.ones(len(basis.w0)) if slope is None else self._inflation()

    def _inflation(self) -> Array:
        """1 / sqrt(1 - leverage), or 0 for a row that an exact total fixes by itself."""
        rest = np.ones(len(self.weights))
        for rows, part in self.basis.X.chunks(len(self.inverse)):
            Z = part.times(self.basis.T)
            rest[rows] -= self.weights[rows] * np.einsum("ij,ij->i", Z @ self.inverse, Z)
        return np.asarray((rest > 1e-11) / np.sqrt(np.maximum(rest, 1e-11)))

    def fit(self, Y: Array) -> tuple[Array, Array]:
        """The coefficients on the basis and the inflated residuals, after one step of refinement."""
        X, T, root = self.basis.X, self.basis.T, self.basis.root
        B, residuals = np.zeros((len(T), Y.shape[1])), Y
        for _ in range(2):
            miss = X.totals(self.weights[:, None] * residuals) - root.T @ (root @ B)
            step = T @ (self.inverse @ (T.T @ miss))
            B, residuals = B + step, residuals - X.times(step)
        return B, residuals * self.inflation[:, None]
