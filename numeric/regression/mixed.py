"""The mixed BLUE: one set of coefficients from several independent data sets.

Each data set is reduced to p + 1 rows with the same sums of squares and products. Least squares on
those rows, stacked, is generalised least squares on all the data.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from numeric.graded import GRADED, Graded, graded_qr
from numeric.inputs import Array, Labels, column_labels, in_column_order, labelled, require_finite
from numeric.regression.fit import Fit
from numeric.regression.linear import whiten
from numeric.regression.qr import (
    RankDeficient,
    column_lengths,
    rank_tolerance,
    triangle,
    weighted_blocks,
)
from numeric.regression.solver import Solution, solve_by_gram, solve_by_qr


@dataclass(frozen=True, eq=False)
class ReducedData:
    """One data set, reduced."""

    rows: Array  # the triangle of the whitened [X, y]
    n: int
    columns: Labels
    fit: Fit | None


@dataclass(frozen=True, eq=False, repr=False)
class MixedFit(Fit):
    """The mixed BLUE, with one sigma2 for all its data sets."""

    parts: tuple[ReducedData, ...]

    @property
    def fits(self) -> list[Fit | None]:
        """Each data set's own fit, or None for one that does not determine all the coefficients."""
        return [part.fit for part in self.parts]

    @cached_property
    def weights(self) -> list[Any]:
        """The matrix weights W^-1 W_i. Their sum is I, and that of weights[i] @ fits[i].coef is `coef`."""
        if _is_graded(self.parts):
            weights = [_graded_weight(self.parts, i) for i in range(len(self.parts))]
        else:
            inverse, factors = self.solution.R_inverse, (part.rows[:, :-1] for part in self.parts)
            weights = [inverse @ ((R @ inverse).T @ R) for R in factors]
        return [labelled(weight, self.columns, self.columns) for weight in weights]

    def update(self, X: Any, y: Any, sigma: Any = None) -> "MixedFit":
        """A new fit that takes in one more data set, of any number of rows. The old ones are not refitted."""
        return mixed_blue([self, (X, y, sigma)])


def mixed_blue(parts: Iterable[Any]) -> MixedFit:
    """The BLUE from independent data sets with Cov(y_i) = sigma2 * sigma_i and the same coefficients.

    A part is (X, y, sigma) as for `gls`, or (X, y) for sigma = I, or a fit from `ols`, `gls` or
    `mixed_blue`. Only the parts together need to have full column rank.

    `fits` has None for a part without it. `weights` are the W^-1 W_i, for W_i = X_i' sigma_i^-1 X_i and their
    sum W. Where a column is over 1e4 times as long in one part as in another, the parts are merged from the
    largest down, by the factorisation of `numeric.graded`.
    """
    reduced: list[ReducedData] = []
    for part in parts:
        reduced += _reduce(part, reduced)
    if not reduced:
        raise ValueError("mixed_blue needs at least one part")
    return _combine(reduced)


def _reduce(given: Any, earlier: list[ReducedData]) -> list[ReducedData]:
    """What `given` adds to the earlier parts. An error names the part."""
    columns = _columns(earlier)
    try:
        if isinstance(given, Fit):
            new = list(given.parts) if isinstance(given, MixedFit) else [_from_fit(given)]
        elif isinstance(given, tuple | list) and len(given) in (2, 3):
            new = [_from_data(columns, *given)]
        else:
            raise ValueError("a part must be (X, y, sigma), (X, y) or a fit")
        p, expected = len(new[0].rows) - 1, len((earlier or new)[0].rows) - 1
        if p != expected:
            raise ValueError(f"X has {p} columns, but in the earlier parts it has {expected}")
        own = _columns(new)
        if columns is not None and own is not None and not own.equals(columns):
            raise ValueError(f"its columns are {own.tolist()}, but the earlier parts have {columns.tolist()}")
    except ValueError as error:
        raise ValueError(f"part {len(earlier)}: {error}") from None
    return new


