"""Checks that a matrix is symmetric and definite, at a small fraction of the cost of factorising it."""

from typing import Any

import numpy as np
from scipy.linalg import blas, lapack

from numeric.inputs import Array, as_floats, column_labels, label_of, require_finite, row_labels
from numeric.regression.qr import EPS

ROUNDING = 1e-8  # on the scale of a correlation: what inverting or multiplying matrices may leave behind
TILE = 256  # a tile and its mirror image fit in cache together


def as_symmetric(data: Any, name: str) -> Array:
    """`data` as a square matrix that is symmetric but for rounding, and free of NaN."""
    S = as_floats(data, name)
    if S.ndim != 2 or S.shape[0] != S.shape[1] or not S.size:
        raise ValueError(f"{name} must be a square matrix, but its shape is {S.shape}")
    rows, columns = row_labels(data), column_labels(data)
    if rows is not None and not rows.equals(columns) and set(rows) == set(columns):
        raise ValueError(f"{name} has other labels on its columns than on its rows: put them in one order")
    roots = np.sqrt(np.abs(S.diagonal()))
    for top in range(0, len(S), TILE):
        for left in range(top, len(S), TILE):
            rows, columns = slice(top, top + TILE), slice(left, left + TILE)
            tile, mirror = S[rows, columns], S[columns, rows].T
            if (tile == mirror).all():
                continue
            with np.errstate(invalid="ignore"):
                close = np.abs(tile - mirror) <= (ROUNDING * roots[rows, None]) * roots[columns]
            if not close.all():
                require_finite(S, name, data)
                i, j = np.argwhere(~close)[0] + (top, left)
                first, second = (label_of(int(k), row_labels(data)) for k in (i, j))
                raise ValueError(
                    f"{name} is not symmetric: row {first}, column {second} is {S[i, j]:.12g}, "
                    f"but row {second}, column {first} is {S[j, i]:.12g}"
                )
    return S


def as_semidefinite(data: Any, name: str) -> Array:
    """`data` as an exactly symmetric matrix with no eigenvalue below zero but for rounding."""
    S = as_symmetric(data, name)
    require_finite(S, name, data)
    S = (S + S.T) / 2
    variances = np.abs(S.diagonal())
    failed = lapack.dpotrf(S + np.diag(ROUNDING * variances + np.finfo(float).tiny))[1]
    if failed:
        row = label_of(failed - 1, row_labels(data))
        raise ValueError(f"{name} is not positive semidefinite: it first fails at row and column {row}")
    return S


def cholesky(S: Array, name: str, source: Any = None) -> Array:
    """The upper triangle U with U'U = S, for a symmetric S. The entries below it are left over from S."""
    U, failed = lapack.dpotrf(S.T if S.flags.c_contiguous else S, clean=False)
    if failed or not np.isfinite(U.diagonal()).all():
        require_finite(S, name, source)
        row = label_of(failed - 1 if failed else int(np.isfinite(U.diagonal()).argmin()), row_labels(source))
        raise ValueError(f"{name} is not positive definite: it first fails at row and column {row}")

    # Rounding lets many a singular matrix through. One step of inverse iteration, from a start with
    # no pattern, finds an eigenvalue of its correlation matrix that is zero but for rounding.
    roots, start = np.sqrt(S.diagonal()), np.cos(np.arange(len(S)) ** 2.0)
    direction = roots * blas.dtrsv(U, blas.dtrsv(U, roots * start, trans=1))
    if not start @ direction > 4 * EPS * len(S) ** 0.5 * (direction @ direction):
        row = label_of(int(np.abs(direction).argmax()), row_labels(source))
        raise ValueError(
            f"{name} is not positive definite: it is singular but for rounding, "
            f"and row {row} is a linear combination of others"
        )
    return np.asarray(U)
