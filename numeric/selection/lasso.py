"""The weighted lasso, exactly: the solution is piecewise linear in lambda, and is followed kink by kink."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import blas, qr_delete

from numeric.inputs import Array
from numeric.selection.paths import DEFAULT_LENGTH, Path, read_lambdas
from numeric.selection.problem import DEPENDENT, Positions, SelectionProblem, read_problem

TIE = 1e-12  # kinks closer than this, relatively, are one kink
KINKS_PER_COLUMN = 100  # paths have about 1.5; only rounding that cycles among ties could reach this


class Segment(NamedTuple):
    """From the last kink down to `end`, the columns `active` have coefficients `refit - lambda * slope`."""

    end: float
    active: Positions
    refit: Array  # least squares on the active columns
    slope: Array
    rss: float  # of the refit


def lasso_path(
    X: Any,
    y: Any,
    weights: Any = None,
    lambdas: Any = None,
    standardize: bool = True,
    forced: Iterable[Any] = (),
) -> Path:
    """Minimise Σ w (y - b0 - x'b)² + lambda Σ s_j |b_j| for each lambda.

    s_j is the weighted standard deviation of column j, or 1 without `standardize`. The intercept and the
    `forced` columns are not penalised. The default path starts where the first column is about to enter, and
    ends at 1e-4 of that (1e-2 with no more rows than columns).

    It has 100 values on a log scale. The weights are not rescaled, so glmnet's penalty is lambda / (2 Σ w).
    """
    problem, labels = read_problem(X, y, weights, forced)
    factors = problem.penalty_factors(standardize)
    pieces = segments(problem, factors)
    piece = next(pieces)
    if lambdas is None:
        depth = 1e-4 if problem.n > len(problem.means) - 1 else 1e-2
        penalties = (piece.end or 1.0) * np.geomspace(1, depth, DEFAULT_LENGTH)
    else:
        penalties = read_lambdas(lambdas)
    b = np.zeros((len(penalties), len(factors)))
    for i in np.argsort(-penalties):
        while penalties[i] < piece.end:
            piece = next(pieces)
        b[i, piece.active] = piece.refit - penalties[i] * piece.slope
    rss = ((problem.y - b @ problem.F.T) ** 2).sum(axis=1)
    df = problem.fixed + (b != 0).sum(axis=1, dtype=float)
    return Path(penalties, *problem.coefficients(b), rss, df, labels)


def segments(problem: SelectionProblem, factors: Array) -> Iterator[Segment]:
    """The pieces of the path for the penalty lambda Σ factors |b|, from lambda = infinity down to 0.

    The optimality conditions say that |F'residual| <= lambda * bound, with equality and the coefficient's
    sign on the active columns. A tie goes to the first column, which is Murty's rule against cycling.
    """
    bound = factors / 2
    fit = _ActiveSet(problem.F, problem.y)
    blocked = np.zeros(len(bound), dtype=bool)  # active, or in the span of the active columns
    noise = np.finfo(float).eps * 16 * np.linalg.norm(problem.y)
    current = np.inf
    for _ in range(KINKS_PER_COLUMN * (len(bound) + 1)):
        active, refit, slope = fit.solve()
        # F'residual is fit.inner + lambda * fit.drift, and can reach its bound only with the sign of inner.
        signs = np.sign(fit.inner)
        rate = bound - signs * fit.drift
        size = np.abs(fit.inner)
        kinks = np.where(blocked | (size <= noise), 0.0, size / np.maximum(rate, TIE * bound))
        leaving = refit * fit.pull[: len(active)] < 0
        kinks[active[leaving]] = np.abs(refit[leaving] / slope[leaving])
        current = min(current, kinks.max(initial=0.0))
        yield Segment(current, active, refit, slope, float(fit.residual @ fit.residual))
        if current == 0:
            return
        j = int((kinks >= current * (1 - TIE)).argmax())
        if blocked[j]:
            fit.drop(j)
            blocked[:] = False
            blocked[fit.active] = True
        else:
            fit.add(j, signs[j] * bound[j])
            blocked[j] = True
    raise ValueError("the lasso path does not end, because columns of X are almost exactly dependent")


class _ActiveSet:
    """The factorisation Q R of the active columns of F, kept up to date with what follows from it."""

    def __init__(self, F: Array, y: Array) -> None:
        m, most = len(F), min(F.shape) + 1
        self.F, self.y = np.asfortranarray(F), y
        self.active: Positions = np.zeros(0, dtype=np.intp)
        self.Q, self.R = np.zeros((m, most), order="F"), np.zeros((most, most), order="F")
        self.packed = np.zeros(most * (most + 1) // 2)  # R again, laid out so that its corners need no copy
        self.pull = np.zeros(most)  # sign * bound of each active column
        self.qy, self.z = np.zeros(most), np.zeros(most)  # Q'y, and the solution of R'z = pull
        self.residual = y.copy()
        self.inner, self.drift = y @ F, np.zeros(F.shape[1])  # F'residual and F'Q z

    def solve(self) -> tuple[Positions, Array, Array]:
        """The active columns, their least squares coefficients, and how fast lambda shrinks those."""
        k = len(self.active)
        if not k:
            return self.active, self.qy[:0], self.z[:0]
        return self.active, blas.dtpsv(k, self.packed, self.qy[:k]), blas.dtpsv(k, self.packed, self.z[:k])

    def add(self, j: int, pull: float) -> None:
        """Make column j active, unless the active ones span it."""
        k = len(self.active)
        Q = self.Q[:, :k]
        r = self.F[:, j] @ Q
        q = self.F[:, j] - Q @ r
        if q @ q < 0.01:  # cancellation: Gram-Schmidt needs its second pass
            again = q @ Q
            r, q = r + again, q - Q @ again
        length = np.sqrt(q @ q)
        if length < DEPENDENT:
            return
        self.Q[:, k] = q = q / length
        self.R[:k, k], self.R[k, k] = r, length
        self.packed[k * (k + 1) // 2 :][: k + 1] = self.R[: k + 1, k]
        self.pull[k], self.qy[k], self.z[k] = pull, q @ self.residual, (pull - r @ self.z[:k]) / length
        overlap = q @ self.F
        self.residual -= self.qy[k] * q
        self.inner -= self.qy[k] * overlap
        self.drift += self.z[k] * overlap
        self.active = np.concatenate([self.active, [j]])

    def drop(self, j: int) -> None:
        """Make column j inactive."""
        k, at = len(self.active) - 1, int((self.active == j).argmax())
        self.active = np.delete(self.active, at)
        self.pull[at:k] = self.pull[at + 1 : k + 1]
        # The columns before it keep their part of the factorisation.
        self.R[:at, at:k] = self.R[:at, at + 1 : k + 1]
        if at < k:
            tail = slice(at, k + 1)
            corner = self.R[tail, tail].copy(order="F")
            Q, R = qr_delete(self.Q[:, tail], corner, 0, which="col", check_finite=False)
            self.Q[:, at:k], self.R[at:k, at:k] = Q[:, : k - at], R[: k - at]
            self.packed[: k * (k + 1) // 2] = self.R[:k, :k].T[np.tri(k, dtype=bool)]
            self.qy[at:k] = self.y @ self.Q[:, at:k]
            self.z[:k] = blas.dtpsv(k, self.packed, self.pull[:k], trans=1)
        self.residual = self.y - self.Q[:, :k] @ self.qy[:k]
        self.inner, self.drift = self.residual @ self.F, self.Q[:, :k] @ self.z[:k] @ self.F
