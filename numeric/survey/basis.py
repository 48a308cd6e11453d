"""A calibration problem restated on independent columns, in coordinates that make it well conditioned.

The dual problem is to minimise  sum w0 G(x'lambda) - t'lambda + lambda' D lambda / 2,  where G' is the
distance's ratio and D is diagonal: 1 / (2 a) for a soft total and 0 for an exact one. If the dependent
columns are X_d = X_b C, then only mu = lambda_b + C lambda_d reaches the weights, and lambda_d can be
eliminated in closed form. That leaves the same problem in mu, with moved totals and a full penalty matrix.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, solve_triangular

from numeric.gram import gram as dense_gram
from numeric.inputs import Array
from numeric.survey.columns import Columns
from numeric.survey.parts import Positions
from numeric.survey.rank import NULL_LENGTH, Rank, Rows, find_rank, pick_dependents, stacked_triangle

AGREEMENT = 1e-10  # the relative gap beyond which redundant exact totals disagree
FLAT = 1e-15  # the least curvature that a step assumes, where bounds have taken it all away


class Hessian(ABC):
    """H = T'(X'WX + penalty)T, for a basis and some weights W."""

    @abstractmethod
    def solve(self, right: Array) -> Array:
        """H^-1 right, for a vector or a matrix."""

    @abstractmethod
    def row_variances(self) -> Array:
        """x'T H^-1 T'x for each row x: its leverage over its weight."""


class ColumnBasis(ABC):
    """The independent columns `X`, with `totals`, a penalty root' root, and T with T'(X'WX + penalty)T = I.

    `kept` holds their positions among the original columns. `contradiction` is a vector v with X v = 0 and
    v't > 0 on the original exact columns, if there is one: then no weights meet the totals.
    """

    X: Columns
    w0: Array
    kept: Positions
    totals: Array
    lengths: Array
    exact: NDArray[np.bool_]
    root: Any  # dense or sparse, as is T
    T: Any
    gram_is_safe: bool
    contradiction: Array | None

    @abstractmethod
    def spread(self, mu: Array) -> Array:
        """Coefficients on all the original columns that give X mu at the least penalty."""

    @abstractmethod
    def hessian(self, weights: Array, fixed: Array | None = None) -> Hessian:
        """For these weights. Curvature may be added along `fixed`, a unit vector that no step will follow."""


class DenseAlgebra:
    """The algebra of a basis, for any matrix whose Gram matrix is small enough to be dense.

    `softness` is the diagonal of D. `squares` and `magnitudes` are the sizes, of the diagonal of `gram` and
    of the totals, that their rounding errors are relative to.
    """

    def __init__(
        self,
        X: Rows,
        w0: Array,
        totals: Array,
        softness: Array,
        gram: Array,
        *,
        squares: Array,
        magnitudes: Array,
        null_length: float = NULL_LENGTH,
    ) -> None:
        rank = find_rank(X, w0, gram, squares, null_length)
        chosen, null = pick_dependents(rank, softness)
        dependents = np.array(chosen, dtype=np.intp)
        self.kept = np.delete(np.arange(X.shape[1]), dependents)
        self.lengths = rank.lengths[self.kept]
        self.exact = softness[self.kept] == 0
        self.gram_is_safe = rank.gram_is_safe
        self.width = X.shape[1]

        soft = softness[dependents] > 0
        self.contradiction = _contradiction(null[:, ~soft], totals, magnitudes, rank, float(w0.sum()))
        self.totals = totals[self.kept]
        deviations = np.sqrt(softness[self.kept])
        self.root: Any = np.diag(deviations)[~self.exact]
        self._soft_dependents = dependents[soft]
        if soft.any():
            self._eliminate(null[:, soft], totals, deviations, np.sqrt(softness[dependents[soft]]))

        triangle = rank.factor[:, self.kept]
        if chosen or len(self.root) or np.tril(triangle, -1).any():
            triangle = stacked_triangle(self.root / self.lengths, triangle)
        inverse = lapack.dtrtri(triangle)[0] if len(self.kept) else np.empty((0, 0))
        self.T: Any = inverse / self.lengths[:, None]
        self.penalty: Array = (self.root @ self.T).T @ (self.root @ self.T)

    def _eliminate(self, null: Array, totals: Array, deviations: Array, own: Array) -> None:
        """Fold the dependent soft columns, whose D is own^2, into the totals and the penalty."""
        soft = ~self.exact
        self._C = -null[self.kept]
        K = (deviations[:, None] * self._C / own)[soft]
        L = stacked_triangle(K.T, np.eye(len(K))).T  # L L' = I + K K'
        pull = solve_triangular(L, K, lower=True)
        self.root = solve_triangular(L, self.root, lower=True)
        self.totals = self.totals + self.root.T @ (pull @ (totals @ null / own))
        self._share: Array = (pull.T @ self.root) / own[:, None]

    def spread(self, mu: Array) -> Array:
        """Coefficients on all the original columns that give X mu at the least penalty."""
        full = np.zeros((self.width, *mu.shape[1:]))
        full[self.kept] = mu
        if len(self._soft_dependents):
            full[self._soft_dependents] = self._share @ mu
            full[self.kept] -= self._C @ full[self._soft_dependents]
        return full


class DenseBasis(DenseAlgebra, ColumnBasis):
    """A basis with dense square matrices."""

    def __init__(self, X: Columns, w0: Array, totals: Array, softness: Array) -> None:
        gram = X.finite_gram(w0)
        super().__init__(X, w0, totals, softness, gram, squares=gram.diagonal(), magnitudes=np.abs(totals))
        self.X = X if len(self.kept) == self.width else X.select(self.kept)
        self.w0 = w0

    def hessian(self, weights: Array, fixed: Array | None = None) -> Hessian:
        matrix = (
            np.eye(len(self.T)) if np.array_equal(weights, self.w0) else self.gram(weights) + self.penalty
        )
        if fixed is not None:
            matrix += np.outer(fixed, fixed) * matrix.diagonal().max()
        return _DenseHessian(self, matrix)

    def gram(self, weights: Array) -> Array:
        """T'X' diag(weights) X T. Rows of weight zero are skipped when they are many."""
        X = self.X
        if 3 * np.count_nonzero(weights) < 2 * len(weights):
            used = np.flatnonzero(weights)
            X, weights = X.rows(used), weights[used]
        if self.gram_is_safe:
            return np.asarray(self.T.T @ X.gram(weights) @ self.T)
        result = np.zeros(self.T.shape)
        for rows, part in X.chunks(len(self.T)):
            result += dense_gram(part.times(self.T), weights=weights[rows])
        return result


@dataclass(frozen=True, eq=False)
class _DenseHessian(Hessian):
    basis: DenseBasis
    matrix: Array

    def solve(self, right: Array) -> Array:
        return solve_flat(self.matrix, right)

    def row_variances(self) -> Array:
        inverse, variances = self.solve(np.eye(len(self.matrix))), np.empty(len(self.basis.w0))
        for rows, part in self.basis.X.chunks(len(inverse)):
            Z = part.times(self.basis.T)
            variances[rows] = np.einsum("ij,ij->i", Z @ inverse, Z)
        return variances


def solve_flat(hessian: Array, right: Array) -> Array:
    """Solve with a matrix that may be singular, by giving every direction a little curvature."""
    if not len(hessian):
        return right
    least = FLAT * max(float(hessian.diagonal().max(initial=0.0)), 1e-6)
    _, solution, failed = lapack.dposv(hessian + least * np.eye(len(hessian)), right)
    if not failed:
        return np.asarray(solution)
    values, vectors = np.linalg.eigh(hessian)
    return np.asarray((vectors / np.maximum(values, least)) @ (vectors.T @ right))


def _contradiction(
    null: Array, totals: Array, magnitudes: Array, rank: Rank, population: float
) -> Array | None:
    """The shortest of the dependencies that the totals break, signed so that v't > 0."""
    gaps = totals @ null
    rounding = 1e-15 * np.sqrt(population) * (rank.lengths @ np.abs(null))
    sizes = np.count_nonzero(null, axis=0)
    allowed = (AGREEMENT + rank.rounding) * (magnitudes @ np.abs(null)) + rounding * (sizes > 1)
    broken = np.flatnonzero(np.abs(gaps) > allowed)
    if not len(broken):
        return None
    worst = broken[sizes[broken].argmin()]
    return np.asarray(null[:, worst] * np.sign(gaps[worst]) + 0.0)
