"""The exact moments and risks of the principal component estimator, for a stated beta and sigma."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Array, as_floats, as_matrix, as_vector, column_labels, in_column_order, labelled
from numeric.regression.components import Components, Preparation, decompose
from numeric.regression.fitted import text_table
from numeric.regression.principal import checked_q, dropped_sums


@dataclass(frozen=True, eq=False)
class PCMoments:
    """The moments of the estimator from q components. `msem` is cov + bias bias', and `mse` its trace."""

    mean: Any
    bias: Any
    cov: Any
    msem: Any
    mse: float
    dominates: bool  # whether msem is at most that of least squares in the Loewner order


@dataclass(frozen=True, eq=False, repr=False)
class PCRisk:
    """Risk curves: entry q - 1 of each array belongs to q, and the last is least squares."""

    variance: Array
    squared_bias: Array
    prediction_mse: Array  # E |X (estimate - beta)|^2
    dominates: NDArray[np.bool_]
    tied: list[int]  # each q that splits equal eigenvalues: its bias depends on an arbitrary choice

    @property
    def mse(self) -> Array:
        """E |estimate - beta|^2."""
        return self.variance + self.squared_bias

    @property
    def best_q(self) -> int:
        """The q of least `mse`, among those whose estimator is unique."""
        return min(
            (q for q in range(1, len(self.mse) + 1) if q not in self.tied), key=lambda q: self.mse[q - 1]
        )

    def summary(self) -> str:
        """The curves as a table of text."""
        qs = range(1, len(self.mse) + 1)
        table: dict[str, Any] = {
            "q": [f"{q} (tied)" if q in self.tied else q for q in qs],
            "variance": self.variance,
            "squared bias": self.squared_bias,
            "mse": self.mse,
            "prediction mse": self.prediction_mse,
            "dominates": ["yes" if dominates else "no" for dominates in self.dominates],
        }
        return f"Risk of the principal component estimator: least at q = {self.best_q}\n{text_table(table)}"

    def __repr__(self) -> str:
        return self.summary()


def pc_moments(X: Any, q: int, beta: Any, sigma: float) -> PCMoments:
    """The moments of the estimator from q components, when y has mean X beta and covariance sigma^2 I."""
    found, gamma, variance = _truth(X, beta, sigma)
    q, columns = checked_q(q, found), column_labels(X)
    kept, dropped = found.directions[:, :q], found.directions[:, q:]
    root, bias = kept * np.sqrt(variance / found.eigenvalues[:q]), -dropped @ gamma[q:]
    cov, curves = root @ root.T, _curves(found, gamma, variance)
    return PCMoments(
        mean=labelled(kept @ gamma[:q], columns),
        bias=labelled(bias, columns),
        cov=labelled(cov, columns, columns),
        msem=labelled(cov + np.outer(bias, bias), columns, columns),
        mse=float(curves.mse[q - 1]),
        dominates=bool(curves.dominates[q - 1]),
    )


def pc_risk(X: Any, beta: Any, sigma: float) -> PCRisk:
    """The exact risk for every q, when y has mean X beta and covariance sigma^2 I."""
    return _curves(*_truth(X, beta, sigma))


def _curves(found: Components, gamma: Array, variance: float) -> PCRisk:
    lost_signal = dropped_sums(found.eigenvalues * gamma**2)  # beta' P2 L2 P2' beta
    return PCRisk(
        variance=np.cumsum(variance / found.eigenvalues),
        squared_bias=dropped_sums(gamma**2),
        prediction_mse=variance * np.arange(1, len(gamma) + 1) + lost_signal,
        dominates=lost_signal <= variance,
        tied=found.tied(),
    )


def _truth(X: Any, beta: Any, sigma: float) -> tuple[Components, Array, float]:
    """The components of X, the coordinates of beta along them, and sigma^2."""
    values = as_matrix(X, check_finite=False)
    n, p = values.shape
    if np.shape(beta) == (p,):
        beta = in_column_order(beta, column_labels(X), "beta")
    coefficients, deviation = as_vector(beta, "beta", p, unit="columns"), as_floats(sigma, "sigma")
    if deviation.ndim or not 0 <= deviation < np.inf:
        raise ValueError(
            f"sigma must be one standard deviation, finite and not negative, but it is {sigma!r}"
        )
    found, _ = decompose(values, np.zeros(n), Preparation(center=False, scale=False), X)
    return found, coefficients @ found.directions, float(deviation) ** 2
