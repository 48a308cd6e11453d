"""A weighted regression, cut down to a small one in the columns that are open to selection.

The rows are read once. The intercept and the forced columns are then projected out (Frisch-Waugh-Lovell),
so that every method of selection works on an unweighted problem with no intercept and at most p + 1 rows.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from numeric import inputs
from numeric.gram import centred_gram, gram, row_blocks
from numeric.inputs import Array, Labels

Positions: TypeAlias = NDArray[np.intp]

DEPENDENT = 1e-10  # a column with less than this share of its length outside a span lies in that span
CONSTANT = 1e-13  # a standard deviation below this share of the mean is rounding error
GRAM_CONDITION = 1e6  # past this the Gram matrix would cost too many digits, and QR takes over
GUESS_ROWS = 256  # enough to tell roughly where the means are


@dataclass(frozen=True, eq=False)
class SelectionProblem:
    """For any b, |y - F b|² is the weighted residual sum of squares of the model `coefficients(b)`.

    The columns of `F` have length 1 and stand for the columns `free` of X. A column that is constant, or
    that the forced ones determine, is in neither `free` nor `forced`.
    """

    F: Array
    y: Array
    free: Positions
    forced: Positions
    lengths: Array  # of the free columns, before they were scaled to 1
    deviations: Array  # weighted standard deviations of the free columns
    on_forced: Array  # coefficients of the free columns and of y, regressed on the forced columns
    means: Array  # weighted, of X and then y
    n: int  # rows with a weight above zero
    effective: float  # Kish's effective sample size, (Σ w)² / Σ w²
    fixed: int  # the rank of the intercept with the forced columns

    def coefficients(self, b: Array) -> tuple[Array, Array]:
        """The intercepts and the coefficients of X, from coefficients of `F` (one model a row)."""
        coefs = np.zeros((len(b), len(self.means) - 1))
        coefs[:, self.free] = b = b / self.lengths
        coefs[:, self.forced] = self.on_forced[:, -1] - b @ self.on_forced[:, :-1].T
        return self.means[-1] - coefs @ self.means[:-1], coefs

    def penalty_factors(self, standardize: bool) -> Array:
        """What a coefficient of `F` is multiplied by inside a penalty."""
        return (self.deviations if standardize else 1.0) / self.lengths

    @cached_property
    def spectrum(self) -> tuple[Array, Array, Array]:
        """The nonzero eigenvalues of F'F, largest first, their eigenvectors V, and V'F'y."""
        U, singular, Vt = np.linalg.svd(self.F, full_matrices=False)
        kept = singular > DEPENDENT
        return singular[kept] ** 2, Vt[kept].T, (singular * (self.y @ U))[kept]

    @cached_property
    def full_fit(self) -> tuple[int, float]:
        """The full model's rank, with the intercept, and its residual sum of squares (0 for an exact fit)."""
        eigenvalues, V, inner = self.spectrum
        rank = self.fixed + len(eigenvalues)
        rss = float(((self.y - self.F @ (V @ (inner / eigenvalues))) ** 2).sum())
        return rank, rss if rank < self.n and rss > DEPENDENT**2 * (self.y @ self.y) else 0.0


def read_problem(X: Any, y: Any, weights: Any, forced: Iterable[Any]) -> tuple[SelectionProblem, Labels]:
    """Check a user's input and reduce it. Also gives the labels of the columns."""
    inputs.require_same_rows(X=X, y=y, weights=weights)
    matrix, labels = inputs.as_matrix(X, check_finite=False), inputs.column_labels(X)
    response = inputs.as_vector(y, "y", len(matrix))
    w = None if weights is None else inputs.as_weights(weights, len(matrix))
    try:
        return reduce(matrix, response, w, forced_positions(forced, labels, matrix.shape[1])), labels
    except FloatingPointError as error:
        inputs.require_finite(matrix, "X", X)
        raise ValueError(str(error)) from None


def forced_positions(forced: Any, labels: Labels, p: int) -> Positions:
    """The sorted positions of the forced columns, each given by its label or else by its position."""
    names = [] if labels is None else list(labels)
    positions = set()
    for column in [forced] if isinstance(forced, str | int | np.integer) else forced:
        if isinstance(column, bool | np.bool_):
            raise ValueError("forced must list columns, not a mask: pass np.flatnonzero(mask)")
        if names.count(column) > 1:
            raise ValueError(f"forced names {column!r}, but several columns of X have that label")
        if column in names:
            positions.add(names.index(column))
        elif isinstance(column, int | np.integer) and -p <= column < p:
            positions.add(int(column) % p)
        else:
            raise ValueError(f"forced names {column!r}, which is not one of the {p} columns of X")
    return np.array(sorted(positions), dtype=np.intp)


