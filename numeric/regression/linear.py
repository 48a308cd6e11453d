"""Ordinary, weighted and generalised least squares."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import blas

from numeric.inputs import (
    Array,
    as_floats,
    as_matrix,
    as_vector,
    as_weights,
    column_labels,
    require_finite,
    require_same_rows,
)
from numeric.regression.definite import as_symmetric, cholesky
from numeric.regression.fit import Fit
from numeric.regression.solver import solve_by_gram, solve_by_qr


class WhitenedRows(NamedTuple):
    """Rows with uncorrelated errors. X is yet to be searched for NaN, which its Gram matrix would show."""

    X: Array
    y: Array
    weights: Array | None
    source: Any  # X as it was given, for its labels

    def fit(self, method: str) -> Fit:
        """Solve the problem."""
        X, y, weights, source = self
        n, columns = len(y) if weights is None else int(np.count_nonzero(weights)), column_labels(source)
        solution = solve_by_gram(X, y, weights, n)
        if solution is None:
            require_finite(X, "X", source)
            solution = solve_by_qr(X, y, weights, n, columns)
        return Fit(method, solution, columns)


def ols(X: Any, y: Any, weights: Any = None) -> Fit:
    """Least squares: minimise the sum of weights * (y - X coef)^2. No column of ones is added.

    A weight is the inverse of its row's relative variance, and a row of weight zero is left out.

    >>> ols([[1, 0], [1, 1], [1, 2]], [1, 3, 5]).coef
    array([1., 2.])
    """
    values = as_matrix(X, check_finite=False)
    response = as_vector(y, "y", len(values))
    require_same_rows(X=X, y=y, weights=weights)
    if weights is None:
        return WhitenedRows(values, response, None, X).fit("Ordinary least squares")
    return WhitenedRows(values, response, as_weights(weights, len(values)), X).fit("Weighted least squares")


def gls(X: Any, y: Any, sigma: Any) -> Fit:
    """Generalised least squares, for Cov(y) = sigma2 * sigma with sigma2 unknown.

    `sigma` is a positive definite matrix, or a vector of variances, for which no n x n matrix is built.

    The matrix may be asymmetric by 1e-8 on the scale of a correlation.
    """
    return whiten(X, y, sigma).fit("Generalised least squares")


def whiten(X: Any, y: Any, sigma: Any) -> WhitenedRows:
    """The problem with uncorrelated errors that has the same solution. No `sigma` means the identity."""
    values = as_matrix(X, check_finite=False)
    n, p = values.shape
    response = as_vector(y, "y", n)
    require_same_rows(X=X, y=y, sigma=sigma)
    if sigma is None:
        return WhitenedRows(values, response, None, X)
    shape = as_floats(sigma, "sigma").shape
    if len(shape) == 1 or shape == (n, 1):
        return WhitenedRows(values, response, 1 / as_weights(sigma, n, "sigma", positive=True), X)
    if shape != (n, n):
        raise ValueError(
            f"X has {n} rows, so sigma must be {n} x {n} or {n} variances, but its shape is {shape}"
        )
    require_finite(values, "X", X)
    U = cholesky(as_symmetric(sigma, "sigma"), "sigma", sigma)
    white = blas.dtrsm(1.0, U, np.column_stack([values, response]).T, side=1, overwrite_b=True).T
    return WhitenedRows(white[:, :p], white[:, p], None, X)
