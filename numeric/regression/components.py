"""The principal components of X, and the regression of y on them, for several sets of rows at once.

An eigendecomposition of the Gram matrix is used while it keeps ten digits of the least eigenvalue.
Past that, a Jacobi SVD of a triangular factor finds every component to full relative accuracy,
whatever the units of the columns.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from numeric.gram import gram, row_blocks
from numeric.inputs import Array, column_labels, name_columns, require_finite
from numeric.regression.qr import (
    GRAM_LOSS,
    column_lengths,
    numerical_rank,
    rank_tolerance,
    require_enough_rows,
    require_full_rank,
    triangle,
)
from numeric.regression.solver import SAFE_SQUARES

TIE = 1e-9  # eigenvalues closer than this, relatively, are equal but for rounding
OFFSET_LOSS = 32  # the most by which centring after the products may magnify rounding errors
LEAST_SPREAD = 1e-7  # a column that varies by less than this share of its mean may be constant


class Preparation(NamedTuple):
    """Whether the columns are centred, and whether they are divided by their standard deviations."""

    center: bool
    scale: bool


class Components(NamedTuple):
    """The components of one set of rows, or of several along a first axis of every array."""

    eigenvalues: Array  # largest first
    directions: Array  # column j is eigenvector j, in the units of the coefficients of X
    gamma: Array  # the coefficient of y on each component
    means: Array  # what was subtracted from [X, y]

    def coefs(self) -> Array:
        """Row q - 1 holds the coefficients from the q leading components."""
        return np.cumsum(self.directions.mT * self.gamma[..., None], axis=-2)

    def intercepts(self, coefs: Array) -> Array:
        """The intercepts that go with `coefs`."""
        return np.asarray(self.means[..., -1:] - (coefs @ self.means[..., :-1, None])[..., 0])

    def tied(self) -> list[int]:
        """Each q that keeps one of two equal eigenvalues and drops the other."""
        return [int(j) + 1 for j in (self.eigenvalues[1:] >= (1 - TIE) * self.eigenvalues[:-1]).nonzero()[0]]


def decompose(X: Array, y: Array, how: Preparation, source: Any) -> tuple[Components, float]:
    """The components of all the rows, and the residual sum of squares of y on all the components."""
    n, p = X.shape
    require_enough_rows(n, p, centred=how.center)
    shift = shift_for(X, y, how)
    G = gram(X, y, shift=shift if shift.any() else None, ones=True)
    found = from_gram(G, G.diagonal(), shift, how)
    if found is None:
        require_finite(X, "X", source)
        return from_all_rows(triangle(shifted_blocks(X, y, shift), p + 2), shift, n, how, source)
    coef = found.directions @ found.gamma
    errors = np.concatenate([found.means[p:] - found.means[:p] @ coef, coef, [-1]])
    rss = residual_squares(errors, G)
    if rss is None:
        rss = sum(float(np.square(block @ errors).sum()) for block in shifted_blocks(X, y, shift))
    return found._replace(means=found.means + shift), rss


def residual_squares(errors: Array, G: Array) -> float | None:
    """errors' G errors, or None if it is so small beside its terms that it has lost its digits."""
    rss = float(errors @ G @ errors)
    return rss if rss * GRAM_LOSS > errors**2 @ G.diagonal() else None


def from_gram(G: Array, squares: Array, shift: Array, how: Preparation) -> Components | None:
    """Components from the Gram matrix of `shifted` rows, or from a stack; None if they would lose digits.

    `squares` are the sums of squares that the diagonal was found from, which set the rounding errors.
    The means of the result are those of the shifted rows.
    """
    if not (squares[1:-1].min() > SAFE_SQUARES[0] and squares.max() < SAFE_SQUARES[1]):
        return None
    n, sums, squares, p = G[..., 0, :1], G[..., 0, 1:], squares[1:-1], len(shift) - 1
    G, means = G[..., 1:, 1:], sums / n
    if any(how):
        spreads = (G.diagonal(0, -2, -1) - sums * means)[..., :p]
        if not (spreads > squares / GRAM_LOSS + n * (LEAST_SPREAD * shift[:p]) ** 2).all():
            return None
    if how.center:
        G = G - sums[..., :, None] * means[..., None, :]
    else:
        means = np.zeros_like(means)
    XX, Xy = G[..., :p, :p], G[..., p, :p]
    if how.scale:
        scales = np.sqrt(spreads / (n - 1))
        XX, Xy, squares = XX / (scales[..., None] * scales[..., None, :]), Xy / scales, squares / scales**2

    eigenvalues, vectors = np.linalg.eigh(XX)
    if (eigenvalues[..., :1] * GRAM_LOSS > np.maximum(eigenvalues[..., -1:], squares)).all():
        eigenvalues, vectors = eigenvalues[..., ::-1], vectors[..., ::-1]
        gamma = (Xy[..., None, :] @ vectors)[..., 0, :] / eigenvalues
    else:
        # If only the units of the columns are to blame, the Cholesky factor is still accurate.
        lengths = np.sqrt(np.maximum(XX.diagonal(0, -2, -1), squares))
        if np.linalg.eigvalsh(XX / (lengths[..., None] * lengths[..., None, :])).min() * GRAM_LOSS < 1:
            return None
        gamma = np.empty_like(eigenvalues)
        for i in np.ndindex(XX.shape[:-2]):
            R = lapack.dpotrf(XX[i])[0]
            eigenvalues[i], vectors[i], gamma[i] = _jacobi(R, lapack.dtrtrs(R, Xy[i], trans=1)[0], p)
    return Components(eigenvalues, vectors / scales[..., None] if how.scale else vectors, gamma, means)


