"""Totals, means and ratios, for the whole population, a domain or groups, from any set of survey weights."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.groups import Groups, read_groups
from numeric.survey.intervals import Estimate
from numeric.survey.linearised import Linearised
from numeric.survey.parts import Positions
from numeric.survey.replicates import Replicates
from numeric.survey.stages import Stage


class Weighted(ABC):
    """A sample with weights, which can estimate.

    `domain` is a true or false value for each row. A missing value is an error, unless `missing` is
    "omit": then the rows without one form a domain. Either way the standard error keeps the whole design.
    `groups` has a label for each row, or several columns of labels to be crossed. Rows whose label is
    missing form the group None, and a group that has no estimate gets NaN.

    A matrix gives one estimate a column, and groups a dictionary, whose keys are tuples if they are crossed.
    A column of groups is refused as continuous if it has over 20,000 values, over 100 fractional ones, or
    over 20 and most rows alone. With replicates, a domain within one PSU has no standard error: that is an
    error, and NaN for a group.
    """

    weights: Array
    row_labels: inputs.Labels  # of the first pandas object that the sample was described with
    stages: tuple[Stage, ...]
    replicates: Replicates | None

    @property
    @abstractmethod
    def _linearised(self) -> Linearised:
        """What the variance of a total has beyond that of the replicates."""

    def total(self, y: Any, *, domain: Any = None, missing: str = "error") -> Estimate:
        """The population total of y."""
        return self._one(y, None, domain, missing)

    def mean(self, y: Any, *, domain: Any = None, missing: str = "error") -> Estimate:
        """The total of y over the sum of the weights."""
        return self._one(y, np.ones(len(self.weights)), domain, missing)

    def ratio(self, y: Any, x: Any, *, domain: Any = None, missing: str = "error") -> Estimate:
        """The total of y over the total of x."""
        return self._one(y, x, domain, missing)

    def totals_by(self, y: Any, groups: Any, *, missing: str = "error") -> dict[Any, Estimate]:
        """The total of y in each group."""
        return self._by(y, None, groups, missing)

    def means_by(self, y: Any, groups: Any, *, missing: str = "error") -> dict[Any, Estimate]:
        """The mean of y in each group."""
        return self._by(y, np.ones(len(self.weights)), groups, missing)

    def ratios_by(self, y: Any, x: Any, groups: Any, *, missing: str = "error") -> dict[Any, Estimate]:
        """The total of y over the total of x in each group."""
        return self._by(y, x, groups, missing)

    def _one(self, y: Any, x: Any, domain: Any, missing: str) -> Estimate:
        inputs.require_same_rows(**{"the design": self}, y=y, x=x, domain=domain)
        everyone = Groups([None], np.zeros(len(self.weights), dtype=np.intp))
        [estimate] = self._estimates(y, x, self._inside(domain), everyone, missing)
        if x is not None and np.isnan(estimate.value).any():
            raise ValueError("the denominator's total is zero" if estimate.rows else "the domain is empty")
        if np.isnan(estimate.se).any():
            raise ValueError("the domain lies in one PSU, so the replicates without it have no estimate")
        return estimate

    def _by(self, y: Any, x: Any, groups: Any, missing: str) -> dict[Any, Estimate]:
        inputs.require_same_rows(**{"the design": self}, y=y, x=x, groups=groups)
        found = read_groups(groups, len(self.weights))
        estimates = self._estimates(y, x, self._inside(None), found, missing)
        return {label: estimate.or_unknown() for label, estimate in zip(found.labels, estimates, strict=True)}

    def _inside(self, domain: Any) -> NDArray[np.bool_]:
        if domain is None:
            return np.ones(len(self.weights), dtype=bool)
        flags = inputs.as_vector(domain, "domain", len(self.weights), against="the design")
        if not np.all((flags == 0) | (flags == 1)):
            raise ValueError("domain must be true or false for each row")
        return np.asarray(flags == 1)

    def _estimates(self, y: Any, x: Any, domain: Any, groups: Groups, missing: str) -> list[Estimate]:
        """One for each group. A ratio whose denominator is zero is NaN."""
        Y, X, absent = _read_variables(y, x, domain, missing)
        inside, count = domain & ~absent, len(groups.labels)
        shares = np.zeros(Y.shape[1], dtype=bool)
        if X is not None and np.all((X == 0) | (X == 1)):
            shares = np.all((Y == 0) | (Y == X), axis=0)
        used = inside & (self.weights != 0)
        psus, strata = groups.reached(self.stages[0], used)
        df = np.maximum(psus - strata, 1)
        if self.replicates is not None:
            df = np.minimum(df, self.replicates.df)
        if X is not None and shares.all() and X.any():
            used &= X[:, 0] == 1
        rows, omitted = groups.counts(used), groups.counts(absent)
        value, se = self._values_and_errors(Y, X, groups, psus)
        one, labels = np.ndim(y) == 1, inputs.column_labels(y)

        def shown(entries: NDArray[Any]) -> Any:
            return entries[0].item() if one else inputs.labelled(entries, labels)

        return [
            Estimate(shown(value[g]), shown(se[g]), int(df[g]), int(omitted[g]), int(rows[g]), shown(shares))
            for g in range(count)
        ]

    def _values_and_errors(
        self, Y: Array, X: Array | None, groups: Groups, psus: Positions
    ) -> tuple[Array, Array]:
        """Both have a row for each group, and a column for each of Y."""
        value = groups.totals(self.weights, Y)
        below, scores = np.ones((len(value), 1)), Y
        if X is not None:
            below = groups.totals(self.weights, X)
        empty = below == 0
        if X is not None:
            below[empty] = 1.0
            value /= below
            # The totals of these vary as the ratios do.
            scores = (Y - X * groups.repeated(value)) / groups.repeated(below)
        variance = self._linearised.variance(groups.split(scores)).reshape(value.shape)
        if self.replicates is not None:
            denominators = None if X is None else groups.split(np.broadcast_to(X, Y.shape))
            spread, lost = self.replicates.variance(
                groups.split(Y), denominators, value.ravel(), below.repeat(Y.shape[1])
            )
            variance += spread.reshape(value.shape)
            variance[(lost.reshape(value.shape) > 0) & (psus[:, None] < 2)] = np.nan
        return np.where(empty, np.nan, value), np.where(empty, np.nan, np.sqrt(variance))


def _read_variables(
    y: Any, x: Any, domain: NDArray[np.bool_], missing: str
) -> tuple[Array, Array | None, NDArray[np.bool_]]:
    """y and x as matrices that are zero outside the domain, and the rows left out for a missing value."""
    inputs.require_missing_rule(missing)
    sources = {"y": y} if x is None else {"y": y, "x": x}
    given = {name: inputs.as_matrix(data, name, check_finite=False) for name, data in sources.items()}
    for name, values in given.items():
        if len(values) != len(domain):
            raise ValueError(f"{name} has {len(values)} rows, but there are {len(domain)} weights")
    if x is not None and given["x"].shape[1] != 1:
        raise ValueError("x must be one variable")
    absent = domain & np.any([np.isnan(values).any(axis=1) for values in given.values()], axis=0)
    inside = domain & ~absent if missing == "omit" else domain
    for name, source in sources.items():
        given[name] = np.where(inside[:, None], given[name], 0.0)
        try:
            inputs.require_finite(given[name] if np.ndim(source) == 2 else given[name][:, 0], name, source)
        except ValueError as error:
            hint = f". Pass missing='omit' to leave out the {absent.sum()} row(s) with a missing value"
            raise ValueError(f"{error}{hint if absent.any() and missing == 'error' else ''}") from None
    return given["y"], given.get("x"), absent
