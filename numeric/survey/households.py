"""The units that each get one weight: single rows, or households.

Following Lemaître and Dufour, a household is calibrated as one row, with its members' mean of each variable
and the sum of their design weights. The members then share its weight equally.
"""

from typing import Any

import numpy as np

from numeric import inputs
from numeric.inputs import Array
from numeric.survey.columns import Columns
from numeric.survey.labels import encode_complete, label_columns, one_each, tuples
from numeric.survey.parts import Indicators, summing
from numeric.survey.stages import Stage


class Units:
    """Every row by itself."""

    def columns(self, X: Columns) -> Columns:
        """Each unit's mean of the calibration variables."""
        return X

    def means(self, Y: Any) -> Any:
        """Each unit's mean of the columns of a dense or sparse matrix."""
        return Y

    def sums(self, weights: Array) -> Array:
        """Each unit's total weight."""
        return weights

    def shared(self, weights: Array) -> Array:
        """Each row's equal part of its unit's weight."""
        return weights

    def repeated(self, values: Any) -> Any:
        """The row of its unit, for each row."""
        return values

    def ratio_limits(self, lower: Any, upper: Any) -> tuple[Any, Any]:
        """The limits on each unit's ratio that keep every row's w / w0 within its own."""
        return lower, upper

    def describe(self, unit: int, rows: inputs.Labels) -> str:
        return f"row {inputs.label_of(unit, rows)}"

    def notes(self, stage: Stage) -> tuple[str, ...]:
        """What a reader of the diagnostics should know."""
        return ()


class Households(Units):
    """Rows with the same label. One whose design weight is zero is no member, and keeps that weight."""

    def __init__(self, labels: Any, w0: Array) -> None:
        columns = label_columns(labels, "equal_within", len(w0))
        values = columns[0] if len(columns) == 1 else tuples(columns)
        self.labels, self.codes = encode_complete(values, "equal_within", inputs.row_labels(labels))
        self.w0, self.members = w0, w0 > 0
        self.sizes = np.bincount(self.codes, self.members)
        self.parts = self.members / np.maximum(self.sizes, 1)[self.codes]
        self.averaging = summing(self.codes, len(self.labels), self.parts)

    def columns(self, X: Columns) -> Columns:
        X.require_finite(X.squares(self.parts))  # while a message can still name the row
        return Columns([self._part(part) for part in X.parts], X.names)

    def _part(self, part: Any) -> Any:
        if not isinstance(part, Indicators):
            return self.averaging @ part
        shared = one_each(self.codes, part.codes)
        if np.array_equal(shared[self.codes], part.codes):
            return Indicators(shared, part.levels)
        return self.averaging @ part.tocsr()

    def means(self, Y: Any) -> Any:
        return self.averaging @ Y

    def sums(self, weights: Array) -> Array:
        return np.asarray(np.bincount(self.codes, weights * self.members), dtype=np.float64)

    def shared(self, weights: Array) -> Array:
        return np.asarray(weights[self.codes] * self.parts)

    def repeated(self, values: Any) -> Any:
        return values[self.codes]

    def ratio_limits(self, lower: Any, upper: Any) -> tuple[Any, Any]:
        return self._tightest(lower, 1.0), self._tightest(upper, -1.0)

    def _tightest(self, limit: Any, side: float) -> Any:
        if np.all(np.isinf(limit)) or not np.any(limit):
            return limit
        mean = np.where(self.members, self.shared(self.sums(self.w0)), 1.0)
        own = side * limit * np.where(self._averaged(), self.w0 / mean, 1.0)
        tightest = np.full(len(self.labels), -np.inf)
        counted = self.members | (self.sizes == 0)[self.codes]
        np.maximum.at(tightest, self.codes[counted], own[counted])
        return side * tightest

    def _averaged(self) -> Any:
        """Whether each row's design weight differs from its household's mean."""
        return ~np.isclose(self.shared(self.sums(self.w0)), self.w0, rtol=1e-13, atol=0)

    def describe(self, unit: int, rows: inputs.Labels) -> str:
        return f"household {self.labels[unit]!r}"

    def notes(self, stage: Stage) -> tuple[str, ...]:
        notes = [f"One weight for each of {np.count_nonzero(self.sizes):,} households."]
        if unequal := len(np.unique(self.codes[self._averaged()])):
            notes.append(f"The design weights differ within {unequal:,} of them, and were averaged first.")
        apart = one_each(self.codes, stage.unit)[self.codes] != stage.unit
        if split := len(np.unique(self.codes[apart])):
            notes.append(
                f"{split:,} of them lie in more than one PSU. If households were sampled whole, make them "
                "the PSUs, or give them labels that differ between PSUs."
            )
        return tuple(notes)