def shift_for(X: Array, y: Array, how: Preparation) -> Array:
    """What to subtract from [X, y] so that centring them costs no digits: rough means, or else zeros.

    A sample of the rows decides, since subtracting takes a good part of the time. A poor choice is
    caught later, as digits lost.
    """
    if how.center:
        step = len(y) // 64 + 1
        sample = np.concatenate([X[::step], y[::step, None]], axis=1)
        shares = np.full(len(sample), 1 / len(sample))
        with np.errstate(over="ignore", invalid="ignore"):
            means = shares @ sample
            if (means**2 >= (1 - 1 / OFFSET_LOSS) * (shares @ sample**2)).any():
                return np.asarray(means)
    return np.zeros(X.shape[1] + 1)


def shifted(X: Array, y: Array, shift: Array) -> Array:
    """[1, X, y], with `shift` subtracted from [X, y]."""
    block = np.empty((len(y), X.shape[1] + 2))
    block[:, 0], block[:, 1:-1], block[:, -1] = 1, X, y
    if shift.any():
        block -= np.append(0, shift)
    return block


def shifted_blocks(X: Array, y: Array, shift: Array, rows: NDArray[np.intp] | None = None) -> Iterator[Array]:
    """`shifted` for the chosen rows, or for all, a block at a time."""
    for block in row_blocks(len(y if rows is None else rows), X.shape[1]):
        chosen = block if rows is None else rows[block]
        yield shifted(X[chosen], y[chosen], shift)


def from_all_rows(T: Array, shift: Array, n: int, how: Preparation, source: Any) -> tuple[Components, float]:
    """`from_triangle` and the residual sum of squares, for an X that must have full rank."""
    lengths, labels = _lengths(T, shift), column_labels(source)
    if not (lengths.max() < SAFE_SQUARES[1] ** 0.5 and (lengths[lengths > 0] > SAFE_SQUARES[0] ** 0.5).all()):
        raise ValueError("the eigenvalues of X'X are out of the range of float64: rescale X")
    if how.scale and len(constant := np.flatnonzero(_constant(T, lengths, n))):
        raise ValueError(f"X cannot be scaled, because it is constant in {name_columns(constant, labels)}")
    R = _factor(T, how)
    require_full_rank(R[:-1, :-1], lengths, n, labels, centred=how.center)
    found = from_triangle(T, shift, n, how)
    return found._replace(means=found.means + shift), float(R[-1, -1] ** 2)


def from_triangle(T: Array, shift: Array, n: int, how: Preparation) -> Components:
    """Components from the triangle of n `shifted` rows. Those past the rank of X get no coefficient.

    The means of the result are those of the shifted rows.
    """
    lengths, R = _lengths(T, shift), _factor(T, how)
    scales = column_lengths(T[1:, 1:-1]) / np.sqrt(max(n - 1, 1)) if how.scale else np.ones(len(lengths))
    if any(how):
        scales[_constant(T, lengths, n)] = np.inf  # such a column is left out
    factor = R[:-1, :-1] / scales
    eigenvalues, vectors, gamma = _jacobi(factor, R[:-1, -1], numerical_rank(factor, lengths / scales, n))
    means = T[0, 1:] / T[0, 0] if how.center else np.zeros(len(shift))
    return Components(eigenvalues, vectors / scales[:, None], gamma, means)


def _factor(T: Array, how: Preparation) -> Array:
    """The triangle of [X, y], centred or not. Centring is the removal of the leading column of ones."""
    return T[1:, 1:] if how.center else triangle([T[:, 1:]], len(T) - 1)


def _lengths(T: Array, shift: Array) -> Array:
    """The lengths of the columns of X as given, which its rounding errors are relative to."""
    return column_lengths(T[:, 1:-1] + T[:, :1] * shift[:-1])


def _constant(T: Array, lengths: Array, n: int) -> NDArray[np.bool_]:
    sizes = np.maximum(lengths, column_lengths(T[:, 1:-1]))
    return column_lengths(T[1:, 1:-1]) <= rank_tolerance(n, len(lengths)) * sizes


def _jacobi(R: Array, z: Array, rank: int) -> tuple[Array, Array, Array]:
    """The eigenvalues and eigenvectors of R'R, and the coefficients of z on the `rank` leading components."""
    singular, left, right, work, _, failed = lapack.dgejsv(R, joba=0, jobu=0, jobv=0, jobr=0, jobt=0, jobp=0)
    if failed:
        raise ValueError("the singular value decomposition of X did not converge")
    singular *= work[0] / work[1]
    gamma = np.zeros(len(z))
    gamma[:rank] = z @ left[:, :rank] / singular[:rank]
    return singular**2, right, gamma
