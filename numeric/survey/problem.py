"""The calibration problem as the user states it, checked, and its solution for one set of design weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.basis import Basis
from numeric.survey.columns import Columns, Positions
from numeric.survey.distances import Distance
from numeric.survey.infeasible import ExactTotals, Infeasible, contradiction, explain
from numeric.survey.newton import Solution, solve

MOST_TOTALS = 10_000
STAGE = 16.0


@dataclass(frozen=True, eq=False)
class Block:
    """Totals to be met only roughly: the block adds a |X'w - totals|^2 to the distance.

    `se` is the standard error of each total, if they are independent estimates, and `cov` their
    covariance matrix if they are not. Either enters the standard errors of estimates, and without `a`
    it also sets each total's penalty, to the mean design weight over 2 se^2.
    """

    X: Any
    totals: Any
    a: Any = None
    se: Any = None
    cov: Any = None

    def __post_init__(self) -> None:
        if self.a is None and self.se is None and self.cov is None:
            raise ValueError("a Block needs its penalty a, the standard errors se of its totals, or both")
        if self.se is not None and self.cov is not None:
            raise ValueError("a Block takes se or cov, not both")


@dataclass(frozen=True, eq=False)
class Problem:
    """All the columns, exact ones first. `softness` is 1 / (2 a): 0 if exact, and infinite if a = 0."""

    X: Columns
    totals: Array
    softness: Array
    covariances: tuple[tuple[slice, Array], ...]  # of the blocks whose totals are estimates
    distance: Distance

    @property
    def used(self) -> Positions:
        """The columns that have any effect on the weights."""
        return np.flatnonzero(self.softness < np.inf)

    def basis(self, w0: Array, easing: float = 1.0) -> Basis:
        """The problem on independent columns, with its penalties divided by `easing`.

        Raises Infeasible if redundant totals disagree.
        """
        used = self.used
        X = self.X if len(used) == len(self.softness) else self.X.select(used)
        basis = Basis(X, w0, self.totals[used], self.softness[used] * easing, _finite_gram(X, w0))
        if basis.contradiction is not None:
            v = np.zeros(len(self.totals))
            v[used] = basis.contradiction
            exact = np.flatnonzero(self.softness == 0)
            raise contradiction([self.X.names[j] for j in exact], self.totals[exact], v[exact])
        return basis

    def solve(self, basis: Basis) -> Solution:
        """The weights' ratios and multipliers. Weights that miss an exact total are never returned."""
        solution = solve(basis, self.distance)
        if solution is None and (error := self._infeasible(basis.w0)):
            raise error
        solution = solution or self._by_stages(basis)
        if solution is None:
            raise ValueError(
                "the weights did not converge: the totals are at the very edge of what the bounds allow, or "
                "a penalty is too large for the scale of its variables. Widen the bounds or lower the penalty"
            )
        if self.distance.lower == 0:
            self._empty(solution.g, basis.w0)
        return solution

    def _empty(self, g: Array, w0: Array) -> None:
        """Give weight 0 to the rows of a category whose total is 0, which raking only approaches."""
        for j in np.flatnonzero((self.totals == 0) & (self.softness == 0)):
            x = self.X.select(np.array([j])).toarray()[:, 0] * (w0 > 0)
            if x.min() >= 0 or x.max() <= 0:
                g[(x != 0) & (g < 1e-11)] = 0.0

    def _by_stages(self, basis: Basis) -> Solution | None:
        """Raise the penalties from mild to their own, since a stiff one with bounds is all corners."""
        softness = self.softness[self.used][basis.kept][~basis.exact]
        stiffness = np.max(basis.lengths[~basis.exact] ** 2 / softness, initial=1.0)
        solution = None
        for stage in reversed(range(int(np.log(stiffness) / np.log(STAGE)))):
            # A power of 4 scales the penalties exactly, so every stage keeps the same columns.
            eased = self.basis(basis.w0, STAGE**stage)
            eased.gram_is_safe = False  # the few rows off their bounds need every digit
            solution = solve(eased, self.distance, solution)
            if solution is None:
                break
        return solution

    def _infeasible(self, w0: Array) -> Infeasible | None:
        which = np.flatnonzero(self.softness == 0)
        X = self.X.select(which)
        return explain(ExactTotals(X, w0, self.totals[which], X.gram(w0)), self.distance)


def _finite_gram(X: Columns, w0: Array) -> Array:
    """The Gram matrix, whose diagonal also shows whether every entry of X is finite."""
    with np.errstate(over="ignore", invalid="ignore"):
        gram = X.gram(w0)
    for j in np.flatnonzero(~np.isfinite(gram.diagonal())):
        inputs.require_finite(X.select(np.array([j])).toarray()[:, 0], X.names[j])
        raise ValueError(f"{X.names[j]} is too large to square: rescale it and its total")
    return gram


