"""Rules that say which variables to calibrate on, and how closely. Each sees only a `SelectionProblem`.

Those that choose a set or components use at most half of the degrees of freedom. Components are counted by
generalised cross-validation, and Cp gives way to BIC if the full model leaves no residual.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy.linalg import lstsq

from numeric.inputs import Array
from numeric.selection.adaptive import learned_variances
from numeric.selection.lasso import segments
from numeric.selection.problem import Positions, SelectionProblem
from numeric.selection.stepwise import forward
from numeric.selection.subsets import bic, mallows_cp


@dataclass(frozen=True, eq=False)
class Choice:
    """How closely to meet the total of each column of F, or of F @ `rotation`.

    A variance is twice the penalty a on that total's miss: infinity meets the total, and 0 ignores it.
    """

    variances: Array
    rotation: Array | None = None

    @classmethod
    def exact(cls, problem: SelectionProblem, columns: Positions | list[int]) -> "Choice":
        """Meet the totals of these columns of F, and ignore the rest."""
        variances = np.zeros(len(problem.free))
        variances[columns] = np.inf
        return cls(variances)

    @property
    def directions(self) -> Array:
        """The combinations of the columns of F that `variances` speaks of."""
        return np.eye(len(self.variances)) if self.rotation is None else self.rotation

    def restated(self, own: SelectionProblem, other: SelectionProblem) -> "Choice":
        """The same calibration for `other`, a problem on the same columns of X with more rows."""
        directions = np.zeros((len(own.means), len(self.variances)))
        directions[own.free] = self.directions / own.lengths[:, None]
        directions = directions[other.free] * other.lengths[:, None]
        return Choice(np.where(directions.any(axis=0), self.variances, 0.0), directions)

    def coefficients(self, problem: SelectionProblem) -> Array:
        """The coefficients of F in the regression estimator that this calibration equals."""
        used = self.variances > 0
        directions = self.directions[:, used]
        if not used.any():
            return np.zeros(len(directions))
        stacked = np.vstack([problem.F @ directions, np.diag(self.variances[used] ** -0.5)])
        scale = np.linalg.norm(stacked, axis=0)
        target = np.append(problem.y, np.zeros(len(scale)))
        fit = lstsq(stacked / scale, target, cond=1e-12, lapack_driver="gelsy", check_finite=False)[0]
        return np.asarray(directions @ (fit / scale))


Rule: TypeAlias = Callable[[SelectionProblem], Choice]


def _none(problem: SelectionProblem) -> Choice:
    return Choice.exact(problem, [])


def _all(problem: SelectionProblem) -> Choice:
    return Choice(np.full(len(problem.free), np.inf))


def _least(problem: SelectionProblem, models: Iterable[tuple[Positions, float]], criterion: str) -> Choice:
    """The model with the least Cp or BIC, among models (columns and rss) that come smallest first.

    No model may use over half of the degrees of freedom, for both criteria reward a nearly exact fit.
    """
    full = problem.full_fit[1]
    score = mallows_cp if criterion == "cp" and full > 0 else bic
    best, chosen = score(problem, problem.fixed, float(problem.y @ problem.y)), np.zeros(0, np.intp)
    for columns, rss in models:
        q = problem.fixed + len(columns)
        if 2 * q > problem.n or score(problem, q, full) >= best:
            break
        if (value := score(problem, q, rss)) < best:
            best, chosen = value, columns
    return Choice.exact(problem, chosen)


def _forward(problem: SelectionProblem, criterion: str) -> Choice:
    return _least(problem, forward(problem), criterion)


def _lasso(problem: SelectionProblem) -> Choice:
    """The columns that the lasso keeps, with lambda chosen by the BIC of their unpenalised refit."""
    pieces = segments(problem, problem.penalty_factors(standardize=True))
    return _least(problem, ((piece.active, piece.rss) for piece in pieces), "bic")


def _components(problem: SelectionProblem) -> Choice:
    """The leading principal components, as many as generalised cross-validation asks for."""
    eigenvalues, V, inner = problem.spectrum
    rss = problem.y @ problem.y - np.append(0, inner**2 / eigenvalues).cumsum()
    df = max(problem.n - problem.fixed, 1)
    rss = np.maximum(rss[: df // 2 + 1], 0)
    size = int((rss / (df - np.arange(len(rss))) ** 2).argmin())
    return Choice(np.full(size, np.inf), V[:, :size])


def _penalised(problem: SelectionProblem, large_effects: bool) -> Choice:
    return Choice(learned_variances(problem, large_effects))


DEFAULT = "adaptive"
STRATEGIES: dict[str, Rule] = {
    "none": _none,
    "all": _all,
    "cp": partial(_forward, criterion="cp"),
    "bic": partial(_forward, criterion="bic"),
    "lasso": _lasso,
    "components": _components,
    "ridge": partial(_penalised, large_effects=False),
    DEFAULT: partial(_penalised, large_effects=True),
}
