"""Weighted ridge regression for many penalties, from one factorisation."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack

from numeric.graded import GRADED, graded_qr
from numeric.inputs import Array
from numeric.selection.paths import DEFAULT_LENGTH, Path, read_lambdas
from numeric.selection.problem import DEPENDENT, SelectionProblem, read_problem

REACH = 1e3  # the default path runs from keeping 0.1% of every component to losing 0.1% of every one

# The singular values of F / factors that are not zero, and its ridge coefficients for each penalty.
Solver: TypeAlias = tuple[Array, Callable[[Array], Array]]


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

    The default path has 100 values, from keeping 0.1% of each principal component to losing 0.1% of each.
    """
    problem, labels = read_problem(X, y, weights, forced)
    factors = problem.penalty_factors(standardize)
    graded = len(factors) and factors.max() > GRADED * factors.min()
    singular, solve = (_by_graded_qr if graded else _by_svd)(problem, factors)
    if lambdas is None:
        largest, least = singular[[0, -1]] ** 2 if len(singular) else (1.0, 1.0)
        penalties = np.geomspace(largest * REACH, least / REACH, DEFAULT_LENGTH)
    else:
        penalties = read_lambdas(lambdas)
    kept = singular**2 / (singular**2 + penalties[:, None])
    b = solve(penalties) / factors
    rss = ((problem.y - b @ problem.F.T) ** 2).sum(axis=1)
    return Path(penalties, *problem.coefficients(b), rss, problem.fixed + kept.sum(axis=1), labels)


def _by_svd(problem: SelectionProblem, factors: Array) -> Solver:
    rank = len(problem.spectrum[0])
    U, singular, Vt = np.linalg.svd(problem.F / factors, full_matrices=False)
    singular, Vt, inner = singular[:rank], Vt[:rank], problem.y @ U[:, :rank]
    return singular, lambda penalties: (singular * inner / (singular**2 + penalties[:, None])) @ Vt


def _by_graded_qr(problem: SelectionProblem, factors: Array) -> Solver:
    """For columns on vastly different scales, whose singular vectors would lose their small entries.

    The coefficients are R'(R R' + lambda I)^-1 Q'y. Pivoting leaves R well conditioned but for the scales of
    its rows, to which Cholesky's method and Jacobi's singular values are blind.
    """
    errors = np.tile(np.append(DEPENDENT / factors, 0.0), (len(problem.y), 1))
    found = graded_qr(problem.F / factors, problem.y[:, None], errors)
    R = found.R[:, np.argsort(found.order)]
    singular, _, _, scaling, _, _ = lapack.dgejsv(R.T, joba=0, jobu=3, jobv=3, jobr=0, jobp=0)
    outer = R @ R.T

    def solve(penalties: Array) -> Array:
        triangles = (cho_factor(outer + penalty * np.eye(len(R))) for penalty in penalties)
        return np.array([cho_solve(triangle, found.top[:, 0]) @ R for triangle in triangles])

    return singular * (scaling[0] / scaling[1]), solve
