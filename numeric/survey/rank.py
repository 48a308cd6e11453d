"""Which calibration variables depend on the others, found from the Gram matrix where that is safe."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.linalg import lapack

from numeric.inputs import Array

# Both apply after each column has been scaled to length one.
SAFE_EIGENVALUE = 1e-8  # below this, the Gram matrix has lost half its digits
NULL_LENGTH = 1e-13  # a combination of columns as short as this is rounding error
FEW_DEPENDENCIES = 3


class Rows(Protocol):
    """A matrix that can be read a run of rows at a time, as `Columns` can."""

    @property
    def shape(self) -> tuple[int, int]: ...
    def chunks(self, width: int) -> Iterator[tuple[slice, "Rows"]]: ...
    def times(self, v: Array) -> Array: ...
    def totals(self, w: Array) -> Array: ...
    def toarray(self) -> Array: ...
    def rounding(self) -> Array: ...


@dataclass(frozen=True, eq=False)
class Rank:
    """A factor of X'WX and the null space of X, both for columns divided by `lengths`."""

    lengths: Array  # a column of zeros counts as 1
    factor: Array  # factor' factor is the scaled Gram matrix
    null: Array  # one orthonormal column for each dependency
    noise: float  # entries of `null` below this are rounding error
    gram_is_safe: bool
    rounding: float = 0.0  # the relative error to which the dependencies hold, if single precision blurs one


def find_rank(X: Rows, w0: Array, gram: Array, squares: Array, null_length: float) -> Rank:
    """Factor the Gram matrix, and go back to the rows only if it cannot tell small from zero.

    Small is judged against `squares`: the columns' sums of squares before anything was taken out of them.
    """
    lengths = np.sqrt(squares)
    lengths[lengths == 0] = 1.0
    scaled = gram / lengths / lengths[:, None]
    if not len(gram):
        return Rank(lengths, scaled, scaled, 0.0, True)
    factor, failed = lapack.dpotrf(scaled)
    if not failed and np.square(lapack.dtrtri(factor)[0]).sum() * SAFE_EIGENVALUE < 1:
        return Rank(lengths, factor, np.empty((len(gram), 0)), 0.0, True)

    eigenvalues, vectors = np.linalg.eigh(scaled)
    kept = eigenvalues > SAFE_EIGENVALUE
    singular, span = np.sqrt(eigenvalues[kept]), vectors[:, kept]
    null, error, safe = _confirmed_null(X, w0, lengths, vectors[:, ~kept], span / singular, null_length)
    rounding = 0.0
    if not safe:
        _, values, right = np.linalg.svd(_triangle(X, w0, lengths))
        values = np.append(values, np.zeros(len(right) - len(values)))
        blur = np.abs(right) @ X.rounding()
        kept = values > null_length + blur
        rounding = float(blur[~kept & (values > null_length)].max(initial=0.0))
        singular, span, null = values[kept], right[kept].T, right[~kept].T
    noise = min((null_length + rounding) / singular.min(initial=1.0) + 10 * error, 1e-4)
    return Rank(lengths, (span * singular).T, null, noise, safe, rounding)


def _confirmed_null(
    X: Rows, w0: Array, lengths: Array, null: Array, whiten: Array, null_length: float
) -> tuple[Array, float, bool]:
    """The suspected null vectors, any error that they are left with, and whether X annihilates them.

    One mixture of them, with no pattern, shows as much as all of them do, unless they need refining.
    """
    if null.shape[1] > FEW_DEPENDENCIES:
        mixture = null @ (1.5 + np.cos(np.arange(null.shape[1]) ** 2.0) / 2)[:, None]
        refined, residue = _refined_null(X, w0, lengths, mixture, whiten)
        error = float(np.linalg.norm(refined - mixture))
        if residue[0] <= null_length and error <= 10 * null_length:
            return null, error, True
    null, residue = _refined_null(X, w0, lengths, null, whiten)
    return null, 0.0, bool(np.all(residue <= null_length))


def _refined_null(X: Rows, w0: Array, lengths: Array, null: Array, whiten: Array) -> tuple[Array, Array]:
    """The suspected null vectors after a step of refinement, and the length of what X leaves of each."""
    scale, k = lengths[:, None], null.shape[1]
    leak = sum(part.totals(w0[rows, None] * part.times(null / scale)) for rows, part in X.chunks(k))
    null = null - whiten @ (whiten.T @ (leak / scale))
    return null, np.sqrt(sum(w0[rows] @ np.square(part.times(null / scale)) for rows, part in X.chunks(k)))


def stacked_triangle(top: Array, bottom: Array) -> Array:
    """The upper triangular R with R'R = top' top + bottom' bottom."""
    return np.asarray(np.linalg.qr(np.vstack([top, bottom]), mode="r"))


def _triangle(X: Rows, w0: Array, lengths: Array) -> Array:
    """R of the QR factorisation of the weighted, scaled rows, taken a run at a time."""
    R: Array = np.empty((0, X.shape[1]))
    for rows, part in X.chunks(X.shape[1]):
        R = stacked_triangle(R, part.toarray() * np.sqrt(w0[rows, None]) / lengths)
    return R


def pick_dependents(rank: Rank, softness: Array) -> tuple[list[int], Array]:
    """The columns to express by the others, softest first, and a null vector for each.

    Vector i is 1 at dependent i and 0 at the other dependents. Taking the softest first means that an
    exact column depends on exact ones alone, and keeps the elimination stable however the penalties differ.
    """
    null = rank.null.T.copy()
    preference = np.sqrt(softness) / rank.lengths
    dependents: list[int] = []
    for i in range(len(null)):
        rest = null[i:]
        size = np.abs(rest)
        size[size <= rank.noise * size.max(axis=1, keepdims=True)] = 0.0
        rest[size == 0] = 0.0
        score = size * preference
        row, column = divmod(int((score if score.any() else size).argmax()), null.shape[1])
        null[[i, i + row]] = null[[i + row, i]]
        pivot = null[i] / null[i, column]
        touched = np.flatnonzero(null[:, column])
        null[touched] -= null[touched, column, None] * pivot
        null[i] = pivot
        dependents.append(column)
    null[np.abs(null) <= rank.noise] = 0.0
    return dependents, (null * rank.lengths[dependents, None] / rank.lengths).T
