"""Calibration on variables chosen from the sample, with standard errors that allow for the choice."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric import inputs
from numeric.inputs import Array
from numeric.selection.problem import Positions, SelectionProblem, read_problem, reduce
from numeric.selection.strategies import DEFAULT, STRATEGIES, Choice, Rule
from numeric.survey import Block, Calibrated, Columns, Design, Estimate


@dataclass(frozen=True, eq=False)
class Selected:
    """The estimated `total` of y, and the calibration behind it.

    `naive` is the same estimate with a standard error that takes the choice as fixed. `exact` lists the
    columns whose totals were imposed, and `penalties` gives the a of those that were only approached.
    Principal components are in neither.
    """

    total: Estimate
    naive: Estimate
    calibrated: Calibrated
    exact: tuple[Any, ...]
    penalties: dict[Any, float]

    @property
    def weights(self) -> Array:
        return self.calibrated.weights

    @property
    def spread(self) -> float:
        """The standard deviation of w / w0."""
        return float(self.calibrated.g[self.calibrated.design.weights > 0].std())


class Selector:
    """Candidate calibration variables `X` (with no column of ones) for estimating the total of `y`.

    The population size and the `forced` columns are always met exactly. For the standard error, the PSUs are
    dealt into `folds` groups, and each group's residuals come from a choice and a fit made without it.

    With `missing="omit"`, the choice is made from the rows that have y. Every row is still calibrated, and
    the total is that of the domain in which y is known.

    The larger of that and the linearised standard error is reported, because only the latter sees weights
    that nonresponse pulled far. The distance is linear, and a candidate that is constant in the sample is
    ignored.
    """

    def __init__(
        self,
        design: Design,
        X: Any,
        y: Any,
        forced: Iterable[Any] = (),
        folds: int = 10,
        *,
        missing: str = "error",
    ) -> None:
        if folds < 2:
            raise ValueError(f"folds must be at least 2, not {folds}")
        inputs.require_missing_rule(missing)
        inputs.require_same_rows(**{"the design": design}, X=X, y=y)
        self.design, self.X, self.row_labels = design, inputs.as_matrix(X), inputs.first_row_labels(X, y)
        if len(self.X) != len(design.weights):
            raise ValueError(f"X has {len(self.X)} rows, but there are {len(design.weights)} weights")
        self.y, self.known = _read_outcome(y, len(self.X), missing)
        self.fold = _deal(design, self.known, folds)
        self.problem, self.labels = read_problem(X, self.y, design.weights * self.known, forced)
        self.names = list(range(self.X.shape[1]) if self.labels is None else self.labels)

    @cached_property
    def training(self) -> list[SelectionProblem]:
        """The problem without each fold."""
        return self._without_each_fold(self.design.weights * self.known)

    @cached_property
    def _domain_training(self) -> list[SelectionProblem]:
        """The same on all the rows, with zero for a missing y: what the calibration itself regresses."""
        return self._without_each_fold(self.design.weights)

    def _without_each_fold(self, w: Array) -> list[SelectionProblem]:
        forced = self.problem.forced
        return [reduce(self.X, self.y, w * (self.fold != k), forced) for k in range(self.fold.max() + 1)]

    def calibrate(
        self, totals: Any, size: float, strategy: str | Rule = DEFAULT, bounds: Any = None
    ) -> Selected:
        """Calibrate to the population `size` and to the `totals` of the columns that `strategy` chooses."""
        if isinstance(strategy, str) and strategy not in STRATEGIES:
            raise ValueError(f"strategy must be one of {', '.join(STRATEGIES)}, not {strategy!r}")
        rule = STRATEGIES[strategy] if isinstance(strategy, str) else strategy
        return self.apply(rule(self.problem), [rule(part) for part in self.training], totals, size, bounds)

    def apply(
        self, choice: Choice, by_fold: list[Choice], totals: Any, size: float, bounds: Any = None
    ) -> Selected:
        """Calibrate as `choice` says. `by_fold` holds what the same rule chose on each of `training`."""
        if not 0 < size < np.inf:
            raise ValueError(f"size, the number of units in the population, must be positive, not {size}")
        problem, targets = self.problem, self._targets(totals)
        exact, soft, a = problem.forced, problem.free[:0], np.zeros(0)
        combinations = np.zeros((self.X.shape[1], 0))
        if choice.rotation is None:
            exact = np.union1d(exact, problem.free[choice.variances == np.inf])
            roughly = (choice.variances > 0) & (choice.variances < np.inf)
            soft, a = problem.free[roughly], (choice.variances / 2 / problem.lengths**2)[roughly]
        else:
            combinations = np.zeros((self.X.shape[1], choice.rotation.shape[1]))
            combinations[problem.free] = choice.rotation / problem.lengths[:, None]
        components = [f"component {k + 1}" for k in range(combinations.shape[1])]
        calibrated = self.design.calibrate(
            Columns(
                [np.column_stack([np.ones(len(self.y)), self.X[:, exact], self.X @ combinations])],
                ["the population size", *self._titles(exact), *components],
                self.row_labels,
            ),
            np.concatenate([[size], targets[exact], targets @ combinations]),
            bounds=bounds,
            soft=[Block(Columns([self.X[:, soft]], self._titles(soft)), targets[soft], a)] if len(a) else [],
        )
        naive = calibrated.total(np.where(self.known, self.y, np.nan), missing="omit")
        # Cross-validation sees only the design weights. If the totals pull the weights far from those, as
        # nonresponse does, the linearised standard error is the larger.
        se = max(self._held_out_se(by_fold) * size / float(self.design.weights.sum()), naive.se)
        penalties = {self.names[j]: float(value) for j, value in zip(soft, a, strict=True)}
        return Selected(
            replace(naive, se=se), naive, calibrated, tuple(self.names[j] for j in exact), penalties
        )

    def _held_out_se(self, by_fold: list[Choice]) -> float:
        residuals = self.y.copy()
        for k, (part, choice) in enumerate(zip(self.training, by_fold, strict=True)):
            if not self.known.all():
                choice, part = choice.restated(part, self._domain_training[k]), self._domain_training[k]
            intercepts, coefs = part.coefficients(choice.coefficients(part)[None])
            rows = self.fold == k
            residuals[rows] -= intercepts[0] + self.X[rows] @ coefs[0]
        return float(self.design.total(residuals).se)

    def _targets(self, totals: Any) -> Array:
        if isinstance(totals, dict):
            missing = [j for j, name in enumerate(self.names) if name not in totals]
            if missing:
                raise ValueError(f"totals lacks {inputs.name_columns(missing, self.labels)}")
            totals = [totals[name] for name in self.names]
        ordered = inputs.in_column_order(totals, self.labels, "totals")
        return inputs.as_vector(ordered, "totals", len(self.names), unit="columns")

    def _titles(self, columns: Positions) -> list[str]:
        return [f"column {j}" if self.labels is None else str(self.names[j]) for j in columns]


def _read_outcome(y: Any, n: int, missing: str) -> tuple[Array, NDArray[np.bool_]]:
    """y with zero for a missing value, and the rows that have a value."""
    values = inputs.as_floats(y, "y")
    absent = np.isnan(values)
    if missing == "omit":
        y = inputs.labelled(np.where(absent, 0.0, values), inputs.row_labels(y))
    return inputs.as_vector(y, "y", n), ~absent.ravel()


def _deal(design: Design, known: NDArray[np.bool_], folds: int) -> Positions:
    """Each row's fold. PSUs are dealt out like cards, stratum by stratum, so that every fold is balanced."""
    stage = design.stages[0]
    order = np.argsort(stage.group, kind="stable")
    informative = np.bincount(stage.unit, design.weights * known)[order] > 0
    if informative.sum() < 2:
        raise ValueError("choosing variables needs at least two PSUs with an outcome and a weight above zero")
    fold = np.zeros(len(stage.group), dtype=np.intp)
    for units in (order[informative], order[~informative]):
        fold[units] = np.arange(len(units)) % min(folds, informative.sum())
    return fold[stage.unit]
