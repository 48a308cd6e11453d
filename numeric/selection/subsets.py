"""Subset selection with design weights: one model of each size, with Mallows' Cp and BIC."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from numeric.inputs import Array, Labels, name_columns
from numeric.selection.exhaustive import exhaustive
from numeric.selection.problem import DEPENDENT, Positions, Problem, read_problem
from numeric.selection.stepwise import backward, forward

METHODS = ("exhaustive", "forward", "backward")


@dataclass(frozen=True)
class Subset:
    """A model's columns (the forced ones too, in the order of X) and its fit. `rss` is Σ w e²."""

    columns: tuple[Any, ...]
    rss: float
    cp: float
    bic: float


@dataclass(frozen=True)
class Subsets:
    """`models` has one model of each size, smallest first. `base` has the forced columns alone."""

    models: list[Subset]
    base: Subset

    def best(self, criterion: str = "cp") -> Subset:
        """The model, `base` included, with the least "cp" or "bic"."""
        if criterion not in ("cp", "bic"):
            raise ValueError(f'criterion must be "cp" or "bic", not {criterion!r}')
        if np.isnan(getattr(self.base, criterion)):
            raise ValueError(f"{criterion} cannot choose a model, since the full model leaves no residual")
        return min([self.base, *self.models], key=lambda model: getattr(model, criterion))


def select_subsets(
    X: Any,
    y: Any,
    weights: Any = None,
    forced: Iterable[Any] = (),
    method: str = "exhaustive",
    max_size: int | None = None,
) -> Subsets:
    """One weighted regression of each size, each with an intercept and the `forced` columns.

    `method` is "exhaustive" (the least residual sum of squares), "forward" or "backward". Only "forward"
    takes dependent columns. `max_size` limits the number of columns in a model, the forced ones included.
    """
    problem, labels = read_problem(X, y, weights, forced)
    if max_size is not None and max_size < len(problem.forced):
        raise ValueError(f"max_size is {max_size}, but {len(problem.forced)} columns are forced in")
    chosen, rss = search(
        problem, method, None if max_size is None else max_size - len(problem.forced), labels
    )
    names = range(len(problem.means) - 1) if labels is None else list(labels)
    base, *models = (
        Subset(tuple(names[j] for j in np.union1d(problem.forced, problem.free[columns])), *map(float, fit))
        for columns, *fit in zip(chosen, rss, *criteria(problem, np.arange(len(rss)), rss), strict=True)
    )
    return Subsets(models or [base], base)


def search(
    problem: Problem, method: str, most: int | None = None, labels: Labels = None
) -> tuple[list[Positions], Array]:
    """The columns of F in the models of size 0, 1, ... `most`, and their residual sums of squares."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    p, total = len(problem.free), float(problem.y @ problem.y)
    most = p if most is None else min(most, p)
    if method == "forward" or most == 0:
        steps = list(islice(forward(problem), most))
        order = np.array([j for j, _ in steps], dtype=np.intp)
        return [order[:k] for k in range(len(steps) + 1)], np.array([total, *(rss for _, rss in steps)])
    _require_independent(problem, method, labels)
    if method == "backward":
        steps = list(backward(problem))[::-1]
        order = np.array([j for j, _ in steps], dtype=np.intp)
        rss = np.array([*(rss for _, rss in steps), _rss(problem, order)])
        return [order[:k] for k in range(most + 1)], rss[: most + 1]
    chosen = [np.flatnonzero(member) for member in exhaustive(problem, most)]
    return chosen, np.array([_rss(problem, columns) for columns in chosen])


def criteria(problem: Problem, sizes: Positions, rss: Array) -> tuple[Array, Array]:
    """Cp = (n - p) rss / rss_full - n + 2q and BIC = n log(rss / n) + q log n; p and q count the intercept.

    Both are NaN if the full model fits exactly, since nothing then measures the noise.
    """
    eigenvalues, V, inner = problem.spectrum
    full = float(((problem.y - problem.F @ (V @ (inner / eigenvalues))) ** 2).sum())
    n, p, q = problem.n, problem.fixed + len(eigenvalues), problem.fixed + sizes
    if n <= p or full <= DEPENDENT**2 * (problem.y @ problem.y):
        return np.full(len(rss), np.nan), np.full(len(rss), np.nan)
    return (n - p) * rss / full - n + 2 * q, n * np.log(rss / n) + q * np.log(n)


def _rss(problem: Problem, columns: Positions) -> float:
    Q = np.linalg.qr(problem.F[:, columns])[0]
    return float(((problem.y - Q @ (problem.y @ Q)) ** 2).sum())


def _require_independent(problem: Problem, method: str, labels: Labels) -> None:
    p, advice = len(problem.free), 'or use the "forward" method'
    if problem.n < problem.fixed + p:
        raise ValueError(
            f"{method} search fits all {problem.fixed + p} coefficients, but there are only "
            f"{problem.n} rows: leave columns out, {advice}"
        )
    V = problem.spectrum[1]
    if V.shape[1] < p:
        involved = problem.free[1 - (V * V).sum(axis=1) > DEPENDENT]
        raise ValueError(
            f"{name_columns(involved, labels)} are linearly dependent, given the intercept and any forced "
            f"columns: leave one out, {advice}"
        )