def reduce(X: Array, y: Array, weights: Array | None, forced: Positions) -> SelectionProblem:
    """The `SelectionProblem` for arrays that are already checked."""
    R, means = _factor(X, y, weights)
    lengths = np.linalg.norm(R, axis=0)
    deviations = lengths / np.sqrt(len(y) if weights is None else weights.sum())
    constant = deviations <= CONSTANT * np.abs(means)
    R[:, constant], lengths[constant] = 0.0, 1.0
    rest = np.delete(np.arange(len(means)), forced)
    left, on_forced, fixed = R[:, rest], np.zeros((0, len(rest))), 1
    if len(forced):
        fit, _, rank, _ = np.linalg.lstsq(R[:, forced] / lengths[forced], left, rcond=DEPENDENT)
        on_forced, fixed = fit / lengths[forced, None], 1 + int(rank)
        left -= R[:, forced] @ on_forced
    remaining = np.linalg.norm(left, axis=0)
    useful = remaining > DEPENDENT * lengths[rest]
    kept = np.flatnonzero(useful[:-1])
    return SelectionProblem(
        F=left[:, kept] / remaining[kept],
        y=left[:, -1] * useful[-1],
        free=rest[kept],
        forced=forced,
        lengths=remaining[kept],
        deviations=deviations[rest[kept]],
        on_forced=on_forced[:, np.append(kept, -1)],
        means=means,
        n=len(y) if weights is None else int(np.count_nonzero(weights)),
        effective=len(y) if weights is None else float(1 / ((weights / weights.sum()) ** 2).sum()),
        fixed=fixed,
    )


def _factor(X: Array, y: Array, weights: Array | None) -> tuple[Array, Array]:
    """R with R'R the weighted Gram matrix of [X, y] about its means, and those means."""
    n, p = X.shape
    if n > p + 1:
        G, means = _gram_about_means(X, y, weights)
        lengths = np.sqrt(G.diagonal())
        if np.isfinite(lengths).all() and lengths.all():
            G /= np.outer(lengths, lengths)
            R, failed = lapack.dpotrf(G)
            if not failed and lapack.dpocon(R, np.linalg.norm(G, 1))[0] * GRAM_CONDITION > 1:
                return R * lengths, means
    # A column of ones goes first, so that the factorisation takes out what rounding left of the means.
    w = np.ones(n) if weights is None else weights
    R = np.zeros((0, p + 2))
    with np.errstate(over="ignore", invalid="ignore"):
        means = np.append(w @ X, w @ y) / w.sum()
        for rows in row_blocks(n, p):
            block = np.column_stack([np.ones(len(y[rows])), X[rows] - means[:p], y[rows] - means[p]])
            R = np.vstack([R, block * np.sqrt(w[rows, None])])
            if len(R) > 4 * p or rows.stop >= n:
                R = np.linalg.qr(R, mode="r")
        if not np.isfinite(np.linalg.norm(R)):
            raise FloatingPointError("the squares of X or y overflow: rescale them")
    return R[1:, 1:], means + R[0, 1:] / R[0, 0]


def _gram_about_means(X: Array, y: Array, weights: Array | None) -> tuple[Array, Array]:
    """`centred_gram`, in one pass for long data: products are taken about a guess, and corrected after."""
    if len(y) < 4 * GUESS_ROWS:
        return centred_gram(X, y, weights)
    step = len(y) // GUESS_ROWS
    w = np.ones(len(y)) if weights is None else weights
    with np.errstate(over="ignore", invalid="ignore"):
        few = X[::step]
        near = (np.abs(few.mean(axis=0)) <= 2 * few.std(axis=0)).all()  # then X needs no shift at all
        guess = np.append(np.zeros(X.shape[1]) if near else few.mean(axis=0), w @ y / w.sum())
        G, sums = np.zeros((len(guess), len(guess))), np.zeros(len(guess))
        for rows in row_blocks(*X.shape):
            block, response = X[rows] if near else X[rows] - guess[:-1], y[rows] - guess[-1]
            G += gram(block, response, None if weights is None else w[rows])
            sums[:-1] += w[rows] @ block
        correction = np.outer(sums, sums / w.sum())
        if (correction.diagonal() <= 0.9 * G.diagonal()).all():  # it cancels at most one digit
            return G - correction, guess + sums / w.sum()
    return centred_gram(X, y, weights)
