"""Weighted ridge regression for many penalties, from one singular value decomposition."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.linalg

from numeric.selection.paths import DEFAULT_LENGTH, Path, read_lambdas
from numeric.selection.problem import read_problem

REACH = 1e3  # the default path runs from keeping 0.1% of every component to losing 0.1% of every one


def ridge_path(
    X: Any,
    y: Any,
    weights: Any = None,
    lambdas: Any = None,
    standardize: bool = True,
    forced: Iterable[Any] = (),
) -> Path:
    """Minimise Σ w (y - b0 - x'b)² + lambda Σ s_j² b_j² for each lambda.

    s_j is the weighted standard deviation of column j, or 1 without `standardize`. The intercept and the
    `forced` columns are not penalised.
    """
    problem, labels = read_problem(X, y, weights, forced)
    factors = problem.penalty_factors(standardize)
    # With the long columns first, QR iteration keeps the small singular values of a badly scaled matrix.
    order = np.argsort(factors)
    U, singular, Vt = scipy.linalg.svd(
        (problem.F / factors)[:, order], full_matrices=False, lapack_driver="gesvd"
    )
    rank = len(problem.spectrum[0])
    U, singular, V = U[:, :rank], singular[:rank], Vt[:rank].T[np.argsort(order)]
    if lambdas is None:
        largest, least = singular[[0, -1]] ** 2 if rank else (1.0, 1.0)
        penalties = np.geomspace(largest * REACH, least / REACH, DEFAULT_LENGTH)
    else:
        penalties = read_lambdas(lambdas)
    kept = singular**2 / (singular**2 + penalties[:, None])
    b = (kept * (problem.y @ U) / singular) @ V.T / factors
    rss = ((problem.y - b @ problem.F.T) ** 2).sum(axis=1)
    return Path(penalties, *problem.coefficients(b), rss, problem.fixed + kept.sum(axis=1), labels)
