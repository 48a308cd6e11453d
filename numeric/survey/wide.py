"""A basis for problems with a categorical variable of many levels, in time and memory linear in their number.

The levels' indicators F never overlap, so their block of the Gram matrix is diagonal. Taking each level's
means M out of the other columns Z leaves a small dense problem in Z - F M. A soft level's penalty counts
as one more row in that level, on which Z is zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from numeric.gram import gram as dense_gram
from numeric.gram import row_blocks
from numeric.inputs import Array
from numeric.survey.basis import ColumnBasis, DenseAlgebra, DenseBasis, Hessian, solve_flat
from numeric.survey.columns import Columns
from numeric.survey.distances import Distance
from numeric.survey.parts import Positions
from numeric.survey.rank import NULL_LENGTH

SETTLED = 1e-12  # the relative miss on a level's total that is left to Newton's method
UNSETTLED = 1e-6  # and one that only a lack of digits can leave
MOST_ROUNDS = 100


def find_basis(X: Columns, w0: Array, totals: Array, softness: Array) -> ColumnBasis:
    """The basis that suits these columns."""
    levels = X.many_levels()
    if len(levels):
        return WideBasis(X, w0, totals, softness, levels)
    return DenseBasis(X, w0, totals, softness)


@dataclass(frozen=True, eq=False)
class Centred:
    """Z - F M, which is never formed. `chunks` goes on to the rows of the penalties."""

    Z: Columns
    F: Columns
    M: Array
    penalty_rows: Array

    @property
    def shape(self) -> tuple[int, int]:
        return self.Z.shape

    def times(self, v: Array) -> Array:
        return self.Z.times(v) - self.F.times(self.M @ v)

    def totals(self, w: Array) -> Array:
        return self.Z.totals(w) - self.M.T @ self.F.totals(w)

    def toarray(self) -> Array:
        return self.Z.toarray() - self.F.times(self.M)

    def rounding(self) -> Array:
        return self.Z.rounding()

    def chunks(self, width: int) -> Iterator[tuple[slice, "Centred | Columns"]]:
        n = self.shape[0]
        for rows in row_blocks(n, width // 16):
            part = Centred(self.Z.rows(rows), self.F.rows(rows), self.M, self.penalty_rows[:0])
            yield slice(rows.start, min(rows.stop, n)), part
        yield slice(n, None), Columns([self.penalty_rows])

    def row_weights(self, weights: Array) -> Array:
        """The weights of the rows that `chunks` gives."""
        return np.append(weights, np.ones(len(self.penalty_rows)))


def _centre(Z: Columns, F: Columns, weights: Array, softness: Array) -> tuple[Centred, Array]:
    """Z about its weighted means in each level, and the diagonal block F'WF + D."""
    sizes = F.totals(weights) + softness
    M = Z.cross(F.parts[0], weights) / np.where(sizes > 0, sizes, 1.0)[:, None]
    soft = softness > 0
    return Centred(Z, F, M, -np.sqrt(softness[soft, None]) * M[soft]), sizes


