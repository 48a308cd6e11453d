"""The triangle R of a QR factorisation, built a block of rows at a time, and the rank that it shows.

R'R is the Gram matrix, but R keeps the digits that forming the Gram matrix would square away.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.linalg import lapack

from numeric.gram import row_blocks
from numeric.inputs import Array, Labels, name_columns

EPS = 2.0**-52
GRAM_LOSS = 1e6  # the most by which a Gram matrix may magnify rounding errors before R takes its place


class RankDeficient(ValueError):
    """The columns of X are linearly dependent, so the coefficients are not determined."""


def triangle(blocks: Iterable[Array], width: int) -> Array:
    """The square triangle R of the matrix whose rows are those of all the blocks."""
    R = np.zeros((width, width), order="F")
    for block in blocks:
        R = lapack.dtpqrt(0, min(width, 8), R, block, overwrite_a=True)[0]
    return R


def weighted_blocks(X: Array, y: Array, weights: Array | None) -> Iterator[Array]:
    """The rows of [X, y], each times the root of its weight, a block at a time."""
    for rows in row_blocks(*X.shape):
        block = np.column_stack([X[rows], y[rows]])
        yield block if weights is None else block * np.sqrt(weights[rows, None])


def column_lengths(matrix: Array) -> Array:
    """The Euclidean length of each column, safe from overflow and underflow."""
    return np.asarray(np.hypot.reduce(matrix, axis=0, initial=0.0))


def rank_tolerance(n: int, p: int) -> float:
    """The singular value below which n rows of p unit columns are dependent but for rounding."""
    return 10 * EPS * max(p, float(n**0.5))


def numerical_rank(R: Array, lengths: Array, n: int) -> int:
    """The rank of the n rows behind R, whatever the units of their columns, which have these lengths."""
    singular = np.linalg.svd(R / np.where(lengths > 0, lengths, 1), compute_uv=False)
    return int(np.count_nonzero(singular > rank_tolerance(n, len(lengths))))


def require_full_rank(R: Array, lengths: Array, n: int, labels: Labels, *, centred: bool = False) -> None:
    """Refuse dependent columns, naming the first that earlier ones determine, and those."""
    p = len(lengths)
    rank = numerical_rank(R, lengths, n)
    if rank == p:
        return
    independent, dependent = 0, p  # how many leading columns are known to be so
    while dependent - independent > 1:
        size = (independent + dependent) // 2
        singular = np.linalg.svd(R[:size, :size] / np.where(lengths > 0, lengths, 1)[:size], compute_uv=False)
        independent, dependent = (
            (size, dependent) if singular[-1] > rank_tolerance(n, p) else (independent, size)
        )
    unit_columns = R[:dependent, :dependent] / np.where(lengths > 0, lengths, 1)[:dependent]
    shares = np.abs(np.linalg.svd(unit_columns)[2][-1])
    others = np.flatnonzero(shares[:-1] > 1e-10)
    cause = name_columns([dependent - 1], labels)
    if len(others):
        cause += f" is a linear combination of {name_columns(others, labels)}"
        cause += ", up to a constant" if centred else ""
    else:
        cause += " is constant" if centred else " is zero"
    raise RankDeficient(f"X is rank deficient (rank {rank} with {p} columns): {cause}")


def require_enough_rows(n: int, p: int, *, centred: bool = False) -> None:
    """Refuse a wide X before any p x p matrix is formed."""
    if n < (p + 1 if centred else p):
        raise RankDeficient(
            f"X is rank deficient: its {p} columns{' and the intercept' if centred else ''} "
            f"are linearly dependent, since it has only {n} {'row' if n == 1 else 'rows'} to fit"
        )
