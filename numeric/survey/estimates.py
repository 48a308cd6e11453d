"""Totals, means and ratios, for the whole population or a domain, from any set of survey weights."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.stages import Stage, encode


@dataclass(frozen=True)
class Estimate:
    """An estimate with its standard error: floats for one variable, and one entry a column for several.

    `df` is the number of PSUs less the number of strata, counting those that the domain reaches.
    `omitted` is the number of rows left out for a missing value.
    """

    value: Any
    se: Any
    df: int
    omitted: int = 0

    def interval(self, level: float = 0.95) -> tuple[Any, Any]:
        """A confidence interval from Student's t."""
        from scipy.special import stdtrit

        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, not {level!r}")
        half_width = float(stdtrit(self.df, (1 + level) / 2)) * self.se
        return self.value - half_width, self.value + half_width


class Weighted(ABC):
    """A sample with weights, which can estimate.

    `domain` is a true or false value for each row. A missing value is an error, unless `missing` is
    "omit": then the rows without one form a domain. Either way the standard error keeps the whole design.
    """

    weights: Array
    source: Any  # the design weights as given, for their row labels
    stages: tuple[Stage, ...]

    @abstractmethod
    def _variance(self, Y: Array, denominator: Array | None, value: Array) -> Array:
        """The variance of each column's total, or of its ratio to the denominator's, estimated as `value`."""

    def total(self, y: Any, *, domain: Any = None, missing: str = "error") -> Estimate:
        """The population total of y."""
        return self._estimate(y, None, domain, missing)

    def mean(self, y: Any, *, domain: Any = None, missing: str = "error") -> Estimate:
        """The total of y over the sum of the weights."""
        return self._estimate(y, np.ones(len(self.weights)), domain, missing)

    def ratio(self, y: Any, x: Any, *, domain: Any = None, missing: str = "error") -> Estimate:
        """The total of y over the total of x."""
        return self._estimate(y, x, domain, missing)

    def totals_by(self, y: Any, groups: Any, *, missing: str = "error") -> dict[Any, Estimate]:
        """The total of y in each group."""
        return {key: self.total(y, domain=rows, missing=missing) for key, rows in self._domains(groups)}

    def means_by(self, y: Any, groups: Any, *, missing: str = "error") -> dict[Any, Estimate]:
        """The mean of y in each group."""
        return {key: self.mean(y, domain=rows, missing=missing) for key, rows in self._domains(groups)}

    def _domains(self, groups: Any) -> Any:
        inputs.require_same_rows(weights=self.source, groups=groups)
        labels = np.asarray(groups, dtype=None if hasattr(groups, "dtype") else object)
        if labels.shape != self.weights.shape:
            raise ValueError(f"groups must have one label for each of the {len(self.weights)} rows")
        distinct, codes = encode(labels, "groups")
        return ((label, codes == code) for code, label in enumerate(distinct))

    def _read(self, data: Any, name: str) -> Array:
        values = inputs.as_matrix(data, name, check_finite=False)
        if len(values) != len(self.weights):
            raise ValueError(f"{name} has {len(values)} rows, but there are {len(self.weights)} weights")
        return values

    def _inside(self, domain: Any) -> NDArray[np.bool_]:
        if domain is None:
            return np.ones(len(self.weights), dtype=bool)
        flags = inputs.as_vector(domain, "domain", len(self.weights), against="the design")
        if not np.all((flags == 0) | (flags == 1)):
            raise ValueError("domain must be true or false for each row")
        return np.asarray(flags == 1)

    def _estimate(self, y: Any, x: Any, domain: Any, missing: str) -> Estimate:
        if missing not in ("error", "omit"):
            raise ValueError(f"missing must be 'error' or 'omit', not {missing!r}")
        inputs.require_same_rows(weights=self.source, y=y, x=x, domain=domain)
        given = {"y": self._read(y, "y")} | ({} if x is None else {"x": self._read(x, "x")})
        if x is not None and given["x"].shape[1] != 1:
            raise ValueError("x must be one variable")
        inside = self._inside(domain)
        absent = inside & np.isnan(np.hstack(list(given.values()))).any(axis=1)
        if missing == "omit":
            inside &= ~absent
        for name, source in zip(given, (y, x), strict=False):
            given[name] = np.where(inside[:, None], given[name], 0.0)
            try:
                inputs.require_finite(
                    given[name] if np.ndim(source) == 2 else given[name][:, 0], name, source
                )
            except ValueError as error:
                hint = f". Pass missing='omit' to leave out the {absent.sum()} row(s) with a missing value"
                raise ValueError(f"{error}{hint if absent.any() and missing == 'error' else ''}") from None
        Y, denominator = given["y"], given.get("x")
        value = self.weights @ Y
        if denominator is not None:
            below = (self.weights @ denominator)[0]
            if below == 0:
                raise ValueError("the denominator's total is zero" if inside.any() else "the domain is empty")
            value = value / below
        se = np.sqrt(self._variance(Y, denominator, value))
        df, omitted = self._degrees_of_freedom(inside), int(absent.sum())
        if np.ndim(y) == 1:
            return Estimate(float(value[0]), float(se[0]), df, omitted)
        labels = inputs.column_labels(y)
        return Estimate(inputs.labelled(value, labels), inputs.labelled(se, labels), df, omitted)

    def _linearised(self, Y: Array, denominator: Array | None, value: Array) -> Array:
        """The variables whose totals vary as the estimates do."""
        return Y if denominator is None else (Y - denominator * value) / (self.weights @ denominator)

    def _degrees_of_freedom(self, inside: NDArray[np.bool_]) -> int:
        stage = self.stages[0]
        units = np.flatnonzero(np.bincount(stage.unit[inside & (self.weights != 0)]))
        return max(len(units) - int(np.count_nonzero(np.bincount(stage.group[units]))), 1)