class WideBasis(ColumnBasis):
    """The levels that have rows or a penalty, and then the other columns that are independent of them."""

    def __init__(self, X: Columns, w0: Array, totals: Array, softness: Array, levels: Positions) -> None:
        self.w0, self.width = w0, X.shape[1]
        self._others = others = np.delete(np.arange(self.width), levels)
        vacant = X.select(levels).totals(w0) + softness[levels] == 0
        unmet, levels = levels[vacant & (totals[levels] != 0)], levels[~vacant]
        self._levels, self.softness = levels, softness[levels]
        self.F, Z = Columns([X.factor(levels)], [X.names[j] for j in levels]), X.select(others)
        gram = Z.finite_gram(w0)
        centred, self.sizes = _centre(Z, self.F, w0, self.softness)
        self._all_means = M = centred.M
        self.inner = inner = DenseAlgebra(
            centred,
            centred.row_weights(w0),
            totals[others] - totals[levels] @ M,
            softness[others],
            gram - (M.T * self.sizes) @ M,
            squares=gram.diagonal(),
            magnitudes=np.abs(totals[others]) + np.abs(totals[levels]) @ np.abs(M),
            null_length=max(NULL_LENGTH, 1e-16 * self.F.totals(np.ones(len(w0))).max(initial=0)),
        )
        self.Z, self.M = Z.select(inner.kept), M[:, inner.kept]
        self.kept = np.concatenate([levels, others[inner.kept]])
        self.X = Columns.join([self.F, self.Z])
        self.totals = np.concatenate([totals[levels], inner.totals + totals[levels] @ self.M])
        self.lengths = np.concatenate([np.sqrt(self.F.totals(w0)), inner.lengths])
        self.exact, self.gram_is_safe = softness[self.kept] == 0, inner.gram_is_safe
        deviations = sparse.diags_array(np.sqrt(self.softness), format="csr")[self.softness > 0]
        self.root = sparse.block_diag([deviations, sparse.csr_array(inner.root)], format="csr")
        blocks = [[sparse.diags_array(self.sizes**-0.5), -self.M @ inner.T], [None, inner.T]]
        self.T = sparse.block_array(blocks, format="csr")
        self.contradiction = None
        if len(unmet):
            self.contradiction = np.where(np.arange(self.width) == unmet[0], np.sign(totals), 0.0)
        elif inner.contradiction is not None:
            self.contradiction = self._null_vector(inner.contradiction)

    def _null_vector(self, on_others: Array) -> Array:
        """The v with X v = 0 that has these entries on the other columns."""
        v, on_levels = np.zeros(self.width), -self._all_means @ on_others
        noise = 1e-7 * (np.abs(self._all_means) @ np.abs(on_others))
        v[self._others], v[self._levels] = on_others, np.where(np.abs(on_levels) > noise, on_levels, 0.0)
        return v

    def spread(self, mu: Array) -> Array:
        on_levels, on_others = np.split(mu, [len(self.sizes)])
        full = np.zeros((self.width, *mu.shape[1:]))
        full[self._others] = self.inner.spread(on_others)
        full[self._levels] = on_levels + self.M @ on_others - self._all_means @ full[self._others]
        return full

    def hessian(self, weights: Array, fixed: Array | None = None) -> Hessian:
        return _ArrowHessian(self, weights)

    def settle(self, distance: Distance, eta: Array, mu: Array) -> tuple[Array, Array] | None:
        """Meet every level's total by moving its own multiplier.

        One length of step cannot suit thousands of levels, so each has its own bracketed Newton search.
        None means that a total is out of reach, or that the multipliers have run past their digits.
        """
        F, w0, count = self.F, self.w0, len(self.sizes)
        totals, softness = self.totals[:count], self.softness
        if not self._within_reach(distance):
            return None
        floor = np.abs(totals) + 1e-3 * F.totals(w0)
        shift, low, high = np.zeros(count), np.full(count, -np.inf), np.full(count, np.inf)
        for attempt in range(MOST_ROUNDS):
            g = distance.ratio(eta + F.times(shift))
            miss = F.totals(w0 * g) + softness * (mu[:count] + shift) - totals
            low, high = np.where(miss < 0, shift, low), np.where(miss > 0, shift, high)
            relative = np.abs(miss) / (floor + F.totals(w0 * np.abs(g)) + np.finfo(float).tiny)
            moving = (relative > SETTLED) & (high - low > 1e-15 * (1 + np.abs(shift)))
            if not moving.any():
                break
            slope = F.totals(w0 * distance.slope(g)) + softness
            trial = shift[moving] - miss[moving] / np.maximum(slope, np.abs(miss) / 2.0**attempt)[moving]
            inside = (low[moving] < trial) & (trial < high[moving])
            middle = (low[moving] + high[moving]) / 2
            shift[moving] = np.where(inside | np.isinf(middle), trial, middle)
        if np.any(relative > UNSETTLED):
            return None
        return eta + F.times(shift), np.concatenate([mu[:count] + shift, mu[count:]])

    def levelled(self, v: Array, side: float) -> Array:
        """v with each exact level's entry moved, so that the greatest side x'v among its rows is zero."""
        count = len(self.sizes)
        highest = np.full(count + 1, -np.inf)
        np.maximum.at(highest, self.F.parts[0].codes, np.where(self.w0 > 0, side * self.X.times(v), -np.inf))
        return np.concatenate([v[:count] - side * np.where(self.softness == 0, highest[:-1], 0.0), v[count:]])

    def _within_reach(self, distance: Distance) -> bool:
        """Whether the bounds allow each exact level's total by itself."""
        totals = self.totals[: len(self.sizes)]
        for side, finite, bound in zip(
            (-1, 1), distance.finite, (distance.lower, distance.upper), strict=True
        ):
            if finite:
                excess = side * (totals - self.F.totals(self.w0 * bound))
                if np.any((self.softness == 0) & (excess > SETTLED * np.abs(totals))):
                    return False
        return True


class _ArrowHessian(Hessian):
    """Diagonal in the levels, and solved through the Schur complement of that block."""

    def __init__(self, basis: WideBasis, weights: Array) -> None:
        self.basis, T = basis, basis.inner.T
        self.centred, sizes = _centre(basis.Z, basis.F, weights, basis.softness)
        M = self.centred.M
        if basis.gram_is_safe:
            gram = T.T @ (basis.Z.gram(weights) - (M.T * sizes) @ M) @ T
        else:
            w = self.centred.row_weights(weights)
            gram = np.zeros(T.shape)
            for rows, part in self.centred.chunks(len(T)):
                gram += dense_gram(part.times(T), weights=w[rows])
        self.schur = gram + basis.inner.penalty
        self.sizes = np.where(sizes > 0, sizes, basis.sizes)  # a level all at its bounds takes a plain step
        self.link = np.sqrt(basis.sizes)[:, None] * ((M - basis.M) @ T)

    def solve(self, right: Array) -> Array:
        on_levels, on_others = np.split(right, [len(self.sizes)])
        on_others = solve_flat(self.schur, on_others - self.link.T @ on_levels)
        on_levels = (on_levels.T * (self.basis.sizes / self.sizes)).T - self.link @ on_others
        return np.concatenate([on_levels, on_others])

    def row_variances(self) -> Array:
        T, variances = self.basis.inner.T, self.centred.row_weights(self.basis.F.times(1 / self.sizes))
        inverse = solve_flat(self.schur, np.eye(len(T)))
        for rows, part in self.centred.chunks(len(T)):
            Z = part.times(T)
            variances[rows] += np.einsum("ij,ij->i", Z @ inverse, Z)
        return variances[: len(self.basis.w0)]
