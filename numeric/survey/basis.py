"""A calibration problem restated on independent columns, in coordinates that make it well conditioned.

The dual problem is to minimise  sum w0 G(x'lambda) - t'lambda + lambda' D lambda / 2,  where G' is the
distance's ratio and D is diagonal: 1 / (2 a) for a soft total and 0 for an exact one. If the dependent
columns are X_d = X_b C, then only mu = lambda_b + C lambda_d reaches the weights, and lambda_d can be
eliminated in closed form. That leaves the same problem in mu, with moved totals and a full penalty matrix.
"""

import numpy as np
from scipy.linalg import lapack, solve_triangular

from numeric.gram import gram as dense_gram
from numeric.inputs import Array
from numeric.survey.columns import Columns
from numeric.survey.rank import find_rank, pick_dependents, stacked_triangle

AGREEMENT = 1e-10  # the relative gap beyond which redundant exact totals disagree


class Basis:
    """The independent columns `X`, with `totals`, a penalty root' root, and T with T'(X'WX + penalty)T = I.

    `softness` is the diagonal of D. `contradiction` is a vector v with X v = 0 and v't > 0 on the exact
    columns, if there is one: then no weights meet the totals.
    """

    def __init__(self, X: Columns, w0: Array, totals: Array, softness: Array, gram: Array) -> None:
        rank = find_rank(X, w0, gram)
        chosen, null = pick_dependents(rank, softness)
        dependents = np.array(chosen, dtype=np.intp)
        self.kept = np.delete(np.arange(X.shape[1]), dependents)
        self.X = X.select(self.kept) if chosen else X
        self.w0 = w0
        self.lengths = rank.lengths[self.kept]
        self.exact = softness[self.kept] == 0
        self.gram_is_safe = rank.gram_is_safe
        self.width = X.shape[1]

        soft = softness[dependents] > 0
        self.contradiction = _contradiction(null[:, ~soft], totals, rank.lengths, float(w0.sum()))
        self.totals = totals[self.kept]
        deviations = np.sqrt(softness[self.kept])
        self.root: Array = np.diag(deviations)[~self.exact]
        self._soft_dependents = dependents[soft]
        if soft.any():
            self._eliminate(null[:, soft], totals, deviations, np.sqrt(softness[dependents[soft]]))

        triangle = rank.factor[:, self.kept]
        if chosen or len(self.root) or np.tril(triangle, -1).any():
            triangle = stacked_triangle(self.root / self.lengths, triangle)
        inverse = lapack.dtrtri(triangle)[0] if len(self.kept) else np.empty((0, 0))
        self.T: Array = inverse / self.lengths[:, None]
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


def _contradiction(null: Array, totals: Array, lengths: Array, population: float) -> Array | None:
    """The shortest of the dependencies that the totals break, signed so that v't > 0."""
    gaps = totals @ null
    rounding = 1e-15 * np.sqrt(population) * (lengths @ np.abs(null))
    sizes = np.count_nonzero(null, axis=0)
    broken = np.flatnonzero(
        np.abs(gaps) > AGREEMENT * (np.abs(totals) @ np.abs(null)) + rounding * (sizes > 1)
    )
    if not len(broken):
        return None
    worst = broken[sizes[broken].argmin()]
    return np.asarray(null[:, worst] * np.sign(gaps[worst]) + 0.0)