def _from_data(columns: Labels, X: Any, y: Any, sigma: Any = None) -> ReducedData:
    if columns is not None and np.shape(X)[1:] == (len(columns),):
        X = in_column_order(X, columns, "X")
    problem = whiten(X, y, sigma)
    try:
        return _from_fit(problem.fit("Generalised least squares"))
    except RankDeficient:
        require_finite(problem.X, "X", X)
        rows = triangle(weighted_blocks(problem.X, problem.y, problem.weights), problem.X.shape[1] + 1)
        return ReducedData(rows, len(problem.y), column_labels(X), None)


def _from_fit(fit: Fit) -> ReducedData:
    coef, R, _, rss, n = fit.solution
    rows = np.zeros((len(coef) + 1,) * 2)
    rows[:-1, :-1], rows[:-1, -1], rows[-1, -1] = R, R @ coef, np.sqrt(rss)
    return ReducedData(rows, n, fit.columns, fit)


def _columns(parts: list[ReducedData]) -> Labels:
    return next((part.columns for part in parts if part.columns is not None), None)


def _combine(parts: list[ReducedData]) -> MixedFit:
    rows, columns = np.vstack([part.rows for part in parts]), _columns(parts)
    X, y, n = rows[:, :-1], rows[:, -1], sum(part.n for part in parts)
    solution = None
    if _is_graded(parts):
        solution = _solve_graded(parts, n)
    solution = solution or solve_by_gram(X, y, None, n) or solve_by_qr(X, y, None, n, columns)
    return MixedFit("Mixed BLUE", solution, columns, tuple(parts))


def _is_graded(parts: Sequence[ReducedData]) -> bool:
    """Whether a column of X is far longer in one part than in another."""
    lengths = np.array([column_lengths(part.rows[:, :-1]) for part in parts])
    return bool(np.any((lengths > 0) & (lengths < lengths.max(axis=0) / GRADED)))


def _merge(parts: Sequence[ReducedData], rights: Sequence[Array]) -> tuple[Graded, float]:
    """The factor of the stacked X, with a right-hand side for each part, and the residual sum of squares.

    The largest parts go in first. What they leave undetermined is then known before small ones blur it.
    """
    lengths = np.array([column_lengths(part.rows[:, :-1]) for part in parts])
    sizes = (lengths / np.maximum(lengths.max(axis=0), np.finfo(float).tiny)).sum(axis=1)
    p = lengths.shape[1]
    rows = errors = np.empty((0, p + rights[0].shape[1]))
    rss = 0.0
    for i in np.argsort(-sizes):
        new = np.hstack([parts[i].rows[:, :-1], rights[i]])
        rounding = np.tile(rank_tolerance(parts[i].n, p) * column_lengths(new), (len(new), 1))
        rows, errors = np.vstack([rows, new]), np.vstack([errors, rounding])
        found = graded_qr(rows[:, :p], rows[:, p:], errors)
        rows, errors = np.hstack([found.R[:, np.argsort(found.order)], found.top]), found.errors
        rss += float(np.square(found.rest).sum())
    return found, rss


def _solve_graded(parts: list[ReducedData], n: int) -> Solution | None:
    """The solution with the digits of every part, or None if the columns are dependent."""
    found, rss = _merge(parts, [part.rows[:, -1:] for part in parts])
    R, back = found.R, np.argsort(found.order)
    if len(R) < len(back):
        return None
    coef, inverse = solve_triangular(R, found.top[:, 0]), solve_triangular(R, np.eye(len(R)))
    return Solution(coef[back], R[:, back], inverse[back], rss, n)


def _graded_weight(parts: Sequence[ReducedData], i: int) -> Array:
    """W^-1 W_i is the regression on the stacked X of a copy in which all but part i are zero."""
    rights = [np.zeros_like(part.rows[:, :-1]) for part in parts]
    rights[i] = parts[i].rows[:, :-1]
    found, _ = _merge(parts, rights)
    return np.asarray(solve_triangular(found.R, found.top)[np.argsort(found.order)])
