"""Principal component regression for every q, and three rules for choosing one."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from numeric.inputs import Array, Labels, as_matrix, as_vector, column_labels, labelled, require_same_rows
from numeric.regression.components import Components, Preparation, decompose
from numeric.regression.fitted import column_names, new_rows, require_probability, text_table
from numeric.regression.folds import as_folds, cross_validate

RULES = ("f-test", "plug-in", "cv")
DEFAULT_RULE = "f-test"
DEFAULT_LEVEL = 0.05
_MIXED = 160  # terms of a Poisson mixture with the mean 1/2. The rest weigh less than the least float.


def _upper_tail(F: Array, above: Any, below: float) -> Array:
    """Of F with the noncentrality 1, as a mixture of central ones. scipy.stats takes 0.3 s to import."""
    from scipy.special import betainc, gammaln

    k = np.arange(_MIXED)[:, None]
    weights = np.exp(-0.5 - k * np.log(2) - gammaln(k + 1))
    tails = betainc(below / 2, above / 2 + k, below / (below + above * F))
    return np.asarray(np.minimum((weights * tails).sum(axis=0), 1))


class TiedEigenvaluesWarning(UserWarning):
    """Some q splits equal eigenvalues, so the estimator for that q is not unique."""


@dataclass(frozen=True, eq=False, repr=False)
class PCFit:
    """The estimate from the q leading components.

    `cov` and `se` measure its spread about its own mean, for a q fixed in advance. They leave out its
    bias, which is why there are no tests or intervals here.
    """

    q: int
    coef: Any
    intercept: float
    cov: Any
    se: Any
    sigma2: float
    columns: Labels

    def predict(self, X: Any) -> Any:
        """The estimated mean of y at the rows of X. A DataFrame's columns are matched by label."""
        values, rows = new_rows(X, len(self.coef), self.columns)
        return labelled(values @ np.asarray(self.coef) + self.intercept, rows)

    def summary(self) -> str:
        """The fit as a table of text."""
        table = text_table({"": column_names(len(self.coef), self.columns), "coef": self.coef, "se": self.se})
        return (
            f"Principal component estimator: {self.q} of {len(self.coef)} components\n{table}\n"
            f"intercept = {self.intercept:.6g}, sigma2 = {self.sigma2:.6g}"
        )

    def __repr__(self) -> str:
        return self.summary()


