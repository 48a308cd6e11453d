"""Greedy searches, and the square-root form in which columns are dropped from a regression."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from numeric.inputs import Array
from numeric.selection.problem import DEPENDENT, Positions, SelectionProblem


def forward(problem: SelectionProblem) -> Iterator[tuple[Positions, float]]:
    """Each model's columns of F and its residual sum of squares, while another column adds to the span."""
    left, residual = problem.F.copy(), problem.y.copy()
    columns: list[int] = []
    for _ in range(min(len(problem.free), problem.n - problem.fixed)):
        squares = np.einsum("ij,ij->j", left, left)
        usable = squares > DEPENDENT**2
        if not usable.any():
            return
        j = int(np.where(usable, (residual @ left) ** 2 / np.where(usable, squares, 1.0), -1.0).argmax())
        q = left[:, j] / np.sqrt(squares[j])
        residual -= (q @ residual) * q
        left -= np.outer(q, q @ left)
        columns.append(j)
        yield np.array(columns), float(residual @ residual)


def full_model(problem: SelectionProblem) -> tuple[Array, Array, float]:
    """T, z and the residual sum of squares of the model with every column, which must be independent.

    T T' is the inverse of F'F and T z the coefficients, so dropping column j costs (T_j z)² / |T_j|², and
    projects the other rows of T off T_j. Rounding grows with the condition of F, not with its square.
    """
    Q, R = np.linalg.qr(problem.F)
    z = problem.y @ Q
    return np.ascontiguousarray(lapack.dtrtri(R)[0]), z, float(((problem.y - Q @ z) ** 2).sum())


def backward(problem: SelectionProblem) -> Iterator[tuple[Positions, float]]:
    """Each model's columns of F and its residual sum of squares, from the full model down to one column."""
    T, z, rss = full_model(problem)
    columns = np.arange(len(T))
    while len(columns):
        yield columns, rss
        squares = np.einsum("ij,ij->i", T, T)
        costs = (T @ z) ** 2 / squares
        j = int(costs.argmin())
        t, T = T[j], np.delete(T, j, axis=0)
        T -= np.outer(T @ t / squares[j], t)
        rss += float(costs[j])
        columns = np.delete(columns, j)
