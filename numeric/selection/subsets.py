"""Subset selection with design weights: one model of each size, with Mallows' Cp and BIC."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from math import log
from typing import Any

import numpy as np

from numeric.inputs import Labels, name_columns
from numeric.selection.exhaustive import exhaustive
from numeric.selection.problem import DEPENDENT, Positions, SelectionProblem, read_problem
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

    Cp is (n - p) rss / rss_full - n + 2 q, and BIC is n log(rss / n) + q log n. p and q count the intercept,
    and n the rows of positive weight. Slud's slides print Cp without the factor n - p, which favours the
    smallest model. Both are NaN if the full model leaves no residual. `forced` holds labels or positions. An
    exhaustive search first estimates the size of its tree, and refuses over 200 columns.
    """
    problem, labels = read_problem(X, y, weights, forced)
    if max_size is not None and max_size < len(problem.forced):
        raise ValueError(f"max_size is {max_size}, but {len(problem.forced)} columns are forced in")
    most = None if max_size is None else max_size - len(problem.forced)
    names = range(len(problem.means) - 1) if labels is None else list(labels)
    base, *models = (
        Subset(
            tuple(names[j] for j in np.union1d(problem.forced, problem.free[columns])),
            rss,
            mallows_cp(problem, problem.fixed + len(columns), rss),
            bic(problem, problem.fixed + len(columns), rss) if problem.full_fit[1] else np.nan,
        )
        for columns, rss in search(problem, method, most, labels)
    )
    return Subsets(models or [base], base)


def search(
    problem: SelectionProblem, method: str, most: int | None = None, labels: Labels = None
) -> list[tuple[Positions, float]]:
    """The columns of F and the residual sum of squares of the models of size 0, 1, ... `most`."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    most = len(problem.free) if most is None else min(most, len(problem.free))
    empty = np.zeros(0, dtype=np.intp), float(problem.y @ problem.y)
    if method == "forward" or most == 0:
        return [empty, *islice(forward(problem), most)]
    _require_independent(problem, method, labels)
    if method == "backward":
        return [empty, *reversed(list(backward(problem)))][: most + 1]
    return [(columns, _rss(problem, columns)) for columns in map(np.flatnonzero, exhaustive(problem, most))]


def mallows_cp(problem: SelectionProblem, q: int, rss: float) -> float:
    """(n - p) rss / rss_full - n + 2q, where p and q count the intercept. NaN if the full model is exact."""
    p, full = problem.full_fit
    return (problem.n - p) * rss / full - problem.n + 2 * q if full else np.nan


def bic(problem: SelectionProblem, q: int, rss: float) -> float:
    """n log(rss / n) + q log n, where q counts the intercept."""
    return problem.n * log(rss / problem.n) + q * log(problem.n) if rss else -np.inf


def _rss(problem: SelectionProblem, columns: Positions) -> float:
    Q = np.linalg.qr(problem.F[:, columns])[0]
    return float(((problem.y - Q @ (problem.y @ Q)) ** 2).sum())


def _require_independent(problem: SelectionProblem, method: str, labels: Labels) -> None:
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