@dataclass(frozen=True, eq=False, repr=False)
class PCPath:
    """The principal component estimates for q = 1, ..., p. Entry q - 1 of each array belongs to q."""

    coefs: Array  # in the units of the columns of X
    intercepts: Array  # zero without centring
    press: Array | None  # the cross-validated sum of squared errors, if there were folds
    tied: list[int]  # each q that splits equal eigenvalues
    sigma2: float  # from the fit on all the components, and NaN if that leaves no degree of freedom
    df: int
    components: Components
    columns: Labels

    @property
    def eigenvalues(self) -> Array:
        """Those of X'X after any centring and scaling, largest first."""
        return self.components.eigenvalues

    @cached_property
    def q(self) -> int:
        """The number of components by the default rule."""
        return self.choose_q()

    @property
    def coef(self) -> Any:
        """The coefficients for the default `q`, with the labels of X."""
        return labelled(self.coefs[self.q - 1].copy(), self.columns)

    @property
    def intercept(self) -> float:
        """The intercept that goes with `coef`."""
        return float(self.intercepts[self.q - 1])

    def choose_q(self, rule: str = DEFAULT_RULE, level: float = DEFAULT_LEVEL) -> int:
        """The number of components to keep: never one that splits equal eigenvalues.

        - "f-test": the least q for which the noncentral F test at this `level` does not reject
          beta' P2 L2 P2' beta <= sigma^2, the exact condition for beating least squares.
        - "plug-in": the least q with lambda_(q+1) |P2' beta|^2 <= sigma^2, at the least squares estimates.
        - "cv": the least `press`.

        The first two keep every component if there is no degree of freedom to estimate sigma^2 from.
        """
        require_probability(level, "level")
        candidates = np.setdiff1d(np.arange(1, len(self.coefs) + 1), self.tied)
        if rule == "cv":
            if self.press is None:
                raise ValueError("the rule 'cv' needs folds: call pcr(X, y, folds=10)")
            return int(candidates[self.press[candidates - 1].argmin()])
        if rule == "f-test":
            allowed = self.p_values[candidates - 1] > level
        elif rule == "plug-in":
            estimated = np.append(self.eigenvalues[1:], 0) * dropped_sums(self.components.gamma**2)
            allowed = estimated[candidates - 1] <= self.sigma2
        else:
            raise ValueError(f"rule must be one of {', '.join(map(repr, RULES))}, not {rule!r}")
        allowed[-1] = True
        return int(candidates[allowed.argmax()])

    @cached_property
    def p_values(self) -> Array:
        """For each q, the p-value of the hypothesis that its estimator is no worse than least squares."""
        dropped = np.arange(len(self.coefs) - 1, 0, -1)
        explained = dropped_sums(self.eigenvalues * self.components.gamma**2)[:-1]
        with np.errstate(divide="ignore", invalid="ignore"):
            F = explained / dropped / self.sigma2
        return np.append(_upper_tail(F, dropped, self.df), 1.0)

    def fit(self, q: int | None = None) -> PCFit:
        """The estimate from q components, by default `self.q`, with its standard errors."""
        q = self.q if q is None else checked_q(q, self.components)
        root = self.components.directions[:, :q] * np.sqrt(self.sigma2 / self.eigenvalues[:q])
        return PCFit(
            q=q,
            coef=labelled(self.coefs[q - 1].copy(), self.columns),
            intercept=float(self.intercepts[q - 1]),
            cov=labelled(root @ root.T, self.columns, self.columns),
            se=labelled(np.linalg.norm(root, axis=1), self.columns),
            sigma2=self.sigma2,
            columns=self.columns,
        )

    def predict(self, X: Any, q: int | None = None) -> Any:
        """The estimated mean of y at the rows of X, from q components: by default `self.q`."""
        return self.fit(q).predict(X)

    def to_frame(self) -> Any:
        """`coefs` as a DataFrame, with q as its index and the columns of X."""
        return labelled(self.coefs, range(1, len(self.coefs) + 1), self.columns).rename_axis("q")

    def summary(self) -> str:
        """Every q as a table of text, with the rules that choose it."""
        qs = range(1, len(self.coefs) + 1)
        chosen = {rule: self.choose_q(rule) for rule in RULES if rule != "cv" or self.press is not None}
        table = {
            "q": qs,
            "eigenvalue": self.eigenvalues,
            "share of X": [f"{share:.1%}" for share in self.eigenvalues.cumsum() / self.eigenvalues.sum()],
            "p of f-test": [f"{p:.3f}" for p in self.p_values],
            **({} if self.press is None else {"press": self.press}),
            "chosen by": [
                "(tied)" if q in self.tied else ", ".join(rule for rule in chosen if chosen[rule] == q)
                for q in qs
            ],
        }
        return (
            f"Principal component regression: q = {self.q} by the {DEFAULT_RULE} rule\n{text_table(table)}\n"
            f"sigma2 = {self.sigma2:.6g} on {self.df} degrees of freedom"
        )

    def __repr__(self) -> str:
        return self.summary()


def pcr(X: Any, y: Any, center: bool = False, scale: bool = False, folds: Any = None) -> PCPath:
    """Regress y on the q leading principal components of X, for every q at once.

    `center` subtracts the means and so fits an intercept. `scale` divides each column by its standard
    deviation (divisor n - 1). `folds` asks for cross-validation: one label a row, or a number k, which
    puts row i in fold i mod k. Centring and scaling are redone in each training set.

    Coefficients are in the units of X, and the eigenvalues those of X'X after centring and scaling. sigma^2
    comes from the fit on all components. Eigenvalues that agree to nine digits are tied, and `fit(q)` and
    `pc_moments` refuse a q that splits them.
    """
    values = as_matrix(X, check_finite=False)
    n, p = values.shape
    response, how = as_vector(y, "y", n), Preparation(bool(center), bool(scale))
    require_same_rows(X=X, y=y, folds=folds)
    if folds is None:
        (found, rss), press = decompose(values, response, how, X), None
    else:
        found, rss, press = cross_validate(values, response, as_folds(folds, n), how, X)
    tied = found.tied()
    if tied:
        warnings.warn(_tie_message(tied), TiedEigenvaluesWarning, stacklevel=2)
    coefs, df = found.coefs(), n - p - how.center
    return PCPath(
        coefs, found.intercepts(coefs), press, tied, rss / df if df else np.nan, df, found, column_labels(X)
    )


def checked_q(q: Any, found: Components) -> int:
    """`q` as a number of components for which the estimator is unique."""
    p = len(found.eigenvalues)
    if not isinstance(q, Integral) or not 1 <= int(q) <= p:
        raise ValueError(f"q must be a whole number from 1 to the {p} columns of X, not {q!r}")
    if int(q) in found.tied():
        raise ValueError(_tie_message([int(q)]))
    return int(q)


def dropped_sums(values: Array) -> Array:
    """Entry q - 1 is the sum of the values that belong to the components after the first q."""
    return np.append(values[:0:-1].cumsum()[::-1], 0.0)


def _tie_message(tied: list[int]) -> str:
    return f"q = {', '.join(map(str, tied))} splits tied eigenvalues of X'X, so that estimator is not unique"