def state_problem(
    w0: Array, X: Any, totals: Any, soft: Sequence[Block], distance: Distance, weights: Any
) -> Problem:
    """Check and join the exact block and the soft ones. `weights` is the design's own, for its row labels."""
    if (X is None) != (totals is None):
        raise ValueError("X and totals must be given together")
    if X is None and not soft:
        raise ValueError("there is nothing to calibrate on: give X and totals, or a soft block")
    targets: list[Array] = []
    blocks, softness, covariances = [], [], []
    for k, block in enumerate([None if X is None else Block(X, totals, a=np.inf), *soft]):
        if k == 0 and block is None:
            continue
        if not isinstance(block, Block):
            raise ValueError(f"soft must hold Block objects, but one is a {type(block).__name__}")
        of = f" of soft block {k}" if k else ""
        inputs.require_same_rows(**{"weights": weights, f"X{of}": block.X})
        columns = _as_columns(block.X, len(w0), of)
        p, start = columns.shape[1], sum(map(len, targets))
        blocks.append(columns)
        targets.append(_per_column(block.totals, block.X, p, "totals", of))
        covariance = _covariance(block, p, of)
        if covariance is not None:
            covariances.append((slice(start, start + p), covariance))
        if block.a is None and covariance is not None:
            softness.append(covariance.diagonal() * np.count_nonzero(w0) / w0.sum())
        else:
            with np.errstate(divide="ignore", over="ignore"):
                softness.append(0.5 / _sizes(block.a, block.X, p, "a", of))
    joined = Columns.join(blocks)
    if joined.shape[1] > MOST_TOTALS:
        raise ValueError(f"there are {joined.shape[1]:,} totals, and the limit is {MOST_TOTALS:,}")
    return Problem(joined, np.concatenate(targets), np.concatenate(softness), tuple(covariances), distance)


def _as_columns(X: Any, n: int, of: str) -> Columns:
    if not isinstance(X, Columns):
        if sparse.issparse(X):
            part = sparse.csr_array(X, dtype=np.float64)
        else:
            part = inputs.as_floats(X, f"X{of}")
            if part.shape != (n, 0):
                part = inputs.as_matrix(part, f"X{of}", check_finite=False)
        labels = inputs.column_labels(X)
        names = (f"column {j}{of}" for j in range(part.shape[1])) if labels is None else map(str, labels)
        X = Columns([part], list(names))
    if X.shape[0] != n:
        raise ValueError(f"X{of} has {X.shape[0]} rows, but there are {n} weights")
    columns: Columns = X
    return columns


def _by_label(values: Any, X: Any, name: str) -> Any:
    """A mapping, or a Series that has labels, in the order of X's columns. None may be left over."""
    labels = inputs.column_labels(X)
    if inputs.is_pandas(values) and values.ndim == 1 and labels is not None:
        numbered = list(values.index) == list(range(len(values))) and 0 not in labels
        if numbered or values.index.equals(labels):
            return values
        if not values.index.is_unique:
            raise ValueError(f"{name} has {values.index[values.index.duplicated()][0]!r} twice")
        values = values.to_dict()
    if not isinstance(values, Mapping):
        return values
    if labels is None:
        raise ValueError(f"{name} is given by name, so X must be a DataFrame")
    for label in labels:
        if label not in values:
            raise ValueError(f"{name} has no entry for the column {label!r}")
    for label in values:
        if label not in labels:
            raise ValueError(f"{name} has an entry for {label!r}, which is not a column")
    return [values[label] for label in labels]


def _per_column(values: Any, X: Any, p: int, name: str, of: str) -> Array:
    values = _by_label(values, X, name + of)
    values = [values] if np.isscalar(values) else values
    return inputs.as_vector(values, name + of, p, unit="columns", against=f"X{of}")


def _sizes(values: Any, X: Any, p: int, name: str, of: str) -> Array:
    """One number for all the columns, or one for each, and none negative."""
    sizes = inputs.as_floats(_by_label(values, X, name + of), name + of)
    if sizes.shape not in ((), (p,)):
        raise ValueError(f"{name}{of} must be one number or {p}, but its shape is {sizes.shape}")
    if not np.all(sizes >= 0):
        raise ValueError(f"{name}{of} must not be negative or missing")
    return np.abs(np.broadcast_to(sizes, p))


def _covariance(block: Block, p: int, of: str) -> Array | None:
    if block.se is not None:
        se = _sizes(block.se, block.X, p, "se", of)
        inputs.require_finite(se, f"se{of}")
        return np.diag(se**2)
    if block.cov is None:
        return None
    cov, labels = block.cov, inputs.column_labels(block.X)
    if inputs.is_pandas(cov):
        cov = inputs.in_column_order(inputs.in_column_order(cov, labels, f"cov{of}").T, labels, f"cov{of}")
    V = inputs.as_matrix(cov, f"cov{of}")
    if V.shape != (p, p):
        raise ValueError(f"cov{of} must be {p} x {p}, but its shape is {V.shape}")
    scale = np.sqrt(np.abs(V.diagonal())) + (V.diagonal() == 0)
    correlation = V / scale / scale[:, None]
    if not np.allclose(correlation, correlation.T) or np.linalg.eigvalsh(correlation)[0] < -1e-8:
        raise ValueError(f"cov{of} must be symmetric and positive semidefinite")
    return V
