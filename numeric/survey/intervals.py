"""An estimate with its standard error, and its confidence interval.

A share's interval is Korn and Graubard's, R's svyciprop(method = "beta"): the exact binomial one for a sample
of p (1 - p) / se^2, reduced for the degrees of freedom. Where se is 0 that size is the number of rows. So it
lies in [0, 1] and has positive width.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numeric import inputs
from numeric.inputs import Array

ROUNDING = 1e-12


@dataclass(frozen=True)
class Estimate:
    """An estimate with its standard error: floats for one variable, and one entry a column for several.

    `df` is the number of PSUs less the number of strata, counting those that the domain reaches. `rows` is
    the number of rows behind the estimate, and `omitted` the number left out for a missing value.
    `is_share` is true of the mean of a variable that is 0 or 1 in every row that is used.
    """

    value: Any
    se: Any
    df: int
    omitted: int = 0
    rows: int = 0
    is_share: Any = False

    def or_unknown(self) -> "Estimate":
        """This estimate, or NaN if no row lies behind it."""
        return self if self.rows else replace(self, value=self.value * np.nan, se=self.se * np.nan)

    def interval(self, level: float = 0.95) -> tuple[Any, Any]:
        """A confidence interval: Korn and Graubard's for a share, and otherwise from Student's t."""
        from scipy.special import stdtrit

        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, not {level!r}")
        value, se, tail = np.asarray(self.value), np.asarray(self.se), (1 - level) / 2
        t = -stdtrit(self.df, tail)
        ends = np.array([value - t * se, value + t * se])
        if np.any(self.is_share):
            size = _effective_size(value, se, self.rows) * (stdtrit(max(self.rows - 1, 1), tail) / t) ** 2
            ends = np.where(self.is_share & np.isfinite(se), _clopper_pearson(value, size, tail), ends)
        if value.ndim == 0:
            return float(ends[0]), float(ends[1])
        labels = inputs.row_labels(self.value)
        return inputs.labelled(ends[0], labels), inputs.labelled(ends[1], labels)


def _effective_size(share: Array, se: Array, rows: int) -> Array:
    """The size of a simple random sample with this standard error, or `rows` if it is zero."""
    variance = share * (1 - share)
    known = (variance > ROUNDING) & (rows * se**2 > ROUNDING * variance)
    return np.where(known, variance / np.where(known, se, 1.0) ** 2, rows)


def _clopper_pearson(share: Array, size: Array, tail: float) -> Array:
    """The exact binomial interval. Negative weights can put a share outside [0, 1], so it is moved in."""
    from scipy.special import betaincinv

    def lower_end(p: Array) -> Array:
        return np.where(p > ROUNDING, betaincinv(size * p, size * (1 - p) + 1, tail), 0.0)

    share = share.clip(0, 1)
    return np.array([lower_end(share), 1 - lower_end(1 - share)])
