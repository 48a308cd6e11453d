"""Least squares by the cheapest of three routes that keeps the digits.

1. The Gram matrix and its Cholesky factor: one pass. Enough when the columns are far from dependent
   and the residual is not tiny beside y.
2. The same and a step of refinement: two passes.
3. A QR factorisation, then refinement with compensated residuals until the coefficients stop moving.

All three judge X with its columns scaled to unit length, so the units of the columns do not matter.

The first is taken while the inverse Gram matrix has a 1-norm up to 200 and the residual is above about 1% of
y, and the second up to 1e6, where `cov` keeps about ten digits. Columns are dependent if they have a singular
value below 10 eps max(p, sqrt(n)).
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from numeric.gram import BLOCK_ENTRIES, gram, row_blocks
from numeric.inputs import Array, Labels
from numeric.regression.compensated import compensated_gradient, power_of_two_above
from numeric.regression.qr import (
    EPS,
    GRAM_LOSS,
    column_lengths,
    require_enough_rows,
    require_full_rank,
    triangle,
    weighted_blocks,
)

ONE_PASS_LOSS = 200.0  # the most by which route 1 may magnify rounding errors in the coefficients
ONE_PASS_CANCELLATION = 1e4  # and in the residual sum of squares, which it finds by subtraction
SAFE_SQUARES = (1e-250, 1e250)  # sums of squares outside this range may have underflowed, or soon overflow
MOST_STEPS = 12


class Solution(NamedTuple):
    """A solved problem, holding all that inference and later data sets need of its rows."""

    coef: Array
    R: Array  # a triangle, but for the order of its columns, with R'R = X'WX
    R_inverse: Array
    rss: float
    n: int


def solve_by_gram(X: Array, y: Array, weights: Array | None, n: int) -> Solution | None:
    """Routes 1 and 2, or None if they would lose digits or X is not finite. `n` rows carry weight."""
    p = X.shape[1]
    require_enough_rows(n, p)
    G = gram(X, y, weights)
    squares = G.diagonal()
    if not all(SAFE_SQUARES[0] < square < SAFE_SQUARES[1] for square in squares.tolist()):
        return None
    R, failed = lapack.dpotrf(G[:p, :p])
    if failed:
        return None
    lengths = np.sqrt(squares[:p])
    R_inverse = lapack.dtrtri(R)[0]
    loss = _loss(R_inverse, lengths)
    if not loss <= GRAM_LOSS:
        return None
    coef = lapack.dpotrs(R, G[p, :p])[0]
    scaled = coef * lengths
    rss, cancelled = float(G[p, p] - coef @ G[p, :p]), float(G[p, p] + scaled @ scaled)
    if loss <= ONE_PASS_LOSS and cancelled <= ONE_PASS_CANCELLATION * rss:
        return Solution(coef, R, R_inverse, rss, n)

    gradient, rss = _gradient(X, y, weights, coef)
    step = lapack.dpotrs(R, gradient)[0]
    coef += step
    # Rounding in the residual stays in the coefficients. Where it shows in the 14th digit of a small
    # one, and the problem is so small that the remedy takes under a millisecond, go on to route 3.
    noise = EPS * (loss * cancelled / n) ** 0.5
    if X.size <= BLOCK_ENTRIES and noise > 1e-13 * np.abs(scaled).min():
        return None
    return Solution(coef, R, R_inverse, max(rss - float(step @ gradient), 0.0), n)


def solve_by_qr(X: Array, y: Array, weights: Array | None, n: int, labels: Labels) -> Solution:
    """Route 3, for finite input. Raises `RankDeficient` with the names of dependent columns."""
    p = X.shape[1]
    T = triangle(weighted_blocks(X, y, weights), p + 1)
    if not np.isfinite(T).all():
        raise ValueError("the values are too large for float64: rescale X, y or the weights")
    R = T[:p, :p]
    require_full_rank(R, column_lengths(R), n, labels)

    # Work in units that are powers of two: exact, and clear of overflow and underflow.
    units = power_of_two_above(np.maximum(X.max(axis=0), -X.min(axis=0)))
    y_unit = float(power_of_two_above(max(y.max(), -y.min())))
    y, factor = y / y_unit, R / units
    inverse = lapack.dtrtri(factor)[0]
    contraction = min(1.0, 16 * EPS * _loss(inverse, column_lengths(factor)))
    coef = lapack.dtrtrs(factor, T[:p, p] / y_unit)[0]
    last_size = np.inf
    for _ in range(MOST_STEPS):
        gradient, rss = compensated_gradient(X, y, weights, coef, units)
        step = lapack.dpotrs(factor, gradient)[0]
        rss -= float(step @ gradient)
        size = np.abs(step).max()
        if size >= last_size / 2:  # only rounding noise is left
            break
        coef += step
        if contraction * size <= EPS * np.abs(coef).min():
            break
        last_size = size
    return Solution(coef * y_unit / units, R, inverse / units[:, None], max(rss, 0.0) * y_unit * y_unit, n)


def _loss(R_inverse: Array, lengths: Array) -> float:
    """The 1-norm of the inverse Gram matrix of the unit columns: how much it magnifies rounding."""
    scaled = R_inverse * lengths[:, None]
    return float(lapack.dlange("1", scaled @ scaled.T))


def _gradient(X: Array, y: Array, weights: Array | None, coef: Array) -> tuple[Array, float]:
    """X'W r and r'W r for r = y - X coef, in one pass."""
    gradient, rss = np.zeros(len(coef)), 0.0
    for rows in row_blocks(*X.shape):
        block = X[rows]
        residual = y[rows] - block @ coef
        weighted = residual if weights is None else weights[rows] * residual
        gradient += weighted @ block
        rss += float(weighted @ residual)
    return gradient, rss
