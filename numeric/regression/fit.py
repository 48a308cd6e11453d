"""A fitted linear model: coefficients, their uncertainty, predictions and a summary."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from numeric.inputs import Array, Labels, labelled
from numeric.regression.fitted import column_names, new_rows, require_probability, text_table
from numeric.regression.qr import column_lengths
from numeric.regression.solver import Solution


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A best linear unbiased estimate. It keeps p x p matrices only, and no reference to the data.

    Results carry the labels of X if it had any. Tests and intervals take the errors to be normal.
    With as many rows as columns nothing is left to estimate sigma2 from: it is NaN, like all that
    depends on it.

    `sigma2` is `rss / df`, and `cov_unscaled` is (X' Sigma^-1 X)^-1. The residuals are `y - fit.predict(X)`.
    """

    method: str
    solution: Solution
    columns: Labels

    @cached_property
    def coef(self) -> Any:
        """The estimated coefficients."""
        return labelled(self.solution.coef.copy(), self.columns)

    @property
    def n(self) -> int:
        """The number of rows, not counting those of zero weight."""
        return self.solution.n

    @property
    def df(self) -> int:
        """The residual degrees of freedom, n - p."""
        return self.n - len(self.solution.coef)

    @property
    def rss(self) -> float:
        """The residual sum of squares e' Sigma^-1 e."""
        return self.solution.rss

    @property
    def sigma2(self) -> float:
        """The unbiased estimate rss / df of the factor in Cov(y) = sigma2 Sigma."""
        return self.rss / self.df if self.df else np.nan

    @cached_property
    def cov_unscaled(self) -> Any:
        """(X' Sigma^-1 X)^-1: the covariance of `coef` if Sigma is the covariance of y itself."""
        return labelled(self.solution.R_inverse @ self.solution.R_inverse.T, self.columns, self.columns)

    @cached_property
    def cov(self) -> Any:
        """The estimated covariance of `coef`."""
        root = self._cov_root
        return labelled(root @ root.T, self.columns, self.columns)

    @cached_property
    def se(self) -> Any:
        """The standard errors of `coef`."""
        return labelled(column_lengths(self._cov_root.T), self.columns)

    @property
    def t_values(self) -> Any:
        """Each coefficient over its standard error."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.coef / self.se

    @property
    def p_values(self) -> Any:
        """The two-sided p-value of the t test that a coefficient is zero."""
        return 2 * special.stdtr(self.df, -abs(self.t_values))

    def conf_int(self, level: float = 0.95) -> Any:
        """Confidence intervals: one row for each coefficient, with its lower and upper limit."""
        require_probability(level, "level")
        margin = -special.stdtrit(self.df, (1 - level) / 2) * self.se
        limits = np.column_stack([self.coef - margin, self.coef + margin])
        return limits if self.columns is None else labelled(limits, self.columns, ["lower", "upper"])

    def predict(self, X: Any) -> Any:
        """The estimated mean of y at the rows of X. A DataFrame's columns are matched by label."""
        values, rows = new_rows(X, len(self.solution.coef), self.columns)
        return labelled(values @ self.solution.coef, rows)

    def predict_se(self, X: Any) -> Any:
        """The standard errors of `predict(X)`. A new observation has its own variance besides."""
        values, rows = new_rows(X, len(self.solution.coef), self.columns)
        return labelled(np.linalg.norm(values @ self._cov_root, axis=1), rows)

    def summary(self) -> str:
        """The fit as a table of text."""
        lower, upper = np.asarray(self.conf_int()).T
        table = {
            "": column_names(len(lower), self.columns),
            "coef": self.coef,
            "se": self.se,
            "t": [f"{t:.2f}" for t in self.t_values],
            "p": [f"{p:.3g}" for p in self.p_values],
            "2.5%": lower,
            "97.5%": upper,
        }
        return (
            f"{self.method}: {self.n} rows, {len(lower)} columns\n{text_table(table)}\n"
            f"sigma2 = {self.sigma2:.6g} on {self.df} degrees of freedom"
        )

    def __repr__(self) -> str:
        return self.summary()

    @property
    def _cov_root(self) -> Array:
        return self.solution.R_inverse * float(np.sqrt(self.sigma2))
